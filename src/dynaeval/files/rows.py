"""Tables of data, whatever their format."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from dynaeval.errors import InputError
from dynaeval.files.delimited import read_delimited
from dynaeval.files.document import Document
from dynaeval.files.parsing import Malformed
from dynaeval.files.records import read_records
from dynaeval.files.text import read_text, unfenced

_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}


def read_rows(path: str | Path, known: Sequence[str] = ()) -> list[Document]:
    """The rows of a JSON, JSON Lines, CSV or TSV file, each named by its line.

    Columns take the spelling of the `known` names, which also tell the header from a title. A row's data is
    a dict without its empty values. CSV cells stay text.
    """
    # An é that was saved as e and an accent would never equal the one that a model writes.
    text = unicodedata.normalize("NFC", unfenced(read_text(path)))
    suffix = Path(str(path).lower().removesuffix(".gz")).suffix
    is_json = suffix in _JSON_SUFFIXES or re.match(r'[\s\[]*+\{\s*+"', text)
    try:
        rows = (read_records if is_json else read_delimited)(text, known)
    except Malformed as error:
        raise InputError(f"{path}, line {error.line}: {error}") from None
    documents = []
    for number, (line, row) in enumerate(rows, 1):
        # A list written on one line has nothing but positions to tell its rows apart.
        where = f"row {number}" if len(rows) > 1 and rows[0][0] == rows[-1][0] else f"line {line}"
        if data := {name: value for name, value in row.items() if name and not _is_empty(value)}:
            documents.append(Document(data, f"{path}, {where}"))
    return documents


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
