"""Translation with a proofreader."""

from dynaeval.games.translation.game import Translation

__all__ = ["Translation"]
