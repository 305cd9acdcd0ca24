"""Comparison of a computed value with the value that a paper publishes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mmre.data import load_catalogue
from mmre.data.printed import compute_last_digit_step, is_equal_to_published_value
from mmre.findings.wording import number
from mmre.rendering import Link, escape_html, make_anchor_id

SUSPECTED_MISPRINT_MARK = "†"


def format_at_published_precision(value: float, published_text: str) -> str:
    """Format `value` with as many decimal places as `published_text` has."""
    decimal_count = round(-math.log10(compute_last_digit_step(published_text)))
    return number(value, f",.{decimal_count}f")


def format_published_value(published_text: str) -> str:
    """Format `published_text` in the book's number format, keeping its decimal places."""
    return format_at_published_precision(float(published_text), published_text)


def make_published_value_anchor(published_record: Mapping[str, Any]) -> str:
    """Return the HTML `id` of a row of `printed.csv`, in a sentence or in the errata."""
    return make_anchor_id(
        " ".join(published_record[key] for key in ("paper", "where", "dataset", "row", "column"))
    )


@dataclass(frozen=True)
class CheckedValue:
    """A published value and its computed counterpart, for display in a table or a sentence.

    Attributes
    ----------
    published_record
        A row of `data/printed.csv`.
    computed_value
        None if the data set is unavailable.
    is_corrected
        Whether `computed_value` comes from data with the catalogue's cell corrections.
    """

    published_record: Mapping[str, Any]
    computed_value: float | None
    is_corrected: bool = False

    @property
    def is_checkable(self) -> bool:
        """Whether the value was computed, and depends on no rows that are not public."""
        return self.computed_value is not None and self.published_record["known_as"] != "no-data"

    @property
    def is_match(self) -> bool:
        """Whether the computed value equals the published one at the published precision."""
        return self.computed_value is not None and is_equal_to_published_value(
            self.published_record["printed"], self.computed_value
        )

    @property
    def is_suspected_misprint(self) -> bool:
        """Whether the errata dispute the published value, and its data set is not public."""
        is_private = (
            self.computed_value is None
            and not load_catalogue()[self.published_record["dataset"]].file
        )
        return is_private and bool(self.published_record["evidence"])

    def _format_value_and_note(self) -> tuple[str, str]:
        """Return the text to display, and a note of the published value if it differs, or ""."""
        published_text = self.published_record["printed"]
        if self.computed_value is None or self.is_match:
            value_text = format_published_value(published_text)
            if self.is_suspected_misprint:
                value_text += SUSPECTED_MISPRINT_MARK
            return value_text, ""
        value_text = format_at_published_precision(
            self.computed_value, self.published_record["should_read"] or published_text
        )
        return value_text, "printed " + format_published_value(published_text)

    def __str__(self) -> str:
        value_text, note = self._format_value_and_note()
        return f"{value_text} ({note})" if note else value_text

    def as_html(self) -> str:
        """Render the value as HTML, with a link to its entry in the errata if it has one."""
        if not self.published_record["evidence"]:
            return escape_html(self)
        value_text, note = self._format_value_and_note()
        anchor_id = make_published_value_anchor(self.published_record)
        errata_url = f"../reproduction/errata.html#{anchor_id}"
        if note:
            note_html = Link(note, errata_url).as_html()
            return f'{value_text} <span class="printed">({note_html})</span>'
        return Link(value_text, errata_url).as_html()

    def to_scorecard_record(self, anchor_id: str) -> dict[str, Any]:
        """Return the scorecard's record of this value, which the page displays at `anchor_id`."""
        identifiers = {
            key: self.published_record[key] for key in ("dataset", "where", "row", "column")
        }
        return identifiers | {
            "value": self.computed_value,
            "corrected": self.is_corrected,
            "anchor": anchor_id,
        }
