"""What a call costs."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from dynaeval.core.chat import Usage

Tariff = Callable[[Usage, int], float | None]
"""USD for a call, given its usage and how many of its input tokens were written to a cache."""

_Rate = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_SLOT = 1800  # Some prices follow the time of day, and change on the half hour.


class Price(BaseModel):
    """USD per million tokens."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    input: _Rate
    output: _Rate
    cached_input: _Rate | None = Field(None, description="Input read from a cache. By default, `input`.")
    cache_write: _Rate | None = Field(None, description="Input written to a cache. By default, `input`.")

    def tariff(self) -> Tariff:
        return _Rates.of(self.input, self.output, self.cached_input, self.cache_write).cost


@dataclass(frozen=True, slots=True)
class _Rates:
    input: float
    output: float
    cached: float
    written: float
    call: float

    @classmethod
    def of(
        cls, input: float, output: float, cached: float | None, written: float | None, call: float = 0
    ) -> "_Rates":
        return cls(
            input, output, input if cached is None else cached, input if written is None else written, call
        )

    def cost(self, usage: Usage, written: int) -> float:
        fresh = max(usage.input_tokens - usage.cached_tokens - written, 0)
        read = fresh * self.input + usage.cached_tokens * self.cached + written * self.written
        return (read + usage.output_tokens * self.output) / 1e6 + self.call


def free(usage: Usage, written: int) -> float:
    return 0.0


def unknown(usage: Usage, written: int) -> None:
    return None


def listed(provider: str, model: str) -> Tariff:
    """The public price, from the data that comes with genai-prices."""

    def cost(usage: Usage, written: int) -> float | None:
        for start, rates in _tiers(provider, model, int(time.time() // _SLOT)):
            if usage.input_tokens > start:
                return rates.cost(usage, written)
        return None

    return cost


@lru_cache(maxsize=256)
def _tiers(provider: str, model: str, slot: int) -> list[tuple[int, _Rates]]:
    """The rates for prompts longer than each number of tokens, longest first. Empty if unknown."""
    import genai_prices

    try:
        prices = genai_prices.calc_price(
            genai_prices.Usage(),
            model,
            provider_id=provider,
            genai_request_timestamp=datetime.fromtimestamp(slot * _SLOT, UTC),
        ).model_price
    except LookupError:
        return []
    names = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "requests_kcount")
    columns = [getattr(prices, name) for name in names]
    if None in columns[:2] and not model.endswith(":free"):
        return []
    tiers = []
    for start in sorted({-1, *(tier.start for column in columns for tier in getattr(column, "tiers", ()))}):
        input, output, cached, written, calls = (_rate(column, start) for column in columns)
        tiers.append((start, _Rates.of(input or 0, output or 0, cached, written, (calls or 0) / 1000)))
    return tiers[::-1]


def _rate(price: Any, start: int) -> float | None:
    if hasattr(price, "tiers"):
        price = next((tier.price for tier in reversed(price.tiers) if tier.start <= start), price.base)
    return None if price is None else float(price)
