"""The files in samples/hard and samples/more, checked against each directory's EXPECTED.tsv."""

import csv
import json
import shlex
from pathlib import Path

import pytest

import mmre
from mmre.data.read_options import merge_options
from mmre.errors import AmbiguousInputError, InputError, format_cli_options

SAMPLES_DIRECTORY = Path(__file__).parent / "samples"

# Ambiguous files, and the resolutions that the error must suggest.
RESOLUTIONS = {
    "summary-sheet-first.xlsx": [{"sheet": "Tasks"}],
    "two-row-header.xlsx": [
        {"actual": "Actual Dev+Actual Test"},
        {"estimate": "Estimate Dev+Estimate Test"},
    ],
    "work-log.csv": [{"id": "Issue key", "repeats": "log"}],
    "thousands-dot.csv": [{"decimal": ","}],
    "chance-sum-sorted.csv": [{"task_row": "6"}],
    "total-in-fourth-column.csv": [{"total_row": "8"}],
    "state-headings.csv": [{"status": "headings"}],
    "unit-column.csv": [{"unit": "Estimate=Unit"}],
    "clickup-rolled-up.csv": [{"family": "Time Spent=Rolled Up Time"}],
    "round-subtotal.csv": [{"total_row": "6"}],
    "second-table-below.csv": [{"end_row": "9"}],
    "one-cell-unformatted.xlsx": [{"unit": "Actual=calendar days"}],
}
# Invalid files, and a regular expression that the error message must match.
ERROR_PATTERNS = {
    "ditto-marks.csv": "row 4.* stray quote.* Delete",
    "unquoted-comma.csv": "row 5.* Quote",
    "relational.arff": "relational ARFF.* Remove",
    "azure-effort.csv": "'Effort'.* size.*--actual",
    "year-first-dates.csv": ": --year-first",
}
# The (old, new) text replacement that the error message of an invalid file recommends.
CORRECTIONS = {
    "ditto-marks.csv": (',"\n', ",\n"),
    "unquoted-comma.csv": ("Import, export", '"Import, export"'),
}


def read_expected_results(directory_name):
    """Return a (path, row of EXPECTED.tsv) test parameter for each file of a sample directory."""
    directory = SAMPLES_DIRECTORY / directory_name
    with (directory / "EXPECTED.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [pytest.param(directory / row["file"], row, id=row["file"]) for row in rows]


def parse_cli_options(text):
    """Convert `text` of the form "--name value ..." to keyword arguments of `mmre.load`."""
    arguments = shlex.split(text)
    pairs = zip(arguments[::2], arguments[1::2], strict=True)
    return {flag.removeprefix("--"): value for flag, value in pairs}


@pytest.mark.parametrize(
    ("path", "expected"), read_expected_results("hard") + read_expected_results("more")
)
def test_load_sample_file_matches_expected_result(path, expected, write_file):
    options = parse_cli_options(expected["options"])

    if path.name in RESOLUTIONS:
        assert expected["outcome"] in ("either", "refuse")
        with pytest.raises(AmbiguousInputError) as error:
            mmre.load(path, **options)
        resolved_options = {}
        for resolution in RESOLUTIONS[path.name]:
            suggestion = format_cli_options(resolution)
            assert f": {suggestion}\n" in str(error.value)
            resolved_options = merge_options(resolved_options, resolution)
        options |= resolved_options

    if path.name in ERROR_PATTERNS:
        assert expected["outcome"] in ("either", "refuse")
        with pytest.raises(InputError, match=ERROR_PATTERNS[path.name]):
            mmre.load(path, **options)
        if path.name not in CORRECTIONS:
            return
        path = write_file(path.read_text(encoding="utf-8").replace(*CORRECTIONS[path.name]))

    projects = mmre.load(path, **options)
    assert projects.account.used == int(expected["rows used"])
    if expected["unit"]:
        assert projects.unit == expected["unit"]
    if expected["outcome"] == "size":
        assert len(projects.estimates.columns) == 0
        assert len(projects.sizes.columns) == 1
    else:
        mre = (projects.estimates.div(projects.actual, axis=0) - 1).abs()
        expected_mmre = [float(value) for value in expected["mmre"].split(",")]
        assert mre.mean().tolist() == pytest.approx(expected_mmre, abs=5e-5)


@pytest.mark.parametrize(("path", "expected"), read_expected_results("more/open"))
def test_forecast_command_sample_backlog_matches_expected_result(path, expected, run_cli):
    arguments = ["forecast", path.with_name("history.csv"), "--open", path, "--json"]
    result = run_cli(*arguments)
    if expected["outcome"] == "refuse":
        assert result.exit_code == 2
        assert f"row 2 of {path.name}" in result.stderr
        assert "duration" in result.stderr
        return
    if path.name == "chance-sum.csv":
        assert result.exit_code == 2
        assert "--task-row chance-sum.csv:7" in result.stderr
        result = run_cli(*arguments, "--task-row", "chance-sum.csv:7")

    forecast = json.loads(result.stdout)["forecast"]
    assert forecast["tasks"] == int(expected["tasks"])
    assert forecast["estimated"] == float(expected["estimated"])
