"""Read Weka's ARFF format: attribute declarations followed by comma-separated data lines."""

import csv
import re

import pandas as pd

from mmre.errors import InputError
from mmre.io.table import SourceFile, SourceTable, build_named_columns, build_padded_frame

# Captures an attribute's name and its type.
_ATTRIBUTE_PATTERN = r"""(?im)^\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)[ \t]*(.*)"""
_QUOTED_STRING_PATTERN = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
# Java's date format tokens as `strptime` directives. Some files write YYYY-MM-DD for yyyy-MM-dd.
_DIRECTIVE_BY_JAVA_TOKEN = {
    **{"yyyy": "%Y", "YYYY": "%Y", "yy": "%y", "YY": "%y", "MMMM": "%B", "MMM": "%b"},
    **{"MM": "%m", "M": "%m", "dd": "%d", "DD": "%d", "d": "%d"},
    **{"HH": "%H", "hh": "%I", "mm": "%M", "ss": "%S", "'T'": "T"},
}


def is_arff(content: bytes) -> bool:
    """Return whether `content` starts with @relation or @attribute, after any comments."""
    return bool(re.match(rb"(?i)(?:\s|%[^\r\n]*+)*+@(relation|attribute)\s", content))


def _create_unsupported_variant_error(file_name: str, variant: str, remedy: str) -> InputError:
    return InputError(f"{file_name} is {variant} ARFF, which is not supported. {remedy}.")


def _parse_data_line(file_name: str, line: str) -> list[str]:
    """Split a comma- or tab-separated data line into cells, ignoring a trailing % comment."""
    if line.startswith("{"):
        raise _create_unsupported_variant_error(file_name, "sparse", "Save it as dense")
    line = re.sub(rf"({_QUOTED_STRING_PATTERN})|%.*", r"\1", line).strip()
    if re.search(r"\{[^{}]*\}$", line):
        raise _create_unsupported_variant_error(
            file_name, "weighted", "Remove the weights in braces"
        )
    unquoted_text = re.sub(_QUOTED_STRING_PATTERN, "", line)
    first_quote = re.search("['\"]", line)
    reader = csv.reader(
        [line],
        delimiter="," if "," in unquoted_text else "\t",
        quotechar=first_quote[0] if first_quote else "'",
        escapechar="\\",
        skipinitialspace=True,
    )
    return next(reader)


def _convert_to_iso_dates(cells: pd.Series, java_format: str) -> pd.Series:
    """Rewrite the `cells` that match `java_format` as YYYY-MM-DD, and keep the others."""
    date_format = re.sub(
        "|".join(_DIRECTIVE_BY_JAVA_TOKEN),
        lambda match: _DIRECTIVE_BY_JAVA_TOKEN[match[0]],
        java_format,
    )
    dates = pd.to_datetime(cells.str.strip(), format=date_format, errors="coerce", exact=False)
    return dates.dt.strftime("%Y-%m-%d").fillna(cells)


def read_arff(file_name: str, text: str) -> SourceTable:
    """Parse the text of a dense ARFF file.

    Returns
    -------
    SourceTable
        One column per attribute, indexed by line number. Dates with a declared format are
        converted to ISO 8601.

    Raises
    ------
    InputError
        If the file is sparse, weighted or relational, has no @data line, or has a line with more
        cells than attributes.
    """
    sections = re.split(r"(?im)^[ \t]*@data\b.*\n?", "\n".join(text.splitlines()), maxsplit=1)
    if len(sections) < 2:
        raise InputError(f"{file_name} has no @data line.")
    header_section, data_section = sections
    attributes = re.findall(_ATTRIBUTE_PATTERN, header_section)
    if any(data_type.lower().startswith("relational") for _, data_type in attributes):
        raise _create_unsupported_variant_error(
            file_name, "relational", "Remove the relational attribute"
        )

    rows_by_number = {}
    first_line_number = header_section.count("\n") + 2
    for line_number, line in enumerate(data_section.splitlines(), start=first_line_number):
        row = _parse_data_line(file_name, line.strip())
        if any(row[len(attributes) :]):
            raise InputError(
                f"Line {line_number} of {file_name} has more cells than there are attributes: "
                f"{len(row)} instead of {len(attributes)}."
            )
        rows_by_number[line_number] = row
    cells = build_padded_frame(rows_by_number, len(attributes))
    for index, (_, data_type) in enumerate(attributes):
        date_match = re.match(r"""(?i)date\s+(?:"([^"]+)"|'([^']+)'|([^\s%]+))""", data_type)
        if date_match:
            cells[index] = _convert_to_iso_dates(cells[index], "".join(date_match.groups("")))
    header_row = [name.strip("'\"") for name, _ in attributes]
    nominal_indices = [
        index for index, (_, data_type) in enumerate(attributes) if data_type.startswith("{")
    ]
    columns = build_named_columns(header_row, cells, nominal_indices=nominal_indices)
    source_file = SourceFile(file_name, cells.index.to_numpy(), row_noun="line")
    return SourceTable(file_name, columns, [source_file])
