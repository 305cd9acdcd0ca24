"""Read, write and compare baselines: the committed summaries of each page's outputs.

A page's baseline is a JSON object. It maps the name of each table and figure to its summary, and
`SENTENCES_KEY` to the page's computed text. A baseline in the first version of the format has no
`SENTENCES_KEY`, so only its tables and figures are compared.
"""

import difflib
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mmre.errors import RunError

# Far above the numerical noise between machines and library versions, and far below a visible
# change: moving one of 100 points by 1% changes a summary by 100 times this tolerance.
BASELINE_RELATIVE_TOLERANCE = 1e-6
_ABSOLUTE_TOLERANCE = 1e-8
_MAX_REPORTED_CHANGES = 6
_STATUS_DESCRIPTIONS = {
    "changed": "has changed",
    "missing": "has vanished",
    "new": "is new, with no baseline",
}

SENTENCES_KEY = "(sentences)"

# Maps a page name to that page's summaries, by output name.
type PageSummaries = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class BaselineComparison:
    """The result of comparing one output of a page with its baseline.

    Attributes
    ----------
    page_name
        The page that displays the output.
    name
        The name of a table or figure, or `SENTENCES_KEY`.
    status
        "same", "changed", "missing" or "new".
    changes
        A description of each difference, if `status` is "changed".
    """

    page_name: str
    name: str
    status: str
    changes: tuple[str, ...] = ()


def extract_page_summaries(page_name: str, notebook: Any) -> dict[str, Any]:
    """Extract the summaries of an executed notebook's outputs, in the format of a baseline.

    Parameters
    ----------
    page_name
        The page's name, for error messages.
    notebook
        The executed notebook.

    Returns
    -------
    dict
        Each table's and figure's summary by name, and the list of texts under `SENTENCES_KEY`.

    Raises
    ------
    RunError
        If two outputs have the same name, or if a table or figure was not displayed through
        `show`. Such an output has no summary, so a change in it would go undetected.
    """
    summaries: dict[str, Any] = {}
    sentences = []
    for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
        mime_bundle = output.get("data", {})
        metadata = output.get("metadata", {}).get("mmre", {})
        is_image = any(mime_type.startswith("image/") for mime_type in mime_bundle)
        if "name" in metadata:
            name = metadata["name"]
            if name in summaries:
                raise RunError(f"Page {page_name} has two tables or figures named {name!r}.")
            summaries[name] = metadata["summary"]
            sentences.append(" ".join(filter(None, metadata["words"])))
        elif is_image or "<table" in mime_bundle.get("text/html", ""):
            raise RunError(
                f"Page {page_name} has a table or figure that bypasses `show`, so it cannot have "
                "a baseline. Display it with `show.table` or `show.figure`."
            )
        else:
            # The baseline also covers text that was printed, or displayed in any other way.
            texts = [
                mime_bundle.get(mime_type)
                for mime_type in ("text/markdown", "text/latex", "text/plain")
            ]
            if "HTML object" in mime_bundle.get("text/plain", ""):
                texts.insert(0, mime_bundle["text/html"])
            sentences.append(next(filter(None, texts), output.get("text", "")))
    return summaries | {SENTENCES_KEY: sentences}


def read_baselines(directory: Path) -> PageSummaries:
    """Read every baseline under `directory`. A file's relative path without ".json" is its key."""
    baselines = {}
    for path in sorted(directory.rglob("*.json")):
        page_name = path.relative_to(directory).with_suffix("").as_posix()
        baselines[page_name] = json.loads(path.read_text("utf-8"))
    return baselines


def serialize_baseline(summaries: Mapping[str, Any]) -> str:
    """Return one page's `summaries` as JSON, with one line per row, series or sentence."""
    text = json.dumps(summaries, indent=1, ensure_ascii=False)
    return re.sub(r"\n {4,}|\n {3}(?=[}\]])", " ", text) + "\n"


def write_baselines(
    directory: Path, summaries_by_page: PageSummaries, *, should_remove_stale: bool
) -> None:
    """Write one baseline file per page.

    A summary that equals its baseline within the tolerance keeps the baseline's digits, so that
    a diff shows only real changes.

    Parameters
    ----------
    directory
        The root directory of the baselines.
    summaries_by_page
        The new summaries, by page name.
    should_remove_stale
        Whether to delete the baselines of pages that are not in `summaries_by_page`.
    """
    old_baselines = read_baselines(directory)
    if should_remove_stale:
        for page_name in old_baselines.keys() - summaries_by_page.keys():
            (directory / f"{page_name}.json").unlink()
    for page_name, summaries in summaries_by_page.items():
        path = directory / f"{page_name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        baseline = old_baselines.get(page_name, {})
        unchanged_summaries = {
            name: baseline[name]
            for name in summaries
            if name in baseline and not any(_iter_value_changes(baseline[name], summaries[name]))
        }
        text = serialize_baseline({**summaries, **unchanged_summaries})
        path.write_text(text, encoding="utf-8", newline="\n")


def _iter_value_changes(old: Any, new: Any, key_path: str = "") -> Iterator[str]:
    """Compare two JSON values recursively, and yield a description of each difference.

    Numbers are compared within the tolerances. `key_path` lists the keys that lead to the values.
    """
    if isinstance(old, list) and isinstance(new, list):
        old = dict(enumerate(old))
        new = dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            child_path = f"{key_path}, {key}" if key_path else str(key)
            yield from _iter_value_changes(
                old.get(key, "nothing"), new.get(key, "nothing"), child_path
            )
    elif isinstance(old, int | float) and isinstance(new, int | float):
        if not math.isclose(
            old, new, rel_tol=BASELINE_RELATIVE_TOLERANCE, abs_tol=_ABSOLUTE_TOLERANCE
        ):
            yield f"{key_path}: was {old}, is {new}"
    elif old != new:
        yield f"{key_path}: was {old}, is {new}"


def _iter_sentence_changes(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """Diff two lists of sentences, and yield a line for each removed or added sentence."""
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for opcode, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if opcode != "equal":
            yield from (f"was: {sentence}" for sentence in old[old_start:old_end])
            yield from (f"is:  {sentence}" for sentence in new[new_start:new_end])


def compare_baselines(expected: PageSummaries, actual: PageSummaries) -> list[BaselineComparison]:
    """Compare each page's summaries with its baseline.

    Parameters
    ----------
    expected
        The baselines, by page name.
    actual
        The summaries of the current outputs, by page name.

    Returns
    -------
    list of BaselineComparison
        One comparison per output in either argument. A page's sentences count as one output, and
        are skipped if the page has a baseline without `SENTENCES_KEY`.
    """
    comparisons = []
    for page_name in {**actual, **expected}:
        baseline = expected.get(page_name, {})
        summaries = actual.get(page_name, {})
        for name in {**summaries, **baseline}:
            if name in baseline and name in summaries:
                if name == SENTENCES_KEY:
                    changes = tuple(_iter_sentence_changes(baseline[name], summaries[name]))
                else:
                    changes = tuple(_iter_value_changes(baseline[name], summaries[name]))
                status = "changed" if changes else "same"
                comparisons.append(BaselineComparison(page_name, name, status, changes))
            elif name in baseline:
                comparisons.append(BaselineComparison(page_name, name, "missing"))
            elif name != SENTENCES_KEY or page_name not in expected:
                comparisons.append(BaselineComparison(page_name, name, "new"))
    return comparisons


def _describe_difference(comparison: BaselineComparison) -> str:
    """Return a heading for a failed comparison, followed by its first changes, indented."""
    change_lines = list(comparison.changes[:_MAX_REPORTED_CHANGES])
    omitted_count = len(comparison.changes) - len(change_lines)
    if omitted_count:
        change_lines.append(f"and {omitted_count} more")
    subject = "a sentence" if comparison.name == SENTENCES_KEY else comparison.name
    heading = f"{comparison.page_name}: {subject} {_STATUS_DESCRIPTIONS[comparison.status]}"
    return "\n    ".join([heading, *change_lines])


def describe_baseline_differences(comparisons: Sequence[BaselineComparison]) -> list[str]:
    """Return a message for each comparison whose status is not "same"."""
    return [
        _describe_difference(comparison)
        for comparison in comparisons
        if comparison.status != "same"
    ]


def summarize_baseline_matches(comparisons: Sequence[BaselineComparison]) -> list[str]:
    """Return two lines that count the matches: one for tables and figures, one for sentences."""
    comparisons_by_label = {
        "Tables and figures": [
            comparison for comparison in comparisons if comparison.name != SENTENCES_KEY
        ],
        "Pages' sentences": [
            comparison for comparison in comparisons if comparison.name == SENTENCES_KEY
        ],
    }
    lines = []
    for label, group in comparisons_by_label.items():
        match_count = sum(comparison.status == "same" for comparison in group)
        total_count = len(group)
        lines.append(f"{label}: {match_count} of {total_count} match their baselines.")
    return lines
