"""Weighted medians of the data, and of many resamples at once."""

from typing import Any, Literal

import numpy as np

from mmre.statistics.inputs import ROUNDING_TOLERANCE, FloatArray, IntArray


def _find_median(
    sorted_values: FloatArray, cumulative_weights: FloatArray, half_weight: Any
) -> Any:
    """Find the first value whose cumulative weight exceeds `half_weight`.

    If a cumulative weight equals `half_weight`, return the midpoint of its value and the next.
    """
    tolerance = half_weight * ROUNDING_TOLERANCE / 1000
    middle_values = []
    for threshold in (half_weight - tolerance, half_weight + tolerance):
        is_reached = cumulative_weights >= threshold
        is_reached[..., -1] = True
        middle_values.append(sorted_values[is_reached.argmax(axis=-1)])
    return (middle_values[0] + middle_values[1]) / 2


class WeightedDistribution:
    """The weighted empirical distribution of `values`. Without `weights`, each has weight 1.

    Attributes
    ----------
    sorted_values, cumulative_weights : arrays of shape (n_rows,)
    half_weight
        Half of the total weight.
    median
        The weighted median.
    """

    def __init__(self, values: FloatArray, weights: FloatArray | None) -> None:
        if weights is None:
            self.sorted_values = np.sort(values)
            self.cumulative_weights = np.arange(1.0, len(values) + 1)
        else:
            order = np.argsort(values)
            self.sorted_values = values[order]
            self.cumulative_weights = np.cumsum(weights[order])
        self.half_weight = self.cumulative_weights[-1] / 2
        self.median = float(
            _find_median(self.sorted_values, self.cumulative_weights, self.half_weight)
        )

    def find_value_at_weight(self, weight: Any) -> Any:
        """Find the first value whose cumulative weight is at least `weight`, or else the last."""
        tolerance = self.half_weight * ROUNDING_TOLERANCE / 1000
        indices = np.searchsorted(self.cumulative_weights, weight - tolerance)
        return self.sorted_values.take(indices, mode="clip")

    def sum_weight_below(self, value: Any, side: Literal["left", "right"]) -> Any:
        """Sum the weights of the values below `value`. `side="right"` includes equal values."""
        indices = np.searchsorted(self.sorted_values, value, side)
        return np.where(indices > 0, self.cumulative_weights[indices - 1], 0)


def compute_weighted_median(values: FloatArray, weights: FloatArray) -> float:
    """Compute the median of `values` with the non-negative `weights`."""
    return WeightedDistribution(values, weights).median


class MedianResampler:
    """Approximate resampled medians, by the method of Woodruff (1952).

    If a resample has 1% more of its weight below the data's median than the data have, its median
    is taken to be the data's 49% quantile.

    Parameters
    ----------
    values : array of shape (n_rows,)
    weights : array of shape (n_rows,) or None
    unit_codes : array of shape (n_rows,)
        The resampling unit of each row.

    Attributes
    ----------
    unit_sums : two arrays of shape (n_units,)
        Each unit's weight below the median, and its total weight.
    """

    def __init__(
        self, values: FloatArray, weights: FloatArray | None, unit_codes: IntArray
    ) -> None:
        self.distribution = WeightedDistribution(values, weights)
        self.median = self.distribution.median
        # If many values tie at the median, it changes when the nearer end of the tie is crossed.
        half_weight = self.distribution.half_weight
        lower_gap = half_weight - self.distribution.sum_weight_below(self.median, "left")
        upper_gap = self.distribution.sum_weight_below(self.median, "right") - half_weight
        if lower_gap < upper_gap - ROUNDING_TOLERANCE * half_weight:
            is_below = values < self.median
        else:
            is_below = values <= self.median
        weights_below: Any = is_below if weights is None else is_below * weights
        self.unit_sums = [np.bincount(unit_codes, weights_below), np.bincount(unit_codes, weights)]
        self.share_below_median = self.unit_sums[0].sum() / self.unit_sums[1].sum()

    def compute_medians(self, totals: FloatArray) -> Any:
        """Compute each resample's median from its `totals` of `unit_sums`, (n_resamples, 2)."""
        # A resample may contain only rows of zero weight.
        total_weights = np.maximum(totals[:, 1], np.finfo(float).tiny)
        share_shift = totals[:, 0] / total_weights - self.share_below_median
        return self.distribution.find_value_at_weight(
            self.distribution.half_weight * (1 - 2 * share_shift)
        )
