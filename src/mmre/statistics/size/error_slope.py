"""Fit ``ln E[error] = a + b x`` by gamma quasi-likelihood, with a confidence interval for ``b``.

Arrays have shape (n_samples, n_rows), so that a simulation fits thousands of samples in one call.
"""

import numpy as np
from scipy.special import stdtr, stdtrit

from mmre.statistics.inputs import ROUNDING_TOLERANCE, FloatArray, IntArray
from mmre.statistics.uncertainty.sampling_design import compute_jackknife_variances

_CONVERGENCE_TOLERANCE = 1e-7
_MAX_ITERATIONS = 200
# The largest distance from the slope to one of its confidence limits.
_MAX_MARGIN = 30


def _solve_score_equations(
    x: FloatArray, errors: FloatArray, cap: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Solve for the slope and baseline by Newton's method.

    At the solution, `min(errors / expected errors, cap)` has mean 1 and no correlation with `x`.

    Parameters
    ----------
    x, errors, cap
        As for `ErrorSlopeFit`.

    Returns
    -------
    slope, baseline : arrays of shape (n_samples,)
        The expected error is `baseline * exp(slope * x)`.
    """
    slope = np.zeros(len(x))
    baseline = errors.mean(axis=1)
    x_variance = np.mean(x * x, axis=1)
    # The indices of the samples that have not converged. The inputs are filtered to these.
    active = np.arange(len(x))
    for _ in range(_MAX_ITERATIONS):
        scaled_errors = errors * np.exp(-slope[active, None] * x) / baseline[active, None]
        scaled_errors = np.minimum(scaled_errors, cap[:, None]) / x.shape[1]
        mean = scaled_errors.sum(axis=1)
        scores = x * scaled_errors
        step = scores.sum(axis=1) / np.maximum(np.vecdot(scores, x), x_variance * mean)
        slope[active] += step
        baseline[active] *= mean
        is_active = np.abs(step) + np.abs(mean - 1) > _CONVERGENCE_TOLERANCE
        if not is_active.any():
            break
        if not is_active.all():
            active = active[is_active]
            x = x[is_active]
            errors = errors[is_active]
            cap = cap[is_active]
            x_variance = x_variance[is_active]
    return slope, baseline


def _solve_upper_margin(
    x: FloatArray, relative_errors: FloatArray, log_likelihood_drop: FloatArray
) -> FloatArray:
    """Solve for the distance from the slope to its upper profile-likelihood limit.

    Parameters
    ----------
    x : array of shape (n_samples, n_rows)
        The centred predictor. Negate it to get the distance to the lower limit.
    relative_errors : array of shape (n_samples, n_rows)
        Each error divided by its fitted value.
    log_likelihood_drop : array of shape (n_samples,)
        The decrease in the log-likelihood per row that defines the limit.

    Returns
    -------
    array of shape (n_samples,)
        The distance, at most `_MAX_MARGIN`.
    """
    fitted_total = relative_errors.sum(axis=1)
    # Start Newton's method from the quadratic approximation to the log-likelihood.
    margin = np.sqrt(2 * log_likelihood_drop * fitted_total / np.vecdot(x * relative_errors, x))
    margin = margin.clip(_CONVERGENCE_TOLERANCE, _MAX_MARGIN)
    for _ in range(_MAX_ITERATIONS):
        shifted_errors = relative_errors * np.exp(-margin[:, None] * x)
        total = shifted_errors.sum(axis=1)
        gradient = np.maximum(-np.vecdot(shifted_errors, x) / total, _CONVERGENCE_TOLERANCE)
        step = (np.log(total / fitted_total) - log_likelihood_drop) / gradient
        previous_margin = margin
        margin = (margin - step).clip(_CONVERGENCE_TOLERANCE, _MAX_MARGIN)
        if np.abs(margin - previous_margin).max() < 10 * _CONVERGENCE_TOLERANCE:
            break
    return margin


def _sum_by_group(values: FloatArray, groups: IntArray) -> FloatArray:
    """Sum `values` of shape (n_samples, n_rows) to shape (n_samples, n_groups)."""
    return np.array([np.bincount(groups, sample) for sample in values])


def _estimate_dispersion(
    x: FloatArray, residuals: FloatArray, groups: IntArray | None
) -> tuple[FloatArray, float]:
    """Estimate the dispersion that scales the quasi-likelihood.

    Parameters
    ----------
    x, residuals : arrays of shape (n_samples, n_rows)
        The centred predictor, and the Pearson residuals `error / fitted - 1`.
    groups : array of shape (n_rows,) or None
        Group codes. If given, the dispersion is at least the leave-one-group-out jackknife's.

    Returns
    -------
    dispersion : array of shape (n_samples,)
    degrees_of_freedom : float
    """
    row_count = x.shape[1]
    x_sum_of_squares = np.vecdot(x, x)
    scores = x * residuals
    pooled = np.vecdot(residuals, residuals) / (row_count - 2)
    sandwich = np.vecdot(scores, scores) / x_sum_of_squares * row_count / (row_count - 2)
    # The sandwich estimator allows any heteroscedasticity but is noisy, so its weight grows with
    # row_count. Without it, a change in the errors' shape alone has a false positive rate of 1/7.
    dispersion = pooled + (sandwich - pooled) * row_count / (row_count + 200)
    # The variance of skewed errors has about half the degrees of freedom of normal errors.
    degrees_of_freedom = (row_count - 2) / 2
    if groups is None:
        return dispersion, degrees_of_freedom

    # The jackknife over groups: the change in the slope when each group is left out.
    group_sizes = np.bincount(groups)
    group_x_sums = _sum_by_group(x, groups)
    remaining_sum_of_squares = (
        x_sum_of_squares[:, None]
        - _sum_by_group(x * x, groups)
        - group_x_sums**2 / (row_count - group_sizes)
    )
    intercept_shifts = _sum_by_group(residuals, groups) / (row_count - group_sizes)
    slope_shifts = _sum_by_group(scores, groups) + group_x_sums * intercept_shifts
    slope_shifts /= np.maximum(
        remaining_sum_of_squares, ROUNDING_TOLERANCE * x_sum_of_squares[:, None]
    )
    sample_codes = np.repeat(np.arange(len(x)), len(group_sizes))
    clustered = compute_jackknife_variances(slope_shifts.ravel(), sample_codes) * x_sum_of_squares
    return np.maximum(dispersion, clustered), min(degrees_of_freedom, len(group_sizes) - 1)


class ErrorSlopeFit:
    """A robust fit of ``E[error] = baseline_error * exp(slope * x)`` to each sample.

    Parameters
    ----------
    x : array of shape (n_samples, n_rows)
        The predictor. It must have mean zero in each sample.
    errors : array of shape (n_samples, n_rows)
        The response, which must be positive.
    cap : array of shape (n_samples,)
        Each error is winsorized at `cap` times its fitted value.
    groups : array of shape (n_rows,) or None
        Group codes from zero, shared by all samples, for a cluster-robust variance.

    Attributes
    ----------
    slope, baseline_error : arrays of shape (n_samples,)
    relative_errors : array of shape (n_samples, n_rows)
        Each error divided by its fitted value.
    capped_relative_errors : array of shape (n_samples, n_rows)
        `relative_errors`, limited to `cap`.
    """

    def __init__(
        self, x: FloatArray, errors: FloatArray, cap: FloatArray, groups: IntArray | None
    ) -> None:
        self.slope, self.baseline_error = _solve_score_equations(x, errors, cap)
        self.relative_errors = errors / self.predict_error(x)
        self.capped_relative_errors = np.minimum(self.relative_errors, cap[:, None])
        self._dispersion, self._degrees_of_freedom = _estimate_dispersion(
            x, self.capped_relative_errors - 1, groups
        )
        self._row_count = x.shape[1]
        self._x = x
        # Capped rows do not respond to the slope. Without this correction, false positives triple.
        is_uncapped = self.relative_errors < cap[:, None]
        self._uncapped_share = np.vecdot(self.capped_relative_errors, is_uncapped) / self._row_count

    def predict_error(self, x: FloatArray) -> FloatArray:
        """Return the expected error at `x`, which has shape (n_samples, n_points)."""
        return self.baseline_error[:, None] * np.exp(self.slope[:, None] * x)

    def compute_interval(self, level: float, variance_factor: FloatArray | float = 1) -> FloatArray:
        """Compute the slope's profile-likelihood confidence interval.

        Parameters
        ----------
        level
            The confidence level, such as 0.95.
        variance_factor : float or array of shape (n_samples,)
            A multiplier for the dispersion.

        Returns
        -------
        array of shape (3, n_samples)
            The slope, its lower limit and its upper limit.
        """
        critical_t = stdtrit(self._degrees_of_freedom, (1 - level) / 2) / self._uncapped_share
        drop = variance_factor * self._dispersion * critical_t**2 / (2 * self._row_count)
        low = self.slope - _solve_upper_margin(-self._x, self.capped_relative_errors, drop)
        high = self.slope + _solve_upper_margin(self._x, self.capped_relative_errors, drop)
        return np.array([self.slope, low, high])

    def compute_p_value(self, variance_factor: FloatArray | float = 1) -> FloatArray:
        """Compute each sample's two-sided likelihood-ratio p-value for a slope of zero.

        It is below 0.05 exactly when `compute_interval(0.95, variance_factor)` excludes zero.
        """
        null_errors = self.capped_relative_errors * np.exp(self.slope[:, None] * self._x)
        drop = np.log(null_errors.sum(axis=1) / self.capped_relative_errors.sum(axis=1)).clip(min=0)
        variance = np.maximum(variance_factor * self._dispersion, ROUNDING_TOLERANCE**2)
        t_statistic = self._uncapped_share * np.sqrt(2 * self._row_count * drop / variance)
        return 2 * stdtr(self._degrees_of_freedom, -t_statistic)
