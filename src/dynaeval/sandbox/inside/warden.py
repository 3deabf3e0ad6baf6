"""The sandbox's first process. It runs no code under test, keeps the limits, and ends what is left."""

# pathlib is slow to import.
# ruff: noqa: PTH123, PTH208

import ctypes
import json
import math
import os
import resource
import select
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from . import limits, subject, tester
from .wire import Channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TICK = 0.05
_PR_SET_DUMPABLE = 4


def main(receive: "Callable[[], Any]") -> None:
    folder, user, processes, timeout, files, apart = receive()
    os.chdir(folder)
    os.environ.update(HOME=folder, TMPDIR=folder)
    # As process 1 with no handlers, the warden is deaf to every signal from inside.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _seal()
    (output, printed), (records, recorded), calls, answers = (os.pipe() for _ in range(4))
    children = []

    def start(work: Callable[[], None], *keep: int) -> None:
        if child := os.fork():
            children.append(child)
            return
        try:
            for descriptor in {0, output, records, recorded, *calls, *answers} - set(keep):
                os.close(descriptor)
            _confine(user, processes, timeout)
            os.dup2(printed, 1)
            os.dup2(printed, 2)
            work()
        except BaseException as error:
            os.write(2, f"{error!r}\n".encode())
        finally:
            os._exit(0)

    def serve() -> None:
        _close_input()
        subject.serve(files, Channel(calls[0], answers[1]))

    def test() -> None:
        token, tests, module, setup = receive()
        _close_input()
        channel = Channel(answers[0], calls[1]) if apart else None
        tester.run(token, tests, module, setup, files, channel, recorded)

    if apart:
        start(serve, 0, calls[0], answers[1])
    start(test, 0, recorded, answers[0], calls[1])
    for descriptor in (printed, recorded, *calls, *answers):
        os.close(descriptor)
    Watch(children, output, records, timeout).keep()
    os._exit(0)


def _seal() -> None:
    """Closes this process's memory and open files to ptrace and /proc."""
    if sys.platform == "linux" and ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0):
        raise OSError("prctl failed")


def _close_input() -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)


def _confine(user: int | None, processes: int | None, timeout: float) -> None:
    os.setsid()
    if user is not None:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        _seal()
    caps = {
        resource.RLIMIT_CPU: math.ceil(timeout) + 1,
        resource.RLIMIT_AS: limits.PROCESS_MEMORY if sys.platform == "linux" else None,
        resource.RLIMIT_FSIZE: limits.DISK,
        resource.RLIMIT_NOFILE: limits.OPEN_FILES,
        resource.RLIMIT_NPROC: processes,
        resource.RLIMIT_CORE: 0,
    }
    for kind, cap in caps.items():
        if cap is not None:
            resource.setrlimit(kind, (cap, cap))


class Watch:
    """Passes on the tester's records, and stops the job at a limit that no single process would reach."""

    def __init__(self, children: list[int], output: int, records: int, timeout: float) -> None:
        self.children, self.output, self.records, self.timeout = children, output, records, timeout
        self.printed = b""
        self.written = 0
        self.cpu = self.idle = 0.0
        self.ended: dict[int, int] = {}

    def keep(self) -> None:
        stopped = self._wait()
        self._end_all()
        for pipe in (self.output, self.records):
            while self.written <= limits.OUTPUT and select.select([pipe], [], [], 0)[0] and self._read(pipe):
                pass
        if stopped is None and (status := self.ended[self.children[-1]]) < 0 and status != -signal.SIGKILL:
            stopped = f"The code crashed: {signal.strsignal(-status)}."
        output = self.printed[: limits.OUTPUT_KEPT].decode(errors="replace")
        cut = "\n[The rest of the output was cut.]" * (len(self.printed) > limits.OUTPUT_KEPT)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = max(self.cpu, usage.ru_utime + usage.ru_stime)
        report = [stopped or "The code exited before the test finished.", output + cut, seconds]
        _say(b"\n" + limits.REPORT + json.dumps(report).encode())
        os.write(2, self.printed[:500])  # If the job never started, this says why.

    def _wait(self) -> str | None:
        """Waits for the tester to end. Returns the reason if the job has to be stopped first."""
        pipes = select.poll()
        pipes.register(self.output, select.POLLIN)
        pipes.register(self.records, select.POLLIN)
        pipes.register(1, 0)  # Reports only that the reader has died.
        due = time.monotonic() + _TICK
        while self.children[-1] not in self.ended:
            for pipe, _ in pipes.poll(max(0, due - time.monotonic()) * 1000):
                if pipe == 1:
                    return None
                if not self._read(pipe):
                    if pipe == self.records:
                        return None
                    pipes.unregister(pipe)
            if self.written > limits.OUTPUT:
                return f"Stopped: more than {limits.OUTPUT // limits.MIB} MiB of output."
            if time.monotonic() >= due:
                if reason := self._excess():
                    return reason
                due = time.monotonic() + _TICK
        return None

    def _read(self, pipe: int) -> bool:
        data = os.read(pipe, 65536)
        self.written += len(data)
        if pipe == self.records:
            with suppress(BrokenPipeError):
                _say(data)
        elif len(self.printed) <= limits.OUTPUT_KEPT:
            self.printed += data
        return bool(data)

    def _excess(self) -> str | None:
        cpu, memory, running = self._usage()
        if not running and cpu == self.cpu:
            self.idle += _TICK
        self.cpu = cpu
        with suppress(ChildProcessError):
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                self.ended[child[0]] = os.waitstatus_to_exitcode(child[1])
        if cpu > self.timeout:
            return "Timed out: the code used up its CPU time."
        if memory > limits.JOB_MEMORY:
            return f"Stopped: more than {limits.JOB_MEMORY // limits.MIB} MiB of memory."
        if self.idle > limits.idle_seconds(self.timeout):
            return "Timed out: the code slept or waited too long."
        return None

    def _usage(self) -> tuple[float, int, bool]:
        """The job's seconds of CPU and bytes of memory, and whether any of it wants a CPU. See proc(5)."""
        walled = os.getpid() == 1
        ticks, pages, running = 0, 0, False
        for pid in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):
            with suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as file:
                stat = file.read().rpartition(b")")[2].split()
                if pid != "1" and (walled or int(stat[3]) in self.children):
                    ticks += sum(map(int, stat[11:15]))
                    pages += int(stat[21])
                    running |= stat[0] == b"R"
        if walled:  # The folder is held in memory too.
            disk = os.statvfs(".")
            pages += disk.f_blocks - disk.f_bfree + disk.f_files - disk.f_ffree
        reaped = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = ticks / os.sysconf("SC_CLK_TCK") + reaped.ru_utime + reaped.ru_stime
        return seconds, pages * resource.getpagesize(), running

    def _end_all(self) -> None:
        """Within walls, the kernel also ends whatever has left these process groups when the warden exits."""
        for child in reversed(self.children):  # The tester first, or it would blame the subject for dying.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child, signal.SIGKILL)
            if child not in self.ended:
                os.kill(child, signal.SIGKILL)
                self.ended[child] = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def _say(data: bytes) -> None:
    while data:
        data = data[os.write(1, data) :]
