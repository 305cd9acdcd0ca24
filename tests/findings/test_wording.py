import numpy as np
import pytest

from mmre.findings.wording import amount, number


@pytest.mark.parametrize("integer_type", [int, np.int64, np.int32, np.uint16])
def test_number_formats_integer_without_decimals(integer_type):
    assert number(integer_type(5)) == "5"
    assert number(integer_type(12345)) == "12,345"


@pytest.mark.parametrize("float_type", [float, np.float64, np.float32])
def test_number_formats_whole_float_with_three_significant_digits(float_type):
    assert number(float_type(5)) == "5.00"


def test_number_applies_style_to_integer():
    assert number(np.int64(5), ".2f") == "5.00"


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("hours", "1 hour"),
        ("person-months", "1 person-month"),
        ("story points", "1 story point"),
        ("adjusted function points", "1 adjusted function point"),
        ("half days", "1 half day"),
        ("lines of code", "1 line of code"),
        ("hours per week", "1 hour per week"),
    ],
)
def test_amount_of_one_has_singular_unit(unit, expected):
    assert amount(1, unit) == expected


@pytest.mark.parametrize("unit", ["thousand hours", "k hours", "thousands of lines", "s", "EUR"])
def test_amount_of_one_keeps_unit_without_singular_form(unit):
    assert amount(1, unit) == f"1 {unit}"


@pytest.mark.parametrize(
    ("value", "expected"),
    [(0, "0 story points"), (1.5, "1.5 story points"), (np.int64(10), "10 story points")],
)
def test_amount_other_than_one_keeps_plural_unit(value, expected):
    assert amount(value, "story points") == expected
