"""Valid tables of real tasks lose no row, with any unrelated columns and in any sort order."""

import numpy as np
import pandas as pd
import pytest

import mmre
from mmre.errors import InputError

TABLES_PER_DATASET = 150
MAX_REJECTION_RATE = 0.02
ESTIMATE_COLUMNS = {"sip": "HoursEstimate", "cesaw": "task_plan_time_minutes", "psp": "EstMin"}
# Columns whose headers or values resemble statuses, total labels, outline levels or estimates.
UNRELATED_COLUMNS = {
    "Code review": ["Done", "Not required", "In review"],
    "Notes": ["", "", "blocked", "reopened", "duplicate of 7", "done"],
    "Team": ["Total", "Max", "@todo", "web", "Ops"],
    "Priority": ["High", "Low", "Blocker", "Average"],
    "Type": ["New", "Enhancement", "Bug", "Epic"],
    "Sprint": ["Sprint 1", "Sprint 2", "Backlog"],
    "Country": ["NO", "SE", "DK"],
    "Phase": ["Design", "Development", "Testing", "Review"],
    "Licence": ["Open", "Closed"],
    "Result": ["Delivered", "Late", "On time"],
    "Invoice": ["Paid", "Pending", "Cancelled"],
    "Approval": ["Approved", "Rejected", ""],
    "Billable": ["yes", "no"],
    "Contract": ["Fixed", "T&M"],
    "Level": [1, 2, 3],
    "Planned release": [3, 4, 5],
    "Due date": ["2025-03-01", "2025-04-11", ""],
}


@pytest.fixture(scope="module")
def real_task_tables(public_paths):
    """A table of task names, estimates and actuals for each data set. Only SiP has real names."""
    tables = []
    for dataset_name, estimate_column in ESTIMATE_COLUMNS.items():
        projects = mmre.load(dataset_name, estimate=estimate_column)
        columns = {
            "Task": projects.frame.get("Summary", "Job " + projects.labels.astype(str)),
            "Estimate": projects.estimates.iloc[:, 0],
            "Actual": projects.actual,
        }
        tables.append(pd.DataFrame(columns))
    return tables


def sample_table(tasks, rng):
    """Return consecutive or random rows of `tasks`, with random extra columns and sort order."""
    row_count = int(rng.choice([8, 15, 30, 60, 200]))
    start = rng.integers(len(tasks) - row_count)
    if rng.random() < 0.5:
        table = tasks.iloc[start : start + row_count]
    else:
        table = tasks.sample(row_count, random_state=rng)
    table = table.reset_index(drop=True)

    if rng.random() < 0.5:
        table.insert(0, "Key", [f"W-{index}" for index in range(row_count)])
    if rng.random() < 0.2:
        table = table.drop(columns="Task")
    if rng.random() < 0.5:
        table["Status"] = "Done"
    for column_name in rng.choice(list(UNRELATED_COLUMNS), rng.integers(4), replace=False):
        column_index = rng.integers(table.shape[1] + 1)
        cells = rng.choice(UNRELATED_COLUMNS[column_name], row_count)
        table.insert(column_index, column_name, cells)

    sort_column = rng.choice([*table, "Estimate", "Actual"])
    if rng.random() < 0.7:
        table = table.sort_values(sort_column, ascending=bool(rng.integers(2)))
    return table


@pytest.mark.slow
def test_load_keeps_all_rows_and_rarely_rejects_valid_table(real_task_tables, tmp_path):
    path = tmp_path / "clean.csv"
    error_messages = []
    for tasks in real_task_tables:
        for seed in range(TABLES_PER_DATASET):
            table = sample_table(tasks, np.random.default_rng(seed))
            table.to_csv(path, index=False)
            try:
                projects = mmre.load(path)
            except InputError as error:
                error_messages.append(f"seed {seed}: {error}")
            else:
                assert projects.actual.tolist() == table["Actual"].tolist(), f"seed {seed}"

    table_count = TABLES_PER_DATASET * len(real_task_tables)
    assert len(error_messages) <= MAX_REJECTION_RATE * table_count, error_messages
