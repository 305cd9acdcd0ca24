"""The size model's design matrix: an intercept, each ln(size), and category dummy variables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mmre.errors import InputError
from mmre.statistics.inputs import ROUNDING_TOLERANCE, encode_labels, validate_positive_arrays

type ColumnsLike = ArrayLike | Mapping[str, ArrayLike] | pd.DataFrame

MAX_CATEGORY_LABELS = 200


def _to_named_columns(columns: Any, default_name: str) -> dict[str, Any]:
    """Convert a `ColumnsLike` or None to a dictionary from column name to values.

    An unnamed column gets `default_name`. The columns of a 2-D array get it with a suffix from 1.
    """
    if columns is None:
        return {}
    if isinstance(columns, Mapping | pd.DataFrame):
        return {str(name): column for name, column in columns.items()}
    if isinstance(columns, np.ndarray) and columns.ndim == 2:
        return {f"{default_name}{index}": column for index, column in enumerate(columns.T, start=1)}
    return {str(getattr(columns, "name", None) or default_name): columns}


def _rename_for_errors(columns: Mapping[str, Any], parameter: str) -> dict[str, Any]:
    """Key each column as error messages name it: `size`, or `size['fp']` if there are several."""
    if len(columns) == 1:
        return dict.fromkeys([parameter], *columns.values())
    return {f"{parameter}[{name!r}]": column for name, column in columns.items()}


def _select_columns(data: Any, names: Sequence[str], parameter: str) -> dict[str, Any]:
    """Select the columns `names`: by name from a mapping or DataFrame, otherwise by position."""
    columns = _to_named_columns(data, parameter)
    if not isinstance(data, Mapping | pd.DataFrame) and len(columns) == len(names):
        return dict(zip(names, columns.values(), strict=True))
    for name in names:
        if name not in columns:
            raise InputError(f"{parameter} must have the model's columns, but {name!r} is missing")
    return {name: columns[name] for name in names}


@dataclass(frozen=True)
class DesignSpec:
    """The columns and category labels that a model was fitted with.

    Attributes
    ----------
    size_names
        The names of the size columns, in the order of their coefficients.
    category_labels
        The sorted labels of each category column. The first label is the reference level, which
        has no dummy variable.
    """

    size_names: tuple[str, ...]
    category_labels: Mapping[str, pd.Index]

    @classmethod
    def from_training_data(
        cls, actual: ArrayLike, size: ColumnsLike, categories: ColumnsLike | None
    ) -> tuple[Self, pd.DataFrame, pd.DataFrame]:
        """Validate the arguments of `fit_loglinear` and build their design matrix.

        Returns
        -------
        spec : DesignSpec
        sizes : DataFrame of shape (n_rows, n_sizes)
            The validated size columns.
        design_matrix : DataFrame of shape (n_rows, n_coefficients)

        Raises
        ------
        InputError
            If a size or an actual is not positive, there are fewer than `n_coefficients + 2` rows
            or more than `MAX_CATEGORY_LABELS` labels, or the design matrix is rank deficient.
        """
        size_columns = _to_named_columns(size, "size")
        if not size_columns:
            raise InputError("size must have at least one column, but has none")
        category_columns = _to_named_columns(categories, "category")
        category_labels = {
            name: encode_labels("categories", column)[1]
            for name, column in category_columns.items()
        }
        label_count = sum(len(labels) for labels in category_labels.values())
        if label_count > MAX_CATEGORY_LABELS:
            raise InputError(
                f"categories must have at most {MAX_CATEGORY_LABELS} labels in all, "
                f"but have {label_count:,}"
            )
        dummy_count = label_count - len(category_labels)
        coefficient_count = 1 + len(size_columns) + dummy_count
        _, *size_arrays = validate_positive_arrays(
            {"actual": actual, **_rename_for_errors(size_columns, "size")},
            coefficient_count + 2,
            **_rename_for_errors(category_columns, "categories"),
        )
        spec = cls(tuple(size_columns), category_labels)
        design_matrix = spec._encode_predictors(size_arrays, category_columns)
        # The diagonal of R is the norm of each column after projecting out the earlier columns.
        residual_norms = np.abs(np.diag(np.linalg.qr(design_matrix.to_numpy(), mode="r")))
        is_collinear = residual_norms < ROUNDING_TOLERANCE * np.sqrt(len(design_matrix))
        if is_collinear.any():
            collinear_column = design_matrix.columns[is_collinear.argmax()]
            raise InputError(
                "each size and category must vary, and not follow from the others, "
                f"but {collinear_column!r} adds nothing"
            )
        sizes = pd.DataFrame(dict(zip(size_columns, size_arrays, strict=True)))
        return spec, sizes, design_matrix

    def build_design_matrix(
        self, size: ColumnsLike, categories: ColumnsLike | None
    ) -> pd.DataFrame:
        """Build the design matrix for new rows, with the columns of the training matrix.

        Parameters
        ----------
        size
            The size columns. A mapping or DataFrame may hold the category columns too.
        categories
            The category columns, or None if `size` holds them or the model has none.

        Returns
        -------
        DataFrame of shape (n_rows, n_coefficients)

        Raises
        ------
        InputError
            If a column is missing, a size is not positive, or a label was not seen in training.
        """
        if categories is not None and not self.category_labels:
            raise InputError("categories were given, but the model was fitted without any")
        if categories is None and isinstance(size, Mapping | pd.DataFrame):
            categories = size
        size_columns = _select_columns(size, self.size_names, "size")
        category_columns = _select_columns(categories, list(self.category_labels), "categories")
        size_arrays = validate_positive_arrays(
            _rename_for_errors(size_columns, "size"),
            **_rename_for_errors(category_columns, "categories"),
        )
        return self._encode_predictors(size_arrays, category_columns)

    def _encode_predictors(
        self, size_arrays: Sequence[Any], category_columns: Mapping[str, Any]
    ) -> pd.DataFrame:
        """Return the intercept, each ln(size), and a dummy column per non-reference label."""
        columns = {"const": np.ones(len(size_arrays[0]))}
        for name, size in zip(self.size_names, size_arrays, strict=True):
            columns["const (column)" if name == "const" else name] = np.log(size)
        for name, training_labels in self.category_labels.items():
            codes, labels = encode_labels("categories", category_columns[name])
            label_indices = training_labels.astype(object).get_indexer(labels.astype(object))
            if (label_indices < 0).any():
                unseen_label = labels[label_indices < 0].tolist()[0]
                valid_labels = ", ".join(map(repr, training_labels.tolist()))
                raise InputError(
                    f"{name} must be a label that the model was fitted with ({valid_labels}), "
                    f"but is {unseen_label!r}"
                )
            for index in range(1, len(training_labels)):
                dummy = (label_indices[codes] == index).astype(float)
                columns[f"{name}={training_labels[index]}"] = dummy
        return pd.DataFrame(columns)
