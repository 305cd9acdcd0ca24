"""HTML rendering of text and tables. Text is escaped here, exactly once."""

import html
import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mmre.findings.wording import replace_control_characters

# A text cell with more characters than this gets the CSS class "long", which lets it wrap.
_MAX_UNWRAPPED_LENGTH = 24


@dataclass(frozen=True, order=True)
class Link:
    """A hyperlink to another page of the book.

    Attributes
    ----------
    text
        The plain text to display.
    address
        The relative URL of the target.
    row
        If the link is a row label, the HTML `id` to give to that table row.
    """

    text: str
    address: str
    row: str | None = None

    def __str__(self) -> str:
        return self.text

    def as_html(self) -> str:
        """Render the link as an <a> element."""
        return f'<a href="{html.escape(self.address)}">{escape_html(self.text)}</a>'


def escape_html(text: Any) -> str:
    """Escape `text` for HTML, and wrap each dollar sign and backslash in a <span>.

    Without the <span>, JupyterLab would typeset the text between two dollar signs as mathematics.
    """
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(replace_control_characters(text)))


def render_inline_html(value: Any, text: str | None = None) -> str:
    """Return `value.as_html()` if it exists. Otherwise escape `text`, which defaults to `value`."""
    if hasattr(value, "as_html"):
        return value.as_html()
    return escape_html(value if text is None else text)


def _render_cell(tag: str, inner_html: str, text: Any, css_class: str) -> str:
    """Render a <th> or <td>. The length of `text` decides whether a text cell may wrap."""
    if "words" in css_class and len(str(text)) > _MAX_UNWRAPPED_LENGTH:
        css_class += " long"
    return f'<{tag} class="{css_class}">{inner_html}</{tag}>'


def _render_label_cell(label: Any) -> str:
    """Render a row header, which stays visible while the other cells scroll."""
    return _render_cell("th", render_inline_html(label), label, "label words")


def render_html_table(frame: pd.DataFrame, text: pd.DataFrame, bold: pd.DataFrame) -> str:
    """Render a <table> element.

    Parameters
    ----------
    frame
        The values. A value with an `as_html` method is rendered by that method.
    text
        The formatted cells, with the shape and labels of `frame`.
    bold
        Same shape as `frame`, and true for the cells to emphasize.

    Returns
    -------
    str
        HTML in which a numeric column has the CSS class "figures", and any other has "words".
    """
    css_classes = [
        "figures" if column.str.match(r"[−–0-9]|$").all() else "words" for _, column in text.items()
    ]
    header_cells = [_render_label_cell(level_name or "") for level_name in text.index.names]
    header_cells += [
        _render_cell("th", render_inline_html(column_name), column_name, css_class)
        for column_name, css_class in zip(text, css_classes, strict=True)
    ]

    row_labels = text.index.to_frame().to_numpy().tolist()
    values = frame.astype(object).to_numpy()
    cell_texts = text.to_numpy()
    bold_mask = bold.to_numpy()
    rows = []
    for row_index, labels in enumerate(row_labels):
        cells = [_render_label_cell(label) for label in labels]
        # The outer label is shown only on the first row of its group.
        if len(labels) > 1 and row_index > 0 and labels[0] == row_labels[row_index - 1][0]:
            cells[0] = _render_label_cell("")
        for column_index, css_class in enumerate(css_classes):
            cell_text = cell_texts[row_index, column_index]
            inner_html = render_inline_html(values[row_index, column_index], cell_text)
            if bold_mask[row_index, column_index]:
                inner_html = f"<strong>{inner_html}</strong>"
            cells.append(_render_cell("td", inner_html, cell_text, css_class))
        row_ids = [label.row for label in labels if isinstance(label, Link) and label.row]
        start_tag = f'<tr id="{row_ids[0]}">' if row_ids else "<tr>"
        rows.append(start_tag + "".join(cells) + "</tr>")
    header_html = "".join(header_cells)
    body_html = "".join(rows)
    return f"<table><thead><tr>{header_html}</tr></thead><tbody>{body_html}</tbody></table>"
