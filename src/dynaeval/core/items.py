"""What a game is played on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Item:
    """One task. `fields` is plain JSON data. Items of one `group`, such as a document, are related."""

    id: str
    fields: Mapping[str, Any]
    group: str | None = None


@dataclass(frozen=True)
class Source:
    """Where data came from, for the report."""

    name: str
    sha256: str
    credit: str = ""


@dataclass(frozen=True)
class Dataset:
    """A game's items. `shared` is whatever all its matches need, such as a dictionary."""

    items: Sequence[Item]
    sources: Sequence[Source] = ()
    shared: Any = None
    notes: Sequence[str] = ()
