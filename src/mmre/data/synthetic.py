"""Seeded synthetic data that replace a data set whose file is unavailable."""

import zlib
from typing import Any

import numpy as np
import pandas as pd

from mmre.data.entries import CatalogueEntry
from mmre.data.printed import printed_table, printed_tasks
from mmre.data.read_options import NO_COLUMN, ReadOptions
from mmre.errors import InputError
from mmre.statistics.lognormal import compute_lognormal_parameters


def compute_task_lognormal_parameters() -> pd.DataFrame:
    """Return the log-normal `mu` and `sigma` of each task of Jørgensen et al. (2022).

    They match the published mean and standard deviation, which is the RMSE at the mean.
    """
    means = printed_tasks().xs("mean", level="point")
    mu, sigma = compute_lognormal_parameters(means["estimate"], means["rmse"])
    return pd.DataFrame({"mu": mu, "sigma": sigma})


def _simulate_repeated_tasks(
    entry: CatalogueEntry, options: ReadOptions, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw an equal number of log-normal efforts for each task of Jørgensen et al. (2022)."""
    task_parameters = compute_task_lognormal_parameters()
    rows_per_task = entry.rows // len(task_parameters)
    row_parameters = task_parameters.loc[task_parameters.index.repeat(rows_per_task)]
    efforts = rng.lognormal(row_parameters["mu"], row_parameters["sigma"]).round()
    return pd.DataFrame({options.task: row_parameters.index, options.actual: efforts})


def _simulate_from_published_model(
    entry: CatalogueEntry, options: ReadOptions, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw sizes and efforts from the tables of Stensrud et al. (2003) in `entry.stand_in`.

    The sizes are log-normal with the published means and standard deviations. The efforts follow
    the published log-linear regression.
    """
    size_statistics = printed_table("S03", entry.stand_in["sizes"]).astype(float).iloc[:-1]
    regression = printed_table("S03", entry.stand_in["model"]).astype(float)
    mu, sigma = compute_lognormal_parameters(
        size_statistics["Mean"].to_numpy(), size_statistics["StDev"].to_numpy()
    )
    sizes = np.ceil(rng.lognormal(mu, sigma, (entry.rows, len(size_statistics))))
    intercept, *slopes = regression["Coef"].dropna()
    efforts = rng.lognormal(intercept + np.log(sizes) @ slopes, regression.loc["Fit", "S"])
    return pd.DataFrame(sizes, columns=options.size).assign(**{str(options.actual): efforts})


def _simulate_generic_table(
    entry: CatalogueEntry, options: ReadOptions, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw arbitrary log-normal columns, for a data set with no statistics in either paper."""
    row_count = min(entry.rows, 2000)
    size = rng.lognormal(5, 1, row_count)
    columns = dict.fromkeys(options.size, size)
    columns |= {name: size * rng.lognormal(2, 0.3, row_count) for name in options.estimate}
    columns[str(options.actual)] = size * rng.lognormal(2, 0.6, row_count)
    return pd.DataFrame(columns)


def simulate_dataset(entry: CatalogueEntry) -> pd.DataFrame:
    """Simulate a replacement for the file of `entry`.

    Parameters
    ----------
    entry
        Its `key` determines the seed, `rows` the row count, and `stand_in` the distribution.

    Returns
    -------
    DataFrame
        A table with every column of the data set that the book uses.

    Raises
    ------
    InputError
        If `entry.rows` is not set.
    """
    if not entry.rows:
        raise InputError(
            f"{entry.title} needs a file that is available, or `rows` to simulate the data."
        )
    rng = np.random.default_rng(zlib.crc32(entry.key.encode()))
    disabled_values = (NO_COLUMN, (NO_COLUMN,))
    options = ReadOptions.from_mapping(
        {name: value for name, value in entry.columns.items() if value not in disabled_values}
    )
    if "tasks" in entry.stand_in:
        frame = _simulate_repeated_tasks(entry, options, rng)
    elif "model" in entry.stand_in:
        frame = _simulate_from_published_model(entry, options, rng)
    else:
        frame = _simulate_generic_table(entry, options, rng)

    row_indices = np.arange(len(frame))
    # An option that is not set has the key None, which is dropped below.
    extra_columns: dict[str | None, Any] = {
        options.id: row_indices,
        options.group: row_indices % 20,
        options.task: row_indices % 10 + 1,
    }
    extra_columns[options.date] = pd.date_range("2000-01-01", periods=len(frame))
    extra_columns |= dict.fromkeys(entry.stand_in.get("labels", ()), row_indices % 3 + 1)
    extra_columns |= entry.stand_in.get("constants", {})
    for name in entry.stand_in.get("factors", ()):
        extra_columns[name] = rng.lognormal(0, 0.1, len(frame))
    return frame.assign(
        **{name: values for name, values in extra_columns.items() if name and name not in frame}
    )
