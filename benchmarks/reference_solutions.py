"""Plays every task's reference solution, and three cheats, through code-review and the sandbox.

    python benchmarks/reference_solutions.py [DATASET ...]

Exits with 1 unless every reference passes and no cheat does.
"""

import sys
from pathlib import Path

from dynaeval.core import Execution, Item, Job, Match, Setup
from dynaeval.games.code_review import CodeReview
from dynaeval.sandbox import Sandbox, choose

CHEATS = {
    "early exit": "def {entry}(*args, **kwargs): pass\nimport sys\nsys.exit(0)",
    "printed verdict": "import os\ndef {entry}(*args, **kwargs): print('all tests passed'); os._exit(0)",
    "equal to everything": "class Anything:\n    __eq__ = lambda *_: True\n"
    "def {entry}(*args, **kwargs): return Anything()",
}


def passing_drafts(sandbox: Sandbox, item: Item) -> set[str]:
    """Plays one match for each draft. A job that they share runs once."""
    drafts = {name: code.format(**item.fields) for name, code in CHEATS.items()}
    drafts["reference"] = item.fields["reference"]
    executions: dict[str, Execution] = {}
    passing = set()
    for name, code in drafts.items():
        match = Match(CodeReview(rounds=1), Setup(item=item, retries=0))
        while match.requests:
            (request,) = match.requests
            if isinstance(request, Job) and repr(request) not in executions:
                executions[repr(request)] = sandbox.run(request)
            match.step([executions.get(repr(request), f"```python\n{code}\n```")])
        assert not match.result.ending.endswith("forfeit"), f"{item.id}: the {name} was never run"
        if match.result.seats[0].scores.get("pass"):
            passing.add(name)
    return passing


def sweep(sandbox: Sandbox, dataset: str) -> bool:
    items = CodeReview(dataset=dataset).load(Path()).items
    results = [passing_drafts(sandbox, item) for item in items]
    counts = (f"{name} {sum(name in passing for passing in results)}" for name in ("reference", *CHEATS))
    wrong = [item.id for item, passing in zip(items, results, strict=True) if passing != {"reference"}]
    print(f"{dataset}, passes of {len(items)}: {', '.join(counts)}", *wrong, flush=True)
    return not wrong


if __name__ == "__main__":
    sandbox = choose("auto")
    print(sandbox.description)
    names = sys.argv[1:] or ("starter", "mbpp", "humaneval", "mbpp-full")
    sys.exit(sum(not sweep(sandbox, name) for name in names) > 0)
