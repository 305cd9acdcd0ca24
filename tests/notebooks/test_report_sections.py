"""Tests of the `Report` methods on data that do not meet their requirements."""

import pytest

import mmre
from mmre.presentation.report import Report


@pytest.mark.parametrize(
    ("section", "requirement"),
    [
        ("papers_questions", "an estimate"),
        ("measures", "an estimate"),
        ("standings", "several estimates"),
        ("differences", "several estimates"),
        ("by_every_measure", "several estimates"),
        ("murphy_diagrams", "several estimates"),
        ("repeated_tasks", "tasks"),
    ],
)
def test_report_section_names_missing_column(section, requirement):
    report = Report(mmre.load("accenture-erp"))
    with pytest.raises(ValueError, match=requirement):
        getattr(report, section)()


def test_size_model_requires_size():
    with pytest.raises(ValueError, match="a size"):
        Report(mmre.load("developers")).size_model()
