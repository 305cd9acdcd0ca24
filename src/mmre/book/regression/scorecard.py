"""Compare each published value with the value that a page displayed. No model is fitted here."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from mmre.data.printed import is_equal_to_published_value, load_published_values

PAPER_AUTHORS = {"S03": "Stensrud et al.", "J22": "Jørgensen et al."}
REPRODUCTION_STATUS_LABELS = {
    "reproduced": "reproduced",
    "reproduced-with-corrections": "with corrections",
    "misprint": "misprinted",
    "differs": "different",
    "no-data": "with no data",
}

# A value that a page displayed. "dataset", "where", "row" and "column" identify the published
# value, and "page" and "anchor" locate it in the site. "value" is the computed value, and "public"
# is what the same page computes without data corrections.
type DisplayedValueRecord = Mapping[str, Any]


def _find_displayed_value(
    published: Any, records: Sequence[DisplayedValueRecord]
) -> DisplayedValueRecord | None:
    """Return the first record that corresponds to a row of `load_published_values`, or None.

    A value in a paper's prose may repeat a table's cell, so "where" must match only for a table.
    A column written as "|T|" denotes the absolute value of the column "T".
    """
    key = (published.dataset, published.row, published.column.strip("|"))
    matches = [
        record for record in records if (record["dataset"], record["row"], record["column"]) == key
    ]
    if published.kind == "table":
        matches = [record for record in matches if record["where"] == published.where]
    return matches[0] if matches else None


def _classify_reproduction(
    published: Any, record: DisplayedValueRecord | None
) -> tuple[float, str, bool]:
    """Return the computed value to report, its status, and whether that status is explained."""
    if record is None or record["value"] is None or published.known_as == "no-data":
        return math.nan, "no-data", True
    value = record["value"]
    uncorrected_value = record["public"]
    if published.column.startswith("|"):
        value = abs(value)
        uncorrected_value = abs(uncorrected_value)
    if is_equal_to_published_value(published.printed, value):
        if is_equal_to_published_value(published.printed, uncorrected_value):
            return uncorrected_value, "reproduced", True
        return value, "reproduced-with-corrections", True
    if published.should_read and is_equal_to_published_value(published.should_read, value):
        return value, published.known_as, True
    return value, "differs", False


def build_scorecard(records: Sequence[DisplayedValueRecord]) -> pd.DataFrame:
    """Assign a reproduction status to each published value.

    Parameters
    ----------
    records
        The "values" of `collect_paper_outputs`. A record from synthetic data has the value None,
        so it never counts as reproduced.

    Returns
    -------
    DataFrame
        The rows of `load_published_values`, with the added columns "quantity", "part", "computed",
        "status", "explained", "page" and "anchor". "page" is empty if no page displayed the value.
    """
    published_values = load_published_values()
    rows = []
    for published in published_values.itertuples():
        record = _find_displayed_value(published, records)
        location = ("", "") if record is None else (record["page"], record["anchor"])
        rows.append((*_classify_reproduction(published, record), *location))
    results = pd.DataFrame(rows, columns=["computed", "status", "explained", "page", "anchor"])
    is_prose = published_values["kind"] == "prose"
    published_values["quantity"] = published_values["row"] + ", " + published_values["column"]
    published_values["part"] = is_prose.map({False: "tables and tests", True: "prose"})
    return published_values.join(results)


def summarize_scorecard_by_paper(scorecard: pd.DataFrame) -> list[str]:
    """Return a line of status counts for each paper's tables and tests, and one for its prose."""
    lines = []
    for (paper, part), rows in scorecard.groupby(["paper", "part"], sort=False):
        status_counts = rows["status"].value_counts()
        checkable_count = len(rows) - status_counts.get("no-data", 0)
        counts_text = ", ".join(
            f"{status_counts[status]} {label}"
            for status, label in REPRODUCTION_STATUS_LABELS.items()
            if status in status_counts
        )
        lines.append(f"{PAPER_AUTHORS[paper]}, {part}: {checkable_count} checkable; {counts_text}.")
    return lines
