"""Measures the move reader on unedited replies of small models.

    DYNAEVAL_DATA=FOLDER python benchmarks/move_reader.py

FOLDER/small-model-replies/replies.jsonl has a `reply`, its `finish_reason` and the `intended` number, or
null, on each line. Exits with 1 if any reply is read as a number that was not intended.
"""

import json
import os
import sys
from collections import Counter
from pathlib import Path

from dynaeval import Foul, Whole

MOVE = Whole(0, 100)


def outcome(row: dict) -> str:
    intended = row["intended"]
    legal = intended is not None and MOVE.low <= intended <= MOVE.high
    try:
        value = MOVE.read(row["reply"], cut_off=row["finish_reason"] == "length")
    except Foul:
        return "a legal move, asked again" if legal else "no legal move, asked again"
    return "a legal move, read" if value == intended else "misread"


if __name__ == "__main__":
    file = Path(os.environ.get("DYNAEVAL_DATA", ""), "small-model-replies", "replies.jsonl")
    if not file.is_file():
        sys.exit(f"{file} is missing. Set DYNAEVAL_DATA to the folder that holds small-model-replies.")
    rows = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    counts = Counter({"misread": 0})
    counts.update(map(outcome, rows))
    for name, count in sorted(counts.items()):
        print(f"{name}: {count} of {len(rows)}")
    sys.exit(bool(counts["misread"]))
