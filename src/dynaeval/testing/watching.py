"""Watches a game's code while it runs: for a loop without end, global randomness and the clock."""

import gc
import os
import random
import signal
import sys
import sysconfig
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from types import FrameType
from typing import Any

_CLOCKS = {
    getattr(time, name + unit)
    for name in ("time", "monotonic", "perf_counter", "process_time")
    for unit in ("", "_ns")
} | {time.localtime, time.gmtime, time.ctime}
_PACKAGE = Path(__file__).parent.parent
_REFEREE = (str(_PACKAGE / "core"), str(_PACKAGE / "testing"))
_PYTHON = (sysconfig.get_path("stdlib"), "<frozen")


class Endless(BaseException):
    """Stops a game that will not end, past any `except Exception` of its own."""


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raises Endless after so much CPU time. It needs the main thread, and Windows has no such timer."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*_: object) -> None:
        raise Endless(f"it computed for {seconds:g} s without asking a seat")

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


@contextmanager
def impurities() -> Iterator[dict[str, str]]:
    """Notes where this thread first uses `randomness` or the `clock`, however that was imported."""
    found: dict[str, str] = {}

    def note(frame: FrameType, event: str, called: Any) -> None:
        if event == "c_call" and (kind := _impurity(called)) and not _is_logging(frame):
            found.setdefault(kind, _place(traceback.extract_stack(frame)))

    previous, before = sys.getprofile(), _numpy_state()
    collecting = gc.isenabled()
    gc.disable()  # A collection would run other code's finalisers and callbacks, which may read the clock.
    sys.setprofile(note)
    try:
        yield found
    finally:
        sys.setprofile(previous)
        if collecting:
            gc.enable()
        if before and _numpy_state() != before:
            found.setdefault("randomness", "a call of numpy.random")


def described(error: BaseException) -> str:
    """An error with its place in the game's code, and without a full stop."""
    where = _place(traceback.extract_tb(error.__traceback__))
    return f"{type(error).__name__} at {where}: {error}".rstrip(".: ")


def _place(stack: traceback.StackSummary) -> str:
    """The last line of a stack that is neither the referee's nor Python's own."""
    frame = next((frame for frame in reversed(stack) if _may_be_the_games(frame.filename)), stack[-1])
    return f"{Path(frame.filename).name}, line {frame.lineno}"


def _may_be_the_games(file: str) -> bool:
    return not file.startswith(_REFEREE) and ("site-packages" in file or not file.startswith(_PYTHON))


def _impurity(called: Any) -> str | None:
    owner = getattr(called, "__self__", None)
    if owner is vars(random)["_inst"] or called is os.urandom:
        return "randomness"
    dated = (
        isinstance(owner, type) and issubclass(owner, date) and called.__name__ in ("now", "utcnow", "today")
    )
    return "clock" if dated or (owner is time and called in _CLOCKS) else None


def _is_logging(frame: FrameType) -> bool:
    return bool(frame.f_globals.get("__name__") == "logging")


def _numpy_state() -> bytes:
    module = sys.modules.get("numpy.random")
    if module is None:
        return b""
    _, key, position, *_ = module.get_state()
    return bytes(key.tobytes()) + str(position).encode()
