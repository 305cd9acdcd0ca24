"""Inference of effort units from column headers, cells and tracker layouts."""

import pytest

import mmre
from mmre.errors import AmbiguousInputError, InputError

from .reference_tasks import (
    REFERENCE_EFFORTS,
    REFERENCE_EFFORTS_TIMES_8,
    count_unreported_rows,
    format_rows,
    get_efforts,
)

# The lines of a file, and the (estimate, actual) pairs after unit conversion.
UNIT_CASES = [
    pytest.param(
        ["Task,Est. (PD),Actual hrs", *format_rows("T{number},{estimate},{actual_times_8}")],
        REFERENCE_EFFORTS_TIMES_8,
        id="person-day abbreviation",
    ),
    pytest.param(
        [
            "Task,Estimate in man-days,Actual hour(s)",
            *format_rows("T{number},{estimate},{actual_times_8}"),
        ],
        REFERENCE_EFFORTS_TIMES_8,
        id="man-days",
    ),
    pytest.param(
        [
            "Task,Charge prévue (j/h),Temps passé (heures)",
            *format_rows("T{number},{estimate},{actual_times_8}"),
        ],
        REFERENCE_EFFORTS_TIMES_8,
        id="French days and hours",
    ),
    pytest.param(
        [
            "Task,Estimate,Actual",
            ",(days),(hours)",
            *format_rows("T{number},{estimate},{actual_times_8}"),
        ],
        REFERENCE_EFFORTS_TIMES_8,
        id="unit row below header",
    ),
    pytest.param(
        ["Task,Estimate,Actual", *format_rows("T{number},{estimate} day(s),{actual_times_8} hrs")],
        REFERENCE_EFFORTS_TIMES_8,
        id="units in cells",
    ),
    pytest.param(
        ["Task,Estimate (SP),Actual (SP)", *format_rows("T{number},{estimate},{actual}")],
        REFERENCE_EFFORTS,
        id="story points",
    ),
    pytest.param(
        ["Task,Budget (EUR),Actual cost", *format_rows("T{number},{estimate},€{actual}")],
        REFERENCE_EFFORTS,
        id="currency code and symbol",
    ),
    pytest.param(
        [
            "Vorgangsschlüssel,Ursprüngliche Schätzung,Benötigte Zeit",
            *format_rows("A-{number},{estimate_seconds},{actual_seconds}"),
        ],
        REFERENCE_EFFORTS,
        id="German Jira seconds",
    ),
    pytest.param(
        [
            "Clé de ticket,Estimation originale,Temps consacré,Σ Temps consacré",
            *format_rows("A-{number},{estimate_seconds},{actual_seconds},{actual_seconds}"),
        ],
        REFERENCE_EFFORTS,
        id="French Jira seconds",
    ),
    pytest.param(
        [
            "Chiave,Stima originale,Tempo impiegato",
            *format_rows("APP-{number},{estimate_seconds},{actual_seconds}"),
        ],
        REFERENCE_EFFORTS,
        id="Italian Jira seconds",
    ),
    pytest.param(
        [
            "Issue key,Status,Original Estimate,Time Spent",
            *format_rows("A-{number},Done,{estimate},{actual}"),
        ],
        REFERENCE_EFFORTS,
        id="Jira headers with hours",
    ),
    pytest.param(
        [
            "Issue key,Status,Original Estimate,Time Spent",
            *format_rows("A-{number},Done,{estimate}h,{actual_seconds}"),
        ],
        REFERENCE_EFFORTS,
        id="Jira duration text and seconds",
    ),
    pytest.param(
        [
            "Task ID,Time Estimate,Time Spent",
            *format_rows("x{number},{estimate_seconds}000,{actual_seconds}000"),
        ],
        REFERENCE_EFFORTS,
        id="ClickUp milliseconds",
    ),
    pytest.param(
        [
            "IID,Time Estimate,Time Spent",
            *format_rows("{number},{estimate_seconds},{actual_seconds}"),
        ],
        REFERENCE_EFFORTS,
        id="GitLab seconds",
    ),
    pytest.param(
        ["Task,estimate_d,actual_h", *format_rows("T{number},{estimate},{actual_times_8}")],
        REFERENCE_EFFORTS_TIMES_8,
        id="unit suffixes",
    ),
    pytest.param(
        ["Task,Point estimate,Actual", *format_rows("T{number},~{estimate},{actual}")],
        REFERENCE_EFFORTS,
        id="point estimate is not story points",
    ),
]

# The lines of a file, and a regular expression that the error message must match.
INCOMPATIBLE_UNIT_CASES = [
    pytest.param(
        ["Task,Estimate ($),Actual (hours)", *format_rows("T{number},{estimate},{actual}")],
        r"in hours, .* in \$.*--unit",
        id="currency and hours in headers",
    ),
    pytest.param(
        ["Task,Budget,Actual hours", *format_rows("T{number},€{estimate},{actual}")],
        "in hours, .* in €.*--unit",
        id="currency in cells and hours in header",
    ),
    pytest.param(
        ["Task,Estimate (USD),Actual (EUR)", *format_rows("T{number},{estimate},{actual}")],
        r"in €, .* in \$.*--unit",
        id="different currencies",
    ),
    pytest.param(
        ["Task,Estimate (half days),Actual (days)", *format_rows("T{number},{estimate},{actual}")],
        "in days, .* in half days.*--unit",
        id="half days and days",
    ),
    pytest.param(
        ["Task,Estimate (k€),Actual (€)", *format_rows("T{number},{estimate},{actual}000")],
        "in €, .* in k €.*--unit",
        id="thousands of euros and euros",
    ),
]


@pytest.mark.parametrize(("lines", "expected_efforts"), UNIT_CASES)
def test_load_converts_units(lines, expected_efforts, write_lines):
    projects = mmre.load(write_lines(*lines))
    assert get_efforts(projects) == expected_efforts
    assert count_unreported_rows(projects) == 0


@pytest.mark.parametrize(("lines", "error_pattern"), INCOMPATIBLE_UNIT_CASES)
def test_load_rejects_incompatible_units(lines, error_pattern, write_lines):
    with pytest.raises(InputError, match=f"(?s){error_pattern}"):
        mmre.load(write_lines(*lines))


def test_load_requires_actual_unit_if_only_estimate_unit_is_given(write_lines):
    path = write_lines(
        "Task,Estimate,Actual", *format_rows("T{number},{estimate},{actual_times_8}")
    )
    with pytest.raises(AmbiguousInputError, match=": --unit Actual=hours\n"):
        mmre.load(path, unit="Estimate=days")


def test_load_converts_jira_seconds_with_only_story_points(write_lines):
    path = write_lines(
        "CUSTOM FIELD (STORY POINTS),Time Spent", *format_rows("{estimate},{actual_seconds}")
    )
    projects = mmre.load(path)
    assert projects.unit == "hours"
    assert projects.actual.iloc[0] == 3


def test_load_converts_seconds_in_portuguese_jira_export(write_lines):
    path = write_lines(
        "Chave da item,Estimativa original,Tempo gasto",
        *format_rows("A-{number},{estimate_seconds},{actual_seconds}"),
    )
    projects = mmre.load(path)
    assert projects.unit == "hours"
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0


def test_load_reads_units_from_row_below_header(write_lines):
    path = write_lines(
        "Task,Estimate,Actual", ",hours,hours", *format_rows("T{number},{estimate},{actual}")
    )
    projects = mmre.load(path)
    assert projects.unit == "hours"
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
