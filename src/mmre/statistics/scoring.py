"""Score one estimator by the eleven measures, with confidence intervals."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mmre.statistics.inputs import (
    ROUNDING_TOLERANCE,
    FloatArray,
    IntArray,
    encode_groups,
    resolve_seed,
    validate_predictions,
)
from mmre.statistics.intervals import Interval
from mmre.statistics.measures import (
    MEASURES,
    compute_mean_absolute_differences,
    compute_standardised_accuracy,
)
from mmre.statistics.uncertainty import method_names
from mmre.statistics.uncertainty.bootstrap import (
    DEFAULT_RESAMPLES,
    BootstrapResult,
    FunctionOfMeans,
    MedianStatistic,
    UnitSums,
    bootstrap_unit_sums,
)
from mmre.statistics.uncertainty.draws import BootstrapDraws
from mmre.statistics.uncertainty.resampled_units import ResamplingUnits, build_resampling_units
from mmre.statistics.uncertainty.sampling_design import (
    SamplingDesign,
    TargetPopulation,
    infer_sampling_design,
)
from mmre.statistics.uncertainty.scipy_bca import compute_bca_intervals, validate_interval_method
from mmre.statistics.uncertainty.shares import compute_median_interval, compute_share_interval
from mmre.statistics.uncertainty.tails import TailModel

# An upper bound above this multiple of the value is uninformative. See `Scores.loose`.
_MAX_UPPER_BOUND_RATIO = 5


@dataclass(frozen=True)
class Scores:
    """The measures of one estimator. ``scores["mmre"]`` is an ``Interval``.

    ``rows`` counts the rows, and ``projects`` counts a project's repeats once. ``methods`` names
    each measure's interval method, and ``method`` describes what the bootstrap resampled.
    ``about`` is the target population of the intervals: ``"similar work"``, more work by
    ``"these groups"``, or ``"other groups"``. ``groups`` is the number of groups, or zero.

    ``rough`` names the measures whose intervals may have less than 95% coverage, because rare
    outliers dominate them or there are fewer than ten projects. ``not_positive`` counts the
    estimates of zero or less, any of which leaves MARL, MMER and MBRE undefined.
    """

    measures: Mapping[str, Interval]
    rows: int
    method: str
    methods: Mapping[str, str]
    projects: int
    about: TargetPopulation
    groups: int
    rough: tuple[str, ...]
    not_positive: int

    def __getitem__(self, measure: str) -> Interval:
        return self.measures[measure]

    @property
    def loose(self) -> tuple[str, ...]:
        """The error measures whose upper bound is over five times their value."""
        return tuple(
            name
            for name, interval in self.measures.items()
            if not MEASURES[name].higher_is_better
            and interval.high > _MAX_UPPER_BOUND_RATIO * interval.value > 0
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the scores under the keys of ``mmre score --json``."""
        return {
            "rows": self.rows,
            "not_positive": self.not_positive,
            "measures": {name: asdict(interval) for name, interval in self.measures.items()},
            "methods": dict(self.methods),
            "loose": self.loose,
            "about": self.about,
            "rough": self.rough,
        }

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each measure, with the columns ``value``, ``low`` and ``high``."""
        rows = {name: asdict(interval) for name, interval in self.measures.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("measure")


def build_guessing_statistic(
    actual: FloatArray, sampling_design: SamplingDesign
) -> FunctionOfMeans:
    """Express random guessing's MAE as a function of means, to bootstrap it with the measures.

    The MAE is 2∫F(1 - F) for the distribution function F of the actuals. A resample changes F by
    Δ, which adds a term linear in Δ and subtracts 2∫Δ². The linear term is exact here. The
    quadratic term, smaller by a factor of √n, is summed over segments of effort that hold fewer
    projects towards the largest efforts.

    Parameters
    ----------
    actual : array of shape (n_rows,)
    sampling_design : SamplingDesign

    Returns
    -------
    FunctionOfMeans
        Its columns are a generator, so it can be bootstrapped only once.
    """
    efforts = sampling_design.aggregate_by_project(actual)
    sorted_efforts = np.sort(efforts)
    project_count = sampling_design.project_count
    ranks_from_largest = np.geomspace(1, project_count, 8).round().astype(int)
    tail_edges = sorted_efforts[project_count - ranks_from_largest]
    quartile_edges = sorted_efforts[:: max(1, project_count // 4)]
    edges = np.unique(np.append(tail_edges, quartile_edges))
    distances = compute_mean_absolute_differences(efforts)
    mean_distance = distances.mean()
    zero_tolerance = ROUNDING_TOLERANCE * max(mean_distance, sorted_efforts[0])

    def iter_columns() -> Iterator[FloatArray]:
        """Yield the column of the linear term, then a centred column for each segment."""
        yield sampling_design.expand_to_rows(distances)
        for low, high in pairwise(edges):
            clipped_efforts = efforts.clip(low, high)
            clipped_efforts -= clipped_efforts.mean()
            yield sampling_design.expand_to_rows(clipped_efforts)

    def compute_mae(linear_term: FloatArray, *segment_shifts: FloatArray) -> Any:
        """Compute random guessing's MAE from the resampled means of those columns."""
        quadratic_term = sum(
            shift**2 / width for shift, width in zip(segment_shifts, np.diff(edges), strict=True)
        )
        mae = 2 * linear_term - mean_distance - 2 * quadratic_term
        return np.where(mae > zero_tolerance, mae, 0) * project_count / (project_count - 1)

    return FunctionOfMeans(iter_columns(), compute_mae)


def _iter_measure_statistics(
    actual: FloatArray, estimate: FloatArray, measure_names: Collection[str]
) -> Iterator[tuple[str, FunctionOfMeans | MedianStatistic]]:
    """Yield each measure's name and the statistic to bootstrap. For SA, that statistic is MAE."""
    for name in measure_names:
        measure = MEASURES[name]
        losses = measure.loss(actual, estimate)
        if measure.aggregation == "median":
            yield name, MedianStatistic(losses)
        else:
            yield name, FunctionOfMeans([losses], measure.transform_mean_loss)


def bootstrap_measures(
    actual: FloatArray,
    estimates: Sequence[tuple[FloatArray, ResamplingUnits]],
    sampling_design: SamplingDesign,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
    measure_names: Collection[str] = MEASURES,
) -> list[BootstrapResult[str]]:
    """Bootstrap the measures of several estimators in one pass.

    Parameters
    ----------
    actual : array of shape (n_rows,)
    estimates : sequence of (array of shape (n_rows,), ResamplingUnits)
        Each estimator's estimates and resampling units. Estimators with the same units are paired.
    sampling_design : SamplingDesign
    resamples : int
        The number of bootstrap resamples.
    seed : int
        The random seed.
    measure_names : collection of str
        Keys of `MEASURES`.

    Returns
    -------
    list of BootstrapResult
        One for each of `estimates`, with its draws keyed by measure name.
    """
    # SA needs random guessing's MAE on the same resamples, once for each distinct set of units.
    guessing_units = dict.fromkeys(units for _, units in estimates if "sa" in measure_names)
    unit_sums = []
    for units in guessing_units:
        guessing_statistic = build_guessing_statistic(actual, sampling_design)
        unit_sums.append(UnitSums([("sa", guessing_statistic)], sampling_design, units))
    for estimate, units in estimates:
        statistics = _iter_measure_statistics(actual, estimate, measure_names)
        unit_sums.append(UnitSums(statistics, sampling_design, units))

    _, first_units = estimates[0]
    all_results = bootstrap_unit_sums(unit_sums, first_units, resamples, seed)
    guessing_results = dict(zip(guessing_units, all_results, strict=False))
    results = all_results[len(guessing_units) :]
    if "sa" in measure_names:
        for (_, units), result in zip(estimates, results, strict=True):
            guessing_draws = guessing_results[units].draws["sa"]
            result.draws["sa"] = result.draws["sa"].apply_function(
                compute_standardised_accuracy, guessing_draws
            )
    return results


def build_scores(
    bootstrap_result: BootstrapResult[str],
    actual: FloatArray,
    estimate: FloatArray,
    sampling_design: SamplingDesign,
    seed: int = 0,
    method: str = "auto",
) -> Scores:
    """Compute the confidence interval of each measure in `bootstrap_result`.

    Parameters
    ----------
    bootstrap_result : BootstrapResult
        One estimator's result from `bootstrap_measures`.
    actual, estimate : array of shape (n_rows,)
    sampling_design : SamplingDesign
    seed : int
        The random seed of the tail model, and of SciPy's bootstrap.
    method : {"auto", "bca"}
        The interval method, as in `score`.

    Returns
    -------
    Scores
    """
    tail_model = TailModel(actual, estimate, sampling_design, seed)
    non_positive_count = int(np.count_nonzero(estimate <= 0))

    def compute_interval(name: str, draws: BootstrapDraws) -> tuple[Interval, str]:
        """Return the "auto" interval of the measure `name`, and a description of its method."""
        measure = MEASURES[name]
        if measure.aggregation == "median":
            interval = compute_median_interval(measure.loss(actual, estimate), sampling_design)
            if sampling_design.target_population == "other groups":
                return interval, method_names.WOODRUFF_METHOD
            return interval, method_names.ORDER_STATISTICS_METHOD
        if name == "pred25":
            interval = compute_share_interval(measure.loss(actual, estimate), sampling_design)
            return interval, method_names.describe_wilson_method(sampling_design)
        lower_limit, upper_limit = measure.bounds
        if name == "mibre" and non_positive_count:
            # The absolute error of a negative estimate exceeds the actual, so MIBRE can exceed 1.
            upper_limit = np.inf
        bootstrap_interval = draws.compute_interval((lower_limit, upper_limit))
        interval = tail_model.expand_interval(name, bootstrap_interval)
        return interval, method_names.describe_bootstrap_method(
            bootstrap_interval, interval, has_small_sample_widening=draws.is_widened
        )

    if method == "auto":
        intervals = {}
        interval_methods = {}
        for name, draws in bootstrap_result.draws.items():
            intervals[name], interval_methods[name] = compute_interval(name, draws)
        resampling_description = bootstrap_result.method
    else:
        resamples = len(next(iter(bootstrap_result.draws.values())).resampled_values)
        intervals = compute_bca_intervals(
            actual, estimate, sampling_design, list(bootstrap_result.draws), resamples, seed
        )
        interval_methods = dict.fromkeys(intervals, method_names.BCA_METHOD)
        resampling_description = f"{resamples:,} resamples by SciPy"
    defined_names = [name for name, interval in intervals.items() if np.isfinite(interval.value)]
    return Scores(
        measures=intervals,
        rows=len(actual),
        method=resampling_description,
        methods=interval_methods,
        projects=sampling_design.project_count,
        about=sampling_design.target_population,
        groups=sampling_design.group_count,
        rough=tail_model.find_rough_statistics(defined_names),
        not_positive=non_positive_count,
    )


def score_validated_arrays(
    actual: FloatArray,
    estimate: FloatArray,
    groups: IntArray | None,
    resamples: int,
    seed: int,
    method: str = "auto",
) -> Scores:
    """Do the work of `score`, given validated arguments and `groups` as zero-based codes."""
    sampling_design = infer_sampling_design(actual, groups)
    units = build_resampling_units([actual, estimate], sampling_design, seed)
    (result,) = bootstrap_measures(actual, [(estimate, units)], sampling_design, resamples, seed)
    return build_scores(result, actual, estimate, sampling_design, seed, method)


def score(
    *,
    actual: ArrayLike,
    estimate: ArrayLike,
    groups: ArrayLike | None = None,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int | None = 0,
    method: str = "auto",
) -> Scores:
    """Score estimates by all eleven measures, each with a 95% confidence interval.

    Medians get an interval from order statistics, and PRED(25) gets Wilson's. The other measures
    get a BCa bootstrap interval (Efron, 1987), widened in small samples to allow for large errors
    that have not been observed yet.

    Parameters
    ----------
    actual : array-like of shape (n_rows,)
        Actual efforts, above zero. At least two rows.
    estimate : array-like of shape (n_rows,)
        Estimated efforts, in the unit of ``actual``.
    groups : array-like of shape (n_rows,), optional
        A label for each row, if rows share a team or a person. With five groups or more the
        intervals generalize to other groups, and with fewer to more work by the same groups. If
        every group has a single actual, its rows are repeats of one project, which counts once.
    resamples : int
        The number of bootstrap resamples.
    seed : int or None
        The random seed. None draws fresh entropy from the operating system, as in NumPy.
    method : str
        ``"auto"`` for the intervals described above. With ``"bca"``, all intervals are those of
        ``scipy.stats.bootstrap``, given ``paired=True`` and ``rng=seed``.

    Returns
    -------
    Scores
        An ``Interval`` for each measure. Its ``methods`` names the method of each.

    Examples
    --------
    >>> scores = score(actual=[1, 2, 4], estimate=[2, 2, 3])
    >>> scores.to_frame().loc[["mmre", "mae", "sa"], "value"].round(3).tolist()
    [0.417, 0.667, 0.667]
    """
    actual, estimate = validate_predictions(
        {"actual": actual, "estimate": estimate}, 2, groups=groups
    )
    seed = resolve_seed(seed)
    return score_validated_arrays(
        actual, estimate, encode_groups(groups), resamples, seed, validate_interval_method(method)
    )
