"""Hash the inputs of a page and of a site, so that a build never reuses a stale output."""

import hashlib
import json
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from mmre.data import compute_file_checksum
from mmre.execution import NotebookPage
from mmre.paths import (
    BASELINES_DIRECTORY,
    BOOK_DIRECTORY,
    DATA_DIRECTORY,
    NOTEBOOKS_DIRECTORY,
    PACKAGE_DIRECTORY,
    PROJECT_ROOT,
)


def get_installed_versions() -> dict[str, str]:
    """Return the versions of Python and of every installed distribution, by lowercase name."""
    versions = {
        distribution.name.lower(): distribution.version
        for distribution in distributions()
        if distribution.name
    }
    return {"python": sys.version.split()[0], **dict(sorted(versions.items()))}


def _hash_values(*values: Any) -> str:
    """Return the SHA-256 of the JSON encoding of `values`."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _hash_files(directory: Path, pattern: str, *excluded_paths: Path) -> dict[str, str]:
    """Return the checksum of each file under `directory` that matches `pattern`, by its path."""
    return {
        path.relative_to(directory).as_posix(): compute_file_checksum(path)
        for path in directory.rglob(pattern)
        if path.is_file() and not any(path.is_relative_to(excluded) for excluded in excluded_paths)
    }


@dataclass(frozen=True)
class BuildInputHashes:
    """The hashes of a build's input files.

    They are computed before the build starts, so that the next build detects an edit that is made
    during this one.

    Attributes
    ----------
    shared_hash
        Covers what every page depends on: the package, `data/` and the installed versions.
    script_hashes
        The checksum of each notebook script, by its path relative to `notebooks/`.
    prose_hash
        Covers `book/` and `_config.yml`, which affect the rendering but not the execution.
    """

    shared_hash: str
    script_hashes: dict[str, str]
    prose_hash: str

    @classmethod
    def from_current_files(cls) -> BuildInputHashes:
        """Hash the input files as they are now."""
        bytecode_directories = PACKAGE_DIRECTORY.rglob("__pycache__")
        code_hashes = _hash_files(
            PACKAGE_DIRECTORY, "*", PACKAGE_DIRECTORY / "_project", *bytecode_directories
        )
        data_hashes = _hash_files(
            DATA_DIRECTORY, "*", BASELINES_DIRECTORY, DATA_DIRECTORY / "example.csv"
        )
        config_hash = compute_file_checksum(PROJECT_ROOT / "_config.yml")
        return cls(
            shared_hash=_hash_values(code_hashes, data_hashes, get_installed_versions()),
            script_hashes=_hash_files(NOTEBOOKS_DIRECTORY, "*.py"),
            prose_hash=_hash_values(_hash_files(BOOK_DIRECTORY, "*"), config_hash),
        )

    def compute_page_hash(self, page: NotebookPage, source_hashes: Mapping[str, str | None]) -> str:
        """Return the hash of all inputs of `page`, given the hash of each data source it loads."""
        script_hash = self.script_hashes.get(f"{page.notebook}.py")
        return _hash_values(self.shared_hash, script_hash, dict(page.parameters), source_hashes)

    def compute_site_hash(self, page_hashes: Iterable[str]) -> str:
        """Return the hash of all inputs of a site, given the hash of each of its pages."""
        return _hash_values(self.shared_hash, self.prose_hash, list(page_hashes))
