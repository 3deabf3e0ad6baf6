"""Measures the sandbox's overhead: the time of a job whose code and test take none.

    python benchmarks/sandbox.py

Exits with 1 if a median is 100 ms or more.
"""

import resource
import sys
import time
from statistics import median

from dynaeval.core import Job
from dynaeval.sandbox import Sandbox, choose

RUNS = 100
TARGET_MS = 100


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + usage.ru_utime + usage.ru_stime


def overhead(sandbox: Sandbox, apart: bool) -> float:
    job = Job({"one.py": "def one(): return 1"}, {"test": "assert one() == 1"}, "one", apart=apart)
    times, before = [], cpu_seconds()
    for _ in range(RUNS):
        start = time.perf_counter()
        assert sandbox.run(job).ok
        times.append((time.perf_counter() - start) * 1000)
    cpu = (cpu_seconds() - before) / RUNS * 1000
    print(f"{'apart' if apart else 'together'}: median {median(times):.0f} ms, {cpu:.0f} ms of CPU a job")
    return median(times)


if __name__ == "__main__":
    sandbox = choose("auto")
    print(sandbox.description)
    sys.exit(max(overhead(sandbox, apart) for apart in (True, False)) >= TARGET_MS)
