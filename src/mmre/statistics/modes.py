"""Test whether estimates can be modes: whether the mode of actual / estimate can be 1.

The multiplier that minimizes MMRE identifies the mode of a lognormal distribution, but not that of
other distributions. So it is not used here, and the two tests hold for any shape.
"""

from typing import Any, Literal

import numpy as np

from mmre.statistics.inputs import ROUNDING_TOLERANCE, FloatArray
from mmre.statistics.intervals import MIN_PROJECTS_FOR_VERDICT
from mmre.statistics.uncertainty.sampling_design import SamplingDesign
from mmre.statistics.uncertainty.shares import compute_share_interval

type ModeVerdict = Literal["ruled out", "commonest", "cannot tell"]

_MIN_TIE_SHARE = 0.02
# The number of standard errors by which one count must exceed another: a one-sided test at 5%.
_ONE_SIDED_CRITICAL_Z = 1.645


def _is_density_higher_at_median(ratio: FloatArray, sampling_design: SamplingDesign) -> bool:
    """Return whether `ratio` is significantly denser around its median than next to 1.

    This is a sign test between two adjacent windows of equal width: the near one starts at 1, and
    the far one is centred on the median. A unimodal density with its mode at 1 cannot have more
    mass in the far window.
    """
    signed_width = (np.median(sampling_design.aggregate_by_project(ratio)) - 1) * 2 / 3
    # The windows end just short of round numbers, so that rounding error cannot move a ratio
    # across a boundary.
    distance = (ratio - 1) * np.sign(signed_width) + ROUNDING_TOLERANCE
    in_either_window = (distance >= 0) & (distance < 2 * abs(signed_width))
    in_far_window = in_either_window & (distance >= abs(signed_width))
    far_share = compute_share_interval(in_far_window, sampling_design, row_mask=in_either_window)
    return far_share.low > 1 / 2


def _compute_max_frequency(values: FloatArray, weights: FloatArray | None) -> float:
    """Return the weighted count of the most frequent of `values`, rounded to six decimals."""
    rounded = values.round(6)
    if weights is None:
        return float(np.unique(rounded, return_counts=True)[1].max(initial=0))
    return np.bincount(np.unique(rounded, return_inverse=True)[1], weights).max(initial=0)


def _are_ties_most_frequent(
    actual: FloatArray, estimate: FloatArray, tie_mask: Any, sampling_design: SamplingDesign
) -> bool:
    """Return whether no ratio is more frequent than 1, and rounding does not explain the ties.

    Efforts that are rounded to half hours often equal their estimates, but then differ by half an
    hour just as often. So the ties must significantly outnumber the most frequent non-zero error.
    """
    tie_count = sampling_design.aggregate_by_project(tie_mask).sum()
    if tie_count < _MIN_TIE_SHARE * sampling_design.project_count:
        return False
    weights = None if sampling_design.weights is None else sampling_design.weights[~tie_mask]
    untied_actual = actual[~tie_mask]
    untied_estimate = estimate[~tie_mask]
    max_ratio_count = _compute_max_frequency(untied_estimate / untied_actual, weights)
    if tie_count < max_ratio_count * (1 - ROUNDING_TOLERANCE):
        return False
    scaled_errors = (untied_actual - untied_estimate) / untied_actual.min(initial=np.inf)
    max_error_count = _compute_max_frequency(scaled_errors, weights)
    standard_error = np.sqrt(tie_count + max_error_count)
    return bool(tie_count - max_error_count > _ONE_SIDED_CRITICAL_Z * standard_error)


def compute_mode_verdict(
    actual: FloatArray, estimate: FloatArray, ratio: FloatArray, sampling_design: SamplingDesign
) -> ModeVerdict:
    """Decide whether the estimates can be modes of effort.

    Parameters
    ----------
    actual, estimate : array of shape (n_rows,)
    ratio : array of shape (n_rows,)
        The result of `compute_effort_ratio(actual, estimate)`.
    sampling_design : SamplingDesign

    Returns
    -------
    ModeVerdict
        "commonest" if a tie is the most frequent outcome; else "ruled out" if the density of
        `ratio` is higher at its median than at 1. "cannot tell" otherwise, and with fewer than
        `MIN_PROJECTS_FOR_VERDICT` projects.
    """
    if sampling_design.project_count < MIN_PROJECTS_FOR_VERDICT:
        return "cannot tell"
    tie_mask = np.abs(ratio - 1) <= ROUNDING_TOLERANCE
    if _are_ties_most_frequent(actual, estimate, tie_mask, sampling_design):
        return "commonest"
    return "ruled out" if _is_density_higher_at_median(ratio, sampling_design) else "cannot tell"
