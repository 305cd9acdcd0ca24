"""Read the worksheet that contains the tasks from an Excel or OpenDocument workbook."""

import io
import re
import zipfile
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import python_calamine
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mmre.data import ReadOptions
from mmre.errors import Ambiguity, AmbiguousInputError, InputError
from mmre.io.formats.header import (
    HEADER_SEARCH_ROW_COUNT,
    RawSheet,
    build_table_from_sheet,
    is_numeric_cell,
    score_header_row,
)
from mmre.io.limits import validate_table_size
from mmre.io.parsing.column import BoolArray, format_cell
from mmre.io.parsing.vocabulary import TermSet, format_truncated_list, make_name_key
from mmre.io.table import SourceTable

# Calamine allocates every cell up to the last filled row and column. A sheet whose extent has more
# cells than this is rejected unless at least a tenth of them are filled.
_MAX_SPARSE_SHEET_CELLS = 5_000_000
_ODS_TABLE_NAMESPACE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def _measure_excel_extent(xml: bytes) -> tuple[int, int, int]:
    """Return the last filled row, last filled column and filled cell count of a worksheet's XML."""
    references = re.findall(rb"""\sr=["']([A-Z]{1,3})([0-9]+)["'][^>]*(?<!/)>""", xml)
    last_column_letters = max(
        {letters for letters, _ in references},
        key=lambda letters: (len(letters), letters),
        default=b"",
    )
    last_column = 0
    for letter in last_column_letters:
        last_column = 26 * last_column + letter - ord("A") + 1
    last_row = max((int(row_number) for _, row_number in references), default=0)
    return last_row, last_column, len(references)


def _measure_ods_extents(xml: bytes) -> list[tuple[int, int, int]]:
    """Return the last filled row, last filled column and filled cell count of each ODS sheet."""
    extents = []
    row_number = column_number = last_row = last_column = filled_count = 0
    # OpenDocument run-length encodes repeated rows and cells.
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        tag = element.tag.removeprefix(_ODS_TABLE_NAMESPACE)
        if tag.endswith("table-cell"):
            column_number += int(element.get(f"{_ODS_TABLE_NAMESPACE}number-columns-repeated", 1))
            if len(element):
                last_column = max(last_column, column_number)
                filled_count += 1
        elif tag == "table-row":
            row_number += int(element.get(f"{_ODS_TABLE_NAMESPACE}number-rows-repeated", 1))
            if any(map(len, element)):
                last_row = row_number
            column_number = 0
            element.clear()
        elif tag == "table":
            extents.append((last_row, last_column, filled_count))
            row_number = last_row = last_column = filled_count = 0
    return extents


def _validate_sheet_extents(file_name: str, content: bytes) -> None:
    """Raise `InputError` if a zipped workbook is too large, or has a large and sparse sheet."""
    extents = []
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        validate_table_size(byte_count=sum(member.file_size for member in archive.infolist()))
        for member in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]*\.xml", member):
                extents.append(_measure_excel_extent(archive.read(member)))
            elif member == "content.xml":
                extents += _measure_ods_extents(archive.read(member))
    for last_row, last_column, filled_count in extents:
        if last_row * last_column > max(_MAX_SPARSE_SHEET_CELLS, 10 * filled_count):
            raise InputError(
                f"A sheet of {file_name} extends to row {last_row:,} and column {last_column:,}, "
                "but is nearly empty. Delete the stray cells outside the table: Ctrl+End selects "
                "the last one."
            )


def _read_sheet(workbook: CalamineWorkbook, sheet_name: str, read_merged_cells: bool) -> RawSheet:
    """Read one worksheet without its empty columns.

    If `read_merged_cells`, the value of a vertically merged cell is copied to each of its rows.
    """
    # Newer versions of Calamine load merged cells only on request. Older versions always do.
    has_merge_option = hasattr(python_calamine, "MergedCellsNotLoaded")
    kwargs: dict[str, Any] = {"load_merged_cells": read_merged_cells} if has_merge_option else {}
    worksheet = workbook.get_sheet_by_name(sheet_name, **kwargs)
    merged_ranges = worksheet.merged_cell_ranges if read_merged_cells else None
    rows = worksheet.to_python(skip_empty_area=False)
    cells = np.array(rows or [[""]], dtype=object)
    cells[cells == ""] = None
    merged_masks: dict[int, BoolArray] = {}
    for (top, left), (bottom, _) in merged_ranges or []:
        if top < min(bottom, len(cells)) and left < cells.shape[1]:
            merged_rows = slice(top + 1, bottom + 1)
            cells[merged_rows, left] = cells[top, left]
            merged_masks.setdefault(left, np.zeros(len(cells), dtype=bool))[merged_rows] = True
    column_indices = np.flatnonzero(pd.notna(cells).any(axis=0)).tolist()
    validate_table_size(row_count=len(cells), column_count=len(column_indices))
    frame = pd.DataFrame(cells[:, column_indices], pd.RangeIndex(1, len(cells) + 1), dtype=object)
    first_rows = [
        list(map(format_cell, row)) for row in frame.head(HEADER_SEARCH_ROW_COUNT).to_numpy()
    ]
    merged_masks = {
        column_indices.index(index): mask
        for index, mask in merged_masks.items()
        if index in column_indices
    }
    return RawSheet(sheet_name, frame, first_rows, merged_masks)


def _find_candidate_sheets(sheets: list[RawSheet], referenced_names: TermSet) -> list[RawSheet]:
    """Return the sheets that could contain the tasks, or all `sheets` if none qualifies.

    A sheet qualifies if it has amount headers, or if it has numeric rows and is at least as long
    as every sheet with amount headers.
    """
    sheets_with_headers = [
        sheet
        for sheet in sheets
        if any(score_header_row(row, referenced_names)[0] for row in sheet.first_rows)
    ]
    max_row_count = max((len(sheet.cells) for sheet in sheets_with_headers), default=0)
    candidates = []
    for sheet in sheets:
        numeric_row_count = sum(sum(map(is_numeric_cell, row)) >= 2 for row in sheet.first_rows)
        is_long_numeric_table = numeric_row_count >= 3 and len(sheet.cells) >= max_row_count
        if sheet in sheets_with_headers or is_long_numeric_table:
            candidates.append(sheet)
    return candidates or sheets


def read_workbook(file_name: str, content: bytes, options: ReadOptions) -> SourceTable:
    """Read one worksheet of a workbook as a `SourceTable`.

    Parameters
    ----------
    file_name
        The name of the file in messages. Its suffix identifies OpenDocument.
    content
        The bytes of the file.
    options
        `sheet` selects the worksheet. If it is unset, the worksheet is detected from the visible
        ones.

    Raises
    ------
    InputError
        If the workbook is corrupt or too large, or has no sheet `options.sheet`.
    AmbiguousInputError
        If several sheets could contain the tasks.
    """
    # Calamine does not read the merged cells of OpenDocument.
    read_merged_cells = not file_name.lower().endswith(".ods")
    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            _validate_sheet_extents(file_name, content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            metadata = [
                sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet
            ]
            sheet_names = [sheet.name for sheet in metadata]
            if options.sheet is None:
                selected_names = [
                    sheet.name for sheet in metadata if sheet.visible == SheetVisibleEnum.Visible
                ]
            elif options.sheet in sheet_names:
                selected_names = [options.sheet]
            else:
                sheet_key = make_name_key(options.sheet)
                selected_names = [name for name in sheet_names if make_name_key(name) == sheet_key]
            sheets = [_read_sheet(workbook, name, read_merged_cells) for name in selected_names]
    except (CalamineError, ElementTree.ParseError) as error:
        raise InputError(
            f"{file_name} cannot be read as a workbook ({error}). Some trackers export text or "
            "HTML with this file extension: open it in a spreadsheet program and save it again."
        ) from error
    if not sheets:
        raise InputError(
            f"{file_name} has no sheet {options.sheet!r}. "
            f"Its sheets are {format_truncated_list(sheet_names)}."
        )

    non_empty_sheets = [sheet for sheet in sheets if not sheet.cells.empty]
    referenced_names = TermSet(options.referenced_column_names)
    candidates = _find_candidate_sheets(non_empty_sheets, referenced_names) or sheets[:1]
    if len(candidates) > 1:
        message = f"Which sheet of {file_name} holds the tasks?"
        resolutions = {f"If {sheet.name!r}": {"sheet": sheet.name} for sheet in candidates}
        raise AmbiguousInputError([Ambiguity(message, resolutions)])
    task_sheet = candidates[0]
    table = build_table_from_sheet(task_sheet, options)
    unread_count = len(sheet_names) - len(sheets) + len(non_empty_sheets) - 1
    notes = []
    if unread_count and options.sheet is None:
        notes.append(
            f"Other sheets ({unread_count}) are hidden or hold no tasks, and are not read."
        )
    source_file = replace(
        table.source_files[0], file_name=file_name, sheet=task_sheet.name, notes=notes
    )
    table_name = f"{file_name}, sheet {task_sheet.name}" if len(sheet_names) > 1 else file_name
    return replace(table, name=table_name, source_files=[source_file])
