"""How a run is going, for whoever watches it."""

from collections.abc import Callable
from dataclasses import dataclass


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
    cost: float = 0
    unpriced: int = 0
