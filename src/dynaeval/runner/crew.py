"""Opens all that a run will call, so that whatever is wrong shows before anything is spent or written."""

from collections.abc import Sequence
from dataclasses import dataclass

from dynaeval.errors import InputError
from dynaeval.players import Player
from dynaeval.runner.budget import Budget
from dynaeval.runner.executor import Executor, Workshop
from dynaeval.runner.experiment import Limits
from dynaeval.runner.roster import Entrant


@dataclass
class Crew:
    """`players` has everyone but the bots, by the id of their record."""

    players: dict[str, tuple[Entrant, Player]]
    workshop: Workshop | None
    budget: Budget | None
    patience: float


async def hire(executor: Executor, entrants: Sequence[Entrant], limits: Limits, *, runs_code: bool) -> Crew:
    budget = None if limits.budget is None else Budget(limits.budget)
    players = {}
    for entrant in entrants:
        if entrant.settings.kind != "bot":
            try:
                player = executor.open(entrant.settings)
            except InputError as error:
                raise entrant.error(str(error)) from None
            players[entrant.record.id] = entrant, budget.guard(entrant, player) if budget else player
    workshop = executor.workshop(limits.sandbox) if runs_code else None
    for entrant, _ in players.values():  # Downloads come last, as they take longest.
        await executor.prepare(entrant.settings)
    return Crew(players, workshop, budget, limits.patience)
