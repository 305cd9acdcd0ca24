"""Break a result down by row, by label, by size of estimate and by story points."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mmre.statistics.bins import assign_quantile_bins, compute_bin_medians, compute_bin_quantiles
from mmre.statistics.estimate_aims import classify_ratios
from mmre.statistics.inputs import FloatArray, IntArray
from mmre.statistics.measures import compute_relative_error
from mmre.statistics.uncertainty.ratios import compute_total_ratios
from mmre.statistics.uncertainty.sampling_design import infer_sampling_design

_MAX_DISTINCT_STORY_POINTS = 20


def _find_largest_indices(values: FloatArray, count: int) -> IntArray:
    """Return the indices of the `count` largest values, largest first, with ties in row order."""
    if count == 0:
        return np.array([], dtype=np.intp)
    threshold = np.partition(values, -count)[-count]
    candidate_indices = np.flatnonzero(values >= threshold)
    return candidate_indices[np.argsort(-values[candidate_indices], kind="stable")[:count]]


@dataclass(frozen=True)
class InfluentialRows:
    """The rows that contribute the most to MMRE and to the total ratio.

    Attributes
    ----------
    largest_mre_indices : array of int
        Indices of the rows with the largest MRE, largest first.
    mmre_shares : array of float
        The fraction of MMRE that each of those rows contributes. NaN if MMRE is zero.
    influential_row_index : int
        Index of the row whose removal changes the total ratio the most.
    leave_one_out_total_ratio : float
        The total ratio without that row.
    """

    largest_mre_indices: IntArray
    mmre_shares: FloatArray
    influential_row_index: int
    leave_one_out_total_ratio: float


def find_influential_rows(actual: FloatArray, estimate: FloatArray) -> InfluentialRows:
    """Find the rows with the largest MRE, and the row that changes the total ratio the most.

    Parameters
    ----------
    actual, estimate : array of shape (n_rows,)

    Returns
    -------
    InfluentialRows
        `largest_mre_indices` covers 1% of the rows or five rows, whichever is larger, but never
        more than a third of the rows.
    """
    errors = compute_relative_error(actual, estimate)
    selected_count = max(min(5, len(errors) // 3), round(len(errors) / 100))
    largest_mre_indices = _find_largest_indices(errors, selected_count)
    leave_one_out_ratios = (actual.sum() - actual) / (estimate.sum() - estimate)
    row_index = int(np.abs(leave_one_out_ratios - actual.sum() / estimate.sum()).argmax())
    return InfluentialRows(
        largest_mre_indices=largest_mre_indices,
        mmre_shares=errors[largest_mre_indices] / (errors.sum() or np.nan),
        influential_row_index=row_index,
        leave_one_out_total_ratio=float(leave_one_out_ratios[row_index]),
    )


def find_largest_overruns(
    actual: FloatArray, estimate: FloatArray, max_rows: int = 5
) -> pd.DataFrame:
    """Find the rows whose actual exceeds the estimate by the largest amount.

    Parameters
    ----------
    actual, estimate : array of shape (n_rows,)
    max_rows : int
        Upper limit on the number of rows returned.

    Returns
    -------
    DataFrame
        Indexed by row position, largest overrun first. The columns are `actual`, `estimate`,
        `overrun` and `share`, which is the row's fraction of the sum of all overruns.
    """
    overrun = np.where(classify_ratios(actual / estimate)["above"], actual - estimate, 0)
    row_indices = _find_largest_indices(overrun, min(max_rows, int(np.count_nonzero(overrun))))
    columns = {
        "actual": actual[row_indices],
        "estimate": estimate[row_indices],
        "overrun": overrun[row_indices],
        "share": overrun[row_indices] / overrun.sum(),
    }
    return pd.DataFrame(columns, index=row_indices)


def _compute_bias_table(
    actual: FloatArray, estimate: FloatArray, subset_codes: IntArray, groups: IntArray | None
) -> pd.DataFrame:
    """Compute the bias statistics of each subset of rows. `subset_codes` is zero-based.

    MMRE is omitted on purpose: it would favour the subsets that underestimate.
    """
    clusters = infer_sampling_design(actual, groups).clusters
    table = compute_total_ratios(actual, estimate, subset_codes, clusters)
    ratio = actual / estimate
    outcome_masks = classify_ratios(ratio)
    return table.assign(
        median_ratio=compute_bin_medians(ratio, subset_codes),
        above=np.bincount(subset_codes, outcome_masks["above"]) / table["rows"],
        tied=np.bincount(subset_codes, outcome_masks["tied"]) / table["rows"],
    )


def compute_bias_by_label(
    actual: FloatArray, estimate: FloatArray, labels: Any, groups: IntArray | None = None
) -> pd.DataFrame:
    """Compute the total ratio of actual to estimate, with its interval, for each label.

    Parameters
    ----------
    actual, estimate : array of shape (n_rows,)
    labels : array-like of shape (n_rows,)
        Rows with a missing label are excluded.
    groups : array of shape (n_rows,), optional
        Group codes, which determine the clusters that the intervals allow for.

    Returns
    -------
    DataFrame
        Indexed by sorted label. It has the columns of `compute_total_ratios`, `median_ratio`, and
        the shares of actuals `above` and `tied` with their estimates.
    """
    label_codes, distinct_labels = pd.factorize(pd.Series(labels), sort=True)
    has_label = label_codes >= 0
    if has_label.all():
        return _compute_bias_table(actual, estimate, label_codes, groups).set_axis(distinct_labels)
    if not has_label.any():
        # Return an empty table with the usual columns.
        return _compute_bias_table(actual[:1], estimate[:1], np.array([0]), None).iloc[:0]
    groups = None if groups is None else groups[has_label]
    table = _compute_bias_table(
        actual[has_label], estimate[has_label], label_codes[has_label], groups
    )
    return table.set_axis(distinct_labels)


def compute_bias_by_estimate_bin(
    actual: FloatArray, estimate: FloatArray, groups: IntArray | None = None
) -> pd.DataFrame:
    """Compute the total ratio, with its interval, for up to five quantile bins of `estimate`.

    Parameters
    ----------
    actual, estimate : array of shape (n_rows,)
    groups : array of shape (n_rows,), optional
        Group codes, which determine the clusters that the intervals allow for.

    Returns
    -------
    DataFrame
        One row for each bin: its `smallest` and `largest` estimates, then the columns of
        `compute_bias_by_label`.
    """
    bin_codes = assign_quantile_bins(estimate, max_bins=5)
    table = _compute_bias_table(actual, estimate, bin_codes, groups)
    sorted_estimates = np.sort(estimate)
    bin_ends = table["rows"].cumsum()
    table.insert(0, "smallest", sorted_estimates[bin_ends - table["rows"]])
    table.insert(1, "largest", sorted_estimates[bin_ends - 1])
    return table


def compute_effort_by_story_points(
    actual: FloatArray, points: FloatArray, groups: IntArray | None = None
) -> pd.DataFrame | None:
    """Summarize the actual effort of each story-point value.

    Parameters
    ----------
    actual, points : array of shape (n_rows,)
    groups : array of shape (n_rows,), optional
        Group codes, which determine the clusters that the intervals allow for.

    Returns
    -------
    DataFrame or None
        Indexed by story-point value. The columns are `rows`, the `mean` effort with its interval
        from `low` to `high`, the quantiles `median`, `p10` and `p90`, and the mean `per_point`.
        None if `points` has more than `_MAX_DISTINCT_STORY_POINTS` distinct values.
    """
    point_codes, distinct_points = pd.factorize(points, sort=True)
    if len(distinct_points) > _MAX_DISTINCT_STORY_POINTS:
        return None
    clusters = infer_sampling_design(actual, groups).clusters
    # With every estimate set to 1, the total ratio is the mean effort.
    means = compute_total_ratios(actual, np.ones(len(actual)), point_codes, clusters)
    table = means[["rows", "total_ratio", "low", "high"]].rename(columns={"total_ratio": "mean"})
    table[["median", "p10", "p90"]] = compute_bin_quantiles(actual, point_codes, [0.5, 0.1, 0.9]).T
    return table.assign(per_point=table["mean"] / distinct_points).set_axis(distinct_points)
