"""Counts the matches that `trials: auto` plays, against a fixed round robin that settles as many pairs.

    python benchmarks/statistics_savings.py

Eight simulated players of known strength meet through the real planner, runner and stopping rule. Matches
that were opened past the stop count too. The round robin gets the stronger fixed-size test, and the
smallest size that does as well on average, which nobody could know beforehand. Exits with 1 if the mixed
field saves less than a factor of 3.
"""

import sys
from functools import partial
from itertools import combinations
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

import dynaeval
from dynaeval.core import Game, Metric, Whole, answer
from dynaeval.stats.evidence import of_mean
from dynaeval.stats.verdicts import decide, pair_alpha

FIELDS = {
    "mixed": [0, 80, 300, 450, 520, 750, 900, 1100],
    "evenly spaced": [0, 100, 200, 300, 400, 500, 600, 700],
    "close": [0, 30, 60, 90, 120, 150, 180, 210],
}
"""Strengths in Elo points."""
SEEDS = 5
MAX_TRIALS = 500
TARGET = 3


def chance(first, second):
    return 1 / (1 + 10 ** ((second - first) / 400))


moves = []


def state(elo, request):
    moves.append(elo)
    return answer(elo)


class Duel(Game):
    """Each seat states its strength, and chance picks the winner by Elo's formula."""

    roles = ("player", "player")
    metrics = (Metric("win", primary=True, bounds=(0, 1), kind="win"),)
    bots = {str(elo): partial(state, elo) for field in FIELDS.values() for elo in field}

    async def play(self, table):
        strengths = list((await table.ask_all("Your strength?", Whole(0, 2000))).values())
        won = Random(f"{table.rng('luck').random()}{strengths}").random() < chance(*strengths)
        for seat, win in zip(table.seats, (won, not won), strict=True):
            table.record(seat, win=win)


def auto(field, seed):
    """The matches played, the pairs settled, and the winners that are wrong."""
    models = {str(elo): f"bot/{elo}" for elo in field}
    experiment = {"models": models, "games": [Duel], "trials": "auto", "max_trials": MAX_TRIALS, "seed": seed}
    moves.clear()
    with TemporaryDirectory() as folder:
        report = dynaeval.run(experiment, out=folder).report()
    verdicts = [pair.verdict for pair in report.games[0].compared("player", "win")]
    return len(moves) / 2, len(verdicts) - verdicts.count("undecided"), verdicts.count("a-better")


def settled_by_round_robin(field, trials, runs=100):
    rng, alpha = np.random.default_rng(0), pair_alpha(len(field))
    samples = (rng.binomial(2, chance(*pair), trials) - 1.0 for pair in list(combinations(field, 2)) * runs)
    verdicts = (decide(of_mean(gaps, (-1, 1), sequential=False, alpha=alpha), 0.02) for gaps in samples)
    return sum(verdict != "undecided" for verdict in verdicts) / runs


def round_robin(field, pairs):
    """The matches of the smallest one that settles so many pairs on average, to within a tenth of a pair."""
    few, enough = 1, 2 * MAX_TRIALS
    while enough - few > 1:
        middle = (few + enough) // 2
        few, enough = (
            (few, middle) if settled_by_round_robin(field, middle) >= pairs - 0.1 else (middle, enough)
        )
    return enough * len(field) * (len(field) - 1)


if __name__ == "__main__":
    print("| field | pairs settled | wrong winners | auto | round robin | ratio |\n" + "|---" * 6 + "|")
    ratios = {}
    for name, field in FIELDS.items():
        played, pairs, wrong = np.mean([auto(field, seed) for seed in range(SEEDS)], axis=0)
        fixed = round_robin(field, pairs)
        ratios[name] = fixed / played
        print(
            f"| {name} | {pairs:.1f} | {wrong:g} | {played:,.0f} | {fixed:,} | {ratios[name]:.1f} |",
            flush=True,
        )
    sys.exit(int(ratios["mixed"] < TARGET))
