"""Test whether bias and error have changed over time, linearly or in a step.

Errors are autocorrelated, since adjacent rows share a project, a sprint or an incident. So the rows
are averaged in ten blocks of time, and the block means are tested: the method of batch means
(Schmeiser 1982). Student's t tests them for a line, and for a step after each block (Worsley 1979).
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from mmre.statistics.bins import assign_quantile_bins, compute_bin_medians
from mmre.statistics.inputs import (
    ROUNDING_TOLERANCE,
    FloatArray,
    IntArray,
    convert_dates_to_sort_keys,
)
from mmre.statistics.intervals import (
    CONFIDENCE_LEVEL,
    MIN_PROJECTS_FOR_VERDICT,
    UNDEFINED_INTERVAL,
    Interval,
)
from mmre.statistics.uncertainty.sampling_design import infer_sampling_design

type TrendDirection = Literal["rises", "falls", "undecided"]

TREND_METHOD = (
    "t tests of a line and of each jump (Worsley 1979) in the means of ten blocks of time "
    "(Schmeiser 1982), with Bonferroni's correction (Dunn 1961)"
)
# More blocks give more power, but are too short to be independent under autocorrelation.
_MAX_BLOCK_COUNT = 10
_MIN_PROJECTS_PER_BLOCK = 4
# With fewer blocks, a t test has almost no degrees of freedom.
_MIN_BLOCK_COUNT = 5
# Four families of tests share the 5% false-positive rate equally: the line and the steps, each for
# bias and for error.
_ALPHA_PER_FAMILY = (1 - CONFIDENCE_LEVEL) / 4


@dataclass(frozen=True)
class TimeTrend:
    """How the later half of the rows differs from the earlier half.

    Attributes
    ----------
    periods : DataFrame
        One row for each of up to ten periods: its median `date`, `rows`, `total_ratio`,
        `median_ratio`, `typical_ratio` and `marl`.
    bias_change, error_change : Interval
        The change between the halves, by the line or step that fits best: a factor for the
        typical ratio, and a difference for MARL. The two intervals have 95% joint coverage.
    bias, error : TrendDirection
        The verdicts on the typical ratio (the geometric mean of actual / estimate) and on MARL.
    typical_ratio, marl : tuple of float
        The observed values in the earlier half and in the later half.
    recent_rows : int
        The number of rows since the step in bias, or in the last two blocks if a line fits best.
    recent_ratio : float
        The total ratio of those rows.
    """

    periods: pd.DataFrame
    bias_change: Interval = UNDEFINED_INTERVAL
    error_change: Interval = UNDEFINED_INTERVAL
    bias: TrendDirection = "undecided"
    error: TrendDirection = "undecided"
    typical_ratio: tuple[float, float] = (np.nan, np.nan)
    marl: tuple[float, float] = (np.nan, np.nan)
    recent_rows: int = 0
    recent_ratio: float = np.nan


def _detect_change(
    values: FloatArray, block_codes: IntArray
) -> tuple[TrendDirection, Interval, int]:
    """Regress the block means on a line and on each step, and report the most significant fit.

    Parameters
    ----------
    values : array of shape (n_projects,)
    block_codes : array of shape (n_projects,)
        Zero-based block codes, in chronological order.

    Returns
    -------
    direction : TrendDirection
    change : Interval
        The fitted change in `values` from the earlier half of the rows to the later half.
    first_recent_block : int
        The first block after the step, or the second-to-last block if the line fits best.
    """
    row_counts = np.bincount(block_codes)
    block_count = len(row_counts)
    block_means = np.bincount(block_codes, values) / row_counts - values.mean()
    if np.abs(block_means).max() < ROUNDING_TOLERANCE:
        return "undecided", Interval(0, 0, 0), 0

    # Regressor 0 is the line, and regressor k is a step at the start of block k. Each is scaled
    # so that it rises by 1 from the earlier half of the rows to the later half.
    share_before_block = (row_counts.cumsum() - row_counts) / row_counts.sum()
    line = 2 * share_before_block + row_counts / row_counts.sum()
    shorter_side_share = np.minimum(share_before_block, 1 - share_before_block)[1:, None]
    steps = np.triu(np.ones((block_count - 1, block_count)), k=1) / (2 * shorter_side_share)
    regressors = np.vstack([line, steps])
    regressors -= np.average(regressors, axis=1, weights=row_counts)[:, None]
    step_alphas = np.full(block_count - 1, _ALPHA_PER_FAMILY / (block_count - 1))
    alphas = np.append(_ALPHA_PER_FAMILY, step_alphas)

    degrees_of_freedom = block_count - 2
    sums_of_squares = regressors**2 @ row_counts
    slopes = regressors @ (row_counts * block_means) / sums_of_squares
    residuals = block_means - slopes[:, None] * regressors
    residual_variances = residuals**2 @ row_counts / degrees_of_freedom
    standard_errors = np.sqrt(residual_variances / sums_of_squares) + ROUNDING_TOLERANCE**2
    half_widths = -stdtrit(degrees_of_freedom, alphas / 2) * standard_errors
    best_index = int(np.argmax(np.abs(slopes) / half_widths))
    slope = float(slopes[best_index])
    half_width = float(half_widths[best_index])
    change = Interval(slope, slope - half_width, slope + half_width)
    first_recent_block = best_index if best_index > 0 else block_count - 2
    if 0 in change:
        return "undecided", change, first_recent_block
    return "rises" if change.value > 0 else "falls", change, first_recent_block


def _winsorize_values(values: FloatArray) -> FloatArray:
    """Clip the minimum and the maximum to the next values, so that one outlier is not a step."""
    second_lowest, second_highest = np.partition(values, [1, -2])[[1, -2]]
    return values.clip(second_lowest, second_highest)


def _summarize_periods(
    actual: FloatArray, estimate: FloatArray, dates: pd.Series, sort_keys: FloatArray
) -> pd.DataFrame:
    """Build `TimeTrend.periods`, from quantile bins of the `sort_keys` of `dates`."""
    period_codes = assign_quantile_bins(sort_keys)
    row_counts = np.bincount(period_codes)
    ratio = actual / estimate
    log_ratio = np.log(ratio)
    median_keys = np.sort(sort_keys)[row_counts.cumsum() - (row_counts + 1) // 2]
    return pd.DataFrame(
        {
            "date": dates.array[[np.argmax(sort_keys == key) for key in median_keys]],
            "rows": row_counts,
            "total_ratio": np.bincount(period_codes, actual) / np.bincount(period_codes, estimate),
            "median_ratio": compute_bin_medians(ratio, period_codes),
            "typical_ratio": np.exp(np.bincount(period_codes, log_ratio) / row_counts),
            "marl": np.bincount(period_codes, np.abs(log_ratio)) / row_counts,
        }
    )


def compute_time_trend(
    actual: FloatArray, estimate: FloatArray, dates: pd.Series, groups: IntArray | None = None
) -> TimeTrend:
    """Test for a change over time in bias and in error.

    Parameters
    ----------
    actual, estimate : array of shape (n_rows,)
        Efforts above zero.
    dates : Series of length n_rows
        Rows with a missing date are excluded. At least one row must have a date.
    groups : array of shape (n_rows,), optional
        Group codes. If they mark the repeats of a project, each project counts once.

    Returns
    -------
    TimeTrend
        Only `periods` is set if either half has fewer than `MIN_PROJECTS_FOR_VERDICT` projects,
        or if there are fewer than `_MIN_BLOCK_COUNT` blocks.

    Examples
    --------
    >>> days = pd.Series(range(60))
    >>> compute_time_trend(2 - np.arange(60) / 60, np.ones(60), days).error
    'falls'
    >>> trend = compute_time_trend(np.repeat([1.0, 3.0], [54, 6]), np.ones(60), days)
    >>> trend.bias, trend.recent_rows, trend.recent_ratio
    ('rises', 6, 3.0)
    """
    sort_keys = convert_dates_to_sort_keys(dates)
    has_date = np.isfinite(sort_keys)
    if not has_date.all():
        groups = None if groups is None else groups[has_date]
        return compute_time_trend(actual[has_date], estimate[has_date], dates[has_date], groups)
    periods = _summarize_periods(actual, estimate, dates, sort_keys)

    # After this block, every array has one value for each project.
    sampling_design = infer_sampling_design(actual, groups)
    log_ratio = np.log(actual / estimate)
    absolute_log_ratio = sampling_design.aggregate_by_project(np.abs(log_ratio))
    log_ratio = sampling_design.aggregate_by_project(log_ratio)
    sort_keys = sampling_design.aggregate_by_project(sort_keys)
    actual = sampling_design.aggregate_by_project(actual)
    estimate = sampling_design.aggregate_by_project(estimate)

    half_codes = assign_quantile_bins(sort_keys, 2, min_rows_per_bin=1)
    half_sizes = np.bincount(half_codes, minlength=2)
    block_codes = assign_quantile_bins(sort_keys, _MAX_BLOCK_COUNT, _MIN_PROJECTS_PER_BLOCK)
    if half_sizes.min() < MIN_PROJECTS_FOR_VERDICT or block_codes.max() + 1 < _MIN_BLOCK_COUNT:
        return TimeTrend(periods)

    bias, log_bias_change, first_recent_block = _detect_change(
        _winsorize_values(log_ratio), block_codes
    )
    error, error_change, _ = _detect_change(_winsorize_values(absolute_log_ratio), block_codes)
    is_recent = block_codes >= first_recent_block
    earlier_ratio, later_ratio = np.exp(np.bincount(half_codes, log_ratio) / half_sizes).tolist()
    earlier_marl, later_marl = (np.bincount(half_codes, absolute_log_ratio) / half_sizes).tolist()
    return TimeTrend(
        periods=periods,
        bias_change=log_bias_change.exp(),
        error_change=error_change,
        bias=bias,
        error=error,
        typical_ratio=(earlier_ratio, later_ratio),
        marl=(earlier_marl, later_marl),
        recent_rows=int(is_recent.sum()),
        recent_ratio=float(actual[is_recent].sum() / estimate[is_recent].sum()),
    )
