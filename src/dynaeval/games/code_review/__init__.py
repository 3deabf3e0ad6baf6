"""The code review game."""

from dynaeval.games.code_review.game import CodeReview

__all__ = ["CodeReview"]
