"""How a run is going, for whoever watches it."""

from collections.abc import Callable
from dataclasses import dataclass

from dynaeval.core.chat import Usage


@dataclass
class Progress:
    """The runner keeps these counts up to date, and passes its messages to `notify`.

    `ended` includes the matches that were `stored` before this start. `calls` and `cost` are new ones only.
    """

    notify: Callable[[str], None] = lambda message: None
    planned: int = 0
    stored: int = 0
    ended: int = 0
    calls: int = 0
    calls_of_ended: int = 0
    cost: float = 0
    unpriced: int = 0

    def count(self, usage: Usage | None) -> None:
        self.calls += 1
        if usage and usage.cost is not None:
            self.cost += usage.cost
        else:
            self.unpriced += 1

    def time_left(self, seconds: float) -> float | None:
        """At the pace of the last `seconds`. Open matches are partly played, so it goes by calls."""
        if not (self.calls_of_ended and self.calls):
            return None
        expected = self.calls_of_ended / (self.ended - self.stored) * (self.planned - self.stored)
        return max(0, seconds * (expected / self.calls - 1))
