"""Tables of a ranking, formatted for the terminal and for LaTeX."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from mmre.findings.provenance import describe_provenance
from mmre.findings.wording import UNDEFINED_TEXT, interval, number, replace_control_characters
from mmre.ranking.ranks import Ranking
from mmre.ranking.text import (
    InputChecksums,
    describe_ranking_interval_methods,
    describe_ranking_limitations,
    describe_ranking_verdict,
    list_ranking_cautions,
    needs_within_dataset_comparisons,
)
from mmre.rendering import (
    escape_latex,
    format_latex_bold,
    format_latex_scriptsize,
    render_latex_table,
)
from mmre.statistics import MEASURES, Interval

_ROUGH_MARKER = "†"
_ROUGH_LEGEND = (
    f"{_ROUGH_MARKER} marks a rough interval, which may hold less often than 95% of the time."
)
_NOT_ESTABLISHED = "not established"
_GROUPS_LEGEND = "Models that share a letter cannot be told apart."


def _choose_format_spec(format_spec: str | None, value: float) -> str | None:
    """Replace ".2f" by scientific notation above 1e4: an outlier can put SA in the billions."""
    return ".1e" if format_spec == ".2f" and abs(value) > 1e4 else format_spec


def _format_numbers(values: pd.Series, format_spec: str | None = None) -> pd.Series:
    return values.map(lambda value: number(value, _choose_format_spec(format_spec, value)))


def _format_intervals(
    scores: pd.DataFrame, columns: list[str], format_spec: str | None = None
) -> list[str]:
    """Format each row of `scores` as "value (low to high)", with a marker if it is rough.

    `columns` names the columns of the value, the lower bound, the upper bound and the rough flag.
    """
    cells = []
    for value, low, high, is_rough in scores[columns].itertuples(index=False):
        text = interval(Interval(value, low, high), _choose_format_spec(format_spec, low))
        cells.append(text + _ROUGH_MARKER if is_rough else text)
    return cells


def build_mean_ranks_table(ranking: Ranking) -> pd.DataFrame:
    """Return `Ranking.to_frame` as text, with each count as "k of n" data sets."""
    frame = ranking.to_frame()

    def format_counts(column_name: str) -> pd.Series:
        return frame[column_name].astype(str) + " of " + frame["datasets"].astype(str)

    columns = {
        "Mean rank": _format_numbers(frame["mean_rank"], ".2f"),
        "Groups": frame["groups"].replace("", UNDEFINED_TEXT),
        "First": format_counts("first"),
        "Beats guessing": format_counts("beats_guessing"),
    }
    if frame["undefined"].any():
        columns["Undefined"] = format_counts("undefined")
    return pd.DataFrame(columns).rename_axis("Model")


def build_guessing_table(ranking: Ranking) -> pd.DataFrame:
    """Return the comparison with random guessing as text, with a row per data set and model."""
    scores = ranking.scores
    columns = {
        "Projects": _format_numbers(scores["projects"], ",.0f"),
        "MAE": _format_numbers(scores["mae"]),
        "SA": _format_intervals(scores, ["sa", "sa_low", "sa_high", "sa_rough"], ".2f"),
        "SA 5%": _format_numbers(scores["sa_5"], ".2f"),
        "Beats guessing": scores["beats_guessing"].map({True: "yes", False: _NOT_ESTABLISHED}),
        "Δ": _format_numbers(scores["delta"], ".2f"),
        "Δ runs": _format_numbers(scores["delta_runs"], ".2f"),
    }
    return pd.DataFrame(columns).rename_axis(["Data set", "Model"])


def _format_p_value_cell(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else number(p_value, ".3f")


def _format_better_column(comparisons: pd.DataFrame) -> list[str]:
    return [_NOT_ESTABLISHED if model is None else str(model) for model in comparisons["better"]]


def _format_difference_columns(comparisons: pd.DataFrame) -> dict[str, Any]:
    """Return the "Projects" and "Difference" columns for rows of `Ranking.within`."""
    return {
        "Projects": _format_numbers(comparisons["projects"].fillna(0), ",.0f"),
        "Difference": _format_intervals(
            comparisons.assign(rough=False), ["difference", "low", "high", "rough"]
        ),
    }


def build_model_pairs_table(ranking: Ranking) -> pd.DataFrame:
    """Return a row of text for each pair of models.

    With one data set, the row has the difference and its confidence interval. With several, it
    has the counts of wins, ties and losses, and the test across the data sets.
    """
    pairs = ranking.pairs
    if len(ranking.datasets) == 1:
        comparisons = ranking.within.droplevel("dataset").reindex(pairs.index)
        columns = _format_difference_columns(comparisons)
    else:
        columns = {
            "Wins": pairs["wins"].astype(str),
            "Ties": pairs["ties"].astype(str),
            "Losses": pairs["losses"].astype(str),
            "Test": pairs["test"],
            "p": pairs["p"].map(_format_p_value_cell),
            "Holm's p": pairs["p_holm"].map(_format_p_value_cell),
        }
    columns["Better"] = _format_better_column(pairs)
    return pd.DataFrame(columns, pairs.index).rename_axis(["Model", "Rival"])


def build_within_dataset_table(ranking: Ranking) -> pd.DataFrame:
    """Return `Ranking.within` as text, with a row per data set and pair of models."""
    columns = _format_difference_columns(ranking.within)
    columns["Better"] = _format_better_column(ranking.within)
    return pd.DataFrame(columns).rename_axis(["Data set", "Model", "Rival"])


def _build_latex_scores_table(ranking: Ranking) -> pd.DataFrame:
    """Return LaTeX cells with a column per model, and two rows per data set.

    The first row has the values, with the best in bold. The second has the confidence intervals.
    """
    scores = ranking.scores
    best_mask = scores["rank"] == scores["rank"].groupby(level="dataset").transform("min")
    cells = np.full((2 * len(ranking.datasets), len(ranking.models)), "", dtype=object)
    row_indices = {dataset: 2 * index for index, dataset in enumerate(ranking.datasets)}
    column_indices = {model: index for index, model in enumerate(ranking.models)}
    for score, is_best in zip(scores.itertuples(), best_mask, strict=True):
        dataset, model = score.Index
        row_index = row_indices[dataset]
        column_index = column_indices[model]
        is_defined = np.isfinite(score.value)
        format_cell: Callable[[Any], str] = (
            format_latex_bold if is_best and is_defined else escape_latex
        )
        cells[row_index, column_index] = format_cell(number(score.value))
        if is_defined:
            interval_text = f"{number(score.low)} to {number(score.high)}"
            if score.rough:
                interval_text += _ROUGH_MARKER
            cells[row_index + 1, column_index] = format_latex_scriptsize(interval_text)
    index = pd.Index(ranking.datasets, name="Data set").repeat(2)
    return pd.DataFrame(cells, index, ranking.models)


def _build_table_captions(ranking: Ranking) -> dict[str, list[str]]:
    """Return the sentences of each table's caption, by table name."""
    measure = MEASURES[ranking.measure]
    direction = "Higher" if measure.higher_is_better else "Lower"
    captions = {
        "ranks": [
            f"The models' mean ranks by {measure.label}, best first. {_GROUPS_LEGEND}",
            "The other columns count data sets.",
        ],
        "scores": [
            f"{measure.label} on each data set, above its 95% interval.",
            f"{direction} is better, and the best-ranked is in bold.",
        ],
        "guessing": [
            "The models against random guessing. SA is standardised accuracy, with its 95% "
            "interval. A model beats guessing if its SA is above SA 5%, which guessing passes in "
            "5% of runs. Δ is the gain in MAE over the standard deviation of a guess's absolute "
            "error, and Δ runs is that gain over the standard deviation of a run's MAE."
        ],
        "pairs": [
            f"Each pair of models by {measure.label}: the data sets that the model wins, ties "
            "and loses against its rival, and the test across them."
        ],
        "within": [
            f"Each model's {measure.label} less its rival's, within each data set. "
            "A data set's intervals hold together at 95%."
        ],
    }
    if len(ranking.datasets) == 1:
        captions["pairs"] = [
            f"Each model's {measure.label} less its rival's. The intervals hold together at 95%."
        ]
    if ranking.scores["value"].isna().any():
        captions["scores"].append("A dash marks a score that is undefined, and is ranked last.")
    if not ranking.same_projects:
        coverage_note = "The models cover different projects: ranks are from those that two share."
        captions["ranks"].append(coverage_note)
        captions["scores"].append(coverage_note)
    for name, flag_column in {"scores": "rough", "guessing": "sa_rough"}.items():
        if ranking.scores[flag_column].any():
            captions[name].append(_ROUGH_LEGEND)
    return captions


def render_ranking_latex_tables(ranking: Ranking) -> dict[str, str]:
    """Return the LaTeX source of each table, with its caption, by table name."""
    tables = {
        "ranks": build_mean_ranks_table(ranking).map(escape_latex),
        "scores": _build_latex_scores_table(ranking),
        "guessing": build_guessing_table(ranking).map(escape_latex),
        "pairs": build_model_pairs_table(ranking).map(escape_latex),
    }
    if needs_within_dataset_comparisons(ranking):
        tables["within"] = build_within_dataset_table(ranking).map(escape_latex)
    captions = _build_table_captions(ranking)
    return {
        name: render_latex_table(tables[name], name, " ".join(captions[name])) for name in tables
    }


def _render_text_table(table: pd.DataFrame) -> list[str]:
    """Return `table` as lines with aligned columns, without control characters in its index."""
    flat_table = table.rename(index=replace_control_characters).reset_index()
    return flat_table.to_string(index=False).splitlines()


def format_ranking_for_terminal(ranking: Ranking, checksums: InputChecksums) -> str:
    """Return the text that `mmre rank` prints.

    The scores come first, so that the mean ranks and the verdict do not scroll off the screen.

    Parameters
    ----------
    ranking
        The result of `rank`.
    checksums
        The SHA-256 of each input file, for the provenance statement.
    """
    scores = build_guessing_table(ranking)[["Projects", "SA", "SA 5%", "Δ"]]
    if ranking.measure != "sa":
        intervals = _format_intervals(ranking.scores, ["value", "low", "high", "rough"])
        scores.insert(1, MEASURES[ranking.measure].label, intervals)
    lines = _render_text_table(scores)
    lines.append("Brackets hold 95% intervals. Guessing passes SA 5% in one run of twenty.")
    if ranking.scores[["rough", "sa_rough"]].any(axis=None):
        lines.append(_ROUGH_LEGEND)
    lines.append(describe_ranking_interval_methods(ranking))
    lines += ["", *_render_text_table(build_mean_ranks_table(ranking)), _GROUPS_LEGEND, ""]
    lines += [
        *describe_ranking_verdict(ranking),
        *describe_ranking_limitations(ranking),
    ]
    if needs_within_dataset_comparisons(ranking):
        lines.append("--json and --out list those comparisons.")
    lines += [f"Check: {caution}" for caution in list_ranking_cautions(ranking)]
    lines.append(describe_provenance(checksums, ranking.seed))
    return "\n".join(map(replace_control_characters, lines))
