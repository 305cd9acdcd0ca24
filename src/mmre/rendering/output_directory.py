"""Replacement of an output directory's files, with rollback on failure.

A manifest lists the files that mmre wrote. No other file is overwritten or deleted.
"""

import errno
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from secrets import token_hex
from typing import Any, Literal, get_args

from mmre.data import compute_file_checksum
from mmre.errors import InputError, RunError

MANIFEST_FILENAME = ".mmre.json"
_SCRATCH_PREFIX = ".mmre-"

type OutputKind = Literal["site", "report", "ranking", "study"]
# The source path and the target path of a rename.
type _Move = tuple[Path, Path]


@dataclass(frozen=True)
class OutputManifest:
    """The record of the last output in a directory. The field names are its JSON keys.

    Attributes
    ----------
    kind
        The kind of output, or None if the directory has no manifest.
    files
        Each file's checksum, by its POSIX path relative to the directory.
    stamp
        The hash of the inputs from which the output was built, if it can be cached.
    """

    kind: OutputKind | None = None
    files: dict[str, str] = field(default_factory=dict)
    stamp: str | None = None


@dataclass(frozen=True)
class StagedOutput:
    """The staging area that `publish_output` yields.

    Attributes
    ----------
    directory
        An empty directory in which to write the new output.
    notices
        Messages for the user, such as the backup path of an edited file. They are added when the
        `with` block exits.
    """

    directory: Path
    notices: list[str] = field(default_factory=list)

    def write_files(self, files: Mapping[str, bytes]) -> None:
        """Write `files`, a mapping from relative path to content, under `directory`."""
        for name, content in files.items():
            (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
            (self.directory / name).write_bytes(content)


def _is_valid_manifest(document: Any) -> bool:
    """Return whether the parsed JSON `document` has a manifest's keys and value types."""
    return (
        isinstance(document, dict)
        and document.get("kind", "site") in get_args(OutputKind.__value__)
        and isinstance(document.get("files"), dict)
        and all(isinstance(checksum, str) for checksum in document["files"].values())
        and "stamp" in document
        and isinstance(document["stamp"], str | None)
    )


def _convert_legacy_manifest(document: dict[str, Any], output_directory: Path) -> dict[str, Any]:
    """Convert a manifest of version 0.1.0 to the current format, and return any other unchanged.

    That version wrote no "kind", set "stamp" only for sites, and omitted some edited notebooks
    from "files". Those notebooks get an empty checksum, so they are treated as edited.
    """
    if "kind" in document:
        return document
    if document["stamp"] is not None:
        return document | {"kind": "site"}
    page_names = ("estimates", "comparison", "model", "size", "tasks")
    notebook_names = [
        path.name
        for page_name in page_names
        for path in output_directory.glob(f"[2-6]-{page_name}.ipynb")
    ]
    files = dict.fromkeys(notebook_names, "") | document["files"]
    return document | {"kind": "report", "files": files}


def _is_inside_directory(directory: Path, name: str) -> bool:
    """Return whether the path `name` stays in `directory` after its parents are resolved."""
    return (directory / name).parent.resolve().is_relative_to(directory.resolve())


@contextmanager
def _translate_os_errors(output_directory: Path) -> Iterator[None]:
    """Re-raise an OSError as InputError, or as RunError for a full disk or a failed copy."""
    message = f"Cannot write to {output_directory}, so it is unchanged"
    try:
        yield
    except shutil.Error as error:
        # `copytree` collects its failures, each as (source, target, reason).
        _, _, reason = error.args[0][0]
        raise RunError(f"{message}: {reason}.") from error
    except OSError as error:
        error_type = RunError if error.errno in (errno.ENOSPC, errno.EDQUOT) else InputError
        # A failed move has two paths, of which one is in the scratch directory.
        paths = [str(path) for path in (error.filename, error.filename2) if path]
        reported_paths = [path for path in paths if _SCRATCH_PREFIX not in path][:1]
        reason = ": ".join([*reported_paths, str(error.strerror or error)])
        raise error_type(f"{message}: {reason}.") from error


def read_manifest(output_directory: Path) -> OutputManifest:
    """Read the manifest of `output_directory`.

    Returns
    -------
    OutputManifest
        Empty if there is no manifest. Paths outside `output_directory` are omitted.

    Raises
    ------
    InputError
        If the manifest is unreadable or malformed.
    """
    path = output_directory / MANIFEST_FILENAME
    if not os.path.lexists(path):
        return OutputManifest()
    try:
        document = json.loads(path.read_bytes())
        if not _is_valid_manifest(document):
            raise ValueError('"kind", "files" or "stamp" is missing or invalid')
        document = _convert_legacy_manifest(document, output_directory)
        files = {
            name: checksum
            for name, checksum in document["files"].items()
            if _is_inside_directory(output_directory, name)
        }
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(
            f"{path} cannot be read ({error}), so the files that mmre wrote cannot be identified. "
            "Move the directory, or give another --out."
        ) from error
    return OutputManifest(document["kind"], files, document["stamp"])


def make_relative_source_path(output_directory: Path, source: str) -> str:
    """Return `source` as a path relative to `output_directory`, or unchanged if it is no file.

    Published notebooks contain the result, and an absolute path would disclose local directories.
    """
    path = Path(source).expanduser()
    if not path.is_file():
        return source
    try:
        absolute_path = path.parent.resolve() / path.name
        return Path(os.path.relpath(absolute_path, output_directory.resolve())).as_posix()
    except ValueError:  # On Windows, there is no relative path to another drive.
        return path.name


def is_file_unmodified(path: Path, checksum: str | None) -> bool:
    """Return whether `path` is a regular file, not a symbolic link, that has this `checksum`."""
    return path.is_file() and not path.is_symlink() and compute_file_checksum(path) == checksum


def validate_output_directory(
    output_directory: Path, kind: OutputKind, file_names: Iterable[str] = ()
) -> None:
    """Check that output can be written to `output_directory` without overwriting a user's file.

    Parameters
    ----------
    output_directory
        The value of --out. It need not exist.
    kind
        The kind of output to be written.
    file_names
        The relative paths of the files to be written.

    Raises
    ------
    InputError
        If `output_directory` is a file, if it contains another kind of output, or if one of
        `file_names` exists and is not a file that the manifest lists.
    """
    with _translate_os_errors(output_directory):
        if output_directory.exists() and not output_directory.is_dir():
            raise InputError(f"--out must be a directory, but {output_directory} is a file.")
        manifest = read_manifest(output_directory)
        if manifest.kind not in (None, kind):
            raise InputError(
                f"{output_directory} contains a {manifest.kind}, and a {kind} requires a separate "
                "directory. Give another --out."
            )
        for name in file_names:
            path = output_directory / name
            if os.path.lexists(path) and (name not in manifest.files or path.is_dir()):
                raise InputError(
                    f"{path} exists and is not a file listed in {MANIFEST_FILENAME}; refusing to "
                    "overwrite it. Move it, or give another --out."
                )


def _find_backup_path(path: Path) -> Path:
    """Return the first unused path of the form `<stem>.edited-<number><suffix>`."""
    candidates = (
        path.with_name(f"{path.stem}.edited-{number}{path.suffix}") for number in count(1)
    )
    return next(candidate for candidate in candidates if not os.path.lexists(candidate))


def _list_previous_output_moves(
    output_directory: Path, discard_directory: Path
) -> tuple[list[_Move], list[_Move]]:
    """Return the moves that discard the unmodified files, and those that back up edited ones."""
    discard_moves = []
    backup_moves = []
    for index, (name, checksum) in enumerate(read_manifest(output_directory).files.items()):
        path = output_directory / name
        if is_file_unmodified(path, checksum):
            discard_moves.append((path, discard_directory / str(index)))
        elif path.is_file() or path.is_symlink():
            backup_moves.append((path, _find_backup_path(path)))
    manifest_path = output_directory / MANIFEST_FILENAME
    if manifest_path.exists():
        discard_moves.append((manifest_path, discard_directory / MANIFEST_FILENAME))
    return discard_moves, backup_moves


def _remove_empty_directories(directories: Iterable[Path]) -> None:
    """Remove each of `directories` that is empty, children before their parents."""
    for directory in sorted(set(directories), reverse=True):
        with suppress(OSError):
            directory.rmdir()


def _restore_moved_files(moves: list[_Move]) -> None:
    """Undo the completed `moves` in reverse order. Raise RunError if that fails."""
    try:
        for source, target in reversed(moves):
            if not os.path.lexists(source) and os.path.lexists(target):
                target.replace(source)
    except OSError as error:
        raise RunError(
            f"The output is incomplete, since a failed update could not be rolled back: {error}. "
            "Run the command again."
        ) from error


def _move_files_with_rollback(moves: list[_Move]) -> None:
    """Perform `moves` in order, and undo them on any exception, including KeyboardInterrupt."""
    started_moves: list[_Move] = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            started_moves.append((source, target))
            source.replace(target)
    except BaseException:
        _restore_moved_files(started_moves)
        raise


def _install_staged_files(
    staging_directory: Path, output_directory: Path, kind: OutputKind, input_hash: str | None
) -> list[_Move]:
    """Replace the previous output with the staged files, and return the edited files' moves."""
    staged_paths = sorted(path for path in staging_directory.rglob("*") if path.is_file())
    checksums = {
        path.relative_to(staging_directory).as_posix(): compute_file_checksum(path)
        for path in staged_paths
    }
    validate_output_directory(output_directory, kind, checksums)
    manifest_json = json.dumps(vars(OutputManifest(kind, checksums, input_hash)), indent=1)
    (staging_directory / MANIFEST_FILENAME).write_text(manifest_json, encoding="utf-8")

    file_names = [*read_manifest(output_directory).files, *checksums]
    subdirectories = [
        output_directory / parent for name in file_names for parent in Path(name).parents[:-1]
    ]
    discard_moves, backup_moves = _list_previous_output_moves(
        output_directory, staging_directory.with_name("old")
    )
    install_moves = [
        (staging_directory / name, output_directory / name)
        for name in [MANIFEST_FILENAME, *checksums]
    ]
    try:
        _move_files_with_rollback([*backup_moves, *discard_moves, *install_moves])
    finally:
        _remove_empty_directories(subdirectories)
    return backup_moves


@contextmanager
def publish_output(
    output_directory: Path, kind: OutputKind, input_hash: str | None = None
) -> Iterator[StagedOutput]:
    """Yield a staging area, whose files replace the previous output if the block succeeds.

    A previous output file that the user has edited is kept under a new name.

    Parameters
    ----------
    output_directory
        The destination. It is created if it does not exist.
    kind
        The kind of output. One kind never replaces another.
    input_hash
        The hash of the build's inputs, stored in the manifest as `stamp`.

    Yields
    ------
    StagedOutput
        The caller must print its `notices` after the block: they name the renamed files.

    Raises
    ------
    InputError
        If `validate_output_directory` fails, or the directory is not writable.
    RunError
        If the disk is full, or a copy or the rollback fails.
    """
    new_directories = [
        directory
        for directory in (output_directory, *output_directory.parents)
        if not os.path.lexists(directory)
    ]
    # Inside `output_directory`, so that each move is a rename on one file system. On Windows, the
    # files of a `TemporaryDirectory` would keep their owner-only permissions when moved.
    scratch_directory = output_directory / (_SCRATCH_PREFIX + token_hex(8))
    output = StagedOutput(scratch_directory / "new")
    try:
        with _translate_os_errors(output_directory):
            output.directory.mkdir(parents=True)
            yield output
            backup_moves = _install_staged_files(
                output.directory, output_directory, kind, input_hash
            )
            for path, backup_path in backup_moves:
                output.notices.append(f"Your edited {path.name} is kept as {backup_path}.")
    finally:
        shutil.rmtree(scratch_directory, ignore_errors=True)
        if os.path.lexists(scratch_directory):
            output.notices.append(
                f"The scratch directory {scratch_directory} could not be removed."
            )
        _remove_empty_directories(new_directories)
