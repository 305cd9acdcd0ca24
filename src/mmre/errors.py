"""The exceptions that the command line reports as a message, without a traceback."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

# Maps the description of each possible interpretation to the read options that select it.
type AmbiguityResolutions = Mapping[str, Mapping[str, Any]]


class InputError(ValueError):
    """A file, column, option or array is invalid. The message names the cause."""


class RunError(RuntimeError):
    """A notebook, a site build or a checksum failed. The message names the location and cause."""


def format_option_flag(option_name: str) -> str:
    """Return the command-line flag of a `ReadOptions` field: "--total-row" for "total_row"."""
    return "--" + option_name.replace("_", "-")


def _quote_shell_argument(value: str) -> str:
    """Quote `value` if necessary.

    Double quotes work in every shell, so they are used unless `value` contains a character that
    is special inside them.
    """
    if shlex.quote(value) == value or any(character in value for character in '"$`\\!'):
        return shlex.quote(value)
    return f'"{value}"'


def format_cli_options(options: Mapping[str, Any]) -> str:
    """Format read `options` as command-line arguments. A list value repeats its flag.

    >>> format_cli_options({"finished": ["Live", "In use"], "total_row": "6,9", "day_first": False})
    '--finished Live --finished "In use" --total-row 6,9 --month-first'
    """
    arguments = []
    for option_name, value in options.items():
        flag = format_option_flag(option_name)
        if isinstance(value, bool):
            arguments.append(flag if value else "--month-first")
        else:
            values = value if isinstance(value, list) else [str(value)]
            arguments += [f"{flag} {_quote_shell_argument(item)}" for item in values]
    return " ".join(arguments)


@dataclass(frozen=True)
class Ambiguity:
    """A property of a table that cannot be inferred, with the options that resolve it.

    If `resolutions` is empty, no option helps, and `message` says how to correct the file.
    """

    message: str
    resolutions: AmbiguityResolutions

    def __str__(self) -> str:
        resolution_lines = [
            f"   {description}: {format_cli_options(options)}"
            for description, options in self.resolutions.items()
        ]
        return "\n".join([self.message, *resolution_lines])


class AmbiguousInputError(InputError):
    """A table cannot be read until its `ambiguities` are resolved. The message lists them all."""

    def __init__(self, ambiguities: Sequence[Ambiguity]) -> None:
        super().__init__(ambiguities)
        self.ambiguities = list(ambiguities)

    def __str__(self) -> str:
        lines = [str(self.ambiguities[0])]
        if len(self.ambiguities) > 1:
            lines = [f"There are {len(self.ambiguities)} questions."]
            for number, ambiguity in enumerate(self.ambiguities, start=1):
                lines.append(f"{number}. {ambiguity}")
        if any(ambiguity.resolutions for ambiguity in self.ambiguities):
            lines.append("To keep the answers for next time, put them in a card: see `mmre card`.")
        return "\n".join(lines)
