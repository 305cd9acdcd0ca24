"""One column of unparsed cells, with lazily computed and cached values derived from them."""

import datetime
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mmre.data import BLANK_LABEL
from mmre.errors import InputError
from mmre.io.parsing.vocabulary import (
    HEADER_KEYWORDS,
    MISSING_VALUE_TOKENS,
    UNIT_BY_ALIAS,
    split_name_tokens,
)

type BoolArray = NDArray[np.bool_]
type NumericArray = NDArray[np.floating[Any]]
type IndexArray = NDArray[np.signedinteger[Any]]

# The maximum number of cells from which the type of a column is inferred.
COLUMN_SAMPLE_SIZE = 2000
# Identifiers such as 17, T4, 1.2.3, #88, APP-12 or 86a0x, which disclose no task title or person.
_IDENTIFIER_PATTERN = r"^(?:#|(?-i:[A-Z][A-Z0-9_]*[-_]|[A-Za-z]{1,3}[-_]?))?[0-9][0-9a-z._-]*$"


def format_cell(cell: Any) -> str:
    """Convert a cell to stripped text: 3.0 to "3", a duration to h:mm:ss, and a null to ""."""
    if isinstance(cell, str):
        return cell.strip()
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, bytes):
        return cell.decode(errors="replace").strip()
    # A spreadsheet stores a duration such as 58:00 as a date just after its epoch.
    if isinstance(cell, datetime.date) and cell.year <= 1900:
        cell = pd.Timestamp(cell).tz_localize(None) - pd.Timestamp("1899-12-31")
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds(), 6), 60)
        hours, minutes = divmod(int(minutes), 60)
        return f"{hours}:{minutes:02}:{seconds:09.6f}".removesuffix(".000000")
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell)


def normalize_text(text: str) -> str:
    """Return `text` in Unicode NFC, with whitespace collapsed and byte order marks removed."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())


def match_pattern(text: pd.Series, pattern: str) -> BoolArray:
    """Return the mask of strings in `text` that contain the RE2 `pattern`, ignoring case."""
    cells = pa.array(text, pa.large_string())
    return np.array(pc.match_substring_regex(cells, pattern, ignore_case=True), dtype=bool)


@dataclass(frozen=True, eq=False)
class TableColumn:
    """One column of a `SourceTable`. Every mask has shape (row_count,).

    Attributes
    ----------
    name
        The unique name: `header`, plus the column number if the header is blank or repeated.
    header
        The normalized text of the header cell.
    cells
        The values as the file stores them.
    merged_mask
        The workbook cells that are merged with the cell above, and so repeat its value.
    is_nominal
        Whether the file format declares the column categorical, even if it looks numeric.
    """

    name: str
    header: str
    cells: pd.Series
    merged_mask: BoolArray | None = None
    is_nominal: bool = False

    @property
    def is_text(self) -> bool:
        """Whether `cells` has a string dtype."""
        return isinstance(self.cells.dtype, pd.StringDtype)

    @cached_property
    def is_nested(self) -> bool:
        """Whether any cell is a list or a record, which Parquet and JSON allow."""
        cell_types = set(map(type, self.cells.to_numpy())) if self.cells.dtype == object else ()
        return any(
            issubclass(cell_type, list | dict | set | np.ndarray) for cell_type in cell_types
        )

    @cached_property
    def factorization(self) -> tuple[IndexArray, Any]:
        """The codes and unique values from `pd.factorize`. A nested column raises `InputError`."""
        if self.is_nested:
            raise InputError(
                f"Column {self.name!r} holds lists or records. Each cell must be a single value."
            )
        return pd.factorize(self.text if self.is_text else self.cells, use_na_sentinel=False)

    @property
    def codes(self) -> IndexArray:
        """For each row, the index of its cell in `unique_values`."""
        return self.factorization[0]

    @cached_property
    def unique_values(self) -> pd.Series:
        """The distinct cells as text, in order of first occurrence."""
        cells = self.factorization[1]
        return pd.Series(cells if self.is_text else map(format_cell, cells.tolist()), dtype="str")

    @cached_property
    def text(self) -> pd.Series:
        """Every cell as stripped text, with "" for a null."""
        if not self.is_text:
            return self._expand_to_rows(self.unique_values)
        return self.cells.fillna("").str.strip().rename(self.name)

    @cached_property
    def numeric_values(self) -> NumericArray | None:
        """The cells as floats, with NaN for blanks, or None if any is not a plain number."""
        if self.cells.dtype.kind in "fiu":
            return self.cells.to_numpy(float, na_value=np.nan)
        if not self.is_text:
            return None
        text = pa.array(self.cells, pa.large_string())
        try:
            # A failing cast of the whole column is slow, so cast a prefix first.
            for cells in (text[:COLUMN_SAMPLE_SIZE], text):
                numbers = pc.cast(pc.if_else(pc.equal(cells, ""), None, cells), pa.float64())
            return np.asarray(numbers)
        except pa.ArrowInvalid:
            return None

    @cached_property
    def blank_mask(self) -> BoolArray:
        """The mask of cells that are null, empty or only whitespace."""
        if self.cells.dtype.kind in "fiuMm" or self.is_nested:
            return self.cells.isna().to_numpy()
        return (self.text == "").to_numpy()

    @cached_property
    def missing_mask(self) -> BoolArray:
        """The mask of cells that are blank or a missing-value token such as "n/a"."""
        return self.text.str.lower().isin(MISSING_VALUE_TOKENS).to_numpy()

    @property
    def header_stem(self) -> str:
        """The normalized header without date and boolean markers: "Closed at" gives "closed"."""
        tokens = split_name_tokens(self.header)
        return " ".join(token for token in tokens if token not in HEADER_KEYWORDS["when"])

    def can_contain_bytes(self, byte_values: bytes) -> bool:
        """Return False only if no string cell contains any of `byte_values`.

        This is a fast pre-check that scans whole Arrow buffers, so True may be a false positive.
        """
        if not self.is_text:
            return self.cells.dtype.kind == "O"
        buffers = (chunk.buffers()[-1] for chunk in pa.chunked_array(self.cells).chunks)
        return any(
            byte in content for content in map(bytes, filter(None, buffers)) for byte in byte_values
        )

    @cached_property
    def identifier_mask(self) -> BoolArray:
        """The mask of cells that are identifiers, such as APP-12, and so are safe to display."""
        if self.cells.dtype.kind in "fiu":
            return ~self.blank_mask
        return match_pattern(self.text, _IDENTIFIER_PATTERN)

    @cached_property
    def sample(self) -> pd.Series:
        """The text of up to `COLUMN_SAMPLE_SIZE` evenly spaced cells, without missing values."""
        sample_mask = np.zeros(len(self.cells), dtype=bool)
        sample_mask[:: len(self.cells) // COLUMN_SAMPLE_SIZE + 1] = True
        sampled_column = self.select_rows(sample_mask)
        cells = [] if sampled_column.is_nested else sampled_column.text.tolist()
        return pd.Series(
            [cell for cell in cells if cell.lower() not in MISSING_VALUE_TOKENS], dtype="str"
        )

    def has_majority_match(self, pattern: str) -> bool:
        """Return whether more than half of `sample` contains the RE2 `pattern`."""
        return bool(match_pattern(self.sample, pattern).sum() * 2 > len(self.sample))

    @cached_property
    def has_identifiers(self) -> bool:
        """Whether the majority of `sample` are identifiers, such as 17 or APP-12."""
        return self.has_majority_match(_IDENTIFIER_PATTERN)

    @cached_property
    def has_numbers(self) -> bool:
        """Whether the majority of `sample` are amounts, such as 3, $1,200, 2:30 or 1d 4h."""
        return self.has_majority_match(
            r"^\W{0,2}[0-9][0-9.,:' e-]*(?:[a-z%$€£]+\.?[0-9.,: ]*){0,4}\W?$"
        )

    @property
    def has_non_numeric_text(self) -> bool:
        """Whether the column has text values, of which at most half are amounts."""
        return self.cells.dtype.kind == "O" and not self.sample.empty and not self.has_numbers

    @property
    def has_unit_names(self) -> bool:
        """Whether every value in `sample` is the name of a unit, such as "h" or "days"."""
        cells = self.sample.unique() if self.has_non_numeric_text else [""]
        return all(" ".join(split_name_tokens(cell)) in UNIT_BY_ALIAS for cell in cells)

    @cached_property
    def is_unique(self) -> bool:
        """Whether no two cells have the same text."""
        # Testing for strictly increasing numbers is faster than hashing the text.
        if (
            self.numeric_values is not None
            and (self.numeric_values[1:] > self.numeric_values[:-1]).all()
        ):
            return True
        return len(pc.unique(pa.array(self.text))) == len(self.cells)

    def find_duplicate_rows(self, row_mask: BoolArray) -> BoolArray:
        """Restrict `row_mask` to rows whose non-blank cell occurs more than once in `row_mask`."""
        if self.is_unique:
            return np.zeros(len(row_mask), dtype=bool)
        non_blank_mask = row_mask & ~self.blank_mask
        code_counts = np.bincount(self.codes[non_blank_mask], minlength=len(row_mask))
        return non_blank_mask & (code_counts[self.codes] > 1)

    def select_rows(self, row_mask: BoolArray) -> TableColumn:
        """Return a column of the rows in `row_mask`. A proper subset has no `merged_mask`."""
        if row_mask.all():
            return self
        return TableColumn(self.name, self.header, self.cells[row_mask], is_nominal=self.is_nominal)

    def map_cells(self, function: Callable[[str], Any]) -> NDArray[Any]:
        """Return `function(text)` for each row, calling `function` once per unique value."""
        return np.array([function(cell) for cell in self.unique_values.tolist()])[self.codes]

    def match_value(self, value: str) -> BoolArray:
        """Return the mask of cells that equal `value`, ignoring case and extra whitespace."""
        normalized_value = normalize_text(value).casefold()
        return self.map_cells(lambda cell: normalize_text(cell).casefold() == normalized_value)

    def _expand_to_rows(self, unique_text: Any) -> pd.Series:
        """Expand `unique_text`, which is aligned with `unique_values`, to one string per row."""
        row_text = pd.array(unique_text, dtype="str").take(self.codes)
        return pd.Series(row_text, self.cells.index, name=self.name)

    def get_labels(self, row_mask: BoolArray) -> pd.Series:
        """Return the normalized text of the rows in `row_mask`."""
        labels = [normalize_text(cell) for cell in self.unique_values.tolist()]
        return self._expand_to_rows(labels)[row_mask]

    def to_categorical(self, row_mask: BoolArray) -> pd.Series:
        """Return the rows in `row_mask` as an ordered categorical.

        Labels that differ only in case share the first spelling, and blanks become `BLANK_LABEL`.
        The categories are sorted numerically if all are numbers, and otherwise as strings.
        """
        codes = self.codes[row_mask]
        present_mask = np.bincount(codes, minlength=len(self.unique_values)) > 0
        spellings: dict[str, str] = {}
        labels = [
            normalize_text(cell) or BLANK_LABEL
            for cell in self.unique_values[present_mask].tolist()
        ]
        labels = [spellings.setdefault(label.casefold(), label) for label in labels]
        categories = pd.Index(sorted(spellings.values()), dtype="str")
        if categories.str.fullmatch(r"[0-9]+(\.[0-9]+)?").all():
            categories = categories[np.argsort(categories.astype(float), kind="stable")]
        label_indices = present_mask.cumsum()[codes] - 1
        categorical = pd.Categorical(labels, categories, ordered=True).take(label_indices)
        return pd.Series(categorical, self.cells.index[row_mask], name=self.name)
