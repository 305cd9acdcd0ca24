"""Mean ranks of models across data sets, and significance tests between the models."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Any

import numpy as np
import pandas as pd

from mmre.ranking import rank_tests
from mmre.ranking.pairwise import DatasetComparison, PairwiseComparison
from mmre.ranking.predictions import split_predictions
from mmre.statistics import (
    DEFAULT_MEASURE,
    DEFAULT_RESAMPLES,
    ROUNDING_TOLERANCE,
    get_measure,
    validate_interval_method,
)

WILCOXON_TEST = "Wilcoxon"
PAIRED_T_TEST = "paired t"
PAIRED_BOOTSTRAP_TEST = "paired bootstrap"


@dataclass(frozen=True, eq=False)
class Ranking:
    """The result of ``rank``: models ranked by one measure. Every table has the best model first.

    Attributes
    ----------
    measure
        The name of the measure that the models are ranked by.
    mean_ranks
        A Series with each model's mean rank. 1 is best.
    groups
        Tuples of models. Two models share a group if and only if they do not differ significantly,
        which does not show that they are equally good. A model is in no group if its measure is
        undefined on every data set or, with too few data sets for Wilcoxon's test, on any.
    scores
        A DataFrame with a row for each data set and model.
    pairs
        A DataFrame with a row for each pair of models, and their test across the data sets.
    within
        A DataFrame with a row for each data set and pair of models.
    resamples
        The number of bootstrap resamples.
    seed
        The seed of all random draws.
    """

    measure: str
    mean_ranks: pd.Series
    groups: tuple[tuple[Hashable, ...], ...]
    scores: pd.DataFrame
    pairs: pd.DataFrame
    within: pd.DataFrame
    resamples: int
    seed: int

    @property
    def models(self) -> list[Hashable]:
        """The models, best first."""
        return self.mean_ranks.index.tolist()

    @property
    def datasets(self) -> list[Hashable]:
        """The data sets, sorted by name."""
        return self.scores.index.unique("dataset").tolist()

    @property
    def best(self) -> Hashable | None:
        """The model that is significantly better than every other in ``groups``, or None."""
        grouped_models = {model for group in self.groups for model in group}
        winners = [
            winner
            for pair, winner in self.pairs["better"].items()
            if grouped_models.issuperset(pair)
        ]
        if not winners:
            return None
        required_wins = len(grouped_models) - 1
        return next(
            (model for model in grouped_models if winners.count(model) == required_wins), None
        )

    @property
    def same_projects(self) -> bool:
        """Whether every model predicts the same projects of every data set."""
        if len(self.within) < len(self.pairs) * len(self.datasets):
            return False
        max_project_counts = self.scores["projects"].groupby(level="dataset").max()
        min_shared_counts = self.within["projects"].groupby(level="dataset").min()
        return bool(min_shared_counts.eq(max_project_counts).all())

    def friedman(self) -> tuple[float, float]:
        """Return Friedman's χ² and its permutation p-value.

        Both are NaN unless there are two or more data sets and ``same_projects`` is true.
        """
        if len(self.datasets) < 2 or not self.same_projects:
            return np.nan, np.nan
        ranks = self.scores["rank"].to_numpy().reshape(len(self.datasets), -1)
        return rank_tests.run_friedman_test(ranks, self.seed)

    def to_dict(self) -> dict[str, Any]:
        """Return the numbers and tables under the keys of ``mmre rank --json``."""
        statistic, p_value = self.friedman()
        tables = {
            "models": self.to_frame(),
            "scores": self.scores,
            "pairs": self.pairs,
            "within": self.within,
        }
        return {
            "measure": self.measure,
            "best": self.best,
            "groups": self.groups,
            "friedman": {"statistic": statistic, "p": p_value},
            **{name: table.reset_index().to_dict("records") for name, table in tables.items()},
        }

    def to_frame(self) -> pd.DataFrame:
        """Return a DataFrame with a row for each model, best first.

        Its columns are ``mean_rank``, the letters of the model's ``groups``, and four counts of
        data sets: all that the model predicts (``datasets``), those where it alone is ranked
        ``first``, those where it ``beats_guessing``, and those where the measure is ``undefined``.
        """
        group_labels: dict[Hashable, list[str]] = defaultdict(list)
        for index, group in enumerate(self.groups):
            for model in group:
                group_labels[model].append(_format_group_label(index))
        has_other_models = self.scores["rank"].groupby(level="dataset").transform("size") > 1
        indicators = pd.DataFrame(
            {
                "datasets": True,
                "first": has_other_models & (self.scores["rank"] == 1),
                "beats_guessing": self.scores["beats_guessing"],
                "undefined": self.scores["value"].isna(),
            }
        )
        frame = self.mean_ranks.to_frame()
        frame["groups"] = [" ".join(group_labels[model]) for model in self.models]
        return frame.join(indicators.groupby(level="model").sum())


def _format_group_label(index: int) -> str:
    """Return the label of the group with a zero-based `index`: a to z, then aa, ab and so on."""
    quotient, remainder = divmod(index, 26)
    letter = chr(ord("a") + remainder)
    return _format_group_label(quotient - 1) + letter if quotient else letter


def _compute_mean_ranks(
    models: Sequence[Hashable], comparisons: Sequence[PairwiseComparison]
) -> dict[Hashable, float]:
    """Return each model's rank: 1 plus the sum of its loss rates against the other models.

    A tie counts as half a loss, and a pair with no comparison has a loss rate of 1/2. If all
    models predict all projects, the result is the ordinary rank, averaged over the data sets.
    """
    signs_by_pair = defaultdict(list)
    for comparison in comparisons:
        sign = np.sign(comparison.relative_improvement)
        signs_by_pair[comparison.first, comparison.second].append(sign)
    ranks = dict.fromkeys(models, (len(models) + 1) / 2)
    for (first, second), signs in signs_by_pair.items():
        margin = sum(signs) / len(signs) / 2
        ranks[first] -= margin
        ranks[second] += margin
    return {model: round(float(rank), 12) for model, rank in ranks.items()}


def _run_paired_t_test(comparisons: Sequence[PairwiseComparison]) -> tuple[float, float]:
    """Test one pair's relative improvements, on the data sets where both scores are defined.

    Return the p-value and the direction: 1 if the first model is favoured, -1 if the second is,
    and 0 if neither is.
    """
    defined_comparisons = [comparison for comparison in comparisons if comparison.is_defined]
    improvements = np.array([comparison.relative_improvement for comparison in defined_comparisons])
    direction = np.sign(improvements.sum())
    # The test omits the data sets where a model is undefined, so it must not favour that model.
    favours_undefined_model = any(
        np.isinf(comparison.relative_improvement)
        and np.sign(comparison.relative_improvement) != direction
        for comparison in comparisons
    )
    if favours_undefined_model or len(improvements) < 2:
        return 1.0, 0.0
    if np.ptp(improvements) < ROUNDING_TOLERANCE:
        # Differences in PRED(25) are discrete and often coincide. Treating two equal ones as
        # significant would give 10% false positives.
        are_all_significant = all(
            comparison.better is not None for comparison in defined_comparisons
        )
        return (0.0 if are_all_significant else 1.0), direction
    return rank_tests.compute_paired_t_p_value(improvements), direction


def _test_across_datasets(
    comparisons: Sequence[PairwiseComparison], pair_count: int
) -> tuple[str, float, Hashable | None]:
    """Test one pair of models across data sets.

    Parameters
    ----------
    comparisons
        The pair's comparison on each data set that the models share.
    pair_count
        The number of pairs that Holm's correction will cover, which determines the test.

    Returns
    -------
    test_name
        `WILCOXON_TEST` or `PAIRED_T_TEST`.
    p_value
        The unadjusted two-sided p-value.
    favoured_model
        The model that the test statistic favours, significantly or not, or None.
    """
    signed_ranks = rank_tests.compute_signed_ranks(
        np.array([comparison.relative_improvement for comparison in comparisons])
    )
    if len(signed_ranks) >= rank_tests.compute_min_datasets_for_wilcoxon(pair_count):
        test_name = WILCOXON_TEST
        p_value = rank_tests.compute_wilcoxon_p_value(signed_ranks)
        direction = float(signed_ranks.sum())
    else:
        # With so few data sets, the signed-rank test cannot be significant for any difference.
        test_name = PAIRED_T_TEST
        p_value, direction = _run_paired_t_test(comparisons)
    if direction == 0:
        return test_name, p_value, None
    favoured_model = comparisons[0].first if direction > 0 else comparisons[0].second
    if any(comparison.single_repeat_comparison for comparison in comparisons):
        _, single_repeat_p_value, single_repeat_model = _test_across_datasets(
            [comparison.single_repeat_comparison or comparison for comparison in comparisons],
            pair_count,
        )
        if single_repeat_model == favoured_model:
            p_value = max(p_value, single_repeat_p_value)
        else:
            p_value = 1.0
    return test_name, p_value, favoured_model


def _get_single_dataset_result(
    comparisons: Sequence[PairwiseComparison],
) -> tuple[str, float, Hashable | None]:
    """Return the test name, a NaN p-value and the better model by the bootstrap interval."""
    return PAIRED_BOOTSTRAP_TEST, np.nan, comparisons[0].better if comparisons else None


def _build_pairs_frame(
    models: Sequence[Hashable], comparisons: Sequence[PairwiseComparison], dataset_count: int
) -> pd.DataFrame:
    """Return `Ranking.pairs`. Each comparison must have its two models in the order of `models`."""
    comparisons_by_pair = defaultdict(list)
    for comparison in comparisons:
        comparisons_by_pair[comparison.first, comparison.second].append(comparison)
    pairs = list(combinations(models, 2))
    rows: list[dict[str, Any]] = []
    favoured_models = []
    for pair in pairs:
        pair_comparisons = comparisons_by_pair[pair]
        signs = [np.sign(comparison.relative_improvement) for comparison in pair_comparisons]
        if dataset_count > 1:
            test_name, p_value, favoured_model = _test_across_datasets(pair_comparisons, len(pairs))
        else:
            test_name, p_value, favoured_model = _get_single_dataset_result(pair_comparisons)
        rows.append(
            {
                "datasets": len(pair_comparisons),
                "wins": signs.count(1),
                "ties": signs.count(0),
                "losses": signs.count(-1),
                "test": test_name,
                "p": p_value,
            }
        )
        favoured_models.append(favoured_model)

    adjusted_p_values = rank_tests.apply_holm_correction(np.array([row["p"] for row in rows]))
    # With one data set the p-value is NaN, so the result of the bootstrap interval is kept.
    better_models = [
        None if p_value > rank_tests.SIGNIFICANCE_LEVEL else model
        for p_value, model in zip(adjusted_p_values, favoured_models, strict=True)
    ]
    frame = pd.DataFrame(rows, pd.MultiIndex.from_tuples(pairs, names=["first", "second"]))
    return frame.assign(
        p_holm=adjusted_p_values, better=pd.Series(better_models, frame.index, dtype=object)
    )


def _group_models(
    models: Sequence[Hashable], scores: pd.DataFrame, pairs: pd.DataFrame
) -> tuple[tuple[Hashable, ...], ...]:
    """Return `Ranking.groups`: the groups of models that do not differ significantly."""
    is_different = np.zeros((len(models), len(models)), dtype=bool)
    is_different[np.triu_indices(len(models), k=1)] = pairs["better"].notna()
    is_different |= is_different.T
    is_undefined = scores["value"].isna().groupby(level="model")
    dataset_count = len(scores.index.unique("dataset"))
    # The t test omits a data set where a model is undefined, which could leave that model in the
    # best group.
    uses_t_test = dataset_count < rank_tests.compute_min_datasets_for_wilcoxon(len(pairs))
    is_excluded = is_undefined.any() if uses_t_test else is_undefined.all()
    indices = [index for index, model in enumerate(models) if not is_excluded.loc[model]]
    groups = rank_tests.find_indistinguishable_groups(is_different[np.ix_(indices, indices)])
    return tuple(tuple(models[indices[member]] for member in group) for group in groups)


def _build_within_frame(
    comparisons_by_dataset: Mapping[Hashable, Sequence[PairwiseComparison]],
) -> pd.DataFrame:
    """Return `Ranking.within`, which has its columns even if there are no comparisons."""
    index_columns = ["dataset", "first", "second"]
    value_columns = ["projects", "first_value", "second_value", "difference", "low", "high"]
    rows = [
        {
            "dataset": dataset,
            "first": comparison.first,
            "second": comparison.second,
            "projects": comparison.project_count,
            "first_value": comparison.first_value,
            "second_value": comparison.second_value,
            "difference": comparison.difference.value,
            "low": comparison.difference.low,
            "high": comparison.difference.high,
            "unequal_repeats": comparison.single_repeat_comparison is not None,
            "better": comparison.better,
        }
        for dataset, comparisons in comparisons_by_dataset.items()
        for comparison in comparisons
    ]
    frame = pd.DataFrame(rows, columns=[*index_columns, *value_columns, "unequal_repeats"])
    # The object dtype preserves None and the type of each model name.
    frame["better"] = pd.Series([row["better"] for row in rows], dtype=object)
    return frame.set_index(index_columns)


def _build_scores_frame(
    scores_by_dataset: Mapping[Hashable, Mapping[Hashable, dict[str, Any]]],
    comparisons_by_dataset: Mapping[Hashable, Sequence[PairwiseComparison]],
    models: Sequence[Hashable],
) -> pd.DataFrame:
    """Return `Ranking.scores`: each score row with its rank, in the order of `models`."""
    rows = {}
    for dataset, score_rows in scores_by_dataset.items():
        ranks = _compute_mean_ranks(list(score_rows), comparisons_by_dataset[dataset])
        for model in models:
            if model in score_rows:
                rows[dataset, model] = {"rank": ranks[model], **score_rows[model]}
    return pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows, names=["dataset", "model"]))


def _sort_comparisons(
    comparisons: Sequence[PairwiseComparison], models: Sequence[Hashable]
) -> list[PairwiseComparison]:
    """Put the two models of each comparison, and the comparisons, in the order of `models`."""
    model_indices = {model: index for index, model in enumerate(models)}
    oriented_comparisons = [
        comparison
        if model_indices[comparison.first] < model_indices[comparison.second]
        else comparison.with_models_swapped()
        for comparison in comparisons
    ]
    return sorted(
        oriented_comparisons,
        key=lambda comparison: (model_indices[comparison.first], model_indices[comparison.second]),
    )


def rank(
    table: pd.DataFrame,
    measure: str = DEFAULT_MEASURE,
    *,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int | None = 0,
    method: str = "auto",
) -> Ranking:
    """Rank models by one ``measure``, from their predictions on one or more data sets.

    On each data set, every model gets a score with a confidence interval, and is compared with
    random guessing as in Shepperd and MacDonell (2012). Across data sets, the models get mean
    ranks (Demšar 2006). Each pair is tested separately (Benavoli, Corani and Mangili 2016), with
    Holm's correction.

    Parameters
    ----------
    table
        A DataFrame with a row for each prediction, and the columns ``dataset``, ``project``,
        ``model``, ``actual`` and ``estimate``. A project may be predicted any number of times, and
        has the weight of one project. A missing estimate is a prediction that was not made.
    measure
        The name of the measure to rank by, such as ``"marl"``, ``"mae"`` or ``"sa"``.
    resamples
        The number of bootstrap resamples.
    seed
        The seed of all random draws. With None, a seed is drawn from fresh entropy. The result's
        ``seed`` holds it, so that the ranking can be reproduced.
    method
        The confidence interval method, as in ``score``.

    Returns
    -------
    Ranking
        The mean ranks, the scores on each data set, and the tests of each pair of models.

    Raises
    ------
    ValueError
        If ``measure`` or ``method`` is unknown, if ``table`` has a missing column or an invalid
        value, or if it has fewer than 2 or more than 100 models.

    Examples
    --------
    >>> actual = np.arange(10, 110, 10)
    >>> table = pd.concat(
    ...     pd.DataFrame({"project": range(10), "actual": actual, "estimate": actual * factor})
    ...     .assign(dataset="ours", model=model)
    ...     for model, factor in {"far": 2, "near": 1.1}.items()
    ... )
    >>> rank(table, measure="mae").to_frame()[["mean_rank", "groups"]].to_dict("index")
    {'near': {'mean_rank': 1.0, 'groups': 'a'}, 'far': {'mean_rank': 2.0, 'groups': 'b'}}
    """
    get_measure(measure)
    if seed is None:
        # One integer for all steps: paired comparisons need the same resamples for every model.
        seed = int(np.random.SeedSequence().generate_state(1)[0])
    datasets, model_names = split_predictions(table)
    scores_by_dataset = {}
    comparisons_by_dataset = {}
    for dataset, predictions in datasets.items():
        dataset_comparison = DatasetComparison(
            predictions, measure, resamples, seed, validate_interval_method(method)
        )
        score_rows, comparisons = dataset_comparison.compare_models()
        scores_by_dataset[dataset] = score_rows
        comparisons_by_dataset[dataset] = comparisons

    all_comparisons = list(chain.from_iterable(comparisons_by_dataset.values()))
    mean_ranks = _compute_mean_ranks(model_names, all_comparisons)
    models = sorted(model_names, key=lambda model: mean_ranks[model])

    scores = _build_scores_frame(scores_by_dataset, comparisons_by_dataset, models)
    pairs = _build_pairs_frame(models, _sort_comparisons(all_comparisons, models), len(datasets))
    sorted_comparisons = {
        dataset: _sort_comparisons(comparisons, models)
        for dataset, comparisons in comparisons_by_dataset.items()
    }
    return Ranking(
        measure=measure,
        mean_ranks=pd.Series(mean_ranks, name="mean_rank").loc[models].rename_axis("model"),
        groups=_group_models(models, scores, pairs),
        scores=scores,
        pairs=pairs,
        within=_build_within_frame(sorted_comparisons),
        resamples=resamples,
        seed=seed,
    )
