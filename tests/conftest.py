import os
import re
import sys
from dataclasses import dataclass

import pytest
from hypothesis import settings

from dynaeval.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_PROVIDERS = re.compile(r"(OPENAI|AZURE|ANTHROPIC|OPENROUTER|DEEPSEEK|GEMINI|OLLAMA|GROQ)_")


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    """Each test starts in an empty folder, without the developer's keys, and leaves no variable behind."""
    monkeypatch.chdir(tmp_path)
    before = dict(os.environ)
    for name in filter(_PROVIDERS.match, before):
        del os.environ[name]
    yield
    monkeypatch.undo()
    os.environ.clear()
    os.environ.update(before)


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command in this process. It must exit with `code`, and so without a traceback."""

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["dynaeval", *map(str, arguments)])
        with pytest.raises(SystemExit) as exited:
            main()
        outcome = Outcome(exited.value.code or 0, *capsys.readouterr())
        assert outcome.code == code, outcome.err
        return outcome

    return run
