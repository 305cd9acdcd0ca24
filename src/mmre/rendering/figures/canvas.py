"""The colours, sizes and drawing functions that all figures share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from mmre.findings.wording import replace_control_characters

COLOUR_PALETTE = sns.color_palette("colorblind").as_hex()
BLUE, _, GREEN, RED, *_ = COLOUR_PALETTE
GREY = "#555555"
LINE_STYLES = ("-", "--", "-.", ":")
CENTRAL_TENDENCY_STYLES: Mapping[str, dict[str, Any]] = {
    "mode": {"color": RED, "linestyle": "-"},
    "median": {"color": BLUE, "linestyle": "--"},
    "mean": {"color": GREEN, "linestyle": "-."},
}
# Above this many points, a scatter plot is drawn as a density or is rasterized.
MAX_SCATTER_POINTS = 1500

# Figure sizes are in inches. A short figure shares a phone's screen with text.
PAGE_WIDTH = 7.2
SHORT_HEIGHT = 2.2
PALE_BLUE = "#8fbfdf"
MATPLOTLIB_STYLE = "mmre.rendering.figures.book"


def format_plot_label(text: Any, max_length: int = 40) -> str:
    """Return `text` without control characters, truncated to `max_length` characters.

    A leading underscore gets a zero-width space before it, or a legend would omit the label.
    """
    label = replace_control_characters(text)
    label = label if len(label) <= max_length else label[: max_length - 1] + "…"
    return "\u200b" + label if label.startswith("_") else label


def draw_scatter_or_density(ax: Axes, x: Any, y: Any, **style: Any) -> None:
    """Draw a scatter plot, or a 2D histogram if there are over `MAX_SCATTER_POINTS` points.

    Parameters
    ----------
    ax
        Set its scales first: the histogram's bins are uniform on those scales.
    x, y
        The coordinates, each of shape (n,).
    **style
        Keyword arguments for `Axes.scatter`. The histogram ignores them.
    """
    if len(x) <= MAX_SCATTER_POINTS:
        marker_size = 26 if len(x) < 200 else 10
        ax.scatter(x, y, **{"s": marker_size, "alpha": 0.7, "linewidths": 0, "color": BLUE} | style)
        return
    x_transform = ax.xaxis.get_transform()
    y_transform = ax.yaxis.get_transform()
    counts, scaled_x_edges, scaled_y_edges = np.histogram2d(
        x_transform.transform(np.asarray(x)), y_transform.transform(np.asarray(y)), bins=(71, 47)
    )
    x_edges = x_transform.inverted().transform(scaled_x_edges)
    y_edges = y_transform.inverted().transform(scaled_y_edges)
    colour_map = sns.blend_palette(["#d3e6f4", "#3b8fc4"], as_cmap=True)
    mesh = ax.pcolormesh(
        x_edges,
        y_edges,
        np.ma.masked_equal(counts.T, 0),
        norm=LogNorm(),
        cmap=colour_map,
        rasterized=True,
    )
    ax.figure.colorbar(mesh, ax=ax, label="Rows", format="{x:,.0f}").minorticks_off()


def draw_reference_lines(ax: Axes, *, x: float | None = None, y: float | None = None) -> None:
    """Draw a thin grey vertical line at `x` and a horizontal one at `y`, where given."""
    style: Any = {"color": GREY, "linewidth": 0.8, "zorder": 1}
    if x is not None:
        ax.axvline(x, **style)
    if y is not None:
        ax.axhline(y, **style)


def add_figure_legend(ax: Axes, column_count: int = 4) -> None:
    """Add one legend below the figure of `ax`, with the distinct labels of all its axes."""
    figure: Any = ax.figure
    handle_by_label: dict[str, Any] = {}
    for panel in figure.axes:
        handles, labels = panel.get_legend_handles_labels()
        handle_by_label |= dict(zip(labels, handles, strict=True))
    figure.legend(
        handle_by_label.values(), handle_by_label, loc="outside lower center", ncols=column_count
    )
