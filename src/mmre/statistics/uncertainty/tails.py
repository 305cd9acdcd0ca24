"""Corrections for rare, large errors that are absent from a sample, and so from its bootstrap.

On few projects, a lognormal model widens the bootstrap interval. If such errors dominate a
statistic and the model does not fit, its interval is flagged as "rough": coverage may be too low.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from mmre.statistics.inputs import ROUNDING_TOLERANCE, FloatArray
from mmre.statistics.intervals import CONFIDENCE_LEVEL, MIN_PROJECTS_FOR_VERDICT, Interval
from mmre.statistics.measures import MEASURES, compute_absolute_error, compute_log_ratio
from mmre.statistics.uncertainty.draws import compute_quantiles
from mmre.statistics.uncertainty.lognormal_pivot import (
    compute_population_statistics,
    draw_lognormal_parameters,
    draw_random_effects_parameters,
)
from mmre.statistics.uncertainty.sampling_design import SamplingDesign

# The model has weight 1 up to this many projects, or ten times as many if it fits.
_FULL_WEIGHT_PROJECT_COUNT = 100
_MAX_MODELLED_PROJECTS = 10_000
# RMSE's draws are so dispersed that cutting this share from each tail gives the same coverage. On
# few rows, it about halves the distance to the upper limit.
_RMSE_TAIL_PROBABILITY = 0.045
# An unobserved large error can only raise a mean loss, but it can move these in either direction.
_TWO_SIDED_STATISTICS = ("sa", "best_multiplier")
# Unobserved groups may be more biased than any of a few observed ones, which raises these. A sample
# of many groups includes that variation, and needs no model.
_MEAN_LOSSES = ("mmre", "mmer", "mbre", "mae", "rmse")
_MAX_MODELLED_GROUPS = 50
# RMSE also depends on how groups differ in size and variance, which takes this many to estimate.
_MIN_GROUPS_FOR_RMSE = 20
# Real tasks have rare near-zero actuals, which dominate these and which a small sample may miss.
_STATISTICS_DIVIDED_BY_ACTUAL = ("mmre", "mbre")
# The standard deviation of the log ratios above which such actuals are likely, when the log ratios
# pass the normality test and when they fail it.
_MAX_SIGMA_IF_NORMAL = 0.7
_MAX_SIGMA_IF_NOT_NORMAL = 0.35
# Logs are winsorized at this many standard deviations from the centre. Otherwise, one outlier can
# make the model's upper limit a hundred times higher.
_OUTLIER_Z_SCORE = 3.5
# The 5% critical value of the Anderson-Darling statistic, with estimated mean and variance.
_ANDERSON_DARLING_CRITICAL_VALUE = 0.752
# A statistic's interval is rough if the tail index of its terms exceeds this. These are about where
# coverage fell below 90%, in simulations and in samples from SiP, CESAW and PSP.
_MAX_TAIL_INDEX = {
    "mmre": 0.6,
    "mmer": 0.7,
    "mbre": 0.6,
    "best_multiplier": 0.6,
    "mae": 0.8,
    "sa": 0.8,
    "total_ratio": 1.3,
    "rmse": 0.35,
}


def is_plausibly_normal(values: FloatArray) -> bool:
    """Return whether `values` pass the Anderson-Darling test of normality at the 5% level.

    statsmodels and SciPy implement it too, but importing either doubles a command's startup time.
    """
    n = len(values)
    sigma = values.std(ddof=1)
    if not sigma > ROUNDING_TOLERANCE:
        return False
    cdf = ndtr(np.sort(values - values.mean()) / sigma)
    cdf = cdf.clip(ROUNDING_TOLERANCE, 1 - ROUNDING_TOLERANCE)
    statistic = -n - np.arange(1.0, 2 * n, 2) @ np.log(cdf * (1 - cdf[::-1])) / n
    return bool(statistic * (1 + 0.75 / n + 2.25 / n**2) < _ANDERSON_DARLING_CRITICAL_VALUE)


def estimate_tail_index(terms: FloatArray) -> float:
    """Compute Hill's estimator of the tail index.

    Parameters
    ----------
    terms : array of shape (n_terms,)
        Non-negative values.

    Returns
    -------
    float
        Above 0.5 it suggests an infinite variance, and above 1 an infinite mean. It is infinite if
        nearly all `terms` are zero, because the few others then dominate the sum.

    Examples
    --------
    >>> round(estimate_tail_index(1 / np.sqrt(np.linspace(1e-4, 1, 10_000))), 1)
    0.5
    """
    tail_count = int(min(len(terms) / 5, 3 * np.sqrt(len(terms))))
    largest_terms = np.partition(terms, -tail_count - 1)[-tail_count - 1 :]
    threshold = largest_terms[0]
    exceedances = largest_terms[1:]
    if threshold <= ROUNDING_TOLERANCE * exceedances.max():
        return np.inf
    return float(np.log(exceedances / threshold).mean())


def _winsorize_values(log_values: FloatArray, sampling_design: SamplingDesign) -> FloatArray:
    """Clip each project's mean of `log_values` at `_OUTLIER_Z_SCORE` robust standard deviations.

    This prevents one recording error from determining the model's variance.
    """
    project_means = sampling_design.aggregate_by_project(log_values)
    clipped = project_means.clip(*compute_quantiles(project_means, [0.1, 0.9]))
    # Clipping 10% at each end multiplies a normal distribution's standard deviation by 0.824.
    margin = _OUTLIER_Z_SCORE * clipped.std() / 0.824
    excess = project_means - project_means.clip(clipped.mean() - margin, clipped.mean() + margin)
    # All repeats of a project are shifted equally, which preserves their differences.
    return log_values - sampling_design.expand_to_rows(excess)


@dataclass(frozen=True)
class TailModel:
    """A lognormal model of one estimator's errors, which widens intervals and flags rough ones.

    Statistics are named by their keys in `mmre score --json`.

    Attributes
    ----------
    actual, estimate : arrays of shape (n_rows,)
    sampling_design
        The groups or repeats of the rows.
    seed
        The seed for the parameter draws.
    """

    actual: FloatArray
    estimate: FloatArray
    sampling_design: SamplingDesign
    seed: int

    @cached_property
    def _log_ratios(self) -> FloatArray:
        return compute_log_ratio(self.actual, self.estimate)

    @cached_property
    def _absolute_errors(self) -> FloatArray:
        return compute_absolute_error(self.actual, self.estimate)

    @cached_property
    def _is_model_applicable(self) -> bool:
        """Whether the project count is in the model's range, and every estimate is positive."""
        project_count = self.sampling_design.project_count
        is_in_range = MIN_PROJECTS_FOR_VERDICT <= project_count <= _MAX_MODELLED_PROJECTS
        return is_in_range and bool(np.all(self.estimate > 0))

    @cached_property
    def _is_lognormal(self) -> bool:
        """Whether the model is applicable, and the log ratios pass the normality test."""
        return self._is_model_applicable and is_plausibly_normal(
            self.sampling_design.aggregate_by_project(self._log_ratios)
        )

    @property
    def model_weight(self) -> float:
        """The weight, from 0 to 1, of the model's limits against the bootstrap's limits."""
        if not self._is_model_applicable:
            return 0
        full_weight_count = _FULL_WEIGHT_PROJECT_COUNT
        if self._is_lognormal:
            full_weight_count *= 10
        return min(1, full_weight_count / self.sampling_design.project_count) ** 2

    @cached_property
    def _statistic_draws(self) -> dict[str, FloatArray]:
        """The population value of each statistic, for each draw of the model's parameters."""
        design = self.sampling_design
        log_estimates = _winsorize_values(np.log(self.estimate), design)
        log_ratios = _winsorize_values(self._log_ratios, design)
        with np.errstate(all="ignore"):
            parameters = draw_lognormal_parameters(log_estimates, log_ratios, design, self.seed)
            return compute_population_statistics(parameters)

    @cached_property
    def _group_inflation_factors(self) -> dict[str, float]:
        """The upper limit of each mean loss in other groups, divided by its value in these groups.

        It is empty unless the design has at most `_MAX_MODELLED_GROUPS` clusters.
        """
        design = self.sampling_design
        has_few_clusters = (
            design.target_population == "other groups"
            and design.group_count <= _MAX_MODELLED_GROUPS
        )
        if design.codes is None or not has_few_clusters or np.any(self.estimate <= 0):
            return {}
        fitted_parameters, parameter_draws = draw_random_effects_parameters(
            _winsorize_values(self._log_ratios, design), design.codes, self.seed
        )
        with np.errstate(all="ignore"):
            fitted = compute_population_statistics(fitted_parameters)
            draws = compute_population_statistics(parameter_draws)
            factors = {
                name: compute_quantiles(draws[name], CONFIDENCE_LEVEL) / fitted[name]
                for name in _MEAN_LOSSES
            }
        return {name: factor for name, factor in factors.items() if np.isfinite(factor)}

    def expand_interval(self, name: str, interval: Interval) -> Interval:
        """Widen a bootstrap interval to allow for unobserved groups and unobserved large errors.

        Parameters
        ----------
        name
            The statistic. One that is not sensitive to the tails keeps its interval.
        interval
            The statistic's bootstrap interval.

        Returns
        -------
        Interval
            An interval that contains `interval`. For a mean loss, only the upper limit changes.
        """
        if name in _MEAN_LOSSES and name in self._group_inflation_factors:
            group_limit = interval.value * self._group_inflation_factors[name]
            interval = interval.expand_to_include(interval.low, group_limit)
        if name not in (*_MEAN_LOSSES, *_TWO_SIDED_STATISTICS) or self.model_weight == 0:
            return interval
        tail_probability = _RMSE_TAIL_PROBABILITY if name == "rmse" else (1 - CONFIDENCE_LEVEL) / 2
        model_limits = compute_quantiles(
            self._statistic_draws[name], [tail_probability, 1 - tail_probability]
        )
        if not np.isfinite(model_limits).all():
            return interval
        limits = np.array([interval.low, interval.high])
        low, high = limits + self.model_weight * (model_limits - limits)
        if name not in _TWO_SIDED_STATISTICS:
            low = interval.low
        return interval.expand_to_include(low, high)

    def _compute_terms(self, name: str) -> FloatArray:
        """Compute the per-row terms that the statistic `name` sums. For RMSE, their roots."""
        if name == "best_multiplier":
            return np.abs(self.estimate) / self.actual
        if name in ("mmre", "mmer", "mbre"):
            return MEASURES[name].loss(self.actual, self.estimate)
        return self._absolute_errors

    def _is_rough(self, name: str) -> bool:
        """Return whether the sample is too small or too heavy-tailed for the statistic `name`."""
        design = self.sampling_design
        if design.project_count < MIN_PROJECTS_FOR_VERDICT:
            return True
        if (
            name == "rmse"
            and design.target_population == "other groups"
            and design.group_count < _MIN_GROUPS_FOR_RMSE
        ):
            return True
        if (
            name in _STATISTICS_DIVIDED_BY_ACTUAL
            and design.project_count < _FULL_WEIGHT_PROJECT_COUNT
        ):
            max_sigma = _MAX_SIGMA_IF_NORMAL if self._is_lognormal else _MAX_SIGMA_IF_NOT_NORMAL
            if design.aggregate_by_project(self._log_ratios).std() > max_sigma:
                return True
        if name not in _MAX_TAIL_INDEX or (self._is_lognormal and self.model_weight == 1):
            return False
        terms = design.aggregate_by_project(self._compute_terms(name))
        return estimate_tail_index(terms) > _MAX_TAIL_INDEX[name]

    def find_rough_statistics(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return the statistics in `names` whose intervals may have less than 95% coverage."""
        return tuple(name for name in names if self._is_rough(name))
