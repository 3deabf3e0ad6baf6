"""One llama.cpp server in a child process, started when it is needed and again if it dies."""

import asyncio
import json
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from dynaeval.errors import Outage

_CACHE_MIB = 1024


class Server:
    """Listens on loopback, and answers only to `key`."""

    def __init__(self, *, context: int, slots: int) -> None:
        self.key = secrets.token_hex(16)
        self._options = {"context": context, "slots": slots, "threads": _threads(), "cache_mib": _CACHE_MIB}
        self._process: subprocess.Popen[str] | None = None
        self._url = ""
        self._lock = asyncio.Lock()

    async def url(self, model: Path) -> str:
        """Where the server listens, once it does."""
        async with self._lock:
            if not (self._url and self._process and self._process.poll() is None):
                self.stop()
                self._url = await self._start(model)
            return self._url

    def stop(self) -> None:
        process, self._process, self._url = self._process, None, ""
        if process:
            process.kill()
            with process:  # Closes its pipes, and waits for it.
                pass

    async def _start(self, model: Path) -> str:
        with tempfile.TemporaryFile() as log:
            # In a session of its own it gets no Ctrl-C, so the run decides when it ends.
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("serve.py"))],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )
            assert process.stdin and process.stdout
            # The key goes through the pipe, since any user can read a command line.
            print(
                json.dumps({"path": str(model), "key": self.key, **self._options}),
                file=process.stdin,
                flush=True,
            )
            lines = process.stdout
            url = await asyncio.to_thread(
                lambda: next((line for line in lines if line.startswith("http")), "")
            )
            if url:
                return url.strip()
            log.seek(0)
            said = " ".join(log.read(600).decode(errors="replace").partition("Traceback")[0].split())
        raise Outage(
            f"llama.cpp could not load {model}. Is it whole, and is there memory for it? {said}".strip()
        )


def _threads() -> int:
    """Half the cores. A thread that has to share its core stalls all the others."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(max(cores // 2, 1), 16)
