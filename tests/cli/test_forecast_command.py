"""`mmre forecast`, from a file to its text and JSON."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import mmre
from mmre.cli import app


def finished(rows=120, ratio=1.5, seed=0):
    rng = np.random.default_rng(seed)
    estimate = rng.choice([2.0, 4, 8], rows)
    actual = (estimate * ratio * rng.lognormal(0, 0.3, rows)).round(2)
    return pd.DataFrame({"Status": "Done", "Estimate (hours)": estimate, "Actual (hours)": actual})


def unfinished(estimates, booked=np.nan):
    return pd.DataFrame(
        {"Status": "To Do", "Estimate (hours)": estimates, "Actual (hours)": booked}
    )


@pytest.fixture
def saved(tmp_path):
    def save(*parts, name="tasks.csv", backwards=False, first=1):
        table = pd.concat(parts, ignore_index=True)
        table.insert(0, "Key", [f"T-{row + first}" for row in table.index])
        table.insert(1, "Summary", [f"Secret {row + 1} plan" for row in table.index])
        table[:: -1 if backwards else 1].to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


def run(*arguments):
    return CliRunner().invoke(app, ["forecast", *map(str, arguments)])


def said(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.output
    return " ".join(result.stdout.split())


def numbers(*arguments):
    return json.loads(said(*arguments, "--json"))["forecast"]


def test_one_export_gives_what_the_function_gives(saved):
    past = finished()
    found = numbers(saved(past, unfinished([4, 8, 8], [np.nan, 3, 20])), "--budget", 50)
    expected = mmre.forecast(
        actual=past["Actual (hours)"],
        estimate=past["Estimate (hours)"],
        upcoming=[4, 8, 8],
        booked=[0, 3, 20],
    )
    assert (found["tasks"], found["estimated"], found["booked"]) == (3, 20, 23)
    assert [found[key] for key in ("p50", "p80", "p90")] == pytest.approx(
        expected.quantile([0.5, 0.8, 0.9])
    )
    assert found["remaining"]["p80"] == pytest.approx(found["p80"] - 23)
    assert found["within_estimated"] == 0
    assert found["within_budget"] == pytest.approx(expected.chance_within(50))
    assert found["backtest"]["batches"] == 30


def test_tasks_with_no_estimate_are_named_and_get_a_total_of_their_own(saved):
    path = saved(finished(), unfinished([4, np.nan, 0], [np.nan, 7, np.nan]))
    found = numbers(path)
    assert (found["tasks"], found["without_estimate"], found["booked"]) == (1, 2, 0)
    assert found["left_out"]["labels"] == ["T-122", "T-123"]
    text = said(path)
    assert "Commit to that, as it includes 2 with no estimate" in text
    assert "No estimate: T-122 and T-123. Each is judged by all 120 finished tasks" in text
    assert found["with_unestimated"]["p10"] > found["p10"] + 7
    assert "Secret" not in text + said(path) + said(path, "--json")
    assert "T-122 “Secret 122 plan”" in said(path, "--label", "Summary")


def test_story_points_give_hours_and_no_chance_for_their_sum(saved):
    parts = [finished(ratio=5), unfinished([4.0] * 10)]
    path = saved(*(part.rename(columns={"Estimate (hours)": "Story Points"}) for part in parts))
    found = numbers(path)
    assert found["p50"] == pytest.approx(40 * 5 * np.exp(0.3**2 / 2), rel=0.08)
    assert (found["from_size"], found["estimated"], found["within_estimated"]) == (True, 40, None)
    assert "add up to 40 in Story Points" in said(path)


def test_each_team_is_judged_by_its_own_tasks(saved):
    teams = [finished(ratio=1).assign(Team="Quick"), finished(ratio=3, seed=1).assign(Team="Slow")]
    past = pd.concat(teams).sort_index(kind="stable")
    upcoming = [unfinished([4.0] * 10).assign(Team=team) for team in ("Quick", "Slow", "New")]
    path = saved(past, *upcoming)
    by = numbers(path, "--by", "Team")["by"]["Team"]
    assert [by[team]["p50"] for team in ("Quick", "Slow")] == pytest.approx([42, 125], rel=0.1)
    assert [team for team in by if by[team]["borrowed"]] == ["New"]
    assert "do not add up" in said(path, "--by", "Team")


def test_a_file_listed_newest_first_gives_the_same_forecast(saved):
    parts = finished(ratio=1), finished(60, ratio=2, seed=1), unfinished([4.0] * 10)
    forwards = numbers(saved(*parts))
    backwards = numbers(saved(*parts, backwards=True))
    assert backwards["p80"] == forwards["p80"] > 80
    assert (forwards["order"], backwards["order"]) == ("rows", "keys")


def test_dates_order_the_history(saved):
    past = pd.concat([finished(ratio=1), finished(60, ratio=2, seed=1)], ignore_index=True)
    past["Closed"] = pd.date_range("2024-01-01", periods=len(past))
    in_order = numbers(saved(past, unfinished([4.0] * 10)))
    mixed = past.sample(frac=1, random_state=0)
    assert numbers(saved(mixed, unfinished([4.0] * 10))) == in_order


def test_open_tasks_can_come_from_a_file_of_their_own(saved):
    upcoming = unfinished([4.0, 8, 2])
    together = numbers(saved(finished(), upcoming))
    other = saved(upcoming, name="next.csv", first=900)
    assert numbers(saved(finished()), "--open", other) == together
    assert numbers(saved(finished(), unfinished([99.0])), "--open", other) == together


def test_too_short_a_history_is_declined_with_the_reason(saved):
    path = saved(finished(9), unfinished([4.0]))
    found = numbers(path, "--budget", 10)
    assert [found[key] for key in ("p50", "p80", "p90", "within_budget")] == [None] * 4
    assert "at least 10 finished tasks" in found["declined"]
    assert found["declined"] in said(path)


def test_a_short_history_says_that_it_is_untested(saved):
    assert "too short to test" in said(saved(finished(12), unfinished([4.0])))


def test_a_failed_test_is_told(saved):
    past = finished(300)
    past["Actual (hours)"] *= np.exp(3 * np.linspace(0, 1, 300) ** 3)
    assert "so this forecast is widened" in said(saved(past, unfinished([4.0] * 30)))


def test_a_simulated_source_says_so_first():
    assert said("example").startswith("Simulated data")
    assert json.loads(said("example", "--json"))["simulated"] is True


@pytest.mark.parametrize(
    "budget", ["400", "400h", "400.0 Hours", "400 hrs", "50d", "10 weeks", "9w 5d"]
)
def test_a_budget_may_name_the_unit(budget):
    assert numbers("example", "--budget", budget)["budget"] == 400


@pytest.mark.parametrize("budget", ["0", "-5", "nan", "1,20,0", "50 points", "5 apples"])
def test_an_unclear_budget_is_refused(budget):
    result = run("example", f"--budget={budget}")
    assert result.exit_code == 2
    assert "--budget must be a number above zero" in result.stderr


def test_no_open_tasks_is_an_error_that_names_the_way_out(saved):
    result = run(saved(finished()))
    assert result.exit_code == 2
    assert "no open tasks" in result.stderr
    assert "--open FILE" in result.stderr


def test_the_column_that_the_open_tasks_have_is_used(saved):
    past = finished().assign(Points=lambda table: table["Estimate (hours)"] / 2)
    path = saved(past, unfinished([np.nan] * 10).assign(Points=2))
    found = numbers(path, "--estimate", "Estimate (hours)", "--size", "Points")
    assert (found["column"], found["tasks"]) == ("Points", 10)
    assert found["p50"] == pytest.approx(63, rel=0.1)
    assert numbers(path)["p50"] == found["p50"]


def test_tasks_with_no_team_get_a_total_too(saved):
    path = saved(finished().assign(Team="A"), unfinished([4.0, 8]).assign(Team=["A", None]))
    by = numbers(path, "--by", "Team")["by"]["Team"]
    assert sorted(total["estimated"] for total in by.values()) == [4, 8]


def test_a_budget_in_days_follows_the_length_of_a_day(saved):
    path = saved(finished(), unfinished([4.0]))
    assert numbers(path, "--budget", "2d", "--hours-per-day", 6)["budget"] == 12


def test_a_budget_below_the_booked_time_has_no_chance(saved):
    path = saved(finished(), unfinished([4.0, 8], [30, np.nan]))
    assert numbers(path, "--budget", 25)["within_budget"] == 0
    assert "The budget is 25 hours, and the time booked has used" in said(path, "--budget", 25)


def test_keys_of_several_projects_show_that_a_file_runs_newest_first(tmp_path):
    parts = finished(ratio=1), finished(60, ratio=2, seed=1), unfinished([4.0] * 10)
    table = pd.concat(parts, ignore_index=True)
    table["Key"] = [f"WEB-{row + 900}" if row % 3 else f"APP-{row}" for row in table.index]
    table.to_csv(tmp_path / "old.csv", index=False)
    table[::-1].to_csv(tmp_path / "new.csv", index=False)
    assert numbers(tmp_path / "new.csv")["p80"] == numbers(tmp_path / "old.csv")["p80"] > 80


@pytest.mark.parametrize("ascending", [True, False])
@pytest.mark.parametrize("key", ["a", "e", "a / e", "a - e"])
def test_rows_sorted_by_their_amounts_are_not_taken_for_a_trend(saved, key, ascending):
    past = finished()
    amounts = pd.eval(key, local_dict={"a": past["Actual (hours)"], "e": past["Estimate (hours)"]})
    in_order = past.loc[amounts.sort_values(ascending=ascending).index]
    found = numbers(saved(in_order, unfinished([4.0] * 10)))
    assert found["order"] == "unknown"
    assert found["p50"] == pytest.approx(63, rel=0.08)


@pytest.mark.parametrize(
    ("later", "told", "low", "high"),
    [(3, "% higher", 1.3, 2), (0.75, "% lower", 0.5, 0.8), (1.5, "8 in 10", 0.95, 1.05)],
)
def test_a_change_of_level_is_followed_and_told(saved, later, told, low, high):
    path = saved(finished(), finished(40, ratio=later, seed=1), unfinished([4.0] * 10))
    assert low < numbers(path)["shift"] < high
    assert told in said(path)
    assert ("The latest tasks" in said(path)) == (later != 1.5)


def test_a_short_history_says_that_it_could_hide_a_drift(saved):
    assert "too few to rule out a drift" in said(saved(finished(40), unfinished([4.0])))


def test_the_team_that_is_listed_last_is_not_taken_for_the_latest_level(saved):
    ratios = {"A": 1, "B": 1, "C": 1, "D": 1, "E": 3}
    teams = [
        finished(40, ratio, seed).assign(Team=team)
        for seed, (team, ratio) in enumerate(ratios.items())
    ]
    found = numbers(saved(*teams, unfinished([4.0] * 20).assign(Team=list(ratios) * 4)))
    assert found["order"] == "unknown"
    assert found["p50"] == pytest.approx(80 * 1.4 * np.exp(0.3**2 / 2), rel=0.1)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["400.250", "--decimal", "."], 400.25),
        (["400.250", "--decimal", ","], 400_250),
        (["400,250", "--decimal", ","], 400.25),
        (["1,200"], 1200),
        (["0.250"], 0.25),
        (["400.2500"], 400.25),
        (["2d", "--hours-per-day", "7,5"], 15),
    ],
)
def test_budget_follows_decimal_option(options, expected, saved):
    path = saved(finished(), unfinished([4, 8]))
    assert numbers(path, "--budget", *options)["budget"] == expected


def test_ambiguous_budget_is_refused_with_both_readings():
    result = run("example", "--budget", "400.250")
    assert result.exit_code == 2
    assert "400.25." in result.stderr and "400250" in result.stderr


@pytest.mark.parametrize(("decimal", "expected_count"), [(".", 3), (",", 5)])
def test_where_comparison_follows_decimal_option(decimal, expected_count):
    table = pd.DataFrame({"Estimate": [1, 1, 1, 20, 300, 4000], "Actual": [2, 1, 3, 25, 280, 4100]})
    projects = mmre.load(table, where="Estimate<1.200", decimal=decimal)
    assert len(projects.actual) == expected_count


def test_excluded_task_leaves_budget_probability_unknown(saved):
    path = saved(finished(), unfinished([4, 8, 300]))
    forecast = numbers(path, "--budget", 300)
    assert (forecast["excluded"], forecast["within_budget"]) == (1, None)
    output_text = said(path, "--budget", 300)
    assert "2 of the 3 open tasks" in output_text
    assert "For 2 of the tasks alone" in output_text
    assert "over 99%" not in output_text


@pytest.mark.parametrize("name", ["score", "forecast", "report"])
def test_rows_option_refuses_to_overwrite_another_file(name, saved):
    january = saved(finished(), unfinished([4]), name="january.csv")
    february = saved(finished(seed=1), name="february.csv")
    content = february.read_bytes()
    result = CliRunner().invoke(app, [name, "--rows", str(february), str(january)])
    assert result.exit_code == 2 and "february.csv" in result.stderr
    assert february.read_bytes() == content


def test_rows_option_replaces_its_own_file(saved, tmp_path):
    for row_count in (20, 30):
        said(saved(finished(row_count), unfinished([4])), "--rows", tmp_path / "rows.csv")
        assert len(pd.read_csv(tmp_path / "rows.csv")) == row_count + 1
