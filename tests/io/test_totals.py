"""Total rows, parent rows and duplicates that are resolved without an option."""

import pytest

import mmre

from .reference_tasks import (
    REFERENCE_EFFORTS,
    TASKS,
    count_unreported_rows,
    format_rows,
    get_efforts,
)

AGGREGATE_ROW_CASES = [
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}"),
            ",,157",
        ],
        id="unlabelled total of actuals",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            *format_rows("T{number},{estimate},{actual}"),
            "X,40,",
            ",157,157",
        ],
        id="unlabelled total includes open task",
    ),
    pytest.param(
        [
            "Developer,Estimate,Actual",
            *format_rows("D{number}x,{estimate},{actual}", TASKS[:10]),
            "Min,7,11",
            "Max,24,40",
        ],
        id="developers named Min and Max",
    ),
    pytest.param(
        [
            "ID,Parent ID,Estimate,Actual",
            *format_rows("{number},91,{estimate},{actual}", TASKS[:2]),
            "3,92,8,13",
            *format_rows("{number},91,{estimate},{actual}", TASKS[3:]),
            "90,,117,157",
            "91,90,109,144",
            "92,90,8,13",
        ],
        id="nested parents hold sums",
    ),
    pytest.param(
        [
            "Outline Level,Estimate,Actual",
            "1,100,150",
            *format_rows("2,{estimate},{actual}"),
        ],
        id="outline level parent",
    ),
    pytest.param(
        [
            "ID,Parent,Estimate,Actual",
            *format_rows("{number},,{estimate},{actual}", TASKS[:11]),
            "12,,24,",
            "13,12,,15",
            "14,12,,25",
        ],
        id="parent estimate with sub-task actuals",
    ),
    pytest.param(
        [
            "ID,Parent,Estimate,Actual",
            *format_rows("{number},,{estimate},{actual}", TASKS[:11]),
            "12,,24,40",
            "13,12,,15",
            "14,12,,25",
        ],
        id="parent actual is sum of sub-tasks",
    ),
    pytest.param(
        [
            "ID,Title,Estimate,Actual",
            *format_rows("{number},t,{estimate},{actual}"),
            ",Meetings,,25",
        ],
        id="row without id or estimate",
    ),
    pytest.param(
        [
            "Issue key,Estimate,Actual",
            *format_rows("A-{number},{estimate},{actual}"),
            *format_rows("A-{number},{estimate},{actual}", TASKS[8:]),
        ],
        id="duplicate issue keys",
    ),
    pytest.param(
        [
            "ID,Priority,Estimate,Actual",
            *format_rows("{number},1,{estimate},{actual}", TASKS[:6]),
            *format_rows("{number},2,{estimate},{actual}", TASKS[6:]),
        ],
        id="priority is not an outline level",
    ),
]


@pytest.mark.parametrize("lines", AGGREGATE_ROW_CASES)
def test_load_counts_each_effort_once(lines, write_lines):
    projects = mmre.load(write_lines(*lines))
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
