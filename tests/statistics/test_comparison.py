import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import mmre
from mmre.statistics.lognormal import lognormal_points


def simulate_estimators(sigmas, row_count=60, seed=0):
    """Simulate actuals, and for each name in `sigmas` an estimator with that lognormal noise."""
    rng = np.random.default_rng(seed)
    size = rng.lognormal(0, 1, row_count)
    estimates = {name: size * rng.lognormal(0, sigma, row_count) for name, sigma in sigmas.items()}
    return {"actual": size * rng.lognormal(0, 0.3, row_count), "estimates": estimates}


def test_compare_each_point_wins_by_its_measure(simulate_estimates):
    data = simulate_estimates(20_000)
    estimates = {
        point: data["estimate"] * factor for point, factor in lognormal_points(0, 0.6).items()
    }
    comparison = mmre.compare(actual=data["actual"], estimates=estimates, measure="rmse")
    assert [comparison.winners[name] for name in ("mmre", "marl", "rmse")] == list(estimates)
    assert (comparison.best, comparison.losers, comparison.tied) == ("mean", ("median", "mode"), ())
    assert comparison.depends_on_measure


@pytest.mark.parametrize(("primary_measure", "level"), [("marl", 0.95), ("mae", 0.995)])
def test_compare_paired_interval_matches_scipy_t_interval(
    primary_measure, level, simulate_estimates
):
    actual, first = simulate_estimates(2000, sigma=0.3).values()
    second = first * np.random.default_rng(1).lognormal(0, 0.1, 2000)
    loss_differences = np.abs(np.log(actual / first)) - np.abs(np.log(actual / second))
    expected = stats.ttest_1samp(loss_differences, 0).confidence_interval(level)
    comparison = mmre.compare(
        actual=actual, estimates={"a": first, "b": second}, measure=primary_measure
    )
    bounds = comparison.to_frame().loc[("a", "b", "marl"), ["low", "high"]].astype(float)
    assert_allclose(bounds, expected, atol=0.05 * np.ptp(expected))


def test_compare_power_with_four_estimators():
    sigmas = {"a": 0.6, "b": 0.3, "c": 0.6, "d": 0.6}
    datasets = [simulate_estimators(sigmas, seed=seed) for seed in range(100)]
    winners = [mmre.compare(**data, resamples=299).best for data in datasets]
    assert winners.count("b") >= 75
    assert set(winners) <= {"b", None}


def test_compare_false_positive_rate():
    datasets = [simulate_estimators({"a": 0.3, "b": 0.3}, seed=seed) for seed in range(300)]
    comparisons = [mmre.compare(**data, resamples=299) for data in datasets]
    assert np.mean([comparison.best is not None for comparison in comparisons]) <= 0.05
    assert np.mean([comparison.depends_on_measure for comparison in comparisons]) <= 0.01
    leader_sets = [set(comparison.leaders.values()) - {None} for comparison in comparisons]
    assert np.mean([len(leaders) > 1 for leaders in leader_sets]) > 0.5


def test_compare_rmse_false_positive_rate_with_heavy_tails():
    datasets = [simulate_estimators({"a": 0.6, "b": 0.6}, 30, seed) for seed in range(200)]
    winners = [mmre.compare(**data, measure="rmse", resamples=299).best for data in datasets]
    assert winners.count(None) >= 190


def test_compare_reports_tie_and_loser():
    comparison = mmre.compare(**simulate_estimators({"poor": 1.0, "a": 0.3, "b": 0.3}))
    assert comparison.best is None
    assert set(comparison.tied) == {"a", "b"}
    assert comparison.losers == ("poor",)


def test_compare_identical_estimators_have_no_leader(simulate_estimates):
    data = simulate_estimates(30)
    comparison = mmre.compare(
        actual=data["actual"], estimates=dict.fromkeys("ab", data["estimate"])
    )
    assert set(comparison.leaders.values()) == set(comparison.winners.values()) == {None}
    assert comparison.tied == ("a", "b")


def test_compare_estimator_cannot_win_by_undefined_measure():
    data = simulate_estimators({"linear": 0.01, "a": 0.5, "b": 1.5})
    data["estimates"]["linear"][0] = -0.01
    comparison = mmre.compare(**data)
    assert (comparison.best, comparison.losers, comparison.undefined) == ("a", ("b",), ("linear",))
    assert mmre.compare(**data, measure="mmre").best == "linear"
    del data["estimates"]["b"]
    comparison = mmre.compare(**data)
    assert (comparison.best, comparison.tied, comparison.undefined) == (None, ("a",), ("linear",))


@pytest.mark.parametrize("groups", [None, np.arange(60) % 3, np.arange(60) % 12])
def test_compare_scores_are_independent_of_other_estimators(groups):
    data = simulate_estimators({"a": 0.3, "b": 0.6, "c": 0.6})
    data["actual"] = np.ceil(data["actual"])
    data["estimates"]["b"][:5] = -1
    expected = mmre.score(actual=data["actual"], estimate=data["estimates"]["a"], groups=groups)
    assert mmre.compare(**data, groups=groups).scores["a"] == expected
    data["estimates"]["c"][10:30] = np.nan
    assert mmre.compare(**data, groups=groups).scores["a"] == expected


def test_compare_uses_shared_rows():
    estimates = {"a": [2, 2, 3, 16], "b": [None, 4, 4, 8], "c": [1, 2, 4, np.nan]}
    comparison = mmre.compare(actual=[1, 2, 4, 8], estimates=estimates, measure="mae")
    assert (comparison.shared_rows, comparison.same_rows) == (2, False)
    assert [scores.rows for scores in comparison.scores.values()] == [4, 3, 3]
    assert comparison.scores["a"]["mae"].value == 2.5
    assert comparison.shared_scores["a"]["mae"].value == 0.5
    assert comparison.to_frame().loc[("a", "b", "mae"), "value"] == -0.5


def test_compare_scores_estimators_with_no_shared_rows():
    estimates = {"a": [2, 2, None, None], "b": [None, None, 4, 4]}
    comparison = mmre.compare(actual=[1, 2, 4, 8], estimates=estimates, groups=list("xxyy"))
    assert (comparison.shared_rows, comparison.best, comparison.undefined) == (0, None, ("a", "b"))
    assert comparison.scores["b"]["mae"].value == 2
    assert comparison.to_frame()["value"].isna().all()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"estimates": {"a": [1, 2], "b": [1, np.inf]}}, r"estimates\['b'\].*inf"),
        ({"estimates": {"a": [1, 2], "b": [1, None]}}, r"estimates\['b'\].*2 values"),
        ({"measure": "mape"}, "measure.*mmre.*'mape'"),
    ],
)
def test_compare_rejects_invalid_arguments(overrides, message):
    arguments = {"actual": [1, 2], "estimates": {"a": [1, 2], "b": [2, 2]}} | overrides
    with pytest.raises(ValueError, match=message):
        mmre.compare(**arguments)
