"""The two tests of Stensrud et al. (2003) for an association between MRE and size."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mmre.statistics.inputs import ROUNDING_TOLERANCE, FloatArray
from mmre.statistics.measures import compute_relative_error
from mmre.statistics.size.regression import compute_slope_t

# The paper calls a slope significant when the magnitude of its t statistic exceeds this.
CRITICAL_T = 2


@dataclass(frozen=True)
class PaperTests:
    """The t statistics of MRE regressed on the estimate, and of the paper's form of Park's test."""

    ols_t: float
    park_t: float


def compute_ols_t(actual: FloatArray, estimate: FloatArray) -> Any:
    """Compute the slope's t statistic for MRE regressed on `estimate`, along the last axis."""
    errors = compute_relative_error(actual, estimate)
    return compute_slope_t(estimate, np.where(errors > ROUNDING_TOLERANCE, errors, 0))


def compute_park_t(log_residuals: FloatArray, size: FloatArray) -> Any:
    """Compute the slope's t statistic for ln(log_residuals²) on ln(size), along the last axis."""
    return compute_slope_t(np.log(size), np.log(log_residuals**2))


def run_paper_tests(
    actual: FloatArray, estimate: FloatArray, size: FloatArray | None = None
) -> PaperTests:
    """Run both tests on one sample.

    Parameters
    ----------
    actual, estimate : arrays of shape (n_rows,)
    size : array of shape (n_rows,), optional
        The predictor of Park's test, if the model has exactly one size. The default is `estimate`.

    Returns
    -------
    PaperTests
        Park's test excludes rows with a zero residual, which has no logarithm. `park_t` is NaN if
        fewer than three rows remain.
    """
    size = estimate if size is None else size
    residuals = np.log(actual / estimate)
    is_nonzero = np.abs(residuals) > ROUNDING_TOLERANCE
    ols_t = float(compute_ols_t(actual, estimate))
    if is_nonzero.sum() < 3:
        return PaperTests(ols_t, np.nan)
    return PaperTests(ols_t, float(compute_park_t(residuals[is_nonzero], size[is_nonzero])))
