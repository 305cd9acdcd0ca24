"""Every command gives a team the same total, and it counts all the work and no typo."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from mmre.cli import app

HOURS = "Estimate (hours)"
MEAN = np.exp(0.3**2 / 2)


def finished(rows=120, ratio=1.5, seed=0):
    rng = np.random.default_rng(seed)
    estimate = rng.choice([2.0, 4, 8], rows)
    actual = (estimate * ratio * rng.lognormal(0, 0.3, rows)).round(2)
    return pd.DataFrame({"Status": "Done", HOURS: estimate, "Actual (hours)": actual})


def unfinished(estimates, booked=np.nan):
    return pd.DataFrame({"Status": "To Do", HOURS: estimates, "Actual (hours)": booked})


def mixed(*parts):
    return pd.concat(parts).sample(frac=1, random_state=0)


@pytest.fixture
def saved(tmp_path):
    def save(*parts, name="tasks.csv", first=1):
        table = pd.concat(parts, ignore_index=True)
        table.insert(0, "Key", [f"T-{row + first}" for row in table.index])
        table.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


def printed(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result.stdout


def said(*arguments):
    return " ".join(printed(*arguments).split())


def forecast(*arguments, command="forecast"):
    return json.loads(printed(command, *arguments, "--json"))["forecast"]


@pytest.mark.parametrize("teams", ["ABC", "ABCDE"])
def test_the_whole_goes_by_the_team_that_will_do_it(saved, teams):
    past = [
        finished(60, 3 if team == "A" else 1, seed).assign(Team=team)
        for seed, team in enumerate(teams)
    ]
    path = saved(mixed(*past), unfinished([4.0] * 20).assign(Team="a"))
    found = forecast(path)
    assert found["p50"] == pytest.approx(80 * 3 * MEAN, rel=0.1)
    (team,) = forecast(path, "--by", "Team")["by"]["Team"].values()
    assert team["p80"] == pytest.approx(found["p80"], rel=0.01)


def test_work_that_has_no_team_yet_goes_by_everyone(saved):
    past = mixed(finished(ratio=1).assign(Team="A"), finished(ratio=3, seed=1).assign(Team="B"))
    found = forecast(saved(past, unfinished([4.0] * 40)))
    assert found["p50"] == pytest.approx(160 * 2 * MEAN, rel=0.1)


def test_a_breakdown_by_sprint_does_not_hide_a_rise(saved):
    past = finished(300)
    past["Actual (hours)"] *= np.exp(np.linspace(0, 1, 300))
    path = saved(past.assign(Sprint=past.index // 20), unfinished([4.0] * 20).assign(Sprint=99))
    assert forecast(path, "--by", "Sprint")["p50"] == pytest.approx(forecast(path)["p50"], rel=0.1)


@pytest.mark.parametrize("booked", [np.nan, 2])
def test_a_task_far_beyond_all_history_is_named_and_left_out(saved, booked):
    usual = unfinished([4.0] * 10)
    without = json.loads(printed("score", saved(finished(), usual), "--json"))
    path = saved(finished(), usual, unfinished([51_264_988], booked))
    found = json.loads(printed("score", path, "--json"))
    assert found["forecast"]["p80"] == without["forecast"]["p80"]
    assert found["forecast"]["far_beyond"]["labels"] == ["T-131"]
    assert found["estimates"] == without["estimates"]
    assert "leaves out T-131, as far beyond all history, with an estimate of 51,264,988" in said(
        "score", path
    )


def test_an_answer_that_rests_on_one_actual_names_it(saved):
    past = finished(40)
    others = past.drop(7)
    ratio = others["Actual (hours)"].sum() / others[HOURS].sum()
    assert "one row" not in said("score", saved(past, unfinished([4.0] * 10)))
    past.loc[7, "Actual (hours)"] *= 100
    path = saved(past, unfinished([4.0] * 10))
    assert f"without T-8, it is {ratio:.2f}." in said("score", path)
    assert forecast(path)["rests_on"]["row"] == "T-8"


def test_a_total_that_rests_on_a_timer_left_running_names_it(saved):
    parts = finished(), unfinished([4.0] * 10)
    without = forecast(saved(*parts))["p80"]
    path = saved(*parts, unfinished([4.0], 150))
    assert forecast(path)["rests_on"] == {
        "row": "T-131",
        "p80_without": pytest.approx(without, 0.01),
    }
    assert "without T-131, it is 1.5" in said("score", path)
    path = saved(*parts, unfinished([4.0], 900))
    assert forecast(path)["p80"] == without
    assert "with 900 hours booked" in said("score", path)


@pytest.mark.parametrize("options", [[], ["--size", "Story Points"]])
def test_each_task_goes_by_the_best_that_it_has_in_every_command(saved, options):
    table = pd.concat([finished(200), unfinished([4.0] * 50)], ignore_index=True)
    table["Story Points"] = table[HOURS] / 2
    table.loc[table.index % 5 < 2, HOURS] = np.nan
    path = saved(table)
    found = forecast(path, *options)
    assert found == forecast(path, *options, command="score")
    assert found["columns"] == {HOURS: 30, "Story Points": 20}
    assert found["without_estimate"] == 0
    assert found["p50"] == pytest.approx(200 * 1.5 * MEAN, rel=0.06)


def test_tasks_with_no_estimate_are_judged_by_their_like(saved):
    bare = finished(60, ratio=10, seed=1)
    path = saved(mixed(finished(), bare.assign(**{HOURS: np.nan})), unfinished([4.0, np.nan] * 20))
    expected = 80 * 1.5 * MEAN + 20 * bare["Actual (hours)"].mean()
    assert forecast(path)["with_unestimated"]["p50"] == pytest.approx(expected, rel=0.1)
    assert "the 60 finished tasks that had none" in said("forecast", path)


def test_an_epic_with_no_estimate_adds_nothing_to_its_stories(saved):
    stories = unfinished([4.0] * 5).assign(Parent="T-121")
    found = forecast(saved(finished(), unfinished([np.nan]), stories))
    assert (found["tasks"], found["without_estimate"]) == (5, 0)


def test_the_sub_tasks_of_a_story_in_points_add_only_their_time(saved):
    past = finished().assign(Points=lambda table: table[HOURS] / 2)
    parts = unfinished([np.nan] * 2, 1).assign(Parent="T-121")
    found = forecast(saved(past, unfinished([np.nan]).assign(Points=2), parts))
    assert (found["tasks"], found["without_estimate"], found["booked"]) == (1, 0, 2)


def test_an_overrun_is_judged_for_the_teams_at_hand(saved):
    ratios = {"A": 0.8, "B": 0.9, "C": 1.0, "D": 1.2, "E": 2.4, None: 1.2}
    past = [finished(60, ratios[team], seed).assign(Team=team) for seed, team in enumerate(ratios)]
    text = said("score", saved(mixed(*past)), "--all")
    assert "than estimated. To budget" in text
    assert "these 5 groups (Team). For others like them, it is 0." in text


def test_score_takes_a_budget_and_a_list_of_open_tasks(saved):
    other = saved(unfinished([4.0] * 200), name="next.csv", first=900)
    options = [saved(finished()), "--open", other, "--budget", "1,200"]
    found = forecast(*options, command="score")
    assert found == forecast(*options)
    assert (found["tasks"], found["budget"]) == (200, 1200)
    assert "The budget is 1,200 hours" in said("score", *options)


@pytest.mark.parametrize(("option", "done"), [("--where", 0), ("--open-where", 3)])
def test_one_export_forecasts_one_release_from_the_whole_history(saved, option, done):
    past = finished().assign(Release=["Q4"] * (120 - done) + ["Q1"] * done)
    path = saved(past, unfinished([4.0] * 10).assign(Release=["Q1", "Q2"] * 5))
    found = forecast(path, option, "Release=Q1")
    assert (found["history"], found["tasks"]) == (120, 5)


def test_a_history_cut_short_by_where_names_the_way_out(saved):
    past = finished().assign(Release=["Q4"] * 119 + ["Q1"])
    path = saved(past, unfinished([4.0]).assign(Release="Q1"))
    assert "--open-where" in said("forecast", path, "--where", "Release=Q1")


@pytest.mark.parametrize("rows", [1, 2])
def test_a_forecast_declines_a_history_too_short_to_score(saved, rows):
    assert f"this history has {rows}." in said("forecast", saved(finished(rows), unfinished([4.0])))


def test_score_fits_a_screen_and_has_mmre():
    text = printed("score", "example")
    assert len(text.splitlines()) <= 40
    assert "MMRE is 0." in text


def test_a_team_in_points_first_learns_what_each_value_takes(saved):
    past = finished().rename(columns={HOURS: "Story Points"})
    mean = past.groupby("Story Points")["Actual (hours)"].mean()[8]
    text = said("score", saved(past))
    assert f"{mean:.1f} hours for 8" in text
    assert "multiply" not in text


def test_projects_are_not_asked_about_open_work_or_time(saved):
    past = finished().drop(columns="Status").rename(columns={HOURS: "Function points"})
    past["Function points"] *= np.linspace(40, 50, 120)
    text = said("score", saved(past), "--all")
    assert "open work" not in text
    assert "getting better" not in text
    assert "order of the rows" not in text


def two_teams():
    past = mixed(finished(ratio=1).assign(Team="A"), finished(ratio=3, seed=1).assign(Team="B"))
    return pd.concat([past, unfinished([4.0] * 20).assign(Team="B")], ignore_index=True)


def test_a_team_that_has_only_points_keeps_its_own_record(saved):
    table = two_teams().assign(Points=lambda table: table[HOURS] / 2)
    table.loc[table["Team"] == "B", HOURS] = np.nan
    found = forecast(saved(table))
    assert found["p50"] == pytest.approx(240 * MEAN, rel=0.1)
    assert found["by"]["Team"]["B"]["history"] == 120


def test_another_breakdown_does_not_displace_the_teams(saved):
    path = saved(two_teams().assign(Release="R1"))
    assert forecast(path, "--by", "Release")["p80"] == pytest.approx(forecast(path)["p80"], 0.01)


def test_a_list_that_names_no_team_says_so(saved):
    other = saved(unfinished([4.0] * 5), name="next.csv", first=900)
    assert "No open task names its Team" in said("score", saved(two_teams()), "--open", other)


def test_an_epic_adds_nothing_to_children_that_have_no_estimate_either(saved):
    stories = unfinished([np.nan] * 2).assign(Parent="T-121")
    assert forecast(saved(finished(), unfinished([np.nan]), stories))["without_estimate"] == 2


def test_one_late_typo_is_no_change_over_time(saved):
    past = finished().assign(Closed=pd.date_range("2024-01-01", periods=120))
    past.loc[117, "Actual (hours)"] = 4000
    text = said("score", saved(past))
    assert "No clear change" in text
    assert "without T-118" in text


@pytest.mark.parametrize("booked", [5, 40])
def test_a_task_that_has_outlasted_the_history_puts_the_total_in_doubt(saved, booked):
    text = said("forecast", saved(finished(), unfinished([8.0] * 5, booked)))
    assert ("could be far too low" in text) == (booked == 40)
