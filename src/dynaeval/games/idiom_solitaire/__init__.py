"""Idiom solitaire (成语接龙)."""

from dynaeval.games.idiom_solitaire.game import IdiomSolitaire

__all__ = ["IdiomSolitaire"]
