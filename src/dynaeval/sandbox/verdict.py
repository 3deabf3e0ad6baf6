"""Turns what a sandbox said into an `Execution`. The code under test may have written any of it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from dynaeval.core.jobs import Execution, Job
from dynaeval.sandbox.inside.limits import REPORT

_LONGEST_REASON = 1500
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]{6,}|(?<= id=')\d{9,}")
_TEMPORARY = re.compile(r"\btmp[a-z0-9_]{8}\b")


def read_verdict(job: Job, said: bytes, token: str, folder: str) -> Execution:
    """A test has passed if the tester said so under the job's token. Every other test has failed."""

    def steady(text: str) -> str:
        """Valid Unicode, without what differs from run to run."""
        text = text.replace(f"{folder}/", "").replace("\0", "\\0")
        return _TEMPORARY.sub("tmp...", _ADDRESS.sub("...", text)).encode(errors="replace").decode()

    cases = {name: [name] for name in job.tests}
    outcomes: dict[str, str | None] = {}
    for record in _records(said, token.encode()):
        match record:
            case ["cases", str(test), [*names]] if test in cases and names:
                cases[test] = [f"{test}::{steady(str(name))}" for name in names]
            case ["outcome", str(name), str() | None as reason]:
                outcomes.setdefault(name, reason)

    execution = Execution()
    stopped = "The code disrupted the test run."
    for record in _records(said, REPORT):
        match record:
            case [str(stopped), str(output), float(seconds)]:
                execution.output, execution.cpu_seconds = steady(output), seconds

    for name in (name for names in cases.values() for name in names):
        if name not in outcomes:
            execution.failures[name] = steady(stopped)
            stopped = "Not run: an earlier test ended the job."
        elif (reason := outcomes[name]) is None:
            execution.passed.append(name)
        else:
            execution.failures[name] = steady(reason)[:_LONGEST_REASON]
    return execution


def _records(said: bytes, mark: bytes) -> Iterator[Any]:
    for line in said.split(b"\n"):
        if line.startswith(mark):
            with suppress(ValueError, RecursionError):
                yield json.loads(line.removeprefix(mark))
