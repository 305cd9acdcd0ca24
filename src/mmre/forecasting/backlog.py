"""What will the open work take? The forecast of a table, as a whole and by team."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mmre.data import OpenTasks, Projects
from mmre.findings import is_influential
from mmre.findings.wording import amount, format_row_label
from mmre.forecasting.model.history import FEWEST_TASKS
from mmre.forecasting.model.task_model import POOL
from mmre.forecasting.model.total import DRAWS, FEW_DRAWS, Forecast, added
from mmre.forecasting.segments import ForecastSegment, bases, guides
lazy from mmre.forecasting.serialization import serialize_forecast

COMMIT = 0.8
# A task of this many times the size of any recent one is worth a word.
OUTSIZED = 2


@dataclass(frozen=True)
class Total:
    """Some open `tasks` that have an estimate or size, and a count of those that have neither.

    `forecast` is that of the first, and `whole` that of both: the one to commit to. Either is None
    without tasks or history for it. `estimated` is the sum in the main column, `of_main` the
    forecast of the tasks in that sum, and `history` the count of finished tasks in that column.
    `excluded` counts the open tasks that are too large to forecast, and are in no total.
    """

    tasks: int
    estimated: float
    of_main: Forecast | None
    booked: float
    unestimated: int
    excluded: int
    history: int
    forecast: Forecast | None
    whole: Forecast | None

    @property
    def borrowed(self) -> bool:
        """Whether a team has finished so little that it leans on everyone's record."""
        return self.history < FEWEST_TASKS


@dataclass(frozen=True)
class BacklogForecast:
    """`main` is the basis with the most tasks, and `teams` has totals for each column of `--by`.

    `decisive` names a row that the total to commit to rests on, with that total without it.
    """

    projects: Projects
    tasks: OpenTasks
    bases: list[ForecastSegment]
    main: ForecastSegment
    total: Total
    teams: Mapping[str, Mapping[str, Total]]
    decisive: tuple[str, float] | None

    @property
    def from_size(self) -> bool:
        return self.main.column not in self.projects.estimates

    @property
    def has_a_sum(self) -> bool:
        """Whether the estimates add up to an effort that the forecast can be set beside."""
        return self.total.tasks > 0 and not self.from_size

    @property
    def budget_probability(self) -> float | None:
        """The probability that all open tasks fit the budget, or None if it is unknown."""
        budget = self.projects.budget
        if budget is None or self.total.whole is None or self.total.excluded:
            return None
        return self.total.whole.chance_within(budget)

    def to_dict(self) -> dict[str, Any]:
        """Return the value of the JSON key `forecast`."""
        return serialize_forecast(self)

    def effort(self, value: float) -> str:
        return amount(value, self.projects.unit)


def _total(
    every: list[ForecastSegment], main: ForecastSegment, among: Any = True, draws: int = DRAWS
) -> Total:
    *estimated, bare = every
    rows = np.any([basis.rows for basis in estimated], axis=0) & among
    by_column = {basis.column: basis.forecast(among, draws) for basis in estimated}
    parts = list(filter(None, by_column.values()))
    forecast = added(parts) if parts else None
    whole = forecast
    if (parts or not rows.any()) and (rest := bare.forecast(among, draws)):
        whole = added([*parts, rest])
    return Total(
        tasks=int(rows.sum()),
        estimated=float(main.tasks.estimate[main.rows & among].sum()),
        of_main=by_column[main.column],
        booked=float(main.tasks.booked[rows].sum()),
        unestimated=int(np.sum(bare.rows & among)),
        excluded=sum(int(np.sum(basis.far & among)) for basis in every),
        history=len(main.places),
        forecast=forecast,
        whole=whole,
    )


def _teams(
    every: list[ForecastSegment], main: ForecastSegment, past: pd.Series, labels: pd.Series
) -> dict[str, Total]:
    """Each team's part of the same forecast."""
    places = np.unique(np.concatenate([basis.places for basis in every[:-1]]))
    finished = past.iloc[places].value_counts().rename(str.casefold)
    draws = DRAWS if labels.nunique() == 1 else FEW_DRAWS
    totals = {}
    for code, team in enumerate(labels.cat.categories):
        found = _total(every, main, labels.cat.codes.to_numpy() == code, draws)
        totals[team] = replace(found, history=int(finished.get(team.casefold(), 0)))
    return totals


def _suspects(work: BacklogForecast) -> Iterator[tuple[str, list[ForecastSegment]]]:
    """An outsized open task, and the recent task that overran most, with the bases less each."""
    for basis in work.bases:
        if not (basis.has_history and basis.rows.any()):
            continue
        recent = basis.history.since(-POOL)
        tasks = basis.tasks
        size = np.fmax(tasks.estimate / recent.estimate.max(), tasks.booked / recent.actual.max())
        place = int(np.argmax(size * basis.rows))
        if size[place] > OUTSIZED:
            key = format_row_label(work.tasks.labels, place, work.projects)
            yield key, [one.without_open(place) for one in work.bases]
        place = basis.places[-POOL:][np.argmax(recent.actual / recent.estimate)]
        key = format_row_label(work.projects.history.labels, place, work.projects)
        yield key, [one.without(place) for one in work.bases]


def _decisive(work: BacklogForecast) -> tuple[str, float] | None:
    whole = work.total.whole
    if whole is None:
        return None
    for key, fewer in _suspects(work):
        found = _total(fewer, work.main, draws=FEW_DRAWS).whole
        # Without the row, a history may be too short, and its tasks would drop out of the total.
        if found is None or found.tasks < whole.tasks - 1:
            continue
        if is_influential(whole.quantile(COMMIT), found.quantile(COMMIT)):
            return key, found.quantile(COMMIT)
    return None


def forecast_backlog(projects: Projects) -> BacklogForecast | None:
    """The forecast for the backlog, or else for the table's own open tasks."""
    tasks = projects.backlog.tasks if projects.backlog else projects.open
    past = projects.history
    if tasks is None or tasks.time_spent.empty or guides(past).columns.empty:
        return None
    every = bases(past, tasks, projects.open or tasks)
    main = max(every[:-1], key=lambda basis: basis.rows.sum())
    teams = {name: _teams(every, main, past.by[name], tasks.by[name]) for name in tasks.by}
    work = BacklogForecast(projects, tasks, every, main, _total(every, main), teams, None)
    return replace(work, decisive=_decisive(work))
