"""The size test: its false positive rate, power, robustness and agreement with other libraries."""

from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import mmre
from mmre.statistics.power import our_record, paper_alarms, simulate
from mmre.statistics.size.size_verdicts import run_size_tests

SIGNIFICANT_VERDICTS = ["rises", "falls", "uneven"]
# The standard deviation of the log error, as a function of the standardized ln(estimate).
NON_MONOTONIC_SIGMA_FUNCTIONS = {
    "quadratic": lambda z: 0.12 * (1 + 3 * np.minimum(z**2 / 1.28**2, 2)),
    "high in outer deciles": lambda z: np.where(np.abs(z) > 1.28, 0.48, 0.12),
    "high in middle third": lambda z: np.where(np.abs(z) < 0.43, 0.48, 0.12),
    "alternating": lambda z: np.where(np.cos(4.5 * z) > 0, 0.48, 0.12),
}


def simulate_verdicts(sigma_function, row_count, outlier_rank=None, sample_count=200):
    """Return the verdicts on simulated samples whose ln(estimate) is standard normal.

    The log error has standard deviation `sigma_function(ln(estimate))`. If `outlier_rank` is given,
    the row whose estimate has that rank gets a log error of -11.
    """
    log_estimates, noise = np.random.default_rng(0).standard_normal((2, sample_count, row_count))
    log_estimates.sort(axis=1)
    log_errors = sigma_function(log_estimates) * noise
    if outlier_rank is not None:
        log_errors[:, outlier_rank] = -11
    errors = np.abs(1 - np.exp(-log_errors))
    return run_size_tests(errors, log_errors, log_estimates).verdict


@pytest.mark.parametrize("row_count", [20, 50, 200])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tails": 3},
        {"tails": 3, "fitted": False},
        {"ties": 0.4, "fitted": False},
        {"groups": 5},
        {"groups": 15, "fitted": False},
    ],
)
def test_run_size_tests_false_positive_rate(row_count, options):
    assert our_record(simulate(row_count, samples=4000, **options))["alarm"] <= 0.06


@pytest.mark.parametrize("spread_ratio", [2, 1 / 2])
@pytest.mark.parametrize(("row_count", "fitted"), [(85, True), (100, False)])
def test_run_size_tests_power_exceeds_paper_tests(spread_ratio, row_count, fitted):
    samples = simulate(row_count, spread_ratio=spread_ratio, fitted=fitted, samples=4000)
    rates = our_record(samples)
    assert rates["alarm"] >= 0.8
    assert max(paper_alarms(samples).values()) < 0.8
    assert rates["covered"] >= 0.93


def test_size_dependence_matches_vectorized_simulation():
    samples = simulate(60, spread_ratio=2, samples=50)
    verdicts = [
        mmre.size_dependence(actual=actual, estimate=estimate).verdict
        for actual, estimate in zip(samples.actual, samples.estimate, strict=True)
    ]
    assert our_record(samples)["alarm"] == np.isin(verdicts, SIGNIFICANT_VERDICTS).mean()


def test_size_dependence_matches_statsmodels_and_scipy(simulate_estimates):
    data = simulate_estimates(5000, sigma=0.3)
    errors = mmre.mre(**data)
    log_estimates = np.log(data["estimate"])
    log_errors = np.log(data["actual"] / data["estimate"])
    gamma = sm.families.Gamma(sm.families.links.Log())
    glm = sm.GLM(errors, sm.add_constant(log_estimates), gamma).fit(cov_type="HC1")
    slope_interval = np.array([glm.params[1], *glm.conf_int()[1]])
    ols = stats.linregress(data["estimate"], errors)
    park = stats.linregress(log_estimates, np.log(log_errors**2))

    result = mmre.size_dependence(**data)

    log_ratio = np.log([result.ratio.value, result.ratio.low, result.ratio.high])
    expected_log_ratio = slope_interval * np.log(result.large / result.small)
    assert log_ratio == pytest.approx(expected_log_ratio, abs=0.003)
    assert result.ols_t == pytest.approx(ols.slope / ols.stderr)
    assert result.park_t == pytest.approx(park.slope / park.stderr)
    assert result.verdict == "flat"


def test_size_dependence_detects_size_dependent_bias(simulate_estimates):
    data = simulate_estimates(400)
    data["actual"] *= (data["estimate"] / 20) ** -0.5
    assert mmre.size_dependence(**data).verdict == "rises"


@pytest.mark.parametrize("row_count", [9, 25])
def test_size_dependence_small_sample_is_undecided(row_count, simulate_estimates):
    assert mmre.size_dependence(**simulate_estimates(row_count)).verdict == "undecided"


@pytest.mark.parametrize("estimate", [np.arange(1.0, 41), np.ones(40)], ids=["exact", "constant"])
def test_size_dependence_degenerate_estimates_are_undecided(estimate):
    assert mmre.size_dependence(actual=np.arange(1.0, 41), estimate=estimate).verdict == "undecided"


def test_size_dependence_constant_mre_is_flat():
    estimate = np.arange(1.0, 41)
    assert mmre.size_dependence(actual=1.3 * estimate, estimate=estimate).verdict == "flat"


def test_size_dependence_is_invariant_to_unit_and_order(simulate_estimates):
    data = simulate_estimates(50)
    transformed = {name: 3600 * values[::-1] for name, values in data.items()}
    expected = mmre.size_dependence(**data).ratio
    assert vars(mmre.size_dependence(**transformed).ratio) == pytest.approx(vars(expected))


@pytest.mark.parametrize("dataset_name", ["sip", "cesaw"])
def test_size_dependence_rises_on_public_tasks(dataset_name, public_paths):
    projects = mmre.load(dataset_name)
    data = {"actual": projects.actual, "estimate": projects.estimates.iloc[:, 0]}
    assert mmre.size_dependence(**data).verdict == "rises"
    assert mmre.size_dependence(**data, groups=projects.groups).verdict == "rises"


@pytest.mark.parametrize("shape", NON_MONOTONIC_SIGMA_FUNCTIONS)
def test_run_size_tests_non_monotonic_error_is_uneven(shape):
    sigma_function = NON_MONOTONIC_SIGMA_FUNCTIONS[shape]
    assert np.mean(simulate_verdicts(sigma_function, 100) == "flat") <= 0.05
    assert np.mean(simulate_verdicts(sigma_function, 300) == "flat") <= 0.05
    assert np.mean(simulate_verdicts(sigma_function, 1000) == "uneven") >= 0.9


def test_run_size_tests_constant_variance_is_flat():
    assert np.mean(simulate_verdicts(lambda z: 0.5, 1000) == "flat") >= 0.97


def test_run_size_tests_step_in_top_quintile_rises():
    verdicts = simulate_verdicts(lambda z: np.where(z > 0.84, 0.48, 0.12), 1000)
    assert np.mean(verdicts == "rises") >= 0.97


@pytest.mark.parametrize("outlier_rank", [0, 50, 99])
@pytest.mark.parametrize(("expected", "slope"), [("rises", 0.5), ("falls", -0.5)])
def test_run_size_tests_outlier_cannot_reverse_verdict(outlier_rank, expected, slope):
    verdicts = simulate_verdicts(lambda z: 0.3 * np.exp(slope * z), 100, outlier_rank)
    assert set(verdicts) <= {expected, "undecided"}
    assert np.mean(verdicts == expected) >= 0.9


@pytest.mark.parametrize("outlier_rank", [0, 99])
def test_run_size_tests_false_positive_rate_with_outlier(outlier_rank):
    verdicts = simulate_verdicts(lambda z: 0.3, 100, outlier_rank, sample_count=1000)
    assert np.isin(verdicts, SIGNIFICANT_VERDICTS).mean() <= 0.07


@pytest.mark.parametrize("typo_factor", [1000, 1 / 1000])
def test_size_dependence_mistyped_estimate_is_undecided(typo_factor, simulate_estimates):
    verdicts = []
    for seed in range(100):
        data = simulate_estimates(30, sigma=0.3, seed=seed)
        data["estimate"][0] *= typo_factor
        verdicts.append(mmre.size_dependence(**data).verdict)
    assert verdicts.count("undecided") >= 93


def test_size_dependence_rises_despite_one_second_actual():
    projects = mmre.load(Path(__file__).parent / "samples" / "size-one-second-timer.csv")
    result = mmre.size_dependence(actual=projects.actual, estimate=projects.estimates.iloc[:, 0])
    assert result.verdict == "rises"


def test_size_dependence_reports_influential_row(simulate_estimates):
    data = simulate_estimates(400, sigma=0.2)
    assert mmre.size_dependence(**data).verdict == "flat"
    outlier_index = data["estimate"].argmax()
    data["actual"][outlier_index] /= 1e5
    result = mmre.size_dependence(**data)
    assert (result.verdict, result.hinges_on) == ("undecided", outlier_index)


def test_size_dependence_bin_means_match_hand_arithmetic():
    estimate = np.repeat([1.0, 2, 4], 15)
    actual = estimate / np.repeat([1.1, 1.2, 1.4], 15)
    result = mmre.size_dependence(actual=actual, estimate=estimate)
    assert (result.small_mean, result.large_mean) == pytest.approx((0.1, 0.4))
    table = result.to_frame()
    assert table["estimate"].tolist() == pytest.approx([1, 2, 4])
    for column in ("mean", "median", "fitted"):
        assert table[column].tolist() == pytest.approx([0.1, 0.2, 0.4])


def test_size_dependence_is_invariant_to_repeats_and_strata(simulate_estimates):
    data = simulate_estimates(60)
    expected = vars(mmre.size_dependence(**data).ratio)
    repeated_data = {name: np.tile(values, 10) for name, values in data.items()}
    with_repeats = mmre.size_dependence(**repeated_data, groups=np.tile(np.arange(60), 10))
    with_strata = mmre.size_dependence(**data, groups=np.arange(60) % 2)
    assert vars(with_repeats.ratio) == pytest.approx(expected)
    assert vars(with_strata.ratio) == expected


def test_size_dependence_p_value_agrees_with_interval(simulate_estimates):
    results = [mmre.size_dependence(**simulate_estimates(30, seed=seed)) for seed in range(200)]
    is_significant = [result.p_value < 0.05 for result in results]
    assert is_significant == [1 not in result.ratio for result in results]
    assert any(is_significant)
