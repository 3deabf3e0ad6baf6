"""A person at the terminal, who is told exactly what a model in that seat would be."""

import re
import sys
from collections.abc import Sequence

from dynaeval.core.chat import Message, Reply, Request, Usage
from dynaeval.errors import Outage
from dynaeval.players.threads import in_thread
from dynaeval.players.wire import clean

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_CLOSERS = {"```": "```", "<answer>": "</answer>", "<tool_call>": "</tool_call>"}
_HELP = "(A bare answer will do. For several lines, put them inside <answer></answer> or ``` fences.)"


class Human:
    """Reads from standard input, and writes to standard error."""

    def __init__(self) -> None:
        self._shown: Sequence[Message] = ()

    async def reply(self, request: Request) -> Reply:
        messages = request.messages
        if self._shown and list(messages[: len(self._shown)]) == list(self._shown):
            news = [message.text for message in messages[len(self._shown) + 1 :]]
        else:
            whole = (f"{request.seat}> {m.text}" if m.role == "assistant" else m.text for m in messages)
            news = [_HELP, *whole]
        self._shown = messages
        told = _CONTROL.sub("\ufffd", "\n\n".join(news))
        print(f"\n{told}\n\n{request.seat}> ", end="", file=sys.stderr, flush=True)
        return Reply(clean(await in_thread(_read)), usage=Usage(cost=0))


def _read() -> str:
    """One line, or as many as it takes to close what the first one opens."""
    text = sys.stdin.readline()
    if not text:
        raise Outage("The input ended before the match did.")
    for opener, closer in _CLOSERS.items():
        if text.lstrip().startswith(opener):
            while closer not in text.lstrip()[len(opener) :] and (line := sys.stdin.readline()):
                text += line
    return text.strip()
