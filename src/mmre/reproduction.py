"""The interface of the chapters on the reproduction. These names are stable across releases."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from mmre.book import PAPER_AUTHORS, build_scorecard, execute_paper_pages
from mmre.data import CellCorrection, load_catalogue
from mmre.presentation.published_cells import (
    format_at_published_precision,
    format_published_value,
    make_published_value_anchor,
)
from mmre.rendering import Link, make_anchor_id


def _make_page_url(page_name: str, anchor_id: str) -> str:
    """Return the URL of an anchor in `page_name`, relative to a chapter on the reproduction."""
    return f"../{page_name}.html#{anchor_id}"


class Scorecard:
    """The reproduction status of every value and plot that the papers publish.

    Parameters
    ----------
    shown
        The outputs of the papers' pages, which a build passes as a notebook parameter. If omitted,
        those pages are executed now.

    Attributes
    ----------
    figures
        The published values: the rows of `data/printed.csv`, with their `part` of the paper, a
        `link`, and a `status` of "reproduced", "reproduced-with-corrections", "misprint", "differs"
        or "no-data".
    pictures
        The reproduced plots, with the columns `paper`, `name`, `simulated` and `link`.

    Notes
    -----
    A `link` points to the page that displays the item, and can be a row label in `show.table`.
    """

    def __init__(self, shown: Mapping[str, Any] | None = None) -> None:
        paper_outputs = shown or execute_paper_pages()
        self.figures = build_scorecard(paper_outputs["values"])
        self.figures["link"] = [
            Link(row.where, _make_page_url(row.page, row.anchor))
            for row in self.figures.itertuples()
        ]
        items = pd.DataFrame(paper_outputs["items"])
        self.pictures = items[items["name"].str.fullmatch(r"Figure \d+")]
        self.pictures["link"] = [
            Link(
                f"{PAPER_AUTHORS[row.paper]}, {row.name}",
                _make_page_url(row.page, make_anchor_id(row.name)),
            )
            for row in self.pictures.itertuples()
        ]


def errata(figures: pd.DataFrame) -> pd.DataFrame:
    """Build a table of errata for `show.table`.

    Parameters
    ----------
    figures
        Rows of `Scorecard.figures`.

    Returns
    -------
    DataFrame
        One text column, with the published value, the computed value and the evidence. Each row
        has the anchor to which the papers' chapters link.
    """
    descriptions = {}
    for record in figures.to_dict("records"):
        link = Link(
            f"{record['where']}: {record['quantity']}",
            record["link"].address,
            make_published_value_anchor(record),
        )
        published_text = format_published_value(record["printed"])
        comparison = f"Printed {published_text}"
        if pd.notna(record["computed"]):
            reference_text = record["should_read"] or record["printed"]
            computed_text = format_at_published_precision(record["computed"], reference_text)
            comparison += f"; we get {computed_text}"
        descriptions[link] = f"{comparison}. {record['evidence']}"
    index = pd.Index(list(descriptions), name="Where")
    return pd.DataFrame({"What we find": list(descriptions.values())}, index)


def inferred_cells(name: str) -> tuple[CellCorrection, ...]:
    """Return the cell corrections that the catalogue applies to the data set `name`."""
    return load_catalogue()[name].corrections
