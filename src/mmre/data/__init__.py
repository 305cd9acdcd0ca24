"""The data model, and the data sets that are known by name.

- `projects` defines `Projects`, a loaded table, and `read_options` the options that read one.
- `entries` parses a TOML file of data set entries, and `catalogue` locates their files.
- `downloads` downloads a file, and `synthetic` simulates a data set that is unavailable.
- `printed` has the values that the two papers publish, and `references` the bibliography.
"""

lazy from mmre.data.catalogue import (
    compute_file_checksum,
    data_sets,
    fetch_dataset,
    fetch_public_data,
    find_catalogue_entry,
    find_local_file,
    format_download_failure,
    load_catalogue,
)
lazy from mmre.data.entries import CatalogueEntry, CellCorrection, read_catalogue_entries
lazy from mmre.data.projects import BLANK_LABEL, Backlog, LoadSummary, OpenTasks, Projects
lazy from mmre.data.read_options import (
    NO_COLUMN,
    ROW_OPTION_NAMES,
    STATE_OPTION_NAMES,
    ReadOptions,
    merge_options,
    normalize_options,
    parse_boolean_option,
)
lazy from mmre.data.references import build_methods_files, get_author_surnames, load_bibliography
lazy from mmre.data.synthetic import simulate_dataset

__all__ = [
    "BLANK_LABEL",
    "NO_COLUMN",
    "ROW_OPTION_NAMES",
    "STATE_OPTION_NAMES",
    "Backlog",
    "CatalogueEntry",
    "CellCorrection",
    "LoadSummary",
    "OpenTasks",
    "Projects",
    "ReadOptions",
    "build_methods_files",
    "compute_file_checksum",
    "data_sets",
    "fetch_dataset",
    "fetch_public_data",
    "find_catalogue_entry",
    "find_local_file",
    "format_download_failure",
    "get_author_surnames",
    "load_bibliography",
    "load_catalogue",
    "merge_options",
    "normalize_options",
    "parse_boolean_option",
    "read_catalogue_entries",
    "simulate_dataset",
]
