"""The attributes of `Projects` other than efforts: open tasks, labels, groups, dates and frame."""

import numpy as np
import pandas as pd
import pytest

import mmre
from mmre.errors import InputError
from mmre.io.sources import read_open_tasks

from .reference_tasks import (
    REFERENCE_EFFORTS,
    TASKS,
    count_open_tasks,
    count_unreported_rows,
    format_rows,
    get_efforts,
)

JIRA_HEADER = (
    "Issue key,Summary,Assignee,Project key,Status,Resolved,Original Estimate,Time Spent,Low,High"
)
# "Secret" marks free text that must not appear in `projects.account`.
JIRA_LINES = [
    JIRA_HEADER,
    *format_rows(
        "A-{number},Secret {number},Ann,P{number},Done,{number}/Mar/25 4:30 PM,"
        "{estimate_seconds},{actual_seconds},3600,{estimate_seconds}0",
        TASKS[:6],
    ),
    *format_rows(
        "A-{number},Secret {number},Bob,P1,Done,{number}/Mar/25 4:30 PM,"
        "{estimate_seconds},{actual_seconds},,",
        TASKS[6:],
    ),
    "A-20,Secret 20,Ann,P1,In Progress,,7200,1800,,",
    "A-20,Secret 20,Ann,P1,In Progress,,7200,1800,,",
    "A-21,Secret 21,Bob,P2,To Do,,,,,",
    "A-22,Secret 22,Bob,P2,Won't Do,,3600,,,",
]


def test_load_jira_export_infers_columns_and_omits_free_text(write_lines):
    projects = mmre.load(write_lines(*JIRA_LINES))
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
    assert projects.labels.iloc[0] == "A-1"
    assert projects.groups.name == "Project key"
    assert projects.dates.dt.day.tolist() == list(range(1, 13))
    assert projects.titles is None
    assert "Secret" not in str(projects.account)
    assert any("Project key" in note and "group" in note for note in projects.account.notes)


def test_load_none_disables_inferred_group_and_date(write_lines):
    projects = mmre.load(write_lines(*JIRA_LINES), group="none", date="none")
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
    assert projects.groups is None
    assert projects.dates is None


def test_load_does_not_infer_id_or_group_from_titles_or_people(write_lines):
    path = write_lines(
        "Task,Team lead,Project,Estimate,Actual",
        *format_rows("Job {number},P{estimate},Q{number},{estimate},{actual}"),
    )
    projects = mmre.load(path)
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
    assert projects.labels.name == "Row"
    assert projects.groups is None


def test_load_infers_breakdown_from_fewer_than_five_tracker_projects(write_lines):
    path = write_lines(
        JIRA_HEADER,
        *format_rows(
            "A-{number},Secret {number},Ann,P2,Done,{number}/Mar/25 4:30 PM,"
            "{estimate_seconds},{actual_seconds},3600,{estimate_seconds}0",
            TASKS[:6],
        ),
        *format_rows(
            "A-{number},Secret {number},Bob,P1,Done,{number}/Mar/25 4:30 PM,"
            "{estimate_seconds},{actual_seconds},,",
            TASKS[6:],
        ),
    )
    projects = mmre.load(path)
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
    assert projects.groups is None
    assert list(projects.by) == ["Project key"]


def test_load_reads_optional_columns_of_finished_and_open_tasks(write_lines):
    path = write_lines(*JIRA_LINES)
    projects = mmre.load(path, by="Assignee", label="Summary", low="Low", high="High")
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
    assert projects.titles.iloc[0] == "Secret 1"
    assert projects.low.iloc[0] == 1
    assert projects.high.iloc[0] == 20
    assert projects.low.count() == 6
    assert projects.account.dropped == {"repeats a Issue key": 1, "not finished": 2, "cancelled": 1}

    open_tasks = projects.open
    assert open_tasks.labels.tolist() == ["A-20", "A-21"]
    assert open_tasks.time_spent.tolist() == [0.5, 0]
    np.testing.assert_array_equal(open_tasks.estimates.iloc[:, 0], [2, np.nan])
    assert open_tasks.by["Assignee"].tolist() == ["Ann", "Bob"]
    assert open_tasks.groups.tolist() == ["P1", "P2"]
    assert open_tasks.titles.iloc[0] == "Secret 20"


@pytest.mark.parametrize(
    ("where", "expected_used_count", "expected_open_count"),
    [
        (["Resolved>=2025-03-04", "Resolved<2025-03-10"], 6, 2),
        (["Resolved<=2025-03", "Resolved>2024"], 12, 2),
        (["Original Estimate>6"], 7, 0),
        (["Time Spent>5"], 8, 2),
        (["Assignee!=Bob"], 6, 1),
        (["Status=Done"], 12, 2),
        (["Status=Done", "Status=In Progress"], 13, 1),
    ],
)
def test_load_where_filters_finished_and_open_tasks(
    where, expected_used_count, expected_open_count, write_lines
):
    projects = mmre.load(write_lines(*JIRA_LINES), where=where)
    assert projects.account.used == expected_used_count
    assert count_open_tasks(projects) == expected_open_count


@pytest.mark.parametrize(
    ("where", "error_pattern"),
    [
        ("Resolved>3/4/25", "--where.*2024-03-31"),
        ("Low>few", "--where.* number.*'few'"),
        ("Summary>3", "--where.*'Secret 1'.* number"),
    ],
)
def test_load_rejects_invalid_where_condition(where, error_pattern, write_lines):
    with pytest.raises(InputError, match=error_pattern):
        mmre.load(write_lines(*JIRA_LINES), where=where)


@pytest.mark.parametrize(
    "options",
    [
        {"decimal": ","},
        {"day_first": True},
        {"hours_per_day": 6},
        {"unit": "days"},
        {"where": "Assignee!=Cy"},
    ],
)
def test_load_warns_of_option_with_no_effect(options, write_lines):
    projects = mmre.load(write_lines(*JIRA_LINES), **options)
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
    (warning,) = projects.account.warnings
    assert "no effect" in warning


def test_load_ignores_inferred_date_column_with_ambiguous_order(write_lines):
    path = write_lines(
        "Estimate,Actual,Closed", *format_rows("{estimate},{actual},{number}/02/2025")
    )
    projects = mmre.load(path)
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
    assert projects.dates is None
    assert "--day-first" in projects.account.notes[-1]


def test_load_infers_date_order_from_other_column(write_lines):
    path = write_lines(
        "Estimate,Actual,Closed,Made",
        *format_rows("{estimate},{actual},{number}/02/2025,31/01/2025"),
    )
    projects = mmre.load(path)
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
    assert set(projects.dates.dt.month) == {2}


def test_load_omits_free_text_cells_from_warnings(write_lines):
    path = write_lines(
        "Task,Status,Estimate,Actual",
        *format_rows("T{number},Done,{estimate},{actual}"),
        "Y,Done,4,ask Secret",
        "X,Secret is away until the spring,4,1",
    )
    projects = mmre.load(path)
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
    assert len(projects.account.warnings) == 2
    assert "Secret" not in str(projects.account)


def test_load_treats_zero_as_missing_except_in_model_columns():
    table = pd.DataFrame(
        {"Actual": [1, 2, 3, 4, 5], "Estimate": [1, 0, 3, 4, 0], "ols": [-1.5, 0, 2.718, 4, None]}
    )
    estimates = mmre.load(table, estimate=["Estimate", "ols"]).estimates
    np.testing.assert_array_equal(estimates.T, [[1, np.nan, 3, 4], [-1.5, 0, 2.718, 4]])
    assert mmre.load(table).account.dropped == {"Estimate is zero": 2}
    assert mmre.load(table, model="Estimate").account.used == 5
    assert mmre.load(table.rename(columns={"Estimate": "Predicted"})).account.used == 5


@pytest.mark.parametrize("options", [{}, {"id": "id"}, {"group": "id"}])
def test_load_groups_repeated_predictions_by_project(options):
    actual = np.tile([1, 2, 3, 6, 12], 10)
    predicted = actual * np.random.default_rng(0).lognormal(0, 0.3, 50)
    table = pd.DataFrame({"id": np.tile(range(5), 10), "actual": actual, "predicted": predicted})
    projects = mmre.load(table, **options)
    assert projects.account.used == 50
    assert projects.groups.nunique() == 5


def test_load_frame_parses_numbers_and_keeps_codes_as_text(write_lines):
    path = write_lines(
        "Code;Kind;Cost;Files;Estimate;Actual",
        *format_rows("00{number};NA;1.200,5;{number};{estimate}h;{actual}h"),
    )
    projects = mmre.load(path)
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
    assert projects.frame.iloc[0].tolist() == ["001", "NA", 1200.5, 1, 2, 3]
    assert mmre.load(path, frame=False).frame.empty


def test_load_public_datasets_keep_rows_and_columns(public_paths):
    assert mmre.load("desharnais", where=[]).account.used == 81
    assert mmre.load("psp", estimate=[]).account.used == 33_454

    sip = mmre.load("sip", frame=False)
    assert sip.account.used == 8175
    assert count_open_tasks(sip) == 77

    nasa_frame = mmre.load("nasa93").frame
    assert nasa_frame.shape == (93, 24)
    assert nasa_frame["center"].iloc[0] == "2"
    assert nasa_frame["year"].iloc[0] == 1979


@pytest.mark.parametrize(
    "backlog_text",
    [
        "Issue key,Original Estimate\nB-1,7200\nB-2,28800\nB-3,",
        "Task,Estimate (days)\nB-1,0.25\nB-2,1\nB-3,\nTotal,1.25",
        "Key,Status,original estimate\nB-1,Icebox,2h\nB-2,New,1d\nB-3,,\nB-4,Done,3h\nB-5,Cut,1h",
    ],
)
def test_read_open_tasks_uses_columns_and_unit_of_history(backlog_text, write_lines, write_file):
    history = mmre.load(write_lines(*JIRA_LINES))
    backlog = read_open_tasks(write_file(backlog_text, "open.csv"), history)
    np.testing.assert_array_equal(backlog.tasks.estimates["Original Estimate"], [2, 8, np.nan])
    assert backlog.tasks.labels.tolist() == ["B-1", "B-2", "B-3"]
    assert backlog.tasks.time_spent.sum() == 0

    row_count = backlog_text.count("\n")
    assert backlog.account.read == row_count
    assert sum(backlog.account.dropped.values()) == row_count - 3


@pytest.mark.parametrize(
    ("backlog_text", "error_pattern"),
    [
        ("Task,Who\na,b", "column 'Original Estimate'"),
        ("Task,Estimate (SP)\na,3", "in points"),
        ("Task,Estimate\na,5000", r"open\.csv.* scale"),
    ],
)
def test_read_open_tasks_rejects_file_incompatible_with_history(
    backlog_text, error_pattern, write_lines, write_file
):
    history = mmre.load(write_lines(*JIRA_LINES))
    with pytest.raises(InputError, match=error_pattern):
        read_open_tasks(write_file(backlog_text, "open.csv"), history)


def test_read_open_tasks_accepts_single_estimate_column(write_lines):
    history = mmre.load(write_lines("Estimate,Actual", *format_rows("{estimate},{actual}")))
    backlog = read_open_tasks(write_lines("Estimate", "3", "2.5", name="open.csv"), history)
    assert backlog.tasks.estimates["Estimate"].tolist() == [3, 2.5]
