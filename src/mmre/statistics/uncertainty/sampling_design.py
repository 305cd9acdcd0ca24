"""Which rows are independent observations, and to which population an interval applies."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from mmre.statistics.inputs import ROUNDING_TOLERANCE, FloatArray, IntArray

# With fewer groups, the between-group variance is too uncertain to generalize to other groups.
MIN_CLUSTER_COUNT = 5
# Without this floor, one dominant group leaves no degrees of freedom and an unbounded interval.
_MIN_EFFECTIVE_GROUP_COUNT = 4.0

type TargetPopulation = Literal["similar work", "these groups", "other groups"]


@dataclass(frozen=True)
class SamplingDesign:
    """The dependence structure of the rows: independent, grouped, or repeats of projects.

    Attributes
    ----------
    project_count
        The number of rows, with the repeats of a project counted once.
    group_count
        The number of groups. It is zero if there are none, or if they only identify repeats.
    codes : array of shape (n_rows,) or None
        The group or the repeated project of each row, numbered from zero.
    weights : array of shape (n_rows,) or None
        1 divided by the number of repeats of the row's project. None if there are no repeats.
    """

    project_count: int
    group_count: int = 0
    codes: IntArray | None = None
    weights: FloatArray | None = None

    @property
    def target_population(self) -> TargetPopulation:
        """The population to which an interval applies, which depends on `group_count`."""
        if self.group_count == 0:
            return "similar work"
        return "these groups" if self.group_count < MIN_CLUSTER_COUNT else "other groups"

    @property
    def has_repeats(self) -> bool:
        return self.weights is not None

    @property
    def clusters(self) -> IntArray | None:
        """The codes of rows that are resampled together: whole groups, or a project's repeats."""
        return None if self.target_population == "these groups" else self.codes

    @property
    def strata(self) -> IntArray | None:
        """The codes of groups that are treated as fixed, with rows resampled within each."""
        return self.codes if self.target_population == "these groups" else None

    def aggregate_by_project(self, values: FloatArray) -> FloatArray:
        """Average `values` over each project's repeats, from (n_rows,) to (project_count,)."""
        if self.codes is None or self.weights is None:
            return values
        return np.bincount(self.codes, values * self.weights).astype(float)

    def expand_to_rows(self, values: FloatArray) -> FloatArray:
        """Copy each project's value to all its repeats, from (project_count,) to (n_rows,)."""
        return values[self.codes] if self.has_repeats else values


def compute_effective_sample_size(weights: Any) -> float:
    """Compute Kish's effective sample size: the number of equal weights with the same precision."""
    return float(weights.sum() ** 2 / (weights @ weights))


def compute_effective_group_count(group_sizes: Any) -> float:
    """Compute the equivalent number of equal groups, at least `_MIN_EFFECTIVE_GROUP_COUNT`."""
    return max(_MIN_EFFECTIVE_GROUP_COUNT, compute_effective_sample_size(group_sizes))


def infer_sampling_design(actual: FloatArray, groups: IntArray | None) -> SamplingDesign:
    """Infer whether `groups` identifies repeats, clusters or strata.

    If `actual` is constant within every group, each group is a project and its rows are repeats,
    as in repeated cross-validation. Otherwise `MIN_CLUSTER_COUNT` or more groups are clusters, a
    sample of other groups. Fewer are strata, and intervals apply to those groups only.

    Parameters
    ----------
    actual : array of shape (n_rows,)
    groups : array of shape (n_rows,) or None
        Non-negative group codes. They need not be consecutive, and may all be equal.

    Returns
    -------
    SamplingDesign

    Examples
    --------
    >>> groups = np.array([0, 1, 0, 1])
    >>> infer_sampling_design(np.array([1.0, 2.0, 1.0, 2.0]), groups).project_count
    2
    >>> infer_sampling_design(np.array([1.0, 2.0, 3.0, 4.0]), groups).target_population
    'these groups'
    """
    if groups is None:
        return SamplingDesign(len(actual))
    group_sizes = np.bincount(groups)
    if not group_sizes.all():
        groups = (np.cumsum(group_sizes > 0) - 1)[groups]
        group_sizes = group_sizes[group_sizes > 0]
    group_count = len(group_sizes)
    if group_count == len(actual):
        return SamplingDesign(len(actual))
    actual_by_group = np.empty(group_count)
    actual_by_group[groups] = actual
    if group_count > 1 and np.all(
        np.abs(actual - actual_by_group[groups]) <= ROUNDING_TOLERANCE * actual
    ):
        return SamplingDesign(group_count, codes=groups, weights=1 / group_sizes[groups])
    return SamplingDesign(len(actual), group_count, groups)


def compute_jackknife_variances(shifts: FloatArray, statistic_codes: IntArray) -> FloatArray:
    """Compute the leave-one-group-out jackknife variance of several statistics.

    Parameters
    ----------
    shifts : array of shape (n_shifts,)
        The change in a statistic when one group is left out.
    statistic_codes : array of shape (n_shifts,)
        The statistic to which each shift belongs, numbered from zero.

    Returns
    -------
    array of shape (n_statistics,)

    Examples
    --------
    >>> compute_jackknife_variances(np.array([1.0, -1, 3, -3]), np.array([0, 0, 1, 1])).tolist()
    [1.0, 9.0]
    """
    group_counts = np.bincount(statistic_codes)
    return np.bincount(statistic_codes, shifts**2) * (group_counts - 1) / group_counts
