"""Breakdowns of the overrun, tested against hand arithmetic."""

import json

import numpy as np
import pytest

from mmre.evaluation.questions.breakdowns import describe_breakdown, select_worst_rows
from mmre.evaluation.questions.ranges import answer_ranges
from mmre.evaluation.serialization import serialize_analysis
from mmre.rendering.serialization import to_json


@pytest.fixture
def phase_columns(simulate_estimates):
    """Fifty phases of 40 rows with a ratio near 1, and one of 6 rows with a ratio near 5."""
    data = simulate_estimates(2006, sigma=0.2)
    phase = np.array([f"P{row % 50}" for row in range(2000)] + ["Accept"] * 6)
    return data | {"actual": data["actual"] * np.where(phase == "Accept", 5, 1), "phase": phase}


def test_breakdown_lists_small_group_with_highest_ratio_first(phase_columns, analyze_table):
    analysis = analyze_table(phase_columns, by="phase")
    table = analysis.featured_evaluations[0].breakdowns["phase"]
    assert select_worst_rows(table, 5).index[0] == "Accept"
    assert "for Accept. The lowest" in describe_breakdown(analysis.featured_evaluations[0], "phase")
    breakdown_rows = serialize_analysis(analysis)["estimates"]["estimate"]["by"]["phase"]
    assert len(breakdown_rows) == 51 and breakdown_rows[0]["label"] == "Accept"
    assert breakdown_rows[0]["low"] < 5 < breakdown_rows[0]["high"]


def test_select_worst_rows_keeps_significant_overrun_over_single_rows(phase_columns, analyze_table):
    phase_columns["phase"][:30] = [f"one{row}" for row in range(30)]
    phase_columns["actual"][:30] *= 20
    table = analyze_table(phase_columns, by="phase").featured_evaluations[0].breakdowns["phase"]
    assert "Accept" in select_worst_rows(table, 6).index


def test_serialize_analysis_by_option_changes_no_other_result(phase_columns, analyze_table):
    with_breakdown = serialize_analysis(analyze_table(phase_columns, by="phase"))["estimates"][
        "estimate"
    ]
    del with_breakdown["by"]
    without_breakdown = serialize_analysis(analyze_table(phase_columns))["estimates"]["estimate"]
    assert to_json(with_breakdown) == to_json(without_breakdown)


def test_overruns_sorted_by_effort_with_titles_only_on_request(analyze_table):
    data = {
        "key": ["A-1", "A-2", "A-3", "A-4"],
        "summary": ["tiny", "large", "under", "exact"],
        "estimate": [1, 100, 500, 8],
        "actual": [9, 130, 2, 8],
    }
    json_text = to_json(serialize_analysis(analyze_table(data, id="key")))
    overruns = json.loads(json_text)["estimates"]["estimate"]["overruns"]
    assert [(row["key"], row["overrun"]) for row in overruns] == [("A-2", 30), ("A-1", 8)]
    assert "tiny" not in json_text
    overruns_with_titles = (
        analyze_table(data, id="key", label="summary").featured_evaluations[0].overruns
    )
    assert overruns_with_titles["title"].tolist() == ["large", "tiny"]


def test_answer_ranges_shares_within_above_and_below(analyze_table):
    data = {"estimate": 4, "from": 2, "to": 6, "actual": [1] * 2 + [4] * 12 + [9] * 6}
    (line,) = answer_ranges(analyze_table(data, low="from", high="to")).lines
    assert "within its range in 60%" in line
    assert "above the range in 30%" in line
    assert "below in 10%" in line


def test_serialize_analysis_sizes_only_has_groups_and_points(analyze_table):
    points = np.tile([1, 2, 3, 5], 30)
    team = np.repeat(["slow", "fast"], 60)
    data = {"points": points, "team": team, "actual": points * np.where(team == "slow", 6, 2)}
    model = serialize_analysis(analyze_table(data, size="points", group="team"))["model"]
    assert [row["label"] for row in model["groups"]] == ["slow", "fast"]
    assert [row["mean"] for row in model["points"]["points"]] == pytest.approx([4, 8, 12, 20])
