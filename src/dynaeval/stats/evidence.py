"""What a sample says about a true value: fixed-size intervals, and ones that hold at every look."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bounds = tuple[float, float]

ALPHA = 0.05
UNBOUNDED: Bounds = (-math.inf, math.inf)
FIRST_LOOK = 10
"""The scale-free martingale says nothing before this many trials."""
STAKES = np.array([0.015, 0.05, 0.1, 0.2, 0.4, 0.6, 0.9])


@dataclass(frozen=True)
class Student:
    """A `centre` whose standard error is `deviation` over the root of `n`."""

    centre: float
    deviation: float
    n: int
    alpha: float = ALPHA
    sequential: bool = False
    bounds: Bounds = UNBOUNDED

    def interval(self) -> Bounds | None:
        critical = (scale_free_critical if self.sequential else t_critical)(self.n, self.alpha)
        # A few equal values are no proof that nothing varies: tosses of a coin agree as often.
        if critical is None or (not self.deviation and 0.5 ** (self.n - 1) > self.alpha):
            return None
        radius = critical * self.deviation / math.sqrt(self.n)
        return max(self.centre - radius, self.bounds[0]), min(self.centre + radius, self.bounds[1])

    def above(self, value: float) -> bool:
        return (self.interval() or UNBOUNDED)[0] > value

    def below(self, value: float) -> bool:
        return (self.interval() or UNBOUNDED)[1] < value


@dataclass(frozen=True)
class Bets:
    """A betting confidence sequence (Waudby-Smith and Ramdas). It holds for any values within `bounds`.

    A mean is ruled out once bets against it have multiplied their wealth by 2 / alpha. `shares` are the
    values scaled to run from 0 to 1. An `n` above their number supposes more values like them.
    """

    shares: Array
    n: int
    alpha: float
    bounds: Bounds

    def interval(self) -> Bounds | None:
        low, high = self.bounds
        return (
            low + (high - low) * self._least_mean(self.shares),
            high - (high - low) * self._least_mean(1 - self.shares),
        )

    def above(self, value: float) -> bool:
        low, high = self.bounds
        return self._exceeds(self.shares, (value - low) / (high - low))

    def below(self, value: float) -> bool:
        low, high = self.bounds
        return self._exceeds(1 - self.shares, (high - value) / (high - low))

    def _exceeds(self, shares: Array, mean: float) -> bool:
        if mean <= 0 or mean * len(shares) >= shares.sum():
            return mean <= 0
        return self._surplus(np.log(payouts(shares, mean)).sum(axis=1)) > 0

    def _surplus(self, growth: Array) -> float:
        """The logarithm of the mean wealth over the wealth that rules a mean out."""
        wealth = np.logaddexp.reduce(growth * (self.n / len(self.shares)))
        return float(wealth) - math.log(2 * len(STAKES) / self.alpha)

    def _least_mean(self, shares: Array) -> float:
        """Newton's method, which is safe here: the surplus is convex in the logarithm of the mean."""
        values, counts = np.unique(shares, return_counts=True)
        weight, mean = self.n / len(shares), float(shares.mean())
        for _ in range(100):
            if mean < 1e-12:
                return 0.0
            paid = payouts(values, mean)
            growth = np.log(paid) @ counts
            part = np.exp(weight * growth - np.logaddexp.reduce(weight * growth))
            slope = weight * part @ (len(shares) - (1 - STAKES) * (1 / paid @ counts))
            step = max(self._surplus(growth) / slope, -1)
            mean *= math.exp(step)
            if abs(step) < 1e-9:
                break
        return mean


Evidence = Student | Bets

NO_EVIDENCE = Student(0, 0, 0)


def payouts(shares: Array, mean: float) -> Array:
    """What each stake returns on each value, when betting that the true mean lies above `mean`."""
    return np.asarray(1 + STAKES[:, None] * (shares / mean - 1))


def of_mean(values: Array, bounds: Bounds | None, *, sequential: bool, alpha: float = ALPHA) -> Evidence:
    """The evidence on the mean of independent values, by the method that is valid for them."""
    n = len(values)
    if n < 2:
        return NO_EVIDENCE
    if bounds is None or bounds[0] == bounds[1]:
        return Student(float(values.mean()), deviation(values), n, alpha, sequential)
    if sequential:
        return Bets(((values - bounds[0]) / (bounds[1] - bounds[0])).clip(0, 1), n, alpha, bounds)
    padded = np.append(values, bounds)
    return Student(float(padded.mean()), deviation(padded), n + 2, alpha, bounds=bounds)


def deviation(values: Array) -> float:
    """The sample standard deviation. What is only rounding error counts as none."""
    scale = float(np.abs(values).max()) or 1
    spread = float((values / scale).std(ddof=1))
    return spread * scale if spread > 1e-12 else 0.0


def difference_bounds(bounds: Bounds | None) -> Bounds | None:
    return bounds and (bounds[0] - bounds[1], bounds[1] - bounds[0])


def skewness(values: Array) -> float:
    if len(values) < 3 or not (spread := deviation(values)):
        return 0.0
    scaled = (values - values.mean()) / spread
    return float((scaled**3).mean() / (scaled**2).mean() ** 1.5)


@lru_cache(maxsize=4096)
def t_critical(n: int, alpha: float) -> float | None:
    """The two-sided quantile of Student's t for `n` values.

    With t = sqrt(n - 1) * tan(angle), the angle's density is cos(angle) ** (n - 2), which is summed here.
    """
    if n < 2:
        return None
    edges = np.linspace(min(math.pi / 2, 9 / math.sqrt(n - 1)), 0, 8001)
    tail = np.append(0, np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (n - 2)))
    return math.sqrt(n - 1) * math.tan(np.interp(alpha * tail[-1], tail, edges))


def scale_free_critical(n: int, alpha: float) -> float | None:
    """The t statistic at which Lai's scale-free martingale reaches 1 / alpha, if it can yet."""
    if n < FIRST_LOOK:
        return None
    needed = -(n + 1) * math.expm1(-2 / n * math.log(math.sqrt(n + 1) / alpha))
    return math.sqrt(needed * (n - 1) / (n - needed)) if needed < n else None
