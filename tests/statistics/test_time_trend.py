from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.signal import lfilter

from mmre.statistics.time_trend import compute_time_trend


def compute_log_ratio_trend(log_ratios, groups=None, dates=None):
    """Run `compute_time_trend` on estimates of 1. `dates` defaults to the row positions."""
    dates = pd.Series(np.arange(len(log_ratios)) if dates is None else dates)
    return compute_time_trend(np.exp(log_ratios), np.ones(len(log_ratios)), dates, groups)


@pytest.mark.parametrize("row_count", [30, 60, 300])
@pytest.mark.parametrize(("autocorrelation", "max_rate"), [(0, 0.06), (0.5, 0.1)])
def test_compute_time_trend_false_positive_rate(row_count, autocorrelation, max_rate):
    # Stationary AR(1) series, after a burn-in of 50 rows.
    innovations = np.random.default_rng(0).normal(0, 0.5, (400, 50 + row_count))
    samples = lfilter([1], [1, -autocorrelation], innovations)[:, 50:]
    trends = [compute_log_ratio_trend(log_ratios) for log_ratios in samples]
    has_change = [(trend.bias, trend.error) != ("undecided", "undecided") for trend in trends]
    assert np.mean(has_change) <= max_rate


@pytest.mark.parametrize("group_count", [None, 3, 8])
def test_compute_time_trend_detects_linear_halving(group_count):
    groups = None if group_count is None else np.arange(150) % group_count
    samples = np.random.default_rng(0).normal(np.linspace(np.log(2), 0, 150), 0.5, (200, 150))
    trends = [compute_log_ratio_trend(log_ratios, groups) for log_ratios in samples]
    assert np.mean([trend.bias == "falls" for trend in trends]) >= 0.8


@pytest.mark.parametrize("step_index", [30, 75, 100, 120])
def test_compute_time_trend_detects_step(step_index):
    mean_log_ratios = np.log(2) * (np.arange(150) >= step_index)
    samples = np.random.default_rng(0).normal(mean_log_ratios, 0.5, (100, 150))
    trends = [compute_log_ratio_trend(log_ratios) for log_ratios in samples]
    assert np.mean([trend.bias == "rises" for trend in trends]) >= 0.8
    assert np.median([trend.recent_rows for trend in trends]) == pytest.approx(
        150 - step_index, abs=8
    )


def test_compute_time_trend_line_interval_matches_scipy():
    log_ratios = np.random.default_rng(0).normal(np.linspace(0, 1, 200), 0.2)
    winsorized = stats.mstats.winsorize(log_ratios, limits=1 / 200).data
    line = stats.linregress(np.arange(10) / 5, winsorized.reshape(10, 20).mean(axis=1))
    half_width = stats.t.ppf(1 - 0.05 / 8, 8) * line.stderr
    expected = np.exp(line.slope + np.array([0, -half_width, half_width]))
    change = compute_log_ratio_trend(log_ratios).bias_change
    assert [change.value, change.low, change.high] == pytest.approx(expected)


@pytest.mark.parametrize("use_groups", [False, True])
def test_compute_time_trend_undecided_for_two_project_sample(use_groups):
    table = pd.read_csv(Path(__file__).parent / "samples" / "trend-two-projects.csv")
    groups = pd.factorize(table["Project"])[0] if use_groups else None
    trend = compute_time_trend(
        table["Actual"].to_numpy(), table["Estimate"].to_numpy(), table["Date"], groups
    )
    assert (trend.bias, trend.error) == ("undecided", "undecided")


@pytest.mark.parametrize(("stride", "expected_direction"), [(1, "falls"), (-1, "rises")])
def test_compute_time_trend_detects_change_in_error(stride, expected_direction):
    log_ratios = np.random.default_rng(0).normal(0, np.linspace(0.9, 0.2, 500))[::stride]
    trend = compute_log_ratio_trend(log_ratios)
    assert trend.error == expected_direction
    assert trend.marl == pytest.approx(
        (np.abs(log_ratios[:250]).mean(), np.abs(log_ratios[250:]).mean())
    )
    assert trend.marl[1] - trend.marl[0] in trend.error_change


def test_compute_time_trend_periods_match_hand_arithmetic():
    periods = compute_log_ratio_trend(np.log(np.repeat([1.0, 8, 0.5], [10, 5, 15]))).periods
    assert list(periods) == ["date", "rows", "total_ratio", "median_ratio", "typical_ratio", "marl"]
    assert periods.iloc[0].tolist() == pytest.approx([7, 15, 50 / 15, 1, 2, np.log(2)])
    assert periods.iloc[1].tolist() == pytest.approx([22, 15, 0.5, 0.5, 0.5, np.log(2)])


def test_compute_time_trend_ignores_row_order_missing_dates_and_repeats():
    rng = np.random.default_rng(0)
    log_ratios = rng.normal(np.linspace(1, 0, 100), 0.3)
    dates = pd.date_range("2024-01-01", periods=100, tz="UTC")
    expected = pytest.approx(vars(compute_log_ratio_trend(log_ratios, dates=dates).bias_change))
    order = rng.permutation(100)
    shuffled = compute_log_ratio_trend(
        np.append(log_ratios[order], 9), dates=[*dates[order], pd.NaT]
    )
    assert vars(shuffled.bias_change) == expected
    assert shuffled.periods["date"].is_monotonic_increasing
    repeated = compute_log_ratio_trend(
        log_ratios.repeat(4), np.arange(100).repeat(4), dates.repeat(4)
    )
    assert vars(repeated.bias_change) == expected


@pytest.mark.parametrize("dates", [[1] * 40, [1] * 35 + [2] * 5, [1] * 20 + [2] * 20])
def test_compute_time_trend_undecided_with_too_few_distinct_dates(dates):
    trend = compute_log_ratio_trend(np.linspace(0, 1, 40), dates=dates)
    assert (trend.bias, trend.error) == ("undecided", "undecided")
    assert np.isnan(trend.bias_change.value)


def test_compute_time_trend_undecided_for_constant_ratio():
    assert compute_log_ratio_trend(np.full(40, 0.3)).bias == "undecided"
