"""Parse cells as dates, and infer their date order: "dmy", "mdy" or "ymd".

If the dates are consistent with several orders, that is reported as an ambiguity.
"""

import datetime
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mmre.data import ReadOptions
from mmre.errors import Ambiguity
from mmre.io.inference.state import InferenceState
from mmre.io.parsing.column import TableColumn, match_pattern
from mmre.io.parsing.vocabulary import MONTH_BY_PREFIX, split_name_tokens

# The hour that remains of a time of day when a cell is truncated after its first colon.
_TRAILING_HOUR_PATTERN = r"(?:T|[\s,]+)\d\d?:$"
# Three numbers whose meaning depends on the date order, after an optional weekday.
_AMBIGUOUS_DATE_REGEX = re.compile(r"(?:[^\W\d]+\.?,? )?(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d)\b")
_YEAR_FIRST_REGEX = re.compile(r"((?:19|20)\d\d)(?:$|(\d\d)(\d\d)$|\D ?(\d\d?)(?:\D ?(\d\d?))?\b)")
# Such as 2024-03-13 or 13 Mar 2024.
_DATE_LIKE_PATTERN = (
    r"\d[./-] ?\d\d?[./-] ?\d|\d\W+[^\d\s]{3,}\W+(?:de )?\d\d(?:\d\d)?\b(?: \d+:|$)"
)
# Such as March 13th, 2024 or 2024年3月13日.
_MONTH_FIRST_PATTERN = r"[a-z]{3}\W+\d\d?\w*\W+\d{4}|\d年"
# A spreadsheet's serial date, which counts days from 1899-12-30.
_SERIAL_DATE_PATTERN = r"[2-6][0-9]{4}(?:\.[0-9]*)?"
# Unix time in seconds or milliseconds.
_UNIX_TIME_PATTERN = r"1[0-9]{9}(?:[0-9]{3})?"
_UNIX_EPOCH_SERIAL_DATE = 25_569
# For each date order, the condition that an ambiguity displays and the options that select it.
_RESOLUTION_BY_ORDER = {
    "dmy": ("If the day is first", {"day_first": True}),
    "mdy": ("If the month is first", {"day_first": False}),
    "ymd": ("If the year is first", {"year_first": True}),
}


def is_date_column(column: TableColumn, allow_numeric_dates: bool = False) -> bool:
    """Return whether the majority of the sampled cells look like dates.

    If `allow_numeric_dates`, serial dates and Unix times count too. Only the header can
    distinguish those from amounts.
    """
    pattern = f"{_DATE_LIKE_PATTERN}|{_MONTH_FIRST_PATTERN}"
    if allow_numeric_dates:
        pattern += f"|^(?:{_SERIAL_DATE_PATTERN}|{_UNIX_TIME_PATTERN})$"
    return column.has_majority_match(pattern)


def _create_date(year: int, month: int, day: int) -> datetime.date | None:
    """Return the date, or None if it is invalid. A two-digit `year` means 1969 to 2068."""
    if year < 100:
        year += 2000 if year < 69 else 1900
    try:
        return datetime.date(year, month, day)
    except ValueError, OverflowError:
        return None


def _parse_month_name_date(cell: str) -> datetime.date | None:
    """Parse a date such as "11/abr/26", "13. März 2024", "March 13th, 2024" or "Mar 2024"."""
    tokens = split_name_tokens(cell)
    numbers = [int(token) for token in tokens if token.isdecimal()]
    months = [
        MONTH_BY_PREFIX[prefix]
        for token in tokens
        for prefix in (token[:3], token[:4])
        if prefix in MONTH_BY_PREFIX
    ]
    if not months or not numbers or len(numbers) > 2:
        return None
    # Use the last match, because a leading weekday may start like a month, as "mardi" does.
    month = months[-1]
    if len(numbers) == 1:
        return _create_date(numbers[0], month, 1) if numbers[0] > 1900 else None
    day, year = sorted(numbers) if max(numbers) > 31 else numbers
    return _create_date(year, month, day)


def _parse_date(cell: str, order: str) -> datetime.date | None:
    """Parse `cell` as a date, or return None. `order` applies only to dates such as 01/02/24."""
    if re.fullmatch(_SERIAL_DATE_PATTERN, cell):
        return datetime.date(1899, 12, 30) + datetime.timedelta(days=int(cell[:5]))
    if match := _AMBIGUOUS_DATE_REGEX.match(cell):
        components = dict(zip(order, map(int, match.groups()), strict=True))
        return _create_date(components["y"], components["m"], components["d"])
    if match := _YEAR_FIRST_REGEX.match(cell.replace("日", "")):
        # A missing month or day defaults to 1.
        year, month, day, *_ = [*map(int, filter(None, match.groups())), 1, 1]
        return _create_date(year, month, day)
    return _parse_month_name_date(cell)


def _strip_times(column: TableColumn) -> TableColumn:
    """Remove the time of day from each cell, which leaves few unique values to parse.

    Unix times are converted to serial dates.
    """
    text = pa.array(column.text, pa.large_string())
    prefixes = pc.list_element(pc.split_pattern(text, ":", max_splits=1), 0)
    prefix_column = TableColumn(column.name, column.header, prefixes.to_pandas())
    # Restore the colon in truncated cells, so that `_TRAILING_HOUR_PATTERN` matches only those.
    colons = np.full(len(prefix_column.unique_values), "")
    colons[prefix_column.codes[np.asarray(pc.not_equal(prefixes, text))]] = ":"
    dates = (prefix_column.unique_values + colons).str.replace(
        _TRAILING_HOUR_PATTERN, "", regex=True
    )
    unix_time_mask = match_pattern(dates, f"^{_UNIX_TIME_PATTERN}$")
    unix_seconds = dates[unix_time_mask].str[:10].astype(int)
    dates[unix_time_mask] = (unix_seconds // 86_400 + _UNIX_EPOCH_SERIAL_DATE).astype("str")
    dates = dates.mask(match_pattern(dates, f"^{_SERIAL_DATE_PATTERN}$"), dates.str[:5])
    cells = pd.Series(pd.Categorical(dates).take(prefix_column.codes))
    return TableColumn(column.name, column.header, cells)


def _get_declared_order(options: ReadOptions) -> str | None:
    """Return the date order that `year_first` or `day_first` sets, or None."""
    if options.year_first:
        return "ymd"
    if options.day_first is None:
        return None
    return "dmy" if options.day_first else "mdy"


def parse_date_column(column: TableColumn, options: ReadOptions) -> pd.Series:
    """Parse every cell of `column` as a date.

    Parameters
    ----------
    column
        Timestamps, date strings, serial dates or Unix times.
    options
        `year_first` and `day_first` set the date order. The default is "dmy".

    Returns
    -------
    Series of datetime64[s], shape (row_count,)
        Midnight of each date, or NaT where the cell is not a date.
    """
    if column.cells.dtype.kind == "M":
        return column.cells.dt.tz_localize(None).dt.normalize().dt.as_unit("s").rename(column.name)
    date_column = _strip_times(column)
    order = _get_declared_order(options) or "dmy"
    unique_dates = np.array(
        [_parse_date(cell, order) for cell in date_column.unique_values.tolist()], "datetime64[s]"
    )
    return pd.Series(unique_dates[date_column.codes], column.cells.index, name=column.name)


def find_ambiguous_dates(cells: pd.Series) -> list[str]:
    """Return the distinct dates in `cells` whose format depends on the order, such as 01/02/24."""
    matches = map(_AMBIGUOUS_DATE_REGEX.match, cells.tolist())
    return list(dict.fromkeys(match[0] for match in matches if match))


def _find_candidate_orders(cells: Sequence[str]) -> list[str]:
    """Return the date orders that parse the largest number of `cells`.

    Nearly every date such as 13/03/24 is also valid as "ymd", so that order is a candidate only if
    it gives a shorter date range than the others.
    """
    dates_by_order = {
        order: [date for cell in cells if (date := _parse_date(cell, order))]
        for order in _RESOLUTION_BY_ORDER
    }
    max_date_count = max(map(len, dates_by_order.values()))
    spans = {
        order: max(dates) - min(dates)
        for order, dates in dates_by_order.items()
        if len(dates) == max_date_count > 0
    }
    year_last_orders = [order for order in spans if order != "ymd"]
    if "ymd" in spans and all(spans["ymd"] < spans[order] for order in year_last_orders):
        return list(spans)
    # By convention, dot-separated dates never start with the month.
    is_dot_separated = all(re.match(r"\D*\d+\.", cell) for cell in cells)
    if len(year_last_orders) != 1 and is_dot_separated:
        return ["dmy"]
    return year_last_orders or ["dmy"]


def infer_date_order(state: InferenceState, column: TableColumn) -> Ambiguity | None:
    """Infer the date order of `column`, and set `day_first` or `year_first` in `state`.

    Returns
    -------
    Ambiguity or None
        An ambiguity if the column mixes orders, or if the candidate orders give different dates.
        It is not added to `state`.
    """
    if not find_ambiguous_dates(column.sample):
        return None
    cells = find_ambiguous_dates(_strip_times(column).unique_values)
    declared_order = _get_declared_order(state.options)
    orders = [declared_order] if declared_order else _find_candidate_orders(cells)
    if len(orders) > 1:
        # All date columns of a file use the same order, so the others can narrow the candidates.
        table_cells = [
            cell
            for table_column in state.table
            if is_date_column(table_column)
            for cell in find_ambiguous_dates(table_column.sample)
        ]
        table_orders = _find_candidate_orders(cells + table_cells)
        orders = [order for order in table_orders if order in orders] or orders
    unparsed_cells = [cell for cell in cells if _parse_date(cell, orders[0]) is None]
    conflicting_cells = [
        cell for cell in unparsed_cells if _parse_date(cell, "dmy") or _parse_date(cell, "mdy")
    ]
    if conflicting_cells:
        message = (
            f"In column {column.name!r}, {conflicting_cells[0]!r} has its day and month in another "
            "order than the other dates. Write them all in one way."
        )
        return Ambiguity(message, {})
    ambiguous_cells = [
        cell for cell in cells if len({_parse_date(cell, order) for order in orders}) > 1
    ]
    if ambiguous_cells:
        message = (
            f"In column {column.name!r}, {ambiguous_cells[0]!r} could be in more than one order."
        )
        return Ambiguity(message, dict(_RESOLUTION_BY_ORDER[order] for order in orders))
    if len(orders) == 1:
        _, order_options = _RESOLUTION_BY_ORDER[orders[0]]
        for option_name, value in order_options.items():
            state.set_inferred_option(option_name, value, "the file's dates")
    return None
