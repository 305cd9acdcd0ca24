import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mmre.statistics.breakdown import (
    compute_bias_by_estimate_bin,
    compute_bias_by_label,
    compute_effort_by_story_points,
    find_influential_rows,
    find_largest_overruns,
)
from mmre.statistics.ranges import compute_range_coverage

ACTUAL = np.array([1.0, 2, 30])
ESTIMATE = np.array([4.0, 2, 15])


def test_find_influential_rows_matches_hand_arithmetic():
    result = find_influential_rows(ACTUAL, ESTIMATE)
    assert result.largest_mre_indices.tolist() == [0]
    assert result.mmre_shares.tolist() == [3 / 3.5]
    assert result.influential_row_index == 2
    assert result.leave_one_out_total_ratio == 0.5


def test_compute_bias_by_label_matches_hand_arithmetic():
    row = compute_bias_by_label(ACTUAL, ESTIMATE, ["b", "b", "a"]).loc["b"]
    assert row.dropna().to_dict() == {
        "rows": 2,
        "actual": 3,
        "estimate": 6,
        "total_ratio": 0.5,
        "median_ratio": 0.625,
        "above": 0,
        "tied": 0.5,
    }


def test_compute_bias_by_label_skips_missing_labels():
    table = compute_bias_by_label(ACTUAL, ESTIMATE, [None, "x", "x"])
    assert table["actual"].to_dict() == {"x": 32}
    assert compute_bias_by_label(ACTUAL, ESTIMATE, [None] * 3).empty


def test_find_largest_overruns_uses_absolute_amounts_and_excludes_underruns():
    table = find_largest_overruns(np.array([1.0, 6, 30, 2]), np.array([99.0, 1, 15, 2]))
    assert table["overrun"].to_dict() == {2: 15, 1: 5}
    assert table["share"].tolist() == [0.75, 0.25]
    assert find_largest_overruns(ACTUAL, ACTUAL).empty


@pytest.mark.parametrize("sigma", [0.3, 1])
@pytest.mark.parametrize("row_count", [5, 30, 200])
def test_compute_bias_by_label_interval_coverage(row_count, sigma, simulate_estimates):
    data = simulate_estimates(2000 * row_count, sigma)
    labels = np.arange(2000 * row_count) // row_count
    table = compute_bias_by_label(data["actual"], data["estimate"], labels)
    true_ratio = np.exp(sigma**2 / 2)
    assert 0.93 <= np.mean((table["low"] < true_ratio) & (true_ratio < table["high"])) <= 0.99


def test_compute_bias_by_label_interval_coverage_with_clusters():
    rng = np.random.default_rng(0)
    groups = np.arange(40_000) // 20
    actual = rng.lognormal(rng.normal(0, 0.4, 2000)[groups], 0.3)
    table = compute_bias_by_label(actual, np.ones(40_000), groups // 8, groups)
    true_ratio = np.exp((0.4**2 + 0.3**2) / 2)
    assert np.mean((table["low"] < true_ratio) & (true_ratio < table["high"])) >= 0.9


def test_compute_bias_by_estimate_bin_keeps_ties_in_one_bin():
    estimate = np.repeat([8.0, 1, 2], [20, 50, 10])
    table = compute_bias_by_estimate_bin(estimate + 1, estimate)
    assert table[["smallest", "largest", "rows"]].to_numpy().tolist() == [[1, 1, 50], [2, 8, 30]]
    assert table["total_ratio"].tolist() == [2, 210 / 180]


def test_compute_effort_by_story_points_matches_pandas():
    rng = np.random.default_rng(0)
    points = rng.choice([0.5, 1, 3, 8], 200)
    hours = pd.Series(points * rng.lognormal(1, 0.5, 200))
    table = compute_effort_by_story_points(hours.to_numpy(), points)
    grouped = hours.groupby(points)
    expected = {"mean": grouped.mean(), "median": grouped.median(), "p90": grouped.quantile(0.9)}
    for name, column in expected.items():
        assert table[name].to_dict() == pytest.approx(column.to_dict())
    assert compute_effort_by_story_points(hours.to_numpy(), np.arange(1.0, 201)) is None


def test_compute_range_coverage_matches_scipy():
    actual = np.arange(1.0, 22)
    coverage = compute_range_coverage(
        actual, np.full(21, 3.0), np.append(np.full(20, 14.0), np.nan)
    )
    assert (coverage.held.value, coverage.below, coverage.above, coverage.rows) == (
        0.6,
        0.1,
        0.3,
        20,
    )
    expected = stats.binomtest(12, 20).proportion_ci(method="wilson")
    assert (coverage.held.low, coverage.held.high) == pytest.approx(expected)
    grouped_coverage = compute_range_coverage(
        actual, np.full(21, 3.0), np.full(21, 14.0), np.arange(21) // 3
    )
    assert grouped_coverage.held.low < coverage.held.low - 0.1
    assert compute_range_coverage(actual, actual * np.nan, actual) is None
