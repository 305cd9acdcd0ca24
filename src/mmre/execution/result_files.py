"""Extraction of an executed notebook's tables and figures as files."""

import base64
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

import pandas as pd

from mmre.rendering import (
    encode_table_csv,
    escape_latex,
    format_latex_bold,
    make_unique_slug,
    render_latex_table,
)

_FORMAT_LABELS = {"csv": "CSV", "tex": "LaTeX", "svg": "SVG", "pdf": "PDF"}


def _iter_named_outputs(notebook: Any) -> Iterator[tuple[str, Any]]:
    """Yield a unique file stem and the output for each table and figure in `notebook`."""
    used_stems: set[str] = set()
    for cell in notebook["cells"]:
        for output in cell.get("outputs", ()):
            if name := output.get("metadata", {}).get("mmre", {}).get("name"):
                stem = make_unique_slug(name, used_stems)
                used_stems.add(stem)
                yield stem, output


def _decode_figure_files(output: Any) -> dict[str, bytes]:
    """Return the contents of a figure's files, by file format."""
    encoded_files = output["metadata"]["mmre"]["files"]
    decoded_files = {
        file_format: base64.b64decode(content) for file_format, content in encoded_files.items()
    }
    return {"svg": output["data"]["image/svg+xml"].encode(), **decoded_files}


def _build_frame(cells: Mapping[str, Any], key: str) -> pd.DataFrame:
    """Build a labelled DataFrame from `cells[key]`, where `key` is "values", "text" or "bold"."""
    index = pd.MultiIndex.from_frame(pd.DataFrame(cells["labels"], columns=cells["levels"]))
    return pd.DataFrame(cells[key], index, cells["columns"], dtype=object)


def _expand_intervals(values: pd.DataFrame) -> pd.DataFrame:
    """Expand each column of serialized intervals into three, so that each cell is one number."""
    columns = []
    for name, column in values.items():
        if not any(isinstance(cell, dict) for cell in column):
            columns.append(column)
            continue
        cells = [cell if isinstance(cell, dict) else {"value": cell} for cell in column]
        expanded = pd.DataFrame(cells, values.index, dtype=object).add_prefix(f"{name}, ")
        columns.append(expanded.rename(columns={f"{name}, value": name}))
    return pd.concat(columns, axis="columns")


def _render_table_files(stem: str, metadata: Mapping[str, Any]) -> dict[str, bytes]:
    """Render a table as CSV at full precision, and as LaTeX with the page's formatting."""
    simulation_label, caption, *_ = metadata["words"]
    values = _expand_intervals(_build_frame(metadata["cells"], "values"))
    text = _build_frame(metadata["cells"], "text")
    bold_mask = _build_frame(metadata["cells"], "bold").eq(True)
    latex_cells = text.map(escape_latex).mask(bold_mask, text.map(format_latex_bold))
    if simulation_label:
        values["Note"] = simulation_label
        caption = f"{caption} {simulation_label}."
    return {
        "csv": encode_table_csv(values),
        "tex": render_latex_table(latex_cells, stem, caption).encode(),
    }


def extract_figure_files(notebook: Any) -> dict[str, bytes]:
    """Return each figure of `notebook` in each format, by file name, such as `figure-2.svg`."""
    files: dict[str, bytes] = {}
    for stem, output in _iter_named_outputs(notebook):
        if "files" in output["metadata"]["mmre"]:
            for file_format, content in _decode_figure_files(output).items():
                files[f"{stem}.{file_format}"] = content
    return files


def extract_and_link_result_files(page_name: str, notebook: Any) -> dict[str, bytes]:
    """Extract a page's tables and figures, and append download links to their outputs.

    Parameters
    ----------
    page_name
        The page's path in the site, without a suffix.
    notebook
        The executed notebook. Its HTML outputs are modified in place.

    Returns
    -------
    dict
        Each file's content, by its path relative to the site's root.
    """
    files = {}
    site_root_url = "../" * page_name.count("/")
    for stem, output in _iter_named_outputs(notebook):
        metadata = output["metadata"]["mmre"]
        if "cells" in metadata:
            result_type = "table"
            content_by_format = _render_table_files(stem, metadata)
        else:
            result_type = "figure"
            content_by_format = _decode_figure_files(output)
        links = []
        for file_format, content in content_by_format.items():
            path = f"{result_type}s/{page_name}/{stem}.{file_format}"
            files[path] = content
            url = site_root_url + quote(path)
            links.append(f'<a href="{url}" download>{_FORMAT_LABELS[file_format]}</a>')
        links_html = " or ".join(links)
        output["data"]["text/html"] += f'<p class="files">This {result_type} as {links_html}</p>'
    return files
