"""`mmre replicate`, on one study that has every kind of data set."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import override
from urllib.parse import unquote

import nbformat
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from bs4 import BeautifulSoup

import mmre
from mmre.data.catalogue import load_catalogue
from mmre.errors import InputError
from mmre.execution.pages import NotebookPage
from mmre.io.studies import read_study_datasets
from mmre.replication.study import format_study_cards

TITLE_WITH_MARKUP = "<b>*A&B* $x$ {eval}`1`"
CARDS_TOML = f"""
[data.odd]
title = "{TITLE_WITH_MARKUP}"
file = "data/odd.csv"
columns = {{ actual = "Hours", size = "Screens", where = "Kept=yes" }}

[data.course]
file = "data/course.csv"
columns = {{ task = "Exercise" }}
"""
SOURCES = ["data/acme.csv", "more.toml", "data/team.csv", "data/exact.csv"]


@pytest.fixture(scope="module")
def home(run_command, simulate_estimates, tmp_path_factory):
    """A working directory with the data sets in `data`, and their built study in `out`.

    tests/conftest.py marks a test as slow if it uses a fixture of this name.
    """
    directory = tmp_path_factory.mktemp("study")
    (directory / "data").mkdir()
    (directory / "more.toml").write_text(CARDS_TOML, encoding="utf-8")
    acme, odd, team = (simulate_estimates(30, seed=seed) for seed in range(3))
    tables = {
        "acme": {"FP": acme["estimate"], "Effort": acme["actual"]},
        "odd": {"Screens": odd["estimate"], "Hours": odd["actual"], "Kept": ["no"] + 29 * ["yes"]},
        "team": {"Estimate": team["estimate"].round(), "Actual": team["actual"].round()},
        "course": {"Exercise": 15 * ["a", "b"], "Effort": team["actual"]},
        "exact": {"FP": [10, 20, 30, 50, 70], "Effort": [80, 160, 240, 400, 560]},
    }
    for name, table in tables.items():
        pd.DataFrame(table).to_csv(directory / "data" / f"{name}.csv", index=False)
    process = run_command("replicate", *SOURCES, "--out", "out", cwd=directory)
    assert process.returncode == 0, process.stderr
    return directory


@pytest.fixture
def study_directory(home):
    return home / "out"


@pytest.fixture
def home_copy(home, tmp_path):
    """A copy of `home` at another path, which a test may modify."""
    return shutil.copytree(home, tmp_path / "moved")


def parse_article(html_path):
    document = BeautifulSoup(html_path.read_text("utf-8"), "html.parser")
    return document.select_one("article.bd-article")


def list_page_paths(study_directory):
    paths = [*study_directory.glob("*.html"), *study_directory.glob("[!_]*/*.html")]
    return [path for path in paths if path.stem not in ("search", "genindex")]


@pytest.mark.parametrize(
    ("dataset_key", "expected_sections"),
    [
        ("acme", {"data", "method", "model", "size", "actual-or-predicted"}),
        ("team", {"estimates"}),
        ("course", {"tasks"}),
        ("exact", {"data"}),
    ],
)
def test_replicate_runs_only_supported_sections(study_directory, dataset_key, expected_sections):
    page_names = {path.stem for path in (study_directory / dataset_key).glob("*.html")}
    assert page_names - {"index"} == expected_sections


def test_replicate_states_unmet_requirements(study_directory):
    team_text = parse_article(study_directory / "team/index.html").text
    assert "no column of size: Sizes and efforts; OLS" in team_text
    assert "5 of its 5 rows exactly" in parse_article(study_directory / "exact/index.html").text


def test_replicate_results_match_statsmodels(home, study_directory):
    results = json.loads((study_directory / "results.json").read_text("utf-8"))
    acme_table = pd.read_csv(home / "data/acme.csv")
    size_model = smf.ols("np.log(Effort) ~ np.log(FP)", acme_table).fit()
    acme_table["residual"] = size_model.resid
    park_model = smf.ols("np.log(residual**2) ~ np.log(FP)", acme_table).fit()
    acme_results = results["datasets"]["acme"]
    assert acme_results["mmre"] == pytest.approx(abs(1 - np.exp(-size_model.resid)).mean())
    assert acme_results["park_t"] == pytest.approx(park_model.tvalues.iloc[1])
    predictions = pd.read_csv(study_directory / "acme/predictions.csv")
    assert predictions["residual"].tolist() == pytest.approx(size_model.resid.tolist())
    overview = pd.read_csv(study_directory / "tables/index/data-sets.csv", index_col=0)
    assert overview.loc["acme", "Park T"] == pytest.approx(acme_results["park_t"], rel=1e-12)


def test_replicate_pools_datasets_with_size_model(study_directory):
    results = json.loads((study_directory / "results.json").read_text("utf-8"))
    assert results["pooled"]["datasets"] == ["acme", "odd"]
    pooled_ratio = results["pooled"]["value"]
    assert f"is {pooled_ratio:.2f} times" in parse_article(study_directory / "index.html").text


def test_replicate_applies_row_filter_from_card(study_directory):
    results = json.loads((study_directory / "results.json").read_text("utf-8"))
    assert results["datasets"]["odd"]["rows"] == 29
    assert "Used 29 of 30" in parse_article(study_directory / "odd/data.html").text


def test_replicate_output_omits_book_data_and_local_paths(home, study_directory):
    catalogue_titles = "|".join(entry.title for entry in load_catalogue().values())
    book_only_pattern = rf"\b(?:{catalogue_titles})\b|[Aa]s printed|the print\b|stand-in"
    for path in list_page_paths(study_directory):
        text = parse_article(path).get_text(" ").partition("References #")[0]
        assert not re.findall(book_only_pattern, text), path
    for path in study_directory.rglob("*"):
        assert path.is_dir() or str(home).encode() not in path.read_bytes(), path


def test_replicate_writes_methods_with_bibliography(study_directory):
    methods_text = (study_directory / "methods.txt").read_text("utf-8")
    assert "Hartung and Knapp (2001)" in methods_text
    assert "acme (n = 30)" in methods_text
    assert "{hartung2001," in (study_directory / "methods.bib").read_text("utf-8")


def test_replicate_escapes_title_in_heading_and_latex(study_directory):
    for filename in ("index.html", "model.html"):
        assert TITLE_WITH_MARKUP in parse_article(study_directory / "odd" / filename).h1.text
    latex = (study_directory / "tables/index/data-sets.tex").read_text("utf-8")
    assert r"\textless{}b\textgreater{}{*}A\&B{*} \$x\$" in latex


def test_replicate_escapes_title_outside_article(study_directory):
    for path in list_page_paths(study_directory):
        assert "<b>" not in path.read_text("utf-8"), path
    document = BeautifulSoup((study_directory / "odd/index.html").read_text("utf-8"), "html.parser")
    assert document.select_one("#jb-print-docs-body h1").get_text() == TITLE_WITH_MARKUP


def test_replicate_links_each_table_and_figure_to_two_files(study_directory):
    for path in list_page_paths(study_directory):
        article = parse_article(path)
        suffixes = [unquote(link["href"]).rpartition(".")[2] for link in article.select(".files a")]
        table_count = len(article.select(".tabled"))
        figure_count = len(article.select("picture"))
        assert suffixes.count("csv") == suffixes.count("tex") == table_count, path
        assert suffixes.count("svg") == suffixes.count("pdf") == figure_count, path
        for link in article.select("a[download]"):
            assert (path.parent / unquote(link["href"])).stat().st_size
    forest_plot = (study_directory / "figures/index/forest-plot.pdf").read_bytes()
    assert forest_plot.startswith(b"%PDF")
    assert b"/Type3" not in forest_plot


@dataclass(frozen=True)
class SavedNotebookPage(NotebookPage):
    """A page whose `name` is the path of an .ipynb file."""

    @override
    def read_notebook(self):
        return nbformat.read(self.name, 4)


def test_replicate_notebook_runs_after_study_is_moved(home_copy, execute_page, monkeypatch):
    monkeypatch.chdir(home_copy / "out/notebooks")
    _, variables = execute_page(SavedNotebookPage("odd-size.ipynb", ""))
    assert variables["data"].name == TITLE_WITH_MARKUP
    assert len(variables["projects"]) == 29


def test_replicate_check_detects_changed_data_and_edited_file(
    home_copy, run_command, read_directory
):
    output_directory = home_copy / "out"
    assert run_command("replicate", "--check", "--out", ".", cwd=output_directory).returncode == 0

    acme_table = pd.read_csv(home_copy / "data/acme.csv")
    acme_table.loc[3, "Effort"] *= 1.01
    acme_table.to_csv(home_copy / "data/acme.csv", index=False)
    (output_directory / "tables/index/data-sets.tex").write_text("edited")
    files_before = read_directory(output_directory)
    process = run_command("replicate", *SOURCES, "--check", "--out", "out", cwd=home_copy)
    assert process.returncode == 1
    assert read_directory(output_directory) == files_before
    assert "acme/model: fitted line has changed" in process.stdout
    assert re.search(r"data-sets\.tex .*edited", process.stdout)
    assert "odd/" not in process.stdout


def test_replicate_executes_only_stale_pages_and_keeps_edited_file(home_copy, run_command):
    with (home_copy / "data/team.csv").open("a") as file:
        file.write("5,7\n")
    (home_copy / "out/notebooks/index.ipynb").write_text("edited")
    process = run_command("replicate", *SOURCES, "--out", "out", cwd=home_copy)
    assert "Notebooks executed: 2." in process.stdout
    assert (home_copy / "out/notebooks/index.edited-1.ipynb").read_text() == "edited"


def test_replicate_reports_all_invalid_sources_and_writes_nothing(
    run_command, write_file, tmp_path
):
    paths = [write_file("A,B\n1,2\n3,4\n5,7\n", name) for name in ("one.csv", "two.csv")]
    process = run_command("replicate", *paths, "--out", tmp_path / "out")
    assert process.returncode == 2
    assert not (tmp_path / "out").exists()
    assert "In one: " in process.stderr
    assert "In two: " in process.stderr


def test_replicate_check_rejects_directory_without_study(run_command, tmp_path):
    process = run_command("replicate", "--check", "--out", tmp_path)
    assert process.returncode == 2
    assert f"--out {tmp_path} contains no study" in process.stderr


def test_read_study_datasets_prefixes_same_filename_with_directory(tasks_csv, tmp_path):
    (tmp_path / "old").mkdir()
    copy_path = shutil.copy(tasks_csv, tmp_path / "old")
    datasets = read_study_datasets([str(tasks_csv), str(copy_path)], {})
    assert [dataset.entry.key for dataset in datasets] == [f"{tmp_path.name}/tasks", "old/tasks"]


def test_read_study_datasets_rejects_repeated_file(tasks_csv):
    with pytest.raises(InputError, match=r"Two data sets.*tasks"):
        read_study_datasets([str(tasks_csv), str(tasks_csv)], {})


def test_format_study_cards_round_trips_every_source(exports_directory, public_paths, tmp_path):
    sources = [*load_catalogue(), "example", *map(str, sorted(exports_directory.rglob("*.csv")))]
    cards_path = tmp_path / "cards.toml"
    compared_count = 0
    for source in sources:
        try:
            (dataset,) = read_study_datasets([source], {})
        except InputError:
            continue
        cards_path.write_text(format_study_cards([dataset], tmp_path), encoding="utf-8")
        reloaded = mmre.load(dataset.entry.key, catalogue=cards_path)
        expected = dataset.projects
        source_name = Path(source).name
        assert reloaded.key is None
        for attribute in ("actual", "estimates", "sizes", "labels"):
            assert getattr(reloaded, attribute).equals(getattr(expected, attribute)), source_name
        for attribute in ("name", "kind", "unit", "simulated", "corrections"):
            assert getattr(reloaded, attribute) == getattr(expected, attribute), source_name
        compared_count += 1
    # Unreadable sources are skipped above, so this guards against skipping nearly all of them.
    assert compared_count > 60
