"""End-to-end tests of `mmre rank`, from the input file to the output directory."""

import hashlib
import json
import shutil
import subprocess
from importlib.metadata import version
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from typer.testing import CliRunner

import mmre
from mmre.cli import app
from mmre.findings.wording import number
from mmre.ranking import plots
from mmre.rendering import latex

# Names with characters that are special in LaTeX, spreadsheets, Markdown or SVG.
MODEL_NAMES = [r"\input{x} 5% & #1", "=1+1", "[k]_$a_$", "ε-SVR~^<b>", "*é--|"]


def run_rank_command(*arguments):
    return CliRunner().invoke(app, ["rank", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def table():
    """Predictions in which model 4 has a negative estimate and model 3 omits one data set."""
    rng = np.random.default_rng(0)
    frames = []
    for dataset in ("[R&D]", "-x_1", "007"):
        actual = rng.lognormal(3, 1, 15).round(2)
        for noise_level, model in enumerate(MODEL_NAMES, start=1):
            estimate = (actual * rng.lognormal(0, 0.3 * noise_level, 15)).round(3)
            columns = {"project": range(15), "actual": actual, "estimate": estimate}
            frames.append(pd.DataFrame(columns).assign(dataset=dataset, model=model))
    frames[4].loc[0, "estimate"] = -3
    del frames[8]
    return pd.concat(frames, ignore_index=True)


@pytest.fixture(scope="module")
def command_output(table, tmp_path_factory):
    """The JSON document and the output directory of `mmre rank` on `table`."""
    directory = tmp_path_factory.mktemp("ranking")
    table.to_csv(directory / "predictions.csv", index=False)
    result = run_rank_command(directory / "predictions.csv", "--json", "--out", directory / "out")
    return json.loads(result.stdout), directory / "out"


def test_rank_command_json_and_csv_match_ranking(table, command_output):
    document, output_directory = command_output
    expected = mmre.rank(table)
    assert [row["model"] for row in document["models"]] == expected.models
    assert document == json.loads((output_directory / "results.json").read_text("utf-8"))
    assert [row["value"] for row in document["scores"]].count(None) == 1
    cautions = " ".join(document["cautions"])
    assert f"{MODEL_NAMES[3]} has no predictions for -x_1." in cautions
    assert f"{MODEL_NAMES[4]} predicts zero or less on [R&D]." in cautions
    assert "paired t" in document["methods"] and "Wilcoxon" not in document["methods"]
    scores = pd.read_csv(output_directory / "scores.csv")
    np.testing.assert_allclose(scores["high"], expected.scores["high"])
    assert {"'=1+1", "'-x_1"} <= {*scores["model"], *scores["dataset"]}


def test_rank_command_figures_contain_model_names_as_text(command_output):
    _, output_directory = command_output
    for name in ("ranks", "scores"):
        assert set(MODEL_NAMES) <= set(
            ElementTree.parse(output_directory / f"{name}.svg").getroot().itertext()
        )
        assert "=1+1" in PdfReader(output_directory / f"{name}.pdf").pages[0].extract_text()


@pytest.mark.parametrize(
    ("measure", "label", "scale"),
    [("rmse", "RMSE (log scale)", "logarithmic"), ("sa", "SA", "linear")],
)
def test_render_ranking_figures_uses_one_scale_and_labels_values(measure, label, scale):
    actual = np.arange(1000.0, 5000, 100)
    errors = {("narrow", "a"): 5700, ("narrow", "b"): 6000, ("wide", "a"): 20, ("wide", "b"): 900}
    rows = pd.DataFrame({"project": range(40), "actual": actual})
    table = pd.concat(
        rows.assign(dataset=dataset, model=model, estimate=actual + error)
        for (dataset, model), error in errors.items()
    )
    ranking = mmre.rank(table, measure, resamples=99)
    texts = list(
        ElementTree.fromstring(plots.render_ranking_figures(ranking)["scores"]["svg"]).itertext()
    )
    assert texts.count(label) == 2
    assert scale in plots.format_ranking_figure_caption(ranking, "scores")
    assert {number(value) for value in ranking.scores["value"]} <= set(texts)


def test_rank_command_escapes_model_names_in_latex(command_output):
    _, output_directory = command_output
    for name in ("ranks", "scores", "guessing", "pairs"):
        text = (output_directory / f"{name}.tex").read_text("utf-8")
        assert r"\textbackslash{}input\{x\} 5\% \& \#1" in text and r"\input" not in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_rank_command_latex_compiles(command_output, tmp_path):
    _, output_directory = command_output
    shutil.copytree(output_directory, tmp_path, dirs_exist_ok=True)
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "results"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert "5% & #1" in PdfReader(tmp_path / "results.pdf").pages[0].extract_text()


def test_render_latex_table_splits_large_table_without_losing_cells():
    cells = pd.DataFrame(np.arange(500).reshape(50, 10)).map("<{}>".format).rename_axis("Row")
    text = latex.render_latex_table(cells, "large", "Large.")
    assert text.count(r"\begin{table*}") == 4 and text.count(r"\label") == 1
    assert text.count(r"\caption") == 1 and text.count(r"Table~\ref{tab:large}, continued") == 3
    assert all(text.count(cell) == 1 for cell in cells.to_numpy().ravel())


def test_rank_command_latex_includes_within_dataset_comparisons(command_output):
    document, output_directory = command_output
    latex_source = (output_directory / "results.tex").read_text("utf-8")
    not_significant_count = [row["better"] for row in document["within"]].count(None)
    significant_count = 26 - not_significant_count
    assert f"{significant_count} of 26 comparisons" in latex_source
    assert r"\input{within}" in latex_source
    table = (output_directory / "within.tex").read_text("utf-8")
    assert table.count(" & 15 & ") == 26 and table.count("not established") == not_significant_count
    assert not any(
        "not shown" in path.read_text("utf-8") for path in output_directory.glob("*.tex")
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_render_latex_table_multipage_table_compiles_with_one_number(tmp_path):
    cells = pd.DataFrame({"Cell": ["x"] * 60 * latex.MAX_LATEX_TABLE_ROWS}).rename_axis("Row")
    tables = [
        latex.render_latex_table(cells, "long", "Long."),
        latex.render_latex_table(cells[:1], "next", "Next."),
    ]
    (tmp_path / "long.tex").write_text(latex.render_latex_document(tables))
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "long"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert "Table 2: Next." in PdfReader(tmp_path / "long.pdf").pages[-1].extract_text()


def test_rank_command_preserves_edited_file(table, tmp_path):
    table.query("dataset == '007'").to_csv(tmp_path / "one.csv", index=False)
    arguments = [tmp_path / "one.csv", "--measure", "SA", "--out", tmp_path / "out"]
    assert f"By SA, {MODEL_NAMES[0]} ranks first on 007." in run_rank_command(*arguments).stdout
    (tmp_path / "out" / "ranks.tex").write_text("mine")
    assert "ranks.edited-1.tex" in run_rank_command(*arguments).stdout
    assert (tmp_path / "out" / "ranks.edited-1.tex").read_text() == "mine"


def test_rank_command_reads_semicolon_csv_with_decimal_comma(table, command_output, tmp_path):
    saved = table.rename(columns=str.capitalize).sample(frac=1, random_state=0)
    saved.to_csv(tmp_path / "saved.csv", sep=";", decimal=",", encoding="utf-8-sig")
    document = json.loads(run_rank_command(tmp_path / "saved.csv", "--json").stdout)
    expected, _ = command_output
    differing_keys = [key for key in document if document[key] != expected[key]]
    assert differing_keys == ["methods", "provenance"]


@pytest.mark.parametrize("file_count", [1, 2])
def test_rank_command_reports_version_seed_and_checksums(table, file_count, tmp_path):
    files = [tmp_path / name for name in ("z.csv", "a.csv")[:file_count]]
    for file, (_, rows) in zip(files, table.groupby("dataset"), strict=False):
        rows.to_csv(file, index=False)
    checksums = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    document = json.loads(run_rank_command(*files, "--json").stdout)
    sha256 = checksums[0] if file_count == 1 else checksums
    assert document["provenance"] == {"version": version("mmre"), "seed": 0, "sha256": sha256}
    for text in (document["methods"], run_rank_command(*files).stdout):
        assert f"mmre {version('mmre')} and seed 0" in text
        assert " and ".join(checksums) in text


def test_rank_command_methods_cite_sources(table, command_output, tmp_path):
    _, output_directory = command_output
    entries = (output_directory / "methods.bib").read_text("utf-8")
    assert all(f"{{{key}," in entries for key in ("shepperd2012", "demsar2006", "benavoli2016"))
    assert "stensrud" not in entries
    two_models = table[table["model"].isin(MODEL_NAMES[:2]) & (table["dataset"] == "007")]
    pd.concat(two_models.assign(dataset=name) for name in "abcdef").to_csv(tmp_path / "six.csv")
    methods = json.loads(run_rank_command(tmp_path / "six.csv", "--json").stdout)["methods"]
    for citation in ("Wilcoxon (1945)", "Holm (1979)", "Friedman (1937)", "Langdon et al. (2016)"):
        assert citation in methods


@pytest.mark.parametrize(
    ("csv_text", "expected_message"),
    [
        ("dataset,project,actual,estimate\na,1,2,3\na,2,2,3", "model"),
        ("dataset,project,model,actual,estimate\na,1,m,2,3\na,,n,2,3", "needs a project"),
        ("dataset,project,model,actual,estimate\na,1,m,2,3\na,1,n,5,3", "one actual effort"),
        ("dataset,project,model,actual,estimate\na,1,m,2,3\na,1,n,2,inf", "row 3 has 'inf'"),
    ],
)
def test_rank_command_invalid_file_exits_2_without_output(csv_text, expected_message, tmp_path):
    (tmp_path / "bad.csv").write_text(csv_text)
    result = run_rank_command(tmp_path / "bad.csv", "--out", tmp_path / "out")
    assert result.exit_code == 2 and expected_message in result.stderr
    assert not (tmp_path / "out").exists()
