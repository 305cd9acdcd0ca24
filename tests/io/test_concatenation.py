"""Loading several files as one history."""

import pytest

import mmre
from mmre.errors import AmbiguousInputError, InputError, format_cli_options

from .reference_tasks import REFERENCE_EFFORTS, TASKS, format_rows, get_efforts

JIRA_HEADER = "Issue key,Status,Original Estimate,Time Spent"


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize(
    ("first_lines", "second_lines"),
    [
        pytest.param(
            [
                f"{JIRA_HEADER},Labels,Labels",
                *format_rows("A-{number},Done,{estimate_seconds},{actual_seconds},x,y", TASKS[:8]),
            ],
            [
                "TIME SPENT;Status;Issue key;Original Estimate",
                *format_rows("{actual_seconds};Done;A-{number};{estimate_seconds}", TASKS[5:]),
            ],
            id="overlap with different columns, delimiter and letter case",
        ),
        pytest.param(
            [
                JIRA_HEADER,
                *format_rows("A-{number},Done,{estimate_seconds},{actual_seconds}", TASKS[:11]),
                "A-12,Open,3600,60",
            ],
            [JIRA_HEADER, "A-12,Done,86400,144000"],
            id="task open in one file and finished in the other",
        ),
        pytest.param(
            [
                f"{JIRA_HEADER},Parent",
                *format_rows("A-{number},Done,{estimate_seconds},{actual_seconds},", TASKS[:11]),
                "A-12,Done,86400,3600,",
            ],
            [f"{JIRA_HEADER},Parent", "A-13,Done,,140400,A-12"],
            id="parent and sub-task in different files",
        ),
        pytest.param(
            ["Estimate,Actual", *format_rows("{estimate},{actual}", TASKS[:5])],
            ["Estimate,Actual", *format_rows("{estimate},{actual}", TASKS[5:])],
            id="no id column",
        ),
    ],
)
def test_load_counts_task_once_in_either_file_order(
    first_lines, second_lines, is_reversed, write_lines
):
    paths = [write_lines(*first_lines, name="a.csv"), write_lines(*second_lines, name="b.csv")]
    if is_reversed:
        paths.reverse()
    projects = mmre.load(paths)
    assert sorted(get_efforts(projects)) == sorted(REFERENCE_EFFORTS)
    assert projects.open is None


def test_load_reports_source_file_of_each_row(write_lines):
    first_path = write_lines(
        "Estimate,Actual", *format_rows("{estimate},{actual}", TASKS[:5]), name="a.csv"
    )
    second_path = write_lines(
        "Estimate,Actual", *format_rows("{estimate},{actual}", TASKS[5:]), "4,0", name="b.csv"
    )
    projects = mmre.load([first_path, second_path])
    assert projects.rows.iloc[-1][["file", "row", "use"]].tolist() == ["b.csv", 9, "open"]
    assert projects.labels.iloc[5] == "b.csv:2"


def test_load_deduplicates_overlapping_time_logs(write_lines):
    first_path = write_lines(
        "Key,Day,Estimate,Actual",
        *format_rows("A-{number},Mo,{estimate},{actual}", TASKS[:11]),
        "A-12,Mo,24,10",
        "A-12,Tu,24,15",
        name="a.csv",
    )
    second_path = write_lines(
        "Key,Day,Estimate,Actual", "A-12,Tu,24,15", "A-12,We,24,15", name="b.csv"
    )
    projects = mmre.load([first_path, second_path], repeats="log")
    assert sorted(get_efforts(projects)) == sorted(REFERENCE_EFFORTS)
    assert projects.open is None


@pytest.mark.parametrize(
    ("first_lines", "second_lines", "resolution"),
    [
        pytest.param(
            ["Task,Estimate,Actual", *format_rows("Job {number},{estimate},{actual}", TASKS[:8])],
            ["Task,Estimate,Actual", *format_rows("Job {number},{estimate},{actual}", TASKS[6:])],
            {"repeats": "copies"},
            id="overlap without id column",
        ),
        pytest.param(
            ["ID,Estimate,Actual", *format_rows("{number},{estimate},{actual}", TASKS[:9])],
            ["ID,Estimate,Actual", "1,10,9", "2,7,11", "3,24,40"],
            {"id": "none"},
            id="ids restart in second file",
        ),
        pytest.param(
            [
                "Task,Estimate,Actual",
                *format_rows("Job {number},{estimate},{actual}", TASKS[:4]),
                "Web,30,32",
            ],
            ["Task,Estimate,Actual", *format_rows("Job {number},{estimate},{actual}", TASKS[4:])],
            {"total_row": "a.csv:6"},
            id="total row in first file",
        ),
    ],
)
def test_load_accepts_suggested_resolution(first_lines, second_lines, resolution, write_lines):
    paths = [write_lines(*first_lines, name="a.csv"), write_lines(*second_lines, name="b.csv")]
    with pytest.raises(AmbiguousInputError) as error:
        mmre.load(paths)
    suggestion = format_cli_options(resolution)
    assert f": {suggestion}\n" in str(error.value)

    projects = mmre.load(paths, **resolution)
    assert sorted(get_efforts(projects)) == sorted(REFERENCE_EFFORTS)
    assert projects.open is None


@pytest.mark.parametrize(
    ("second_lines", "error_pattern"),
    [
        pytest.param(
            ["Issue key,Status,Original Estimate", "B-1,Done,3600"],
            r"'Time Spent'.* b\.csv",
            id="missing column",
        ),
        pytest.param(
            [JIRA_HEADER, *format_rows("B-{number},Done,{estimate},{actual}")],
            r"(?s)a\.csv than in b\.csv.*--unit",
            id="hours instead of seconds",
        ),
    ],
)
def test_load_rejects_incompatible_files(second_lines, error_pattern, write_lines):
    first_path = write_lines(
        JIRA_HEADER,
        *format_rows("A-{number},Done,{estimate_seconds},{actual_seconds}"),
        name="a.csv",
    )
    second_path = write_lines(*second_lines, name="b.csv")
    with pytest.raises(InputError, match=error_pattern):
        mmre.load([first_path, second_path])
