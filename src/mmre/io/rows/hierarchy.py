"""Link tasks to their parents, and roll up amounts so that each estimate and actual counts once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mmre.data import ReadOptions
from mmre.io.parsing.column import BoolArray, IndexArray, NumericArray, TableColumn
from mmre.io.parsing.efforts import ParsedEfforts
from mmre.io.parsing.vocabulary import KNOWN_HEADERS
from mmre.io.table import SourceTable

NO_PARENT = -1
# This limit also terminates the traversal of a cycle of parent links.
MAX_HIERARCHY_DEPTH = 20
# The relative tolerance for a sum of rounded cells.
SUM_ROUNDING_TOLERANCE = 0.003


def is_within_tolerance(
    values: Any, expected: Any, relative_tolerance: float = SUM_ROUNDING_TOLERANCE
) -> BoolArray:
    """Return, elementwise, whether `values` is within `relative_tolerance` of `expected`."""
    return np.abs(values - expected) <= relative_tolerance * np.abs(expected)


def _resolve_parent_names(
    parent_names: pd.Series, row_names: pd.Series, row_mask: BoolArray
) -> IndexArray:
    """Return, for each of `parent_names`, the index of the row in `row_mask` with that name.

    The nearest preceding row is preferred, and then the first. An unknown name or a self-reference
    gives `NO_PARENT`.
    """
    row_indices = np.arange(len(row_names))
    name_codes, unique_names = pd.factorize(row_names.where(row_mask & (row_names != "")))
    parent_codes = unique_names.get_indexer(parent_names)
    named_rows = pd.DataFrame({"row": row_indices, "code": name_codes, "parent": row_indices})
    named_rows = named_rows[name_codes >= 0]
    references = pd.DataFrame({"row": row_indices, "code": parent_codes})
    preceding_matches = pd.merge_asof(
        references, named_rows, on="row", by="code", allow_exact_matches=False
    )["parent"]
    first_index_by_code = named_rows.drop_duplicates("code").set_index("code")["parent"]
    first_matches = first_index_by_code.reindex(parent_codes).reset_index(drop=True)
    parent_indices = preceding_matches.fillna(first_matches).fillna(NO_PARENT).to_numpy(int)
    return np.where(parent_indices == row_indices, NO_PARENT, parent_indices)


def _find_parents_by_level(levels: NumericArray) -> IndexArray:
    """Return, for each row, the index of the nearest preceding row with a smaller level."""
    parent_indices = np.full(len(levels), NO_PARENT)
    for level in np.unique(levels[np.isfinite(levels)])[:MAX_HIERARCHY_DEPTH]:
        preceding_indices = np.maximum.accumulate(
            np.where(levels < level, np.arange(len(levels)), NO_PARENT)
        )
        parent_indices[levels == level] = preceding_indices[levels == level]
    return parent_indices


def _find_parents_by_outline(columns: list[TableColumn], row_mask: BoolArray) -> IndexArray:
    """Return the parent indices that the `outline` columns define.

    With several columns, a row's level is the index of its first non-blank one. A single column
    contains either levels or outline numbers such as 1.2.3.
    """
    if len(columns) > 1:
        levels = np.argmin([column.blank_mask for column in columns], axis=0)
        return _find_parents_by_level(np.where(row_mask, levels, np.nan))
    column = columns[0]
    if column.header in KNOWN_HEADERS["outline_level"]:
        return _find_parents_by_level(
            pd.to_numeric(column.text.where(row_mask), errors="coerce").to_numpy(float)
        )
    outline_numbers = column.text.str.replace(r"(?:\.0+)*\.?$", "", regex=True)
    parent_numbers = outline_numbers.str.replace(r"\.?[^.]*$", "", regex=True)
    return _resolve_parent_names(parent_numbers, outline_numbers, row_mask)


def find_parent_indices(
    table: SourceTable, options: ReadOptions, row_mask: BoolArray
) -> IndexArray:
    """Return the row index of each row's parent.

    Parameters
    ----------
    table : SourceTable
        The table of tasks.
    options : ReadOptions
        For each row, the first `parent` column that resolves is used, and then `outline`.
    row_mask : bool array of shape (row_count,)
        The rows that can be parents or children.

    Returns
    -------
    int array of shape (row_count,)
        `NO_PARENT` for a row without a parent or outside `row_mask`.
    """
    index_arrays = []
    for column in table.get_option_columns(options, "parent"):
        if column.missing_mask.all():
            continue
        # A cell can contain the parent's key, number or title, so use the `names` column that
        # leaves the fewest references unresolved.
        parent_names = column.text.str.replace(r"^(?:\w+ )?#([0-9]+).*", r"\1", regex=True)
        candidates = [
            _resolve_parent_names(parent_names, name_column.text.str.removeprefix("#"), row_mask)
            for name_column in table.get_option_columns(options, "names")
        ]
        if candidates:
            index_arrays.append(min(candidates, key=lambda indices: np.count_nonzero(indices < 0)))
    if outline_columns := table.get_option_columns(options, "outline"):
        index_arrays.append(_find_parents_by_outline(outline_columns, row_mask))
    parent_indices = np.full(len(table), NO_PARENT)
    for indices in index_arrays:
        parent_indices = np.where((parent_indices < 0) & row_mask, indices, parent_indices)
    return parent_indices


def sum_descendant_amounts(
    parent_indices: IndexArray, pairs: NumericArray, parents_include_children: bool
) -> NumericArray:
    """Return, for each row, the sum of the amounts of all its descendants.

    Parameters
    ----------
    parent_indices : int array of shape (row_count,)
        The row index of each row's parent, or `NO_PARENT`.
    pairs : float array of shape (row_count, 2)
        The actual and the estimate of each row, with 0 for a missing value.
    parents_include_children : bool
        If true, a child contributes the maximum of its amount and its descendants' sum. If false,
        it contributes both.

    Returns
    -------
    float array of shape (row_count, 2)
        The sums, excluding each row's own amounts.
    """
    child_indices = np.flatnonzero(parent_indices >= 0)
    descendant_sums = np.zeros(pairs.shape, order="F")
    if not len(child_indices):
        return descendant_sums
    combine = np.maximum if parents_include_children else np.add
    for _ in range(MAX_HIERARCHY_DEPTH):
        subtree_sums = combine(pairs[child_indices], descendant_sums[child_indices])
        descendant_sums = np.transpose(
            [
                np.bincount(parent_indices[child_indices], weights, len(parent_indices))
                for weights in subtree_sums.T
            ]
        )
    return descendant_sums


@dataclass(frozen=True)
class TaskHierarchy:
    """The effect of the parent links on each row. Every array has shape (row_count,)."""

    # The parents that only summarize their descendants, and so are not tasks.
    summary_mask: BoolArray
    # The row in which each row's actual is counted: an estimated ancestor that has no
    # estimated descendants, or else the row itself.
    rollup_row_indices: IndexArray
    # Each row's actual, including the actuals that are rolled up into it.
    rollup_actual: NumericArray


def build_task_hierarchy(
    parent_indices: IndexArray,
    options: ReadOptions,
    efforts: ParsedEfforts,
    pairs: NumericArray,
    open_mask: BoolArray,
) -> TaskHierarchy:
    """Identify the summary rows, and roll up the actuals of sub-tasks that have no estimate.

    A parent with estimated descendants is a summary if it is open, if its amounts include its
    children's, or if it has an estimate and no actual of its own.

    Parameters
    ----------
    parent_indices : int array of shape (row_count,)
        The row index of each row's parent, or `NO_PARENT`.
    options : ReadOptions
        Provides `parent_amounts`.
    efforts : ParsedEfforts
        Provides the tracker's rollup columns.
    pairs : float array of shape (row_count, 2)
        The actual and the estimate of each row, with 0 for a missing value.
    open_mask : bool array of shape (row_count,)
        The open tasks.

    Returns
    -------
    TaskHierarchy
    """
    parents_include_children = options.parent_amounts == "sums"
    actual, estimate = pairs.T
    descendant_actual, descendant_estimate = sum_descendant_amounts(
        parent_indices, pairs, parents_include_children
    ).T
    # If the tracker's rollup equals a task's estimate, that estimate covers the whole subtree.
    tracker_estimate = efforts.rollup_amounts.get(next(iter(efforts.estimate_names), ""))
    covers_subtree = tracker_estimate is not None and is_within_tolerance(
        tracker_estimate, estimate
    )
    is_superseded = open_mask | ((estimate > 0) & (covers_subtree | (actual == 0)))
    summary_mask = (descendant_estimate > 0) & (is_superseded | parents_include_children)

    if parents_include_children:
        subtree_actual = np.maximum(actual, descendant_actual)
    else:
        subtree_actual = actual + descendant_actual
    tracker_actual = np.fmax(subtree_actual, efforts.rollup_amounts.get(efforts.actual_name, 0))
    is_rollup_target = (estimate > 0) & (descendant_estimate == 0)
    row_indices = np.arange(len(parent_indices))
    rollup_row_indices = row_indices
    if (parent_indices >= 0).any():
        ancestor_indices = parent_indices
        for _ in range(MAX_HIERARCHY_DEPTH):
            has_ancestor = ancestor_indices >= 0
            rollup_row_indices = np.where(
                has_ancestor & is_rollup_target[ancestor_indices],
                ancestor_indices,
                rollup_row_indices,
            )
            ancestor_indices = np.where(has_ancestor, parent_indices[ancestor_indices], NO_PARENT)
    subtree_actual = np.where(
        tracker_estimate is None or covers_subtree, tracker_actual, subtree_actual
    )
    # In a subtree without any estimate, the open children are the tasks, not their parent.
    has_open_child = np.isin(row_indices, parent_indices[open_mask])
    summary_mask |= (
        open_mask & has_open_child & (estimate == 0) & (rollup_row_indices == row_indices)
    )
    rollup_actual = np.where(is_rollup_target, subtree_actual, actual)
    return TaskHierarchy(summary_mask, rollup_row_indices, rollup_actual)
