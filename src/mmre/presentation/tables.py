"""Tables that the notebooks display."""

import pandas as pd

from mmre.data import Projects


def description(data: Projects) -> pd.DataFrame:
    """Return descriptive statistics, with one row for each size, estimate and actual column."""
    columns = pd.concat([data.sizes, data.estimates, data.actual], axis="columns")
    summary = columns.agg(["count", "mean", "median", "std", "min", "max"]).T
    return summary.set_axis(["N", "Mean", "Median", "StDev", "Min", "Max"], axis="columns")
