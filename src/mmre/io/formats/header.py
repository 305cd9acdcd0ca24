"""Detect the header row of a worksheet or text file, and build the table below it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from mmre.data import ReadOptions
from mmre.errors import Ambiguity, AmbiguousInputError, InputError
from mmre.io.parsing.column import BoolArray
from mmre.io.parsing.vocabulary import (
    HEADER_KEYWORDS,
    KNOWN_HEADERS,
    MISSING_VALUE_TOKENS,
    SUMMARY_ROW_LABELS,
    TRACKER_LAYOUTS,
    UNIT_BY_ALIAS,
    TermSet,
    split_name_tokens,
)
from mmre.io.table import SourceFile, SourceTable, build_named_columns

# The number of leading rows that are searched for the header.
HEADER_SEARCH_ROW_COUNT = 50
type TextRow = Sequence[str]

_TRACKER_EFFORT_HEADERS = TermSet(
    header for tracker in TRACKER_LAYOUTS for header in [*tracker.estimate, *tracker.actual]
)


@dataclass(frozen=True, eq=False)
class RawSheet:
    """The cells of a text file or worksheet before header detection.

    Attributes
    ----------
    name
        The name of the file or worksheet.
    cells
        All rows, indexed by 1-based row number.
    first_rows
        Up to `HEADER_SEARCH_ROW_COUNT` leading rows, as text.
    merged_masks
        By column index, the mask of cells that are merged with the cell above.
    """

    name: str
    cells: pd.DataFrame
    first_rows: Sequence[TextRow]
    merged_masks: Mapping[int, BoolArray] = field(default_factory=dict)


def is_text_cell(cell: str) -> bool:
    """Return whether `cell` starts with a word or "#", and is not a missing-value token."""
    text_match = re.match(r"\W*[^\W\d]|#|\d\W?[^\W\d]{5}", cell)
    return bool(text_match) and cell.lower() not in MISSING_VALUE_TOKENS


def is_numeric_cell(cell: str) -> bool:
    """Return whether `cell` could be an amount, such as 3, $1,200, 2:30 or 1d 4h."""
    return bool(re.fullmatch(r"[-+$€£¥]? ?(?:[.,]?\d[\d.,:']*+ ?[^\W\d]{0,7}\.? ?){1,4}", cell))


def is_amount_header(cell: str, referenced_names: TermSet) -> bool:
    """Return whether `cell` could be an effort or size header, or is in `referenced_names`."""
    if len(cell) > 100 or not is_text_cell(cell):
        return cell in referenced_names
    header_sets = (referenced_names, _TRACKER_EFFORT_HEADERS, KNOWN_HEADERS["size"])
    return (
        any(HEADER_KEYWORDS[role].has_match_in(cell) for role in ("estimate", "actual", "effort"))
        or any(cell in headers for headers in header_sets)
        or (len(cell) > 3 and cell.lower() in UNIT_BY_ALIAS)
    )


def score_header_row(row: TextRow, referenced_names: TermSet) -> tuple[bool, int]:
    """Return a sort key that is higher the more `row` resembles a header row.

    Returns
    -------
    has_amount_headers : bool
        Whether `row` has at least two amount headers and a positive `text_score`.
    text_score : int
        The number of text cells minus the number of numeric cells.
    """
    text_score = sum(map(is_text_cell, row)) - sum(map(is_numeric_cell, row))
    amount_header_count = sum(is_amount_header(cell, referenced_names) for cell in row if cell)
    return amount_header_count >= 2 and text_score > 0, text_score


def _find_amount_indices(header_row: TextRow, referenced_names: TermSet) -> list[int]:
    """Return the column indices of the amount headers in `header_row`."""
    return [
        index for index, cell in enumerate(header_row) if is_amount_header(cell, referenced_names)
    ]


def find_header_index(first_rows: Sequence[TextRow], options: ReadOptions) -> int:
    """Return the 0-based index of the header row in `first_rows`.

    `options.header` takes precedence. Otherwise the header is the first row that has two amount
    headers and is followed by data, or else the row with the highest `score_header_row`.

    Raises
    ------
    InputError
        If `options.header` is out of range, or no row has a text cell.
    """
    row_count = len(first_rows)
    if options.header is not None:
        if not 0 < options.header <= row_count:
            raise InputError(f"--header must be from 1 to {row_count}, but is {options.header}")
        return options.header - 1
    if not any(is_text_cell(cell) for row in first_rows for cell in row):
        raise InputError(
            f"The table has no header: no column names in its first {HEADER_SEARCH_ROW_COUNT} rows."
        )
    referenced_names = TermSet(options.referenced_column_names)
    scores = [score_header_row(row, referenced_names) for row in first_rows]
    candidates = [index for index, (has_amounts, _) in enumerate(scores) if has_amounts]
    # A title or summary row may have amount headers too, but it is not followed by several numeric
    # rows before the next candidate.
    for index, next_index in zip(candidates, [*candidates[1:], row_count], strict=False):
        first_amount_index = _find_amount_indices(first_rows[index], referenced_names)[0]
        numeric_row_count = sum(
            any(map(is_numeric_cell, row[first_amount_index:]))
            for row in first_rows[index:next_index]
        )
        if numeric_row_count > 1 or next_index == row_count:
            return index
        next_candidate = first_rows[next_index]
        # The next candidate repeats this header.
        if {*first_rows[index]} <= {"", *next_candidate}:
            return index
        # The next candidate is this header's row of units.
        if next_index == index + 1 and all(
            cell.lower() in UNIT_BY_ALIAS for cell in next_candidate if cell
        ):
            return index
    return scores.index(max(scores))


def _is_header_continuation(
    header_row: TextRow, next_row: TextRow, referenced_names: TermSet
) -> bool:
    """Return whether `next_row` holds the units or subheaders of the amounts in `header_row`."""
    amount_indices = _find_amount_indices(header_row, referenced_names)
    subheaders = [next_row[index] for index in amount_indices if next_row[index]]
    if (
        not subheaders
        or not all(map(is_text_cell, subheaders))
        or any(map(is_numeric_cell, next_row))
    ):
        return False
    are_units = all(
        UNIT_BY_ALIAS.keys() & split_name_tokens(cell) and len(split_name_tokens(cell)) <= 2
        for cell in subheaders
    )
    spanned_indices = [
        index + 1
        for index in amount_indices
        if index + 1 < len(header_row) and not header_row[index + 1]
    ]
    return are_units or any(is_text_cell(next_row[index]) for index in spanned_indices)


def _merge_header_rows(upper_row: TextRow, lower_row: TextRow) -> list[str]:
    """Join two header rows cell by cell. An upper header spans the blank cells to its right."""
    headers = []
    spanning_header = ""
    for upper_cell, lower_cell in zip(upper_row, lower_row, strict=True):
        if upper_cell or not lower_cell:
            spanning_header = upper_cell
        if lower_cell == upper_cell:
            headers.append(spanning_header)
        else:
            headers.append(f"{spanning_header} {lower_cell}".strip())
    return headers


def build_table_from_sheet(sheet: RawSheet, options: ReadOptions) -> SourceTable:
    """Build a table from the rows below the header of `sheet`, merging a two-row header.

    Raises
    ------
    AmbiguousInputError
        If `options.header` is unset and several rows above the detected header look like data.
    """
    first_rows = sheet.first_rows
    referenced_names = TermSet(options.referenced_column_names)
    header_index = find_header_index(first_rows, options)
    header_row = first_rows[header_index]
    data_start = header_index + 1
    if data_start < len(first_rows) and _is_header_continuation(
        header_row, first_rows[data_start], referenced_names
    ):
        header_row = _merge_header_rows(header_row, first_rows[data_start])
        data_start += 1
    elif header_index > 0 and sum(map(is_text_cell, first_rows[header_index - 1])) >= 2:
        # The row above disambiguates repeated headers, and supplies those that are blank.
        merged_headers = _merge_header_rows(first_rows[header_index - 1], header_row)
        header_row = [
            header if header and header_row.count(header) == 1 else merged_header
            for header, merged_header in zip(header_row, merged_headers, strict=True)
        ]
    data_cells = sheet.cells.iloc[data_start:]
    merged_masks = {index: mask[data_start:] for index, mask in sheet.merged_masks.items()}
    amount_indices = _find_amount_indices(header_row, referenced_names)
    numeric_rows_above = [
        row
        for row in first_rows[:header_index]
        if amount_indices and all(is_numeric_cell(row[index]) for index in amount_indices)
    ]
    header_number = header_index + 1
    if (
        len(numeric_rows_above) > 1
        and options.header is None
        and not SUMMARY_ROW_LABELS["total"].has_match_in(str(numeric_rows_above))
    ):
        message = (
            f"Rows above the header of {sheet.name} look like tasks. If so, move it to the top."
        )
        raise AmbiguousInputError([Ambiguity(message, {"If not": {"header": header_number}})])
    source_file = SourceFile(sheet.name, data_cells.index.to_numpy(), header=header_number)
    columns = build_named_columns(header_row, data_cells, merged_masks)
    return SourceTable(sheet.name, columns, [source_file])
