"""Functions that display text, tables and figures in a notebook.

Tables and figures require a `data` argument, so that simulated data are always labelled. An
output's "mmre" metadata has these keys, where they apply:

- `summary` and `words`: the values and the surrounding text, which `mmre check` compares.
- `values`: each value that is compared with a published one, for the scorecard.
- `cells` of a table and `files` of a figure: the content of the page's downloads.
"""

import base64
import os
import re
from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import display as display_in_notebook
from matplotlib.figure import Figure

from mmre.data import Projects
from mmre.findings import provenance
from mmre.findings.wording import joined, replace_control_characters
from mmre.presentation.published_cells import CheckedValue, make_published_value_anchor
from mmre.rendering import (
    CENTRAL_TENDENCY_STYLES,
    MATPLOTLIB_STYLE,
    escape_html,
    format_table_cells,
    get_root_figure,
    make_anchor_id,
    render_figure,
    render_figure_html,
    render_html_table,
    render_inline_html,
    serialize_table_cells,
    summarize_figure,
    summarize_table,
)

# Values of `data` for a table or figure that does not come from a data set.
SIMULATION = "simulation"
FORMULAS = "formulas"
PRINT = "print"

STYLE = MATPLOTLIB_STYLE
POINTS = CENTRAL_TENDENCY_STYLES
type DataOrigin = Projects | Iterable[Projects] | str


def display_mime_bundle(bundle: Mapping[str, str], metadata: Mapping[str, Any]) -> None:
    """Display `bundle` in the notebook. Outside IPython, print its "text/plain" entry."""
    if get_ipython() is None:
        print(bundle["text/plain"])
    else:
        display_in_notebook(bundle, metadata=metadata, raw=True)


def _display_html(markup: str, text: str, metadata: Mapping[str, Any] | None = None) -> None:
    """Display the HTML `markup`, with `text` as its plain-text alternative."""
    bundle = {"text/html": markup, "text/plain": text}
    display_mime_bundle(bundle, metadata={"mmre": metadata} if metadata else {})


def _list_datasets(data: DataOrigin) -> list[Projects]:
    """Return the data sets in `data`. A constant such as `SIMULATION` has none."""
    if isinstance(data, str):
        return []
    return [data] if isinstance(data, Projects) else list(data)


def _format_simulation_label(data: DataOrigin) -> str:
    """Return the label that marks `data` as wholly or partly simulated, or "" if it is not."""
    if isinstance(data, str) and data == SIMULATION:
        return "Simulated data"
    datasets = _list_datasets(data)
    names = list(dict.fromkeys(projects.name for projects in datasets if projects.simulated))
    if not names:
        return ""
    if all(projects.simulated for projects in datasets):
        return "Simulated data"
    subject = joined(names) if len(names) < 3 else "some sets"
    return f"Simulated data for {subject}"


def _render_caption(name: str, caption: str, simulation_label: str) -> str:
    """Render `caption` as HTML. A numbered `name`, such as "Table 5", is its prefix."""
    caption_html = escape_html(caption)
    if re.match(r"(In place of )?(Table|Figure) \d+$", name):
        caption_html = f"<strong>{escape_html(name)}.</strong> {caption_html}"
    if simulation_label:
        caption_html += f' <strong class="simulated">{escape_html(simulation_label)}.</strong>'
    return f'<p class="legend">{caption_html}</p>'


def say(*parts: Any, style: str = "finding") -> None:
    """Display a paragraph of text that is computed from results.

    Parameters
    ----------
    *parts
        Values, or lists of values, to convert to text. None and empty parts are skipped, but zero
        is not. Parts are joined by spaces, except before a full stop, comma or semicolon.
    style
        The paragraph's CSS class: "finding", "notice", "account" or "footer".
    """
    flat_parts = [item for part in parts for item in (part if isinstance(part, list) else [part])]
    text = ""
    markup = ""
    scorecard_records = []
    for part in flat_parts:
        if not part and not isinstance(part, Number | np.bool_):
            continue
        separator = " " if text and not re.match(r"[.,;](\s|$)", str(part)) else ""
        part_html = render_inline_html(part)
        if isinstance(part, CheckedValue):
            anchor_id = make_published_value_anchor(part.published_record)
            scorecard_records.append(part.to_scorecard_record(anchor_id))
            part_html = f'<span id="{anchor_id}">{part_html}</span>'
        text += separator + str(part)
        markup += separator + part_html
    metadata = {"values": scorecard_records} if scorecard_records else None
    _display_html(f'<p class="{style}">{markup}</p>', text, metadata)


def heading(text: str) -> None:
    """Display `text` as a second-level heading. Use it for a heading that depends on the data."""
    _display_html(f"<h2>{escape_html(text)}</h2>", text)


def stand_ins(data: DataOrigin) -> None:
    """Display a notice if any data set in `data` is simulated."""
    if simulated_datasets := [projects for projects in _list_datasets(data) if projects.simulated]:
        say(provenance.format_simulation_notice(simulated_datasets), style="notice")


def account(data: DataOrigin) -> None:
    """Display the source of `data`, the rows that were loaded, and any warnings.

    For several data sets, only simulations, corrections and warnings are reported.
    """
    datasets = _list_datasets(data)
    stand_ins(datasets)
    if len(datasets) == 1:
        say(*provenance.describe_loaded_data(datasets[0]), style="account")
    elif corrections_text := provenance.describe_corrections(datasets):
        say(corrections_text, style="account")
    for projects in datasets:
        for warning in projects.account.warnings:
            say(warning, style="notice")


def _build_metadata(name: str, summary: Any, simulation_label: str, *texts: str) -> dict[str, Any]:
    """Return the metadata that tables and figures share. The first of `texts` is the caption."""
    return {
        "name": name,
        "summary": summary,
        "simulated": bool(simulation_label),
        "words": [simulation_label, *texts],
    }


def _describe_bold_cells(bold: pd.DataFrame) -> str:
    """List the true cells of `bold` as one-based "row:column" positions, or return ""."""
    positions = " ".join(f"{row}:{column}" for row, column in np.argwhere(bold.to_numpy()) + 1)
    return f"Bold: {positions}." if positions else ""


def _extract_cell_values(frame: pd.DataFrame) -> pd.DataFrame:
    """Replace each `CheckedValue` in `frame` with its computed value, or else its published one."""

    def get_value(cell: Any) -> Any:
        if not isinstance(cell, CheckedValue):
            return cell
        if cell.computed_value is None:
            return cell.published_record["printed"]
        return cell.computed_value

    return frame.astype(object).map(get_value) if (frame.dtypes == "object").any() else frame


def table(
    frame: pd.DataFrame,
    name: str,
    caption: str,
    *,
    data: DataOrigin,
    styles: Mapping[Any, str] | str | None = None,
    bold: pd.DataFrame | None = None,
) -> None:
    """Display a table with a caption.

    Parameters
    ----------
    frame
        Unrounded values.
    name
        Unique on the page. It gives the anchor and the file name.
    caption
        Plain text.
    data
        The result of `mmre.load`, a list of those, or `SIMULATION`, `FORMULAS` or `PRINT`.
    styles
        Format specifications such as ".0%": one for all cells, or a mapping by column or row label.
    bold
        Labelled like `frame`, and true for the cells to emphasize.
    """
    text = format_table_cells(frame, styles)
    bold = text.isna() if bold is None else bold.reindex_like(frame).eq(True)
    simulation_label = _format_simulation_label(data)
    anchor_id = make_anchor_id(name)
    values = _extract_cell_values(frame)
    metadata = _build_metadata(
        name, summarize_table(values), simulation_label, caption, _describe_bold_cells(bold)
    )
    metadata["cells"] = {
        "levels": [str(level_name or "") for level_name in frame.index.names],
        "labels": frame.index.to_frame().astype(object).map(str).to_numpy().tolist(),
        "columns": list(map(str, frame.columns)),
        "values": serialize_table_cells(values),
        "text": text.to_numpy().tolist(),
        "bold": bold.to_numpy().tolist(),
    }
    metadata["values"] = [
        cell.to_scorecard_record(anchor_id)
        for cell in frame.astype(object).to_numpy().ravel()
        if isinstance(cell, CheckedValue)
    ]
    caption_html = _render_caption(name, caption, simulation_label)
    table_html = render_html_table(frame, text, bold)
    _display_html(
        f'<div class="tabled" id="{anchor_id}">{caption_html}'
        f'<div class="result" tabindex="0">{table_html}</div></div>',
        f"{caption} {simulation_label}\n{text.to_string()}",
        metadata,
    )


def _list_figure_names(name: str, data: DataOrigin) -> list[str]:
    """Return `name`, and then "In place of <name>" for a paper's figure on simulated data."""
    if isinstance(data, Projects) and data.simulated and re.fullmatch(r"Figure \d+", name):
        return [name, f"In place of {name}"]
    return [name]


def _display_frames(
    frames: Mapping[str, Figure],
    start_label: str,
    control: str | None,
    name: str,
    caption: str,
    alt: str,
    data: DataOrigin,
) -> None:
    """Display `frames[start_label]`, with a slider over all `frames` unless `control` is None."""
    summary = {
        panel_name if control is None else f"{control}: {label}, {panel_name}": panel_summary
        for label, frame in frames.items()
        for panel_name, panel_summary in summarize_figure(frame).items()
    }
    simulation_label = _format_simulation_label(data)
    alt = f"{simulation_label}. {alt}" if simulation_label else alt
    metadata = _build_metadata(name, summary, simulation_label, caption, alt)
    bundle = {"text/plain": replace_control_characters(f"{caption} {alt}")}
    for frame in frames.values():
        plt.close(frame)

    # Rendering dominates a page's run time, so MMRE_FIGURES lists only the required formats.
    # It is empty in `mmre check`.
    if formats := os.environ.get("MMRE_FIGURES", "svg").split():
        rendered_frames = {
            label: render_figure(frame, simulation_label, formats if label == start_label else ())
            for label, frame in frames.items()
        }
        figure_names = _list_figure_names(name, data)
        markup = render_figure_html(rendered_frames, start_label, control, alt)
        markup += _render_caption(figure_names[-1], caption, simulation_label)
        for figure_name in figure_names:
            markup = f'<div class="drawing" id="{make_anchor_id(figure_name)}">{markup}</div>'
        start_frame = rendered_frames[start_label]
        bundle |= {"text/html": markup, "image/svg+xml": start_frame.wide.svg}
        # The files go in the metadata: in the bundle, JupyterLab might prefer one to the HTML.
        metadata["files"] = {
            file_format: base64.b64encode(content).decode()
            for file_format, content in start_frame.files.items()
        }
    display_mime_bundle(bundle, metadata={"mmre": metadata})


def figure(ax: Any, name: str, caption: str, *, alt: str, data: DataOrigin) -> None:
    """Display and close the figure that contains `ax`.

    Parameters
    ----------
    ax
        One Axes, or a list or grid of them.
    name, caption, data
        As in `table`.
    alt
        The image's alternative text.
    """
    _display_frames({"": get_root_figure(ax)}, "", None, name, caption, alt, data)


def slider(
    frames: Mapping[Any, Any],
    name: str,
    caption: str,
    *,
    control: str,
    alt: str,
    data: DataOrigin,
    start: Any = None,
) -> None:
    """Display a figure with a slider that selects one of `frames`.

    Parameters
    ----------
    frames
        The axes of one figure for each slider position, by the position's label.
    name, caption, alt, data
        As in `figure`.
    control
        The name of the slider's variable.
    start
        The label of the initial frame, which is the only one displayed in JupyterLab, in a report
        and in print. The default is the first label.

    Raises
    ------
    ValueError
        If `start` is not a label in `frames`.
    """
    figures = {str(label): get_root_figure(axes) for label, axes in frames.items()}
    start_label = next(iter(figures), "") if start is None else str(start)
    if start_label not in figures:
        raise ValueError(f"start must be one of the labels {list(figures)}, but is {start!r}.")
    _display_frames(figures, start_label, control, name, caption, alt, data)
