"""Concatenate the tables of several files, such as the parts of one long export."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mmre.io.inference.state import InferenceState
from mmre.io.limits import validate_table_size
from mmre.io.parsing.column import TableColumn
from mmre.io.parsing.efforts import ParsedEfforts
from mmre.io.parsing.vocabulary import format_truncated_list
from mmre.io.table import SourceFile, SourceTable

# Task sizes may differ between files, but a larger ratio of median actuals indicates that the
# files use different units.
UNIT_MISMATCH_RATIO = 30


def combine_tables(tables: Sequence[SourceTable]) -> SourceTable:
    """Concatenate the rows of `tables`, matching columns by case-insensitive name.

    Parameters
    ----------
    tables
        One table per file. A single table is returned unchanged.

    Returns
    -------
    SourceTable
        The union of the columns, indexed from 1. Cells are blank where a file has no such column.
        A repeated file name gets the file's position as a suffix, as in "tasks.csv (2)".
    """
    if len(tables) == 1:
        return tables[0]
    end_offsets = np.cumsum([len(table) for table in tables])
    index = pd.RangeIndex(1, end_offsets[-1] + 1)
    chunks_by_name: dict[str, list[TableColumn]] = {}
    source_files: list[SourceFile] = []
    for table, end in zip(tables, end_offsets, strict=True):
        for column in table:
            chunk = replace(column, cells=column.cells.set_axis(index[end - len(table) : end]))
            chunks_by_name.setdefault(column.name.casefold(), []).append(chunk)
        (source_file,) = table.source_files
        file_name = source_file.file_name
        if file_name in [file.file_name for file in source_files]:
            file_number = len(source_files) + 1
            file_name = f"{file_name} ({file_number})"
        column_names = {name.casefold() for name in table.columns}
        source_files.append(replace(source_file, file_name=file_name, column_names=column_names))
    validate_table_size(row_count=len(index), cell_count=len(index) * len(chunks_by_name))

    columns = {}
    for chunks in chunks_by_name.values():
        cells = pd.concat([chunk.cells for chunk in chunks]).reindex(index)
        merged_indices = [
            chunk.cells.index[chunk.merged_mask]
            for chunk in chunks
            if chunk.merged_mask is not None
        ]
        merged_mask = index.isin(np.concatenate(merged_indices)) if merged_indices else None
        if cells.dtype == "str":
            cells = cells.fillna("")
        columns[chunks[0].name] = replace(chunks[0], cells=cells, merged_mask=merged_mask)
    file_names = [file.file_name for file in source_files]
    table_name = format_truncated_list(file_names, max_items=3, formatter=str)
    return SourceTable(table_name, columns, source_files, has_qualified_row_numbers=True)


def check_file_consistency(state: InferenceState, efforts: ParsedEfforts) -> None:
    """Report an ambiguity in `state` if the combined files differ in required columns or unit.

    Every file must have the amount columns and the id column. The units are suspect if the files'
    median actuals differ by more than `UNIT_MISMATCH_RATIO` and no default unit was given.
    """
    table = state.table
    if len(table.source_files) == 1:
        return
    for name in [*efforts.values, *(column.name for column in state.get_option_columns("id"))]:
        term_names = {column.name.casefold() for column in table.resolve_summed_columns(name)}
        incomplete_file_names = [
            file.file_name for file in table.source_files if not term_names & set(file.column_names)
        ]
        if incomplete_file_names:
            file_list = format_truncated_list(incomplete_file_names, max_items=5, formatter=str)
            state.report_blocking_ambiguity(
                f"There is no column {name!r} in {file_list}. "
                "Export the same columns in every file."
            )
    actual = efforts.values[efforts.actual_name]
    medians = actual.where(actual > 0).groupby(table.file_indices).median()
    has_default_unit = any("=" not in declaration for declaration in state.explicit_options.unit)
    if medians.max() > UNIT_MISMATCH_RATIO * medians.min() and not has_default_unit:
        max_file_name = table.source_files[int(medians.idxmax())].file_name
        min_file_name = table.source_files[int(medians.idxmin())].file_name
        message = (
            f"Tasks take far longer in {max_file_name} than in {min_file_name}. "
            "Give the files one unit."
        )
        state.report_ambiguity(message, {"If they have one": {"unit": efforts.unit or "hours"}})
