"""The handling of groups and repeats, through `score`, `aims` and `compare`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mmre

ACTUAL = np.array([1, 2, 4, 8, 16])
ESTIMATE = np.array([2, 2, 3, 9, 12])


def compute_intervals_and_verdicts(actual, estimate, groups=None):
    """Run `score`, `aims` and `compare`. Return their intervals as an array, and their verdicts."""
    arguments = {"actual": actual, "groups": groups, "resamples": 499}
    scores = mmre.score(estimate=estimate, **arguments)
    aims = mmre.aims(estimate=estimate, **arguments)
    comparison = mmre.compare(estimates={"a": estimate, "b": estimate * 3}, **arguments)
    intervals = [
        *scores.measures.values(),
        *(aims.above, aims.tied, aims.above_untied, aims.total_ratio, aims.best_multiplier),
        *(pair.difference for pair in comparison.differences),
    ]
    table = np.array([[interval.value, interval.low, interval.high] for interval in intervals])
    verdicts = scores.projects, scores.rough, aims.consistent_with, aims.mode, comparison.winners
    return table, verdicts


def test_score_sa_with_repeats_matches_hand_arithmetic():
    codes = np.tile(np.arange(5), 10)
    scores = mmre.score(actual=ACTUAL[codes], estimate=ESTIMATE[codes], groups=codes)
    # The ten pairwise differences of the actuals sum to 72, and the five errors sum to 7.
    assert scores["sa"].value == pytest.approx(1 - (7 / 5) / (72 / 10))
    assert (scores.rows, scores.projects, scores.about) == (50, 5, "similar work")


@pytest.mark.parametrize("project_count", [3, 5, 40, 400])
@pytest.mark.parametrize("is_balanced", [True, False])
def test_score_aims_and_compare_are_invariant_to_repeats(
    project_count, is_balanced, simulate_estimates
):
    if project_count > 5:
        actual, estimate = simulate_estimates(project_count).values()
    else:
        actual = ACTUAL[:project_count]
        estimate = ESTIMATE[:project_count]
    rng = np.random.default_rng(0)
    repeat_counts = 10 if is_balanced else rng.integers(1, 12, project_count)
    codes = rng.permutation(np.repeat(np.arange(project_count), repeat_counts))
    labels = [f"p{code}" for code in codes]

    expected_intervals, expected_verdicts = compute_intervals_and_verdicts(actual, estimate)
    intervals, verdicts = compute_intervals_and_verdicts(actual[codes], estimate[codes], labels)

    assert_allclose(intervals, expected_intervals, rtol=1e-6, atol=1e-9)
    assert verdicts == expected_verdicts


def test_score_averages_losses_of_repeats_not_predictions():
    codes = np.tile(np.arange(5), 2)
    estimate = np.append(ACTUAL * 0.5, ACTUAL * 1.5)
    scores = mmre.score(actual=ACTUAL[codes], estimate=estimate, groups=codes).to_frame()
    expected = mmre.score(actual=ACTUAL, estimate=ACTUAL * 1.5).to_frame()
    # These measures give the same loss to estimates 50% below and 50% above the actual.
    symmetric_measures = ["mmre", "mae", "mdae", "rmse", "sa"]
    assert_allclose(scores.loc[symmetric_measures], expected.loc[symmetric_measures])


def test_aims_detects_overrun_with_two_groups():
    teams = np.repeat([0, 1], 50)
    team_ratios = np.array([1.2, 1.4])
    results = []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        estimate = rng.lognormal(0, 1, 100)
        ratios = team_ratios[teams] * rng.lognormal(-(0.3**2) / 2, 0.3, 100)
        results.append(
            mmre.aims(actual=estimate * ratios, estimate=estimate, groups=teams, resamples=499)
        )
    assert {(aims.about, aims.groups) for aims in results} == {("these groups", 2)}
    assert np.mean([1 in aims.total_ratio for aims in results]) <= 0.1
    assert np.mean([1.3 in aims.total_ratio for aims in results]) >= 0.93


@pytest.mark.parametrize("group_sizes", [(150, 47, 3), (15_000, 4997, 3)])
def test_score_stratifies_by_few_groups(group_sizes):
    teams = np.repeat([0, 1, 2], group_sizes)
    log_ratios = np.random.default_rng(0).normal(1 + teams / 2, 0.1)
    marl = mmre.score(actual=np.exp(log_ratios), estimate=np.ones(len(teams)), groups=teams)["marl"]
    assert marl.high - marl.low == pytest.approx(2 * 1.96 * 0.1 / np.sqrt(len(teams)), rel=0.1)


@pytest.mark.parametrize(
    ("group_count", "expected"), [(4, "these groups"), (5, "other groups"), (40, "similar work")]
)
def test_score_target_population_depends_on_group_count(group_count, expected, simulate_estimates):
    scores = mmre.score(**simulate_estimates(40), groups=np.arange(40) % group_count)
    assert scores.about == expected
