"""The walk-forward test: the same method, tried on the history's own latest batches."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mmre.forecasting.model.history import FEWEST_TASKS, History
from mmre.forecasting.model.shocks import likely_shock, log_likelihood, no_evidence, shocked
from mmre.forecasting.model.sums import PRECISION, at_levels, independent_sums
from mmre.forecasting.model.task_model import task_model
from mmre.statistics import FloatArray, IntArray

MOST_BATCHES = 30
LONGEST_BATCH = 500
# With fewer batches than this, even a forecast that is far too narrow would often pass.
FEWEST_BATCHES = 6
_LEVELS = np.array([0.1, 0.5, 0.8, 0.9])
_DRAWS = 256
_MISSES_EXPECTED = 0.2
_FALSE_ALARMS = 0.025
_MOST_WIDENING = 2.0


@dataclass(frozen=True)
class Backtest:
    """How the forecast did on past batches of ``tasks`` tasks, each forecast from those before it.

    ``before`` counts the tasks before each batch, and ``totals`` has its 10, 50, 80 and 90% totals.
    ``status`` is "passed", "widened" (it failed, so the forecast's spread was multiplied by
    ``widening``) or "untested" (the history holds too few batches).
    """

    tasks: int
    before: IntArray
    estimated: FloatArray
    actual: FloatArray
    totals: FloatArray
    # How well each candidate shock would have foretold the batches.
    evidence: FloatArray

    @property
    def batches(self) -> int:
        return len(self.actual)

    @property
    def held_sum(self) -> int:
        """The batches that stayed within the sum of their estimates."""
        return int(np.sum(_within(self.actual, self.estimated)))

    @property
    def held_p80(self) -> int:
        """The batches that stayed within their 80% total."""
        return int(np.sum(_within(self.actual, self.totals[:, 2])))

    @property
    def held_band(self) -> int:
        """The batches that ended between their 10% and 90% totals."""
        low, _, _, high = self.totals.T
        return int(np.sum(_within(low, self.actual) & _within(self.actual, high)))

    @property
    def status(self) -> Literal["passed", "widened", "untested"]:
        misses = self.batches - min(self.held_p80, self.held_band)
        if _chance_of_missing(misses, self.batches) < _FALSE_ALARMS:
            return "widened"
        return "passed" if self.batches >= FEWEST_BATCHES else "untested"

    @property
    def widening(self) -> float:
        """The stretch of ln(total) about its median with which 80% of batches would have held."""
        if self.status != "widened":
            return 1.0
        median = self.totals[:, 1]
        to_p10, _, to_p80, to_p90 = np.abs(np.log(self.totals.T / median)) + PRECISION
        error = np.log(self.actual / median)
        for_p80 = error / to_p80
        for_band = np.maximum(-error / to_p10, error / to_p90)
        needed = [for_p80, for_band]
        stretch = np.quantile(needed, 1 - _MISSES_EXPECTED, axis=1, method="higher").max()
        return float(np.clip(stretch, 1, _MOST_WIDENING))

    def to_frame(self) -> pd.DataFrame:
        """A row for each batch, indexed by the number of tasks that were finished before it."""
        index = pd.Index(self.before, name="before")
        frame = pd.DataFrame(self.totals, index, ["p10", "p50", "p80", "p90"])
        return frame.assign(estimated=self.estimated, actual=self.actual)


def _within(total: FloatArray, limit: FloatArray) -> NDArray[np.bool_]:
    return total <= limit * (1 + PRECISION)


def _chance_of_missing(misses: int, batches: int) -> float:
    """The binomial chance that a forecast which keeps its word misses this often, or more."""
    return sum(
        math.comb(batches, k) * _MISSES_EXPECTED**k * (1 - _MISSES_EXPECTED) ** (batches - k)
        for k in range(misses, batches + 1)
    )


def past_batches(history: int, upcoming: int) -> IntArray:
    """The positions of the latest tasks, in rows as long as the upcoming batch where they can be.

    >>> past_batches(history=23, upcoming=5)[[0, -1]].tolist()
    [[11, 12], [21, 22]]
    """
    spare = history - FEWEST_TASKS
    tasks = max(1, min(upcoming, spare // FEWEST_BATCHES, LONGEST_BATCH))
    batches = min(spare // tasks, MOST_BATCHES)
    return np.arange(history - batches * tasks, history).reshape(batches, tasks)


def walk_forward(history: History, upcoming: int, seed: int = 0) -> Backtest:
    """The test for a batch of `upcoming` tasks."""
    random = np.random.default_rng(seed)
    batches = past_batches(len(history.actual), upcoming)
    actual = history.actual[batches].sum(axis=1)
    estimated = history.estimate[batches].sum(axis=1)
    totals = np.empty((len(batches), len(_LEVELS)))
    evidence = no_evidence()
    for batch, rows in enumerate(batches):
        model = task_model(history.before(rows[0]), history.only(rows))
        logs = np.log(independent_sums(model.ratios, model.classes, model.scale, _DRAWS, random))
        variance = logs.var()
        doubt = model.doubt(variance)
        shock = likely_shock(model, evidence)
        totals[batch] = np.exp(at_levels(shocked(logs, shock, doubt), _LEVELS))
        error = np.log(actual[batch]) - logs.mean()
        evidence += log_likelihood(model, error, variance + doubt)
    return Backtest(batches.shape[1], batches[:, 0], estimated, actual, totals, evidence)
