"""`mmre score`: evaluate the estimates in a table, and print the results."""

import sys
from typing import Annotated, Any

import typer

from mmre.cli.options import (
    JsonOption,
    MeasureOption,
    MethodOption,
    RowsFileOption,
    SourcesArgument,
    add_read_and_forecast_options,
    report_progress_and_errors,
    validate_rows_path,
    write_row_status_file,
)
lazy from mmre.evaluation import create_analysis, render_brief_text, render_full_text
lazy from mmre.io import load
lazy from mmre.rendering import to_json

ShowAllOption = Annotated[
    bool, typer.Option("--all", help="Print the details, the breakdowns and every measure too.")
]


@add_read_and_forecast_options
def run_score(
    sources: SourcesArgument,
    rows_path: RowsFileOption = None,
    measure: MeasureOption = None,
    method: MethodOption = None,
    should_show_all: ShowAllOption = False,
    as_json: JsonOption = False,
    **options: Any,
) -> None:
    """Print how far off the estimates in a table were, and what to allow."""
    with report_progress_and_errors():
        validate_rows_path(rows_path)
        projects = load(sources, frame=False, **options)
        write_row_status_file(rows_path, sources, options, projects)
        analysis = create_analysis(projects, measure=measure, method=method)
        if as_json:
            text = to_json(analysis.to_dict())
        else:
            render_text = render_full_text if should_show_all else render_brief_text
            text = render_text(analysis, use_color=sys.stdout.isatty())
    typer.echo(text)
