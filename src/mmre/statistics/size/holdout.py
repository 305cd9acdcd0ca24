"""Out-of-sample predictions of a size model, for a fair comparison with human estimates.

Leave-one-out is optimistically biased if productivity drifts or differs by team, because rows from
the same period and team stay in the training set.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from mmre.statistics.inputs import (
    ROUNDING_TOLERANCE,
    FloatArray,
    IntArray,
    convert_dates_to_sort_keys,
)
from mmre.statistics.size.loglinear import (
    MAX_ABS_LOG_PREDICTION,
    LogLinearFit,
    predict_leave_one_out,
    remove_rounding_error,
)

type HoldoutMethod = Literal[
    "later rows of other groups", "later rows", "other groups", "other rows"
]

# One fold for each of 5,000 groups takes seconds, and adds no statistical power.
_MAX_FOLDS = 10


@dataclass(frozen=True)
class HoldoutPredictions:
    """Out-of-sample predictions.

    Attributes
    ----------
    predicted : array of shape (n_rows,)
        The predicted median effort, or NaN for a row that has no prediction.
    method
        How the rows were split into training and test sets.
    """

    predicted: FloatArray
    method: HoldoutMethod


def _split_by_date(dates: ArrayLike | None) -> tuple[Any, Any] | None:
    """Return the masks of the earlier and the later half of the dated rows.

    Rows with equal dates stay together. Returns None if there are fewer than two distinct dates.
    """
    sort_keys = np.array([]) if dates is None else convert_dates_to_sort_keys(dates)
    sorted_keys = np.sort(sort_keys[np.isfinite(sort_keys)])
    if len(sorted_keys) == 0 or sorted_keys[0] == sorted_keys[-1]:
        return None
    test_count = len(sorted_keys) // 2
    second_latest = sorted_keys[sorted_keys < sorted_keys[-1]][-1]
    cutoff = min(sorted_keys[-test_count - 1], second_latest)
    return sort_keys <= cutoff, sort_keys > cutoff


def _iter_fold_masks(groups: IntArray) -> Iterator[Any]:
    """Yield each fold's row mask. Whole groups are assigned round-robin to `_MAX_FOLDS` folds."""
    fold_codes = groups % _MAX_FOLDS
    for fold in range(fold_codes.max() + 1):
        yield fold_codes == fold


def _predict_from_gram_matrix(gram_matrix: FloatArray, design_matrix: FloatArray) -> FloatArray:
    """Solve the normal equations of a training set, and predict the rows of `design_matrix`.

    Parameters
    ----------
    gram_matrix : array of shape (n_coefficients + 1, n_coefficients + 1)
        `Z.T @ Z`, where `Z` is the training design matrix with the response as its last column.
    design_matrix : array of shape (n_test_rows, n_coefficients)

    Returns
    -------
    array of shape (n_test_rows,)
        NaN for a row that is not estimable, such as one with an unseen category. Its prediction
        would be arbitrary, and a few of those can make a good model lose every comparison.
    """
    predictor_gram = gram_matrix[:-1, :-1]
    inverse = np.linalg.pinv(predictor_gram, rtol=ROUNDING_TOLERANCE / 1000, hermitian=True)
    null_space_part = design_matrix @ (np.eye(len(predictor_gram)) - inverse @ predictor_gram)
    is_estimable = np.vecdot(null_space_part, null_space_part) < ROUNDING_TOLERANCE
    coefficients = inverse @ gram_matrix[:-1, -1]
    return np.where(is_estimable, design_matrix @ coefficients, np.nan)


def _predict_test_rows(
    fit: LogLinearFit, train_mask: Any, test_mask: Any, groups: IntArray | None
) -> FloatArray:
    """Refit on `train_mask` and predict the median effort on `test_mask`. Other rows get NaN.

    With `groups`, each fold is predicted by a model whose training rows exclude that fold.
    """
    design_matrix = fit.results.model.exog
    augmented_matrix = np.column_stack([design_matrix, np.log(fit.actual)])

    def compute_gram_matrix(row_mask: Any) -> FloatArray:
        rows = augmented_matrix.compress(row_mask, axis=0)
        return rows.T @ rows

    train_gram = compute_gram_matrix(train_mask)
    log_predictions = np.full(len(design_matrix), np.nan)
    for fold_mask in [test_mask] if groups is None else _iter_fold_masks(groups):
        # As in `fit_loglinear`, require two more rows than coefficients: an exact fit is unstable.
        if np.count_nonzero(train_mask & ~fold_mask) >= design_matrix.shape[1] + 2:
            row_indices = np.flatnonzero(test_mask & fold_mask)
            log_predictions[row_indices] = _predict_from_gram_matrix(
                train_gram - compute_gram_matrix(train_mask & fold_mask), design_matrix[row_indices]
            )
    predicted = np.exp(log_predictions.clip(-MAX_ABS_LOG_PREDICTION, MAX_ABS_LOG_PREDICTION))
    return remove_rounding_error(predicted, fit.actual)


def predict_holdout(
    fit: LogLinearFit, dates: ArrayLike | None = None, groups: IntArray | None = None
) -> HoldoutPredictions:
    """Predict the model's rows out of sample, with the strictest split that the data allow.

    The splits are tried in this order: by date and group, by date, by group. The first that
    predicts at least half of its test rows is used. The fallback is leave-one-out.

    Parameters
    ----------
    fit
        The model, fitted to all the rows.
    dates : array-like of shape (n_rows,), optional
        If given, the later half of the rows is predicted from the earlier half.
    groups : array of shape (n_rows,), optional
        Group codes from zero. If given, each group is predicted from other groups.

    Returns
    -------
    HoldoutPredictions

    Examples
    --------
    >>> from mmre import fit_loglinear
    >>> fit = fit_loglinear(actual=[2, 4, 6, 8, 15, 18, 21, 24], size=range(1, 9))
    >>> holdout = predict_holdout(fit, dates=range(8))
    >>> holdout.method, holdout.predicted.round(6).tolist()
    ('later rows', [nan, nan, nan, nan, 10.0, 12.0, 14.0, 16.0])
    """
    all_rows = np.ones(len(fit.actual), dtype=bool)
    date_masks = _split_by_date(dates)
    has_groups = groups is not None and groups.max() > 0
    splits: dict[HoldoutMethod, tuple[Any, Any, IntArray | None]] = {}
    if date_masks and has_groups:
        splits["later rows of other groups"] = (*date_masks, groups)
    if date_masks:
        splits["later rows"] = (*date_masks, None)
    if has_groups:
        splits["other groups"] = (all_rows, all_rows, groups)
    for method, (train_mask, test_mask, fold_groups) in splits.items():
        predicted = _predict_test_rows(fit, train_mask, test_mask, fold_groups)
        # One group may hold nearly all rows, and leave too few predictions for any verdict.
        if np.isfinite(predicted).sum() >= test_mask.sum() / 2:
            return HoldoutPredictions(predicted, method)
    return HoldoutPredictions(predict_leave_one_out(fit, "median"), "other rows")
