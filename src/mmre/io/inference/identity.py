"""Infer the columns that identify, group and date a task: `id`, `names`, `group` and `date`."""

import numpy as np

from mmre.data import BLANK_LABEL, NO_COLUMN
from mmre.errors import format_cli_options
from mmre.io.inference.state import ORIGIN_UNRESOLVED, InferenceState
from mmre.io.parsing.column import BoolArray
from mmre.io.parsing.dates import infer_date_order, is_date_column
from mmre.io.parsing.vocabulary import KNOWN_HEADERS
from mmre.statistics import MIN_CLUSTER_COUNT

# Above this ratio of distinct values to non-blank rows, a column names rows instead of groups.
_MAX_DISTINCT_VALUE_RATIO = 0.75


def infer_key_columns(inference: InferenceState) -> None:
    """Infer the `id` and `names` options from the column headers.

    The id column must contain identifiers such as 17 or APP-12, never task titles or people's
    names. If no header indicates a key or a name, `names` defaults to the first column.
    """
    table = inference.table
    amount_columns = table.get_amount_columns(inference.options)
    candidates = [
        column
        for column in table.find_columns_by_header([*KNOWN_HEADERS["key"], *KNOWN_HEADERS["name"]])
        if column not in amount_columns and not column.is_nested
    ]
    inference.set_inferred_columns(
        "id",
        [column for column in candidates if column.has_identifiers and not inference.options.task],
    )
    first_column = next(iter(table))
    if (
        not candidates
        and not inference.get_option_columns("id")
        and first_column not in amount_columns
        and not first_column.is_nested
    ):
        inference.set_inferred_option("names", first_column.name, "the first column")
    else:
        inference.set_inferred_columns("names", inference.get_option_columns("id") + candidates)


def infer_group_column(inference: InferenceState, history_mask: BoolArray) -> None:
    """Infer the `group` option from a team or project column.

    The column needs `MIN_CLUSTER_COUNT` distinct values in the rows of `history_mask`. If every
    candidate has fewer, the first one is appended to the `by` option instead.
    """
    if inference.options.repeats == "predictions" and inference.get_option_columns("id"):
        inference.set_inferred_option(
            "group", inference.options.id, "its rows are predictions of one project"
        )
        return
    candidates = []
    if not inference.options.group:
        candidates = inference.table.find_columns_by_header(
            [*KNOWN_HEADERS["group"], *inference.tracker.group]
        )
    distinct_counts = {}
    for column in candidates:
        labels = column.to_categorical(history_mask)
        distinct_count = len(set(labels.cat.categories) - {BLANK_LABEL})
        if (
            1
            < distinct_count
            <= _MAX_DISTINCT_VALUE_RATIO * np.count_nonzero(labels != BLANK_LABEL)
        ):
            distinct_counts[column] = distinct_count
    group_columns = [
        column for column, count in distinct_counts.items() if count >= MIN_CLUSTER_COUNT
    ]
    if distinct_counts and not group_columns and NO_COLUMN not in inference.options.by:
        breakdown_column = next(iter(distinct_counts))
        inference.append_option_values(
            "by", [breakdown_column.name], "it has too few values to be the group"
        )
    inference.set_inferred_columns("group", group_columns)


def infer_date_column(inference: InferenceState, history_mask: BoolArray) -> None:
    """Infer the `date` option, preferring a completion date to any other end date.

    The column must be filled in over half of the rows in `history_mask`. An ambiguous day and month
    order is reported if the column is explicit. Otherwise the column is dropped, with a note.
    """
    candidates = []
    if not inference.options.date:
        candidates = inference.table.find_columns_by_header_stem(
            [*KNOWN_HEADERS["closed"], *KNOWN_HEADERS["dated"]]
        )
    date_columns = [
        column
        for column in candidates
        if is_date_column(column, allow_numeric_dates=True)
        and (column.blank_mask & history_mask).sum() * 2 < history_mask.sum()
    ]
    inference.set_inferred_columns("date", date_columns)
    for column in inference.get_option_columns("date"):
        ambiguity = infer_date_order(inference, column)
        if ambiguity and inference.explicit_options.date:
            inference.ambiguities.append(ambiguity)
        elif ambiguity:
            inference.set_option("date", NO_COLUMN, ORIGIN_UNRESOLVED)
            options_text = " or ".join(map(format_cli_options, ambiguity.resolutions.values()))
            inference.notes.append(f"No dates are used. {ambiguity.message} {options_text}".strip())
