"""Twelve finished reference tasks, which the tests write in many file layouts.

A test formats the tasks as rows, adds the rows or columns under test, and asserts that
`mmre.load` returns `REFERENCE_EFFORTS`.
"""

from typing import NamedTuple


class Task(NamedTuple):
    number: int
    estimate: int
    actual: int


# The estimates sum to 117 and the actuals to 157. Total rows in the tests use these sums.
TASKS = [
    Task(number=1, estimate=2, actual=3),
    Task(number=2, estimate=4, actual=4),
    Task(number=3, estimate=8, actual=13),
    Task(number=4, estimate=16, actual=12),
    Task(number=5, estimate=3, actual=5),
    Task(number=6, estimate=5, actual=6),
    Task(number=7, estimate=12, actual=18),
    Task(number=8, estimate=6, actual=5),
    Task(number=9, estimate=20, actual=31),
    Task(number=10, estimate=10, actual=9),
    Task(number=11, estimate=7, actual=11),
    Task(number=12, estimate=24, actual=40),
]
REFERENCE_EFFORTS = [(task.estimate, task.actual) for task in TASKS]
# The loaded values, in hours, if the reference values are working days of 8 hours.
REFERENCE_EFFORTS_TIMES_8 = [(8 * task.estimate, 8 * task.actual) for task in TASKS]


def format_rows(template, tasks=TASKS):
    """Return one line for each of `tasks`, by `template.format`.

    >>> format_rows("T{number},{estimate},{actual_seconds}", TASKS[:2])
    ['T1,2,10800', 'T2,4,14400']
    """
    return [
        template.format(
            number=task.number,
            estimate=task.estimate,
            actual=task.actual,
            estimate_seconds=3600 * task.estimate,
            actual_seconds=3600 * task.actual,
            actual_times_8=8 * task.actual,
        )
        for task in tasks
    ]


def get_efforts(projects):
    """Return the (first estimate, actual) pair of each used row of `projects`."""
    return list(zip(projects.estimates.iloc[:, 0], projects.actual, strict=True))


def count_unreported_rows(projects):
    """Return the number of rows read that `projects.account` lists as neither used nor dropped."""
    account = projects.account
    return account.read - account.used - sum(account.dropped.values())


def count_open_tasks(projects):
    """Return the number of unfinished tasks in `projects.open`, which may be None."""
    return len(projects.open.time_spent) if projects.open else 0
