"""The forecast's coverage and loss, by the procedure of the benchmark that the manual quotes."""

import runpy
from types import SimpleNamespace

import numpy as np
import pytest

from mmre.paths import PROJECT_ROOT

record = SimpleNamespace(
    **runpy.run_path(PROJECT_ROOT / "tests" / "benchmarks" / "forecast_record.py")
)


def test_the_loss_and_the_shares_match_hand_arithmetic():
    deciles = np.array([np.arange(1.0, 10)] * 2)
    found = record.judged(deciles, totals=np.array([8.5, 0]), estimated=np.array([1, 2]))
    assert (found.p80, found.band) == (0.5, 0.5)
    assert found.loss == pytest.approx((10.25 / 9 + 16.5 / 9 / 2) / 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "tasks", "every", "lead"),
    [("cesaw", 20, 6, 1), ("cesaw", 60, 1, 1.25), ("sip", 20, 1, 1), ("sip", 60, 1, 1)],
)
def test_the_targets_hold_on_public_data(public_paths, name, tasks, every, lead):
    ours, ebs = record.records(record.walk(getattr(record, name)(), tasks)[::every])
    assert 0.75 <= ours.p80 <= 0.85
    assert 0.75 <= ours.band <= 0.85
    assert ebs.loss / ours.loss > lead


@pytest.mark.slow
@pytest.mark.parametrize(("name", "every"), [("cesaw", 100), ("sip", 20)])
def test_one_tasks_total_holds_on_public_data(public_paths, name, every):
    ours, _ = record.records(record.walk(getattr(record, name)(), 1)[::every])
    assert 0.77 <= ours.p80 <= 0.85


# With 150 runs, a share of 80% is good to about 3 points. Where tasks are independent and alike,
# EBS is the true model, so the lead is the price of not knowing that.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("world", "before", "tasks", "lead"),
    [
        ("independent", 10, 20, 0.85),
        ("independent", 200, 20, 0.85),
        ("heavy tails", 200, 20, 0.85),
        ("ties", 200, 1, 0.85),
        ("size bias", 200, 60, 1.5),
        ("shared error", 1000, 60, 0.9),
        ("drift", 200, 60, 2),
        ("step", 200, 60, 1.5),
        ("drift", 1000, 20, 1.5),
        ("step", 1000, 20, 1.5),
    ],
)
def test_the_forecast_keeps_its_word_in_simulated_worlds(world, before, tasks, lead):
    ours, ebs = record.records(record.trials(world, before, tasks, runs=150))
    assert 0.7 <= ours.p80 <= 0.9
    assert 0.7 <= ours.band <= 0.9
    assert ebs.loss / ours.loss > lead


@pytest.mark.slow
def test_long_tasks_that_are_still_open_do_not_flatter_the_forecast():
    found = record.under_way(begun=200, fresh=30, runs=150)
    assert 0.7 <= found.p80 <= 0.9
    assert 0.7 <= found.band <= 0.9
    assert record.under_way(begun=200, fresh=30, runs=50, with_booked=False).p80 < 0.4


@pytest.mark.slow
@pytest.mark.parametrize("world", ["mostly by the slowest", "all by the quickest"])
def test_the_total_holds_for_any_mix_of_teams(world):
    told, untold = record.by_teams(*record.TEAM_WORLDS[world], runs=150)
    assert 0.72 <= told.p80 <= 0.88
    assert untold.loss > 2 * told.loss


@pytest.mark.slow
def test_little_is_lost_where_teams_are_alike():
    told, untold = record.by_teams(
        *record.TEAM_WORLDS["all by one of five that are alike"], runs=100
    )
    assert told.loss < 1.08 * untold.loss
