"""A support agent with tools, a written policy and a customer."""

from dynaeval.games.support_desk.game import SupportDesk

__all__ = ["SupportDesk"]
