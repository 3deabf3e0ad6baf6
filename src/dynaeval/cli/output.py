"""Results go to standard output, and everything else to standard error."""

import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import typer

from dynaeval.errors import InputError

if TYPE_CHECKING:
    from rich.console import RenderableType

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """Text from users, servers and models, without what could steer a terminal."""
    return _CONTROL.sub("\ufffd", text)


def say(message: str) -> None:
    print(harmless(message), file=sys.stderr, flush=True)


def show(*parts: "RenderableType") -> None:
    from rich.console import Console

    width = None if sys.stdout.isatty() else shutil.get_terminal_size((110, 24)).columns
    console = Console(markup=False, highlight=False, emoji=False, width=width)
    for part in parts:
        console.print(harmless(part) if isinstance(part, str) else part)


def grid(header: Sequence[str], rows: Iterable[Sequence[object]], numbers: int = 0) -> "RenderableType":
    """A plain table, whose last columns are `numbers`."""
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for place, name in enumerate(header):
        table.add_column(name, justify="right" if place >= len(header) - numbers else "left", overflow="fold")
    for row in rows:
        table.add_row(*(harmless(str(cell)) for cell in row))
    return table


def verdicts(checks: Iterable[tuple[bool, str]]) -> None:
    """Prints each check as it comes, and exits with 1 if any failed."""
    failed = False
    for passed, message in checks:
        print(harmless(f"{'ok  ' if passed else 'FAIL'}  {message}"), flush=True)
        failed |= not passed
    if failed:
        raise typer.Exit(1)


@contextmanager
def destination(path: Path | None) -> Iterator[TextIO]:
    """Standard output, or a file that is replaced only once it is whole."""
    if path is None:
        yield sys.stdout
        return
    partial = path if path.exists() and not path.is_file() else path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("w", encoding="utf-8", newline="") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Give another --out.") from None
    finally:
        if partial != path and partial.exists():
            partial.unlink()
