"""`mmre build`: its cache and failures on a two-page book, and its output for the whole book."""

import json
import re
import shutil
import tempfile

import pandas as pd
import pytest

from mmre.book.regression.baselines import read_baselines
from mmre.data.printed import load_published_values
from mmre.execution.pages import read_book_pages
from mmre.paths import BASELINES_DIRECTORY, NOTEBOOKS_DIRECTORY, PROJECT_ROOT

NOTEBOOK_SCRIPT = """# %% [markdown]
# # A page

# %% tags=["parameters"]
source = "example"

# %%
import mmre
from mmre.presentation import show

show.say(f"Total {mmre.load(source).actual.sum():.2f}.")
"""
# Appended to the package's show.py, this changes the output of every page.
SAY_WITH_PREFIX = """
_original_say = say


def say(*parts, **options):
    _original_say("Patched", *parts, **options)
"""


@pytest.fixture
def checkout(create_checkout):
    """A book of two pages: "one" loads the example, and "two" loads a.csv."""
    checkout = create_checkout(
        {"one": 'notebook = "one"', "two": 'notebook = "two"\nparameters = { source = "a.csv" }'}
    )
    checkout.write_file("notebooks/one.py", NOTEBOOK_SCRIPT)
    checkout.write_file("notebooks/two.py", NOTEBOOK_SCRIPT)
    checkout.write_file("a.csv", "Estimate,Actual\n1,2\n1,2\n1,2\n")
    checkout.write_file("b.csv", "Estimate,Actual\n1,5\n1,5\n1,5\n")
    return checkout


def build_and_list_executed_pages(checkout, **environment):
    """Run `mmre build`, which must succeed, and return the page names in its progress output."""
    process = checkout.run_command("build", **environment)
    assert process.returncode == 0, process.stderr
    return sorted(re.findall(r"\[[1-9]/\d\] (\w+)", process.stderr))


def list_row_header_links(html_path):
    """Return the target page, the anchor and the text of each link in a table's row headers."""
    html = html_path.read_text(encoding="utf-8")
    return re.findall(r'<th[^>]*><a href="\.\./([^"#]+)#([^"]+)">([^<]+)</a>', html)


@pytest.mark.slow
def test_build_executes_only_pages_with_changed_inputs(checkout):
    assert build_and_list_executed_pages(checkout) == ["one", "two"]
    assert build_and_list_executed_pages(checkout) == []

    checkout.write_file("book/index.md", "# New prose\n")
    assert build_and_list_executed_pages(checkout) == []
    assert "New prose" in checkout.read_file("_build/html/index.html")

    (checkout.root / "_build/html/one.html").unlink()
    assert build_and_list_executed_pages(checkout) == []
    assert "Total" in checkout.read_file("_build/html/one.html")

    checkout.replace_text("notebooks/one.py", "Total", "Sum")
    assert build_and_list_executed_pages(checkout) == ["one"]
    assert '<p class="finding">Sum' in checkout.read_file("_build/html/one.html")

    checkout.replace_text("book/plan.toml", "a.csv", "b.csv")
    assert build_and_list_executed_pages(checkout) == ["two"]
    assert "Total 15.00" in checkout.read_file("_build/html/two.html")

    checkout.replace_text("b.csv", "5", "7")
    assert build_and_list_executed_pages(checkout) == ["two"]
    assert "Total 21.00" in checkout.read_file("_build/html/two.html")

    module_path = "src/mmre/presentation/show.py"
    checkout.write_file(module_path, checkout.read_file(module_path) + SAY_WITH_PREFIX)
    assert build_and_list_executed_pages(checkout) == ["one", "two"]
    assert "Patched Total" in checkout.read_file("_build/html/two.html")

    # A newly installed distribution invalidates every page.
    checkout.write_file("extra/new-1.0.dist-info/METADATA", "Name: new\nVersion: 1.0\n")
    assert build_and_list_executed_pages(checkout) == ["one", "two"]


@pytest.mark.slow
def test_build_replaces_synthetic_data_once_dataset_is_available(checkout, public_paths):
    checkout.replace_text("book/plan.toml", "a.csv", "kemerer")
    cache_directory = checkout.root / "cache"
    process = checkout.run_command("build", MMRE_DATA="", MMRE_CACHE=cache_directory)
    assert "Kemerer" in process.stdout.splitlines()[-1]

    executed_pages = build_and_list_executed_pages(
        checkout, MMRE_DATA=public_paths["kemerer"].parent, MMRE_CACHE=cache_directory
    )
    assert executed_pages == ["two"]
    assert "Total 3288.7" in checkout.read_file("_build/html/two.html")


@pytest.mark.slow
def test_build_failure_names_cause_and_keeps_previous_site(checkout, read_directory):
    assert build_and_list_executed_pages(checkout) == ["one", "two"]
    files_before = read_directory(checkout.root / "_build")
    # A loop, not parametrization, so that the cases share the first build.
    for relative_path, old, new, error_pattern in [
        ("notebooks/two.py", "show.say(", "1 / 0; show.say(", "Page two .*cell 3.*ZeroDivision"),
        ("book/plan.toml", "source =", "sauce =", "parameter.*'sauce'"),
        ("book/index.md", "short book", "short book\n\n[A dead link](nowhere.md)", "nowhere.md"),
    ]:
        checkout.replace_text(relative_path, old, new)
        process = checkout.run_command("build")
        assert process.returncode == 1
        assert re.search(error_pattern, process.stderr, re.DOTALL)
        assert read_directory(checkout.root / "_build") == files_before
        checkout.replace_text(relative_path, new, old)


def test_build_is_reproducible_and_has_no_local_paths(site, run_command, tmp_path, read_directory):
    assert run_command("build", "--out", tmp_path / "rebuilt").returncode == 0
    first_files = read_directory(site)
    second_files = read_directory(tmp_path / "rebuilt")
    all_paths = first_files.keys() | second_files.keys()
    assert [path for path in all_paths if first_files.get(path) != second_files.get(path)] == []
    temporary_prefix = tempfile.gettempdir() + "/mmre-"
    for local_path in (str(PROJECT_ROOT), temporary_prefix, "site-packages"):
        assert [path for path, data in first_files.items() if local_path.encode() in data] == []


def test_build_of_unchanged_book_executes_nothing(site, run_command, tmp_path):
    """The paper outputs that are injected into the summary pages must not make those stale."""
    site_copy = shutil.copytree(site, tmp_path / "copy")
    assert "Notebooks executed: 0." in run_command("build", "--out", site_copy).stdout


def test_read_book_pages_covers_every_notebook_with_declared_parameters():
    pages = read_book_pages()
    notebook_paths = {*NOTEBOOKS_DIRECTORY.glob("*.py"), *NOTEBOOKS_DIRECTORY.glob("[!.]*/*.py")}
    assert {page.notebook_path for page in pages} == notebook_paths
    for page in pages:
        default_parameters = page.read_default_parameters()
        assert default_parameters, page.name
        assert set(page.parameters) <= set(default_parameters), page.name


def test_scorecard_page_links_every_table_and_figure_to_its_anchor(site):
    numbered_outputs = set()
    for page_url, anchor, text in list_row_header_links(site / "reproduction/scorecard.html"):
        assert f'id="{anchor}"' in (site / page_url).read_text(encoding="utf-8")
        if match := re.search(r"(Table|Figure) \d+", text):
            assert anchor == match[0].lower().replace(" ", "-")
            numbered_outputs.add((page_url.split("/")[0], match[0]))
    assert len(numbered_outputs) == 15 + 11 + 2


def test_errata_page_links_to_each_value_and_differing_cells_link_back(site, public_paths):
    errata_path = site / "reproduction/errata.html"
    links = list_row_header_links(errata_path)
    assert len(links) == (load_published_values()["evidence"] != "").sum()
    for page_url, anchor, _ in links:
        assert f'id="{anchor}"' in (site / page_url).read_text(encoding="utf-8")

    kemerer_html = (site / "stensrud2003/size-kemerer.html").read_text(encoding="utf-8")
    row_ids = re.findall(r'errata.html#([^"]+)">printed', kemerer_html)
    assert len(row_ids) == 2
    for row_id in row_ids:
        assert f'<tr id="{row_id}">' in errata_path.read_text(encoding="utf-8")


def test_scorecard_page_reports_status_counts(site, public_paths):
    html = (site / "reproduction/scorecard.html").read_text(encoding="utf-8")
    assert re.search("Of the 126 figures .*? 83 reproduce .*? 39 more .*? 4 are misprints", html)


def test_readme_figure_has_same_labels_as_index_page_figure(site, public_paths):
    cache_entry = json.loads((site / ".executed/index.json").read_text("utf-8"))
    cells = cache_entry["notebook"]["cells"]
    bundles = [output["data"] for cell in cells for output in cell.get("outputs", ())]
    (book_svg,) = [bundle["image/svg+xml"] for bundle in bundles if "image/svg+xml" in bundle]
    readme_svg = (PROJECT_ROOT / ".github/findings.svg").read_text(encoding="utf-8")
    label_pattern = re.compile(r">([A-Za-z][^<]+)</text>")
    book_labels = set(label_pattern.findall(book_svg))
    assert book_labels
    assert set(label_pattern.findall(readme_svg)) == book_labels


@pytest.mark.slow
def test_check_uses_enclosing_checkout_and_never_writes_installed_book(
    checkout, run_command, read_directory, tmp_path, public_paths
):
    """`run_command` runs this repository's package, which acts as the installed one."""
    data_before = read_directory(PROJECT_ROOT / "data")
    subdirectory = checkout.root / "notebooks" / "nested"
    subdirectory.mkdir()
    (checkout.root / "a.csv").rename(subdirectory / "a.csv")
    mirror_directory = public_paths["kemerer"].parent
    process = run_command("check", "--update", cwd=subdirectory, MMRE_DATA=mirror_directory)
    assert process.returncode == 0
    assert "Total 6.00" in checkout.read_file("data/baselines/two.json")

    process = run_command("check", "--update", cwd=tmp_path)
    assert process.returncode == 2
    assert "--update" in process.stderr and "not in a checkout" in process.stderr

    process = run_command("check", "stensrud2003/size-kemerer", cwd=tmp_path)
    assert process.returncode == 0
    assert "installed book" in process.stderr
    assert read_directory(PROJECT_ROOT / "data") == data_before


def test_scorecard_baseline_rows_sum_to_total_row():
    baseline = read_baselines(BASELINES_DIRECTORY)["reproduction/scorecard"]
    table = pd.DataFrame(baseline["Stensrud et al. tables and tests"]).T
    assert table.drop("All").sum().tolist() == table.loc["All"].tolist() == [83, 39, 4, 0, 69]
