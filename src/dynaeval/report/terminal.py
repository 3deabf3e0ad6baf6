"""The report for a terminal. Everything is `Text`, so nothing in a name is ever read as markup."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from dynaeval.report.model import Report
from dynaeval.report.outline import LEADS, Block, Conclusions, Heading, Notes, outline
from dynaeval.report.sheets import Sheet

_STYLES = {"verdict": "bold", "note": "", "finding": "", "warning": "yellow"}
_GAP = 2
_NARROWEST_TEXT = 18


def render(report: Report, full: bool = False) -> RenderableType:
    """Conclusions, compact tables and usage. `full` adds every other table and the protocol cards."""
    parts: list[RenderableType] = []
    previous: Block | None = None
    for block in outline(report, full=full):
        if previous and not (isinstance(previous, Heading) and isinstance(block, Conclusions)):
            parts.append(Text())
        parts.append(_block(block))
        previous = block
    return Group(*parts)


def _block(block: Block) -> RenderableType:
    match block:
        case Heading():
            return Text.assemble((block.text, "bold cyan"), ("  " + block.remark).rstrip())
        case Conclusions():
            bullets = Table.grid(padding=(0, 1))
            bullets.add_column()
            bullets.add_column(overflow="fold")
            for sentence in block.sentences:
                bullets.add_row("•", Text(LEADS[sentence.kind] + sentence.text, _STYLES[sentence.kind]))
            return bullets
        case Notes():
            return Text("\n".join(block.lines), "dim")
    return _Fitted(block)


@dataclass
class _Fitted:
    """A table that is too wide goes on below, with its key columns repeated. No number is ever cut."""

    sheet: Sheet

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(self.sheet.title, "bold")
        for columns in self._parts(options.max_width):
            yield self._table(columns)

    def _parts(self, room: int) -> Iterator[list[int]]:
        keys = list(range(self.sheet.keys))
        widths = [self._width(column) + _GAP for column in range(len(self.sheet.header))]
        part: list[int] = []
        for column in range(self.sheet.keys, len(widths)):
            if part and sum(widths[c] for c in (*keys, *part, column)) > room + _GAP:
                yield keys + part
                part = []
            part.append(column)
        yield keys + part

    def _width(self, column: int) -> int:
        """Words can wrap. Numbers cannot."""
        cells = [row[column] for row in (self.sheet.header, *self.sheet.rows)]
        widest = max(map(cell_len, cells))
        if self._numeric(column) or (self.sheet.texts == 0 and column < self.sheet.keys):
            return widest
        return min(widest, _NARROWEST_TEXT)

    def _numeric(self, column: int) -> bool:
        return self.sheet.keys <= column < len(self.sheet.header) - self.sheet.texts

    def _table(self, columns: Sequence[int]) -> Table:
        table = Table(box=None, pad_edge=False, header_style="dim")
        for column in columns:
            numeric = self._numeric(column)
            heading = Text(self.sheet.header[column])
            table.add_column(
                heading, justify="right" if numeric else "left", no_wrap=numeric, overflow="fold"
            )
        for row in self.sheet.rows:
            table.add_row(*(Text(row[column]) for column in columns))
        return table
