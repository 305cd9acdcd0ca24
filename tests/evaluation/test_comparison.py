"""The comparison of estimators, tested on simulated data with a known best estimator."""

import numpy as np
import pytest

import mmre
from mmre.errors import InputError
from mmre.evaluation.questions.comparison import answer_comparison
from mmre.evaluation.serialization import serialize_analysis


def simulate_estimators(row_count=300, **sigmas):
    """Return lognormal actuals and, per keyword, estimates with a log error of that sigma."""
    rng = np.random.default_rng(1)
    actual = rng.lognormal(3, 0.8, row_count)
    estimates = {
        name: actual * rng.lognormal(0, sigma, row_count) for name, sigma in sigmas.items()
    }
    return {"actual": actual} | estimates


@pytest.fixture
def compare_columns(analyze_table):
    """A function that analyses `data` with every column but "actual" as an estimate."""

    def analyze_estimators(data, **options):
        return analyze_table(data, estimate=[name for name in data if name != "actual"], **options)

    return analyze_estimators


def get_comparison_text(analysis):
    return answer_comparison(analysis).lines[0]


@pytest.mark.parametrize(
    ("sigma_a", "sigma_b", "winner", "loser"), [(0.2, 0.6, "a", "b"), (0.6, 0.2, "b", "a")]
)
def test_answer_comparison_names_winner_and_loser(sigma_a, sigma_b, winner, loser, compare_columns):
    text = get_comparison_text(compare_columns(simulate_estimators(a=sigma_a, b=sigma_b)))
    assert f"(MARL), {winner} is the best" in text and f"{loser} is clearly worse" in text
    assert "depends on the measure" not in text


def test_answer_comparison_names_tie_and_loser(compare_columns):
    analysis = compare_columns(simulate_estimators(a=0.3, b=0.3, c=0.9))
    text = get_comparison_text(analysis)
    assert "cannot be told apart" in text and "c is clearly worse" in text
    comparison = serialize_analysis(analysis)["comparison"]
    assert (comparison["best"], sorted(comparison["tied"]), comparison["losers"]) == (
        None,
        ["a", "b"],
        ("c",),
    )


def test_answer_comparison_follows_primary_measure(simulate_estimates, compare_columns):
    data = simulate_estimates(3000)
    data["low"] = data["estimate"] * 0.7
    assert "(MARL), estimate is the best" in get_comparison_text(compare_columns(data))
    text = get_comparison_text(compare_columns(data, measure="MMRE"))
    assert "(MMRE), low is the best" in text and "It depends on the measure" in text


def test_create_analysis_rejects_unknown_measure(compare_columns):
    with pytest.raises(InputError, match="r2"):
        compare_columns(simulate_estimators(a=0.3, b=0.3), measure="r2")


def test_create_analysis_warns_of_measure_without_comparison(simulate_estimates, analyze_table):
    document = serialize_analysis(analyze_table(simulate_estimates(20), measure="mae"))
    (warning,) = document["rows"]["warnings"]
    assert warning.startswith("--measure has no effect")


def test_answer_comparison_negative_estimates_leave_marl_undefined(compare_columns):
    data = simulate_estimators(baseline=0.8, linear=0.1)
    data["linear"][:23] = -5
    analysis = compare_columns(data)
    text = get_comparison_text(analysis)
    assert "linear has 23 estimates of zero or less" in text and "is the best" not in text
    document = serialize_analysis(analysis)
    baseline_scores = mmre.score(actual=data["actual"], estimate=data["baseline"])
    assert document["estimates"]["baseline"]["measures"] == baseline_scores.to_frame().to_dict(
        "index"
    )
    assert np.isnan(document["estimates"]["linear"]["measures"]["marl"]["value"])
    assert document["comparison"]["undefined"] == ("linear",)
    assert "(MAE), linear is the best" in get_comparison_text(compare_columns(data, measure="mae"))


def test_answer_comparison_different_rows_reports_unshared_scores(compare_columns):
    data = simulate_estimators(a=0.2, b=0.6)
    data["b"][:100] = np.nan
    text = get_comparison_text(compare_columns(data))
    expected_marl = np.abs(np.log(data["a"] / data["actual"])).mean()
    assert (
        "compared on the 200 that all have" in text and f"a {expected_marl:.3f} (300 rows)" in text
    )


def test_answer_comparison_disjoint_rows_has_no_verdict(compare_columns):
    data = simulate_estimators(a=0.2, b=0.6)
    data["a"][:150] = np.nan
    data["b"][150:] = np.nan
    assert get_comparison_text(compare_columns(data)).startswith("Too few rows")


def test_answer_comparison_tests_size_model_on_later_rows(analyze_table):
    data = simulate_estimators(900, expert=0.55, size=0.1)
    data["size"] /= np.geomspace(1, 4, 900)
    options = {"estimate": "expert", "size": "size"}
    assert "Size model is the best" in get_comparison_text(analyze_table(data, **options))
    dates = np.datetime64("2024-01-01") + np.arange(900).astype("timedelta64[D]")
    text = get_comparison_text(analyze_table(data | {"closed": dates}, date="closed", **options))
    assert "expert is the best" in text and "judged on the later ones" in text


def test_answer_comparison_ignores_rounding_error(analyze_table):
    exact_columns = dict.fromkeys(["estimate", "actual", "size"], range(1, 30))
    assert "no clear winner" in get_comparison_text(analyze_table(exact_columns, size="size"))
