"""Read source tables into `Projects`, and record why each row is used or excluded.

Only declarations change a result: a command-line option, a saved card (a TOML file of read
options), a known tracker layout, or a column header that names its role. A heuristic can only
report an `Ambiguity` for the user to resolve.

Reading has four stages:

1. `formats` reads a file into a `table.SourceTable`, within the size `limits`.
2. `inference` infers the unset `ReadOptions` in an `InferenceState`, or collects ambiguities.
3. `parsing` converts cells to amounts, efforts and dates. Its TOML files list the known column
   headers, task states, units and tracker layouts.
4. `rows` classifies each row from the `ReadOptions` alone, and builds the `Projects`.

`sources` is the entry point. `backlog` reads a file of open tasks, `predictions` the input files
of a ranking, and `studies` the datasets of a replication study. `card_toml` formats read options
as a card.
"""

lazy from mmre.io.card_toml import format_card_toml, format_entry_toml
lazy from mmre.io.predictions import read_prediction_files
lazy from mmre.io.sources import (
    compute_source_checksum,
    infer_read_options,
    load,
    read_with_backlog_and_budget,
)
lazy from mmre.io.studies import StudyDataset, read_study_datasets

__all__ = [
    "StudyDataset",
    "compute_source_checksum",
    "format_card_toml",
    "format_entry_toml",
    "infer_read_options",
    "load",
    "read_prediction_files",
    "read_study_datasets",
    "read_with_backlog_and_budget",
]
