"""The distribution of values of which some are only lower bounds (Kaplan and Meier, 1958)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mmre.statistics import FloatArray, IntArray


@dataclass(frozen=True)
class Curve:
    """The estimate at each of the distinct `values`, which are in rising order.

    `at_risk` is the weight that was seen to get so far. `reaching` is the chance of getting so
    far, and `ending` that of ending there. `places` has each row's position among the values.
    """

    values: FloatArray
    places: IntArray
    at_risk: FloatArray
    reaching: FloatArray
    ending: FloatArray

    def quantiles(self, levels: FloatArray) -> FloatArray:
        """The least values within which these shares of the distribution lie."""
        return self.values.take(np.searchsorted(self.ending.cumsum(), levels), mode="clip")

    def means_onwards(self) -> FloatArray:
        """For each value, the mean of the distribution from there on."""
        return _sums_onwards(self.ending * self.values) / self.reaching


def _sums_onwards(values: FloatArray) -> FloatArray:
    """The sum of each value and all those after it."""
    return values[::-1].cumsum()[::-1]


def kaplan_meier(values: FloatArray, ended: NDArray[np.bool_], weights: FloatArray) -> Curve:
    """A row that has not `ended` passes its weight on to the rows with larger values.

    The largest value must have ended, so the caller decides where the longest rows stop.

    >>> curve = kaplan_meier(np.array([1.0, 2, 4]), np.array([True, False, True]), np.ones(3))
    >>> curve.ending.round(2).tolist(), curve.means_onwards().round(2).tolist()
    ([0.33, 0.0, 0.67], [3.0, 4.0, 4.0])
    """
    distinct, places = np.unique(values, return_inverse=True)
    at_risk = _sums_onwards(np.bincount(places, weights).astype(float))
    stopping = np.bincount(places, weights * ended)
    # Added up, and not found by subtraction, which would lose a tiny weight beside a huge one.
    passing = np.bincount(places, weights * ~ended) + np.append(at_risk[1:], 0)
    reaching = np.append(1, np.cumprod(passing / at_risk)[:-1])
    return Curve(distinct, places, at_risk, reaching, reaching * stopping / at_risk)
