"""Detection of influential rows. A headline value that depends on one row must name that row."""

# A row is influential if excluding it changes the value by more than this factor.
_INFLUENCE_FACTOR = 1.1


def is_influential(value: float, value_without_row: float) -> bool:
    """Return whether either value exceeds the other by more than `_INFLUENCE_FACTOR`."""
    return (
        value > _INFLUENCE_FACTOR * value_without_row
        or value_without_row > _INFLUENCE_FACTOR * value
    )


def describe_influential_row(row_label: str, value_without_row: str) -> str:
    """Return a warning that names the row and the formatted value that excludes it."""
    return f"That leans on one row, so check it: without {row_label}, it is {value_without_row}."
