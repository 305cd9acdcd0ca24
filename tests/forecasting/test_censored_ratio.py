import numpy as np
import pytest
from scipy import stats

from mmre.forecasting.censored_ratio import ratio_with_open


def snapshot(rng, rows, median=8, slope=0.0):
    """Tasks start evenly over 90 units of time. The estimates' total is the expected total."""
    size = rng.standard_normal(rows)
    estimate = median * np.exp(size)
    bias = slope * size - ((1 + slope) ** 2 - 1) / 2
    actual = estimate * rng.lognormal(bias - 0.8**2 / 2, 0.8)
    elapsed = rng.uniform(0, 90, rows)
    done = actual <= elapsed
    return {
        "actual": actual[done],
        "estimate": estimate[done],
        "booked": elapsed[~done],
        "open_estimate": estimate[~done],
    }


@pytest.mark.parametrize("setting", [{}, {"median": 30}, {"slope": 0.2}, {"slope": -0.2}])
def test_the_true_ratio_is_recovered_where_finished_tasks_flatter(setting):
    rng = np.random.default_rng(0)
    worlds = [snapshot(rng, 1000, **setting) for _ in range(100)]
    ratios = [ratio_with_open(**world).total_ratio for world in worlds]
    assert np.mean([world["actual"].sum() / world["estimate"].sum() for world in worlds]) < 0.86
    assert np.mean([ratio.value for ratio in ratios]) == pytest.approx(1, abs=0.03)
    assert np.mean([1 in ratio for ratio in ratios]) >= 0.9


def test_the_interval_allows_for_tasks_too_long_to_have_finished():
    """The largest tasks overrun most, but take longer than the history, so none is seen to."""
    rng = np.random.default_rng(0)
    sizes = np.repeat([2.0, 5, 10, 20, 80], [600, 600, 500, 250, 50])
    means = sizes * np.where(sizes == 80, 1.6, 1.2)
    held = []
    for _ in range(40):
        actual = means * rng.lognormal(-(0.3**2) / 2, 0.3, len(sizes))
        elapsed = rng.uniform(0, 90, len(sizes))
        done = actual <= elapsed
        found = ratio_with_open(
            actual=actual[done],
            estimate=sizes[done],
            booked=elapsed[~done],
            open_estimate=sizes[~done],
        )
        held.append(means.sum() / sizes.sum() in found.total_ratio)
    assert np.mean(held) >= 0.9


def test_a_history_shorter_than_its_longer_tasks_is_not_too_low():
    rng = np.random.default_rng(0)
    ratios = []
    for _ in range(40):
        actual = rng.lognormal(-(0.8**2) / 2, 0.8, 300)
        elapsed = rng.uniform(0, 1.5, 300)
        done = actual <= elapsed
        found = ratio_with_open(
            actual=actual[done],
            estimate=np.ones(done.sum()),
            booked=elapsed[~done],
            open_estimate=np.ones((~done).sum()),
        )
        ratios.append(found.total_ratio.value)
    assert np.mean(ratios) == pytest.approx(1, abs=0.05)


def test_against_scipys_kaplan_meier():
    actual = np.array([1.0, 2, 3, 5, 8, 13, 21])
    booked = np.array([1.5, 4, 4.5, 10])
    curve = stats.ecdf(stats.CensoredData(actual, right=booked)).cdf
    expected = curve.quantiles @ np.diff(curve.probabilities, prepend=0)
    found = ratio_with_open(actual=actual, estimate=[1] * 7, booked=booked, open_estimate=[1] * 4)
    assert found.total_ratio.value == pytest.approx(expected)
    assert found.at_least == pytest.approx(73 / 11)


def test_a_task_past_every_finished_one_is_expected_to_take_longer_still():
    finished = {"actual": np.linspace(0.5, 1.5, 20), "estimate": np.ones(20)}
    found = ratio_with_open(**finished, booked=[6], open_estimate=[1])
    assert pytest.approx(found.at_least) == 26 / 21
    assert found.at_least < found.total_ratio.value < 30 / 21


def test_tasks_with_nothing_booked_or_no_estimate_are_left_out():
    finished = {"actual": [1, 4], "estimate": [1, 1]}
    assert ratio_with_open(**finished, booked=[0, 3], open_estimate=[5, np.nan]) is None
    found = ratio_with_open(**finished, booked=[0, 3, 2], open_estimate=[5, np.nan, 1])
    assert (found.started, found.left_out) == (1, 2)
    assert found.total_ratio.value == pytest.approx(3)


def test_exact_estimates_stay_exact():
    found = ratio_with_open(actual=[2] * 40, estimate=[2] * 40, booked=[1, 2], open_estimate=[2, 2])
    assert found.total_ratio.value == pytest.approx(1)


def test_groups_that_differ_widen_the_interval():
    world = snapshot(np.random.default_rng(0), 1000)
    groups = np.arange(len(world["actual"])) % 8
    world["actual"] *= 1.3**groups
    labels = {"groups": groups, "open_groups": np.arange(len(world["booked"])) % 8}
    grouped = ratio_with_open(**world, **labels).total_ratio
    assert grouped.low < 0.9 * ratio_with_open(**world).total_ratio.low


def test_a_timer_stopped_at_once_does_not_lengthen_the_open_tasks():
    rng = np.random.default_rng(0)
    estimate = rng.lognormal(0, 1, 40)
    actual = estimate * rng.lognormal(0, 0.3, 40)
    others = {"estimate": estimate, "booked": [10, 12], "open_estimate": [4, 5]}
    clean = ratio_with_open(actual=actual, **others).total_ratio.value
    actual[estimate.argmin()] = 1e-6
    assert ratio_with_open(actual=actual, **others).total_ratio.value == pytest.approx(clean, 0.1)
