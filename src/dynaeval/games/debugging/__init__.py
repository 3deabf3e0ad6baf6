"""The debugging game."""

from dynaeval.games.debugging.game import Debugging

__all__ = ["Debugging"]
