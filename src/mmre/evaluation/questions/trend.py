"""Have the estimates, or the effort for work of one size, changed over time?"""

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
lazy import matplotlib.pyplot as plt
lazy from matplotlib.axes import Axes
lazy from matplotlib.dates import AutoDateLocator

from mmre.evaluation.analysis import Analysis
from mmre.evaluation.answers import (
    Answer,
    Reply,
    answer_for_each_estimator,
    build_detail_blocks,
    qualify_caption,
    qualify_name,
)
from mmre.evaluation.estimator import EstimatorEvaluation
from mmre.findings.wording import (
    get_row_noun,
    join_sentences,
    number,
    percent,
)
from mmre.rendering import Blocks, Figure, TableLimits
from mmre.statistics import TimeTrend
lazy from mmre.rendering import BLUE, GREY, PAGE_WIDTH, RED, add_figure_legend, draw_reference_lines

_BIAS_SENTENCES = {
    "rises": "Work now takes longer for its estimate than it did.",
    "falls": "Work now takes less for its estimate than it did.",
    "undecided": "",
}
_VERDICT_LABELS = {
    "rises": "a rise",
    "falls": "a fall",
    "undecided": "no clear change",
}


def _describe_verdict(trend: TimeTrend) -> str:
    """Describe the change in the typical error, and any change in bias.

    Only the error decides "better" or "worse". A change in bias alone is neither.
    """
    earlier, later = (number(math.exp(marl), ",.2f") for marl in trend.marl)
    error_change = f"from a factor of {earlier} to {later}"
    if trend.error == "falls":
        return join_sentences(
            f"Yes. The typical miss has fallen, {error_change}.", _BIAS_SENTENCES[trend.bias]
        )
    if trend.error == "rises":
        verdict = f"No, it is getting worse. The typical miss has risen, {error_change}."
        return join_sentences(verdict, _BIAS_SENTENCES[trend.bias])
    error_note = f"The typical miss went {error_change}, which could be chance."
    if trend.bias == "undecided":
        return f"No clear change. {error_note}"
    return f"It has changed. {_BIAS_SENTENCES[trend.bias]} {error_note}"


def _build_reply(evaluation: EstimatorEvaluation) -> Reply:
    """Describe the trend in an estimate's errors, or in effort for a given size for a model."""
    trend = evaluation.trend
    if trend is None:
        return Reply("Cannot tell: too few rows have a date.")
    if math.isnan(trend.bias_change.value):
        return Reply("Too few rows, or too few dates, to tell whether anything has changed.")
    row_noun = get_row_noun(evaluation.projects)
    method_note = f"The figures compare the earlier half of the {row_noun}s with the later."
    if (trend.bias, trend.error) != ("undecided", "undecided"):
        method_note += " A change may be steady, or one jump such as a new project or team."
    earlier, later = trend.typical_ratio
    if evaluation.kind == "estimate":
        ratio_change = f"from {number(earlier)} to {number(later)}"
        bias_note = f"The typical ratio of actual to estimate went {ratio_change}."
        factor_definition = (
            "A miss by a factor of 2 is an actual of twice the estimate, or half of it."
        )
        censoring_note = ""
        if evaluation.has_censoring_bias and "falls" in (trend.error, trend.bias):
            censoring_note = "But overruns that are still open are not counted."
        return Reply(
            join_sentences(_describe_verdict(trend), censoring_note),
            join_sentences(method_note, factor_definition, bias_note),
        )
    change = later / earlier if trend.bias == "undecided" else trend.bias_change.value
    direction = "more" if change > 1 else "less"
    percent_change = percent(abs(change - 1))
    effort_change = f"work of the same size took {percent_change} {direction} effort later"
    verdict = {
        "falls": f"Yes: {effort_change}.",
        "rises": f"No, it is getting worse: {effort_change}.",
        "undecided": f"No clear change: {effort_change}, which could be chance.",
    }[trend.bias]
    return Reply(verdict, method_note)


def answer_trend(analysis: Analysis) -> Answer | None:
    """Answer whether the results are improving, or return None without dates or an estimator."""
    if analysis.projects.dates is None or not analysis.featured_evaluations:
        return None
    return answer_for_each_estimator(analysis, "Is it getting better?", _build_reply)


def _draw_half_levels(ax: Axes, dates: pd.Series, levels: Any) -> None:
    """Draw the two `levels` that the verdict compares, over the earlier and the later `dates`."""
    median_date = dates.median()
    starts = [dates.iloc[0], median_date]
    ends = [median_date, dates.iloc[-1]]
    ax.hlines(levels, starts, ends, color=RED, linestyle="--", label="Each half")


def plot_trend(trend: TimeTrend, *, show_errors: bool) -> Any:
    """Plot the ratio by period and, with `show_errors`, the typical error. Return the axes."""
    panel_count = 2 if show_errors else 1
    _, grid = plt.subplots(1, panel_count, figsize=(PAGE_WIDTH, 2.9), squeeze=False)
    panels = grid[0]
    periods = trend.periods
    bias_ax = panels[-1]
    bias_ax.plot(periods["date"], periods["typical_ratio"], "o-", color=BLUE, label="Each period")
    bias_ax.plot(periods["date"], periods["total_ratio"], ":", color=GREY, label="Total ratio")
    _draw_half_levels(bias_ax, periods["date"], trend.typical_ratio)
    draw_reference_lines(bias_ax, y=1)
    denominator = "estimate" if show_errors else "prediction"
    bias_ax.set(
        title=f"Typical ratio: {_VERDICT_LABELS[trend.bias]}", ylabel=f"Actual ÷ {denominator}"
    )
    if show_errors:
        error_ax = panels[0]
        error_ax.plot(periods["date"], np.exp(periods["marl"]), "o-", color=BLUE)
        _draw_half_levels(error_ax, periods["date"], np.exp(trend.marl))
        error_ax.set(
            title=f"Typical miss: {_VERDICT_LABELS[trend.error]}", ylabel="Factor (1 is exact)"
        )
        draw_reference_lines(error_ax, y=1)
    for ax in panels:
        ax.xaxis.set_major_locator(AutoDateLocator(minticks=2, maxticks=5))
    add_figure_legend(bias_ax)
    return panels


def build_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield the details of the trend, and a figure for each estimator with several periods."""
    if answer := answer_trend(analysis):
        yield from build_detail_blocks(answer, "Over time")
    for evaluation in analysis.featured_evaluations:
        if evaluation.trend is not None and len(evaluation.trend.periods) >= 2:
            yield Figure(
                qualify_name(evaluation, "over time"),
                qualify_caption(
                    evaluation,
                    "Each period has about as many rows. Above a ratio of 1, work ran over.",
                ),
                alt="Lines against the date, with the levels of the earlier and the later half "
                "dashed.",
                plot=partial(
                    plot_trend, evaluation.trend, show_errors=evaluation.kind == "estimate"
                ),
            )
