"""Infer the `repeats` option: whether a task's rows are copies, a time log or predictions."""

import numpy as np
import pandas as pd

from mmre.data import NO_COLUMN
from mmre.io.inference.state import ORIGIN_HEADER, ORIGIN_OPTION, InferenceState
from mmre.io.parsing.column import BoolArray, NumericArray, TableColumn
from mmre.io.parsing.vocabulary import HEADER_KEYWORDS, KNOWN_HEADERS
from mmre.io.rows.row_status import find_cross_file_duplicates

# Up to this row count, every text column is tested as the task identifier of a time log.
_MAX_SEARCH_ROW_COUNT = 20_000
# A column without a name header needs this many repeated values, each with a constant estimate,
# because a size column with values such as S, M and L also has a constant estimate per value.
_MIN_REPEATED_VALUE_COUNT = 6


def _detect_group_variation(
    key_column: TableColumn, row_mask: BoolArray, *value_arrays: NumericArray
) -> list[pd.Series]:
    """Group the rows in `row_mask` by `key_column`, and flag the groups whose values differ.

    Returns one boolean Series per array in `value_arrays`, indexed by key code. Zeros are ignored.
    """
    groupings = [
        pd.Series(values[row_mask]).replace(0, np.nan).groupby(key_column.codes[row_mask])
        for values in value_arrays
    ]
    return [grouping.max() > grouping.min() for grouping in groupings]


def _report_duplicate_keys(
    inference: InferenceState,
    key_column: TableColumn,
    duplicate_mask: BoolArray,
    varies_by_key: pd.Series,
) -> None:
    """Report duplicate keys as an ambiguity. The example is the first key whose rows differ."""
    example_mask = duplicate_mask & (key_column.codes == varies_by_key.idxmax())
    id_option = {"id": key_column.name}
    resolutions = {
        "If they are time log entries of one task": id_option | {"repeats": "log"},
        "If one row has the task's total": id_option | {"repeats": "latest"},
        "If they are predictions for one task": id_option | {"repeats": "predictions"},
        "If they are separate tasks": {"id": NO_COLUMN},
    }
    rows_text = inference.table.describe_rows(example_mask)
    example_key = key_column.text[example_mask].iloc[0][:60]
    inference.report_ambiguity(
        f"Column {key_column.name!r} has the duplicate value {example_key!r} in {rows_text}. "
        "One task may be on several rows.",
        resolutions,
    )


def _check_undeclared_key(
    inference: InferenceState, pairs: NumericArray, task_mask: BoolArray
) -> None:
    """Report the first column that could be the id column of a time log.

    Each of its repeated values must have a constant estimate, and together they must cover at
    least a quarter of the rows in `task_mask`.
    """
    name_columns = [
        column
        for column in inference.get_option_columns("names")
        if column.header in KNOWN_HEADERS["name"]
    ]
    # Skip the search for a model, which can give every project of a category the same prediction.
    should_search = task_mask.sum() <= _MAX_SEARCH_ROW_COUNT and not inference.options.model
    candidates = name_columns or [
        column for column in inference.table if should_search and column.has_non_numeric_text
    ]
    min_value_count = 2 if name_columns else _MIN_REPEATED_VALUE_COUNT
    for column in candidates:
        duplicate_mask = column.find_duplicate_rows(task_mask & (pairs[:, 0] > 0))
        actual_varies, estimate_varies = _detect_group_variation(column, duplicate_mask, *pairs.T)
        has_enough_duplicates = (
            len(actual_varies) >= min_value_count and 4 * duplicate_mask.sum() >= task_mask.sum()
        )
        if (
            has_enough_duplicates
            and not estimate_varies.any()
            and len(np.unique(pairs[task_mask, 1])) > 1
        ):
            _report_duplicate_keys(inference, column, duplicate_mask, actual_varies)
            return


def _check_file_overlap(inference: InferenceState, task_mask: BoolArray) -> None:
    """Report rows whose cells or task name also occur in an earlier file.

    Without an id column, one task in two files is indistinguishable from two similar tasks.
    """
    table = inference.table
    overlap_mask = find_cross_file_duplicates(table) & task_mask
    resolutions = {}
    for column in table.find_columns_by_header(KNOWN_HEADERS["name"])[:1]:
        first_file_indices = (
            pd.Series(table.file_indices).groupby(column.codes).transform("min").to_numpy()
        )
        overlap_mask |= task_mask & ~column.blank_mask & (first_file_indices < table.file_indices)
        resolutions["If rows with the same name are one task"] = {
            "id": column.name,
            "repeats": "latest",
        }
    if overlap_mask.any():
        resolutions["If only identical rows are one task"] = {"repeats": "copies"}
        resolutions["If they are separate tasks"] = {"repeats": "separate"}
        rows_text = table.describe_rows(overlap_mask)
        inference.report_ambiguity(
            f"An earlier file appears to duplicate {rows_text}, and there is no --id column.",
            resolutions,
        )


def infer_duplicate_handling(
    inference: InferenceState, pairs: NumericArray, open_mask: BoolArray, task_mask: BoolArray
) -> None:
    """Infer the `repeats` option from the rows that share a key, or report an ambiguity.

    The value is "copies" for identical rows and for a task that occurs once in each of several
    files. It is "log" if only the actual varies within a key, and "predictions" if only the
    estimate does.

    Parameters
    ----------
    inference : InferenceState
        Updated in place.
    pairs : float array of shape (row_count, 2)
        The actual and the estimate of each row, with 0 for a missing value.
    open_mask, task_mask : bool arrays of shape (row_count,)
        The rows with an unfinished state, and the rows that are tasks.
    """
    table = inference.table
    options = inference.options
    file_count = len(table.source_files)
    key_column = table.get_option_column(options, "id")
    if key_column is None:
        if file_count > 1 and inference.origins["id"] == ORIGIN_OPTION:
            inference.set_inferred_option("repeats", "separate", "--id none")
        elif file_count > 1 and not options.repeats:
            _check_file_overlap(inference, task_mask)
        if not (inference.explicit_options.id or options.repeats or options.task):
            _check_undeclared_key(inference, pairs, task_mask & ~find_cross_file_duplicates(table))
        return
    if options.repeats not in (None, "copies"):
        return
    duplicate_mask = key_column.find_duplicate_rows(task_mask)
    if not duplicate_mask.any():
        inference.set_inferred_option("repeats", "copies", "the key is unique")
        return

    # Codes and flags are offset by 1, because `_detect_group_variation` ignores zeros.
    name_codes = [
        column.codes + 1.0 for column in table.find_columns_by_header(KNOWN_HEADERS["name"])
    ]
    actual_varies, estimate_varies, state_varies, *name_variations = _detect_group_variation(
        key_column, duplicate_mask, *pairs.T, open_mask + 1.0, *name_codes
    )
    key_file_codes = (
        key_column.codes[duplicate_mask] * file_count + table.file_indices[duplicate_mask]
    )
    is_unique_per_file = not pd.Series(key_file_codes).duplicated().any()
    # A tracker's keys are stable across files. A spreadsheet's keys can be plain row numbers.
    has_stable_keys = inference.is_tracker_export or not np.any([estimate_varies, *name_variations])
    can_infer_repeats = not options.repeats and not is_unique_per_file
    # Rows with equal amounts can be distinct time log entries, if the actual has a header such as
    # "hours logged" or their dates differ.
    date_codes = [
        column.codes + 1.0 for column in table.find_columns_by_header_stem(KNOWN_HEADERS["dated"])
    ]
    is_time_log = HEADER_KEYWORDS["logged"].has_match_in(str(options.actual)) or np.any(
        _detect_group_variation(key_column, duplicate_mask, *date_codes)
    )
    are_identical = not np.any([actual_varies, estimate_varies, state_varies]) and (
        inference.explicit_options.id or not is_time_log
    )
    are_copies = has_stable_keys if is_unique_per_file else are_identical
    min_varying_key_count = 1 if options.model else 3
    if are_copies:
        inference.set_inferred_option("repeats", "copies", "rows with one key are the same task")
    elif (
        can_infer_repeats
        and inference.origins["id"] != ORIGIN_HEADER
        and not estimate_varies.any()
        and actual_varies.mean() >= 0.5
    ):
        inference.set_option("repeats", "log", "each key has one estimate and several times")
    elif (
        can_infer_repeats
        and not actual_varies.any()
        and estimate_varies.sum() >= min_varying_key_count
    ):
        inference.set_option(
            "repeats", "predictions", "each key has one actual and several predictions"
        )
    else:
        varies_by_key = actual_varies | estimate_varies | state_varies
        _report_duplicate_keys(inference, key_column, duplicate_mask, varies_by_key)
