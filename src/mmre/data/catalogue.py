"""Lookup of the catalogue's data sets by name, and of their files on disk or by download."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from mmre.data.entries import CatalogueEntry, read_catalogue_entries, read_toml
from mmre.errors import InputError, RunError
from mmre.paths import DATA_DIRECTORY, PROJECT_ROOT
lazy from mmre.data.downloads import DownloadError, download_file


@cache
def load_catalogue() -> dict[str, CatalogueEntry]:
    """Return the entries of data/catalogue.toml by key. The result is cached."""
    return read_catalogue_entries(DATA_DIRECTORY / "catalogue.toml")


def find_catalogue_entry(name: str) -> CatalogueEntry | None:
    """Return the entry whose key or alias is `name`, ignoring case, or None."""
    entries = load_catalogue().values()
    entries_by_alias = {alias.lower(): entry for entry in entries for alias in entry.aliases}
    entries_by_key = {entry.key.lower(): entry for entry in entries}
    return (entries_by_alias | entries_by_key).get(name.lower())


def data_sets(kind: str | None = None, *, having: str | None = None) -> list[str]:
    """List the catalogue's data sets, except those that exist only as synthetic data.

    Parameters
    ----------
    kind
        ``"projects"`` or ``"tasks"``, to list only the data sets with such rows.
    having
        A column role, such as ``"size"`` or ``"estimate"``, to list only the data sets whose card
        assigns a column to it.

    Returns
    -------
    list of str
        Names that ``load`` accepts, in the order of the catalogue.

    Examples
    --------
    >>> data_sets("projects", having="estimate")[0]
    'kitchenham'
    """
    entries = [entry for entry in load_catalogue().values() if entry.file]
    entries = [entry for entry in entries if kind in (None, entry.kind or "projects")]
    return [entry.key for entry in entries if having is None or having in entry.columns]


def compute_file_checksum(path: Path) -> str:
    """Return the SHA-256 of the file at `path`, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _list_mirror_directories() -> list[Path]:
    """Return the directories in `MMRE_DATA` or, if it is unset, the catalogue's `mirrors`."""
    if "MMRE_DATA" in os.environ:
        directories = os.environ["MMRE_DATA"].split(os.pathsep)
        return [Path(directory) for directory in directories if directory]
    directories = read_toml(DATA_DIRECTORY / "catalogue.toml").get("mirrors", ())
    return [PROJECT_ROOT / directory for directory in directories]


def _get_cache_directory() -> Path:
    return Path(os.environ.get("MMRE_CACHE") or user_cache_path("mmre"))


def find_local_file(entry: CatalogueEntry) -> Path | None:
    """Find the file of `entry` on disk, without downloading it.

    An entry with a `url` is searched for in the mirrors and then in the cache. Any other entry is
    searched for in `entry.directory` and then in the mirrors.

    Returns
    -------
    Path or None
        The first match, or None if there is none.

    Raises
    ------
    RunError
        If the file's checksum differs from `entry.sha256`.
    """
    if entry.url:
        directories = [*_list_mirror_directories(), _get_cache_directory()]
    else:
        directories = [entry.directory, *_list_mirror_directories()]
    for directory in directories:
        path = directory / entry.file
        if path.is_file():
            if entry.sha256 and (checksum := compute_file_checksum(path)) != entry.sha256:
                raise RunError(
                    f"{path} has the wrong checksum: its SHA-256 is {checksum}, but the entry's "
                    f"sha256 is {entry.sha256}. Replace or delete the file."
                )
            return path
    return None


@dataclass(frozen=True)
class FetchResult:
    """The `path` of a data set's file, or None. `error_message` is set if a download failed."""

    path: Path | None
    error_message: str = ""


def fetch_dataset(entry: CatalogueEntry) -> FetchResult:
    """Find the file of `entry` on disk, or download it from `entry.url` into the cache.

    Returns
    -------
    FetchResult
        Its `path` is None if the entry has no file, if the download failed, or if the file is not
        on disk and `MMRE_OFFLINE` is set.

    Raises
    ------
    InputError
        If `entry.file` does not exist and the entry has no `url`.
    RunError
        If the file's checksum differs from `entry.sha256`.
    """
    path = find_local_file(entry)
    if path is None and entry.file and not entry.url:
        expected_path = entry.directory / entry.file
        raise InputError(f"{entry.title} has no url, and there is no file called {expected_path}.")
    is_offline = os.environ.get("MMRE_OFFLINE", "0") not in ("", "0")
    if path or is_offline or not entry.url:
        return FetchResult(path)
    path = _get_cache_directory() / entry.file
    try:
        download_file(entry.url, entry.sha256, path)
    except DownloadError as error:
        return FetchResult(None, str(error))
    return FetchResult(path)


def fetch_public_data() -> list[str]:
    """Fetch every data set that has a `url`, and return one message per cause of failure."""
    public_entries = [entry for entry in load_catalogue().values() if entry.url]
    with ThreadPoolExecutor(len(public_entries) or 1) as pool:
        results = list(pool.map(fetch_dataset, public_entries))
    titles_by_cause: dict[str, list[str]] = {}
    for entry, result in zip(public_entries, results, strict=True):
        if result.path is None:
            cause = result.error_message or "MMRE_OFFLINE is set"
            titles_by_cause.setdefault(cause, []).append(entry.title)
    return [
        format_download_failure(", ".join(titles), cause)
        for cause, titles in titles_by_cause.items()
    ]


def format_download_failure(titles: str, cause: str) -> str:
    return f"{titles} could not be downloaded: {cause}."
