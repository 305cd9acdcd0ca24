"""The error that the tasks of a batch share, as learned from the errors of earlier batches.

A shock adds to ln(total). Its mean is one of the guesses at a shift in level, and its spread is one
of twelve values. Bayes' rule weighs each such candidate by how well it would have foretold the
earlier batches. With the prior alone, CESAW's band is 5 points too wide, and a random walk loses
19% more. Arrays of candidates have a row for each shift and a column for each spread.
"""

from dataclasses import dataclass

import numpy as np

from mmre.forecasting.model.task_model import TaskModel
from mmre.statistics import ROUNDING_TOLERANCE, FloatArray

# Spreads are multiples of the standard deviation of one task's residual.
_SPREADS = np.geomspace(0.01, 2.0, 12)
# Before any batch is seen, the spread is lognormal. Its median is a share of what neighbours in
# time have in common, but no less than a floor, and it is uncertain by a factor.
_SHARE_THAT_LASTS = 0.4
_LEAST_MEDIAN = 0.03
_FACTOR = 2.0
# No shift; half of the lasting change and of each memory's mean; then the whole of each. Without
# "no shift", a short history with a wild row loses 9% more. Without the lasting change, the 80%
# total holds 40 points less after a rise.
_SHIFT_CHANCES = np.array([0.1, 0.06, 0.015, 0.015, 0.015, 0.75, 0.015, 0.015, 0.015])
# Errors follow Student's t, so that one wild batch does not decide. With the normal, a team that
# seldom overruns loses 9% more.
_DEGREES_OF_FREEDOM = 5
_STRIDES = np.array([(1 + 5**0.5) / 2, 2**0.5])


@dataclass(frozen=True)
class Shock:
    """What is added to ln(total).

    There is always an error of mean zero and variance `passing`. With some `chance`, the level has
    also moved, by `shift` on average and with the variance `shift_doubt`. If the two cases are
    merged, a long batch after a steady history loses 5% more.
    """

    passing: float
    chance: float
    shift: float
    shift_doubt: float

    @property
    def mean(self) -> float:
        return self.chance * self.shift


def no_evidence() -> FloatArray:
    return np.zeros((len(_SHIFT_CHANCES), len(_SPREADS)))


def log_likelihood(model: TaskModel, error: float, variance: float) -> FloatArray:
    """The evidence for each candidate from one batch.

    `error` is ln(actual total) less its forecast, and `variance` what it has without a shock.
    """
    misses = error - model.change.shifts[:, None]
    variances = variance + model.change.doubts[:, None] + (model.spread * _SPREADS) ** 2
    surprise = misses**2 / variances
    tails = (_DEGREES_OF_FREEDOM + 1) * np.log1p(surprise / (_DEGREES_OF_FREEDOM - 1))
    return -(np.log(variances) + tails) / 2


def _log_prior(correlation: float) -> FloatArray:
    median = max(_SHARE_THAT_LASTS * np.sqrt(correlation), _LEAST_MEDIAN)
    distance = np.log(_SPREADS / median) / np.log(_FACTOR)
    return np.log(_SHIFT_CHANCES)[:, None] - distance**2 / 2


def likely_shock(model: TaskModel, evidence: FloatArray) -> Shock:
    """A batch's shock. `evidence` is the sum of the earlier batches' log likelihoods."""
    change = model.change
    log_weights = _log_prior(change.correlation) + evidence
    weights = np.exp(log_weights - log_weights.max())
    weights /= weights.sum()
    of_spreads = weights.sum(axis=0)
    of_shifts = weights.sum(axis=1)

    passing = of_spreads @ (model.spread * _SPREADS) ** 2
    chance = max(of_shifts @ change.chances, ROUNDING_TOLERANCE)
    shift = of_shifts @ change.shifts / chance
    mean_square = of_shifts @ (change.doubts + change.shifts**2) / chance
    return Shock(passing, chance, shift, max(mean_square - shift**2, 0))


def shocked(logs: FloatArray, shock: Shock, doubt: float) -> FloatArray:
    """Draws of ln(total) with the shock and the variance `doubt` added, in rising order.

    The shock is logistic: like the normal, with longer tails. With the normal, a short history with
    a wild row loses 10% more. Steps of irrational length spread its values over the sorted draws
    far more evenly than chance would.
    """
    levels, turns = _STRIDES[:, None] * (np.arange(len(logs)) + 0.5) % 1
    standard = np.log(levels / (1 - levels)) * (3**0.5 / np.pi)
    steady = np.sqrt(shock.passing + doubt) * standard
    moved = shock.shift + np.sqrt(shock.passing + doubt + shock.shift_doubt) * standard
    return np.sort(np.sort(logs) + np.where(turns < shock.chance, moved, steady))
