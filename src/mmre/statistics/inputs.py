"""Validate and convert the arguments of public functions, so that inner code need not."""

import secrets
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from mmre.errors import InputError

type FloatArray = NDArray[np.float64]
type IntArray = NDArray[np.intp]

# Efforts within this relative tolerance are equal: 0.1 + 0.2 against 0.3 is a tie, in any unit.
ROUNDING_TOLERANCE = 1e-9


def _convert_to_series(name: str, values: Any) -> pd.Series:
    """Convert the argument `name` to a Series. Raise unless `values` is one-dimensional."""
    shape = np.shape(values) if hasattr(values, "shape") else np.asarray(values, object).shape
    if len(shape) != 1:
        raise InputError(f"{name} must be one-dimensional, but has shape {shape}")
    return pd.Series(values)


def _reject_invalid_rows(name: str, rule: str, column: pd.Series, invalid_mask: ArrayLike) -> None:
    """If `invalid_mask` marks any row, raise an error that states `rule` and the first such row."""
    if np.any(invalid_mask):
        position = int(np.argmax(invalid_mask))
        (value,) = column.iloc[position : position + 1].tolist()
        raise InputError(f"{name} must {rule}, but position {position} holds {value!r}")


def _is_real_number(value: Any) -> bool:
    return pd.api.types.is_number(value) and not isinstance(value, bool | complex)


def _convert_to_finite_array(
    name: str, column: pd.Series, *, allow_missing: bool = False
) -> FloatArray:
    """Convert `column` to finite floats. With `allow_missing`, a missing value becomes NaN."""
    if not allow_missing:
        _reject_invalid_rows(name, "have no missing values", column, column.isna())
    if column.dtype.kind not in "fiu":
        is_real = column.map(_is_real_number).astype(bool)
        _reject_invalid_rows(name, "hold numbers", column, ~is_real & column.notna())
        column = column.astype(object).where(column.notna(), np.nan)
    values = column.to_numpy(dtype=float)
    _reject_invalid_rows(name, "be finite", column, np.isinf(values))
    return values


def _convert_to_positive_array(name: str, column: pd.Series) -> FloatArray:
    """Convert `column` to floats. Raise unless all are finite and above zero."""
    values = _convert_to_finite_array(name, column)
    _reject_invalid_rows(name, "be above zero", column, values <= 0)
    return values


def validate_aligned_columns(
    arguments: Mapping[str, Any], min_rows: int = 1
) -> dict[str, pd.Series]:
    """Convert arguments to Series, and check that their rows correspond.

    Parameters
    ----------
    arguments : mapping
        The array-like value of each argument's name. A value of None is skipped.
    min_rows : int
        The minimum number of rows.

    Returns
    -------
    dict
        A Series for each argument that is not None.

    Raises
    ------
    InputError
        If an argument is not one-dimensional, if the lengths differ or are below `min_rows`, or
        if two arguments were given as Series with different indexes.
    """
    columns = {
        name: _convert_to_series(name, values)
        for name, values in arguments.items()
        if values is not None
    }
    first_name = next(iter(columns))
    row_count = len(columns[first_name])
    series_names = [name for name in columns if isinstance(arguments[name], pd.Series)]
    for name, column in columns.items():
        if len(column) != row_count:
            raise InputError(
                f"{first_name} and {name} must have the same length, "
                f"but have {row_count} and {len(column)}"
            )
        if name not in series_names:
            continue
        expected_index = columns[series_names[0]].index
        if not column.index.equals(expected_index):
            position = int(np.argmax(column.index.to_numpy() != expected_index.to_numpy()))
            raise InputError(
                f"{series_names[0]} and {name} must have the same index, but position {position} "
                f"is labelled {expected_index[position]} in {series_names[0]} "
                f"and {column.index[position]} in {name}"
            )
    if row_count < min_rows:
        raise InputError(f"{first_name} must have at least {min_rows} rows, but has {row_count}")
    return columns


def _validate_required_columns(
    arguments: Mapping[str, Any], min_rows: int, optional_columns: Mapping[str, Any]
) -> list[tuple[str, pd.Series]]:
    """Return (name, Series) for each of `arguments`, checked against `optional_columns` too."""
    for name, values in arguments.items():
        if values is None:
            raise InputError(f"{name} must be a sequence of numbers, but is None")
    columns = validate_aligned_columns({**arguments, **optional_columns}, min_rows)
    return [(name, columns[name]) for name in arguments]


def validate_positive_arrays(
    arguments: Mapping[str, Any], min_rows: int = 1, **optional_columns: Any
) -> list[FloatArray]:
    """Convert arguments to aligned arrays of finite floats above zero.

    Parameters
    ----------
    arguments : mapping
        The array-like value of each argument's name. Error messages use these names.
    min_rows : int
        The minimum number of rows.
    **optional_columns : array-like or None
        Other arguments, such as `groups`, which are checked only for alignment.

    Returns
    -------
    list of arrays of shape (n_rows,)
        One for each of `arguments`, in order.

    Raises
    ------
    InputError
        If an argument is None or misaligned, or has a value that is missing, not a real number,
        infinite, or not above zero.
    """
    named_columns = _validate_required_columns(arguments, min_rows, optional_columns)
    return [_convert_to_positive_array(name, column) for name, column in named_columns]


def validate_predictions(
    arguments: Mapping[str, Any],
    min_rows: int = 1,
    *,
    allow_missing: bool = False,
    **optional_columns: Any,
) -> list[FloatArray]:
    """Convert actuals and estimates to aligned arrays of finite floats.

    Unlike `validate_positive_arrays`, this requires only the actuals to be above zero. A model can
    predict zero or less, and such a prediction is scored as a large error.

    Parameters
    ----------
    arguments : mapping
        The array-like value of each argument's name: the actuals first, then the estimates.
    min_rows : int
        The minimum number of rows.
    allow_missing : bool
        Whether an estimate may be missing. It is returned as NaN.
    **optional_columns : array-like or None
        Other arguments, such as `groups`, which are checked only for alignment.

    Returns
    -------
    list of arrays of shape (n_rows,)
        One for each of `arguments`, in order.

    Raises
    ------
    InputError
        If an argument is None or misaligned, or has an invalid value.
    """
    named_actual, *named_estimates = _validate_required_columns(
        arguments, min_rows, optional_columns
    )
    arrays = [_convert_to_positive_array(*named_actual)]
    for name, column in named_estimates:
        arrays.append(_convert_to_finite_array(name, column, allow_missing=allow_missing))
    return arrays


def resolve_seed(seed: int | None) -> int:
    """Return `seed`, or for None a fresh 128-bit integer, the size that NumPy draws.

    Call this once, at a public entry point. Inner code derives several random streams from the
    seed, as `[seed, stream_index]`, which needs an integer.
    """
    return secrets.randbits(128) if seed is None else seed


def encode_labels(name: str, labels: ArrayLike) -> tuple[IntArray, pd.Index]:
    """Return each row's zero-based label code, and the sorted distinct labels.

    Raise an `InputError` that names the argument `name` if a label is missing.
    """
    column = _convert_to_series(name, labels)
    _reject_invalid_rows(name, "have no missing values", column, column.isna())
    return pd.factorize(column, sort=True)


def encode_groups(groups: ArrayLike | None) -> IntArray | None:
    """Return each row's zero-based group code, or None if `groups` is None.

    Raise an `InputError` if there is only one distinct label, which suggests the wrong column.
    """
    if groups is None:
        return None
    codes, labels = encode_labels("groups", groups)
    if len(labels) < 2:
        raise InputError(f"groups must have at least 2 labels, but every row holds {labels[0]!r}")
    return codes


def convert_dates_to_sort_keys(dates: ArrayLike) -> FloatArray:
    """Convert dates to floats that sort chronologically.

    Parameters
    ----------
    dates : array-like of shape (n_rows,)
        Dates, numbers or strings. A string must start with its year and month, as "2024-03",
        since only then is its lexical order chronological.

    Returns
    -------
    array of shape (n_rows,)
        The sort keys, with NaN for a missing date.

    Raises
    ------
    InputError
        If a string does not start with a year and month.

    Examples
    --------
    >>> convert_dates_to_sort_keys(["2024-03-01", None, "2023-12-24"]).tolist()
    [1.0, nan, 0.0]
    """
    column = pd.Series(dates)
    if column.dtype.kind == "M":
        return np.where(column.isna(), np.nan, column.array.asi8)
    if column.dtype.kind in "fiu":
        return column.to_numpy(dtype=float, na_value=np.nan)
    codes, distinct_dates = pd.factorize(column, sort=True)
    if distinct_dates.inferred_type == "string":
        invalid_dates = distinct_dates[~distinct_dates.str.match(r"\d{4}-\d\d")]
        if len(invalid_dates):
            raise InputError(
                f"dates must be dates, numbers or like 2024-03-01, but holds {invalid_dates[0]!r}"
            )
    return np.where(codes < 0, np.nan, codes)
