import csv
import json
import shlex
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import mmre
from mmre.cli import app
from mmre.paths import PROJECT_ROOT
from mmre.statistics.measures import MEASURES

with (PROJECT_ROOT / "tests" / "io" / "samples" / "EXPECTED.tsv").open(encoding="utf-8") as file:
    EXPORT_CASES = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
EXPECTED_ERROR_FRAGMENTS = {
    "gitlab-untracked.csv": ["no usable rows", "above zero"],
    "time-log.csv": ["estimate or a size", "'Duration'"],
    "two-actuals.csv": ["'Actual cost', 'Actual duration'", "--actual"],
}


def invoke_score(*arguments):
    return CliRunner().invoke(app, ["score", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("case", EXPORT_CASES, ids=lambda case: case["file"])
def test_score_sample_export_matches_expected_result(case, exports_directory):
    result = invoke_score(exports_directory / case["file"], *shlex.split(case["options"]), "--json")
    if case["rows used"] == "refuse":
        assert (result.exit_code, result.stdout) == (2, "")
        assert all(fragment in result.stderr for fragment in EXPECTED_ERROR_FRAGMENTS[case["file"]])
        return
    document = json.loads(result.stdout)
    rows = document["rows"]
    (estimate,) = document["estimates"].values()
    assert rows["used"] == int(case["rows used"]) == rows["read"] - sum(rows["dropped"].values())
    assert estimate["measures"]["mmre"]["value"] == pytest.approx(float(case["mmre"]), abs=1e-6)
    assert estimate["total_ratio"]["value"] == pytest.approx(float(case["total ratio"]))
    assert estimate["measures"]["mae"]["value"] == pytest.approx(59.5 / 12)


def test_score_json_matches_python_api():
    document = json.loads(invoke_score("example", "--json").stdout)
    projects = mmre.load("example")
    expected_scores = mmre.score(
        actual=projects.actual, estimate=projects.estimates.iloc[:, 0], groups=projects.groups
    )
    measures = document["estimates"]["Estimate (hours)"]["measures"]
    assert measures == expected_scores.to_frame().to_dict("index") and list(measures) == list(
        MEASURES
    )
    assert document["simulated"] and "model" not in document


def test_score_albrecht_model_matches_published_table_7(public_paths):
    model = json.loads(invoke_score("albrecht", "--json").stdout)["model"]
    assert model["coefficients"] == pytest.approx({"const": -6.813, "AdjFP": 1.4873}, abs=5e-4)
    assert round(model["r_squared"], 2) == 0.73
    assert round(model["ols_t"], 2) == -1.03
    assert round(model["park_t"], 2) == -1.49


def test_score_json_undefined_value_is_null(write_file):
    document = json.loads(
        invoke_score(write_file("Estimate,Actual\n" + "1,2\n" * 3), "--json").stdout
    )
    assert document["estimates"]["Estimate"]["measures"]["sa"] == {
        "value": None,
        "low": None,
        "high": None,
    }


def test_score_all_prints_input_summary_and_headlines_first(exports_directory):
    text = invoke_score(exports_directory / "work-durations.csv", "--all").stdout
    assert text.startswith(
        "work-durations.csv. Actual: Spent time. Estimate: Estimation. Unit: hours"
    )
    assert "A day is 8 hours" in " ".join(text.split())
    fragments = ["How far off", "allow for one task"]
    assert all(question in "".join(text.splitlines()[:24]) for question in fragments)
    fragments += ["magnitude of relative error", "Is MMRE meaningful", "PRED(25)"]
    assert [text.index(fragment) for fragment in fragments] == sorted(map(text.index, fragments))


def test_score_simulated_data_notice_is_first_line():
    assert invoke_score("example").stdout.startswith("Simulated data")


@pytest.mark.parametrize("estimate_count", [1, 2, 3])
def test_score_escapes_markup_and_control_codes_in_column_names(estimate_count, write_file):
    names = ["[red]:smile:[/x]", "b\x1b[2J", "c"][:estimate_count]
    header = ",".join(["Actual", *names])
    row = ",".join(["2"] + ["1"] * estimate_count)
    path = write_file("\n".join([header] + [row] * 99))
    text = invoke_score(path, "--all", *(f"--estimate={name}" for name in names)).stdout
    assert names[0] in text and "\x1b" not in text


@pytest.mark.parametrize(
    "arguments",
    [["absent.csv"], ["."], ["example", "--size=Team"], ["example", "--hours-per-day=0"]],
)
def test_score_invalid_input_exits_2_without_traceback(arguments, run_command):
    result = run_command("score", *arguments)
    assert result.returncode == 2
    assert result.stderr.startswith("Error: ")
    assert "Traceback" not in result.stderr


def test_cli_import_does_not_load_numpy_or_pandas():
    code = "import sys, mmre.cli; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
