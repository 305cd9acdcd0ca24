"""Where is the overrun: in which sizes, rows and groups?"""

import math
import textwrap
from functools import partial

import numpy as np
import pandas as pd
lazy import matplotlib.pyplot as plt
lazy from matplotlib.axes import Axes

from mmre.evaluation.analysis import Analysis
from mmre.evaluation.answers import format_span, qualify_caption, qualify_name
from mmre.evaluation.estimator import EstimatorEvaluation
from mmre.findings.wording import (
    amount,
    get_column_caption,
    get_row_noun,
    interval,
    number,
    percent,
    with_unit,
)
from mmre.rendering import Blocks, Figure, Heading, Paragraph, Table, TableLimits
from mmre.statistics import MIN_ROWS_FOR_RATIO_INTERVAL, Interval
lazy from mmre.rendering import GREY, PAGE_WIDTH, RED, draw_reference_lines, format_plot_label

RATIO_LABEL = "Total ratio"
_RATIO_STYLES = {RATIO_LABEL: ",.2f", "Ran over": ".0%"}
_TERMINAL_COLUMNS = ["Rows", RATIO_LABEL, "Ran over"]
_MAX_OVERRUNS = 10
_MAX_PLOTTED_GROUPS = 15


def _get_ratio(row: pd.Series) -> Interval:
    """Return the total ratio and its confidence interval from a `row` of a breakdown."""
    return Interval(row["total_ratio"], row["low"], row["high"])


def _format_ratio(ratio: Interval) -> str:
    return interval(ratio, ",.2f")


def select_worst_rows(table: pd.DataFrame, max_rows: int) -> pd.DataFrame:
    """Return at most `max_rows` rows of the breakdown `table`, in their original order.

    Each row is ranked by the best of its ranks on three criteria: the total ratio, the ratio's
    lower confidence limit, and actual minus estimate.
    """
    criteria = [table["total_ratio"], table["low"], table["actual"] - table["estimate"]]
    ranks = [
        criterion.rank(ascending=False, method="first", na_option="bottom")
        for criterion in criteria
    ]
    overall_rank = pd.concat(ranks, axis="columns").min(axis="columns").rank(method="first")
    return table[overall_rank <= max_rows]


def _describe_truncation(displayed_rows: pd.DataFrame, table: pd.DataFrame) -> str:
    """Return a note if `displayed_rows` omits any rows of `table`, and otherwise ""."""
    if len(displayed_rows) == len(table):
        return ""
    return (
        f"These are the worst {len(displayed_rows)} of {len(table):,}, "
        "by ratio or by effort overrun."
    )


def describe_breakdown(evaluation: EstimatorEvaluation, column: str) -> str:
    """Describe the highest and lowest total ratios by `column`, among those with an interval."""
    table = evaluation.breakdowns[column]

    def format_label(label: object) -> str:
        """Prefix a numeric `label` with the column's caption, or it would read as a result."""
        if str(label).isdigit():
            return f"{get_column_caption(column, evaluation.projects)} {label}"
        return str(label)

    if len(table) < 2:
        return "There are not two values to compare."
    rows_with_interval = table.dropna(subset="low")
    if len(rows_with_interval) < 2:
        return f"Too few rows to compare them: each needs {MIN_ROWS_FOR_RATIO_INTERVAL}."
    qualifier = f" among those with {MIN_ROWS_FOR_RATIO_INTERVAL} rows or more"
    if len(rows_with_interval) == len(table):
        qualifier = ""
    highest = _get_ratio(rows_with_interval.iloc[0])
    lowest = _get_ratio(rows_with_interval.iloc[-1])
    if math.isclose(highest.value, lowest.value):
        return f"The total ratio{qualifier} is {number(highest.value)} for each."
    highest_label = format_label(rows_with_interval.index[0])
    lowest_label = format_label(rows_with_interval.index[-1])
    extremes = (
        f"The highest total ratio{qualifier} is {_format_ratio(highest)}, for {highest_label}. "
        f"The lowest is {_format_ratio(lowest)}, for {lowest_label}."
    )
    if highest.low <= lowest.high:
        return f"{extremes} Their intervals overlap, so do not read much into the order."
    if len(rows_with_interval) > 2:
        return (
            f"{extremes} The ends of a list of {len(rows_with_interval):,} "
            "owe part of their place to chance."
        )
    return extremes


def _describe_size_bins(evaluation: EstimatorEvaluation) -> str:
    """Describe the total ratio in the bins of the smallest and the largest estimates."""
    if evaluation.by_estimate is None:
        return ""
    first_bin = evaluation.by_estimate.iloc[0]
    last_bin = evaluation.by_estimate.iloc[-1]
    unit = evaluation.projects.unit
    small_ratio = _format_ratio(_get_ratio(first_bin))
    large_ratio = _format_ratio(_get_ratio(last_bin))
    return (
        f"The total ratio is {small_ratio} for {evaluation.kind}s of up to "
        f"{amount(first_bin['largest'], unit)}, and {large_ratio} for those of "
        f"{amount(last_bin['smallest'], unit)} or more."
    )


def _describe_overruns(evaluation: EstimatorEvaluation, max_rows: int) -> str:
    """Describe the sum of the `max_rows` largest overruns, and their share of all overruns."""
    overruns = evaluation.overruns.head(max_rows)
    has_repeats = evaluation.aims.projects < evaluation.aims.rows
    row_noun = "row" if has_repeats else get_row_noun(evaluation.projects)
    if overruns.empty:
        return f"No {row_noun} ran over."
    total_overrun = amount(overruns["overrun"].sum(), evaluation.projects.unit)
    share = percent(overruns["share"].sum())
    subject = f"{len(overruns)} {row_noun}s" if len(overruns) > 1 else row_noun
    return f"The worst {subject} ran over by {total_overrun}, which is {share} of all the overruns."


def _describe_influential_row(evaluation: EstimatorEvaluation) -> str:
    """Describe the finished tasks' total ratio without its most influential row."""
    influence = evaluation.influential_rows
    if influence is None or evaluation.positive_rows is not evaluation.rows:
        return ""
    ratio = number(evaluation.aims.total_ratio.value)
    leave_one_out_ratio = number(influence.leave_one_out_total_ratio)
    if leave_one_out_ratio == ratio:
        return "No single row moves the total ratio much."
    row_name = evaluation.get_row_name(influence.influential_row_index)
    return (
        f"Without {row_name}, the finished work's total ratio "
        f"would be {leave_one_out_ratio}, not {ratio}."
    )


def _build_ratio_frame(
    breakdown: pd.DataFrame, evaluation: EstimatorEvaluation, labels: pd.Index
) -> pd.DataFrame:
    """Return the display columns of `breakdown`, indexed by `labels`."""
    columns = {
        "Rows": breakdown["rows"].tolist(),
        RATIO_LABEL: [_get_ratio(row) for _, row in breakdown.iterrows()],
        with_unit(evaluation.kind.capitalize(), evaluation.projects): breakdown[
            "estimate"
        ].tolist(),
        with_unit("Actual", evaluation.projects): breakdown["actual"].tolist(),
        "Ran over": breakdown["above"].tolist(),
    }
    return pd.DataFrame(columns, labels)


def _build_breakdown_table(evaluation: EstimatorEvaluation, column: str, max_rows: int) -> Table:
    """Return the breakdown by `column`, highest ratio first, with at most `max_rows` rows."""
    breakdown = evaluation.breakdowns[column]
    displayed_rows = select_worst_rows(breakdown, max_rows)
    label = get_column_caption(column, evaluation.projects)
    truncation_note = _describe_truncation(displayed_rows, breakdown)
    return Table(
        qualify_name(evaluation, f"by {column}"),
        qualify_caption(
            evaluation, f"By {label}, the highest ratio first, with 95% intervals.", truncation_note
        ),
        _build_ratio_frame(
            displayed_rows, evaluation, pd.Index(displayed_rows.index.tolist(), name=label)
        ),
        _RATIO_STYLES,
        terminal_columns=_TERMINAL_COLUMNS,
    )


def _build_size_bin_table(evaluation: EstimatorEvaluation) -> Table | None:
    """Return the table of total ratios by bin of the estimate, or None without bins."""
    bins = evaluation.by_estimate
    if bins is None:
        return None
    spans = map(format_span, bins["smallest"], bins["largest"], strict=False)
    labels = pd.Index(
        list(spans), name=with_unit(f"{evaluation.kind.capitalize()}s of", evaluation.projects)
    )
    return Table(
        qualify_name(evaluation, "by size of estimate"),
        qualify_caption(evaluation, f"By size of {evaluation.kind}, with 95% intervals."),
        _build_ratio_frame(bins, evaluation, labels),
        _RATIO_STYLES,
        terminal_columns=_TERMINAL_COLUMNS,
    )


def _build_overrun_table(evaluation: EstimatorEvaluation, max_rows: int) -> Table:
    """Return the table of the `max_rows` largest overruns."""
    projects = evaluation.projects
    title_caption = ""
    if projects.titles is not None:
        title_caption = get_column_caption(projects.titles.name, projects)
    headings = {
        "title": title_caption,
        "overrun": with_unit("Overrun", projects),
        "estimate": evaluation.kind.capitalize(),
        "actual": "Actual",
    }
    overruns = evaluation.overruns.head(max_rows)
    frame = overruns[[column for column in headings if column in overruns]].rename(columns=headings)
    return Table(
        qualify_name(evaluation, "largest overruns"),
        qualify_caption(evaluation, f"The {get_row_noun(projects)}s that ran furthest over."),
        frame.set_axis(
            overruns.index.astype(str).rename(get_column_caption(projects.labels.name, projects))
        ),
    )


def plot_ratios(table: pd.DataFrame) -> Axes:
    """Plot each row's `total_ratio` from `low` to `high`, in red if the interval excludes 1."""
    # Wrap long labels rather than truncate them, since they often differ only at the end.
    labels = [textwrap.fill(format_plot_label(name, 100), 26) for name in table.index]
    line_count = max(name.count("\n") + 1 for name in labels)
    _, ax = plt.subplots(figsize=(PAGE_WIDTH, 1 + 0.2 * line_count * max(len(table), 4)))
    y_positions = np.arange(len(table))
    excludes_one = (table["low"] > 1) | (table["high"] < 1)
    draw_reference_lines(ax, x=1)
    ax.set(xscale="log", xlabel="Total actual ÷ total estimate", ylim=(len(table) - 0.4, -0.6))
    ax.hlines(
        y_positions, table["low"], table["high"], color=np.where(excludes_one, RED, GREY).tolist()
    )
    face_colors = np.where(excludes_one, RED, "white").tolist()
    edge_colors = np.where(excludes_one, RED, GREY).tolist()
    ax.scatter(
        table["total_ratio"], y_positions, s=24, c=face_colors, edgecolors=edge_colors, zorder=3
    )
    # Limit the x range, so that one very wide interval does not compress the others.
    min_ratio = min(1, table["total_ratio"].min())
    max_ratio = max(1, table["total_ratio"].max())
    left, right = ax.get_xlim()
    ax.set_xlim(max(left, min_ratio / 3), min(right, max_ratio * 3))
    ax.set_yticks(y_positions, labels)
    return ax


def _build_ratio_figure(evaluation: EstimatorEvaluation, column: str) -> Figure | None:
    """Return the figure of total ratios by `column`, or None if it has under two values."""
    breakdown = evaluation.breakdowns[column]
    plotted_rows = select_worst_rows(breakdown, _MAX_PLOTTED_GROUPS)
    if len(plotted_rows) < 2:
        return None
    column_caption = get_column_caption(column, evaluation.projects)
    return Figure(
        qualify_name(evaluation, f"ratios by {column}"),
        qualify_caption(
            evaluation,
            f"By {column_caption}. Each line shows how far the ratio may be off.",
            "A filled dot is over or under the estimates by more than chance.",
            _describe_truncation(plotted_rows, breakdown),
        ),
        alt="A dot for each total ratio, with a line for its interval, the highest at the top.",
        plot=partial(plot_ratios, plotted_rows),
    )


def build_breakdown_summary(evaluation: EstimatorEvaluation, column: str) -> Blocks:
    """Yield the heading of the breakdown by `column`, and its highest and lowest ratios."""
    yield Heading(f"How does it differ by {get_column_caption(column, evaluation.projects)}?")
    yield Paragraph(qualify_caption(evaluation, describe_breakdown(evaluation, column)))


def build_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield the total ratio by size, the largest overruns, and the total ratio by group."""
    if analysis.featured_evaluations:
        yield Heading("Where is the overrun?")
    for evaluation in analysis.featured_evaluations:
        if evaluation.by_estimate is not None:
            yield Paragraph(qualify_caption(evaluation, _describe_size_bins(evaluation)))
        yield _build_size_bin_table(evaluation)
        overruns = _describe_overruns(evaluation, _MAX_OVERRUNS)
        yield Paragraph(
            qualify_caption(evaluation, overruns, _describe_influential_row(evaluation))
        )
        yield _build_overrun_table(evaluation, _MAX_OVERRUNS)
    for evaluation in analysis.featured_evaluations:
        for column in evaluation.breakdowns:
            yield from build_breakdown_summary(evaluation, column)
            yield _build_ratio_figure(evaluation, column)
            yield _build_breakdown_table(evaluation, column, limits.max_groups)
