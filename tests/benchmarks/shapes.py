"""Simulated input tables with the features of users' files.

Each function after `simulate_tasks` takes its table and random generator, and returns a new table
with the command-line options that read it.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

WORDS = ["fix", "add", "the", "login", "page", "export", "crash", "saves,", "slow", "query", "docs"]


def simulate_tasks(row_count):
    """Return a table of tasks, and the random generator that produced it.

    Estimates are multiples of half an hour. A third of the actuals equal their estimates.
    """
    rng = np.random.default_rng(row_count)
    estimate = np.ceil(rng.lognormal(2, 1, row_count)) / 2
    actual = np.ceil(4 * estimate * rng.lognormal(0.1, 0.7, row_count)) / 4
    actual = np.where(rng.random(row_count) < 1 / 3, estimate, actual)
    keys = [f"T-{index}" for index in range(row_count)]
    return pd.DataFrame({"Key": keys, "Estimate": estimate, "Actual": actual}), rng


def add_groups_and_dates(table, rng):
    """Add a date column, and a group column with up to 5,000 teams."""
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 10**8, len(table)), "s")
    teams = rng.integers(0, min(5000, len(table) // 3), len(table))
    return table.assign(Team=teams, When=dates), ["--id=Key", "--group=Team", "--date=When"]


def add_estimators(table, rng):
    """Add ten estimate columns."""
    estimates = {
        f"m{index}": table["Actual"] * rng.lognormal(0, 0.5, len(table)) for index in range(10)
    }
    return table.assign(**estimates).round(4), [f"--estimate={name}" for name in estimates]


def add_size_and_task(table, rng):
    """Add a size column, and a task column with up to 2,000 labels."""
    points = np.ceil(table["Estimate"] * rng.lognormal(0, 0.4, len(table)))
    task_labels = rng.integers(0, min(2000, len(table) // 10), len(table))
    return table.assign(Points=points, Kind=task_labels), ["--size=Points", "--task=Kind"]


def _format_duration(total_hours):
    days, hours = divmod(total_hours, 8)
    whole_hours, hour_fraction = divmod(hours, 1)
    minutes = hour_fraction * 60
    return f"{days:.0f}d {whole_hours:.0f}h {minutes:.0f}m"


def convert_to_text_durations(table, rng):
    """Format the estimates and actuals as text, such as "1d 2h 30m", with 8-hour days."""
    columns = {name: table[name].map(_format_duration) for name in ("Estimate", "Actual")}
    return table.assign(**columns), []


def add_unused_columns(table, rng):
    """Add 297 integer columns, for a total of 300."""
    values = rng.integers(0, 10, (len(table), 297), dtype=np.int8)
    return table.join(pd.DataFrame(values).add_prefix("f")), []


def mark_open_tasks(table, rng):
    """Mark up to 5,000 tasks as open, with half of their time logged, and assign ten teams."""
    is_open = table.index >= len(table) - min(5000, len(table) // 4)
    table.loc[is_open, "Actual"] *= 0.5
    status = np.where(is_open, "In Progress", "Done")
    return table.assign(Status=status, Team=rng.integers(0, 10, len(table))), ["--by=Team"]


def _format_jira_timestamps(timestamps):
    return pc.strftime(pa.array(timestamps), "%d/%b/%y %I:%M %p").to_pandas()


def convert_to_jira_export(table, rng):
    """Convert to twelve columns of a Jira export, with effort in seconds and missing estimates."""
    row_count = len(table)
    words = [pd.Series(WORDS).sample(row_count, replace=True, random_state=rng) for _ in range(6)]
    is_open = rng.random(row_count) < min(0.2, 4000 / row_count)
    status = pd.Series(np.where(is_open, "In Progress", "Done"))
    is_done = status == "Done"
    creation_offsets = pd.to_timedelta(rng.integers(0, 3 * 10**8, row_count), "s")
    created = pd.Timestamp("2015-01-01") + creation_offsets
    resolved = created + pd.to_timedelta(rng.integers(3600, 3 * 10**6, row_count), "s")
    seconds = (3600 * table[["Estimate", "Actual"]]).astype("Int64")
    project_count = min(40, row_count // 4)
    export = {
        "Summary": [" ".join(title) for title in zip(*map(list, words), strict=True)],
        "Issue key": table["Key"],
        "Issue id": 10_000 + table.index,
        "Issue Type": rng.choice(["Bug", "Story", "Task"], row_count),
        "Status": status,
        "Project name": [f"Project {code}" for code in rng.integers(0, project_count, row_count)],
        "Resolution": status.where(is_done),
        "Assignee": [f"user{code}" for code in rng.integers(0, 900, row_count)],
        "Created": _format_jira_timestamps(created),
        "Resolved": _format_jira_timestamps(resolved).where(is_done),
        "Original Estimate": seconds["Estimate"].where(rng.random(row_count) > 0.05),
        "Time Spent": seconds["Actual"],
    }
    return pd.DataFrame(export), []
