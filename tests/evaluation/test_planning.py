"""The planning answers, tested on simulated data with known effects in both directions."""

import numpy as np
import pandas as pd
import pytest

from mmre.evaluation.questions.mmre_validity import (
    answer_aims,
    answer_mmre_incentive,
    answer_size_dependence,
)
from mmre.evaluation.questions.multipliers import answer_multiplier
from mmre.evaluation.questions.open_work import answer_open_work
from mmre.evaluation.questions.total_ratio import answer_total_ratio
from mmre.evaluation.questions.trend import answer_trend
from mmre.evaluation.serialization import serialize_analysis
from mmre.evaluation.summary import list_headline_answers


def make_daily_dates(row_count):
    return pd.date_range("2024-01-01", periods=row_count, freq="D")


def scale_actuals(data, factor):
    return data | {"actual": data["actual"] * factor}


@pytest.mark.parametrize(
    ("factor", "expected_text"), [(2, "100% more than"), (0.8, "20% less than")]
)
def test_list_headline_answers_starts_with_budget_ratio(
    factor, expected_text, simulate_estimates, analyze_table
):
    estimate = simulate_estimates(50)["estimate"]
    analysis = analyze_table({"Estimate (hours)": estimate, "Actual (hours)": estimate * factor})
    total_answer, multiplier_answer = list_headline_answers(analysis)
    assert expected_text in total_answer.headline and "chance" not in total_answer.headline
    assert total_answer.headline.endswith(f"multiply their estimates by {factor:#.3g}.")
    assert "hours against" in total_answer.lines[0]
    assert multiplier_answer.headline.startswith(f"{factor:#.3g} times its estimate")
    assert "for one task, not for a total" in multiplier_answer.headline


def test_answer_total_ratio_flags_nonsignificant_overrun(simulate_estimates, analyze_table):
    data = simulate_estimates(40)
    data = scale_actuals(data, 1.03 * data["estimate"].sum() / data["actual"].sum())
    headline = answer_total_ratio(analyze_table(data)).headline
    assert "3% more" in headline
    assert "could be chance" in headline


def test_answers_have_no_verdict_with_six_rows(simulate_estimates, analyze_table):
    data = simulate_estimates(6) | {"date": make_daily_dates(6)}
    analysis = analyze_table(
        data | {"other": data["estimate"] * 3}, estimate=["estimate", "other"], date="date"
    )
    answers = [
        *list_headline_answers(analysis),
        answer_size_dependence(analysis),
        answer_aims(analysis),
        answer_mmre_incentive(analysis),
    ]
    texts = [
        text for answer in answers if "open work" not in answer.question for text in answer.lines
    ]
    assert len(texts) == 13 and all("Too few rows" in text for text in texts)


@pytest.mark.parametrize(
    ("team_count", "expected_text"),
    [(0, "more work like this"), (2, "by these 2 groups (team)"), (8, "For others like them")],
)
def test_answer_total_ratio_names_interval_population(
    team_count, expected_text, simulate_estimates, analyze_table
):
    data = scale_actuals(simulate_estimates(400, sigma=0.3), 1.3)
    options = {"group": "team"} if team_count else {}
    labels = {"team": np.arange(400) % team_count} if team_count else {}
    (text,) = answer_total_ratio(analyze_table(data | labels, **options)).lines
    assert expected_text in text and "could be chance" not in text


def test_answer_total_ratio_counts_repeated_projects_once(simulate_estimates, analyze_table):
    data = {name: np.tile(column, 5) for name, column in simulate_estimates(30).items()}
    analysis = analyze_table(data | {"project": np.tile(np.arange(30), 5)}, group="project")
    (text,) = answer_total_ratio(analysis).lines
    assert "repeats of 30 projects" in text and "150" not in text
    assert not analysis.featured_evaluations[0].breakdowns


def test_answer_total_ratio_adjusts_for_open_tasks(analyze_table):
    """The estimates are true means, but the tasks that overrun are the ones still open."""
    rng = np.random.default_rng(0)
    estimate = rng.lognormal(np.log(8), 1, 6000)
    actual = estimate * rng.lognormal(-0.32, 0.8, 6000)
    elapsed = rng.uniform(0, 90, 6000)
    status = np.where(actual < elapsed, "Done", "In Progress")
    analysis = analyze_table(
        {"estimate": estimate, "actual": np.minimum(actual, elapsed), "status": status}
    )
    document = serialize_analysis(analysis)["estimates"]["estimate"]
    assert document["total_ratio"]["high"] < 0.9
    assert document["total_ratio_with_open"]["value"] == pytest.approx(1, abs=0.06)
    assert "mean" in document["consistent_with"]
    headline = answer_total_ratio(analysis).headline
    assert "allowing for open tasks" in headline
    assert "could be chance" in headline
    assert answer_open_work(analysis).headline.startswith("Allow ")


def test_answer_total_ratio_ignores_censored_recent_ratio(analyze_table):
    """Tasks are dated by their start, so the latest are finished only if their effort is low."""
    rng = np.random.default_rng(0)
    actual = 20 * rng.lognormal(-0.32, 0.8, 3000)
    elapsed = np.linspace(50, 0.1, 3000)
    status = np.where(actual < elapsed, "Done", "In Progress")
    columns = {"estimate": 20, "actual": np.minimum(actual, elapsed), "status": status}
    analysis = analyze_table(columns | {"begun": make_daily_dates(3000)}, date="begun")
    assert "multiply their estimates by" in answer_total_ratio(analysis).headline
    assert "allows for those still open" in answer_multiplier(analysis).lines[0]
    assert "still open are not counted" in answer_trend(analysis).headline


def test_answer_multiplier_size_bins_have_unit(simulate_estimates, analyze_table):
    data = simulate_estimates(300)
    analysis = analyze_table(
        {"Estimate (hours)": data["estimate"], "Actual (hours)": data["actual"]}
    )
    (text,) = answer_multiplier(analysis).lines
    assert text.count(" hours") == 2


def test_answer_multiplier_reports_failed_backtest(simulate_estimates, analyze_table):
    data = scale_actuals(
        simulate_estimates(600, sigma=0.3), np.exp(8 * np.linspace(0, 1, 600) ** 8)
    )
    answer = answer_multiplier(analyze_table(data | {"date": make_daily_dates(600)}, date="date"))
    assert "with care" in answer.headline and "has been widened" in answer.lines[0]


@pytest.mark.parametrize(
    "log_bias", [np.zeros(150), np.linspace(0, 0.5, 150), np.arange(150) // 135]
)
def test_list_headline_answers_agree_with_trend_verdict(
    log_bias, simulate_estimates, analyze_table
):
    for seed in range(15):
        data = scale_actuals(simulate_estimates(150, sigma=0.5, seed=seed), np.exp(log_bias))
        data["date"] = make_daily_dates(150)
        table = pd.concat([pd.DataFrame(data), pd.DataFrame({"estimate": [20] * 10})])
        total_answer, *other_answers, trend_answer = list_headline_answers(
            analyze_table(table, date="date")
        )
        assert ("has changed" in total_answer.headline) == (
            "Work now takes" in trend_answer.headline
        )
        assert not any(
            "rise" in text or "shift" in text for answer in other_answers for text in answer.lines
        )


def test_answer_multiplier_uses_row_order_unless_sorted_by_actual(
    simulate_estimates, analyze_table
):
    table = pd.DataFrame(
        scale_actuals(simulate_estimates(600, sigma=0.3), np.repeat([1, 3], [420, 180]))
    )
    (text,) = answer_multiplier(analyze_table(table)).lines
    assert float(text.split()[0]) > 3 and "order of the rows" in text
    (text,) = answer_multiplier(analyze_table(table.sort_values("actual"))).lines
    assert "picked at random" in text


def test_multipliers_adjust_for_open_tasks(analyze_table):
    rng = np.random.default_rng(0)
    estimate = rng.lognormal(np.log(12), 1, 6000)
    actual = estimate * rng.lognormal(0, 0.8, 6000)
    elapsed = rng.uniform(0, 90, 6000)
    status = np.where(actual < elapsed, "Done", "In Progress")
    analysis = analyze_table(
        {"estimate": estimate, "actual": np.minimum(actual, elapsed), "status": status}
    )
    multipliers = (
        analysis.featured_evaluations[0].multipliers.table["multiplier"].xs(0.8, level="level")
    )
    # 0.8416 is the 80% quantile of the standard normal distribution, and 0.8 is sigma.
    assert multipliers.tolist() == pytest.approx([np.exp(0.8 * 0.8416)] * 4, rel=0.08)


def test_answer_total_ratio_recommends_recent_ratio_after_shift(simulate_estimates, analyze_table):
    data = scale_actuals(simulate_estimates(400, sigma=0), np.repeat([1, 2], 200)) | {
        "date": make_daily_dates(400)
    }
    headline = answer_total_ratio(analyze_table(data, date="date")).headline
    assert "latest 200 tasks took 2.00 times" in headline and "multiply" not in headline


@pytest.mark.parametrize(
    ("sigma", "expected_text"),
    [
        (np.linspace(1, 0.1, 900), "Yes. The typical miss has fallen"),
        (np.linspace(0.1, 1, 900), "No, it is getting worse"),
        (np.repeat([1, 0.3], 450), "Yes. The typical miss has fallen"),
        (np.full(900, 0.5), "No clear change"),
    ],
    ids=["better", "worse", "step", "same"],
)
def test_answer_trend_matches_simulated_error_trend(
    sigma, expected_text, simulate_estimates, analyze_table
):
    data = simulate_estimates(900, sigma=sigma) | {"date": make_daily_dates(900)}
    assert answer_trend(analyze_table(data, date="date")).headline.startswith(expected_text)


@pytest.mark.parametrize(
    ("final_ratio", "expected_bias", "expected_verdict"),
    [(3, "takes longer for its", "No, it is getting worse"), (1 / 3, "takes less for its", "Yes")],
)
def test_answer_trend_detects_drift_with_estimates_or_sizes(
    final_ratio, expected_bias, expected_verdict, simulate_estimates, analyze_table
):
    data = scale_actuals(simulate_estimates(900, sigma=0.3), np.geomspace(1, final_ratio, 900))
    data["date"] = make_daily_dates(900)
    assert expected_bias in answer_trend(analyze_table(data, date="date")).lines[0]
    data["size"] = data.pop("estimate")
    analysis = analyze_table(data, size="size", date="date")
    assert answer_trend(analysis).headline.startswith(expected_verdict)
