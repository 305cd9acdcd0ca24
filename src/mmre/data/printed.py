"""The values that the two papers publish. They are expected values, never inputs to a result."""

from decimal import Decimal
from functools import cache

import pandas as pd

from mmre.paths import DATA_DIRECTORY


@cache
def _read_published_values() -> pd.DataFrame:
    return pd.read_csv(DATA_DIRECTORY / "printed.csv", dtype=str, keep_default_na=False)


def load_published_values() -> pd.DataFrame:
    """Return a row per published value. The `printed` column is text, to keep its precision."""
    return _read_published_values().copy()


def printed_table(paper: str, where: str) -> pd.DataFrame:
    """Return a published table with its cells as text, in the published row and column order.

    Parameters
    ----------
    paper
        "S03" for Stensrud et al. (2003), or "J22" for Jørgensen et al. (2022).
    where
        The table's label in the paper, such as "Table 1".
    """
    cells = _read_published_values().query("paper == @paper and where == @where")
    table = cells.pivot(index="row", columns="column", values="printed")
    ordered_table = table.loc[cells["row"].unique(), cells["column"].unique()]
    return ordered_table.rename_axis(index=None, columns=None)


def printed_tasks() -> pd.DataFrame:
    """Return Table 1 of Jørgensen et al. as floats, indexed by task and point estimate."""
    table = printed_table("J22", "Table 1").astype(float).rename(columns=str.lower)
    index = [tuple(row.rsplit(" ", 1)) for row in table.index]
    return table.set_axis(pd.MultiIndex.from_tuples(index, names=["task", "point"]))


def compute_last_digit_step(printed: str) -> float:
    """Return one unit in the last digit of `printed`: 0.01 for "0.79"."""
    return 10.0 ** int(Decimal(printed).as_tuple().exponent)


def is_equal_to_published_value(printed: str, computed: float) -> bool:
    """Return whether `computed` rounds to `printed`. An exact half may round in either direction.

    >>> is_equal_to_published_value("0.79", 0.7851), is_equal_to_published_value("0.790", 0.7851)
    (True, False)
    """
    return abs(computed - float(printed)) <= compute_last_digit_step(printed) * (0.5 + 1e-9)
