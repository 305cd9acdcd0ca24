"""Assign rows to quantile bins, and compute quantiles within each bin."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mmre.statistics.inputs import FloatArray, IntArray


def assign_quantile_bins(values: Any, max_bins: int = 10, min_rows_per_bin: int = 15) -> IntArray:
    """Assign rows to bins of about equal size, in ascending order of `values`.

    Equal values always share a bin, and no bin is empty.

    Parameters
    ----------
    values : array of shape (n_rows,)
    max_bins : int
        Upper limit on the number of bins. At most 128, since the codes are counted in int8.
    min_rows_per_bin : int
        Limits the number of bins to `n_rows // min_rows_per_bin`. Ties can still leave a bin
        with fewer rows.

    Returns
    -------
    array of shape (n_rows,)
        The zero-based bin code of each row.

    Examples
    --------
    >>> assign_quantile_bins(np.array([4, 1, 1, 1, 2, 3]), max_bins=3, min_rows_per_bin=2).tolist()
    [2, 0, 0, 0, 1, 2]
    """
    sorted_values = np.sort(values)
    bin_count = max(1, min(max_bins, len(values) // min_rows_per_bin))
    edges = np.unique(sorted_values[np.arange(1, bin_count) * (len(values) - 1) // bin_count])
    bin_codes = np.zeros(len(values), dtype=np.int8)
    for edge in edges:
        bin_codes += values > edge
    return bin_codes.astype(np.intp)


def sort_indices_by_code(codes: IntArray) -> IntArray:
    """Return the indices that stably sort the non-negative integers `codes`."""
    # NumPy's stable sort is fastest on the smallest integer types.
    return np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")


def compute_bin_quantiles(
    values: FloatArray, bins: IntArray, levels: Sequence[float]
) -> FloatArray:
    """Compute the linearly interpolated quantiles of `values` within each bin.

    Parameters
    ----------
    values : array of shape (n_rows,)
    bins : array of shape (n_rows,)
        The zero-based bin code of each row. No bin may be empty.
    levels : sequence of float
        Quantile levels, from 0 to 1.

    Returns
    -------
    array of shape (n_levels, n_bins)
    """
    sorted_values = values[sort_indices_by_code(bins)]
    row_counts = np.bincount(bins)
    starts = np.cumsum(row_counts) - row_counts
    for start, row_count in zip(starts.tolist(), row_counts.tolist(), strict=True):
        sorted_values[start : start + row_count].sort()
    fractional_indices = np.multiply.outer(levels, row_counts - 1)
    lower = sorted_values[starts + np.floor(fractional_indices).astype(int)]
    upper = sorted_values[starts + np.ceil(fractional_indices).astype(int)]
    return lower + (upper - lower) * (fractional_indices % 1)


def compute_bin_medians(values: FloatArray, bins: IntArray) -> FloatArray:
    """Return the median of `values` within each bin, as an array of shape (n_bins,)."""
    return compute_bin_quantiles(values, bins, [0.5])[0]
