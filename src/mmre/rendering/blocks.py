"""The blocks from which a result's sections are built, once, for every renderer."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd


@dataclass(frozen=True)
class Heading:
    """A section heading, as plain `text`."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    """Plain `text`. The `style` is a CSS class in HTML, and a color in a terminal."""

    text: str
    style: Literal["finding", "notice", "account", "footer"] = "finding"


@dataclass(frozen=True)
class Table:
    """A table of unrounded values.

    Attributes
    ----------
    name
        Unique within a result. It gives the anchor and the file name.
    styles
        Format specifications, by column label or row label.
    bold
        Same shape as `frame`, and true for the cells to emphasize.
    terminal_columns
        The columns to print in a terminal, if not all of them fit.
    is_displayed, is_exported
        Whether the page and the terminal show the table, and whether it gets a CSV file.
    """

    name: str
    caption: str
    frame: pd.DataFrame
    styles: Mapping[Any, str] = field(default_factory=dict)
    bold: pd.DataFrame | None = None
    terminal_columns: list[str] | None = None
    is_displayed: bool = True
    is_exported: bool = True


@dataclass(frozen=True)
class Figure:
    """A figure. `plot` draws it and returns its axes, and only the HTML renderer calls it."""

    name: str
    caption: str
    alt: str
    plot: Callable[[], Any]


type Block = Heading | Paragraph | Table | Figure
# A builder may yield None, an empty paragraph or an empty table. Renderers skip those.
type Blocks = Iterable[Block | None]


@dataclass(frozen=True)
class TableLimits:
    """The maximum size of each long table. The defaults are for an HTML page."""

    max_groups: int = 30
    max_pairs: int = 15
    max_estimator_columns: int = 3
    max_tasks: int = 12


TERMINAL_LIMITS = TableLimits(max_estimator_columns=2)
NO_LIMITS = TableLimits(sys.maxsize, sys.maxsize, sys.maxsize, sys.maxsize)


def iter_displayed_blocks(blocks: Blocks) -> Iterator[Block]:
    """Yield the blocks that have content to show on a page or in a terminal."""
    for block in blocks:
        match block:
            case None | Paragraph(text=""):
                continue
            case Table() if block.frame.empty or not block.is_displayed:
                continue
            case _:
                yield block
