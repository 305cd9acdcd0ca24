"""The order of the finished rows in time."""

from string import digits
from typing import Any, Literal

import numpy as np
import pandas as pd

from mmre.data import Projects
from mmre.forecasting.model.history import sort_oldest_first
from mmre.forecasting.multipliers import shuffled
from mmre.statistics import FloatArray, IntArray

type Order = Literal["dates", "keys", "rows", "unknown"]


def newest_first(keys: pd.Series) -> bool:
    """Whether the keys end in numbers that fall from row to row, as trackers often list them.

    Each project counts on its own, so a key is compared with the last one that begins as it does.

    >>> newest_first(pd.Series(["WEB-9", "APP-30", "WEB-8", "APP-29", "WEB-7"]))
    True
    """
    sample = keys.iloc[:: max(1, len(keys) // 1000)].astype(str).reset_index(drop=True)
    numbers = sample.str.extract(r"([0-9]+)$", expand=False).astype(float)
    steps = numbers.groupby(sample.str.rstrip(digits)).diff().dropna()
    return len(steps) >= max(2, len(sample) / 2) and bool((steps < 0).mean() >= 0.9)


def is_sorted(values: Any) -> bool:
    """Whether the rows were put in order of these values, and so not in order of time."""
    steps = np.diff(values)
    return bool(steps.any() and (np.all(steps >= 0) or np.all(steps <= 0)))


def sort_keys(actual: FloatArray, estimate: FloatArray, groups: Any) -> list[Any]:
    """What people sort a sheet by: either amount, their ratio or difference, or the group."""
    keys = [actual, estimate, actual / estimate, actual - estimate]
    return keys if groups is None else [*keys, pd.factorize(groups)[0]]


def order_by_time(projects: Projects, estimate: FloatArray) -> tuple[IntArray, Order]:
    """The finished rows that have an estimate, oldest first, and what put them in that order.

    Rows that were sorted by amount or by group have lost their order. They are shuffled, or the
    sorting would be taken for a trend.
    """
    rows = np.flatnonzero(estimate > 0)
    backwards = newest_first(projects.labels)
    if backwards:
        rows = rows[::-1]
    if projects.dates is not None and projects.dates.notna().any():
        return rows[sort_oldest_first(projects.dates.iloc[rows])], "dates"
    if backwards:
        return rows, "keys"

    actual = projects.actual.to_numpy(float)[rows]
    estimated = estimate[rows]
    groups = None if projects.groups is None else projects.groups.iloc[rows]
    # Single precision hides the rounding errors between equal ratios or differences.
    keys = (values.astype(np.float32) for values in sort_keys(actual, estimated, groups))
    # A list of projects is in whatever order suited its collector.
    if projects.kind == "projects" or any(map(is_sorted, keys)):
        return rows[shuffled(actual, estimated)], "unknown"
    return rows, "rows"
