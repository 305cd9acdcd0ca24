"""The results for one estimator, each computed on first access and cached."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mmre.data import Projects
from mmre.findings.wording import format_row_label
from mmre.forecasting import (
    History,
    OpenRatio,
    SafeMultipliers,
    Unfinished,
    each_project,
    is_in_training_range,
    multipliers_of,
    order_by_time,
    ratio_with_open,
)
from mmre.statistics import (
    Aims,
    FloatArray,
    InfluentialRows,
    IntArray,
    Interval,
    Scores,
    SizeDependence,
    TimeTrend,
    aims,
    compute_bias_by_estimate_bin,
    compute_bias_by_label,
    compute_relative_error,
    compute_time_trend,
    compute_total_ratio,
    find_influential_rows,
    find_largest_overruns,
    infer_sampling_design,
    score,
    size_dependence,
)

_MIN_RATIO_ROWS = 3
_MAX_OVERRUNS = 10
# Censoring bias is reported if open tasks raise the total ratio by more than this factor.
_CENSORING_BIAS_THRESHOLD = 1.03


@dataclass(frozen=True)
class RowSubset:
    """A subset of a table's rows, with one estimator's values.

    Attributes
    ----------
    actual, estimate
        Arrays of shape (n_selected,).
    groups
        Group codes of shape (n_selected,), or None if there are fewer than two groups.
    row_indices
        The rows' indices in the full table, or `slice(None)` for all rows.
    """

    actual: FloatArray
    estimate: FloatArray
    groups: IntArray | None
    row_indices: Any

    def __len__(self) -> int:
        return len(self.actual)

    def select_rows(self, row_mask: Any) -> RowSubset:
        """Return the rows where `row_mask` is true, with their group codes renumbered.

        If the mask is all true, return `self`, so that callers can test for that by identity.
        """
        if row_mask.all():
            return self
        groups = None
        if self.groups is not None:
            codes, unique_codes = pd.factorize(self.groups[row_mask], sort=True)
            groups = codes if len(unique_codes) > 1 else None
        row_indices = (
            np.flatnonzero(row_mask)
            if isinstance(self.row_indices, slice)
            else self.row_indices[row_mask]
        )
        return RowSubset(self.actual[row_mask], self.estimate[row_mask], groups, row_indices)

    def select_values(self, column: pd.Series) -> pd.Series:
        """Return this subset's values from `column`, a column of the full table."""
        return column.iloc[self.row_indices]

    @property
    def errors(self) -> FloatArray:
        """Each row's MRE."""
        return compute_relative_error(self.actual, self.estimate)

    @property
    def ratios(self) -> FloatArray:
        """Each row's actual divided by its estimate."""
        return self.actual / self.estimate


def _sort_by_total_ratio(table: pd.DataFrame) -> pd.DataFrame:
    """Sort a breakdown by descending `total_ratio`."""
    return table.sort_values("total_ratio", ascending=False, kind="stable")


@dataclass(frozen=True)
class EstimatorEvaluation:
    """The cached statistics of one estimate column, or of the size model's predictions.

    `scores` and `aims` use every row with an estimate. The statistics of ratios use
    `positive_rows`, and are None or empty if there are fewer than `_MIN_RATIO_ROWS`.

    Attributes
    ----------
    name
        The estimate column's name, or the size model's display name.
    projects
        The loaded table.
    values
        The estimates, of shape (n_rows,), with NaN where missing.
    groups
        Group codes of shape (n_rows,), or None.
    method
        The method of the measures' confidence intervals, as in `mmre.score`.
    """

    name: str
    projects: Projects
    values: FloatArray
    groups: IntArray | None
    method: str = "auto"

    @property
    def kind(self) -> str:
        """The noun for `values`: "estimate" for a column, and "prediction" for the size model."""
        return "estimate" if self.name in self.projects.estimates else "prediction"

    @cached_property
    def rows(self) -> RowSubset:
        """The rows that have an estimate."""
        all_rows = RowSubset(self.projects.actual.to_numpy(), self.values, self.groups, slice(None))
        return all_rows.select_rows(~np.isnan(self.values))

    @cached_property
    def positive_rows(self) -> RowSubset:
        """The rows whose estimate is above zero."""
        return self.rows.select_rows(self.rows.estimate > 0)

    @property
    def has_ratios(self) -> bool:
        """Whether there are enough positive estimates for the statistics of ratios."""
        return len(self.positive_rows) >= _MIN_RATIO_ROWS

    @cached_property
    def scores(self) -> Scores:
        """Every accuracy measure, with its confidence interval."""
        rows = self.rows
        return score(
            actual=rows.actual, estimate=rows.estimate, groups=rows.groups, method=self.method
        )

    @cached_property
    def mmre(self) -> float:
        """The MMRE of `scores`, without the cost of computing confidence intervals."""
        rows = self.rows
        return float(
            infer_sampling_design(rows.actual, rows.groups).aggregate_by_project(rows.errors).mean()
        )

    @cached_property
    def aims(self) -> Aims:
        """The tests of whether the estimates are modes, medians or means, on finished tasks."""
        rows = self.rows
        return aims(actual=rows.actual, estimate=rows.estimate, groups=rows.groups)

    @cached_property
    def _open_estimates(self) -> FloatArray | None:
        """The open tasks' estimates, with NaN where missing or outside the training range.

        An estimate outside that range would dominate every statistic.
        """
        open_tasks = self.projects.open
        if open_tasks is None or self.name not in open_tasks.estimates:
            return None
        estimate = open_tasks.estimates[self.name].to_numpy(float)
        tasks = Unfinished(estimate, open_tasks.time_spent.to_numpy(float))
        history = History(self.rows.actual, self.rows.estimate)
        return np.where(is_in_training_range(tasks, history), estimate, np.nan)

    @cached_property
    def ratio_with_open(self) -> OpenRatio | None:
        """The total ratio adjusted for open tasks, if any has an estimate and time spent."""
        open_tasks = self.projects.open
        rows = self.rows
        # Excluding non-positive estimates would bias the ratio more than censoring does.
        if open_tasks is None or self._open_estimates is None or self.positive_rows is not rows:
            return None
        labels = self.projects.groups
        is_grouped = self.groups is not None and open_tasks.groups is not None
        groups = rows.select_values(labels) if is_grouped and labels is not None else None
        return ratio_with_open(
            actual=rows.actual,
            estimate=rows.estimate,
            booked=open_tasks.time_spent,
            open_estimate=self._open_estimates,
            groups=groups,
            open_groups=None if groups is None else open_tasks.groups,
        )

    @property
    def total_ratio(self) -> Interval:
        """The total ratio for verdicts: adjusted for open tasks where possible.

        Finished tasks alone understate it, since tasks that overrun stay open longer.
        """
        return (self.ratio_with_open or self.aims).total_ratio

    @cached_property
    def within_group_ratio(self) -> Interval:
        """`total_ratio`, with an interval for more work by the observed groups, not new ones."""
        if self.aims.about != "other groups" or self.aims.projects < self.aims.rows:
            return self.total_ratio
        if ungrouped_ratio := replace(self, groups=None).ratio_with_open:
            return ungrouped_ratio.total_ratio
        return compute_total_ratio(
            self.rows.actual, self.rows.estimate, infer_sampling_design(self.rows.actual, None)
        )

    @property
    def has_censoring_bias(self) -> bool:
        """Whether the finished tasks alone understate the total ratio by a material factor."""
        return self.total_ratio.value > _CENSORING_BIAS_THRESHOLD * self.aims.total_ratio.value

    @property
    def adjusted_aims(self) -> Aims:
        """`aims`, with the test for means based on `total_ratio`, which allows for open tasks."""
        return replace(self.aims, total_ratio=self.total_ratio)

    @cached_property
    def dependence(self) -> SizeDependence | None:
        """The test of whether MRE depends on the estimate's size."""
        if not self.has_ratios:
            return None
        rows = self.positive_rows
        return size_dependence(actual=rows.actual, estimate=rows.estimate, groups=rows.groups)

    @cached_property
    def _dates(self) -> pd.Series | None:
        """The dates of `positive_rows`, or None if none of them has a date."""
        if self.projects.dates is None:
            return None
        dates = self.positive_rows.select_values(self.projects.dates)
        return dates if dates.notna().any() else None

    @cached_property
    def multipliers(self) -> SafeMultipliers | None:
        """The safe multipliers, from the same history and row order as the backlog forecast."""
        if not self.has_ratios:
            return None
        row_indices, order_source = order_by_time(self.projects, self.values)
        actual = self.projects.actual.to_numpy()[row_indices]
        groups = None if self.groups is None else self.groups[row_indices]
        history = each_project(actual, self.values[row_indices], groups)
        unfinished = Unfinished(np.empty(0), np.empty(0))
        open_tasks = self.projects.open
        if open_tasks is not None and (estimate := self._open_estimates) is not None:
            unfinished = Unfinished(estimate, open_tasks.time_spent.to_numpy(float)).only(
                estimate > 0
            )
        is_chronological = order_source != "unknown"
        has_rising_bias = self.trend is not None and self.trend.bias == "rises"
        return SafeMultipliers(
            multipliers_of(history, unfinished, is_chronological, 0),
            is_chronological,
            has_rising_bias,
        )

    @cached_property
    def trend(self) -> TimeTrend | None:
        """The change in bias and error over time, or None without dates."""
        if self._dates is None or not self.has_ratios:
            return None
        rows = self.positive_rows
        return compute_time_trend(rows.actual, rows.estimate, self._dates, rows.groups)

    @cached_property
    def by_estimate(self) -> pd.DataFrame | None:
        """The total ratio in bins of the estimate, or None if there are fewer than two bins."""
        if not self.has_ratios:
            return None
        rows = self.positive_rows
        bins = compute_bias_by_estimate_bin(rows.actual, rows.estimate, rows.groups)
        return bins if len(bins) > 1 else None

    @cached_property
    def by_group(self) -> pd.DataFrame | None:
        """Each group's total ratio, highest first. None if the groups are repeats of projects."""
        labels = self.projects.groups
        if labels is None or not self.has_ratios or self.aims.projects < self.aims.rows:
            return None
        rows = self.positive_rows
        return _sort_by_total_ratio(
            compute_bias_by_label(rows.actual, rows.estimate, rows.select_values(labels))
        )

    @cached_property
    def by_column(self) -> dict[str, pd.DataFrame]:
        """For each `--by` column, the total ratio of each of its values, highest first."""
        if not self.has_ratios:
            return {}
        rows = self.positive_rows
        return {
            str(name): _sort_by_total_ratio(
                compute_bias_by_label(
                    rows.actual, rows.estimate, rows.select_values(labels), rows.groups
                )
            )
            for name, labels in self.projects.by.items()
        }

    @property
    def breakdowns(self) -> dict[str, pd.DataFrame]:
        """The tables of `by_column` and then `by_group`, by column name, without duplicates."""
        tables = dict(self.by_column)
        if self.projects.groups is not None and self.by_group is not None:
            tables.setdefault(str(self.projects.groups.name), self.by_group)
        return tables

    def get_row_name(self, row_index: int) -> str:
        """Return the display name of the row at `row_index` in `positive_rows`."""
        return format_row_label(
            self.positive_rows.select_values(self.projects.labels), row_index, self.projects
        )

    def drop_row(self, row_index: int) -> EstimatorEvaluation:
        """Return a copy without the estimate of the row at `row_index` in `positive_rows`."""
        values = self.values.copy()
        values[np.arange(len(values))[self.positive_rows.row_indices][row_index]] = np.nan
        return replace(self, values=values)

    def add_row_keys(self, table: pd.DataFrame) -> pd.DataFrame:
        """Reindex `table` from indices in `positive_rows` to row keys, and add any titles."""
        keys = self.positive_rows.select_values(self.projects.labels).iloc[table.index]
        keyed_table = table.set_axis(pd.Index(keys, name="key"))
        if self.projects.titles is not None:
            titles = self.positive_rows.select_values(self.projects.titles).iloc[table.index]
            keyed_table.insert(0, "title", titles.fillna("").tolist())
        return keyed_table

    @cached_property
    def overruns(self) -> pd.DataFrame:
        """The rows with the largest actual minus estimate, indexed by row key."""
        rows = self.positive_rows
        return self.add_row_keys(find_largest_overruns(rows.actual, rows.estimate, _MAX_OVERRUNS))

    @cached_property
    def influential_rows(self) -> InfluentialRows | None:
        """The rows with the largest influence on MMRE and on the total ratio."""
        if not self.has_ratios:
            return None
        return find_influential_rows(self.positive_rows.actual, self.positive_rows.estimate)
