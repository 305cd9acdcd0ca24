"""Infer which columns contain the actual effort, the estimates and the sizes."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from mmre.data import NO_COLUMN
from mmre.errors import InputError, format_option_flag
from mmre.io.inference.state import ORIGIN_HEADER, ORIGIN_UNRESOLVED, InferenceState
from mmre.io.parsing.column import COLUMN_SAMPLE_SIZE, TableColumn, match_pattern
from mmre.io.parsing.dates import is_date_column
from mmre.io.parsing.vocabulary import (
    HEADER_KEYWORDS,
    KNOWN_HEADERS,
    NO_TRACKER,
    TRACKER_LAYOUTS,
    UNIT_BY_ALIAS,
    TrackerLayout,
    format_truncated_list,
    split_name_tokens,
)
from mmre.io.table import SourceTable

_ROLE_DESCRIPTIONS = {"actual": "the actual effort", "estimate": "an estimate", "size": "a size"}


def _strip_unit_tokens(header: str) -> tuple[str, ...]:
    """Return the tokens of `header` that do not name a unit."""
    return tuple(token for token in split_name_tokens(header) if token not in UNIT_BY_ALIAS)


def find_tracker_columns(table: SourceTable, headers: Sequence[str]) -> list[TableColumn]:
    """Return the columns that match one of a tracker's `headers`, with or without a unit."""
    expected_tokens = set(map(split_name_tokens, headers))
    columns_with_unit = [
        column for column in table if _strip_unit_tokens(column.header) in expected_tokens
    ]
    return list(dict.fromkeys(table.find_columns_by_header(headers) + columns_with_unit))


def detect_tracker(table: SourceTable) -> TrackerLayout:
    """Return the tracker layout that best matches the table's headers, or `NO_TRACKER`.

    A layout matches if the table has both of its effort columns, or has one of its `marks` columns
    together with one effort column or its size column.
    """

    def score_layout(tracker: TrackerLayout) -> tuple[bool, int, int]:
        """Return the sort key: whether the layout matches, its effort count and its mark count."""
        effort_count = sum(
            bool(find_tracker_columns(table, headers))
            for headers in (tracker.estimate, tracker.actual)
        )
        mark_count = len(table.find_columns_by_header(tracker.marks))
        is_partial_match = effort_count == 1 or bool(table.find_columns_by_header(tracker.size))
        is_match = effort_count == 2 or (is_partial_match and mark_count > 0)
        return is_match, effort_count, mark_count

    best_layout = max(TRACKER_LAYOUTS, key=score_layout)
    return best_layout if score_layout(best_layout)[0] else NO_TRACKER


def _count_positive_cells(column: TableColumn) -> int:
    """Return the number of cells in `column.sample` that contain an amount above zero."""
    return int(match_pattern(column.sample, r"^(?:\W{0,2}|pt)[0-9.,: hmdw]*[1-9]").sum())


def _has_only_keywords(column: TableColumn, *categories: str) -> bool:
    """Return whether every header token is a unit, effort or filler word, or in `categories`."""
    term_sets = [HEADER_KEYWORDS[category] for category in ("effort", "filler", *categories)]
    return all(
        token in UNIT_BY_ALIAS or any(token in terms for terms in term_sets)
        for token in split_name_tokens(column.header)
    )


def _has_effort_header(column: TableColumn) -> bool:
    """Return whether the header has an effort keyword, or a unit of minutes, hours or days."""
    units = {UNIT_BY_ALIAS.get(token) for token in split_name_tokens(column.header)}
    return HEADER_KEYWORDS["effort"].has_match_in(column.header) or bool(
        units & {"minutes", "hours", "days"}
    )


def _get_quantity_keywords(column: TableColumn) -> set[str]:
    """Return the header tokens that name a quantity other than effort.

    The set is empty for an effort header: "Staff hours" measures effort, not staff.
    """
    if _has_effort_header(column):
        return set()
    return set(split_name_tokens(column.header)) & set(HEADER_KEYWORDS["quantity"])


def _find_keyword_columns(table: SourceTable, category: str, excluded: str) -> list[TableColumn]:
    """Return the amount columns whose header has a keyword of `category` and none of `excluded`.

    Columns with positive values are preferred, and then those without a "secondary" keyword.
    """
    candidates = [
        column
        for column in table
        if HEADER_KEYWORDS[category].has_match_in(column.header)
        and not HEADER_KEYWORDS[excluded].has_match_in(column.header)
        and not HEADER_KEYWORDS["never"].has_match_in(column.header)
        and not is_date_column(column)
        and column.header not in KNOWN_HEADERS["size"]
        and column.header not in KNOWN_HEADERS["never"]
    ]
    candidates = list(filter(_count_positive_cells, candidates)) or candidates
    primary_columns = [
        column
        for column in candidates
        if not HEADER_KEYWORDS["secondary"].has_match_in(column.header)
    ]
    return primary_columns or candidates


def find_estimate_columns(
    table: SourceTable, tracker: TrackerLayout, actual_column: TableColumn | None
) -> list[TableColumn]:
    """Return the columns whose headers most specifically indicate an estimate.

    Parameters
    ----------
    table : SourceTable
        The table to search.
    tracker : TrackerLayout
        Its estimate headers take precedence over keyword matches.
    actual_column : TableColumn or None
        If given, a header that names a different quantity than this column's does not match.

    Returns
    -------
    list of TableColumn
        The matches of the first rule that has any, or an empty list.
    """
    candidates = [
        column
        for column in _find_keyword_columns(table, "estimate", excluded="actual")
        if not actual_column
        or _get_quantity_keywords(column) <= _get_quantity_keywords(actual_column)
    ]
    noun_columns = [
        column
        for column in candidates
        if HEADER_KEYWORDS["estimate_noun"].has_match_in(column.header)
    ]
    model_columns = [
        column for column in candidates if HEADER_KEYWORDS["model"].has_match_in(column.header)
    ]
    unqualified_columns = [
        column
        for column in candidates
        if _has_only_keywords(column, "estimate") and column not in model_columns
    ]
    quantity_columns = [
        column
        for column in candidates
        if column in noun_columns
        or _has_effort_header(column)
        or _get_quantity_keywords(column)
        or "(" in column.header
    ]
    unqualified_noun_columns = [column for column in unqualified_columns if column in noun_columns]
    return (
        find_tracker_columns(table, tracker.estimate)
        or unqualified_noun_columns
        or unqualified_columns
        or model_columns
        or quantity_columns
    )


def find_actual_columns(table: SourceTable, tracker: TrackerLayout) -> list[TableColumn]:
    """Return the columns whose headers most specifically indicate the actual effort.

    Parameters
    ----------
    table : SourceTable
        The table to search.
    tracker : TrackerLayout
        Its actual headers take precedence over keyword matches.

    Returns
    -------
    list of TableColumn
        The matches of the first rule that has any, or an empty list.
    """
    keyword_columns = _find_keyword_columns(table, "actual", excluded="estimate")
    unqualified_columns = [
        column
        for column in keyword_columns
        if _has_only_keywords(column, "actual") and not _get_quantity_keywords(column)
    ]

    # A generic header such as "Effort" or "Hours" can denote either an estimate or an actual.
    generic_columns = [
        column for column in table if _has_only_keywords(column) and _has_effort_header(column)
    ]
    generic_columns += _find_keyword_columns(table, "effort", excluded="estimate")
    generic_columns = [
        column
        for column in dict.fromkeys(generic_columns)
        if column not in table.find_columns_by_header(tracker.size)
    ]
    effort_columns = list(
        dict.fromkeys([*filter(_has_effort_header, keyword_columns), *generic_columns])
    )
    exact_effort_columns = []
    if effort_columns == generic_columns and not table.find_columns_by_header(["total effort"]):
        exact_effort_columns = [
            column
            for column in table.find_columns_by_header(["effort"])
            if column in effort_columns
        ]

    # A header such as "Actual cost" matches if an estimate names the same quantity.
    # A budget is an estimate of money.
    estimate_tokens = {
        token
        for column in _find_keyword_columns(table, "estimate", excluded="actual")
        for token in split_name_tokens(column.header)
    }
    allowed_tokens = {*estimate_tokens, *HEADER_KEYWORDS["actual"], *UNIT_BY_ALIAS}
    if "budget" in estimate_tokens:
        allowed_tokens.update(HEADER_KEYWORDS["money"])
    fallback_columns = [
        column
        for column in keyword_columns
        if allowed_tokens.issuperset(split_name_tokens(column.header))
    ]
    if not fallback_columns:
        fallback_columns = [
            column
            for column in keyword_columns
            if re.search(r"(?i)time|work|[(\[0-9]", column.header)
            and not _get_quantity_keywords(column)
        ]
    return (
        find_tracker_columns(table, tracker.actual)
        or table.find_columns_by_header(KNOWN_HEADERS["actual"])
        or unqualified_columns
        or exact_effort_columns
        or effort_columns
        or fallback_columns
    )


def _assign_column_role(
    inference: InferenceState,
    option_name: str,
    matches: list[TableColumn],
    weak_matches: list[TableColumn],
) -> None:
    """Set the `actual`, `estimate` or `size` option to its only match, or report an ambiguity.

    Several estimate columns are accepted if every header names a model. If `matches` is empty, the
    ambiguity offers `weak_matches`.
    """
    table = inference.table
    tracker = inference.tracker
    candidates = matches or weak_matches
    names = [column.name for column in candidates]
    if len(matches) == 1 or (
        option_name == "estimate"
        and matches
        and all(map(HEADER_KEYWORDS["model"].has_match_in, names))
    ):
        tracker_columns = find_tracker_columns(
            table, [*tracker.actual, *tracker.estimate, *tracker.size]
        )
        origin = tracker.origin if matches[0] in tracker_columns else ORIGIN_HEADER
        inference.set_option(option_name, names[0] if option_name == "actual" else names, origin)
    elif names:
        resolutions: dict[str, dict[str, Any]] = {
            f"If it is {name!r}": {option_name: name} for name in names
        }
        if (
            len(names) > 1
            and option_name != "size"
            and not any(map(_get_quantity_keywords, candidates))
        ):
            resolutions["If it is their sum"] = {option_name: "+".join(names)}
        if len(names) > 1 and option_name != "actual":
            resolutions["To use all of them"] = {option_name: names}
        role = _ROLE_DESCRIPTIONS[option_name]
        names_text = format_truncated_list(names)
        inference.report_blocking_ambiguity(
            f"Which column of {table.name} is {role}: {names_text}?", resolutions
        )
        inference.set_option(option_name, names[0], ORIGIN_UNRESOLVED)
    elif option_name == "actual" and table.find_columns_by_header(tracker.size):
        inference.report_blocking_ambiguity(
            f"In {tracker.name}, {tracker.size[0]!r} is a size estimate, not the actual effort. "
            f"Also export {tracker.actual[0]!r}, or set --actual to the column of time spent."
        )
    else:
        role = "the actual effort" if option_name == "actual" else "an estimate or a size"
        option_flags = "--actual" if option_name == "actual" else "--estimate or --size"
        columns_text = format_truncated_list(table.columns)
        inference.report_blocking_ambiguity(
            f"{table.name} has no column that looks like {role}. Set {option_flags}. "
            f"Its columns are {columns_text}."
        )


def _infer_estimate_or_size(inference: InferenceState) -> None:
    """Infer the `estimate` option, or the `size` option if there is no usable estimate column.

    A team that records sizes may leave the estimate column almost empty. So if a size is available,
    estimates with fewer than half as many positive cells as the actual are ignored.
    """
    table = inference.table
    options = inference.options
    actual_column = table.resolve_summed_columns(options.actual)[0] if options.actual else None
    assigned_columns = table.get_amount_columns(options)
    estimate_columns = []
    if not options.estimate:
        estimate_columns = [
            column
            for column in find_estimate_columns(table, inference.tracker, actual_column)
            if column not in assigned_columns
        ]
    size_columns = [
        column
        for column in table.find_columns_by_header(
            [*KNOWN_HEADERS["size"], *inference.tracker.size]
        )
        if column not in assigned_columns and _count_positive_cells(column)
    ]
    min_cell_count = _count_positive_cells(actual_column) / 2 if actual_column else 0
    is_estimate_optional = bool(options.size or options.task)
    are_estimates_sparse = all(
        _count_positive_cells(column) < min_cell_count for column in estimate_columns
    )
    if are_estimates_sparse and (
        is_estimate_optional
        or any(_count_positive_cells(column) >= min_cell_count for column in size_columns)
    ):
        estimate_columns = []
    if len(estimate_columns) == 1 or (
        not is_estimate_optional and (estimate_columns or not size_columns)
    ):
        weak_matches = [
            column
            for column in _find_keyword_columns(table, "estimate", excluded="actual")
            if column not in assigned_columns
        ]
        _assign_column_role(inference, "estimate", estimate_columns, weak_matches)
    else:
        inference.set_inferred_option(
            "estimate", NO_COLUMN, "no one title names an estimate that most rows have"
        )
        if not is_estimate_optional:
            _assign_column_role(inference, "size", size_columns, [])


def _normalize_column_names(inference: InferenceState) -> None:
    """Replace the column names in the amount options and `by` with the table's spelling."""
    for option_name in ("actual", "estimate", "size", "points", "model", "low", "high", "by"):
        value = getattr(inference.options, option_name)
        if not value:
            continue
        option_flag = format_option_flag(option_name)
        explicit_names = [value] if isinstance(value, str) else value
        names = [inference.table.resolve_amount_name(name, option_flag) for name in explicit_names]
        if len(set(names)) < len(names):
            names_text = format_truncated_list(names)
            raise InputError(f"{option_flag} names the same column twice: {names_text}.")
        normalized_value = names[0] if isinstance(value, str) else names
        inference.set_option(option_name, normalized_value, inference.origins[option_name])


def infer_column_roles(inference: InferenceState) -> None:
    """Infer the unset `actual`, `estimate`, `size` and `points` options from the column headers.

    Parameters
    ----------
    inference : InferenceState
        Updated in place. `options.actual` stays None if no column is a candidate.

    Raises
    ------
    InputError
        If an option names an unknown column or the same column twice, or if the actual column is
        also an estimate or a size.
    """
    table = inference.table
    _normalize_column_names(inference)
    if not inference.options.actual:
        assigned_columns = table.get_amount_columns(inference.options)
        matches = [
            column
            for column in find_actual_columns(table, inference.tracker)
            if column not in assigned_columns
        ]
        weak_matches = [
            column
            for column in _find_keyword_columns(table, "actual", excluded="estimate")
            if column not in assigned_columns
        ]
        _assign_column_role(inference, "actual", matches, weak_matches)
    if inference.options.estimate in ((), (NO_COLUMN,)):
        _infer_estimate_or_size(inference)
    points_columns = [
        column
        for column in table.find_columns_by_header(KNOWN_HEADERS["story_points"])
        if column not in table.get_amount_columns(inference.options)
        and _count_positive_cells(column)
    ]
    if len(points_columns) == 1:
        inference.set_inferred_option("points", points_columns[0].name, ORIGIN_HEADER)
    options = inference.options
    predictor_names = (*options.estimate, *options.size, options.points, options.low, options.high)
    if options.actual and options.actual in predictor_names:
        raise InputError(
            f"Column {options.actual!r} cannot be both --actual and an estimate or size."
        )


def infer_model_columns(inference: InferenceState, estimates: pd.DataFrame) -> None:
    """Infer the `model` option: the estimate columns that contain a model's predictions.

    A model's zero is a prediction, whereas a person's zero is a missing value. A column is a
    model's if its header names a model, or if it has fractional minutes or negative values other
    than the placeholder -1, which people do not enter. A header such as "Estimate" requires both.

    Parameters
    ----------
    inference : InferenceState
        Updated in place.
    estimates : DataFrame of shape (row_count, estimate_count)
        The parsed estimates, with NaN for a missing value.
    """
    model_names = []
    for name, values in estimates.items():
        sample_step = len(values) // COLUMN_SAMPLE_SIZE + 1
        minutes = 60 * values[::sample_step].dropna()
        minutes = minutes[minutes != 0]
        has_fractional_minutes = ((minutes - minutes.round()).abs() > 0.01).mean() > 0.5
        has_negative_values = ((values < 0) & (values != -1)).any()
        if HEADER_KEYWORDS["estimate"].has_match_in(name):
            has_model_values = has_fractional_minutes and has_negative_values
        else:
            has_model_values = has_fractional_minutes or has_negative_values
        if HEADER_KEYWORDS["model"].has_match_in(name) or has_model_values:
            model_names.append(name)
    if model_names:
        inference.set_inferred_option(
            "model", model_names, "the title, or numbers that no person gives"
        )
