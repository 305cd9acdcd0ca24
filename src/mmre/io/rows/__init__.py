"""Apply complete read options to a table's rows. These modules infer no options.

- `conditions`: parse and evaluate the --where and --open-where conditions.
- `states`: classify each task as finished, open or cancelled.
- `hierarchy`: link tasks to their parents, and roll up the amounts of sub-tasks.
- `row_status`: decide whether each row is used, open or excluded, and record the reason.
- `summary`: build the per-row table and the `LoadSummary`, with its notes and warnings.
- `to_projects`: convert a `ParsedTable` to `Projects` and `OpenTasks`.
"""
