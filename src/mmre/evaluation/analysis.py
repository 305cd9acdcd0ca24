"""The results for one table of projects, each computed on first access and cached."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mmre.data import Projects
from mmre.errors import InputError
from mmre.evaluation.estimator import EstimatorEvaluation
from mmre.findings.wording import counted
from mmre.forecasting import BacklogForecast, forecast_backlog
from mmre.statistics import (
    DEFAULT_MEASURE,
    MIN_TASK_ATTEMPTS,
    Comparison,
    FloatArray,
    HoldoutPredictions,
    IntArray,
    LogLinearFit,
    MurphyCurve,
    RangeCoverage,
    Scores,
    compare,
    compute_effort_by_story_points,
    compute_murphy_curves,
    compute_range_coverage,
    encode_labels,
    fit_loglinear,
    get_measure,
    predict_holdout,
    validate_interval_method,
)
from mmre.statistics.tasks import TaskScores, score_tasks
lazy from mmre.evaluation.serialization import serialize_analysis

# With more estimate columns than this, only the first is described in text. Tables list them all.
_MAX_FEATURED_ESTIMATORS = 2
_MIN_ROWS_TO_SCORE = 2
# The `EstimatorEvaluation` properties that `precompute_results` evaluates by name.
_SLOW_PROPERTIES = ("aims", "dependence", "ratio_with_open", "trend", "multipliers")
# With more knots than this, a plot of a Murphy curve cannot resolve the individual knots.
_MAX_CURVE_KNOTS = 400


def _sample_murphy_curve(curve: MurphyCurve) -> pd.Series:
    """Return the values of `curve`, indexed by log-spaced thresholds.

    A curve with at most `_MAX_CURVE_KNOTS` knots is also sampled on both sides of each knot.
    """
    knots = curve.thresholds[curve.thresholds > 0]
    thresholds = np.geomspace(knots[0] * 0.99, knots[-1] * 1.01, _MAX_CURVE_KNOTS)
    if len(knots) <= _MAX_CURVE_KNOTS:
        thresholds = np.sort(np.concatenate([thresholds, knots * (1 - 1e-9), knots * (1 + 1e-9)]))
    return pd.Series(curve(thresholds), thresholds)


@dataclass(frozen=True)
class Analysis:
    """The cached results for `projects`, which the commands and the report's notebooks share.

    Attributes
    ----------
    projects
        The loaded table.
    measure
        The key of the accuracy measure that decides a comparison of estimators.
    method
        The method of the measures' confidence intervals, as in `mmre.score`.
    """

    projects: Projects
    measure: str = DEFAULT_MEASURE
    method: str = "auto"

    @cached_property
    def actual(self) -> FloatArray:
        """The actual effort, of shape (n_rows,)."""
        return self.projects.actual.to_numpy()

    @cached_property
    def estimates(self) -> dict[str, FloatArray]:
        """The estimate columns by name, each of shape (n_rows,), with NaN where missing."""
        return {str(name): column.to_numpy() for name, column in self.projects.estimates.items()}

    @cached_property
    def group_codes(self) -> IntArray | None:
        """Each row's integer group code, or None if there are fewer than two groups."""
        if self.projects.groups is None:
            return None
        codes, labels = encode_labels("groups", self.projects.groups)
        return codes if len(labels) > 1 else None

    @cached_property
    def evaluations(self) -> dict[str, EstimatorEvaluation]:
        """The evaluation of each estimate column, by column name."""
        return {
            name: EstimatorEvaluation(name, self.projects, values, self.group_codes, self.method)
            for name, values in self.estimates.items()
        }

    @cached_property
    def model(self) -> LogLinearFit | None:
        """The log-linear regression of effort on size, or None if there is no size column."""
        sizes = self.projects.sizes
        if not sizes.size:
            return None
        return fit_loglinear(actual=self.actual, size=sizes.reset_index(drop=True))

    @property
    def model_name(self) -> str:
        """The size model's display name, with asterisks appended if an estimate column has it."""
        name = "Size model"
        while name in self.estimates:
            name += "*"
        return name

    @cached_property
    def in_sample_evaluation(self) -> EstimatorEvaluation | None:
        """The evaluation of the size model on its training rows."""
        if self.model is None:
            return None
        return EstimatorEvaluation(
            self.model_name, self.projects, self.model.predict(), self.group_codes
        )

    @cached_property
    def holdout(self) -> HoldoutPredictions | None:
        """The size model's out-of-sample predictions, or None if there is no model.

        The split follows the dates and groups, unless that predicts too few rows to score.
        The fallback is leave-one-out.
        """
        if self.model is None:
            return None
        predictions = predict_holdout(self.model, self.projects.dates, self.group_codes)
        has_enough_rows = np.isfinite(predictions.predicted).sum() >= _MIN_ROWS_TO_SCORE
        return predictions if has_enough_rows else predict_holdout(self.model)

    @cached_property
    def holdout_evaluation(self) -> EstimatorEvaluation | None:
        """The evaluation of the size model's out-of-sample predictions."""
        if self.holdout is None:
            return None
        return EstimatorEvaluation(
            self.model_name, self.projects, self.holdout.predicted, self.group_codes
        )

    @property
    def featured_evaluations(self) -> list[EstimatorEvaluation]:
        """The evaluations that the report describes in text.

        These are all the estimate columns up to `_MAX_FEATURED_ESTIMATORS`, and only the first if
        there are more. Without an estimate column, the in-sample size model is featured.
        """
        evaluations = list(self.evaluations.values())
        if not evaluations:
            return [self.in_sample_evaluation] if self.in_sample_evaluation else []
        return evaluations if len(evaluations) <= _MAX_FEATURED_ESTIMATORS else evaluations[:1]

    @cached_property
    def estimators(self) -> dict[str, FloatArray]:
        """The estimate columns and the size model's out-of-sample predictions, by name."""
        if self.holdout_evaluation is None:
            return self.estimates
        return self.estimates | {self.model_name: self.holdout_evaluation.values}

    @property
    def has_comparison(self) -> bool:
        """Whether there are several estimators. A size model counts as one."""
        return len(self.estimates) + bool(self.projects.sizes.size) > 1

    @cached_property
    def comparison(self) -> Comparison | None:
        """The comparison of the estimators by `measure`, or None if there are fewer than two."""
        if not self.has_comparison:
            return None
        return compare(
            actual=self.actual,
            estimates=self.estimators,
            groups=self.group_codes,
            measure=self.measure,
            method=self.method,
        )

    @cached_property
    def scores(self) -> dict[str, Scores]:
        """Each estimator's scores, on all the rows that it has a value for."""
        if self.comparison:
            return dict(self.comparison.scores)
        return {name: evaluation.scores for name, evaluation in self.evaluations.items()}

    @cached_property
    def murphy_curves(self) -> dict[str, dict[str, pd.Series]]:
        """The Murphy curves by target and estimator, on the rows that every estimator has."""
        shared_row_mask = ~np.isnan(sum(self.estimators.values()))
        diagrams: dict[str, dict[str, pd.Series]] = {}
        if not shared_row_mask.any():
            return diagrams
        # Process one estimator at a time: the exact curves of a million rows use much memory.
        for name, values in self.estimators.items():
            for target, curve in compute_murphy_curves(
                self.actual[shared_row_mask], values[shared_row_mask]
            ).items():
                diagrams.setdefault(target, {})[name] = _sample_murphy_curve(curve)
        return diagrams

    @cached_property
    def backlog_forecast(self) -> BacklogForecast | None:
        """The forecast of the open tasks' effort, or None if there is nothing to forecast."""
        return forecast_backlog(self.projects)

    @cached_property
    def effort_by_points(self) -> dict[str, pd.DataFrame]:
        """A table of effort by value for each size column with few values, such as story points."""
        tables = {
            str(name): compute_effort_by_story_points(
                self.actual, size.to_numpy(), self.group_codes
            )
            for name, size in self.projects.sizes.items()
        }
        return {name: table for name, table in tables.items() if table is not None}

    @property
    def has_only_points(self) -> bool:
        """Whether there is no estimate column, and the only size column has few values."""
        return (
            not self.evaluations
            and self.projects.sizes.shape[1] == 1
            and bool(self.effort_by_points)
        )

    @cached_property
    def range_coverage(self) -> RangeCoverage | None:
        """How often the actual lies between the `low` and `high` columns, if both exist."""
        low = self.projects.low
        high = self.projects.high
        if low is None or high is None:
            return None
        return compute_range_coverage(
            self.actual, low.to_numpy(), high.to_numpy(), self.group_codes
        )

    @cached_property
    def task_scores(self) -> TaskScores | None:
        """The scores of Jørgensen et al. (2022, Table 1), or None if no task qualifies.

        A task needs `MIN_TASK_ATTEMPTS` rows for a distribution to be fitted to its effort.
        """
        tasks = self.projects.tasks
        if tasks is None:
            return None
        codes = encode_labels("task", tasks)[0]
        row_mask = np.bincount(codes)[codes] >= MIN_TASK_ATTEMPTS
        return (
            score_tasks(task=tasks[row_mask], actual=self.actual[row_mask])
            if row_mask.any()
            else None
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the document that `mmre score --json` prints."""
        return serialize_analysis(self)

    def precompute_results(self, *, is_brief: bool = False) -> None:
        """Evaluate the slow cached properties on two threads, since NumPy releases the GIL.

        With `is_brief`, evaluate only those that the output of `mmre score` needs.
        """
        jobs: list[tuple[Analysis | EstimatorEvaluation, str]] = [(self, "backlog_forecast")]
        jobs.append((self, "comparison" if is_brief else "scores"))
        property_names = _SLOW_PROPERTIES if is_brief else (*_SLOW_PROPERTIES, "by_estimate")
        evaluations = self.featured_evaluations if is_brief else self.evaluations.values()
        for evaluation in evaluations:
            if evaluation.has_ratios:
                jobs += [(evaluation, property_name) for property_name in property_names]
        with ThreadPoolExecutor(2) as executor:
            list(executor.map(lambda job: getattr(*job), jobs))


def create_analysis(
    projects: Projects, *, measure: str | None = None, method: str | None = None
) -> Analysis:
    """Validate the options, and return the analysis of `projects`.

    Parameters
    ----------
    projects
        The loaded table.
    measure
        The measure that decides a comparison, as a key or a label: "pred25" or "PRED(25)".
        The default is MARL. If there is nothing to compare, it adds a load warning.
    method
        The method of the measures' confidence intervals, as in `mmre.score`.

    Returns
    -------
    Analysis
        An analysis whose results are computed on first access.

    Raises
    ------
    InputError
        If `measure` or `method` is unknown, or an estimate column has fewer than two values.
    """
    for name, count in projects.estimates.count().items():
        if count < _MIN_ROWS_TO_SCORE:
            raise InputError(
                f"{name} has {counted(count, 'usable value')}, too few to score: "
                f"an estimate column needs at least {_MIN_ROWS_TO_SCORE}."
            )
    method = validate_interval_method(str(method or "auto").lower())
    if measure is None:
        return Analysis(projects, method=method)
    measure_key = re.sub(r"[()]", "", str(measure)).lower()
    get_measure(measure_key)
    analysis = Analysis(projects, measure_key, method)
    if analysis.has_comparison:
        return analysis
    warning = "--measure has no effect: it decides a comparison, and there is nothing to compare."
    load_summary = replace(projects.account, warnings=(*projects.account.warnings, warning))
    return Analysis(replace(projects, account=load_summary), method=method)
