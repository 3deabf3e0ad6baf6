"""TextArena's environments as games."""

from dynaeval.games.textarena.game import PREFIX, find, playable

__all__ = ["PREFIX", "find", "playable"]
