"""A fake provider on loopback that speaks the OpenAI, Anthropic and Ollama dialects.

    with FakeProvider(lambda body: "<answer>20</answer>") as server:
        settings = {"model": "openai/any", "base_url": server.url}

`respond(body)` may be async. It returns the reply's text, a `Calls`, a `Wire`, or a `Raw` (a plain tuple of
status, body and optionally headers will do). The same `url` serves `anthropic/` and `ollama/` addresses. A
sync `respond` runs on the server's loop, so wait with `await asyncio.sleep`, never `time.sleep`.
"""

import asyncio
import inspect
import json
import threading
from dataclasses import dataclass
from typing import Any, NamedTuple

from aiohttp import web


class Raw(NamedTuple):
    """A response exactly as given. A body that is not text or bytes is sent as JSON."""

    status: int
    body: Any = ""
    headers: dict | None = None


class Calls(list):
    """A reply of native tool calls, as (name, arguments) pairs: Calls([("look_up", {"id": 4})])."""


class Wire(bytes):
    """These bytes in place of an HTTP response, and then the connection closes."""


DROP = Wire()
"""Closes the connection without an answer."""

HALF = Wire(b'HTTP/1.1 200 OK\r\nContent-Length: 200\r\n\r\n{"choices": [{"message": {"content": "<answer>1')
"""Closes the connection in the middle of an answer."""


@dataclass
class Seen:
    """One recorded request. `path` includes the query, and `headers` ignores letter case."""

    path: str
    headers: Any
    body: dict


class FakeProvider:
    def __init__(self, respond=lambda body: "ok", *, ssl=None):
        self.respond = respond
        self.requests: list[Seen] = []
        self.peak = 0
        self._active = 0
        self._ssl = ssl
        self._errors = []

    @property
    def bodies(self):
        return [seen.body for seen in self.requests]

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        port = asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        self.root = f"{'https' if self._ssl else 'http'}://127.0.0.1:{port}"
        self.url = f"{self.root}/v1"
        return self

    def __exit__(self, *exception):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        if self._errors:
            raise self._errors[0]

    async def _start(self):
        server = web.Server(self._handle, access_log=None, handler_cancellation=True)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self._ssl, backlog=1024).start()
        return self._runner.addresses[0][1]

    async def _handle(self, request):
        body = json.loads(await request.content.read())
        self.requests.append(Seen(request.raw_path, request.headers, body))
        self._active += 1
        self.peak = max(self.peak, self._active)
        try:
            answer = self.respond(body)
            if inspect.isawaitable(answer):
                answer = await answer
        except Exception as error:
            self._errors.append(error)
            answer = Raw(400, {"error": {"message": f"The test's respond() raised {error!r}"}})
        finally:
            self._active -= 1
        if isinstance(answer, Wire):
            request.transport.write(answer)
            request.transport.close()
            return web.Response()
        if not isinstance(answer, tuple):
            answer = Raw(200, _success(request.path, body, answer))
        status, content, headers = Raw(*answer)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        content = content.encode() if isinstance(content, str) else content
        headers = {"Content-Type": "application/json", **(headers or {})}
        return web.Response(status=status, body=content, headers=headers)


def _success(path, body, answer):
    """Usage counts one token for four characters, and at least one."""
    text, calls = ("", answer) if isinstance(answer, Calls) else (answer, [])
    read = max(1, len(json.dumps([body.get("system", ""), body["messages"]], ensure_ascii=False)) // 4)
    written = max(1, len(str(answer)) // 4)
    turn = len(body["messages"])
    calls = [(f"call_{turn}_{index}", name, arguments) for index, (name, arguments) in enumerate(calls)]
    if path.endswith("/messages"):
        blocks = [{"type": "tool_use", "id": id, "name": name, "input": given} for id, name, given in calls]
        return {
            "content": blocks or [{"type": "text", "text": text}],
            "stop_reason": "tool_use" if calls else "end_turn",
            "usage": {"input_tokens": read, "output_tokens": written},
        }
    message = {"role": "assistant", "content": text}
    if path.endswith("/api/chat"):
        if calls:
            message["tool_calls"] = [{"function": {"name": n, "arguments": given}} for _, n, given in calls]
        counts = {"prompt_eval_count": read, "eval_count": written}
        return {"message": message, "done": True, "done_reason": "stop", **counts}
    if calls:
        message["tool_calls"] = [
            {"id": id, "type": "function", "function": {"name": name, "arguments": _as_text(given)}}
            for id, name, given in calls
        ]
    return {
        "id": "fake",
        "object": "chat.completion",
        "model": body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
        "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
    }


def _as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)
