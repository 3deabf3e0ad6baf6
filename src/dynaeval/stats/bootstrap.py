"""Intervals for a statistic of summed counts, such as corpus BLEU or a correlation."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dynaeval.stats.evidence import (
    ALPHA,
    NO_EVIDENCE,
    UNBOUNDED,
    Array,
    Bounds,
    Evidence,
    Student,
    deviation,
    of_mean,
)

Statistic = Callable[[Array], Array]
"""Takes sums along the last axis, and gives NaN where it is not defined."""

RESAMPLES = 1000
BLOCKS = 500
"""More clusters than this are pooled into as many blocks, which are just as independent."""


class Resampled(NamedTuple):
    """A statistic's value, from `n` clusters."""

    value: float
    evidence: Evidence
    n: int


def of_sums(
    rows: Array,
    clusters: Array,
    statistic: Statistic,
    bounds: Bounds | None,
    *,
    sequential: bool = False,
    alpha: float = ALPHA,
) -> Resampled:
    """A t interval on the bootstrap's standard error. Rows of one cluster are drawn together.

    Percentiles would need far more resamples at a corrected alpha, and cover less with few clusters.
    Where a few clusters weigh heavily, the jackknife's error is the larger one, and is used instead.
    """
    names, cluster = np.unique(clusters, return_inverse=True)
    n, blocks = len(names), min(len(names), BLOCKS)
    sums = np.stack([np.bincount(cluster % BLOCKS, column, blocks) for column in rows.T], axis=1)
    with np.errstate(all="ignore"):
        value = float(statistic(sums.sum(axis=0)))
        resampled = statistic(_weights(blocks) @ sums) if blocks > 1 else np.empty(0)
        left_out = statistic(sums.sum(axis=0) - sums)
    resampled = resampled[np.isfinite(resampled)]
    if len(resampled) < RESAMPLES / 2:
        return Resampled(value, NO_EVIDENCE, n)
    if not (error := deviation(resampled)):
        # No resample differs, which says nothing of clusters that were not drawn. The bounds do.
        return Resampled(value, of_mean(np.full(n, value), bounds, sequential=sequential, alpha=alpha), n)
    jackknife = deviation(np.nan_to_num(left_out, nan=value, posinf=value, neginf=value)) * (blocks - 1)
    spread = math.sqrt(n) * max(error * math.sqrt(blocks / (blocks - 1)), jackknife / math.sqrt(blocks))
    return Resampled(value, Student(value, spread, n, alpha, sequential, bounds or UNBOUNDED), n)


@lru_cache(maxsize=4)
def _weights(blocks: int) -> Array:
    """How often each resample draws each block. The seed is fixed, so that a report never changes."""
    draws = np.random.default_rng(0).integers(blocks, size=(RESAMPLES, blocks))
    draws += np.arange(RESAMPLES)[:, None] * blocks
    return np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)
