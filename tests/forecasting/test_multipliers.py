import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

import mmre


def test_a_multiplier_is_the_forecast_of_one_task():
    actual = np.random.default_rng(0).lognormal(np.linspace(1, 2, 200), 0.5)
    data = {"actual": actual, "estimate": np.full(200, 4), "dates": np.arange(200)}
    table = mmre.safe_multipliers(**data).table.loc["all"]
    one_task = mmre.forecast(**data, upcoming=[4])
    assert list(table["multiplier"]) == pytest.approx(one_task.quantile(table.index) / 4, rel=0.01)
    assert table.loc[0.8, "coverage"] == one_task.backtest.held_p80 / one_task.backtest.batches


def test_multipliers_follow_the_band(simulate_estimates):
    data = simulate_estimates(900)
    data["actual"] *= (data["estimate"] / 20) ** 0.4
    eighty = mmre.safe_multipliers(**data).table["multiplier"].xs(0.8, level="level")
    ratios = pd.Series(data["actual"] / data["estimate"])
    bands = pd.qcut(data["estimate"], 3, ["small", "medium", "large"]).astype(str)
    covered = (ratios <= eighty[bands].to_numpy()).groupby(bands).mean()
    assert covered.between(0.76, 0.84).all()
    assert np.mean(ratios <= eighty["all"]) == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("name", ["sip", "cesaw"])
def test_the_eighty_percent_multiplier_covers_later_real_tasks(name, public_paths):
    data = mmre.load(name, frame=False)
    order = np.arange(len(data.actual)) if data.dates is None else data.dates.argsort(kind="stable")
    actual = data.actual.to_numpy()[order]
    estimate = data.estimates.iloc[:, 0].to_numpy()[order]
    covered = []
    for end in np.linspace(200, len(actual) - 50, 60).astype(int):
        past = {"actual": actual[end - 200 : end], "estimate": estimate[end - 200 : end]}
        found = mmre.safe_multipliers(**past, dates=np.arange(200))
        limits = found.table.loc[("all", 0.8), "multiplier"] * estimate[end : end + 50]
        covered.append(actual[end : end + 50] <= limits)
    assert 0.77 <= np.mean(covered) <= 0.85


def test_too_few_rows_give_no_multiplier():
    table = mmre.safe_multipliers(actual=range(1, 10), estimate=[1] * 9).table
    assert table["multiplier"].isna().all() and set(table["status"]) == {"untested"}


def test_dates_as_text_must_sort_as_dates():
    with pytest.raises(ValueError, match=r"dates must be.*'01/03/2024'"):
        mmre.safe_multipliers(actual=[1, 2], estimate=[1, 1], dates=["01/03/2024", "02/01/2024"])


def covered_next(level, rows):
    """How much of the work just after each of some histories its 80% multiplier covers."""
    time = np.linspace(0, 1, rows)
    shares = []
    for seed in range(40):
        actual = np.random.default_rng(seed).lognormal(level(time), 0.5)
        found = mmre.safe_multipliers(actual=actual, estimate=np.ones(rows), dates=time)
        multiplier = found.table.loc[("all", 0.8), "multiplier"]
        shares.append(ndtr((np.log(multiplier) - level(1.0)) / 0.5))
    return np.mean(shares)


@pytest.mark.parametrize(
    "level",
    [lambda time: 0 * time, lambda time: 0.5 * time, lambda time: 0.5 * (time > 0.6)],
    ids=["steady", "rising", "jump"],
)
def test_the_multiplier_is_always_given_and_covers_the_next_task(level):
    assert 0.75 <= covered_next(level, 150) <= 0.86


def test_rising_is_the_verdict_of_the_test_of_change():
    days = np.random.default_rng(0).permutation(100)
    for factor, rising in ((2.0, True), (0.5, False)):
        found = mmre.safe_multipliers(actual=factor ** (days >= 70), estimate=[1] * 100, dates=days)
        assert (found.by_date, found.rising) == (True, rising)


def test_repeats_change_no_multiplier(simulate_estimates):
    data = simulate_estimates(40) | {"dates": np.arange(40)}
    tiled = {name: np.tile(column, 5) for name, column in data.items()}
    repeated = mmre.safe_multipliers(**tiled, groups=tiled["dates"])
    pd.testing.assert_frame_equal(repeated.table, mmre.safe_multipliers(**data).table)


def test_without_dates_nothing_is_tested_and_order_does_not_matter(simulate_estimates):
    data = simulate_estimates(200)
    table = mmre.safe_multipliers(**data).table
    reversed_rows = {name: values[::-1] for name, values in data.items()}
    assert set(table["status"]) == {"untested"}
    pd.testing.assert_frame_equal(table, mmre.safe_multipliers(**reversed_rows).table)


def test_rows_with_no_date_count_as_the_oldest():
    dates = pd.Series(pd.date_range("1960-01-01", periods=100)).mask(np.arange(100) >= 90)
    found = mmre.safe_multipliers(actual=[1] * 90 + [5] * 10, estimate=[1] * 100, dates=dates)
    assert found.table.loc[("all", 0.5), "multiplier"] < 1.1
