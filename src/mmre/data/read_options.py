"""The options that determine how a table is read. The manual calls a set of them a *card*.

Each option is declared once, as a field of `ReadOptions`. It is a command-line option, a keyword
argument of `mmre.load`, and a key in a card's TOML file.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from mmre.errors import InputError, format_option_flag

# As the value of a column option, this states that no column has the role.
NO_COLUMN = "none"
STATE_OPTION_NAMES = ("finished", "unfinished", "cancelled")
ROW_OPTION_NAMES = ("total_row", "task_row", "skip_row", "end_row")
# `merge_options` appends to these options, and replaces all others.
_APPENDED_OPTION_NAMES = (*STATE_OPTION_NAMES, *ROW_OPTION_NAMES, "where", "open_where", "unit")
_CHOICES_BY_OPTION = {
    "decimal": (".", ","),
    "parent_amounts": ("sums", "own"),
    "repeats": ("copies", "latest", "log", "predictions", "separate"),
    "unnamed": ("parts", "tasks"),
}


def _make_option(help_text: str, metavar: str | None = "COLUMN", flag: str | None = None) -> Any:
    """Return the dataclass field of a single-valued option. `flag` overrides the default flag."""
    return field(default=None, metadata={"help": help_text, "metavar": metavar, "flag": flag})


def _make_list_option(help_text: str, metavar: str = "COLUMN") -> Any:
    """Return the dataclass field of a repeatable option."""
    metadata = {"help": f"{help_text} Repeatable.", "metavar": metavar, "flag": None}
    return field(default=(), metadata=metadata)


@dataclass(frozen=True)
class ReadOptions:
    """The validated options for reading one table. Unset options are inferred from the table."""

    sheet: str | None = _make_option("The sheet of a workbook.", "NAME")
    header: int | None = _make_option("The row that holds the titles.", "NUMBER")

    actual: str | None = _make_option("The actual effort.")
    estimate: tuple[str, ...] = _make_list_option("An estimate of it.")
    size: tuple[str, ...] = _make_list_option("A size to fit a model to.")
    points: str | None = _make_option(
        "Story points, to forecast tasks that have no estimate; or none."
    )
    model: tuple[str, ...] = _make_list_option("An estimate whose zero is a prediction; or none.")
    low: str | None = _make_option("The low end of an estimated range.")
    high: str | None = _make_option("The high end of that range.")
    id: str | None = _make_option("The task's key. Rows with the same key are one task; or none.")
    names: tuple[str, ...] = _make_list_option(
        "What a row is called by. It tells totals, and is never shown."
    )
    label: str | None = _make_option("A title to show beside each key.")
    group: str | None = _make_option("The project or team, whose rows err together; or none.")
    by: tuple[str, ...] = _make_list_option("Break the result down by this column.")
    task: str | None = _make_option("The task, where many people did the same ones.")
    date: str | None = _make_option("When the work was finished; or none.")

    status: str | None = _make_option("What says whether a task is finished; or none.")
    resolution: tuple[str, ...] = _make_list_option(
        "What says that a closed task was not done; or none."
    )
    finished: tuple[str, ...] = _make_list_option("A state of work that is done.", "STATE")
    unfinished: tuple[str, ...] = _make_list_option("A state of work that is still open.", "STATE")
    cancelled: tuple[str, ...] = _make_list_option("A state of work that was called off.", "STATE")

    parent: tuple[str, ...] = _make_list_option("The key or name of a task's parent; or none.")
    outline: tuple[str, ...] = _make_list_option("A plan's outline number or level; or none.")
    parent_amounts: str | None = _make_option(
        "Whether a parent holds its children's sums.", "sums|own"
    )
    family: tuple[str, ...] = _make_list_option(
        "An amount, and its sum with the sub-tasks'.", "COLUMN=COLUMN"
    )
    repeats: str | None = _make_option(
        "What rows with one key are: copies, latest, log, predictions or separate.", "KIND"
    )
    unnamed: str | None = _make_option("What rows with time and no name are.", "parts|tasks")

    total_row: tuple[str, ...] = _make_list_option("A total, by its number or name.", "ROW")
    task_row: tuple[str, ...] = _make_list_option("A task that looks like something else.", "ROW")
    skip_row: tuple[str, ...] = _make_list_option("Any other row to leave out.", "ROW")
    end_row: tuple[str, ...] = _make_list_option("The first row below the table.", "ROW")
    where: tuple[str, ...] = _make_list_option(
        "Keep only these rows. Also != and, for numbers and dates, < > <= >=.", "COLUMN=VALUE"
    )
    open_where: tuple[str, ...] = _make_list_option(
        "Forecast only these open tasks, from the whole history.", "COLUMN=VALUE"
    )

    unit: tuple[str, ...] = _make_list_option(
        "An effort's unit, such as days, or a column of units. With no column, of any with none.",
        "[COLUMN=]UNIT",
    )
    decimal: str | None = _make_option(
        "The decimal mark, . or , where the file leaves it open.", "MARK"
    )
    day_first: bool | None = _make_option(
        "The order of 01/02/2024.", None, "--day-first/--month-first"
    )
    year_first: bool | None = _make_option("Read 24/02/01 as a day in 2024.", None, "--year-first")
    hours_per_day: float | None = _make_option(
        "The length of a working day. 8 unless given.", "HOURS"
    )
    days_per_week: float | None = _make_option(
        "The length of a working week. 5 unless given.", "DAYS"
    )

    def __post_init__(self) -> None:
        for name, choices in _CHOICES_BY_OPTION.items():
            value = getattr(self, name)
            if value not in (None, *choices):
                allowed = " or ".join(map(repr, choices))
                raise InputError(f"{format_option_flag(name)} must be {allowed}, but is {value!r}")
        if self.hours_per_day is not None and not 0 < self.hours_per_day <= 24:
            raise InputError(f"--hours-per-day must be from 0 to 24, but is {self.hours_per_day}")
        if self.days_per_week is not None and not 0 < self.days_per_week <= 7:
            raise InputError(f"--days-per-week must be from 0 to 7, but is {self.days_per_week}")
        if (self.low is None) != (self.high is None):
            raise InputError(
                f"--low and --high must be given together, but are {self.low!r} and {self.high!r}"
            )
        for condition in (*self.where, *self.open_where):
            if not re.search("[=<>]", condition):
                raise InputError(
                    f"--where must be COLUMN=VALUE, or have != < > <= or >=, but is {condition!r}"
                )
        states = [
            state.casefold()
            for option_name in STATE_OPTION_NAMES
            for state in set(getattr(self, option_name))
        ]
        for state in states:
            if states.count(state) > 1:
                raise InputError(
                    f"The state {state!r} is given twice. "
                    "Give it to only one of --finished, --unfinished and --cancelled."
                )

    @classmethod
    def from_mapping(cls, options: Mapping[str, Any]) -> Self:
        """Normalize and validate `options`. Raise `InputError` if one is unknown or invalid."""
        return cls(**normalize_options(options))

    @property
    def amount_column_names(self) -> list[str]:
        """The distinct names of the effort and size columns, starting with `actual`."""
        names = (self.actual, *self.estimate, self.low, self.high, *self.size, self.points)
        return list(dict.fromkeys(filter(None, names)))

    @property
    def referenced_column_names(self) -> list[str]:
        """Every possible column name in the options: whole values, and their operands."""
        names: list[str] = []
        for option in fields(self):
            value = getattr(self, option.name)
            if value and "COLUMN" in (option.metadata["metavar"] or ""):
                names += [value] if isinstance(value, str) else value
        operands = [operand.strip() for name in names for operand in re.split("[+!=<>]", name)]
        return [*names, *operands]


def parse_boolean_option(name: str, value: Any) -> bool:
    """Parse the `value` of the option `name`, which papermill and the shell pass as a string.

    >>> parse_boolean_option("corrections", "false")
    False
    """
    text = str(value).strip().lower()
    if text not in ("true", "false", "1", "0"):
        raise InputError(f"{name} must be true or false, but is {value!r}")
    return text in ("true", "1")


def _parse_numeric_option(name: str, value: Any) -> float:
    """Parse the `value` of the option `name`, with either decimal mark."""
    try:
        # All numeric options are below 1,000, so a comma can only be a decimal mark.
        return float(str(value).replace(",", "."))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a number, but is {value!r}") from error


def normalize_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Convert each value of `options` to the type of its `ReadOptions` field.

    Parameters
    ----------
    options
        Values by option name. A repeatable option may have one value or a list.

    Returns
    -------
    dict
        The options that are not None. A repeatable option is a tuple of distinct strings.

    Raises
    ------
    InputError
        If a name is unknown, or a boolean or numeric value cannot be parsed.
    """
    option_types = {option.name: option.type for option in fields(ReadOptions)}
    normalized: dict[str, Any] = {}
    for name, value in options.items():
        if name not in option_types:
            valid_names = ", ".join(option_types)
            raise InputError(f"There is no option {name!r}. Valid options: {valid_names}.")
        if value is None:
            continue
        if option_types[name] == tuple[str, ...]:
            values = [value] if isinstance(value, str | int) else value
            normalized[name] = tuple(dict.fromkeys(map(str, values)))
        elif option_types[name] == bool | None:
            normalized[name] = parse_boolean_option(name, value)
        elif option_types[name] == float | None:
            normalized[name] = _parse_numeric_option(name, value)
        elif option_types[name] == int | None:
            normalized[name] = int(_parse_numeric_option(name, value))
        else:
            normalized[name] = str(value)
    return normalized


def merge_options(options: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Merge `overrides` into a copy of `options`.

    Parameters
    ----------
    options
        The base options, such as those of a saved card.
    overrides
        Values that are appended for `_APPENDED_OPTION_NAMES`, and replace the base value
        otherwise. A state in `overrides` is removed from all state options of the base.

    Returns
    -------
    dict
        The merged options, normalized.

    Examples
    --------
    >>> saved = {"finished": ["Done", "Live"], "id": "Key"}
    >>> merge_options(saved, {"cancelled": "live", "id": "none"})
    {'finished': ('Done',), 'id': 'none', 'cancelled': ('live',)}
    """
    merged = normalize_options(options)
    overrides = normalize_options(overrides)
    overridden_states = {
        state.casefold() for name in STATE_OPTION_NAMES for state in overrides.get(name, ())
    }
    for name in merged.keys() & STATE_OPTION_NAMES:
        merged[name] = tuple(
            state for state in merged[name] if state.casefold() not in overridden_states
        )
    for name, value in overrides.items():
        if name in _APPENDED_OPTION_NAMES:
            merged[name] = (*merged.get(name, ()), *value)
        else:
            merged[name] = value
    return normalize_options(merged)
