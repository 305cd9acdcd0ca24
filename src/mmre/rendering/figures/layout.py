"""Figure layout that keeps all text legible, inside the figure and free of overlaps.

matplotlib's constrained layout positions the axes, but it never wraps a label or increases the
figure's height. `FigureLayout` does both, and alternates with it until nothing changes.
"""

import textwrap
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axis import YAxis
from matplotlib.category import StrCategoryLocator
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from mmre.rendering.figures import ticks

MIN_FONT_SIZE = 9
# In inches. If text reduces an axes below this height, the figure's height is increased.
_MIN_AXES_HEIGHT = 1.0
_LINE_HEIGHT = 0.17
# Category labels on a y axis wrap at this many characters per inch of the figure's width.
_LABEL_CHARACTERS_PER_INCH = 5.6
_MAX_LAYOUT_PASSES = 4


def get_grid_axes(figure: Figure) -> list[Any]:
    """Return the visible axes on the subplot grid of `figure`, which excludes colour bars."""
    return [ax for ax in figure.axes if ax.get_subplotspec() and ax.get_visible()]


def _wrap_lines(text: str, max_length: int, **textwrap_options: Any) -> str:
    """Wrap each line of `text` at `max_length` characters."""
    return "\n".join(
        textwrap.fill(line, max_length, **textwrap_options) for line in text.split("\n")
    )


def _has_fixed_ticks(axis: Any) -> bool:
    """Return whether the ticks of `axis` have fixed positions, as categories do."""
    return isinstance(axis.get_major_locator(), FixedLocator | StrCategoryLocator)


def _get_visible_tick_labels(axis: Any) -> list[Text]:
    """Return the non-empty major tick labels within the view limits of `axis`."""
    if not (axis.get_visible() and axis.axes.axison):
        return []
    labels = axis.get_majorticklabels()
    coordinate_index = 1 if isinstance(axis, YAxis) else 0
    positions = [label.get_position()[coordinate_index] for label in labels]
    visible_mask = ticks.is_within_view_limits(axis, positions)
    return [
        label
        for label, is_visible in zip(labels, visible_mask, strict=True)
        if is_visible and label.get_text()
    ]


def _wrap_tick_labels(axis: Any, max_length: int, **textwrap_options: Any) -> None:
    """Set a formatter that wraps the current tick labels of `axis` at `max_length` characters."""
    positions = axis.get_majorticklocs()
    labels = axis.get_major_formatter().format_ticks(positions)
    wrapped_labels = {
        position: _wrap_lines(str(label), max_length, **textwrap_options)
        for position, label in zip(positions, labels, strict=True)
    }
    axis.set_major_formatter(lambda position, _: wrapped_labels.get(position, ""))


def _has_overlapping_labels(axis: Any) -> bool:
    """Return whether two unrotated tick labels of an x axis are under 4 pixels apart."""
    labels = _get_visible_tick_labels(axis)
    if any(label.get_rotation() for label in labels):
        return False
    spans = sorted(tuple(label.get_window_extent().intervalx) for label in labels)
    return any(left[1] + 4 > right[0] for left, right in pairwise(spans))


def _resolve_x_label_overlap(ax: Any) -> bool:
    """Wrap overlapping x tick labels, or else rotate them. Return whether they overlapped."""
    if not _has_overlapping_labels(ax.xaxis):
        return False
    points_per_label = ax.bbox.width * 72 / ax.figure.dpi / len(_get_visible_tick_labels(ax.xaxis))
    original_formatter = ax.xaxis.get_major_formatter()
    _wrap_tick_labels(ax.xaxis, max(1, int(points_per_label / 6)), break_long_words=False)
    if _has_overlapping_labels(ax.xaxis):
        ax.xaxis.set_major_formatter(original_formatter)
        ax.tick_params(axis="x", labelrotation=90)
    return True


def _compute_required_height(ax: Any) -> float:
    """Return the height in inches that the category labels on the y axis of `ax` require."""
    labels = _get_visible_tick_labels(ax.yaxis) if _has_fixed_ticks(ax.yaxis) else []
    max_line_count = max((label.get_text().count("\n") + 1 for label in labels), default=0)
    return len(labels) * max_line_count * _LINE_HEIGHT


class FigureLayout:
    """Fits the text of `figure` to its size. Call `fit_text` again after each change of size."""

    def __init__(self, figure: Any) -> None:
        self._figure = figure
        self._auto_tick_axes = ticks.set_plain_tick_formatters(figure)
        self._unwrapped_strings: dict[Text, str] = {}
        self._legend_offsets: list[float] = []
        self._min_heights = {
            ax: min(_MIN_AXES_HEIGHT, self._get_axes_height(ax)) for ax in get_grid_axes(figure)
        }
        # While a figure has any layout engine, even "none", `savefig` draws it twice.
        with rc_context({"figure.constrained_layout.use": False}):
            figure.set_layout_engine(None)
        for text in figure.findobj(Text):
            text.set_size(max(text.get_size(), MIN_FONT_SIZE))

    def _get_axes_height(self, ax: Any) -> float:
        """Return the height of `ax` in inches."""
        return ax.get_position(original=True).height * self._figure.get_figheight()

    def _wrap_text(self, text: Text, max_pixels: float, dimension: str = "width") -> bool:
        """Wrap `text` until its `dimension` is at most `max_pixels`. Return whether it was over."""
        if not text.get_text() or getattr(text.get_window_extent(), dimension) <= max_pixels:
            return False
        unwrapped = self._unwrapped_strings.setdefault(text, text.get_text())
        for max_length in range(max(map(len, text.get_text().split("\n"))) - 1, 7, -1):
            text.set_text(_wrap_lines(unwrapped, max_length))
            if getattr(text.get_window_extent(), dimension) <= max_pixels:
                break
        return True

    def _wrap_titles(self) -> list[bool]:
        """Wrap every title and axis label that is too long. Return whether each one was."""
        figure = self._figure
        changes = [
            self._wrap_text(text, 0.97 * figure.bbox.width) for text in self._get_figure_titles()
        ]
        for ax in get_grid_axes(figure):
            # The only Text children that are not in `ax.texts` are the three titles.
            child_texts = [child for child in ax.get_children() if type(child) is Text]
            titles = [text for text in child_texts if text not in ax.texts]
            changes += [self._wrap_text(text, ax.bbox.width) for text in [*titles, ax.xaxis.label]]
        for ax in figure.axes:
            changes.append(self._wrap_text(ax.yaxis.label, 1.05 * ax.bbox.height, "height"))
        return changes

    def _get_figure_titles(self) -> list[Text]:
        return [text for text in self._figure.texts if not text.get_rotation()]

    def _move_legends_below_axes(self, legends: Sequence[Any]) -> bool:
        """Anchor each legend below the x ticks and label of its axes. Return whether any moved."""
        figure = self._figure
        offsets = []
        for index, legend in enumerate(legends):
            ax = legend.axes
            twins = [
                other for other in get_grid_axes(figure) if other.bbox.bounds == ax.bbox.bounds
            ]
            labels_bottom = min((twin.xaxis.get_tightbbox() or ax.bbox).y0 for twin in twins)
            heights_above = [
                other.get_window_extent().height for other in legends[:index] if other.axes in twins
            ]
            offset_pixels = max(0, ax.bbox.y0 - labels_bottom) + sum(heights_above)
            offsets.append(round(offset_pixels / figure.dpi, 2))
            transform: Any = blended_transform_factory(figure.transFigure, ax.transAxes)
            transform += ScaledTranslation(0, -offsets[-1], figure.dpi_scale_trans)
            legend.set_bbox_to_anchor((0.5, 0), transform)
        has_moved = offsets != self._legend_offsets
        self._legend_offsets = offsets
        return has_moved

    def _expand_figure_height(self) -> bool:
        """Increase the figure's height if any axes is too short. Return whether it changed."""
        extra_height = 0.0
        for ax, min_height in self._min_heights.items():
            deficit = max(min_height, _compute_required_height(ax)) - self._get_axes_height(ax)
            extra_height = max(extra_height, deficit * ax.get_subplotspec().get_gridspec().nrows)
        if extra_height < 0.05:
            return False
        self._figure.set_figheight(round(self._figure.get_figheight() + extra_height, 1))
        return True

    def _run_constrained_layout(self) -> None:
        ConstrainedLayoutEngine().execute(self._figure)
        for ax in get_grid_axes(self._figure):
            ax.apply_aspect()

    def fit_text(self, axes_legends: Sequence[Legend] = ()) -> None:
        """Lay out the figure at its current width, with each of `axes_legends` below its axes."""
        figure = self._figure
        for text, unwrapped in self._unwrapped_strings.items():
            text.set_text(unwrapped)
        for ax in get_grid_axes(figure):
            ax.set_in_layout(True)
            if _has_fixed_ticks(ax.yaxis):
                _wrap_tick_labels(ax.yaxis, int(_LABEL_CHARACTERS_PER_INCH * figure.get_figwidth()))
        for axis in self._auto_tick_axes:
            ticks.choose_tick_locator(axis)
        self._move_legends_below_axes(axes_legends)
        self._run_constrained_layout()
        for _ in range(_MAX_LAYOUT_PASSES):
            changes = [ticks.adjust_tick_density(axis) for axis in self._auto_tick_axes]
            changes += [_resolve_x_label_overlap(ax) for ax in get_grid_axes(figure)]
            changes.append(self._expand_figure_height())
            changes += self._wrap_titles()
            changes.append(self._move_legends_below_axes(axes_legends))
            if not any(changes):
                break
            self._run_constrained_layout()
        if len(figure.axes) > len(get_grid_axes(figure)):
            # A colour bar's width depends on its height, and takes one more pass to converge.
            self._run_constrained_layout()
        # The low-order bits of the positions differ between runs, and would change the file.
        for ax in figure.axes:
            ax.set_position(np.round(ax.get_position(original=True).bounds, 4))
