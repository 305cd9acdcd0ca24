"""Parent tasks and sub-tasks. Expected values are hand arithmetic on the rows of each case."""

import pytest

import mmre
from mmre.io.sources import read_open_tasks

from .reference_tasks import (
    REFERENCE_EFFORTS,
    TASKS,
    count_unreported_rows,
    format_rows,
    get_efforts,
)

# The reference tasks, with no sub-tasks. Jira's Σ columns sum a task and its sub-tasks.
JIRA_LINES = [
    "Issue key,Issue id,Status,Parent,Original Estimate,Time Spent,"
    "Σ Original Estimate,Σ Time Spent",
    *format_rows("A-{number},{number},Done,,{estimate}h,{actual}h,{estimate}h,{actual}h"),
]

# Lines to append to JIRA_LINES, then the finished and the open tasks as [key, estimate, actual].
HIERARCHY_CASES = [
    pytest.param(
        [
            "B-1,91,Done,,4h,6h,8h,12h",
            "B-2,92,Done,91,1h,2h,1h,2h",
            "B-3,93,Done,91,3h,4h,3h,4h",
        ],
        [["B-1", 4, 6], ["B-2", 1, 2], ["B-3", 3, 4]],
        [],
        id="rollup shows that parent equals sub-task sum by coincidence",
    ),
    pytest.param(
        ["B-1,91,Done,,4h,6h,4h,12h", "B-2,92,Done,91,,6h,,6h"],
        [["B-1", 4, 12]],
        [],
        id="unestimated sub-task is added to parent",
    ),
    pytest.param(
        ["B-1,91,Done,,4h,6h,4h,12h"],
        [["B-1", 4, 12]],
        [],
        id="sub-task absent from export is added by rollup",
    ),
    pytest.param(
        [
            "B-1,91,Open,,40h,,40h,",
            "B-2,92,Open,91,8h,1h,8h,1h",
            "B-3,93,Done,91,3h,4h,3h,4h",
        ],
        [["B-3", 3, 4]],
        [["B-2", 8, 1]],
        id="open epic is replaced by estimated stories",
    ),
    pytest.param(
        ["B-1,91,Done,,40h,1h,40h,1h", "B-2,92,Done,91,8h,9h,8h,9h"],
        [["B-2", 8, 9]],
        [],
        id="finished epic is replaced by estimated story",
    ),
    pytest.param(
        [
            "B-1,91,Open,,40h,,40h,",
            "B-2,92,Done,91,,5h,,5h",
            "B-3,93,Open,91,,,,",
        ],
        [],
        [["B-1", 40, 5]],
        id="epic replaces unestimated stories",
    ),
    pytest.param(
        ["B-1,91,Open,,40h,,40h,", "B-2,92,Cancelled,91,8h,,8h,"],
        [],
        [["B-1", 40, 0]],
        id="epic replaces cancelled story",
    ),
]


@pytest.mark.parametrize(("extra_lines", "expected_finished", "expected_open"), HIERARCHY_CASES)
def test_load_counts_hierarchy_estimate_once(
    extra_lines, expected_finished, expected_open, write_lines
):
    projects = mmre.load(write_lines(*JIRA_LINES, *extra_lines))
    extra_rows = projects.rows.iloc[len(TASKS) :]
    tasks = extra_rows[["key", projects.estimates.columns[0], projects.actual.name]].fillna(0)
    assert tasks[extra_rows["use"] == "used"].to_numpy().tolist() == expected_finished
    assert tasks[extra_rows["use"] == "open"].to_numpy().tolist() == expected_open


@pytest.mark.parametrize(
    "header",
    [
        "Tiempo estimado,Total de Tiempo Estimado,Tiempo dedicado,Tiempo total dedicado",
        "Estimated time,Total estimated time,Spent time,Overall spent time",
        "Initially Planned Hours,Sub-tasks Planned Hours,Hours Spent,Total Hours",
        "Temps alloué,Autre,Temps passé,Total du temps passé",
    ],
)
def test_load_reads_actual_from_tracker_rollup_column(header, write_lines):
    projects = mmre.load(write_lines(header, *format_rows("{estimate},{estimate},1,{actual}")))
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0


def test_load_adds_odoo_subtask_time_without_total_column(write_lines):
    path = write_lines(
        "Allocated Time,Time Spent,Time Spent on Sub-tasks",
        *format_rows("{estimate},{actual},0", TASKS[:11]),
        "24,10,30",
    )
    projects = mmre.load(path)
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0


def test_load_accepts_parent_cycle(write_lines):
    path = write_lines(*JIRA_LINES, "B-1,91,Done,92,4h,6h,9h,9h", "B-2,92,Done,91,4h,6h,9h,9h")
    assert mmre.load(path).account.used == 14


def test_read_open_tasks_reports_finished_key_with_different_estimate(write_lines):
    history = mmre.load(write_lines(*JIRA_LINES))
    path = write_lines("Key,Estimate (h)", "A-1,9", "A-77,3", name="next.csv")
    with pytest.raises(ValueError, match=r"--skip-row next.csv:2\n.*--task-row next.csv:2"):
        read_open_tasks(path, history)

    without_row = read_open_tasks(path, history, skip_row="next.csv:2")
    assert without_row.tasks.labels.tolist() == ["A-77"]
    with_row = read_open_tasks(path, history, task_row="next.csv:2")
    assert with_row.tasks.labels.tolist() == ["A-1", "A-77"]
