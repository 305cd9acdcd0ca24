"""Compare estimators by a paired bootstrap, on one primary measure and on the other ten."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mmre.errors import InputError
from mmre.statistics.inputs import (
    ROUNDING_TOLERANCE,
    FloatArray,
    IntArray,
    encode_groups,
    resolve_seed,
    validate_predictions,
)
from mmre.statistics.intervals import (
    CONFIDENCE_LEVEL,
    MIN_PROJECTS_FOR_VERDICT,
    UNDEFINED_INTERVAL,
    Interval,
)
from mmre.statistics.measures import MEASURES, get_measure
from mmre.statistics.scoring import Scores, bootstrap_measures, build_scores, score_validated_arrays
from mmre.statistics.uncertainty.bootstrap import DEFAULT_RESAMPLES
from mmre.statistics.uncertainty.draws import BootstrapDraws
from mmre.statistics.uncertainty.resampled_units import build_resampling_units
from mmre.statistics.uncertainty.sampling_design import (
    SamplingDesign,
    TargetPopulation,
    infer_sampling_design,
)
from mmre.statistics.uncertainty.scipy_bca import validate_interval_method

DEFAULT_MEASURE = "marl"


@dataclass(frozen=True)
class PairedDifference:
    """The `difference` in one `measure`: estimator `first` minus estimator `second`.

    `better` names the better estimator, and is None unless the interval excludes zero. `level` is
    the interval's confidence level: 95% for the primary measure, and Bonferroni-corrected for the
    other ten, which share a 5% error rate.
    """

    first: str
    second: str
    measure: str
    difference: Interval
    better: str | None
    level: float


@dataclass(frozen=True)
class Comparison:
    """A verdict by the primary ``measure``, and the paired ``differences`` by every measure.

    By the primary measure, each estimator is ``best``, ``tied`` for best, one of the ``losers``,
    or ``undefined``. A tie does not show that the estimators are equally good.

    ``scores`` holds each estimator's scores on all the rows for which it has a value. Every other
    attribute, including ``shared_scores``, is computed on the rows for which all estimators have a
    value. ``shared_rows`` counts those rows, and ``shared_projects`` counts a project's repeats
    once. ``about`` is the target population of the verdict, as in ``Scores``.
    """

    scores: Mapping[str, Scores]
    differences: tuple[PairedDifference, ...]
    measure: str
    shared_scores: Mapping[str, Scores]
    shared_rows: int
    shared_projects: int
    about: TargetPopulation
    # The estimators that are significantly worse than another, corrected for the number of pairs.
    beaten: frozenset[str]

    def _rank_estimators(self, measure: str) -> dict[str, float]:
        """Map each estimator to its value of `measure` on the shared rows, best first.

        The values are signed so that lower is better. Undefined values are omitted.
        """
        sign = -1 if MEASURES[measure].higher_is_better else 1
        losses = {name: sign * scores[measure].value for name, scores in self.shared_scores.items()}
        defined_names = [name for name, loss in losses.items() if np.isfinite(loss)]
        return {name: losses[name] for name in sorted(defined_names, key=losses.__getitem__)}

    @property
    def same_rows(self) -> bool:
        """Whether all estimators have values for the same rows."""
        return all(scores.rows == self.shared_rows for scores in self.scores.values())

    @property
    def leaders(self) -> dict[str, str | None]:
        """For each measure, the estimator with the best value, or None if that value is tied."""
        leaders: dict[str, str | None] = {}
        for measure in MEASURES:
            losses = self._rank_estimators(measure)
            min_loss = min(losses.values(), default=0)
            best_names = [
                name
                for name, loss in losses.items()
                if loss - min_loss <= ROUNDING_TOLERANCE * abs(min_loss)
            ]
            leaders[measure] = best_names[0] if len(best_names) == 1 else None
        return leaders

    @property
    def winners(self) -> dict[str, str | None]:
        """For each measure, the estimator that is significantly better than all others, or None.

        Estimators for which the measure is undefined are ignored.
        """
        wins = [(difference.measure, difference.better) for difference in self.differences]
        winners: dict[str, str | None] = {}
        for measure, leader in self.leaders.items():
            opponent_count = len(self._rank_estimators(measure)) - 1
            wins_every_pair = opponent_count > 0 and wins.count((measure, leader)) == opponent_count
            winners[measure] = leader if wins_every_pair else None
        return winners

    @property
    def best(self) -> str | None:
        """The winner by the primary measure, or None."""
        return self.winners[self.measure]

    @property
    def losers(self) -> tuple[str, ...]:
        """The estimators that are significantly worse by the primary measure, best value first."""
        ranked_names = list(self._rank_estimators(self.measure))
        if self.best is not None:
            return tuple(ranked_names[1:])
        return tuple(name for name in ranked_names if name in self.beaten)

    @property
    def tied(self) -> tuple[str, ...]:
        """If ``best`` is None, the estimators that could be the best, best value first."""
        if self.best is not None:
            return ()
        ranked_names = self._rank_estimators(self.measure)
        return tuple(name for name in ranked_names if name not in self.beaten)

    @property
    def undefined(self) -> tuple[str, ...]:
        """The estimators for which the primary measure is undefined, so that they cannot win."""
        defined_names = self._rank_estimators(self.measure)
        return tuple(name for name in self.scores if name not in defined_names)

    @property
    def depends_on_measure(self) -> bool:
        """Whether different measures have different ``winners``. ``leaders`` are not considered."""
        return len(set(self.winners.values()) - {None}) > 1

    def to_dict(self) -> dict[str, Any]:
        """Return the comparison under the keys of ``mmre score --json``."""
        return {
            "measure": self.measure,
            "best": self.best,
            "tied": self.tied,
            "losers": self.losers,
            "undefined": self.undefined,
            "depends_on_measure": self.depends_on_measure,
            "about": self.about,
            "rows": self.shared_rows,
            "same_rows": self.same_rows,
            "measures": {
                name: scores.to_dict()["measures"] for name, scores in self.shared_scores.items()
            },
            "leaders": self.leaders,
            "winners": self.winners,
            "differences": self.to_frame().reset_index().to_dict("records"),
        }

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each pair and measure: ``value``, ``low``, ``high`` and ``better``."""
        rows = [{**vars(paired), **vars(paired.difference)} for paired in self.differences]
        frame = pd.DataFrame(rows).set_index(["first", "second", "measure"])
        return frame[["value", "low", "high", "better"]]


def compute_paired_difference_interval(
    measure: str, first: BootstrapDraws, second: BootstrapDraws, level: float
) -> Interval:
    """Compute the confidence interval of the difference in a measure between two estimators.

    Parameters
    ----------
    measure : str
        A key of `MEASURES`.
    first, second : BootstrapDraws
        The draws of `measure` for each estimator, on the same resamples.
    level : float
        The confidence level, as 0.95.

    Returns
    -------
    Interval
        `first` minus `second`.
    """
    max_difference = 1 if measure == "pred25" else np.inf
    interval = (first - second).compute_interval(
        (-max_difference, max_difference), level, conservative=True
    )
    value_sum = first.value + second.value
    if MEASURES[measure].aggregation == "root" and value_sum > 0:
        # The square root understates the uncertainty of a difference that one or two rows
        # determine. So also include the interval of the difference of squares, on the same scale.
        squares_draws = first.apply_function(
            lambda first_value, second_value: (first_value**2 - second_value**2) / value_sum, second
        )
        squares_interval = squares_draws.compute_interval(level=level, conservative=True)
        return interval.expand_to_include(squares_interval.low, squares_interval.high)
    return interval


@dataclass(frozen=True)
class _PairedBootstrap:
    """Every estimator's `scores` on the same rows, and its `draws` on the same resamples.

    `draws` is keyed by estimator, then by measure. Both are empty with fewer than two projects.
    """

    sampling_design: SamplingDesign
    scores: dict[str, Scores]
    draws: dict[str, dict[str, BootstrapDraws]]

    def compute_difference(
        self, first: str, second: str, measure: str, level: float
    ) -> PairedDifference:
        """Compute `first` minus `second` by `measure`, and decide which estimator is better."""
        if not self.draws:
            return PairedDifference(first, second, measure, UNDEFINED_INTERVAL, None, level)
        interval = compute_paired_difference_interval(
            measure, self.draws[first][measure], self.draws[second][measure], level
        )
        tolerance = ROUNDING_TOLERANCE * abs(self.draws[first][measure].value)
        excludes_zero = interval.low > tolerance or interval.high < -tolerance
        better = None
        if excludes_zero and self.sampling_design.project_count >= MIN_PROJECTS_FOR_VERDICT:
            better = first if (interval.value > 0) == MEASURES[measure].higher_is_better else second
        return PairedDifference(first, second, measure, interval, better, level)


def _run_paired_bootstrap(
    actual: FloatArray,
    estimates: Mapping[str, FloatArray],
    groups: IntArray | None,
    resamples: int,
    seed: int,
    method: str,
) -> _PairedBootstrap:
    """Bootstrap all `estimates` on the same resamples, and score each as `score` would."""
    sampling_design = infer_sampling_design(actual, groups)
    paired = _PairedBootstrap(sampling_design, {}, {})
    if sampling_design.project_count < 2:
        return paired
    paired_units = build_resampling_units([actual, *estimates.values()], sampling_design, seed)

    # Rows with equal actuals are ordered by their estimates, and one estimator's intervals must
    # not depend on another's estimates. So if an estimator's unpaired order differs, it is
    # bootstrapped twice: on `paired_units` for the differences, and unpaired for its scores.
    estimate_by_key = {(name, paired_units): estimate for name, estimate in estimates.items()}
    scoring_units = dict.fromkeys(estimates, paired_units)
    for name, estimate in estimates.items():
        unpaired_units = build_resampling_units([actual, estimate], sampling_design, seed)
        if not np.array_equal(unpaired_units.unit_codes, paired_units.unit_codes):
            estimate_by_key[name, unpaired_units] = estimate
            scoring_units[name] = unpaired_units

    estimates_with_units = [(estimate, units) for (_, units), estimate in estimate_by_key.items()]
    results = bootstrap_measures(actual, estimates_with_units, sampling_design, resamples, seed)
    result_by_key = dict(zip(estimate_by_key, results, strict=True))
    for name, estimate in estimates.items():
        paired.draws[name] = result_by_key[name, paired_units].draws
        result = result_by_key[name, scoring_units[name]]
        paired.scores[name] = build_scores(result, actual, estimate, sampling_design, seed, method)
    return paired


def _validate_estimators(
    actual: ArrayLike, estimates: Mapping[str, ArrayLike] | pd.DataFrame, groups: ArrayLike | None
) -> tuple[FloatArray, dict[str, FloatArray]]:
    """Return `actual` and `estimates` as arrays. Require two estimators with two values each."""
    if not isinstance(estimates, Mapping | pd.DataFrame):
        type_name = type(estimates).__name__
        raise InputError(f"estimates must map names to columns, but is a {type_name}")
    names = list(estimates)
    if len(names) < 2:
        raise InputError(f"estimates must hold at least 2 estimators, but holds {len(names)}")
    arguments = {f"estimates[{name!r}]": estimates[name] for name in names}
    actual_array, *estimate_arrays = validate_predictions(
        {"actual": actual} | arguments, 2, allow_missing=True, groups=groups
    )
    for argument_name, estimate in zip(arguments, estimate_arrays, strict=True):
        value_count = np.count_nonzero(~np.isnan(estimate))
        if value_count < 2:
            raise InputError(f"{argument_name} must have at least 2 values, but has {value_count}")
    return actual_array, dict(zip(names, estimate_arrays, strict=True))


def compare(
    *,
    actual: ArrayLike,
    estimates: Mapping[str, ArrayLike] | pd.DataFrame,
    groups: ArrayLike | None = None,
    measure: str = DEFAULT_MEASURE,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int | None = 0,
    method: str = "auto",
) -> Comparison:
    """Compare two or more estimators of the same projects, by a paired bootstrap.

    The best estimator must be better than every other by the primary ``measure``, at 95%
    confidence. That is an intersection-union test (Berger, 1982), which needs no correction for
    the number of estimators.

    Parameters
    ----------
    actual : array-like of shape (n_rows,)
        Actual efforts, above zero.
    estimates : mapping or DataFrame
        A column of n_rows estimates for each estimator's name. An estimate may be missing; the
        estimators are then compared on the rows for which all have a value.
    groups : array-like of shape (n_rows,), optional
        A group label for each row, as in ``score``.
    measure : str
        The primary measure. Choose it before looking at the results.
    resamples : int
        The number of bootstrap resamples.
    seed : int or None
        The random seed. None draws fresh entropy from the operating system, as in NumPy.
    method : str
        The interval method for each estimator's scores, as in ``score``.

    Returns
    -------
    Comparison
        The verdict, the paired differences and each estimator's scores.

    Raises
    ------
    ValueError
        If there are fewer than two estimators, if one has fewer than two values, or if another
        argument is invalid.

    Examples
    --------
    >>> actual = np.arange(10, 110, 10)
    >>> comparison = compare(actual=actual, estimates={"near": actual * 1.1, "far": actual * 2})
    >>> comparison.best, comparison.losers
    ('near', ('far',))
    """
    get_measure(measure)
    actual_array, estimate_arrays = _validate_estimators(actual, estimates, groups)
    group_codes = encode_groups(groups)
    seed = resolve_seed(seed)

    def select_group_codes(row_mask: Any) -> IntArray | None:
        return None if group_codes is None else group_codes[row_mask]

    shared_mask = ~np.isnan(sum(estimate_arrays.values()))
    shared_estimates = estimate_arrays
    if not shared_mask.all():
        shared_estimates = {
            name: estimate[shared_mask] for name, estimate in estimate_arrays.items()
        }
    paired = _run_paired_bootstrap(
        actual_array[shared_mask],
        shared_estimates,
        select_group_codes(shared_mask),
        resamples,
        seed,
        validate_interval_method(method),
    )

    scores = {}
    for name, estimate in estimate_arrays.items():
        row_mask = ~np.isnan(estimate)
        if np.array_equal(row_mask, shared_mask):
            scores[name] = paired.scores[name]
        else:
            scores[name] = score_validated_arrays(
                actual_array[row_mask],
                estimate[row_mask],
                select_group_codes(row_mask),
                resamples,
                seed,
                method,
            )

    pairs = list(combinations(estimate_arrays, 2))
    secondary_level = 1 - (1 - CONFIDENCE_LEVEL) / (len(MEASURES) - 1)
    levels = dict.fromkeys(MEASURES, secondary_level) | {measure: CONFIDENCE_LEVEL}
    differences = [
        paired.compute_difference(first, second, measure_name, level)
        for first, second in pairs
        for measure_name, level in levels.items()
    ]

    # Any one pair can make an estimator a loser, so apply Bonferroni's correction over the pairs.
    loser_level = 1 - (1 - CONFIDENCE_LEVEL) / len(pairs)
    beaten: set[str] = set()
    for first, second in pairs:
        better = paired.compute_difference(first, second, measure, loser_level).better
        if better is not None:
            beaten |= {first, second} - {better}
    return Comparison(
        scores=scores,
        differences=tuple(differences),
        measure=measure,
        shared_scores=paired.scores,
        shared_rows=int(shared_mask.sum()),
        shared_projects=paired.sampling_design.project_count,
        about=paired.sampling_design.target_population,
        beaten=frozenset(beaten),
    )
