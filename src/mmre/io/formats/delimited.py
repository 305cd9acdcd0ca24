"""Read delimited text, such as CSV and TSV, and detect its separator."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from mmre.data import ReadOptions
from mmre.errors import InputError
from mmre.io.formats.header import (
    HEADER_SEARCH_ROW_COUNT,
    RawSheet,
    build_table_from_sheet,
    find_header_index,
    is_numeric_cell,
    score_header_row,
)
from mmre.io.limits import MAX_TABLE_CELLS, MAX_TABLE_ROWS, validate_table_size
from mmre.io.parsing.vocabulary import KNOWN_WORDS, TermSet, split_name_tokens
from mmre.io.table import SourceTable, build_padded_frame

# In order of preference. The comma is last because it is the most likely to occur inside a cell.
_SEPARATORS = "\t;|,"
# A row must fit in one Arrow block, and small blocks are parsed faster.
_BLOCK_BYTES = 2**22
# Above this content size, skipping unused columns is faster than reading them.
_LARGE_BYTES = 2**25


def _parse_first_rows(text: str, separator: str) -> list[list[str]]:
    """Split up to `HEADER_SEARCH_ROW_COUNT` rows of `text` into stripped cells."""
    # Excel may save thousands of trailing empty cells in each row.
    lines = io.StringIO(re.sub(rf"(?m)[{separator}]{{1000,}}+$", "", text), newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [[cell.strip(" \t") for cell in row] for row in islice(reader, HEADER_SEARCH_ROW_COUNT)]


def _score_separator(rows: list[list[str]], referenced_names: TermSet) -> tuple[bool, bool, int]:
    """Return a sort key for the separator that produced `rows`. A higher key is better.

    The key holds whether the best header row names two amounts, whether it has several cells, and
    the number of rows with the same cell count.
    """
    header_row = max(rows, key=lambda row: score_header_row(row, referenced_names), default=[])
    has_amount_headers, _ = score_header_row(header_row, referenced_names)
    matching_row_count = sum(len(row) == len(header_row) for row in rows)
    return has_amount_headers, len(header_row) > 1, matching_row_count


def _find_unused_column_indices(
    header_row: list[str], rows: list[list[str]], referenced_names: TermSet
) -> set[int]:
    """Return the indices of numeric columns whose header no option or vocabulary word matches.

    The first column is never included.
    """
    unused_indices = set()
    for index, header in enumerate(header_row):
        is_known = header in referenced_names or any(
            token in KNOWN_WORDS for token in split_name_tokens(header) if not token.isdigit()
        )
        if (
            index > 0
            and not is_known
            and all(is_numeric_cell(row[index]) for row in rows if index < len(row))
        ):
            unused_indices.add(index)
    return unused_indices


def _parse_rows(
    content: bytes, separator: str, column_count: int, skipped_indices: set[int]
) -> tuple[pd.DataFrame, dict[int, list[str]]]:
    """Parse all rows of `content` as strings, leaving the columns in `skipped_indices` blank.

    Returns
    -------
    cells : DataFrame
        The rows with exactly `column_count` cells, which Arrow parses quickly, by row number.
    ragged_rows : dict
        The cells of every other row, by row number.
    """
    ragged_lines: dict[int, str] = {}

    def record_ragged_row(row: Any) -> str:
        ragged_lines[row.number] = row.text
        return "skip"

    names = [str(index) for index in range(column_count)]
    frame = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=record_ragged_row,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()),
            include_columns=[name for name in names if int(name) not in skipped_indices],
        ),
    ).to_pandas()
    blank_column = pd.Series("", frame.index if skipped_indices else [], dtype="str")
    cells = pd.DataFrame({int(name): frame.get(name, blank_column) for name in names}, copy=False)
    row_count = len(cells) + len(ragged_lines)
    cells.index = pd.RangeIndex(1, row_count + 1).difference(list(ragged_lines))
    ragged_rows = {
        row_number: _parse_first_rows(line, separator)[0]
        for row_number, line in ragged_lines.items()
    }
    return cells, ragged_rows


def read_delimited_text(
    file_name: str, content: bytes, options: ReadOptions, read_all_columns: bool
) -> SourceTable:
    """Parse delimited text, detecting its separator and its header row.

    Parameters
    ----------
    file_name
        The name of the file in messages.
    content
        The text, encoded as UTF-8.
    options
        `header` and the referenced column names are used to find the header row.
    read_all_columns
        If False and `content` exceeds `_LARGE_BYTES`, unused numeric columns are left blank.

    Raises
    ------
    InputError
        If no header or separator is found, or the table exceeds a size limit.
    """
    referenced_names = TermSet(options.referenced_column_names)
    sample_text = content[: csv.field_size_limit()].decode(errors="ignore")
    rows_by_separator = {
        separator: _parse_first_rows(sample_text, separator) for separator in _SEPARATORS
    }
    separator = max(
        _SEPARATORS,
        key=lambda candidate: _score_separator(rows_by_separator[candidate], referenced_names),
    )
    first_rows = rows_by_separator[separator]
    header_index = find_header_index(first_rows, options)
    header_row = first_rows[header_index]
    length_counts = Counter(len(row) for row in first_rows[header_index:] if len(row) > 1)
    if not length_counts and header_row[0] not in referenced_names:
        raise InputError(
            f"{file_name} has one column: its header contains no comma, semicolon, tab or |."
        )
    # Arrow recognizes a quote only as the first character of a cell, so remove leading spaces.
    if f'{separator} "' in sample_text:
        quoted_cell_pattern = rf'(?m)(?:^|(?<=[{separator}])) *("(?:[^"]++|"")*+")'
        content = re.sub(quoted_cell_pattern.encode(), rb"\1", content)

    column_count = max(length_counts, key=length_counts.__getitem__, default=1)
    if column_count * MAX_TABLE_ROWS > MAX_TABLE_CELLS:
        cell_count = column_count * content.count(b"\n")
        validate_table_size(column_count=column_count, cell_count=cell_count)
    skipped_indices: set[int] = set()
    if not read_all_columns and len(content) > _LARGE_BYTES:
        # The last row of the sample may be truncated.
        sample_rows = first_rows[header_index + 1 : -1]
        skipped_indices = _find_unused_column_indices(header_row, sample_rows, referenced_names)
    cells, ragged_rows = _parse_rows(content, separator, column_count, skipped_indices)
    row_lengths = pd.Series(column_count, pd.RangeIndex(1, len(cells) + len(ragged_rows) + 1))
    if ragged_rows:
        row_lengths[list(ragged_rows)] = [len(row) for row in ragged_rows.values()]
        column_count = int(row_lengths.max())
        validate_table_size(column_count=column_count, cell_count=len(row_lengths) * column_count)
        ragged_cells = build_padded_frame(ragged_rows, column_count)
        cells = pd.concat([cells, ragged_cells]).sort_index().astype("str").fillna("")

    padded_rows = [(row + [""] * column_count)[:column_count] for row in first_rows]
    table = build_table_from_sheet(RawSheet(file_name, cells, padded_rows), options)
    extra_cell_counts = row_lengths[table.index].to_numpy() - len(header_row)
    source_file = replace(
        table.source_files[0], separator=separator, extra_cell_counts=extra_cell_counts
    )
    return replace(table, source_files=[source_file])
