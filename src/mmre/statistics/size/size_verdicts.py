"""The decision rules of `size_dependence`, vectorized over samples.

These arrays have shape (n_samples, n_rows) unless a docstring says otherwise:

- `errors`: MRE.
- `log_errors`: ln(actual / estimate).
- `log_estimates`: ln(estimate).
- `positions`: `log_estimates`, rescaled to 0 at the 10th percentile and 1 at the 90th.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mmre.statistics.inputs import ROUNDING_TOLERANCE, FloatArray, IntArray
from mmre.statistics.intervals import CONFIDENCE_LEVEL, MIN_PROJECTS_FOR_VERDICT
from mmre.statistics.size.error_slope import ErrorSlopeFit
from mmre.statistics.size.regression import compute_linear_residuals, subtract_mean

# On the log scale. MRE that changes by less than a factor of 3/2, up or down, counts as flat.
_EQUIVALENCE_MARGIN = np.log(3 / 2)
# Skewed errors make the slope's interval too narrow. This factor restores 95% coverage.
_SKEW_VARIANCE_FACTOR = 1.1
# Testing for "uneven" is a second opportunity for a false positive, so it uses a stricter level.
_STRICT_CONFIDENCE_LEVEL = 0.99
_MIN_NONZERO_ERRORS = 5
# A row is an outlier if its error factor is this many times any other row's. Without the outlier
# check, one mistyped estimate in 30 usually produces a significant trend.
_OUTLIER_FACTOR = 3
# Errors that alternate between high and low have no slope or curvature, so bands are compared too.
# This many band widths span the range from the 10th percentile to the 90th.
_BANDS_PER_RANGE = 8


@dataclass(frozen=True)
class SizeTestResults:
    """The test's results for many samples. The last axis of each array indexes the samples.

    Attributes
    ----------
    verdict : array of shape (n_samples,)
        `SizeVerdict` strings.
    log_ratio : array of shape (3, n_samples)
        ln(fitted MRE at the 90th percentile / that at the 10th), and its lower and upper limits.
    p_value : array of shape (n_samples,)
        The p-value for a `log_ratio` of zero.
    log_curvature : array of shape (3, n_samples)
        ln(fitted MRE at those percentiles / that midway), and its lower and upper limits.
    fitted_mre_at_p10 : array of shape (n_samples,)
        The fitted MRE at the 10th percentile.
    influential_row : array of shape (n_samples,)
        The index of an outlier whose removal changes the verdict, or -1.
    """

    verdict: Any
    log_ratio: FloatArray
    p_value: FloatArray
    log_curvature: FloatArray
    fitted_mre_at_p10: FloatArray
    influential_row: IntArray


def _compute_in_sample_variance_factor(
    residuals: FloatArray, log_errors: FloatArray, log_estimates: FloatArray
) -> FloatArray:
    """Compute each sample's multiplier, from 3/4 to 1, for the variance of the slope.

    If the estimates are a least-squares fit to these rows, `log_errors` is orthogonal to
    `log_estimates`. That removes the share of the variance of `residuals` that `log_errors`
    explains. The share is 1/4 under normal errors, and is capped there because one outlier can
    inflate it. For any other estimates the multiplier is 1.
    """
    slope_score = np.vecdot(log_errors, subtract_mean(log_estimates))
    total_score = np.abs(slope_score) + np.abs(log_errors.sum(axis=1))
    is_least_squares_fit = total_score < ROUNDING_TOLERANCE * log_estimates.shape[1]
    squared_norms = np.vecdot(log_errors, log_errors) * np.vecdot(residuals, residuals)
    cross_product = np.vecdot(residuals, log_errors)
    explained_share = cross_product**2 / np.maximum(squared_norms, ROUNDING_TOLERANCE)
    return np.where(is_least_squares_fit, 1 - np.minimum(explained_share, 1 / 4), 1)


def normalize_log_estimates(
    log_estimates: FloatArray, log_small: Any, log_large: Any
) -> FloatArray:
    """Rescale `log_estimates` linearly, so that `log_small` maps to 0 and `log_large` to 1."""
    return (log_estimates - log_small) / (log_large - log_small)


def _classify_trends(
    log_ratio: FloatArray, log_curvature: FloatArray, strict_log_curvature: FloatArray
) -> Any:
    """Return each sample's verdict from three intervals, each of shape (3, n_samples).

    `strict_log_curvature` is the interval at `_STRICT_CONFIDENCE_LEVEL`. A change within
    `_EQUIVALENCE_MARGIN` is "flat" even if it is statistically significant.
    """
    value, low, high = log_ratio
    _, curvature_low, curvature_high = strict_log_curvature
    abs_curvature = np.abs(log_curvature[0])
    is_within_margin = (low > -_EQUIVALENCE_MARGIN) & (high < _EQUIVALENCE_MARGIN)
    is_level_but_curved = is_within_margin & (abs_curvature > _EQUIVALENCE_MARGIN)
    # The curve is non-monotonic once the curvature exceeds half the change from end to end.
    half_change = np.abs(value) / 2
    is_non_monotonic = (curvature_low > half_change) | (curvature_high < -half_change)
    exceeds_margin = (abs_curvature - half_change > _EQUIVALENCE_MARGIN) | is_level_but_curved
    # The first condition that is true gives the verdict.
    conditions = {
        "uneven": is_non_monotonic & exceeds_margin,
        "undecided": is_level_but_curved,
        "flat": is_within_margin,
        "rises": low > 0,
        "falls": high < 0,
    }
    return np.select(list(conditions.values()), list(conditions), "undecided")


def _has_outlying_band(
    positions: FloatArray, relative_errors: FloatArray, cap: FloatArray, groups: IntArray | None
) -> bool:
    """Test whether the mean error in one band of estimates differs from that in all the others.

    `positions` and `relative_errors` hold one sample, with shape (n_rows,). Only the band with the
    strongest evidence is tested, and its whole interval must lie beyond `_EQUIVALENCE_MARGIN`.
    """
    nearest_band = np.floor(positions * _BANDS_PER_RANGE + 1 / 2).clip(0, _BANDS_PER_RANGE)
    band_codes = nearest_band.astype(np.intp)
    row_counts = np.bincount(band_codes)
    error_sums = np.bincount(band_codes, np.minimum(relative_errors, cap))
    other_row_counts = len(band_codes) - row_counts
    other_error_sums = error_sums.sum() - error_sums
    with np.errstate(divide="ignore", invalid="ignore"):
        log_gaps = np.abs(np.log(error_sums / row_counts * other_row_counts / other_error_sums))
    evidence = np.where(
        row_counts >= MIN_PROJECTS_FOR_VERDICT,
        (log_gaps - _EQUIVALENCE_MARGIN) * np.sqrt(row_counts),
        0,
    )
    if evidence.max() <= 0:
        return False
    band_indicator = subtract_mean((band_codes == evidence.argmax()).astype(float))
    fit = ErrorSlopeFit(band_indicator[None], relative_errors[None], cap, groups)
    _, low, high = fit.compute_interval(_STRICT_CONFIDENCE_LEVEL)
    return bool(low > _EQUIVALENCE_MARGIN or high < -_EQUIVALENCE_MARGIN)


def _compute_curvature_intervals(
    positions: FloatArray, trend: ErrorSlopeFit, cap: FloatArray, groups: IntArray | None
) -> FloatArray:
    """Regress the errors that remain after `trend` on the distance from the middle position.

    Returns
    -------
    array of shape (2, 3, n_samples)
        The log curvature and its limits, at `CONFIDENCE_LEVEL` and at `_STRICT_CONFIDENCE_LEVEL`.
        NaN where the curvature is not identifiable.
    """
    distance = compute_linear_residuals(positions, np.abs(2 * positions - 1))
    intervals = np.full((2, 3, len(positions)), np.nan)
    # With only two distinct estimates, the distance is collinear with the position.
    is_identifiable = distance.std(axis=1) > 0.01
    if is_identifiable.any():
        fit = ErrorSlopeFit(
            distance[is_identifiable],
            trend.relative_errors[is_identifiable],
            cap[is_identifiable],
            groups,
        )
        intervals[..., is_identifiable] = (
            fit.compute_interval(CONFIDENCE_LEVEL),
            fit.compute_interval(_STRICT_CONFIDENCE_LEVEL),
        )
    return intervals


def _find_outlier_rows(log_errors: FloatArray) -> IntArray:
    """Return the index of each sample's single outlier, or -1 if it has none.

    A mistyped estimate has such high leverage that its residual from the fitted curve is small, so
    outliers are detected in `log_errors` instead.
    """
    magnitudes = np.abs(log_errors)
    threshold = magnitudes.max(axis=1, keepdims=True) - np.log(_OUTLIER_FACTOR)
    extreme_row_counts = np.count_nonzero(magnitudes > threshold, axis=1)
    return np.where(extreme_row_counts == 1, magnitudes.argmax(axis=1), -1)


def _fit_and_classify(
    positions: FloatArray,
    errors: FloatArray,
    log_errors: FloatArray,
    log_estimates: FloatArray,
    groups: IntArray | None,
) -> SizeTestResults:
    """Fit the trend and the curvature of testable samples, and classify each sample.

    In the result, `influential_row` holds any outlier. `run_size_tests` then checks its influence.
    """
    nonzero_counts = np.count_nonzero(errors > ROUNDING_TOLERANCE, axis=1)
    # The cap limits the influence of one outlier. It grows with the row count, so that the fit is
    # still consistent for the mean.
    cap = np.maximum(np.sqrt(nonzero_counts) / 2, 2) * errors.shape[1] / nonzero_counts
    # The floor on the errors keeps the slope finite when all the errors at one end are zero.
    trend = ErrorSlopeFit(
        subtract_mean(positions), np.maximum(errors, ROUNDING_TOLERANCE), cap, groups
    )
    variance_factor = _SKEW_VARIANCE_FACTOR * _compute_in_sample_variance_factor(
        trend.capped_relative_errors - 1, log_errors, log_estimates
    )
    log_ratio = trend.compute_interval(CONFIDENCE_LEVEL, variance_factor)
    log_curvature, strict_curvature = _compute_curvature_intervals(positions, trend, cap, groups)
    verdict = _classify_trends(log_ratio, log_curvature, strict_curvature)
    for index in np.flatnonzero(verdict == "flat"):
        if _has_outlying_band(positions[index], trend.relative_errors[index], cap[[index]], groups):
            verdict[index] = "uneven"
    return SizeTestResults(
        verdict=verdict,
        log_ratio=log_ratio,
        p_value=trend.compute_p_value(variance_factor),
        log_curvature=log_curvature,
        fitted_mre_at_p10=trend.predict_error(-positions.mean(axis=1, keepdims=True))[:, 0],
        influential_row=_find_outlier_rows(log_errors),
    )


def _evaluate_samples(
    errors: FloatArray,
    log_errors: FloatArray,
    log_estimates: FloatArray,
    *,
    groups: IntArray | None,
) -> SizeTestResults:
    """Apply `_fit_and_classify` to the testable samples. The others are "undecided", with NaN.

    A sample is testable if it has `MIN_PROJECTS_FOR_VERDICT` rows and `_MIN_NONZERO_ERRORS` nonzero
    errors, and the 10th and 90th percentiles of its estimates differ.
    """
    log_small, log_large = np.quantile(np.sort(log_estimates), [0.1, 0.9], axis=1, keepdims=True)
    sample_count, row_count = errors.shape
    results = SizeTestResults(
        verdict=np.full(sample_count, "undecided"),
        log_ratio=np.full((3, sample_count), np.nan),
        p_value=np.full(sample_count, np.nan),
        log_curvature=np.full((3, sample_count), np.nan),
        fitted_mre_at_p10=np.full(sample_count, np.nan),
        influential_row=np.full(sample_count, -1),
    )
    is_testable = np.count_nonzero(errors > ROUNDING_TOLERANCE, axis=1) >= _MIN_NONZERO_ERRORS
    is_testable &= (log_large - log_small)[:, 0] > ROUNDING_TOLERANCE
    if row_count < MIN_PROJECTS_FOR_VERDICT or not is_testable.any():
        return results

    positions = normalize_log_estimates(
        log_estimates[is_testable], log_small[is_testable], log_large[is_testable]
    )
    if not is_testable.all():
        errors = errors[is_testable]
        log_errors = log_errors[is_testable]
        log_estimates = log_estimates[is_testable]
    testable_results = _fit_and_classify(positions, errors, log_errors, log_estimates, groups)
    for field_name, values in vars(testable_results).items():
        getattr(results, field_name)[..., is_testable] = values
    return results


def run_size_tests(
    errors: FloatArray,
    log_errors: FloatArray,
    log_estimates: FloatArray,
    clusters: IntArray | None = None,
) -> SizeTestResults:
    """Test each sample for a dependence of MRE on the estimate.

    A sample that has an outlier is tested again without it. If the two verdicts differ, the result
    is "undecided" and `influential_row` is the outlier's index.

    Parameters
    ----------
    errors, log_errors, log_estimates : arrays of shape (n_samples, n_rows)
        MRE, ln(actual / estimate) and ln(estimate).
    clusters : array of shape (n_rows,), optional
        Cluster codes from zero, shared by all samples.

    Returns
    -------
    SizeTestResults
    """
    results = _evaluate_samples(errors, log_errors, log_estimates, groups=clusters)
    row_count = errors.shape[1]
    outlier_samples = np.flatnonzero(results.influential_row >= 0)
    # A batch must share its cluster codes, and those depend on which row is removed.
    if clusters is None and outlier_samples.size:
        batches = [outlier_samples]
    else:
        batches = list(outlier_samples[:, None])
    for batch in batches:
        keep_mask = np.arange(row_count) != results.influential_row[batch, None]
        groups = None if clusters is None else pd.factorize(clusters[keep_mask[0]])[0]
        without_outlier = [
            values[batch][keep_mask].reshape(-1, row_count - 1)
            for values in (errors, log_errors, log_estimates)
        ]
        retest = _evaluate_samples(*without_outlier, groups=groups)
        is_unchanged = retest.verdict == results.verdict[batch]
        results.influential_row[batch[is_unchanged]] = -1
        results.verdict[batch[~is_unchanged]] = "undecided"
    return results
