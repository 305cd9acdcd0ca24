"""What each upcoming task may take, judged by the finished tasks of like size."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mmre.forecasting.model.change import Change, level_change
from mmre.forecasting.model.history import History, Unfinished
from mmre.forecasting.model.lines import SLOPE_SPREAD, Line, fit_line
from mmre.forecasting.model.teams import team_effects
from mmre.statistics import ROUNDING_TOLERANCE, FloatArray, IntArray

# A batch is judged by its pool: this many of the tasks that were finished last before it.
POOL = 1000
# Tasks of different sizes err differently. With one class, SiP's 80% totals hold 6 points less.
_MOST_CLASSES = 5
_FEWEST_IN_A_CLASS = 50
# A residual is cut at this many standard deviations, or one timer left running decides the total.
_WILD = 4
# A factor of ten is never cut, or a team that seldom overruns would have its overruns cut away.
_NEVER_WILD = np.log(10)
# Tasks of just the same estimate adjust their class's mean, which counts for this many of them.
# Without that, CESAW and SiP lose 2 to 3% more.
_CLASS_COUNTS_FOR = 3
# In those means, a residual counts for at most this many standard deviations. Without the cap,
# CESAW loses 1 to 2% more.
_CAP = 2
# The variance of a class of n tasks is raised by this many nths, for the tail it has not seen.
# Without it, one task's 80% total holds less often still after a short, rising history.
_UNSEEN_TAIL = 5


@dataclass(frozen=True)
class TaskModel:
    """An upcoming task takes its `scale` times one of the `ratios` of its class.

    `scale`, `trend` and `classes` have an entry for each task. `trend` is the scale before the
    tasks of the same estimate have had their say. `ratios` has, for each class, exp(residual) of
    its finished tasks in rising order. `spread` is the residuals' standard deviation, and
    `fit_doubt` the variance that the uncertain slope and teams add to ln(total).
    """

    scale: FloatArray
    trend: FloatArray
    classes: IntArray
    ratios: list[FloatArray]
    spread: float
    fit_doubt: float
    change: Change

    def doubt(self, variance: float) -> float:
        """What a finite history adds to the `variance` that ln(total) has from its own tasks.

        The tasks of a class all share the error in its mean, which does not average out over them.
        Without that, the band for 20 tasks after 10 holds 9 points less.
        """
        shares = self.scale / self.scale.sum()
        of_classes = np.bincount(self.classes, shares, len(self.ratios))
        finished = np.array([len(ratios) for ratios in self.ratios])
        shared = np.sum(of_classes**2 / finished) / np.sum(shares**2)
        unseen = _UNSEEN_TAIL / finished[self.classes].min()
        return float(self.fit_doubt + variance * ((1 + shared) * (1 + unseen) - 1))


def _class_edges(rows: int) -> IntArray:
    """Where each class begins among tasks in order of size, and where the last one ends."""
    number = min(max(rows // _FEWEST_IN_A_CLASS, 1), _MOST_CLASSES)
    return np.arange(number + 1) * rows // number


def _sums_between(values: FloatArray, firsts: IntArray, ends: IntArray) -> FloatArray:
    running = np.append(0, values.cumsum())
    return running[ends] - running[firsts]


def _class_means(values: FloatArray, edges: IntArray) -> FloatArray:
    return _sums_between(values, edges[:-1], edges[1:]) / np.diff(edges)


def _slope_doubt(line: Line, from_class: float, beyond: float) -> float:
    """The slope carries the tasks from their classes, and perhaps on to sizes never seen.

    Without the first term, the band for large tasks after a short history holds 6 points less.
    Without the second, that for tasks far larger than any before holds 8 to 25 points less.
    """
    unseen = (beyond / 2) ** 2 * (line.slope**2 + SLOPE_SPREAD**2)
    return from_class**2 * line.slope_doubt + unseen


def task_model(history: History, tasks: History | Unfinished, tilt: float = 0) -> TaskModel:
    """Judge some `tasks` by the latest of the history. `tilt` is added to the line's slope."""
    upcoming = tasks.estimate
    pool = history.since(-POOL)
    x = np.log(pool.estimate)
    y = np.log(pool.actual / pool.estimate)
    line = fit_line(x, y, tilt)
    by_team = np.zeros(len(upcoming))
    teams_doubt = 0.0
    # Labels may follow each other in time, as sprints do. For tasks of new labels, what lies
    # between the old ones is still evidence of a change.
    in_time = np.zeros(len(y))
    weights = upcoming / upcoming.sum()
    for past, coming in zip(pool.teams, tasks.teams, strict=True):
        teams = team_effects(y - line.at(x), past, coming)
        y = y - teams.effects[past]
        line = fit_line(x, y, tilt)
        by_team += teams.ahead(coming)
        teams_doubt += teams.doubt(coming, weights)
        in_time += teams.effects[past] * (weights @ teams.are_new(coming))
    residuals = y - line.at(x)
    change = level_change(residuals + in_time, line.spread, len(upcoming))

    # From here on, the pool is in order of size.
    order = np.argsort(x, kind="stable")
    x = x[order]
    wild = max(_WILD * line.spread, _NEVER_WILD)
    ratios = np.exp(residuals[order].clip(-wild, wild))
    edges = _class_edges(len(x))

    # An upcoming task goes in the middle of those with the same estimate.
    upcoming_x = np.log(upcoming)
    firsts = np.searchsorted(x, upcoming_x - ROUNDING_TOLERANCE)
    ends = np.searchsorted(x, upcoming_x + ROUNDING_TOLERANCE)
    classes = np.searchsorted(edges[1:-1], (firsts + ends) / 2, side="right")

    capped = np.minimum(ratios, np.exp(_CAP * line.spread))
    same = _sums_between(capped, firsts, ends) / _class_means(capped, edges)[classes]
    trend = upcoming * np.exp(line.at(upcoming_x) + by_team)
    scale = trend * (same + _CLASS_COUNTS_FOR) / (ends - firsts + _CLASS_COUNTS_FOR)

    shares = scale / scale.sum()
    from_class = shares @ (upcoming_x - _class_means(x, edges)[classes])
    beyond = shares @ (upcoming_x - upcoming_x.clip(x[0], x[-1]))
    return TaskModel(
        scale=scale,
        trend=trend,
        classes=classes,
        ratios=[np.sort(ratios[first:end]) for first, end in pairwise(edges)],
        spread=line.spread,
        fit_doubt=_slope_doubt(line, from_class, beyond) + teams_doubt,
        change=change,
    )
