"""Scatter plots of errors, which the estimates and the size model share."""

from functools import partial
from typing import Any

lazy import matplotlib.pyplot as plt
lazy from matplotlib.axes import Axes

from mmre.evaluation.answers import qualify_name
from mmre.evaluation.estimator import EstimatorEvaluation, RowSubset
from mmre.findings.wording import get_column_caption, with_unit
from mmre.rendering import Figure
from mmre.statistics import SizeDependence
lazy from mmre.rendering import (
    PALE_BLUE,
    RED,
    add_figure_legend,
    draw_scatter_or_density,
    format_plot_label,
)

_VERDICT_TITLES = {
    "rises": "MRE rises with the estimate",
    "falls": "MRE falls with the estimate",
    "uneven": "MRE is uneven",
    "flat": "MRE is about the same at all sizes",
    "undecided": "Too little evidence to tell",
}


def plot_actual_against_estimate(
    ax: Axes, rows: RowSubset, estimate_label: str, actual_label: str
) -> None:
    """Plot `rows` on log-log axes, with the line where actual equals estimate."""
    ax.set(xscale="log", yscale="log", xlabel=estimate_label, ylabel=actual_label)
    draw_scatter_or_density(ax, rows.estimate, rows.actual)
    endpoints = [rows.estimate.min(), rows.estimate.max()]
    ax.plot(endpoints, endpoints, color="black", linewidth=1, label="No error")


def _plot_mre_against_estimate(
    ax: Axes, rows: RowSubset, dependence: SizeDependence, estimate_label: str
) -> None:
    """Plot each row's MRE, with the bin means and the fitted curve of `dependence`."""
    errors = rows.errors
    ax.set(
        xscale="log", xlabel=estimate_label, ylabel="MRE", title=_VERDICT_TITLES[dependence.verdict]
    )
    if errors.max() > 3:
        ax.set_yscale("symlog", linthresh=1)
        ax.set_ylabel("MRE (log scale above 1)")
    draw_scatter_or_density(ax, rows.estimate, errors, color=PALE_BLUE)
    bins = dependence.to_frame()
    if len(bins) > 1:
        ax.plot(bins["estimate"], bins["mean"], "o-", color=RED, markersize=4, label="Mean MRE")
        if dependence.verdict != "uneven" and bins["fitted"].notna().all():
            ax.plot(bins["estimate"], bins["fitted"], "--", color="black", label="Fitted curve")
    ax.set_ylim(bottom=0)


def plot_errors(evaluation: EstimatorEvaluation, dependence: SizeDependence) -> Any:
    """Plot actual against estimate and MRE against estimate, and return the two axes."""
    _, panels = plt.subplots(1, 2)
    projects = evaluation.projects
    estimate_label = with_unit(evaluation.kind.capitalize(), projects)
    plot_actual_against_estimate(
        panels[0], evaluation.positive_rows, estimate_label, with_unit("Actual", projects)
    )
    _plot_mre_against_estimate(panels[1], evaluation.positive_rows, dependence, estimate_label)
    panels[0].set_title(format_plot_label(get_column_caption(evaluation.name, projects)))
    add_figure_legend(panels[0])
    return panels


def build_error_figure(evaluation: EstimatorEvaluation) -> Figure | None:
    """Return the figure of errors by size, or None if there are too few rows for a size test."""
    if evaluation.dependence is None:
        return None
    return Figure(
        qualify_name(evaluation, "errors by size"),
        "In the first panel, rows above the line ran over. The second has their relative errors, "
        "with the mean in bins of size where there are rows enough.",
        alt="Two scatter plots: actual against estimate, and MRE against estimate.",
        plot=partial(plot_errors, evaluation, evaluation.dependence),
    )
