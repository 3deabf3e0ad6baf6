"""Text, however an editor saved it."""

import codecs
import gzip
import zlib
from pathlib import Path

from dynaeval.errors import InputError

MEGABYTE = 1_000_000
MAX_BYTES = 100 * MEGABYTE

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive. Save the sheet as 'CSV UTF-8', or unpack the archive",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file. Save it as 'CSV UTF-8' or as plain text",
    b"PAR1\x15": "a Parquet file. Save it as JSON Lines",
    b"{\\rtf": "rich text. Save it as plain text",
}


def read_text(path: str | Path, limit: int = MAX_BYTES) -> str:
    """A file's text with `\\n` line ends. It may be gzipped, and holds at most `limit` bytes unpacked."""
    data = _read_bytes(Path(path), limit)
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise InputError(f"{path} is {kind}.")
    text = _unix_lines(_decode(data, path)).lstrip("\ufeff").removesuffix("\x1a")
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise InputError(f"{path}, line {line}: a zero byte, so this is not text. Save it as UTF-8 text.")
    return text


def unfenced(text: str) -> str:
    """Text pasted from a chat, without the Markdown fence around it. Lines keep their numbers."""
    first, _, rest = text.partition("\n")
    body, _, last = rest.rstrip().rpartition("\n")
    return f"\n{body}\n" if first.startswith("```") and last == "```" else text


def _read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            packed = file.peek(2).startswith(b"\x1f\x8b")
            data = gzip.GzipFile(fileobj=file).read(limit + 1) if packed else file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a file.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path} is a damaged gzip file. Pack or download it again.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from None
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit / MEGABYTE:g} MB. Split or shorten it.")
    return data


def _decode(data: bytes, path: str | Path) -> str:
    encoding = _encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        # Windows-1252, Mac Roman and GBK all accept the same bytes, and a wrong guess would change the task.
        line = _unix_lines(data[: error.start].decode(encoding, "replace")).count("\n") + 1
        raise InputError(
            f"{path}, line {line}: the encoding is not {encoding.upper()} (byte {data[error.start]:#04x}). "
            "Save the file as UTF-8; in Excel, choose 'CSV UTF-8'."
        ) from None


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # In UTF-16 every ASCII character, line ends included, has a zero byte on the same side.
    even, odd = data[::2].count(0), data[1::2].count(0)
    lopsided = len(data) % 2 == 0 and abs(even - odd) * 100 > len(data)
    # A few zero bytes in what is otherwise UTF-8 are only strays.
    if lopsided and ((even + odd) * 4 > len(data) or "\ufffd" in data.decode(errors="replace")):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def _unix_lines(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
