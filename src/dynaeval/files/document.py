"""Settings that a user wrote, and errors that point at them."""

import re
from pathlib import Path
from typing import Any, Self

from dynaeval.errors import InputError
from dynaeval.files.parsing import Malformed, Node, Place, parse, scalar
from dynaeval.files.text import MEGABYTE, read_text, unfenced
from dynaeval.files.validation import Invalid, M, validate

MAX_BYTES = MEGABYTE // 10
MAX_PROBLEMS = 10

_SECRET = re.compile(
    r"\b(?:sk|pk|gsk|hf|xai)[-_][\w-]{8,}|\bAIza[\w-]{20,}|(?<![\w/])[A-Za-z0-9]{32,}"
    r"|(?<=Bearer )\S+|(?<=://)[^/\s@]+(?=@)|(?<=key=)[^&\s]+|(?<=token=)[^&\s]+"
)


class Document:
    """Plain data and where it came from: a file, whose lines it knows, or flags or Python."""

    def __init__(self, data: Any, name: str) -> None:
        self.data = data
        self.name = name
        self._root: Node | None = None

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """Reads a YAML or JSON file."""
        try:
            root = parse(unfenced(read_text(path, MAX_BYTES)))
        except Malformed as error:
            raise InputError(f"{path}, line {error.line}: {_hide_secrets(str(error))}") from None
        if root.value is None:
            raise InputError(f"{path} is empty. Write its settings as 'key: value' lines.")
        document = cls(root.data(), str(path))
        document._root = root
        return document

    def error(self, place: Place, message: str) -> InputError:
        """The error to raise about the value at `place`: "FILE, line 4, games[0].rounds: message"."""
        line = f"line {self._root.line_of(place)}" if self._root else ""
        field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
        where = ", ".join(filter(None, (self.name, line, _hide_secrets(field.removeprefix(".")))))
        return InputError(f"{where}: {_hide_secrets(message)}")

    def validate(self, model: type[M], data: Any = None, at: Place = ()) -> M:
        """The part at `at` as a `model`. Pass `data` to validate it in that part's stead."""
        if data is None:
            data = self.data
            for step in at:
                data = data[step]
        try:
            return validate(model, data)
        except Invalid as invalid:
            # A misspelt key also leaves the right one missing, so the cause goes first.
            problems = sorted(invalid.problems.items(), key=lambda problem: problem[1].startswith("missing"))
            lines = [str(self.error((*at, *place), message)) for place, message in problems[:MAX_PROBLEMS]]
            if len(problems) > MAX_PROBLEMS:
                lines.append(f"And {len(problems) - MAX_PROBLEMS} more.")
            raise InputError("\n".join(lines)) from None


def parse_value(text: str) -> Any:
    """The value of a `--set key=value` flag: a list or mapping in brackets, quoted text, or one plain value.

    The shell has already marked where it ends, so ': ' and ' #' in a plain value are just text.
    """
    text = text.strip()
    if not text.startswith(("[", "{", '"', "'")):
        return scalar(text)
    try:
        return parse(text).data()
    except Malformed as error:
        raise InputError(_hide_secrets(f"The value {text[:60]} cannot be read. {error}")) from None


def _hide_secrets(text: str) -> str:
    return _SECRET.sub("***", text)
