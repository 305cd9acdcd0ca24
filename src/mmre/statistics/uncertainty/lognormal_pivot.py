"""Pivotal draws of each measure, assuming that estimates and actuals are jointly lognormal.

The model's parameters are drawn from their pivotal distributions, and each measure is a closed-form
function of them. The quantiles of the results form a generalised confidence interval, such as
Krishnamoorthy and Mathew (2003) give for a lognormal mean.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr

from mmre.statistics.inputs import ROUNDING_TOLERANCE, FloatArray, IntArray
from mmre.statistics.uncertainty.sampling_design import (
    SamplingDesign,
    compute_effective_group_count,
)

_DRAW_COUNT = 2000


@dataclass(frozen=True)
class ParameterDraws:
    """The parameters of the model. Each is a scalar or an array of shape (n_draws,).

    ln(estimate) is normal, and ln(actual / estimate) is linear in it, plus normal noise.

    Attributes
    ----------
    size_mean, size_variance
        The mean and variance of ln(estimate).
    mu
        The mean of ln(actual / estimate).
    slope, noise_variance
        The slope and residual variance of ln(actual / estimate) regressed on ln(estimate).
    """

    size_mean: Any
    size_variance: Any
    mu: Any
    slope: Any
    noise_variance: Any


def draw_lognormal_parameters(
    log_estimates: FloatArray, log_ratios: FloatArray, sampling_design: SamplingDesign, seed: int
) -> ParameterDraws:
    """Draw the model's parameters from their pivotal distributions, given the data.

    Parameters
    ----------
    log_estimates, log_ratios : arrays of shape (n_rows,)
        ln(estimate) and ln(actual / estimate).
    sampling_design
        The source of the row weights and the project count.
    seed
        The random seed.

    Returns
    -------
    ParameterDraws
        `_DRAW_COUNT` draws. The slope is 0 if the estimates are constant.
    """
    project_count = sampling_design.project_count
    weights = sampling_design.weights
    scatter = project_count * np.cov(log_estimates, log_ratios, aweights=weights, ddof=0)
    estimates_vary = scatter[0, 0] > ROUNDING_TOLERANCE
    slope = scatter[0, 1] / scatter[0, 0] if estimates_vary else 0
    residual_sum_of_squares = max(scatter[1, 1] - slope * scatter[0, 1], ROUNDING_TOLERANCE**2)

    rng = np.random.default_rng([seed, 2])
    z = rng.standard_normal((3, _DRAW_COUNT))
    size_variance = scatter[0, 0] / rng.chisquare(project_count - 1, _DRAW_COUNT)
    noise_variance = residual_sum_of_squares / rng.chisquare(project_count - 2, _DRAW_COUNT)
    slopes = slope + z[0] * np.sqrt(noise_variance / scatter[0, 0]) if estimates_vary else 0
    size_shift = z[1] * np.sqrt(size_variance / project_count)
    ratio_shift = slopes * size_shift + z[2] * np.sqrt(noise_variance / project_count)
    return ParameterDraws(
        size_mean=np.average(log_estimates, weights=weights) + size_shift,
        size_variance=size_variance,
        mu=np.average(log_ratios, weights=weights) + ratio_shift,
        slope=slopes,
        noise_variance=noise_variance,
    )


def draw_random_effects_parameters(
    log_ratios: FloatArray, groups: IntArray, seed: int
) -> tuple[ParameterDraws, ParameterDraws]:
    """Fit a model with a normal random bias per group, and draw parameters for other groups.

    With few groups, the between-group variance is very uncertain. Every estimate is fixed at 1, so
    only the ratio of a statistic under the two results is meaningful.

    Parameters
    ----------
    log_ratios : array of shape (n_rows,)
        ln(actual / estimate).
    groups : array of shape (n_rows,)
        Group codes from zero.
    seed
        The random seed.

    Returns
    -------
    fitted : ParameterDraws
        The scalar parameters of the observed groups.
    draws : ParameterDraws
        `_DRAW_COUNT` draws of the parameters of the population of groups.
    """
    group_sizes = np.bincount(groups)
    group_means = np.bincount(groups, log_ratios) / group_sizes
    mu = log_ratios.mean()
    between_variance = np.average((group_means - mu) ** 2, weights=group_sizes)
    total_variance = max(log_ratios.var(), ROUNDING_TOLERANCE**2)
    within_variance = max(total_variance - between_variance, ROUNDING_TOLERANCE**2)
    group_count = compute_effective_group_count(group_sizes)

    rng = np.random.default_rng([seed, 3])
    between_draws = between_variance * group_count / rng.chisquare(group_count - 1, _DRAW_COUNT)
    mu_draws = mu + rng.standard_normal(_DRAW_COUNT) * np.sqrt(between_draws / group_count)
    fitted = ParameterDraws(
        size_mean=0, size_variance=0, mu=mu, slope=0, noise_variance=total_variance
    )
    draws = ParameterDraws(
        size_mean=0,
        size_variance=0,
        mu=mu_draws,
        slope=0,
        noise_variance=within_variance + between_draws,
    )
    return fitted, draws


def _compute_mean_absolute_difference(x_mean: Any, y_mean: Any, sigma: Any) -> Any:
    """Compute E|X - Y| for jointly lognormal X and Y. `sigma` is the SD of ln(X / Y)."""
    z = np.log(x_mean / y_mean) / sigma
    return x_mean * (2 * ndtr(z + sigma / 2) - 1) - y_mean * (2 * ndtr(z - sigma / 2) - 1)


def compute_population_statistics(parameters: ParameterDraws) -> dict[str, Any]:
    """Compute the population value of each tail-sensitive statistic, in closed form.

    Returns
    -------
    dict
        "mmre", "mmer", "mbre", "mae", "rmse", "sa" and "best_multiplier", each with one value per
        draw of `parameters`.
    """
    mu = parameters.mu
    variance = parameters.noise_variance + parameters.slope**2 * parameters.size_variance
    sigma = np.sqrt(variance)
    # E[actual / estimate] and E[estimate / actual].
    mean_ratio = np.exp(variance / 2 + mu)
    mean_inverse_ratio = np.exp(variance / 2 - mu)
    mbre = mean_ratio * ndtr(sigma + mu / sigma) + mean_inverse_ratio * ndtr(sigma - mu / sigma) - 1

    log_covariance = (1 + parameters.slope) * parameters.size_variance
    log_actual_variance = parameters.noise_variance + (1 + parameters.slope) * log_covariance
    mean_estimate = np.exp(parameters.size_mean + parameters.size_variance / 2)
    mean_actual = np.exp(parameters.size_mean + mu + log_actual_variance / 2)
    mae = _compute_mean_absolute_difference(mean_actual, mean_estimate, sigma)
    guessing_mae = _compute_mean_absolute_difference(
        mean_actual, mean_actual, np.sqrt(2 * log_actual_variance)
    )
    mean_squared_error = (
        mean_actual**2 * np.exp(log_actual_variance)
        + mean_estimate**2 * np.exp(parameters.size_variance)
        - 2 * mean_actual * mean_estimate * np.exp(log_covariance)
    )
    return {
        "mmre": _compute_mean_absolute_difference(mean_inverse_ratio, 1, sigma),
        "mmer": _compute_mean_absolute_difference(mean_ratio, 1, sigma),
        "mbre": mbre,
        "mae": mae,
        "rmse": np.sqrt(np.maximum(mean_squared_error, 0)),
        "sa": 1 - mae / guessing_mae,
        "best_multiplier": np.exp(mu - variance),
    }
