"""`mmre check`, on a book of one page that is executed in this process."""

import json
import shutil
from dataclasses import replace
from functools import partial

import pytest

from mmre import paths
from mmre.book.regression import baselines
from mmre.book.regression.check import check_book_with_executor
from mmre.data.catalogue import compute_file_checksum, load_catalogue
from mmre.errors import InputError, RunError
from mmre.execution import read_book_pages

PAGE_NAME = "stensrud2003/size-kemerer"
NOTEBOOK_PATH = "notebooks/stensrud2003/6_mre_and_size.py"
BASELINE_PATH = f"data/baselines/{PAGE_NAME}.json"
# A line of the notebook after which a test inserts code.
SLOPE_LINE = "slope_t = slope.tvalues.iloc[1]\n"
NO_OP_CALL = "(lambda *_, **__: None)("


@pytest.fixture
def checkout(create_checkout, public_paths, monkeypatch):
    """A one-page book with a copy of the public data in `mirror`, which the package now uses."""
    entry = 'notebook = "stensrud2003/6_mre_and_size"\nparameters = { source = "kemerer" }'
    checkout = create_checkout({PAGE_NAME: entry})
    mirror_directory = checkout.root / "mirror"
    mirror_directory.mkdir()
    for path in public_paths.values():
        shutil.copyfile(path, mirror_directory / path.name)
    monkeypatch.setenv("MMRE_DATA", str(mirror_directory))
    monkeypatch.setenv("MMRE_CACHE", str(checkout.root / "cache"))
    monkeypatch.setattr(paths, "PROJECT_ROOT", checkout.root)
    monkeypatch.setattr(paths, "BASELINES_DIRECTORY", checkout.root / "data" / "baselines")
    monkeypatch.setattr("mmre.execution.pages.BOOK_DIRECTORY", checkout.root / "book")
    monkeypatch.setattr("mmre.execution.pages.NOTEBOOKS_DIRECTORY", checkout.root / "notebooks")
    return checkout


@pytest.fixture
def check_book(checkout, execute_page):
    """`check_book_with_executor` on `checkout`, with an executor that needs no kernel."""

    def execute_pages(pages):
        return {page.name: execute_page(page)[0] for page in pages}

    return partial(check_book_with_executor, execute_pages)


def join_problems(result):
    return "\n".join(result.problems)


def test_check_book_ignores_color_change(checkout, check_book):
    checkout.replace_text(NOTEBOOK_PATH, 'set_color("black")', 'set_color("green")')
    result = check_book()
    document = result.to_dict()
    assert document["problems"] == []
    assert {figure["name"]: figure["status"] for figure in document["figures"]} == {
        f"{PAGE_NAME}: {name}": "same" for name in ("Figure 9", "Table 13", "(sentences)")
    }
    required_keys = {"paper", "where", "dataset", "quantity", "printed", "computed", "status"}
    assert document["printed"]
    assert all(required_keys <= set(value) for value in document["printed"])
    expected = "Stensrud et al., tables and tests: 9 checkable; 7 reproduced, 2 misprinted."
    assert result.format_summary_lines()[0] == expected


def test_check_book_detects_changed_data_even_with_updated_checksum(
    checkout, check_book, monkeypatch
):
    checkout.replace_text("mirror/kemerer.csv", "69.9,", "79.9,")
    with pytest.raises(RunError, match="checksum"):
        check_book()

    new_checksum = compute_file_checksum(checkout.root / "mirror/kemerer.csv")
    updated_entry = replace(load_catalogue()["kemerer"], sha256=new_checksum)
    monkeypatch.setitem(load_catalogue(), "kemerer", updated_entry)
    problems = join_problems(check_book())
    assert "Table 13 (Constant, SE Coef) is printed as 0.2628" in problems
    assert f"{PAGE_NAME}: Figure 9 has changed" in problems


def test_check_book_detects_changed_formula_even_after_update(checkout, check_book):
    checkout.replace_text(
        NOTEBOOK_PATH, "predicted) / projects.effort", "predicted) / projects.predicted"
    )
    assert f"{PAGE_NAME}: Table 13 has changed" in join_problems(check_book())
    assert "is printed as" in join_problems(check_book(should_update_baselines=True))


def test_check_book_detects_moved_point_until_update(checkout, check_book):
    perturbed_mre = "projects.mre.replace(projects.mre.min(), 1.01 * projects.mre.min())"
    checkout.replace_text(
        NOTEBOOK_PATH, "sns.regplot(projects,", f"sns.regplot(projects.assign(mre={perturbed_mre}),"
    )
    problems = join_problems(check_book())
    assert f"{PAGE_NAME}: Figure 9 has changed" in problems
    assert "y mean log: was -" in problems
    assert check_book(should_update_baselines=True).problems == []
    assert check_book().problems == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("show.figure(", NO_OP_CALL, "Figure 9 has vanished"),
        (
            "projects.mre.max()",
            "projects.mre.min()",
            "was: MMRE is 0.433, and the largest MRE is 1",
        ),
        ("t_verdict(park_t)", "t_verdict(2 * park_t)", "Park's test is significant, rising"),
        ("with the least-squares line", "with some line", "a sentence has changed"),
        ("show.account(data)", "pass", "was: Kemerer."),
        (SLOPE_LINE, SLOPE_LINE + "print(len(projects))\n", "is:  15"),
        (
            SLOPE_LINE,
            SLOPE_LINE + 'show.figure(plt.gca(), "extra", "", alt="", data=data)\n',
            "extra is new",
        ),
    ],
    ids=[
        "removed figure",
        "changed number",
        "changed verdict",
        "changed caption",
        "removed sentence",
        "added print",
        "added figure",
    ],
)
def test_check_book_detects_visible_change(old, new, expected, checkout, check_book):
    checkout.replace_text(NOTEBOOK_PATH, old, new)
    assert expected in join_problems(check_book())


def test_check_book_detects_verdict_changed_by_package(check_book, monkeypatch):
    monkeypatch.setattr("mmre.findings.verdicts.CRITICAL_T", 1)
    assert "The slope test is significant" in join_problems(check_book())


def test_extract_page_summaries_rejects_figure_that_bypasses_show(checkout, execute_page):
    notebook = execute_page(read_book_pages()[0])[0].notebook
    notebook.cells[-1].outputs.append({"data": {"image/png": ""}})
    with pytest.raises(RunError, match="bypasses `show`"):
        baselines.extract_page_summaries(PAGE_NAME, notebook)


def test_check_book_with_missing_dataset_writes_no_baselines(checkout, check_book, read_directory):
    (checkout.root / "mirror" / "china.arff").unlink()
    checkout.replace_text(NOTEBOOK_PATH, "show.figure(", NO_OP_CALL)
    data_before = read_directory(checkout.root / "data")
    assert "China" in join_problems(check_book(should_update_baselines=True))
    assert read_directory(checkout.root / "data") == data_before


def test_check_book_with_page_name_leaves_other_pages_untouched(checkout, check_book):
    checkout.replace_text(
        "book/plan.toml", f'["{PAGE_NAME}"]', f'[broken]\nnotebook = "short"\n["{PAGE_NAME}"]'
    )
    checkout.write_file("notebooks/short.py", '# %% tags=["parameters"]\nx = 0\n\n# %%\n1 / x\n')
    checkout.write_file("data/baselines/broken.json", '{"kept": {}}')
    assert check_book(f"{PAGE_NAME}.html", should_update_baselines=True).problems == []
    assert (checkout.root / "data/baselines/broken.json").is_file()


def test_check_book_suggests_name_for_unknown_page(check_book):
    with pytest.raises(InputError, match=f"Did you mean {PAGE_NAME}"):
        check_book("size-kemerer")


def test_check_book_compares_figures_if_baseline_has_no_sentences(checkout, check_book):
    baseline = json.loads(checkout.read_file(BASELINE_PATH))
    del baseline[baselines.SENTENCES_KEY]
    checkout.write_file(BASELINE_PATH, json.dumps(baseline))
    result = check_book()
    assert result.problems == []
    assert "no sentences" in result.format_summary_lines()[-1]

    checkout.replace_text(BASELINE_PATH, '"count": 15', '"count": 16')
    assert "Figure 9 has changed" in join_problems(check_book())


def test_check_book_accepts_readme_numbers_from_linked_page(checkout, check_book):
    checkout.write_file(
        "README.md",
        f"## Results\n\n- MMRE is\n  0.433, and at most 1.67. [Page]({NOTEBOOK_PATH})\n\n## 99\n",
    )
    assert check_book().problems == []


@pytest.mark.parametrize(
    ("claim", "unsupported_number"),
    [("0.434", "0.434"), ("1.67, and at most 0.433", "0.433")],
    ids=["wrong value", "wrong order"],
)
def test_check_book_rejects_readme_number_not_on_linked_page(
    claim, unsupported_number, checkout, check_book
):
    checkout.write_file(
        "README.md", f"## Results\n\n- MMRE is\n  {claim}. [Page]({NOTEBOOK_PATH})\n\n## 99\n"
    )
    assert join_problems(check_book()).startswith(f"README.md has {unsupported_number} ")


def test_check_book_rejects_readme_number_without_link(checkout, check_book):
    checkout.write_file("README.md", "## Results\n\n- MMRE is 0.433.\n")
    assert "links to no page" in join_problems(check_book())


def test_write_baselines_keeps_old_digits_within_tolerance(tmp_path):
    old_summaries = {"page": {"a": [1.0], "b": [2.0]}}
    new_summaries = {"page": {"a": [1 + 1e-12], "b": [2.5]}}
    baselines.write_baselines(tmp_path, old_summaries, should_remove_stale=True)
    baselines.write_baselines(tmp_path, new_summaries, should_remove_stale=True)
    assert baselines.read_baselines(tmp_path) == {"page": {"a": [1.0], "b": [2.5]}}
