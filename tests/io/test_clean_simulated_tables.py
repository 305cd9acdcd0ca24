"""Valid simulated tables lose no row and need no option, despite coincidental sums and names."""

import numpy as np
import pandas as pd
import pytest

import mmre
from mmre.errors import AmbiguousInputError

TASK_NAMES = [
    "Total rewrite",
    "Sum widget",
    "Story map",
    "Release notes",
    "Fix login",
    "Average chart",
]
# Columns whose values resemble statuses or total labels.
UNRELATED_COLUMNS = {
    "Team": ["Total", "Max", "Ops"],
    "Priority": ["High", "Low", "Blocker"],
    "Type": ["New", "Enhancement", "Bug"],
    "Sprint": ["Sprint 1", "Sprint 2", "Backlog"],
    "Country": ["NO", "SE", "DK"],
    "Phase": ["Design", "Development", "Testing", "Review"],
    "Licence": ["Open", "Closed"],
}


def simulate_tasks(rng, row_count, estimate_choices, overrun_factor=1.15):
    """Return tasks with integer actuals, log-normal around `overrun_factor` times the estimate."""
    estimate = rng.choice(estimate_choices, row_count)
    actual = np.maximum(1, np.round(estimate * overrun_factor * rng.lognormal(0, 0.4, row_count)))
    names = [f"{name} {index}" for index, name in enumerate(rng.choice(TASK_NAMES, row_count))]
    return pd.DataFrame({"Task": names, "Estimate": estimate, "Actual": actual})


@pytest.mark.parametrize("column_name", UNRELATED_COLUMNS)
@pytest.mark.parametrize("estimate_choices", [(1, 2, 3, 4, 5), (1, 2, 4, 6, 8, 12, 16, 24, 40)])
@pytest.mark.parametrize("row_count", [15, 200])
def test_load_keeps_all_rows_with_unrelated_column(column_name, estimate_choices, row_count):
    rng = np.random.default_rng([row_count, len(estimate_choices), *column_name.encode()])
    table = simulate_tasks(rng, row_count, estimate_choices)
    table.insert(1, column_name, rng.choice(UNRELATED_COLUMNS[column_name], row_count))
    assert mmre.load(table).account.used == row_count


def test_load_accepts_fourfold_overrun_without_unit_option():
    table = simulate_tasks(np.random.default_rng(0), 60, (2, 4, 6, 8, 16), overrun_factor=4.3)
    assert mmre.load(table).actual.tolist() == table["Actual"].tolist()


def test_load_keeps_team_named_total(write_lines):
    # Two "Total" rows equal the next row, and one equals the sum of the next two.
    path = write_lines(
        "Team,Estimate,Actual",
        "Total,4,5",
        "A,5,10",
        "Total,1,1",
        "A,1,1",
        "B,4,3",
        "Total,4,5",
        "A,2,1",
        "B,2,4",
        "Total,1,2",
        "A,1,2",
        "B,3,8",
    )
    assert mmre.load(path).account.used == 11


def test_load_reports_subtotals_with_rounding_error(write_lines):
    # "One" and "Two" differ by 0.1 from the sums of the three rows above each.
    path = write_lines(
        "Task,Estimate,Actual",
        "A,4.1,15.7",
        "B,1,1.5",
        "C,16.6,9.6",
        "One,21.8,26.9",
        "D,6.2,6.1",
        "E,2.1,2",
        "F,5.2,6.6",
        "Two,13.4,14.8",
    )
    with pytest.raises(AmbiguousInputError, match=": --total-row 5,9\n"):
        mmre.load(path)
