"""Intervals, verdicts, forecasts and ranks."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dynaeval.stats.evidence import of_mean
from dynaeval.stats.verdicts import decide, more_trials, pair_alpha, rank_ranges

GAP = (-1, 1)
gaps = st.lists(st.sampled_from([-1, -0.3, 0, 0.01, 0.5, 1]) | st.floats(-1, 1), min_size=2, max_size=20)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(gaps, st.integers(1, 40), st.booleans(), st.sampled_from([GAP, None]), st.sampled_from([None, 0.1]))
def test_a_verdict_never_contradicts_its_interval(pattern, times, sequential, bounds, margin):
    evidence = of_mean(np.tile(pattern, times).astype(float), bounds, sequential=sequential)
    low, high = evidence.interval() or (-np.inf, np.inf)
    within = margin and -margin < low and high < margin
    expected = "equivalent" if within else "a-better" if low > 0 else "b-better" if high < 0 else "undecided"
    assert decide(evidence, margin) == expected
    assert not bounds or -1 <= low < high <= 1


@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize("value", [0, 0.4, 1])
def test_a_few_equal_bounded_scores_leave_a_wide_interval(sequential, value):
    low, high = of_mean(np.full(5, float(value)), (0, 1), sequential=sequential).interval()
    assert low <= value <= high
    assert high - low > 0.3


@pytest.mark.parametrize("bounds", [GAP, None])
@pytest.mark.parametrize("sequential", [False, True])
def test_one_value_has_no_interval(bounds, sequential):
    assert of_mean(np.ones(1), bounds, sequential=sequential).interval() is None


def test_a_constant_unbounded_gap_needs_as_many_trials_as_a_sign_test():
    verdicts = [decide(of_mean(np.full(n, 0.1), None, sequential=False), None) for n in (5, 6)]
    assert verdicts == ["undecided", "a-better"]


def test_lower_can_be_better():
    assert decide(of_mean(np.ones(30), GAP, sequential=False), None, higher=False) == "b-better"


def test_lost_scores_withhold_a_verdict_only_if_they_could_undo_it():
    ahead, level = (of_mean(np.full(500, gap), GAP, sequential=False) for gap in (0.2, 0))
    assert decide(ahead, 0.02, extremes=(0.05, 0.3)) == "a-better"
    assert decide(ahead, 0.02, extremes=(-0.01, 0.3)) == "undecided"
    assert decide(level, 0.02, extremes=(-0.01, 0.01)) == "equivalent"
    assert decide(level, 0.02, extremes=(-0.01, 0.03)) == "undecided"


def test_looking_after_every_trial_fools_the_fixed_interval_but_not_the_sequential_one():
    runs = np.random.default_rng(0).choice([-1.0, 1.0], (100, 100))

    def fooled(sequential):
        looks = [[of_mean(run[:n], GAP, sequential=sequential) for n in range(2, 101, 2)] for run in runs]
        return sum(any(decide(look, None) != "undecided" for look in run) for run in looks)

    assert fooled(sequential=True) <= 5 < 15 < fooled(sequential=False)


@pytest.mark.parametrize("bounds", [GAP, None])
@pytest.mark.parametrize("pattern", [[1, -1, 0, 0, 1], [0.1, -0.1, 0.05, -0.05, 0]])
def test_the_forecast_is_about_when_more_such_trials_settle(bounds, pattern):
    def after(trials):
        return of_mean(np.resize(np.array(pattern, dtype=float), trials), bounds, sequential=True)

    total = 10 + more_trials(after(10), 0.02, 10)
    assert decide(after(round(total * 1.2)), 0.02) != "undecided"
    assert decide(after(round(total * 0.7)), 0.02) == "undecided"


def test_no_gap_and_no_margin_is_never_settled():
    assert more_trials(of_mean(np.array([1.0, -1.0] * 5), None, sequential=True), None, 10) is None


def test_alpha_is_split_over_the_pairs():
    assert [pair_alpha(models) for models in (1, 2, 8)] == [0.05, 0.05, 0.05 / 28]


def test_ranks_are_ranges_where_models_cannot_be_told_apart():
    verdicts = [(0, 1, "undecided"), (0, 2, "a-better"), (1, 2, "equivalent")]
    assert rank_ranges(3, verdicts) == [(1, 2), (1, 3), (2, 3)]
