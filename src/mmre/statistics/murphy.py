"""Murphy diagrams: an estimator's error decomposed over all decision thresholds.

The diagrams, and the elementary scores for the mean and the median, are those of Ehm, Gneiting,
Jordan and Krüger (2016).
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mmre.errors import InputError
from mmre.statistics.inputs import FloatArray, validate_predictions

MURPHY_TARGETS = ("mean", "median", "mre")


@dataclass(frozen=True)
class MurphyCurve:
    """An exact, piecewise linear curve with breakpoints at ``thresholds``.

    Call it with any thresholds to get the mean elementary score at each. Its ``area`` is the mean
    squared error, MAE or MMRE, depending on the target.
    """

    thresholds: FloatArray
    intercepts: FloatArray
    slopes: FloatArray

    def __call__(self, thresholds: ArrayLike) -> Any:
        """Evaluate the curve at `thresholds`. It is zero outside the range of the breakpoints."""
        segment = np.searchsorted(self.thresholds, thresholds, "right") - 1
        scores = self.intercepts[segment] + self.slopes[segment] * np.asarray(thresholds)
        is_in_range = (segment >= 0) & (segment < len(self.thresholds) - 1)
        return np.where(is_in_range, scores.clip(min=0), 0)

    @property
    def area(self) -> float:
        """The exact area under the curve."""
        midpoints = (self.thresholds[:-1] + self.thresholds[1:]) / 2
        midpoint_scores = self.intercepts[:-1] + self.slopes[:-1] * midpoints
        return float(np.diff(self.thresholds) @ midpoint_scores)


def murphy_curve(*, actual: ArrayLike, estimate: ArrayLike, target: str) -> MurphyCurve:
    """Compute the mean elementary score at every decision threshold.

    A project's elementary score is zero unless the threshold lies between its estimate and its
    actual. It is then 1 for the median, ``1 / actual`` for MRE, and ``2 |actual - threshold|`` for
    the mean. An estimator whose curve is lower everywhere is better by every measure that rewards
    the same target.

    Parameters
    ----------
    actual : array-like of shape (n_rows,)
        Actual efforts, above zero.
    estimate : array-like of shape (n_rows,)
        Estimated efforts, in the unit of ``actual``.
    target : str
        ``"mean"``, ``"median"`` or ``"mre"``.

    Returns
    -------
    MurphyCurve
        The curve, which can be called with any thresholds.

    Examples
    --------
    >>> curve = murphy_curve(actual=[1, 4], estimate=[3, 3], target="median")
    >>> curve([0.5, 2, 3.5]).tolist(), curve.area
    ([0.0, 0.5, 0.5], 1.5)
    """
    actual, estimate = validate_predictions({"actual": actual, "estimate": estimate})
    if target not in MURPHY_TARGETS:
        raise InputError(f"target must be mean, median or mre, but is {target!r}")
    return compute_murphy_curves(actual, estimate, [target])[target]


def compute_murphy_curves(
    actual: FloatArray, estimate: FloatArray, targets: Iterable[str] = MURPHY_TARGETS
) -> dict[str, MurphyCurve]:
    """Compute one estimator's Murphy curves for several targets, with a single sort.

    Parameters
    ----------
    actual, estimate : array of shape (n_rows,)
        Validated efforts.
    targets : iterable of str
        Any of `MURPHY_TARGETS`.

    Returns
    -------
    dict
        A `MurphyCurve` for each target.
    """
    endpoints = np.concatenate([estimate, actual])
    order = np.argsort(endpoints)
    endpoints = endpoints[order]
    is_last_duplicate = np.append(endpoints[1:] > endpoints[:-1], True)
    thresholds = endpoints[is_last_duplicate]

    def compute_cumulative_mean(values: FloatArray) -> FloatArray:
        """Sweep the thresholds: add a row's value at its estimate, subtract it at its actual."""
        return np.concatenate([values, -values])[order].cumsum()[is_last_duplicate] / len(actual)

    def build_curve(target: str) -> MurphyCurve:
        if target == "mean":
            intercepts = compute_cumulative_mean(2 * actual)
            slopes = compute_cumulative_mean(np.full(len(actual), -2.0))
        else:
            error_sign = np.sign(actual - estimate)
            signed_scores = error_sign if target == "median" else error_sign / actual
            intercepts = compute_cumulative_mean(signed_scores)
            slopes = np.zeros(len(thresholds))
        return MurphyCurve(thresholds, intercepts, slopes)

    return {target: build_curve(target) for target in targets}
