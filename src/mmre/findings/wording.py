"""Formatting of numbers, lists and names for display."""

import math
import re
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import pandas as pd

from mmre.data import Projects
from mmre.statistics import Interval

UNDEFINED_TEXT = "–"
TOO_FEW_ROWS_MESSAGE = "Too few rows to tell."
# A unit that starts with a multiplier stays plural after 1, as in "1 thousand hours".
_UNIT_MULTIPLIER_PATTERN = re.compile(r"(?i)(k|thousands?|millions?|1?000)\s")


def number(value: Any, style: str | None = None) -> str:
    """Format `value` with at least three significant digits, or with the format spec `style`.

    A Python or NumPy integer has no decimals. A non-finite value is `UNDEFINED_TEXT`.

    >>> number(1234.5), number(0.30828), number(2.0), number(-0.0001, ".2f")
    ('1,234', '0.308', '2.00', '0.00')
    """
    if not math.isfinite(value):
        return UNDEFINED_TEXT
    if style is None:
        magnitude = abs(float(f"{value:.3g}"))
        if isinstance(value, Integral) or magnitude < 1e-12:
            style = ",.0f"
        else:
            decimals = max(0, 2 - math.floor(math.log10(magnitude)))
            style = f",.{decimals}f" if magnitude < 1e12 else ".2e"
    return format(value, f"z{style}").replace("-", "−")


def format_p_value(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def percent(share: float) -> str:
    """Format `share` as a whole percentage, without rounding to 0% or 100% from inside (0, 1)."""
    share = round(share, 12)  # Rounding error can leave a sum of shares just below 1.
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "under 1%" if share < 0.5 else "over 99%"
    return number(share, ",.0%")


def interval(found: Interval, style: str | None = None) -> str:
    """Format `found` as "value (low to high)", or only its value if a bound is not finite."""
    if not math.isfinite(found.low + found.high):
        return number(found.value, style)
    value = number(found.value, style)
    low = number(found.low, style)
    high = number(found.high, style)
    return f"{value} ({low} to {high})"


def joined(items: Iterable[Any], conjunction: str = "and") -> str:
    """Join `items` as "a, b and c", or return "none" if there are no items."""
    *leading_items, last_item = [str(item) for item in items] or ["none"]
    if not leading_items:
        return last_item
    leading_text = ", ".join(leading_items)
    return f"{leading_text} {conjunction} {last_item}"


def counted(count: int, thing: str) -> str:
    """Return `count` with the noun `thing`, which gets an "s" unless `count` is 1."""
    return f"1 {thing}" if count == 1 else f"{count:,} {thing}s"


def replace_control_characters(text: Any) -> str:
    """Replace each control character that a terminal or an SVG would interpret with a space."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]", " ", str(text))


def title(data: Projects) -> str:
    """Return the name of `data`, followed by "(simulated)" if it is synthetic."""
    return f"{data.name} (simulated)" if data.simulated else data.name


def with_unit(label: Any, data: Projects) -> str:
    """Return `label`, followed by the effort unit of `data` in parentheses if it has one."""
    return f"{label} ({data.unit})" if data.unit else str(label)


def _convert_unit_to_singular(unit: str) -> str:
    """Remove the plural "s" of the head noun: the word before "of" or "per", or the last word."""
    if _UNIT_MULTIPLIER_PATTERN.match(unit):
        return unit
    noun_phrase, *qualifier = re.split(r"(?= (?:of|per) )", unit, maxsplit=1)
    singular_phrase = re.sub(r"^([\w -]*[^\Ws])s$", r"\1", noun_phrase)
    return "".join([singular_phrase, *qualifier])


def amount(value: float, unit: str | None = None) -> str:
    """Format `value` without trailing zeros, followed by `unit`, which is singular after "1".

    >>> amount(4.0, "hours"), amount(1.0, "hours"), amount(12345.6), amount(0.25)
    ('4 hours', '1 hour', '12,346', '0.25')
    """
    value_text = re.sub(r"\.0+$|(\.\d*[1-9])0+$", r"\1", number(value))
    if unit is None:
        return value_text
    if value_text == "1":
        unit = _convert_unit_to_singular(unit)
    return f"{value_text} {unit}"


def get_column_caption(column: Any, projects: Projects) -> str:
    """Return the catalogue's display name for `column`, or else the column name."""
    return projects.captions.get(column, str(column))


def format_row_label(labels: pd.Series, row_index: int, projects: Projects) -> str:
    """Return the label at position `row_index`: "APP-12", or "Row 17" if it is only digits."""
    label = str(labels.iloc[row_index])
    return f"{get_column_caption(labels.name, projects)} {label}" if label.isdigit() else label


def get_row_noun(projects: Projects) -> str:
    """Return the noun for one row of `projects`: "project" or "task"."""
    return "project" if projects.kind == "projects" else "task"


def join_sentences(*sentences: str) -> str:
    """Join the non-empty `sentences` with spaces."""
    return " ".join(filter(None, sentences))


def format_methods_paragraph(*sentences: str) -> str:
    """Join `sentences` into a methods paragraph for the user's paper.

    "of ours" is replaced, because in that paper it would refer to the paper's authors.
    """
    return (
        join_sentences(*sentences)
        .replace(" of ours", " of mmre's own")
        .replace("), published", ")")
    )
