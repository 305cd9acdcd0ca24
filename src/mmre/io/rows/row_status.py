"""Classify each row as used, open or excluded, from the read options alone.

This module infers no options and reports no ambiguities.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mmre.data import ReadOptions
from mmre.io.inference.state import InferenceState
from mmre.io.limits import MAX_AMOUNT, MIN_AMOUNT
from mmre.io.parsing.column import BoolArray, IndexArray
from mmre.io.parsing.dates import parse_date_column
from mmre.io.parsing.efforts import ParsedEfforts
from mmre.io.parsing.vocabulary import make_name_key
from mmre.io.rows.conditions import (
    evaluate_condition,
    parse_open_where_conditions,
    parse_where_conditions,
)
from mmre.io.rows.hierarchy import build_task_hierarchy, find_parent_indices
from mmre.io.rows.states import TaskStates
from mmre.io.table import SourceTable

REASON_TOTAL_ROW = "total row"
REASON_PART_OF_TASK = "part of another task"
REASON_NOT_FINISHED = "not finished"
REASON_CANCELLED = "cancelled"


@dataclass
class RowStatus:
    """Whether each row is used, and if not, why. Every array has shape (row_count,)."""

    # The rows that are scored.
    used_mask: BoolArray
    # Each row's exclusion reason, as an index into `reasons`. Code 0 is the empty reason.
    reason_codes: IndexArray
    reasons: list[str]
    # The amounts, after merging duplicate rows and rolling up sub-tasks.
    values: pd.DataFrame
    # The index of the row in which each row's amounts are counted.
    rollup_row_indices: IndexArray
    # The rows that are tasks, whether used, open or excluded.
    task_mask: BoolArray
    open_mask: BoolArray
    # The finished tasks that have a valid actual, with or without an estimate.
    history_mask: BoolArray = field(init=False)

    def exclude_rows(self, reason: str, row_mask: BoolArray) -> None:
        """Exclude the rows in `row_mask`. A row that is already excluded keeps its reason."""
        self.set_exclusion_reason(reason, row_mask & self.used_mask)

    def set_exclusion_reason(self, reason: str, row_mask: BoolArray) -> None:
        """Exclude the rows in `row_mask`, overwriting any earlier reason."""
        if row_mask.any():
            self.reason_codes[row_mask] = len(self.reasons)
            self.reasons.append(reason)
            self.used_mask = self.used_mask & ~row_mask


@dataclass(frozen=True)
class ParsedTable:
    """The result of parsing `inference_state.table` with `inference_state.options`."""

    inference_state: InferenceState
    efforts: ParsedEfforts
    task_states: TaskStates
    row_status: RowStatus


def replace_invalid_amounts(
    values: pd.DataFrame, model_names: tuple[str, ...] = ()
) -> pd.DataFrame:
    """Return `values` with NaN for each amount outside [MIN_AMOUNT, MAX_AMOUNT].

    The lower bound is -MAX_AMOUNT for the columns in `model_names`, because a model's prediction
    can be zero or negative.
    """
    lower_bounds = [-MAX_AMOUNT if name in model_names else MIN_AMOUNT for name in values]
    return values.where((values >= lower_bounds) & (values <= MAX_AMOUNT))


def find_repeated_headers(table: SourceTable, efforts: ParsedEfforts) -> BoolArray:
    """Return the mask of rows with an unparsable amount whose cells are all blank or the header."""
    header_mask = np.any(list(efforts.unparsable_masks.values()), axis=0)
    for column in table:
        if column.header and header_mask.any() and not column.is_nested:
            header_mask[header_mask] = np.isin(
                column.select_rows(header_mask).map_cells(make_name_key),
                ["", make_name_key(column.header)],
            )
    return header_mask


def find_rows_after_end(table: SourceTable, options: ReadOptions) -> BoolArray:
    """Return the mask of each `end_row` and all later rows of the same file."""
    end_mask = table.match_option_rows(options, "end_row")
    for file_index in np.unique(table.file_indices[end_mask]):
        file_mask = table.file_indices == file_index
        end_mask[file_mask] = np.logical_or.accumulate(end_mask[file_mask])
    return end_mask


def find_cross_file_duplicates(table: SourceTable) -> BoolArray:
    """Return the mask of rows that are identical to a row of an earlier file.

    The nth occurrence of a row in one file only duplicates the nth occurrence in another.
    """
    if len(table.source_files) == 1:
        return np.zeros(len(table), dtype=bool)
    codes = pd.DataFrame({column.name: column.codes for column in table if not column.is_nested})
    row_hashes = pd.util.hash_pandas_object(codes, index=False)
    occurrences = row_hashes.groupby([row_hashes, table.file_indices]).cumcount()
    return pd.DataFrame({"hash": row_hashes, "occurrence": occurrences}).duplicated().to_numpy()


def _find_filtered_rows(
    table: SourceTable, options: ReadOptions, row_status: RowStatus, task_states: TaskStates
) -> dict[str, BoolArray]:
    """Return the masks of the rows that fail each filter condition, by exclusion reason.

    Some `where` conditions only select the history, so open tasks are exempt from them: a condition
    on the actual, an "=" on the status column, and a comparison of a date that the task lacks.
    """
    mask_by_reason = {}
    for condition in parse_where_conditions(table, options):
        column = condition.column
        is_exempt = column.name == options.actual or (
            column is task_states.status_column and condition.operator == "="
        )
        if condition.is_date_comparison:
            is_exempt = parse_date_column(column, options).isna().to_numpy()
        match_mask = evaluate_condition(table, options, condition, row_status.values)
        exempt_mask = row_status.open_mask & is_exempt
        mask_by_reason[condition.exclusion_reason] = ~match_mask & ~exempt_mask
    for condition in parse_open_where_conditions(table, options):
        match_mask = evaluate_condition(table, options, condition, row_status.values)
        reason = f"open, and {condition.exclusion_reason}"
        mask_by_reason[reason] = row_status.open_mask & ~match_mask
    return mask_by_reason


def _merge_duplicate_rows(
    table: SourceTable, options: ReadOptions, row_status: RowStatus, task_states: TaskStates
) -> None:
    """Deduplicate rows by the id column, updating `row_status` in place.

    Keep the finished row with the largest actual, and fill its missing values from the duplicates.
    If `options.repeats` is "log", the kept row gets the sum of the actuals instead.
    """
    key_column = table.get_option_column(options, "id")
    if options.repeats not in (None, "separate") and (
        key_column is None or options.repeats in ("log", "predictions")
    ):
        row_status.exclude_rows("in an earlier file", find_cross_file_duplicates(table))
    if key_column is None or options.repeats in ("predictions", "separate"):
        return
    duplicate_indices = np.flatnonzero(key_column.find_duplicate_rows(row_status.used_mask))
    if not len(duplicate_indices):
        return
    duplicate_values = row_status.values.iloc[duplicate_indices].reset_index(drop=True)
    # The actual does not affect which entry of a time log is kept.
    actual_sort_key = duplicate_values[options.actual].fillna(0) * (options.repeats != "log")
    filtered_masks = _find_filtered_rows(table, options, row_status, task_states).values()
    excluded_mask = np.any([~row_status.used_mask, *filtered_masks], axis=0)
    # The last key of `lexsort` is the primary one. The order of preference is: finished, largest
    # actual, not excluded, latest file.
    sort_order = np.lexsort(
        [
            -table.file_indices[duplicate_indices],
            excluded_mask[duplicate_indices],
            -actual_sort_key,
            row_status.open_mask[duplicate_indices],
        ]
    )
    ranked_indices = pd.Series(duplicate_indices[sort_order])
    kept_indices = ranked_indices.groupby(key_column.codes[ranked_indices]).transform("first")
    row_status.rollup_row_indices[ranked_indices] = kept_indices
    values_by_key = duplicate_values.groupby(key_column.codes[duplicate_indices])
    merged_values = duplicate_values.where(duplicate_values > 0, values_by_key.transform("max"))
    if options.repeats == "log":
        merged_values[options.actual] = values_by_key[options.actual].transform("sum", min_count=1)
    is_kept = row_status.rollup_row_indices[duplicate_indices] == duplicate_indices
    row_status.values = row_status.values.copy()
    row_status.values.iloc[duplicate_indices[is_kept]] = merged_values[is_kept].to_numpy()


def _apply_task_hierarchy(
    table: SourceTable,
    options: ReadOptions,
    efforts: ParsedEfforts,
    row_status: RowStatus,
    cancelled_mask: BoolArray,
) -> None:
    """Exclude summary rows and roll up sub-tasks into their parents, updating `row_status`."""
    row_indices = np.arange(len(table))
    parent_indices = find_parent_indices(
        table, options, row_status.used_mask & (row_status.rollup_row_indices == row_indices)
    )
    if not (parent_indices >= 0).any() and not efforts.rollup_amounts:
        return
    pairs = efforts.build_actual_estimate_pairs(row_status.values)
    pairs[cancelled_mask, 1] = 0
    hierarchy = build_task_hierarchy(parent_indices, options, efforts, pairs, row_status.open_mask)
    if efforts.estimate_names and efforts.forecast_size_names:
        # A size substitutes for a missing estimate, unless the row rolls up into an estimated task.
        unestimated_mask = (
            (pairs[:, 1] == 0) & (hierarchy.rollup_row_indices == row_indices) & ~cancelled_mask
        )
        sizes = row_status.values.loc[unestimated_mask, efforts.forecast_size_names]
        pairs[unestimated_mask, 1] = replace_invalid_amounts(sizes).max(axis="columns").fillna(0)
        hierarchy = build_task_hierarchy(
            parent_indices, options, efforts, pairs, row_status.open_mask
        )
    subtask_mask = hierarchy.rollup_row_indices != row_indices
    row_status.exclude_rows("summary of other tasks", hierarchy.summary_mask)
    row_status.exclude_rows(REASON_PART_OF_TASK, subtask_mask)
    row_status.rollup_row_indices = np.where(
        subtask_mask, hierarchy.rollup_row_indices, row_status.rollup_row_indices
    )
    actual = row_status.values[efforts.actual_name].mask(
        hierarchy.rollup_actual > pairs[:, 0], hierarchy.rollup_actual
    )
    row_status.values = row_status.values.assign(**{efforts.actual_name: actual})


def _exclude_invalid_amounts(
    options: ReadOptions, efforts: ParsedEfforts, row_status: RowStatus
) -> None:
    """Exclude each row unless its actual, all its sizes and at least one estimate are valid.

    A valid amount is positive and in range. A model's estimate can also be zero or negative.
    """
    has_multiple_estimates = len(efforts.estimate_names) > 1
    required_estimate_names = [] if has_multiple_estimates else efforts.estimate_names
    for name in [efforts.actual_name, *required_estimate_names, *efforts.size_names]:
        amounts = row_status.values[name].to_numpy()
        missing_mask = np.isnan(amounts)
        row_status.exclude_rows(
            f"{name} is not a number", efforts.unparsable_masks[name] & missing_mask
        )
        row_status.exclude_rows(f"{name} is missing", missing_mask)
        if name not in options.model or name in efforts.size_names:
            row_status.exclude_rows(f"{name} is zero", amounts == 0)
            row_status.exclude_rows(f"{name} is negative", amounts < 0)
        is_too_small = (amounts > 0) & (amounts < MIN_AMOUNT)
        is_too_large = np.abs(amounts) > MAX_AMOUNT
        row_status.exclude_rows(f"{name} is out of range", is_too_small | is_too_large)
    if has_multiple_estimates:
        estimates = replace_invalid_amounts(
            row_status.values[efforts.estimate_names], options.model
        )
        unestimated_mask = estimates.isna().all(axis="columns").to_numpy()
        row_status.exclude_rows("every estimate is missing", unestimated_mask)


def classify_rows(
    table: SourceTable,
    options: ReadOptions,
    efforts: ParsedEfforts,
    task_states: TaskStates,
    is_backlog: bool,
) -> RowStatus:
    """Apply the exclusion rules in order, and record the first reason that applies to each row.

    Parameters
    ----------
    table : SourceTable
        The table to classify.
    options : ReadOptions
        The complete read options.
    efforts : ParsedEfforts
        The amounts that `parse_efforts` returns for `table` and `options`.
    task_states : TaskStates
        The states that `parse_task_states` returns for `table` and `options`.
    is_backlog : bool
        Whether the table lists open tasks. If so, no row is used, and without a status column every
        task that is not cancelled is open. In a history, only a task with no actual is then open.

    Returns
    -------
    RowStatus
    """
    row_indices = np.arange(len(table))
    has_amount = (efforts.values.to_numpy() > 0).any(axis=1)
    open_mask = task_states.open_mask
    if task_states.status_column is None and not table.is_no_column_sentinel(str(options.status)):
        actual = efforts.values[efforts.actual_name].to_numpy()
        no_actual_mask = (
            has_amount
            & (np.isnan(actual) | (actual == 0))
            & ~efforts.unparsable_masks[efforts.actual_name]
        )
        open_mask = ~task_states.cancelled_mask & (no_actual_mask | is_backlog)
    row_status = RowStatus(
        used_mask=table.non_empty_mask,
        reason_codes=np.zeros(len(table), dtype=np.int16),
        reasons=[""],
        values=efforts.values,
        rollup_row_indices=row_indices.copy(),
        task_mask=table.non_empty_mask,
        open_mask=open_mask,
    )
    row_status.exclude_rows("below the table", find_rows_after_end(table, options))
    row_status.exclude_rows("repeated header", find_repeated_headers(table, efforts))
    row_status.exclude_rows("skipped", table.match_option_rows(options, "skip_row"))
    total_mask = table.match_option_rows(options, "total_row")
    explicit_task_mask = table.match_option_rows(options, "task_row")
    row_status.exclude_rows(REASON_TOTAL_ROW, total_mask & ~explicit_task_mask)
    row_status.exclude_rows(REASON_PART_OF_TASK, efforts.continuation_mask)
    # A heading or footnote has a blank state, but is not an open task. In a backlog, a row that has
    # only a name is an open task.
    no_amount_mask = open_mask & ~has_amount & row_status.used_mask
    if is_backlog:
        annotation_mask = table.find_unnamed_rows(options, no_amount_mask)
    else:
        annotation_mask = table.find_single_cell_rows(no_amount_mask)
    row_status.task_mask = row_status.used_mask & ~annotation_mask

    _merge_duplicate_rows(table, options, row_status, task_states)
    duplicate_mask = row_status.rollup_row_indices != row_indices
    # A continuation row is counted wherever the first row of its task is.
    first_row_indices = np.maximum.accumulate(np.where(efforts.continuation_mask, 0, row_indices))
    row_status.rollup_row_indices = row_status.rollup_row_indices[first_row_indices]
    _apply_task_hierarchy(table, options, efforts, row_status, task_states.cancelled_mask)
    for reason, row_mask in _find_filtered_rows(table, options, row_status, task_states).items():
        row_status.exclude_rows(reason, row_mask)
    row_status.exclude_rows(f"repeats a {options.id}", duplicate_mask)
    row_status.open_mask = open_mask & row_status.task_mask & row_status.used_mask
    if task_states.status_column or is_backlog:
        row_status.exclude_rows(REASON_NOT_FINISHED, row_status.open_mask)
    else:  # A parent with no actual of its own is not open if its sub-tasks supplied one.
        row_status.open_mask &= ~(row_status.values[efforts.actual_name].to_numpy() > 0)
    row_status.exclude_rows(REASON_CANCELLED, task_states.cancelled_mask)
    if is_backlog:
        row_status.exclude_rows("no task", annotation_mask)
        row_status.exclude_rows("finished", row_status.used_mask)
    valid_actual = replace_invalid_amounts(row_status.values[[efforts.actual_name]])
    row_status.history_mask = row_status.used_mask & valid_actual.notna().to_numpy()[:, 0]
    _exclude_invalid_amounts(options, efforts, row_status)
    return row_status
