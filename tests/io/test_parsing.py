"""Parsing of cells: numbers, durations, currencies, units in headers, and dates."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mmre
from mmre.errors import InputError


def load_actual_cells(cells, column_name="Actual", **options):
    """Load a table with `cells` in the column `column_name`, and a constant estimate."""
    return mmre.load(pd.DataFrame({"Estimate": 1.0, column_name: cells}), **options)


def parse_month_days(cells, **options):
    """Load `cells` as the date column of a table, and return the dates as "MM-DD" strings."""
    table = pd.DataFrame({"Estimate": 1, "Actual": 2, "When": cells})
    return mmre.load(table, date="When", **options).dates.dt.strftime("%m-%d").tolist()


@pytest.mark.parametrize(
    ("cells", "expected_values", "expected_unit"),
    [
        (["1,234.5", "1,234", ".5"], [1234.5, 1234, 0.5], None),
        (["1.234,5", "1.234", "0,5"], [1234.5, 1234, 0.5], None),
        (["1\u00a0234,5", "1'234", "1e3"], [1234.5, 1234, 1000], None),
        (["3.5", "2,5", "１２"], [3.5, 2.5, 12], None),
        (["0:45", "58:00", "1:30:36"], [0.75, 58, 1.51], "hours"),
        (["1w 2d 4h", "90 min", "1,5 Std."], [60, 1.5, 1.5], "hours"),
        (["1h30", "2 Hours, 15 minutes", "PT1H30M"], [1.5, 2.25, 1.5], "hours"),
        (["2 days", "1 day?", "0.5d"], [2, 1, 0.5], "days"),
        (["2h", "3h", "1,200.5 hrs"], [2, 3, 1200.5], "hours"),
        (["$1,200.50", "$3", "$4"], [1200.5, 3, 4], "$"),
    ],
)
def test_load_parses_amount_notation(cells, expected_values, expected_unit):
    projects = load_actual_cells(cells)
    assert projects.actual.tolist() == pytest.approx(expected_values)
    assert projects.unit == expected_unit


@given(
    cents=st.lists(st.integers(1, 10**9), min_size=3, max_size=8),
    separators=st.sampled_from([(",", "."), (".", ","), (" ", ",")]),
)
def test_load_parses_any_formatted_number(cents, separators):
    thousands_separator, decimal_separator = separators
    translation = str.maketrans({",": thousands_separator, ".": decimal_separator})
    values = [cent_count / 100 for cent_count in cents]
    cells = [f"{value:,.2f}".translate(translation) for value in values]
    assert load_actual_cells(cells).actual.tolist() == values


def test_load_requires_decimal_option_for_ambiguous_separator():
    cells = ["1.234", "950", "12"]
    with pytest.raises(InputError, match=r"(?s)row 1 .*'1.234'.*--decimal"):
        load_actual_cells(cells)
    assert load_actual_cells(cells, decimal=".").actual.iloc[0] == 1.234
    assert load_actual_cells(cells, decimal=",").actual.iloc[0] == 1234


def test_load_infers_decimal_separator_from_other_column_with_missing_values():
    table = pd.DataFrame(
        {"Estimate": ["1,200"] * 5, "Actual": ["2.5", "n/a", "1.250", None, "1e2"]}
    )
    projects = mmre.load(table)
    assert projects.actual.tolist() == [2.5, 1.25, 100]
    assert projects.estimates.iloc[0, 0] == 1200
    assert projects.account.dropped == {"Actual is missing": 2}


def test_load_requires_header_unit_for_unitless_cell_in_duration_column():
    cells = ["1h 30m", "2", "45m"]
    with pytest.raises(InputError, match=r"row 2 .*'2'"):
        load_actual_cells(cells)
    assert load_actual_cells(cells, "Actual (hours)").actual.tolist() == [1.5, 2, 0.75]


def test_load_counts_invalid_cells_by_reason():
    cells = ["1", "2", "3", "4", "5", "N/A", "", "-", "0", "-2", "2-3", "2k", "inf", "1e300"]
    account = load_actual_cells(cells).account
    assert account.dropped == {
        "Actual is not a number": 3,
        "Actual is missing": 3,
        "Actual is zero": 1,
        "Actual is negative": 1,
        "Actual is out of range": 1,
    }
    assert "rows 11, 12, 13" in account.warnings[0]


def test_load_converts_header_units_with_hours_per_day():
    table = pd.DataFrame({"Estimate (days)": [1, 2, 3], "actual_minutes": [450, 900, 1350]})
    projects = mmre.load(table, hours_per_day=7.5)
    assert projects.actual.tolist() == [7.5, 15, 22.5]
    assert projects.estimates.iloc[:, 0].tolist() == [7.5, 15, 22.5]
    assert any("7.5 hours" in note for note in projects.account.notes)


@pytest.mark.parametrize(
    ("column_name", "expected_unit"),
    [
        ("Actual hours (month)", "hours"),
        ("Actual hours this week", "hours"),
        ("Day 1 actual", None),
        ("Actual (days of 8 hours)", "days"),
        ("Actual (person-month)", "months"),
        ("ActMin", "minutes"),
    ],
)
def test_load_infers_unit_from_header(column_name, expected_unit):
    assert load_actual_cells([1, 2, 3], column_name).unit == expected_unit


@pytest.mark.parametrize(
    ("column_name", "cell"), [("Actual (months)", "4m"), ("Actual (min)", "7:30")]
)
def test_load_rejects_cell_that_conflicts_with_header_unit(column_name, cell):
    with pytest.raises(InputError, match=f"row 1 .*'{cell}'"):
        load_actual_cells([cell, "2", "3"], column_name)


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-01", "2024-03-13T23:00:00+02:00", "2024/04/02 09:00"],
        ["01/03/2024", "13/03/2024 16:04", "2/4/24"],
        ["3/1/2024", "3/13/2024 4:30 PM", "4/2/2024"],
        ["01/Mar/24 4:30 PM", "March 13, 2024", "2 Apr 2024"],
        ["Fri 01/03/2024", "13. 3. 2024.", "02.04.2024 3 PM"],
        ["Fri 3/1/24", "Wed 3/13/24", "Tue 4/2/24"],
        [1709290000000, 1710330000000, 1712050000000],  # Unix time in milliseconds.
        [45352, 45364.5, 45384],  # Excel serial dates.
        pd.to_datetime(["2024-03-01", "2024-03-13", "2024-04-02"], utc=True),
    ],
)
def test_load_parses_date_format(cells):
    assert parse_month_days(cells) == ["03-01", "03-13", "04-02"]


def test_load_requires_day_first_option_for_ambiguous_dates():
    cells = ["01/02/2024", "03/04/2024", "05/06/2024"]
    with pytest.raises(InputError, match=r"(?s)'01/02/2024'.*--day-first"):
        parse_month_days(cells)
    assert parse_month_days(cells, day_first=True)[0] == "02-01"
    assert parse_month_days(cells, day_first=False)[0] == "01-02"


def test_load_requires_year_first_option_for_two_digit_years():
    cells = ["24-03-05", "24-01-12", "23-02-25"]
    with pytest.raises(InputError, match="--year-first"):
        parse_month_days(cells)
    assert parse_month_days(cells, year_first=True) == ["03-05", "01-12", "02-25"]


def test_load_rejects_date_column_without_dates():
    with pytest.raises(InputError, match=r"'When'.* dates"):
        parse_month_days(["Sprint 1", "Sprint 2", "May"])
