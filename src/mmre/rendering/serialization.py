"""Serialization of results as strict JSON."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd


def _convert_value(value: Any) -> Any:
    """Convert `value` recursively to JSON types. NaN, infinity and NA become None."""
    if isinstance(value, dict):
        return {str(key): _convert_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_convert_value(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, int | str):
        return value
    # A date, or a label of some other type.
    return None if pd.isna(value) else str(value)


def to_json(document: Any) -> str:
    """Serialize `document` as indented, strict JSON, in which a non-finite number is null."""
    return json.dumps(_convert_value(document), indent=2, allow_nan=False)


def to_records(table: pd.DataFrame | None, index_key: str | None = None) -> list[dict[Any, Any]]:
    """Return one dict per row of `table`, or an empty list if `table` is None.

    If `index_key` is given, each dict has the row's index label under that key.
    """
    if table is None:
        return []
    return (table.reset_index(names=index_key) if index_key else table).to_dict("records")
