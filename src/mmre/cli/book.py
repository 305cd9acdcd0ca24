"""`mmre build`, `mmre pdf` and `mmre check`: build the book, and check its results."""

import os
from pathlib import Path
from typing import Annotated

import typer

from mmre.cli.options import JsonOption, OutputDirectoryOption, report_progress_and_errors
from mmre.errors import InputError
lazy from mmre.book import build_book, check_book, find_chromium_executable
lazy from mmre.rendering import to_json

_REQUIRED_CHECKOUT_PATHS = ("notebooks", "data/catalogue.toml", "data/printed.csv", "_config.yml")


def select_book_root(*, is_checkout_required: bool = False) -> None:
    """Set `MMRE_BOOK` to the checkout that contains the working directory.

    Outside a checkout, unset it and print that the installed book is used. Call this before
    `mmre.paths` is imported, because that module reads the variable on import.

    Parameters
    ----------
    is_checkout_required
        Whether the command writes to the book, and so must not use the installed one.

    Raises
    ------
    InputError
        If the checkout is incomplete, or if one is required and there is none.
    """
    working_directory = Path.cwd()
    for directory in (working_directory, *working_directory.parents):
        if (directory / "book" / "plan.toml").is_file():
            missing_paths = [
                path for path in _REQUIRED_CHECKOUT_PATHS if not (directory / path).exists()
            ]
            if missing_paths:
                raise InputError(
                    f"{directory} has book/plan.toml but no {missing_paths[0]}. "
                    "Add chapters in a complete checkout of mmre."
                )
            os.environ["MMRE_BOOK"] = str(directory)
            return
    if is_checkout_required:
        raise InputError(
            f"--update cannot modify the installed book, and {working_directory} is not in a "
            "checkout (no book/plan.toml was found). Run it in a checkout of mmre."
        )
    os.environ.pop("MMRE_BOOK", None)
    typer.echo("This folder is not in a checkout, so the installed book is used.", err=True)


def _build_book_and_print_summary(output_directory: Path, *, with_pdf: bool) -> None:
    """Build the book, and print its location and which data sets were simulated."""
    with report_progress_and_errors() as progress:
        select_book_root()
        if with_pdf:
            find_chromium_executable()  # Fail before the slow build if there is no browser.
        result = build_book(output_directory, progress, with_pdf=with_pdf)
    for notice in result.notices:
        typer.echo(notice)
    index_path = output_directory / "index.html"
    executed_count = len(result.executed_page_names)
    typer.echo(f"The book is at {index_path}. Notebooks executed: {executed_count}.")
    private_titles = ", ".join(result.private_dataset_titles)
    typer.echo(f"Not public, so simulated by stand-ins: {private_titles}.")
    if result.fetch_errors:
        fetch_errors = " ".join(result.fetch_errors)
        typer.echo(
            f"{fetch_errors} Simulated stand-ins take their place, so those pages "
            "reproduce nothing. Connect to the network, or set MMRE_DATA."
        )


def run_build(output_directory: OutputDirectoryOption = Path("_build/html")) -> None:
    """Build the book, executing the notebooks that have changed."""
    _build_book_and_print_summary(output_directory, with_pdf=False)


def run_pdf(output_directory: OutputDirectoryOption = Path("_build/html")) -> None:
    """Build the book, and add to it the whole book as one PDF. Needs Chromium or Chrome."""
    _build_book_and_print_summary(output_directory, with_pdf=True)
    pdf_path = output_directory / "mmre.pdf"
    typer.echo(f"The PDF is at {pdf_path}.")


def run_check(
    page_name: Annotated[
        str | None,
        typer.Argument(metavar="[PAGE]", help="Check only this page, such as stensrud2003/data."),
    ] = None,
    as_json: JsonOption = False,
    should_update_baselines: Annotated[
        bool, typer.Option("--update", help="Rewrite the baselines.")
    ] = False,
) -> None:
    """Execute the notebooks afresh, and fail if a table, figure or sentence has changed."""
    with report_progress_and_errors() as progress:
        select_book_root(is_checkout_required=should_update_baselines)
        result = check_book(progress, page_name, should_update_baselines=should_update_baselines)
    if as_json:
        typer.echo(to_json(result.to_dict()))
        for problem in result.problems:
            typer.echo(problem, err=True)
    else:
        status_line = "FAILED" if result.problems else "Passed."
        typer.echo("\n".join([*result.problems, *result.format_summary_lines(), status_line]))
    raise typer.Exit(1 if result.problems else 0)
