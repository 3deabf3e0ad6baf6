"""JSON on its way to and from a server, with what would break a store or a terminal made harmless."""

import json
import re
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple

from pydantic_core import PydanticSerializationError, from_json, to_json

from dynaeval.core.chat import ToolCall

_HARMFUL = re.compile("[\0\ud800-\udfff]")


class Response(NamedTuple):
    """What a server answered. Headers are looked up by their lower-case names."""

    status: int
    headers: Mapping[str, str]
    text: str


Send = Callable[[dict[str, Any]], Awaitable[Response]]
"""Delivers a request's body. Raises `Outage` if there is no response."""


def clean(value: Any) -> Any:
    """The JSON value with U+FFFD in place of each NUL and lone surrogate."""
    if isinstance(value, str):
        return _HARMFUL.sub("\ufffd", value)
    if isinstance(value, dict):
        return {clean(key): clean(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [clean(item) for item in value]
    return value


def encode(value: Any) -> bytes:
    try:
        return to_json(value)
    except PydanticSerializationError:
        return to_json(clean(value))


def decode(text: str) -> Any:
    """The JSON value, or None if the text is not JSON."""
    try:
        value = from_json(text)
        return clean(value) if "\\u0000" in text else value
    except ValueError:
        pass
    # The standard parser is slower, but takes lone surrogates and raw control characters.
    try:
        return clean(json.loads(text.lstrip("\ufeff"), strict=False))
    except (ValueError, RecursionError):
        return None


def read_call(id: Any, name: Any, arguments: Any) -> ToolCall:
    """A call from a reply, whose arguments may come as text or as an object."""
    if not isinstance(arguments, str):
        arguments = "" if arguments is None else encode(arguments).decode()
    return ToolCall(str(name or ""), arguments, str(id or ""))
