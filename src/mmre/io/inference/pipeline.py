"""Run the inference steps in order, and return the parsed table or raise all its ambiguities."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from mmre.errors import AmbiguousInputError, InputError
from mmre.io.formats import concatenation
from mmre.io.inference import (
    duplicates,
    identity,
    misaligned_rows,
    parents,
    roles,
    statuses,
    totals,
    units,
)
from mmre.io.inference.state import ORIGIN_UNRESOLVED, InferenceState
from mmre.io.parsing.column import NumericArray
from mmre.io.parsing.dates import infer_date_order
from mmre.io.parsing.efforts import ParsedEfforts, get_effort_columns, parse_efforts
from mmre.io.parsing.vocabulary import STATE_TERMS, format_truncated_list
from mmre.io.rows import hierarchy
from mmre.io.rows.conditions import (
    evaluate_condition,
    match_condition_value,
    parse_open_where_conditions,
    parse_where_conditions,
    split_condition,
)
from mmre.io.rows.row_status import ParsedTable, RowStatus, classify_rows
from mmre.io.rows.states import TaskStates, parse_task_states


def _infer_formats_and_filters(inference: InferenceState, is_backlog: bool) -> None:
    """Infer the number and date formats and the units, and validate the filter conditions.

    Also append a `where` condition that excludes the rows that the tracker flags as summaries.
    """
    table = inference.table
    options = inference.options
    numeric_columns = get_effort_columns(table, options) + table.get_amount_columns(options)
    where_conditions = parse_where_conditions(table, options)
    for condition in where_conditions + parse_open_where_conditions(table, options):
        column = condition.column
        if condition.is_date_comparison:
            if ambiguity := infer_date_order(inference, column):
                inference.ambiguities.append(ambiguity)
        elif condition.operator not in ("=", "!="):
            numeric_columns.append(column)
        if condition.operator != "=" or is_backlog:
            continue
        for value in condition.values:
            if not match_condition_value(column, value).any():  # `value` is probably misspelt.
                values_text = format_truncated_list(column.unique_values, 12)
                option_flag = "--where" if condition in where_conditions else "--open-where"
                inference.report_blocking_ambiguity(
                    f"{option_flag}: no row has {value!r} in column {column.name!r}. "
                    f"Its values are {values_text}."
                )
    units.infer_decimal_separator(inference, list(dict.fromkeys(numeric_columns)))
    units.infer_effort_units(inference)
    for column in table.find_columns_by_header(inference.tracker.summary_flag):
        summary_filters = [
            f"{column.name}!={cell}"
            for cell in column.sample.unique()
            if cell in STATE_TERMS["yes"]
        ]
        inference.append_option_values("where", summary_filters, inference.tracker.origin)


def _move_open_task_conditions(
    inference: InferenceState, efforts: ParsedEfforts, task_states: TaskStates
) -> None:
    """Move the `where` conditions that only open tasks satisfy to `open_where`.

    Such a condition, as on next quarter's release, would otherwise exclude the whole history.
    """
    table = inference.table
    for condition in parse_where_conditions(table, inference.options):
        match_mask = (
            evaluate_condition(table, inference.options, condition, efforts.values)
            & ~task_states.cancelled_mask
        )
        has_actual = efforts.values[efforts.actual_name].to_numpy() > 0
        if match_mask.any() and not (match_mask & has_actual & ~task_states.open_mask).any():
            where_texts = inference.options.where
            moved_texts = [
                text
                for text in where_texts
                if table.resolve_column(split_condition(table, text)[0], "") is condition.column
            ]
            remaining_texts = [text for text in where_texts if text not in moved_texts]
            inference.set_option("where", remaining_texts, inference.origins["where"])
            inference.append_option_values("open_where", moved_texts, "no finished task meets it")
            conditions_text = format_truncated_list(moved_texts)
            inference.notes.append(
                f"No finished task has {conditions_text}: that chooses the open ones."
            )


def _check_saved_row_numbers(inference: InferenceState) -> None:
    """Report rows that a saved card excludes by number, but that no heuristic flagged.

    In a newer export, the same row number can belong to an ordinary task.
    """
    table = inference.table
    for option_name in ("total_row", "skip_row", "end_row"):
        saved_selectors = getattr(inference.saved_options, option_name)
        number_selectors = filter(table.is_row_number_selector, saved_selectors)
        row_mask = table.match_row_selectors(inference.options, number_selectors)
        row_mask[list(inference.suspect_row_indices)] = False
        if row_mask.any():
            rows_text = table.describe_rows(row_mask)
            inference.report_ambiguity(
                f"The card's {option_name} has {rows_text}, which looks like any other task. "
                "If the card was written for another file, remove the row number. "
                "Otherwise replace it with the row's key or name."
            )


def _check_amounts(
    inference: InferenceState, efforts: ParsedEfforts, pairs: NumericArray, row_status: RowStatus
) -> None:
    """Report non-numeric amount columns, unparsable actuals of open tasks, and scale mismatches."""
    table = inference.table
    for amount_name, unparsable_mask in efforts.unparsable_masks.items():
        unparsable_task_mask = unparsable_mask & row_status.task_mask
        if unparsable_task_mask.sum() > efforts.values[amount_name].count():
            column = table.resolve_summed_columns(amount_name)[0]
            cell_text = table.describe_first_cell(column, unparsable_task_mask)
            inference.report_blocking_ambiguity(
                f"{cell_text}: the column must contain numbers or durations."
            )
    inference.report_ambiguous_rows(
        row_status.open_mask & efforts.unparsable_masks[efforts.actual_name] & (pairs[:, 1] > 0),
        "The time booked in {rows} is not a number or a duration. "
        f"Correct the value in column {efforts.actual_name!r}.",
        {"To exclude the task": "skip_row"},
    )
    if ORIGIN_UNRESOLVED in (inference.origins["actual"], inference.origins.get("estimate")):
        return
    for estimate_name in efforts.estimate_names:
        if estimate_name not in inference.options.model:
            values = row_status.values[[efforts.actual_name, estimate_name]]
            units.check_estimate_scale(inference, efforts, values, row_status.used_mask)


def _run_inference_steps(
    inference: InferenceState, unit: str | None, is_backlog: bool
) -> ParsedTable | None:
    """Run every inference step and parse the table. Return None if there is no actual column."""
    inference.tracker = roles.detect_tracker(inference.table)
    roles.infer_column_roles(inference)
    if not inference.options.actual:
        return None
    identity.infer_key_columns(inference)
    # The cached `is_unique` is slow for a million keys, so compute it in a background thread.
    executor = ThreadPoolExecutor(1)
    executor.map(lambda key_column: key_column.is_unique, inference.get_option_columns("id"))
    executor.shutdown(wait=False)
    parents.infer_hierarchy_columns(inference)
    _infer_formats_and_filters(inference, is_backlog)
    efforts = parse_efforts(inference.table, inference.options, unit)
    if units.convert_story_points_to_sizes(inference, efforts):
        efforts = parse_efforts(inference.table, inference.options, unit)
    pairs = efforts.build_actual_estimate_pairs()
    roles.infer_model_columns(inference, efforts.values[efforts.estimate_names])
    units.check_unit_consistency(inference, efforts)
    concatenation.check_file_consistency(inference, efforts)

    task_mask = misaligned_rows.check_row_alignment(inference, efforts) & ~efforts.continuation_mask
    parent_indices = hierarchy.find_parent_indices(inference.table, inference.options, task_mask)
    # Parents and children are not unlabelled totals. Nor is any row of a tracker export in which
    # each row has only its own amounts.
    non_total_mask = (parent_indices >= 0) | (
        inference.tracker.parent_amounts == "own" and inference.is_tracker_export
    )
    non_total_mask[parent_indices[parent_indices >= 0]] = True
    task_mask &= ~totals.infer_total_rows(inference, pairs, task_mask, non_total_mask)
    task_parent_indices = np.where(task_mask, parent_indices, hierarchy.NO_PARENT)
    parents.infer_parent_amounts(inference, efforts, pairs, task_parent_indices, task_mask)
    statuses.add_headings_column(inference, pairs)
    statuses.infer_task_states(inference, is_backlog)
    task_states = parse_task_states(inference.table, inference.options)
    if not is_backlog:
        _move_open_task_conditions(inference, efforts, task_states)
    duplicates.infer_duplicate_handling(inference, pairs, task_states.open_mask, task_mask)

    row_status = classify_rows(inference.table, inference.options, efforts, task_states, is_backlog)
    _check_amounts(inference, efforts, pairs, row_status)
    if not is_backlog:
        used_or_open_mask = row_status.used_mask | row_status.open_mask
        statuses.check_unknown_states(inference, task_states, pairs, used_or_open_mask)
        if not inference.explicit_options.status:
            statuses.check_status_column(inference, task_states, pairs, row_status.used_mask)
        identity.infer_group_column(inference, row_status.history_mask)
        identity.infer_date_column(inference, row_status.history_mask)
        _check_saved_row_numbers(inference)
    return ParsedTable(inference, efforts, task_states, row_status)


def infer_and_parse_table(
    inference: InferenceState, unit: str | None = None, is_backlog: bool = False
) -> ParsedTable:
    """Infer the unset read options of `inference.table`, and parse the table with them.

    Parameters
    ----------
    inference : InferenceState
        The table and its explicit options. It is updated in place with the inferred options.
    unit : str, optional
        The time unit to convert the efforts to.
    is_backlog : bool
        Whether the table lists open tasks instead of a history.

    Returns
    -------
    ParsedTable
        The parsed amounts, task states and row status.

    Raises
    ------
    InputError
        If the table has no rows.
    AmbiguousInputError
        If any step reports an ambiguity or raises `InputError`. It lists all the ambiguities.
    """
    if not inference.table.non_empty_mask.any():
        raise InputError(f"{inference.table.name} has a header but no rows.")
    parsed_table = None
    try:
        parsed_table = _run_inference_steps(inference, unit, is_backlog)
    except InputError as error:
        inference.report_blocking_ambiguity(str(error))
    if inference.ambiguities or parsed_table is None:
        raise AmbiguousInputError(inference.ambiguities)
    return parsed_table
