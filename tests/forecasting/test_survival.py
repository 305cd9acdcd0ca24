import numpy as np
import pytest
from scipy import stats

from mmre.forecasting.survival import kaplan_meier


def test_ties_and_weights_match_scipy_on_repeated_rows():
    rng = np.random.default_rng(0)
    values = rng.integers(1, 12, 60).astype(float)
    ended = (rng.random(60) < 0.6) | (values == values.max())
    weights = rng.integers(1, 4, 60)
    rows = stats.CensoredData.right_censored(values.repeat(weights), ~ended.repeat(weights))
    curve = kaplan_meier(values, ended, weights.astype(float))
    assert curve.ending.cumsum() == pytest.approx(stats.ecdf(rows).cdf.evaluate(curve.values))


def test_quantiles_and_means_match_hand_arithmetic():
    """The row at 2 hands its quarter to those at 3 and 5, which then hold three eighths each."""
    curve = kaplan_meier(np.array([5.0, 2, 1, 3]), np.array([True, False, True, True]), np.ones(4))
    assert curve.quantiles(np.array([0.2, 0.3, 0.6, 0.7, 1])).tolist() == [1, 3, 3, 5, 5]
    assert curve.means_onwards()[curve.places] == pytest.approx([5, 4, 3.25, 4])


def test_a_tiny_weight_is_not_lost_beside_a_huge_one():
    curve = kaplan_meier(np.array([1.0, 2]), np.array([True, True]), np.array([1e20, 1]))
    assert curve.means_onwards() == pytest.approx([1, 2])
