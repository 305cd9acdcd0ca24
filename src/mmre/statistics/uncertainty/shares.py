"""Closed-form intervals: Wilson's for a proportion, and order statistics for a median.

For clustered rows, both use the effective sample size of Korn and Graubard (1998). For a median,
that is the method of Woodruff (1952).
"""

from typing import Any

import numpy as np
from scipy.special import bdtrik, ndtri, stdtrit

from mmre.statistics.inputs import ROUNDING_TOLERANCE, FloatArray
from mmre.statistics.intervals import CONFIDENCE_LEVEL, UNDEFINED_INTERVAL, Interval
from mmre.statistics.uncertainty.medians import WeightedDistribution
from mmre.statistics.uncertainty.sampling_design import (
    SamplingDesign,
    compute_effective_group_count,
    compute_jackknife_variances,
)

_UPPER_LEVEL = (1 + CONFIDENCE_LEVEL) / 2


def compute_wilson_interval(share: float, trial_count: float) -> Interval:
    """Compute Wilson's (1927) score interval for the proportion `share` of `trial_count` trials.

    statsmodels implements it too, but takes a second to import.

    >>> round(compute_wilson_interval(0, 30).high, 3)
    0.114
    """
    z_squared_per_trial = ndtri(_UPPER_LEVEL) ** 2 / trial_count
    centre = share + z_squared_per_trial / 2
    margin = np.sqrt(z_squared_per_trial * max(share * (1 - share), 0) + z_squared_per_trial**2 / 4)
    low, high = np.array([centre - margin, centre + margin]) / (1 + z_squared_per_trial)
    return Interval(share, float(np.clip(low, 0, share)), float(np.clip(high, share, 1)))


def _compute_effective_row_count(values: FloatArray, sampling_design: SamplingDesign) -> float:
    """Compute the number of independent rows that would estimate the mean of `values` as well."""
    if sampling_design.codes is None or sampling_design.target_population != "other groups":
        return sampling_design.project_count
    if values.var() == 0:
        return sampling_design.group_count
    group_sizes = np.bincount(sampling_design.codes)
    deviation_sums = np.bincount(sampling_design.codes, values - values.mean())
    shifts = deviation_sums / (len(values) - group_sizes)
    (variance,) = compute_jackknife_variances(shifts, np.zeros(len(shifts), dtype=np.intp))
    degrees_of_freedom = compute_effective_group_count(group_sizes) - 1
    t_correction = stdtrit(degrees_of_freedom, _UPPER_LEVEL) / ndtri(_UPPER_LEVEL)
    return values.var() / max(variance * t_correction**2, values.var() / len(values))


def compute_share_interval(
    condition: Any, sampling_design: SamplingDesign, row_mask: Any = None
) -> Interval:
    """Compute the proportion of rows for which `condition` is true, with Wilson's interval.

    Parameters
    ----------
    condition : boolean array of shape (n_rows,)
        It must be false wherever `row_mask` is false.
    sampling_design
        The source of the row weights and the clusters.
    row_mask : boolean array of shape (n_rows,), optional
        The rows that count in the denominator. The default is all rows.

    Returns
    -------
    Interval
        `UNDEFINED_INTERVAL` if `row_mask` selects no rows.
    """
    indicators = np.asarray(condition, dtype=float)
    eligible_share = 1.0
    if row_mask is not None:
        eligible_share = sampling_design.aggregate_by_project(row_mask.astype(float)).mean()
    if eligible_share == 0:
        return UNDEFINED_INTERVAL
    share = float(sampling_design.aggregate_by_project(indicators).mean() / eligible_share)
    if row_mask is not None:
        # Linearize the ratio of the two means.
        indicators -= share * row_mask
    trial_count = eligible_share * _compute_effective_row_count(indicators, sampling_design)
    return compute_wilson_interval(share, trial_count)


def compute_median_interval(values: FloatArray, sampling_design: SamplingDesign) -> Interval:
    """Compute the median of `values`, with an interval from order statistics (Thompson 1936).

    The limits are the k-th smallest and the k-th largest value, where k is a binomial quantile.

    >>> compute_median_interval(np.arange(1.0, 21), SamplingDesign(20))
    Interval(value=10.5, low=6.0, high=15.0)
    """
    distribution = WeightedDistribution(values, sampling_design.weights)
    signs = np.sign(values - distribution.median)
    row_count = int(_compute_effective_row_count(signs, sampling_design) + ROUNDING_TOLERANCE)
    tail_probability = 1 - _UPPER_LEVEL
    # Below six rows, even the range from the minimum to the maximum has less than 95% coverage.
    rank = 0
    if 2.0**-row_count < tail_probability:
        rank = np.floor(bdtrik(tail_probability, row_count, 1 / 2)) + 1
    low_weight = rank / max(row_count, 1) * sampling_design.project_count
    high_weight = sampling_design.project_count + 1 - low_weight
    low, high = distribution.find_value_at_weight(np.array([low_weight, high_weight]))
    return Interval(distribution.median, float(low), float(high))
