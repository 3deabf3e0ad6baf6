"""How well two ways of scoring agree. NaN is a missing value, and intervals resample whole trials."""

import numpy as np

from dynaeval.stats.bootstrap import Resampled, of_sums
from dynaeval.stats.evidence import Array


def spearman(x: Array, y: Array, trials: Array) -> Resampled:
    """The rank correlation. It is NaN if either side never varies. Resamples keep the sample's ranks."""
    both = ~(np.isnan(x) | np.isnan(y))
    x, y = _ranks(x[both]), _ranks(y[both])
    rows = np.stack([np.ones(len(x)), x, y, x * x, y * y, x * y], axis=1)
    return of_sums(rows, trials[both], _correlation, (-1, 1))


def krippendorff(ratings: Array, trials: Array) -> Resampled:
    """Krippendorff's alpha at the interval level, from a row for each thing and a column for each rater."""
    raters = (~np.isnan(ratings)).sum(axis=1)
    shared = raters > 1
    ratings, raters = ratings[shared], raters[shared]
    total, squares = np.nansum(ratings, axis=1), np.nansum(ratings**2, axis=1)
    rows = np.stack([raters, total, squares, (raters * squares - total**2) / (raters - 1)], axis=1)
    return of_sums(rows, trials[shared], _alpha, (-1, 1))


def residuals(y: Array, x: Array) -> Array:
    """What is left of `y` once its straight-line fit to `x` is taken away."""
    both = ~(np.isnan(x) | np.isnan(y))
    line = np.linalg.lstsq(np.stack([np.ones(both.sum()), x[both]], axis=1), y[both], rcond=None)[0]
    return np.asarray(y - line[0] - line[1] * x).round(9)


def _ranks(values: Array) -> Array:
    """Centred on 0. Ties share their mean rank."""
    _, which, ties = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(ties) - (ties + len(values)) / 2)[which])


def _correlation(sums: Array) -> Array:
    n, x, y, xx, yy, xy = sums.T
    return np.asarray(((n * xy - x * y) / np.sqrt((n * xx - x * x) * (n * yy - y * y))).clip(-1, 1))


def _alpha(sums: Array) -> Array:
    n, total, squares, disagreement = sums.T
    return np.asarray(1 - disagreement * (n - 1) / (n * squares - total**2))
