"""The `Interval` type, the confidence level, and the minimum sample sizes for a verdict.

The methods that compute intervals are in `uncertainty`.
"""

from dataclasses import dataclass

import numpy as np

from mmre.statistics.inputs import ROUNDING_TOLERANCE

CONFIDENCE_LEVEL = 0.95
# With fewer projects than this, an interval may be shown but no verdict is drawn from it.
MIN_PROJECTS_FOR_VERDICT = 10
# A repeated task needs this many attempts to show the shape of its effort distribution.
MIN_TASK_ATTEMPTS = 5


@dataclass(frozen=True)
class Interval:
    """A ``value`` with the ``low`` and ``high`` bounds of its 95% confidence interval.

    NaN means undefined.
    """

    value: float
    low: float
    high: float

    def __contains__(self, point: float) -> bool:
        """Return whether `point` is within the bounds. A NaN bound excludes nothing."""
        return not (point < self.low - ROUNDING_TOLERANCE or point > self.high + ROUNDING_TOLERANCE)

    def exp(self) -> Interval:
        """Return the interval with its value and bounds exponentiated. An overflow gives inf."""
        with np.errstate(over="ignore"):
            return Interval(*np.exp([self.value, self.low, self.high]).tolist())

    def expand_to_include(self, low: float, high: float) -> Interval:
        """Return the interval with its bounds extended, if necessary, to `low` and `high`."""
        return Interval(self.value, float(min(self.low, low)), float(max(self.high, high)))


UNDEFINED_INTERVAL = Interval(np.nan, np.nan, np.nan)
