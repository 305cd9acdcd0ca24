"""Ambiguous files raise `AmbiguousInputError`, which suggests the options that resolve them.

Row numbers in options are 1-based and count the header, so row 14 follows the twelve tasks.
"""

import pickle
import shlex

import pytest

import mmre
from mmre.data.read_options import merge_options
from mmre.errors import AmbiguousInputError, format_cli_options

from .reference_tasks import (
    REFERENCE_EFFORTS,
    REFERENCE_EFFORTS_TIMES_8,
    TASKS,
    count_unreported_rows,
    format_rows,
    get_efforts,
)

# Each case has the lines of a file, the resolutions that the error must suggest, and the
# (estimate, actual) pairs that are loaded with those resolutions.
STATUS_CASES = [
    pytest.param(
        [
            "Task,Where,Estimate,Actual",
            *format_rows("T{number},Done,{estimate},{actual}"),
            "X,Doing,40,1",
        ],
        [{"status": "Where"}],
        REFERENCE_EFFORTS,
        id="statuses under unknown header",
    ),
    pytest.param(
        [
            "Task,Lane,Estimate,Actual",
            *format_rows("T{number},Done ✅,{estimate},{actual}"),
            "X,With client,40,1",
            "Y,Parked,9,1",
        ],
        [{"status": "Lane"}],
        REFERENCE_EFFORTS,
        id="status with emoji under unknown header",
    ),
    pytest.param(
        [
            "Task,,Estimate,Actual",
            *format_rows("T{number},closed,{estimate},{actual}"),
            "X,open,40,1",
        ],
        [{"status": "(column 2)"}],
        REFERENCE_EFFORTS,
        id="statuses under blank header",
    ),
    pytest.param(
        [
            "Task,Stand,Soll,Ist",
            *format_rows("T{number},erledigt,{estimate},{actual}"),
            "X,nicht erledigt,40,1",
            "Y,verworfen,9,1",
        ],
        [{"status": "Stand"}],
        REFERENCE_EFFORTS,
        id="German statuses under unknown header",
    ),
    pytest.param(
        [
            "Tâche,Situation,Prévu,Réalisé (réel)",
            *format_rows("T{number},Terminé(e),{estimate},{actual}"),
            "X,En attente,40,1",
        ],
        [{"status": "Situation"}],
        REFERENCE_EFFORTS,
        id="French statuses under unknown header",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,End date",
            *format_rows("T{number},{estimate},{actual},2025-03-{number:02}"),
            "X,40,1,-",
        ],
        [{"status": "End date"}],
        REFERENCE_EFFORTS,
        id="end date with placeholder",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Remaining",
            *format_rows("T{number},{estimate},{actual},0"),
            "X,40,1,30",
        ],
        [{"status": "Remaining"}],
        REFERENCE_EFFORTS,
        id="remaining effort",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Left (h)",
            *format_rows("T{number},{estimate},{actual},0"),
            "X,40,1,30",
        ],
        [{"status": "Left (h)"}],
        REFERENCE_EFFORTS,
        id="remaining effort named Left",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,ETC",
            *format_rows("T{number},{estimate},{actual},0"),
            "X,40,1,30",
        ],
        [{"status": "ETC"}],
        REFERENCE_EFFORTS,
        id="remaining effort named ETC",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Notes",
            *format_rows("T{number},{estimate},{actual},"),
            "X,40,1,still in progress",
        ],
        [{"skip_row": "14"}],
        REFERENCE_EFFORTS,
        id="progress remark in notes",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Progress",
            *format_rows("T{number},{estimate},{actual},100%"),
            "X,40,1,25%",
        ],
        [{"status": "Progress"}],
        REFERENCE_EFFORTS,
        id="progress percentage",
    ),
    pytest.param(
        [
            "Task,Signed off,Estimate,Actual",
            *format_rows("T{number},Y,{estimate},{actual}"),
            "X,N,40,1",
        ],
        [{"status": "Signed off"}],
        REFERENCE_EFFORTS,
        id="sign-off flag",
    ),
    pytest.param(
        [
            "Task,Active,Estimate,Actual",
            *format_rows("T{number},false,{estimate},{actual}"),
            "X,true,40,1",
        ],
        [{"status": "Active"}],
        REFERENCE_EFFORTS,
        id="active flag",
    ),
    pytest.param(
        [
            "Task,Workflow,Estimate,Actual",
            *format_rows("T{number},Shipped,{estimate},{actual}"),
            "X,Building,40,1",
        ],
        [{"status": "Workflow"}],
        REFERENCE_EFFORTS,
        id="workflow column",
    ),
    pytest.param(
        [
            "Task,Done,Estimate,Actual",
            *format_rows("T{number},3 Mar,{estimate},{actual}"),
            "X,,40,1",
        ],
        [{"finished": "3 Mar"}],
        REFERENCE_EFFORTS,
        id="date without year in done column",
    ),
    pytest.param(
        [
            "Task,Status,Estimate,Actual",
            *format_rows("T{number},Late,{estimate},{actual}", TASKS[:6]),
            *format_rows("T{number},On time,{estimate},{actual}", TASKS[6:]),
        ],
        [{"finished": "Late"}, {"finished": "On time"}],
        REFERENCE_EFFORTS,
        id="two unknown finished statuses",
    ),
    pytest.param(
        [
            "Task,Status,Estimate,Actual",
            *format_rows("T{number},,{estimate},{actual}"),
            "X,Cancelled,40,1",
        ],
        [{"finished": "(blank)"}],
        REFERENCE_EFFORTS,
        id="blank status means finished",
    ),
    pytest.param(
        [
            "Task,Status,Resolved,Estimate,Actual",
            *format_rows("T{number},Done,2025-01-02,{estimate},{actual}", TASKS[:6]),
            *format_rows("T{number},Ready for release,2025-01-03,{estimate},{actual}", TASKS[6:]),
            "X,Parked,,40,1",
            "Y,Reopened,,9,1",
        ],
        [{"finished": "Ready for release"}],
        REFERENCE_EFFORTS,
        id="unknown status with resolution date",
    ),
    pytest.param(
        [
            "Task,Status,Resolution,Estimate,Actual",
            *format_rows("T{number},Closed,Fixed,{estimate},{actual}"),
            "X,Closed,Moved,40,1",
        ],
        [{"cancelled": "Moved"}],
        REFERENCE_EFFORTS,
        id="unknown resolution",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            "Done,,",
            *format_rows("T{number},{estimate},{actual}"),
            "To do,,",
            "X,8,9",
        ],
        [{"status": "headings"}],
        REFERENCE_EFFORTS,
        id="statuses as section headings",
    ),
    pytest.param(
        [
            "% Complete,Estimate,Actual",
            *format_rows("100,{estimate},{actual}", TASKS[:3]),
            "75,16,12",
            *format_rows("100,{estimate},{actual}", TASKS[4:7]),
            "83,6,5",
            "100,20,31",
            "90,10,9",
            *format_rows("100,{estimate},{actual}", TASKS[10:]),
        ],
        [{"status": "none"}],
        REFERENCE_EFFORTS,
        id="percent complete that is not a status",
    ),
    pytest.param(
        [
            "Task,Status,Estimate,Actual",
            *format_rows("T{number},Live,{estimate},{actual}"),
            "X,Building,40,1",
        ],
        [{"finished": "Live"}],
        REFERENCE_EFFORTS,
        id="unknown finished and open statuses",
    ),
    pytest.param(
        [
            "Task,Status,Estimate,Actual",
            *format_rows("T{number},3,{estimate},{actual}"),
            "X,1,40,1",
        ],
        [{"finished": "3"}],
        REFERENCE_EFFORTS,
        id="numeric status codes",
    ),
    pytest.param(
        [
            "Task,Status,Estimate,Actual",
            *format_rows("T{number},Done,{estimate},{actual}", TASKS[:6]),
            *format_rows("T{number},Invoiced,{estimate},{actual}", TASKS[6:]),
        ],
        [{"finished": "Invoiced"}],
        REFERENCE_EFFORTS,
        id="known and unknown finished statuses",
    ),
    pytest.param(
        ["Task,Job status,Estimate,Actual", *format_rows("T{number},Invoiced,{estimate},{actual}")],
        [{"status": "none"}],
        REFERENCE_EFFORTS,
        id="constant unknown status",
    ),
    pytest.param(
        [
            "Task,Trạng thái,Estimate,Actual",
            *format_rows("T{number},Xong,{estimate},{actual}"),
            "X,Đang làm,8,6",
        ],
        [{"finished": "Xong"}, {"unfinished": "Đang làm"}],
        REFERENCE_EFFORTS,
        id="Vietnamese statuses",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Closed",
            *format_rows("T{number},{estimate},{actual},2025-01-02"),
            "X,40,1,2099-01-01",
        ],
        [{"unfinished": "(future date)"}],
        REFERENCE_EFFORTS,
        id="closing date in the future",
    ),
    pytest.param(
        ["Task,Progress,Estimate,Actual", *format_rows("T{number},{number}%,{estimate},{actual}")],
        [{"status": "none"}],
        REFERENCE_EFFORTS,
        id="progress never reaches 100 percent",
    ),
]

TOTAL_ROW_CASES = [
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}"),
            "Yhteensä,117,157",
        ],
        [{"total_row": ["14"]}],
        REFERENCE_EFFORTS,
        id="total with unknown label",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}", TASKS[:4]),
            "甲,30,32",
            *format_rows("T{number},{estimate},{actual}", TASKS[4:8]),
            "乙,26,34",
            *format_rows("T{number},{estimate},{actual}", TASKS[8:]),
            "丙,61,91",
            "丁,117,157",
        ],
        [{"total_row": ["6,11,16,17"]}],
        REFERENCE_EFFORTS,
        id="subtotals and total with unknown labels",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            "All,117,157",
            "Login,30,32",
            *format_rows("T{number},{estimate},{actual}", TASKS[:4]),
            "Search,26,34",
            *format_rows("T{number},{estimate},{actual}", TASKS[4:8]),
            "Cart,61,91",
            *format_rows("T{number},{estimate},{actual}", TASKS[8:]),
        ],
        [{"total_row": ["2,3,8,13"]}],
        REFERENCE_EFFORTS,
        id="subtotals and total above their tasks",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            "Login,6,7",
            *format_rows("T{number},{estimate},{actual}", TASKS[:2]),
            "Search,8,13",
            "T3,8,13",
            "Cart,103,137",
            *format_rows("T{number},{estimate},{actual}", TASKS[3:]),
        ],
        [{"total_row": ["2,5,7"]}],
        REFERENCE_EFFORTS,
        id="subtotal of a single task",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}", TASKS[:4]),
            *format_rows("T{number},{estimate},{actual}", TASKS[4:8]),
            "Subtotal,26,34",
            *format_rows("T{number},{estimate},{actual}", TASKS[8:]),
        ],
        [{"total_row": ["10"]}],
        REFERENCE_EFFORTS,
        id="subtotal of only some preceding rows",
    ),
    pytest.param(
        [
            "Type,Estimate,Actual",
            *format_rows("Task,{estimate},{actual}", TASKS[:4]),
            "Epic,26,34",
            *format_rows("Task,{estimate},{actual}", TASKS[4:]),
        ],
        [{"total_row": ["6"]}],
        REFERENCE_EFFORTS,
        id="epic above its tasks",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}"),
            "Total,110,150",
            "Average,9.8,13.1",
            "Max,24,40",
            "Min,2,3",
            "Count,12,12",
        ],
        [{"total_row": ["14,15,16,17,18"]}],
        REFERENCE_EFFORTS,
        id="incorrect total with summary statistics",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}"),
            "Mean,9.75,13.08",
        ],
        [{"total_row": ["14"]}],
        REFERENCE_EFFORTS,
        id="mean row",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}"),
            "Max,24,40",
            "Min,2,3",
        ],
        [{"total_row": ["14,15"]}],
        REFERENCE_EFFORTS,
        id="maximum and minimum rows",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}"),
            "Keskiarvo,9.75,13.083",
        ],
        [{"total_row": ["14"]}],
        REFERENCE_EFFORTS,
        id="mean with unknown label",
    ),
    pytest.param(
        [
            "Estimate,Actual",
            *format_rows("{estimate},{actual}"),
            "117,157",
        ],
        [{"total_row": ["14"]}],
        REFERENCE_EFFORTS,
        id="total without label column",
    ),
    pytest.param(
        [
            "Task,Team,Estimate,Actual",
            *format_rows("T{number},A,{estimate},{actual}", TASKS[:2]),
            *format_rows("T{number},B,{estimate},{actual}", TASKS[2:8]),
            *format_rows("T{number},A,{estimate},{actual}", TASKS[8:]),
            "Alpha,,67,98",
            "Beta,,50,59",
        ],
        [{"total_row": ["14,15"]}],
        REFERENCE_EFFORTS,
        id="subtotals of non-adjacent rows",
    ),
    pytest.param(
        [
            "No.,Estimate,Actual",
            "1.0,30,32",
            *format_rows("1.{number},{estimate},{actual}", TASKS[:4]),
            "2.0,87,125",
            *format_rows("2.{number},{estimate},{actual}", TASKS[4:]),
        ],
        [{"total_row": ["2,7"]}],
        REFERENCE_EFFORTS,
        id="parents by outline number",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            "Backend,30,32",
            *format_rows("  T{number},{estimate},{actual}", TASKS[:4]),
            *format_rows("T{number},{estimate},{actual}", TASKS[4:]),
        ],
        [{"total_row": ["2"]}],
        REFERENCE_EFFORTS,
        id="parent by indentation",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}", TASKS[:4]),
            "c/f,30,32",
            *format_rows("T{number},{estimate},{actual}", TASKS[4:8]),
            "c/f,56,66",
            *format_rows("T{number},{estimate},{actual}", TASKS[8:]),
            "c/f,117,157",
        ],
        [{"total_row": ["6,11,16"]}],
        REFERENCE_EFFORTS,
        id="running totals",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}"),
            "Total,117,157",
            "In days,14.625,19.625",
        ],
        [{"total_row": ["14,15"]}],
        REFERENCE_EFFORTS,
        id="total repeated in days",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}"),
            ",110,150",
        ],
        [{"total_row": ["14"]}],
        REFERENCE_EFFORTS,
        id="unlabelled approximate total",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            "Max,24,40",
            "Min,2,3",
            "Average,9.75,13.08",
            *format_rows("T{number},{estimate},{actual}"),
        ],
        [{"total_row": ["2,3,4"]}],
        REFERENCE_EFFORTS,
        id="summary statistics above tasks",
    ),
    pytest.param(
        [
            "Task,Level,Estimate,Actual",
            "P,1,30,32",
            *format_rows("T{number},2,{estimate},{actual}", TASKS[:4]),
            *format_rows("T{number},1,{estimate},{actual}", TASKS[4:]),
        ],
        [{"total_row": ["2"]}],
        REFERENCE_EFFORTS,
        id="parent by level column",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}", TASKS[:3]),
            "Checkout,36,41",
            *format_rows("T{number},{estimate},{actual}", TASKS[3:]),
        ],
        [{"total_row": ["5"]}],
        REFERENCE_EFFORTS,
        id="single subtotal above its tasks",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            "T1,2,3",
            "Cart,28,29",
            *format_rows("T{number},{estimate},{actual}", TASKS[1:4]),
            "Pay,20,29",
            *format_rows("T{number},{estimate},{actual}", TASKS[4:]),
        ],
        [{"total_row": ["3,7"]}],
        REFERENCE_EFFORTS,
        id="two subtotals above their tasks",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}"),
            "Total,300,400",
        ],
        [{"total_row": ["14"]}],
        REFERENCE_EFFORTS,
        id="labelled total that differs from sum",
    ),
]

HIERARCHY_CASES = [
    pytest.param(
        [
            "Name,Parent task,Estimate,Actual",
            "Launch,,100,157",
            *format_rows("Step {number},Launch,{estimate},{actual}"),
        ],
        [{"parent_amounts": "sums"}],
        REFERENCE_EFFORTS,
        id="parent amounts are sums",
    ),
    pytest.param(
        [
            "ID,Parent,Estimate,Actual",
            *format_rows("{number},,{estimate},{actual}", TASKS[:11]),
            "12,,24,10",
            "13,12,,5",
            "14,13,,25",
        ],
        [{"parent_amounts": "own"}],
        REFERENCE_EFFORTS,
        id="nested parent amounts exclude sub-tasks",
    ),
    pytest.param(
        [
            "ID,Parent,Estimate,Actual",
            "1,12,2,3",
            *format_rows("{number},,{estimate},{actual}", TASKS[1:]),
        ],
        [{"parent_amounts": "own"}],
        REFERENCE_EFFORTS,
        id="parent amounts exclude sub-task",
    ),
    pytest.param(
        [
            "Task,Who,Estimate,Actual",
            *format_rows("T{number},Ann,{estimate},{actual}", TASKS[:11]),
            "T12,Ann,24,15",
            ",Bob,,25",
        ],
        [{"unnamed": "parts"}],
        REFERENCE_EFFORTS,
        id="unnamed continuation row",
    ),
    pytest.param(
        [
            "Issue key,Status,Original Estimate,Time Spent,Σ Time Spent",
            *format_rows("A-{number},Done,{estimate_seconds},{actual_seconds},{actual_seconds}0"),
        ],
        [{"family": "none"}],
        REFERENCE_EFFORTS,
        id="rollup column is ignored",
    ),
    pytest.param(
        [
            "Issue key,Status,Original Estimate,Time Spent,Σ Time Spent",
            *format_rows("A-{number},Done,{estimate_seconds},3600,{actual_seconds}"),
        ],
        [{"family": "Time Spent=Σ Time Spent"}],
        REFERENCE_EFFORTS,
        id="rollup column is the actual",
    ),
]

LAYOUT_CASES = [
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}"),
            "",
            "Name,Rate,Days off",
            "Ann,90,12",
            "Bob,80,3",
        ],
        [{"end_row": ["15"]}],
        REFERENCE_EFFORTS,
        id="second table below tasks",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}", TASKS[:6]),
            "Chore,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}", TASKS[6:]),
        ],
        [{"skip_row": ["8"]}],
        REFERENCE_EFFORTS,
        id="second header with same columns",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual dev,Actual test",
            "T1,2,2,1",
            *format_rows("T{number},{estimate},{actual},0", TASKS[1:]),
        ],
        [{"actual": "Actual dev+Actual test"}],
        REFERENCE_EFFORTS,
        id="actual split over two columns",
    ),
]

UNIT_CASES = [
    pytest.param(
        ["Task,Estimate (slots),Actual (hours)", *format_rows("T{number},{estimate},{actual}")],
        [{"unit": "Estimate (slots)=hours"}],
        REFERENCE_EFFORTS,
        id="unknown unit in header",
    ),
    pytest.param(
        ["Task,Soll (PT),Ist (Std.)", *format_rows("T{number},{estimate},{actual_times_8}")],
        [{"unit": "Soll (PT)=days"}],
        REFERENCE_EFFORTS_TIMES_8,
        id="PT as person-days",
    ),
    pytest.param(
        ["Task,Estimate,Actual", *format_rows("T{number},{estimate},{actual_times_8}")],
        [{"unit": "Estimate=days"}, {"unit": "Actual=hours"}],
        REFERENCE_EFFORTS_TIMES_8,
        id="different scales without units",
    ),
    pytest.param(
        ["Task,Estimate,Actual (hours)", *format_rows("T{number},{estimate},{actual_times_8}")],
        [{"unit": "Estimate=days"}],
        REFERENCE_EFFORTS_TIMES_8,
        id="different scales with actual unit only",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual (hours)",
            *format_rows("T{number},{estimate}d,{actual_times_8}", TASKS[:6]),
            *format_rows("T{number},{estimate},{actual_times_8}", TASKS[6:]),
        ],
        [{"unit": "Estimate=days"}],
        REFERENCE_EFFORTS_TIMES_8,
        id="unit suffix in only some cells",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate}:00,{actual}:00", TASKS[:11]),
            "T12,1,40:00",
        ],
        [{"unit": "Estimate=calendar days"}],
        REFERENCE_EFFORTS,
        id="24 hours formatted as 1 day",
    ),
    pytest.param(
        [
            "Task,Estimate,Per,Actual (h)",
            *format_rows("T{number},{estimate},hours,{actual}", TASKS[:2]),
            "T3,1,days,13",
            *format_rows("T{number},{estimate},hours,{actual}", TASKS[3:]),
        ],
        [{"unit": "Estimate=Per"}],
        REFERENCE_EFFORTS,
        id="unit column",
    ),
]

DUPLICATE_CASES = [
    pytest.param(
        [
            "Ticket,Estimate,Actual",
            *format_rows("#{number},{estimate},{actual}", TASKS[:11]),
            "#12,24,10",
            "#12,,30",
        ],
        [{"id": "Ticket", "repeats": "log"}],
        REFERENCE_EFFORTS,
        id="time log with blank repeated estimate",
    ),
    pytest.param(
        [
            "Task,Day,Estimate,Actual",
            *format_rows("Job {number},Mo,{estimate},{actual}", TASKS[:10]),
            "Docs,Mo,7,5",
            "Docs,Tu,7,6",
            "Port,Mo,24,10",
            "Port,Tu,24,30",
        ],
        [{"id": "Task", "repeats": "log"}],
        REFERENCE_EFFORTS,
        id="time log without id column",
    ),
    pytest.param(
        [
            "Task,Who,Estimate,Actual",
            *format_rows("Job {number},Ann,{estimate},{actual}"),
            *format_rows("Job {number},Bob,{estimate},{actual}", TASKS[:5]),
        ],
        [{"id": "Task", "repeats": "latest"}],
        REFERENCE_EFFORTS,
        id="one row per assignee",
    ),
    pytest.param(
        [
            "Issue key,Status,Original Estimate,Time Spent",
            *format_rows("A-{number},Done,{estimate_seconds},{actual_seconds}"),
            "A-1,Open,7200,3600",
        ],
        [{"id": "Issue key", "repeats": "latest"}],
        REFERENCE_EFFORTS,
        id="issue key with two statuses",
    ),
]


@pytest.mark.parametrize(
    ("lines", "resolutions", "expected_efforts"),
    STATUS_CASES + TOTAL_ROW_CASES + HIERARCHY_CASES + LAYOUT_CASES + UNIT_CASES + DUPLICATE_CASES,
)
def test_load_accepts_suggested_resolution_as_options_and_as_card(
    lines, resolutions, expected_efforts, write_lines, write_file, run_cli
):
    path = write_lines(*lines)
    with pytest.raises(AmbiguousInputError) as error:
        mmre.load(path)

    options = {}
    cli_arguments = []
    for resolution in resolutions:
        suggestion = format_cli_options(resolution)
        assert f": {suggestion}\n" in str(error.value)
        options = merge_options(options, resolution)
        cli_arguments += shlex.split(suggestion)

    from_options = mmre.load(path, **options)
    assert get_efforts(from_options) == expected_efforts
    assert count_unreported_rows(from_options) == 0

    result = run_cli("card", path, *cli_arguments)
    assert result.exit_code == 0
    from_card = mmre.load(path, card=write_file(result.stdout, "card.toml"))
    assert get_efforts(from_card) == expected_efforts
    assert count_unreported_rows(from_card) == 0
    assert from_card.rows.equals(from_options.rows)


def test_load_reports_all_ambiguities_in_one_error(write_lines):
    path = write_lines(
        "Task;Status;Estimate A;Estimate B;Actual",
        *format_rows("T{number};Live;{estimate};{estimate};{actual}", TASKS[:4]),
        "Backend;Live;30;30;32",
        *format_rows("T{number};Live;{estimate};{estimate};{actual}", TASKS[4:]),
        "X;To do;1.500;1;",
    )
    with pytest.raises(AmbiguousInputError) as error:
        mmre.load(path)
    message = str(error.value)
    assert ': --estimate "Estimate A"\n' in message
    assert ": --decimal .\n" in message
    assert ": --total-row 6\n" in message
    assert ": --finished Live\n" in message

    projects = mmre.load(path, estimate="Estimate A", decimal=".", total_row=["6"], finished="Live")
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0


def test_load_task_row_keeps_suspected_total(write_lines):
    path = write_lines(
        "Task,Estimate,Actual", *format_rows("T{number},{estimate},{actual}"), "Rewrite,117,157"
    )
    with pytest.raises(AmbiguousInputError, match=": --task-row 14\n"):
        mmre.load(path)
    assert mmre.load(path, task_row=["14"]).account.used == 13


def test_ambiguous_input_error_pickle_round_trip(write_lines):
    path = write_lines(
        "Estimate A,Estimate B,Actual", *format_rows("{estimate},{estimate},{actual}")
    )
    with pytest.raises(AmbiguousInputError) as error:
        mmre.load(path)
    unpickled_error = pickle.loads(pickle.dumps(error.value))
    assert str(unpickled_error) == str(error.value)
