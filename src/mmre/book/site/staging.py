"""Write Jupyter Book's source directory: the prose, rendered templates and executed notebooks."""

import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import jinja2
import nbformat

from mmre.book.build_cache import get_installed_versions
from mmre.data import ReadOptions, load_catalogue
from mmre.errors import format_option_flag
from mmre.evaluation import create_analysis, render_full_text
from mmre.execution import (
    NotebookPage,
    extract_and_link_result_files,
    make_standalone_notebook,
    replace_notebook_parameters,
    strip_internal_links,
)
from mmre.io import compute_source_checksum, load
from mmre.paths import BOOK_DIRECTORY
from mmre.statistics import MEASURES

_SOLUTION_TOGGLE_LABELS = {
    "code_prompt_show": "Show the solution",
    "code_prompt_hide": "Hide the solution",
}


def _resolve_page_parameters(page: NotebookPage) -> dict[str, Any]:
    """Return the notebook's default parameters, overridden by those of `page`."""
    return page.read_default_parameters() | dict(page.parameters)


def choose_example_parameter_override(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Choose one parameter and another value for it, as the example in a page's papermill hint.

    Parameters
    ----------
    parameters
        All the page's parameters, including the defaults.

    Returns
    -------
    dict
        A single item. Its value requires no file from the reader.
    """
    entry = load_catalogue().get(parameters.get("source") or "")
    if parameters.get("corrections") is True and entry and entry.corrections:
        return {"corrections": False}
    if "seed" in parameters:
        return {"seed": parameters["seed"] + 1}
    if "size" in parameters and "corrections" in parameters:
        return {"source": "maxwell"}
    if "corrections" in parameters:
        return {"corrections": False}
    for name, value in parameters.items():
        if type(value) in (int, float):
            return {name: value // 2 if type(value) is int else value / 2}
        if isinstance(value, list):
            return {name: value[:1]}
    fallback_values = {
        "measure": "mae",
        "method": "bca",
        "options": {"group": "none"},
        "source": "kitchenham",
    }
    name = next((name for name in fallback_values if name in parameters), next(iter(parameters)))
    return {name: fallback_values.get(name, parameters[name])}


def _create_papermill_hint_cell(page: NotebookPage) -> Any:
    """Return a Markdown cell that explains how to run `page` with another parameter value."""
    ((name, value),) = choose_example_parameter_override(_resolve_page_parameters(page)).items()
    override_option = f"-p {name} {value}"
    if isinstance(value, list | dict):
        override_option = f'-y "{name}: {value}"'
    file_stem = page.name.rpartition("/")[2]
    hint = (
        "To change these parameters, run `pip install .` in a checkout of this book, which "
        "installs `mmre` and papermill. Download the page from the button at its top, and run "
        f"`papermill {file_stem}.ipynb mine.ipynb {override_option}`. Or run `make lab` in the "
        f"checkout, and edit `notebooks/{page.notebook}.py`."
    )
    source = f"```{{div}} small how-to\n{hint}\n```"
    return nbformat.v4.new_markdown_cell(source, id="how-to", metadata={"tags": []})


def _prepare_notebook_for_site(notebook: Any, page: NotebookPage, is_book: bool) -> Any:
    """Return a copy of `notebook` with the parameters, title and introduction of `page`.

    In the book, the cells' tags determine which code is collapsed. In a study, the setup code is
    removed and all other code is collapsed.
    """
    notebook = replace_notebook_parameters(notebook, page.parameters)
    title_cell = notebook.cells[0]
    if not is_book:
        strip_internal_links(notebook)
    if page.title:
        title_cell.source = re.sub(
            r"^# .*", lambda _: f"# {page.title}", title_cell.source, count=1
        )
    if page.intro:
        title_cell.source += f"\n\n{page.intro}"
    cells = []
    for cell in notebook.cells:
        tags = cell.metadata.tags
        if not (page.intro and "explanation" in tags):
            cells.append(cell)
        if "solution" in tags:
            tags.append("hide-cell")
            cell.metadata["mystnb"] = _SOLUTION_TOGGLE_LABELS
        if "parameters" in tags and "remove-cell" not in tags and is_book:
            cells.append(_create_papermill_hint_cell(page))
        if not is_book and cell.cell_type == "code" and "remove-input" not in tags:
            is_setup_cell = "parameters" in tags or cell.source.startswith("import ")
            tags.append("remove-input" if is_setup_cell else "hide-input")
    notebook.cells = cells
    return notebook


def stage_pages(
    source_directory: Path,
    pages: Sequence[NotebookPage],
    notebooks: Mapping[str, Any],
    *,
    is_book: bool,
) -> dict[str, bytes]:
    """Write each page as NAME.ipynb, and its standalone notebook as NAME.download.

    Parameters
    ----------
    source_directory
        Jupyter Book's source directory.
    pages
        The pages to write.
    notebooks
        The executed notebooks, by page name.
    is_book
        True for the book, and False for a study.

    Returns
    -------
    dict
        The files of the pages' tables and figures, by their paths relative to the site's root.
    """
    result_files: dict[str, bytes] = {}
    for page in pages:
        path = source_directory / f"{page.name}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        notebook = nbformat.from_dict(notebooks[page.name])
        standalone_notebook = make_standalone_notebook(notebook, page.parameters)
        nbformat.write(standalone_notebook, source_directory / f"{page.name}.download")
        notebook = _prepare_notebook_for_site(notebook, page, is_book)
        result_files |= extract_and_link_result_files(page.name, notebook)
        nbformat.write(notebook, path)
    return result_files


def _render_score_output(source: str) -> str:
    """Return the output of `mmre score SOURCE --all`, wrapped to fit a code block in the book."""
    return render_full_text(create_analysis(load(source)), width=76)


def _build_template_context(pages: Sequence[NotebookPage]) -> dict[str, Any]:
    """Return the variables that the book's *.md.jinja templates can use."""
    parameters_by_page = {page.name: _resolve_page_parameters(page) for page in pages}
    return {
        "catalogue": load_catalogue(),
        "compute_source_checksum": compute_source_checksum,
        "measures": MEASURES,
        "read_options": [
            (
                field.metadata["flag"] or format_option_flag(field.name),
                field.metadata["metavar"],
                field.metadata["help"],
            )
            for field in fields(ReadOptions)
        ],
        "render_score_output": _render_score_output,
        "seeds": {
            page_name: parameters["seed"]
            for page_name, parameters in parameters_by_page.items()
            if "seed" in parameters
        },
        "versions": get_installed_versions(),
    }


def stage_book(
    source_directory: Path, pages: Sequence[NotebookPage], notebooks: Mapping[str, Any]
) -> dict[str, bytes]:
    """Copy `book/` to `source_directory`, render its templates, and write the notebook pages.

    The parameters and the result are those of `stage_pages`.
    """
    shutil.copytree(
        BOOK_DIRECTORY,
        source_directory,
        ignore=shutil.ignore_patterns("*.jinja"),
        copy_function=shutil.copyfile,
        dirs_exist_ok=True,
    )
    context = _build_template_context(pages)
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True)
    for template_path in BOOK_DIRECTORY.rglob("*.md.jinja"):
        template = environment.from_string(template_path.read_text(encoding="utf-8"))
        output_path = source_directory / template_path.relative_to(BOOK_DIRECTORY).with_suffix("")
        output_path.write_text(template.render(context), encoding="utf-8")
    return stage_pages(source_directory, pages, notebooks, is_book=True)
