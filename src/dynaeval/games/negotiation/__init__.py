"""Bargaining over several issues, with private values."""

from dynaeval.games.negotiation.game import Negotiation

__all__ = ["Negotiation"]
