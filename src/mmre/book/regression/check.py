"""Execute the notebooks without the cache, and compare them with the papers and the baselines."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mmre import paths
from mmre.book import paper_outputs
from mmre.book.regression import baselines
from mmre.book.regression.readme_claims import find_unsupported_readme_claims
from mmre.book.regression.scorecard import build_scorecard, summarize_scorecard_by_paper
from mmre.data import fetch_public_data
from mmre.errors import InputError
from mmre.execution import NotebookPage, ProgressCallback, read_book_pages, start_kernel_pool


@dataclass(frozen=True)
class RegressionCheckResult:
    """The result of `mmre check`.

    Attributes
    ----------
    published_values
        The rows of `build_scorecard` that were checked.
    baseline_comparisons
        One comparison per table and figure, and one for each page's sentences.
    problems
        A message for each failure. The check passes if this is empty.
    notes
        Messages that do not fail the check.
    """

    published_values: pd.DataFrame
    baseline_comparisons: list[baselines.BaselineComparison]
    problems: list[str]
    notes: Sequence[str] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return the document that `mmre check --json` prints."""
        columns = ["paper", "where", "dataset", "quantity", "printed", "computed", "status", "kind"]
        published_values = self.published_values[columns].astype({"printed": float})
        comparisons = [
            {
                "name": f"{comparison.page_name}: {comparison.name}",
                "status": comparison.status,
                "changes": comparison.changes,
            }
            for comparison in self.baseline_comparisons
        ]
        return {
            "printed": published_values.to_dict("records"),
            "figures": comparisons,
            "problems": self.problems,
        }

    def format_summary_lines(self) -> list[str]:
        """Return the counts of reproduced values and of matching baselines, and then the notes."""
        return [
            *summarize_scorecard_by_paper(self.published_values),
            *baselines.summarize_baseline_matches(self.baseline_comparisons),
            *self.notes,
        ]


def _find_page(page_name: str, pages: Sequence[NotebookPage]) -> NotebookPage:
    """Return the page with this name, ignoring a suffix ".html" or ".ipynb".

    If there is none, raise an `InputError` that suggests the closest name.
    """
    pages_by_name = {page.name: page for page in pages}
    page_name = re.sub(r"\.(html|ipynb)$", "", page_name)
    if page_name in pages_by_name:
        return pages_by_name[page_name]
    suggestions = [name for name in pages_by_name if name.endswith(f"/{page_name}")]
    suggestions = suggestions or difflib.get_close_matches(page_name, pages_by_name, n=1)
    if suggestions:
        hint = f"Did you mean {suggestions[0]}?"
    else:
        valid_names = ", ".join(pages_by_name)
        hint = f"The pages are: {valid_names}."
    raise InputError(f"book/plan.toml has no page named {page_name!r}. {hint}")


def _execute_with_dependencies(
    selected_pages: Sequence[NotebookPage], execute_pages: paper_outputs.PageExecutor
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Execute `selected_pages`, and all the papers' pages if one of them needs their outputs.

    Return the notebooks of `selected_pages` by name, and the outputs of the papers' pages that
    were executed.
    """
    dependent_pages = [page for page in selected_pages if paper_outputs.needs_paper_outputs(page)]
    independent_pages = [
        page
        for page in read_book_pages()
        if page not in dependent_pages
        and (page in selected_pages or (dependent_pages and paper_outputs.get_paper_id(page)))
    ]
    notebooks = {
        name: execution.notebook for name, execution in execute_pages(independent_pages).items()
    }
    outputs = paper_outputs.collect_paper_outputs(independent_pages, notebooks, execute_pages)
    dependent_pages = paper_outputs.add_paper_outputs_parameter(dependent_pages, outputs)
    for name, execution in execute_pages(dependent_pages).items():
        notebooks[name] = execution.notebook
    return {page.name: notebooks[page.name] for page in selected_pages}, outputs


def _list_scorecard_problems(scorecard: pd.DataFrame) -> list[str]:
    """Return a message for each published value that is on no page or has an unexplained status."""
    problems = []
    for row in scorecard.itertuples():
        label = f"{row.paper} {row.where} ({row.quantity})"
        if not row.page:
            problems.append(f"{label} is shown on no page")
        elif not row.explained:
            problems.append(
                f"{label} is printed as {row.printed}, but computed as {row.computed:.6g}"
            )
    return problems


def check_book_with_executor(
    execute_pages: paper_outputs.PageExecutor,
    page_name: str | None = None,
    *,
    should_update_baselines: bool = False,
) -> RegressionCheckResult:
    """Run `check_book` with the function `execute_pages` instead of a new kernel pool."""
    if page_name is None:
        selected_pages = read_book_pages()
    else:
        selected_pages = [_find_page(page_name, read_book_pages())]
    fetch_errors = fetch_public_data()
    if fetch_errors:
        advice = (
            "A stand-in proves nothing, so no notebook was run and no baseline written. "
            "Connect to the network, or set MMRE_DATA."
        )
        return RegressionCheckResult(build_scorecard([]), [], [*fetch_errors, advice])

    notebooks, outputs = _execute_with_dependencies(selected_pages, execute_pages)
    scorecard = build_scorecard(outputs["values"])
    if not any(map(paper_outputs.needs_paper_outputs, selected_pages)):
        # Only a summary page claims to cover every published value, and none is selected.
        scorecard = scorecard[scorecard["page"] != ""]

    summaries = {
        name: baselines.extract_page_summaries(name, notebook)
        for name, notebook in notebooks.items()
    }
    if should_update_baselines:
        baselines.write_baselines(
            paths.BASELINES_DIRECTORY, summaries, should_remove_stale=page_name is None
        )
    expected = baselines.read_baselines(paths.BASELINES_DIRECTORY)
    if page_name is not None:
        expected = {name: baseline for name, baseline in expected.items() if name in summaries}
    comparisons = baselines.compare_baselines(expected, summaries)

    readme_path = paths.PROJECT_ROOT / "README.md"
    problems = _list_scorecard_problems(scorecard)
    problems += baselines.describe_baseline_differences(comparisons)
    problems += find_unsupported_readme_claims(readme_path, selected_pages, summaries)
    notes = [
        f"The baseline of {name} holds no sentences yet: `mmre check --update` adds them."
        for name, baseline in expected.items()
        if baselines.SENTENCES_KEY not in baseline
    ]
    return RegressionCheckResult(scorecard, comparisons, problems, notes)


def check_book(
    progress: ProgressCallback,
    page_name: str | None = None,
    *,
    should_update_baselines: bool = False,
) -> RegressionCheckResult:
    """Execute the book, and compare it with the published values, the baselines and the README.

    Parameters
    ----------
    progress
        Called with a description of the step, the completed count and the total count.
    page_name
        The only page to check. None means every page.
    should_update_baselines
        Whether to rewrite the baselines of the checked pages before the comparison.

    Returns
    -------
    RegressionCheckResult
        If a public data set cannot be fetched, that is the problem, and no page is executed.

    Raises
    ------
    InputError
        If `page_name` is not in `book/plan.toml`.
    RunError
        If a notebook fails, or a data file has the wrong checksum.
    """
    with start_kernel_pool(progress) as kernel_pool:
        return check_book_with_executor(
            kernel_pool.execute_pages, page_name, should_update_baselines=should_update_baselines
        )
