"""Tests of the claims that the guide chapter makes in fixed prose."""

import numpy as np
import pytest
from statsmodels.stats.power import TTestPower

import mmre
from mmre.book.regression import baselines
from mmre.execution.pages import read_book_pages
from mmre.paths import BASELINES_DIRECTORY


@pytest.fixture(scope="module")
def guide_variables(execute_page):
    """The global variables of the guide's notebook, after execution."""
    (page,) = [page for page in read_book_pages() if page.name == "beyond/guide"]
    return execute_page(page)[1]


def test_projects_needed_matches_statsmodels(guide_variables):
    differences = np.random.default_rng(0).normal(0.3, 1, 1000)
    expected = TTestPower().solve_power(
        differences.mean() / differences.std(), alpha=0.05, power=0.8
    )
    assert guide_variables["projects_needed"](10 + differences, np.full(1000, 10)) == pytest.approx(
        expected, abs=1
    )


@pytest.mark.slow
def test_compare_has_80_percent_power_with_marl_and_less_with_other_measures(guide_variables):
    row_count = int(guide_variables["needed"].loc[0.5, "50% worse"])
    rng = np.random.default_rng(0)
    power = dict.fromkeys(["marl", "mmre", "rmse"], 0)
    for _ in range(200):
        actual = rng.lognormal(3, 1, row_count)
        better_errors, worse_errors = (
            0.4 * rng.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], row_count).T
        )
        estimates = {
            "better": actual * np.exp(better_errors),
            "worse": actual * np.exp(1.5 * worse_errors),
        }
        for measure in power:
            comparison = mmre.compare(
                actual=actual, estimates=estimates, measure=measure, resamples=399
            )
            power[measure] += (comparison.best == "better") / 200
    assert 0.72 <= power["marl"] <= 0.88
    assert power["rmse"] < power["mmre"] < power["marl"]


def test_rmse_interval_misses_one_time_in_three():
    summaries = baselines.read_baselines(BASELINES_DIRECTORY)["beyond/intervals"]
    coverage = summaries["coverage on tasks"]
    assert round(1 / (1 - coverage["RMSE"]["SiP"])) == 3
