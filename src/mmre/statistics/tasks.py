"""Score tasks that many people completed, as in Table 1 of Jørgensen et al. (2022)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mmre.statistics.inputs import (
    ROUNDING_TOLERANCE,
    FloatArray,
    encode_labels,
    validate_positive_arrays,
)
from mmre.statistics.lognormal import LOGNORMAL_POINT_COEFFICIENTS, lognormal_points
from mmre.statistics.measures import MEASURES

TASK_MEASURES = ("mmre", "mae", "marl", "rmse")
_POINTS = tuple(LOGNORMAL_POINT_COEFFICIENTS)


@dataclass(frozen=True)
class TaskScores:
    """The scores of each task's mode, median and mean, used as estimates of its efforts.

    Attributes
    ----------
    fits : DataFrame
        Indexed by task: the number of `rows`, and the lognormal fit's `mu` and `sigma`.
    table : DataFrame
        Indexed by `task` and `point`: the `estimate`, and a column for each of `TASK_MEASURES`.
    """

    fits: pd.DataFrame
    table: pd.DataFrame

    @property
    def best_score_mask(self) -> pd.DataFrame:
        """Whether each score is the lowest of its task's three by that measure, ties included."""
        scores = self.table[list(TASK_MEASURES)]
        values = scores.to_numpy().reshape(-1, len(_POINTS), len(TASK_MEASURES))
        is_lowest = values <= values.min(axis=1, keepdims=True) * (1 + ROUNDING_TOLERANCE)
        return pd.DataFrame(is_lowest.reshape(scores.shape), scores.index, scores.columns)

    @property
    def win_rates(self) -> pd.DataFrame:
        """The share of tasks on which each point (row) is best by each measure (column)."""
        is_best = self.best_score_mask.to_numpy().reshape(-1, len(_POINTS), len(TASK_MEASURES))
        return pd.DataFrame(is_best.mean(axis=0), list(_POINTS), TASK_MEASURES)


def _fit_and_score_tasks(actual: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Fit a lognormal distribution to each task, and score its mode, median and mean.

    Parameters
    ----------
    actual : array of shape (n_tasks, n_attempts)

    Returns
    -------
    fits : array of shape (n_tasks, 2)
        μ and σ.
    scores : array of shape (n_tasks, 3, 5)
        For each of `_POINTS`: the estimate, then the `TASK_MEASURES`.
    """
    log_actual = np.log(actual)
    mu = log_actual.mean(axis=1)
    sigma = log_actual.std(axis=1)
    median = np.median(actual, axis=1)
    # For constant efforts use the median, since exp(log(effort)) has rounding error.
    mode = np.where(sigma < ROUNDING_TOLERANCE, median, lognormal_points(mu, sigma)["mode"])
    scores = [
        [estimate, *(MEASURES[name](actual, estimate[:, None]) for name in TASK_MEASURES)]
        for estimate in (mode, median, actual.mean(axis=1))
    ]
    return np.column_stack([mu, sigma]), np.array(scores).transpose(2, 0, 1)


def _build_task_scores(
    task_names: pd.Index, attempt_counts: Any, fits: FloatArray, scores: FloatArray
) -> TaskScores:
    """Convert the arrays of `_fit_and_score_tasks` to labelled DataFrames."""
    index = pd.MultiIndex.from_product([task_names, list(_POINTS)], names=["task", "point"])
    fit_columns = {"rows": attempt_counts, "mu": fits[:, 0], "sigma": fits[:, 1]}
    return TaskScores(
        fits=pd.DataFrame(fit_columns, task_names),
        table=pd.DataFrame(scores.reshape(len(index), -1), index, ["estimate", *TASK_MEASURES]),
    )


def score_tasks(*, task: ArrayLike, actual: ArrayLike) -> TaskScores:
    """Estimate each task by its mode, median and mean, and score them against all its efforts.

    As in the paper, the mode is that of a fitted lognormal distribution (here by maximum
    likelihood), and the median and mean are those of the sample.

    Parameters
    ----------
    task : array-like of shape (n_rows,)
        The task label of each attempt.
    actual : array-like of shape (n_rows,)
        The effort of each attempt, above zero.

    Returns
    -------
    TaskScores
    """
    (actual,) = validate_positive_arrays({"actual": actual}, task=task)
    task_codes, task_names = encode_labels("task", task)
    attempt_counts = np.bincount(task_codes)
    actual_by_task = actual[np.argsort(task_codes, kind="stable")]
    fits = np.empty((len(task_names), 2))
    scores = np.empty((len(task_names), len(_POINTS), 1 + len(TASK_MEASURES)))
    # Tasks with the same number of attempts form one matrix, and are scored in one call.
    for attempt_count in np.unique(attempt_counts):
        task_mask = attempt_counts == attempt_count
        starts = np.cumsum(attempt_counts)[task_mask] - attempt_count
        efforts = actual_by_task[starts[:, None] + np.arange(attempt_count)]
        fits[task_mask], scores[task_mask] = _fit_and_score_tasks(efforts)
    return _build_task_scores(task_names, attempt_counts, fits, scores)


def repeated_tasks(
    mu: float, sigma: float, *, people: int, samples: int, seed: int | None
) -> TaskScores:
    """Simulate tasks with lognormal effort, and score them as `score_tasks` does.

    Parameters
    ----------
    mu, sigma : float
        The mean and the standard deviation of log effort.
    people : int
        The number of attempts at each task.
    samples : int
        The number of tasks.
    seed : int or None
        The random seed. None draws fresh entropy from the operating system, as in NumPy.

    Returns
    -------
    TaskScores
    """
    actual = np.random.default_rng(seed).lognormal(mu, sigma, (samples, people))
    fits, scores = _fit_and_score_tasks(np.asfortranarray(actual))
    return _build_task_scores(pd.RangeIndex(samples), people, fits, scores)
