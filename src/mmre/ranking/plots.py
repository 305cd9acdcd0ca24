"""Figures of a ranking: the mean ranks, and the scores on each data set."""

import math
from itertools import pairwise

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mmre.findings.wording import number
from mmre.ranking.ranks import Ranking
from mmre.rendering import (
    BLUE,
    GREY,
    PAGE_WIDTH,
    FigureLayout,
    apply_figure_style,
    format_plot_label,
    serialize_figure,
)
from mmre.statistics import MEASURES

_ROW_HEIGHT_INCHES = 0.2
# The rows of one column of panels. Further data sets continue in another figure.
_MAX_ROWS_PER_FIGURE = 40
_MAX_LABEL_LENGTH = 120


def _set_model_labels(ax: Axes, ranking: Ranking) -> None:
    """Label the y axis with the model names, with the best model at the top."""
    labels = [format_plot_label(model, _MAX_LABEL_LENGTH) for model in ranking.models]
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def _draw_group(ax: Axes, x: float, rows: list[int]) -> None:
    """Draw joined markers at `x` for `rows`. The line is dotted where it crosses other rows."""
    ax.plot([x] * len(rows), rows, "o", color=GREY, markersize=5)
    for upper_row, lower_row in pairwise(rows):
        line_style = "-" if lower_row == upper_row + 1 else ":"
        ax.plot([x, x], [upper_row, lower_row], line_style, color=GREY, linewidth=1.2)


def plot_mean_ranks(ranking: Ranking, ax: Axes) -> Axes:
    """Plot each model's mean rank, and join the models that do not differ significantly.

    Parameters
    ----------
    ranking
        The result of `rank`. Each of its `groups` is a vertical line to the right of the ranks.
    ax
        The axes to draw on.

    Returns
    -------
    Axes
        `ax`.
    """
    model_count = len(ranking.models)
    ax.hlines(range(model_count), 1, ranking.mean_ranks, color="0.85", linewidth=0.8, zorder=1)
    ax.plot(ranking.mean_ranks, range(model_count), "o", color=BLUE)
    for row, rank in enumerate(ranking.mean_ranks):
        ax.annotate(f"{rank:.2f}", (rank, row), (6, -1), textcoords="offset points", va="center")

    rank_range = model_count - 1
    # One x position for each group, followed by the right limit of the axis.
    x_positions = model_count + rank_range * (0.24 + 0.06 * np.arange(len(ranking.groups) + 1))
    for x, group in zip(x_positions[:-1], ranking.groups, strict=True):
        _draw_group(ax, x, [ranking.models.index(model) for model in group])
    ax.set_title("Not told apart", loc="right", color=GREY)
    ax.set_xticks(range(1, model_count + 1, math.ceil(model_count / 8)))
    ax.set_xlim(1 - 0.05 * rank_range, x_positions[-1])
    ax.spines["bottom"].set_bounds(1, model_count)
    ax.set_xlabel(f"Mean rank by {MEASURES[ranking.measure].label} (1 is best)")
    _set_model_labels(ax, ranking)
    return ax


def _needs_log_scale(ranking: Ranking) -> bool:
    """Return whether any data set's errors span over a factor of 10. All panels share the scale."""
    values = ranking.scores[["low", "value", "high"]]
    if MEASURES[ranking.measure].higher_is_better or (values <= 0).any(axis=None):
        return False
    minima = values.min(axis=1).groupby(level="dataset").min()
    maxima = values.max(axis=1).groupby(level="dataset").max()
    return bool((maxima > 10 * minima).any())


def _plot_dataset_scores(ranking: Ranking, dataset: object, ax: Axes) -> None:
    """Plot each model's score on `dataset` with its confidence interval, dashed if `rough`."""
    scores = ranking.scores.xs(dataset).reindex(ranking.models)
    rows = np.arange(len(scores))
    line_styles = ["--" if is_rough else "-" for is_rough in scores["rough"].eq(True)]
    intervals = zip(rows, scores["low"], scores["high"], line_styles, strict=True)
    for row, low, high, line_style in intervals:
        ax.plot([low, high], [row, row], line_style, color=BLUE, linewidth=1.2)
    ax.plot(scores["value"], rows, "o", color=BLUE, markersize=4)
    transform = ax.get_yaxis_transform()
    for row in rows[scores["value"].notna()]:
        value_text = number(scores["value"].iloc[row])
        ax.text(1.02, row, value_text, transform=transform, va="center", color=BLUE, size=9)
    for row in rows[scores["value"].isna()]:
        reason = "no predictions" if np.isnan(scores["projects"].iloc[row]) else "undefined"
        ax.text(0.04, row, reason, transform=transform, va="center", color=GREY, size=9)
    axis_label = MEASURES[ranking.measure].label
    if _needs_log_scale(ranking) and scores["value"].notna().any():
        ax.set_xscale("log")
        axis_label += " (log scale)"
    ax.set_xlabel(axis_label)
    ax.set_title(format_plot_label(dataset, _MAX_LABEL_LENGTH))
    _set_model_labels(ax, ranking)


def _choose_panel_column_count(ranking: Ranking) -> int:
    """Return 2 columns of panels, or 1 if a model name is too long to leave room for 2."""
    max_name_length = max(len(str(model)) for model in ranking.models)
    return 2 if max_name_length <= 18 else 1


def _build_scores_figure(ranking: Ranking, datasets: list[object]) -> Figure:
    """Return a figure with one panel of scores for each of `datasets`."""
    column_count = min(_choose_panel_column_count(ranking), len(datasets))
    row_count = math.ceil(len(datasets) / column_count)
    height = row_count * (_ROW_HEIGHT_INCHES * len(ranking.models) + 0.8) + 0.1
    figure = Figure(figsize=(PAGE_WIDTH, height))
    for index, dataset in enumerate(datasets):
        ax = figure.add_subplot(row_count, column_count, index + 1)
        _plot_dataset_scores(ranking, dataset, ax)
        ax.tick_params(labelleft=index % column_count == 0)
    return figure


def _build_figures(ranking: Ranking) -> dict[str, Figure]:
    """Return the figures by name: "ranks", "scores" and, if needed, "scores-2" and so on."""
    model_count = len(ranking.models)
    ranks_figure = Figure(figsize=(PAGE_WIDTH, 1.4 * _ROW_HEIGHT_INCHES * model_count + 0.9))
    plot_mean_ranks(ranking, ranks_figure.subplots())
    figures = {"ranks": ranks_figure}
    panels_per_column = max(1, _MAX_ROWS_PER_FIGURE // (model_count + 3))
    panels_per_figure = _choose_panel_column_count(ranking) * panels_per_column
    starts = range(0, len(ranking.datasets), panels_per_figure)
    for figure_number, start in enumerate(starts, start=1):
        name = "scores" if figure_number == 1 else f"scores-{figure_number}"
        datasets = ranking.datasets[start : start + panels_per_figure]
        figures[name] = _build_scores_figure(ranking, datasets)
    return figures


def format_ranking_figure_caption(ranking: Ranking, name: str) -> str:
    """Return the caption of the figure `name`, a key of `render_ranking_figures`."""
    label = MEASURES[ranking.measure].label
    if name == "ranks":
        return f"Mean ranks by {label}. Models whose grey dots are joined cannot be told apart."
    scale = "logarithmic" if _needs_log_scale(ranking) else "linear"
    caption = f"{label} on each data set, with 95% intervals. Each panel has its own {scale} scale."
    if ranking.scores["rough"].any():
        caption += " Dashed intervals are rough."
    return caption


def render_ranking_figures(ranking: Ranking) -> dict[str, dict[str, bytes]]:
    """Return the content of each figure file, by figure name and then by "pdf" or "svg"."""
    rendered_figures = {}
    with matplotlib.style.context("default"), apply_figure_style():
        for name, figure in _build_figures(ranking).items():
            FigureLayout(figure).fit_text()
            rendered_figures[name] = {
                file_format: serialize_figure(figure, file_format) for file_format in ("pdf", "svg")
            }
    return rendered_figures
