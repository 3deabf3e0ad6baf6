"""A game's named prompts, which an experiment may reword."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

_FIELD = re.compile(r"\{(\w+)\}")


class Prompt(str):
    """Text that remembers the values filled into it. Those are all that a bot learns of the match."""

    fields: Mapping[str, Any]


@lru_cache(maxsize=1024)
def _split(template: str) -> tuple[str, ...]:
    return tuple(_FIELD.split(template))


def fields_of(template: str) -> set[str]:
    return set(_split(template)[1::2])


def fill(template: str, values: Mapping[str, Any]) -> str:
    """Replaces each `{name}` by its value. Other braces, and braces inside values, stay as they are."""
    parts = list(_split(template))
    parts[1::2] = [_written(values[name]) for name in parts[1::2]]
    return "".join(parts)


def _written(value: Any) -> str:
    return f"{float(value):.12g}" if type(value) in (float, Fraction) else str(value)
