"""The names of a table's columns, however they were typed."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from dynaeval.files.parsing import Malformed


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """A name without its style: `Task ID`, `task-id` and `taskId` are the same."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def matches(header: Iterable[str], known: Sequence[str]) -> int:
    """How many of the known names a header has."""
    return len(set(map(fold, header)) & set(map(fold, known)))


def rename(header: Iterable[str], known: Sequence[str], line: int) -> list[str]:
    """A header in the known names' spelling. Other names become `lower_case`, and a blank one stays blank."""
    spellings = {fold(name): name for name in known}
    names = [spellings.get(fold(name)) or "_".join(name.casefold().split()) for name in header]
    seen = set()
    for name in filter(None, names):
        if name in seen:
            raise Malformed(line, f"'{name[:40]}' is there twice. Rename or remove one.")
        seen.add(name)
    return names
