import errno
import hashlib
import json
import shutil
import sys
from itertools import count, permutations
from pathlib import Path

import pytest

from mmre.errors import InputError, RunError
from mmre.rendering.output_directory import MANIFEST_FILENAME, publish_output, read_manifest

KINDS = ["site", "report", "ranking"]


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)


def publish_files(output_directory, files, kind="report"):
    """Publish `files`, a mapping from relative path to text, and return the notices."""
    with publish_output(output_directory, kind) as output:
        write_files(output.directory, files)
    return output.notices


def read_texts(output_directory):
    """Return the text of each file except the manifest, by relative path."""
    files = [
        path
        for path in output_directory.rglob("*")
        if path.is_file() and path.name != MANIFEST_FILENAME
    ]
    return {path.relative_to(output_directory).as_posix(): path.read_text() for path in files}


def read_tree(output_directory):
    """Return the bytes of each file, and False for each directory, by path."""
    return {path: path.is_file() and path.read_bytes() for path in output_directory.rglob("*")}


def test_publish_output_replaces_unmodified_files_and_keeps_user_files(tmp_path):
    write_files(tmp_path, {"notes.txt": "user"})
    publish_files(tmp_path, {"same.html": "1", "stale.html": "1", "deleted.html": "1"})
    (tmp_path / "deleted.html").unlink()
    assert publish_files(tmp_path, {"same.html": "2"}) == []
    assert read_texts(tmp_path) == {"notes.txt": "user", "same.html": "2"}


def test_publish_output_refuses_to_overwrite_unlisted_file(tmp_path):
    publish_files(tmp_path, {"a.html": "1"})
    write_files(tmp_path, {"b.html": "user"})
    initial_tree = read_tree(tmp_path)
    with pytest.raises(InputError, match=r"b\.html exists"):
        publish_files(tmp_path, {"a.html": "2", "b.html": "2"})
    assert read_tree(tmp_path) == initial_tree


@pytest.mark.parametrize("name", ["report.html", "results.json", "1-a.ipynb", "deep/a.css"])
def test_publish_output_backs_up_each_edit_and_reports_path(name, tmp_path):
    publish_files(tmp_path, {name: "generated"})
    backup_paths = {}
    for edited_text in ("first note", "second note"):
        write_files(tmp_path, {name: edited_text})
        (notice,) = publish_files(tmp_path, {name: "generated"})
        backup_paths[edited_text] = Path(notice.split(" is kept as ")[1].removesuffix("."))
    assert all(path.read_text() == edited_text for edited_text, path in backup_paths.items())
    assert {path.suffix for path in backup_paths.values()} == {Path(name).suffix}
    assert read_texts(tmp_path)[name] == "generated"


def test_publish_output_succeeds_after_run_that_omits_edited_notebook(tmp_path):
    publish_files(tmp_path, {"report.html": "1", "4-model.ipynb": "1"})
    write_files(tmp_path, {"4-model.ipynb": "edited"})
    assert len(publish_files(tmp_path, {"report.html": "2"})) == 1
    assert publish_files(tmp_path, {"report.html": "3", "4-model.ipynb": "3"}) == []
    expected = {"report.html": "3", "4-model.ipynb": "3", "4-model.edited-1.ipynb": "edited"}
    assert read_texts(tmp_path) == expected


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_publish_output_treats_symlink_as_edited(tmp_path):
    output_directory = tmp_path / "out"
    publish_files(output_directory, {"report.html": "1"})
    (output_directory / "report.html").replace(tmp_path / "sent.html")
    (output_directory / "report.html").symlink_to(tmp_path / "sent.html")
    publish_files(output_directory, {"report.html": "2"})
    assert (output_directory / "report.edited-1.html").is_symlink()
    assert (tmp_path / "sent.html").read_text() == "1"


@pytest.mark.parametrize(("first_kind", "second_kind"), list(permutations(KINDS, 2)))
def test_publish_output_rejects_other_output_kind(first_kind, second_kind, tmp_path):
    publish_files(tmp_path, {"first.html": "1"}, first_kind)
    initial_tree = read_tree(tmp_path)
    with pytest.raises(InputError, match=f"a {first_kind}, .* a {second_kind} .*--out"):
        publish_files(tmp_path, {"second.html": "2"}, second_kind)
    assert read_tree(tmp_path) == initial_tree


def test_publish_output_keeps_report_nested_in_site(tmp_path):
    publish_files(tmp_path, {"example/index.html": "1"}, "site")
    publish_files(tmp_path / "example", {"report.html": "report"})
    publish_files(tmp_path, {"index.html": "2"}, "site")
    assert read_texts(tmp_path) == {"index.html": "2", "example/report.html": "report"}


@pytest.mark.parametrize(
    ("arguments", "existing_kind"), [(["report", "example"], "site"), (["build"], "report")]
)
def test_command_rejects_directory_of_other_output_kind(
    arguments, existing_kind, run_command, tmp_path
):
    publish_files(tmp_path, {"page.html": "1"}, existing_kind)
    process = run_command(*arguments, "--out", tmp_path)
    assert process.returncode == 2
    assert f"contains a {existing_kind}" in process.stderr
    assert read_texts(tmp_path) == {"page.html": "1"}


def write_legacy_output(output_directory, names, input_hash):
    write_files(output_directory, dict.fromkeys(names, "old"))
    manifest = {
        "files": dict.fromkeys(names, hashlib.sha256(b"old").hexdigest()),
        "stamp": input_hash,
    }
    (output_directory / MANIFEST_FILENAME).write_text(json.dumps(manifest, indent=1))


@pytest.mark.parametrize(
    ("kind", "names", "input_hash"),
    [
        ("report", ["1-answers.ipynb", "2-estimates.ipynb", "report.html", "results.json"], None),
        ("site", [".buildinfo", ".executed/index.json", "index.html"], "5f" * 32),
    ],
)
def test_read_manifest_infers_kind_of_legacy_manifest(kind, names, input_hash, tmp_path):
    write_legacy_output(tmp_path, names, input_hash)
    assert read_manifest(tmp_path).kind == kind
    assert publish_files(tmp_path, {names[-1]: "new"}, kind) == []
    assert read_texts(tmp_path) == {names[-1]: "new"}


def test_publish_output_backs_up_notebook_missing_from_legacy_manifest(tmp_path):
    write_legacy_output(tmp_path, ["report.html"], None)
    write_files(tmp_path, {"4-model.ipynb": "edited", "5-ideas.ipynb": "unlisted"})
    publish_files(tmp_path, {"4-model.ipynb": "new"})
    expected = {"4-model.edited-1.ipynb": "edited", "5-ideas.ipynb": "unlisted"}
    assert read_texts(tmp_path) == expected | {"4-model.ipynb": "new"}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "null",
        "{}",
        '{"files": {"report.html": "',
        '{"files": ["report.html"], "stamp": null}',
        '{"files": {"report.html": 1}, "stamp": null}',
        '{"files": {}, "stamp": []}',
        '{"files": {}}',
        '{"kind": ["report"], "files": {}, "stamp": null}',
    ],
)
def test_publish_output_rejects_malformed_manifest(text, tmp_path):
    write_files(tmp_path, {"report.html": "1", MANIFEST_FILENAME: text})
    initial_tree = read_tree(tmp_path)
    with pytest.raises(InputError, match=r"\.mmre\.json cannot be read"):
        publish_files(tmp_path, {"report.html": "2"})
    assert read_tree(tmp_path) == initial_tree


def test_publish_output_ignores_manifest_path_outside_directory(tmp_path):
    (tmp_path / "out").mkdir()
    write_legacy_output(tmp_path / "out", ["../outside.txt"], None)
    publish_files(tmp_path / "out", {"report.html": "1"})
    assert read_texts(tmp_path) == {"outside.txt": "old", "out/report.html": "1"}


@pytest.mark.parametrize(
    ("error", "expected_type"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), RunError)],
    ids=["interrupt", "full disk"],
)
@pytest.mark.parametrize("failing_move_index", range(6))
def test_publish_output_rolls_back_failed_move(
    failing_move_index, error, expected_type, tmp_path, monkeypatch
):
    publish_files(tmp_path, {"a": "1", "old/b": "1"})
    write_files(tmp_path, {"a": "edited"})
    initial_tree = read_tree(tmp_path)
    original_replace = Path.replace
    move_counter = count()

    def replace_or_raise(source, target):
        if next(move_counter) == failing_move_index:
            raise error
        return original_replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_or_raise)
    with pytest.raises(expected_type):
        publish_files(tmp_path, {"a": "2", "new/c": "2"})
    assert read_tree(tmp_path) == initial_tree


def raise_disk_full(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("is_copy", [False, True])
def test_publish_output_keeps_previous_output_on_full_disk(is_copy, tmp_path):
    output_directory = tmp_path / "out"
    publish_files(output_directory, {"a": "1"})
    write_files(tmp_path, {"source/a": "2"})
    initial_tree = read_tree(tmp_path)
    with (
        pytest.raises(RunError, match="No space left"),
        publish_output(output_directory, "report") as output,
    ):
        if is_copy:
            shutil.copytree(
                tmp_path / "source", output.directory / "source", copy_function=raise_disk_full
            )
        raise_disk_full()
    assert read_tree(tmp_path) == initial_tree


def test_publish_output_removes_only_its_empty_directories(tmp_path):
    with pytest.raises(RunError), publish_output(tmp_path / "a" / "b" / "c", "site"):
        raise_disk_full()
    assert read_tree(tmp_path) == {}
    (tmp_path / "user").mkdir()
    publish_files(tmp_path, {"part/chapter/page.html": "1"})
    publish_files(tmp_path, {"page.html": "2"})
    assert {path.name for path in tmp_path.iterdir()} == {MANIFEST_FILENAME, "page.html", "user"}


def test_publish_output_reports_failed_scratch_removal(tmp_path, monkeypatch):
    publish_files(tmp_path, {"report.html": "1"})

    def raise_permission_error(*_, **__):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr("os.unlink", raise_permission_error)
    (notice,) = publish_files(tmp_path, {"report.html": "2"})
    (scratch,) = tmp_path.glob(".mmre-*")
    assert str(scratch) in notice
    assert (tmp_path / "report.html").read_text() == "2"


def test_publish_output_names_locked_file(tmp_path, monkeypatch):
    publish_files(tmp_path, {"report.html": "1", "rows.csv": "1"})
    original_replace = Path.replace

    def replace_unless_locked(source, target):
        if source == tmp_path / "rows.csv":
            raise PermissionError(errno.EACCES, "In use", str(source), None, str(target))
        return original_replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_unless_locked)
    with pytest.raises(InputError, match=r"rows\.csv: In use"):
        publish_files(tmp_path, {"report.html": "2", "rows.csv": "2"})
    assert read_texts(tmp_path) == {"report.html": "1", "rows.csv": "1"}
