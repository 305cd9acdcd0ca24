"""A page's downloadable notebook has the page's parameters, and runs with one of them changed."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import override
from unittest import mock

import nbformat
import papermill.cli
import pytest
from bs4 import BeautifulSoup

from mmre.book import paper_outputs
from mmre.execution.kernels import start_kernel_pool
from mmre.execution.pages import NotebookPage, read_book_pages


@dataclass(frozen=True)
class DownloadedPage(NotebookPage):
    """A page whose notebook is the site's download, and not the script in `notebooks/`."""

    download_path: Path | None = None

    @override
    def read_notebook(self):
        return nbformat.read(self.download_path, 4)


def create_downloaded_page(site, page, **parameters):
    download_path = site / "_sources" / f"{page.name}.ipynb"
    return DownloadedPage(page.name, page.notebook, parameters, download_path=download_path)


def list_outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def join_output_text(notebook):
    return "\n".join(
        output.get("text") or output.data["text/plain"] for output in list_outputs(notebook)
    )


def find_papermill_hint(site, page):
    """Return the element of the built page that explains how to change a parameter, or None."""
    document = BeautifulSoup((site / f"{page.name}.html").read_text("utf-8"), "html.parser")
    return document.select_one(".how-to")


def parse_papermill_command(hint):
    """Return the keyword arguments with which the command in `hint` calls `execute_notebook`."""
    (command,) = [code.get_text() for code in hint("code") if "papermill" in code.get_text()]
    _, *arguments = shlex.split(command)
    with (
        mock.patch("papermill.cli.execute_notebook") as execute_notebook,
        mock.patch("logging.basicConfig"),
    ):
        papermill.cli.papermill(arguments, standalone_mode=False)
    return execute_notebook.call_args.kwargs


@pytest.mark.parametrize("page", read_book_pages(), ids=lambda page: page.name)
def test_download_has_page_parameters_in_one_cell_and_no_book_markup(page, site):
    downloaded_page = create_downloaded_page(site, page)
    notebook = downloaded_page.read_notebook()
    nbformat.validate(notebook)
    expected_parameters = page.read_default_parameters() | dict(page.parameters)
    assert downloaded_page.read_default_parameters() == expected_parameters
    assert sum("parameters" in " ".join(cell.metadata.tags) for cell in notebook.cells) == 1
    markdown = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert not re.search(r"\{cite|```\{|\.ipynb\)|\.md\)", markdown)
    # The script's heading is kept, because it names no data set that a parameter could change.
    expected_heading = page.read_notebook().cells[0].source.splitlines()[0]
    assert notebook.cells[0].source.splitlines()[0] == expected_heading


def test_download_runs_with_parameters_from_its_hint(site, public_paths):
    pages = [create_downloaded_page(site, page) for page in read_book_pages()]
    overridden_pages = []
    for page in pages:
        defaults = page.read_default_parameters()
        # Fewer samples keep the simulations fast.
        overrides = {"samples": 50} if "samples" in defaults else {}
        hint = find_papermill_hint(site, page)
        if hint is not None:
            assert "pip install" in hint.get_text()
            arguments = parse_papermill_command(hint)
            assert arguments["input_path"] == page.download_path.name
            assert all(defaults[name] != value for name, value in arguments["parameters"].items())
            overrides |= arguments["parameters"]
        overridden_pages.append(create_downloaded_page(site, page, **overrides))

    # Outside a build, a summary page executes all the papers' pages. One such page is tested that
    # way, and the others receive the outputs that the downloads contain.
    standalone_page, *injected_pages = filter(paper_outputs.needs_paper_outputs, overridden_pages)
    with start_kernel_pool() as kernel_pool:
        notebooks = {page.name: page.read_notebook() for page in pages}
        outputs = paper_outputs.collect_paper_outputs(pages, notebooks, kernel_pool.execute_pages)
        other_pages = [page for page in overridden_pages if page not in injected_pages]
        executions = kernel_pool.execute_pages(
            [*other_pages, *paper_outputs.add_paper_outputs_parameter(injected_pages, outputs)]
        )

    for page_name, execution in executions.items():
        stream_names = [output.get("name") for output in list_outputs(execution.notebook)]
        assert "stderr" not in stream_names, page_name
    texts = {name: join_output_text(execution.notebook) for name, execution in executions.items()}
    assert " reproduce from the" in texts[standalone_page.name]
    assert "83 reproduce" not in texts[standalone_page.name]
    assert "The data: Finnish" in texts["stensrud2003/size-finnish"]
    assert "MMRE is 0.796" in texts["stensrud2003/size-finnish"]
    assert "The data: DMR" in texts["stensrud2003/model-dmr"]
    assert "We changed" not in texts["stensrud2003/model-dmr"]
    assert "The data: PSP" in texts["jorgensen2022/psp"]
