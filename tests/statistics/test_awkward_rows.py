"""Ties, constants, single deviating rows and outliers must give a result, with no warning.

An interval may be undefined (NaN) on such data, and a comparison with NaN is false. So the tests
that allow undefined intervals also require that some are defined.
"""

import numpy as np
import pandas as pd
import pytest

import mmre
from mmre.forecasting.censored_ratio import ratio_with_open
from mmre.statistics.breakdown import (
    compute_bias_by_estimate_bin,
    compute_bias_by_label,
    compute_effort_by_story_points,
)
from mmre.statistics.ranges import compute_range_coverage
from mmre.statistics.size.holdout import predict_holdout
from mmre.statistics.time_trend import compute_time_trend

pytestmark = pytest.mark.filterwarnings("error")


def draw_degenerate_column(rng, row_count):
    """Draw positive values that are lognormal, sorted, constant, tied, or have one outlier."""
    lognormal = rng.lognormal(1, rng.choice([0.01, 1, 3]), row_count)
    outlier_mask = np.arange(row_count) == rng.integers(row_count)
    candidates = [
        lognormal,
        np.sort(lognormal),
        np.ones(row_count),
        rng.choice([1.0, 2, 8], row_count),
        np.where(rng.random(row_count) < 0.85, 1, lognormal),
        np.where(outlier_mask, rng.choice([1e-7, 1e7]), lognormal),
        np.where(outlier_mask, 2.0, 1),
    ]
    return candidates[rng.integers(len(candidates))]


def generate_datasets():
    """Yield 100 seeded (actual, estimate, dates, groups) tuples of degenerate columns."""
    for seed in range(100):
        rng = np.random.default_rng(seed)
        row_count = rng.choice([3, 5, 10, 21, 40, 200])
        estimate, ratio, dates, labels = (draw_degenerate_column(rng, row_count) for _ in range(4))
        groups = pd.factorize(labels if rng.random() < 0.3 else np.arange(row_count) % 7)[0]
        if rng.random() < 0.4 or groups.max() == 0:
            groups = None
        yield estimate * ratio, estimate, pd.Series(dates), groups


def test_size_dependence_degenerate_data():
    bounds = []
    for actual, estimate, _, groups in generate_datasets():
        result = mmre.size_dependence(actual=actual, estimate=estimate, groups=groups)
        assert not result.ratio.low > result.ratio.value
        assert not result.ratio.high < result.ratio.value
        assert result.small_mean >= 0
        assert result.large_mean >= 0
        bounds.append([result.ratio.low, result.ratio.high])
    assert np.isfinite(bounds).all(axis=1).any()


def test_compute_time_trend_degenerate_data():
    bounds = []
    for actual, estimate, dates, groups in generate_datasets():
        trend = compute_time_trend(actual, estimate, dates, groups)
        assert trend.periods["rows"].sum() == len(actual)
        assert not trend.bias_change.low > trend.bias_change.value
        assert not trend.bias_change.high < trend.bias_change.value
        assert (trend.error in ("rises", "falls")) == (0 not in trend.error_change)
        bounds.append([trend.bias_change.low, trend.bias_change.high])
    assert np.isfinite(bounds).all(axis=1).any()


def test_safe_multipliers_increase_with_level_on_degenerate_data():
    for actual, estimate, dates, _ in generate_datasets():
        table = mmre.safe_multipliers(actual=actual, estimate=estimate, dates=dates).table
        multipliers = table.loc["all", "multiplier"]
        assert multipliers.index.tolist() == [0.5, 0.8, 0.9]
        if len(actual) < 10:
            assert multipliers.isna().all()
        else:
            assert np.isfinite(multipliers).all()
            assert multipliers.is_monotonic_increasing


def test_ratio_with_open_is_at_least_booked_ratio_on_degenerate_data():
    bounds = []
    for actual, estimate, _, _ in generate_datasets():
        is_open = np.arange(len(actual)) % 3 == 0
        result = ratio_with_open(
            actual=actual[~is_open],
            estimate=estimate[~is_open],
            booked=actual[is_open],
            open_estimate=estimate[is_open],
        )
        interval = result.total_ratio
        assert result.at_least * (1 - 1e-9) <= interval.value < np.inf
        assert not interval.low > interval.value
        assert not interval.high < interval.value
        bounds.append([interval.low, interval.high])
    assert np.isfinite(bounds).all(axis=1).any()


def test_compute_bias_degenerate_data():
    lower_bounds = []
    for actual, estimate, labels, groups in generate_datasets():
        for table in (
            compute_bias_by_label(actual, estimate, labels, groups),
            compute_bias_by_estimate_bin(actual, estimate),
        ):
            assert table["actual"].sum() == pytest.approx(actual.sum())
            assert not (table["low"] > table["total_ratio"]).any()
            lower_bounds.extend(table["low"])
    assert np.isfinite(lower_bounds).any()


def test_compute_effort_by_story_points_degenerate_data():
    for actual, points, _, groups in generate_datasets():
        table = compute_effort_by_story_points(actual, points, groups)
        if len(np.unique(points)) > 20:
            assert table is None
        else:
            assert table["rows"].sum() == len(actual)


def test_compute_range_coverage_degenerate_data():
    for actual, estimate, _, groups in generate_datasets():
        coverage = compute_range_coverage(actual, estimate / 2, estimate, groups).held
        assert coverage.low <= coverage.value <= coverage.high


def test_predict_holdout_degenerate_data():
    for actual, size, dates, groups in generate_datasets():
        if len(actual) > 3 and np.ptp(size):
            holdout = predict_holdout(mmre.fit_loglinear(actual=actual, size=size), dates, groups)
            assert np.isfinite(holdout.predicted).any()
            assert not np.isinf(holdout.predicted).any()
            assert not (holdout.predicted <= 0).any()
