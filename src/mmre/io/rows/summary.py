"""Build the table of each row's use and exclusion reason, and the `LoadSummary` derived from it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mmre.data import LoadSummary
from mmre.errors import format_option_flag
from mmre.io.inference.state import ORIGIN_OPTION, InferenceState
from mmre.io.parsing.amounts import get_hours_per_unit
from mmre.io.parsing.column import BoolArray, TableColumn
from mmre.io.parsing.dates import find_ambiguous_dates
from mmre.io.parsing.efforts import parse_efforts
from mmre.io.parsing.vocabulary import format_truncated_list
from mmre.io.rows.conditions import parse_where_conditions
from mmre.io.rows.row_status import (
    REASON_CANCELLED,
    REASON_NOT_FINISHED,
    REASON_PART_OF_TASK,
    REASON_TOTAL_ROW,
    ParsedTable,
)


def _build_categorical(codes: Any, labels: list[str]) -> pd.Categorical:
    """Return `labels[code]` for each of `codes`. `labels` can contain duplicates."""
    return pd.Categorical(pd.array(labels, "str")).take(codes)


def find_displayable_keys(inference: InferenceState, key_column: TableColumn) -> BoolArray:
    """Return the mask of the cells of `key_column` that can appear in a result.

    Only identifiers qualify, because other text can be a private task title. If `id` is explicitly
    set to a free-text column, every non-blank cell qualifies.
    """
    if inference.explicit_options.id and not key_column.has_identifiers:
        return ~key_column.blank_mask
    return key_column.identifier_mask


def _build_row_table(parsed_table: ParsedTable) -> pd.DataFrame:
    """Return a DataFrame with each source row's location, key, use, reason, state and amounts."""
    inference = parsed_table.inference_state
    table = inference.table
    efforts = parsed_table.efforts
    row_status = parsed_table.row_status
    task_states = parsed_table.task_states

    # Each task's state, from the column that determined it.
    state_labels = [""]
    state_codes = np.zeros(len(table), dtype=np.int32)
    for column_index, states in enumerate(task_states.states_by_column.values()):
        row_mask = (
            row_status.task_mask
            & (task_states.state_column_indices == column_index)
            & (bool(task_states.status_column) | task_states.cancelled_mask)
        )
        state_codes[row_mask] = len(state_labels) + states.codes[row_mask].astype(np.int32)
        # A long state is redacted, because it can be a private comment.
        state_labels += [
            state if len(state) <= 30 and len(state.split()) <= 4 else "(a remark)"
            for state in states.categories
        ]
    state_column_codes = (state_codes > 0) * (task_states.state_column_indices + 1)

    key_column = table.get_option_column(inference.options, "id")
    keys = (
        key_column.text.where(find_displayable_keys(inference, key_column), "")
        if key_column
        else ""
    )
    file_names = [file.file_name for file in table.source_files]
    use_codes = 2 - 2 * row_status.used_mask - row_status.open_mask
    merged_mask = row_status.rollup_row_indices != np.arange(len(table))
    rollup_row_numbers = table.format_row_numbers(row_status.rollup_row_indices[merged_mask])
    unfinished_mask = row_status.open_mask | task_states.open_mask | task_states.cancelled_mask
    metadata_columns = {
        "file": _build_categorical(table.file_indices, file_names),
        "row": table.row_numbers,
        "key": keys,
        "use": _build_categorical(use_codes, ["used", "open", "left out"]),
        "reason": _build_categorical(row_status.reason_codes, row_status.reasons),
        "counted_in": _build_categorical(
            merged_mask * merged_mask.cumsum(), ["", *rollup_row_numbers]
        ),
        "finished": row_status.task_mask & ~unfinished_mask,
        "state_column": _build_categorical(state_column_codes, ["", *task_states.states_by_column]),
        "state": _build_categorical(state_codes, state_labels),
    }
    amount_columns = {
        f"{name} (amount)" if name in metadata_columns else name: values
        for name, values in row_status.values.items()
    }
    unmerged_actual = efforts.values[efforts.actual_name]
    if not unmerged_actual.equals(row_status.values[efforts.actual_name]):
        amount_columns["own_actual"] = unmerged_actual
    return pd.DataFrame(metadata_columns | amount_columns, table.index, copy=False)


def _build_row_notes(parsed_table: ParsedTable, row_table: pd.DataFrame) -> list[str]:
    """Return the notes on totals, rolled-up actuals, and open or cancelled tasks."""
    table = parsed_table.inference_state.table
    actual = parsed_table.row_status.values[parsed_table.efforts.actual_name]
    unmerged_actual = row_table.get("own_actual", actual).fillna(0)
    reasons = row_table["reason"]
    mask_by_template = {
        "Totals are left out: {}.": reasons == REASON_TOTAL_ROW,
        "The time in {} is counted in the task that it is part of.": reasons == REASON_PART_OF_TASK,
        "In {}, the time is that of the whole task.": actual > unmerged_actual,
    }
    notes = [
        template.format(table.describe_rows(row_mask.to_numpy()))
        for template, row_mask in mask_by_template.items()
        if row_mask.any()
    ]
    for reason in (REASON_NOT_FINISHED, REASON_CANCELLED):
        excluded_rows = row_table.loc[
            (reasons == reason) & (row_table["state"] != ""), ["state_column", "state"]
        ]
        for column_name, states in excluded_rows.groupby("state_column", observed=True)["state"]:
            states_text = format_truncated_list(states.unique(), 8)
            notes.append(f"Rows whose {column_name} is {states_text} count as {reason}.")
    no_actual_count = ((row_table["use"] == "open") & (reasons != REASON_NOT_FINISHED)).sum()
    if no_actual_count:
        notes.append(
            f"Rows with an estimate or size and no actual ({no_actual_count:,}) "
            "count as open tasks."
        )
    return notes


def _build_unit_notes(parsed_table: ParsedTable) -> list[str]:
    """Return the notes on unit conversions and on effort columns that have no unit."""
    inference = parsed_table.inference_state
    efforts = parsed_table.efforts
    hours_per_unit = get_hours_per_unit(inference.options)
    source_units = {
        unit
        for amounts in efforts.source_amounts.values()
        for unit in [amounts.unit, *amounts.cell_units]
    }
    converted_units = sorted(
        unit for unit in hours_per_unit if unit in source_units and unit != efforts.unit
    )
    notes = []
    if converted_units:
        units_text = " and ".join(converted_units)
        notes.append(f"Amounts in {units_text} are shown as {efforts.unit}.")
        if {*converted_units, efforts.unit} & {"days", "weeks", "months"}:
            hours_per_day = hours_per_unit["days"]
            days_per_week = hours_per_unit["weeks"] / hours_per_day
            month_clause = ", and a month is 4 weeks" if "months" in converted_units else ""
            notes.append(
                f"A day is {hours_per_day:g} hours and a week is {days_per_week:g} "
                f"days{month_clause} (--hours-per-day, --days-per-week)."
            )
    unitless_text = ", ".join(
        name
        for name, amounts in efforts.source_amounts.items()
        if not amounts.unit and not inference.table[name].blank_mask.all()
    )
    if efforts.unit and unitless_text and not inference.checksum_verified:
        notes.append(f"No unit is stated for {unitless_text}: read in the other effort's (--unit).")
    return notes


def _build_ineffective_option_warnings(parsed_table: ParsedTable) -> list[str]:
    """Return a warning for each user-supplied option that has no effect on the result.

    An option that affects amounts is tested by parsing them again with an alternative value.
    """
    inference = parsed_table.inference_state
    table = inference.table
    options = inference.options
    efforts = parsed_table.efforts
    user_option_names = [
        option_name
        for option_name, origin in inference.origins.items()
        if origin.startswith(ORIGIN_OPTION)
    ]
    alternative_values: dict[str, Any] = {
        "decimal": "," if options.decimal == "." else ".",
        "hours_per_day": (options.hours_per_day or 1) / 2,
        "days_per_week": (options.days_per_week or 1) / 2,
        "unit": tuple(unit for unit in options.unit if unit not in inference.explicit_options.unit),
    }
    warnings = []
    units = [amounts.unit for amounts in efforts.source_amounts.values()]
    for option_name in alternative_values.keys() & user_option_names:
        alternative_options = replace(options, **{option_name: alternative_values[option_name]})
        alternative_efforts = parse_efforts(table, alternative_options)
        alternative_units = [
            amounts.unit for amounts in alternative_efforts.source_amounts.values()
        ]
        if alternative_efforts.values.equals(efforts.values) and alternative_units == units:
            option_flag = format_option_flag(option_name)
            warnings.append(f"{option_flag} has no effect on this file's amounts.")
    conditions = parse_where_conditions(table, inference.explicit_options)
    date_candidates = [
        *table.get_option_columns(options, "date"),
        *(condition.column for condition in conditions),
    ]
    if "day_first" in user_option_names and not any(
        find_ambiguous_dates(column.sample) for column in date_candidates
    ):
        warnings.append("--day-first or --month-first has no effect: no date in use needs it.")
    if "where" in user_option_names and not options.open_where:
        for condition in conditions:
            if (
                condition.exclusion_reason not in parsed_table.row_status.reasons
                and condition.column is not parsed_table.task_states.status_column
            ):
                warnings.append(
                    f"--where on {condition.column.name} has no effect: it leaves out no row."
                )
    return sorted(warnings)


def summarize_rows(
    parsed_table: ParsedTable, is_backlog: bool = False
) -> tuple[pd.DataFrame, LoadSummary]:
    """Return the per-row table and the summary of how the rows were used.

    Parameters
    ----------
    parsed_table : ParsedTable
        The classified rows.
    is_backlog : bool
        Whether the table lists open tasks. If so, the summary counts the open rows as used.

    Returns
    -------
    row_table : DataFrame
        The location, key, use, exclusion reason, state and amounts of each non-empty row.
    summary : LoadSummary
        The row counts, the counts by exclusion reason, the notes and the warnings.
    """
    table = parsed_table.inference_state.table
    row_status = parsed_table.row_status
    row_table = _build_row_table(parsed_table)
    included_mask = row_table["use"] == ("open" if is_backlog else "used")

    notes = [note for file in table.source_files for note in file.notes]
    notes += _build_unit_notes(parsed_table)
    excluded_states = row_table["state"].mask(included_mask, "")
    notes += _build_row_notes(parsed_table, row_table.assign(state=excluded_states))
    notes += parsed_table.inference_state.notes

    warnings = []
    if not is_backlog:
        unknown_rows = row_table[parsed_table.task_states.unknown_mask & row_status.open_mask]
        if len(unknown_rows):
            column_name = unknown_rows["state_column"].iloc[0]
            states_text = format_truncated_list(unknown_rows["state"].unique(), 8)
            warnings.append(
                f"Rows whose {column_name} is {states_text} are not known to be "
                "finished, and count as open. If they are finished, give --finished STATE."
            )
    for amount_name, unparsable_mask in parsed_table.efforts.unparsable_masks.items():
        unparsable_task_mask = unparsable_mask & row_status.task_mask
        if unparsable_task_mask.any():
            rows_text = table.describe_rows(unparsable_task_mask)
            warnings.append(f"{amount_name} cannot be read as an amount in {rows_text}.")
    if not is_backlog:
        warnings += _build_ineffective_option_warnings(parsed_table)

    reason_counts = row_table.loc[table.non_empty_mask & ~included_mask, "reason"].value_counts()
    excluded_counts = {
        reason: int(reason_counts[reason]) for reason in row_status.reasons if reason_counts[reason]
    }
    if not table.non_empty_mask.all():
        row_table = row_table[table.non_empty_mask]
    summary = LoadSummary(
        len(row_table), int(included_mask.sum()), excluded_counts, tuple(notes), tuple(warnings)
    )
    return row_table, summary
