"""One seeded bootstrap, shared by all statistics.

A resample is a vector of counts, one per unit, and each statistic is a function of sums over units.
So all resamples of all statistics are one matrix product, and the jackknife is a subtraction.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mmre.errors import InputError
from mmre.statistics.inputs import FloatArray
from mmre.statistics.uncertainty.draws import BootstrapDraws
from mmre.statistics.uncertainty.medians import MedianResampler
from mmre.statistics.uncertainty.resampled_units import ResamplingUnits
from mmre.statistics.uncertainty.sampling_design import (
    SamplingDesign,
    compute_effective_group_count,
)

DEFAULT_RESAMPLES = 9999


@dataclass(frozen=True)
class FunctionOfMeans:
    """A statistic that is a `function` of the means of `columns`, each of shape (n_rows,).

    `function` must be vectorized: it receives one array of means for each column.
    """

    columns: Iterable[Any]
    function: Callable[..., Any] = lambda mean: mean


@dataclass(frozen=True)
class MedianStatistic:
    """A statistic that is the median of `values`, with optional `weights`."""

    values: FloatArray
    weights: FloatArray | None = None


@dataclass(frozen=True)
class BootstrapResult[Name: Hashable]:
    """The `draws` of each statistic, and the `method`, such as "9,999 resamples of rows"."""

    draws: dict[Name, BootstrapDraws]
    method: str


class UnitSums[Name: Hashable]:
    """Statistics reduced to sums per resampling unit: the input of `bootstrap_unit_sums`.

    Parameters
    ----------
    statistics
        Pairs of a name and a statistic.
    sampling_design
        The source of the row weights and the target population.
    units
        The resampling unit of each row.

    Attributes
    ----------
    sums : array of shape (n_units, n_columns)
        Column 0 is each unit's total weight. The statistics' columns follow.
    column_slices
        The columns of `sums` that belong to each statistic.
    """

    def __init__(
        self,
        statistics: Iterable[tuple[Name, FunctionOfMeans | MedianStatistic]],
        sampling_design: SamplingDesign,
        units: ResamplingUnits,
    ) -> None:
        row_weights = sampling_design.weights

        def sum_by_unit(column: Any) -> Any:
            weighted = column if row_weights is None else column * row_weights
            return np.bincount(units.unit_codes, weighted)

        columns: list[Any] = [np.bincount(units.unit_codes, row_weights)]
        self.column_slices: dict[Name, slice] = {}
        self.mean_functions: dict[Name, Callable[..., Any]] = {}
        self.median_resamplers: dict[Name, MedianResampler] = {}
        for name, statistic in statistics:
            start = len(columns)
            if isinstance(statistic, MedianStatistic):
                weights = statistic.weights
                if row_weights is not None:
                    weights = row_weights if weights is None else weights * row_weights
                self.median_resamplers[name] = MedianResampler(
                    statistic.values, weights, units.unit_codes
                )
                columns += self.median_resamplers[name].unit_sums
            else:
                self.mean_functions[name] = statistic.function
                columns += [sum_by_unit(column) for column in statistic.columns]
            self.column_slices[name] = slice(start, len(columns))
        self.sums = np.column_stack(columns).astype(float)
        self.stratum_sizes = units.stratum_sizes
        self.effective_group_count = None
        if sampling_design.target_population == "other groups":
            self.effective_group_count = compute_effective_group_count(self.sums[:, 0])

    def compute_resampled_totals(self, counts: FloatArray) -> FloatArray:
        """Compute the column totals and the medians of each resample.

        Parameters
        ----------
        counts : array of shape (n_resamples, n_units)
            The number of times that each resample draws each unit.

        Returns
        -------
        array of shape (n_resamples, n_columns + n_medians)
        """
        totals = counts @ self.sums
        medians = [
            resampler.compute_medians(totals[:, self.column_slices[name]])
            for name, resampler in self.median_resamplers.items()
        ]
        return np.column_stack([totals, *medians])

    def _compute_jackknife_totals(self) -> FloatArray:
        """Compute the column totals with each unit left out, with shape (n_units, n_columns).

        Differences between strata are removed, because a stratified resample does not vary them.
        """
        strata = np.split(self.sums, np.cumsum(self.stratum_sizes)[:-1])
        deviations = np.vstack([stratum - stratum.mean(axis=0) for stratum in strata])
        return self.sums.sum(axis=0) - self.sums.mean(axis=0) - deviations

    def build_draws(self, resampled_totals: FloatArray) -> dict[Name, BootstrapDraws]:
        """Build each statistic's draws from the stacked outputs of `compute_resampled_totals`."""
        totals, medians = np.hsplit(resampled_totals, [self.sums.shape[1]])
        # One row for the data, then one per resample, then one per left-out unit.
        all_totals = np.vstack([self.sums.sum(axis=0), totals, self._compute_jackknife_totals()])
        jackknife_start = len(resampled_totals) + 1
        values_by_name = {}
        for (name, resampler), resampled_medians in zip(
            self.median_resamplers.items(), medians.T, strict=True
        ):
            # The jackknife is inconsistent for a median. Constant values give zero acceleration.
            jackknife_values = np.full(len(self.sums), resampler.median)
            values_by_name[name] = resampler.median, resampled_medians, jackknife_values
        with np.errstate(divide="ignore", invalid="ignore"):
            means = np.ascontiguousarray((all_totals / all_totals[:, :1]).T)
            for name, function in self.mean_functions.items():
                values = function(*means[self.column_slices[name]])
                values_by_name[name] = (
                    values[0],
                    values[1:jackknife_start],
                    values[jackknife_start:],
                )
        stratum_count = len(self.stratum_sizes)
        return {
            name: BootstrapDraws(*values_by_name[name], stratum_count, self.effective_group_count)
            for name in self.column_slices
        }


def bootstrap_unit_sums[Name: Hashable](
    unit_sums: Sequence[UnitSums[Name]], units: ResamplingUnits, resamples: int, seed: int
) -> list[BootstrapResult[Name]]:
    """Bootstrap several `UnitSums` with one set of resample counts.

    Parameters
    ----------
    unit_sums
        Each must have as many units as `units`. None affects the draws of another.
    units
        The units to draw.
    resamples, seed
        The number of resamples, and the random seed.

    Returns
    -------
    list of BootstrapResult
        One for each element of `unit_sums`.

    Raises
    ------
    InputError
        If `resamples` is not a positive integer.
    """
    if not isinstance(resamples, int | np.integer) or resamples < 1:
        raise InputError(f"resamples must be a positive integer, but is {resamples!r}")
    chunks = [
        [sums.compute_resampled_totals(counts) for sums in unit_sums]
        for counts in units.iter_resample_counts(resamples, seed)
    ]
    method = f"{resamples:,} resamples of {units.description}"
    return [
        BootstrapResult(sums.build_draws(np.vstack(chunk_totals)), method)
        for sums, *chunk_totals in zip(unit_sums, *chunks, strict=True)
    ]


def bootstrap_statistics[Name: Hashable](
    statistics: Iterable[tuple[Name, FunctionOfMeans | MedianStatistic]],
    sampling_design: SamplingDesign,
    units: ResamplingUnits,
    resamples: int,
    seed: int,
) -> BootstrapResult[Name]:
    """Bootstrap all `statistics` on the same resamples of `units`.

    The parameters are those of `UnitSums` and `bootstrap_unit_sums`.
    """
    unit_sums = UnitSums(statistics, sampling_design, units)
    return bootstrap_unit_sums([unit_sums], units, resamples, seed)[0]
