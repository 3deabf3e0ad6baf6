"""From the evidence on a difference to a verdict, a forecast and ranks."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from dynaeval.stats.evidence import ALPHA, Bounds, Evidence

Verdict = Literal["a-better", "b-better", "equivalent", "undecided"]

HORIZON = 100_000
"""No forecast looks further than this many trials."""


def pair_alpha(models: int) -> float:
    """Each pair's share of the error rate (Bonferroni)."""
    return ALPHA / max(1, math.comb(models, 2))


def decide(
    difference: Evidence, margin: float | None, *, higher: bool = True, extremes: Bounds | None = None
) -> Verdict:
    """The verdict on a minus b. A gap that is sure, but surely within the margin, is `equivalent`.

    `extremes` is how far the interval would reach if every lost score took its worst or its best value.
    """
    least, most = extremes or (math.inf, -math.inf)
    if (
        margin
        and -margin < least
        and most < margin
        and difference.above(-margin)
        and difference.below(margin)
    ):
        return "equivalent"
    if least > 0 and difference.above(0):
        return "a-better" if higher else "b-better"
    if most < 0 and difference.below(0):
        return "b-better" if higher else "a-better"
    return "undecided"


def more_trials(difference: Evidence, margin: float | None, trials: int) -> int | None:
    """About how many trials beyond `trials` would settle it, if the gap and the spread stayed as they are.

    The evidence must be sequential, because that is how a run is tested once it has been extended.
    """
    if difference.n < 2:
        return None

    def settles(total: int) -> bool:
        return decide(replace(difference, n=round(difference.n * total / trials)), margin) != "undecided"

    too_few, enough = trials, HORIZON
    if too_few >= enough or not settles(enough):
        return None
    while enough - too_few > max(1, (enough - trials) // 20):
        middle = max(too_few + 1, math.isqrt(too_few * enough))
        too_few, enough = (too_few, middle) if settles(middle) else (middle, enough)
    unit: int = 10 ** max(0, len(str(enough - trials)) - 2)
    return math.ceil((enough - trials) / unit) * unit


def rank_ranges(models: int, verdicts: Iterable[tuple[int, int, Verdict]]) -> list[tuple[int, int]]:
    """Each model's best and worst rank: behind all that beat it, and ahead of all that it beats."""
    best, worst = [1] * models, [models] * models
    for a, b, verdict in verdicts:
        if verdict in ("a-better", "b-better"):
            winner, loser = (a, b) if verdict == "a-better" else (b, a)
            best[loser] += 1
            worst[winner] -= 1
    return list(zip(best, worst, strict=True))
