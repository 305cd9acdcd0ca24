"""Exclusion of rows: totals, unfinished tasks, `where` conditions and duplicates."""

import pandas as pd
import pytest

import mmre
from mmre.errors import InputError

COLUMN_NAMES = ["Name", "Estimate", "Actual"]
# The estimates sum to 21 and the actuals to 27.
ROWS = [("a", 2, 3), ("b", 4, 4), ("c", 8, 13), ("d", 1, 2), ("e", 6, 5)]

# The effort columns of five tasks, under generic, Jira and Microsoft Project headers.
EFFORTS = [1, 2, 3, 5, 9]
GENERIC_COLUMNS = {"Estimate": EFFORTS, "Actual": EFFORTS}
JIRA_COLUMNS = {"Original Estimate": EFFORTS, "Time Spent": EFFORTS}
MS_PROJECT_COLUMNS = {"Baseline Work": EFFORTS, "Actual Work": EFFORTS}


@pytest.mark.parametrize(
    "rows",
    [
        [*ROWS, ("Grand Total", 21, 27)],
        [*ROWS, ("TOTAL:", 21, 27), ("Average", 4.2, 5.4)],
        [*ROWS, ("", 21, 27)],
        [*ROWS, ("Total hours", 21, 27), ("Average per task", 4, 5), ("Max", 8, 13)],
        [("Sprint 1 total", 6, 7), *ROWS[:2], ("Sprint 2 total", 15, 20), *ROWS[2:]],
        [*ROWS[:2], ("Zwischensumme", 6, 7), *ROWS[2:], ("Summe", 15, 20)],
        [*ROWS[:2], ("Subtotal", 6, 7), *ROWS[2:], ("Team B total", 15, 20), ("Σ", 21, 27)],
    ],
)
def test_load_drops_total_rows(rows):
    projects = mmre.load(pd.DataFrame(rows, columns=COLUMN_NAMES))
    assert projects.actual.tolist() == [3, 4, 13, 2, 5]
    assert projects.account.dropped == {"total row": len(rows) - len(ROWS)}


def test_load_keeps_tasks_with_total_in_name():
    rows = [*ROWS, ("Total rewrite", 30, 50), ("Fix the total", 2, 1)]
    assert mmre.load(pd.DataFrame(rows, columns=COLUMN_NAMES)).account.dropped == {}


def test_load_keeps_task_with_average_as_category():
    table = pd.DataFrame(
        {"Name": list("abcde"), "Complexity": ["Low"] * 4 + ["Average"], **GENERIC_COLUMNS}
    )
    assert mmre.load(table).account.dropped == {}


@pytest.mark.parametrize(
    ("estimate", "actual"),
    [([1, 2, 3] * 9, [2, 3, 5] * 9), ([1, 2, 3, 5, 8, 13], [2, 4, 6, 10, 16, 26])],
)
def test_load_keeps_rows_with_coincidental_sums(estimate, actual):
    assert mmre.load(pd.DataFrame({"Estimate": estimate, "Actual": actual})).account.dropped == {}


@pytest.mark.parametrize(
    ("columns", "expected_dropped"),
    [
        (
            GENERIC_COLUMNS | {"Status": ["Done", "CLOSED", "Fixed", "In Progress", "Won't Do"]},
            {"not finished": 1, "cancelled": 1},
        ),
        (GENERIC_COLUMNS | {"% Complete": ["100%"] * 3 + ["50%", "0%"]}, {"not finished": 2}),
        (GENERIC_COLUMNS | {"% Complete": [1, 1, 1, 1, 0.5]}, {"not finished": 1}),
        (
            GENERIC_COLUMNS | {"Status": ["Live"] * 4 + ["Cancelled"], "Status Category": "Done"},
            {"cancelled": 1},
        ),
        (GENERIC_COLUMNS | {"Status": ["3 - Done"] * 4 + ["2 - In Progress"]}, {"not finished": 1}),
        (GENERIC_COLUMNS | {"Done?": [True] * 4 + [False]}, {"not finished": 1}),
        (MS_PROJECT_COLUMNS | {"Outline Level": [1, 2, 2, 2, 1]}, {"summary of other tasks": 1}),
        (GENERIC_COLUMNS | {"Status": "Closed", "% Done": [0, 0, 50, 100, 100]}, {}),
        (GENERIC_COLUMNS | {"State": ["Texas", "Ohio", "Utah", "Iowa", "Maine"]}, {}),
        (
            JIRA_COLUMNS
            | {"Status": ["Live"] * 4 + ["UAT"], "Resolved": ["2024-03-01"] * 4 + [""]},
            {"not finished": 1},
        ),
        (MS_PROJECT_COLUMNS | {"Summary": ["Yes"] + ["No"] * 4}, {"Summary is Yes": 1}),
    ],
)
def test_load_drops_unfinished_and_summary_rows(columns, expected_dropped):
    assert mmre.load(pd.DataFrame(columns)).account.dropped == expected_dropped


def test_load_reports_unknown_status_in_notes():
    table = pd.DataFrame(GENERIC_COLUMNS | {"Status": ["Done", "UAT"] + ["Active"] * 3})
    assert "'UAT'" in mmre.load(pd.concat([table] * 3)).account.notes[0]


def test_load_where_overrides_inferred_status():
    table = pd.DataFrame(GENERIC_COLUMNS | {"Status": ["Done", "UAT"] + ["Active"] * 3})
    assert mmre.load(table, where="status=active").actual.tolist() == [3, 5, 9]


def test_load_where_on_status_still_applies_resolution():
    table = pd.DataFrame(
        JIRA_COLUMNS | {"Status": "Done", "Resolution": ["Done"] * 4 + ["Won't Do"]}
    )
    assert mmre.load(table, where="Status=Done").account.dropped == {"cancelled": 1}


def test_load_where_uses_or_within_column_and_and_across_columns():
    table = pd.DataFrame(
        GENERIC_COLUMNS | {"Year": [2023.0, 2024, 2024, 2025, 2025], "Kind": list("aaaab")}
    )
    projects = mmre.load(table, where=["Year=2024", "Year=2025", "Kind=a"])
    assert projects.actual.tolist() == [2, 3, 5]
    assert projects.account.dropped == {"Year is not 2024 or 2025": 1, "Kind is not a": 1}


def test_load_id_option_drops_duplicate_but_not_blank_ids():
    table = pd.DataFrame([*ROWS, ROWS[2], ("", 1, 1), ("", 1, 1)], columns=COLUMN_NAMES)
    assert mmre.load(table, id="Name").account.dropped == {"repeats a Name": 1}


def test_load_id_option_rejects_duplicate_with_different_efforts():
    table = pd.DataFrame([*ROWS, ("c", 7, 1)], columns=COLUMN_NAMES)
    with pytest.raises(InputError, match=r"'Name'.*'c'.* rows 3, 6"):
        mmre.load(table, id="Name")


def test_load_accepts_duplicate_summary_with_distinct_keys():
    table = pd.DataFrame([*ROWS, ROWS[0]], columns=["Summary", "Estimate", "Actual"])
    assert mmre.load(table.assign(Key=range(6))).account.warnings == ()


def test_load_normalizes_group_labels():
    table = pd.DataFrame(
        GENERIC_COLUMNS | {"Team": ["Team É", "TEAM\u00a0E\u0301 ", None, "", "10"]}
    )
    groups = mmre.load(table, group="Team").groups
    assert groups.tolist() == ["Team É", "Team É", "(blank)", "(blank)", "10"]
