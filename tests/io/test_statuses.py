"""Inference of the status column, which separates finished, open and cancelled tasks."""

import pytest

import mmre

from .reference_tasks import (
    REFERENCE_EFFORTS,
    TASKS,
    count_open_tasks,
    count_unreported_rows,
    format_rows,
    get_efforts,
)

# The lines of a file, and its number of open tasks.
STATUS_CASES = [
    pytest.param(
        [
            "Key,Status,Closed,Estimate,Actual",
            "-,-,-,-,-",
            *format_rows("A-{number},Done,2025-03-01,{estimate},{actual}"),
            "A-0,New,,4,",
        ],
        1,
        id="separator row below header",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Closed",
            *format_rows("T{number},{estimate},{actual},2025-03-01"),
            "X,4,,",
            "Exported today,,,",
        ],
        1,
        id="closing date and footer row",
    ),
    pytest.param(
        [
            "Task,Status,Estimate,Actual",
            *format_rows("T{number},Done,{estimate},{actual}"),
            "X,Dev Done,40,1",
            "Y,Almost done,9,1",
        ],
        2,
        id="qualified done is open",
    ),
    pytest.param(
        [
            "Task,Status,Estimate,Actual",
            *format_rows("T{number},Done,{estimate},{actual}"),
            "X,,40,1",
            "Backlog,,,",
        ],
        1,
        id="blank status is open",
    ),
    pytest.param(
        [
            "Task,Status,Estimate,Actual",
            *format_rows("T{number},Closed Complete,{estimate},{actual}"),
            "X,Closed Skipped,40,1",
        ],
        0,
        id="closed skipped is cancelled",
    ),
    pytest.param(
        [
            "Task,Status,Estimate,Actual",
            *format_rows("T{number},Completed late,{estimate},{actual}", TASKS[:6]),
            *format_rows("T{number},Completed,{estimate},{actual}", TASKS[6:]),
        ],
        0,
        id="completed late is finished",
    ),
    pytest.param(
        [
            "Task,Complete,Estimate,Actual",
            *format_rows("T{number},Yes,{estimate},{actual}"),
            "X,No,40,1",
        ],
        1,
        id="yes or no flag",
    ),
    pytest.param(
        [
            "Task,Is finished?,Estimate,Actual",
            *format_rows("T{number},✓,{estimate},{actual}"),
            "X,,40,1",
        ],
        1,
        id="check mark or blank flag",
    ),
    pytest.param(
        [
            "Task,Done,Estimate,Actual",
            *format_rows("T{number},1,{estimate},{actual}"),
            "X,0,40,1",
        ],
        1,
        id="1 or 0 flag",
    ),
    pytest.param(
        ["Task,Done,Estimate,Actual", *format_rows("T{number},,{estimate},{actual}")],
        0,
        id="all-blank flag is ignored",
    ),
    pytest.param(
        [
            "Task,Open,Estimate,Actual",
            *format_rows("T{number},no,{estimate},{actual}"),
            "X,yes,40,1",
        ],
        1,
        id="yes or no open flag",
    ),
    pytest.param(
        [
            "Task,Is open,Estimate,Actual",
            *format_rows("T{number},FALSE,{estimate},{actual}"),
            "X,TRUE,40,1",
        ],
        1,
        id="boolean open flag",
    ),
    pytest.param(
        [
            "Task,Cancelled,Estimate,Actual",
            *format_rows("T{number},,{estimate},{actual}"),
            "X,x,40,1",
        ],
        0,
        id="cancelled flag",
    ),
    pytest.param(
        [
            "Task,Billable,Estimate,Actual",
            *format_rows("T{number},yes,{estimate},{actual}", TASKS[:6]),
            *format_rows("T{number},no,{estimate},{actual}", TASKS[6:]),
        ],
        0,
        id="billable flag is not a status",
    ),
    pytest.param(
        [
            "Task,Contract,Estimate,Actual",
            *format_rows("T{number},Fixed,{estimate},{actual}", TASKS[:8]),
            *format_rows("T{number},T&M,{estimate},{actual}", TASKS[8:]),
        ],
        0,
        id="fixed contract is not a status",
    ),
    pytest.param(
        [
            "Task,Stage,Estimate,Actual",
            *format_rows("T{number},Design,{estimate},{actual}", TASKS[:8]),
            *format_rows("T{number},Testing,{estimate},{actual}", TASKS[8:]),
        ],
        0,
        id="project stage is not a status",
    ),
    pytest.param(
        [
            "Task,Type,Estimate,Actual",
            *format_rows("T{number},New,{estimate},{actual}", TASKS[:8]),
            *format_rows("T{number},Review,{estimate},{actual}", TASKS[8:]),
        ],
        0,
        id="issue type is not a status",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Notes",
            *format_rows("T{number},{estimate},{actual},done", TASKS[:3]),
            *format_rows("T{number},{estimate},{actual},", TASKS[3:]),
        ],
        0,
        id="done in notes is not a status",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Notes",
            "T1,2,3,removed old API",
            *format_rows("T{number},{estimate},{actual},", TASKS[1:]),
        ],
        0,
        id="removed in notes is not a status",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Date completed",
            *format_rows("T{number},{estimate},{actual},2025-03-{number:02}"),
            "X,40,1,",
        ],
        1,
        id="blank completion date is open",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Due date",
            *format_rows("T{number},{estimate},{actual},2025-03-{number:02}", TASKS[:9]),
            *format_rows("T{number},{estimate},{actual},", TASKS[9:]),
        ],
        0,
        id="blank due date is not a status",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Done (%)",
            *format_rows("T{number},{estimate},{actual},100"),
            "X,40,1,25",
        ],
        1,
        id="percent done",
    ),
    pytest.param(
        [
            "Task,Status,Completion date,Estimate,Actual",
            *format_rows("T{number},Done,2025-01-02,{estimate},{actual}"),
            "X,Parked,2025-09-01,40,1",
            "Y,In Progress,2025-09-01,9,1",
        ],
        2,
        id="status overrides completion date",
    ),
    pytest.param(
        [
            "Task,Status,Resolution,Estimate,Actual",
            *format_rows("T{number},Done,Done,{estimate},{actual}"),
            "X,Accepted,,40,1",
        ],
        1,
        id="unknown status without resolution is open",
    ),
    pytest.param(
        [
            "Task,Status,Resolution,Estimate,Actual",
            *format_rows("T{number},Closed,,{estimate},{actual}"),
            "X,Closed,Duplicate,40,1",
        ],
        0,
        id="duplicate resolution is cancelled",
    ),
    pytest.param(
        [
            "Task,Resolution,Estimate,Actual",
            *format_rows("T{number},Fixed,{estimate},{actual}"),
            "X,Unresolved,40,1",
            "Y,,9,1",
        ],
        2,
        id="resolution without status",
    ),
    pytest.param(
        [
            "Task,Project Status,Status,Estimate,Actual",
            *format_rows("T{number},Active,Done,{estimate},{actual}"),
            "X,Closed,New,9,1",
        ],
        1,
        id="task status overrides project status",
    ),
    pytest.param(
        [
            "Task,Invoice status,Estimate,Actual",
            *format_rows("T{number},Open,{estimate},{actual}", TASKS[:6]),
            *format_rows("T{number},Closed,{estimate},{actual}", TASKS[6:]),
        ],
        0,
        id="invoice status is ignored",
    ),
    pytest.param(
        [
            "Task,Status,Status Category,Estimate,Actual",
            *format_rows("T{number},Live,Done,{estimate},{actual}"),
            "X,Rejected,To Do,9,1",
        ],
        1,
        id="status category overrides status",
    ),
    pytest.param(
        [
            "Task ID,Completed At,Section/Column,Estimated time,Actual time",
            *format_rows("{number},2025-01-02,Doing,{estimate}:00,{actual}:00"),
            "99,,Done,40:00,1:00",
        ],
        1,
        id="completion date overrides board section",
    ),
    pytest.param(
        [
            "Title,Stage,Allocated Time,Time Spent",
            *format_rows("a{number},Done,{estimate},{actual}"),
            "x,Inbox,40,1",
            "y,Cancelled,9,1",
        ],
        1,
        id="Odoo stage",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}"),
            "X,40,",
            "Y,9,0",
            "Z,,",
        ],
        2,
        id="blank or zero actual is open",
    ),
    pytest.param(
        [
            "Task,Status,Estimate,Actual",
            *format_rows("T{number},Done,{estimate},{actual}"),
            "X,Undone,40,1",
            "Y,Done?,9,1",
        ],
        2,
        id="negated or uncertain done is open",
    ),
    pytest.param(
        [
            "Task,Status,Estimate,Actual",
            *format_rows("T{number},100%,{estimate},{actual}"),
            "X,40%,40,1",
        ],
        1,
        id="percentages in status column",
    ),
    pytest.param(
        ["Task,Active,Estimate,Actual", *format_rows("T{number},true,{estimate},{actual}")],
        0,
        id="constant active flag is ignored",
    ),
    pytest.param(
        [
            "Task,Status,Blocked,Estimate,Actual",
            *format_rows("T{number},Done,no,{estimate},{actual}"),
            "X,Parked,no,40,1",
        ],
        1,
        id="unknown status with blocked flag",
    ),
    pytest.param(
        [
            "Task,Project Status,Done,Estimate,Actual",
            *format_rows("T{number},Cancelled,x,{estimate},{actual}"),
            "X,Closed,,9,1",
        ],
        1,
        id="done flag overrides project status",
    ),
    pytest.param(
        [
            "Task,Percent_Work_Complete,Estimate,Actual",
            *format_rows("T{number},100,{estimate},{actual}"),
            "X,25,40,1",
        ],
        1,
        id="percent complete with underscores",
    ),
    pytest.param(
        [
            "Task,Status,Code review,Estimate,Actual",
            *format_rows("T{number},Done,Not required,{estimate},{actual}", TASKS[:6]),
            *format_rows("T{number},Done,Done,{estimate},{actual}", TASKS[6:]),
        ],
        0,
        id="code review column is ignored",
    ),
    pytest.param(
        [
            "#,Tracker,Statut,% réalisé,Fermé,Temps estimé,Temps passé",
            *format_rows("{number},Anomalie,Fermé,0,2025-01-02,{estimate},{actual}"),
            "99,Anomalie,Nouveau,100,2025-01-02,8,9",
        ],
        1,
        id="French Redmine status overrides percent and date",
    ),
    pytest.param(
        [
            "Issue Id,State,Estimation,Spent time",
            *format_rows("A-{number},Fixed,{estimate}h,{actual}h"),
            "A-99,Incomplete,40h,1h",
        ],
        0,
        id="incomplete is cancelled in YouTrack",
    ),
    pytest.param(
        [
            "Task,State,Estimate,Actual",
            *format_rows("T{number},Done,{estimate},{actual}"),
            "X,Incomplete,40,1",
        ],
        1,
        id="incomplete is open elsewhere",
    ),
]


@pytest.mark.parametrize(("lines", "expected_open_count"), STATUS_CASES)
def test_load_separates_finished_and_open_tasks(lines, expected_open_count, write_lines):
    projects = mmre.load(write_lines(*lines))
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
    assert count_open_tasks(projects) == expected_open_count


def test_infer_status_ignores_address_column(write_lines):
    # XX is not a US state code. Only the last row shows that State holds addresses.
    path = write_lines(
        "Task,State,Estimate,Actual",
        *format_rows("T{number},XX,{estimate},{actual}", TASKS[:11]),
        "T12,TX,24,40",
    )
    projects = mmre.load(path)
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
