"""Execute the report's notebooks on one table, and write the page, tables and figures."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat

from mmre.errors import RunError
from mmre.execution import NotebookPage, ProgressCallback, start_kernel_pool
from mmre.rendering import make_relative_source_path, publish_output, validate_output_directory
lazy from mmre.data import Projects, build_methods_files
lazy from mmre.evaluation import (
    Analysis,
    create_analysis,
    list_report_notebooks,
    render_table_files,
    write_report_methods,
)
lazy from mmre.execution import extract_figure_files, make_standalone_notebook
lazy from mmre.io import load
lazy from mmre.rendering import encode_row_status_csv, to_json
lazy from mmre.reporting.page import render_report_html


def select_report_pages(
    analysis: Analysis,
    source: str | list[str],
    options: Mapping[str, Any],
    measure: str | None = None,
    method: str | None = None,
) -> list[NotebookPage]:
    """Return a page for each report notebook whose required columns the table has.

    Parameters
    ----------
    analysis
        The analysis of the table.
    source
        The table's file, files or data set name.
    options
        Keyword arguments of `mmre.load`. One that a notebook declares as a parameter is passed as
        that parameter. The others are passed in the parameter `options`.
    measure, method
        Passed to each notebook that declares them, unless None.

    Returns
    -------
    list of NotebookPage
        The pages, in the report's order.
    """
    pages = []
    for page_name in list_report_notebooks(analysis):
        notebook = f"report/{page_name}"
        defaults = NotebookPage(page_name, notebook).read_default_parameters()
        declared_options = {name: value for name, value in options.items() if name in defaults}
        extra_options = {name: value for name, value in options.items() if name not in defaults}
        for name, value in {"measure": measure, "method": method}.items():
            if value is not None and name in defaults:
                declared_options[name] = value
        parameters = {"source": source, **declared_options, "options": extra_options}
        pages.append(NotebookPage(page_name, notebook, parameters, should_keep_warnings=False))
    return pages


def _make_parameter_paths_relative(
    output_directory: Path, parameters: Mapping[str, Any]
) -> dict[str, Any]:
    """Return a copy of a page's `parameters` with each file path relative to `output_directory`."""
    source = parameters["source"]
    relative_source = (
        make_relative_source_path(output_directory, source)
        if isinstance(source, str)
        else [make_relative_source_path(output_directory, path) for path in source]
    )
    options = dict(parameters["options"])
    for option_name in options.keys() & {"card", "open_file"}:
        options[option_name] = make_relative_source_path(output_directory, options[option_name])
    return {**parameters, "source": relative_source, "options": options}


def _render_analysis_files(analysis: Analysis) -> dict[str, bytes]:
    """Return the files that need no notebook: the tables, rows.csv, methods.* and results.json."""
    projects = analysis.projects
    files = {f"tables/{name}": table for name, table in render_table_files(analysis).items()}
    files["rows.csv"] = encode_row_status_csv(
        *projects.row_status_tables, simulated=projects.simulated
    )
    files |= build_methods_files(write_report_methods(analysis))
    return files | {"results.json": to_json(analysis.to_dict()).encode()}


def _render_notebook_files(
    title: str, methods_text: str, standalone_notebooks: Mapping[str, Any], executions: list[Any]
) -> dict[str, bytes]:
    """Return the files that come from the notebooks: the figures, report.html and each .ipynb.

    The figures are read from `executions`, because a standalone notebook has no figure files.
    """
    executed_cells = [cell for execution in executions for cell in execution.notebook.cells]
    figures = extract_figure_files({"cells": executed_cells})
    files = {f"figures/{name}": figure for name, figure in figures.items()}
    cells = [cell for notebook in standalone_notebooks.values() for cell in notebook.cells]
    files["report.html"] = render_report_html(title, cells, methods_text).encode()
    for filename, notebook in standalone_notebooks.items():
        files[filename] = nbformat.writes(notebook).encode()
    return files


def write_report(
    sources: list[str],
    options: Mapping[str, Any],
    output_directory: Path,
    progress: ProgressCallback,
    *,
    measure: str | None = None,
    method: str | None = None,
) -> tuple[Projects, list[str]]:
    """Analyse a table, and write report.html with its notebooks, tables and figures.

    Parameters
    ----------
    sources
        The files that together form the table, or one data set name.
    options
        Keyword arguments of `mmre.load`.
    output_directory
        The report's directory. It is left unchanged if any step fails.
    progress
        Called with a description of the step, the completed count and the total count.
    measure
        The measure that decides a comparison. None means the default.
    method
        The confidence interval method. None means the default.

    Returns
    -------
    projects
        The loaded data.
    notices
        Messages from publishing, such as the new name of an output file that the user had edited.

    Raises
    ------
    InputError
        If the table or an option is invalid, or `output_directory` has conflicting files.
    RunError
        If a notebook fails.
    """
    validate_output_directory(
        output_directory, "report", ["report.html", "results.json", "rows.csv"]
    )
    source = sources if len(sources) > 1 else sources[0]
    with ThreadPoolExecutor(1) as executor, start_kernel_pool(progress, 2) as kernel_pool:
        # The kernels take seconds to start, which overlaps with the lazy imports and the loading.
        progress("reading the data", 0, 0)
        projects = load(source, frame=False, **options)
        analysis = create_analysis(projects, measure=measure, method=method)
        analysis_files_future = executor.submit(_render_analysis_files, analysis)
        pages = select_report_pages(analysis, source, options, measure, method)
        try:
            executions = kernel_pool.execute_pages(pages, figure_formats="svg pdf png")
        except RunError:
            # Invalid input fails the notebooks too. Prefer the analysis's error, which is clearer.
            analysis_files_future.result()
            raise
    standalone_notebooks = {
        f"{page_number}-{page.name}.ipynb": make_standalone_notebook(
            executions[page.name].notebook,
            _make_parameter_paths_relative(output_directory, page.parameters),
        )
        for page_number, page in enumerate(pages, start=1)
    }
    title = f"Estimates and effort in {analysis.projects.name}"
    files = analysis_files_future.result()
    files |= _render_notebook_files(
        title, files["methods.txt"].decode(), standalone_notebooks, list(executions.values())
    )
    with publish_output(output_directory, "report") as output:
        output.write_files(files)
    return analysis.projects, output.notices
