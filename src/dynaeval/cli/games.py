"""The commands for finding, starting and testing a game."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from dynaeval.cli.output import grid, say, show, verdicts
from dynaeval.errors import InputError

if TYPE_CHECKING:
    from dynaeval.core.game import Game


def games(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="A game's name or file.")] = None,
    json: Annotated[bool, Option("--json", help="As JSON.")] = False,
) -> None:
    """List the games, or describe one."""
    from json import dumps

    from dynaeval.games import catalog

    if name:
        described = _described(catalog.find(name))
        print(dumps(described, indent=2)) if json else _show(described)
        return
    found = []
    for known in catalog.names():
        try:
            found.append(_described(catalog.find(known)) | {"name": known})
        except InputError as error:
            say(str(error))
    if json:
        print(dumps(found, indent=2))
    else:
        show(
            grid(("game", "about"), [(game["name"], game["description"].split("\n\n")[0]) for game in found])
        )
        show("\nA path to a .py or .yaml game works too, and so does textarena/ENV-ID.")


def new(
    name: Annotated[str, Argument(metavar="NAME", help="The game's name, such as my-game.")],
    yaml: Annotated[bool, Option("--yaml", help="A game in plain language, without code.")] = False,
) -> None:
    """Write a working game to start from."""
    from dynaeval.testing.scaffold import scaffold

    files = scaffold(name, Path(), yaml)
    judge = " --judge bot/random" * yaml
    show(f"Wrote {' and '.join(map(str, files))}. Next:")
    print(f"  dynaeval check {files[0]}\n  dynaeval run {files[0]} -m a=bot/random -m b=bot/random{judge}")


def check(game: Annotated[str, Argument(metavar="GAME", help="A game's name or file.")]) -> None:
    """Test with bots that a game is fair and can be replayed."""
    from dynaeval import testing

    verdicts((finding.passed, f"{finding.name}: {finding.message}") for finding in testing.check(game))


def _described(game: "type[Game]") -> dict[str, Any]:
    from dataclasses import asdict
    from inspect import cleandoc

    from dynaeval.core.game import FOUL_RATE

    return {
        "name": game.name,
        "version": game.version,
        "description": cleandoc(game.__doc__ or ""),
        "roles": list(dict.fromkeys(game.roles)),
        "parameters": {
            name: {
                "default": None
                if field.is_required()
                else _plain(field.get_default(call_default_factory=True)),
                "description": field.description or "",
            }
            for name, field in game.model_fields.items()
        },
        "metrics": [asdict(metric) for metric in (*game.metrics, FOUL_RATE)],
        "criteria": dict(game.criteria),
        "bots": [f"bot/{name}" for name in ("random", *game.bots)],
        "perturbations": list(game.perturbations),
        "prompts": dict(game.prompts),
    }


def _plain(value: Any) -> Any:
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(value, fallback=str)


def _show(game: dict[str, Any]) -> None:
    from json import dumps

    parameters = [(name, dumps(p["default"]), p["description"]) for name, p in game["parameters"].items()]
    metrics = [
        (m["name"] + " (primary)" * m["primary"], m["role"] or "all", m["dimension"], m["description"])
        for m in game["metrics"]
    ]
    show(f"{game['name']}: {game['description']}\n")
    show(grid(("parameter", "default", "meaning"), parameters), "")
    show(grid(("metric", "role", "dimension", "meaning"), metrics), "")
    for part in ("roles", "bots", "criteria", "perturbations", "prompts"):
        show(f"{part}: {', '.join(game[part]) or 'none'}")
