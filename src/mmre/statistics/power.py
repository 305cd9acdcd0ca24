"""Simulate projects with a known size trend, to measure each size test's power and error rate."""

from dataclasses import dataclass

import numpy as np

from mmre.statistics.inputs import FloatArray, IntArray
from mmre.statistics.lognormal import expected_mre
from mmre.statistics.measures import compute_relative_error
from mmre.statistics.size.paper_tests import CRITICAL_T, compute_ols_t, compute_park_t
from mmre.statistics.size.regression import compute_linear_residuals
from mmre.statistics.size.size_verdicts import run_size_tests
from mmre.statistics.uncertainty.sampling_design import infer_sampling_design


@dataclass(frozen=True)
class SimulatedSamples:
    """Simulated data sets of equal size.

    Attributes
    ----------
    size, actual, estimate : array of shape (n_samples, n_projects)
    groups : array of shape (n_projects,) or None
        Group codes, the same in every sample.
    true_ratio : float
        The expected MRE at the 90th percentile of size over that at the 10th. NaN if it has no
        closed form.
    """

    size: FloatArray
    actual: FloatArray
    estimate: FloatArray
    groups: IntArray | None
    true_ratio: float


def simulate(
    sizes: int | FloatArray,
    *,
    spread_ratio: float = 1,
    sigma: float = 0.5,
    tails: float | None = None,
    ties: float = 0,
    groups: int | None = None,
    fitted: bool = True,
    samples: int = 2000,
    seed: int | None = 0,
) -> SimulatedSamples:
    """Simulate data sets of projects whose median effort equals their size.

    Parameters
    ----------
    sizes : int or array of shape (n_projects,)
        Fixed project sizes, or the number of lognormal sizes (σ 0.8) to draw for each sample.
    spread_ratio : float
        The standard deviation of the log error at the 90th percentile of size, over that at the
        10th.
    sigma : float
        The standard deviation of the log error midway between those percentiles.
    tails : float, optional
        The degrees of freedom of Student's t errors. The errors are normal by default.
    ties : float
        The share of projects whose log error is exactly zero.
    groups : int, optional
        The number of groups, which differ at random in size, bias and spread.
    fitted : bool
        If true, the estimates come from a log-linear model fitted to each sample. Otherwise they
        are the true medians.
    samples : int
        The number of data sets.
    seed : int or None
        The random seed. None draws fresh entropy from the operating system, as in NumPy.

    Returns
    -------
    SimulatedSamples
    """
    rng = np.random.default_rng(seed)
    if isinstance(sizes, int):
        log_sizes = rng.normal(0, 0.8, (samples, sizes))
    else:
        log_sizes = np.tile(np.log(sizes), (samples, 1))
    shape = log_sizes.shape
    noise = rng.standard_normal(shape)
    if tails is not None:
        noise *= np.sqrt((tails - 2) / rng.chisquare(tails, shape))
    group_codes = None
    if groups is not None:
        # Real groups are unbalanced, so the last has several times as many rows as the first.
        row_positions = np.sqrt(np.arange(shape[1]) / shape[1])
        _, group_codes = np.unique((row_positions * groups).astype(int), return_inverse=True)
        group_effects = rng.standard_normal((3, samples, groups))
        size_effect, bias_effect, spread_effect = group_effects[..., group_codes]
        log_sizes = log_sizes + 0.8 * size_effect
        noise = noise * np.exp(0.3 * spread_effect) + 0.5 * bias_effect
    if ties:
        noise *= rng.random(shape) >= ties
    log_size_p10, log_size_p90 = np.quantile(log_sizes, [0.1, 0.9], axis=1, keepdims=True)
    normalized_sizes = (log_sizes - log_size_p10) / (log_size_p90 - log_size_p10)
    log_errors = sigma * spread_ratio ** (normalized_sizes - 0.5) * noise
    log_estimates = log_sizes
    if fitted:
        log_estimates = log_sizes + log_errors - compute_linear_residuals(log_sizes, log_errors)

    mre_at_p10, mre_at_p90 = expected_mre(1, 0, sigma * spread_ratio ** np.array([-0.5, 0.5]))
    has_closed_form = spread_ratio == 1 or (tails is None and groups is None)
    return SimulatedSamples(
        size=np.exp(log_sizes),
        actual=np.exp(log_sizes + log_errors),
        estimate=np.exp(log_estimates),
        groups=group_codes,
        true_ratio=mre_at_p90 / mre_at_p10 if has_closed_form else np.nan,
    )


def paper_alarms(simulated: SimulatedSamples) -> dict[str, float]:
    """Compute the rejection rates of the size tests of Stensrud et al. (2003).

    Parameters
    ----------
    simulated

    Returns
    -------
    dict
        For "OLS slope" and "Park", the share of samples with |t| above `CRITICAL_T`.
    """
    residuals = np.log(simulated.actual / simulated.estimate)
    t_statistics = {
        "OLS slope": compute_ols_t(simulated.actual, simulated.estimate),
        "Park": compute_park_t(residuals, simulated.size),
    }
    return {name: float(np.mean(np.abs(t) > CRITICAL_T)) for name, t in t_statistics.items()}


def our_record(simulated: SimulatedSamples) -> dict[str, float]:
    """Compute the outcome rates of the size test that `size_dependence` runs.

    Parameters
    ----------
    simulated

    Returns
    -------
    dict
        Shares of the samples. "alarm": the verdict is "rises", "falls" or "uneven". "flat": the
        verdict is "flat". "covered": the interval contains `samples.true_ratio`; NaN if that is.
    """
    errors = compute_relative_error(simulated.actual, simulated.estimate)
    log_estimates = np.log(simulated.estimate)
    log_ratios = np.log(simulated.actual) - log_estimates
    clusters = infer_sampling_design(simulated.actual[0], simulated.groups).clusters
    results = run_size_tests(errors, log_ratios, log_estimates, clusters)
    _, low, high = np.exp(results.log_ratio)
    verdicts = results.verdict
    is_outside = (simulated.true_ratio < low) | (simulated.true_ratio > high)
    return {
        "alarm": float(np.isin(verdicts, ["rises", "falls", "uneven"]).mean()),
        "flat": float(np.mean(verdicts == "flat")),
        "covered": float(np.mean(~is_outside)) if np.isfinite(simulated.true_ratio) else np.nan,
    }
