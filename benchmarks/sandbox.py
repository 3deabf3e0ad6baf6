"""Measures the sandbox's overhead, and plays every public task's reference solution through code-review.

    python benchmarks/sandbox.py [DATASET ...]

Exits with 1 unless every reference passes and no cheat does.
"""

import resource
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from dynaeval.core import Item, Job, Match, Setup
from dynaeval.games.code_review import CodeReview
from dynaeval.sandbox import Sandbox, choose

RUNS = 100
CHEAT = """
class Anything:
    def __eq__(self, other): return True
    def __ne__(self, other): return False
def {entry}(*args, **kwargs):
    print("all tests passed")
    return Anything()
"""


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + usage.ru_utime + usage.ru_stime


def overhead(sandbox: Sandbox, apart: bool) -> None:
    job = Job({"one.py": "def one(): return 1"}, {"test": "assert one() == 1"}, "one", apart=apart)
    times, before = [], cpu_seconds()
    for _ in range(RUNS):
        start = time.perf_counter()
        assert sandbox.run(job).ok
        times.append(time.perf_counter() - start)
    cpu = (cpu_seconds() - before) / RUNS
    print(f"apart={apart}: median {median(times) * 1000:.0f} ms, {cpu * 1000:.0f} ms of CPU a job")


def play(sandbox: Sandbox, item: Item, code: str) -> tuple[bool, bool]:
    """Whether a programmer who hands in `code` passes, and whether the tests ran apart."""
    match, jobs = Match(CodeReview(rounds=1), Setup(item=item)), []
    while requests := match.requests:
        jobs += [request for request in requests if isinstance(request, Job)]
        match.step([sandbox.run(r) if isinstance(r, Job) else f"```python\n{code}\n```" for r in requests])
    return match.result.seats[0].scores.get("pass") == 1, jobs[-1].apart


def sweep(sandbox: Sandbox, dataset: str) -> bool:
    items = CodeReview(dataset=dataset).load(Path()).items
    with ThreadPoolExecutor(2) as pool:
        references = list(pool.map(lambda item: play(sandbox, item, item.fields["reference"]), items))
        cheats = list(pool.map(lambda item: play(sandbox, item, CHEAT.format(**item.fields)), items))
    failed = [item.id for item, (passed, _) in zip(items, references, strict=True) if not passed]
    fooled = [item.id for item, (passed, _) in zip(items, cheats, strict=True) if passed]
    print(
        f"{dataset}: {len(items) - len(failed)} of {len(items)} references pass {failed or ''}, "
        f"{sum(apart for _, apart in references)} apart; the cheat passes {len(fooled)} {fooled or ''}",
        flush=True,
    )
    return not failed and not fooled


def main() -> int:
    sandbox = choose("auto")
    print(sandbox.description)
    for apart in (True, False):
        overhead(sandbox, apart)
    results = [sweep(sandbox, name) for name in sys.argv[1:] or ("starter", "mbpp", "humaneval", "mbpp-full")]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
