"""Evaluate language models by letting them interact.

docs/python.md lists the public API. Each name here is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from dynaeval.errors import DynaevalError, InputError, Outage, Paused
from dynaeval.version import __version__

if TYPE_CHECKING:
    from dynaeval.api import Run, arun, find_game, load, run
    from dynaeval.core import (
        PERTURBATIONS,
        RECOVERY,
        TOOL_USE,
        Code,
        Dataset,
        Execution,
        Facts,
        Form,
        Foul,
        Game,
        Item,
        Job,
        Match,
        Message,
        Metric,
        OneOf,
        Reply,
        Request,
        Score,
        Scores,
        Setup,
        Table,
        Text,
        Toolbox,
        ToolCall,
        ToolError,
        Trouble,
        Usage,
        Whole,
        Word,
        answer,
        call,
    )

__all__ = [
    "PERTURBATIONS",
    "RECOVERY",
    "TOOL_USE",
    "Code",
    "Dataset",
    "DynaevalError",
    "Execution",
    "Facts",
    "Form",
    "Foul",
    "Game",
    "InputError",
    "Item",
    "Job",
    "Match",
    "Message",
    "Metric",
    "OneOf",
    "Outage",
    "Paused",
    "Reply",
    "Request",
    "Run",
    "Score",
    "Scores",
    "Setup",
    "Table",
    "Text",
    "ToolCall",
    "ToolError",
    "Toolbox",
    "Trouble",
    "Usage",
    "Whole",
    "Word",
    "__version__",
    "answer",
    "arun",
    "call",
    "find_game",
    "load",
    "run",
]


def __getattr__(name: str) -> object:
    if name in ("datasets", "sandbox", "testing"):
        return import_module(f"dynaeval.{name}")
    if name not in __all__:
        raise AttributeError(f"module 'dynaeval' has no attribute '{name}'")
    home = "api" if name in ("Run", "arun", "find_game", "load", "run") else "core"
    return getattr(import_module(f"dynaeval.{home}"), name)
