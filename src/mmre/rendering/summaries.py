"""Summaries of tables and figures for the baselines. They do not depend on styling."""

from collections.abc import Iterator
from dataclasses import asdict, is_dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import FixedLocator

# This many significant digits represent any double exactly.
_ROUND_TRIP_DIGITS = 17


def _serialize_value(value: Any, digit_count: int = 9) -> Any:
    """Convert `value` to a JSON type, with numbers rounded to `digit_count` significant digits."""
    if is_dataclass(value) and not isinstance(value, type):
        return {name: _serialize_value(item, digit_count) for name, item in asdict(value).items()}
    if isinstance(value, Real):
        number = float(value)
        return float(f"{number:.{digit_count}g}") if np.isfinite(number) else None
    return None if value is None else str(value)


def serialize_table_cells(table: pd.DataFrame) -> list[list[Any]]:
    """Return the rows of `table` as lists of JSON values, at full precision."""
    return [
        [
            int(cell) if isinstance(cell, Integral) else _serialize_value(cell, _ROUND_TRIP_DIGITS)
            for cell in row
        ]
        for row in table.astype(object).to_numpy()
    ]


def summarize_table(table: pd.DataFrame) -> dict[str, Any]:
    """Return the cells of `table` by row label and column label, to 9 significant digits."""

    def format_label(label: Any) -> str:
        return " / ".join(map(str, label)) if isinstance(label, tuple) else str(label)

    rows = zip(table.index, table.astype(object).to_numpy(), strict=True)
    return {
        format_label(row_label): {
            format_label(column_label): _serialize_value(cell)
            for column_label, cell in zip(table, row, strict=True)
        }
        for row_label, row in rows
    }


def _compute_moments(points: Any) -> dict[str, Any]:
    """Return the count and moments of the finite rows of `points`, of shape (n, 2).

    The mean of the logarithms is included because a relative change moves it as much for a small
    coordinate as for a large one.
    """
    points = np.ma.filled(np.ma.asarray(points, dtype=float), np.nan).reshape(-1, 2)
    points = points[np.isfinite(points).all(axis=1)]
    moments: dict[str, Any] = {"count": len(points)}
    if not len(points):
        return moments
    for axis_name, values in zip("xy", points.T, strict=True):
        magnitudes = np.abs(values)
        log_magnitudes = np.log(magnitudes + 1e-6 * magnitudes.max() + 1e-9)
        moments[f"{axis_name} mean"] = _serialize_value(values.mean())
        moments[f"{axis_name} sd"] = _serialize_value(values.std())
        moments[f"{axis_name} mean log"] = _serialize_value(log_magnitudes.mean())
    moments["xy mean"] = _serialize_value(points.prod(axis=1).mean())
    return moments


def _iter_artist_points(ax: Axes) -> Iterator[tuple[str, Any]]:
    """Yield the type and the coordinates of each line and collection in `ax`, then of its bars."""
    for line in ax.lines:
        yield "line", line.get_xydata()
    for collection in ax.collections:
        if isinstance(collection, PathCollection):
            yield "points", collection.get_offsets()
        elif isinstance(collection, QuadMesh):
            corners: Any = collection.get_coordinates()
            counts: Any = (
                np.ma.asarray(collection.get_array()).filled(0).reshape(corners[1:, 1:, 0].shape)
            )
            yield "density", corners[1:, 1:] * counts[..., None]
        else:
            outlines = [np.asarray(path.vertices) for path in collection.get_paths()]
            # Vertices are deduplicated: how a path is closed is a detail of matplotlib.
            yield "outline", np.unique(np.vstack([np.empty((0, 2)), *outlines]), axis=0)
    if bars := [
        patch.get_bbox().get_points() for patch in ax.patches if isinstance(patch, Rectangle)
    ]:
        yield "bars", np.vstack(bars)


def _summarize_axes(ax: Axes) -> dict[str, Any]:
    """Return the labels, scales, fixed ticks and limits of `ax`, and each artist's moments."""
    summary: dict[str, Any] = {"title": ax.get_title("left")}
    for axis_name, axis in (("x", ax.xaxis), ("y", ax.yaxis)):
        summary[f"{axis_name} axis"] = f"{axis.get_label_text()} [{axis.get_scale()}]"
        if isinstance(axis.get_major_locator(), FixedLocator):
            tick_labels = [label.get_text() for label in axis.get_majorticklabels()]
            summary[f"{axis_name} ticks"] = " | ".join(tick_labels)
        if not getattr(ax, f"get_autoscale{axis_name}_on")():
            limits = [_serialize_value(limit) for limit in axis.get_view_interval()]
            summary[f"{axis_name} limits"] = limits
    labels = [*ax.get_legend_handles_labels()[1], *(text.get_text() for text in ax.texts)]
    summary["labels"] = " | ".join(labels)
    for number, (artist_type, points) in enumerate(_iter_artist_points(ax), start=1):
        summary[f"{artist_type} {number}"] = _compute_moments(points)
    return summary


def summarize_figure(figure: Figure) -> dict[str, Any]:
    """Summarize each visible axes of `figure`, except colour bars, as "panel 1", "panel 2"..."""
    panels = [ax for ax in figure.axes if ax.get_label() != "<colorbar>" and ax.get_visible()]
    return {f"panel {number}": _summarize_axes(ax) for number, ax in enumerate(panels, start=1)}
