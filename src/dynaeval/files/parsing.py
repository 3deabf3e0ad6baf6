"""YAML and JSON text to plain data, with the line of every value.

An unquoted value is a number, a truth value or null only where JSON would agree. So `no`, `010`, `1:30`
and `2024-01-01` stay text, and it is the field that decides what they mean.
"""

import math
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

MAX_DEPTH = 50
MAX_VALUES = 100_000
MAX_CHARACTERS = 10_000_000

Place = tuple[str | int, ...]
"""The keys and positions that lead to a value."""

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,30}")
_DECIMAL = re.compile(r"-?(?:(?:0|[1-9][0-9]*+)(?=[.eE])(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_ODD_SPACES = "\u00a0\u2002\u2003\u2007\u2009\u202f\u3000"
_INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff"
_CURLY_QUOTES = tuple("“”„‘’")
_LAYOUT = re.compile(rf"^[- {_ODD_SPACES}]*+(?:[\w.-]++:[ \t{_ODD_SPACES}]++)?", re.MULTILINE)
_CAUSES = {
    "\t": "YAML does not allow a tab here. Use spaces.",
    "[“”„‘’]": 'Curly quotes do not quote. Use straight ones (").',
    f"[{_ODD_SPACES}{_INVISIBLE}]": "This line has a no-break or invisible space. Type it again.",
    "：": "This line has a full-width colon. Use ':' and a space.",
    r"^\s*(//|/\*)": "Remove this comment. JSON has none, and YAML's start with '#'.",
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
    """A scalar, or a list or mapping of nodes. Its sizes count every alias as a copy."""

    line: int
    value: Any
    values: int = field(default=1, kw_only=True)
    characters: int = field(default=0, kw_only=True)
    height: int = field(default=0, kw_only=True)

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
    with warnings.catch_warnings(action="ignore"):
        return _Builder(_events(text)).document()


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
    return Malformed(
        line, f"{problem}. Check the indentation, brackets and quotes; a value with ': ' in it needs quotes."
    )


class _Builder:
    """Builds nodes from the parser's events, and stops at the first limit that is passed."""

    def __init__(self, stream: Iterator[Any]) -> None:
        self.stream = stream
        self.anchors: dict[str, Node] = {}

    def document(self) -> Node:
        roots = []
        for event in self.stream:
            if isinstance(event, events.NodeEvent) and (root := self.node(event, 0)).value is not None:
                roots.append(root)
            if len(roots) > 1:
                raise Malformed(roots[1].line, "A second document starts here. Remove the '---' above it.")
        return roots[0] if roots else Node(1, None)

    def node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise Malformed(
                    line, "This *alias has no finished &anchor above it. If it is text, quote it."
                )
            return self.anchors[event.anchor]
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise Malformed(line, "Tags (!name) are not supported. If this is text, put it in quotes.")
        if isinstance(event, events.ScalarEvent):
            text = _text(event)
            node = Node(line, text if event.style or event.tag else scalar(text), characters=len(text))
        else:
            _check_depth(line, depth + 1)
            read = self.mapping if isinstance(event, events.MappingStartEvent) else self.sequence
            node = _collection(line, read(depth + 1))
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def members(self) -> Iterator[Any]:
        while not isinstance(event := next(self.stream), events.CollectionEndEvent):
            yield event

    def sequence(self, depth: int) -> list[Node]:
        return [self.node(event, depth) for event in self.members()]

    def mapping(self, depth: int) -> dict[str, Node]:
        own: dict[str, Node] = {}
        for event in self.members():
            line = event.start_mark.line + 1
            if not isinstance(event, events.ScalarEvent):
                raise Malformed(line, "A key must be plain text. A value that starts with '{' needs quotes.")
            if (key := _text(event)) in own:
                raise Malformed(line, f"'{key}' is already set on line {own[key].line}. Keep one of the two.")
            node = self.node(next(self.stream), depth)
            own[key] = Node(
                line, node.value, values=node.values, characters=node.characters, height=node.height
            )
        return _merged(own.pop("<<")) | own if "<<" in own else own


def _text(event: Any) -> str:
    line, text = event.start_mark.line + 1, str(event.value)
    if event.style:
        try:  # JSON writes a character beyond U+FFFF as two escapes.
            return text.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            raise Malformed(line, "A \\u escape here is half of a character. Remove it.") from None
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


def _collection(line: int, members: list[Node] | dict[str, Node]) -> Node:
    nodes = members.values() if isinstance(members, dict) else members
    values = 1 + sum(node.values for node in nodes)
    characters = sum(node.characters for node in nodes)
    height = 1 + max((node.height for node in nodes), default=0)
    _check_depth(line, height)
    if values > MAX_VALUES or characters > MAX_CHARACTERS:
        limit = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
        raise Malformed(line, f"With its aliases expanded this passes the limit of {limit}. Use fewer.")
    return Node(line, members, values=values, characters=characters, height=height)


def _check_depth(line: int, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise Malformed(line, f"This is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it.")
