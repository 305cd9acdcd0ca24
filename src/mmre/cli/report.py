"""`mmre report`: write the analysis of a table as one HTML page."""

from pathlib import Path
from typing import Any

import typer

from mmre.cli.options import (
    MeasureOption,
    MethodOption,
    OutputDirectoryOption,
    RowsFileOption,
    SourcesArgument,
    add_read_and_forecast_options,
    report_progress_and_errors,
    validate_rows_path,
    write_row_status_file,
)
lazy from mmre.findings.wording import replace_control_characters
lazy from mmre.rendering import build_source_blocks
lazy from mmre.reporting import write_report


@add_read_and_forecast_options
def run_report(
    sources: SourcesArgument,
    rows_path: RowsFileOption = None,
    measure: MeasureOption = None,
    method: MethodOption = None,
    output_directory: OutputDirectoryOption = Path("mmre-report"),
    **options: Any,
) -> None:
    """Write what `score` finds as one page to send to a colleague, with its tables and figures."""
    with report_progress_and_errors() as progress:
        validate_rows_path(rows_path)
        projects, notices = write_report(
            sources, options, output_directory, progress, measure=measure, method=method
        )
        write_row_status_file(rows_path, sources, options, projects)
    source_lines = [block.text for block in build_source_blocks(projects)]
    report_path = output_directory / "report.html"
    for line in [*source_lines, f"The report is at {report_path}.", *notices]:
        typer.echo(replace_control_characters(line))
