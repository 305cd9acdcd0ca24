"""Formatting of table cells, and construction of a table from its rows."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import pandas as pd

from mmre.findings.wording import UNDEFINED_TEXT, interval, number
from mmre.statistics import Interval


def format_table_cell(cell: Any, style: str | None = None) -> str:
    """Format `cell` as text. `style` is the format specification for a number or an interval."""
    if isinstance(cell, Interval):
        return interval(cell, style)
    if isinstance(cell, Real):
        return number(int(cell) if isinstance(cell, Integral) else cell, style)
    return UNDEFINED_TEXT if cell is None else str(cell)


def format_table_cells(
    table: pd.DataFrame, styles: Mapping[Any, str] | str | None = None
) -> pd.DataFrame:
    """Format every cell of `table` as text.

    Parameters
    ----------
    table
        Unrounded values.
    styles
        One format specification for all cells, or a mapping from column or row labels to
        specifications. A column's specification takes precedence over a row's.

    Returns
    -------
    DataFrame
        Strings, with the shape and labels of `table`.
    """

    def get_style(row_label: Any, column_label: Any) -> str | None:
        if isinstance(styles, Mapping):
            return styles.get(column_label, styles.get(row_label))
        return styles

    cells = [
        [
            format_table_cell(cell, get_style(row_label, column_label))
            for column_label, cell in zip(table, row, strict=True)
        ]
        for row_label, row in zip(table.index, table.astype(object).to_numpy(), strict=True)
    ]
    return pd.DataFrame(cells, table.index, table.columns, dtype="str")


def build_frame(rows: Mapping[Any, Mapping[str, Any]], *index_names: str) -> pd.DataFrame:
    """Build a DataFrame from `rows`, in order. Their keys are the index, named by `index_names`."""
    index = pd.Index(list(rows))
    return pd.DataFrame(list(rows.values()), index.set_names(index_names))
