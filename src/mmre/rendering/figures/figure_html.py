"""HTML for a rendered figure, or for a slider over several."""

import base64
import html
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from mmre.findings.wording import replace_control_characters
from mmre.rendering.figures.export import RenderedFigure, SvgImage

# In a viewport up to this wide, the wide image's text would be under 10 pixels.
_MOBILE_MEDIA_QUERY = "screen and (max-width: 660px)"


def get_root_figure(axes: Any) -> Figure:
    """Return the top-level figure of `axes`, which is one Axes or a list or grid of them."""
    return np.ravel(axes)[0].get_figure(root=True)


def _encode_data_url(image: SvgImage) -> str:
    """Encode `image` as a data URL for an <img>.

    JupyterLab hides an inline SVG until the notebook is trusted, but displays one in an <img>.
    """
    return "data:image/svg+xml;base64," + base64.b64encode(image.svg.encode()).decode()


def _render_picture_element(figure: RenderedFigure, alt: str) -> str:
    """Render a <picture> that selects the wide or the narrow image by the viewport's width."""
    wide = figure.wide
    narrow = figure.narrow
    escaped_alt = html.escape(replace_control_characters(alt))
    return (
        f'<picture><source media="{_MOBILE_MEDIA_QUERY}" srcset="{_encode_data_url(narrow)}" '
        f'width="{narrow.width}" height="{narrow.height}">'
        f'<img src="{_encode_data_url(wide)}" alt="{escaped_alt}" width="{wide.width}" '
        f'style="aspect-ratio: auto {wide.width} / {wide.height}"></picture>'
    )


def render_figure_html(
    frames: Mapping[str, RenderedFigure], start_label: str, control: str | None, alt: str
) -> str:
    """Render one figure, or a slider over several, as HTML.

    Parameters
    ----------
    frames
        The figures, by the label of their slider position.
    start_label
        The key of the frame that is displayed first.
    control
        The name of the slider's variable, or None for a single figure with no slider.
    alt
        The alternative text.

    Returns
    -------
    str
        HTML that displays one frame. All frames are stored in a `data-slider` attribute, from which
        the site's slider.js builds the control. Without JavaScript, no inert control appears.
    """
    if control is None:
        return _render_picture_element(frames[start_label], alt)
    settings = {label: replace_control_characters(f"{control}: {label}") for label in frames}
    pictures = {
        label: _render_picture_element(frames[label], f"{alt} {settings[label]}.")
        for label in frames
    }
    slider = {
        "control": control,
        "start": list(frames).index(start_label),
        "frames": [
            {"label": label, "setting": settings[label], "picture": pictures[label]}
            for label in frames
        ],
    }
    escaped_slider = html.escape(json.dumps(slider))
    escaped_setting = html.escape(settings[start_label])
    return (
        f'<div class="slider" data-slider="{escaped_slider}">'
        f'<p class="setting">{escaped_setting}</p>{pictures[start_label]}</div>'
    )
