"""The measures as scikit-learn scorers. A scorer is any callable, so scikit-learn is optional."""

import warnings
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn import get_config
lazy from sklearn.utils.metadata_routing import MetadataRequest

from mmre.errors import InputError
from mmre.statistics.inputs import FloatArray, validate_positive_arrays
from mmre.statistics.measures import (
    MEASURES,
    compute_mean_absolute_differences,
    compute_standardised_accuracy,
    get_measure,
)
from mmre.statistics.uncertainty.medians import compute_weighted_median


def _convert_to_vector(name: str, values: ArrayLike) -> FloatArray:
    """Convert `values` to shape (n,). Left as (n, 1), it would broadcast to (n, n)."""
    array = np.asarray(values, dtype=float)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise InputError(f"{name} must be one column, but has shape {array.shape}")
    return array.ravel()


def _compute_weighted_guessing_mae(actual: FloatArray, weights: FloatArray | None) -> float:
    """Compute random guessing's MAE on a test fold. Raise if all of `actual` are equal."""
    if actual.min() == actual.max():
        raise InputError(
            "SA needs 2 distinct values of y in each test fold, but this fold has only "
            f'{actual[0]:g}, as with leave-one-out. Use scorer("mae"), which ranks models in the '
            "same order, or pass the output of cross_val_predict to mmre.score."
        )
    row_count = len(actual)
    mean_difference = np.average(compute_mean_absolute_differences(actual), weights=weights)
    return float(mean_difference * row_count / (row_count - 1))


@dataclass(eq=False)
class MeasureScorer:
    """A scikit-learn scorer for one `measure`, signed so that greater is better."""

    measure: str
    # Empty until `set_score_request` is called, since an explicit None differs from no request.
    explicit_requests: dict[str, bool | str | None] = field(default_factory=dict)

    def __call__(
        self, estimator: Any, X: Any, y_true: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Score `estimator.predict(X)` against `y_true`. Warn and return -inf if undefined."""
        actual = _convert_to_vector("y", y_true)
        estimate = _convert_to_vector("the prediction", estimator.predict(X))
        weights = (
            None if sample_weight is None else _convert_to_vector("sample_weight", sample_weight)
        )
        if len(estimate) != len(actual):
            raise InputError(f"y has {len(actual)} rows, but the prediction has {len(estimate)}")
        if not 0 < actual.min() <= actual.max() < np.inf:
            # Full validation is slower, so it runs only to report the invalid value.
            validate_positive_arrays({"y": actual})

        measure = MEASURES[self.measure]
        losses = measure.loss(actual, estimate) if np.isfinite(estimate).all() else None
        if losses is None or np.isnan(losses).any():
            warnings.warn(
                f"{measure.label} is undefined on this fold, which therefore scores -inf: "
                f"the predictions run from {estimate.min():g} to {estimate.max():g}.",
                stacklevel=2,
            )
            return -np.inf
        value = self._aggregate_losses(actual, losses, weights)
        return value if measure.higher_is_better else -value

    def _aggregate_losses(
        self, actual: FloatArray, losses: FloatArray, weights: FloatArray | None
    ) -> float:
        """Aggregate the per-row `losses` into the value of the measure."""
        measure = MEASURES[self.measure]
        if measure.aggregation == "median":
            return compute_weighted_median(
                losses, np.ones(len(losses)) if weights is None else weights
            )
        mean_loss = losses.mean() if weights is None else np.average(losses, weights=weights)
        if measure.aggregation == "against guessing":
            guessing_mae = _compute_weighted_guessing_mae(actual, weights)
            return float(compute_standardised_accuracy(mean_loss, guessing_mae))
        return float(measure.transform_mean_loss(mean_loss))

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Set the routing of `sample_weight`: requested (True), ignored (False) or an alias."""
        if not get_config()["enable_metadata_routing"]:
            raise RuntimeError(
                "set_score_request needs sklearn.set_config(enable_metadata_routing=True)."
            )
        requests = {"sample_weight": sample_weight}
        self._build_request(requests)  # scikit-learn validates the alias here.
        self.explicit_requests = requests
        return self

    def get_metadata_routing(self) -> Any:
        """Return the metadata that scikit-learn should route to this scorer."""
        return self._build_request(self.explicit_requests)

    def _build_request(self, explicit_requests: dict[str, bool | str | None]) -> Any:
        """Build a `MetadataRequest` that requests `sample_weight` unless overridden."""
        request = MetadataRequest(owner=f"mmre.scorer({self.measure!r})")
        for parameter, alias in explicit_requests.items():
            request.score.add_request(param=parameter, alias=alias)
        request.score.add_auto_request("sample_weight")
        return request

    def _accept_sample_weight(self) -> bool:
        """Return True. Without routing, a weighted search calls this on each scorer in a dict."""
        return True


def scorer(measure: str) -> MeasureScorer:
    """Create a scorer for ``scoring=`` in scikit-learn. It computes no interval.

    Greater is better, as scikit-learn expects: error measures are negated, and ``"pred25"`` and
    ``"sa"`` are not. ``y`` must hold efforts, and not their logarithms.

    If a prediction leaves the measure undefined, as one of zero or less does MARL, the fold scores
    ``-inf`` with a warning, so that no search selects that model. SA (Shepperd and MacDonell 2012)
    is undefined on a fold with one project, and raises a ``ValueError`` there.

    Sample weights are passed as they are to scikit-learn's built-in scorers. With metadata routing
    enabled they are requested automatically, unless ``set_score_request(sample_weight=False)`` is
    called.

    For a median, RMSE or SA, the mean over folds differs from the measure of all the projects.
    With leave-one-out, the mean over folds of ``"mdmre"`` is MMRE, and that of ``"mdae"`` or
    ``"rmse"`` is MAE. For those three, pool the predictions and call ``mmre.score``.

    Parameters
    ----------
    measure : str
        The name of a measure, such as ``"marl"``.

    Returns
    -------
    callable
        A scorer with the signature ``(estimator, X, y_true, sample_weight=None)``.

    Examples
    --------
    >>> class Doubling:
    ...     def predict(self, sizes):
    ...         return [2 * size for size in sizes]
    >>> scorer("mmre")(Doubling(), [1, 2], [2, 8])
    -0.25
    """
    get_measure(measure)
    return MeasureScorer(measure)
