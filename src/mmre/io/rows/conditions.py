"""Parse and evaluate the row filters of --where and --open-where."""

import operator
import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mmre.data import ReadOptions
from mmre.errors import InputError
from mmre.io.parsing.amounts import parse_amount_column, parse_option_amount
from mmre.io.parsing.column import BoolArray, TableColumn
from mmre.io.parsing.dates import is_date_column, parse_date_column
from mmre.io.table import SourceTable

_OPERATOR_PATTERN = re.compile("!=|<=|>=|[=<>]")
_ORDERING_OPERATORS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
# Matches YYYY, YYYY-MM and YYYY-MM-DD.
ISO_DATE_PATTERN = r"[0-9]{4}(-[0-9]{2}){0,2}"


@dataclass(frozen=True)
class FilterCondition:
    """A comparison of a column with a value. The operator "=" accepts any of several `values`."""

    column: TableColumn
    operator: str
    values: tuple[str, ...]

    @property
    def exclusion_reason(self) -> str:
        """The reason recorded for a row that fails the condition."""
        verb = {"=": "is not", "!=": "is"}.get(self.operator, f"is not {self.operator}")
        values_text = " or ".join(self.values)
        return f"{self.column.name} {verb} {values_text}"

    @property
    def is_date_comparison(self) -> bool:
        """Whether the operator is <, >, <= or >=, and the value or the column is a date."""
        value = self.values[0]
        is_iso_date = "-" in value and bool(re.fullmatch(ISO_DATE_PATTERN, value))
        return self.operator in _ORDERING_OPERATORS and (is_iso_date or is_date_column(self.column))


def split_condition(table: SourceTable, text: str) -> tuple[str, str, str]:
    """Split a condition such as "Team=A" into its column name, operator and value.

    A column name can itself contain an operator. So the split is at the first operator whose left
    side is a column of `table`, or at the first operator if there is no such column.
    """
    splits = [
        (text[: match.start()].strip(), match[0], text[match.end() :].strip())
        for match in _OPERATOR_PATTERN.finditer(text)
    ]
    return next((split for split in splits if table.has_column(split[0])), splits[0])


def parse_where_conditions(
    table: SourceTable, options: ReadOptions, option_flag: str = "--where"
) -> list[FilterCondition]:
    """Parse `options.where` into conditions that a row must all satisfy.

    Parameters
    ----------
    table : SourceTable
        The table in which column names are resolved.
    options : ReadOptions
        Provides the condition strings.
    option_flag : str
        The flag to name in error messages.

    Returns
    -------
    list of FilterCondition
        The "=" conditions, merged into one per column, followed by the others.

    Raises
    ------
    InputError
        If a column name matches no column or several.
    """
    values_by_column: dict[TableColumn, list[str]] = {}
    inequalities = []
    for text in options.where:
        column_name, operator_symbol, value = split_condition(table, text)
        column = table.resolve_column(column_name, option_flag)
        if operator_symbol == "=":
            values_by_column.setdefault(column, []).append(value)
        else:
            inequalities.append(FilterCondition(column, operator_symbol, (value,)))
    equalities = [
        FilterCondition(column, "=", tuple(values)) for column, values in values_by_column.items()
    ]
    return equalities + inequalities


def parse_open_where_conditions(table: SourceTable, options: ReadOptions) -> list[FilterCondition]:
    """Parse `options.open_where` in the same way as `parse_where_conditions`."""
    return parse_where_conditions(table, replace(options, where=options.open_where), "--open-where")


def _parse_number(text: str, decimal_separator: str | None) -> float:
    """Return the number in a condition's value, or NaN unless it is one number with no unit."""
    match parse_option_amount("--where", text, decimal_separator):
        case [(number, "")]:
            return number
    return np.nan


def match_condition_value(column: TableColumn, value: str) -> BoolArray:
    """Return the mask of the cells that equal `value`, ignoring case.

    If no cell matches as text, the comparison is numeric, so that "1" matches "1.0".
    """
    match_mask = column.match_value(value)
    number = pd.to_numeric(value, errors="coerce")
    if not match_mask.any() and pd.notna(number):
        unique_numbers = pd.to_numeric(column.unique_values, errors="coerce")
        return (unique_numbers == number).to_numpy()[column.codes]
    return match_mask


def _parse_date_bound(operator_symbol: str, value: str) -> pd.Timestamp:
    """Return the first or last day of the period `value`, so that ">2024" starts at 2025."""
    try:
        period = pd.Period(value if re.fullmatch(ISO_DATE_PATTERN, value) else "?")
    except ValueError as error:
        raise InputError(
            f"--where: a date must have the form 2024-03-31, 2024-03 or 2024, but is {value!r}."
        ) from error
    return period.start_time if operator_symbol in ("<", ">=") else period.end_time.normalize()


def evaluate_condition(
    table: SourceTable, options: ReadOptions, condition: FilterCondition, amounts: pd.DataFrame
) -> BoolArray:
    """Return the mask of the rows that satisfy `condition`.

    Parameters
    ----------
    table : SourceTable
        The table that contains `condition.column`.
    options : ReadOptions
        Provides the number and date formats.
    condition : FilterCondition
        The condition to evaluate.
    amounts : DataFrame of shape (row_count, amount_count)
        The parsed amounts. An ordering comparison on one of these columns uses these values, so an
        effort is compared in the unit of the result.

    Returns
    -------
    bool array of shape (row_count,)

    Raises
    ------
    InputError
        If an ordering comparison has a value or a column that is neither numeric nor a date.
    """
    column = condition.column
    if condition.operator in ("=", "!="):
        match_mask = np.any(
            [match_condition_value(column, value) for value in condition.values], axis=0
        )
        return match_mask if condition.operator == "=" else ~match_mask
    (value,) = condition.values
    compare = _ORDERING_OPERATORS[condition.operator]
    if condition.is_date_comparison:
        dates = parse_date_column(column, options)
        return compare(dates, _parse_date_bound(condition.operator, value)).to_numpy()
    bound = _parse_number(value, options.decimal)
    if np.isnan(bound):
        raise InputError(
            f"--where: {condition.operator} needs a number or a date, but the value is {value!r}."
        )
    if column.name in amounts:
        return compare(amounts[column.name].to_numpy(), bound)
    column_amounts = parse_amount_column(column, None, options)
    if column_amounts.unparsable_mask.sum() > np.isfinite(column_amounts.values).sum():
        cell_text = table.describe_first_cell(column, column_amounts.unparsable_mask)
        raise InputError(f"--where: {cell_text}, which is not a number or a date.")
    return compare(column_amounts.values, bound)
