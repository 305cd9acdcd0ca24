"""Validation of a long-format table of predictions, and its split by data set and model."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mmre.errors import InputError
from mmre.statistics import FloatArray, IntArray, encode_labels, sort_indices_by_code

PREDICTION_LABEL_COLUMNS = ("dataset", "project", "model")
PREDICTION_EFFORT_COLUMNS = ("actual", "estimate")
MAX_RANKED_MODELS = 100
# Much larger values overflow when they are squared.
_MAX_ABSOLUTE_EFFORT = 1e100
# The actuals of one project may differ by this much, as after a conversion to 32-bit floats.
_ACTUAL_RELATIVE_TOLERANCE = 1e-6


@dataclass(frozen=True)
class ModelPredictions:
    """One model's predictions on one data set, sorted by project.

    Attributes
    ----------
    project_indices : shape (n_predictions,)
        The index of each prediction's project in `DatasetPredictions.actual`.
    estimate : shape (n_predictions,)
        The predicted efforts.
    missing_estimate_count
        The number of rows that were excluded because their estimate is NaN.
    """

    project_indices: IntArray
    estimate: FloatArray
    missing_estimate_count: int = 0

    def select_projects(self, project_indices: IntArray) -> ModelPredictions:
        """Return the predictions whose project is in `project_indices`."""
        row_mask = np.isin(self.project_indices, project_indices)
        return ModelPredictions(self.project_indices[row_mask], self.estimate[row_mask])

    @cached_property
    def max_distinct_repeats(self) -> int:
        """The maximum number of distinct estimates of one project. Duplicate rows count once."""
        return int(pd.Series(self.estimate).groupby(self.project_indices).nunique().max())

    def sample_one_per_project(self, seed: int) -> ModelPredictions:
        """Return one random prediction per project.

        The sample does not change if the rows are reordered or the table is duplicated.
        """
        projects, starts, counts = np.unique(
            self.project_indices, return_index=True, return_counts=True
        )
        sorted_estimates = self.estimate[np.lexsort((self.estimate, self.project_indices))]
        # With `seed` alone, every data set would select the same positions, such as the lowest
        # prediction of its largest project. A test across data sets would treat those correlated
        # samples as independent: 36% false positives or more with 20 data sets. So the generator
        # is also seeded from the data.
        ranges = sorted_estimates[starts + counts - 1] - sorted_estimates[starts]
        rng = np.random.default_rng([seed, *np.argsort(ranges, kind="stable")[-100:]])
        sampled_indices = starts + (rng.random(len(projects)) * counts).astype(int)
        return ModelPredictions(projects, sorted_estimates[sampled_indices])


@dataclass(frozen=True)
class DatasetPredictions:
    """The actual efforts and the predictions of one data set.

    Attributes
    ----------
    actual : shape (n_projects,)
        The actual effort of each project, in ascending order.
    models
        The predictions of each model that has any on this data set.
    """

    actual: FloatArray
    models: Mapping[Hashable, ModelPredictions]


def _validate_table(table: Any) -> None:
    """Raise `InputError` unless `table` is a non-empty DataFrame with each required column once."""
    requirement = "the columns dataset, project, model, actual and estimate"
    if not isinstance(table, pd.DataFrame):
        type_name = type(table).__name__
        raise InputError(f"table must be a DataFrame with {requirement}, but is a {type_name}")
    column_names = table.columns.tolist()
    for column_name in (*PREDICTION_LABEL_COLUMNS, *PREDICTION_EFFORT_COLUMNS):
        count = column_names.count(column_name)
        if count != 1:
            raise InputError(
                f"table must have {requirement}, but has {count} columns named {column_name!r}"
            )
    if table.empty:
        raise InputError("table must have at least one prediction, but has no rows")


def _describe_row(table: pd.DataFrame, row_index: Any) -> str:
    """Return the project, data set and model of a row, for an error message."""
    dataset, project, model = (
        str(table[column_name].iloc[row_index]) for column_name in PREDICTION_LABEL_COLUMNS
    )
    return f"project {project!r} of {dataset!r}, model {model!r}"


def _reject_invalid_rows(
    table: pd.DataFrame, column_name: str, requirement: str, invalid_mask: Any
) -> None:
    """Raise `InputError` for the first row in `invalid_mask`, if there is one."""
    if np.any(invalid_mask):
        row_index = int(np.argmax(invalid_mask))
        (value,) = table[column_name].iloc[[row_index]].tolist()
        row_description = _describe_row(table, row_index)
        raise InputError(
            f"{column_name} must {requirement}, but is {value!r} for {row_description}"
        )


def _read_effort_column(table: pd.DataFrame, column_name: str) -> FloatArray:
    """Return a column as floats, with NaN for missing values. Reject text and huge values."""
    column = table[column_name]
    if column.dtype.kind not in "fiu":
        is_number = column.astype(object).map(pd.api.types.is_number).astype(bool)
        _reject_invalid_rows(table, column_name, "be a number", column.notna() & ~is_number)
    values = column.to_numpy(dtype=float, na_value=np.nan)
    _reject_invalid_rows(table, column_name, "be finite", np.isinf(values))
    _reject_invalid_rows(
        table,
        column_name,
        f"be at most {_MAX_ABSOLUTE_EFFORT:g} in absolute value",
        np.abs(values) > _MAX_ABSOLUTE_EFFORT,
    )
    return values


def _encode_project_ids(project_ids: pd.Series) -> IntArray:
    """Return an integer code per row. Ids are compared as strings, so 7 matches "7"."""
    codes, unique_ids = encode_labels("project", project_ids)
    return pd.factorize(unique_ids.astype(str), sort=True)[0][codes]


def _group_indices_by_code(codes: IntArray) -> list[IntArray]:
    """Return the indices of each distinct value of `codes`, in ascending order of value."""
    order = sort_indices_by_code(codes)
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def _deduplicate_actuals(
    table: pd.DataFrame, row_indices: IntArray, project_codes: IntArray, actual: FloatArray
) -> tuple[FloatArray, IntArray]:
    """Reduce the rows of one data set to one actual effort per project.

    Parameters
    ----------
    table
        The whole table, for the error message.
    row_indices, project_codes, actual : shape (n_rows,)
        The position in `table`, the project code and the actual effort of each row.

    Returns
    -------
    project_actuals : shape (n_projects,)
        The actual efforts in ascending order.
    project_indices : shape (n_rows,)
        The index of each row's project in `project_actuals`.

    Raises
    ------
    InputError
        If two rows of a project have different actual efforts.
    """
    min_actual = np.full(project_codes.max() + 1, np.inf)
    np.minimum.at(min_actual, project_codes, actual)
    conflict_mask = actual > min_actual[project_codes] * (1 + _ACTUAL_RELATIVE_TOLERANCE)
    if conflict_mask.any():
        high_index = int(conflict_mask.argmax())
        low_index = np.argmin(np.where(project_codes == project_codes[high_index], actual, np.inf))
        low_row = _describe_row(table, row_indices[low_index])
        high_row = _describe_row(table, row_indices[high_index])
        raise InputError(
            f"a project must have one actual effort, but actual is {actual[low_index]:.10g} for "
            f"{low_row}, and {actual[high_index]:.10g} for {high_row}. "
            "An id must identify the same project in every fold."
        )
    sorted_codes = np.argsort(min_actual, kind="stable")[: np.isfinite(min_actual).sum()]
    index_by_code = np.empty(len(min_actual), dtype=np.intp)
    index_by_code[sorted_codes] = np.arange(len(sorted_codes))
    return min_actual[sorted_codes], index_by_code[project_codes]


def split_predictions(
    table: pd.DataFrame,
) -> tuple[dict[Hashable, DatasetPredictions], list[Hashable]]:
    """Validate a table of predictions and split it by data set and model.

    Parameters
    ----------
    table
        One row per prediction, with the columns dataset, project, model, actual and estimate.

    Returns
    -------
    datasets
        The predictions of each data set, sorted by data set name.
    model_names
        The sorted names of all models.

    Raises
    ------
    InputError
        If a column is missing, a value is invalid, the model count is outside 2 to
        `MAX_RANKED_MODELS`, a model or data set has no estimates, or a model predicts exactly one
        project of a data set.
    """
    _validate_table(table)
    dataset_codes, dataset_labels = encode_labels("dataset", table["dataset"])
    model_codes, model_labels = encode_labels("model", table["model"])
    project_codes = _encode_project_ids(table["project"])
    actual, estimate = (_read_effort_column(table, name) for name in PREDICTION_EFFORT_COLUMNS)
    _reject_invalid_rows(table, "actual", "be above zero", ~(actual > 0))
    model_names = model_labels.tolist()
    if not 2 <= len(model_names) <= MAX_RANKED_MODELS:
        raise InputError(
            f"table must have 2 to {MAX_RANKED_MODELS} models, but has {len(model_names):,}"
        )
    has_estimate = ~np.isnan(estimate)
    estimate_counts = np.bincount(model_codes, has_estimate)
    if not estimate_counts.all():
        model_name = model_names[estimate_counts.argmin()]
        raise InputError(f"each model must have estimates, but {model_name!r} has none")

    datasets = {}
    dataset_row_indices = _group_indices_by_code(dataset_codes)
    for dataset_name, rows in zip(dataset_labels.tolist(), dataset_row_indices, strict=True):
        project_actuals, project_indices = _deduplicate_actuals(
            table, rows, project_codes[rows], actual[rows]
        )
        models = {}
        # `rows` indexes the table. `model_rows` and `valid_rows` index `rows`.
        for model_rows in _group_indices_by_code(model_codes[rows]):
            valid_rows = model_rows[has_estimate[rows[model_rows]]]
            if not len(valid_rows):
                continue
            valid_rows = valid_rows[sort_indices_by_code(project_indices[valid_rows])]
            if project_indices[valid_rows[0]] == project_indices[valid_rows[-1]]:
                row_description = _describe_row(table, rows[valid_rows[0]])
                raise InputError(
                    "a model must predict 2 or more projects of a data set, or none, "
                    f"but has only {row_description}"
                )
            model_name = model_names[model_codes[rows[model_rows[0]]]]
            models[model_name] = ModelPredictions(
                project_indices[valid_rows],
                estimate[rows[valid_rows]],
                missing_estimate_count=len(model_rows) - len(valid_rows),
            )
        if not models:
            raise InputError(f"each data set must have estimates, but {dataset_name!r} has none")
        datasets[dataset_name] = DatasetPredictions(project_actuals, models)
    return datasets, model_names
