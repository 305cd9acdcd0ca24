"""Least squares: one fit's coefficient table, and simple regressions vectorized over samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mmre.statistics.inputs import ROUNDING_TOLERANCE, FloatArray


@dataclass(frozen=True)
class Regression:
    """A wrapper around the statsmodels `results` object of a least-squares fit."""

    results: Any

    @property
    def table(self) -> pd.DataFrame:
        """The columns `coef`, `se`, `t` and `p`, with a row for the constant and each predictor."""
        fit = self.results
        with np.errstate(divide="ignore", invalid="ignore"):
            columns = {"coef": fit.params, "se": fit.bse, "t": fit.tvalues, "p": fit.pvalues}
        return pd.DataFrame(columns)


def subtract_mean(values: FloatArray) -> FloatArray:
    """Centre `values` along the last axis."""
    return values - values.mean(axis=-1, keepdims=True)


def compute_linear_residuals(x: FloatArray, y: FloatArray) -> FloatArray:
    """Compute the residuals of `y` regressed on `x` with an intercept, along the last axis."""
    x = subtract_mean(x)
    y = subtract_mean(y)
    slope = np.vecdot(x, y) / np.vecdot(x, x)
    return y - x * slope[..., None]


def _has_variation(values: FloatArray) -> Any:
    """Return whether the range of `values` exceeds rounding error, along the last axis."""
    return np.ptp(values, axis=-1) > ROUNDING_TOLERANCE * np.abs(values).max(axis=-1)


def compute_slope_t(x: FloatArray, y: FloatArray) -> Any:
    """Compute the t statistic of the slope of `y` regressed on `x`.

    Parameters
    ----------
    x, y : arrays of shape (..., n_rows)

    Returns
    -------
    array of shape (...)
        NaN where `x` or `y` is constant.
    """
    is_defined = _has_variation(x) & _has_variation(y)
    x = subtract_mean(x)
    y = subtract_mean(y)
    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = np.vecdot(x, y) / np.sqrt(np.vecdot(x, x) * np.vecdot(y, y))
        unexplained_share = (1 - correlation * correlation).clip(min=0)
        t_statistic = correlation * np.sqrt((x.shape[-1] - 2) / unexplained_share)
    return np.where(is_defined, t_statistic, np.nan)
