"""What a game measures."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

Dimension = Literal["outcome", "process", "recovery", "risk"]


@dataclass(frozen=True)
class Metric:
    """One number that a game gives a seat.

    - `role`: the role that it is for, or None for every role. Each role has one primary metric.
    - `bounds`: the lowest and highest possible value. Declare them if they are close to real values:
      bounded metrics get intervals that hold for any distribution.
    - `margin`: a difference too small to matter. By default 2% of the range, and none if unbounded.
    - `kind`: `win` (1, 0.5 or 0 against the other seat) adds ratings, `pass` (1 or 0) adds pass@k and
      pass^k, and `bleu` and `chrf` are computed over the corpus from each score's `counts`.
    - `feedback`: the role `gets` or `gives` feedback on a piece of work. Each score's `rounds` then holds
      that work's quality after each draft, the first one made before any feedback.
    - `beside`: another metric that every conclusion about this one must state too.
    """

    name: str
    description: str = ""
    _: KW_ONLY
    role: str | None = None
    primary: bool = False
    bounds: tuple[float, float] | None = None
    dimension: Dimension = "outcome"
    better: Literal["higher", "lower"] = "higher"
    margin: float | None = None
    kind: Literal["mean", "win", "pass", "bleu", "chrf"] = "mean"
    feedback: Literal["gets", "gives"] | None = None
    beside: str | None = None


@dataclass(frozen=True)
class Score:
    """A value with its detail: its course round by round, or a corpus metric's sufficient statistics."""

    value: float | None
    rounds: Sequence[float | None] = ()
    counts: Sequence[int] = ()


Scores = Mapping[str, float | Score | None]
"""A seat's score for each metric. None means that this match says nothing about it."""
