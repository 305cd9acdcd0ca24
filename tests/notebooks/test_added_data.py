"""A data set that is added to the catalogue appears in the chapters that use every data set."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from mmre.book.regression.baselines import SENTENCES_KEY, extract_page_summaries
from mmre.data.catalogue import load_catalogue
from mmre.data.entries import read_catalogue_entries
from mmre.execution.pages import read_book_pages

PAGES = {page.name: page for page in read_book_pages()}
SIZE_COLUMNS = 'columns = { actual = "Effort", size = "FP" }'
ESTIMATE_COLUMNS = 'columns = { actual = "Effort", estimate = "Plan" }'
TWO_ESTIMATE_COLUMNS = 'columns = { actual = "Effort", estimate = ["Plan", "Second"] }'
# Each added data set's row count, and the TOML of its catalogue entry other than `file`.
ADDED_DATASETS = {
    "sized": (8, SIZE_COLUMNS),
    "tiny": (4, SIZE_COLUMNS),
    "constant": (9, SIZE_COLUMNS),
    "planned": (7, ESTIMATE_COLUMNS),
    "brief": (3, f'kind = "tasks"\n{ESTIMATE_COLUMNS}'),
    "tickets": (120, f'kind = "tasks"\n{TWO_ESTIMATE_COLUMNS}'),
}


@pytest.fixture
def added_datasets(tmp_path, monkeypatch, write_file):
    """Add `ADDED_DATASETS` to the catalogue, with simulated values."""
    rng = np.random.default_rng(0)
    toml_lines = []
    for name, (row_count, entry) in ADDED_DATASETS.items():
        size = np.full(row_count, 100) if name == "constant" else rng.lognormal(5, 0.8, row_count)
        table = pd.DataFrame({"FP": size})
        for column in ("Effort", "Plan", "Second"):
            table[column] = size * rng.lognormal(1, 0.4, row_count)
        column_names = [column for column in table if f'"{column}"' in entry]
        table[column_names].round(1).to_csv(tmp_path / f"{name}.csv", index=False)
        toml_lines += [f"[data.{name}]", f'file = "{name}.csv"', entry]
    for name, entry in read_catalogue_entries(
        write_file("\n".join(toml_lines), "added.toml")
    ).items():
        monkeypatch.setitem(load_catalogue(), name, entry)
    yield
    plt.close("all")


@pytest.mark.parametrize(
    ("chapter", "table_name", "included_names", "excluded_names"),
    [
        ("elsewhere", "observed and fitted", "sized tiny planned brief tickets", "constant"),
        ("meeting", "three predictions", "sized tiny", "constant"),
        ("winner", "MMRE of each model", "sized", "tiny constant"),
        ("aims", "three checks", "planned brief tickets", ""),
        ("intervals", "coverage on tasks", "brief tickets", ""),
    ],
)
def test_chapter_includes_added_dataset_or_reports_its_exclusion(
    chapter, table_name, included_names, excluded_names, added_datasets, execute_page
):
    page = PAGES[f"beyond/{chapter}"]
    fast_parameters = {"samples": 5, "resamples": 199, "repeats": 1}
    parameters = {
        name: value
        for name, value in fast_parameters.items()
        if name in page.read_default_parameters()
    }
    executed, _ = execute_page(replace(page, parameters=parameters))
    summaries = extract_page_summaries(page.name, executed.notebook)
    assert [
        name for name in ADDED_DATASETS if f"'{name}" in str(summaries[table_name])
    ] == included_names.split()
    assert all(name in " ".join(summaries[SENTENCES_KEY]) for name in excluded_names.split())
