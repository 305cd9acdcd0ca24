"""Detection of the header, the delimiter and the effort columns, and rejection of bad layouts."""

import pytest

import mmre
from mmre.errors import InputError

from .reference_tasks import (
    REFERENCE_EFFORTS,
    TASKS,
    count_unreported_rows,
    format_rows,
    get_efforts,
)

VALID_LAYOUTS = [
    pytest.param(
        [
            "Total estimate,Total actual",
            "117,157",
            "",
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}"),
        ],
        id="summary table above header",
    ),
    pytest.param(
        [
            "Hours report",
            "Total,117,157",
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}"),
        ],
        id="title and total above header",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            "T1,2,3",
            "Task,Estimate,Actual,Notes,Who",
            *format_rows("T{number},{estimate},{actual},ok,Ann", TASKS[1:]),
        ],
        id="wider header repeated",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}", TASKS[:6]),
            "",
            "TASK,ESTIMATE,ACTUAL",
            *format_rows("T{number},{estimate},{actual}", TASKS[6:]),
        ],
        id="upper-case header repeated",
    ),
    pytest.param(
        [
            "Task,Effort,",
            ",Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}"),
        ],
        id="two-row header",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            ",hours,hours",
            *format_rows("T{number},{estimate},{actual}"),
        ],
        id="unit row below header",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            "X,not estimated,not started",
            *format_rows("T{number},{estimate},{actual}"),
        ],
        id="text row below header",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Notes",
            *format_rows('T{number},{estimate},{actual},"one, two, three, four\n1, 2, 3, 4, 5"'),
        ],
        id="quoted cell with commas and newline",
    ),
    pytest.param(
        ["Task,Estimate,Actual", *format_rows('"Line one\nline {number}",{estimate},{actual}')],
        id="quoted task name with newline",
    ),
    pytest.param(
        ["Task,Estimate,Actual", *format_rows('A 27" screen {number},{estimate},{actual}')],
        id="quote inside unquoted cell",
    ),
    pytest.param(
        ["Task, Estimate, Actual", *format_rows('"a, b {number}", "{estimate}", "{actual}"')],
        id="spaces before quoted cells",
    ),
    pytest.param(
        [
            "Task;Tags;Estimate;Actual",
            *format_rows("T{number};a,b,c,d,e,f;{estimate},0;{actual},0"),
        ],
        id="semicolon delimiter with commas in cells",
    ),
    pytest.param(
        ["Task,Tags,Estimate,Actual", *format_rows("T{number},a;b;c;d;e;f,{estimate},{actual}")],
        id="comma delimiter with semicolons in cells",
    ),
    pytest.param(
        ["Task,Estimate,Hours", *format_rows("T{number},{estimate},{actual}")],
        id="actual named Hours",
    ),
    pytest.param(
        ["Task,Total estimate,Total hours spent", *format_rows("T{number},{estimate},{actual}")],
        id="headers start with Total",
    ),
    pytest.param(
        [
            "Task,Low estimate,Estimate,High estimate,Actual",
            *format_rows("T{number},1,{estimate},99,{actual}"),
        ],
        id="low and high estimates",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Actual headcount,Actual start",
            *format_rows("T{number},{estimate},{actual},3,2025-01-02"),
        ],
        id="headcount and start date named Actual",
    ),
    pytest.param(
        [
            "Task,Estimate,Estimate text,Actual,Actual (rounded)",
            *format_rows("T{number},{estimate},1 h,{actual},10"),
        ],
        id="text and rounded copies of efforts",
    ),
    pytest.param(
        ["Task,Estimate,Actual,Budget owner", *format_rows("T{number},{estimate},{actual},Ann")],
        id="text column named Budget",
    ),
    pytest.param(
        ["Size,Estimate,Actual", *format_rows("S{estimate},{estimate},{actual}")],
        id="text column named Size",
    ),
    pytest.param(
        [
            "Task,Estimate,Effort,Actual testers",
            *format_rows("T{number},{estimate},{actual},{number}"),
        ],
        id="tester count named Actual",
    ),
    pytest.param(
        ["Task,Estimate,Budget,Actual", *format_rows("T{number},{estimate},1{estimate}0,{actual}")],
        id="estimate preferred to budget",
    ),
    pytest.param(
        ["Task,Estimate,Actual (incl. tests)", *format_rows("T{number},{estimate},{actual}")],
        id="parenthesis that is not a unit",
    ),
]

# The lines of a file, and a regular expression that the error message must match.
INVALID_LAYOUTS = [
    pytest.param(
        ["Work Item Type,Story Points,Effort", *format_rows("Bug,{estimate},{actual}")],
        "Azure DevOps.*'Effort'.* size.*--actual",
        id="Azure DevOps Effort is a size",
    ),
    pytest.param(
        [
            ",Dev,,Test,",
            "Task,Estimate,Actual,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual},1,2"),
        ],
        "Dev Actual.Test Actual",
        id="two-row header with two actuals",
    ),
    pytest.param(
        ["Task,Estimated cost,Actual hours", *format_rows("T{number},{estimate},{actual}")],
        "--estimate",
        id="cost estimate and hours actual",
    ),
    pytest.param(
        ["Task,Estimated effort,Actual staff", *format_rows("T{number},{estimate},{actual}")],
        '--actual "Actual staff"',
        id="staff count as only actual",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}", TASKS[:6]),
            "Task,Who,Estimate,Actual",
            *format_rows("T{number},A,{estimate},{actual}", TASKS[6:]),
        ],
        "row 8",
        id="second header with different columns",
    ),
    pytest.param(
        [
            "Team,Planned,Spent",
            "A,30,32",
            "B,87,125",
            "",
            "Task,Who,Estimate,Actual",
            *format_rows("T{number},A,{estimate},{actual}"),
        ],
        "row 5",
        id="summary table with several rows above tasks",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Notes",
            *format_rows("T{number},{estimate},{actual},"),
            "X,2,5,3,",
        ],
        "row 14.* shifted",
        id="unquoted decimal comma",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Notes",
            *format_rows("T{number},{estimate},{actual},ok"),
            "Import, export,5,3",
        ],
        "row 14.* shifted",
        id="unquoted comma in task name",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Notes",
            *format_rows("T{number},{estimate},{actual},"),
            'X,1,2,"',
            'Y,3,4,"',
        ],
        "row 14.* stray quote",
        id="stray quotes in last column",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            '"X,1,2',
            *format_rows("T{number},{estimate},{actual}"),
        ],
        "row 2.* stray quote",
        id="unclosed quote in first column",
    ),
    pytest.param(
        [
            "Task,Notes,Estimate,Actual",
            'X,"a,1,2',
            *format_rows("T{number},,{estimate},{actual}"),
            'Y",,3,4',
        ],
        "row 2.* stray quote",
        id="stray quotes in middle column",
    ),
    pytest.param(
        ['[{"estimate": 1, "actual": 2}, 3]'],
        "array of records",
        id="JSON array with scalar element",
    ),
    pytest.param(['{"issues": []}'], "array of records", id="JSON object instead of array"),
    pytest.param(
        [
            "@relation r",
            "@attribute estimate real",
            "@attribute actual real",
            "@data",
            *format_rows("{estimate},{actual},{{2}}"),
        ],
        "weighted",
        id="weighted ARFF",
    ),
    pytest.param(
        ["Task,Estimated hours,Actual developers", *format_rows("T{number},{estimate},{number}")],
        '--actual "Actual developers"',
        id="developer count as only actual",
    ),
    pytest.param(
        [
            "Key,Who,Estimate,Hours logged",
            *format_rows("A-{number},Ann,{estimate},{actual}"),
            *format_rows("A-{number},Bob,{estimate},{actual}"),
        ],
        "'A-1'.*--id Key --repeats",
        id="one row per developer",
    ),
    pytest.param(
        [
            "Day,Who,Kind,Package,Estimate,Spent",
            *format_rows("Mo,A,x,Job {number},{estimate},1"),
            *format_rows("Tu,B,x,Job {number},{estimate},{actual}"),
        ],
        "--id",
        id="time log without id column",
    ),
    pytest.param(
        [
            *format_rows("T{number},{estimate},{actual}", TASKS[:3]),
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}", TASKS[3:]),
        ],
        "above the header.*--header 4",
        id="tasks above header",
    ),
    pytest.param(
        [
            "Task,Who,Estimate,Actual,Bugs",
            *format_rows("T{number},Ann,{estimate},{actual},2"),
            "X,24,40,2",
        ],
        "row 14.* shifted",
        id="missing cell shifts efforts left",
    ),
    pytest.param(
        [
            "Task,Points,Estimate,Actual",
            *format_rows("T{number},1,{estimate},{actual}"),
            "Import, export,3,24",
        ],
        "row 14.* shifted",
        id="unquoted comma with expected cell count",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual,Notes",
            *format_rows("T{number},{estimate},{actual}"),
            'X,7,11,"',
            "Y,24,40",
        ],
        "row 14.* stray quote",
        id="stray quote after short rows",
    ),
]


@pytest.mark.parametrize("lines", VALID_LAYOUTS)
def test_load_detects_layout(lines, write_lines):
    projects = mmre.load(write_lines(*lines))
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0


@pytest.mark.parametrize(("lines", "error_pattern"), INVALID_LAYOUTS)
def test_load_rejects_invalid_layout(lines, error_pattern, write_lines):
    with pytest.raises(InputError, match=f"(?s){error_pattern}"):
        mmre.load(write_lines(*lines))


def test_load_arff_with_comment_and_carriage_returns(write_file):
    lines = [
        "% Tasks",
        "@relation r",
        "@attribute Estimate real",
        "@attribute Actual real",
        "@data",
        *format_rows("{estimate},{actual}"),
    ]
    projects = mmre.load(write_file("\r".join(lines) + "\r", "tasks.arff"))
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
