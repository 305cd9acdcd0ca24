"""The options, progress reporting and error handling that the commands share."""

import atexit
import gc
import os
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import fields
from functools import update_wrapper
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, override

import typer
from typer.core import TyperGroup
lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from mmre.data import ReadOptions
from mmre.errors import InputError, RunError
lazy from mmre.data import Projects
lazy from mmre.rendering import ROWS_HEADER_PREFIX, encode_row_status_csv

# These aliases are assignments, because Typer misinterprets a list type in a `type` statement.
SourcesArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCE...",
        help="A CSV, TSV, Excel, ARFF, JSON or Parquet file, or a data set's name. Try: example. "
        "Several files are one history.",
    ),
]
CardFileOption = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="A card from `mmre card`, which says how to read the table."),
]
RowsFileOption = Annotated[
    Path | None,
    typer.Option("--rows", metavar="FILE", help="Write each row's use and reason here, as CSV."),
]
OpenFileOption = Annotated[
    str | None,
    typer.Option("--open", metavar="FILE", help="The tasks to forecast, in place of SOURCE's own."),
]
BudgetOption = Annotated[
    str | None,
    typer.Option(metavar="AMOUNT", help="A total to stay within, as 1,200 or 2w 3d."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON in place of text.")]
MeasureOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The measure that decides a comparison, such as mae or mmre. marl unless given.",
        show_default=False,
    ),
]
MethodOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="bca gives every measure the textbook BCa interval."),
]
OutputDirectoryOption = Annotated[
    Path, typer.Option("--out", metavar="DIR", help="The folder to write in.")
]


def _iter_read_option_annotations() -> Iterator[tuple[str, Any]]:
    """Yield the name and the Typer annotation of each field of `ReadOptions`."""
    # A float is passed on as a string, because its decimal separator may be a comma.
    cli_types: dict[Any, Any] = {tuple[str, ...]: list[str] | None, float | None: str | None}
    for field in fields(ReadOptions):
        metadata = field.metadata
        flags = [metadata["flag"]] if metadata["flag"] else []
        option = typer.Option(
            *flags, metavar=metadata["metavar"], help=metadata["help"], show_default=False
        )
        cli_type = cli_types.get(field.type, field.type)
        yield field.name, Annotated[cli_type, option]


def add_read_options(
    **extra_annotations: Any,
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Return a decorator that gives a command an option for each field of `ReadOptions`.

    Parameters
    ----------
    **extra_annotations
        The Typer annotations of further options, by parameter name.

    Returns
    -------
    callable
        The decorator. The command's last parameter must be `**options`, which receives the added
        options that the user gave.
    """
    added_parameters = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in [*extra_annotations.items(), *_iter_read_option_annotations()]
    ]

    def wrap_command(command: Callable[..., None]) -> Callable[..., None]:
        *declared_parameters, _ = signature(command).parameters.values()
        parameters = [*declared_parameters, *added_parameters]

        def run_command(**values: Any) -> None:
            command(**{name: value for name, value in values.items() if value not in (None, [])})

        update_wrapper(run_command, command, assigned=["__name__", "__doc__"])
        run_command.__annotations__ = {
            parameter.name: parameter.annotation for parameter in parameters
        }
        run_command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        return run_command

    return wrap_command


add_read_and_forecast_options = add_read_options(
    card=CardFileOption, open_file=OpenFileOption, budget=BudgetOption
)


def validate_rows_path(path: Path | None) -> None:
    """Raise an `InputError` if `path` is a non-empty file that --rows did not write."""
    if path is None or not path.is_file():
        return
    with path.open("rb") as file:
        prefix = file.read(len(ROWS_HEADER_PREFIX))
    if prefix not in (b"", ROWS_HEADER_PREFIX):
        raise InputError(
            f"--rows names {path}, which exists and was not written by --rows; refusing to "
            "overwrite it. Give --rows a new file name."
        )


def write_row_status_file(
    path: Path | None, sources: list[str], options: dict[str, Any], projects: Projects
) -> None:
    """Write the status of each row of `projects` as CSV.

    Parameters
    ----------
    path
        The value of --rows. If None, nothing is written.
    sources, options
        The command's arguments, which name its input files.
    projects
        The loaded data.

    Raises
    ------
    InputError
        If `path` is an input file, or another file that --rows did not write.
    """
    if path is None:
        return
    for input_name in filter(None, [*sources, options.get("card"), options.get("open_file")]):
        input_path = Path(input_name).expanduser()
        if path.exists() and input_path.exists() and path.samefile(input_path):
            raise InputError(
                f"--rows names the input file {input_name}; refusing to overwrite it. "
                "Give --rows a new file name."
            )
    validate_rows_path(path)
    path.write_bytes(
        encode_row_status_csv(*projects.row_status_tables, simulated=projects.simulated)
    )


def _reject_repeated_options(command: Any, parent_context: Any, arguments: list[str]) -> None:
    """Fail with a usage error if a single-valued option, or a value of any option, is repeated.

    By default, the parser keeps the last value of a single-valued option and drops the others.
    """
    context = command.context_class(command, info_name=command.name, parent=parent_context)
    values, _, occurrences = command.make_parser(context).parse_args(list(arguments))
    for option, count in Counter(occurrences).items():
        flag = "/".join(option.opts + option.secondary_opts)
        if count > 1 and not option.multiple:
            context.fail(f"{flag} is given {count} times, but can be given only once.")
        if count > 1 and len(set(values[option.name])) < count:
            context.fail(f"{flag} is given the same value twice.")


class CommandGroup(TyperGroup):
    """A command group that rejects repeated options, and reports an `OSError` in one line."""

    @override
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, arguments = super().resolve_command(ctx, args)
        _reject_repeated_options(command, ctx, arguments)
        return name, command, arguments

    @override
    def main(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().main(*args, **kwargs)
        except OSError as error:
            message = str(error.strerror or error)
            if error.filename:
                message += f": {error.filename}"
            typer.echo(f"Error: {message}", err=True)
            # If stdout is full, Python would fail again when it flushes the stream at exit.
            with suppress(OSError):
                sys.stdout.close()
            sys.exit(1)


def _configure_garbage_collector() -> None:
    """Make garbage collection infrequent, and skip it at exit.

    The libraries' objects live as long as the process. By default, Python scans them many times
    during the imports and again at exit, which takes a quarter of a command's run time.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@contextmanager
def report_progress_and_errors() -> Iterator[Callable[[str, int, int], None]]:
    """Configure the process for a command, and report its progress and errors on stderr.

    Yields
    ------
    callable
        The progress callback. It takes a description of the step, the completed count and the
        total count, which is 0 if unknown.

    Raises
    ------
    typer.Exit
        With code 2 after an `InputError`, and code 1 after a `RunError` or `MemoryError`.
    """
    _configure_garbage_collector()
    # The matrices are small, so more threads would only occupy CPUs by busy-waiting.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    console = Console(stderr=True)
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    progress_bar = Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    )
    task_id = progress_bar.add_task("working", total=None)

    def update_progress(step: str, completed_count: int, total_count: int) -> None:
        description = f"[{completed_count}/{total_count}] {step}" if total_count else step
        progress_bar.update(
            task_id, description=description, completed=completed_count, total=total_count or None
        )
        if progress_bar.disable:
            typer.echo(description, err=True)

    try:
        with nullcontext() if progress_bar.disable else progress_bar:
            yield update_progress
    except (InputError, RunError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(2 if isinstance(error, InputError) else 1) from error
    except MemoryError as error:
        typer.echo("Error: There is not enough memory. Export fewer rows or columns.", err=True)
        raise typer.Exit(1) from error
