"""Collect the outputs of the papers' pages, for the pages that summarize the reproduction.

A summary page declares the notebook parameter `shown`. It is executed after the papers' pages, and
receives the result of `collect_paper_outputs` in that parameter.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mmre.execution import ExecutedNotebook, NotebookPage, read_book_pages, start_kernel_pool

type PageExecutor = Callable[[Sequence[NotebookPage]], Mapping[str, ExecutedNotebook]]

PAPER_OUTPUTS_PARAMETER = "shown"
_PAPER_ID_BY_NOTEBOOK_DIRECTORY = {"stensrud2003": "S03", "jorgensen2022": "J22"}


def get_paper_id(page: NotebookPage) -> str | None:
    """Return the id of the paper that `page` reproduces, such as "S03", or None."""
    return _PAPER_ID_BY_NOTEBOOK_DIRECTORY.get(page.notebook.partition("/")[0])


def needs_paper_outputs(page: NotebookPage) -> bool:
    """Return whether the notebook of `page` declares the parameter `PAPER_OUTPUTS_PARAMETER`."""
    return PAPER_OUTPUTS_PARAMETER in page.read_default_parameters()


def _iter_output_metadata(notebook: Any) -> Iterator[Mapping[str, Any]]:
    """Yield the "mmre" metadata of each cell output, or {} for an output that has none."""
    for cell in notebook["cells"]:
        for output in cell.get("outputs", ()):
            yield output.get("metadata", {}).get("mmre", {})


def _extract_value_records(notebook: Any) -> list[dict[str, Any]]:
    """Return a record of each computed value that `notebook` compares with a published value."""
    return [
        dict(record)
        for metadata in _iter_output_metadata(notebook)
        for record in metadata.get("values", ())
    ]


def collect_paper_outputs(
    pages: Sequence[NotebookPage], notebooks: Mapping[str, Any], execute_pages: PageExecutor
) -> dict[str, Any]:
    """Collect the values, tables and figures that the papers' pages displayed.

    Parameters
    ----------
    pages
        The pages to read. Those that belong to no paper are ignored.
    notebooks
        The executed notebooks, by page name.
    execute_pages
        Used to execute each page that applied data corrections again, with `corrections=False`.

    Returns
    -------
    dict
        "values" has a record of each computed value that is compared with a published value. The
        record's "public" is the value without data corrections. "items" has the "name",
        "simulated", "paper" and "page" of each table and figure.
    """
    paper_pages = [page for page in pages if get_paper_id(page)]
    records_by_page = {
        page.name: _extract_value_records(notebooks[page.name]) for page in paper_pages
    }
    uncorrected_executions = execute_pages(
        [
            replace(page, parameters={**page.parameters, "corrections": False})
            for page in paper_pages
            if any(record["corrected"] for record in records_by_page[page.name])
        ]
    )
    values = []
    items = []
    for page in paper_pages:
        records = records_by_page[page.name]
        uncorrected_records = records
        if page.name in uncorrected_executions:
            uncorrected_records = _extract_value_records(uncorrected_executions[page.name].notebook)
        for record, uncorrected_record in zip(records, uncorrected_records, strict=True):
            values.append(record | {"public": uncorrected_record["value"], "page": page.name})
        for metadata in _iter_output_metadata(notebooks[page.name]):
            if "name" in metadata:
                items.append(
                    {
                        "name": metadata["name"],
                        "simulated": metadata["simulated"],
                        "paper": get_paper_id(page),
                        "page": page.name,
                    }
                )
    return {"values": values, "items": items}


def add_paper_outputs_parameter(
    pages: Sequence[NotebookPage], outputs: Mapping[str, Any]
) -> list[NotebookPage]:
    """Return copies of `pages` with the parameter `PAPER_OUTPUTS_PARAMETER` set to `outputs`."""
    return [
        replace(page, parameters={**page.parameters, PAPER_OUTPUTS_PARAMETER: outputs})
        for page in pages
    ]


def execute_paper_pages() -> dict[str, Any]:
    """Execute the papers' pages, and return the result of `collect_paper_outputs`.

    A summary page calls this when it runs outside a build, where nothing injects the outputs.
    """
    pages = [page for page in read_book_pages() if get_paper_id(page)]
    with start_kernel_pool() as kernel_pool:
        executions = kernel_pool.execute_pages(pages)
        notebooks = {name: execution.notebook for name, execution in executions.items()}
        return collect_paper_outputs(pages, notebooks, kernel_pool.execute_pages)
