"""`mmre rank`: rank models across data sets by the accuracy of their predictions."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mmre.cli.options import JsonOption, MethodOption, add_read_options, report_progress_and_errors
lazy from mmre.io import compute_source_checksum, read_prediction_files
lazy from mmre.ranking import (
    format_ranking_for_terminal,
    rank,
    serialize_ranking,
    write_ranking_files,
)
lazy from mmre.rendering import to_json

_FILES_HELP = (
    "A table with the columns dataset, project, model, actual and estimate; or one file for each "
    "data set, with the actual and a column for each model."
)
_MEASURE_HELP = "mmre, mdmre, pred25, mmer, mbre, mibre, mae, mdae, marl, rmse or sa."
_OUTPUT_DIRECTORY_HELP = (
    "Write LaTeX and CSV tables, PDF and SVG figures and a methods paragraph here."
)


@add_read_options()
def run_rank(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help=_FILES_HELP)],
    measure: Annotated[str, typer.Option(metavar="NAME", help=_MEASURE_HELP)] = "marl",
    method: MethodOption = None,
    output_directory: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help=_OUTPUT_DIRECTORY_HELP)
    ] = None,
    as_json: JsonOption = False,
    **options: Any,
) -> None:
    """Rank models across data sets, from their predictions."""
    with report_progress_and_errors():
        predictions, notices = read_prediction_files(paths, **options)
        ranking = rank(predictions, measure.lower(), method=(method or "auto").lower())
        checksums = [compute_source_checksum(str(path)) for path in paths]
        if as_json:
            text = to_json(serialize_ranking(ranking, checksums))
        else:
            text = format_ranking_for_terminal(ranking, checksums)
        if output_directory is not None:
            notices += [
                *write_ranking_files(ranking, checksums, output_directory),
                f"The tables and figures are in {output_directory}.",
            ]
        elif not as_json:
            notices += ["--out DIR writes the tables, figures and methods for a paper."]
    typer.echo(text)
    for notice in notices:
        typer.echo(notice, err=as_json)
