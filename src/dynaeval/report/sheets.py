"""Tables as plain strings, which the terminal, Markdown and LaTeX each only lay out."""

from collections.abc import Sequence
from dataclasses import dataclass

from dynaeval.report import words
from dynaeval.report.model import Estimate


@dataclass(frozen=True)
class Sheet:
    """The first `keys` columns name the row. The others hold numbers, except the last `texts`."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    keys: int = 1
    texts: int = 0


@dataclass(frozen=True)
class Cell:
    """An estimate as it is to be written. A `brief` one leaves out its interval."""

    estimate: Estimate
    digits: int
    signed: bool = False
    brief: bool = False

    def __str__(self) -> str:
        if self.brief:
            return words.number(self.estimate.value, self.digits, signed=self.signed)
        return words.ranged(self.estimate, self.digits, signed=self.signed)


Row = Sequence[str | Cell]


def sheet(
    title: str, header: Sequence[str], rows: Sequence[Row], trials: int, keys: int = 1, texts: int = 0
) -> Sheet:
    """Wherever an estimate rests on other than the `trials` planned, the table says so.

    A row's first estimate has its count in a column, and any that differs from that has it beside it.
    A key that is the same in every row is left out if its header is in brackets.
    """
    counts = [next((cell.estimate.n for cell in row if isinstance(cell, Cell)), trials) for row in rows]
    table = [[_text(cell, n, trials) for cell in row] for row, n in zip(rows, counts, strict=True)]
    table.insert(0, [name.strip("[]") if place < keys else name for place, name in enumerate(header)])
    if set(counts) - {trials}:
        for row, scored in zip(table, ["scored", *(f"{n:,} of {trials:,}" for n in counts)], strict=True):
            row.insert(keys, scored)
    idle = [p for p in range(keys) if header[p].startswith("[") and len({row[p] for row in rows}) < 2]
    table = [[cell for place, cell in enumerate(row) if place not in idle] for row in table]
    return Sheet(title, table[0], table[1:], keys - len(idle) + bool(set(counts) - {trials}), texts)


def _text(cell: str | Cell, usual: int, trials: int) -> str:
    if isinstance(cell, Cell) and cell.estimate.n not in (usual, 0):
        return f"{cell}, {cell.estimate.n:,} of {trials:,}"
    return str(cell)
