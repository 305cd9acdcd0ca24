import numpy as np
import pytest

import mmre

# Samplers of actual / estimate, each from a distribution whose mode is 1.
UNIT_MODE_SAMPLERS = {
    "lognormal": lambda rng, n: rng.lognormal(0.6**2, 0.6, n),
    "33% ties": lambda rng, n: np.where(rng.random(n) < 1 / 3, 1, rng.lognormal(0, 1.2, n)),
    "6% ties": lambda rng, n: np.where(rng.random(n) < 0.06, 1, rng.lognormal(0, 0.6, n)),
    "gamma(3)": lambda rng, n: rng.gamma(3, 1 / 2, n),
    "gamma(10)": lambda rng, n: rng.gamma(10, 1 / 9, n),
    "triangular": lambda rng, n: rng.triangular(0.5, 1, 4, n),
    "PERT": lambda rng, n: 0.7 + 2 * rng.beta(1.6, 4.4, n),
    "log-Laplace": lambda rng, n: np.exp(rng.laplace(0, 0.4, n)),
}


def simulate_aims(sample_ratios, row_count, run_count=50):
    """Run `mmre.aims` on `run_count` samples from `sample_ratios`, with every estimate 1."""
    rng = np.random.default_rng(row_count)
    return [
        mmre.aims(actual=sample_ratios(rng, row_count), estimate=np.ones(row_count), resamples=199)
        for _ in range(run_count)
    ]


def simulate_rounded_aims(mu, run_count=30):
    """Run `mmre.aims` on lognormal(mu, 0.6) ratios, with all efforts rounded to half hours."""
    rng = np.random.default_rng(0)
    shape = (run_count, 500)
    estimates = np.ceil(2 * rng.lognormal(2.5, 0.8, shape)) / 2
    actuals = np.maximum(np.round(2 * estimates * rng.lognormal(mu, 0.6, shape)) / 2, 0.5)
    return [
        mmre.aims(actual=actual, estimate=estimate, resamples=199)
        for actual, estimate in zip(actuals, estimates, strict=True)
    ]


@pytest.mark.parametrize("row_count", [50, 200, 500])
@pytest.mark.parametrize("distribution", UNIT_MODE_SAMPLERS)
def test_aims_mode_false_rejection_rate(distribution, row_count):
    results = simulate_aims(UNIT_MODE_SAMPLERS[distribution], row_count)
    assert np.mean(["mode" not in result.consistent_with for result in results]) <= 0.1


def test_aims_does_not_classify_rounded_medians_as_modes():
    results = simulate_rounded_aims(mu=0)
    assert np.mean([result.mode == "commonest" for result in results]) <= 0.1


def test_aims_does_not_reject_rounded_modes():
    results = simulate_rounded_aims(mu=0.6**2)
    assert np.mean(["mode" not in result.consistent_with for result in results]) <= 0.1


def test_aims_rejects_estimates_of_half_the_mode():
    results = simulate_aims(lambda rng, n: 2 * rng.triangular(0.8, 1, 2, n), 50)
    assert np.mean(["mode" not in result.consistent_with for result in results]) >= 0.9


def test_aims_mmre_rewards_lower_estimates_of_gamma_mode():
    (result,) = simulate_aims(UNIT_MODE_SAMPLERS["gamma(3)"], 5000, run_count=1)
    assert (result.mode, result.mmre_rewards) == ("cannot tell", "lower")


def test_aims_ties_are_most_frequent_in_sip(public_paths):
    sip = mmre.load("sip")
    result = mmre.aims(actual=sip.actual, estimate=sip.estimates.iloc[:, 0], groups=sip.groups)
    assert result.mode == "commonest"
    assert "mode" in result.consistent_with
