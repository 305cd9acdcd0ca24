"""The coverage of estimated ranges: how often the actual is within its range."""

from dataclasses import dataclass

import numpy as np

from mmre.statistics.inputs import ROUNDING_TOLERANCE, FloatArray, IntArray
from mmre.statistics.intervals import Interval
from mmre.statistics.uncertainty.sampling_design import infer_sampling_design
from mmre.statistics.uncertainty.shares import compute_share_interval


@dataclass(frozen=True)
class RangeCoverage:
    """The shares of actuals within, below and above their estimated ranges.

    Attributes
    ----------
    held : Interval
        The coverage: the share of actuals within their range, bounds included.
    below, above : float
        The shares outside the range on each side.
    rows : int
        The number of rows that have a range.
    """

    held: Interval
    below: float
    above: float
    rows: int


def compute_range_coverage(
    actual: FloatArray, low: FloatArray, high: FloatArray, groups: IntArray | None = None
) -> RangeCoverage | None:
    """Compute the coverage of estimated ranges, on the rows that have both bounds.

    Parameters
    ----------
    actual : array of shape (n_rows,)
    low, high : array of shape (n_rows,)
        The bounds of each range, in either order. NaN marks a missing bound.
    groups : array of shape (n_rows,), optional
        Group codes, from which the sampling design is inferred.

    Returns
    -------
    RangeCoverage or None
        None if no row has both bounds.

    Examples
    --------
    >>> actual = np.array([1, 2, 3, 9.0])
    >>> coverage = compute_range_coverage(actual, np.full(4, 2.0), np.full(4, 3.0))
    >>> coverage.held.value, coverage.below, coverage.above
    (0.5, 0.25, 0.25)
    """
    has_range = np.isfinite(low) & np.isfinite(high)
    if not has_range.any():
        return None
    actual = actual[has_range]
    is_below = actual < np.minimum(low, high)[has_range] * (1 - ROUNDING_TOLERANCE)
    is_above = actual > np.maximum(low, high)[has_range] * (1 + ROUNDING_TOLERANCE)
    sampling_design = infer_sampling_design(actual, None if groups is None else groups[has_range])
    return RangeCoverage(
        held=compute_share_interval(~(is_below | is_above), sampling_design),
        below=float(sampling_design.aggregate_by_project(is_below.astype(float)).mean()),
        above=float(sampling_design.aggregate_by_project(is_above.astype(float)).mean()),
        rows=len(actual),
    )
