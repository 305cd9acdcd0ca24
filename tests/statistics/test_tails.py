"""Interval coverage on small samples, and the `rough` flag where coverage may be too low."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import mmre
from mmre.statistics.measures import MEASURES
from mmre.statistics.uncertainty.lognormal_pivot import (
    ParameterDraws,
    compute_population_statistics,
)
from mmre.statistics.uncertainty.tails import TailModel, is_plausibly_normal


def simulate_lognormal(row_count, sigma, seed):
    """Simulate standard lognormal estimates, and actuals whose log error has SD `sigma`."""
    rng = np.random.default_rng([row_count, seed])
    estimate = rng.lognormal(0, 1, row_count)
    return {"actual": estimate * rng.lognormal(0, sigma, row_count), "estimate": estimate}


def compute_true_statistics(log_error_variance):
    """Return the population values for standard lognormal estimates with an unbiased log error."""
    parameters = ParameterDraws(
        size_mean=0, size_variance=1, mu=0, slope=0, noise_variance=log_error_variance
    )
    total_ratio = np.exp(log_error_variance / 2)
    return compute_population_statistics(parameters) | {"total_ratio": total_ratio}


def compute_sample_statistics(actual, estimate):
    """Return every measure and the total ratio, without intervals."""
    values = {name: measure(actual, estimate) for name, measure in MEASURES.items()}
    return values | {"total_ratio": actual.sum() / estimate.sum()}


def compute_intervals(data, **options):
    """Return the interval of every measure and of the total ratio."""
    total_ratio = mmre.aims(**data, resamples=399, **options).total_ratio
    return {**mmre.score(**data, resamples=399, **options).measures, "total_ratio": total_ratio}


def compute_mean_widths(samples):
    """Return each statistic's interval width, averaged over `samples`."""
    widths = [
        {name: interval.high - interval.low for name, interval in compute_intervals(data).items()}
        for data in samples
    ]
    return pd.DataFrame(widths).mean()


def test_compute_population_statistics_matches_large_simulation():
    rng = np.random.default_rng(0)
    log_estimates = rng.normal(2, 0.5, 1_000_000)
    estimate = np.exp(log_estimates)
    noise = rng.normal(0, 0.4, len(estimate))
    actual = estimate * np.exp(0.2 - 0.3 * (log_estimates - 2) + noise)
    simulated = compute_sample_statistics(actual, estimate)
    simulated["best_multiplier"] = mmre.best_multiplier(actual=actual, estimate=estimate)

    exact = compute_population_statistics(
        ParameterDraws(size_mean=2, size_variance=0.5**2, mu=0.2, slope=-0.3, noise_variance=0.4**2)
    )

    assert exact == pytest.approx({name: simulated[name] for name in exact}, abs=0.002, rel=0.005)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_is_plausibly_normal_matches_scipy():
    samples = np.random.default_rng(0).gamma(20, size=(200, 100))
    scipy_results = [stats.anderson(sample) for sample in samples]
    expected = np.array([result.statistic < result.critical_values[2] for result in scipy_results])
    # Both outcomes must be common, or the agreement would be trivial.
    assert 0.5 < expected.mean() < 0.9
    assert np.mean([is_plausibly_normal(sample) for sample in samples] == expected) > 0.95


@pytest.mark.slow
@pytest.mark.parametrize(("row_count", "sigma"), [(30, 0.6), (30, 1.0), (100, 0.6), (100, 1.0)])
def test_score_and_aims_coverage_on_lognormal_projects(row_count, sigma):
    run_count = 400
    # A large sample approximates the statistics that have no closed form.
    true_values = compute_sample_statistics(**simulate_lognormal(400_000, sigma, 0))
    true_values |= compute_true_statistics(sigma**2)
    is_covered = []
    for seed in range(run_count):
        intervals = compute_intervals(simulate_lognormal(row_count, sigma, seed), seed=seed)
        is_covered.append({name: true_values[name] in intervals[name] for name in intervals})
    coverage = pd.DataFrame(is_covered).mean()
    # No measure may be below 93% by more than two Monte Carlo standard errors.
    assert coverage.min() >= 0.93 - 2 * np.sqrt(0.93 * 0.07 / run_count)
    assert coverage[["mmre", "mae", "rmse", "total_ratio"]].min() >= 0.93


@pytest.mark.parametrize("sigma", [0.6, 1.0])
def test_expand_interval_widening_is_bounded_at_100_projects(sigma, monkeypatch):
    samples = [simulate_lognormal(100, sigma, seed) for seed in range(60)]
    widths_with_model = compute_mean_widths(samples)
    monkeypatch.setattr(TailModel, "model_weight", 0)
    width_ratios = widths_with_model / compute_mean_widths(samples)
    assert width_ratios.drop("rmse").max() <= 1.5
    assert 1.2 < width_ratios["rmse"] <= 3


def test_expand_interval_is_negligible_on_large_gamma_sample(monkeypatch):
    rng = np.random.default_rng(0)
    estimate = rng.choice([1, 2, 3, 5, 8], 2000)
    samples = [{"actual": estimate * rng.gamma(3, 1 / 3, 2000), "estimate": estimate}]
    widths_with_model = compute_mean_widths(samples)
    monkeypatch.setattr(TailModel, "model_weight", 0)
    assert_allclose(widths_with_model / compute_mean_widths(samples), 1, atol=0.05)


def test_aims_total_ratio_is_robust_to_near_zero_actual():
    data = simulate_lognormal(30, 0.3, 0)
    before = mmre.aims(**data).total_ratio
    data["actual"][data["estimate"].argmin()] = 1e-5
    after = mmre.aims(**data).total_ratio
    assert after.high - after.low < 1.5 * (before.high - before.low)


def test_score_and_aims_coverage_with_eight_unequal_groups():
    true_values = compute_true_statistics(0.6**2)
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(8), [150, 80, 50, 40, 30, 20, 20, 10])
    names = ("mmre", "mae", "total_ratio")
    is_covered = []
    for _ in range(200):
        estimate = rng.lognormal(0, 1, len(groups))
        group_effects = np.sqrt(0.2) * rng.normal(size=8)[groups]
        noise = rng.normal(0, np.sqrt(0.8), len(groups))
        data = {"actual": estimate * np.exp(0.6 * (group_effects + noise)), "estimate": estimate}
        intervals = compute_intervals(data, groups=groups)
        is_covered.append([true_values[name] in intervals[name] for name in names])
    assert np.mean(is_covered, axis=0).min() >= 0.9


def test_score_coverage_with_five_biased_groups():
    true_values = compute_true_statistics(0.45**2 + 0.5**2)
    rng = np.random.default_rng(0)
    groups = np.arange(300) % 5
    names = ("mmre", "mmer", "mbre", "mae")
    is_covered = []
    for _ in range(200):
        estimate = rng.lognormal(0, 1, 300)
        group_biases = rng.normal(0, 0.45, 5)
        actual = estimate * rng.lognormal(group_biases[groups], 0.5)
        scores = mmre.score(actual=actual, estimate=estimate, groups=groups, resamples=299)
        is_covered.append([true_values[name] in scores[name] for name in names])
        assert "rmse" in scores.rough
    assert np.mean(is_covered, axis=0).min() >= 0.93


@pytest.mark.parametrize("dataset_name", ["sip", "cesaw"])
def test_score_mmre_is_covered_or_rough_on_30_public_tasks(dataset_name, public_paths):
    projects = mmre.load(dataset_name)
    actual = projects.actual.to_numpy()
    estimate = projects.estimates.iloc[:, 0].to_numpy()
    true_mmre = MEASURES["mmre"](actual, estimate)
    is_unflagged_miss = []
    for indices in np.random.default_rng(0).integers(len(actual), size=(100, 30)):
        scores = mmre.score(actual=actual[indices], estimate=estimate[indices], resamples=299)
        is_unflagged_miss.append(true_mmre not in scores["mmre"] and "mmre" not in scores.rough)
    assert np.mean(is_unflagged_miss) <= 0.05


def test_score_zero_pred25_matches_scipy_wilson_interval():
    pred25 = mmre.score(actual=np.arange(1, 31), estimate=np.arange(1, 31) * 2)["pred25"]
    expected = stats.binomtest(0, 30).proportion_ci(method="wilson")
    assert (pred25.low, pred25.high) == pytest.approx(expected)


def test_score_near_zero_actuals_make_mmre_rough_but_not_marl():
    data = simulate_lognormal(1000, 0.6, 0)
    assert mmre.score(**data).rough == ()
    data["actual"][:30] *= np.random.default_rng(0).uniform(0, 0.1, 30)
    rough = set(mmre.score(**data).rough)
    assert {"mmre", "mbre"} <= rough
    assert not rough & {"marl", "mdmre", "mmer", "pred25"}


def test_score_all_measures_are_rough_below_ten_projects():
    assert mmre.score(**simulate_lognormal(9, 0.6, 0)).rough == tuple(MEASURES)


@pytest.mark.parametrize("dataset_name", ["sip", "cesaw"])
def test_score_mmre_is_rough_on_public_tasks(dataset_name, public_paths):
    projects = mmre.load(dataset_name)
    estimate = projects.estimates.iloc[:, 0]
    assert "mmre" in mmre.score(actual=projects.actual, estimate=estimate, resamples=9).rough
