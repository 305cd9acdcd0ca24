"""Multipliers that turn one task's estimate into a figure which its actual stays under.

They are the forecast of one task, for a few estimates that stand for the recent work.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mmre.forecasting.model.backtest import Backtest, walk_forward
from mmre.forecasting.model.history import FEWEST_TASKS, History, Unfinished, sort_oldest_first
from mmre.forecasting.model.task_model import POOL
from mmre.forecasting.model.total import FEW_DRAWS, Forecast, forecast_tasks
from mmre.statistics import (
    FloatArray,
    IntArray,
    assign_quantile_bins,
    compute_time_trend,
    encode_groups,
    infer_sampling_design,
    validate_positive_arrays,
)

LEVELS = (0.5, 0.8, 0.9)
_FEWEST_IN_A_BAND = 30
# The estimates that stand for a band of sizes are those at these quantiles of it.
_STANDING_FOR_A_BAND = (1 / 6, 1 / 2, 5 / 6)
_QUANTILES = (np.arange(1000) + 0.5) / 1000


@dataclass(frozen=True)
class SafeMultipliers:
    """``table`` has a row for each band and level; the band ``"all"`` takes every size together.

    Its columns are the band's ``smallest`` and ``largest`` estimates, its ``rows`` and the
    ``multiplier``. The rest are the forecast's test, which is of all sizes together: the
    ``coverage`` of the ``held_out`` latest tasks, each forecast from those before it, and the
    ``status``. That is ``"held"``, ``"widened"`` after too many misses, or ``"untested"``.
    ``first_coverage`` equals ``coverage``.

    ``by_date`` says whether the rows had an order in time, and ``rising`` whether the test of
    change over time finds that their ratios have risen.
    """

    table: pd.DataFrame
    by_date: bool
    rising: bool


def _bands(estimate: FloatArray) -> Iterator[tuple[str, FloatArray]]:
    """The estimates in thirds or halves, where each has enough."""
    # Estimates that differ only by rounding belong together.
    sizes = np.log(estimate).round(9)
    for names in (("small", "medium", "large"), ("small", "large")):
        band = assign_quantile_bins(sizes, len(names), min_rows_per_bin=1)
        if np.bincount(band, minlength=len(names)).min() >= _FEWEST_IN_A_BAND:
            yield from ((name, estimate[band == place]) for place, name in enumerate(names))
            return


def _tested(test: Backtest | None, by_date: bool) -> dict[str, Any]:
    coverage = np.full(len(LEVELS), np.nan)
    if test is None or not test.batches:
        return {"held_out": 0, "coverage": coverage, "status": "untested"}
    batches = test.to_frame()
    totals = batches[[f"p{100 * level:.0f}" for level in LEVELS]]
    coverage = totals.ge(batches["actual"], axis="index").mean().to_numpy()
    status = test.status if by_date else "untested"
    status_in_words = "held" if status == "passed" else status
    return {"held_out": test.batches, "coverage": coverage, "status": status_in_words}


def multipliers_of(
    history: History, unfinished: Unfinished, by_date: bool, seed: int
) -> pd.DataFrame:
    """The table of `SafeMultipliers`. Time booked on the `unfinished` tasks is allowed for."""

    @cache
    def backtest() -> Backtest:
        return walk_forward(history, 1, seed)

    @cache
    def one_task(estimate: float) -> Forecast:
        task = Unfinished(np.array([estimate]), np.zeros(1))
        return forecast_tasks(history, task, unfinished, backtest(), FEW_DRAWS, seed)

    def standing_for(estimates: FloatArray) -> FloatArray:
        return np.quantile(estimates[-POOL:], _STANDING_FOR_A_BAND, method="inverted_cdf")

    is_enough = len(history.actual) >= FEWEST_TASKS
    bands = dict(_bands(history.estimate))
    mixed = {name: standing_for(estimates) for name, estimates in bands.items()}
    mixed["all"] = np.concatenate([*mixed.values()]) if bands else standing_for(history.estimate)
    # A band weighs in "all" as much as it does in the recent work.
    recent = history.estimate[-POOL:]
    shares = [np.mean((own.min() <= recent) & (recent <= own.max())) for own in bands.values()]
    test = _tested(backtest() if is_enough else None, by_date)

    frames = {}
    for name, estimates in ({"all": history.estimate} | bands).items():
        multipliers = np.full(len(LEVELS), np.nan)
        if is_enough:
            ratios = np.ravel([one_task(own).quantile(_QUANTILES) / own for own in mixed[name]])
            weights = (
                np.repeat(shares, len(ratios) // len(shares)) if bands and name == "all" else None
            )
            multipliers = np.quantile(ratios, LEVELS, method="inverted_cdf", weights=weights)
        ends = {"smallest": estimates.min(), "largest": estimates.max(), "rows": len(estimates)}
        columns = ends | {"multiplier": multipliers} | test | {"first_coverage": test["coverage"]}
        frames[name] = pd.DataFrame(columns, index=LEVELS)
    return pd.concat(frames, names=["band", "level"])


def each_project(actual: FloatArray, estimate: FloatArray, groups: IntArray | None) -> History:
    """The rows in their order, with a project's repeats as one row where the first stands."""
    plan = infer_sampling_design(actual, groups)
    if plan.codes is None or not plan.has_repeats:
        return History(actual, estimate)
    order = pd.unique(plan.codes)
    typical = np.exp(plan.aggregate_by_project(np.log(estimate)))
    return History(plan.aggregate_by_project(actual)[order], typical[order])


def safe_multipliers(
    *,
    actual: ArrayLike,
    estimate: ArrayLike,
    dates: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    seed: int = 0,
) -> SafeMultipliers:
    """Multipliers that make one task's estimate 50%, 80% or 90% safe, overall and by its size.

    They are not for a total, in which overruns and underruns partly cancel. Each is ``forecast``
    for one task, over its estimate, and NaN with under ten rows. Given ``dates``, they follow a
    change over time, and a row with no date counts as the oldest. Without them the rows are
    shuffled. Where ``groups`` marks the repeats of a project, each project counts once.

    >>> found = safe_multipliers(actual=[1, 2, 3] * 100, estimate=[1] * 300)
    >>> found.table.loc["all", "multiplier"].round().to_dict()
    {0.5: 2.0, 0.8: 3.0, 0.9: 3.0}
    """
    columns = {"actual": actual, "estimate": estimate}
    actual, estimate = validate_positive_arrays(columns, 2, dates=dates, groups=groups)
    codes = encode_groups(groups)
    rising = False
    if dates is None:
        order = shuffled(actual, estimate, seed)
    else:
        order = sort_oldest_first(dates)
        when = pd.Series(dates).reset_index(drop=True)
        rising = (
            when.notna().any() and compute_time_trend(actual, estimate, when, codes).bias == "rises"
        )
    history = each_project(actual[order], estimate[order], None if codes is None else codes[order])
    none_open = Unfinished(np.empty(0), np.empty(0))
    table = multipliers_of(history, none_open, dates is not None, seed)
    return SafeMultipliers(table, by_date=dates is not None, rising=bool(rising))


def shuffled(actual: FloatArray, estimate: FloatArray, seed: int = 0) -> IntArray:
    """A random order that does not depend on how the rows came."""
    return np.random.default_rng(seed).permutation(np.lexsort([actual, estimate]))
