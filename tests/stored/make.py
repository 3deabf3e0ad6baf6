"""Stores a small run of every built-in game in today's format, with what it exports and reports.

    python tests/stored/make.py

All its players are scripted. A format that has its folder already is left alone.
"""

import gzip
import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import dynaeval
from dynaeval.cli import app
from dynaeval.store.database import FILE, FORMAT

EXPERIMENT = {
    "models": {"one": "bot/random", "other": "bot/random"},
    "judge": "bot/random",
    "games": [
        {"game": "public-goods", "rounds": 2, "players": 3, "chat": True},
        {"game": "dilemma", "rounds": 2, "trials": "auto", "max_trials": 3},
        {"game": "idiom-solitaire", "dataset": "starter", "dictionary": "starter", "max_turns": 4},
        {"game": "code-review", "dataset": "starter", "rounds": 2},
        {"game": "translation", "dataset": "starter", "pair": "en-zh"},
        {"game": "debugging", "max_steps": 3},
        {"game": "support-desk", "max_steps": 3, "perturb": ["partial-failure"]},
        {"game": "negotiation", "rounds": 2, "against": ["bot/competent"]},
        {"game": "two-thirds", "rounds": 2},
        {"game": "auction", "rounds": 2, "repeats": 2},
        {"game": "signals", "rounds": 2},
    ],
    "trials": 2,
}


def command(*arguments):
    app([str(argument) for argument in arguments], standalone_mode=False)


def pack(path, content):
    path.write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    home = Path(__file__).resolve().with_name(f"format-{FORMAT}")
    if home.exists():
        sys.exit(f"{home.name} is stored already.")
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        run = dynaeval.run(EXPERIMENT, out="run")
        matches = list(run.matches())
        command("fork", "run", matches[0]["id"], "--at", 3, "--message", "Be brief.")
        command("export", "run", "--forks", "--out", "forks.jsonl")
        report = run.report().model_dump(mode="json")
        expected = {
            "matches": json.loads(json.dumps(matches)),
            "fork": json.loads(Path("forks.jsonl").read_text("utf-8")),
            "usage": report["usage"],
            "values": [
                [[s["model"], s["metric"], s["value"], s["n"]] for s in g["scores"]] for g in report["games"]
            ],
        }
        with closing(sqlite3.connect(run.folder / FILE)) as db:
            db.execute("VACUUM")
        home.mkdir()
        pack(home / f"{FILE}.gz", (run.folder / FILE).read_bytes())
        pack(home / "expected.json.gz", json.dumps(expected).encode())
