"""Parse amounts: numbers with either decimal separator, durations, and numbers with a unit."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmre.data import ReadOptions
from mmre.errors import InputError
from mmre.io.parsing.column import BoolArray, NumericArray, TableColumn, match_pattern
from mmre.io.parsing.vocabulary import MISSING_VALUE_TOKENS, UNIT_BY_ALIAS, normalize_name

_THOUSANDS_BY_DECIMAL = {".": ",", ",": "."}
# Apostrophes and spaces, which group digits with either decimal separator.
_GROUPING_CHARS = "'’ \u00a0\u202f\u2009"
# The numbers that are valid with each decimal separator. 1,234 and 1.234 match both patterns.
_NUMBER_REGEX_BY_DECIMAL = {
    decimal: re.compile(
        rf"[-+]?(?:(?:[1-9][0-9]{{0,2}}(?:[{thousands}{_GROUPING_CHARS}][0-9]{{3}})+|[0-9]+)"
        rf"(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:e[-+]?[0-9]+)?"
    )
    for decimal, thousands in _THOUSANDS_BY_DECIMAL.items()
}
# Tables for `str.translate` that convert a number to the syntax of `float`.
_TRANSLATION_BY_DECIMAL = {
    decimal: str.maketrans(decimal, ".", thousands + _GROUPING_CHARS)
    for decimal, thousands in _THOUSANDS_BY_DECIMAL.items()
}
_NUMBER_PATTERN = (
    rf"[-+]?(?:[0-9]{{1,3}}(?:[{_GROUPING_CHARS}][0-9]{{3}})+)?"
    r"(?:[.,]?[0-9])*[.,]?(?:e[-+]?[0-9]+)?"
)
# One term of an amount: a number and its optional unit. "1d 4h" has two terms.
_TERM_REGEX = re.compile(
    rf"(?=[-+.,]*[0-9])((?>{_NUMBER_PATTERN}))\s*([^\W\d_]+|[$€£¥%])?\.?\??[\s,]*"
)
# A duration such as 2:30 or "1 day, 2:30:15".
_DURATION_REGEX = re.compile(r"(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\s*h?")
# A number such as 1,234, whose separator could be a decimal or a thousands separator.
_AMBIGUOUS_NUMBER_TEMPLATE = r"(?:^|[^\d.,])([1-9]\d{{0,2}}[{separators}]\d{{3}})(?:[^\d.,]|$)"
_MAX_CELL_LENGTH = 60


@dataclass(frozen=True)
class ParsedAmounts:
    """The amounts of one column. Every array has shape (row_count,).

    Attributes
    ----------
    values
        The amounts in `unit`, with NaN for missing and unparsable cells.
    unparsable_mask
        The cells that are neither missing nor a valid amount.
    unit
        The unit of `values`, or None if it is unknown. Incompatible units are joined by " and ".
    cell_units
        The units that are written in the cells.
    unitless_mask
        The cells that have a nonzero number without a unit. None for a numeric column.
    """

    values: NumericArray
    unparsable_mask: BoolArray
    unit: str | None = None
    cell_units: frozenset[str] = frozenset()
    unitless_mask: BoolArray | None = None


def get_hours_per_unit(options: ReadOptions) -> dict[str, float]:
    """Return the length of each time unit in hours.

    Days, weeks and months are working time, from `options.hours_per_day` (default 8) and
    `options.days_per_week` (default 5). A month is four weeks.
    """
    hours_per_day = options.hours_per_day or 8
    hours_per_week = hours_per_day * (options.days_per_week or 5)
    return {
        "milliseconds": 1 / 3_600_000,
        "seconds": 1 / 3600,
        "minutes": 1 / 60,
        "hours": 1,
        "days": hours_per_day,
        "weeks": hours_per_week,
        "months": 4 * hours_per_week,
        "calendar days": 24,
    }


def has_decimal_separator(text: pd.Series, decimal: str) -> bool:
    """Return whether any cell of `text` is valid only with the decimal separator `decimal`.

    For example, both 2.5 and 1,234,567 require ".".
    """
    thousands = _THOUSANDS_BY_DECIMAL[decimal]
    fraction_pattern = (
        rf"[{decimal}](?:\d\d?|\d{{4,}})(?:[^\d.,]|$)|(?:(?:^|[^\d.,])0?|\d{{4}})[{decimal}]\d"
    )
    grouping_pattern = rf"[{thousands}]\d{{3}}[.,]\d"
    return bool(match_pattern(text, f"{fraction_pattern}|{grouping_pattern}").any())


def find_ambiguous_numbers(column: TableColumn) -> BoolArray:
    """Return the mask of string cells, such as 1,234, that are valid with either separator."""
    if not column.can_contain_bytes(b".,"):
        return np.zeros(len(column.cells), dtype=bool)
    string_mask = True if column.is_text else column.cells.map(type).to_numpy() == str  # noqa: E721
    pattern = _AMBIGUOUS_NUMBER_TEMPLATE.format(separators=".,")
    return string_mask & match_pattern(column.text, pattern)


def _parse_number(text: str, preferred_decimal: str) -> float:
    """Parse `text` with `preferred_decimal`, or else the other separator. Return NaN if invalid."""
    for decimal in (preferred_decimal, _THOUSANDS_BY_DECIMAL[preferred_decimal]):
        if _NUMBER_REGEX_BY_DECIMAL[decimal].fullmatch(text):
            return float(text.translate(_TRANSLATION_BY_DECIMAL[decimal]))
    return np.nan


def parse_amount_cell(cell: str, decimal: str) -> list[tuple[float, str]]:
    """Parse the text of one cell into (number, unit) terms.

    Parameters
    ----------
    cell
        Text such as "1,200", "$3", "2:30", "PT1H30M" or "1d 4h".
    decimal
        The decimal separator, "." or ",", for numbers that are valid with both.

    Returns
    -------
    list of (float, str)
        The terms, or [] if `cell` is not an amount. The unit is "" where none is written.

    Examples
    --------
    >>> parse_amount_cell("1d 2,5 hrs", ".")
    [(1.0, 'days'), (2.5, 'hours')]
    """
    if not np.isnan(number := _parse_number(cell, decimal)):
        return [(number, "")]
    text = unicodedata.normalize("NFKC", re.sub("[\u200b\u200e\u200f\ufeff]", "", cell))
    text = text.lower().replace("−", "-").strip('~≈" ')
    if len(text) > _MAX_CELL_LENGTH:
        return []
    if duration := _DURATION_REGEX.fullmatch(text):
        days, hours, minutes, seconds = (float(group or 0) for group in duration.groups())
        return [(24 * days + hours + minutes / 60 + seconds / 3600, "hours")]
    text = re.sub(r"^([$€£¥])\s*(.*)", r"\2\1", text)  # $3
    text = re.sub(r"^pt(?=[0-9])|\(s\)|\band ", "", text)  # PT1H30M, 2 day(s), 1h and 5m
    text = re.sub(r"^([0-9]+ ?h ?[0-5][0-9])$", r"\1m", text)  # 1h30
    matches = list(_TERM_REGEX.finditer(text))
    if sum(len(match[0]) for match in matches) < len(text):
        return []
    terms = []
    for match in matches:
        number_text, unit_text = match.groups("")
        unit = UNIT_BY_ALIAS.get(normalize_name(unit_text), unit_text)
        terms.append((_parse_number(number_text, decimal), unit))
    is_summable = all(unit in UNIT_BY_ALIAS.values() and number >= 0 for number, unit in terms)
    return terms if len(terms) == 1 or is_summable else []


def parse_option_amount(option: str, text: str, decimal: str | None) -> list[tuple[float, str]]:
    """Parse the value of a command-line option into (number, unit) terms.

    Parameters
    ----------
    option
        The option's flag, for the error message.
    text
        The option's value.
    decimal
        The decimal separator. If None, a comma before three digits separates thousands.

    Raises
    ------
    InputError
        If `decimal` is None and a dot precedes three digits. The message gives both readings.

    Examples
    --------
    >>> parse_option_amount("--budget", "400.250", ".")
    [(400.25, '')]
    """
    ambiguous_pattern = _AMBIGUOUS_NUMBER_TEMPLATE.format(separators=".")
    if decimal is None and (match := re.search(ambiguous_pattern, text)):
        number_text = match[1]
        decimal_value = float(number_text)
        integer_text = number_text.replace(".", "")
        raise InputError(
            f"{option} has {number_text}, which is ambiguous. Write {number_text}0 or give "
            f"--decimal . if it means {decimal_value:g}. Write {integer_text} if it separates "
            "thousands."
        )
    return parse_amount_cell(text, decimal or ".")


def parse_budget(budget: object, unit: str | None, options: ReadOptions) -> float:
    """Convert the value of `--budget` to a total in `unit`.

    Parameters
    ----------
    budget
        A number, or text such as "1,200" or "2w 3d".
    unit
        The unit of the actuals, or None if it is unknown.
    options
        Supplies `decimal`, `hours_per_day` and `days_per_week`.

    Raises
    ------
    InputError
        If `budget` is not a positive finite amount, or cannot be converted to `unit`.

    Examples
    --------
    >>> [parse_budget(text, "hours", ReadOptions()) for text in ("1,200", "37,5", "2w 3d")]
    [1200.0, 37.5, 104.0]
    """
    decimal = options.decimal if isinstance(budget, str) else "."
    hours_per_unit = get_hours_per_unit(options)
    total = 0.0
    for number, term_unit in parse_option_amount("--budget", str(budget).strip(), decimal):
        if term_unit in hours_per_unit and unit in hours_per_unit:
            total += number * (hours_per_unit[term_unit] / hours_per_unit[str(unit)])
        elif term_unit in ("", unit):
            total += number
        else:
            total = np.nan
    if not 0 < total < np.inf:
        unit_name = unit or "the unit of the actuals"
        raise InputError(
            f"--budget must be a number above zero, such as 1200 or 37.5, in {unit_name}, "
            f"but is {budget!r}"
        )
    return total


def _parse_unique_cells(column: TableColumn, decimal: str) -> pd.DataFrame:
    """Return one row per term: `cell` (an index into `unique_values`), `number` and `unit`.

    `decimal` applies only to string cells, not to those that the file stores as numbers.
    """
    rows = []
    cells = zip(column.factorization[1].tolist(), column.unique_values.tolist(), strict=True)
    for index, (raw_value, text) in enumerate(cells):
        terms = parse_amount_cell(text, decimal if isinstance(raw_value, str) else ".")
        rows += [(index, number, unit) for number, unit in terms]
    frame = pd.DataFrame(rows, columns=["cell", "number", "unit"])
    return frame.astype({"cell": int, "number": float, "unit": "str"})


def parse_amount_column(
    column: TableColumn, unit: str | None, options: ReadOptions
) -> ParsedAmounts:
    """Parse every cell of `column` as an amount.

    Parameters
    ----------
    column
        The cells to parse.
    unit
        The unit of numbers that are written without one, or None if it is unknown.
    options
        Supplies `decimal`, `hours_per_day` and `days_per_week`.

    Returns
    -------
    ParsedAmounts
        The sum of each cell's terms. A column with several time units is converted to hours.
    """
    decimal = options.decimal or "."
    if column.numeric_values is not None and (
        decimal == "." or not find_ambiguous_numbers(column).any()
    ):
        infinite_mask = np.isinf(column.numeric_values)
        values = np.where(infinite_mask, np.nan, column.numeric_values)
        return ParsedAmounts(values, infinite_mask, unit)

    terms = _parse_unique_cells(column, decimal)
    nonzero_mask = terms["number"] != 0
    cell_units = set(terms.loc[nonzero_mask, "unit"])
    # An unknown suffix is a unit only if every nonzero number has it: in a column that also has
    # "900", "2k" must not be parsed as 2.
    if len(cell_units) > 1:
        cell_units &= {"", *UNIT_BY_ALIAS.values()}
    numbers = terms["number"].mask(nonzero_mask & ~terms["unit"].isin(cell_units))
    units = {cell_unit or unit for cell_unit in cell_units} - {None}
    hours_per_unit = get_hours_per_unit(options)
    if len(units) > 1 and units <= hours_per_unit.keys():
        factors = {**hours_per_unit, "": hours_per_unit.get(unit or "", 1)}
        numbers = numbers * terms["unit"].map(factors).fillna(0)
        units = {"hours"}

    # These arrays have one element per unique cell, and `column.codes` expands them to rows.
    unique_count = len(column.unique_values)
    sums = np.bincount(terms["cell"], numbers, unique_count).astype(float)
    term_counts = np.bincount(terms["cell"], minlength=unique_count)
    sums[(term_counts == 0) | np.isinf(sums)] = np.nan
    missing_mask = column.unique_values.str.lower().isin(MISSING_VALUE_TOKENS).to_numpy()
    unparsable_mask = np.isnan(sums) & ~missing_mask
    unitless_counts = np.bincount(terms["cell"], nonzero_mask & (terms["unit"] == ""), unique_count)
    unitless_mask = unitless_counts > 0
    return ParsedAmounts(
        values=sums[column.codes],
        unparsable_mask=unparsable_mask[column.codes],
        unit=" and ".join(sorted(map(str, units))) or unit,
        cell_units=frozenset(cell_units - {""}),
        unitless_mask=unitless_mask[column.codes],
    )
