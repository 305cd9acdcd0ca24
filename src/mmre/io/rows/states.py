"""Classify each task as finished, open or cancelled, according to the read options."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmre.data import BLANK_LABEL, ReadOptions
from mmre.io.parsing.column import BoolArray, IndexArray, TableColumn, normalize_text
from mmre.io.parsing.dates import is_date_column, parse_date_column
from mmre.io.parsing.vocabulary import KNOWN_HEADERS, MISSING_VALUE_TOKENS, STATE_TERMS
from mmre.io.table import SourceTable

# In the `finished` option, this matches every state that no option lists.
WILDCARD_STATE = "*"
PAST_DATE_STATE = "(date)"
FUTURE_DATE_STATE = "(future date)"


def parse_state_column(column: TableColumn, options: ReadOptions) -> pd.Categorical:
    """Return each row's state, in the form in which the state options list it.

    Parameters
    ----------
    column : TableColumn
        A status or resolution column.
    options : ReadOptions
        Provides the date format.

    Returns
    -------
    Categorical of length row_count
        The normalized cell text, with `BLANK_LABEL` for a missing value. A date becomes
        `PAST_DATE_STATE` or `FUTURE_DATE_STATE`. Under a header such as "Cancelled", a true value
        becomes the header and any other value becomes `BLANK_LABEL`.
    """
    if is_date_column(column, allow_numeric_dates=True):
        is_future = (parse_date_column(column, options) > pd.Timestamp.now()).to_numpy()
        has_date = (
            ~column.blank_mask
            if column.cells.dtype.kind == "M"
            else column.text.str.contains("[1-9]")
        )
        codes = np.asarray(has_date, dtype=np.int8) + is_future
        return pd.Categorical.from_codes(
            codes, pd.Index([BLANK_LABEL, PAST_DATE_STATE, FUTURE_DATE_STATE])
        )
    labels = [
        BLANK_LABEL if cell.lower() in MISSING_VALUE_TOKENS else normalize_text(cell)
        for cell in column.unique_values.tolist()
    ]
    if column.header_stem in KNOWN_HEADERS["cancelled"]:
        labels = [column.header if label in STATE_TERMS["yes"] else BLANK_LABEL for label in labels]
    return pd.Categorical(pd.array(labels, "str")).take(column.codes)


def match_states(states: pd.Categorical, listed_states: Iterable[str]) -> BoolArray:
    """Return the mask of the `states` that are in `listed_states`, ignoring case and spacing."""
    normalized_states = [normalize_text(state).casefold() for state in listed_states]
    return states.categories.str.casefold().isin(normalized_states)[states.codes]


@dataclass(frozen=True)
class TaskStates:
    """Each row's state. A task in neither `open_mask` nor `cancelled_mask` is finished."""

    open_mask: BoolArray
    cancelled_mask: BoolArray
    # The rows whose status no option lists. They count as open.
    unknown_mask: BoolArray
    # None if the state depends only on whether a task has an actual, or if all are finished.
    status_column: TableColumn | None
    # The states in the status column and each resolution column, by column name.
    states_by_column: dict[str, pd.Categorical]
    # For each row, the index in `states_by_column` of the column that determined its state.
    state_column_indices: IndexArray


def parse_task_states(table: SourceTable, options: ReadOptions) -> TaskStates:
    """Classify each row by its status column, and then by its resolution columns.

    Parameters
    ----------
    table : SourceTable
        The table of tasks.
    options : ReadOptions
        Provides `status`, `resolution`, `finished`, `unfinished` and `cancelled`.

    Returns
    -------
    TaskStates
        Without a status column, `open_mask` is all false.
    """
    open_mask = np.zeros(len(table), dtype=bool)
    cancelled_mask = np.zeros(len(table), dtype=bool)
    unknown_mask = np.zeros(len(table), dtype=bool)
    state_column_indices = np.zeros(len(table), dtype=np.int8)
    states_by_column = {}
    status_column = table.get_option_column(options, "status")
    if status_column:
        states = parse_state_column(status_column, options)
        states_by_column[status_column.name] = states
        cancelled_mask = match_states(states, options.cancelled)
        if WILDCARD_STATE not in options.finished:
            listed_states = options.finished + options.unfinished + options.cancelled
            unknown_mask = ~match_states(states, listed_states)
        open_mask = match_states(states, options.unfinished) | unknown_mask
    for column in table.get_option_columns(options, "resolution"):
        states = states_by_column.setdefault(column.name, parse_state_column(column, options))
        # A reopened task can keep its old resolution, so only a "Cancelled" column overrides an
        # open status.
        applicable_mask = ~open_mask | (column.header_stem in KNOWN_HEADERS["cancelled"])
        newly_cancelled_mask = (
            match_states(states, options.cancelled) & applicable_mask & ~cancelled_mask
        )
        state_column_indices[newly_cancelled_mask] = list(states_by_column).index(column.name)
        cancelled_mask = cancelled_mask | newly_cancelled_mask
    return TaskStates(
        open_mask=open_mask & ~cancelled_mask,
        cancelled_mask=cancelled_mask,
        unknown_mask=unknown_mask,
        status_column=status_column,
        states_by_column=states_by_column,
        state_column_indices=state_column_indices,
    )
