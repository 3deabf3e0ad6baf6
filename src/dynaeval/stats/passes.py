"""Unbiased estimates of success in k attempts, from n attempts of which c passed."""

import numpy as np

from dynaeval.stats.evidence import Array


def pass_all(n: Array, c: Array, k: int) -> Array:
    """pass^k: the chance that all of k attempts pass. NaN with fewer than k attempts."""
    drawn = np.arange(k)[:, None]
    chance = (np.maximum(c - drawn, 0) / np.maximum(n - drawn, 1)).prod(axis=0)
    return np.where(n >= k, chance, np.nan)


def pass_any(n: Array, c: Array, k: int) -> Array:
    """pass@k (Chen and others, 2021): the chance that at least one of k attempts passes."""
    return 1 - pass_all(n, n - c, k)
