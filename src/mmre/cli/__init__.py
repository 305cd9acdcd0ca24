"""The command-line interface. Heavy imports are lazy, so that --help loads no numerical library.

`score`, `report`, `forecast`, `card`, `rank` and `replicate` each implement the command of that
name. `book` implements `build`, `pdf` and `check`. `options` has the shared options and the error
handling. The docstring of each `run_*` function is its command's --help text.
"""

from typing import Annotated
lazy from importlib.metadata import version

import typer

from mmre.cli import book, card, forecast, rank, replicate, report, score
from mmre.cli.options import CommandGroup

app = typer.Typer(
    cls=CommandGroup,
    help="When can MMRE be trusted? Build the book, or run its analyses on your own estimates.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(is_requested: bool) -> None:
    """Print the installed version and exit, if --version was given."""
    if is_requested:
        installed_version = version("mmre")
        typer.echo(f"mmre {installed_version}")
        raise typer.Exit


_VERSION_OPTION = typer.Option(
    "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
)


@app.callback()
def _handle_global_options(should_print_version: Annotated[bool, _VERSION_OPTION] = False) -> None:
    """Declare the options that precede the command name. Their callbacks do the work."""


app.command("score")(score.run_score)
app.command("report")(report.run_report)
app.command("forecast")(forecast.run_forecast)
app.command("card")(card.run_card)
app.command("rank")(rank.run_rank)
app.command("replicate")(replicate.run_replicate)

app.command("build")(book.run_build)
app.command("pdf")(book.run_pdf)
app.command("check")(book.run_check)
