"""Which multiplier makes one task's estimate safe, and what was its backtest coverage?"""

import math
from dataclasses import replace

import pandas as pd

from mmre.evaluation.analysis import Analysis
from mmre.evaluation.answers import (
    Answer,
    Reply,
    answer_for_each_estimator,
    build_detail_blocks,
    describe_row_influence,
    format_span,
    qualify_caption,
    qualify_name,
)
from mmre.evaluation.estimator import EstimatorEvaluation
from mmre.findings.wording import (
    TOO_FEW_ROWS_MESSAGE,
    amount,
    counted,
    get_row_noun,
    join_sentences,
    joined,
    number,
    with_unit,
)
from mmre.forecasting import LEVELS, SafeMultipliers
from mmre.rendering import Blocks, Table, TableLimits, build_frame
from mmre.statistics import MIN_PROJECTS_FOR_VERDICT

SAFE_LEVEL = 0.8
# A multiplier is a quantile, so with more rows than this no single row is influential.
_MAX_ROWS_FOR_INFLUENCE = 200


def _describe_size_bins(bins: pd.DataFrame, evaluation: EstimatorEvaluation) -> str:
    """List the safe multiplier for each bin of the estimate."""
    if bins.empty:
        return ""
    upper_limits = [amount(limit, evaluation.projects.unit) for limit in bins["largest"].iloc[:-1]]
    spans = [
        f"{evaluation.kind}s up to {upper_limits[0]}",
        *(f"those up to {limit}" for limit in upper_limits[1:]),
    ]
    values = map(number, bins["multiplier"])
    spans.append("larger ones")
    parts = [f"{value} for {span}" for value, span in zip(values, spans, strict=True)]
    return f"Taking size into account, it is {joined(parts)}."


def _describe_backtest(multipliers: SafeMultipliers, plural_noun: str) -> str:
    """Describe the coverage of the `SAFE_LEVEL` multiplier on held-out rows."""
    overall = multipliers.table.loc["all", SAFE_LEVEL]
    holdout_count = overall["held_out"]
    if holdout_count < MIN_PROJECTS_FOR_VERDICT:
        return "There are too few rows to test the multiplier."
    covered_count = round(holdout_count * overall["coverage"])
    coverage = f"{covered_count} of {holdout_count}"
    if not multipliers.by_date:
        return (
            f"The multiplier held for {coverage} {plural_noun} picked at random, "
            "which cannot show a change over time."
        )
    result = f"Worked out from the {plural_noun} before each, the multiplier held for {coverage}."
    widening_note = "Too many fell outside the forecast's range, so it has been widened."
    return join_sentences(result, widening_note if overall["status"] == "widened" else "")


def _describe_excluded_rows(evaluation: EstimatorEvaluation) -> str:
    """Note any non-positive estimates, or else that the backtest excludes open tasks."""
    if excluded_count := len(evaluation.rows) - len(evaluation.positive_rows):
        return f"This leaves out {counted(excluded_count, 'estimate')} of zero or less."
    if evaluation.has_censoring_bias:
        return "That test is of finished tasks; the multiplier also allows for those still open."
    return ""


def _describe_row_order(evaluation: EstimatorEvaluation) -> str:
    """Return a note if row order is used as chronological order, and otherwise ""."""
    if evaluation.multipliers and evaluation.multipliers.by_date and evaluation.trend is None:
        return "With no dates, that goes by the order of the rows."
    return ""


def get_safe_multiplier(evaluation: EstimatorEvaluation) -> float:
    """Return the `SAFE_LEVEL` multiplier for all sizes, or NaN if there are too few rows."""
    if evaluation.multipliers is None:
        return math.nan
    return evaluation.multipliers.table["multiplier"]["all", SAFE_LEVEL]


def _describe_influential_task(evaluation: EstimatorEvaluation) -> str:
    """Return a caveat if the row with the largest ratio is influential on the multiplier."""
    if len(evaluation.positive_rows) > _MAX_ROWS_FOR_INFLUENCE:
        return ""
    row_index = int(evaluation.positive_rows.ratios.argmax())
    return describe_row_influence(evaluation, row_index, get_safe_multiplier)


def _build_reply(evaluation: EstimatorEvaluation) -> Reply:
    """Describe the multiplier that covers a single task with probability `SAFE_LEVEL`."""
    if evaluation.multipliers is None or evaluation.aims.projects < MIN_PROJECTS_FOR_VERDICT:
        return Reply(TOO_FEW_ROWS_MESSAGE)
    bins = evaluation.multipliers.table.xs(SAFE_LEVEL, level="level")
    overall = bins.loc["all"]
    row_noun = get_row_noun(evaluation.projects)
    caveat = ""
    if overall["status"] == "widened":
        caveat = " Treat it with care: past work could not confirm it."
    baseline = "its estimate" if evaluation.kind == "estimate" else "what its size predicts"
    return Reply(
        join_sentences(
            f"{number(overall['multiplier'])} times {baseline} is enough for 8 {row_noun}s in 10.",
            f"That is for one {row_noun}, not for a total.{caveat}",
            _describe_influential_task(evaluation),
        ),
        join_sentences(
            _describe_backtest(evaluation.multipliers, f"{row_noun}s"),
            _describe_size_bins(bins.drop("all"), evaluation),
            _describe_row_order(evaluation),
            _describe_excluded_rows(evaluation),
        ),
    )


def answer_multiplier(analysis: Analysis) -> Answer:
    """Answer how much effort to allow for a single task."""
    question = f"What should we allow for one {get_row_noun(analysis.projects)}?"
    return answer_for_each_estimator(analysis, question, _build_reply)


def _build_multiplier_table(evaluation: EstimatorEvaluation) -> Table | None:
    """Return the safe multipliers, with a row per bin of the estimate and a column per level."""
    if evaluation.multipliers is None or evaluation.aims.projects < MIN_PROJECTS_FOR_VERDICT:
        return None
    multipliers = evaluation.multipliers.table
    rows = {}
    for size_bin, row in multipliers.xs(SAFE_LEVEL, level="level").iterrows():
        label = "any" if size_bin == "all" else format_span(row["smallest"], row["largest"])
        rows[label] = {
            f"{level:.0%} safe": multipliers["multiplier"][size_bin, level] for level in LEVELS
        }
    return Table(
        qualify_name(evaluation, "safe multipliers"),
        qualify_caption(
            evaluation,
            f"Multiply one {get_row_noun(evaluation.projects)}'s {evaluation.kind} by these, "
            "and its actual should stay under the result that often.",
        ),
        build_frame(rows, with_unit(evaluation.kind.capitalize(), evaluation.projects)),
    )


def build_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield the multipliers by size. With story points alone, they are only exported."""
    is_displayed = not analysis.has_only_points
    if analysis.featured_evaluations and is_displayed:
        yield from build_detail_blocks(answer_multiplier(analysis), "One at a time")
    for evaluation in analysis.featured_evaluations:
        if table := _build_multiplier_table(evaluation):
            yield replace(table, is_displayed=is_displayed)
