"""`mmre replicate`: build or check a study, which runs the papers on a user's data sets."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mmre.cli.options import (
    CardFileOption,
    OutputDirectoryOption,
    add_read_options,
    report_progress_and_errors,
)
from mmre.errors import InputError
lazy from mmre.book import summarize_baseline_matches
lazy from mmre.findings.wording import replace_control_characters
lazy from mmre.replication import build_study, check_study

DatasetsArgument = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="SOURCE...",
        help="A file, a data set's name, or a TOML file of cards. Each is a data set of its own.",
        show_default=False,
    ),
]
CheckOption = Annotated[
    bool,
    typer.Option(
        "--check",
        help="Run it all again, write nothing, and exit 1 if a result differs from the folder's. "
        "With no SOURCE, the folder's cards are used.",
    ),
]


@add_read_options(card=CardFileOption)
def run_replicate(
    sources: DatasetsArgument = None,
    output_directory: OutputDirectoryOption = Path("mmre-study"),
    should_check: CheckOption = False,
    **options: Any,
) -> None:
    """Run the papers' sections on your own data sets, and build a site with the pooled answer."""
    sources = sources or []
    with report_progress_and_errors() as progress:
        if not sources and not should_check:
            raise InputError(
                "At least one SOURCE is required without --check. "
                "Try: mmre replicate china maxwell nasa93"
            )
        if should_check:
            comparisons, problems = check_study(sources, options, output_directory, progress)
            status_line = "FAILED" if problems else "Passed."
            messages = [*problems, *summarize_baseline_matches(comparisons), status_line]
        else:
            problems = []
            executed_page_names, notices = build_study(sources, options, output_directory, progress)
            index_path = output_directory / "index.html"
            executed_count = len(executed_page_names)
            status_line = f"The study is at {index_path}. Notebooks executed: {executed_count}."
            messages = [*notices, status_line]
    for line in "\n".join(messages).splitlines():
        typer.echo(replace_control_characters(line))
    raise typer.Exit(1 if problems else 0)
