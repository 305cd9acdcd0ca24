"""Convert a `ParsedTable` to `Projects` and `OpenTasks`."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mmre.data import BLANK_LABEL, LoadSummary, OpenTasks, Projects
from mmre.errors import InputError, format_cli_options
from mmre.io.parsing.amounts import (
    find_ambiguous_numbers,
    has_decimal_separator,
    parse_amount_column,
)
from mmre.io.parsing.column import BoolArray, TableColumn
from mmre.io.parsing.dates import parse_date_column
from mmre.io.parsing.vocabulary import HEADER_KEYWORDS, KNOWN_HEADERS, format_truncated_list
from mmre.io.rows.row_status import ParsedTable, replace_invalid_amounts
from mmre.io.rows.summary import find_displayable_keys, summarize_rows
from mmre.statistics import MIN_TASK_ATTEMPTS

MIN_USABLE_ROWS = 3


def _build_task_labels(parsed_table: ParsedTable, row_mask: BoolArray) -> pd.Series:
    """Return the keys of the rows in `row_mask`, or else their row numbers.

    Keys are returned only if every used or open task has a unique, displayable key.
    """
    inference = parsed_table.inference_state
    table = inference.table
    task_mask = parsed_table.row_status.used_mask | parsed_table.row_status.open_mask
    for key_column in inference.get_option_columns("id"):
        if (
            find_displayable_keys(inference, key_column)[task_mask].all()
            and not key_column.find_duplicate_rows(task_mask).any()
        ):
            return key_column.text[row_mask]
    row_numbers = (
        table.format_row_numbers(row_mask)
        if table.has_qualified_row_numbers
        else table.row_numbers[row_mask]
    )
    series_name = table.source_files[0].row_noun.capitalize()
    return pd.Series(row_numbers, table.index[row_mask], name=series_name)


def _build_metadata_fields(parsed_table: ParsedTable, row_mask: BoolArray) -> dict[str, Any]:
    """Return the fields that `Projects` and `OpenTasks` share: labels, groups, titles and by."""
    table = parsed_table.inference_state.table
    options = parsed_table.inference_state.options
    group_column = table.get_option_column(options, "group")
    label_column = table.get_option_column(options, "label")
    breakdowns = {
        column.name: column.to_categorical(row_mask)
        for column in table.get_option_columns(options, "by")
    }
    return {
        "labels": _build_task_labels(parsed_table, row_mask),
        "groups": group_column.to_categorical(row_mask) if group_column else None,
        "titles": label_column.get_labels(row_mask) if label_column else None,
        "by": pd.DataFrame(breakdowns, table.index[row_mask]),
    }


def build_open_tasks(parsed_table: ParsedTable) -> OpenTasks:
    """Return the open rows as `OpenTasks`, with NaN for invalid estimates and 0 for no actual."""
    efforts = parsed_table.efforts
    open_mask = parsed_table.row_status.open_mask
    values = replace_invalid_amounts(parsed_table.row_status.values[open_mask])
    return OpenTasks(
        estimates=values[efforts.estimate_names],
        sizes=values[efforts.forecast_size_names],
        time_spent=values[efforts.actual_name].fillna(0),
        **_build_metadata_fields(parsed_table, open_mask),
    )


def _parse_completion_dates(parsed_table: ParsedTable) -> pd.Series | None:
    """Return the dates of the rows in `history_mask`, or None if there is no date column.

    In a time log, a task has the latest date of its entries. Raises `InputError` if the unparsable
    dates outnumber the parsable ones.
    """
    table = parsed_table.inference_state.table
    options = parsed_table.inference_state.options
    column = table.get_option_column(options, "date")
    if column is None:
        return None
    history_mask = parsed_table.row_status.history_mask
    dates = parse_date_column(column, options)
    if options.repeats == "log":
        dates = dates.groupby(parsed_table.row_status.rollup_row_indices).transform("max")
    unparsable_mask = history_mask & dates.isna().to_numpy()
    unparsable_mask[unparsable_mask] = ~column.select_rows(unparsable_mask).missing_mask
    if unparsable_mask.sum() > dates[history_mask].count():
        row_text = table.describe_rows(np.flatnonzero(unparsable_mask)[:1])
        raise InputError(f"--date: column {column.name!r} does not hold dates. See {row_text}.")
    return dates[history_mask]


def _append_metadata_notes(projects: Projects, checksum_verified: bool) -> LoadSummary:
    """Return `projects.account` with added notes on groups, missing dates and repeated tasks."""
    notes = []
    groups = projects.groups
    if groups is not None:
        group_count = len(set(groups.cat.categories) - {BLANK_LABEL})
        if groups.nunique() == 1:
            notes.append(
                f"{groups.name} has one value in the rows used, so they count as independent."
            )
        elif not checksum_verified:
            notes.append(
                f"{groups.name} is taken as the group, with {group_count:,} values "
                "(--group none takes rows as independent)."
            )
        if blank_count := (groups == BLANK_LABEL).sum():
            notes.append(f"Rows with no {groups.name} ({blank_count:,}) form one group.")
    if projects.dates is not None and (undated_count := projects.dates.isna().sum()):
        notes.append(f"Rows with no readable date ({undated_count:,}) have no part in the trend.")
    if projects.tasks is not None:
        unscored_count = (projects.tasks.value_counts() < MIN_TASK_ATTEMPTS).sum()
        if unscored_count:
            notes.append(
                f"Tasks with under {MIN_TASK_ATTEMPTS} rows ({unscored_count:,}) "
                "are not scored as tasks."
            )
    return replace(projects.account, notes=(*projects.account.notes, *notes))


def _validate_row_count(
    parsed_table: ParsedTable, values: pd.DataFrame, summary: LoadSummary
) -> None:
    """Raise `InputError` if `values`, the amounts of the used rows, has too few rows.

    The minimum is `MIN_USABLE_ROWS` plus one per size, and `MIN_USABLE_ROWS` for each estimate.
    """
    efforts = parsed_table.efforts
    row_status = parsed_table.row_status
    table = parsed_table.inference_state.table
    options = parsed_table.inference_state.options
    row_count = len(values)
    min_row_count = MIN_USABLE_ROWS + len(efforts.size_names)
    if row_count < min_row_count:
        special_cases = {0: "no usable rows", 1: "only 1 usable row"}
        count_text = special_cases.get(row_count, f"only {row_count} usable rows")
        amount_names = [efforts.actual_name, *efforts.estimate_names, *efforts.size_names]
        names_text = " and ".join(map(repr, amount_names))
        message = (
            f"{table.name} has {count_text} with {names_text} above zero, "
            f"and at least {min_row_count} are needed."
        )
        if summary.dropped:
            reasons_text = "; ".join(
                f"{reason}: {count:,}" for reason, count in summary.dropped.items()
            )
            message += f" Excluded rows: {reasons_text}."
        if options.points and row_status.history_mask.sum() >= min_row_count:
            options_text = format_cli_options({"estimate": "none", "size": options.points})
            message += f" To use story points, set {options_text}."
        elif options.where and row_status.open_mask.any():
            message += " To filter only the open tasks, use --open-where."
        raise InputError(message)
    sparse_names = [
        name for name in efforts.estimate_names if values[name].count() < MIN_USABLE_ROWS
    ]
    if sparse_names:
        names_text = format_truncated_list(sparse_names)
        raise InputError(f"Fewer than {MIN_USABLE_ROWS} usable rows have {names_text}.")


def _build_range_fields(parsed_table: ParsedTable) -> dict[str, Any]:
    """Return the `low` and `high` fields of `Projects`, or {} if there are no range columns.

    A `low` of 0 is valid, but a `high` of 0 makes both ends NaN. Raises `InputError` if a used row
    has `low` above a positive `high`.
    """
    options = parsed_table.inference_state.options
    if options.low is None:
        return {}
    used_mask = parsed_table.row_status.used_mask
    low = parsed_table.row_status.values[options.low]
    high = parsed_table.row_status.values[options.high]
    inverted_mask = used_mask & ((low > high) & (high > 0)).to_numpy()
    if inverted_mask.any():
        rows_text = parsed_table.inference_state.table.describe_rows(inverted_mask)
        raise InputError(f"In {rows_text}, --low {options.low!r} is above --high {options.high!r}.")
    return {
        "low": low.where((low >= 0) & (high != 0))[used_mask],
        "high": high.where(high > 0)[used_mask],
    }


def _convert_column_dtype(column: TableColumn, parsed_table: ParsedTable) -> pd.Series:
    """Return a column as numbers if it is unambiguously numeric, and otherwise as text.

    A column that already has a non-text dtype is unchanged. Codes such as 007 remain text.
    """
    if column.cells.dtype.kind in "fiubMm" or column.is_nested:
        return column.cells
    if (
        column.is_nominal
        or not column.has_majority_match(r"^[-+]?[0-9.,' e+-]+$")
        or column.has_majority_match("^0[0-9]")
    ):
        return column.text.mask(column.text.isin(["", "?"]))
    options = parsed_table.inference_state.options
    separators = [
        separator for separator in ".," if has_decimal_separator(column.sample, separator)
    ]
    decimal_separator = separators[0] if separators else options.decimal or None
    amounts = parse_amount_column(column, None, replace(options, decimal=decimal_separator))
    is_unambiguous = (
        decimal_separator
        or parsed_table.inference_state.table.has_decimal_point_format
        or not find_ambiguous_numbers(column).any()
    )
    if amounts.unparsable_mask.any() or amounts.unit or not is_unambiguous:
        return column.text.mask(column.missing_mask)
    values = amounts.values
    are_integers = (values % 1 == 0).all() and (np.abs(values) < 2**53).all()
    return pd.Series(values.astype(int) if are_integers else values, column.cells.index)


def _detect_row_kind(parsed_table: ParsedTable) -> str:
    """Return "tasks" or "projects", according to the headers.

    If the headers are inconclusive, a table with a size column lists projects.
    """
    inference = parsed_table.inference_state
    name_headers = " ".join(column.header for column in inference.get_option_columns("names"))
    has_story_points = any(
        column.header in KNOWN_HEADERS["story_points"]
        for column in inference.get_option_columns("size")
    )
    if (
        inference.tracker.name
        or inference.options.task
        or has_story_points
        or HEADER_KEYWORDS["task"].has_match_in(name_headers)
    ):
        return "tasks"
    # Rows that share a value in a project column are tasks of that project.
    has_repeated_projects = any(
        0 < 2 * column.sample.nunique() <= len(column.sample)
        for column in inference.table
        if column.header in KNOWN_HEADERS["project"]
    )
    if has_repeated_projects and inference.options.repeats != "predictions":
        return "tasks"
    if parsed_table.efforts.size_names or HEADER_KEYWORDS["project"].has_match_in(name_headers):
        return "projects"
    return "tasks"


def _build_forecast_history(
    parsed_table: ParsedTable, projects: Projects, dates: pd.Series | None
) -> Projects | None:
    """Return the finished tasks that a forecast is fitted to, including those with no estimate.

    Returns None if they have the same rows and sizes as `projects`.
    """
    efforts = parsed_table.efforts
    history_mask = parsed_table.row_status.history_mask
    has_same_rows = history_mask.sum() == len(projects.actual)
    if has_same_rows and efforts.forecast_size_names == efforts.size_names:
        return None
    values = replace_invalid_amounts(parsed_table.row_status.values[history_mask])
    return replace(
        projects,
        actual=values[efforts.actual_name],
        estimates=values[efforts.estimate_names],
        sizes=values[efforts.forecast_size_names],
        dates=dates,
        **_build_metadata_fields(parsed_table, history_mask),
    )


def build_projects(parsed_table: ParsedTable, include_frame: bool) -> Projects:
    """Return the used rows as `Projects`, with the open tasks and the load summary attached.

    Parameters
    ----------
    parsed_table : ParsedTable
        The classified rows.
    include_frame : bool
        Whether to fill `Projects.frame` with every column of the used rows, or leave it empty.

    Returns
    -------
    Projects

    Raises
    ------
    InputError
        If there are too few usable rows, the date column is unparsable, or a row has `low` above
        `high`.
    """
    inference = parsed_table.inference_state
    table = inference.table
    options = inference.options
    efforts = parsed_table.efforts
    row_status = parsed_table.row_status
    used_mask = row_status.used_mask
    # Parsing a million dates takes as long as the other steps together, so it runs concurrently.
    with ThreadPoolExecutor(1) as executor:
        dates_future = executor.submit(_parse_completion_dates, parsed_table)
        row_table, summary = summarize_rows(parsed_table)
        values = replace_invalid_amounts(row_status.values[used_mask], options.model)
        if inference.requires_min_rows or not row_status.open_mask.any():
            _validate_row_count(parsed_table, values, summary)
        metadata_fields = _build_metadata_fields(parsed_table, used_mask)
    history_dates = dates_future.result()
    task_column = table.get_option_column(options, "task")
    frame = pd.DataFrame()
    if include_frame:
        source_columns = {
            column.name: _convert_column_dtype(column.select_rows(used_mask), parsed_table)
            for column in table
        }
        frame = pd.DataFrame(source_columns | dict(values.items()))
    projects = Projects(
        name=table.name,
        actual=values[efforts.actual_name],
        estimates=values[efforts.estimate_names],
        sizes=values[efforts.size_names],
        account=summary,
        rows=row_table,
        card=options,
        kind=_detect_row_kind(parsed_table),
        unit=efforts.unit,
        tasks=task_column.to_categorical(used_mask) if task_column else None,
        dates=None if history_dates is None else history_dates[used_mask[row_status.history_mask]],
        frame=frame,
        open=build_open_tasks(parsed_table) if row_status.open_mask.any() else None,
        **metadata_fields,
        **_build_range_fields(parsed_table),
    )
    return replace(
        projects,
        account=_append_metadata_notes(projects, inference.checksum_verified),
        finished=_build_forecast_history(parsed_table, projects, history_dates),
    )
