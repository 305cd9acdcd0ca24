"""A statistic's bootstrap distribution, and its expanded BCa confidence interval."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from mmre.statistics.inputs import ROUNDING_TOLERANCE, FloatArray
from mmre.statistics.intervals import CONFIDENCE_LEVEL, UNDEFINED_INTERVAL, Interval

# A limit is not read from a quantile that has fewer than this many resamples beyond it.
_MIN_TAIL_RESAMPLES = 20


def compute_quantiles(values: FloatArray, levels: Any) -> Any:
    """Compute `np.quantile(values, levels)`, about five times as fast at bootstrap sizes."""
    last_index = len(values) - 1
    return np.interp(np.multiply(levels, last_index), np.arange(last_index + 1.0), np.sort(values))


@dataclass(frozen=True)
class BootstrapDraws:
    """The bootstrap and jackknife values of one statistic.

    Attributes
    ----------
    value
        The statistic on the data.
    resampled_values : array of shape (n_resamples,)
        The statistic on each resample.
    jackknife_values : array of shape (n_units,)
        The statistic with each unit left out.
    stratum_count
        The number of strata, which are resampled independently.
    effective_group_count
        The equivalent number of equal-sized groups if whole groups are resampled, otherwise None.
    """

    value: float
    resampled_values: FloatArray
    jackknife_values: FloatArray
    stratum_count: int = 1
    effective_group_count: float | None = None

    def apply_function(self, function: Callable[..., Any], *others: Self) -> BootstrapDraws:
        """Return the draws of `function(self, *others)`. All must share the same resamples."""
        operands = [self, *others]
        with np.errstate(divide="ignore", invalid="ignore"):
            return BootstrapDraws(
                float(function(*(draws.value for draws in operands))),
                function(*(draws.resampled_values for draws in operands)),
                function(*(draws.jackknife_values for draws in operands)),
                self.stratum_count,
                self.effective_group_count,
            )

    def __sub__(self, other: Self) -> BootstrapDraws:
        return self.apply_function(np.subtract, other)

    def compute_ratio_interval(self) -> Interval:
        """Compute a positive statistic's interval on the log scale, so its limits stay positive."""
        if not 0 < self.value < np.inf:
            return UNDEFINED_INTERVAL
        interval = self.apply_function(np.log).compute_interval().exp()
        value = float(self.value)
        return Interval(value, min(interval.low, value), max(interval.high, value))

    def compute_interval(
        self,
        bounds: tuple[float, float] = (-np.inf, np.inf),
        level: float = CONFIDENCE_LEVEL,
        *,
        conservative: bool = False,
    ) -> Interval:
        """Compute the BCa interval, expanded by Student's t (Hesterberg 2015).

        Plain BCa is too narrow on few projects, and much too narrow on few groups.

        Parameters
        ----------
        bounds
            The statistic's range, to which the limits are clipped.
        level
            The confidence level.
        conservative
            If true, neither side is shorter than that of a normal interval. Use it for a difference
            between losses, whose two heavy tails BCa mistakes for skew. It is implied when whole
            groups are resampled.

        Returns
        -------
        Interval
            The limits are NaN if `value` is not finite or no resampled value is.
        """
        resampled = self.resampled_values[np.isfinite(self.resampled_values)]
        if not (np.isfinite(self.value) and resampled.size):
            return Interval(float(self.value), np.nan, np.nan)
        z, widening = self._compute_critical_value(level)
        bias = self._compute_bias_correction(resampled)
        shifted_z = bias + np.array([-z, z])
        acceleration = self._compute_acceleration()
        levels = ndtr(bias + shifted_z / np.maximum(1 - acceleration * shifted_z, 0.1))
        low_offset, high_offset = (compute_quantiles(resampled, levels) - self.value) * widening
        min_margin = 0.0
        if conservative or self.effective_group_count:
            min_margin = z * widening * resampled.std()
        offsets = np.array([min(low_offset, -min_margin), max(high_offset, min_margin)])
        limits = np.clip(self.value + offsets, *bounds)
        return Interval(float(self.value), *limits.tolist())

    def _compute_critical_value(self, level: float) -> tuple[float, float]:
        """Return the normal quantile at which to read the limits, and a factor that widens them.

        Their product is the expanded t quantile. The factor exceeds 1 where that quantile is too
        far into the tail for the resamples to resolve.
        """
        unit_count = self.effective_group_count or len(self.jackknife_values)
        degrees_of_freedom = unit_count - self.stratum_count
        t_quantile = -stdtrit(degrees_of_freedom, (1 - level) / 2)
        expanded_z = t_quantile * np.sqrt(unit_count / degrees_of_freedom)
        max_z = -ndtri(min(0.025, _MIN_TAIL_RESAMPLES / self.resampled_values.size))
        z = min(expanded_z, max_z)
        return z, expanded_z / z

    @property
    def is_widened(self) -> bool:
        """Whether the 95% interval is widened beyond the published method, as on few units."""
        return bool(
            self.effective_group_count or self._compute_critical_value(CONFIDENCE_LEVEL)[1] > 1
        )

    def _compute_bias_correction(self, resampled: FloatArray) -> float:
        """Compute BCa's z0 from the share of `resampled` below `value`. A tie counts as half."""
        differences = resampled - self.value
        tolerance = ROUNDING_TOLERANCE * abs(self.value)
        below_count = np.count_nonzero(differences < -tolerance)
        below_or_tied_count = np.count_nonzero(differences <= tolerance)
        midrank = (below_count + below_or_tied_count) / 2
        return ndtri((midrank + 0.5) / (resampled.size + 1))

    def _compute_acceleration(self) -> float:
        """Compute BCa's acceleration from the skewness of the finite `jackknife_values`."""
        values = self.jackknife_values[np.isfinite(self.jackknife_values)]
        if not values.size or np.ptp(values) <= ROUNDING_TOLERANCE * np.abs(values).max():
            return 0.0
        influence = (values.mean() - values) / np.ptp(values)
        squares = influence * influence
        return float(squares @ influence / (6 * squares.sum() ** 1.5))
