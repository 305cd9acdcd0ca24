"""The data model of a loaded table: its usable rows, and a summary of the excluded ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from mmre.data.read_options import ReadOptions

# The label of a row whose group, or other category, is empty.
BLANK_LABEL = "(blank)"


@dataclass(frozen=True)
class LoadSummary:
    """Row counts of a load. Each row `read` is either `used`, or `dropped` under one reason."""

    read: int
    used: int
    dropped: Mapping[str, int]
    # Sentences on how cells were interpreted ("a day is 8 hours"), and on suspected data errors.
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class OpenTasks:
    """Tasks that are neither finished nor cancelled, in the columns and unit of the finished ones.

    `estimates` and `sizes` are NaN where a task has no value. `time_spent` is the effort logged
    so far, or zero. The other fields are as in `Projects`.
    """

    estimates: pd.DataFrame
    sizes: pd.DataFrame
    time_spent: pd.Series
    labels: pd.Series
    by: pd.DataFrame = field(default_factory=pd.DataFrame)
    groups: pd.Series | None = None
    titles: pd.Series | None = None


@dataclass(frozen=True)
class Backlog:
    """Open `tasks` from a separate file, with that file's `rows` and `account` as in `Projects`."""

    tasks: OpenTasks
    rows: pd.DataFrame
    account: LoadSummary


@dataclass(frozen=True)
class Projects:
    """The result of ``load``: projects or tasks with a positive actual effort.

    Columns keep the names that they have in the source. Every Series and DataFrame is indexed by
    row number, or consecutively from 1 if several files were read.

    Attributes
    ----------
    actual
        A Series of actual efforts.
    estimates
        A DataFrame with a column for each estimator, if any. With several estimators, a missing
        estimate is NaN. A model's prediction may be zero or negative.
    sizes
        A DataFrame with a column for each size measure, if any.
    groups
        A Series with each row's project or team, or None.
    tasks
        A Series with each row's task, if many people did the same tasks, or None.
    dates
        A Series of completion dates, or None.
    frame
        A DataFrame with every column of the rows used.
    open
        The unfinished tasks, or None.
    kind
        ``"projects"`` or ``"tasks"``, unless a card sets another value.
    rows
        A DataFrame that states for every row of the source how it was used, and why.
    account
        A summary of ``rows``: the counts ``read``, ``used`` and ``dropped``, with ``notes`` and
        ``warnings``.
    """

    name: str
    actual: pd.Series
    estimates: pd.DataFrame
    sizes: pd.DataFrame
    # Each row's identifier in messages: its key if the keys are unique, or else its row number.
    labels: pd.Series
    account: LoadSummary
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    card: ReadOptions = field(default_factory=ReadOptions)
    # The type of row: "projects", "tasks" or "attempts".
    kind: str = "projects"
    unit: str | None = None
    groups: pd.Series | None = None
    tasks: pd.Series | None = None
    dates: pd.Series | None = None
    # The data set's key in the catalogue, and whether the rows are synthetic.
    key: str | None = None
    simulated: bool = False
    # The SHA-256 of each file that was read.
    checksums: tuple[str, ...] = ()
    corrections: tuple[str, ...] = ()
    # Every column of the rows used.
    frame: pd.DataFrame = field(default_factory=pd.DataFrame)
    # A column of categories for each breakdown requested with `by`.
    by: pd.DataFrame = field(default_factory=pd.DataFrame)
    # Each task's title, and the bounds of its estimated range, if they were requested.
    titles: pd.Series | None = None
    low: pd.Series | None = None
    high: pd.Series | None = None
    open: OpenTasks | None = None
    # Forecast inputs. `finished` has every finished task with an actual, with NaN for a missing
    # estimate. `backlog` replaces `open` as the tasks to forecast. `budget` limits their total.
    finished: Projects | None = None
    backlog: Backlog | None = None
    budget: float | None = None
    # The catalogue's display names, by column name.
    captions: Mapping[str, str] = field(default_factory=dict)

    @property
    def row_status_tables(self) -> list[pd.DataFrame]:
        """`rows`, followed by `backlog.rows` if there is a backlog."""
        return [self.rows, self.backlog.rows] if self.backlog else [self.rows]

    @property
    def history(self) -> Projects:
        """The finished tasks that a forecast is fitted to."""
        return self.finished or self
