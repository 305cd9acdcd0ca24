"""Render executed notebooks as one HTML page, without code or external resources."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any

from markdown_it import MarkdownIt

from mmre.findings.wording import replace_control_characters
from mmre.paths import BOOK_DIRECTORY

_MARKDOWN_PARSER = MarkdownIt("commonmark")


def _iter_html_fragments(cell: Any) -> Iterator[str]:
    """Yield the HTML of a cell's Markdown or outputs.

    Headings are demoted by one level, because the report's title is its only <h1>.
    """
    if cell.cell_type == "markdown":
        yield _MARKDOWN_PARSER.render(re.sub(r"(?m)^#", "##", cell.source))
    for output in cell.get("outputs", ()):
        yield re.sub("(</?)h2>", r"\1h3>", output.get("data", {}).get("text/html", ""))


def _render_cell(cell: Any) -> str:
    """Return the HTML of `cell`, in a <div> of that class if it has the tag "first-screen"."""
    markup = "\n".join(_iter_html_fragments(cell))
    if "first-screen" in cell.metadata.tags:
        return f'<div class="first-screen">{markup}</div>'
    return markup


def render_report_html(title: str, cells: Iterable[Any], methods_text: str) -> str:
    """Render the report as a self-contained HTML document.

    Parameters
    ----------
    title
        The page's title, as plain text.
    cells
        Executed notebook cells. Those with the tag "not-in-report" are omitted.
    methods_text
        The methods paragraph for the footer, as plain text.

    Returns
    -------
    str
        The document, with its stylesheets inline.
    """
    stylesheet_paths = [BOOK_DIRECTORY / "_static" / "results.css", BOOK_DIRECTORY / "report.css"]
    style = "".join(path.read_text(encoding="utf-8") for path in stylesheet_paths)
    title_html = html.escape(replace_control_characters(title))
    methods_html = html.escape(replace_control_characters(methods_text))
    body = "\n".join(
        _render_cell(cell) for cell in cells if "not-in-report" not in cell.metadata.tags
    )
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>{title_html}</title>
<style>{style}</style>
</head>
<body>
<h1>{title_html}</h1>
{body}
<footer><strong>Methods.</strong> {methods_html}</footer>
</body>
</html>
"""
