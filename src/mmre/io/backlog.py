"""Parse a table of open tasks with the columns and the unit of a history of finished tasks."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mmre.data import (
    NO_COLUMN,
    ROW_OPTION_NAMES,
    STATE_OPTION_NAMES,
    Backlog,
    Projects,
    ReadOptions,
)
from mmre.errors import AmbiguousInputError, InputError
from mmre.io.formats.concatenation import UNIT_MISMATCH_RATIO
from mmre.io.inference.pipeline import infer_and_parse_table
from mmre.io.inference.roles import detect_tracker, find_actual_columns, find_estimate_columns
from mmre.io.inference.state import ORIGIN_OPTION, InferenceState
from mmre.io.inference.units import parse_header_unit
from mmre.io.parsing.column import TableColumn
from mmre.io.parsing.vocabulary import HEADER_KEYWORDS, format_truncated_list
from mmre.io.rows.conditions import ISO_DATE_PATTERN, parse_open_where_conditions, split_condition
from mmre.io.rows.row_status import ParsedTable
from mmre.io.rows.summary import summarize_rows
from mmre.io.rows.to_projects import build_open_tasks
from mmre.io.table import SourceTable

# These options name no column, so the history's values also apply to the backlog.
_SHARED_OPTION_NAMES = (
    *STATE_OPTION_NAMES,
    *ROW_OPTION_NAMES,
    "parent_amounts",
    "repeats",
    "unnamed",
    "decimal",
    "day_first",
    "year_first",
    "hours_per_day",
    "days_per_week",
)


def _align_columns_with_history(table: SourceTable, history: Projects) -> SourceTable:
    """Return `table` with the history's column names, and an empty column for each missing amount.

    Raises `InputError` if `table` has none of the history's estimate and size columns.
    """
    actual_name = str(history.actual.name)
    predictor_names = [*history.estimates, *(history.finished or history).sizes]
    column_by_history_name = {
        name: table.resolve_column(name, "--open")
        for name in history.card.referenced_column_names
        if table.has_column(name)
    }
    # A single estimate or actual column matches the history's even if its header differs.
    tracker = detect_tracker(table)
    estimate_columns = find_estimate_columns(table, tracker, None)
    if len(estimate_columns) == len(history.estimates.columns) == 1:
        column_by_history_name.setdefault(predictor_names[0], estimate_columns[0])
    actual_columns = [
        column
        for column in find_actual_columns(table, tracker)
        if tracker.name or HEADER_KEYWORDS["actual"].has_match_in(column.header)
    ]
    if len(actual_columns) == 1:
        column_by_history_name.setdefault(actual_name, actual_columns[0])
    missing_names = [
        name
        for name in (*predictor_names, actual_name)
        if name not in column_by_history_name and not all(map(table.has_column, name.split(" + ")))
    ]
    if set(predictor_names) <= set(missing_names):
        predictors_text = format_truncated_list(predictor_names)
        columns_text = format_truncated_list(table.columns)
        raise InputError(
            f"--open: {table.name} needs the history's column {predictors_text}. "
            f"Its columns are {columns_text}."
        )
    history_name_by_column = {column: name for name, column in column_by_history_name.items()}
    columns = [
        replace(column, name=history_name_by_column.get(column, column.name)) for column in table
    ]
    columns += [TableColumn(name, "", pd.Series(np.nan, table.index)) for name in missing_names]
    return replace(
        table, columns={column.name: column for column in columns}, has_qualified_row_numbers=True
    )


def _select_backlog_options(
    table: SourceTable, history_inference: InferenceState
) -> dict[str, Any]:
    """Return the history's explicit options that also apply to the backlog `table`, by name.

    `open_where` becomes part of `where`. Conditions that only select the history are dropped: an
    "=" on a status column, and a date comparison on a column that `table` does not have.
    """
    options = history_inference.options
    option_values = {name: getattr(options, name) for name in _SHARED_OPTION_NAMES}
    for option_name in ("id", "label", "status"):
        column_name = getattr(options, option_name)
        is_id_disabled = (
            column_name == NO_COLUMN
            and option_name == "id"
            and history_inference.origins[option_name] == ORIGIN_OPTION
        )
        is_applicable = is_id_disabled or (
            column_name and column_name != options.actual and table.has_column(column_name)
        )
        option_values[option_name] = column_name if is_applicable else None
    option_values["where"] = list(options.open_where)
    for text in options.where:
        column_name, operator_symbol, value = split_condition(table, text)
        is_missing_date_filter = (
            re.fullmatch(ISO_DATE_PATTERN, value)
            and operator_symbol != "="
            and not table.has_column(column_name)
        )
        is_status_filter = (
            HEADER_KEYWORDS["status"].has_match_in(column_name) and operator_symbol == "="
        )
        if not is_missing_date_filter and not is_status_filter:
            option_values["where"].append(text)
    option_values["unit"] = [
        unit
        for unit in options.unit
        if "=" not in unit or table.has_column(split_condition(table, unit)[0])
    ]
    return option_values


def _validate_backlog_units(
    parsed_table: ParsedTable, history: Projects, history_unit: str | None
) -> None:
    """Raise `InputError` if the backlog's estimates are not in the history's unit.

    If a header has no unit, the medians must be within a factor of `UNIT_MISMATCH_RATIO`.
    """
    table = parsed_table.inference_state.table
    efforts = parsed_table.efforts
    # Inference moves an estimate in points from `estimate_names` to `size_names`.
    is_in_points = efforts.estimate_names != list(history.estimates)
    if is_in_points or efforts.unit not in (None, history_unit):
        backlog_unit_text = "points" if is_in_points else efforts.unit
        history_unit_text = history.unit or "no stated unit"
        raise InputError(
            f"--open: the open tasks are in {backlog_unit_text}, but the history is in "
            f"{history_unit_text}. Use convertible units, or set the history's unit with --unit."
        )
    for name in efforts.estimate_names:
        backlog_median = build_open_tasks(parsed_table).estimates[name].median()
        median_ratio = backlog_median / history.estimates[name].median()
        has_header_unit = any(
            parse_header_unit(column.header) for column in table.resolve_summed_columns(name)
        )
        if not has_header_unit and (
            median_ratio > UNIT_MISMATCH_RATIO or median_ratio < 1 / UNIT_MISMATCH_RATIO
        ):
            raise InputError(
                f"In {table.name}, {name!r} is on another scale than in the history: the ratio of "
                f"the medians is {median_ratio:.3g}. Add the unit to the column header, as in "
                '"Estimate (hours)".'
            )


def _exclude_finished_tasks(parsed_table: ParsedTable, history: Projects) -> None:
    """Exclude the open tasks whose key belongs to a finished task in the history.

    Rows in `task_row` stay open. Raises `AmbiguousInputError` if any of the matched tasks has a
    different estimate in the history, unless row options list the matched rows.
    """
    inference = parsed_table.inference_state
    row_status = parsed_table.row_status
    predictor_name = [*history.estimates, *history.sizes][0]
    finished_rows = history.rows[history.rows["finished"] & (history.rows["key"] != "")]
    predictor_by_key = finished_rows.drop_duplicates("key").set_index("key")[predictor_name]
    for key_column in inference.get_option_columns("id"):
        match_mask = row_status.open_mask & key_column.text.isin(predictor_by_key.index).to_numpy()
        history_values = predictor_by_key[key_column.text[match_mask]]
        backlog_values = row_status.values.loc[match_mask, predictor_name]
        if not np.allclose(history_values, backlog_values, equal_nan=True):
            inference.report_ambiguous_rows(
                match_mask,
                "The history has a finished task with the key of {rows}. Is it the same task?",
                {"If so": "skip_row", "If not, or if it was reopened": "task_row"},
            )
        match_mask &= ~inference.table.match_option_rows(inference.options, "task_row")
        row_status.set_exclusion_reason("finished in the history", match_mask)
        row_status.open_mask &= ~match_mask
    if inference.ambiguities:
        raise AmbiguousInputError(inference.ambiguities)


def parse_backlog_table(
    table: SourceTable, history: Projects, history_inference: InferenceState
) -> Backlog:
    """Parse a table of open tasks so that its columns and unit match those of `history`.

    Parameters
    ----------
    table : SourceTable
        The table that --open names.
    history : Projects
        The finished tasks.
    history_inference : InferenceState
        The explicit options with which `history` was read, and their origins.

    Returns
    -------
    Backlog
        The open tasks, except those that are finished in `history`, and the load summary.

    Raises
    ------
    InputError
        If a column that the history or an option requires is missing, or the unit differs.
    AmbiguousInputError
        If `table` has ambiguities.
    """
    # These calls raise an error that names the option if `table` does not have the column.
    if history_inference.origins.get("by") == ORIGIN_OPTION:
        for column_name in history_inference.options.by:
            table.resolve_column(column_name, "--by")
    parse_open_where_conditions(table, history_inference.options)

    option_values = _select_backlog_options(table, history_inference)
    table = _align_columns_with_history(table, history)
    history_options = history.card
    option_values |= {
        "actual": history_options.actual,
        "estimate": history_options.estimate,
        "size": history_options.size,
        "points": history_options.points or NO_COLUMN,
        "by": [name for name in history_options.by if name in table.columns],
        "group": history_options.group if history_options.group in table.columns else NO_COLUMN,
    }
    inference = InferenceState(
        ReadOptions.from_mapping(option_values), dict.fromkeys(option_values, "the history")
    )
    inference.table = table
    history_unit = parse_header_unit(f"({history.unit})") or history.unit
    parsed_table = infer_and_parse_table(inference, history_unit, is_backlog=True)
    _exclude_finished_tasks(parsed_table, history)
    _validate_backlog_units(parsed_table, history, history_unit)
    return Backlog(build_open_tasks(parsed_table), *summarize_rows(parsed_table, is_backlog=True))
