import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import metrics

import mmre
from mmre.statistics.measures import MEASURES
from mmre.statistics.uncertainty import method_names, resampled_units, tails

EFFORTS = st.integers(1, 400).map(lambda quarters: quarters / 4)
EFFORT_PAIRS = st.lists(st.tuples(EFFORTS, EFFORTS), min_size=3, max_size=25).map(np.array)


def score_pairs(pairs):
    """Return the table of scores for an array with a column of actuals and one of estimates."""
    actual, estimate = pairs.T
    return mmre.score(actual=actual, estimate=estimate, resamples=199).to_frame()


def test_score_matches_hand_arithmetic():
    table = mmre.score(actual=[1, 2, 4], estimate=[2, 2, 3]).to_frame()
    expected = {
        "mmre": (1 + 1 / 4) / 3,
        "mdmre": 1 / 4,
        "pred25": 2 / 3,
        "mmer": (1 / 2 + 1 / 3) / 3,
        "mbre": (1 + 1 / 3) / 3,
        "mibre": (1 / 2 + 1 / 4) / 3,
        "mae": 2 / 3,
        "mdae": 1,
        "marl": np.log(2 * 4 / 3) / 3,
        "rmse": (2 / 3) ** 0.5,
        "sa": 1 - (2 / 3) / 2,
    }
    assert table["value"].to_dict() == pytest.approx(expected)
    assert (table.index.name, list(table)) == ("measure", ["value", "low", "high"])


def test_score_matches_sklearn_and_pairwise_guessing(simulate_estimates):
    data = simulate_estimates(200)
    scores = mmre.score(**data)
    arrays = (data["actual"], data["estimate"])
    assert scores["mmre"].value == pytest.approx(metrics.mean_absolute_percentage_error(*arrays))
    assert scores["mae"].value == pytest.approx(metrics.mean_absolute_error(*arrays))
    assert scores["mdae"].value == pytest.approx(metrics.median_absolute_error(*arrays))
    assert scores["rmse"].value == pytest.approx(metrics.root_mean_squared_error(*arrays))
    guessing_mae = np.abs(data["actual"] - data["actual"][:, None]).sum() / (200 * 199)
    assert scores["sa"].value == pytest.approx(1 - scores["mae"].value / guessing_mae)


@pytest.mark.parametrize("name", MEASURES)
def test_score_intervals_without_tail_model_match_scipy(name, simulate_estimates, monkeypatch):
    monkeypatch.setattr(tails.TailModel, "model_weight", 0)
    data = simulate_estimates(300)
    options = {"paired": True, "vectorized": False, "n_resamples": 3999, "rng": 1}
    expected = stats.bootstrap(tuple(data.values()), MEASURES[name], **options).confidence_interval
    interval = mmre.score(**data)[name]
    assert_allclose([interval.low, interval.high], expected, atol=0.15 * np.ptp(expected))


def test_score_group_intervals_match_naive_cluster_bootstrap():
    rng = np.random.default_rng(3)
    groups = np.repeat(np.arange(80), rng.integers(5, 40, 80))
    estimate = rng.lognormal(3, 0.5, len(groups))
    actual = estimate * np.exp(rng.normal(0, 0.5, 80)[groups] + rng.normal(0, 0.1, len(groups)))
    scores = mmre.score(actual=actual, estimate=estimate, groups=groups)
    group_indices = [np.flatnonzero(groups == group) for group in range(80)]
    resamples = [
        np.concatenate([group_indices[group] for group in rng.integers(80, size=80)])
        for _ in range(1500)
    ]
    for name in ("mmre", "mdmre", "sa"):
        values = [MEASURES[name](actual[indices], estimate[indices]) for indices in resamples]
        expected_width = np.ptp(np.quantile(values, [0.025, 0.975]))
        assert scores[name].high - scores[name].low == pytest.approx(expected_width, rel=0.15)
    ungrouped = mmre.score(actual=actual, estimate=estimate)["mmre"]
    assert scores["mmre"].high - scores["mmre"].low > 3 * (ungrouped.high - ungrouped.low)


def test_score_bca_matches_scipy(simulate_estimates):
    data = simulate_estimates(18)
    scores = mmre.score(**data, method="bca", resamples=499, seed=3)
    for name, measure in MEASURES.items():
        options = {"paired": True, "vectorized": False, "n_resamples": 499, "rng": 3}
        expected = stats.bootstrap(tuple(data.values()), measure, **options).confidence_interval
        assert_allclose([scores[name].low, scores[name].high], expected, rtol=1e-12)
    assert set(scores.methods.values()) == {method_names.BCA_METHOD}


def test_score_bca_resamples_project_with_its_repeats(simulate_estimates):
    data = simulate_estimates(12)
    tiled = {name: np.tile(values, 3) for name, values in data.items()}
    options = {"method": "bca", "resamples": 99}
    repeated = mmre.score(**tiled, groups=np.tile(np.arange(12), 3), **options)
    assert_allclose(repeated.to_frame(), mmre.score(**data, **options).to_frame())


@pytest.mark.parametrize(("row_count", "method"), [(10, "t"), (20_001, "bca")])
def test_score_rejects_unknown_method_and_too_many_rows_for_bca(
    row_count, method, simulate_estimates
):
    with pytest.raises(ValueError, match="method"):
        mmre.score(**simulate_estimates(row_count), method=method)


@pytest.mark.parametrize("row_count", [6, 9, 18, 101, 3000])
def test_score_median_and_share_intervals_match_scipy(row_count, simulate_estimates):
    data = simulate_estimates(row_count)
    scores = mmre.score(**data, resamples=9)
    errors = mmre.mre(**data)
    median = stats.quantile_test(errors).confidence_interval()
    share = stats.binomtest(sum(errors <= 0.25), row_count).proportion_ci(method="wilson")
    assert (scores["mdmre"].low, scores["mdmre"].high) == pytest.approx(median)
    assert (scores["pred25"].low, scores["pred25"].high) == pytest.approx(share)


def test_score_reports_bound_set_by_tail_model(simulate_estimates):
    data = simulate_estimates(15, sigma=1)
    scores = mmre.score(**data)
    assert scores["rmse"].high > np.abs(data["actual"] - data["estimate"]).max()
    assert "upper end is from a lognormal" in scores.methods["rmse"]
    assert "rmse" in scores.loose
    assert "marl" not in scores.loose
    assert "ours" not in scores.methods["marl"]


def test_score_batched_resampling_matches_rows_at_threshold(simulate_estimates, monkeypatch):
    data = simulate_estimates(resampled_units.MAX_RESAMPLING_UNITS + 1)
    batched = mmre.score(**data)
    monkeypatch.setattr(
        resampled_units, "MAX_RESAMPLING_UNITS", resampled_units.MAX_RESAMPLING_UNITS + 1
    )
    exact = mmre.score(**data)
    assert "batches" in batched.method
    assert "batches" not in exact.method
    expected = exact.to_frame()
    max_differences = (batched.to_frame() - expected).abs().max(axis="columns")
    assert (max_differences < 0.1 * (expected["high"] - expected["low"])).all()


def test_score_constant_input():
    constant = mmre.score(actual=[4] * 20, estimate=[5] * 20).to_frame()
    assert constant.loc["mmre"].tolist() == pytest.approx([0.25] * 3)
    assert constant.drop("sa").notna().all(axis=None)
    assert constant.loc["sa"].isna().all()


def test_score_mostly_tied_input():
    tied = mmre.score(actual=[4] * 19 + [9], estimate=[4] * 20).to_frame()
    assert np.isfinite(tied).all(axis=None)
    assert tied.loc["mdmre"].tolist() == [0, 0, 0]
    assert tied.loc["mmre", "high"] > tied.loc["mmre", "value"]


def test_score_seed_determines_interval(simulate_estimates):
    data = simulate_estimates(40)
    interval = mmre.score(**data, seed=0)["mmre"]
    assert mmre.score(**data, seed=0)["mmre"] == interval
    assert mmre.score(**data, seed=1)["mmre"] != interval


@given(EFFORT_PAIRS, st.sampled_from([1 / 60, 8, 3600]))
def test_score_unit_scales_only_absolute_measures(pairs, scale):
    expected = score_pairs(pairs)
    expected.loc[["mae", "mdae", "rmse"]] *= scale
    assert_allclose(score_pairs(pairs * scale), expected, rtol=1e-6, atol=1e-6)


@given(EFFORT_PAIRS, st.randoms())
def test_score_ignores_row_order_and_intervals_contain_values(pairs, random):
    table = score_pairs(pairs)
    order = random.sample(range(len(pairs)), len(pairs))
    assert_allclose(score_pairs(pairs[order]), table, atol=1e-9)
    defined = table.dropna()
    assert "mmre" in defined.index
    assert defined["value"].between(defined["low"] - 1e-12, defined["high"] + 1e-12).all()


@pytest.mark.parametrize("non_positive_estimate", [0, -2])
def test_score_non_positive_estimate(non_positive_estimate):
    scores = mmre.score(actual=[1, 2, 4], estimate=[non_positive_estimate, 2, 3])
    table = scores.to_frame()
    assert table.index[table.isna().any(axis=1)].tolist() == ["mmer", "mbre", "marl"]
    assert scores["mmre"].value == pytest.approx((1 - non_positive_estimate + 1 / 4) / 3)
    assert scores["mibre"].value in scores["mibre"]
    assert scores.not_positive == 1
