"""Tick labels in plain notation, such as 0.5 and 10,000, at positions where they do not overlap."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axis import Axis, YAxis
from matplotlib.figure import Figure

_MAX_TICK_COUNT = 9
# These three are in units of the font size.
_DIGIT_WIDTH = 0.64
_MIN_HORIZONTAL_GAP = 1.0
_MIN_VERTICAL_GAP = 2.0


def _format_plain_tick(value: float, _position: Any = None) -> str:
    """Format `value` with thousands separators and a typographic minus sign."""
    return f"{value:z,.12g}".replace("-", "−")


def set_plain_tick_formatters(figure: Figure) -> list[Axis]:
    """Replace the default tick formatters in `figure`, and remove minor ticks from log scales.

    Returns each axis whose ticks are located automatically, for `choose_tick_locator`.
    """
    auto_tick_axes: list[Axis] = []
    insets: list[Any] = [inset for ax in figure.axes for inset in ax.child_axes]
    for axis in (axis for ax in figure.axes + insets for axis in (ax.xaxis, ax.yaxis)):
        locator = axis.get_major_locator()
        formatter = axis.get_major_formatter()
        if isinstance(formatter, ticker.ScalarFormatter | ticker.LogFormatter):
            axis.set_major_formatter(_format_plain_tick)
        elif isinstance(formatter, dates.AutoDateFormatter):
            axis.set_major_formatter(dates.ConciseDateFormatter(locator))
        if isinstance(axis.get_minor_locator(), ticker.LogLocator | ticker.SymmetricalLogLocator):
            axis.set_minor_locator(ticker.NullLocator())
        if isinstance(locator, ticker.AutoLocator | ticker.LogLocator):
            auto_tick_axes.append(axis)
    return auto_tick_axes


def _iter_candidate_locators(axis: Axis) -> Iterator[ticker.Locator]:
    """Yield tick locators for `axis` in order of decreasing density."""
    low, high = sorted(axis.get_view_interval())
    if axis.get_scale() == "log" and high / low > 2.5:
        for multiples in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3)):
            yield ticker.LogLocator(subs=multiples, numticks=1000)
        for max_tick_count in range(_MAX_TICK_COUNT + 2, 1, -1):
            yield ticker.LogLocator(numticks=max_tick_count)
    for max_interval_count in range(_MAX_TICK_COUNT - 1, 0, -1):
        yield ticker.MaxNLocator(max_interval_count, steps=[1, 2, 5, 10])


def is_within_view_limits(axis: Axis, values: Any) -> Any:
    """Return a boolean mask of the `values` that lie within the view limits of `axis`."""
    low, high = sorted(axis.get_view_interval())
    return (np.asarray(values) >= low) & (np.asarray(values) <= high)


def _can_fit_ticks(axis: Any, tick_values: Any) -> bool:
    """Return whether 2 to `_MAX_TICK_COUNT` of `tick_values` are in view, with no label overlap."""
    tick_values = np.asarray(tick_values)[is_within_view_limits(axis, tick_values)]
    if not 2 <= len(tick_values) <= _MAX_TICK_COUNT:
        return False
    transform = axis.get_transform()
    span = np.ptp(transform.transform(axis.get_view_interval()))
    font_pixels = axis.get_major_ticks(1)[0].label1.get_size() * axis.figure.dpi / 72
    relative_gaps = np.abs(np.diff(transform.transform(tick_values))) / span
    if isinstance(axis, YAxis):
        gap_pixels = relative_gaps * axis.axes.bbox.height
        return bool(np.all(gap_pixels >= _MIN_VERTICAL_GAP * font_pixels))
    label_lengths = np.array([len(axis.get_major_formatter()(value)) for value in tick_values])
    label_widths = _DIGIT_WIDTH * label_lengths
    required_gaps = (label_widths[1:] + label_widths[:-1]) / 2 + _MIN_HORIZONTAL_GAP
    return bool(np.all(relative_gaps * axis.axes.bbox.width >= required_gaps * font_pixels))


def choose_tick_locator(axis: Axis) -> None:
    """Set the densest locator of round numbers whose labels fit along `axis`."""
    for locator in _iter_candidate_locators(axis):
        axis.set_major_locator(locator)
        if _can_fit_ticks(axis, locator()):
            return


def adjust_tick_density(axis: Axis) -> bool:
    """Choose a new locator if the ticks of `axis` no longer fit. Return whether they changed."""
    previous_ticks = axis.get_majorticklocs()
    if not _can_fit_ticks(axis, previous_ticks):
        choose_tick_locator(axis)
    return not np.array_equal(previous_ticks, axis.get_majorticklocs())
