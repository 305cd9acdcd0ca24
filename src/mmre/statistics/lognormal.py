"""Closed forms for lognormal effort: its mode, median and mean, and the expected MRE."""

from typing import Any

import numpy as np
from scipy.special import ndtr

# Each point of a lognormal distribution is exp(μ + coefficient × σ²).
LOGNORMAL_POINT_COEFFICIENTS = {"mode": -1.0, "median": 0.0, "mean": 0.5}


def lognormal_points(mu: Any, sigma: Any) -> dict[str, Any]:
    """Compute the mode, median and mean of lognormal effort.

    Parameters
    ----------
    mu, sigma : float or array
        The mean and the standard deviation of log effort.

    Returns
    -------
    dict
        "mode", "median" and "mean", each with the broadcast shape of the arguments.
    """
    return {
        point: np.exp(mu + coefficient * sigma**2)
        for point, coefficient in LOGNORMAL_POINT_COEFFICIENTS.items()
    }


def compute_lognormal_parameters(mean: Any, standard_deviation: Any) -> tuple[Any, Any]:
    """Return μ and σ of the lognormal distribution with this `mean` and `standard_deviation`."""
    log_variance = np.log1p((standard_deviation / mean) ** 2)
    return np.log(mean) - log_variance / 2, np.sqrt(log_variance)


def expected_mre(estimate: Any, mu: Any, sigma: Any) -> Any:
    """Compute the expected MRE of an estimate of lognormal effort, in closed form.

    Parameters
    ----------
    estimate : float or array
        The estimate, above zero.
    mu, sigma : float or array
        The mean and the standard deviation of log effort.

    Returns
    -------
    float or array
        E[|effort - estimate| / effort], with the broadcast shape of the arguments.
    """
    z = (np.log(estimate) - mu) / sigma
    return estimate * np.exp(sigma**2 / 2 - mu) * (2 * ndtr(z + sigma) - 1) - (2 * ndtr(z) - 1)
