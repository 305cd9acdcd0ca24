"""Test whether estimates are consistent with the mode, the median or the mean of effort."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from mmre.statistics.inputs import (
    ROUNDING_TOLERANCE,
    FloatArray,
    encode_groups,
    resolve_seed,
    validate_predictions,
)
from mmre.statistics.intervals import MIN_PROJECTS_FOR_VERDICT, UNDEFINED_INTERVAL, Interval
from mmre.statistics.measures import compute_effort_ratio
from mmre.statistics.modes import ModeVerdict, compute_mode_verdict
from mmre.statistics.uncertainty.bootstrap import (
    DEFAULT_RESAMPLES,
    MedianStatistic,
    bootstrap_statistics,
)
from mmre.statistics.uncertainty.medians import compute_weighted_median
from mmre.statistics.uncertainty.ratios import compute_total_ratio
from mmre.statistics.uncertainty.resampled_units import build_resampling_units
from mmre.statistics.uncertainty.sampling_design import TargetPopulation, infer_sampling_design
from mmre.statistics.uncertainty.shares import compute_share_interval
from mmre.statistics.uncertainty.tails import TailModel

# Estimates that look too high may be means that allow for a rare, large overrun. By the rule of
# three, an event with probability 3/n is absent from 5% of samples of n rows. The test of the mean
# allows for such an event, with an actual of five times the estimate.
_UNOBSERVED_OVERRUN_COUNT = 3
_UNOBSERVED_OVERRUN_RATIO = 5


@dataclass(frozen=True)
class Aims:
    """Tests of whether estimates are medians, means or modes of effort.

    Median: the shares of actuals ``above``, ``tied`` with and ``below`` their estimates, and
    ``above_untied``, the share above once ties are excluded. Mean: ``total_ratio``, total actual
    over total estimate. Each is an ``Interval``, and so is ``best_multiplier``.

    ``mode`` is ``"ruled out"``; or ``"commonest"``, if a tie is the most frequent outcome and
    rounding alone does not explain that; or ``"cannot tell"``.

    ``rows``, ``projects``, ``about``, ``groups`` and ``rough`` are as in ``Scores``.
    """

    above: Interval
    tied: Interval
    below: Interval
    above_untied: Interval
    total_ratio: Interval
    best_multiplier: Interval
    rows: int
    mode: ModeVerdict
    projects: int
    about: TargetPopulation
    groups: int
    rough: tuple[str, ...]

    @property
    def consistent_with(self) -> tuple[str, ...]:
        """Those of ``"mode"``, ``"median"`` and ``"mean"`` that the data do not rule out."""
        overrun_margin = _UNOBSERVED_OVERRUN_COUNT / self.projects * (_UNOBSERVED_OVERRUN_RATIO - 1)
        ratio_interval = self.total_ratio.expand_to_include(
            np.inf, self.total_ratio.high + overrun_margin
        )
        is_consistent = {
            "mode": self.mode != "ruled out",
            # Ties count on both sides: at most half of the actuals are strictly on either side
            # of a median.
            "median": max(self.above.low, self.below.low) <= 0.5,
            "mean": 1 in ratio_interval,
        }
        has_too_few_projects = self.projects < MIN_PROJECTS_FOR_VERDICT
        return tuple(aim for aim in is_consistent if is_consistent[aim] or has_too_few_projects)

    @property
    def mmre_rewards(self) -> Literal["lower", "higher"] | None:
        """The direction in which scaling the estimates would reduce MMRE, or None if undecided."""
        if self.projects < MIN_PROJECTS_FOR_VERDICT or 1 in self.best_multiplier:
            return None
        return "lower" if self.best_multiplier.value < 1 else "higher"

    def to_dict(self) -> dict[str, Any]:
        """Return the intervals and verdicts under the keys of ``mmre score --json``."""
        names = ("above", "tied", "below", "above_untied", "total_ratio", "best_multiplier")
        return {name: asdict(getattr(self, name)) for name in names} | {
            "consistent_with": self.consistent_with,
            "mode": self.mode,
            "mmre_rewards": self.mmre_rewards,
        }


def classify_ratios(ratio: FloatArray) -> dict[str, Any]:
    """Return the row masks `above`, `tied` and `below`, by comparing actual / estimate with 1."""
    above = ratio > 1 + ROUNDING_TOLERANCE
    below = ratio < 1 - ROUNDING_TOLERANCE
    return {"above": above, "tied": ~(above | below), "below": below}


def _compute_ratios_and_weights(
    actual: FloatArray, estimate: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the ratios and the weights whose weighted median is the best multiplier.

    MMRE at a multiplier k is the mean of weight × |ratio - k|, which that median minimizes.
    """
    ratios = np.divide(actual, estimate, out=np.zeros(len(actual)), where=estimate != 0)
    weights = np.abs(estimate) / actual
    return ratios, weights


def best_multiplier(*, actual: ArrayLike, estimate: ArrayLike) -> float:
    """Return the factor that minimizes MMRE when every estimate is multiplied by it.

    The result is exact: the median of ``actual / estimate``, weighted by ``|estimate| / actual``.
    It is 1 for estimates of the mode of lognormal effort (Jørgensen, Halkjelsvik and Liestøl,
    2022). It is a diagnostic: do not use it to set a budget.

    Parameters
    ----------
    actual : array-like of shape (n_rows,)
        Actual efforts, above zero.
    estimate : array-like of shape (n_rows,)
        Estimated efforts, in the unit of ``actual``.

    Returns
    -------
    float
        The multiplier, or NaN if every estimate is zero.

    Examples
    --------
    >>> best_multiplier(actual=[1, 2, 4], estimate=[2, 2, 2])
    0.5
    """
    actual, estimate = validate_predictions({"actual": actual, "estimate": estimate})
    if not estimate.any():
        return np.nan
    return compute_weighted_median(*_compute_ratios_and_weights(actual, estimate))


def aims(
    *,
    actual: ArrayLike,
    estimate: ArrayLike,
    groups: ArrayLike | None = None,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int | None = 0,
) -> Aims:
    """Test whether estimates behave as modes, medians or means of effort.

    The three kinds of estimate are those of Jørgensen, Halkjelsvik and Liestøl (2022). Shares get
    Wilson's interval, the total ratio a closed-form interval, and the best multiplier a bootstrap
    interval.

    Parameters
    ----------
    actual : array-like of shape (n_rows,)
        Actual efforts, above zero. At least two rows.
    estimate : array-like of shape (n_rows,)
        Estimated efforts, in the unit of ``actual``.
    groups : array-like of shape (n_rows,), optional
        A group label for each row, as in ``score``.
    resamples : int
        The number of bootstrap resamples for the best multiplier.
    seed : int or None
        The random seed. None draws fresh entropy from the operating system, as in NumPy.

    Returns
    -------
    Aims
        The shares, the total ratio and the best multiplier, with intervals and verdicts.

    Examples
    --------
    >>> result = aims(actual=[1, 2, 4, 9], estimate=[2, 2, 2, 2])
    >>> result.above.value, result.tied.value, result.total_ratio.value
    (0.5, 0.25, 2.0)
    """
    actual, estimate = validate_predictions(
        {"actual": actual, "estimate": estimate}, 2, groups=groups
    )
    seed = resolve_seed(seed)
    sampling_design = infer_sampling_design(actual, encode_groups(groups))
    ratio = compute_effort_ratio(actual, estimate)
    outcome_masks = classify_ratios(ratio)
    tail_model = TailModel(actual, estimate, sampling_design, seed)
    multiplier_interval = UNDEFINED_INTERVAL
    if estimate.any():
        statistic = MedianStatistic(*_compute_ratios_and_weights(actual, estimate))
        units = build_resampling_units([actual, estimate], sampling_design, seed)
        bootstrap_result = bootstrap_statistics(
            [("multiplier", statistic)], sampling_design, units, resamples, seed
        )
        multiplier_interval = tail_model.expand_interval(
            "best_multiplier", bootstrap_result.draws["multiplier"].compute_ratio_interval()
        )
    return Aims(
        above=compute_share_interval(outcome_masks["above"], sampling_design),
        tied=compute_share_interval(outcome_masks["tied"], sampling_design),
        below=compute_share_interval(outcome_masks["below"], sampling_design),
        above_untied=compute_share_interval(
            outcome_masks["above"], sampling_design, row_mask=~outcome_masks["tied"]
        ),
        total_ratio=compute_total_ratio(actual, estimate, sampling_design),
        best_multiplier=multiplier_interval,
        rows=len(actual),
        mode=compute_mode_verdict(actual, estimate, ratio, sampling_design),
        projects=sampling_design.project_count,
        about=sampling_design.target_population,
        groups=sampling_design.group_count,
        rough=tail_model.find_rough_statistics(["total_ratio", "best_multiplier"]),
    )
