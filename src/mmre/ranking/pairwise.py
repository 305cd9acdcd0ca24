"""Scores of the models on one data set, and comparisons of each pair on their shared projects.

A model's scores and a pair's values do not depend on which other models are in the data set.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from mmre.ranking.guessing import GuessingBaseline, compute_guessing_baseline
from mmre.ranking.predictions import DatasetPredictions, ModelPredictions
from mmre.ranking.rank_tests import SIGNIFICANCE_LEVEL
from mmre.statistics import (
    MIN_PROJECTS_FOR_VERDICT,
    ROUNDING_TOLERANCE,
    UNDEFINED_INTERVAL,
    BootstrapDraws,
    BootstrapResult,
    FloatArray,
    IntArray,
    Interval,
    SamplingDesign,
    bootstrap_measures,
    build_resampling_units,
    build_scores,
    compute_absolute_error,
    compute_paired_difference_interval,
    compute_standardised_accuracy,
    infer_sampling_design,
)


@dataclass(frozen=True)
class PairwiseComparison:
    """A comparison of two models on the projects of one data set that both predict.

    Attributes
    ----------
    first, second
        The names of the models.
    project_count
        The number of shared projects.
    first_value, second_value
        Each model's measure on the shared projects, or NaN if it is undefined.
    difference
        `first_value - second_value`, with a confidence interval that is simultaneous over all
        pairs of the data set.
    better
        The model that is significantly better, or None.
    relative_improvement
        A difference that is independent of the effort unit, and positive if `first` is better.
        It is infinite if the measure is undefined for exactly one of the models.
    single_repeat_comparison
        The same comparison on one random repeat per project, if the models' repeat counts differ.
        It must confirm any significant result, because a model with more repeats is more likely
        to show its rare, large errors. Without this check, a model with one repeat beats an equal
        model with ten by RMSE in a quarter of simulations with ten data sets.
    """

    first: Hashable
    second: Hashable
    project_count: int
    first_value: float
    second_value: float
    difference: Interval
    better: Hashable | None
    relative_improvement: float
    single_repeat_comparison: PairwiseComparison | None = None

    @property
    def is_defined(self) -> bool:
        """Whether the measure is defined for both models."""
        return not np.isnan([self.first_value, self.second_value]).any()

    def with_models_swapped(self) -> PairwiseComparison:
        """Return the same comparison with `first` and `second` exchanged."""
        difference = self.difference
        single_repeat = self.single_repeat_comparison
        return replace(
            self,
            first=self.second,
            second=self.first,
            first_value=self.second_value,
            second_value=self.first_value,
            difference=Interval(-difference.value, -difference.high, -difference.low),
            relative_improvement=-self.relative_improvement,
            single_repeat_comparison=single_repeat.with_models_swapped() if single_repeat else None,
        )


@dataclass(frozen=True)
class _BootstrappedModel:
    """One model's predictions on a data set, with the bootstrap draws of its measures.

    `project_indices` lists each predicted project once. `actual` and `estimate` have one element
    per prediction.
    """

    project_indices: IntArray
    actual: FloatArray
    estimate: FloatArray
    sampling_design: SamplingDesign
    bootstrap_result: BootstrapResult[str]


def _compute_relative_improvement(measure: str, first_value: float, second_value: float) -> float:
    """Return the log of the second model's error over the first model's.

    PRED(25) is already a proportion, so for it the result is `first_value - second_value`.
    """
    if measure == "pred25":
        return first_value - second_value
    if measure == "sa":
        return _compute_relative_improvement("mae", 1 - first_value, 1 - second_value)
    # The offset keeps the result finite if one model has zero error.
    offset = ROUNDING_TOLERANCE * (first_value + second_value) + np.finfo(float).tiny
    return np.log((second_value + offset) / (first_value + offset))


@dataclass(frozen=True)
class DatasetComparison:
    """One data set's predictions, with the parameters of `rank` for scoring and comparing them."""

    dataset: DatasetPredictions
    measure: str
    resamples: int
    seed: int
    method: str = "auto"

    def compare_models(self) -> tuple[dict[Hashable, dict[str, Any]], list[PairwiseComparison]]:
        """Score every model and compare every pair of models.

        Returns
        -------
        score_rows
            For each model, its row of `Ranking.scores` without the rank.
        comparisons
            One comparison for each pair of models with at least two shared projects.
        """
        models = self._bootstrap_all_models()
        baseline_cache: dict[bytes, GuessingBaseline] = {}
        score_rows = {}
        for name, model in models.items():
            cache_key = model.project_indices.tobytes()
            if cache_key not in baseline_cache:
                baseline_cache[cache_key] = compute_guessing_baseline(
                    self.dataset.actual[model.project_indices], self.seed
                )
            score_rows[name] = self._build_score_row(
                model, baseline_cache[cache_key], self.dataset.models[name].missing_estimate_count
            )

        pairs = list(combinations(models, 2))
        comparisons = []
        for pair in pairs:
            first_projects, second_projects = (models[name].project_indices for name in pair)
            shared_projects = np.intersect1d(first_projects, second_projects, assume_unique=True)
            if len(shared_projects) < 2:
                continue
            # Bonferroni correction. Without it, five equal models give at least one false
            # positive in a quarter of data sets.
            confidence_level = 1 - SIGNIFICANCE_LEVEL / len(pairs)
            first_draws, second_draws = (
                self._compute_draws_on_projects(shared_projects, name, models[name])
                for name in pair
            )
            comparison = self._compare_pair(
                pair, first_draws, second_draws, len(shared_projects), confidence_level
            )
            comparisons.append(
                self._verify_on_single_repeat(comparison, shared_projects, confidence_level)
            )
        return score_rows, comparisons

    def _bootstrap_aligned_models(
        self, models: Mapping[Hashable, ModelPredictions]
    ) -> dict[Hashable, _BootstrappedModel]:
        """Bootstrap `models`, which must have identical `project_indices`, in one pass."""
        project_indices = next(iter(models.values())).project_indices
        actual = self.dataset.actual[project_indices]
        sampling_design = infer_sampling_design(actual, project_indices)
        # Ordering the units by project index pairs the resamples of all models of these projects.
        units = build_resampling_units(
            [project_indices.astype(float) + 1], sampling_design, self.seed
        )
        estimates = [(predictions.estimate, units) for predictions in models.values()]
        measure_names = dict.fromkeys([self.measure, "sa"])
        results = bootstrap_measures(
            actual, estimates, sampling_design, self.resamples, self.seed, measure_names
        )
        unique_projects = np.flatnonzero(np.bincount(project_indices))
        return {
            name: _BootstrappedModel(
                unique_projects, actual, predictions.estimate, sampling_design, result
            )
            for (name, predictions), result in zip(models.items(), results, strict=True)
        }

    def _bootstrap_all_models(self) -> dict[Hashable, _BootstrappedModel]:
        """Bootstrap every model of the data set, batching those with equal `project_indices`."""
        batches: dict[bytes, dict[Hashable, ModelPredictions]] = defaultdict(dict)
        for name, predictions in self.dataset.models.items():
            batches[predictions.project_indices.tobytes()][name] = predictions
        models: dict[Hashable, _BootstrappedModel] = {}
        for batch in batches.values():
            models |= self._bootstrap_aligned_models(batch)
        return {name: models[name] for name in self.dataset.models}

    def _build_score_row(
        self, model: _BootstrappedModel, baseline: GuessingBaseline, missing_estimate_count: int
    ) -> dict[str, Any]:
        """Return the row of `Ranking.scores` for `model`, without the rank."""
        scores = build_scores(
            model.bootstrap_result,
            model.actual,
            model.estimate,
            model.sampling_design,
            self.seed,
            self.method,
        )
        errors = compute_absolute_error(model.actual, model.estimate)
        mae = float(model.sampling_design.aggregate_by_project(errors).mean())
        delta, delta_runs = baseline.compute_effect_sizes(mae)
        return {
            "projects": scores.projects,
            "repeats": scores.rows / scores.projects,
            **vars(scores[self.measure]),
            "rough": self.measure in scores.rough,
            "loose": self.measure in scores.loose,
            "method": scores.methods[self.measure],
            "sa_method": scores.methods["sa"],
            "sa": scores["sa"].value,
            "sa_low": scores["sa"].low,
            "sa_high": scores["sa"].high,
            "sa_rough": "sa" in scores.rough,
            "sa_5": float(compute_standardised_accuracy(baseline.mae_5, baseline.mae)),
            "mae": mae,
            "guessing_mae": baseline.mae,
            "guessing_mae_5": baseline.mae_5,
            "beats_guessing": mae < baseline.mae_5 * (1 - ROUNDING_TOLERANCE),
            "delta": delta,
            "delta_runs": delta_runs,
            "not_positive": scores.not_positive,
            "blank": missing_estimate_count,
        }

    def _compute_draws_on_projects(
        self, shared_projects: IntArray, name: Hashable, model: _BootstrappedModel
    ) -> BootstrapDraws:
        """Return the bootstrap draws of the model's measure on `shared_projects` only.

        A measure that is undefined on all the model's projects stays undefined, even if the
        project that causes this is not in `shared_projects`.
        """
        draws = model.bootstrap_result.draws[self.measure]
        if len(shared_projects) == len(model.project_indices) or np.isnan(draws.value):
            return draws
        subset = self.dataset.models[name].select_projects(shared_projects)
        subset_model = self._bootstrap_aligned_models({name: subset})[name]
        return subset_model.bootstrap_result.draws[self.measure]

    def _verify_on_single_repeat(
        self, comparison: PairwiseComparison, shared_projects: IntArray, confidence_level: float
    ) -> PairwiseComparison:
        """Add `single_repeat_comparison` to `comparison` if the models' repeat counts differ.

        `better` is reset to None unless both comparisons agree on it.
        """
        pair = comparison.first, comparison.second
        first_model, second_model = (self.dataset.models[name] for name in pair)
        # The check can halve the power, so a few missing rows must not trigger it.
        has_equal_repeats = (
            np.array_equal(first_model.project_indices, second_model.project_indices)
            or first_model.max_distinct_repeats == second_model.max_distinct_repeats
        )
        if has_equal_repeats or not comparison.is_defined:
            return comparison
        sampled_predictions = {
            name: self.dataset.models[name]
            .select_projects(shared_projects)
            .sample_one_per_project(self.seed)
            for name in pair
        }
        models = self._bootstrap_aligned_models(sampled_predictions)
        first_draws, second_draws = (
            models[name].bootstrap_result.draws[self.measure] for name in pair
        )
        single_repeat = self._compare_pair(
            pair, first_draws, second_draws, len(shared_projects), confidence_level
        )
        return replace(
            comparison,
            single_repeat_comparison=single_repeat,
            better=comparison.better if single_repeat.better == comparison.better else None,
        )

    def _compare_pair(
        self,
        pair: tuple[Hashable, Hashable],
        first_draws: BootstrapDraws,
        second_draws: BootstrapDraws,
        project_count: int,
        confidence_level: float,
    ) -> PairwiseComparison:
        """Compare the two models of `pair` from paired bootstrap draws of the measure."""
        values = first_draws.value, second_draws.value
        if np.isnan(values).any():
            improvement = np.inf if np.isnan(second_draws.value) else -np.inf
            if np.isnan(values).all():
                improvement = 0.0
            return PairwiseComparison(
                *pair, project_count, *values, UNDEFINED_INTERVAL, None, improvement
            )

        improvement = float(_compute_relative_improvement(self.measure, *values))
        if abs(improvement) <= ROUNDING_TOLERANCE:
            improvement = 0.0

        difference = compute_paired_difference_interval(
            self.measure, first_draws, second_draws, confidence_level
        )
        better = None
        # With two projects, the false positive rate would be 100% by SA and 14% by PRED(25).
        if improvement and project_count >= MIN_PROJECTS_FOR_VERDICT and 0 not in difference:
            better = pair[0] if improvement > 0 else pair[1]
        return PairwiseComparison(*pair, project_count, *values, difference, better, improvement)
