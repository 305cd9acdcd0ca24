"""The forecast of a total: the steps of the other modules, put together."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mmre.errors import InputError
from mmre.forecasting.model.backtest import Backtest, walk_forward
from mmre.forecasting.model.history import (
    FAR_BEYOND,
    FEWEST_TASKS,
    History,
    Unfinished,
    sort_oldest_first,
)
from mmre.forecasting.model.shocks import likely_shock, shocked
from mmre.forecasting.model.started import remaining_sums
from mmre.forecasting.model.sums import PRECISION, independent_sums
from mmre.forecasting.model.task_model import task_model
from mmre.forecasting.model.teams import team_codes
from mmre.statistics import (
    ROUNDING_TOLERANCE,
    FloatArray,
    validate_positive_arrays,
    validate_predictions,
)

# With this many, the seed moves an 80% total by about 0.05%, and so seldom changes it in print.
DRAWS = 2**16
# These are ten times as fast, and good to 0.2%, for many forecasts or many tasks.
FEW_DRAWS = 2**13
_MANY_TASKS = 500


@dataclass(frozen=True)
class Forecast:
    """The distribution of the total of ``tasks`` tasks, with the time already ``booked`` included.

    ``estimated`` is the sum of their estimates, ``history`` the number of finished tasks, and
    ``backtest`` the method's record on those. ``shift`` is the factor that was applied because
    the latest tasks ran differently from earlier ones. ``draws`` has equally likely totals, in
    rising order.
    """

    tasks: int
    estimated: float
    booked: float
    history: int
    shift: float
    backtest: Backtest = field(repr=False)
    draws: FloatArray = field(repr=False)
    # The share of the variance of ln(what is still to do) that other tasks would have too.
    shared: float = field(default=0, repr=False)

    def quantile(self, p: ArrayLike) -> Any:
        """The total that the work stays within with chance ``p``, or an array for several."""
        levels = np.asarray(p)
        if levels.dtype.kind not in "fiu" or not np.all((levels >= 0) & (levels <= 1)):
            raise InputError(f"p must be from 0 to 1, but is {p!r}")
        totals = self.draws.take((levels * float(len(self.draws))).astype(np.intp), mode="clip")
        return totals if levels.ndim else float(totals)

    def chance_within(self, total: ArrayLike) -> Any:
        """The chance that the work takes no more than ``total``, or an array for several."""
        limits = np.asarray(total)
        if limits.dtype.kind not in "fiu" or np.isnan(limits).any():
            raise InputError(f"total must be a number, but is {total!r}")
        reach = limits + PRECISION * (limits - self.booked)
        chances = np.searchsorted(self.draws, reach, side="right") / len(self.draws)
        return chances if limits.ndim else float(chances)


def forecast_tasks(
    history: History,
    upcoming: Unfinished,
    unfinished: Unfinished,
    backtest: Backtest,
    draws: int = DRAWS,
    seed: int = 0,
) -> Forecast:
    """As `forecast`, on checked arrays, and with the history's `backtest`.

    `unfinished` has the history's own open tasks. If none of those is started, the upcoming tasks
    take their place as evidence of how long tasks run.
    """
    random = np.random.default_rng(seed)
    upcoming = upcoming.in_order()
    tasks = len(upcoming.estimate)
    draws = FEW_DRAWS if tasks > _MANY_TASKS else draws
    model = task_model(history, upcoming)
    shock = likely_shock(model, backtest.evidence)
    shift = float(np.exp(shock.mean))

    # What the tasks still need if each goes its own way, at the level that is now expected.
    started = unfinished.started() or upcoming.started()
    if started is None:
        remaining = independent_sums(
            model.ratios, model.classes, model.scale * shift, draws, random
        )
    else:
        remaining = remaining_sums(history, started, upcoming, shift, draws, random)

    # Then the whole shock in place of its mean, and the widening after a failed test.
    logs = np.log(remaining) - shock.mean
    own = logs.var()
    logs = shocked(logs, shock, model.doubt(own))
    median = logs[draws // 2]
    widened = median + backtest.widening * (logs - median)
    booked = float(upcoming.booked.sum())
    return Forecast(
        tasks=tasks,
        estimated=float(upcoming.estimate.sum()),
        booked=booked,
        history=len(history.actual),
        shift=shift,
        backtest=backtest,
        draws=booked + np.exp(widened),
        shared=float(np.clip(1 - own / (logs.var() + ROUNDING_TOLERANCE), 0, 1)),
    )


def added(parts: list[Forecast]) -> Forecast:
    """The total of several forecasts, whose shared errors move together, by a Gaussian copula.

    What is not a sum is that of the part with the most tasks.
    """
    if len(parts) == 1:
        return parts[0]
    draws = max(len(part.draws) for part in parts)
    common, *apart = np.random.default_rng(0).standard_normal((1 + len(parts), draws))
    totals = np.zeros(draws)
    for part, own in zip(parts, apart, strict=True):
        luck = np.sqrt(part.shared) * common + np.sqrt(1 - part.shared) * own
        totals[np.argsort(luck)] += part.quantile((np.arange(draws) + 0.5) / draws)
    return replace(
        max(parts, key=lambda part: part.tasks),
        tasks=sum(part.tasks for part in parts),
        booked=sum(part.booked for part in parts),
        draws=np.sort(totals),
    )


def _upcoming(
    upcoming: ArrayLike, booked: ArrayLike | None, groups: ArrayLike | None
) -> Unfinished:
    if booked is None:
        (estimate,) = validate_positive_arrays({"upcoming": upcoming}, upcoming_groups=groups)
        return Unfinished(estimate, np.zeros(len(estimate)))
    estimate, spent = validate_predictions(
        {"upcoming": upcoming, "booked": booked}, allow_missing=True, upcoming_groups=groups
    )
    if np.any(spent < 0):
        at = int(np.argmax(spent < 0))
        raise InputError(f"booked must not be below zero, but position {at} holds {spent[at]}")
    return Unfinished(estimate, np.nan_to_num(spent))


def forecast(
    *,
    actual: ArrayLike,
    estimate: ArrayLike,
    upcoming: ArrayLike,
    dates: ArrayLike | None = None,
    booked: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    upcoming_groups: ArrayLike | None = None,
    seed: int = 0,
) -> Forecast:
    """The distribution of the total that tasks with the ``upcoming`` estimates will take.

    ``actual`` and ``estimate`` describe at least ten finished tasks, oldest first unless ``dates``
    are given. Estimates may be in story points. ``booked`` is the time spent so far on each
    upcoming task, which is a floor, and is allowed for as Kaplan and Meier (1958) do.

    ``groups`` and ``upcoming_groups`` name each task's team or person. A task is then judged by its
    team's record, drawn towards everyone's where that is short. One with a missing value may go to
    any team.

    Each task draws its ratio of actual to estimate from recent tasks of its size. The total also
    gets an error that all its tasks share, learned by forecasting the history's own latest batches
    from the tasks before them. If too many of those missed, the forecast is widened.
    Under ten finished tasks, or an estimate over 1,000 times the largest of them, is refused.

    >>> found = forecast(actual=[2, 3, 4] * 40, estimate=[2] * 120, upcoming=[2] * 10)
    >>> found.estimated, round(found.quantile(0.5)), found.backtest.status
    (20.0, 30, 'passed')
    """
    actual, estimate = validate_positive_arrays(
        {"actual": actual, "estimate": estimate}, dates=dates, groups=groups
    )
    if len(actual) < FEWEST_TASKS:
        raise InputError(
            f"A forecast needs at least {FEWEST_TASKS} finished tasks, but actual has {len(actual)}"
        )
    order = slice(None) if dates is None else sort_oldest_first(dates)
    tasks = _upcoming(upcoming, booked, upcoming_groups)
    # A program cannot be told that a task was left out, so it is only stopped by the wildest.
    if tasks.estimate.max() > FAR_BEYOND**3 * estimate.max():
        raise InputError(
            f"upcoming holds {tasks.estimate.max():g} at position {tasks.estimate.argmax()}, which "
            f"is too far beyond the largest finished estimate, {estimate.max():g}, to forecast"
        )
    history = History(actual, estimate)
    if (groups is None) != (upcoming_groups is None):
        raise InputError("Give both groups and upcoming_groups, or neither")
    if groups is not None and upcoming_groups is not None:
        past, coming = team_codes(groups, upcoming_groups)
        history = replace(history, teams=(past,))
        tasks = replace(tasks, teams=(coming,))
    history = history.only(order)
    backtest = walk_forward(history, len(tasks.estimate), seed)
    return forecast_tasks(history, tasks, tasks, backtest, seed=seed)
