"""Text and JSON output of a ranking: its verdict, cautions and methods paragraph."""

import math
from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import Any

import pandas as pd

from mmre.findings.provenance import build_provenance_record, describe_provenance
from mmre.findings.wording import counted, format_methods_paragraph, format_p_value, joined, number
from mmre.ranking.guessing import GUESSING_RUN_COUNT, MAX_PROJECTS_FOR_GUESSING_SIMULATION
from mmre.ranking.rank_tests import compute_min_datasets_for_wilcoxon
from mmre.ranking.ranks import PAIRED_T_TEST, WILCOXON_TEST, Ranking
from mmre.statistics import MAX_RESAMPLING_UNITS, MEASURES, MIN_PROJECTS_FOR_VERDICT

# The SHA-256 of each input file, in argument order. It is None for a pipe.
type InputChecksums = Sequence[str | None]

_MAX_LISTED_NAMES = 8


def _join_names(names: Sequence[Any], conjunction: str = "and") -> str:
    """Join `names` into a list of at most `_MAX_LISTED_NAMES` items, ending in "N others"."""
    if len(names) <= _MAX_LISTED_NAMES:
        return joined(names, conjunction)
    omitted_count = len(names) - _MAX_LISTED_NAMES + 1
    return joined([*names[: _MAX_LISTED_NAMES - 1], f"{omitted_count} others"], conjunction)


def _describe_scope(ranking: Ranking) -> str:
    """Return "on NAME" for one data set, or "across N data sets"."""
    if len(ranking.datasets) == 1:
        return f"on {ranking.datasets[0]}"
    return f"across {len(ranking.datasets):,} data sets"


def _partition_other_models(ranking: Ranking, top_model: Hashable) -> tuple[list[Hashable], ...]:
    """Partition the other models by their test against `top_model`.

    Return four lists: significantly worse, not significantly different, significantly better,
    and not compared. The second omits the models that are in none of `ranking.groups`.
    """
    grouped_models = {model for group in ranking.groups for model in group}
    pairs = ranking.pairs.xs(top_model, level="first")
    is_compared = pairs["datasets"] > 0
    winners = pairs.loc[is_compared, "better"].to_dict()
    return (
        [model for model, winner in winners.items() if winner == top_model],
        [model for model, winner in winners.items() if winner is None and model in grouped_models],
        [model for model, winner in winners.items() if winner == model],
        pairs.index[~is_compared].tolist(),
    )


def _describe_top_rank(ranking: Ranking) -> str:
    """Return a clause that names the model or models with the best mean rank."""
    ranks = ranking.mean_ranks
    top_models = ranks.index[ranks == ranks.iloc[0]].tolist()
    scope = _describe_scope(ranking)
    if len(top_models) == 1:
        return f"{top_models[0]} ranks first {scope}"
    names = _join_names(top_models)
    if all(ranking.pairs.loc[pair, "datasets"] for pair in combinations(top_models, 2)):
        return f"{names} share first place {scope}"
    return f"first place {scope} is undecided among {names}, which were not all compared"


def describe_ranking_verdict(ranking: Ranking) -> list[str]:
    """Return sentences on which model ranks first, and which differ significantly from it."""
    label = MEASURES[ranking.measure].label
    if ranking.scores["value"].isna().all():
        return [f"No model has a value by {label}, so it cannot rank them. Try MAE."]
    if ranking.within.empty:
        return ["The models cannot be ranked, as no two share enough projects of a data set."]
    sentences = [f"By {label}, {_describe_top_rank(ranking)}."]

    top_model = ranking.models[0]
    worse, indistinguishable, better, not_compared = _partition_other_models(ranking, top_model)
    if len(worse) == len(ranking.models) - 1:
        sentences.append(f"{top_model} is shown to be better than every other model.")
    elif worse:
        sentences.append(f"{top_model} is shown to be better than {_join_names(worse)}.")
    if better:
        sentences.append(
            f"Yet head to head, {top_model} is shown to be worse than {_join_names(better)}."
        )
    if indistinguishable:
        sentences.append(
            f"{top_model} cannot be told apart from {_join_names(indistinguishable, 'or')}, "
            "which does not show that they are equally good."
        )
    if not_compared:
        sentences.append(f"{top_model} was not compared with {_join_names(not_compared, 'or')}.")
    return sentences


def _group_datasets_by_model(row_mask: pd.Series) -> dict[Hashable, list[Hashable]]:
    """Return each model's data sets where `row_mask`, indexed like `Ranking.scores`, is True."""
    datasets_by_model: dict[Hashable, list[Hashable]] = {}
    for dataset, model in row_mask.index[row_mask]:
        datasets_by_model.setdefault(model, []).append(dataset)
    return datasets_by_model


def _describe_missing_predictions(ranking: Ranking) -> list[str]:
    """Return sentences on the data sets and projects that some models do not predict."""
    if ranking.same_projects:
        return []
    sentences = [
        "The models do not all predict the same projects. Each score is on the model's own "
        "projects, while ranks and tests compare two models on those that both predict."
    ]
    project_counts = ranking.scores["projects"]
    for model in ranking.models:
        missing_datasets = [
            dataset for dataset in ranking.datasets if (dataset, model) not in project_counts.index
        ]
        if missing_datasets:
            sentences.append(f"{model} has no predictions for {_join_names(missing_datasets)}.")
    has_fewer_projects = project_counts < project_counts.groupby(level="dataset").transform("max")
    for model, datasets in _group_datasets_by_model(has_fewer_projects).items():
        sentences.append(
            f"{model} predicts fewer projects than another model on {_join_names(datasets)}."
        )
    uncompared_pairs = ranking.pairs.index[ranking.pairs["datasets"] == 0]
    if len(uncompared_pairs):
        pair_names = [f"{first} with {second}" for first, second in uncompared_pairs]
        sentences.append(
            f"For want of shared projects, nothing compares {_join_names(pair_names, 'or')}."
        )
    return sentences


def list_ranking_cautions(ranking: Ranking) -> list[str]:
    """Return warnings about missing predictions, undefined measures and small data sets."""
    label = MEASURES[ranking.measure].label
    scores = ranking.scores
    sentences = _describe_missing_predictions(ranking)
    if scores["blank"].any():
        row_count_text = counted(int(scores["blank"].sum()), "row")
        models = list(_group_datasets_by_model(scores["blank"] > 0))
        sentences.append(
            f"Left out for having no estimate: {row_count_text} of {_join_names(models)}."
        )
    is_undefined = scores["value"].isna()
    if ranking.measure != "sa":
        for model, datasets in _group_datasets_by_model(is_undefined).items():
            sentences.append(
                f"{model} predicts zero or less on {_join_names(datasets)}. "
                f"Its {label} is undefined there, and it is ranked last."
            )
    constant_datasets = scores.index[scores["sa"].isna()].unique("dataset").tolist()
    if constant_datasets:
        sentences.append(
            f"SA is undefined where all actual efforts are equal: {_join_names(constant_datasets)}."
        )
    is_small = scores["projects"] < MIN_PROJECTS_FOR_VERDICT
    small_datasets = scores.index[is_small].unique("dataset").tolist()
    if small_datasets:
        sentences.append(
            f"On {_join_names(small_datasets)}, fewer than {MIN_PROJECTS_FOR_VERDICT} projects "
            "are too few to tell models apart within the data set."
        )
    return sentences


def needs_within_dataset_comparisons(ranking: Ranking) -> bool:
    """Return whether to report `ranking.within`: several data sets, but too few for Wilcoxon."""
    min_dataset_count = compute_min_datasets_for_wilcoxon(len(ranking.pairs))
    return 1 < len(ranking.datasets) < min_dataset_count and not ranking.within.empty


def describe_ranking_limitations(ranking: Ranking) -> list[str]:
    """Return a note on the limits of a ranking on one or few data sets, or an empty list."""
    dataset_count = len(ranking.datasets)
    if dataset_count == 1 and not ranking.within.empty:
        return ["With one data set, this holds for more projects like these, and for no others."]
    if not needs_within_dataset_comparisons(ranking):
        return []
    significant_count = ranking.within["better"].notna().sum()
    return [
        f"With {dataset_count} data sets, only a large and steady difference can be shown across "
        f"them. Within data sets, {significant_count:,} of {len(ranking.within):,} comparisons "
        "show a difference."
    ]


def describe_ranking_interval_methods(ranking: Ranking) -> str:
    """Describe the methods of the 95% confidence intervals, which can vary by model or data set."""
    scores = ranking.scores
    columns = {MEASURES[ranking.measure].label: scores["method"], "SA": scores["sa_method"]}
    sentences = []
    for label, column in columns.items():
        counts = column.value_counts()
        for method, count in counts.items():
            quantifier = f"{count:,} of the {len(column):,}" if len(counts) > 1 else "the"
            sentences.append(f"For {quantifier} 95% intervals of {label}: {method}.")
    if loose_count := scores["loose"].sum():
        count_text = counted(loose_count, "interval")
        sentences.append(
            f"In {count_text}, the upper end is over five times the value, "
            "and sets no useful limit."
        )
    return " ".join(sentences)


def _describe_scoring_methods(ranking: Ranking) -> list[str]:
    """Return the methods sentences on the measure, its intervals and the guessing baseline."""
    measure = MEASURES[ranking.measure]
    sentences = [
        f"We compared {len(ranking.models)} models on "
        f"{counted(len(ranking.datasets), 'data set')} by {measure.label} ({measure.definition})."
    ]
    if (ranking.scores["repeats"] > 1).any():
        sentences.append(
            "Where a project was predicted several times, its errors shared the weight of one "
            "project, and were resampled together."
        )
    interval_methods = describe_ranking_interval_methods(ranking)
    sentences.append(
        f"{interval_methods} A bootstrap drew {ranking.resamples:,} resamples of "
        "projects. The intervals take the predictions as given, and so leave out the variation "
        "from refitting the models."
    )
    if ranking.scores["projects"].max() > MAX_RESAMPLING_UNITS:
        sentences.append(
            f"Past {MAX_RESAMPLING_UNITS:,} projects, random batches of them were resampled."
        )
    quantile_text = f"the 5% quantile of {GUESSING_RUN_COUNT:,} runs of guessing"
    if ranking.scores["projects"].max() > MAX_PROJECTS_FOR_GUESSING_SIMULATION:
        quantile_text += (
            f" (a normal approximation past {MAX_PROJECTS_FOR_GUESSING_SIMULATION:,} projects)"
        )
    sentences.append(
        "Following Shepperd and MacDonell (2012), we report standardised accuracy (SA) against "
        f"the exact mean error of random guessing, {quantile_text}, and Glass's Δ, the gain in "
        "mean absolute error over the standard deviation of a guess's absolute error. Unlike "
        "Langdon et al. (2016), we did not count a project's own effort among its guesses."
    )
    return sentences


def _describe_test_methods(ranking: Ranking) -> list[str]:
    """Return the methods sentences on the hypothesis tests that `ranking` used."""
    bootstrap_clause = (
        "models were compared by paired bootstrap intervals of their difference, "
        "with Bonferroni's correction (Dunn 1961) to a family-wise error rate of 5%."
    )
    if len(ranking.datasets) == 1:
        return [f"Pairs of {bootstrap_clause}"]
    tested_quantity = "log ratio of their errors"
    if ranking.measure == "pred25":
        tested_quantity = "difference of their scores"
    test_descriptions = {
        WILCOXON_TEST: "the two-sided signed-rank test of Wilcoxon (1945)",
        PAIRED_T_TEST: "a two-sided paired t test where the data sets were too few for a "
        "signed-rank test to reach significance",
    }
    used_tests = ", or by ".join(
        description
        for test_name, description in test_descriptions.items()
        if test_name in ranking.pairs["test"].to_numpy()
    )
    sentences = [
        "Models were ranked on each data set, and their ranks averaged, as in Demšar (2006)."
    ]
    statistic, p_value = ranking.friedman()
    if math.isfinite(p_value):
        sentences.append(
            f"The test of Friedman (1937) gave χ² = {number(statistic)}, "
            f"{format_p_value(p_value)} by permutation."
        )
    sentences.append(
        "Following Benavoli, Corani and Mangili (2016), each pair was tested on its own, on the "
        f"{tested_quantity} on each data set, by {used_tests}. The correction of Holm (1979) held "
        "the family-wise error rate at 5%."
    )
    if needs_within_dataset_comparisons(ranking):
        sentences.append(f"Within each data set, pairs of {bootstrap_clause}")
    return sentences


def describe_ranking_methods(ranking: Ranking, checksums: InputChecksums) -> str:
    """Return a methods paragraph for a paper, with only the steps that `ranking` used."""
    sentences = [*_describe_scoring_methods(ranking), *_describe_test_methods(ranking)]
    if not ranking.same_projects:
        sentences.append("Two models were compared only on the projects that both predicted.")
    if ranking.within["unequal_repeats"].any():
        sentences.append(
            "Where two models had different numbers of repeats, a difference also had to hold "
            "on one random repeat of each project."
        )
    if ranking.scores["value"].isna().any():
        sentences.append("A model was ranked last on a data set where its score was undefined.")
    return format_methods_paragraph(*sentences, describe_provenance(checksums, ranking.seed))


def serialize_ranking(ranking: Ranking, checksums: InputChecksums) -> dict[str, Any]:
    """Return the document that `mmre rank --json` prints, with `checksums` in its provenance."""
    return ranking.to_dict() | {
        "verdict": [*describe_ranking_verdict(ranking), *describe_ranking_limitations(ranking)],
        "cautions": list_ranking_cautions(ranking),
        "methods": describe_ranking_methods(ranking, checksums),
        "provenance": build_provenance_record(checksums, ranking.seed),
    }
