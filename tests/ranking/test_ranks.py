"""Tests of `mmre.rank` on simulated models with a known true order."""

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats

import mmre
from mmre.ranking.text import describe_ranking_limitations, describe_ranking_verdict
from mmre.statistics.measures import MEASURES

# The standard deviation of each model's log error.
SIGMAS = {"good": 0.2, "fair": 0.6, "twin": 0.6, "poor": 1.5}


def simulate_predictions(sigmas=SIGMAS, dataset_count=3, project_count=20, seed=0):
    """Simulate a table for `rank`. The data sets reuse project ids and differ in effort unit."""
    rng = np.random.default_rng(seed)
    shape = (len(sigmas), dataset_count, project_count)
    actual = rng.lognormal(3, 1, shape[1:]) * 10.0 ** rng.integers(0, 4, (dataset_count, 1))
    errors = rng.normal(size=shape) * np.reshape(list(sigmas.values()), (-1, 1, 1))
    dataset_names = [f"set {index}" for index in range(dataset_count)]
    labels = [list(sigmas), dataset_names, range(project_count)]
    index = pd.MultiIndex.from_product(labels, names=["model", "dataset", "project"])
    columns = {
        "actual": np.broadcast_to(actual, shape).ravel(),
        "estimate": (actual * np.exp(errors)).ravel(),
    }
    return pd.DataFrame(columns, index).reset_index()


def rank_models(table, measure="marl"):
    """Call `mmre.rank` with few resamples, for speed."""
    return mmre.rank(table, measure=measure, resamples=399)


def assert_rankings_equal(first, second):
    """Assert that all tables of two rankings are equal, except for the `repeats` column."""
    assert_frame_equal(first.scores.drop(columns="repeats"), second.scores.drop(columns="repeats"))
    assert_frame_equal(first.within, second.within)
    assert_frame_equal(first.pairs, second.pairs)
    assert_frame_equal(first.to_frame(), second.to_frame())


@pytest.mark.parametrize("measure", MEASURES)
def test_rank_scores_match_score_and_ranks_match_scipy(measure):
    table = simulate_predictions()
    ranking = rank_models(table, measure)
    for key, rows in table.groupby(["dataset", "model"]):
        expected = mmre.score(actual=rows["actual"], estimate=rows["estimate"], resamples=399)
        row = ranking.scores.loc[key]
        assert row[["value", "low", "high"]].tolist() == pytest.approx(
            list(vars(expected[measure]).values())
        )
        assert (row["sa"], row["mae"]) == pytest.approx(
            (expected["sa"].value, expected["mae"].value)
        )
    values = ranking.scores["value"].unstack()[ranking.models].round(9)
    sign = -1 if MEASURES[measure].higher_is_better else 1
    assert_allclose(ranking.mean_ranks, stats.rankdata(sign * values, axis=1).mean(axis=0))
    assert ranking.to_frame().index[0] == "good" and ranking.mean_ranks.is_monotonic_increasing


def test_rank_pairs_match_scikit_posthocs_and_scipy():
    ranking = rank_models(simulate_predictions(dataset_count=12))
    log_scores = np.log(ranking.scores["value"]).reset_index()
    expected = scikit_posthocs.posthoc_wilcoxon(log_scores, "value", "model", p_adjust="holm")
    assert_allclose(ranking.pairs["p_holm"], [expected.loc[pair] for pair in ranking.pairs.index])
    values = ranking.scores["value"].unstack().to_numpy()
    assert ranking.friedman()[0] == pytest.approx(stats.friedmanchisquare(*values.T).statistic)
    assert [set(group) for group in ranking.groups] == [{"good"}, {"fair", "twin"}, {"poor"}]
    assert ranking.best == "good"


@pytest.mark.parametrize("measure", ["marl", "mdmre", "sa", "pred25"])
def test_rank_is_invariant_to_duplicate_rows_and_row_order(measure):
    table = simulate_predictions()
    table["actual"] = table["actual"].map(lambda actual: float(f"{actual:.1g}"))
    expected = rank_models(table, measure)
    assert_rankings_equal(
        expected, rank_models(pd.concat([table] * 7).sample(frac=1, random_state=0), measure)
    )
    repeat_counts = np.random.default_rng(0).integers(1, 6, len(table))
    assert_rankings_equal(
        expected, rank_models(table.loc[table.index.repeat(repeat_counts)], measure)
    )


def test_rank_averages_errors_not_predictions_over_repeats():
    rows = [("a", 1, 10, 5), ("a", 1, 10, 15), ("a", 2, 20, 20), ("b", 1, 10, 11), ("b", 2, 20, 21)]
    table = pd.DataFrame(rows, columns=["model", "project", "actual", "estimate"])
    ranking = rank_models(table.assign(dataset="only"), "mae")
    assert ranking.scores["value"].to_dict() == {("only", "b"): 1, ("only", "a"): 2.5}


def test_rank_additional_model_changes_no_score_or_pair_result():
    table = simulate_predictions()
    partial = table.query("model == 'good' and project < 12 and dataset != 'set 0'")
    before = rank_models(table)
    after = rank_models(
        pd.concat([table, partial.assign(model="new", estimate=partial["estimate"] - 90)])
    )
    assert_frame_equal(
        after.scores.drop(columns="rank").loc[before.scores.index],
        before.scores.drop(columns="rank"),
    )
    pair_columns = ["datasets", "wins", "ties", "losses", "p"]
    assert_frame_equal(
        after.pairs.loc[before.pairs.index, pair_columns], before.pairs[pair_columns]
    )
    assert before.same_projects and not after.same_projects


@pytest.mark.parametrize("dataset_count", [1, 4, 12])
def test_rank_puts_undefined_measure_last(dataset_count):
    table = simulate_predictions(dataset_count=dataset_count)
    table.loc[0, "estimate"] = -1
    ranking = rank_models(table)
    undefined_score = ranking.scores.loc["set 0", "good"]
    assert (
        np.isnan(undefined_score["value"])
        and undefined_score["rank"] == 4
        and undefined_score["not_positive"] == 1
    )
    assert ranking.to_frame().loc["good", "undefined"] == 1
    assert "good" not in ranking.pairs["better"].tolist()
    assert any("good" in group for group in ranking.groups) == (dataset_count == 12)
    assert rank_models(table, "mae").scores["value"].notna().all()


def test_rank_compares_models_on_shared_projects_only():
    table = simulate_predictions({"complete": 0.3})
    table.loc[table["project"] >= 12, "estimate"] *= 20
    low_error_rows = table[table["project"] < 12]
    partial = low_error_rows.assign(
        model="partial", estimate=low_error_rows["estimate"] ** 2 / low_error_rows["actual"]
    )
    ranking = rank_models(pd.concat([table, partial]))
    values = ranking.scores["value"].unstack()
    assert (values["partial"] < values["complete"]).all()
    assert ranking.mean_ranks.to_dict() == {"complete": 1, "partial": 2}
    assert (ranking.within["projects"] == 12).all()
    missing_estimates = table[table["project"] >= 12].assign(model="partial", estimate=np.nan)
    assert_frame_equal(
        rank_models(pd.concat([table, partial, missing_estimates])).within, ranking.within
    )


def test_rank_uses_only_datasets_that_model_predicts():
    ranking = rank_models(simulate_predictions().query("model != 'good' or dataset == 'set 1'"))
    assert ranking.to_frame().loc["good", ["mean_rank", "datasets"]].tolist() == [1, 1]
    assert (ranking.pairs.loc["good", "p"] == 1).all()
    assert np.isnan(ranking.friedman()).all()


def test_rank_ties_models_without_shared_projects():
    table = simulate_predictions({"a": 0.1, "b": 1}).query("(model == 'a') == (project < 10)")
    ranking = rank_models(table)
    assert (
        ranking.mean_ranks.tolist() == [1.5, 1.5] and ranking.within.empty and ranking.best is None
    )
    (verdict,) = describe_ranking_verdict(ranking)
    assert "cannot be ranked" in verdict
    assert describe_ranking_limitations(ranking) == []


def test_describe_ranking_verdict_reports_tie_only_for_compared_models():
    table = simulate_predictions({"a": 0.1, "b": 0.1, "c": 2}, dataset_count=1, project_count=40)
    disjoint = table.query("model == 'c' or (model == 'a') == (project < 20)")
    top_rank, significant, not_compared = describe_ranking_verdict(rank_models(disjoint))
    assert "on set 0 is undecided among a and b" in top_rank
    assert significant.startswith("a ") and "better than c" in significant
    assert not_compared.startswith("a ") and "not compared with b" in not_compared
    identical = pd.concat(
        [table.query("model != 'b'"), table.query("model == 'a'").assign(model="b")]
    )
    assert "a and b share first place" in describe_ranking_verdict(rank_models(identical))[0]


def test_to_frame_does_not_count_sole_model_as_first():
    table = simulate_predictions({"a": 0.1, "b": 2}).query("model == 'b' or dataset != 'set 0'")
    assert rank_models(table).to_frame()["first"].to_dict() == {"a": 2, "b": 0}


@pytest.mark.parametrize("dataset_count", [1, 2, 8])
def test_rank_ties_identical_models(dataset_count):
    table = simulate_predictions({"a": 0.5}, dataset_count)
    ranking = rank_models(
        pd.concat([table, table.assign(model="b", estimate=table["estimate"] / 3 * 3)])
    )
    assert ranking.mean_ranks.tolist() == [1.5, 1.5] and ranking.groups == (("a", "b"),)


@pytest.mark.parametrize("dataset_count", [1, 3, 5])
def test_rank_detects_large_difference_on_few_datasets(dataset_count):
    assert (
        rank_models(
            simulate_predictions({"a": 1.5, "b": 0.1}, dataset_count, project_count=40)
        ).best
        == "b"
    )


@pytest.mark.parametrize("project_count", [4, 40])
def test_rank_on_few_datasets_matches_scipy_paired_t_test(project_count):
    ranking = rank_models(
        simulate_predictions({"a": 0.4, "b": 0.6}, dataset_count=3, project_count=project_count)
    )
    log_scores = np.log(ranking.scores["value"]).unstack()
    assert ranking.pairs["p"].item() == pytest.approx(
        stats.ttest_rel(log_scores["a"], log_scores["b"]).pvalue
    )


def test_rank_constant_improvement_needs_significance_in_each_dataset():
    table = simulate_predictions({"a": 0, "b": 0}, dataset_count=2)
    for error_count, expected_best in {1: None, 15: "a"}.items():
        has_error = (table["model"] == "b") & (table["project"] < error_count)
        assert (
            rank_models(table.assign(estimate=table["actual"] * (1 + has_error)), "pred25").best
            == expected_best
        )


def test_rank_has_no_best_model_with_few_projects():
    assert (
        rank_models(
            simulate_predictions({"a": 1.5, "b": 0.1}, dataset_count=1, project_count=4)
        ).best
        is None
    )


def test_rank_handles_model_with_zero_error():
    assert rank_models(simulate_predictions({"a": 0.5, "oracle": 0}, 4)).best == "oracle"


def test_rank_by_sa_is_undefined_for_constant_actuals():
    ranking = rank_models(simulate_predictions().assign(actual=5.0), "sa")
    assert ranking.scores[["value", "delta"]].isna().all(axis=None) and not ranking.groups


@pytest.mark.parametrize("dataset_count", [1, 3, 8])
def test_rank_controls_false_positives_when_another_model_differs(dataset_count):
    simulation_count = 40
    sigmas = {"a": 0.5, "b": 0.5, "c": 0.5, "poor": 2}
    false_positive_count = 0
    for seed in range(simulation_count):
        table = simulate_predictions(sigmas, dataset_count, project_count=12, seed=seed)
        better = mmre.rank(table, "marl", resamples=99).pairs["better"].dropna()
        false_positive_count += any("poor" not in pair for pair in better.index)
    assert false_positive_count <= stats.binom.ppf(0.95, simulation_count, 0.05)


def test_rank_unequal_repeats_cause_no_false_positives():
    """RMSE is dominated by rare, large errors, which a single repeat usually lacks."""
    false_positive_count = 0
    for seed in range(12):
        table = simulate_predictions(
            {"once": 0, "often": 0}, dataset_count=20, project_count=10, seed=seed
        )
        table = table.loc[table.index.repeat(table["model"].map({"once": 1, "often": 40}))]
        errors = np.random.default_rng(seed).lognormal(0, 1, len(table))
        ranking = mmre.rank(table.assign(estimate=table["actual"] * errors), "rmse", resamples=9)
        assert ranking.within["unequal_repeats"].all()
        false_positive_count += ranking.best is not None
    assert false_positive_count <= 2


def test_rank_unequal_repeats_detects_difference_regardless_of_duplicates_and_order():
    table = simulate_predictions({"a": 0.2, "b": 1.2}, dataset_count=7)
    second_repeat = table.query("model == 'b'").eval("estimate = estimate * 1.3")
    table = pd.concat([table, second_repeat])
    ranking = rank_models(table)
    assert ranking.best == "a"
    assert_rankings_equal(
        ranking, rank_models(pd.concat([table] * 3).sample(frac=1, random_state=0))
    )


def test_rank_seed_none_draws_fresh_seed_that_reproduces_the_result():
    table = simulate_predictions({"a": 0.2, "b": 1.2})
    # Unequal repeats make `rank` sample one prediction per project, which also uses the seed.
    second_repeat = table.query("model == 'b'").eval("estimate = estimate * 1.3")
    table = pd.concat([table, second_repeat])
    first = mmre.rank(table, resamples=99, seed=None)
    second = mmre.rank(table, resamples=99, seed=None)
    assert first.seed != second.seed
    assert not first.within["low"].equals(second.within["low"])
    reproduced = mmre.rank(table, resamples=99, seed=first.seed)
    assert_rankings_equal(first, reproduced)
    assert first.friedman() == reproduced.friedman()


def test_rank_matches_project_ids_as_strings_and_preserves_label_types():
    table = simulate_predictions({0: 0.2, 1: 0.9})
    mixed_type_ids = (
        table["project"].astype(object).where(table["model"] == 0, table["project"].astype(str))
    )
    ranking = rank_models(
        table.assign(project=mixed_type_ids, dataset=table["dataset"].astype("category"))
    )
    assert ranking.same_projects and ranking.models == [0, 1]
    assert ranking.within["better"].tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("corrupt_table", "expected_message"),
    [
        (lambda table: table.drop(columns="project"), "0 columns named 'project'"),
        (lambda table: table.to_dict(), "must be a DataFrame"),
        (lambda table: table[:0], "no rows"),
        (lambda table: table.assign(model="one"), "but has 1$"),
        (lambda table: table.assign(model=table.index), "2 to 100 models"),
        (
            lambda table: table.assign(actual=table["actual"].mask(table.index == 3, 7)),
            "7 for project '3' of 'set 0'",
        ),
        (
            lambda table: table.assign(actual=table["actual"].mask(table.index == 3)),
            "above zero, but is nan",
        ),
        (lambda table: table.assign(estimate=np.inf), "be finite"),
        (lambda table: table.assign(estimate=-1e200), r"estimate .*1e\+100.* but is -1e\+200"),
        (lambda table: table.assign(estimate="n/a"), "be a number"),
        (
            lambda table: table.assign(project=table["project"].mask(table.index == 3)),
            "project.* missing",
        ),
        (
            lambda table: table.assign(estimate=table["estimate"].mask(table["model"] == "poor")),
            "'poor' has none",
        ),
        (lambda table: table[19:], "only project '19' of 'set 0', model 'good'"),
    ],
)
def test_rank_rejects_invalid_table(corrupt_table, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        rank_models(corrupt_table(simulate_predictions()))
