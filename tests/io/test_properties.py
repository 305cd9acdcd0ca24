"""Property-based tests: extra rows or columns leave the efforts unchanged, or raise an error."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mmre
from mmre.errors import InputError

from .reference_tasks import get_efforts

ROW_COUNT = 18
SEEDS = st.integers(0, 2**32 - 1)
# The alphabet has no ASCII vowels, so that a name is not a keyword that the reader recognises.
UNKNOWN_NAMES = st.text("bcdfgklmnqrvwxzщ日ø", min_size=4, max_size=9)


def simulate_tasks(seed, row_count=ROW_COUNT):
    """Return a table of tasks with integer estimates, and actuals in multiples of 0.25."""
    rng = np.random.default_rng(seed)
    estimate = np.ceil(rng.lognormal(2, 0.8, row_count))
    actual = np.ceil(4 * estimate * rng.lognormal(0.1, 0.5, row_count)) / 4
    keys = [f"T{index}" for index in range(row_count)]
    return pd.DataFrame({"Task": keys, "Estimate": estimate, "Actual": actual})


def list_table_efforts(table):
    """Return the (Estimate, Actual) pair of each row of the DataFrame `table`."""
    return list(zip(table["Estimate"], table["Actual"], strict=True))


def split_into_sections(table, seed):
    """Split `table` at random into four consecutive sections of at least two rows each."""
    rng = np.random.default_rng(seed)
    boundaries = np.sort(rng.choice(range(2, len(table) - 1, 2), 3, replace=False))
    return [table.iloc[start:stop] for start, stop in pairwise([0, *boundaries, len(table)])]


def build_total_row(table, label):
    """Return one row with the sums of Estimate and Actual in `table`, and `label` as its Task."""
    return pd.DataFrame([table[["Estimate", "Actual"]].sum().to_dict() | {"Task": label}])


@given(
    seed=SEEDS,
    column_name=UNKNOWN_NAMES,
    cells=st.lists(
        st.sampled_from(["Not required", "Cancelled", "Open", "Total", ""]),
        min_size=ROW_COUNT,
        max_size=ROW_COUNT,
    ),
)
def test_load_ignores_unknown_column_if_status_column_exists(seed, column_name, cells):
    tasks = simulate_tasks(seed)
    projects = mmre.load(tasks.assign(**{"Status": "Done", column_name: cells}))
    assert get_efforts(projects) == list_table_efforts(tasks)
    assert projects.account.read == len(tasks)


@given(seed=SEEDS, label=st.sampled_from(["Subtotal", "Sum", ""]), has_grand_total=st.booleans())
def test_load_drops_labelled_totals_in_any_order(seed, label, has_grand_total):
    tasks = simulate_tasks(seed)
    total_rows = [build_total_row(section, label) for section in split_into_sections(tasks, seed)]
    if has_grand_total:
        total_rows.append(build_total_row(tasks, "Grand total"))
    table = pd.concat([tasks, *total_rows]).sample(frac=1, random_state=seed)

    projects = mmre.load(table)
    assert get_efforts(projects) == list_table_efforts(table[table["Task"].isin(tasks["Task"])])
    assert projects.account.read == len(table)


@given(seed=SEEDS, label=UNKNOWN_NAMES, is_total_above=st.booleans(), has_grand_total=st.booleans())
def test_load_reports_all_subtotals_with_unknown_label(
    seed, label, is_total_above, has_grand_total
):
    tasks = simulate_tasks(seed)
    blocks = []
    for section in split_into_sections(tasks, seed):
        total_row = build_total_row(section, label)
        blocks += [total_row, section] if is_total_above else [section, total_row]
    if has_grand_total:
        blocks.append(build_total_row(tasks, label))
    table = pd.concat(blocks, ignore_index=True)[tasks.columns]

    total_row_numbers = ",".join(str(index + 1) for index in table.index[table["Task"] == label])
    with pytest.raises(InputError, match=f"--total-row {total_row_numbers}\n"):
        mmre.load(table)
    assert mmre.load(table, total_row=label).actual.tolist() == tasks["Actual"].tolist()


@given(seed=SEEDS)
def test_load_drops_parent_rows_in_any_order(seed):
    blocks = []
    for index, section in enumerate(split_into_sections(simulate_tasks(seed), seed)):
        parent_key = f"P{index}"
        blocks += [section.assign(Parent=parent_key), build_total_row(section, parent_key)]
    table = pd.concat(blocks).sample(frac=1, random_state=seed)

    projects = mmre.load(table)
    assert get_efforts(projects) == list_table_efforts(table[table["Parent"].notna()])
    assert projects.account.read == len(table)


@given(seed=SEEDS)
def test_load_drops_repeated_headers(seed):
    tasks = simulate_tasks(seed)
    header_row = pd.DataFrame([list(tasks)], columns=tasks.columns)
    blocks = []
    for section in split_into_sections(tasks, seed):
        blocks += [section, header_row]
    table = pd.concat(blocks).astype(str)

    projects = mmre.load(table)
    assert get_efforts(projects) == list_table_efforts(tasks)
    assert projects.account.read == len(table)


@given(seed=SEEDS)
def test_load_sums_time_log_only_with_id_option(seed):
    tasks = simulate_tasks(seed)
    time_log = pd.concat([tasks.assign(Actual=tasks["Actual"] * share) for share in (0.25, 0.75)])
    with pytest.raises(InputError, match="--id Task"):
        mmre.load(time_log)
    assert mmre.load(time_log, id="Task").actual.tolist() == tasks["Actual"].tolist()


@given(seed=SEEDS, row_count=st.integers(8, 200))
def test_load_keeps_all_rows_of_valid_table(seed, row_count):
    tasks = simulate_tasks(seed, row_count)
    projects = mmre.load(tasks)
    assert get_efforts(projects) == list_table_efforts(tasks)
    assert projects.account.read == row_count
