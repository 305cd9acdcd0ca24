"""The error measures, and the point of the effort distribution that each rewards."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from mmre.errors import InputError
from mmre.statistics.inputs import ROUNDING_TOLERANCE, FloatArray, validate_predictions

type LossFunction = Callable[[Any, Any], FloatArray]


def compute_effort_ratio(actual: FloatArray, estimate: FloatArray) -> FloatArray:
    """Return actual / estimate, capped at 1e18. An estimate of zero or less gets that cap."""
    return actual / np.maximum(estimate, actual * ROUNDING_TOLERANCE**2)


def compute_absolute_error(actual: Any, estimate: Any) -> FloatArray:
    """Return |actual - estimate|."""
    return np.abs(actual - estimate)


def compute_relative_error(actual: Any, estimate: Any) -> FloatArray:
    """Return each row's MRE, without validation. `estimate` may be negative."""
    return compute_absolute_error(actual, estimate) / actual


def _replace_non_positive(values: Any) -> Any:
    """Replace values of zero or less with NaN, before a division or a logarithm."""
    return values if np.all(values > 0) else np.where(values > 0, values, np.nan)


def compute_log_ratio(actual: Any, estimate: Any) -> FloatArray:
    """Return ln(actual / estimate), or NaN where `estimate` is zero or less."""
    return np.log(actual / _replace_non_positive(estimate))


def _build_relative_loss(compute_divisor: LossFunction) -> LossFunction:
    """Build the loss |actual - estimate| / divisor, which is NaN where the divisor is 0 or less."""

    def compute_loss(actual: Any, estimate: Any) -> FloatArray:
        divisor = _replace_non_positive(compute_divisor(actual, estimate))
        return compute_absolute_error(actual, estimate) / divisor

    return compute_loss


def _compute_pred25_indicator(actual: Any, estimate: Any) -> FloatArray:
    """Return 1.0 where MRE is at most 0.25, and 0.0 elsewhere."""
    return (compute_relative_error(actual, estimate) <= 0.25 + ROUNDING_TOLERANCE).astype(float)


@dataclass(frozen=True)
class Measure:
    """An error measure: a loss for each project, and an aggregation of the losses.

    Attributes
    ----------
    label, definition : str
        The abbreviation and the formula that reports display.
    loss : callable
        Maps `actual` and `estimate` to a loss for each project. An undefined loss, such as MARL's
        for an estimate of zero, is NaN, and makes the measure NaN.
    aggregation : str
        "mean", "median", "root" (the square root of the mean), or "against guessing" (one minus
        the mean over random guessing's MAE).
    rewarded_point : str or None
        The point of the effort distribution that optimizes the measure's expected value.
    higher_is_better : bool
    bounds : tuple of float
        The range of the measure, for estimates above zero.
    """

    label: str
    definition: str
    loss: LossFunction
    aggregation: Literal["mean", "median", "root", "against guessing"] = "mean"
    rewarded_point: str | None = None
    higher_is_better: bool = False
    bounds: tuple[float, float] = (0, np.inf)

    def transform_mean_loss(self, mean_loss: Any) -> Any:
        """Return the square root of `mean_loss` if `aggregation` is "root", else `mean_loss`."""
        return np.sqrt(mean_loss) if self.aggregation == "root" else mean_loss

    def __call__(self, actual: Any, estimate: Any) -> Any:
        """Compute the measure along the last axis of validated arrays."""
        losses = self.loss(actual, estimate)
        if self.aggregation == "median":
            return np.median(losses, axis=-1)
        if self.aggregation == "against guessing":
            return compute_standardised_accuracy(losses.mean(axis=-1), compute_guessing_mae(actual))
        return self.transform_mean_loss(losses.mean(axis=-1))


MEASURES = {
    "mmre": Measure(
        "MMRE", "mean of |error| / actual", compute_relative_error, rewarded_point="mode"
    ),
    "mdmre": Measure("MdMRE", "median of |error| / actual", compute_relative_error, "median"),
    "pred25": Measure(
        "PRED(25)",
        "share with MRE of 0.25 or less",
        _compute_pred25_indicator,
        higher_is_better=True,
        bounds=(0, 1),
    ),
    "mmer": Measure(
        "MMER",
        "mean of |error| / estimate",
        _build_relative_loss(lambda _, estimate: estimate),
        rewarded_point="above the median",
    ),
    "mbre": Measure("MBRE", "mean of |error| / the smaller", _build_relative_loss(np.minimum)),
    "mibre": Measure(
        "MIBRE", "mean of |error| / the larger", _build_relative_loss(np.maximum), bounds=(0, 1)
    ),
    "mae": Measure("MAE", "mean of |error|", compute_absolute_error, rewarded_point="median"),
    "mdae": Measure("MdAE", "median of |error|", compute_absolute_error, "median"),
    "marl": Measure(
        "MARL",
        "mean of |ln(actual / estimate)|",
        lambda actual, estimate: np.abs(compute_log_ratio(actual, estimate)),
        rewarded_point="median",
    ),
    "rmse": Measure(
        "RMSE",
        "root of the mean of error²",
        lambda actual, estimate: np.square(actual - estimate),
        "root",
        rewarded_point="mean",
    ),
    "sa": Measure(
        "SA",
        "1 − MAE / random guessing's MAE",
        compute_absolute_error,
        "against guessing",
        rewarded_point="median",
        higher_is_better=True,
        bounds=(-np.inf, 1),
    ),
}


def get_measure(name: str) -> Measure:
    """Return `MEASURES[name]`, or raise an `InputError` that lists the valid names."""
    if not isinstance(name, str) or name not in MEASURES:
        choices = ", ".join(MEASURES)
        raise InputError(f"measure must be one of {choices}, but is {name!r}")
    return MEASURES[name]


def mre(*, actual: ArrayLike, estimate: ArrayLike) -> FloatArray:
    """Compute each project's magnitude of relative error: ``|actual - estimate| / actual``.

    The definition is that of Conte, Dunsmore and Shen (1986).

    Parameters
    ----------
    actual : array-like of shape (n_rows,)
        Actual efforts, finite and above zero.
    estimate : array-like of shape (n_rows,)
        Estimated efforts, finite and in the unit of ``actual``.

    Returns
    -------
    array of shape (n_rows,)
        The MRE of each row.

    Examples
    --------
    >>> mre(actual=[100, 200], estimate=[200, 100]).tolist()
    [1.0, 0.5]
    """
    return compute_relative_error(*validate_predictions({"actual": actual, "estimate": estimate}))


def compute_mean_absolute_differences(actual: FloatArray) -> FloatArray:
    """Compute each project's mean absolute difference from all projects, in O(n log n) time.

    Parameters
    ----------
    actual : array of shape (n_rows,)

    Returns
    -------
    array of shape (n_rows,)
        Element i is the mean of |actual[i] - actual[j]| over all j, including j = i.
    """
    order = np.argsort(actual)
    sorted_offsets = actual[order] - actual[order[0]]
    row_count = len(actual)
    cumulative_sums = np.cumsum(sorted_offsets)
    ranks = np.arange(1, row_count + 1)
    difference_sums = np.empty(row_count)
    difference_sums[order] = (
        sorted_offsets * (2 * ranks - row_count) + cumulative_sums[-1] - 2 * cumulative_sums
    )
    return difference_sums / row_count


def compute_guessing_mae(actual: FloatArray) -> float:
    """Compute the exact MAE of guessing another project's effort at random.

    Parameters
    ----------
    actual : array of shape (n_rows,)
        At least two efforts.

    Returns
    -------
    float
        The mean absolute difference over the n(n - 1) pairs of distinct projects. Langdon et al.
        (2016) also include the n pairs of a project with itself.

    Examples
    --------
    >>> compute_guessing_mae(np.array([1.0, 2.0, 4.0]))
    2.0
    """
    return float(compute_mean_absolute_differences(actual).sum() / (len(actual) - 1))


def compute_standardised_accuracy(mae: Any, guessing_mae: Any) -> Any:
    """Return SA, 1 - mae / guessing_mae. Equal actuals give a `guessing_mae` of 0, and NaN."""
    return 1 - mae / np.where(guessing_mae > 0, guessing_mae, np.nan)
