"""Simulates how often equal models get a winner, and how often intervals cover the truth.

    python benchmarks/statistics_errors.py

Every verdict and interval is the product's own. To look after every trial quickly, the wealth is followed
in bulk, and the product is asked at the look where the evidence peaks. Exits with 1 if a target is missed.
"""

import sys
from itertools import combinations

import numpy as np

from dynaeval.stats import corpus
from dynaeval.stats.agreement import krippendorff, spearman
from dynaeval.stats.bootstrap import of_sums
from dynaeval.stats.evidence import difference_bounds, of_mean, payouts, scale_free_critical
from dynaeval.stats.strengths import POINTS, bradley_terry
from dynaeval.stats.verdicts import decide, pair_alpha

RUNS = 2000
TRIALS = 1000
LOOKS = {
    "10 trials": (10, []),
    "100 trials": (100, []),
    "every trial to 1,000": (None, list(range(2, TRIALS + 1))),
    "10, 20, 30, 50, 100": (10, [20, 30, 50, 100]),
    "100, 200, 500, 1,000": (100, [200, 500, 1000]),
}
"""Each way to look: the count first planned, which gets a fixed-size test, and the sequential looks."""
PROMISED = list(LOOKS)[2:4]

rng = np.random.default_rng(0)


def wins(shape, chance=0.5):
    return (rng.random(shape) < chance).astype(float)


def ratings(shape):
    return rng.choice([6.0, 7, 8, 9, 10], shape, p=[0.05, 0.1, 0.25, 0.4, 0.2])


def rare_failures(shape):
    return rng.uniform(0.8, 1, shape) * wins(shape, 0.92)


def half_fail_rarely(shape):
    """All have a mean of 0.828. Half are steady, and half do better but score 0 in 8% of trials."""
    scores = rare_failures(shape)
    scores[::2] = rng.uniform(0.728, 0.928, scores[::2].shape)
    return scores


EQUALS = {
    "win or lose": (wins, (0, 1)),
    "ratings": (ratings, (1, 10)),
    "rare failures": (half_fail_rarely, (0, 1)),
    "unbounded, normal": (lambda shape: rng.normal(100, 15, shape), None),
    "unbounded, rare failures": (half_fail_rarely, None),
}
SCORES = {
    "win half the time": (wins, (0, 1), 0.5),
    "pass 90%": (lambda shape: wins(shape, 0.9), (0, 1), 0.9),
    "ratings near the top": (ratings, (1, 10), 8.6),
    "good, but fails 8%": (rare_failures, (0, 1), 0.828),
}


def evidence_by_look(gaps, bounds, critical):
    """For each pair and trial, a number that rises with the evidence for either side."""
    if bounds:
        shares = (gaps.ravel() / bounds[1] + 1) / 2
        paid = [payouts(side, 0.5).reshape(-1, *gaps.shape) for side in (shares, 1 - shares)]
        return np.maximum(*(side.cumprod(axis=2).sum(axis=0) for side in paid))
    n, total = np.arange(1, TRIALS + 1), gaps.cumsum(axis=1)
    with np.errstate(all="ignore"):
        return np.nan_to_num(
            abs(total) / np.sqrt((n * (gaps**2).cumsum(axis=1) - total**2) / (n - 1)) / critical
        )


def false_winners(draw, bounds, models):
    """For each way to look, the share of runs in which any pair gets a winner."""
    alpha, bounds, runs = pair_alpha(models), difference_bounds(bounds), RUNS * 4 // models
    a, b = np.array(list(combinations(range(models), 2))).T
    critical = np.array([scale_free_critical(n, alpha) or np.inf for n in range(1, TRIALS + 1)])

    def named(gaps, sequential):
        return decide(of_mean(gaps, bounds, sequential=sequential, alpha=alpha), None) != "undecided"

    fooled = dict.fromkeys(LOOKS, 0)
    for _ in range(runs):
        scores = draw((models, TRIALS))
        gaps = scores[a] - scores[b]
        evidence = evidence_by_look(gaps, bounds, critical)
        fixed = {n: any(named(pair[:n], False) for pair in gaps) for n in (10, 100)}
        for name, (first, looks) in LOOKS.items():
            seen = evidence[:, np.array(looks or [1]) - 1]
            pair, look = np.unravel_index(seen.argmax(), seen.shape)
            fooled[name] += fixed.get(first, False) or (
                bool(looks) and named(gaps[pair, : looks[look]], True)
            )
    return {name: count / runs for name, count in fooled.items()}


def coverage(evidence, truth, runs=RUNS):
    """The share of intervals that hold the truth, among runs that have one."""
    intervals = [interval for _ in range(runs) if (interval := evidence().interval())]
    return np.mean([low <= truth <= high for low, high in intervals])


def score_coverage(draw, bounds, truth, n):
    return {
        "score": coverage(lambda: of_mean(draw(n), bounds, sequential=False), truth),
        "gap": coverage(lambda: of_mean(draw(n) - draw(n), difference_bounds(bounds), sequential=False), 0),
        "sequential": coverage(lambda: of_mean(draw(n), bounds, sequential=True), truth, RUNS // 4),
        "as if unbounded": coverage(lambda: of_mean(draw(n), None, sequential=False), truth),
    }


def bleu_gap(n):
    """Two equal translators, on paragraphs that vary in length and difficulty."""
    words, ease = rng.integers(20, 150, n), rng.beta(6, 4, n)
    sides = []
    for _ in range(2):
        lengths = (words * rng.normal(1, 0.08, n)).astype(int)
        totals = lengths[:, None] - np.arange(4)
        matches = rng.binomial(totals, (ease + rng.normal(0, 0.05, n)).clip(0, 1)[:, None] ** np.arange(1, 5))
        sides += [lengths[:, None], words[:, None], matches, totals]

    def gap(sums):
        return corpus.bleu(sums[..., :10]) - corpus.bleu(sums[..., 10:])

    return of_sums(np.hstack(sides), np.arange(n), gap, (-100, 100)).evidence


def raters(n):
    """Two raters of four seats in each of n trials. A trial's seats share its difficulty."""
    trials = np.repeat(np.arange(n), 4)
    quality = 6 + rng.normal(0, 1, n)[trials] + rng.normal(0, 1.5, 4 * n)
    return (quality[:, None] + rng.normal(0, 1.2, (4 * n, 2))).round().clip(1, 10), trials


def correlation(n):
    given, trials = raters(n)
    return spearman(*given.T, trials)


def strength(n):
    skill = np.array([150, 50, -50, -150]) / POINTS
    played = np.repeat((1 - np.eye(4))[..., None], n, axis=2)
    chance = 1 / (1 + np.exp(skill - skill[:, None] - 0.3))
    return bradley_terry(wins(played.shape, chance[..., None]) * played, played)[0][0]


def other_coverage(n):
    rho, alpha = correlation(50_000).value, krippendorff(*raters(50_000)).value
    return {
        "BLEU gap": coverage(lambda: bleu_gap(n), 0),
        "Spearman": coverage(lambda: correlation(n).evidence, rho),
        "alpha": coverage(lambda: krippendorff(*raters(n)).evidence, alpha),
        "Bradley-Terry": coverage(lambda: strength(n), 150),
    }


def table(title, rows):
    columns = next(iter(rows.values()))
    print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, shares in rows.items():
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares.values())} |", flush=True)
    return rows


if __name__ == "__main__":
    errors = table(
        "false winners",
        {f"{name}, {k} models": false_winners(*kind, k) for name, kind in EQUALS.items() for k in (2, 8)},
    )
    covered = table(
        "coverage",
        {f"{name}, {n} trials": score_coverage(*kind, n) for name, kind in SCORES.items() for n in (10, 30)},
    )
    table("coverage", {f"{n} trials": other_coverage(n) for n in (10, 30)})
    worst = max(row[look] for name, row in errors.items() if "unbounded" not in name for look in PROMISED)
    least = min(row[kind] for row in covered.values() for kind in ("score", "gap", "sequential"))
    sys.exit(int(worst > 0.05 or least < 0.93))
