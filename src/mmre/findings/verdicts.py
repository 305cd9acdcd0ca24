"""Text for the results of the tests of MRE against size."""

import math

import pandas as pd

from mmre.data import Projects
from mmre.findings.wording import (
    TOO_FEW_ROWS_MESSAGE,
    amount,
    format_p_value,
    format_row_label,
    interval,
    number,
    title,
)
from mmre.statistics import CRITICAL_T, MIN_PROJECTS_FOR_VERDICT, SizeDependence


def t_verdict(t: float) -> str:
    """Describe the significance and direction of the t statistic `t`, against `CRITICAL_T`."""
    if math.isnan(t):
        return "cannot be worked out"
    if abs(t) <= CRITICAL_T:
        return "not significant"
    return "significant, rising" if t > 0 else "significant, falling"


def _describe_size_verdict(result: SizeDependence) -> str:
    """Return the sentence for `result.verdict`, unless the verdict depends on one outlier."""
    if result.hinges_on is not None:
        return "Cannot tell whether MRE depends on size: one wild row would decide it."
    direction = "higher" if result.bend.value > 1 else "lower"
    return {
        "rises": "MRE rises with the size of the estimate, so one MMRE misleads.",
        "falls": "MRE falls with the size of the estimate, so one MMRE misleads.",
        "uneven": f"MRE is uneven: {direction} for both small and large estimates than for those "
        "between, so one MMRE misleads.",
        "flat": "MRE is about the same for small and large estimates, as one MMRE assumes.",
        "undecided": "Too little evidence to tell whether MRE depends on size.",
    }[result.verdict]


def dependence(found: SizeDependence | None, unit: str | None) -> str:
    """Describe whether MRE depends on size: the verdict, the observed means and the fitted ratio.

    Parameters
    ----------
    found
        The result of `size_dependence`, or None if there were too few rows to run it.
    unit
        The unit of the estimates, or None.
    """
    if found is None or found.rows < MIN_PROJECTS_FOR_VERDICT:
        return TOO_FEW_ROWS_MESSAGE
    if math.isnan(found.ratio.value):
        return "Cannot tell: the estimates hardly vary, or nearly all of them are exact."
    verdict = _describe_size_verdict(found)
    observed_means = (
        f"Mean MRE is {number(found.small_mean)} in the smallest fifth of the estimates, "
        f"and {number(found.large_mean)} in the largest."
    )
    if found.verdict == "uneven":
        curvature = interval(found.bend, ",.2f")
        return (
            f"{verdict} {observed_means} "
            f"On a fitted curve, the ends are {curvature} times the middle."
        )
    if found.verdict == "undecided" and found.ratio.high > 1000 * found.ratio.low:
        return f"{verdict} {observed_means}"
    ratio = interval(found.ratio, ",.2f")
    return (
        f"{verdict} {observed_means} On a fitted curve, MRE at {amount(found.large, unit)} is "
        f"{ratio} times that at {amount(found.small, unit)}: {format_p_value(found.p_value)}."
    )


def wild_row(found: SizeDependence, data: Projects, rows: pd.Index | None = None) -> str:
    """Name the outlier that the verdict depends on, or return "" if there is none.

    Parameters
    ----------
    found
        The result of `size_dependence`.
    data
        The data set that was tested.
    rows
        The index labels of the tested rows, or None if all rows were tested.
    """
    if found.hinges_on is None:
        return ""
    labels = data.labels if rows is None else data.labels[rows]
    row_label = format_row_label(labels, found.hinges_on, data)
    return f"In {title(data)}, the wild row is {row_label}."
