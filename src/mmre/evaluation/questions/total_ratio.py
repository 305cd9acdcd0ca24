"""How far off were the estimates in total, and which ratio should a budget use?"""

import math
from dataclasses import replace
from functools import partial
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np
lazy import matplotlib.pyplot as plt
lazy from matplotlib.axes import Axes
lazy from matplotlib.ticker import MaxNLocator

from mmre.data import BLANK_LABEL, Projects
from mmre.evaluation.analysis import Analysis
from mmre.evaluation.answers import (
    Answer,
    Reply,
    answer_for_each_estimator,
    build_answer,
    build_detail_blocks,
    describe_row_influence,
    qualify_caption,
)
from mmre.evaluation.estimator import EstimatorEvaluation
from mmre.evaluation.questions.multipliers import get_safe_multiplier
from mmre.findings import describe_influential_row, is_influential
from mmre.findings.wording import (
    amount,
    counted,
    format_row_label,
    get_column_caption,
    get_row_noun,
    join_sentences,
    number,
    percent,
)
from mmre.forecasting import sort_oldest_first
from mmre.rendering import Blocks, Figure, TableLimits
from mmre.statistics import (
    MIN_PROJECTS_FOR_VERDICT,
    Aims,
    Interval,
    Scores,
    TimeTrend,
    find_influential_rows,
)
lazy from mmre.rendering import BLUE, GREY, PAGE_WIDTH, PALE_BLUE, RED, SHORT_HEIGHT

# An open task with less than this share of the total actual effort is not tested for influence.
_MIN_INFLUENTIAL_SHARE = 0.02
_PAST_PARTICIPLES = {"estimate": "estimated", "prediction": "predicted"}
_BINS_PER_SIDE = 12


def _describe_gap(ratio: float, participle: str) -> str:
    """Express `ratio` as a percentage difference, such as "20% more than estimated"."""
    if math.isclose(ratio, 1):
        return f"just what was {participle}"
    direction = "more" if ratio > 1 else "less"
    gap = percent(abs(ratio - 1))
    return f"{gap} {direction} than {participle}"


def _describe_influential_open_task(evaluation: EstimatorEvaluation) -> str:
    """Return a caveat if the open task with the most time spent is influential on the ratio."""
    open_tasks = evaluation.projects.open
    if open_tasks is None or evaluation.ratio_with_open is None:
        return ""
    # This cheap check avoids computing the ratio a second time for nearly every long history.
    if open_tasks.time_spent.max() < _MIN_INFLUENTIAL_SHARE * evaluation.rows.actual.sum():
        return ""
    row_index = int(open_tasks.time_spent.argmax())
    time_spent = open_tasks.time_spent.copy()
    time_spent.iloc[row_index] = 0
    adjusted_tasks = replace(open_tasks, time_spent=time_spent)
    adjusted_ratio = replace(
        evaluation, projects=replace(evaluation.projects, open=adjusted_tasks)
    ).total_ratio.value
    if not is_influential(evaluation.total_ratio.value, adjusted_ratio):
        return ""
    return describe_influential_row(
        format_row_label(open_tasks.labels, row_index, evaluation.projects), number(adjusted_ratio)
    )


def _describe_influential_task(evaluation: EstimatorEvaluation) -> str:
    """Return a caveat if one finished or open task is influential on the total ratio."""
    influence = evaluation.influential_rows
    if influence is None:
        return ""
    rows = evaluation.positive_rows
    if not is_influential(
        rows.actual.sum() / rows.estimate.sum(), influence.leave_one_out_total_ratio
    ):
        return _describe_influential_open_task(evaluation)
    return describe_row_influence(
        evaluation, influence.influential_row_index, attrgetter("total_ratio.value")
    )


def _describe_influential_recent_task(evaluation: EstimatorEvaluation, trend: TimeTrend) -> str:
    """Return a caveat if one task is influential on `trend.recent_ratio`."""
    if evaluation.projects.dates is None or evaluation.aims.projects < evaluation.aims.rows:
        return ""
    rows = evaluation.positive_rows
    recent_indices = sort_oldest_first(rows.select_values(evaluation.projects.dates))[
        -trend.recent_rows :
    ]
    influence = find_influential_rows(rows.actual[recent_indices], rows.estimate[recent_indices])
    if not is_influential(trend.recent_ratio, influence.leave_one_out_total_ratio):
        return ""
    return describe_influential_row(
        evaluation.get_row_name(recent_indices[influence.influential_row_index]),
        number(influence.leave_one_out_total_ratio),
    )


def _describe_budget_ratio(evaluation: EstimatorEvaluation) -> str:
    """Recommend a budget multiplier: the total ratio, or the recent one if the bias changed."""
    plural_noun = f"{get_row_noun(evaluation.projects)}s"
    baseline = "their estimates" if evaluation.kind == "estimate" else "what size predicts"
    trend = evaluation.trend
    # Censoring understates the recent ratio, so ignore a fall if there is censoring bias.
    if trend and (
        trend.bias == "rises" or (trend.bias == "falls" and not evaluation.has_censoring_bias)
    ):
        recent_advice = (
            f"That has changed, so budget by recent work: the latest {trend.recent_rows:,} "
            f"{plural_noun} took {number(trend.recent_ratio)} times {baseline}."
        )
        return join_sentences(
            recent_advice,
            _describe_influential_recent_task(evaluation, trend)
            or _describe_influential_task(evaluation),
        )
    ratio = number(evaluation.total_ratio.value)
    advice = f"To budget for many {plural_noun}, multiply {baseline} by {ratio}."
    return join_sentences(advice, _describe_influential_task(evaluation))


def _describe_finished_tasks(evaluation: EstimatorEvaluation) -> str:
    """State the finished tasks' total ratio, with its sums unless the rows are repeats."""
    aims = evaluation.aims
    ratio = f"a total ratio of {number(aims.total_ratio.value)}"
    if aims.projects < aims.rows:
        return f"Total actual over total {evaluation.kind} gives {ratio}."
    total_actual = amount(evaluation.rows.actual.sum(), evaluation.projects.unit)
    total_estimate = amount(evaluation.rows.estimate.sum())
    subject = counted(aims.rows, f"finished {get_row_noun(evaluation.projects)}")
    participle = _PAST_PARTICIPLES[evaluation.kind]
    return f"The {subject} took {total_actual} against {total_estimate} {participle}, {ratio}."


def _describe_open_tasks(evaluation: EstimatorEvaluation) -> str:
    """State the total ratio adjusted for open tasks, if there is one."""
    if evaluation.ratio_with_open is None:
        return ""
    started_tasks = counted(evaluation.ratio_with_open.started, "open task")
    return (
        f"Tasks that overrun stay open longest. Allowing for {started_tasks} with time booked, "
        f"the ratio is {number(evaluation.total_ratio.value)}."
    )


def _describe_significance(evaluation: EstimatorEvaluation) -> str:
    """Return a caveat if the ratio differs from 1 but its confidence interval includes 1."""
    ratio = evaluation.within_group_ratio
    return "That could be chance." if 1 in ratio and not math.isclose(ratio.value, 1) else ""


def _describe_interval(ratio: Interval, *, is_rough: bool) -> str:
    """State and explain the confidence interval of `ratio`, or return "" if it is not finite."""
    if not math.isfinite(ratio.low + ratio.high):
        return ""
    limits = f"{number(ratio.low)} to {number(ratio.high)}"
    if is_rough:
        return (
            f"A rough range for it is {limits}; a few extreme rows decide that, so it may be off."
        )
    return f"Its 95% interval, the values that the data do not rule out, is {limits}."


def _describe_groups(projects: Projects) -> str:
    """Return a phrase such as "these 3 groups (Team)". The blank label is not counted."""
    if projects.groups is None:
        return "these groups"
    group_count = len(set(projects.groups.unique()) - {BLANK_LABEL})
    return f"these {group_count:,} groups ({get_column_caption(projects.groups.name, projects)})"


def _describe_population(result: Aims | Scores, projects: Projects) -> str:
    """Describe the population to which the intervals and verdicts of `result` generalise."""
    if result.projects < result.rows:
        project_count = counted(result.projects, "project")
        return f"The rows are repeats of {project_count}, and each of those counts once."
    if result.about == "similar work" or projects.groups is None:
        return "Intervals are about more work like this, and take the rows as independent."
    groups = _describe_groups(projects)
    if result.about == "these groups":
        return f"Intervals are about more work by {groups}, which cannot speak for others."
    return f"Intervals are about other groups like {groups}, and allow for how groups differ."


def _describe_uncertainty(evaluation: EstimatorEvaluation) -> str:
    """State the interval for the observed groups, and that for new groups if it differs.

    A manager needs the first, and a researcher the second.
    """
    within_group_ratio = evaluation.within_group_ratio
    interval_text = _describe_interval(
        within_group_ratio, is_rough="total_ratio" in evaluation.aims.rough
    )
    if within_group_ratio is evaluation.total_ratio:
        return join_sentences(
            interval_text, _describe_population(evaluation.aims, evaluation.projects)
        )
    new_group_ratio = evaluation.total_ratio
    limits = f"{number(new_group_ratio.low)} to {number(new_group_ratio.high)}"
    return join_sentences(
        interval_text,
        f"That is for more work by {_describe_groups(evaluation.projects)}.",
        f"For others like them, it is {limits}.",
    )


def _build_reply(evaluation: EstimatorEvaluation) -> Reply:
    """Describe the total ratio, its uncertainty, and the multiplier to budget with."""
    ratio = evaluation.total_ratio
    if not 0 < ratio.value < math.inf:
        return Reply(f"Cannot tell: the {evaluation.kind}s add up to zero or less.")
    gap = _describe_gap(ratio.value, _PAST_PARTICIPLES[evaluation.kind])
    if evaluation.ratio_with_open:
        outcome = f"The work takes {gap}, allowing for open tasks."
    else:
        outcome = f"The work took {gap}."
    totals = join_sentences(_describe_finished_tasks(evaluation), _describe_open_tasks(evaluation))
    if evaluation.aims.projects < MIN_PROJECTS_FOR_VERDICT:
        return Reply(f"{outcome} Too few rows to tell whether that will last.", totals)
    return Reply(
        join_sentences(
            outcome, _describe_significance(evaluation), _describe_budget_ratio(evaluation)
        ),
        join_sentences(totals, _describe_uncertainty(evaluation)),
    )


def answer_total_ratio(analysis: Analysis) -> Answer:
    """Answer how far the total actual is from the total estimate, or the total prediction."""
    if analysis.evaluations:
        return answer_for_each_estimator(analysis, "How far off were the estimates?", _build_reply)
    reply = _build_reply(analysis.featured_evaluations[0])
    bias_note = (
        "The model predicts typical effort, and typical efforts tend to add up to too little."
    )
    return build_answer(
        "How far off is that in total?", reply.headline, join_sentences(reply.details, bias_note)
    )


def _draw_labelled_line(ax: Axes, x: float, height: float, text: str, **style: Any) -> None:
    """Draw a vertical line at `x`, up to the axes fraction `height`, labelled with `text`.

    The label is on the right of the line, unless the line is near the right edge.
    """
    left, right = ax.get_xlim()
    x = np.clip(x, left, right)
    side = -1 if x > np.sqrt(left * right) * (right / left) ** 0.24 else 1
    ax.axvline(x, ymax=height, linewidth=1.4, **style)
    ax.annotate(
        text,
        (x, height),
        xycoords=ax.get_xaxis_transform(),
        xytext=(3 * side, 0),
        textcoords="offset points",
        ha="left" if side > 0 else "right",
        va="top",
        color=style["color"],
        size=9,
        bbox={"color": "white", "pad": 0},
    )


def plot_ratio_histogram(evaluation: EstimatorEvaluation) -> Axes:
    """Plot a histogram of actual / estimate, marking 1, the total ratio and the safe multiplier."""
    _, ax = plt.subplots(figsize=(PAGE_WIDTH, SHORT_HEIGHT))
    log_ratios = np.log(evaluation.positive_rows.ratios)
    # The log axis is symmetric about 1. Ratios beyond its limits are clipped to the outer bins.
    log_limit = max(np.log(3), np.quantile(np.abs(log_ratios), 0.97))
    log_edges = np.arange(-_BINS_PER_SIDE - 0.5, _BINS_PER_SIDE + 1) * log_limit / _BINS_PER_SIDE
    counts, _ = np.histogram(log_ratios.clip(-log_limit, log_limit), log_edges)
    bin_edges = np.exp(log_edges)
    ax.bar(
        bin_edges[:-1], counts, np.diff(bin_edges), align="edge", color=PALE_BLUE, edgecolor="white"
    )
    ax.set(xscale="log", xlim=bin_edges[[0, -1]], ylim=(0, 1.5 * counts.max()))
    ax.set(xlabel="Actual ÷ estimate", ylabel=f"{get_row_noun(evaluation.projects).capitalize()}s")
    ax.yaxis.set_major_locator(MaxNLocator(3, integer=True))

    markers: list[tuple[float, str, dict[str, str]]] = [(1, "as estimated", {"color": GREY})]
    total_ratio = evaluation.total_ratio.value
    if 0 < total_ratio < np.inf:
        markers.append((total_ratio, f"total: {number(total_ratio)}", {"color": RED}))
    safe_multiplier = get_safe_multiplier(evaluation)
    if np.isfinite(safe_multiplier):
        markers.append(
            (
                safe_multiplier,
                f"80% safe: {number(safe_multiplier)}",
                {"color": BLUE, "linestyle": "--"},
            )
        )
    for index, (x, text, style) in enumerate(sorted(markers, key=itemgetter(0))):
        _draw_labelled_line(ax, x, 1 - 0.12 * index, text, **style)
    return ax


def build_ratio_histogram(evaluation: EstimatorEvaluation) -> Figure | None:
    """Return the histogram of actual over estimate, or None if there are too few ratios."""
    if not evaluation.has_ratios:
        return None
    return Figure(
        "outcomes",
        qualify_caption(
            evaluation,
            f"To the right of 1, a {get_row_noun(evaluation.projects)} ran over.",
            "The end bars hold all that lies beyond them.",
        ),
        alt="A histogram of actual over estimate, with lines at 1, at the total ratio and at "
        "the multiplier that is 80% safe.",
        plot=partial(plot_ratio_histogram, evaluation),
    )


def build_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield the sums and the confidence interval behind the total ratio."""
    if analysis.featured_evaluations and not analysis.has_only_points:
        yield from build_detail_blocks(answer_total_ratio(analysis), "The total")
