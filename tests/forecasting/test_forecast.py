"""The forecast's promises on single histories. test_forecast_record.py holds its coverage."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import mmre
from mmre.errors import InputError
from mmre.forecasting.model.backtest import Backtest
from mmre.forecasting.model.started import class_quantiles

DECILES = np.arange(1, 10) / 10


def history(rows=600, sigma=0.6, seed=0):
    random = np.random.default_rng(seed)
    estimate = random.choice([1.0, 2, 3, 4, 6, 8, 16], rows)
    return {"actual": estimate * random.lognormal(0.2, sigma, rows), "estimate": estimate}


@pytest.mark.parametrize("tasks", [1, 20, 200])
def test_a_long_steady_history_gives_the_true_distribution(tasks):
    upcoming = history(tasks, seed=1)["estimate"]
    truth = np.random.default_rng(2).lognormal(0.2, 0.6, (20_000, tasks)) @ upcoming
    found = mmre.forecast(**history(5000), upcoming=upcoming)
    levels = [0.1, 0.5, 0.8, 0.9]
    assert found.quantile(levels) == pytest.approx(np.quantile(truth, levels), rel=0.12)
    assert (found.tasks, found.estimated, found.history) == (tasks, upcoming.sum(), 5000)


@pytest.mark.parametrize("unit", [1 / 60, 3600, 1e-100, 1e100])
def test_the_unit_changes_nothing(unit):
    tasks = history() | {"upcoming": np.array([2.0, 3, 5, 40]), "booked": np.array([0, 4.0, 1, 0])}
    scaled = mmre.forecast(**{name: values * unit for name, values in tasks.items()})
    expected = mmre.forecast(**tasks).quantile(DECILES)
    assert scaled.quantile(DECILES) / unit == pytest.approx(expected, rel=1e-6)


def test_points_work_as_estimates_do():
    past = history()
    in_hours = mmre.forecast(**past, upcoming=[2, 8, 8])
    in_points = mmre.forecast(
        actual=past["actual"], estimate=past["estimate"] / 4, upcoming=[0.5, 2, 2]
    )
    assert in_points.quantile(DECILES) == pytest.approx(in_hours.quantile(DECILES), rel=1e-6)


def test_the_seed_alone_decides_the_draws_and_matters_little():
    upcoming = history(60, seed=1)["estimate"]
    first = mmre.forecast(**history(), upcoming=upcoming)
    assert np.array_equal(first.draws, mmre.forecast(**history(), upcoming=upcoming[::-1]).draws)
    other = mmre.forecast(**history(), upcoming=upcoming, seed=1)
    assert 0 < abs(other.quantile(0.8) / first.quantile(0.8) - 1) < 0.01


@pytest.mark.parametrize("written", [pd.Series, lambda days: days.strftime("%Y-%m-%d").tolist()])
def test_dates_put_the_rows_in_order(written):
    past = history(300)
    past["actual"][200:] *= 2
    order = np.random.default_rng(0).permutation(300)
    dates = written(pd.date_range("2024-01-01", periods=300)[order])
    shuffled = {name: values[order] for name, values in past.items()}
    expected = mmre.forecast(**past, upcoming=[4] * 20).quantile(0.8)
    assert mmre.forecast(**shuffled, upcoming=[4] * 20, dates=dates).quantile(0.8) == expected
    assert mmre.forecast(**shuffled, upcoming=[4] * 20).quantile(0.8) < 0.85 * expected


@pytest.mark.parametrize(
    "dates", [[7] * 300, [None] * 300, [np.nan] * 100 + [1] * 100 + [2] * 100, [pd.NaT] * 300]
)
def test_tied_and_missing_dates_leave_the_rows_in_their_order(dates):
    expected = mmre.forecast(**history(300), upcoming=[4] * 20).quantile(0.8)
    assert mmre.forecast(**history(300), upcoming=[4] * 20, dates=dates).quantile(0.8) == expected


def test_the_test_never_sees_the_future():
    past = history(400)
    before = mmre.forecast(**past, upcoming=[4] * 20).backtest.to_frame()
    past["actual"][-60:] *= 5
    after = mmre.forecast(**past, upcoming=[4] * 20).backtest.to_frame()
    assert after.loc[:340, "p80"].tolist() == pytest.approx(before.loc[:340, "p80"].tolist())
    assert after.loc[380, "p80"] > 2 * before.loc[380, "p80"]


def test_the_test_is_of_the_forecast_itself():
    past = history(500)
    last = mmre.forecast(**past, upcoming=[4] * 20).backtest.to_frame().loc[480]
    earlier = {name: values[:480] for name, values in past.items()}
    found = mmre.forecast(**earlier, upcoming=past["estimate"][480:])
    expected = found.quantile([0.1, 0.5, 0.8, 0.9])
    assert last[["p10", "p50", "p80", "p90"]].tolist() == pytest.approx(expected, rel=0.04)
    assert last["actual"] == pytest.approx(past["actual"][480:].sum())


def tried(actual):
    totals = np.tile(np.exp([-0.2, 0, 0.1, 0.2]), (len(actual), 1))
    return Backtest(5, np.arange(len(actual)), np.ones(len(actual)), np.exp(actual), totals, None)


def test_a_failed_test_widens_by_what_would_have_held():
    assert (tried([0] * 8 + [0.15] * 2).status, tried([0] * 10).widening) == ("passed", 1)
    assert tried([0] * 5).status == "untested"
    failed = tried([0] * 4 + [0.15] * 6)
    assert (failed.status, failed.held_p80, failed.held_band) == ("widened", 4, 10)
    assert failed.widening == pytest.approx(1.5, abs=0.01)
    assert tried([-3] * 10).widening == 2


def test_a_history_that_keeps_outrunning_its_forecasts_is_widened():
    past = history(300, sigma=0.2)
    past["actual"] *= np.exp(3 * np.linspace(0, 1, 300) ** 3)
    found = mmre.forecast(**past, upcoming=[4] * 30)
    assert found.backtest.status == "widened"
    assert found.backtest.widening > 1


def test_a_constant_ratio_gives_nearly_one_total():
    estimate = history(100)["estimate"]
    found = mmre.forecast(actual=1.5 * estimate, estimate=estimate, upcoming=[4] * 10)
    assert found.quantile([0.1, 0.5, 0.9]) == pytest.approx([60] * 3, rel=0.015)


def test_perfect_estimates_pass_and_their_sum_holds():
    estimate = history(100)["estimate"]
    found = mmre.forecast(actual=estimate, estimate=estimate, upcoming=[4] * 10)
    assert (found.backtest.status, found.chance_within(40)) == ("passed", 1)


def test_one_timer_left_running_does_not_decide_the_forecast():
    past = history(300)
    clean = mmre.forecast(**past, upcoming=past["estimate"][:60]).quantile(0.9)
    past["actual"][150] *= 1000
    assert mmre.forecast(**past, upcoming=past["estimate"][:60]).quantile(0.9) < 1.3 * clean


@pytest.mark.parametrize("slope", [0.3, -0.3])
def test_the_line_carries_on_beyond_the_sizes_seen(slope):
    estimate = history()["estimate"]
    found = mmre.forecast(actual=estimate ** (1 + slope), estimate=estimate, upcoming=[1600])
    assert found.quantile(0.5) == pytest.approx(1600 ** (1 + slope), rel=0.03)


def test_tasks_far_larger_than_any_before_are_less_certain():
    def width(size):
        low, high = mmre.forecast(**history(), upcoming=[size] * 30).quantile([0.1, 0.9])
        return np.log(high / low)

    assert width(1600) > 2 * width(16)


@pytest.mark.parametrize("booked", [2, 6, 10])
def test_a_started_task_ends_as_those_that_got_as_far(booked):
    law = stats.lognorm(0.6, scale=4 * np.exp(0.2))
    truth = law.isf(law.sf(booked) * np.array([0.5, 0.2]))
    found = mmre.forecast(**history(5000), upcoming=[4], booked=[booked])
    assert found.quantile([0.5, 0.8]) == pytest.approx(truth, rel=0.12)
    assert found.quantile(0) > booked


@pytest.mark.parametrize("sigma", [0, 0.6])
def test_a_task_that_has_outrun_all_others_is_not_finished(sigma):
    found = mmre.forecast(**history(sigma=sigma), upcoming=[4], booked=[400])
    assert found.quantile(0) > 400
    assert 420 < found.quantile(0.5) < 800


def test_unfinished_tasks_enter_as_in_scipys_kaplan_meier():
    finished, at_least = np.sort(np.random.default_rng(0).lognormal(size=(2, 40)))
    at_least = at_least[at_least < finished[-1]]
    curve = stats.ecdf(stats.CensoredData(finished, right=at_least)).cdf
    quantiles = class_quantiles(finished, at_least, 1, 10_000)
    shares = np.searchsorted(quantiles, finished, side="right") / 10_000
    assert shares == pytest.approx(curve.evaluate(finished), abs=1e-4)


@pytest.mark.parametrize("hair", [-1e-15, 0, 1e-15])
def test_a_task_level_with_the_longest_has_outrun_it(hair):
    quantiles = class_quantiles(np.array([1.0, 2, 3]), np.array([3 + hair]), 1, 4)
    assert quantiles == pytest.approx([1, 2, 3, 4.5])


def test_quantiles_and_chances_agree():
    found = mmre.forecast(**history(), upcoming=[4] * 20)
    assert found.chance_within(found.quantile(DECILES)) == pytest.approx(DECILES, abs=1e-3)
    assert isinstance(found.quantile(0.8), float)
    for wrong in (80, -0.1, np.nan, "0.8"):
        with pytest.raises(InputError, match="p must be from 0 to 1"):
            found.quantile(wrong)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (history(9), "at least 10 finished tasks, but actual has 9"),
        ({"upcoming": []}, "upcoming must have at least 1"),
        ({"upcoming": [1, 0]}, "upcoming must be above zero"),
        ({"upcoming": [1, None]}, "upcoming must have no missing"),
        ({"booked": [1]}, "same length"),
        ({"booked": [1, -1]}, "booked must not be below zero"),
        ({"dates": [1, 2]}, "same length"),
        ({"dates": ["1/2/2024"] * 600}, "dates must be"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, message):
    with pytest.raises(InputError, match=message):
        mmre.forecast(**history() | {"upcoming": [1, 2]} | change)


@given(
    rows=st.integers(10, 150),
    sigma=st.sampled_from([0, 1e-7, 0.5, 6]),
    spent=st.lists(st.sampled_from([0, 1e-6, 1, 1.5, 1e4]), min_size=1, max_size=30),
)
def test_any_history_gives_finite_totals_above_the_booked_time(rows, sigma, spent):
    upcoming = history(len(spent), seed=1)["estimate"]
    found = mmre.forecast(**history(rows, sigma), upcoming=upcoming, booked=upcoming * spent)
    assert np.isfinite(found.draws).all()
    assert found.quantile(0.1) > found.booked
    assert (np.diff(found.draws) >= 0).all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"upcoming": [2, 51_264_988]}, "position 1"),
        ({"upcoming": [2], "groups": ["a", "b"] * 10}, "both groups and upcoming_groups"),
        ({"upcoming": [2], "groups": ["a"] * 20, "upcoming_groups": ["a", "b"]}, "upcoming_groups"),
    ],
)
def test_a_wild_task_or_teams_that_do_not_fit_are_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        mmre.forecast(actual=[2, 3] * 10, estimate=[2] * 20, **arguments)
