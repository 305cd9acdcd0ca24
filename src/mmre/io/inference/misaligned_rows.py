"""Detect rows that do not match the table's columns: second headers, stray quotes and shifts."""

import numpy as np

from mmre.io.formats.header import is_amount_header, is_numeric_cell, is_text_cell
from mmre.io.inference.state import ORIGIN_UNRESOLVED, InferenceState
from mmre.io.parsing.column import COLUMN_SAMPLE_SIZE, BoolArray, TableColumn, match_pattern
from mmre.io.parsing.efforts import ParsedEfforts
from mmre.io.parsing.vocabulary import TermSet
from mmre.io.rows.row_status import find_repeated_headers, find_rows_after_end
from mmre.io.table import SourceTable


def _find_second_headers(
    table: SourceTable, amount_columns: list[TableColumn], row_mask: BoolArray
) -> BoolArray:
    """Return the mask of the rows in `row_mask` that look like the header of another table.

    Such a row has text in the amount columns, and either names an amount or follows an empty row.
    """
    amount_headers = TermSet(column.header for column in amount_columns)
    selected_columns = [column.select_rows(row_mask) for column in amount_columns]
    is_text = np.array([column.map_cells(is_text_cell) for column in selected_columns])
    has_amount_header = np.any(
        [
            column.map_cells(lambda cell: is_amount_header(cell, amount_headers))
            for column in selected_columns
        ],
        axis=0,
    )
    # A cell such as "no estimate" is a comment, although it names an amount.
    has_negation = np.any(
        [match_pattern(column.text, r"\bnot?\b") for column in selected_columns], axis=0
    )
    follows_empty_row = ~np.roll(table.non_empty_mask, 1)[row_mask]
    is_table_start = (has_amount_header & ~has_negation) | follows_empty_row
    header_mask = row_mask.copy()
    header_mask[row_mask] = is_table_start & (is_text.sum(axis=0) >= min(2, len(amount_columns)))
    return header_mask


def _find_stray_quote_rows(
    table: SourceTable, amount_columns: list[TableColumn], separator: str
) -> BoolArray:
    """Return the mask of rows with a multiline cell that contains other rows of the file."""
    columns = list(table)
    amount_indices = [columns.index(column) for column in amount_columns]
    cell_patterns = [
        "[0-9][0-9.,:]*" if index in amount_indices else f"[^{separator}\n]*"
        for index in range(max(amount_indices) + 1)
    ]
    separator_pattern = f"[{separator}]"
    row_pattern = separator_pattern.join(cell_patterns)
    stray_quote_mask = np.zeros(len(table), dtype=bool)
    for index, column in enumerate(columns):
        pattern = rf"\n{row_pattern}(?:{separator_pattern}|\r?\n|$)"
        if index < min(amount_indices):  # The cell also contains the remainder of its own row.
            remainder_pattern = separator_pattern.join(cell_patterns[index:])
            pattern += rf"|^{remainder_pattern}(?:{separator_pattern}.*)?\r?\n"
        if column.is_text and column.can_contain_bytes(b"\n"):
            stray_quote_mask |= match_pattern(column.cells, pattern)
    return stray_quote_mask


def _find_shifted_rows(
    table: SourceTable, amount_columns: list[TableColumn], row_mask: BoolArray
) -> BoolArray:
    """Return the mask of the rows in `row_mask` whose cells appear to be in the wrong columns.

    Such a row has an atypical cell count and a number in a non-numeric column, or it has the tail
    of a split phrase in a numeric column.
    """
    extra_cell_counts = np.concatenate([file.extra_cell_counts for file in table.source_files])
    median_extra_count = np.median(extra_cell_counts[row_mask][:COLUMN_SAMPLE_SIZE])
    atypical_mask = row_mask & (extra_cell_counts != median_extra_count)
    last_amount_index = max(map(list(table).index, amount_columns))
    shifted_mask = np.zeros(len(table), dtype=bool)
    for index, column in enumerate(list(table)[1:], start=1):
        # An extra cell shifts the amounts to the right, and a missing cell to the left.
        if index <= last_amount_index:
            candidate_mask = atypical_mask & (extra_cell_counts < 0)
        elif column.header:
            candidate_mask = atypical_mask & (extra_cell_counts > 0)
        else:
            candidate_mask = row_mask & (extra_cell_counts > 0)
        if candidate_mask.any() and not (
            column.header and column.select_rows(~atypical_mask).has_numbers
        ):
            is_numeric = column.select_rows(candidate_mask).map_cells(is_numeric_cell)
            shifted_mask[candidate_mask] |= is_numeric
        if (
            index <= last_amount_index
            and column.is_text
            and column.numeric_values is None
            and column.has_numbers
        ):
            shifted_mask |= match_pattern(column.cells, r"^ +[a-z]{2}") & ~column.missing_mask
    return shifted_mask & row_mask


def check_row_alignment(inference: InferenceState, efforts: ParsedEfforts) -> BoolArray:
    """Report second headers, stray quotes and shifted cells, and return the data rows.

    Parameters
    ----------
    inference : InferenceState
        Receives the ambiguities, and a provisional `end_row` for each second header.
    efforts : ParsedEfforts
        The parsed amounts. Only a row with an unparsable amount can be a header.

    Returns
    -------
    bool array of shape (row_count,)
        The rows that can be tasks or totals. It excludes empty rows, repeated headers, rows in
        `skip_row`, and rows from `end_row` on.
    """
    table = inference.table
    amount_columns = [
        column for column in table.get_amount_columns(inference.options) if column.header
    ]
    if not amount_columns:
        amount_columns = [next(iter(table))]
    data_mask = table.non_empty_mask & ~find_repeated_headers(table, efforts)
    unparsable_mask = data_mask & np.any(list(efforts.unparsable_masks.values()), axis=0)
    if unparsable_mask.any():
        end_row_mask = table.match_option_rows(inference.options, "end_row")
        below_end_mask = find_rows_after_end(table, inference.options) & ~end_row_mask
        reported_mask = inference.report_ambiguous_rows(
            _find_second_headers(table, amount_columns, unparsable_mask) & ~below_end_mask,
            "There is a second header in {rows}. If the tasks start below it, set --header.",
            {
                "If the tasks end above it": "end_row",
                "If the tasks continue in the same columns": "skip_row",
            },
        )
        inference.append_option_values(
            "end_row", table.format_row_selectors(reported_mask), ORIGIN_UNRESOLVED
        )
    data_mask &= ~find_rows_after_end(table, inference.options)
    separator = table.source_files[0].separator
    if separator and all(file.separator for file in table.source_files) and data_mask.any():
        keep_resolution = {"If the file is correct": "task_row"}
        numeric_columns = [column for column in amount_columns if column.has_numbers]
        inference.report_ambiguous_rows(
            _find_stray_quote_rows(table, numeric_columns or amount_columns, separator) & data_mask,
            'In {rows}, a stray quote (") starts a cell that includes the following rows. '
            'Delete it, or escape a literal quote as """".',
            keep_resolution,
        )
        inference.report_ambiguous_rows(
            _find_shifted_rows(table, amount_columns, data_mask),
            "In {rows}, there are more cells than columns, or the cells are shifted. "
            f"Quote each cell that contains {separator!r}, and do not omit empty cells.",
            {"To exclude the row": "skip_row", **keep_resolution},
        )
    return data_mask & ~table.match_option_rows(inference.options, "skip_row")
