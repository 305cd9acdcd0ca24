"""The total ratio when some tasks are still open, by the Kaplan-Meier estimator.

Finished tasks flatter the estimates, because those that overrun are the likeliest to be still
open. An open task's booked time is a lower bound on its actual. It is expected to end like the
tasks that got at least as far past their estimates.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import log_ndtr

from mmre.forecasting.survival import Curve, kaplan_meier
from mmre.statistics import (
    ROUNDING_TOLERANCE,
    FloatArray,
    Interval,
    compute_total_ratios,
    infer_sampling_design,
    subtract_mean,
    validate_positive_arrays,
)

# A slope in size needs this many finished tasks, with this spread in ln(estimate). On fewer, the
# ratio errs up to a quarter more. With less spread, it can be carried to absurd totals.
_FEWEST_FOR_A_SLOPE = 30
_LEAST_SPREAD = 0.2
_MOST_STEPS = 100
_CONVERGED = 1e-3
# Past this many standard deviations, the normal's tail only adds rounding noise to a bound.
_FAR_OUT = 30
# The effort that open tasks still need may be off by this factor, however many tasks there are.
_DOUBT = 1.5


@dataclass(frozen=True)
class OpenRatio:
    """`total_ratio` is what the finished and the `started` tasks will take, over their estimates.

    `at_least` is the same if no more time were booked. Open tasks with nothing booked, or with no
    estimate, say nothing of the ratio and are `left_out`.
    """

    total_ratio: Interval
    at_least: float
    started: int
    left_out: int


def _censored_line(size: FloatArray, logs: FloatArray, finished: Any) -> tuple[FloatArray, float]:
    """The line of the log ratio in `size`, and the spread about it, if the errors are normal.

    This is Tobit regression, by the EM algorithm: give each open task its expected value, refit,
    and repeat. Least squares on the booked times puts the ratio a fifth too low where many tasks
    are open.
    """
    design = np.column_stack([np.ones(len(size)), size])
    inverse = np.linalg.pinv(design.T @ design)
    bounds = logs[~finished]
    open_design = design[~finished]
    moments = design.T @ logs
    squares = logs @ logs
    line = inverse @ moments
    sigma = max(logs.std(), ROUNDING_TOLERANCE)
    for _ in range(_MOST_STEPS):
        means = open_design @ line
        z = np.minimum((bounds - means) / sigma, _FAR_OUT)
        # Mills's ratio: the mean of a standard normal, given that it is above z.
        mills = np.exp(-(z**2) / 2 - log_ndtr(-z)) / np.sqrt(2 * np.pi)
        expected = np.maximum(means + sigma * mills, bounds)
        unknown = sigma**2 * np.sum(1 + z * mills - mills**2)
        # Only the open tasks' values change, so the sums over all tasks are just corrected.
        filled = moments + open_design.T @ (expected - bounds)
        before = np.append(line, sigma)
        line = inverse @ filled
        left = squares + expected @ expected - bounds @ bounds + unknown - line @ filled
        sigma = np.sqrt(max(left / len(logs), ROUNDING_TOLERANCE**2))
        if np.abs(np.append(line, sigma) - before).max() < _CONVERGED:
            break
    return design @ line, sigma


def _beyond(bounds: FloatArray, sigma: float) -> FloatArray:
    """The mean above each bound, of a lognormal whose median is 1."""
    z = np.minimum(np.log(bounds) / sigma, _FAR_OUT)
    return bounds * np.exp(sigma**2 / 2 - z * sigma + log_ndtr(sigma - z) - log_ndtr(-z))


def _influence(curve: Curve, weights: FloatArray, ended: Any) -> FloatArray:
    """How much each task adds to the total beyond its share: the curve's linear term.

    If expected actuals are treated as known ones, the interval covers up to 10 points less.
    """
    expected = curve.means_onwards()
    scale = weights.sum() * curve.reaching / curve.at_risk
    by_passing = np.append(0, np.cumsum(scale[:-1] * np.diff(expected)))
    by_ending = scale * (curve.values - expected)
    # A task that is most of those left pulls their mean to itself, which hides its influence.
    # That is worth 2 points of coverage on 40 tasks.
    alone = np.minimum(weights / curve.at_risk[curve.places], 0.5)
    return weights * (by_passing[curve.places] + ended * by_ending[curve.places] / (1 - alone))


def _completed(
    spent: FloatArray, estimate: FloatArray, finished: Any
) -> tuple[FloatArray, FloatArray]:
    """Each task's actual, known or expected, and its influence on their total."""
    # Large tasks stay open longer, and may overrun differently. Rescaling each estimate to the
    # median for its size puts them all on one curve. Without that, a ratio that rises with size
    # comes out 7% too low.
    size = subtract_mean(np.log(estimate))
    if np.count_nonzero(finished) < _FEWEST_FOR_A_SLOPE or size[finished].std() < _LEAST_SPREAD:
        size[:] = 0
    # A timer stopped at once says nothing of the long tail, so it must not set the spread.
    # One such row among 50 would put the ratio 30% too high.
    logs = np.log(spent / estimate)
    shortest = np.quantile(np.sort(logs[finished]), 0.1) - 1
    line, sigma = _censored_line(size, np.maximum(logs, shortest), finished)
    median = estimate * np.exp(line)
    # A task that is open at some ratio may still end at it, so it is put just short of it.
    ratio = spent / median * np.where(finished, 1, 1 - ROUNDING_TOLERANCE)
    # No finished task shows where those beyond the last one will end, so a lognormal tail does.
    # Without it, a history that is shorter than its longer tasks comes out a quarter too low.
    furthest = ratio > ratio[finished].max()
    ratio[furthest] = _beyond(ratio[furthest], sigma)
    ended = finished | furthest
    curve = kaplan_meier(ratio, ended, weights=median)
    final = np.where(ended, ratio, curve.means_onwards()[curve.places])
    totals = final * median

    # A task also sways the total through the mix of sizes, and through the slope in size, which
    # carries the finished tasks' ratios over to the open ones. Each is worth 2 to 3 points of
    # coverage on tasks like SiP's.
    by_mix = totals.sum() * (median / median.sum() - estimate / estimate.sum())
    carried = size[~finished] - np.average(size[finished], weights=median[finished])
    information = np.maximum(np.sum(subtract_mean(size[finished]) ** 2), ROUNDING_TOLERANCE)
    by_slope = size * subtract_mean(np.log(final)) / information
    by_curve = _influence(curve, median, ended)
    return totals, by_curve + by_mix + by_slope * (totals[~finished] @ carried)


def _with_doubt(found: Interval, at_least: float) -> Interval:
    """Add the doubt about the effort still to come to the doubt that comes from sampling.

    The largest tasks can take longer than the whole history, so none like them has finished. How
    they end is then inferred from smaller ones, and more rows do not make that any surer.
    """
    to_come = found.value - at_least
    down = np.hypot(found.value - found.low, to_come * (1 - 1 / _DOUBT))
    up = np.hypot(found.high - found.value, to_come * (_DOUBT - 1))
    return Interval(found.value, float(max(found.value - down, 0)), float(found.value + up))


def ratio_with_open(
    *,
    actual: ArrayLike,
    estimate: ArrayLike,
    booked: ArrayLike,
    open_estimate: ArrayLike,
    groups: ArrayLike | None = None,
    open_groups: ArrayLike | None = None,
) -> OpenRatio | None:
    """Total actual over total estimate, allowing for open tasks. None if none has been started.

    The open task below has passed the first finished one, so it should end like the second.

    >>> found = ratio_with_open(actual=[1, 4], estimate=[1, 1], booked=[2], open_estimate=[1])
    >>> round(found.at_least, 2), round(found.total_ratio.value, 2)
    (2.33, 3.0)
    """
    actual, estimate = validate_positive_arrays(
        {"actual": actual, "estimate": estimate}, groups=groups
    )
    booked = np.asarray(booked, dtype=float)
    open_estimate = np.asarray(open_estimate, dtype=float)
    started = (booked > 0) & (open_estimate > 0)
    if not started.any():
        return None
    spent = np.append(actual, booked[started])
    estimates = np.append(estimate, open_estimate[started])
    totals, influence = _completed(spent, estimates, np.arange(len(spent)) < len(actual))

    codes = None
    if groups is not None and open_groups is not None:
        labels = pd.concat([pd.Series(groups), pd.Series(open_groups)[started]])
        codes = pd.factorize(labels, use_na_sentinel=False)[0]
    plan = infer_sampling_design(spent, codes)
    one_set = np.zeros(len(spent), dtype=np.intp)
    (row,) = compute_total_ratios(totals, estimates, one_set, plan.clusters, influence).to_dict(
        "records"
    )
    found = Interval(row["total_ratio"], row["low"], row["high"])
    at_least = float(spent.sum() / estimates.sum())
    return OpenRatio(
        total_ratio=_with_doubt(found, at_least),
        at_least=at_least,
        started=int(started.sum()),
        left_out=int((~started).sum()),
    )
