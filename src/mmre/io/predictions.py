"""Read files of model predictions into the long-format table that `mmre.rank` takes.

A long-format file has a `model` column and one column of estimates. A wide-format file has one
column of estimates per model.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from mmre.data import NO_COLUMN, ROW_OPTION_NAMES, ReadOptions
from mmre.errors import AmbiguousInputError, InputError, format_option_flag
from mmre.io.inference import misaligned_rows, roles, units
from mmre.io.inference.pipeline import infer_and_parse_table
from mmre.io.inference.state import ORIGIN_HEADER, ORIGIN_OPTION, InferenceState
from mmre.io.parsing.column import BoolArray
from mmre.io.parsing.efforts import parse_efforts
from mmre.io.parsing.vocabulary import format_truncated_list
from mmre.io.rows.to_projects import build_projects
from mmre.io.sources import read_source_table
from mmre.io.table import SourceTable

# The read options that apply to a long-format table.
_LONG_FORMAT_OPTION_NAMES = {
    *("sheet", "header", "actual", "estimate", "id", "unit", "decimal"),
    *ROW_OPTION_NAMES,
} - {"total_row"}


def _extract_labels(
    table: SourceTable, row_mask: BoolArray, column_names: dict[str, str]
) -> pd.DataFrame:
    """Return the project, model and dataset labels of the rows in `row_mask`.

    `column_names` maps each output column to its column in `table`. A `dataset` column is included
    if `table` has one, and `project` defaults to the row number. A blank label raises `InputError`.
    """
    if table.has_column("dataset"):
        column_names = column_names | {"dataset": "dataset"}
    labels = pd.DataFrame({"project": table.row_numbers}, table.index)[row_mask]
    for label_name, column_name in column_names.items():
        column = table.resolve_column(column_name, "Required column")
        if (blank_mask := row_mask & column.blank_mask).any():
            raise InputError(
                f"Every row needs a {label_name}, but column {column.name!r} is blank in "
                f"{table.describe_rows(blank_mask)}."
            )
        labels[label_name] = column.get_labels(row_mask)
    return labels


def _parse_long_format(state: InferenceState) -> pd.DataFrame:
    """Return the labels, actual and estimate of each row of a table with a `model` column."""
    table = state.table
    units.infer_decimal_separator(state, table.get_amount_columns(state.options))
    units.infer_effort_units(state)
    efforts = parse_efforts(table, state.options)
    units.check_unit_consistency(state, efforts)
    row_mask = misaligned_rows.check_row_alignment(state, efforts)
    for amount_name, unparsable_mask in efforts.unparsable_masks.items():
        if (invalid_mask := unparsable_mask & row_mask).any():
            column = table.resolve_summed_columns(amount_name)[0]
            cell_description = table.describe_first_cell(column, invalid_mask)
            state.report_blocking_ambiguity(f"{cell_description}, which is not a number.")
    estimate_count = len(efforts.estimate_names)
    if estimate_count != 1:
        state.report_blocking_ambiguity(
            f"{table.name} has a 'model' column, so it needs exactly one column of estimates, "
            f"but has {estimate_count}. Select one with --estimate."
        )
    if state.ambiguities:
        raise AmbiguousInputError(state.ambiguities)
    column_names = {"project": state.options.id or "project", "model": "model"}
    labels = _extract_labels(table, row_mask, column_names)
    amounts = efforts.values[row_mask]
    return labels.assign(
        actual=amounts[efforts.actual_name], estimate=amounts[efforts.estimate_names[0]]
    )


def _parse_wide_format(state: InferenceState, notices: list[str]) -> pd.DataFrame:
    """Convert a table with one column per model to long format.

    Rows with the same project are repeated predictions of it. If any rows are excluded, a sentence
    with the reasons is appended to `notices`.
    """
    table = state.table
    if len(state.options.estimate) < 2:
        raise InputError(
            f"{table.name} needs a column called model, or one column of predictions per model. "
            f"Select those with --estimate. Its columns are {format_truncated_list(table.columns)}."
        )
    defaults = {"model": state.options.estimate, "repeats": "predictions", "date": NO_COLUMN}
    if table.has_column("project"):
        defaults["id"] = "project"
    for option_name, value in defaults.items():
        state.set_inferred_option(option_name, value, ORIGIN_HEADER)
    state.explicit_options = state.options
    parsed_table = infer_and_parse_table(state)
    projects = build_projects(parsed_table, include_frame=False)
    if projects.account.dropped:
        exclusions = "; ".join(
            f"{reason} ({count:,})" for reason, count in projects.account.dropped.items()
        )
        notices.append(f"Left out of {table.name}: {exclusions}.")
    column_names = {"project": str(state.options.id)} if state.get_option_columns("id") else {}
    labels = _extract_labels(table, parsed_table.row_status.used_mask, column_names)
    frame = labels.assign(actual=projects.actual)
    return pd.concat(
        [
            frame.assign(model=model_name, estimate=estimate)
            for model_name, estimate in projects.estimates.items()
        ]
    )


def _derive_dataset_names(paths: Sequence[Path]) -> list[str]:
    """Return the stem of each path, prefixed with its directory name if any stems are equal."""
    names = [path.name.removesuffix(".gz").rsplit(".", 1)[0] for path in paths]
    if len(set(names)) < len(names):
        names = [f"{path.parent.name}/{name}" for path, name in zip(paths, names, strict=True)]
    if len(set(names)) < len(names):
        duplicate_name = max(names, key=names.count)
        raise InputError(f"Two files have the same data set name, {duplicate_name!r}. Rename one.")
    return names


def read_prediction_files(paths: Sequence[Path], **options: Any) -> tuple[pd.DataFrame, list[str]]:
    """Read long- or wide-format prediction files into one long-format table.

    Parameters
    ----------
    paths
        The files. A file without a `dataset` column is one dataset, named after the file.
    **options
        Read options by name, applied to every file.

    Returns
    -------
    predictions : DataFrame
        One row per prediction, with columns dataset, project, model, actual and estimate.
    notices : list of str
        One sentence for each file that has excluded rows.

    Raises
    ------
    InputError
        If a file is invalid or ambiguous, or an option does not apply to its format.
    """
    notices: list[str] = []
    frames = []
    for path, dataset_name in zip(paths, _derive_dataset_names(paths), strict=True):
        state = InferenceState(
            ReadOptions.from_mapping(options), dict.fromkeys(options, ORIGIN_OPTION)
        )
        state.table = read_source_table(path, state.options, read_all_columns=True)
        roles.infer_column_roles(state)
        if state.ambiguities:
            raise AmbiguousInputError(state.ambiguities)
        is_long_format = state.table.has_column("model")
        if is_long_format and (unsupported_names := options.keys() - _LONG_FORMAT_OPTION_NAMES):
            flag = format_option_flag(min(unsupported_names))
            raise InputError(f"{flag} does not apply to a table with a 'model' column.")
        frame = _parse_long_format(state) if is_long_format else _parse_wide_format(state, notices)
        frames.append(frame if "dataset" in frame else frame.assign(dataset=dataset_name))
    return pd.concat(frames, ignore_index=True), notices
