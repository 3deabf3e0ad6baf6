"""Bradley-Terry strengths, with a term for moving first."""

import math

import numpy as np

from dynaeval.stats.evidence import Array, Student

PRIOR = 0.25
"""The precision of a normal prior on each term, in log odds. It keeps an unbeaten model finite."""
POINTS = 400 / math.log(10)
"""Elo's scale: 400 points are odds of 10 to 1."""


def bradley_terry(wins: Array, played: Array, *, sequential: bool = False) -> tuple[list[Student], Student]:
    """Each model's strength, centred on 0, and the first mover's advantage, in Elo points.

    Both arrays are indexed by first mover, second mover and trial. A draw is half a win. Matches of one
    trial are related, so each variance is the larger of the model's own and one clustered by trial.
    """
    models = len(wins)
    first, second = np.divmod(np.arange(models**2), models)
    design = np.column_stack([np.eye(models)[first] - np.eye(models)[second], np.ones(models**2)])
    wins, played = wins.reshape(models**2, -1), played.reshape(models**2, -1)
    won, met = wins.sum(axis=1), played.sum(axis=1)
    terms = np.zeros(models + 1)
    for _ in range(200):
        chance = 1 / (1 + np.exp(-design @ terms))
        inverse = np.linalg.inv(
            design.T * (met * chance * (1 - chance)) @ design + PRIOR * np.eye(models + 1)
        )
        step = inverse @ (design.T @ (won - met * chance) - PRIOR * terms)
        terms += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-10:
            break
    centring = np.eye(models + 1)
    centring[:models, :models] -= 1 / models
    trials = int(played.any(axis=0).sum())
    influence = centring @ inverse @ design.T @ (wins - played * chance[:, None])
    clustered = (influence**2).sum(axis=1) * trials / max(1, trials - 1)
    variances = np.maximum(np.diag(centring @ inverse @ centring), clustered)
    *strengths, advantage = (
        Student(POINTS * float(term), POINTS * math.sqrt(variance * trials), trials, sequential=sequential)
        for term, variance in zip(terms, variances, strict=True)
    )
    return strengths, advantage
