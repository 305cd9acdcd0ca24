"""Conversion of an executed notebook into one that can be opened and run outside the book."""

import ast
import copy
import re
from collections.abc import Mapping
from typing import Any

lazy from papermill.translators import PythonTranslator

from mmre.data import get_author_surnames, load_bibliography

_CITATION = re.compile(r"\{cite:([tp])\}`([^`]+)`")
# These match links within the book: any whose URL does not start with http: or https:.
_INTERNAL_MARKDOWN_LINK = re.compile(r"\[([^\]]+)\]\((?!https?:)[^)]+\)")
_INTERNAL_HTML_LINK = re.compile(r'<a href="(?!https?:)[^"]*">(.*?)</a>')


def _replace_assignments(source: str, parameters: Mapping[str, Any]) -> str:
    """Replace the values that `source` assigns with those in `parameters`, keeping comments."""
    # The column offsets of `ast` are in UTF-8 bytes.
    lines = source.encode().splitlines()
    assignments: list[Any] = ast.parse(source).body
    for assignment in reversed(assignments):
        name = assignment.targets[0].id
        if name in parameters:
            comment = lines[assignment.end_lineno - 1][assignment.end_col_offset :]
            literal = PythonTranslator.translate(parameters[name])
            line = f"{name} = {literal}"
            lines[assignment.lineno - 1 : assignment.end_lineno] = [line.encode() + comment]
    return b"\n".join(lines).decode()


def replace_notebook_parameters(notebook: Any, parameters: Mapping[str, Any]) -> Any:
    """Return a copy of `notebook` with a single parameters cell, which assigns `parameters`.

    papermill injects a second cell after the parameters cell. That cell would override a reader's
    edits, and the next run of papermill would delete it together with the page's values.
    """
    notebook = copy.deepcopy(notebook)
    notebook.cells = [
        cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.tags
    ]
    for cell in notebook.cells:
        if "parameters" in cell.metadata.tags:
            cell.source = _replace_assignments(cell.source, parameters)
    return notebook


def _get_authors_and_year(key: str) -> tuple[str, str]:
    """Return the abbreviated author list and the year of the BibTeX entry `key`."""
    surnames = get_author_surnames(key)
    authors = f"{surnames[0]} et al." if len(surnames) > 2 else " and ".join(surnames)
    return authors, load_bibliography()[key].fields["year"]


def _format_citation(citation: re.Match[str]) -> str:
    """Format a textual (cite:t) or parenthetical (cite:p) role as author-year text."""
    citation_style, keys = citation.groups()
    references = [_get_authors_and_year(key.strip()) for key in keys.split(",")]
    if citation_style == "t":
        return ", ".join(f"{authors} ({year})" for authors, year in references)
    return "(" + "; ".join(f"{authors} {year}" for authors, year in references) + ")"


def strip_internal_links(notebook: Any) -> None:
    """Replace each link to a page of the book with its text, modifying `notebook` in place."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _INTERNAL_MARKDOWN_LINK.sub(r"\1", cell.source)
        for output in cell.get("outputs", ()):
            data = output.get("data", {})
            if "text/html" in data:
                data["text/html"] = _INTERNAL_HTML_LINK.sub(r"\1", data["text/html"])


def make_standalone_notebook(notebook: Any, parameters: Mapping[str, Any]) -> Any:
    """Return a copy of `notebook` that assigns `parameters` and does not depend on the book.

    Citations and internal links become plain text, and embedded figure files are removed.
    """
    notebook = replace_notebook_parameters(notebook, parameters)
    strip_internal_links(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _CITATION.sub(_format_citation, cell.source)
        for output in cell.get("outputs", ()):
            output.get("metadata", {}).get("mmre", {}).pop("files", None)
    return notebook
