"""Tests that the papers' chapters show their method, and that the package's results match."""

import ast
import re
import subprocess
import sys
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad

import mmre
from mmre.book import paper_outputs
from mmre.book.regression.scorecard import build_scorecard
from mmre.data.catalogue import load_catalogue
from mmre.errors import InputError
from mmre.execution.pages import read_book_pages
from mmre.paths import BOOK_DIRECTORY
from mmre.presentation import paper
from mmre.statistics.tasks import score_tasks

PAGES = {page.name: page for page in read_book_pages() if paper_outputs.get_paper_id(page)}
NOTEBOOKS = {page.notebook: page.read_notebook() for page in PAGES.values()}
HIDDEN_CELL_TAGS = {"hide-input", "remove-input", "remove-cell", "solution"}


def list_code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def get_tags(cell):
    return set(cell.metadata.get("tags", ()))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_chapter_separates_method_from_captions_and_ends_with_solution(name):
    cells = list_code_cells(NOTEBOOKS[name])
    visible_cells = [cell for cell in cells if not get_tags(cell) & HIDDEN_CELL_TAGS]
    assert visible_cells
    caption_call_pattern = r"show\.(say|table|figure|slider)|paper\.(table|name|beside|labels)"
    assert not any(re.search(caption_call_pattern, cell.source) for cell in visible_cells)
    assert all(cell in visible_cells for cell in cells if re.search("(?m)^import ", cell.source))
    assert not any("show.say" in cell.source for cell in cells if "hide-input" in get_tags(cell))
    assert cells[-1] is NOTEBOOKS[name].cells[-1]
    assert "solution" in get_tags(cells[-1])


def test_chapters_use_only_names_in_notebooks_manual():
    names = set()
    for cell in (cell for notebook in NOTEBOOKS.values() for cell in list_code_cells(notebook)):
        for node in ast.walk(ast.parse(cell.source)):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("mmre"):
                names |= {alias.name for alias in node.names} - {"show", "paper"}
        names |= set(
            re.findall(
                r"(?<![\w.])(?:mmre|show|paper)\.(?!findings|presen|data|stat)\w+", cell.source
            )
        )
    manual = (BOOK_DIRECTORY / "manual" / "notebooks.md").read_text(encoding="utf-8")
    assert {"mmre.load", "show.say", "paper.table"} <= names
    assert [name for name in names if f"`{name}" not in manual] == []


@pytest.mark.parametrize("data_set", ["kemerer", "erp"])
def test_fit_loglinear_matches_model_and_size_pages(data_set, execute_page):
    _, model_variables = execute_page(PAGES[f"stensrud2003/model-{data_set}"])
    _, size_variables = execute_page(PAGES[f"stensrud2003/size-{data_set}"])
    fit = mmre.fit_loglinear(
        actual=model_variables["data"].actual, size=model_variables["data"].sizes
    )
    assert_allclose(fit.regression.table, model_variables["table"].iloc[:-1, :4])
    assert_allclose(fit.predict(), model_variables["projects"].predicted)
    assert_allclose(list(fit.inflation.values()), list(model_variables["inflation"].values()))
    assert_allclose(
        [fit.r_squared, fit.normality_p, fit.mmre, fit.tests.ols_t, fit.tests.park_t],
        [
            *(model_variables["model"].rsquared, model_variables["normality_p"]),
            *(
                size_variables["projects"].mre.mean(),
                size_variables["slope_t"],
                size_variables["park_t"],
            ),
        ],
    )


def test_score_tasks_matches_tasks_page(execute_page):
    _, variables = execute_page(PAGES["jorgensen2022/tasks"])
    scores = score_tasks(task=variables["efforts"].task, actual=variables["efforts"].effort)
    assert_allclose(scores.table, variables["table"])


@pytest.fixture
def user_frame(simulate_estimates):
    """A user's DataFrame with `effort`, `size`, and a `size_class` that no page should use."""
    sample = simulate_estimates(60)
    rows = pd.DataFrame({"effort": sample["actual"], "size": sample["estimate"]})
    rows["size_class"] = np.resize([1, 2, 3, 4, 5], 60)
    yield rows
    plt.close("all")


def iter_cells_with_user_frame(name, rows, variables):
    """Yield each code cell of the notebook `name`, except solutions, with the source to execute.

    The cell that loads data is replaced by one that assigns a copy of `rows`, which is stored in
    `variables` with any further columns that the notebook requires.
    """
    cost_driver_names = load_catalogue()["cocomo81"].stand_in["factors"]
    ratings = pd.DataFrame(
        np.random.default_rng(0).uniform(1, 2, (60, 15)), columns=cost_driver_names
    )
    variables["user_frame"] = {
        "jorgensen2022/3_tasks": rows[["effort"]].assign(task=np.resize(["a", "b"], 60)),
        "jorgensen2022/3_checks": ratings.assign(actual=rows.effort, loc=rows["size"]),
        "stensrud2003/5_languages": rows.assign(Language=np.resize(["1", "2", "3"], 60)),
    }.get(name, rows)
    cells = [cell for cell in list_code_cells(NOTEBOOKS[name]) if "solution" not in get_tags(cell)]
    for cell in cells:
        is_loading = "mmre.load(" in cell.source
        yield cell, "projects = efforts = user_frame.copy()" if is_loading else cell.source


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_visible_cells_run_on_user_frame_and_display_result(name, user_frame, capsys):
    variables = {}
    with plt.rc_context():
        for cell, source in iter_cells_with_user_frame(name, user_frame, variables):
            if not get_tags(cell) & HIDDEN_CELL_TAGS:
                exec(source, variables)
                has_output = bool(capsys.readouterr().out or plt.get_fignums())
                assert has_output == ("uncaptioned" in get_tags(cell)), source
                plt.close("all")
    assert any("uncaptioned" in get_tags(cell) for cell in list_code_cells(NOTEBOOKS[name]))


@pytest.mark.parametrize("name", ["4_method", "6_mre_and_size", "9_verdicts"])
def test_visible_cells_print_park_t_for_user_frame(name, user_frame, capsys):
    variables = {}
    with plt.rc_context():
        for cell, source in iter_cells_with_user_frame(
            f"stensrud2003/{name}", user_frame, variables
        ):
            if not get_tags(cell) & HIDDEN_CELL_TAGS:
                exec(source, variables)
    plt.close("all")
    fit = mmre.fit_loglinear(actual=user_frame.effort, size=user_frame["size"])
    assert re.search(rf"Park.* {fit.tests.park_t:.2f}\n", capsys.readouterr().out)


@pytest.mark.parametrize(
    "name", [name for name, notebook in NOTEBOOKS.items() if "mmre.load(" in str(notebook.cells)]
)
def test_captions_never_attribute_user_frame_to_paper(name, user_frame, capsys):
    variables = {}
    with plt.rc_context():
        for _, source in iter_cells_with_user_frame(name, user_frame, variables):
            exec(source, variables)
    output_text = capsys.readouterr().out
    assert "your data" in output_text and "<" not in output_text and len(output_text) < 10_000
    assert not re.search(
        "Albrecht|Kemerer|DMR|Accenture|COCOMO-81|Twenty|match the print", output_text
    )


def test_described_keeps_subset_of_simulated_rows_simulated():
    data = mmre.load("accenture-erp")
    rows = paper.frame(data)
    assert paper.described(rows.assign(predicted=1), data) is data
    subset = paper.described(rows[:20], data)
    assert (subset.name, subset.key, subset.simulated) == ("your data", None, True)
    assert not paper.described(rows.assign(effort=rows.effort + 1), data).simulated


def test_model_and_size_pages_import_no_feature_package(public_paths):
    """The import-linter contracts cover neither a notebook's imports nor resolved lazy imports."""
    paths = [
        str(PAGES[f"stensrud2003/{name}-albrecht"].notebook_path) for name in ("model", "size")
    ]
    script = f"import runpy, sys\nfor path in {paths}: runpy.run_path(path)\nprint(*sys.modules)"
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    assert process.returncode == 0, process.stderr
    imported_modules = process.stdout.splitlines()[-1].split()
    forbidden_packages = {"mmre.cli", "mmre.evaluation", "mmre.forecasting", "mmre.ranking"}
    assert "mmre.statistics.size.size_trend" in imported_modules
    assert forbidden_packages.isdisjoint(imported_modules)


def test_measures_page_fits_minimize_their_criteria(execute_page):
    _, variables = execute_page(PAGES["stensrud2003/measures"])
    for name, loss in variables["criteria"].items():
        mean_losses = {
            fit: loss(variables["effort"], line).mean() for fit, line in variables["fits"].items()
        }
        assert min(mean_losses, key=mean_losses.get) == name
    min_mmre_predictions = variables["fits"]["Minimum MMRE"]
    log_ols_predictions = variables["fits"]["OLS on logs"]
    assert_allclose(
        log_ols_predictions,
        mmre.fit_loglinear(actual=variables["effort"], size=np.exp(variables["x"])).predict(),
    )
    assert mmre.best_multiplier(
        actual=variables["effort"], estimate=min_mmre_predictions
    ) == pytest.approx(1)


def test_mode_page_expected_mre_matches_scipy_integration(execute_page):
    _, variables = execute_page(PAGES["jorgensen2022/mode"])
    for name, (shape, mode) in variables["shapes"].items():
        bounds = shape.ppf([1e-12, 1 - 1e-12])
        integral = quad(
            lambda y, s=shape, e=mode: abs(y - e) / y * s.pdf(y), *bounds, points=[mode]
        )
        assert variables["table"].loc[name, "Mode"] == pytest.approx(integral[0], rel=1e-4)


def test_build_scorecard_gives_simulated_data_no_data_status(execute_page, monkeypatch, tmp_path):
    monkeypatch.setenv("MMRE_DATA", "")
    monkeypatch.setenv("MMRE_CACHE", str(tmp_path))
    pages = [PAGES["stensrud2003/data"], PAGES["stensrud2003/size-dmr"]]
    notebooks = {page.name: execute_page(page)[0].notebook for page in pages}
    scorecard = build_scorecard(
        paper_outputs.collect_paper_outputs(pages, notebooks, lambda _: {})["values"]
    )
    assert np.count_nonzero(scorecard["page"]) > 80 and set(scorecard["status"]) == {"no-data"}


def test_size_page_with_other_size_column_omits_published_table(execute_page, public_paths):
    page = replace(PAGES["stensrud2003/size-dmr"], parameters={"source": "dmr", "size": "Entities"})
    notebook = execute_page(page, figures="svg")[0].notebook
    output_text = [
        output.data["text/html"] for cell in list_code_cells(notebook) for output in cell.outputs
    ]
    assert not any("Table 15" in text or "printed" in text for text in output_text)


@pytest.fixture
def execute_page_on_columns(execute_page, tmp_path):
    """A function that executes the page `name` on a CSV file of `columns`.

    It returns the text of all outputs, and the notebook's global variables.
    """

    def execute_on_columns(name, columns, **parameters):
        pd.DataFrame(columns).to_csv(tmp_path / "user.csv", index=False)
        parameters |= {"source": str(tmp_path / "user.csv"), "actual": "Effort"}
        executed, variables = execute_page(replace(PAGES[name], parameters=parameters))
        outputs = [output for cell in list_code_cells(executed.notebook) for output in cell.outputs]
        return " ".join(output.data["text/plain"] for output in outputs), variables

    return execute_on_columns


@pytest.mark.parametrize("name", ["measures", "method", "model-dmr", "size-dmr", "verdicts"])
@pytest.mark.parametrize(
    ("size", "effort", "message_fragment"),
    [
        ([1, 2, 3, 5, 8], [8, 16, 24, 40, 64], "5 of its 5 rows"),
        ([1, 2, 3, 5, 8], [7, 7, 7, 7, 7], "5 of its 5 rows"),
        ([3, 3, 3, 3, 8], [4, 9, 5, 7, 20], "1 of its 5 rows"),
        ([5, 5, 5, 5, 5], [4, 9, 5, 7, 20], "'Size' adds nothing"),
        ([2, 2, 8, 8], [4, 9, 9, 4], "same effort"),
    ],
)
def test_page_rejects_degenerate_fit(name, size, effort, message_fragment, execute_page_on_columns):
    with pytest.raises(InputError, match=message_fragment):
        execute_page_on_columns(
            f"stensrud2003/{name}", {"Size": size, "Effort": effort}, size="Size"
        )


def test_median_split_keeps_tied_sizes_together(execute_page_on_columns):
    columns = {"Size": [3] * 3 + [8] * 7, "Effort": [2, 5, 7, 9, 12, 15, 11, 30, 22, 17]}
    _, method_variables = execute_page_on_columns("stensrud2003/method", columns, size="Size")
    _, size_variables = execute_page_on_columns("stensrud2003/size-dmr", columns, size="Size")
    assert list(method_variables["large"]) == [False] * 3 + [True] * 7
    assert size_variables["large"] == pytest.approx(size_variables["projects"].mre[3:].mean())


@pytest.mark.parametrize(
    ("row_count", "growth", "expected"),
    [
        (400, 1, "find a trend in user.csv"),
        (400, 0, "no significant trend in user.csv. Our interval rules out"),
        (6, 0, "still possible for user.csv"),
    ],
)
def test_verdicts_page_matches_simulated_trend(
    row_count, growth, expected, execute_page_on_columns
):
    size = np.geomspace(10, 100, row_count)
    noise = np.resize([0.2, -0.3, 0.05, -0.1, 0.3, -0.2], row_count) * (size / 30) ** growth
    columns = {"Size": size, "Effort": size * np.exp(noise)}
    output_text, _ = execute_page_on_columns("stensrud2003/verdicts", columns, size="Size")
    assert expected in output_text
    assert ("still possible" in output_text) == (row_count == 6)


def test_verdicts_page_names_influential_outlier(execute_page_on_columns):
    size = np.geomspace(10, 100, 200)
    effort = size * np.exp(np.resize([0.2, -0.3, 0.05, -0.1, 0.3, -0.2], 200))
    effort[-2] /= 1000
    output_text, _ = execute_page_on_columns(
        "stensrud2003/verdicts", {"Size": size, "Effort": effort}, size="Size"
    )
    assert re.search("verdict turns.*: Row 200,", output_text)

    effort = size * np.random.default_rng(5).lognormal(0, 0.4, 200)
    effort[-2] /= 1000
    output_text, _ = execute_page_on_columns(
        "stensrud2003/verdicts", {"Size": size, "Effort": effort}, size="Size"
    )
    assert "would decide" in output_text
    assert "is Row 200." in output_text
    assert "rules out" not in output_text


def test_tasks_page_scores_constant_efforts_as_tie_and_never_late(execute_page_on_columns):
    columns = {"Task": ["a"] * 7 + ["b"] * 7, "Effort": [0.1] * 7 + [7.3] * 7}
    _, variables = execute_page_on_columns("jorgensen2022/tasks", columns, task="Task")
    assert list(variables["wins"]) == [2, 2, 2] and not variables["late"].any()
    with pytest.raises(ValueError, match="`task`"):
        execute_page_on_columns("jorgensen2022/tasks", columns)


def test_power_page_size_test_matches_size_dependence(simulate_estimates):
    notebook = next(
        page for page in read_book_pages() if page.name == "beyond/power"
    ).read_notebook()
    variables = {}
    for cell in list_code_cells(notebook):
        if not get_tags(cell) & HIDDEN_CELL_TAGS:
            exec(cell.source, variables)
        if "size_test" in variables:
            break
    for row_count, sigma in [(15, 0.3), (40, 1.2), (300, 0.6)]:
        effort, size = simulate_estimates(row_count, sigma).values()
        predicted = mmre.fit_loglinear(actual=effort, size=size).predict()
        projects = pd.DataFrame({"predicted": predicted, "residual": np.log(effort / predicted)})
        projects["mre"] = mmre.mre(actual=effort, estimate=predicted)
        result = mmre.size_dependence(actual=effort, estimate=predicted)
        expected = [*vars(result.ratio).values(), result.p_value]
        assert_allclose(variables["size_test"](projects), expected, rtol=1e-5)


@pytest.mark.parametrize("page", read_book_pages(), ids=lambda page: page.name)
def test_every_exercise_is_followed_by_solution(page):
    cells = page.read_notebook().cells
    for cell, next_cell in zip(cells, [*cells[1:], None], strict=True):
        assert "Things to try" not in cell.source
        if cell.cell_type == "markdown" and re.search(r"(?m)^\*\*\d\.\*\*", cell.source):
            assert next_cell and "solution" in get_tags(next_cell)


def test_size_page_marks_and_explains_suspected_misprint(execute_page):
    notebook = execute_page(PAGES["stensrud2003/size-erp"])[0].notebook
    output_text = [
        output.data["text/plain"] for cell in list_code_cells(notebook) for output in cell.outputs
    ]
    (table,) = [text for text in output_text if text.startswith("As printed")]
    assert "† marks a suspected misprint" in table and "−5.64†" in table
