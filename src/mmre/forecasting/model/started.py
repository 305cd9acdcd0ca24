"""What the time booked on unfinished tasks says: of those tasks, and of all the others."""

import numpy as np

from mmre.forecasting.model.history import History, Unfinished
from mmre.forecasting.model.lines import SLOPE_SPREAD, fit_line
from mmre.forecasting.model.sums import at_levels, circle_of_levels, independent_sums
from mmre.forecasting.model.task_model import POOL, task_model
from mmre.forecasting.survival import Curve, kaplan_meier
from mmre.statistics import ROUNDING_TOLERANCE, FloatArray

# A task that has outrun nearly all of its class is judged by how the class's longest ones ended.
# Drawing from the few that are still ahead of it loses 3 to 5% more.
_MOST_IN_THE_TAIL = 10
# Where the longest tasks are tied, a task that has passed them would otherwise count as finished.
_LEAST_GROWTH = 1.1
_TILT_STEPS = 8


def _growth(finished: FloatArray) -> FloatArray:
    """The longest of the finished ratios, which are in rising order, over the next longest."""
    longest = min(_MOST_IN_THE_TAIL, len(finished) // 3)
    return np.maximum(finished[-longest:] / finished[-longest - 1], _LEAST_GROWTH)


def _curve_of_logs(finished: FloatArray, at_least: FloatArray, weight: float) -> Curve:
    """The distribution of ln(ratio), with each unfinished task counting for `weight`."""
    at_least = at_least * (1 + ROUNDING_TOLERANCE)
    # Those that have outrun every finished task grow as the longest ones typically did. If they
    # end where they stand, the 80% total holds up to 7 points less.
    outran = at_least >= finished[-1]
    at_least[outran] *= np.median(_growth(finished))
    return kaplan_meier(
        values=np.log(np.append(finished, at_least)),
        ended=np.append(np.full(len(finished), True), outran),
        weights=np.append(np.ones(len(finished)), np.full(len(at_least), weight)),
    )


def class_quantiles(
    finished: FloatArray, at_least: FloatArray, weight: float, draws: int
) -> FloatArray:
    """Evenly spread quantiles of a class, allowing for tasks known only to exceed `at_least`.

    >>> class_quantiles(np.array([1.0, 2, 4]), at_least=np.array([3.0]), weight=1, draws=4)
    array([1., 2., 4., 4.])
    """
    curve = _curve_of_logs(finished, at_least, weight)
    return np.exp(curve.quantiles((np.arange(draws) + 0.5) / draws))


def _tilt(pool: History, started: Unfinished, weight: float) -> float:
    """What the started tasks add to the slope in size, since large tasks stay open the longest.

    Each is given the mean residual of the tasks that got as far, and the line is fitted again.
    Without this, the 80% total holds 13 to 22 points less where sizes vary as real ones do.
    """
    rows = len(pool.actual)
    x = np.log(np.append(pool.estimate, started.estimate))
    y = np.log(np.append(pool.actual / pool.estimate, started.booked / started.estimate))
    line = fit_line(x[:rows], y[:rows])
    weights = np.append(np.ones(rows), np.full(len(started.booked), weight))
    x -= np.average(x, weights=weights)
    information = weights @ x**2 + (line.spread / SLOPE_SPREAD) ** 2

    slope = line.slope
    for _ in range(_TILT_STEPS):
        residuals = y - slope * x
        finished = np.sort(residuals[:rows])
        # No bound counts for more than the longest finished task, or a stray one tilts the line
        # four times as far.
        bounds = np.minimum(residuals[rows:], finished[-1])
        curve = _curve_of_logs(np.exp(finished), np.exp(bounds), weight)
        residuals[rows:] = curve.means_onwards()[curve.places[rows:]]
        slope = (weights * x) @ (residuals + slope * x) / information
    return float(slope - line.slope)


def _class_remaining(
    finished: FloatArray,
    quantiles: FloatArray,
    scale: FloatArray,
    booked: FloatArray,
    random: np.random.Generator,
) -> FloatArray:
    """Draws of what the started tasks of one class still need, given that none is finished.

    A task takes `scale` times one of the class's rising `quantiles`, from those that put it above
    its booked time. `finished` has the ratios of the finished tasks themselves, in rising order.
    """
    draws = len(quantiles)
    growth = _growth(finished)
    reached = booked / scale * (1 + ROUNDING_TOLERANCE)
    passed = np.searchsorted(quantiles, reached, side="right")
    in_the_tail = (reached >= finished[-len(growth)]) | (passed == draws)

    circle = circle_of_levels(draws, random)
    sums = np.zeros(draws)
    for task, place in enumerate(random.integers(draws, size=len(booked))):
        if in_the_tail[task]:
            totals = booked[task] * growth
        else:
            totals = scale[task] * quantiles[passed[task] :]
        sums += at_levels(totals - booked[task], circle[place : place + draws])
    return sums


def remaining_sums(
    history: History,
    started: Unfinished,
    upcoming: Unfinished,
    shift: float,
    draws: int,
    random: np.random.Generator,
) -> FloatArray:
    """Draws of what the upcoming tasks still need, if their scales are multiplied by `shift`.

    Finished tasks alone understate the ratios, because the long ones are among the `started`.
    """
    pool = history.since(-POOL)
    # The started tasks are what is left of the whole history, of which the pool is only a part.
    # Counted in full, they make a long history's totals far too high.
    weight = len(pool.actual) / len(history.actual)
    tilt = _tilt(pool, started, weight)
    theirs = task_model(pool, started, tilt)
    at_least = started.booked / theirs.trend
    quantiles = [
        class_quantiles(finished, at_least[theirs.classes == size_class], weight, draws)
        for size_class, finished in enumerate(theirs.ratios)
    ]

    model = task_model(pool, upcoming, tilt)
    # Finished tasks of the same estimate are the quick ones, so they get no say. If they do, the
    # 80% total holds up to 17 points less.
    scale = model.trend * shift
    fresh = upcoming.booked == 0
    remaining = independent_sums(quantiles, model.classes[fresh], scale[fresh], draws, random)
    for size_class, finished in enumerate(model.ratios):
        rows = (model.classes == size_class) & ~fresh
        booked = upcoming.booked[rows]
        remaining += _class_remaining(finished, quantiles[size_class], scale[rows], booked, random)
    return remaining
