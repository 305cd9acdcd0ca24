"""The table of unparsed cells, with column lookup by name and row lookup by selector.

A row selector is a value of an option such as `--skip-row`: row numbers (`9` or `6,9`) or a row's
name, optionally prefixed with a file name (`march.csv:9`). Every mask has shape (row_count,).
"""

import difflib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from mmre.data import NO_COLUMN, ReadOptions
from mmre.errors import InputError, format_option_flag
from mmre.io.limits import validate_table_size
from mmre.io.parsing.column import BoolArray, IndexArray, TableColumn, format_cell, normalize_text
from mmre.io.parsing.vocabulary import format_truncated_list, make_name_key, normalize_name

# Jira exports a user-defined field under the header "Custom field (NAME)", or a translation of it.
_CUSTOM_FIELD_PATTERN = r"(?i)(?:custom|benutzerdef|champs? perso|campo perso)[^(（]*[(（](.*)[)）]"


@dataclass(frozen=True)
class SourceFile:
    """Metadata of one file that contributes rows to a `SourceTable`.

    Attributes
    ----------
    file_name
        The name that messages and row selectors use.
    row_numbers
        The 1-based number of each data row, as a spreadsheet or text editor shows it.
    row_noun
        What `row_numbers` count: "row", "line" or "record".
    sheet
        The name of the worksheet that was read, for a workbook.
    header
        The 1-based number of the header row, if the format has one.
    separator
        The delimiter, for delimited text.
    extra_cell_counts
        Each row's cell count minus the header's, for delimited text.
    notes
        Sentences about the file for the load summary.
    column_names
        The file's casefolded column names. Set only when several files are combined.
    """

    file_name: str
    row_numbers: IndexArray
    row_noun: str = "row"
    sheet: str | None = None
    header: int | None = None
    separator: str | None = None
    extra_cell_counts: IndexArray = field(default_factory=lambda: np.zeros(0, dtype=int))
    notes: Sequence[str] = ()
    column_names: Collection[str] = ()


@dataclass(frozen=True, eq=False)
class SourceTable:
    """The data rows of one or more files. Iteration yields columns, and `len` counts rows."""

    name: str
    columns: Mapping[str, TableColumn]
    source_files: Sequence[SourceFile]
    # Whether row numbers are prefixed with the file name, as in "march.csv:9".
    has_qualified_row_numbers: bool = False

    def __getitem__(self, name: str) -> TableColumn:
        return self.columns[name]

    def __iter__(self) -> Iterator[TableColumn]:
        return iter(self.columns.values())

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def index(self) -> pd.Index:
        """The pandas index that all columns share."""
        return next(iter(self)).cells.index

    @property
    def has_decimal_point_format(self) -> bool:
        """Whether every file is comma-separated or ARFF, which suggests a decimal point."""
        return all(file.separator == "," or file.row_noun == "line" for file in self.source_files)

    @cached_property
    def row_numbers(self) -> IndexArray:
        """Each row's 1-based number in its file."""
        return np.concatenate([file.row_numbers for file in self.source_files])

    @cached_property
    def file_indices(self) -> IndexArray:
        """For each row, the index of its file in `source_files`."""
        row_counts = [len(file.row_numbers) for file in self.source_files]
        return np.repeat(np.arange(len(self.source_files)), row_counts)

    @cached_property
    def non_empty_mask(self) -> BoolArray:
        """The mask of rows that have at least one non-blank cell."""
        blank_mask = np.ones(len(self), dtype=bool)
        for column in self:
            if blank_mask.any():
                blank_mask[blank_mask] = column.select_rows(blank_mask).blank_mask
        return ~blank_mask

    @cached_property
    def _columns_by_header_key(self) -> dict[str, list[TableColumn]]:
        """The columns by `make_name_key(header)`, and a Jira custom field by its name too."""
        columns_by_key: dict[str, list[TableColumn]] = {}
        for column in self:
            custom_field = re.fullmatch(_CUSTOM_FIELD_PATTERN, column.header)
            for header in [column.header, *(custom_field.groups() if custom_field else ())]:
                columns_by_key.setdefault(make_name_key(header), []).append(column)
        return columns_by_key

    def find_columns_by_header(self, headers: Iterable[str]) -> list[TableColumn]:
        """Return the columns that match `headers`, in that order, ignoring case and punctuation."""
        keys = dict.fromkeys(filter(None, map(make_name_key, headers)))
        return [column for key in keys for column in self._columns_by_header_key.get(key, ())]

    def find_columns_by_header_stem(self, stems: Iterable[str]) -> list[TableColumn]:
        """Return the columns whose `header_stem` is in `stems`: "closed" finds "Closed at"."""
        stem_by_column = {column: column.header_stem for column in self}
        return [
            column
            for stem in stems
            for column in self
            if column.header and stem_by_column[column] == stem
        ]

    def has_column(self, name: str) -> bool:
        """Return whether `name` is a column name or matches a header."""
        return name in self.columns or bool(self.find_columns_by_header([name]))

    def resolve_column(self, name: str, option: str) -> TableColumn:
        """Return the one column that a user-supplied name refers to.

        Parameters
        ----------
        name
            An exact column name, or else a header in any case and punctuation.
        option
            The option that supplied `name`, such as "--actual", for error messages.

        Raises
        ------
        InputError
            If `name` matches no column or several.
        """
        matches = [self[name]] if name in self.columns else self.find_columns_by_header([name])
        if len(matches) == 1:
            return matches[0]
        if matches:
            names = format_truncated_list(column.name for column in matches)
            raise InputError(f"{option} {name!r} matches several columns: {names}. Specify one.")
        exact_names = {normalize_name(column_name): column_name for column_name in self.columns}
        close_matches = difflib.get_close_matches(normalize_name(name), exact_names, n=1)
        hint = f" Did you mean {exact_names[close_matches[0]]!r}?" if close_matches else ""
        raise InputError(
            f"{option}: {self.name} has no column {name!r}.{hint} "
            f"Its columns are {format_truncated_list(self.columns)}."
        )

    def resolve_summed_columns(self, name: str, option: str = "The card") -> list[TableColumn]:
        """Return the columns whose sum is the amount `name`: one, or several as in "Dev+Test"."""
        terms = [term.strip() for term in name.split("+")]
        if name in self.columns or not all(map(self.has_column, terms)):
            terms = [name]
        return [self.resolve_column(term, option) for term in terms]

    def resolve_amount_name(self, name: str, option: str) -> str:
        """Return `name` with exact column names: "dev+test" becomes "Dev + Test"."""
        if self.is_no_column_sentinel(name):
            return name
        return " + ".join(column.name for column in self.resolve_summed_columns(name, option))

    def get_amount_columns(self, options: ReadOptions) -> list[TableColumn]:
        """Return the distinct columns of the efforts and sizes that `options` names."""
        names = [
            name for name in options.amount_column_names if not self.is_no_column_sentinel(name)
        ]
        return list(
            dict.fromkeys(column for name in names for column in self.resolve_summed_columns(name))
        )

    def get_option_columns(self, options: ReadOptions, option_name: str) -> list[TableColumn]:
        """Return the columns that the option `option_name` names, or [] if it is unset or none."""
        value = getattr(options, option_name) or ()
        names = [value] if isinstance(value, str) else value
        # Setting `status` to the actual's column means that the table has no status column.
        if option_name == "status" and value == options.actual:
            return []
        return [
            self.resolve_column(name, format_option_flag(option_name))
            for name in names
            if not self.is_no_column_sentinel(name)
        ]

    def get_option_column(self, options: ReadOptions, option_name: str) -> TableColumn | None:
        """Return the first column that the option `option_name` names, or None."""
        return next(iter(self.get_option_columns(options, option_name)), None)

    def is_no_column_sentinel(self, name: str) -> bool:
        """Return whether `name` is `NO_COLUMN`, in any case, and is not a column's name."""
        return name.lower() == NO_COLUMN and name not in self.columns

    def match_option_rows(self, options: ReadOptions, option_name: str) -> BoolArray:
        """Return the mask of rows that the option `option_name`, such as "skip_row", selects."""
        return self.match_row_selectors(options, getattr(options, option_name))

    def match_row_selectors(self, options: ReadOptions, selectors: Iterable[str]) -> BoolArray:
        """Return the mask of rows that match any of `selectors`.

        Names are looked up in the `options.names` columns. If `has_qualified_row_numbers`, a row
        number without a file prefix matches nothing.
        """
        row_mask = np.zeros(len(self), dtype=bool)
        file_names = [file.file_name for file in self.source_files]
        for selector in selectors:
            prefix, _, remainder = selector.partition(":")
            has_file_prefix = prefix in file_names
            file_mask = self.file_indices == file_names.index(prefix) if has_file_prefix else True
            row_selector = remainder if has_file_prefix else selector
            if not re.fullmatch("[0-9]+(,[0-9]+)*", row_selector):
                for column in self.get_option_columns(options, "names"):
                    row_mask |= file_mask & column.match_value(row_selector)
            elif has_file_prefix or not self.has_qualified_row_numbers:
                row_numbers = list(map(int, row_selector.split(",")))
                row_mask |= file_mask & np.isin(self.row_numbers, row_numbers)
        return row_mask

    def find_unnamed_rows(self, options: ReadOptions, row_mask: BoolArray) -> BoolArray:
        """Restrict `row_mask` to rows that are blank in every `options.names` column.

        The result is all False if there is no such column.
        """
        name_columns = self.get_option_columns(options, "names")
        unnamed_mask = row_mask & bool(name_columns)
        for column in name_columns:
            unnamed_mask[unnamed_mask] = column.select_rows(unnamed_mask).blank_mask
        return unnamed_mask

    def find_single_cell_rows(self, row_mask: BoolArray) -> BoolArray:
        """Restrict `row_mask` to rows with at most one value, such as headings and footnotes."""
        single_cell_mask = row_mask.copy()
        if row_mask.any():
            value_masks = [
                ~column.select_rows(row_mask).missing_mask
                for column in self
                if column.header and not column.is_nested
            ]
            single_cell_mask[row_mask] = np.sum(value_masks, axis=0) < 2
        return single_cell_mask

    def is_row_number_selector(self, selector: str) -> bool:
        """Return whether `selector` lists row numbers, as "6,9" and "march.csv:9" do."""
        return bool(re.fullmatch(r"(?:.*\..*:)?[0-9]+(?:,[0-9]+)*", selector))

    def format_row_selectors(self, row_mask: BoolArray) -> list[str]:
        """Return row-number selectors that match `row_mask`, one per file."""
        selectors = []
        for file_index in np.unique(self.file_indices[row_mask]).tolist():
            row_numbers = self.row_numbers[row_mask & (self.file_indices == file_index)]
            selector = ",".join(map(str, row_numbers))
            if self.has_qualified_row_numbers:
                selector = f"{self.source_files[file_index].file_name}:{selector}"
            selectors.append(selector)
        return selectors

    def format_row_numbers(self, rows: BoolArray | IndexArray) -> list[str]:
        """Return a label such as "9" or "march.csv:9" for each of `rows`, a mask or indices.

        Results identify rows by number because cell text may be confidential.
        """
        row_numbers = self.row_numbers[rows].tolist()
        if not self.has_qualified_row_numbers:
            return list(map(str, row_numbers))
        file_names = [self.source_files[index].file_name for index in self.file_indices[rows]]
        return [
            f"{file_name}:{row_number}"
            for file_name, row_number in zip(file_names, row_numbers, strict=True)
        ]

    def describe_rows(self, rows: BoolArray | IndexArray) -> str:
        """Describe a row mask or indices as "rows 3, 5" or "row 3 of a.csv; row 9 of b.csv"."""
        descriptions = []
        for file_index in np.unique(self.file_indices[rows]).tolist():
            file = self.source_files[file_index]
            row_numbers = self.row_numbers[rows][self.file_indices[rows] == file_index].tolist()
            noun = f"{file.row_noun}s" if len(row_numbers) > 1 else file.row_noun
            description = f"{noun} {format_truncated_list(row_numbers, max_items=8)}"
            if self.has_qualified_row_numbers:
                description += f" of {file.file_name}"
            descriptions.append(description)
        return "; ".join(descriptions)

    def describe_first_cell(self, column: TableColumn, row_mask: BoolArray) -> str:
        """Describe the location and text of the first cell of `column` in `row_mask`.

        Use this only in error messages: a report must not contain cell text.
        """
        row_indices = np.flatnonzero(row_mask)[:1]
        cell_text = format_cell(column.cells.iloc[row_indices[0]])[:60]
        return f"In column {column.name!r}, {self.describe_rows(row_indices)} has {cell_text!r}"


def build_padded_frame(rows_by_number: Mapping[int, list[str]], column_count: int) -> pd.DataFrame:
    """Build a string frame indexed by row number, padding or truncating rows to `column_count`."""
    padded_rows = [(row + [""] * column_count)[:column_count] for row in rows_by_number.values()]
    return pd.DataFrame(
        padded_rows, index=list(rows_by_number), columns=range(column_count), dtype="str"
    )


def build_named_columns(
    header_row: Sequence[object],
    cells: pd.DataFrame,
    merged_masks: Mapping[int, BoolArray] | None = None,
    nominal_indices: Collection[int] = (),
) -> dict[str, TableColumn]:
    """Split `cells` into columns with unique names.

    Parameters
    ----------
    header_row
        One header per column. A blank or repeated header gets the suffix "(column N)".
    cells
        The data rows, of shape (row_count, column_count).
    merged_masks
        By column index, the mask of cells that are merged with the cell above.
    nominal_indices
        The indices of the columns that the file format declares categorical.

    Returns
    -------
    dict
        The columns by name, in file order.
    """
    headers = [normalize_text(format_cell(cell)) for cell in header_row]
    header_counts = Counter(headers)
    columns = {}
    for index, header in enumerate(headers):
        column_number = index + 1
        if header and header_counts[header] == 1:
            name = header
        else:
            name = f"{header} (column {column_number})".lstrip()
        columns[name] = TableColumn(
            name,
            header,
            cells.iloc[:, index].infer_objects(),
            merged_mask=(merged_masks or {}).get(index),
            is_nominal=index in nominal_indices,
        )
    return columns


def build_table_from_frame(frame: pd.DataFrame, name: str, row_noun: str = "row") -> SourceTable:
    """Convert a DataFrame to a `SourceTable` whose rows are numbered from 1.

    Parameters
    ----------
    frame
        The data. An index that is named or holds strings becomes a column.
    name
        The name of the table in messages.
    row_noun
        The word for a row in messages, such as "record" for JSON.
    """
    validate_table_size(row_count=len(frame), cell_count=frame.size)
    has_named_index = any(level is not None and level not in frame for level in frame.index.names)
    keep_index = has_named_index or (
        frame.index.name is None and frame.index.inferred_type == "string"
    )
    frame = frame.reset_index(drop=not keep_index, allow_duplicates=True)
    frame.index += 1
    source_file = SourceFile(name, frame.index.to_numpy(), row_noun)
    return SourceTable(name, build_named_columns(list(frame), frame), [source_file])
