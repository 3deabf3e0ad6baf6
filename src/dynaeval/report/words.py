"""Numbers and names as every rendering writes them."""

import math
import unicodedata
from collections.abc import Iterable, Sequence

from dynaeval.report.model import Comparison, Estimate

MISSING = "–"
_LISTED = 6


def digits_for(values: Iterable[float]) -> int:
    """The decimals that give the largest of these values three significant digits."""
    largest = max(map(abs, values), default=0) or 1
    return 0 if largest >= 1000 else max(1, 2 - math.floor(math.log10(largest)))


def number(value: float | None, digits: int, *, signed: bool = False) -> str:
    if value is None:
        return MISSING
    if abs(value) >= 1e12:
        return f"{value:{'+' if signed else ''}.3g}"
    return f"{value:{'+' if signed and round(value, digits) else ''}z,.{digits}f}"


def span(low: float | None, high: float | None, digits: int) -> str:
    if low is None or high is None:
        return "no interval"
    if (low > 0 and not round(low, digits)) or (high < 0 and not round(high, digits)):
        digits += 1  # An end that rounds to 0 would hide that the interval leaves 0 out.
    return f"{number(low, digits)} to {number(high, digits)}"


def ranged(estimate: Estimate, digits: int, *, signed: bool = False) -> str:
    """As in `0.62 (0.51 to 0.73)`."""
    if estimate.value is None:
        return MISSING
    return f"{number(estimate.value, digits, signed=signed)} ({span(estimate.low, estimate.high, digits)})"


def gap(pair: Comparison, first: str | None = None) -> Estimate:
    """A comparison's difference, as `first` minus the other model."""
    ends = (pair.difference, pair.low, pair.high)
    if first == pair.b:
        ends = (pair.difference and -pair.difference, pair.high and -pair.high, pair.low and -pair.low)
    return Estimate(value=ends[0], low=ends[1], high=ends[2], n=pair.n)


def difference(pair: Comparison, digits: int, first: str | None = None) -> str:
    return ranged(gap(pair, first), digits, signed=True)


def rank(places: tuple[int, int]) -> str:
    return str(places[0]) if places[0] == places[1] else f"{places[0]}–{places[1]}"


def money(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return f"${cost:,.{2 if cost >= 0.1 or not cost else min(6, 1 - math.floor(math.log10(cost)))}f}"


def count(n: int, noun: str) -> str:
    plural = noun + "es" if noun.endswith("ch") else noun[:-1] + "ies" if noun.endswith("ly") else noun + "s"
    return f"{n:,} {noun if n == 1 else plural}"


def listed(names: Sequence[str]) -> str:
    """As in `a, b and c`. A long list is cut short."""
    if len(names) > _LISTED:
        names = [*names[: _LISTED - 1], f"{len(names) - _LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def plain(text: str) -> str:
    """One line, with control characters spelled out, so that a name can steer neither terminal nor layout."""
    return "".join(
        ascii(letter)[1:-1] if unicodedata.category(letter) in ("Cc", "Cf", "Cs") else letter
        for letter in " ".join(text.split())
    )
