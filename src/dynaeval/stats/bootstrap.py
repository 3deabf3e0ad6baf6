"""Intervals for a statistic of summed counts, such as corpus BLEU or a correlation."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from dynaeval.stats.evidence import ALPHA, Array, Bounds, Student, deviation

Statistic = Callable[[Array], Array]
"""Takes sums along the last axis, and gives NaN where it is not defined."""

RESAMPLES = 1000
BLOCKS = 500
"""More clusters than this are pooled into as many blocks, which are just as independent."""


def of_sums(
    rows: Array,
    clusters: Array,
    statistic: Statistic,
    bounds: Bounds,
    *,
    sequential: bool = False,
    alpha: float = ALPHA,
) -> Student:
    """A t interval on the bootstrap's standard error. Rows of one cluster are drawn together.

    Percentiles would need far more resamples at a corrected alpha, and cover less with few clusters.
    """
    names, cluster = np.unique(clusters, return_inverse=True)
    blocks = min(len(names), BLOCKS)
    sums = np.stack([np.bincount(cluster % BLOCKS, column, blocks) for column in rows.T], axis=1)
    with np.errstate(all="ignore"):
        value = float(statistic(sums.sum(axis=0)))
        resampled = statistic(_weights(blocks) @ sums) if blocks > 1 else np.empty(0)
    resampled = resampled[np.isfinite(resampled)]
    if len(resampled) < RESAMPLES / 2 or not (error := deviation(resampled)):
        return Student(value, 0, 0)
    spread = error * math.sqrt(len(names) * blocks / (blocks - 1))
    return Student(value, spread, len(names), alpha, sequential, bounds)


@lru_cache(maxsize=4)
def _weights(blocks: int) -> Array:
    """How often each resample draws each block. The seed is fixed, so that a report never changes."""
    draws = np.random.default_rng(0).integers(blocks, size=(RESAMPLES, blocks))
    draws += np.arange(RESAMPLES)[:, None] * blocks
    return np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)
