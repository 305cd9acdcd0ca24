"""Inference of the actual, estimate and size columns from the header."""

import pandas as pd
import pytest

import mmre
from mmre.errors import InputError


def build_numeric_table(header):
    """Return five rows under the CSV `header`. Column i holds [1, 3, 2, 7, 5] plus i."""
    column_names = header.split(",")
    rows = [[value + index for index in range(len(column_names))] for value in (1, 3, 2, 7, 5)]
    return pd.DataFrame(rows, columns=column_names)


@pytest.mark.parametrize(
    ("estimate_column", "actual_column", "other_columns"),
    [
        ("Original estimate", "Time Spent", "Σ Time Spent,Remaining Estimate,Story Points"),
        ("Time Estimate", "Time Spent", "Weight"),
        ("Original Estimate", "Completed Work", "Effort,Remaining Work"),
        ("Estimated time", "Spent time", "Total estimated time,Total spent time"),
        ("Time Estimate", "Time Logged", "Time Estimate Rolled Up"),
        ("Estimation", "Spent time", "Votes"),
        ("Baseline Work", "Actual Work", "Work,Actual Duration,Baseline Cost"),
        ("y_pred", "y_true", "fold"),
        ("predicted effort", "EFFORT", "Actual duration,Estimated duration"),
        ("HoursEstimate", "actual_hours", "Actual start date,Estimate error"),
        ("Estimated cost", "Actual cost", "Project"),
    ],
)
def test_load_selects_effort_columns_despite_similar_headers(
    estimate_column, actual_column, other_columns
):
    table = build_numeric_table(f"{other_columns},{actual_column},{estimate_column}")
    projects = mmre.load(table)
    assert list(projects.estimates) == [estimate_column]
    assert projects.actual.name == actual_column


def test_load_converts_jira_columns_only_if_values_are_seconds():
    table = build_numeric_table("Original Estimate,Time Spent")
    assert mmre.load(table * 3600).actual.tolist() == [2, 4, 3, 8, 6]
    assert mmre.load(table).actual.tolist() == [2, 4, 3, 8, 6]
    assert mmre.load(table * 60).unit is None


def test_load_converts_clickup_milliseconds():
    table = build_numeric_table("Task ID,Time Estimate,Time Logged")
    assert mmre.load(table * 3_600_000).actual.tolist() == [3, 5, 4, 9, 7]


@pytest.mark.parametrize(
    ("header", "expected_size_columns"),
    [
        ("KLOC,Effort", ["KLOC"]),
        ("KLOC,Effort,Estimate", []),
        ("Story point estimate,Actual hours", ["Story point estimate"]),
    ],
)
def test_load_infers_size_only_without_estimate(header, expected_size_columns):
    assert list(mmre.load(build_numeric_table(header)).sizes) == expected_size_columns


def test_load_size_option_ignores_blank_estimate_column():
    table = pd.DataFrame(
        {"Original Estimate": "", "Time Spent": [1, 2, 3, 5], "Points": [1, 3, 2, 5]}
    )
    projects = mmre.load(table, size="Points")
    assert projects.account.used == 4
    assert list(projects.estimates) == []


@pytest.mark.parametrize(
    ("header", "options", "error_pattern"),
    [
        ("Estimate A,Estimate B,Actual", {}, "'Estimate A', 'Estimate B'.*--estimate"),
        ("Estimate,Actual,Actual", {}, r"'Actual \(column 2\)', 'Actual \(column 3\)'.*--actual"),
        ("Estimate,Actual,Actual", {"actual": "Actual"}, r"--actual 'Actual'.*\(column 3\)"),
        ("Estimated effort,Actual duration", {}, "'Actual duration'.*--actual"),
        ("Remaining Estimate,Time Spent", {}, "--estimate or --size"),
        ("Estimate,Σ Time Spent", {}, "no column.*--actual"),
        ("Size,Total effort,Design effort", {}, "'Total effort', 'Design effort'.*--actual"),
        ("Effort,Original Estimate,Remaining Work", {}, "'Effort'.*--actual"),
        ("actual,baseline,forest", {}, "--estimate or --size"),
        ("Guess,Actual,Over budget", {}, "--estimate or --size"),
        ("FP,KLOC,Effort", {}, "'FP', 'KLOC'.*--size"),
        ("Estimate,Actual", {"actual": "Actaul"}, "Did you mean 'Actual'"),
        ("Estimate,Actual", {"estimate": "actual", "actual": "Actual"}, "'Actual'.* both"),
        ("Estimate,Actual", {"where": "Actual"}, "COLUMN=VALUE"),
        ("Estimate,Actual", {"where": "Actual=99"}, "--where.*'99'"),
        ("Estimate,Actual", {"colour": "red"}, "option 'colour'"),
    ],
)
def test_load_rejects_ambiguous_or_invalid_columns(header, options, error_pattern):
    with pytest.raises(InputError, match=f"(?s){error_pattern}"):
        mmre.load(build_numeric_table(header), **options)
