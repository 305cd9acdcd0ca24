"""The line of y = ln(actual / estimate) on x = ln(estimate)."""

from dataclasses import dataclass

import numpy as np

from mmre.statistics import ROUNDING_TOLERANCE, FloatArray

# Before the data are seen, the slope is zero, give or take this. With a free slope, forecasts from
# 10 to 30 tasks lose about a tenth more.
SLOPE_SPREAD = 0.2


@dataclass(frozen=True)
class Line:
    """`slope_doubt` is the slope's variance, and `spread` the residuals' standard deviation."""

    constant: float
    slope: float
    slope_doubt: float
    spread: float

    def at(self, x: FloatArray) -> FloatArray:
        return self.constant + self.slope * x


def fit_line(x: FloatArray, y: FloatArray, tilt: float = 0) -> Line:
    """Ridge regression: a slope that few tasks support shrinks to zero. `tilt` is added to it."""
    mean_x = x.mean()
    mean_y = y.mean()
    x = x - mean_x
    y = y - mean_y
    variance = max(y @ y / len(y), ROUNDING_TOLERANCE)
    information = x @ x + variance / SLOPE_SPREAD**2
    slope = x @ y / information + tilt
    residuals = y - slope * x
    spread = np.sqrt(max(residuals @ residuals / len(y), ROUNDING_TOLERANCE))
    return Line(mean_y - slope * mean_x, slope, variance / information, spread)
