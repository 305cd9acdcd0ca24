"""The layout of a figure for phones: one column of axes, with each legend below its axes."""

import math
import textwrap
from typing import Any

from matplotlib.legend import Legend

from mmre.rendering.figures.layout import MIN_FONT_SIZE, get_grid_axes

# In inches. Displayed 330 pixels wide, the smallest font is then 10.3 pixels.
_FIGURE_WIDTH = 4.0
_MAX_SINGLE_AXES_HEIGHT = 3.0
_MAX_STACKED_AXES_HEIGHT = 2.3
_MAX_LEGEND_LINE_LENGTH = 42


def _get_grid_position(ax: Any) -> tuple[float, float]:
    """Return the top and left offsets of the grid cell of `ax`, as fractions of the figure."""
    bounds = ax.get_subplotspec().get_position(ax.figure)
    return round(1 - bounds.y1, 3), round(bounds.x0, 3)


def _is_blank(ax: Any) -> bool:
    """Return whether `ax` is hidden, or has no axis, data, text or legend to draw."""
    return not ax.get_visible() or not (ax.axison or ax.has_data() or ax.texts or ax.get_legend())


def _copy_shared_axis_labels(ax: Any) -> None:
    """Show the tick labels and axis labels that `ax` shares with its neighbours on `ax` itself."""
    position = _get_grid_position(ax)
    shared_axes = {"x": ax.get_shared_x_axes(), "y": ax.get_shared_y_axes()}
    for axis_name, tick_option in (("x", "labelbottom"), ("y", "labelleft")):
        siblings = [
            sibling
            for sibling in shared_axes[axis_name].get_siblings(ax)
            if _get_grid_position(sibling) != position
        ]
        axis = getattr(ax, f"{axis_name}axis")
        if not siblings or not axis.get_visible() or axis.get_label_position() in ("top", "right"):
            continue
        ax.tick_params(axis=axis_name, **{tick_option: True})
        # Prefer an x label from the same column, and a y label from the same row.
        coordinate_index = 1 if axis_name == "x" else 0
        siblings.sort(
            key=lambda sibling: (
                _get_grid_position(sibling)[coordinate_index] != position[coordinate_index],
                _get_grid_position(sibling),
            )
        )
        labels = [getattr(source, f"get_{axis_name}label")() for source in [ax, *siblings]]
        axis.label.set(text=next(filter(None, labels), ""), visible=True)


def _fit_legend_to_width(legend: Legend, parent: Any, **position_options: Any) -> Legend:
    """Recreate `legend` on `parent`, a figure or axes, in as many columns as fit the figure."""
    handles = legend.legend_handles
    labels = [
        textwrap.fill(text.get_text(), _MAX_LEGEND_LINE_LENGTH) for text in legend.get_texts()
    ]
    title = textwrap.fill(legend.get_title().get_text(), _MAX_LEGEND_LINE_LENGTH)
    # These column counts give rows of about equal length.
    balanced_column_counts = {
        math.ceil(len(labels) / row_count) for row_count in range(1, len(labels) + 1)
    }
    for column_count in sorted(balanced_column_counts & {1, 2, 3, 4}, reverse=True):
        legend.remove()
        legend = parent.legend(
            handles,
            labels,
            title=title or None,
            ncols=column_count,
            fontsize=MIN_FONT_SIZE,
            columnspacing=1.2,
            **position_options,
        )
        if legend.get_window_extent().width <= 0.95 * legend.figure.bbox.width:
            break
    return legend


def _stack_axes(figure: Any) -> None:
    """Rearrange the axes of `figure` into one column. Twin axes still share a grid cell."""
    for ax in list(filter(_is_blank, figure.axes)):
        ax.remove()
    position_by_axes = {ax: _get_grid_position(ax) for ax in get_grid_axes(figure)}
    positions = sorted(set(position_by_axes.values()))
    row_count = len({top for top, _ in positions})
    if not positions:
        return
    if len(positions) > row_count:
        for ax in position_by_axes:
            _copy_shared_axis_labels(ax)

    max_height = _MAX_SINGLE_AXES_HEIGHT if len(positions) == 1 else _MAX_STACKED_AXES_HEIGHT
    figure.set_figheight(len(positions) * min(figure.get_figheight() / row_count, max_height))
    height_ratios = next(iter(position_by_axes)).get_gridspec().get_height_ratios()
    is_single_column = len(positions) == row_count == len(height_ratios)
    grid = figure.add_gridspec(
        len(positions), 1, height_ratios=height_ratios if is_single_column else None
    )
    for ax, position in position_by_axes.items():
        ax.set_subplotspec(grid[positions.index(position)])
        ax.tick_params(labelsize=MIN_FONT_SIZE)


def apply_mobile_layout(figure: Any) -> list[Legend]:
    """Resize `figure` for a phone, and stack its axes.

    Returns the legends of the axes, for `FigureLayout.fit_text` to position below them.
    """
    figure.set_figwidth(_FIGURE_WIDTH)
    # An axes cannot move out of its subfigure, so subfigures keep their arrangement.
    if not figure.subfigs:
        _stack_axes(figure)
    figure_legends = [
        _fit_legend_to_width(legend, figure, loc="outside lower center")
        for legend in list(figure.legends)
    ]
    axes_legends = [
        _fit_legend_to_width(ax.get_legend(), ax, loc="upper center", borderaxespad=0.2)
        for ax in get_grid_axes(figure)
        if ax.get_legend() and ax.get_legend().get_visible() and ax.get_legend().get_texts()
    ]
    legend_pixels = sum(
        legend.get_window_extent().height for legend in figure_legends + axes_legends
    )
    figure.set_figheight(round(figure.get_figheight() + legend_pixels / figure.dpi, 1))
    return axes_legends
