"""Which estimator is better, and what does the comparison leave out?"""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import pandas as pd
lazy import matplotlib.pyplot as plt

from mmre.evaluation.analysis import Analysis
from mmre.evaluation.answers import Answer, Reply
from mmre.evaluation.questions.measures import (
    MEASURE_LABELS,
    build_estimator_score_table,
    build_score_cell,
    describe_score_intervals,
    describe_undefined_measures,
)
from mmre.findings.wording import (
    TOO_FEW_ROWS_MESSAGE,
    counted,
    join_sentences,
    joined,
    number,
)
from mmre.rendering import Blocks, Figure, Paragraph, Table, TableLimits, build_frame
from mmre.statistics import MEASURES, MIN_PROJECTS_FOR_VERDICT, Comparison, HoldoutMethod
lazy from mmre.rendering import LINE_STYLES, PAGE_WIDTH, add_figure_legend, format_plot_label

# A non-technical description of each measure, for the headline.
_MEASURE_DESCRIPTIONS = {
    "mmre": "the mean miss as a share of the actual",
    "mdmre": "the median miss as a share of the actual",
    "pred25": "the share of estimates within 25% of the actual",
    "mmer": "the mean miss as a share of the estimate",
    "mbre": "the mean miss as a share of the smaller figure",
    "mibre": "the mean miss as a share of the larger figure",
    "mae": "the mean miss in units of effort",
    "mdae": "the median miss in units of effort",
    "marl": "the typical miss as a ratio",
    "rmse": "a mean miss that weighs large ones most",
    "sa": "the gain over random guessing",
}


def _format_subject(names: Sequence[str]) -> str:
    """Return the joined `names` followed by "is" or "are"."""
    verb = "is" if len(names) == 1 else "are"
    return f"{joined(names)} {verb}"


def _describe_verdict(comparison: Comparison) -> str:
    """Describe the winner or the tie by the primary measure."""
    label = MEASURES[comparison.measure].label
    if comparison.best is not None:
        qualifier = " of those that it can score" if comparison.undefined else ""
        verdict = f"{comparison.best} is the best{qualifier}, by more than chance"
    elif len(comparison.tied) > 1:
        verdict = f"there is no clear winner: {joined(comparison.tied)} cannot be told apart"
    elif comparison.losers:
        verdict = f"{joined(comparison.tied)} leads, but is not shown to beat every rival"
    else:
        verdict = "there is no winner"
    undefined_note = (
        f"{label} is undefined for {joined(comparison.undefined)}." if comparison.undefined else ""
    )
    return join_sentences(
        f"By {_MEASURE_DESCRIPTIONS[comparison.measure]} ({label}), {verdict}.", undefined_note
    )


def _describe_ranking(comparison: Comparison) -> str:
    """List the estimators' values of the primary measure, best first, and name the losers."""
    ranked_estimators = (
        [comparison.best, *comparison.losers]
        if comparison.best
        else [*comparison.tied, *comparison.losers]
    )
    if len(ranked_estimators) < 2:
        return ""
    values = [
        f"{estimator} {number(comparison.shared_scores[estimator][comparison.measure].value)}"
        for estimator in ranked_estimators
    ]
    ranking = ", ".join(values)
    return join_sentences(
        f"{MEASURES[comparison.measure].label}: {ranking}.",
        f"{_format_subject(comparison.losers)} clearly worse." if comparison.losers else "",
        "A tie does not show that they are equally good." if len(comparison.tied) > 1 else "",
    )


def _describe_other_measures(comparison: Comparison) -> str:
    """Name the winners by each measure, if they differ or the primary measure has none."""
    measures_by_winner: dict[str, list[str]] = {}
    for measure, winner in comparison.winners.items():
        if winner is not None:
            measures_by_winner.setdefault(winner, []).append(MEASURES[measure].label)
    wins = "; ".join(
        f"{estimator} wins by {joined(labels)}" for estimator, labels in measures_by_winner.items()
    )
    if comparison.depends_on_measure:
        return f"It depends on the measure: {wins}."
    if measures_by_winner and comparison.best is None:
        return f"Among the other measures, {wins}."
    return ""


def _describe_unshared_rows(comparison: Comparison) -> str:
    """List each estimator's score on all its rows, if the estimators cover different rows."""
    if comparison.same_rows:
        return ""
    score_texts = []
    for estimator, scores in comparison.scores.items():
        value = number(scores[comparison.measure].value).replace("–", "undefined")
        score_texts.append(f"{estimator} {value} ({counted(scores.rows, 'row')})")
    score_list = ", ".join(score_texts)
    return (
        f"They cover different rows, and are compared on the {comparison.shared_rows:,} "
        f"that all have. {MEASURES[comparison.measure].label} on each one's own rows: {score_list}."
    )


def _describe_holdout(method: HoldoutMethod) -> str:
    """Describe the split between the size model's training and test rows."""
    return {
        "later rows of other groups": "The size model is fitted to the earlier rows of other "
        "groups, and judged on each group's later rows.",
        "later rows": "The size model is fitted to the earlier rows, and judged on the later ones.",
        "other groups": "The size model predicts each group from other groups.",
        "other rows": "The size model predicts each row from all the others.",
    }[method]


def build_comparison_reply(
    comparison: Comparison, holdout_method: HoldoutMethod | None = None
) -> Reply:
    """Describe the winners, ties and losers by the primary measure.

    Parameters
    ----------
    comparison
        The result of `mmre.compare`.
    holdout_method
        The train/test split of the size model, if it is one of the estimators.

    Returns
    -------
    Reply
        The verdict as the headline, and the ranking and caveats as the details.
    """
    caveats = join_sentences(
        describe_undefined_measures(comparison.scores),
        _describe_holdout(holdout_method) if holdout_method else "",
        _describe_unshared_rows(comparison),
    )
    if comparison.shared_projects < MIN_PROJECTS_FOR_VERDICT:
        return Reply(TOO_FEW_ROWS_MESSAGE, caveats)
    return Reply(
        _describe_verdict(comparison),
        join_sentences(
            _describe_ranking(comparison), _describe_other_measures(comparison), caveats
        ),
    )


def answer_comparison(analysis: Analysis) -> Answer | None:
    """Answer which estimator is better, with a warning if the first estimate column loses."""
    if analysis.comparison is None:
        return None
    holdout_method = analysis.holdout.method if analysis.holdout else None
    reply = build_comparison_reply(analysis.comparison, holdout_method)
    first_estimator = next(iter(analysis.evaluations), None)
    if len(analysis.evaluations) > 1 and first_estimator in analysis.comparison.losers:
        warning = (
            f"The answers below start from {first_estimator}, which is clearly worse. "
            "To plan by another, name it first with --estimate."
        )
        reply = Reply(join_sentences(reply.headline, warning), reply.details)
    return Answer("Which estimator is better?", (reply,))


def _build_shared_row_table(comparison: Comparison, max_columns: int) -> Table | None:
    """Return the scores on the rows that every estimator has, or None if there are none."""
    if not comparison.shared_scores:
        return None
    caption = f"On the {comparison.shared_rows:,} rows that all estimators have."
    return build_estimator_score_table(
        comparison.shared_scores, comparison.leaders, "measures", caption, max_columns
    )


def _build_all_row_table(comparison: Comparison, max_columns: int) -> Table | None:
    """Return each estimator's scores on all its rows, or None if all cover the same rows."""
    if comparison.same_rows:
        return None
    caption = "Each on all its own rows, so the estimators cannot be compared here."
    return build_estimator_score_table(
        comparison.scores, {}, "measures on own rows", caption, max_columns
    )


def build_standings_table(comparison: Comparison) -> Table:
    """Return the estimators in order of the primary measure, each with its verdict."""
    measure = comparison.measure
    verdicts = dict.fromkeys([comparison.best] if comparison.best else [], "best")
    verdicts |= dict.fromkeys(comparison.tied, "could be best")
    verdicts |= dict.fromkeys(comparison.losers, "clearly worse")
    verdicts |= dict.fromkeys(comparison.undefined, "cannot be scored")
    if comparison.shared_projects < MIN_PROJECTS_FOR_VERDICT:
        verdicts = dict.fromkeys(verdicts, "too few rows")
    rows: dict[str, dict[str, Any]] = {}
    for estimator, verdict in verdicts.items():
        shared_scores = comparison.shared_scores.get(estimator)
        rows[estimator] = {
            "Verdict": verdict,
            MEASURE_LABELS[measure]: shared_scores and build_score_cell(shared_scores, measure),
        }
        if not comparison.same_rows:
            all_row_scores = comparison.scores[estimator]
            rows[estimator] |= {
                "On its own rows": build_score_cell(all_row_scores, measure),
                "Own rows": all_row_scores.rows,
            }
    all_scores = [*comparison.shared_scores.values(), *comparison.scores.values()]
    caption = f"{MEASURE_LABELS[measure]} on the {comparison.shared_rows:,} rows that all have."
    return Table(
        "standings",
        join_sentences(caption, describe_score_intervals(all_scores, [measure])),
        build_frame(rows, "Estimator"),
    )


def _build_difference_table(comparison: Comparison, max_pairs: int) -> Table:
    """Return the paired differences: only the leader's if there are more than `max_pairs`."""
    pairs = [pair for pair in comparison.differences if pair.measure == comparison.measure]
    truncation_note = ""
    if len(pairs) > max_pairs:
        leader = comparison.best or next(iter(comparison.tied), pairs[0].first)
        pairs = [pair for pair in pairs if leader in (pair.first, pair.second)]
        truncation_note = f"These are the pairs with {leader}."
    rows = {
        f"{pair.first} minus {pair.second}": {
            "Difference": pair.difference,
            "Interval favours": pair.better or "neither",
        }
        for pair in pairs
    }
    caption = f"Differences in {MEASURE_LABELS[comparison.measure]}, with 95% intervals."
    return Table("differences", join_sentences(caption, truncation_note), build_frame(rows, "Pair"))


def _build_winner_table(comparison: Comparison) -> Table:
    """Return the leader by each measure, and whether its lead is statistically significant."""
    leaders = comparison.leaders
    winners = comparison.winners
    rows = {
        label: {
            "Best value": leaders[name] or "none",
            "By more than chance": "yes" if winners[name] else "no",
        }
        for name, label in MEASURE_LABELS.items()
    }
    caption = "Who leads by each measure. Those that do not decide face a stricter test."
    return Table("winners", caption, build_frame(rows, "Measure"))


def plot_murphy_diagrams(diagrams: Mapping[str, Mapping[str, pd.Series]], unit: str) -> Any:
    """Plot one panel per target in `diagrams`, with a curve per estimator. Return the axes."""
    _, panels = plt.subplots(len(diagrams), figsize=(PAGE_WIDTH, 5.6), sharex=True)
    titles = {"mean": "For the mean", "median": "For the median", "mre": "For MRE"}
    for ax, (target, curves) in zip(panels, diagrams.items(), strict=True):
        for (name, curve), line_style in zip(curves.items(), cycle(LINE_STYLES)):
            ax.plot(curve, line_style, linewidth=1.1, label=format_plot_label(name, 44))
        ax.set(xscale="log", title=titles[target], ylabel="Mean score")
    panels[-1].set_xlabel(f"Threshold ({unit})")
    add_figure_legend(panels[0], 2)
    return panels


def _get_comparison(analysis: Analysis) -> Comparison:
    assert analysis.comparison is not None, "analysis.comparison needs at least two estimators."
    return analysis.comparison


def build_standings_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield the verdict, and the estimators in order of the primary measure."""
    if answer := answer_comparison(analysis):
        yield Paragraph(join_sentences(*answer.lines))
    yield build_standings_table(_get_comparison(analysis))


def build_difference_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield the paired differences in the primary measure."""
    yield _build_difference_table(_get_comparison(analysis), limits.max_pairs)


def build_measure_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield every estimator's scores, and the leader by each measure."""
    comparison = _get_comparison(analysis)
    yield _build_shared_row_table(comparison, limits.max_estimator_columns)
    yield _build_winner_table(comparison)
    yield _build_all_row_table(comparison, limits.max_estimator_columns)


def build_murphy_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield the Murphy diagrams, if some row has a value from every estimator."""
    if _get_comparison(analysis).shared_rows:
        yield Figure(
            "Murphy diagrams",
            "Lower is better. Where curves cross, the winner depends on which sizes matter to you.",
            alt="Three panels of curves against the threshold, one curve for each estimator.",
            plot=lambda: plot_murphy_diagrams(
                analysis.murphy_curves, analysis.projects.unit or "effort"
            ),
        )
