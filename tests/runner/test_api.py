import asyncio
from pathlib import Path

import pytest
from support.runs import results, value

import dynaeval
from dynaeval import Game, Metric, Whole

EXPERIMENT = {"models": ["bot/random", "bot/defector"], "games": ["dilemma"], "trials": 3}


def test_it_runs_from_a_mapping_a_file_a_coroutine_and_a_notebook():
    async def cell():
        return dynaeval.run(EXPERIMENT, "cell")

    Path("e.yaml").write_text("models: [bot/random, bot/defector]\ngames: [dilemma]\ntrials: 3")
    runs = [dynaeval.run("e.yaml"), asyncio.run(dynaeval.arun(EXPERIMENT, out="async")), asyncio.run(cell())]
    assert [run.folder for run in runs] == [Path("runs/e"), Path("async"), Path("cell")]
    assert all(results(run) == results(dynaeval.run(EXPERIMENT)) for run in runs)


def test_a_game_may_be_a_class_that_is_redefined():
    def game(points):
        class Guess(Game):
            roles = ("guesser",)
            metrics = (Metric("points", primary=True),)

            async def play(self, table):
                await table.ask("Player 1", "Guess.", Whole(1, 3))
                table.record("Player 1", points=points)

        return Guess

    for points in (1, 2):
        run = dynaeval.run({"models": ["bot/random"], "games": [game(points)]})
        assert value(run, "bot/random", "points") == points


def test_errors_are_the_packages_own():
    with pytest.raises(dynaeval.InputError, match="Did you mean 'trials'"):
        dynaeval.run(EXPERIMENT | {"trails": 3})
    with pytest.raises(dynaeval.DynaevalError, match="holds no run"):
        dynaeval.load("nowhere")


def test_every_public_name_exists():
    assert all(getattr(dynaeval, name) for name in dynaeval.__all__)
    assert set(dynaeval.core.__all__) < set(dynaeval.__all__)
