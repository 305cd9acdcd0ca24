"""Prediction files for `mmre rank`, in wide format (a column per model) and long format."""

import json

import numpy as np
import pandas as pd
import pytest

import mmre
from mmre.errors import InputError
from mmre.io.predictions import read_prediction_files


def simulate_wide_table(seed):
    """Return 30 actuals, with prediction, error and MRE columns for the models SVR and RF."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"Actual": rng.lognormal(3, 1, 30)})
    for model, sigma in {"SVR": 0.2, "RF": 0.6}.items():
        table[f"{model}_Predicted"] = table["Actual"] * rng.lognormal(0, sigma, 30)
        table[f"{model}_Predicted_Error"] = table[f"{model}_Predicted"] - table["Actual"]
        table[f"{model}_MRE"] = table[f"{model}_Predicted_Error"].abs() / table["Actual"]
    table.loc[0, "RF_Predicted"] = -1
    return table


def test_rank_command_scores_wide_and_long_formats_equally(run_cli, tmp_path):
    wide_paths = [tmp_path / "china.csv", tmp_path / "nasa.csv"]
    long_tables = []
    for seed, path in enumerate(wide_paths):
        table = simulate_wide_table(seed)
        table.to_csv(path, index=path.stem == "nasa")  # One file has an unnamed index column.
        rows = pd.DataFrame(
            {"dataset": path.stem, "project": table.index, "actual": table["Actual"]}
        )
        for model in ("SVR_Predicted", "RF_Predicted"):
            long_tables.append(rows.assign(model=model, estimate=table[model]))
    long_path = tmp_path / "long.csv"
    pd.concat(long_tables).to_csv(long_path, index=False)

    wide_output = json.loads(run_cli("rank", *wide_paths, "--measure=mae", "--json").stdout)
    long_output = json.loads(run_cli("rank", long_path, "--measure=mae", "--json").stdout)
    pd.testing.assert_frame_equal(
        pd.DataFrame(wide_output["scores"]), pd.DataFrame(long_output["scores"])
    )


def test_load_excludes_error_columns_from_estimates():
    assert list(mmre.load(simulate_wide_table(0)).estimates) == ["SVR_Predicted", "RF_Predicted"]


def test_read_prediction_files_keeps_repeats_and_drops_zero_actual(write_lines):
    path = write_lines(
        "project,y_test,a,b", "1,5,0,6", "1,5,4,7", "2,9,8,8", "3,2,1,3", "4,0,1,1", name="x.csv"
    )
    table, notices = read_prediction_files([path], estimate=["a", "b"])
    model_rows = table[table["model"] == "a"]
    assert model_rows["project"].tolist() == ["1", "1", "2", "3"]
    assert model_rows["estimate"].tolist() == [0, 4, 8, 1]
    (notice,) = notices
    assert "x.csv: y_test is zero (1)" in notice


def test_read_prediction_files_long_format_with_title_and_repeated_header(write_lines):
    lines = [
        "Results",
        "Project;Model;ACTUAL;Estimate",
        "1;ols;2;-1,5",
        "",
        "Project;Model;ACTUAL;Estimate",
        "1;knn;2;n/a",
    ]
    table, _ = read_prediction_files([write_lines(*lines, name="table.csv")])
    assert table["dataset"].tolist() == ["table", "table"]
    assert table["model"].tolist() == ["ols", "knn"]
    np.testing.assert_array_equal(table["estimate"], [-1.5, np.nan])

    with pytest.raises(InputError, match=r"row 7 .*'oops'"):
        read_prediction_files([write_lines(*lines, "1;x;2;oops")])
