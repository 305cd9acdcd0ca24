"""Detect the format, compression and encoding of a file, and read it as a table."""

import csv
import json
import re
import zipfile
from collections.abc import Callable
from compression import bz2, gzip, lzma, zlib, zstd
from pathlib import Path
from typing import IO, Any

import chardet
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy from pyarrow import parquet

from mmre.data import ReadOptions
from mmre.errors import InputError
from mmre.io.formats.arff import is_arff, read_arff
from mmre.io.formats.delimited import read_delimited_text
from mmre.io.limits import validate_table_size
from mmre.io.table import SourceTable, build_table_from_frame
lazy from mmre.io.formats.workbooks import read_workbook

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUPPORTED_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "mac-roman", "cp932", "cp949", "gb18030"),
]
_OPENER_BY_SUFFIX: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
}
# The exceptions that an unreadable or corrupt file can raise.
_READ_ERRORS = (
    *(OSError, EOFError, UnicodeError, csv.Error, json.JSONDecodeError, RuntimeError),
    *(lzma.LZMAError, zstd.ZstdError, zlib.error, zipfile.BadZipFile, pa.ArrowException),
)


def read_table_file(path: Path, options: ReadOptions, read_all_columns: bool = True) -> SourceTable:
    """Read a file in any supported format as a `SourceTable`.

    Parameters
    ----------
    path
        A workbook, a Parquet file, or an optionally compressed ARFF, JSON or delimited text file.
    options
        `sheet` and `header` select the worksheet and the header row. If they are unset, the
        column names that the options reference help to detect them.
    read_all_columns
        If False, the unused numeric columns of a large delimited file are left blank.

    Raises
    ------
    InputError
        If the file is unreadable or corrupt, or exceeds a size limit.
    """
    file_name = path.name.encode(errors="replace").decode()
    try:
        return _read_by_format(path, file_name, options, read_all_columns)
    except MemoryError:
        # Arrow's memory error is also an `ArrowException`, but does not mean a corrupt file.
        raise
    except _READ_ERRORS as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{file_name} cannot be read: {cause}") from error


def _read_by_format(
    path: Path, file_name: str, options: ReadOptions, read_all_columns: bool
) -> SourceTable:
    """Call the reader for the format that the file's suffix or content indicates."""
    validate_table_size(byte_count=path.stat().st_size)
    suffix = path.suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        return read_workbook(file_name, path.read_bytes(), options)
    if options.sheet is not None:
        raise InputError(f"--sheet needs a workbook, but {file_name} is not one.")
    if suffix in (".parquet", ".pq"):
        return build_table_from_frame(_read_parquet(path), file_name)
    content = _read_as_utf8(path, file_name)
    if is_arff(content):
        return read_arff(file_name, content.decode())
    if ".json" in path.suffixes or re.match(rb'\s*(\[\s*[\[\]{]|\{\s*")', content):
        frame = _parse_json_records(file_name, content.decode())
        return build_table_from_frame(frame, file_name, row_noun="record")
    return read_delimited_text(file_name, content, options, read_all_columns)


def _open_decompressed(path: Path, file_name: str) -> IO[bytes]:
    """Open `path` as a binary stream, decompressing it if its suffix requires that."""
    suffix = path.suffix.lower()
    if suffix in _OPENER_BY_SUFFIX:
        return _OPENER_BY_SUFFIX[suffix](path)
    if suffix != ".zip":
        return path.open("rb")
    with zipfile.ZipFile(path) as archive:
        members = [
            member for member in archive.namelist() if not re.search("^__MACOSX/|/$", member)
        ]
        if len(members) != 1:
            raise InputError(f"{file_name} must contain one file, but contains {len(members)}.")
        return archive.open(members[0])


def _read_as_utf8(path: Path, file_name: str) -> bytes:
    """Return the decompressed content as UTF-8, checking the size limits after each block."""
    blocks = []
    line_count = 0
    byte_count = 0
    with _open_decompressed(path, file_name) as stream:
        # An uncompressed file is read as one block, which `join` returns without a copy.
        while block := stream.read(max(2**22, path.stat().st_size)):
            blocks.append(block)
            line_count += block.count(b"\n") or block.count(b"\r")
            byte_count += len(block)
            validate_table_size(row_count=line_count - 1, byte_count=byte_count)
    content = b"".join(blocks)
    # A prefix suffices if every byte is ASCII. Otherwise any byte may determine the encoding.
    max_bytes = 2**16 if content.isascii() else len(content) + 1
    detection = chardet.detect(content, max_bytes=max_bytes, include_encodings=SUPPORTED_ENCODINGS)
    encoding = detection["encoding"]
    if encoding is None:
        raise InputError(
            f"{file_name} is not text. Use a CSV, TSV, ARFF, JSON, Excel or Parquet file."
        )
    return content if encoding in ("ascii", "utf-8") else content.decode(encoding).encode()


def _parse_json_records(file_name: str, text: str) -> pd.DataFrame:
    """Parse a JSON array of objects, flattening nested objects to columns like `fields.status`."""
    records = json.loads(text) if text.lstrip().startswith("[") else None
    if records is None or not all(isinstance(record, dict) for record in records):
        raise InputError(
            f'{file_name} must be a JSON array of records, such as [{{"actual": 3}}, ...].'
        )
    return pd.json_normalize(records)


def _read_parquet(path: Path) -> pd.DataFrame:
    """Read a Parquet file after validating its decoded size.

    A small file can decode to a very large table, so strings stay dictionary-encoded until their
    total size is known.
    """
    with path.open("rb") as stream:
        metadata = parquet.read_metadata(stream)
        row_groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        chunks = [
            row_group.column(index)
            for row_group in row_groups
            for index in range(metadata.num_columns)
        ]
        byte_count = sum(
            max(chunk.total_uncompressed_size, 8 * chunk.num_values) for chunk in chunks
        )
        validate_table_size(row_count=metadata.num_rows, byte_count=byte_count)
        dictionary_names = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page}
        file = parquet.ParquetFile(stream, read_dictionary=sorted(dictionary_names))
        scalar_names = [
            field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)
        ]
        table = file.read(scalar_names)
    for column in table.columns:
        if pa.types.is_dictionary(column.type):
            for chunk in column.chunks:
                lengths = pc.binary_length(chunk.dictionary).take(chunk.indices)
                byte_count += pc.sum(lengths).as_py() or 0
    validate_table_size(byte_count=byte_count)
    frame = table.to_pandas(ignore_metadata=True)
    # Nested columns are not read. Each is filled with empty lists, so that using it raises
    # `InputError` in `TableColumn.factorization`.
    for index, field in enumerate(file.schema_arrow):
        if pa.types.is_nested(field.type):
            frame.insert(index, field.name, [[]] * metadata.num_rows, allow_duplicates=True)
    return frame
