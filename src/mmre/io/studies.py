"""Read the datasets of a replication study from data files, catalogue names and card files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mmre.data import CatalogueEntry, Projects, find_catalogue_entry, read_catalogue_entries
from mmre.errors import InputError
from mmre.io.inference.state import InferenceState
from mmre.io.sources import create_inference_state, read_sources, resolve_source_path

_COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")


@dataclass(frozen=True)
class StudyDataset:
    """One dataset of a study. `inference_state` holds the options that `projects` was read with."""

    entry: CatalogueEntry
    inference_state: InferenceState
    projects: Projects


def _derive_dataset_name(path: Path) -> str:
    """Return the file name without its format and compression suffixes, as valid Unicode."""
    file_name = path.stem if path.suffix.lower() in _COMPRESSION_SUFFIXES else path.name
    return Path(file_name).stem.encode(errors="replace").decode()


def _resolve_entries(source: str) -> list[CatalogueEntry]:
    """Return one entry for a catalogue name or a data file, or every entry of a card file."""
    if not Path(source).is_file() and (entry := find_catalogue_entry(source)):
        # Catalogue entries are recognized by identity, so a copy is not compared with the paper's
        # published values.
        return [replace(entry)]
    path = resolve_source_path(source)
    if path.suffix.lower() == ".toml":
        return list(read_catalogue_entries(path).values())
    dataset_name = _derive_dataset_name(path)
    return [CatalogueEntry(dataset_name, path.parent, dataset_name, file=path.name)]


def _make_names_unique(entries: Sequence[CatalogueEntry]) -> list[CatalogueEntry]:
    """Prefix the directory name to keys that occur in several directories.

    Raise `InputError` if two entries still have the same key or title.
    """
    directory_counts = Counter(
        key for key, _ in {(entry.key, entry.directory.resolve()) for entry in entries}
    )
    renamed_entries = []
    for entry in entries:
        if directory_counts[entry.key] > 1 and entry.title == entry.key:
            name = f"{entry.directory.resolve().name}/{entry.key}"
            entry = replace(entry, key=name, title=name)
        renamed_entries.append(entry)
    keys = [entry.key for entry in renamed_entries]
    titles = [entry.title for entry in renamed_entries]
    for names in (keys, titles):
        name, count = Counter(names).most_common(1)[0]
        if count > 1:
            raise InputError(
                f"Two data sets are called {name}. "
                "Pass each source once, or give them unique names in a card file."
            )
    return renamed_entries


def read_study_datasets(sources: Sequence[str], options: Mapping[str, Any]) -> list[StudyDataset]:
    """Read each source as a separate dataset.

    Parameters
    ----------
    sources
        Paths of data files, catalogue names, or paths of TOML card files.
    options
        Read options by name, applied to every dataset.

    Returns
    -------
    list of StudyDataset
        The datasets, in the order of `sources`.

    Raises
    ------
    InputError
        If any dataset cannot be read. The message lists the errors and ambiguities of them all.
    """
    entries = [entry for source in sources for entry in _resolve_entries(source)]
    datasets = []
    error_messages = []
    for entry in _make_names_unique(entries):
        try:
            state = create_inference_state([entry], options)
            projects = read_sources([entry], state, corrections=True, read_all_columns=False)
        except InputError as error:
            error_messages.append(f"In {entry.title}: {error}")
        else:
            datasets.append(StudyDataset(entry, state, projects))
    if error_messages:
        raise InputError("\n\n".join(error_messages))
    return datasets
