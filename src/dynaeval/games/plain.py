"""Games without code: a goal and rules in plain language, conducted and rated by a judge."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model, model_validator

from dynaeval import datasets
from dynaeval.core import Dataset, Game, OneOf, Table, Text
from dynaeval.core.game import FOUL_RATE, RUBRIC
from dynaeval.core.prompts import fields_of
from dynaeval.errors import InputError
from dynaeval.files import Document

ALL, END = "all", "end"

Order = Literal["judge", "in-turn", "together"]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\w[\w .-]*$", max_length=60)]


class PlainGame(Game):
    """What every such game does. Its file supplies the roles, the prompts and the criteria."""

    home: ClassVar[Path]
    """The folder of the game's file."""

    order: Order = Field(
        "judge", description="Who speaks: whom the judge picks, each in turn, or all together."
    )
    max_rounds: int = Field(6, ge=1, le=1000, description="Rounds at most. The judge may end it sooner.")
    hidden: bool = Field(False, description="Keep roles secret, and draw the order of turns.")
    dataset: str | None = Field(None, description="A .jsonl, .json or .csv file that fills the {fields}.")

    @property
    def consults_judge(self) -> bool:  # type: ignore[override]
        return self.order == "judge"

    def load(self, folder: Path) -> Dataset | None:
        fields = sorted({field for name in self.prompts for field in self._item_fields(name)})
        if self.dataset:
            start = folder if "dataset" in self.model_fields_set else self.home
            return datasets.load(self.dataset, start, fields=fields)
        if fields:
            raise InputError(f"{self.name} uses {{{fields[0]}}}. Give it a `dataset` with that column.")
        return None

    async def play(self, table: Table) -> str:
        self._brief(table)
        order = table.rng("order").sample(table.seats, len(table.seats)) if self.hidden else table.seats
        silent = list(order)
        for number in table.rounds(self.max_rounds):
            turns: Sequence[Sequence[str]] = [order] if self.order == "together" else [[s] for s in order]
            if self.order == "judge" and (choice := await self._choice(table, number, silent)):
                if choice == END:
                    return "ended-by-judge"
                turns = [order if choice == ALL else [choice]]
            for speakers in turns:
                await self._hear(table, number, speakers)
                silent = [seat for seat in silent if seat not in speakers]
        return "last-round"

    def _brief(self, table: Table) -> None:
        def prompt(name: str) -> str:
            return table.prompt(name, **{field: table.item[field] for field in self._item_fields(name)})

        table.tell(f"Goal: {prompt('goal')}\nRules: {prompt('rules')}")
        cast = ", ".join(seat if self.hidden else f"{seat} ({role})" for seat, role in table.roles.items())
        table.tell(f"The players: {cast}.")
        for seat, role in table.roles.items():
            table.tell(f"Your role: {role}. {prompt(f'brief-{role}')}", to=seat)
        if "task" in self.prompts:
            table.tell(prompt("task"))

    async def _choice(self, table: Table, number: int, silent: Sequence[str]) -> str | None:
        """The judge's pick. Every seat is rated, so none may be left without a turn."""
        rounds_left = self.max_rounds - number + 1
        if len(silent) > rounds_left:
            return None
        options = [*(silent if len(silent) == rounds_left else table.seats), ALL, *([] if silent else [END])]
        return await table.judge(table.prompt("conduct", round=number), OneOf(*options))

    async def _hear(self, table: Table, number: int, speakers: Sequence[str]) -> None:
        said = await table.ask_all(dict.fromkeys(speakers, table.prompt("speak", round=number)), Text())
        for seat, text in said.items():
            if text is None:
                table.tell(f"{seat} forfeited its turn.", to=table.others(seat))
            else:
                table.relay(seat, text)

    def _item_fields(self, prompt: str) -> set[str]:
        return set() if prompt in _PROMPTS else fields_of(self.prompts[prompt]) - {"max_rounds"}


_PROMPTS = {
    "speak": "Round {round} of at most {max_rounds}. It is your turn. All players will read what you write.",
    "conduct": "You conduct this game by its rules. Who should speak in round {round} of at most "
    f'{{max_rounds}}? Name one player, or "{ALL}" for all at once. Once everyone has spoken, you may '
    f'answer "{END}" if the rules say that the game is over.',
}


class _Role(BaseModel):
    model_config = ConfigDict(extra="forbid")

    brief: Prose
    seats: int = Field(1, ge=1, le=20)

    @model_validator(mode="before")
    @classmethod
    def _from_brief(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"brief": value}


class _File(BaseModel):
    """The keys of a game's file, besides the defaults of its parameters."""

    model_config = ConfigDict(extra="forbid")

    name: Label | None = None
    version: int = Field(1, ge=1)
    goal: Prose
    rules: Prose
    roles: dict[Label, _Role] = Field(min_length=1, max_length=20)
    task: Prose | None = None
    criteria: dict[Label, Prose] = Field({"rating": RUBRIC}, min_length=1, max_length=20)


def read(path: Path) -> type[Game]:
    """The game that a YAML file describes."""
    document = Document.read(path)
    parameters: dict[str, Any] = {name: (f.annotation, f) for name, f in PlainGame.model_fields.items()}
    file: Any = document.validate(create_model("GameFile", __base__=_File, **parameters))
    if FOUL_RATE.name in file.criteria:
        raise document.error(("criteria", FOUL_RATE.name), "every game has this metric already. Rename it.")
    defaults: dict[str, Any] = {
        name: (Annotated[field.annotation, *field.metadata, Field(description=field.description)], value)
        for name, value in file
        if (field := PlainGame.model_fields.get(name))
    }
    game = create_model("Plain", __base__=PlainGame, __module__=__name__, __doc__=file.goal, **defaults)
    game.name, game.version, game.home = file.name or path.stem, file.version, path.parent
    game.roles = tuple(name for name, role in file.roles.items() for _ in range(role.seats))
    game.criteria = file.criteria
    texts = {"goal": file.goal, "rules": file.rules, "task": file.task}
    briefs = {f"brief-{name}": role.brief for name, role in file.roles.items()}
    game.prompts = {name: text for name, text in (texts | briefs | _PROMPTS).items() if text}
    return game
