"""The document that `mmre score --json` prints and `results.json` holds."""

from dataclasses import asdict
from typing import Any

from mmre.data import Projects
from mmre.evaluation import methods
from mmre.evaluation.analysis import Analysis
from mmre.evaluation.estimator import EstimatorEvaluation
from mmre.findings import provenance
from mmre.rendering import to_records
from mmre.statistics import Scores


def _serialize_aims(evaluation: EstimatorEvaluation) -> dict[str, Any]:
    """Serialize the tests for modes, medians and means, and the ratio with open tasks."""
    ratio_with_open = None
    if evaluation.ratio_with_open:
        fields = asdict(evaluation.ratio_with_open)
        ratio_with_open = fields.pop("total_ratio") | fields
    return evaluation.aims.to_dict() | {
        "total_ratio_with_open": ratio_with_open,
        "consistent_with": evaluation.adjusted_aims.consistent_with,
    }


def _serialize_breakdowns(evaluation: EstimatorEvaluation) -> dict[str, Any]:
    """Serialize the results that an estimate column and a size model have in common."""
    multipliers = evaluation.multipliers.table.reset_index() if evaluation.multipliers else None
    document: dict[str, Any] = {
        "size_dependence": evaluation.dependence.to_dict() if evaluation.dependence else None,
        "safe_multipliers": to_records(multipliers),
        "by_estimate": to_records(evaluation.by_estimate),
        "overruns": to_records(evaluation.overruns, "key"),
    }
    if evaluation.trend:
        document["trend"] = asdict(evaluation.trend) | {
            "periods": to_records(evaluation.trend.periods)
        }
    if evaluation.by_group is not None:
        document["groups"] = to_records(evaluation.by_group, "label")
    if evaluation.by_column:
        document["by"] = {
            name: to_records(table, "label") for name, table in evaluation.by_column.items()
        }
    return document


def _serialize_estimator(evaluation: EstimatorEvaluation, scores: Scores) -> dict[str, Any]:
    """Return one entry of the document's `estimates` object."""
    return {
        **scores.to_dict(),
        "interval_method": methods.describe_interval_methods([scores]),
        "rough": [*scores.rough, *evaluation.aims.rough],
        **_serialize_aims(evaluation),
        **_serialize_breakdowns(evaluation),
    }


def _serialize_model(analysis: Analysis) -> dict[str, Any] | None:
    """Return the document's `model` object, or None if there is no size model."""
    fit = analysis.model
    evaluation = analysis.in_sample_evaluation
    if fit is None or evaluation is None:
        return None
    document = {
        "coefficients": fit.coefficients,
        "r_squared": fit.r_squared,
        "mmre": fit.mmre,
        "ols_t": fit.tests.ols_t,
        "park_t": fit.tests.park_t,
        "points": {
            name: to_records(table, "size") for name, table in analysis.effort_by_points.items()
        },
    }
    if analysis.evaluations:
        document["size_dependence"] = (
            evaluation.dependence.to_dict() if evaluation.dependence else None
        )
        return document | {
            "held_out_measures": analysis.scores[evaluation.name].to_dict()["measures"]
        }
    return (
        document
        | {"total_ratio": asdict(evaluation.total_ratio)}
        | _serialize_breakdowns(evaluation)
    )


def _serialize_columns(projects: Projects) -> dict[str, Any]:
    """Map each role, such as "actual" or "group", to the names of its columns."""
    optional_columns = {"group": projects.groups, "task": projects.tasks, "date": projects.dates}
    return {
        "actual": projects.actual.name,
        "estimate": list(projects.estimates),
        "size": list(projects.sizes),
        **{
            role: None if column is None else column.name
            for role, column in optional_columns.items()
        },
    }


def serialize_analysis(analysis: Analysis) -> dict[str, Any]:
    """Return every result of `analysis` as a dictionary for `mmre.rendering.to_json`."""
    analysis.precompute_results()
    projects = analysis.projects
    document: dict[str, Any] = {
        "provenance": provenance.build_provenance_record(projects.checksums),
        "methods": methods.map_methods_by_key(analysis),
        "source": projects.name,
        "simulated": projects.simulated,
        "columns": _serialize_columns(projects),
        "unit": projects.unit,
        "corrections": projects.corrections,
        "rows": asdict(projects.account),
    }
    if analysis.evaluations:
        document["estimates"] = {
            name: _serialize_estimator(evaluation, analysis.scores[name])
            for name, evaluation in analysis.evaluations.items()
        }
    if model := _serialize_model(analysis):
        document["model"] = model
    if analysis.backlog_forecast:
        document["forecast"] = analysis.backlog_forecast.to_dict()
    if projects.backlog:
        document["open_rows"] = asdict(projects.backlog.account)
    if analysis.comparison:
        holdout_method = analysis.holdout.method if analysis.holdout else None
        document["comparison"] = analysis.comparison.to_dict() | {"held_out": holdout_method}
    if analysis.range_coverage:
        document["range"] = asdict(analysis.range_coverage)
    if analysis.task_scores:
        document["tasks"] = to_records(analysis.task_scores.table.reset_index())
    return document
