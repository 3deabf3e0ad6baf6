"""The statistics agree with well-kept libraries wherever they compute the same thing."""

import math
from itertools import combinations
from random import Random

import choix
import krippendorff as reference
import numpy as np
import pytest
import statsmodels.api as sm
from sacrebleu.metrics import BLEU, CHRF
from scipy import stats
from statsmodels.stats.weightstats import DescrStatsW

from dynaeval.stats import corpus, strengths
from dynaeval.stats.agreement import krippendorff, residuals, spearman
from dynaeval.stats.bootstrap import of_sums
from dynaeval.stats.evidence import of_mean, scale_free_critical, skewness, t_critical
from dynaeval.stats.passes import pass_all, pass_any


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize("n", [2, 3, 5, 10, 30, 1000, 100_000])
@pytest.mark.parametrize("alpha", [0.05, 0.05 / 28, 0.05 / 4950])
def test_t_quantiles(n, alpha):
    assert t_critical(n, alpha) == pytest.approx(stats.t.isf(alpha / 2, n - 1), rel=1e-4)


def test_paired_t_interval(rng):
    a, b = rng.normal(3, 2, (2, 17))
    interval = of_mean(a - b, None, sequential=False).interval()
    assert interval == pytest.approx(stats.ttest_rel(a, b).confidence_interval(), abs=1e-6)


def test_padded_t_is_the_t_interval_with_a_value_at_each_bound(rng):
    values = rng.uniform(3, 8, 12)
    expected = DescrStatsW([*values, 1, 10]).tconfint_mean(0.01)
    assert of_mean(values, (1, 10), sequential=False, alpha=0.01).interval() == pytest.approx(expected)


@pytest.mark.parametrize("n", [10, 50, 5000])
def test_scale_free_martingale_reaches_its_threshold_at_the_critical_value(rng, n):
    values = stats.zscore(rng.normal(size=n), ddof=1) + scale_free_critical(n, 0.05) / math.sqrt(n)
    wealth = (n + 1) ** -0.5 * (1 - values.sum() ** 2 / ((n + 1) * (values**2).sum())) ** (-n / 2)
    assert wealth == pytest.approx(20)


def test_skewness(rng):
    values = rng.exponential(size=40)
    assert skewness(values) == pytest.approx(stats.skew(values))


def test_spearman_with_ties_and_gaps(rng):
    x = rng.integers(1, 11, 200).astype(float)
    y = (x + rng.normal(0, 3, 200) > 5).astype(float)
    x[::7] = np.nan
    found = spearman(x, y, np.arange(200))
    assert found.value == pytest.approx(stats.spearmanr(x, y, nan_policy="omit").statistic)
    assert found.n == 171


def test_krippendorff_with_gaps(rng):
    ratings = (rng.integers(1, 8, (60, 1)) + rng.integers(0, 4, (60, 3))).astype(float)
    ratings[rng.random(ratings.shape) < 0.3] = np.nan
    expected = reference.alpha(ratings.T, level_of_measurement="interval")
    assert krippendorff(ratings, np.arange(60)).value == pytest.approx(expected)


def test_residuals(rng):
    x, y = rng.normal(size=(2, 30))
    assert residuals(y, x) == pytest.approx(sm.OLS(y, sm.add_constant(x)).fit().resid, abs=1e-8)


def test_bootstrap_of_clusters_gives_the_clustered_standard_error(rng):
    clusters = np.repeat(np.arange(80), 5)
    values = rng.normal(size=80)[clusters] + rng.normal(0, 0.3, 400)
    rows = np.stack([values, np.ones(400)], axis=1)
    found = of_sums(rows, clusters, lambda sums: sums[..., 0] / sums[..., 1], (-9, 9))
    fit = sm.OLS(values, np.ones(400)).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    assert found.evidence.deviation / math.sqrt(found.n) == pytest.approx(fit.bse[0], rel=0.06)


def round_robin(rng, skill, advantage, trials):
    chance = 1 / (1 + np.exp(-(skill[:, None] - skill + advantage)))
    played = np.repeat((1 - np.eye(len(skill)))[..., None], trials, axis=2)
    return (rng.random(played.shape) < chance[..., None]) * played, played


def test_bradley_terry_against_choix(rng):
    wins, played = round_robin(rng, np.array([1.0, 0.2, 0, -1.2]), 0, 20)
    # Each result is played in both orders, which leaves no advantage: choix has no term for one.
    wins = np.concatenate([wins, (played - wins).transpose(1, 0, 2)], axis=2)
    played = np.concatenate([played, played], axis=2)
    results = [(a, b) if wins[a, b, t] else (b, a) for a, b, t in np.argwhere(played)]
    found, advantage = strengths.bradley_terry(wins, played)
    expected = choix.opt_pairwise(4, results, alpha=strengths.PRIOR / 2, tol=1e-10)
    assert [each.centre / strengths.POINTS for each in found] == pytest.approx(expected, abs=1e-4)
    assert advantage.centre == pytest.approx(0, abs=1e-6)


def test_first_mover_term_against_logistic_regression(rng):
    wins, played = round_robin(rng, np.array([0.8, 0, -0.5]), 0.6, 400)
    first, second, trial = np.nonzero(played)
    design = np.column_stack([(np.eye(3)[first] - np.eye(3)[second])[:, 1:], np.ones(len(first))])
    fit = sm.Logit(wins[first, second, trial], design).fit(disp=False)
    found, advantage = strengths.bradley_terry(wins, played)
    terms = [found[1].centre - found[0].centre, found[2].centre - found[0].centre, advantage.centre]
    assert np.array(terms) / strengths.POINTS == pytest.approx(fit.params, abs=0.005)
    assert advantage.deviation / 20 / strengths.POINTS == pytest.approx(fit.bse[-1], rel=0.1)


@pytest.mark.parametrize("n", range(1, 7))
def test_passes_are_the_mean_over_all_draws(n):
    for passed in range(n + 1):
        for k in range(1, n + 1):
            draws = list(combinations([True] * passed + [False] * (n - passed), k))
            given = (np.array([n]), np.array([passed]), k)
            assert pass_any(*given)[0] == pytest.approx(np.mean(list(map(any, draws))))
            assert pass_all(*given)[0] == pytest.approx(np.mean(list(map(all, draws))))
    assert np.isnan(pass_any(np.array([n]), np.array([1]), n + 1)[0])


@pytest.mark.parametrize(("metric", "ours"), [(BLEU(), corpus.bleu), (CHRF(), corpus.chrf)])
@pytest.mark.parametrize("kept", [0, 0.1, 0.3, 0.9, 1])
def test_corpus_scores(metric, ours, kept):
    rng = Random(2)
    references = [" ".join(f"w{rng.randrange(40)}" for _ in range(rng.randint(1, 12))) for _ in range(8)]
    texts = [" ".join(word for word in line.split() if rng.random() < kept) for line in references]
    counts = np.sum(metric._extract_corpus_statistics(texts, [references]), axis=0)
    assert ours(counts) == pytest.approx(metric.corpus_score(texts, [references]).score)
