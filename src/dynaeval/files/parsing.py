"""YAML and JSON text to plain data, with the line of every value.

An unquoted value is a number, a truth value or null only where JSON would agree. So `no`, `010`, `1:30`
and `2024-01-01` stay text, and it is the field that decides what they mean.
"""

import math
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Self

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

MAX_DEPTH = 50
MAX_VALUES = 5000
MAX_CHARACTERS = 1_000_000

TOO_DEEP = f"This is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it."
HALF_CHARACTER = "A \\u escape here is half of a character. Remove it."
_TOO_MANY = (
    f"With its aliases expanded, the file passes the limit of {MAX_VALUES:,} keys and values "
    f"or {MAX_CHARACTERS:,} characters here. Shorten it."
)

Place = tuple[str | int, ...]
"""The keys and positions that lead to a value."""

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,30}")
_DECIMAL = re.compile(r"-?(?:(?:0|[1-9][0-9]*+)(?=[.eE])(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_ODD_SPACES = "\u00a0\u2002\u2003\u2007\u2009\u202f\u3000"
_INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff"
_CURLY_QUOTES = tuple("“”„‘’")
_LAYOUT = re.compile(rf"^[- {_ODD_SPACES}]*+(?:[\w.-]++:[ \t{_ODD_SPACES}]++)?", re.MULTILINE)
_COMMENT = r"(^|\s)(//|/\*)"
_CAUSES = {
    "\t": "YAML does not allow a tab here. Use spaces.",
    "[“”„‘’]": 'Curly quotes do not quote. Use straight ones (").',
    f"[{_ODD_SPACES}{_INVISIBLE}]": "This line has a no-break or invisible space. Type it again.",
    "：": "This line has a full-width colon. Use ':' and a space.",
    _COMMENT: "Remove this comment. JSON has none, and YAML's start with '#'.",
}


class Malformed(Exception):
    """What is wrong with the text, and on which line."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class Spelled(float):
    """A number that remembers how it was written, since `1.10` may turn out to be a name."""

    text: str

    def __new__(cls, text: Any) -> Self:
        number = super().__new__(cls, text)
        number.text = str(text)
        return number


@dataclass(frozen=True)
class Node:
    """A scalar, or a list or mapping of nodes."""

    line: int
    value: Any

    def data(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.data() for key, node in self.value.items()}
        return [node.data() for node in self.value] if isinstance(self.value, list) else self.value

    def line_of(self, place: Place) -> int:
        """The line of the value at `place`, or of the nearest one around it."""
        node = self
        for step in place:
            if isinstance(node.value, dict | list) and has(node.value, step):
                node = node.value[step]  # type: ignore[index]
            else:
                break
        return node.line


def has(data: Any, step: str | int) -> bool:
    """Whether `data[step]` is a member of a mapping or list."""
    if isinstance(data, list | tuple):
        return isinstance(step, int) and 0 <= step < len(data)
    return isinstance(data, dict) and step in data


def parse(text: str) -> Node:
    """The one document in `text`. Raises Malformed."""
    # Text copied from a web page is laid out with no-break spaces, which YAML would read as letters.
    text = _LAYOUT.sub(lambda layout: re.sub(r"\s", " ", layout[0]), text)
    stream = _expanded(_events(text))
    with warnings.catch_warnings(action="ignore"):
        roots = [_node(event, stream) for event in stream if isinstance(event, events.NodeEvent)]
    roots = [root for root in roots if root.value is not None]
    if len(roots) > 1:
        raise Malformed(roots[1].line, "A second document starts here. Remove the '---' above it.")
    return roots[0] if roots else Node(1, None)


def scalar(text: str) -> Any:
    """What an unquoted value means."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _WHOLE.fullmatch(text):
        return int(text)
    return Spelled(text) if _DECIMAL.fullmatch(text) and math.isfinite(float(text)) else text


def find_cause(excerpt: str) -> str | None:
    """A slip of typing that is hard to see, in text that could not be parsed."""
    return next((cause for sign, cause in _CAUSES.items() if re.search(sign, excerpt)), None)


def _events(text: str) -> Iterator[Any]:
    try:
        yield from YAML(typ="safe", pure=True).parse(text)
    except YAMLError as error:
        raise _diagnose(error, text) from None
    except (AssertionError, OverflowError, ValueError):  # How the scanner meets `%YAML 9.9` or "\UFFFFFFFF".
        raise Malformed(1, "A % directive or a \\U escape in this file is not valid. Remove it.") from None


def _diagnose(error: Any, text: str) -> Malformed:
    """The parser's complaint, without its excerpt of the file, which might hold a key."""
    if not hasattr(error, "problem_mark"):
        line = text.count("\n", 0, error.position) + 1
        return Malformed(line, f"Remove the control character U+{error.character:04X}.")
    line, lines = error.problem_mark.line + 1, text.split("\n")
    problem = f"This is not valid YAML or JSON: {error.problem}"
    if error.context_mark and error.context_mark.line + 1 != line:
        problem += f" ({error.context} from line {error.context_mark.line + 1})"
    if "escape" in problem:
        return Malformed(line, f"{problem}. Put a value with backslashes in single quotes, or double them.")
    if cause := find_cause("".join(lines[line - 1 : line])):
        return Malformed(line, cause)
    for earlier in range(line - 1, max(0, line - 4), -1):  # A comment runs on into the lines after it.
        if re.search(_COMMENT, "".join(lines[earlier - 1 : earlier])):
            return Malformed(earlier, _CAUSES[_COMMENT])
    return Malformed(
        line, f"{problem}. Check the indentation, brackets and quotes; a value with ': ' in it needs quotes."
    )


def _expanded(stream: Iterator[Any]) -> Iterator[Any]:
    """The events, with each alias replaced by those of its anchor. Stops as soon as a limit is passed."""
    seen: list[Any] = []
    unfinished: list[tuple[str, int]] = []
    anchors: dict[str, slice] = {}
    values = characters = 0
    for event in stream:
        copies = [event]
        if isinstance(event, events.AliasEvent):
            if event.anchor not in anchors:
                problem = "This *alias has no finished &anchor above it. If it is text, quote it."
                raise Malformed(_line(event), problem)
            copies = seen[anchors[event.anchor]]
        elif isinstance(event, events.NodeEvent):
            unfinished.append((event.anchor, len(seen)))
        seen += copies
        if isinstance(event, events.ScalarEvent | events.CollectionEndEvent):
            anchor, start = unfinished.pop()
            anchors[anchor] = slice(start, len(seen))
        values += sum(isinstance(copy, events.NodeEvent) for copy in copies)
        characters += sum(len(copy.value) for copy in copies if isinstance(copy, events.ScalarEvent))
        if values > MAX_VALUES or characters > MAX_CHARACTERS:
            raise Malformed(_line(event), _TOO_MANY)
        yield from copies


def _node(event: Any, stream: Iterator[Any], depth: int = 1) -> Node:
    """The value that starts with `event`, and goes on in `stream` if it is a list or a mapping."""
    line = _line(event)
    if event.tag not in (None, "tag:yaml.org,2002:str"):
        raise Malformed(line, "Tags (!name) are not supported. If this is text, put it in quotes.")
    if isinstance(event, events.ScalarEvent):
        return Node(line, _text(event) if event.style or event.tag else scalar(_text(event)))
    if depth > MAX_DEPTH:
        raise Malformed(line, TOO_DEEP)
    members = takewhile(lambda member: not isinstance(member, events.CollectionEndEvent), stream)
    if isinstance(event, events.SequenceStartEvent):
        return Node(line, [_node(member, stream, depth + 1) for member in members])
    own: dict[str, Node] = {}
    for member in members:
        at = _line(member)
        if not isinstance(member, events.ScalarEvent):
            raise Malformed(at, "A key must be plain text. A value that starts with '{' needs quotes.")
        if (key := _text(member)) in own:
            raise Malformed(at, f"'{key}' is already set on line {own[key].line}. Keep one of the two.")
        own[key] = Node(at, _node(next(stream), stream, depth + 1).value)
    return Node(line, _merged(own.pop("<<")) | own if "<<" in own else own)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _text(event: Any) -> str:
    line, text = _line(event), str(event.value)
    if event.style:
        try:  # JSON writes a character beyond U+FFFF as two escapes.
            return text.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            raise Malformed(line, HALF_CHARACTER) from None
    if text.startswith(_CURLY_QUOTES):
        raise Malformed(line, _CAUSES["[“”„‘’]"])
    return text.strip(f" {_ODD_SPACES}{_INVISIBLE}")


def _merged(node: Node) -> dict[str, Node]:
    merged: dict[str, Node] = {}
    for source in reversed(node.value if isinstance(node.value, list) else [node]):
        if not isinstance(source.value, dict):
            raise Malformed(node.line, "'<<' merges mappings. Give it an *alias of one, or a list of them.")
        merged.update(source.value)
    return merged
