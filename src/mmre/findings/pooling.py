"""The size test on several data sets, and which of them may be pooled into one answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from mmre.data import Projects
from mmre.findings.requirements import get_unmet_model_requirement
from mmre.findings.verdicts import wild_row
from mmre.findings.wording import counted, format_row_label, joined, number, title
from mmre.statistics import (
    MIN_PROJECTS_FOR_VERDICT,
    UNDEFINED_INTERVAL,
    Interval,
    LogLinearFit,
    SizeDependence,
    fit_loglinear,
    mre,
    size_dependence,
)

_FEWEST_TO_TEST = 3
_MOST_PAIRS_NAMED = 5
# A copy in another unit differs by its rounding, which is under this share of the efforts' spread.
_ROUNDED = 0.1


@dataclass(frozen=True)
class DatasetSizeAnalysis:
    """One data set, with its size model's predictions or else its first column of estimates."""

    data: Projects

    @cached_property
    def size_model(self) -> LogLinearFit | None:
        if get_unmet_model_requirement(self.data):
            return None
        return fit_loglinear(actual=self.data.actual, size=self.data.sizes)

    @cached_property
    def predictions(self) -> pd.Series:
        if self.size_model:
            return pd.Series(self.size_model.predict(), self.data.actual.index)
        if self.data.estimates.empty:
            return pd.Series(dtype=float)
        return self.data.estimates.iloc[:, 0].dropna()

    @cached_property
    def positive_predictions(self) -> pd.Series:
        return self.predictions[self.predictions > 0]

    @cached_property
    def size_dependence_result(self) -> SizeDependence | None:
        rows = self.positive_predictions.index
        if len(rows) < _FEWEST_TO_TEST:
            return None
        groups = None if self.data.groups is None else self.data.groups.loc[rows]
        actual = self.data.actual.loc[rows]
        return size_dependence(actual=actual, estimate=self.positive_predictions, groups=groups)

    @property
    def pool_label(self) -> str:
        """What a data set must have in common with another to be pooled with it."""
        kind = f"simulated {self.data.kind}" if self.data.simulated else self.data.kind
        return f"{kind} with a size model" if self.size_model else f"{kind} with estimates"

    def list_cautions(self) -> list[str]:
        data = self.data
        said: list[str] = []
        if self.size_dependence_result is None:
            return said
        errors = (data.actual - self.positive_predictions).abs().dropna() / data.actual
        if sentence := wild_row(self.size_dependence_result, data, self.positive_predictions.index):
            said.append(f"{sentence} It would decide that set's verdict, so there is none.")
        elif (
            len(self.positive_predictions) >= MIN_PROJECTS_FOR_VERDICT
            and errors.max() > errors.sum() / 2
        ):
            row = format_row_label(data.labels[errors.index], errors.argmax(), data)
            said.append(f"Check {row} of {title(data)}, which alone makes most of its MMRE.")
        if self.size_model and sum(list(self.size_model.coefficients.values())[1:]) < 0:
            said.append(
                f"In {title(data)}, effort falls with size, so it predicts most for small sizes."
            )
        return said

    def to_table_row(self) -> dict[str, object]:
        row: dict[str, object] = {"rows": len(self.data.actual), "kind": self.data.kind}
        found = self.size_dependence_result
        if found is None:
            untested = {"predictor": "nothing", "verdict": "not tested", **vars(UNDEFINED_INTERVAL)}
            return row | dict.fromkeys(["mmre", "ols_t", "park_t"], np.nan) | untested
        tests = self.size_model.tests if self.size_model else found
        errors = mre(actual=self.data.actual.loc[self.predictions.index], estimate=self.predictions)
        return row | {
            "predictor": "size model" if self.size_model else "estimates",
            "mmre": errors.mean(),
            "ols_t": tests.ols_t,
            "park_t": tests.park_t,
            "verdict": found.verdict,
            **vars(found.ratio),
        }


def _same_rows(one: Projects, other: Projects) -> bool:
    """Whether two data sets are a table and its copy, or choices of its rows, in any unit."""
    common = one.actual.index.intersection(other.actual.index)
    if len(common) >= MIN_PROJECTS_FOR_VERDICT:
        logs = np.log(one.actual[common])
        if (logs - np.log(other.actual[common])).std() < _ROUNDED * logs.std():
            return True
    return np.array_equal(np.sort(one.actual), np.sort(other.actual))


def _why_apart(one: DatasetSizeAnalysis, pooled: Sequence[DatasetSizeAnalysis]) -> str:
    if one.size_dependence_result is None:
        return "it has neither a size model nor estimates to test"
    ratio = one.size_dependence_result.ratio
    if not 0 < ratio.low < ratio.high < np.inf:
        return "it has too few rows, or too little variety, to give an interval"
    for other in pooled:
        if other.pool_label == one.pool_label and _same_rows(one.data, other.data):
            return f"it repeats rows of {title(other.data)}"
    return ""


def _shared(pooled: Sequence[DatasetSizeAnalysis]) -> str:
    """Among tasks, which are many and have round numbers, equal rows are mostly chance."""
    sized = [one for one in pooled if one.size_model and one.data.kind == "projects"]
    rows = {
        title(one.data): set(zip(one.data.sizes.iloc[:, 0], one.data.actual, strict=True))
        for one in sized
    }
    counts = {pair: len(rows[pair[0]] & rows[pair[1]]) for pair in combinations(rows, 2)}
    pairs = sorted(filter(counts.get, counts), key=counts.__getitem__, reverse=True)
    if not pairs:
        return "No two pooled sets have a project of the same size and effort." if counts else ""
    each = [f"{joined(pair)} have {counted(counts[pair], 'project')}" for pair in pairs]
    more = ", as do other pairs" if len(each) > _MOST_PAIRS_NAMED else ""
    return (
        f"{'; '.join(each[:_MOST_PAIRS_NAMED])} of the same size and effort{more}. Unless that is "
        f"chance, those count twice among the {sum(len(one.data.actual) for one in sized):,}."
    )


@dataclass(frozen=True)
class PoolingOverview:
    """``table`` has a row for each data set. ``pools`` has the rows of each group of two or more
    that may be pooled, with real projects first. ``cautions`` are sentences on what is not.
    """

    table: pd.DataFrame
    pools: dict[str, pd.DataFrame]
    cautions: list[str]


def overview(sets: Sequence[Projects]) -> PoolingOverview:
    """Test each data set, and put together only those of one kind, predicted in one way.

    The table's columns are ``rows``, ``kind``, ``predictor``, ``mmre``, ``ols_t``, ``park_t``,
    and the ``verdict`` of ``mmre.size_dependence`` with its ratio: ``value``, ``low``, ``high``.
    """
    tested = [DatasetSizeAnalysis(data) for data in sets]
    table = pd.DataFrame([one.to_table_row() for one in tested], [title(data) for data in sets])
    apart = {}
    candidates: list[DatasetSizeAnalysis] = []
    for one in tested:
        if reason := _why_apart(one, candidates):
            apart[title(one.data)] = reason
        else:
            candidates.append(one)
    groups: dict[str, list[DatasetSizeAnalysis]] = {}
    for one in sorted(candidates, key=lambda t: (t.data.simulated, t.data.kind, not t.size_model)):
        groups.setdefault(one.pool_label, []).append(one)
    pools = {}
    for label, group in groups.items():
        names = [title(one.data) for one in group]
        if len(group) > 1:
            pools[label] = table.loc[names]
        else:
            apart[names[0]] = f"it is the only set of {label}"
    cautions = [f"{name} is not pooled: {reason}." for name, reason in apart.items()]
    for one in tested:
        cautions += one.list_cautions()
    cautions += [_shared(groups[label]) for label in pools]
    return PoolingOverview(table, pools, list(filter(None, cautions)))


def pooled_verdict(label: str, rows: pd.DataFrame, ends: Sequence[float]) -> str:
    """One of an overview's pools in words, given its pooled ratio: value, low end and high end."""
    ratio = Interval(*ends)
    if ratio.low > 1:
        verdict = "So on average MRE rises with size."
    elif ratio.high < 1:
        verdict = "So on average MRE falls with size."
    else:
        verdict = "That is not significant, but any trend in that range is possible."
    disagree = ""
    if {"rises", "falls"} <= set(rows["verdict"]):
        disagree = " It rises in some of these sets and falls in others, which an average hides."
    value, low, high = (number(end, ",.2f") for end in ends)
    return (
        f"Pooled over {len(rows)} sets of {label}, {rows['rows'].sum():,} in all, a large one's "
        f"MRE is {value} times a small one's, with a 95% interval from {low} to {high}. "
        f"{verdict}{disagree}"
    )
