"""The papers' questions: does MRE depend on size, and which estimate does MMRE reward?"""

import math
from operator import attrgetter

import pandas as pd

from mmre.evaluation.analysis import Analysis
from mmre.evaluation.answers import (
    Answer,
    Reply,
    answer_for_each_estimator,
    build_answer_blocks,
    describe_row_influence,
    qualify_caption,
    qualify_name,
)
from mmre.evaluation.estimator import EstimatorEvaluation
from mmre.evaluation.scatter_plots import build_error_figure
from mmre.findings import verdicts
from mmre.findings.wording import (
    TOO_FEW_ROWS_MESSAGE,
    counted,
    get_column_caption,
    interval,
    join_sentences,
    joined,
    number,
    percent,
    with_unit,
)
from mmre.rendering import Blocks, Paragraph, Table, TableLimits, build_frame
from mmre.statistics import MIN_PROJECTS_FOR_VERDICT, Aims

MMRE_DEFINITION = (
    "A row's MRE, or magnitude of relative error, is the gap between estimate and actual, divided "
    "by the actual. MMRE is the mean of those."
)
POINT_DEFINITIONS = (
    "The mode is the most likely effort, the median has even odds of being passed, and the mean "
    "is the average. Only means add up to a right total."
)
# Above this share of rows with actual == estimate, time may have been logged to match.
_SUSPICIOUS_TIE_SHARE = 0.2
# A row that contributes at least this share of MMRE may be a data entry error.
_OUTLIER_SHARE = 1 / 3
_BRIEF_VERDICTS = {
    "rises": "Large estimates miss by a larger share than small ones, so it depends on the mix.",
    "falls": "Small estimates miss by a larger share than large ones, so it depends on the mix.",
    "uneven": "The share that estimates miss by varies with their size, so it depends on the mix.",
    "flat": "It is about the same for small estimates and for large ones.",
    "undecided": "There is too little evidence to tell whether it depends on size.",
}
_MAX_LARGEST_ERRORS = 5


def _describe_outlier(evaluation: EstimatorEvaluation) -> str:
    """Name the row on which the size-dependence verdict depends, if there is one."""
    if evaluation.dependence is None or evaluation.dependence.hinges_on is None:
        return ""
    return f"The wild row is {evaluation.get_row_name(evaluation.dependence.hinges_on)}."


def describe_mmre(value: float) -> str:
    """State the MMRE `value`, and whether it exceeds the 1 that estimating zero would score."""
    qualifier = ", worse than the 1 that estimating zero would score" if value > 1.005 else ""
    return f"MMRE is {number(value)}{qualifier}."


def _describe_aims(aims: Aims) -> str:
    """Describe which of modes, medians and means the estimates are consistent with."""
    share_above = percent(aims.above.value).capitalize()
    shares = (
        f"{share_above} of actuals are above their estimate, "
        f"{percent(aims.tied.value)} equal it and {percent(aims.below.value)} are below."
    )
    if aims.projects < MIN_PROJECTS_FOR_VERDICT:
        return f"{TOO_FEW_ROWS_MESSAGE} {shares}"
    tested_points = ["median", "mean"] if aims.mode == "cannot tell" else ["mode", "median", "mean"]
    consistent_points = [f"{point}s" for point in tested_points if point in aims.consistent_with]
    rejected_points = [f"{point}s" for point in tested_points if point not in aims.consistent_with]
    if consistent_points and rejected_points:
        verdict = (
            f"They could be {joined(consistent_points, 'or')}, "
            f"but not {joined(rejected_points, 'or')}."
        )
    elif consistent_points:
        verdict = f"They could be {joined(consistent_points, 'or')}."
    else:
        verdict = f"They are not {joined(rejected_points, 'or')}."
    mode_note = {
        "commonest": "The commonest outcome is just the estimate, as it would be for modes.",
        "cannot tell": "The errors do not show whether they could be modes.",
    }.get(aims.mode, "")
    tie_note = ""
    if aims.tied.value > _SUSPICIOUS_TIE_SHARE:
        tie_note = "Some time may have been booked to match."
    return join_sentences(verdict, mode_note, shares, tie_note)


def _describe_best_multiplier(aims: Aims) -> str:
    """Describe the multiplier that minimises MMRE.

    It shows MMRE's incentive, and not whether the estimates are modes, medians or means.
    """
    best_multiplier = aims.best_multiplier
    if aims.projects < MIN_PROJECTS_FOR_VERDICT or math.isnan(best_multiplier.value):
        return TOO_FEW_ROWS_MESSAGE
    if aims.mmre_rewards is not None:
        verdict = f"MMRE would reward {aims.mmre_rewards} estimates."
    elif math.isclose(best_multiplier.value, 1):
        verdict = "On these rows, MMRE would reward neither lower nor higher estimates."
    else:
        direction = "lower" if best_multiplier.value < 1 else "higher"
        verdict = (
            f"On these rows, MMRE would reward {direction} estimates, but that could be chance."
        )
    if "best_multiplier" in aims.rough:
        multiplier_text = (
            f"about {number(best_multiplier.value)}, though a few extreme rows decide that"
        )
    else:
        multiplier_text = interval(best_multiplier)
    return (
        f"{verdict} It is lowest with every estimate multiplied by {multiplier_text}. "
        "That is a diagnosis: do not budget with it."
    )


def _describe_mmre_concentration(evaluation: EstimatorEvaluation) -> str:
    """Describe the share of MMRE that the rows with the largest MRE contribute."""
    influence = evaluation.influential_rows
    if influence is None or len(evaluation.positive_rows) < MIN_PROJECTS_FOR_VERDICT:
        return ""
    if math.isnan(influence.mmre_shares[0]):
        return "Every estimate is exact."
    row_counts = (
        f"{counted(len(influence.largest_mre_indices), 'row')} of {len(evaluation.positive_rows):,}"
    )
    qualifier = "" if evaluation.positive_rows is evaluation.rows else " with estimates above zero"
    share = percent(influence.mmre_shares.sum()).capitalize()
    concentration = f"{share} of MMRE comes from the worst {row_counts}{qualifier}."
    if len(influence.largest_mre_indices) == 1 or influence.mmre_shares[0] < _OUTLIER_SHARE:
        return concentration
    outlier_name = evaluation.get_row_name(influence.largest_mre_indices[0])
    outlier_share = percent(influence.mmre_shares[0])
    return f"{concentration} Check {outlier_name}, which alone makes {outlier_share} of it."


def _describe_estimator_mmre(evaluation: EstimatorEvaluation) -> str:
    """State the MMRE, with a caveat if the row with the largest MRE is influential."""
    influence_note = ""
    if evaluation.has_ratios:
        row_index = int(evaluation.positive_rows.errors.argmax())
        influence_note = describe_row_influence(evaluation, row_index, attrgetter("mmre"))
    return join_sentences(describe_mmre(evaluation.mmre), influence_note)


def answer_mmre(analysis: Analysis) -> Answer | None:
    """Answer with the MMRE and a brief size-dependence verdict, for `mmre score`."""
    if not analysis.featured_evaluations:
        return None
    question = "What is MMRE, the mean of |estimate − actual| / actual?"
    if not analysis.evaluations:
        question = "What is the size model's MMRE, the mean of |prediction − actual| / actual?"

    def build_reply(evaluation: EstimatorEvaluation) -> Reply:
        size_verdict = (
            _BRIEF_VERDICTS[evaluation.dependence.verdict] if evaluation.dependence else ""
        )
        return Reply(join_sentences(_describe_estimator_mmre(evaluation), size_verdict))

    return answer_for_each_estimator(analysis, question, build_reply)


def build_size_dependence_reply(evaluation: EstimatorEvaluation) -> Reply:
    """Describe the MMRE, whether MRE depends on size, and the rows that contribute most."""
    size_verdict = verdicts.dependence(evaluation.dependence, evaluation.projects.unit)
    headline = join_sentences(
        _describe_estimator_mmre(evaluation), size_verdict, _describe_outlier(evaluation)
    )
    return Reply(headline, _describe_mmre_concentration(evaluation))


def answer_size_dependence(analysis: Analysis) -> Answer:
    """Answer whether one MMRE describes both small and large estimates."""
    return answer_for_each_estimator(
        analysis, "Is MMRE meaningful here?", build_size_dependence_reply
    )


def answer_aims(analysis: Analysis) -> Answer:
    """Answer whether the estimates are consistent with modes, medians or means."""
    question = "Are these estimates modes, medians or means?"
    return answer_for_each_estimator(
        analysis, question, lambda evaluation: Reply(_describe_aims(evaluation.adjusted_aims))
    )


def answer_mmre_incentive(analysis: Analysis) -> Answer:
    """Answer whether lower or higher estimates would reduce MMRE."""
    question = "Which way would MMRE push the estimates?"
    return answer_for_each_estimator(
        analysis, question, lambda evaluation: Reply(_describe_best_multiplier(evaluation.aims))
    )


def _build_overview_table(analysis: Analysis) -> Table:
    """Return each estimate column's MMRE and its verdicts on the three questions."""
    rows = {
        name: {
            "MMRE": evaluation.mmre,
            "MRE with size": evaluation.dependence.verdict if evaluation.dependence else None,
            "Not ruled out": joined(evaluation.adjusted_aims.consistent_with, "or"),
            "MMRE would reward": evaluation.aims.mmre_rewards or "not clear",
        }
        for name, evaluation in analysis.evaluations.items()
    }
    return Table(
        "questions on MMRE", "The answers on MMRE for each estimate.", build_frame(rows, "Estimate")
    )


def build_largest_error_table(evaluation: EstimatorEvaluation) -> Table | None:
    """Return the table of the rows with the largest MRE, or None if there are no errors."""
    influence = evaluation.influential_rows
    if influence is None or pd.isna(influence.mmre_shares[0]):
        return None
    rows = evaluation.positive_rows
    projects = evaluation.projects
    row_indices = influence.largest_mre_indices[:_MAX_LARGEST_ERRORS]
    columns = {
        with_unit("Estimate", projects): rows.estimate[row_indices],
        with_unit("Actual", projects): rows.actual[row_indices],
        "Share of MMRE": influence.mmre_shares[:_MAX_LARGEST_ERRORS],
    }
    frame = evaluation.add_row_keys(pd.DataFrame(columns, row_indices)).rename(
        columns={"title": "Title"}
    )
    return Table(
        qualify_name(evaluation, "largest relative errors"),
        qualify_caption(
            evaluation,
            "The largest relative errors. Check that they are not slips of the keyboard.",
        ),
        frame.set_axis(
            frame.index.astype(str).rename(get_column_caption(projects.labels.name, projects))
        ),
        {"Share of MMRE": ".1%"},
    )


def build_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield the three answers, with each featured estimator's errors."""
    yield Paragraph(MMRE_DEFINITION)
    yield from build_answer_blocks(answer_size_dependence(analysis))
    for evaluation in analysis.featured_evaluations:
        yield build_error_figure(evaluation)
        yield build_largest_error_table(evaluation)
    yield from build_answer_blocks(answer_aims(analysis), POINT_DEFINITIONS)
    yield from build_answer_blocks(answer_mmre_incentive(analysis))
    if len(analysis.evaluations) > 1:
        yield _build_overview_table(analysis)
