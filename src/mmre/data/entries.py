"""Parsing of a TOML file of data set entries, such as the catalogue or a user's card."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import reduce
from pathlib import Path
from typing import Any

from mmre.data.read_options import ReadOptions, merge_options
from mmre.errors import InputError


@dataclass(frozen=True)
class CellCorrection:
    """A cell whose `public` value differs from the `value` that the paper probably used.

    `row` is the one-based number of the data row, and `evidence` is the reason for the correction.
    """

    row: int
    column: str
    public: float
    value: float
    evidence: str

    def __str__(self) -> str:
        return f"{self.column} of project {self.row} is {self.value:g} (public: {self.public:g})"


@dataclass(frozen=True)
class CatalogueEntry:
    """One data set's metadata. Every field but `key` and `directory` is a key in the TOML file.

    `columns` holds its read options. `file` is downloaded from `url`. Without a `url`, `file` is
    a local path relative to `directory`, which contains the TOML file. An entry with neither
    describes data that are not public, and is simulated.
    """

    key: str
    directory: Path
    title: str
    columns: Mapping[str, Any] = field(default_factory=dict)
    file: str = ""
    url: str = ""
    sha256: str = ""
    # "projects", "tasks" or "attempts". If empty, it is inferred from the column names.
    kind: str = ""
    # Whether `columns` fully specifies how `file` is read, which disables inference.
    complete: bool = False
    about: str = ""
    credit: str = "Not stated"
    terms: str = "Not stated."
    rows: int = 0
    unit: str = ""
    size_unit: str = ""
    # The parameters of `simulate_dataset`.
    stand_in: Mapping[str, Any] = field(default_factory=dict)
    corrections: tuple[CellCorrection, ...] = ()
    # Alternative names of the data set, and display names of its columns.
    aliases: Sequence[str] = ()
    captions: Mapping[str, str] = field(default_factory=dict)


_ENTRY_KEYS = [
    entry_field.name
    for entry_field in fields(CatalogueEntry)
    if entry_field.name not in ("key", "directory")
]


def read_toml(path: Path) -> dict[str, Any]:
    """Parse the TOML file at `path`. Raise `InputError` if it is unreadable or invalid."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{path.name} must be TOML, saved as UTF-8: {error}.") from error


def _parse_entry(key: str, table: dict[str, Any], directory: Path) -> CatalogueEntry:
    """Validate the TOML `table` of `[data.KEY]` and convert it to an entry."""
    # Each item of `answers` is merged into `columns`, so it need not repeat earlier options.
    columns = reduce(merge_options, table.pop("answers", ()), table.get("columns", {}))
    for name in table:
        if name not in _ENTRY_KEYS:
            valid_keys = ", ".join(_ENTRY_KEYS)
            raise InputError(
                f"There is no key {name!r}. Options go in `columns`. Valid keys: {valid_keys}."
            )
    if "url" in table and not {"file", "sha256"} <= table.keys():
        raise InputError("An entry with the key url must also have the keys file and sha256.")
    ReadOptions.from_mapping(columns)  # Raises if an option is invalid.
    corrections = tuple(CellCorrection(**cell) for cell in table.get("corrections", ()))
    return CatalogueEntry(
        key, directory, **{"title": key, **table, "columns": columns, "corrections": corrections}
    )


def read_catalogue_entries(path: Path) -> dict[str, CatalogueEntry]:
    """Read the `[data.NAME]` tables of the TOML file at `path`.

    Returns
    -------
    dict
        The entries by NAME, in file order.

    Raises
    ------
    InputError
        If the file is unreadable, has no such table, or has an invalid entry.
    """
    tables = read_toml(path).get("data")
    if not tables or not isinstance(tables, dict):
        raise InputError(f"{path.name} has no card: expected a TOML table such as [data.acme].")
    entries = {}
    for key, table in tables.items():
        try:
            entries[key] = _parse_entry(key, table, path.parent)
        except (InputError, TypeError, AttributeError) as error:
            raise InputError(f"In {path.name}, [data.{key}]: {error}") from error
    return entries
