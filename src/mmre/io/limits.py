"""Limits on the size of an input table and on the magnitude of its amounts."""

from mmre.errors import InputError

MAX_TABLE_ROWS = 5_000_000
MAX_TABLE_COLUMNS = 5000
MAX_TABLE_CELLS = 400_000_000
MAX_TABLE_BYTES = 2**30
# No real effort or size is outside this range, and sums of squares of such values would overflow.
MIN_AMOUNT = 1e-15
MAX_AMOUNT = 1e15


def validate_table_size(
    *, row_count: int = 0, column_count: int = 0, cell_count: int = 0, byte_count: int = 0
) -> None:
    """Raise `InputError` if a count exceeds its `MAX_TABLE_*` limit.

    `byte_count` is the uncompressed size. A count may be a lower bound, from a partly read file.
    """
    for count, limit, noun in (
        (row_count, MAX_TABLE_ROWS, "rows"),
        (column_count, MAX_TABLE_COLUMNS, "columns"),
        (cell_count, MAX_TABLE_CELLS, "cells"),
        (byte_count, MAX_TABLE_BYTES, "uncompressed bytes"),
    ):
        if count > limit:
            raise InputError(
                f"The table is too large: it has at least {count:,} {noun}, and the limit is "
                f"{limit:,}. Export fewer rows or columns."
            )
