"""The tables of all eleven measures, for one estimator or for several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from mmre.evaluation import methods
from mmre.evaluation.analysis import Analysis
from mmre.findings.wording import counted, interval, join_sentences, joined
from mmre.rendering import Blocks, Paragraph, Table, TableLimits, build_frame
from mmre.statistics import MEASURES, Interval, Scores

_TERMINAL_MEASURES = ["MMRE", "MdMRE", "PRED(25)", "MAE", "MARL", "RMSE", "SA"]
_ROUGH_MARK = "*"
_ROUGH_NOTE = (
    f"{_ROUGH_MARK} Not a 95% interval: the rows or groups are too few, or rare extreme rows "
    "decide it, so the truth may lie outside it more often."
)
MEASURE_LABELS = {name: measure.label for name, measure in MEASURES.items()}
_DIRECTION_NOTE = "Higher is better for PRED(25) and SA, and lower for the rest."


@dataclass(frozen=True)
class RoughInterval:
    """A value whose interval may have less than 95% coverage. It is printed with an asterisk."""

    value: float
    low: float
    high: float
    rough: bool = True

    def __str__(self) -> str:
        return interval(Interval(self.value, self.low, self.high)) + _ROUGH_MARK


def _is_rough(scores: Scores, measure: str) -> bool:
    """Return whether `measure` has an interval that may have less than 95% coverage."""
    return measure in scores.rough and pd.notna(scores[measure].low)


def build_score_cell(scores: Scores, measure: str) -> Interval | RoughInterval:
    """Return the table cell for `measure`: its value and interval, marked if that is rough."""
    return RoughInterval(**vars(scores[measure])) if _is_rough(scores, measure) else scores[measure]


def describe_score_intervals(
    all_scores: Sequence[Scores], measures: Sequence[str] = tuple(MEASURES)
) -> str:
    """Return the caption text on the coverage and methods of the intervals of `measures`."""
    coverage_note = "Brackets hold 95% intervals."
    if any(_is_rough(scores, measure) for scores in all_scores for measure in measures):
        coverage_note = f"Brackets hold 95% intervals, unless marked. {_ROUGH_NOTE}"
    return join_sentences(coverage_note, methods.describe_interval_methods(all_scores, measures))


def _build_score_table(scores: Scores) -> Table:
    """Return one estimator's value of every measure, with the definitions."""
    rows = {
        measure.label: {
            "Value": build_score_cell(scores, name),
            "What it is": measure.definition,
            "Rewards": measure.rewarded_point or "",
        }
        for name, measure in MEASURES.items()
    }
    caption = join_sentences(_DIRECTION_NOTE, describe_score_intervals([scores]))
    return Table(
        "measures", caption, build_frame(rows, "Measure"), terminal_columns=["Value", "What it is"]
    )


def build_estimator_score_table(
    scores: Mapping[str, Scores],
    leaders: Mapping[str, str | None],
    name: str,
    caption: str,
    max_columns: int,
) -> Table:
    """Return a table of every measure for several estimators.

    Parameters
    ----------
    scores
        The scores by estimator name.
    leaders
        The estimator to print in bold, by measure key.
    name, caption
        The table's name, and the start of its caption.
    max_columns
        With more estimators than this, each gets a row instead of a column, and no intervals.
    """
    cells = {
        MEASURE_LABELS[key]: {
            estimator: build_score_cell(scores[estimator], key) for estimator in scores
        }
        for key in MEASURES
    }
    leader_flags = {
        MEASURE_LABELS[key]: {estimator: estimator == leaders.get(key) for estimator in scores}
        for key in MEASURES
    }
    frame = build_frame(cells, "Measure")
    bold_mask = build_frame(leader_flags, "Measure")
    if len(scores) <= max_columns:
        interval_note = describe_score_intervals([*scores.values()])
        return Table(
            name, join_sentences(caption, _DIRECTION_NOTE, interval_note), frame, {}, bold_mask
        )
    values = frame.map(lambda cell: cell.value).T.rename_axis("Estimator")
    caption = join_sentences(caption, _DIRECTION_NOTE)
    return Table(name, caption, values, {}, bold_mask.T, _TERMINAL_MEASURES)


def _build_glossary_table() -> Table:
    """Return the measures' definitions, without values."""
    rows = {
        measure.label: {"What it is": measure.definition, "Rewards": measure.rewarded_point or ""}
        for measure in MEASURES.values()
    }
    caption = "The measures. The comparison has their values."
    return Table("glossary", caption, build_frame(rows, "Measure"))


def describe_undefined_measures(scores: Mapping[str, Scores]) -> str:
    """Name the estimators with non-positive estimates, and the measures left undefined."""
    count_texts = [
        f"{estimator} has {counted(estimator_scores.not_positive, 'estimate')} of zero or less"
        for estimator, estimator_scores in scores.items()
        if estimator_scores.not_positive
    ]
    if not count_texts:
        return ""
    return (
        f"{joined(count_texts)}. Those count as bad estimates, but leave MARL, MMER and MBRE "
        "undefined. MAE can score them (--measure mae)."
    )


def build_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield one estimator's scores, or only the definitions if the comparison has the scores."""
    if analysis.has_comparison:
        yield _build_glossary_table()
        return
    (scores,) = analysis.scores.values()
    yield _build_score_table(scores)
    yield Paragraph(describe_undefined_measures(analysis.scores))
