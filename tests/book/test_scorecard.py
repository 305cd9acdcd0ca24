import pytest

from mmre.book.regression.scorecard import build_scorecard, summarize_scorecard_by_paper

# The keys that identify a published value in data/printed.csv.
FINNISH_MEAN_EFFORT = {"where": "Table 4", "dataset": "finnish", "row": "Effort", "column": "Mean"}
FINNISH_MIN_SIZE = {"where": "Table 4", "dataset": "finnish", "row": "FP", "column": "Min"}
FINNISH_T = {"where": "Table 14", "dataset": "finnish", "row": "Predicted effort", "column": "T"}
ALBRECHT_MAX_EFFORT = {"where": "Table 2", "dataset": "albrecht", "row": "Effort", "column": "Max"}


def build_matching_scorecard_rows(key, value, uncorrected_value):
    """Build a scorecard from one displayed value, and return the rows that the value matches."""
    record = key | {"value": value, "public": uncorrected_value, "page": "page", "anchor": "anchor"}
    scorecard = build_scorecard([record])
    return scorecard[scorecard["page"] == "page"]


@pytest.mark.parametrize(
    ("value", "uncorrected_value", "expected_status"),
    [
        (7573.4, 7573.4, "reproduced"),
        (7573.4, 7678, "reproduced-with-corrections"),
        (7574, 7573.4, "differs"),
        (None, None, "no-data"),
    ],
)
def test_build_scorecard_status(value, uncorrected_value, expected_status):
    rows = build_matching_scorecard_rows(FINNISH_MEAN_EFFORT, value, uncorrected_value)
    assert list(rows["status"]) == [expected_status]
    assert list(rows["explained"]) == [expected_status != "differs"]


@pytest.mark.parametrize(("value", "expected_status"), [(105.2, "misprint"), (106.3, "differs")])
def test_build_scorecard_misprint_explains_only_corrected_value(value, expected_status):
    rows = build_matching_scorecard_rows(ALBRECHT_MAX_EFFORT, value, value)
    assert list(rows["where"]) == ["Table 2", "Section 3.2"]
    assert set(rows["status"]) == {expected_status}
    assert set(rows["explained"]) == {expected_status == "misprint"}


def test_build_scorecard_matches_absolute_value_in_prose():
    rows = build_matching_scorecard_rows(FINNISH_T, -0.744, -0.744)
    assert list(rows["status"]) == ["reproduced", "reproduced"]


def test_build_scorecard_marks_value_from_unpublished_projects_as_no_data():
    rows = build_matching_scorecard_rows(FINNISH_MIN_SIZE, 65, 65)
    assert list(rows["status"]) == ["no-data"]


def test_summarize_scorecard_by_paper_without_displayed_values():
    lines = summarize_scorecard_by_paper(build_scorecard([]))
    assert lines
    assert all(": 0 checkable" in line for line in lines)
