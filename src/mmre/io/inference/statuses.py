"""Infer the status and resolution columns, and classify each task state found in them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from mmre.data import BLANK_LABEL, NO_COLUMN, STATE_OPTION_NAMES, ReadOptions
from mmre.io.inference.state import ORIGIN_UNRESOLVED, InferenceState
from mmre.io.parsing.column import BoolArray, NumericArray, TableColumn
from mmre.io.parsing.dates import is_date_column
from mmre.io.parsing.vocabulary import (
    HEADER_KEYWORDS,
    KNOWN_HEADERS,
    STATE_TERMS,
    UNIT_BY_ALIAS,
    format_truncated_list,
    split_name_tokens,
)
from mmre.io.rows.conditions import parse_where_conditions
from mmre.io.rows.states import (
    FUTURE_DATE_STATE,
    PAST_DATE_STATE,
    TaskStates,
    match_states,
    parse_state_column,
)

FINISHED_OPTION, UNFINISHED_OPTION, CANCELLED_OPTION = STATE_OPTION_NAMES
# The name of the derived column that contains each row's section heading.
HEADINGS_COLUMN_NAME = "headings"
# At most this many distinct values of a column are examined: a status column has fewer.
_MAX_STATE_COUNT = 120
# Tasks appear unfinished if their median actual/estimate ratio is below this fraction of the
# other tasks' median.
_UNFINISHED_RATIO_THRESHOLD = 2 / 3


def classify_task_state(state: str) -> str | None:
    """Return the option that should list `state`, or None if its keywords are inconclusive.

    >>> states = ("3 - Done", "Closed - Won't Fix", "In QA", "Dev done")
    >>> [classify_task_state(state) for state in states]
    ['finished', 'cancelled', 'unfinished', None]
    """
    tokens = [token for token in split_name_tokens(state[:80]) if not token.isdigit()]
    text = " ".join(tokens)
    if not tokens or state.endswith("?"):
        return None
    if STATE_TERMS["cancelled"].has_match_in(text):
        return CANCELLED_OPTION
    qualifier = " ".join(token for token in tokens if token not in STATE_TERMS["finished"])
    has_finished_token = qualifier != text
    if text in STATE_TERMS["finished"] or (
        has_finished_token and (not qualifier or qualifier in STATE_TERMS["neutral"])
    ):
        return FINISHED_OPTION
    has_open_term = (
        text in STATE_TERMS["open"]
        or STATE_TERMS["open"].has_match_in(text)
        or STATE_TERMS["under_way"].has_match_in(text)
    )
    if has_open_term and tokens[0] not in STATE_TERMS["finished"]:
        return UNFINISHED_OPTION
    return None


def _is_remaining_time_column(column: TableColumn) -> bool:
    """Return whether the header, without its unit, denotes the remaining time of a task."""
    tokens = [token for token in split_name_tokens(column.header) if token not in UNIT_BY_ALIAS]
    return " ".join(tokens) in KNOWN_HEADERS["remaining"]


def _classify_column_states(column: TableColumn, states: Iterable[str]) -> dict[str, str | None]:
    """Map each of `states` to the option that should list it, or to None if that is unknown.

    Besides keywords, this interprets dates, remaining times, percentages and boolean flags,
    depending on the header and cells of `column`.
    """
    if is_date_column(column, allow_numeric_dates=True):
        return {
            PAST_DATE_STATE: FINISHED_OPTION,
            FUTURE_DATE_STATE: FINISHED_OPTION,
            BLANK_LABEL: UNFINISHED_OPTION,
        }
    option_by_state = {state: classify_task_state(state) for state in states}
    labels = list(option_by_state)
    number_texts = pd.Series(labels, index=labels, dtype="str").str.rstrip("%h \u00a0")
    numbers = pd.to_numeric(number_texts.str.replace(",", "."), errors="coerce").dropna()
    has_percent_sign = "%" in "".join(labels)
    if _is_remaining_time_column(column):
        finished_flags = numbers <= 0
    elif (
        has_percent_sign
        or column.header in KNOWN_HEADERS["percent"]
        or column.header in KNOWN_HEADERS["progress"]
    ):
        # A spreadsheet stores 125% as 1.25.
        completion_value = 100 if has_percent_sign or numbers.max() >= 10 else 1
        finished_flags = numbers >= completion_value
    else:
        boolean_by_state = {
            state: state in STATE_TERMS["yes"]
            for state in labels
            if state in STATE_TERMS["yes"] or state in STATE_TERMS["no"]
        }
        header_option = classify_task_state(column.header_stem)
        is_boolean = header_option or option_by_state.keys() <= {*boolean_by_state, BLANK_LABEL}
        flags = boolean_by_state | {BLANK_LABEL: False} if is_boolean else {}
        finished_flags = pd.Series(flags, dtype=bool)
        if header_option == UNFINISHED_OPTION:
            finished_flags = ~finished_flags
    return option_by_state | {
        state: FINISHED_OPTION if is_finished else UNFINISHED_OPTION
        for state, is_finished in finished_flags.items()
    }


def _has_finished_state(column: TableColumn) -> bool:
    """Return whether any sampled value of `column` is classified as finished."""
    states = column.sample.unique()[:_MAX_STATE_COUNT]
    return FINISHED_OPTION in _classify_column_states(column, states).values()


def _is_address_column(column: TableColumn) -> bool:
    """Return whether a column with a header such as "State" contains geographic regions."""
    cells = column.sample.unique()[:_MAX_STATE_COUNT]
    has_region = any(cell in STATE_TERMS["places"] for cell in cells)
    return has_region and not _has_finished_state(column)


def add_headings_column(inference: InferenceState, pairs: NumericArray) -> None:
    """Add a column of section headings to `inference.table`, if its sections are named by state.

    A heading is a row that has no amounts in `pairs` and whose only text is a state, such as
    "Done". The new column, `HEADINGS_COLUMN_NAME`, forward-fills each heading to the next one.
    """
    table = inference.table
    no_amount_mask = table.non_empty_mask & ~pairs.any(axis=1)
    column_texts = [
        column.select_rows(no_amount_mask).text
        for column in table
        if no_amount_mask.any() and not column.is_nested
    ]
    if column_texts:
        row_texts = sum(column_texts[1:], column_texts[0])
    else:
        row_texts = pd.Series([], dtype="str")
    headings = [
        text
        for text in row_texts.unique()
        if text in STATE_TERMS["finished"] or text in STATE_TERMS["open"]
    ]
    needs_column = headings or inference.options.status == HEADINGS_COLUMN_NAME
    if needs_column and HEADINGS_COLUMN_NAME not in table.columns:
        states = row_texts[row_texts.isin(headings)].reindex(table.index).ffill()
        column = TableColumn(HEADINGS_COLUMN_NAME, "", states.where(table.non_empty_mask, ""))
        inference.table = replace(table, columns={**table.columns, HEADINGS_COLUMN_NAME: column})


def _infer_state_columns(inference: InferenceState) -> None:
    """Infer the `status` and `resolution` options.

    The candidates for `status` are ordered by header. One that --where or --finished refers to is
    preferred, and then the first that has a finished state. If none qualifies, `status` is set to
    the actual column, which means that a task with no actual is open.
    """
    table = inference.table
    options = inference.options
    tracker = inference.tracker
    closed_columns = table.find_columns_by_header_stem(KNOWN_HEADERS["closed"])
    status_columns = [
        column
        for column in table.find_columns_by_header(KNOWN_HEADERS["status"])
        if not _is_address_column(column)
    ]
    candidates = table.find_columns_by_header(KNOWN_HEADERS["category"])
    if tracker.dated_when_done:
        candidates += closed_columns
    candidates += status_columns
    candidates += table.find_columns_by_header([*KNOWN_HEADERS["done"], *KNOWN_HEADERS["percent"]])
    # In research data sets, these headers often have a meaning unrelated to the task's state.
    if tracker.name or not inference.checksum_verified:
        candidates += closed_columns
        candidates += table.find_columns_by_header(
            [*KNOWN_HEADERS["resolution"], *KNOWN_HEADERS["last_resort"]]
        )
    candidates = [
        column for column in candidates if column not in table.get_amount_columns(options)
    ]
    filtered_columns = [
        condition.column
        for condition in parse_where_conditions(table, options)
        if condition.operator == "="
    ]
    finished_states = {state.casefold() for state in options.finished}
    matches = [
        column
        for column in candidates
        if (column in filtered_columns and column in status_columns)
        or finished_states & set(column.sample.str.casefold())
    ]
    matches += [column for column in candidates if _has_finished_state(column)]
    matches += [
        column
        for column in status_columns + table.find_columns_by_header(KNOWN_HEADERS["done"])
        if column.is_nested or len(column.sample)
    ]
    if matches:
        inference.set_inferred_columns("status", matches)
    else:
        # A candidate can have finished states in a later export, so then the value is not saved.
        origin = (
            ORIGIN_UNRESOLVED if candidates else "no such title, so a task with no time is open"
        )
        inference.set_inferred_option("status", options.actual, origin)

    resolution_headers = [*KNOWN_HEADERS["resolution"], *tracker.reason]
    resolution_columns = [
        column
        for column in table.find_columns_by_header(resolution_headers) + status_columns
        if any(map(classify_task_state, column.sample.unique())) or not len(column.sample)
    ]
    resolution_columns += table.find_columns_by_header_stem(KNOWN_HEADERS["cancelled"])
    resolution_columns = [
        column
        for column in resolution_columns
        if column not in filtered_columns + inference.get_option_columns("status")
    ]
    if inference.options.status == NO_COLUMN:
        resolution_columns = []
    inference.set_inferred_columns("resolution", resolution_columns)


def _filter_unlisted_states(options: ReadOptions, states: Iterable[str]) -> list[str]:
    """Return the distinct `states` that no state option lists, ignoring case."""
    listed_states = {
        state.casefold()
        for option_name in STATE_OPTION_NAMES
        for state in getattr(options, option_name)
    }
    unlisted_states = {
        state.casefold(): state for state in states if state.casefold() not in listed_states
    }
    return list(unlisted_states.values())


def infer_task_states(inference: InferenceState, is_backlog: bool) -> None:
    """Infer the status and resolution columns, and list their states in the state options.

    Parameters
    ----------
    inference : InferenceState
        Its `status`, `resolution`, `finished`, `unfinished` and `cancelled` options are updated.
        A state that is already listed keeps its classification.
    is_backlog : bool
        Whether the table lists open tasks. If so, a future completion date means unfinished.
    """

    def append_states(
        option_name: str, states: Iterable[str], origin: str = "the states' words"
    ) -> None:
        unlisted_states = _filter_unlisted_states(inference.options, states)
        inference.append_option_values(option_name, unlisted_states, origin)

    _infer_state_columns(inference)
    tracker = inference.tracker
    for status_column in inference.get_option_columns("status"):
        states = parse_state_column(status_column, inference.options).categories
        for condition in parse_where_conditions(inference.table, inference.options):
            if (
                condition.column is status_column
                and condition.operator == "="
                and PAST_DATE_STATE not in states
            ):
                append_states(FINISHED_OPTION, condition.values, "--where")
        cancelled_states = [state for state in states if state.title() in tracker.cancelled]
        append_states(CANCELLED_OPTION, cancelled_states, tracker.origin)
        option_by_state = _classify_column_states(status_column, states)
        if is_backlog:
            option_by_state[FUTURE_DATE_STATE] = UNFINISHED_OPTION
        for option_name in STATE_OPTION_NAMES:
            append_states(
                option_name, [state for state in states if option_by_state[state] == option_name]
            )
    for column in inference.get_option_columns("resolution"):
        has_status_header = column.header in KNOWN_HEADERS["status"]
        for state in parse_state_column(column, inference.options).categories:
            is_deferred = not has_status_header and STATE_TERMS["put_off"].has_match_in(state)
            if is_deferred or classify_task_state(state) == CANCELLED_OPTION:
                append_states(CANCELLED_OPTION, [state])


def _are_likely_unfinished(
    pairs: NumericArray, row_mask: BoolArray, reference_mask: BoolArray
) -> bool:
    """Return whether `row_mask` has a much lower median actual/estimate than `reference_mask`.

    The result is also true if either median is undefined.
    """
    ratios = pd.Series(pairs[:, 0]) / pd.Series(pairs[:, 1]).replace(0, np.nan)
    reference_median = ratios[reference_mask & (pairs[:, 0] > 0)].median()
    return not ratios[row_mask].median() >= _UNFINISHED_RATIO_THRESHOLD * reference_median


def check_unknown_states(
    inference: InferenceState, task_states: TaskStates, pairs: NumericArray, task_mask: BoolArray
) -> None:
    """Report the states that no option lists and that no keyword classifies.

    An unlisted status counts as open, so it is not reported if its tasks appear unfinished. An
    unlisted resolution is reported if a finished task has it. A future completion date is reported
    if its tasks appear unfinished.

    Parameters
    ----------
    inference : InferenceState
        Receives at most one ambiguity per column.
    task_states : TaskStates
        The states under the current options.
    pairs : float array of shape (row_count, 2)
        The actual and the estimate of each row, with 0 for a missing value.
    task_mask : bool array of shape (row_count,)
        The rows that are used or open.
    """
    finished_mask = task_mask & ~task_states.open_mask
    filtered_column_names = [
        condition.column.name
        for condition in parse_where_conditions(inference.table, inference.options)
        if condition.operator == "="
    ]
    for column_name, states in task_states.states_by_column.items():
        is_status = task_states.status_column is inference.table[column_name]
        unknown_states = []
        if column_name not in filtered_column_names:
            unknown_states = [
                state
                for state in _filter_unlisted_states(inference.options, states.categories)
                if not classify_task_state(state)
            ]
        ambiguous_states = []
        for state in unknown_states[:_MAX_STATE_COUNT]:
            state_mask = task_mask & (states == state)
            if is_status and state_mask.any():
                is_likely_open = finished_mask.any() and _are_likely_unfinished(
                    pairs, state_mask, finished_mask
                )
                if not is_likely_open or state in STATE_TERMS["neutral"]:
                    ambiguous_states.append(state)
            elif (
                column_name in KNOWN_HEADERS["resolution"]
                and state != BLANK_LABEL
                and (state_mask & finished_mask).any()
            ):
                ambiguous_states.append(state)
        future_mask = finished_mask & (states == FUTURE_DATE_STATE)
        if (
            future_mask.any()
            and _filter_unlisted_states(inference.explicit_options, [FUTURE_DATE_STATE])
            and _are_likely_unfinished(pairs, future_mask, finished_mask & ~future_mask)
        ):
            ambiguous_states.append(FUTURE_DATE_STATE)
        if ambiguous_states:
            option_names = STATE_OPTION_NAMES if is_status else (FINISHED_OPTION, CANCELLED_OPTION)
            resolutions = {
                f"If {state!r} means {option_name}": {option_name: state}
                for state in ambiguous_states[:12]
                for option_name in option_names
            }
            column_option = "status" if is_status else "resolution"
            resolutions["To ignore the column"] = {column_option: NO_COLUMN}
            ambiguous_mask = task_mask & match_states(states, ambiguous_states)
            rows_text = inference.table.describe_rows(ambiguous_mask)
            states_text = format_truncated_list(ambiguous_states, 12)
            inference.report_ambiguity(
                f"Which values of column {column_name!r} mean that a task is finished? "
                f"It has {states_text} in {rows_text}.",
                resolutions,
            )


def _is_effort_ratio_column(column: TableColumn, pairs: NumericArray, row_mask: BoolArray) -> bool:
    """Return whether a percentage column equals actual/estimate within 2% in `row_mask`."""
    percentages = pd.to_numeric(column.text[row_mask].str.rstrip("% "), errors="coerce").to_numpy()
    actual, estimate = pairs[row_mask].T
    return any(
        np.allclose(percentages * scale * estimate, actual, rtol=0.02) for scale in (1, 0.01)
    )


def _check_comment_column(
    inference: InferenceState, column: TableColumn, pairs: NumericArray, used_mask: BoolArray
) -> None:
    """Report used rows with a comment such as "still in progress", if they appear unfinished."""
    comments = column.sample.unique()[:_MAX_STATE_COUNT]
    open_comments = list(filter(STATE_TERMS["open"].has_match_in, comments))
    if not open_comments:
        return
    suspect_mask = used_mask & column.text.isin(open_comments).to_numpy()
    reference_mask = used_mask & ~suspect_mask
    if (
        suspect_mask.any()
        and reference_mask.any()
        and _are_likely_unfinished(pairs, suspect_mask, reference_mask)
    ):
        inference.report_ambiguous_rows(
            suspect_mask,
            f"Is the work still open in {{rows}}? Column {column.name!r} indicates that it is.",
            {"If so, to exclude it": "skip_row", "If not": "task_row"},
        )


def check_status_column(
    inference: InferenceState, task_states: TaskStates, pairs: NumericArray, used_mask: BoolArray
) -> None:
    """Report an ambiguity if the inferred `status` option may misclassify tasks.

    Without a status column, another column is reported if it marks used rows as open, and either
    has explicit states such as "Done" and "To Do" or those rows appear unfinished. A percentage
    status column is reported if it only equals actual/estimate.

    Parameters
    ----------
    inference : InferenceState
        Receives the ambiguities.
    task_states : TaskStates
        The states under the current options.
    pairs : float array of shape (row_count, 2)
        The actual and the estimate of each row, with 0 for a missing value.
    used_mask : bool array of shape (row_count,)
        The rows that would be scored.
    """
    resolutions = {}
    suspect_mask = task_states.open_mask & pairs.all(axis=1)
    status_column = task_states.status_column
    if (
        status_column
        and status_column.header in KNOWN_HEADERS["percent"]
        and suspect_mask.any()
        and _is_effort_ratio_column(status_column, pairs, suspect_mask)
    ):
        resolutions[f"If {status_column.name!r} is the status"] = {"status": status_column.name}
    candidates = [] if status_column else list(inference.table)
    for column in candidates:
        if HEADER_KEYWORDS["remarks"].has_match_in(column.header):
            _check_comment_column(inference, column, pairs, used_mask)
            continue
        has_progress_header = (
            column.header_stem in KNOWN_HEADERS["progress"]
            or column.header_stem in KNOWN_HEADERS["dated"]
            or _is_remaining_time_column(column)
            or bool(classify_task_state(column.header_stem))
        )
        frequent_values = (
            column.sample.value_counts().index[:_MAX_STATE_COUNT]
            if column.has_non_numeric_text
            else []
        )
        has_open_state = any(value in STATE_TERMS["open"] for value in frequent_values)
        is_mode_finished = any(
            classify_task_state(value) == FINISHED_OPTION for value in frequent_values[:1]
        )
        has_other_subject = HEADER_KEYWORDS["other_subject"].has_match_in(column.header)
        if has_other_subject and not _is_remaining_time_column(column):
            continue
        if not (has_progress_header or has_open_state or is_mode_finished):
            continue
        states = parse_state_column(column, inference.options)
        classified_states = _classify_column_states(column, states.categories).items()
        finished_mask = match_states(
            states, [state for state, option in classified_states if option == FINISHED_OPTION]
        )
        unfinished_mask = match_states(
            states, [state for state, option in classified_states if option == UNFINISHED_OPTION]
        )
        open_mask = used_mask & (~finished_mask if is_mode_finished else unfinished_mask)
        reference_mask = used_mask & ~open_mask
        has_explicit_states = has_open_state and (
            finished_mask.any() or column.name == HEADINGS_COLUMN_NAME
        )
        is_informative = reference_mask.any() or column.header in KNOWN_HEADERS["progress"]
        if (
            open_mask.any()
            and is_informative
            and (has_explicit_states or _are_likely_unfinished(pairs, open_mask, reference_mask))
        ):
            resolutions[f"If {column.name!r} is the status"] = {"status": column.name}
            suspect_mask |= open_mask
    if resolutions:
        resolutions["If every task is finished"] = {"status": NO_COLUMN}
        rows_text = inference.table.describe_rows(suspect_mask)
        inference.report_ambiguity(f"Is the work still open in {rows_text}?", resolutions)
