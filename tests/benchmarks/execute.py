"""Execute the book's notebooks, and print a SHA-256 digest of each one's outputs.

Usage: execute.py {ours,papermill}
"""

import hashlib
import json
import sys

# Lazy, so that the time to import it is not counted in the `ours` run.
lazy import papermill

from mmre.book import paper_outputs
from mmre.execution.kernels import ExecutedNotebook, start_kernel_pool
from mmre.execution.pages import read_book_pages


def execute_with_papermill(pages):
    """Execute `pages` one at a time, and return an `ExecutedNotebook` for each page name."""
    executed = {}
    for page in pages:
        parameters = dict(page.parameters)
        notebook = papermill.execute_notebook(
            page.read_notebook(), None, parameters, progress_bar=False
        )
        executed[page.name] = ExecutedNotebook(notebook, [])
    return executed


def print_digests(execute_pages):
    """Execute every page with `execute_pages`, and print its name and the digest of its outputs.

    Pages that depend on the outputs of the papers' pages run last, with those as a parameter.
    """
    pages = read_book_pages()
    dependent_pages = [page for page in pages if paper_outputs.needs_paper_outputs(page)]
    executed = execute_pages([page for page in pages if page not in dependent_pages])
    notebooks = {name: result.notebook for name, result in executed.items()}
    dependencies = paper_outputs.collect_paper_outputs(pages, notebooks, execute_pages)
    executed |= execute_pages(
        paper_outputs.add_paper_outputs_parameter(dependent_pages, dependencies)
    )
    for name, result in executed.items():
        cells = [cell for cell in result.notebook.cells if "uncaptioned" not in cell.metadata.tags]
        outputs = [output for cell in cells for output in cell.get("outputs", ())]
        text = json.dumps([output.get("data") for output in outputs], sort_keys=True)
        print(name, hashlib.sha256(text.encode()).hexdigest())


if __name__ == "__main__":
    if sys.argv[1] == "ours":
        with start_kernel_pool() as kernel_pool:
            print_digests(lambda pages: kernel_pool.execute_pages(pages, figure_formats="svg"))
    else:
        print_digests(execute_with_papermill)
