"""What each open task is forecast from: its first estimate or size that has a history."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from mmre.data import BLANK_LABEL, OpenTasks, Projects
from mmre.forecasting.chronology import Order, order_by_time
from mmre.forecasting.model.backtest import Backtest, walk_forward
from mmre.forecasting.model.history import FAR_BEYOND, FEWEST_TASKS, History, Unfinished
from mmre.forecasting.model.teams import team_codes
from mmre.forecasting.model.total import Forecast, forecast_tasks
from mmre.statistics import FloatArray, IntArray


@dataclass(frozen=True)
class ForecastSegment:
    """The open tasks that one `column` forecasts, or with None, those that have no estimate.

    `tasks` has every open task, of which `rows` marks this column's. `far` marks those that would
    be its own, but are too far beyond the history to forecast. `places` are the history's rows
    among the finished tasks, and `unfinished` are its own open ones.
    """

    column: str | None
    history: History
    places: IntArray
    order: Order
    unfinished: Unfinished
    tasks: Unfinished
    rows: Any
    far: Any

    @property
    def has_history(self) -> bool:
        return len(self.places) >= FEWEST_TASKS

    @cached_property
    def backtest(self) -> Backtest:
        return walk_forward(self.history, int(self.rows.sum()))

    def forecast(self, among: Any, draws: int) -> Forecast | None:
        rows = self.rows & among
        if not (self.has_history and rows.any()):
            return None
        upcoming = self.tasks.only(rows)
        return forecast_tasks(self.history, upcoming, self.unfinished, self.backtest, draws)

    def without_open(self, place: int) -> Self:
        """The same with one open task left out, as evidence too."""
        rows = self.rows & (np.arange(len(self.rows)) != place)
        others = (self.unfinished.booked != self.tasks.booked[place]) | (
            self.unfinished.estimate != self.tasks.estimate[place]
        )
        return replace(self, rows=rows, unfinished=self.unfinished.only(others))

    def without(self, place: int) -> Self:
        """The same with one finished task left out. If it is not ours, the backtest is kept."""
        kept = self.places != place
        if kept.all():
            return self
        return replace(self, history=self.history.only(kept), places=self.places[kept])


def team_labels(rows: Projects | OpenTasks) -> dict[Any, pd.Series]:
    """The columns that name teams, in one letter case, with nothing in place of a blank."""
    columns = dict(rows.by.items())
    if rows.groups is not None:
        columns[rows.groups.name] = rows.groups
    return {
        name: own.cat.set_categories(
            own.cat.categories.drop(BLANK_LABEL, errors="ignore")
        ).cat.rename_categories(str.casefold)
        for name, own in columns.items()
    }


def _teams(*tables: Projects | OpenTasks) -> list[tuple[IntArray, ...]]:
    """For each table, its codes in the columns that all of them have."""
    labels = [team_labels(table) for table in tables]
    shared = [name for name in labels[0] if all(name in own for own in labels)]
    codes = [team_codes(*(own[name] for own in labels)) for name in shared]
    return [tuple(column[place] for column in codes) for place in range(len(tables))]


def guides(rows: Projects | OpenTasks) -> pd.DataFrame:
    """The estimates, and then the sizes."""
    return rows.estimates.join(rows.sizes.drop(columns=rows.estimates, errors="ignore"))


def is_in_training_range(tasks: Unfinished, finished: History) -> Any:
    """The open tasks that have an estimate, and that the finished ones can speak for."""
    return (
        (tasks.estimate > 0)
        & (tasks.estimate <= FAR_BEYOND * np.nanmax(finished.estimate, initial=0))
        & (tasks.booked <= FAR_BEYOND * finished.actual.max(initial=0))
    )


def bases(past: Projects, tasks: OpenTasks, own: OpenTasks) -> list[ForecastSegment]:
    """One for each column in use, and a last one for the tasks that are left.

    `own` are the open tasks of the table that the `past` is from.
    """
    teams = _teams(past, tasks, own)
    actual = past.actual.to_numpy(float)

    def basis(
        column: str | None, finished: FloatArray, upcoming: FloatArray, begun: FloatArray
    ) -> ForecastSegment:
        places, order = order_by_time(past, finished)
        history = History(actual, finished, teams[0]).only(places)
        unfinished = Unfinished(begun, own.time_spent.to_numpy(float), teams[2])
        unfinished = unfinished.only(is_in_training_range(unfinished, history))
        waiting = Unfinished(upcoming, tasks.time_spent.to_numpy(float), teams[1])
        far = (
            (upcoming > 0) & ~is_in_training_range(waiting, history) & (len(places) >= FEWEST_TASKS)
        )
        rows = (upcoming > 0) & ~far
        return ForecastSegment(column, history, places, order, unfinished, waiting, rows, far)

    finished, upcoming, begun = (guides(table) for table in (past, tasks, own))
    with_history = finished.columns[(finished > 0).sum() >= FEWEST_TASKS]
    columns = list(finished.columns if with_history.empty else with_history)
    left = np.full(len(upcoming), True)
    found: list[ForecastSegment] = []
    for column in columns:
        values = upcoming[column].where(left).to_numpy(float)
        left &= ~(values > 0)
        if not found or (values > 0).any():
            sides = finished[column].to_numpy(float), values, begun[column].to_numpy(float)
            found.append(basis(column, *sides))

    # Tasks with no estimate count as one each. They are judged by their like, or else by all.
    bare_finished, bare_begun = (~(table[columns] > 0).any(axis=1) for table in (finished, begun))
    by_all = bare_finished.sum() < FEWEST_TASKS
    ones = ((bare_finished | by_all) * 1.0, left * 1.0, (bare_begun | by_all) * 1.0)
    return [*found, basis(None, *map(np.asarray, ones))]
