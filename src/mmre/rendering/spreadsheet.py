"""CSV encoding of tables, with cells escaped against formula injection."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import asdict, is_dataclass
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mmre.rendering.anchors import make_unique_slug
from mmre.rendering.blocks import Blocks, Table

# Every rows file starts with these bytes. A copy that a spreadsheet has saved again does not.
ROWS_HEADER_PREFIX = codecs.BOM_UTF8 + b'"file","row","key","use","reason","counted_in",'
# A spreadsheet evaluates a cell that starts with one of these characters as a formula.
_FORMULA_PREFIX = re.compile(r"\s*[=+\-@]|[\t\r]")
# A terminal would interpret these characters. Tabs and line breaks are safe inside quotes.
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _escape_cell(cell: Any) -> Any:
    """Escape formulas and control characters in a string. A missing value becomes ""."""
    if isinstance(cell, str):
        text = _CONTROL_CHARACTER.sub(" ", cell)
        return f"'{text}" if _FORMULA_PREFIX.match(text) else text
    return "" if pd.isna(cell) else cell


def encode_table_csv(table: pd.DataFrame) -> bytes:
    """Encode `table` and its index as CSV, in UTF-8 with the byte-order mark that Excel requires.

    A string that starts with =, +, - or @ is prefixed with an apostrophe, so that it is not
    evaluated. Numbers are unchanged. All strings are quoted, so that a semicolon cannot start a
    new cell. Control characters other than tabs and line breaks become spaces.

    >>> table = pd.DataFrame({"Team": ["=1+1"], "Change": [-0.5]}).set_index("Team")
    >>> encode_table_csv(table).decode("utf-8-sig").splitlines()
    ['"Team","Change"', '"\\'=1+1",-0.5']
    """
    header = [*table.index.names, *table.columns]
    labels = table.index.to_frame().itertuples(index=False, name=None)
    cells = table.astype(object).to_numpy().tolist()
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_escape_cell, header))
    for label, row in zip(labels, cells, strict=True):
        writer.writerow(map(_escape_cell, [*label, *row]))
    return buffer.getvalue().encode("utf-8-sig")


def encode_row_status_csv(*row_status_tables: pd.DataFrame, simulated: bool) -> bytes:
    """Concatenate `row_status_tables` into one CSV file, escaped as by `encode_table_csv`.

    If `simulated` is true, a `data` column marks every row. The writer is Arrow's, which takes
    about a second for a million rows.
    """
    rows = pd.concat(row_status_tables)
    if simulated:
        rows = rows.assign(data="simulated")
    columns = {}
    for column_name, column in rows.items():
        cells = pa.array(column)
        if column.dtype.kind == "O":
            cells = pc.replace_substring_regex(
                cells.cast(pa.large_string()), _CONTROL_CHARACTER.pattern, " "
            )
            cells = pc.replace_substring_regex(cells, f"^(?:{_FORMULA_PREFIX.pattern})", r"'\0")
        columns[_escape_cell(column_name)] = cells
    buffer = io.BytesIO()
    pyarrow.csv.write_csv(pa.table(columns), buffer)
    return codecs.BOM_UTF8 + buffer.getvalue()


def _expand_intervals(frame: pd.DataFrame) -> pd.DataFrame:
    """Expand each interval in `frame` into one column per field."""

    def iter_cells(row: dict[Any, Any]) -> Iterator[tuple[str, Any]]:
        for column, cell in row.items():
            if is_dataclass(cell) and not isinstance(cell, type):
                for field_name, value in asdict(cell).items():
                    yield column if field_name == "value" else f"{column}: {field_name}", value
            else:
                yield column, cell

    return pd.DataFrame([dict(iter_cells(row)) for row in frame.to_dict("records")], frame.index)


def render_csv_files(blocks: Blocks, *, is_simulated: bool) -> dict[str, bytes]:
    """Render each table in `blocks` as CSV, by file name. A column marks simulated data."""
    files: dict[str, bytes] = {}
    for block in blocks:
        if isinstance(block, Table) and block.is_exported and not block.frame.empty:
            frame = _expand_intervals(block.frame)
            if is_simulated:
                frame = frame.assign(Data="simulated")
            files[make_unique_slug(block.name, files)] = encode_table_csv(frame)
    return {f"{stem}.csv": content for stem, content in files.items()}
