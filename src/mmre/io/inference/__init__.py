"""Infer the read options that the user did not set, and report the ambiguities that remain.

`pipeline.infer_and_parse_table` runs the steps below. Each step updates one
`state.InferenceState`.

- `roles`: the tracker layout, and the actual, estimate and size columns.
- `identity`: the id, names, group and date columns.
- `parents`: the task hierarchy columns, and whether parent amounts include the children's.
- `units`: the decimal separator and the unit of each effort column.
- `misaligned_rows`: second headers, stray quotes and shifted cells.
- `totals`: total and average rows.
- `statuses`: the status columns, and which states are finished, unfinished or cancelled.
- `duplicates`: how to combine rows that belong to the same task.

Several steps take `pairs`, an array of shape (row_count, 2) from
`ParsedEfforts.build_actual_estimate_pairs`. Column 0 is the actual effort, column 1 is the first
estimate or size, and 0 marks a missing value. Every row mask has shape (row_count,).
"""
