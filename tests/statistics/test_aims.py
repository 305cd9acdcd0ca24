import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mmre
from mmre.statistics.breakdown import compute_bias_by_label
from mmre.statistics.lognormal import lognormal_points

EFFORTS = st.floats(0.01, 1000)


@given(st.lists(st.tuples(EFFORTS, EFFORTS), min_size=1, max_size=20))
def test_best_multiplier_minimizes_mmre(rows):
    actual, estimate = np.array(rows).T

    def compute_mmre(multiplier):
        return mmre.mre(actual=actual, estimate=estimate * multiplier).mean()

    # MMRE is convex and piecewise linear in the multiplier, so its minimum is at a breakpoint.
    min_mmre = min(map(compute_mmre, actual / estimate))
    assert compute_mmre(mmre.best_multiplier(actual=actual, estimate=estimate)) <= min_mmre + 1e-9


@pytest.mark.parametrize("point", ["mode", "median", "mean"])
def test_aims_identifies_lognormal_point(point, simulate_estimates):
    data = simulate_estimates(1000, seed=1)
    data["estimate"] *= lognormal_points(0, 0.6)[point]
    # Estimates near the mode cannot be distinguished from it without assuming a distribution.
    assert set(mmre.aims(**data).consistent_with) == {point, "mode"}


@pytest.mark.parametrize("row_count", [15, 40, 150])
def test_aims_mean_false_rejection_rate_with_rare_overruns(row_count):
    rng = np.random.default_rng(0)
    ratios = rng.lognormal(-0.02, 0.2, (300, row_count))
    # 7% of rows overrun by a factor of 2 to 6. Dividing by 1.21 restores a mean ratio of 1.
    ratios *= np.where(rng.random(ratios.shape) < 0.07, rng.uniform(2, 6, ratios.shape), 1) / 1.21
    estimates = rng.lognormal(0, 0.8, ratios.shape)
    results = [
        mmre.aims(actual=estimate * ratio, estimate=estimate, resamples=9)
        for estimate, ratio in zip(estimates, ratios, strict=True)
    ]
    assert np.mean(["mean" not in result.consistent_with for result in results]) <= 0.05


def test_aims_total_ratio_matches_breakdown_with_single_label(simulate_estimates):
    data = simulate_estimates(40)
    table = compute_bias_by_label(data["actual"], data["estimate"], ["all"] * 40)
    (expected,) = table[["total_ratio", "low", "high"]].to_numpy()
    interval = mmre.aims(**data).total_ratio
    assert [interval.value, interval.low, interval.high] == pytest.approx(expected)


def test_aims_counts_ties_despite_rounding_error():
    result = mmre.aims(actual=[0.1 + 0.2, 2, 3, 1], estimate=[0.3, 1, 1, 2])
    assert (result.above.value, result.tied.value, result.below.value) == (0.5, 0.25, 0.25)
    assert result.above_untied.value == pytest.approx(2 / 3)


def test_aims_multiplier_interval_matches_naive_bootstrap(simulate_estimates):
    data = simulate_estimates(2000)
    rng = np.random.default_rng(0)
    multipliers = [
        mmre.best_multiplier(actual=data["actual"][indices], estimate=data["estimate"][indices])
        for indices in rng.integers(2000, size=(1000, 2000))
    ]
    expected = np.quantile(multipliers, [0.025, 0.975])
    interval = mmre.aims(**data).best_multiplier
    assert [interval.low, interval.high] == pytest.approx(expected, abs=0.15 * np.ptp(expected))


@pytest.mark.parametrize(
    ("name", "row_count", "expected_mmre", "expected_ratio", "expected_multiplier"),
    [("cesaw", 61_125, 2.049, 1.101, 0.148), ("kitchenham", 145, 0.263, 1.090, 0.894)],
)
def test_aims_public_data_matches_independent_computation(
    name, row_count, expected_mmre, expected_ratio, expected_multiplier, public_paths
):
    projects = mmre.load(name)
    (column,) = projects.estimates
    arguments = {"actual": projects.actual, "estimate": projects.estimates[column], "resamples": 9}
    scores = mmre.score(**arguments)
    result = mmre.aims(**arguments)
    assert scores.rows == row_count
    assert scores["mmre"].value == pytest.approx(expected_mmre, abs=5e-4)
    assert result.total_ratio.value == pytest.approx(expected_ratio, abs=5e-4)
    assert result.best_multiplier.value == pytest.approx(expected_multiplier, abs=5e-4)


def test_aims_counts_actual_as_above_non_positive_estimate():
    data = {"actual": [1, 2, 4, 8, 8], "estimate": [-1, 0, 4, 10, 10]}
    result = mmre.aims(**data)
    assert (result.above.value, result.tied.value, result.total_ratio.value) == (0.4, 0.2, 1)
    assert result.best_multiplier.value == mmre.best_multiplier(**data) == 0.8


def test_aims_ratio_is_nan_for_non_positive_total_estimate():
    result = mmre.aims(actual=[1, 2, 4], estimate=[0, 0, 0])
    assert np.isnan([result.total_ratio.value, result.best_multiplier.value]).all()
    assert np.isnan(mmre.aims(actual=[1, 2, 4], estimate=[-5, 1, 1]).total_ratio.value)
