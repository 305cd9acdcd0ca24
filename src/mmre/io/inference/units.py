"""Infer the decimal separator and the unit of each effort column, and check their consistency."""

import re

import numpy as np
import pandas as pd

from mmre.data import NO_COLUMN
from mmre.errors import InputError
from mmre.io.inference.roles import find_tracker_columns
from mmre.io.inference.state import ORIGIN_HEADER, ORIGIN_OPTION, ORIGIN_SAVED_CARD, InferenceState
from mmre.io.parsing.amounts import (
    find_ambiguous_numbers,
    get_hours_per_unit,
    has_decimal_separator,
    parse_amount_column,
)
from mmre.io.parsing.column import COLUMN_SAMPLE_SIZE, BoolArray, TableColumn, match_pattern
from mmre.io.parsing.efforts import ParsedEfforts, get_declared_units, get_effort_columns
from mmre.io.parsing.vocabulary import HEADER_KEYWORDS, UNIT_BY_ALIAS, split_name_tokens

# These tokens name a unit only at the end of a header: "Day 1 estimate" has no unit.
_SUFFIX_ONLY_ALIASES = ("second", "day", "week", "month", "mon", "tag", "std", "ms", "point", "ore")
# By header unit, the cells that are ambiguous: "3m" (minutes or months) and "1:30" (h:mm or m:ss).
_CONFLICTING_CELL_PATTERNS = {
    "months": "[0-9] ?m$",
    "minutes": "^[0-9]+:[0-9]+$",
    "seconds": "^[0-9]+:[0-9]+$",
}
_NEVER_MATCHING_PATTERN = "$^ "
# A tracker's default unit applies only if it gives a median effort of at least 10 minutes.
# A spreadsheet can use a tracker's headers for hours, which would otherwise be read as seconds.
_MIN_MEDIAN_HOURS = 1 / 6
# The Fibonacci scale and its usual modifications.
_STORY_POINT_VALUES = (0.5, 1, 2, 3, 5, 8, 13, 20, 21, 34, 40)


def parse_header_unit(header: str) -> str | None:
    """Return the unit that a column header states, or None.

    >>> headers = ("Actual day(s)", "3-point estimate (h)", "Min estimate")
    >>> [parse_header_unit(header) for header in headers]
    ['days', 'hours', None]
    """
    # A three-point estimate is not in points, and "m/d" and "j/h" mean person-days.
    header = re.sub(r"(?i)(3|three)\W?points?", "", header)
    header = re.sub(r"(?i)\bm/d\b|\bj/h\b", "days", header)
    header = re.sub("(?i)story point", "points", header)
    header = re.sub(r"(?i)^min\b", "", header)
    *leading_tokens, last_token = split_name_tokens(header) or [""]
    candidates = [
        token for token in leading_tokens if len(token) > 1 and token not in _SUFFIX_ONLY_ALIASES
    ]
    candidates += [token for token in leading_tokens if token in "$€£¥"]
    # A final letter is a label in "Estimate D", but a unit in "Estimate (d)".
    if not re.search(r"(?i)\s[a-gi-z]$", header):
        candidates.append(last_token)
    units = [UNIT_BY_ALIAS[token] for token in candidates if token in UNIT_BY_ALIAS]
    if not units:
        return None
    scale_tokens = [
        token for token in split_name_tokens(header) if token in HEADER_KEYWORDS["scale"]
    ]
    # Any other unit takes precedence over points: "Hours per point" is in hours.
    preferred_unit = min(units, key=lambda unit: unit == "points")
    return " ".join([*scale_tokens, preferred_unit])


def _compute_sample_median(inference: InferenceState, column: TableColumn) -> float:
    """Return the median of the positive unitless numbers in `column.sample`, or 0 if none."""
    sample_column = TableColumn(column.name, column.header, column.sample)
    amounts = parse_amount_column(sample_column, None, inference.options)
    values = amounts.values
    if amounts.unitless_mask is not None:
        values = values[amounts.unitless_mask]
    return float(np.median(values[values > 0])) if (values > 0).any() else 0


def infer_decimal_separator(inference: InferenceState, columns: list[TableColumn]) -> None:
    """Infer the `decimal` option, or report a number such as 1,500 as ambiguous.

    Unambiguous cells determine the separator. If there are none, the file format does, provided
    that the result agrees with the magnitude of the column's other numbers.

    Parameters
    ----------
    inference : InferenceState
        Updated in place.
    columns : list of TableColumn
        The columns that will be parsed as numbers.
    """
    separators = [
        separator
        for separator in ".,"
        if any(
            has_decimal_separator(column.sample, separator) for column in columns if column.is_text
        )
    ]
    # A machine-formatted column is unambiguous once any cell shows a decimal point.
    ambiguous_columns = [
        column
        for column in columns
        if (separators != ["."] or column.numeric_values is None)
        and find_ambiguous_numbers(column).any()
    ]
    if ambiguous_columns and len(separators) != 1:
        separators = [
            separator
            for separator in ".,"
            if any(has_decimal_separator(column.text, separator) for column in ambiguous_columns)
        ]
    if len(separators) == 1:
        inference.set_inferred_option("decimal", separators[0], "the file's numbers")
    # A saved card can come from a file that used the other separator.
    is_saved_value_stale = (
        inference.origins.get("decimal") == ORIGIN_SAVED_CARD
        and separators
        and inference.options.decimal not in separators
    )
    if not ambiguous_columns or (inference.options.decimal and not is_saved_value_stale):
        return

    column = ambiguous_columns[0]
    ambiguous_mask = find_ambiguous_numbers(column)
    # An ambiguous number is about 1,000 with a thousands separator, and about 1 with a decimal
    # separator. The threshold of 32 is their geometric mean.
    median = _compute_sample_median(inference, column.select_rows(~ambiguous_mask))
    is_magnitude_consistent = (median > 32) == ("," in column.text[ambiguous_mask].iloc[0])
    if (
        inference.table.has_decimal_point_format
        and not separators
        and (is_magnitude_consistent or not median)
    ):
        inference.set_inferred_option("decimal", ".", "the file's format")
    else:
        cell_text = inference.table.describe_first_cell(column, ambiguous_mask)
        resolutions = {
            f"If {separator!r} is the decimal separator": {"decimal": separator}
            for separator in ".,"
        }
        inference.report_blocking_ambiguity(
            f"{cell_text}, which could have a decimal or a thousands separator.", resolutions
        )


def infer_effort_units(inference: InferenceState) -> None:
    """Append each effort column's unit to the `unit` option, from its header or the tracker.

    Parameters
    ----------
    inference : InferenceState
        Updated in place. A column that the `unit` option already names is skipped.

    Raises
    ------
    InputError
        If --unit names a column that is not an amount column.
    """
    table = inference.table
    tracker = inference.tracker
    options = inference.options
    declared_units = get_declared_units(table, options)
    amount_names = {column.name for column in table.get_amount_columns(options)}
    effort_columns = get_effort_columns(table, options)
    for name in declared_units.keys() - {"", *amount_names}:
        if inference.origins["unit"] == ORIGIN_OPTION and table[name] not in effort_columns:
            raise InputError(f"--unit: column {name!r} is not an actual or estimate column.")
    undeclared_columns = [column for column in effort_columns if column.name not in declared_units]
    tracker_headers = [
        *tracker.estimate,
        *tracker.actual,
        *tracker.family_estimate,
        *tracker.family_actual,
    ]
    tracker_columns = [
        column
        for column in find_tracker_columns(table, tracker_headers)
        if column in undeclared_columns
    ]
    max_median = max(
        (_compute_sample_median(inference, column) for column in tracker_columns), default=0
    )
    hours_per_tracker_unit = get_hours_per_unit(options).get(tracker.unit or "", 0)
    is_tracker_unit_plausible = max_median * hours_per_tracker_unit >= _MIN_MEDIAN_HOURS
    for column in undeclared_columns:
        if unit := parse_header_unit(column.header):
            inference.append_option_values("unit", [f"{column.name}={unit}"], ORIGIN_HEADER)
        elif column in tracker_columns and is_tracker_unit_plausible:
            inference.append_option_values(
                "unit", [f"{column.name}={tracker.unit}"], tracker.origin
            )


def convert_story_points_to_sizes(inference: InferenceState, efforts: ParsedEfforts) -> bool:
    """Move the estimates in points to the `size` option, unless the actual is also in points.

    Returns whether any column was moved. If so, the caller must parse `efforts` again.
    """
    points_names = [
        name for name, amounts in efforts.source_amounts.items() if amounts.unit == "points"
    ]
    if not points_names or not set(points_names) <= set(efforts.estimate_names):
        return False
    estimate_names = [name for name in efforts.estimate_names if name not in points_names]
    inference.set_option(
        "estimate", estimate_names or NO_COLUMN, "points are no estimate of effort"
    )
    inference.append_option_values("size", points_names, "it is in points")
    inference.notes += [
        f"{name} is in points, so it is a size, and no estimate of effort." for name in points_names
    ]
    return True


def _build_unit_resolutions(
    column_names: list[str], *extra_units: str
) -> dict[str, dict[str, str]]:
    """Return a resolution for each column in minutes, hours, days and each of `extra_units`."""
    units = ("minutes", "hours", "days", *extra_units)
    return {
        f"If {name!r} is in {unit}": {"unit": f"{name}={unit}"}
        for name in column_names
        for unit in units
    }


def check_unit_consistency(inference: InferenceState, efforts: ParsedEfforts) -> None:
    """Report conflicting or missing units in the effort columns.

    The cases are a cell that conflicts with its header's unit, a unitless number in a column of
    durations, columns whose units are not convertible, and an undeclared column of unit names.

    Parameters
    ----------
    inference : InferenceState
        Receives the ambiguities.
    efforts : ParsedEfforts
        The amounts under the current options.
    """
    table = inference.table
    time_units = get_hours_per_unit(inference.options).keys()
    declared_units = get_declared_units(table, inference.options)
    for name, amounts in efforts.source_amounts.items():
        if not amounts.cell_units & time_units:
            continue
        if get_declared_units(table, inference.explicit_options).keys() & {name, ""}:
            continue
        column = table[name]
        declared_unit = declared_units.get(name, "")
        pattern = _CONFLICTING_CELL_PATTERNS.get(declared_unit, _NEVER_MATCHING_PATTERN)
        conflict_mask = match_pattern(column.text, pattern)
        # A spreadsheet stores 21:00 as 0.875, and shows that number if the cell has no time format.
        has_clock_format = column.unique_values.str.contains(":").any()
        if conflict_mask.any():
            cell_text = table.describe_first_cell(column, conflict_mask)
            inference.report_blocking_ambiguity(
                f"{cell_text}, which conflicts with the header's unit ({declared_unit})."
            )
        elif (
            amounts.unitless_mask is not None
            and amounts.unitless_mask.any()
            and (has_clock_format or name not in declared_units)
        ):
            resolutions = _build_unit_resolutions([name])
            if has_clock_format:
                resolutions["If the cell lost its time format"] = {"unit": f"{name}=calendar days"}
            cell_text = table.describe_first_cell(column, amounts.unitless_mask)
            inference.report_ambiguity(
                f"{cell_text}, which has no unit, but other cells are durations.", resolutions
            )

    unit_by_name = {
        name: amounts.unit for name, amounts in efforts.source_amounts.items() if amounts.unit
    }
    unitless_names = [name for name in efforts.source_amounts if name not in unit_by_name]
    stated_units = set(unit_by_name.values())
    if stated_units & time_units:
        money_names = filter(HEADER_KEYWORDS["money"].has_match_in, unitless_names)
        unit_by_name |= dict.fromkeys(money_names, "money")
    distinct_units = {part for unit in unit_by_name.values() for part in unit.split(" and ")}
    if len(distinct_units) > 1 and not distinct_units <= time_units:
        units_text = ", ".join(f"{name!r} in {unit}" for name, unit in unit_by_name.items())
        inference.report_blocking_ambiguity(
            f"These columns cannot be compared: {units_text}. Set --actual and --estimate to "
            "columns with convertible units, correct a unit with --unit, "
            "or fit a model with --size."
        )

    unit_columns = [column for column in table if unitless_names and column.has_unit_names]
    for column in unit_columns:
        row_units = {UNIT_BY_ALIAS[split_name_tokens(cell)[-1]] for cell in column.sample.unique()}
        if len(stated_units | row_units) > 1:
            resolutions = {
                f"If so, for {name!r}": {"unit": f"{name}={column.name}"} for name in unitless_names
            }
            resolutions["If so, for every effort column without a unit"] = {"unit": column.name}
            resolutions["If not, and the efforts are in hours"] = {"unit": "hours"}
            inference.report_ambiguity(
                f"Does column {column.name!r} contain each row's unit?", resolutions
            )


def check_estimate_scale(
    inference: InferenceState, efforts: ParsedEfforts, values: pd.DataFrame, used_mask: BoolArray
) -> None:
    """Report a possible unit mismatch if the median actual/estimate ratio is far from 1.

    The threshold is lower for estimates such as 1, 2, 3, 5 and 8, which can be story points. A unit
    mismatch scales every row equally, so the factor must also reach the ratio of the upper to the
    lower quartile. Nothing is reported if both columns have a unit.

    Parameters
    ----------
    inference : InferenceState
        Receives the ambiguity.
    efforts : ParsedEfforts
        Provides the unit of each source column.
    values : DataFrame of shape (row_count, 2)
        The actual and the estimate to check, in that order.
    used_mask : bool array of shape (row_count,)
        The rows that would be scored.
    """
    actual_name = efforts.actual_name
    estimate_name = values.columns[1]
    column_names = [
        column.name
        for amount_name in (actual_name, estimate_name)
        for column in inference.table.resolve_summed_columns(amount_name)
    ]
    unitless_names = [name for name in column_names if not efforts.source_amounts[name].unit]
    row_indices = np.flatnonzero(used_mask & (values[estimate_name] > 0))
    sample_step = len(row_indices) // COLUMN_SAMPLE_SIZE + 1
    sample = values.iloc[row_indices[::sample_step]]
    estimate = sample[estimate_name]
    # A constant estimate can be far from the median actual without any unit mismatch.
    if not unitless_names or estimate.nunique() < 2:
        return
    lower_quartile, median_ratio, upper_quartile = np.quantile(
        sample[actual_name] / estimate, [0.25, 0.5, 0.75]
    )
    is_point_scale = estimate.isin(_STORY_POINT_VALUES).all() and estimate.nunique() >= 4
    if unitless_names != column_names:
        threshold = 1.5 if is_point_scale and estimate_name in unitless_names else 3
    else:  # Large overruns are far more common than large underruns.
        threshold = 6 if median_ratio > 1 and not is_point_scale else 4
    # An unrecognised unit in the header, as in "Estimate (sprints)".
    has_unknown_unit = unitless_names == [estimate_name] and re.search(
        r"[(\[][a-z]{3,}s[)\]]$", estimate_name
    )
    if has_unknown_unit or max(median_ratio, 1 / median_ratio) >= max(
        threshold, upper_quartile / lower_quartile
    ):
        resolutions = _build_unit_resolutions(unitless_names)
        if estimate_name in unitless_names:
            resolutions |= _build_unit_resolutions([estimate_name], "points")
        resolutions["If all have the same unit, such as hours"] = {"unit": efforts.unit or "hours"}
        inference.report_ambiguity(
            f"The median ratio of {actual_name!r} to {estimate_name!r} is {median_ratio:.3g}, "
            "so their units may differ.",
            resolutions,
        )
