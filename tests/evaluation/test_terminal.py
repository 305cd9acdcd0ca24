"""The outputs of `mmre score` for small tables, constant columns and missing values."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import mmre
from mmre.errors import InputError
from mmre.evaluation.analysis import create_analysis
from mmre.evaluation.sections import render_full_text, render_table_files
from mmre.evaluation.serialization import serialize_analysis
from mmre.rendering.serialization import to_json


def generate_degenerate_table(seed):
    """Return a table and its read options, with each column drawn from degenerate variants."""
    rng = np.random.default_rng(seed)
    row_count = rng.choice([3, 4, 6, 11, 25, 70])

    def choose_one(*choices):
        return choices[rng.integers(len(choices))]

    def mask_values(column, replacement):
        return pd.Series(column).mask(
            rng.random(row_count) < choose_one(0, 0, 0.3, 0.9), replacement
        )

    actual = choose_one(
        rng.lognormal(2, 1, row_count), rng.integers(1, 4, row_count), np.full(row_count, 4.0)
    )

    def draw_estimates():
        return choose_one(actual, actual * rng.lognormal(0, 1, row_count), np.full(row_count, 3.0))

    day_offsets = choose_one(
        np.arange(row_count), np.zeros(row_count, int), rng.integers(0, 2, row_count)
    )
    columns = {
        "actual": actual,
        "model a": mask_values(draw_estimates(), choose_one(np.nan, -2, 0)),
        "model b": mask_values(draw_estimates(), choose_one(np.nan, -2)),
        "model c": draw_estimates(),
        "size": choose_one(rng.lognormal(2, 1, row_count), rng.integers(1, 4, row_count), actual),
        "team": rng.integers(0, choose_one(1, 2, 6, 1000), row_count),
        "kind": mask_values(rng.integers(0, 3, row_count).astype(str), None),
        "closed": mask_values(
            np.datetime64("2024-01-01") + day_offsets.astype("timedelta64[D]"), pd.NaT
        ),
        "status": choose_one("Done", rng.choice(["Done", "Done", "Done", "Open"], row_count)),
    }
    options = {"size": "size", "group": "team", "by": "kind", "date": "closed", "task": "team"}
    options = {name: column for name, column in options.items() if rng.random() < 0.5}
    estimates = ["model a", "model b", "model c"][: rng.integers(4)]
    return pd.DataFrame(columns), options | {"actual": "actual", "estimate": estimates}


@pytest.mark.parametrize("seed", range(40))
def test_outputs_of_degenerate_table_have_no_nan(seed):
    table, options = generate_degenerate_table(seed)
    try:
        projects = mmre.load(table, **options)
        analysis = create_analysis(projects)
        _ = analysis.model
    except InputError as error:
        # Rejecting the table is valid, provided that the error has a message.
        assert len(str(error).split()) > 3
        return
    assert not re.search(
        r"\b(nan|inf|None)\b", render_full_text(create_analysis(projects), width=100)
    )
    assert json.loads(to_json(serialize_analysis(analysis)))["rows"]["used"] == len(projects.actual)
    assert not any(b"nan" in content for content in render_table_files(analysis).values())
