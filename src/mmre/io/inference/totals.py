"""Detect total and average rows, which must not be scored as tasks.

A row is inferred to be a total only if its name is blank or a total label, and all such rows add
up to the remaining rows, in any order. Any other suspected total is reported as an ambiguity.

`pairs` has shape (row_count, 2): the actual and the estimate, with 0 for a missing value.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mmre.io.inference.state import ORIGIN_UNRESOLVED, InferenceState
from mmre.io.parsing.column import BoolArray, NumericArray, TableColumn, match_pattern
from mmre.io.parsing.vocabulary import KNOWN_HEADERS, SUMMARY_ROW_LABELS
from mmre.io.rows.hierarchy import SUM_ROUNDING_TOLERANCE, is_within_tolerance

# The relative tolerance for a labelled total, which is stale if tasks were edited after it.
_STALE_TOTAL_TOLERANCE = 0.25
# Unlabelled totals are searched for up to this row count. A longer table has no manually entered
# totals, and some of its rows equal the sum of others by coincidence.
_MAX_SEARCH_ROW_COUNT = 20_000

_TOTAL_TERMS, _AVERAGE_TERMS, _STATISTIC_TERMS, _FILLER_TERMS = (
    "(?:" + "|".join(terms) + ")" for terms in SUMMARY_ROW_LABELS.values()
)
# Matches "Grand total:" and "Average per task".
_EXACT_LABEL_PATTERN = (
    rf"^(?:\W*{_FILLER_TERMS})*\W*(?:{_TOTAL_TERMS}|{_AVERAGE_TERMS})(?:\W+{_FILLER_TERMS})*\W*$"
)
# Matches "Sprint 1 total" and "Total for team A".
_PARTIAL_LABEL_PATTERN = rf"^\W*{_TOTAL_TERMS}(?:\W|$)|\W{_TOTAL_TERMS}[\W\d]*$"
# Matches "Mean" and "Max".
_STATISTIC_LABEL_PATTERN = (
    rf"^\W*(?:{_AVERAGE_TERMS}|{_STATISTIC_TERMS})(?:\W+{_FILLER_TERMS})*\W*$"
)


def _match_row_labels(
    columns: Sequence[TableColumn], pattern: str, row_mask: BoolArray
) -> BoolArray:
    """Return the mask of the rows in `row_mask` that match `pattern` in any of `columns`."""
    match_mask = np.zeros(len(row_mask), dtype=bool)
    if row_mask.any():
        for column in columns:
            match_mask[row_mask] |= match_pattern(column.select_rows(row_mask).text, pattern)
    return match_mask


def _are_totals_consistent(
    pairs: NumericArray, total_mask: BoolArray, task_mask: BoolArray
) -> bool:
    """Return whether the total rows add up to the task rows, once for each level of subtotals."""
    total_sums = total_mask @ pairs
    has_total = total_sums > 0
    task_sums = (task_mask @ pairs)[has_total]
    if not task_sums.any() or not task_sums.all():
        return False
    level_count = round(total_sums[has_total][0] / task_sums[0])
    is_count_plausible = level_count <= total_mask.sum() <= (level_count * task_mask.sum() + 1) / 2
    return bool(
        is_count_plausible
        and is_within_tolerance(total_sums[has_total], level_count * task_sums).all()
    )


def _find_approximate_totals(
    pairs: NumericArray, candidate_mask: BoolArray, task_mask: BoolArray
) -> BoolArray:
    """Return the mask of the candidate rows that approximately equal a sum of task rows.

    The candidates divide the tasks into sections. If over half of them match an adjacent section,
    all are returned. Otherwise only those that match the sum of all tasks are returned.
    """
    # The third column counts the tasks.
    cumulative_sums = np.cumsum(
        np.column_stack([pairs, np.ones(len(pairs))]) * task_mask[:, None], axis=0
    )
    grand_total = cumulative_sums[-1:]
    section_sums = np.diff(cumulative_sums[candidate_mask], axis=0, prepend=0, append=grand_total)

    def match_sums(sums: NumericArray) -> BoolArray:
        """Return whether each candidate is close to its row of `sums`, of two or more tasks."""
        candidate_pairs = pairs[candidate_mask]
        is_close = is_within_tolerance(sums[:, :2], candidate_pairs, _STALE_TOTAL_TOLERANCE)
        return (is_close | (candidate_pairs == 0)).all(axis=1) & (sums[:, 2] > 1)

    total_mask = candidate_mask.copy()
    if (match_sums(section_sums[:-1]) | match_sums(section_sums[1:])).mean() <= 0.5:
        total_mask[candidate_mask] = match_sums(grand_total)
    return total_mask


def _find_trailing_sums(pairs: NumericArray) -> list[int]:
    """Return the indices of rows that equal the sum of a run of rows directly above them.

    Such matches are often coincidental when the values are small. So adjacent runs form a chain,
    which needs an evidence score of 2. In addition, at least one run must start at row 0, or have
    the last row or the largest row as its sum.
    """
    prefix_sums = np.vstack([[0, 0], np.cumsum(pairs, axis=0)])
    row_indices = np.arange(len(pairs))
    combined_prefix_sums = prefix_sums.sum(axis=1)
    # A sum of values rounded to 0.1 can be off by 0.1. Multiples of 0.25 are assumed to be exact.
    tolerances = np.maximum(SUM_ROUNDING_TOLERANCE * pairs, np.where(pairs % 0.25 > 0, 0.11, 0))
    start_indices = np.searchsorted(
        combined_prefix_sums, combined_prefix_sums[:-1] - (pairs + tolerances).sum(axis=1)
    )
    run_errors = np.abs(prefix_sums[row_indices] - prefix_sums[start_indices] - pairs)
    is_run_sum = (run_errors <= tolerances).all(axis=1) & (start_indices < row_indices)
    is_largest = (pairs > pairs[~is_run_sum].max(axis=0)).any(axis=1)
    # Each row of a run after the first scores 1. It scores 0.5 if the sum has the same
    # actual/estimate ratio as the row above, because then the second column adds no evidence.
    has_same_ratio = np.isclose(*(pairs * np.roll(pairs, 1, axis=0)[:, ::-1]).T)
    evidence_scores = (row_indices - start_indices - 1) * np.where(has_same_ratio, 0.5, 1)
    chain_by_last_index: dict[int, list[int]] = {}
    for index in row_indices[is_run_sum].tolist():
        preceding_chain = chain_by_last_index.pop(start_indices[index] - 1, [])
        chain_by_last_index[index] = [*preceding_chain, index]
    # A row that duplicates an earlier row has common values, so its match is no evidence.
    evidence_scores[pd.DataFrame(pairs).duplicated()] = 0
    sum_indices = [
        index
        for chain in chain_by_last_index.values()
        if evidence_scores[chain].sum() >= 2
        for index in chain
    ]
    is_anchor = (start_indices == 0) | (row_indices == row_indices[-1]) | is_largest
    return sum_indices if is_anchor[sum_indices].any() else []


def _find_unlabelled_totals(pairs: NumericArray, task_mask: BoolArray) -> BoolArray:
    """Return the mask of the rows in `task_mask` that equal a sum of rows above or below them.

    Each iteration removes one level of subtotals, so that the next can detect the level above it.
    """
    remaining_mask = task_mask.copy()
    while 2 < remaining_mask.sum() <= _MAX_SEARCH_ROW_COUNT:
        candidate_sets = []
        remaining_indices = np.flatnonzero(remaining_mask)
        for row_indices in (remaining_indices, remaining_indices[::-1]):
            candidate_sets.append(row_indices[_find_trailing_sums(pairs[row_indices])])
            # A block at either end can add up to all the other rows, as per-team totals do.
            block_indices = row_indices[: len(row_indices) // 4]
            is_half_of_sum = np.isclose(
                2 * np.cumsum(pairs[block_indices], axis=0), remaining_mask @ pairs
            ).all(axis=1)
            candidate_sets += [block_indices[: end + 1] for end in np.flatnonzero(is_half_of_sum)]
        if not any(map(len, candidate_sets)):
            break
        remaining_mask[max(candidate_sets, key=len)] = False
    return task_mask & ~remaining_mask


def infer_total_rows(
    inference: InferenceState, pairs: NumericArray, data_mask: BoolArray, non_total_mask: BoolArray
) -> BoolArray:
    """Append verified totals to the `total_row` option, and report suspected ones as ambiguous.

    Parameters
    ----------
    inference : InferenceState
        Updated in place.
    pairs : float array of shape (row_count, 2)
        The actual and the estimate of each row, with 0 for a missing value.
    data_mask : bool array of shape (row_count,)
        The rows that are tasks or totals.
    non_total_mask : bool array of shape (row_count,)
        The rows to omit from the search for unlabelled totals.

    Returns
    -------
    bool array of shape (row_count,)
        The rows that are explicit, verified or suspected totals.
    """
    table = inference.table
    data_mask = data_mask & (pairs > 0).any(axis=1)
    keyless_mask = data_mask & ~np.any(
        [column.identifier_mask for column in inference.get_option_columns("id")], axis=0
    )
    name_columns = [
        column
        for column in inference.get_option_columns("names")
        if not column.has_numbers or keyless_mask.any()
    ]
    statistic_mask = _match_row_labels(name_columns, _STATISTIC_LABEL_PATTERN, keyless_mask)
    exact_label_mask = _match_row_labels(name_columns, _EXACT_LABEL_PATTERN, keyless_mask)
    partial_label_mask = _match_row_labels(name_columns, _PARTIAL_LABEL_PATTERN, keyless_mask)
    unnamed_mask = table.find_unnamed_rows(inference.options, keyless_mask)
    explicit_mask = table.match_option_rows(inference.options, "total_row") & data_mask
    eligible_mask = ~table.match_option_rows(inference.options, "task_row")

    # Accept the first set of labelled or unnamed rows that adds up to the other rows.
    verified_mask = np.zeros(len(table), dtype=bool)
    candidate_masks = [
        partial_label_mask | unnamed_mask,
        partial_label_mask,
        unnamed_mask,
        exact_label_mask,
    ]
    for candidate_mask in filter(np.any, candidate_masks):
        sum_mask = (candidate_mask | exact_label_mask) & ~statistic_mask & eligible_mask
        sum_mask |= explicit_mask
        for ignored_mask in (
            statistic_mask & eligible_mask,
            exact_label_mask & statistic_mask & eligible_mask,
        ):
            if not verified_mask.any() and _are_totals_consistent(
                pairs, sum_mask, data_mask & ~sum_mask & ~ignored_mask
            ):
                verified_mask = sum_mask | ignored_mask
    flagged_mask = verified_mask & (exact_label_mask | partial_label_mask | unnamed_mask)
    inference.suspect_row_indices.update(np.flatnonzero(flagged_mask).tolist())
    inference.append_option_values(
        "total_row", table.format_row_selectors(verified_mask & ~explicit_mask), "they add up"
    )
    if inference.checksum_verified or not data_mask.any():
        return verified_mask | explicit_mask

    # Collect the remaining rows whose label or amounts suggest a total.
    remaining_mask = data_mask & ~verified_mask
    known_name_columns = [
        column
        for column in name_columns
        if column.header in KNOWN_HEADERS["name"] or column.header in KNOWN_HEADERS["key"]
    ]
    fallback_columns = [
        column for column in table if not known_name_columns and column.has_non_numeric_text
    ]
    remaining_keyless_mask = remaining_mask & keyless_mask
    suspect_mask = _match_row_labels(
        known_name_columns, _EXACT_LABEL_PATTERN, remaining_keyless_mask
    )
    fallback_label_mask = _match_row_labels(
        fallback_columns, _PARTIAL_LABEL_PATTERN, remaining_keyless_mask
    )
    partial_label_mask = remaining_mask & (partial_label_mask | fallback_label_mask)
    for candidate_mask in (partial_label_mask, remaining_mask & unnamed_mask):
        if candidate_mask.any():
            task_mask = remaining_mask & ~candidate_mask & ~suspect_mask
            suspect_mask |= _find_approximate_totals(pairs, candidate_mask, task_mask)
    suspect_mask |= _find_unlabelled_totals(
        pairs, (remaining_mask | explicit_mask) & ~suspect_mask & ~statistic_mask & ~non_total_mask
    )
    # "Max" can be a developer's name, so a statistic label needs another suspect or extreme values.
    if (remaining_mask & statistic_mask).any():
        task_pairs = pairs[remaining_mask & ~statistic_mask]
        is_extreme = pairs == task_pairs.max(axis=0, initial=0)
        is_extreme |= pairs == task_pairs.min(axis=0, initial=np.inf)
        suspect_mask |= (
            remaining_mask & statistic_mask & (suspect_mask.any() | is_extreme.all(axis=1))
        )
    # Rows below a total near the end of the table are probably derived from that total.
    labelled_suspect_mask = suspect_mask & exact_label_mask
    footer_mask = remaining_mask & ~np.logical_or.accumulate(labelled_suspect_mask[::-1])[::-1]
    if labelled_suspect_mask.any() and 4 * footer_mask.sum() < remaining_mask.sum():
        suspect_mask |= footer_mask

    if (suspect_mask & (exact_label_mask | partial_label_mask | statistic_mask)).any():
        evidence = "The row's name indicates one."
    else:
        evidence = "The amounts equal the sums of other rows."
    reported_mask = inference.report_ambiguous_rows(
        suspect_mask,
        f"Is there a total or an average in {{rows}}? {evidence}",
        {"If so": "total_row", "If not": "task_row"},
    )
    inference.append_option_values(
        "total_row", table.format_row_selectors(reported_mask), ORIGIN_UNRESOLVED
    )
    return verified_mask | explicit_mask | reported_mask
