"""SciPy's unmodified BCa intervals, for a publication that must cite a standard method."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
lazy from scipy.stats import bootstrap

from mmre.errors import InputError
from mmre.statistics.inputs import FloatArray
from mmre.statistics.intervals import Interval
from mmre.statistics.measures import MEASURES, compute_guessing_mae, compute_standardised_accuracy
from mmre.statistics.uncertainty.sampling_design import SamplingDesign

# SciPy's jackknife recomputes every measure without each row, which takes quadratic time.
_MAX_ROWS = 20_000
_RESAMPLES_PER_BATCH = 100


def validate_interval_method(method: str) -> str:
    """Return `method` if it is "auto" or "bca", and otherwise raise `InputError`."""
    if method not in ("auto", "bca"):
        raise InputError(f"method must be auto or bca, but is {method!r}")
    return method


def compute_bca_intervals(
    actual: FloatArray,
    estimate: FloatArray,
    sampling_design: SamplingDesign,
    measure_names: Sequence[str],
    resamples: int,
    seed: int,
) -> dict[str, Interval]:
    """Compute each measure's 95% interval with `scipy.stats.bootstrap`.

    Parameters
    ----------
    actual, estimate : arrays of shape (n_rows,)
    sampling_design
        Its `clusters` are resampled whole. If it has none, rows are resampled.
    measure_names
        Keys of `MEASURES`.
    resamples, seed
        The number of resamples, and the random seed.

    Returns
    -------
    dict
        The interval for each of `measure_names`.

    Raises
    ------
    InputError
        If there are more than `_MAX_ROWS` rows, or projects have unequal numbers of repeats.
    """
    row_count = len(actual)
    if row_count > _MAX_ROWS:
        raise InputError(f"method bca takes at most {_MAX_ROWS:,} rows, but has {row_count:,}")
    if sampling_design.weights is not None and np.ptp(sampling_design.weights):
        min_repeats = round(1 / sampling_design.weights.max())
        max_repeats = round(1 / sampling_design.weights.min())
        raise InputError(
            "method bca requires every project to be repeated equally often, "
            f"but the counts range from {min_repeats} to {max_repeats}"
        )
    cluster_rows = []
    if sampling_design.clusters is not None:
        order = np.argsort(sampling_design.clusters, kind="stable")
        cluster_rows = np.split(order, np.bincount(sampling_design.clusters).cumsum()[:-1])

    def compute_measures(units: Any) -> list[Any]:
        rows = np.concatenate([cluster_rows[unit] for unit in units]) if cluster_rows else units
        values = [MEASURES[name](actual[rows], estimate[rows]) for name in measure_names]
        if sampling_design.has_repeats and "sa" in measure_names:
            # SA's random guess is another project's actual, never a repeat of the same project.
            guessing_mae = compute_guessing_mae(sampling_design.aggregate_by_project(actual)[units])
            mae = np.abs(actual - estimate)[rows].mean()
            values[measure_names.index("sa")] = compute_standardised_accuracy(mae, guessing_mae)
        return values

    all_units = np.arange(len(cluster_rows) or row_count)
    # An undefined or constant measure gets NaN limits, which needs no warning.
    with warnings.catch_warnings(action="ignore"):
        result = bootstrap(
            (all_units,),
            compute_measures,
            n_resamples=resamples,
            batch=_RESAMPLES_PER_BATCH,
            vectorized=False,
            rng=seed,
        )
    table = np.column_stack([compute_measures(all_units), *result.confidence_interval]).tolist()
    return {name: Interval(*row) for name, row in zip(measure_names, table, strict=True)}
