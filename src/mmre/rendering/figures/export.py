"""Export of a figure as a wide SVG, a narrow SVG for phones, and PNG or PDF files."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from mmre.rendering.figures import canvas
from mmre.rendering.figures.layout import FigureLayout
from mmre.rendering.figures.phone import apply_mobile_layout

# A figure of 7.2 inches fills the column of text.
_PIXELS_PER_INCH = 110
# Dates and versions are omitted from the metadata, so that the files are reproducible.
_SAVEFIG_OPTIONS: dict[str, dict[str, Any]] = {
    "svg": {"dpi": 144, "metadata": {"Date": None, "Creator": None}},
    "png": {"dpi": 150, "metadata": {"Software": None}},
    "pdf": {"dpi": 300, "metadata": {"CreationDate": None}},
}


@dataclass(frozen=True)
class SvgImage:
    """An SVG document, and its maximum display size in CSS pixels."""

    svg: str
    width: int
    height: int


@dataclass(frozen=True)
class RenderedFigure:
    """A figure at both widths. `files` has the wide image in each requested non-SVG format."""

    wide: SvgImage
    narrow: SvgImage
    files: dict[str, bytes]


@contextmanager
def apply_figure_style() -> Iterator[None]:
    """Apply the matplotlib style within a `with` block, and suppress missing-glyph warnings."""
    with warnings.catch_warnings(), plt.style.context(canvas.MATPLOTLIB_STYLE):
        # The browser renders an SVG's text, and falls back to a font that has the glyphs.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


def serialize_figure(figure: Figure, file_format: str) -> bytes:
    """Return the bytes of `figure` in `file_format`, which is "svg", "png" or "pdf"."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=file_format, **_SAVEFIG_OPTIONS[file_format])
    return buffer.getvalue()


def _render_svg(figure: Figure) -> SvgImage:
    """Render `figure` as SVG at its current size."""
    width, height = figure.get_size_inches() * _PIXELS_PER_INCH
    return SvgImage(serialize_figure(figure, "svg").decode(), round(width), round(height))


def _add_watermark(figure: Figure, watermark: str) -> None:
    """Set `watermark` as the first line of the figure's title, above any existing title."""
    title = "\n".join(filter(None, [watermark.upper(), figure.get_suptitle()]))
    figure.suptitle(title, x=0.99, ha="right", size=9, weight="bold", color=canvas.RED)


def render_figure(
    figure: Figure, watermark: str = "", formats: Iterable[str] = ()
) -> RenderedFigure:
    """Lay out and render `figure` at the page's width and at a phone's width.

    Parameters
    ----------
    figure
        It is modified in place, and is left in the narrow layout.
    watermark
        Text for the top right corner, such as "Simulated data".
    formats
        The file formats in which to export the wide image. SVG is always rendered.

    Returns
    -------
    RenderedFigure
    """
    with apply_figure_style():
        if watermark:
            _add_watermark(figure, watermark)
        for collection in figure.findobj(PathCollection):
            if np.size(collection.get_offsets()) > 2 * canvas.MAX_SCATTER_POINTS:
                collection.set_rasterized(True)
        layout = FigureLayout(figure)
        layout.fit_text()
        wide = _render_svg(figure)
        files = {
            file_format: serialize_figure(figure, file_format)
            for file_format in formats
            if file_format != "svg"
        }
        layout.fit_text(axes_legends=apply_mobile_layout(figure))
        return RenderedFigure(wide, _render_svg(figure), files)
