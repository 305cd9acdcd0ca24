import runpy
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import mmre
from mmre.execution.pages import NotebookPage
from mmre.findings.pooling import overview, pooled_verdict
from mmre.paths import PROJECT_ROOT
from mmre.replication.results import build_predictions_table, serialize_study_results
from mmre.statistics.meta_analysis import pool_ratios

record = SimpleNamespace(
    **runpy.run_path(PROJECT_ROOT / "tests" / "benchmarks" / "pooled_record.py")
)


@pytest.fixture
def data_set(simulate_estimates):
    def make(name, guide="FP", rows=40, **changes):
        drawn = simulate_estimates(rows, seed=list(name.encode()))
        table = pd.DataFrame({guide: drawn["estimate"], "Effort": drawn["actual"]})
        return replace(mmre.load(table), name=name, **changes)

    return make


def test_equally_precise_ratios_give_students_t_interval():
    logs = np.array([0.1, 0.5, -0.3, 0.9])
    found = pool_ratios(np.exp(logs), np.exp(logs - 0.4), np.exp(logs + 0.4))
    expected = [logs.mean(), *stats.ttest_1samp(logs, 0).confidence_interval()]
    assert_allclose(np.log([found.value, found.low, found.high]), expected)


@pytest.mark.slow
@pytest.mark.parametrize("scatter", [0, 0.15])
def test_the_interval_holds_no_trend_at_least_about_as_often_as_it_says(scatter):
    found = record.pooled_studies([24, 40, 70], 0, scatter, studies=300)
    assert 0.91 <= np.mean([1 in ratio for ratio in found]) <= 0.995


def test_a_trend_that_one_small_set_misses_is_found_in_ten():
    found = record.pooled_studies([40] * 10, 0.15, 0, studies=40)
    assert np.mean([ratio.low > 1 for ratio in found]) >= 0.6


def test_only_like_is_pooled_with_like(data_set):
    sets = [data_set("t1", "Estimate"), data_set("t2", "Estimate"), data_set("p1"), data_set("p2")]
    sets += [data_set("points", "Story Points"), data_set("made", simulated=True)]
    sets += [data_set("tiny", rows=6), replace(sets[2], name="copy")]
    found = overview(sets)
    assert {label: list(rows.index) for label, rows in found.pools.items()} == {
        "projects with a size model": ["p1", "p2"],
        "tasks with estimates": ["t1", "t2"],
    }
    said = " ".join(found.cautions)
    assert "copy is not pooled: it repeats rows of p1." in said
    assert "tiny is not pooled: it has too few rows" in said
    assert "points is not pooled: it is the only set of tasks with a size model." in said
    assert "made (simulated) is not pooled" in said
    assert serialize_study_results({data.name: data for data in sets})["pooled"]["datasets"] == [
        "p1",
        "p2",
    ]


def test_two_vague_sets_that_happen_to_agree_are_not_called_precise():
    found = pool_ratios(*np.array([[0.81, 0.38, 1.8], [0.80, 0.38, 1.8]]).T)
    assert found.low < 0.5 and found.high > 1.3


def test_a_copy_in_another_unit_counts_once(data_set):
    hours = data_set("hours")
    days = replace(hours, name="days", actual=(hours.actual / 8).round(1))
    assert "days is not pooled: it repeats rows of hours." in overview([hours, days]).cautions


def test_a_row_that_makes_most_of_an_mmre_is_named(data_set):
    data = data_set("wild")
    data.actual[7] /= 1000
    assert any("Row 7" in caution for caution in overview([data]).cautions)


def test_one_data_set_has_no_pooled_answer(data_set):
    assert serialize_study_results({"a": data_set("a")})["pooled"] == dict.fromkeys(
        ["value", "low", "high"]
    )


def test_projects_in_two_sets_are_counted(data_set):
    one = data_set("one")
    table = pd.concat([data_set("two").frame, one.frame[:3]])
    two = replace(mmre.load(table), name="two")
    assert "one and two have 3 projects of the same size" in overview([one, two]).cautions[-1]


@pytest.mark.parametrize(
    ("ends", "verdict"),
    [([2, 1.1, 3], "rises"), ([0.5, 0.3, 0.9], "falls"), ([1.2, 0.9, 1.6], "not significant")],
)
def test_the_verdict_follows_the_interval(ends, verdict):
    rows = pd.DataFrame({"rows": [30, 40], "verdict": "undecided"})
    assert verdict in pooled_verdict("projects", rows, ends)


def test_predictions_and_residuals_against_numpys_line(data_set):
    data = data_set("a")
    table = build_predictions_table(data)
    logs = np.log(data.sizes["FP"])
    fitted = np.polyval(np.polyfit(logs, np.log(data.actual), 1), logs)
    assert_allclose(table["predicted"], np.exp(fitted))
    assert_allclose(table["residual"], np.log(data.actual) - fitted)


def test_the_packages_pooled_answer_is_the_one_in_the_chapters_cells(execute_page, public_paths):
    _, page = execute_page(NotebookPage("pooled", "beyond/pooled"))
    ours = serialize_study_results({data.key: data for data in page["sets"]})["pooled"]
    assert_allclose([ours[end] for end in ("value", "low", "high")], page["pooled"][ours["of"]])
