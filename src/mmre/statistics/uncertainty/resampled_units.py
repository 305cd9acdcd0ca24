"""The units that a bootstrap draws with replacement: rows, projects, groups or batches of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mmre.statistics.inputs import ROUNDING_TOLERANCE, FloatArray, IntArray
from mmre.statistics.uncertainty.sampling_design import SamplingDesign

# Above this many units, they are assigned to random batches, and the batches are resampled.
# On 10,000 rows that is twenty times as fast.
MAX_RESAMPLING_UNITS = 2000
RESAMPLING_BATCH_COUNT = 1000
# The counts are generated in chunks of at most this many elements, to fit the CPU cache.
_MAX_CHUNK_ELEMENTS = 320_000


def _compute_sort_key(columns: Sequence[FloatArray]) -> FloatArray:
    """Return the actuals, `columns[0]`, perturbed by the other columns just enough to break ties.

    Sorting by the key gives an order that is independent of the input order and the unit of effort.
    """
    actual, *other_columns = columns
    perturbation = np.zeros(len(actual))
    for index, column in enumerate(other_columns):
        perturbation += column / (np.abs(column) + actual) * np.pi**-index
    return actual * (1 + ROUNDING_TOLERANCE * perturbation)


@dataclass(frozen=True, eq=False)
class ResamplingUnits:
    """The assignment of rows to resampling units.

    Attributes
    ----------
    unit_codes : array of shape (n_rows,)
        The unit of each row. The units of a stratum are numbered consecutively.
    stratum_sizes
        The number of units in each stratum, which is also how many a resample draws from it.
    description
        What the units are, as results show it: for example, "whole groups".
    """

    unit_codes: IntArray
    stratum_sizes: tuple[int, ...]
    description: str

    def __len__(self) -> int:
        return sum(self.stratum_sizes)

    def iter_resample_counts(self, resamples: int, seed: int) -> Iterator[FloatArray]:
        """Yield how often each resample draws each unit, in chunks of (chunk_size, n_units)."""
        rng = np.random.default_rng(seed)
        chunk_size = min(resamples, 1024, _MAX_CHUNK_ELEMENTS // len(self))
        for start in range(0, resamples, chunk_size):
            stratum_counts = [_draw_counts(size, chunk_size, rng) for size in self.stratum_sizes]
            counts = stratum_counts[0] if len(stratum_counts) == 1 else np.hstack(stratum_counts)
            yield counts[: resamples - start]


def _draw_counts(unit_count: int, resamples: int, rng: np.random.Generator) -> FloatArray:
    """Draw multinomial counts of shape (resamples, unit_count). Each row sums to `unit_count`."""
    indices = rng.integers(unit_count, size=(resamples, unit_count))
    # Offset each resample's indices, so that one pass over the flattened array counts them all.
    indices += np.arange(resamples)[:, None] * unit_count
    counts = np.zeros(indices.size)
    np.add.at(counts, indices.ravel(), 1.0)
    return counts.reshape(indices.shape)


def _assign_batches(stratum_sizes: list[int], seed: int) -> tuple[IntArray, list[int]]:
    """Assign each unit to a random batch within its stratum.

    Returns the batch code of each unit, and the number of batches in each stratum.
    """
    rng = np.random.default_rng([seed, 1])
    max_batch_count = RESAMPLING_BATCH_COUNT // len(stratum_sizes)
    batch_counts = [min(size, max_batch_count) for size in stratum_sizes]
    starts = np.cumsum([0, *batch_counts[:-1]])
    batch_codes = []
    for size, count, start in zip(stratum_sizes, batch_counts, starts, strict=True):
        batch_codes.append(rng.permutation(np.resize(np.arange(start, start + count), size)))
    return np.concatenate(batch_codes), batch_counts


def build_resampling_units(
    columns: Sequence[FloatArray], sampling_design: SamplingDesign, seed: int
) -> ResamplingUnits:
    """Assign the rows to resampling units, so that the result does not depend on row order.

    Parameters
    ----------
    columns : arrays of shape (n_rows,)
        The actuals, followed by any columns that distinguish rows with equal actuals.
    sampling_design
        Determines whether the units are rows, projects or groups, and whether they are stratified.
    seed
        The seed for batching, which applies above `MAX_RESAMPLING_UNITS` units.

    Returns
    -------
    ResamplingUnits
    """
    if sampling_design.target_population == "other groups":
        description = "whole groups"
        order = np.arange(sampling_design.group_count)
    else:
        description = "projects, each with its repeats" if sampling_design.has_repeats else "rows"
        order = np.argsort(sampling_design.aggregate_by_project(_compute_sort_key(columns)))
    stratum_sizes = [len(order)]
    if sampling_design.strata is not None:
        description = "rows within each group"
        stratum_codes = sampling_design.strata[order]
        order = np.concatenate(
            [order[stratum_codes == group] for group in range(sampling_design.group_count)]
        )
        stratum_sizes = np.bincount(stratum_codes).tolist()

    ordered_codes = np.arange(len(order))
    if len(order) > MAX_RESAMPLING_UNITS:
        ordered_codes, stratum_sizes = _assign_batches(stratum_sizes, seed)
        batch_count = sum(stratum_sizes)
        description = f"{batch_count:,} random batches of {description}"
    unit_codes = np.empty(len(order), dtype=np.intp)
    unit_codes[order] = ordered_codes
    if sampling_design.clusters is not None:
        unit_codes = unit_codes[sampling_design.clusters]
    return ResamplingUnits(unit_codes, tuple(stratum_sizes), description)
