"""Infer the task hierarchy options: `parent`, `outline`, `family` and `parent_amounts`."""

from mmre.data import NO_COLUMN
from mmre.io.inference.roles import find_tracker_columns
from mmre.io.inference.state import ORIGIN_OPTION, InferenceState
from mmre.io.parsing.column import BoolArray, IndexArray, NumericArray
from mmre.io.parsing.efforts import ParsedEfforts, find_unnamed_time_rows
from mmre.io.parsing.vocabulary import KNOWN_HEADERS
from mmre.io.rows.hierarchy import MAX_HIERARCHY_DEPTH, is_within_tolerance, sum_descendant_amounts


def infer_hierarchy_columns(inference: InferenceState) -> None:
    """Infer the `parent`, `outline` and `family` options from the column headers.

    `parent` and `outline` link a task to its parent. `family` pairs an effort column with the
    tracker's rollup column, which sums that effort over the task and its sub-tasks.
    """
    table = inference.table
    tracker = inference.tracker
    parent_columns = table.find_columns_by_header(KNOWN_HEADERS["parent"])
    inference.set_inferred_columns(
        "parent", [column for column in parent_columns if not column.is_nested]
    )

    # A WBS column with duplicate values contains cost codes, not outline numbers.
    number_columns = [
        column
        for column in table.find_columns_by_header(KNOWN_HEADERS["outline_number"])
        if column.sample.is_unique
    ]
    # Azure DevOps writes a task's title in the column "Title N", where N is the task's depth.
    depth_columns = table.find_columns_by_header(
        f"Title {depth}" for depth in range(1, MAX_HIERARCHY_DEPTH)
    )
    level_columns = table.find_columns_by_header(KNOWN_HEADERS["outline_level"])
    outline_columns = (level_columns + number_columns)[:1]
    if not outline_columns and len(depth_columns) > 1:
        outline_columns = depth_columns
    inference.set_inferred_columns("outline", outline_columns)

    family_values = []
    for effort_headers, rollup_headers in (
        (tracker.estimate, tracker.family_estimate),
        (tracker.actual, tracker.family_actual),
    ):
        rollup_names = [column.name for column in find_tracker_columns(table, rollup_headers)]
        rollup_names += [
            header for header in rollup_headers if all(map(table.has_column, header.split("+")))
        ]
        effort_columns = [
            column
            for column in find_tracker_columns(table, effort_headers)
            if column in table.get_amount_columns(inference.options)
        ]
        if rollup_names:
            family_values += [f"{column.name}={rollup_names[0]}" for column in effort_columns]
    # An explicit --actual selects the task's own time, unless the estimate also has a rollup.
    if family_values and (len(family_values) > 1 or inference.origins["actual"] != ORIGIN_OPTION):
        inference.set_inferred_option("family", family_values, tracker.origin)
    else:
        inference.set_inferred_columns("family", [])


def infer_parent_amounts(
    inference: InferenceState,
    efforts: ParsedEfforts,
    pairs: NumericArray,
    parent_indices: IndexArray,
    task_mask: BoolArray,
) -> None:
    """Infer `parent_amounts`: whether a parent's amounts include those of its children.

    The value comes from the table's layout, or is "sums" if every parent equals the sum of its
    children. Otherwise an ambiguity is reported, as it is for a rollup column with unexplained
    time (`family`) and for time in rows that have no name (`unnamed`).

    Parameters
    ----------
    inference : InferenceState
        Updated in place.
    efforts : ParsedEfforts
        The parsed amounts, including the tracker's rollup columns.
    pairs : float array of shape (row_count, 2)
        The actual and the estimate of each row, with 0 for a missing value.
    parent_indices : int array of shape (row_count,)
        The row index of each row's parent, or `NO_PARENT`.
    task_mask : bool array of shape (row_count,)
        The rows that are tasks.
    """
    table = inference.table
    options = inference.options
    tracker = inference.tracker
    descendant_sums = sum_descendant_amounts(parent_indices, pairs, parents_include_children=True)
    comparable_cells = (pairs > 0) & (descendant_sums > 0)
    comparable_actual_mask = comparable_cells[:, 0]
    is_actual_rollup = options.actual in [
        column.name for column in find_tracker_columns(table, tracker.family_actual)
    ]
    if is_actual_rollup or any(
        column.header in KNOWN_HEADERS["outline_level"]
        for column in inference.get_option_columns("outline")
    ):
        inference.set_inferred_option("parent_amounts", "sums", "the layout")
    elif tracker.parent_amounts and inference.is_tracker_export:
        inference.set_inferred_option("parent_amounts", tracker.parent_amounts, tracker.origin)
    elif (
        comparable_actual_mask.any()
        and is_within_tolerance(descendant_sums, pairs)[
            comparable_cells & comparable_actual_mask[:, None]
        ].all()
    ):
        inference.set_inferred_option(
            "parent_amounts", "sums", "every parent equals the sum of its children"
        )
    elif comparable_actual_mask.any() and not options.parent_amounts:
        rows_text = table.describe_rows(comparable_actual_mask)
        inference.report_ambiguity(
            f"Does a parent's {options.actual!r} include its children's? See {rows_text}.",
            {"If so": {"parent_amounts": "sums"}, "If not": {"parent_amounts": "own"}},
        )

    if (
        efforts.estimate_names
        and list(efforts.rollup_amounts) == [efforts.actual_name]
        and not inference.explicit_options.family
    ):
        descendant_actual = sum_descendant_amounts(
            parent_indices, pairs, parents_include_children=False
        )[:, 0]
        subtree_actual = pairs[:, 0] + descendant_actual
        rollup_actual = efforts.rollup_amounts[efforts.actual_name]
        excess_mask = task_mask & (pairs[:, 1] > 0) & (rollup_actual > 1.001 * subtree_actual)
        if excess_mask.any():
            rows_text = table.describe_rows(excess_mask)
            inference.report_ambiguity(
                f"In {rows_text}, the summed column exceeds {options.actual!r}. "
                "Does a task's estimate include its sub-tasks?",
                {"If so": {"family": options.family[0]}, "If not": {"family": NO_COLUMN}},
            )

    unnamed_mask = (
        find_unnamed_time_rows(table, options, efforts.values) & task_mask & (parent_indices < 0)
    )
    if unnamed_mask.any() and pairs[:, 1].any() and not options.unnamed:
        rows_text = table.describe_rows(unnamed_mask)
        inference.report_ambiguity(
            f"In {rows_text}, {options.actual!r} has a value, but there is no name or estimate. "
            "Is that time part of the preceding task?",
            {"If so": {"unnamed": "parts"}, "If not": {"unnamed": "tasks"}},
        )
