"""`mmre forecast`: forecast the total effort of the open tasks."""

import sys
from typing import Any

import typer

from mmre.cli.options import (
    JsonOption,
    RowsFileOption,
    SourcesArgument,
    add_read_and_forecast_options,
    report_progress_and_errors,
    validate_rows_path,
    write_row_status_file,
)
from mmre.errors import InputError
lazy from mmre.forecasting import (
    build_forecast_document,
    describe_missing_backlog,
    forecast_backlog,
    render_forecast_text,
)
lazy from mmre.io import read_with_backlog_and_budget
lazy from mmre.rendering import to_json


@add_read_and_forecast_options
def run_forecast(
    sources: SourcesArgument,
    rows_path: RowsFileOption = None,
    as_json: JsonOption = False,
    **options: Any,
) -> None:
    """Print what the open tasks will take in total, judged by the finished ones."""
    with report_progress_and_errors():
        validate_rows_path(rows_path)
        projects = read_with_backlog_and_budget([*sources], options, requires_min_rows=False)
        write_row_status_file(rows_path, sources, options, projects)
        backlog_forecast = forecast_backlog(projects)
        if backlog_forecast is None:
            raise InputError(describe_missing_backlog(projects))
        if as_json:
            text = to_json(build_forecast_document(backlog_forecast))
        else:
            text = render_forecast_text(backlog_forecast, use_color=sys.stdout.isatty())
    typer.echo(text)
