"""`mmre report`: its output directory, its page, and its behaviour on failure."""

import json
import re
import signal
import subprocess
import sys
from dataclasses import replace
from functools import partial

import nbformat
import numpy as np
import pandas as pd
import psutil
import pytest

import mmre
from mmre.evaluation.analysis import create_analysis
from mmre.evaluation.sections import render_table_files
from mmre.paths import PROJECT_ROOT
from mmre.rendering.anchors import make_anchor_id
from mmre.rendering.output_directory import make_relative_source_path, publish_output
from mmre.reporting.build import select_report_pages
from mmre.reporting.page import render_report_html

EXAMPLE_PATH = PROJECT_ROOT / "data" / "example.csv"
OPTIONS = ["--id=Task", "--size=Points", "--group=Team", "--date=Closed", "--task=Points"]


@pytest.fixture(scope="module")
def source_path(tmp_path_factory):
    """A copy of the example, under a name that does not mark it as simulated."""
    path = tmp_path_factory.mktemp("report") / "tasks.csv"
    path.write_bytes(EXAMPLE_PATH.read_bytes())
    return path


@pytest.fixture(scope="module")
def report_directory(run_command, source_path):
    """The output of `mmre report` on `source_path`, in a directory next to that file."""
    directory = source_path.parent / "out"
    process = run_command("report", source_path, *OPTIONS, "--out", directory)
    assert process.returncode == 0, process.stderr
    return directory


def test_report_results_equal_score_json(report_directory, source_path, run_command):
    expected = json.loads(run_command("score", source_path, *OPTIONS, "--json").stdout)
    assert json.loads((report_directory / "results.json").read_text("utf-8")) == expected
    assert source_path.read_bytes() == EXAMPLE_PATH.read_bytes()


def test_report_html_is_self_contained_and_starts_with_summary(report_directory):
    html = (report_directory / "report.html").read_text(encoding="utf-8")
    assert not re.search(r"<script|<pre|import |(src|href)=\"(?!data:)|\{cite|Simulated", html)
    # Strip every tag, but leave "<img" to mark each figure.
    text = re.sub(r"<(?!img)[^>]*>|(?<=<img)[^>]*>", "", html[html.index("<body>") :])
    expected_order = [
        "<img",
        "How far off",
        "the open work",
        "for one task",
        "getting better",
        "Used ",
        "Where is the overrun",
        "by Team",
        "MMRE",
        "Is MMRE meaningful",
        "PRED(25)",
    ]
    assert sorted(expected_order, key=text.index) == expected_order


def test_report_exports_every_table_and_figure(report_directory):
    html = (report_directory / "report.html").read_text(encoding="utf-8")
    table_ids = set(re.findall(r'class="tabled" id="([^"]*)"', html))
    assert table_ids == {path.stem for path in report_directory.glob("tables/*.csv")}
    for suffix in ("svg", "png"):
        assert len(list(report_directory.glob(f"figures/*.{suffix}"))) == html.count("<img")
    teams = pd.read_csv(report_directory / "tables" / "by-team.csv")
    assert teams["Total ratio"].tolist() == pytest.approx(teams.iloc[:, 6] / teams.iloc[:, 5])


def test_report_files_contain_no_local_path(report_directory):
    local_path = str(report_directory.parent).encode()
    assert [path for path in report_directory.rglob("*.*") if local_path in path.read_bytes()] == []


def test_report_notebooks_load_source_from_output_directory(report_directory, monkeypatch):
    paths = sorted(report_directory.glob("*.ipynb"))
    assert len(paths) == 5
    monkeypatch.chdir(report_directory)
    for path in paths:
        notebook = nbformat.read(path, 4)
        nbformat.validate(notebook)
        code_cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
        parameters_code, loading_code = code_cells[:2]
        variables = {}
        exec(f"{parameters_code}\n{loading_code}", variables)
        assert variables["source"] == "../tasks.csv"
        assert variables["projects"].tasks.name == "Points"


@pytest.mark.slow
def test_report_on_overlapping_files_with_card(run_command, tmp_path, monkeypatch):
    table = pd.read_csv(EXAMPLE_PATH, skiprows=1)
    table[:90].to_csv(tmp_path / "a.csv", index=False)
    table[70:].to_csv(tmp_path / "b.csv", index=False)
    (tmp_path / "card.toml").write_text('[data.x.columns]\nwhere = "Team!=Team A"')
    arguments = [tmp_path / "a.csv", tmp_path / "b.csv", "--card", tmp_path / "card.toml"]
    assert run_command("report", *arguments, "--out", tmp_path / "out").returncode == 0
    monkeypatch.chdir(tmp_path / "out")
    rows = pd.read_csv("rows.csv")
    expected = mmre.load("example", where="Team!=Team A")
    assert sorted(rows.loc[rows["use"] == "used", "key"]) == sorted(expected.labels)

    notebook = nbformat.read("1-answers.ipynb", 4)
    code_cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    parameters_code, loading_code = code_cells[:2]
    variables = {}
    exec(f"{parameters_code}\n{loading_code}", variables)
    assert str(tmp_path) not in parameters_code
    assert variables["projects"].account.used == expected.account.used


def test_make_relative_source_path_keeps_dataset_name(tmp_path):
    assert make_relative_source_path(tmp_path, "china") == "china"


@pytest.fixture
def render_report_text(execute_page):
    """A function that renders a source's report in this process, and returns its body's text."""

    def render_report_text(source, **options):
        analysis = create_analysis(mmre.load(source, **options))
        pages = select_report_pages(analysis, str(source), options)
        cells = [cell for page in pages for cell in execute_page(page)[0].notebook.cells]
        for cell in cells:
            cell.metadata.setdefault("tags", [])
        return re.sub("<[^>]*>", " ", render_report_html("", cells, "").partition("<body>")[2])

    return render_report_text


@pytest.mark.parametrize(
    "rows",
    [["1,1,1", "2,2,2", "3,3,3", "4,4,4"] * 4, ["1,2,1", "4,2,2", "3,2,3", "9,2,5"]],
    ids=["exact estimates", "few rows with constant actual"],
)
def test_report_on_degenerate_data_has_no_nan(rows, render_report_text, write_file):
    path = write_file("\n".join(["Estimate,Actual,Points", *rows]))
    text = render_report_text(path, size="Points", task="Points")
    assert "Is MMRE meaningful" in text
    assert not re.search(r"\b(nan|inf)\b", text, re.IGNORECASE)


def test_report_on_synthetic_data_starts_with_notice(render_report_text):
    assert render_report_text("developers").split()[2:4] == ["Simulated", "data:"]


def test_render_table_files_includes_every_group(simulate_estimates):
    teams = [f"={number}" for number in np.arange(1000) % 100]
    projects = mmre.load(pd.DataFrame(simulate_estimates(1000) | {"team": teams}), group="team")
    files = render_table_files(create_analysis(replace(projects, simulated=True)))
    _, *lines = files[make_anchor_id("by team") + ".csv"].decode().splitlines()
    assert len(lines) == 100
    assert all(line.startswith("\"'=") and line.endswith('"simulated"') for line in lines)


def test_report_on_invalid_input_writes_nothing(run_command, exports_directory, tmp_path):
    source = exports_directory / "two-actuals.csv"
    process = run_command("report", source, "--out", tmp_path / "out")
    assert process.returncode == 2
    assert "--actual" in process.stderr
    assert "Traceback" not in process.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="requires POSIX signals")
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_report_on_signal_keeps_previous_output_and_stops_kernels(
    signal_name, tmp_path, read_directory
):
    with publish_output(tmp_path, "report") as output:
        (output.directory / "report.html").write_text("previous report")
    files_before = read_directory(tmp_path)
    command = [sys.executable, "-m", "mmre", "report", "example", *OPTIONS, "--out", tmp_path]
    # A shell's background job ignores SIGINT, and the child process would inherit that.
    reset_sigint_handler = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with psutil.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=reset_sigint_handler
    ) as process:
        # Wait until the first notebook has been executed.
        next(line for line in process.stderr if line.startswith("[1/"))
        children = process.children(recursive=True)
        process.send_signal(signal.Signals[signal_name])
        assert process.wait(30) != 0
        assert "Traceback" not in process.stderr.read()
    _, remaining_children = psutil.wait_procs(children, timeout=5)
    assert children
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in remaining_children)
    assert read_directory(tmp_path) == files_before
