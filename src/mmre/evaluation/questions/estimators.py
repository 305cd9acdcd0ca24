"""The headline statistics of several estimators, one row each."""

from dataclasses import replace

from mmre.evaluation.analysis import Analysis
from mmre.evaluation.questions.breakdowns import RATIO_LABEL
from mmre.evaluation.questions.comparison import build_standings_table
from mmre.evaluation.questions.multipliers import SAFE_LEVEL
from mmre.findings.wording import get_row_noun
from mmre.rendering import Blocks, Heading, Paragraph, Table, TableLimits, build_frame

_TREND_LABELS = {"falls": "shrinking", "rises": "growing"}


def _describe_featured_estimator(analysis: Analysis) -> str:
    """Name the estimator that the text describes, if some estimators are not featured."""
    if len(analysis.evaluations) <= len(analysis.featured_evaluations):
        return ""
    return (
        f"Sentences and breakdowns are for {analysis.featured_evaluations[0].name}, the first of "
        f"{len(analysis.evaluations)} estimates."
    )


def _build_overview_table(analysis: Analysis) -> Table:
    """Return each estimate column's row count, total ratio, safe multiplier and trend."""
    multiplier_heading = f"{SAFE_LEVEL:.0%} safe for one"
    rows = {}
    for name, evaluation in analysis.evaluations.items():
        multiplier = (
            evaluation.multipliers.table["multiplier"]["all", SAFE_LEVEL]
            if evaluation.multipliers
            else None
        )
        rows[name] = {
            "Rows": len(evaluation.rows),
            RATIO_LABEL: evaluation.total_ratio.value,
            multiplier_heading: multiplier,
        }
        if evaluation.trend:
            rows[name]["Errors over time"] = _TREND_LABELS.get(
                evaluation.trend.error, "no clear change"
            )
    return Table(
        "at a glance",
        "Each estimate on its own rows: total actual over total estimate, and the multiplier "
        f"for one {get_row_noun(analysis.projects)}.",
        build_frame(rows, "Estimate"),
    )


def build_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield the standings and the overview, if there are several columns of estimates."""
    if len(analysis.evaluations) < 2 or analysis.comparison is None:
        return
    yield Heading("All the estimates")
    yield Paragraph(_describe_featured_estimator(analysis))
    standings = build_standings_table(analysis.comparison)
    yield replace(standings, name="standings in brief", is_exported=False)
    yield _build_overview_table(analysis)
