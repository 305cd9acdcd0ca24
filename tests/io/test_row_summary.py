"""The per-row table (`Projects.rows` and --rows), and the labels that identify rows."""

import json

import pandas as pd
import pyarrow as pa
import pytest

import mmre

from .reference_tasks import (
    REFERENCE_EFFORTS,
    TASKS,
    count_unreported_rows,
    format_rows,
    get_efforts,
)

# "Secret" marks free text that must not appear in any output.
EXPORT_LINES = [
    "Key,Summary,Owner,Status,Resolution,Parent,Estimate,Actual",
    *format_rows("A-{number},Secret {number},Secret,Done,Fixed,,{estimate},{actual}", TASKS[:11]),
    "A-12,Secret 12,Secret,Done,Fixed,,24,",
    "A-13,Secret 13,Secret,Done,Fixed,A-12,,40",
    "A-1,Secret 1,Secret,Done,Fixed,,2,3",
    "A-14,Secret 14,Secret,Done,Duplicate,,5,1",
    "",
    "A-15,Secret 15,Secret,Secret is away until the spring,,,9,1",
    "Secret total,,,,,,133,162",
]


def test_load_reports_use_and_reason_of_each_row(write_lines):
    projects = mmre.load(write_lines(*EXPORT_LINES))
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0

    rows = projects.rows.set_index("row")
    last_rows = rows.loc[13:, ["key", "use", "reason", "counted_in", "state_column", "state"]]
    assert list(last_rows.itertuples()) == [
        (13, "A-12", "used", "", "", "Status", "Done"),
        (14, "A-13", "left out", "part of another task", "13", "Status", "Done"),
        (15, "A-1", "left out", "repeats a Key", "2", "Status", "Done"),
        (16, "A-14", "left out", "cancelled", "", "Resolution", "Duplicate"),
        (18, "A-15", "open", "not finished", "", "Status", "(a remark)"),
        (19, "", "left out", "total row", "", "", ""),
    ]
    assert rows.loc[13, "Actual"] == 40
    assert pd.isna(rows.loc[13, "own_actual"])


def test_rows_option_matches_json_and_omits_free_text(write_lines, run_cli, tmp_path):
    rows_path = tmp_path / "rows.csv"
    result = run_cli("score", write_lines(*EXPORT_LINES), "--rows", rows_path, "--json")
    output = json.loads(result.stdout)
    rows = pd.read_csv(rows_path)
    used_rows = rows[rows["use"] == "used"]

    assert len(rows) == output["rows"]["read"]
    assert len(used_rows) == output["rows"]["used"]
    assert rows["reason"].value_counts().to_dict() == output["rows"]["dropped"]

    expected_mmre = (used_rows["Estimate"] / used_rows["Actual"] - 1).abs().mean()
    reported_mmre = output["estimates"]["Estimate"]["measures"]["mmre"]["value"]
    assert reported_mmre == pytest.approx(expected_mmre)

    notes = output["rows"]["notes"]
    assert any("Resolution is 'Duplicate'" in note and "cancelled" in note for note in notes)
    assert "Secret" not in rows_path.read_text("utf-8")
    assert "Secret" not in json.dumps(output)


def test_rows_option_escapes_formula_and_renames_reserved_column(write_lines, run_cli, tmp_path):
    path = write_lines("Task,row,Actual", *format_rows("=Job {number},{estimate},{actual}"))
    rows_path = tmp_path / "rows.csv"
    run_cli("score", path, "--id", "Task", "--estimate", "row", "--rows", rows_path)
    first_row = pd.read_csv(rows_path).iloc[0]
    assert first_row[["row", "key", "row (amount)"]].tolist() == [2, "'=Job 1", 2]


@pytest.mark.parametrize("command", ["score", "forecast", "report"])
def test_rows_option_does_not_overwrite_source(command, tasks_csv, run_cli, monkeypatch):
    monkeypatch.chdir(tasks_csv.parent)
    original_content = tasks_csv.read_bytes()
    assert run_cli(command, tasks_csv, "--rows", "tasks.csv").exit_code == 2
    assert tasks_csv.read_bytes() == original_content


def test_rows_option_marks_simulated_data(run_cli, tmp_path):
    rows_path = tmp_path / "rows.csv"
    run_cli("forecast", "example", "--rows", rows_path)
    assert set(pd.read_csv(rows_path)["data"]) == {"simulated"}


def test_load_labels_arff_rows_by_line_number(exports_directory):
    labels = mmre.load(exports_directory / "promise.arff").labels
    assert labels.name == "Line"
    assert labels.iloc[0] == 11


def test_load_labels_repeated_ids_by_row_number(write_lines):
    path = write_lines(
        "ID,Predicted,Actual",
        *format_rows("{number},{estimate},{actual}"),
        *format_rows("{number},{estimate}.5,{actual}"),
    )
    labels = mmre.load(path).labels
    assert labels.name == "Row"
    assert labels.tolist() == list(range(2, 26))


def test_score_command_reports_memory_error(tasks_csv, run_cli, monkeypatch):
    def raise_memory_error(*arguments):
        raise pa.ArrowMemoryError("malloc of size 4194304 failed")

    monkeypatch.setattr("pyarrow.csv.read_csv", raise_memory_error)
    result = run_cli("score", tasks_csv)
    assert result.exit_code == 1
    assert "not enough memory" in result.stderr
