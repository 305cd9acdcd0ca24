"""Total actual divided by total estimate, with a closed-form interval, for many subsets at once."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from mmre.statistics.inputs import FloatArray, IntArray
from mmre.statistics.intervals import CONFIDENCE_LEVEL, UNDEFINED_INTERVAL, Interval
from mmre.statistics.measures import compute_effort_ratio
from mmre.statistics.uncertainty.sampling_design import (
    MIN_CLUSTER_COUNT,
    SamplingDesign,
    compute_jackknife_variances,
)

TOTAL_RATIO_METHOD = (
    "a formula of ours: a t interval for the log of the ratio, widened on few rows for the long "
    "tail of effort, and by the jackknife over groups (Tukey 1958)"
)
MIN_ROWS_FOR_RATIO_INTERVAL = 5
# The lognormal model's variance has the weight of this many observed rows.
_LOGNORMAL_PRIOR_ROWS = 10
# Log ratios are clipped here. A near-zero actual, as from a timer that was stopped immediately,
# carries no information about the upper tail and must not inflate the variance.
_MIN_LOG_RATIO = -2


def _compute_cluster_variances(
    relative_influence: FloatArray,
    estimate_shares: FloatArray,
    subset_codes: IntArray,
    clusters: IntArray,
) -> tuple[FloatArray, IntArray]:
    """Return each subset's leave-one-cluster-out variance of the log ratio, and its cluster count.

    The arguments have shape (n_rows,), and both results have shape (n_subsets,).
    """
    # A cell holds the rows of one cluster in one subset.
    cluster_count = clusters.max() + 1
    cell_codes, cell_keys = pd.factorize(subset_codes * cluster_count + clusters)
    cell_subsets = cell_keys // cluster_count
    remaining_shares = 1 - np.bincount(cell_codes, estimate_shares)
    jackknife_shifts = np.bincount(cell_codes, relative_influence) / remaining_shares
    return compute_jackknife_variances(jackknife_shifts, cell_subsets), np.bincount(cell_subsets)


def compute_total_ratios(
    actual: FloatArray,
    estimate: FloatArray,
    subset_codes: IntArray,
    clusters: IntArray | None = None,
    influence: FloatArray | None = None,
) -> pd.DataFrame:
    """Compute `sum(actual) / sum(estimate)` and its confidence interval for each subset of rows.

    Parameters
    ----------
    actual, estimate : arrays of shape (n_rows,)
    subset_codes : array of shape (n_rows,)
        The subset of each row, numbered from zero.
    clusters : array of shape (n_rows,), optional
        Cluster codes from zero. A subset with at least `MIN_CLUSTER_COUNT` clusters gets the
        jackknife's margin if that is larger.
    influence : array of shape (n_rows,), optional
        Each row's influence on its subset's total actual. The default is
        `actual - total_ratio * estimate`.

    Returns
    -------
    DataFrame
        One row per subset: `rows`, the sums `actual` and `estimate`, `total_ratio`, `low` and
        `high`. The limits are NaN for a subset of fewer than `MIN_ROWS_FOR_RATIO_INTERVAL` rows.
    """
    row_counts = np.bincount(subset_codes)
    actual_totals = np.bincount(subset_codes, actual)
    estimate_totals = np.bincount(subset_codes, estimate)
    ratio = actual_totals / estimate_totals
    estimate_shares = estimate / estimate_totals[subset_codes]
    if influence is None:
        relative_influence = actual / actual_totals[subset_codes] - estimate_shares
    else:
        relative_influence = influence / actual_totals[subset_codes]
    log_ratios = np.log(compute_effort_ratio(actual, estimate) / ratio[subset_codes])
    log_ratios = np.maximum(log_ratios, _MIN_LOG_RATIO)

    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        # Kish's effective sample size, which is small where a few rows dominate the total.
        effective_rows = 1 / np.bincount(subset_codes, estimate_shares**2)
        variance = np.bincount(subset_codes, relative_influence**2 / (1 - estimate_shares))
        # A small sample seldom includes the upper tail, so the variance is shrunk up toward a
        # lognormal model's. Without that, coverage on 15 rows is 87%. The model's parameter is
        # estimated from the log ratios above their mean only.
        mean_log_ratios = np.bincount(subset_codes, log_ratios) / row_counts
        upper_deviations = np.maximum(log_ratios - mean_log_ratios[subset_codes], 0)
        log_variance = 2 * np.bincount(subset_codes, upper_deviations**2) / (row_counts - 1)
        lognormal_variance = np.expm1(log_variance.clip(0, 2)) / effective_rows
        shrinkage_factor = _LOGNORMAL_PRIOR_ROWS / (_LOGNORMAL_PRIOR_ROWS + effective_rows)
        variance += shrinkage_factor * np.maximum(lognormal_variance - variance, 0)
        upper_level = (1 + CONFIDENCE_LEVEL) / 2
        margin = stdtrit(row_counts - 1, upper_level) * np.sqrt(variance)
        if clusters is not None:
            cluster_variance, cluster_counts = _compute_cluster_variances(
                relative_influence, estimate_shares, subset_codes, clusters
            )
            cluster_margin = stdtrit(cluster_counts - 1, upper_level) * np.sqrt(cluster_variance)
            has_enough_clusters = cluster_counts >= MIN_CLUSTER_COUNT
            margin = np.where(has_enough_clusters, np.fmax(margin, cluster_margin), margin)
        margin = np.where(row_counts >= MIN_ROWS_FOR_RATIO_INTERVAL, margin, np.nan)
        # A sample that misses the upper tail underestimates the ratio, so the upper side is longer.
        skew_correction = np.minimum(variance, margin / 2)
        low = ratio * np.exp(-margin)
        high = ratio * np.exp(margin + skew_correction)
    return pd.DataFrame(
        {
            "rows": row_counts,
            "actual": actual_totals,
            "estimate": estimate_totals,
            "total_ratio": ratio,
            "low": low,
            "high": high,
        }
    )


def compute_total_ratio(
    actual: FloatArray, estimate: FloatArray, sampling_design: SamplingDesign
) -> Interval:
    """Apply `compute_total_ratios` to all rows as one subset, after averaging any repeats.

    Returns `UNDEFINED_INTERVAL` if the sum of `estimate` is not positive.
    """
    actual = sampling_design.aggregate_by_project(actual)
    estimate = sampling_design.aggregate_by_project(estimate)
    if estimate.sum() <= 0:
        return UNDEFINED_INTERVAL
    subset_codes = np.zeros(len(actual), dtype=np.intp)
    clusters = None if sampling_design.has_repeats else sampling_design.clusters
    table = compute_total_ratios(actual, estimate, subset_codes, clusters)
    return Interval(table["total_ratio"].item(), table["low"].item(), table["high"].item())
