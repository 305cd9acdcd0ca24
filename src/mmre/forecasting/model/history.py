"""The tasks that a forecast learns from, and those that it is for."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from mmre.statistics import FloatArray, IntArray, convert_dates_to_sort_keys

FEWEST_TASKS = 10
# An estimate of this many times the largest finished one is most likely a slip of the keyboard.
FAR_BEYOND = 10


@dataclass(frozen=True)
class History:
    """Finished tasks, oldest first. `teams` has their codes, for each column that names teams."""

    actual: FloatArray
    estimate: FloatArray
    teams: tuple[IntArray, ...] = ()

    def only(self, rows: Any) -> Self:
        teams = tuple(codes[rows] for codes in self.teams)
        return type(self)(self.actual[rows], self.estimate[rows], teams)

    def since(self, position: int) -> Self:
        return self.only(slice(position, None))

    def before(self, position: int) -> Self:
        return self.only(slice(position))


@dataclass(frozen=True)
class Unfinished:
    """Tasks that are not finished, with the time booked on each, and teams as in their history."""

    estimate: FloatArray
    booked: FloatArray
    teams: tuple[IntArray, ...] = ()

    def only(self, rows: Any) -> Self:
        teams = tuple(codes[rows] for codes in self.teams)
        return type(self)(self.estimate[rows], self.booked[rows], teams)

    def in_order(self) -> Self:
        """In order of size, so that the order of the rows cannot change a draw."""
        return self.only(np.lexsort([*self.teams, self.booked, self.estimate]))

    def started(self) -> Self | None:
        """Those with time booked, or None if there are none."""
        rows = self.booked > 0
        return self.only(rows).in_order() if rows.any() else None


def sort_oldest_first(dates: ArrayLike) -> Any:
    """The order of the rows in time. Ties keep their order, and a row with no date is the oldest.

    >>> sort_oldest_first(["2024-03-01", "2023-12-24", None, "2023-12-24"]).tolist()
    [2, 1, 3, 0]
    """
    when = convert_dates_to_sort_keys(dates)
    return np.argsort(np.where(np.isnan(when), -np.inf, when), kind="stable")
