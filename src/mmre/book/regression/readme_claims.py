"""Verify the numbers in the README against the book's computed sentences.

Each list item under "Results" ends with links to the notebooks that support it. The item's numbers
must occur in the computed sentences of those pages, in the same order.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from mmre.book.regression.baselines import SENTENCES_KEY, PageSummaries
from mmre.execution import NotebookPage

# Captures the notebook's path without its suffix, and the link's optional title.
_NOTEBOOK_LINK_PATTERN = re.compile(r'\[[^\]]*\]\(notebooks/([^)\s]+)\.py(?: "([^"]+)")?\)')
_NUMBER_PATTERN = re.compile(r"(?<![\w.-])\d+(?:[.,]\d+)*%?")


def _extract_claims(readme_text: str) -> list[str]:
    """Return the list items under the heading "Results", with their whitespace normalized."""
    section = re.search(r"(?ms)^## Results$(.*?)(?=^## |\Z)", readme_text)
    items = re.findall(r"(?ms)^- (.*?)(?=^\S|\Z)", section[1] if section else "")
    return [" ".join(item.split()) for item in items]


def _find_first_unmatched_number(
    claimed_numbers: Sequence[str], computed_numbers: Sequence[str]
) -> str | None:
    """Match `claimed_numbers` as a subsequence of `computed_numbers`; return the first failure."""
    # `in` consumes the iterator up to the match, which enforces the order.
    remaining_numbers = iter(computed_numbers)
    return next((number for number in claimed_numbers if number not in remaining_numbers), None)


def find_unsupported_readme_claims(
    readme_path: Path, pages: Sequence[NotebookPage], summaries: PageSummaries
) -> list[str]:
    """Find the README's claims that have a number which the linked pages do not display.

    Parameters
    ----------
    readme_path
        The README. If the file does not exist, there are no claims.
    pages
        The executed pages, used to resolve a link to a notebook into a page name.
    summaries
        The summaries of `pages`. A claim that links to any other page is skipped.

    Returns
    -------
    list of str
        A message for each unsupported claim.
    """
    if not readme_path.is_file():
        return []
    problems = []
    for claim in _extract_claims(readme_path.read_text(encoding="utf-8")):
        page_names = []
        for notebook, link_title in _NOTEBOOK_LINK_PATTERN.findall(claim):
            # If one notebook generates several pages, the link's title names the page.
            candidate_names = [page.name for page in pages if page.notebook == notebook]
            page_names.append(link_title or next(iter(candidate_names), notebook))
        if not set(page_names) <= set(summaries):
            continue
        computed_text = " ".join(
            sentence for name in page_names for sentence in summaries[name][SENTENCES_KEY]
        )
        unmatched_number = _find_first_unmatched_number(
            _NUMBER_PATTERN.findall(_NOTEBOOK_LINK_PATTERN.sub("", claim)),
            _NUMBER_PATTERN.findall(computed_text),
        )
        if unmatched_number:
            if page_names:
                reason = " and ".join(page_names) + " does not"
            else:
                reason = "its item links to no page"
            excerpt = claim[:60]
            problems.append(f"README.md has {unmatched_number} where {reason}: {excerpt}…")
    return problems
