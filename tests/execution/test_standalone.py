import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mmre.execution.standalone import make_standalone_notebook


def build_notebook(prose=""):
    cell_by_tag = {
        "prose": new_markdown_cell(prose),
        "parameters": new_code_cell('source = "é"  # a file\nseed = (\n    1\n)\nσ = 2'),
        "injected-parameters": new_code_cell('source = "/somewhere/tasks.csv"'),
    }
    for tag, cell in cell_by_tag.items():
        cell.metadata.tags = [tag]
    return new_notebook(cells=list(cell_by_tag.values()))


@pytest.mark.parametrize("source", ["a.csv", 'Jørgensen\'s "new" \\ file\n日本語.csv'])
def test_make_standalone_notebook_merges_parameter_cells_and_keeps_comments(source):
    _, cell = make_standalone_notebook(
        build_notebook(), {"source": source, "seed": {"where": []}}
    ).cells
    values = {}
    exec(cell.source, None, values)
    assert values == {"source": source, "seed": {"where": []}, "σ": 2}
    assert "# a file" in cell.source


def test_make_standalone_notebook_replaces_citations_and_internal_links():
    prose = "{cite:t}`stensrud2003` use [a\ntest](method.ipynb) {cite:p}`gujarati2003`."
    notebook = make_standalone_notebook(build_notebook(prose + " [Site](https://example.org)"), {})
    assert notebook.cells[0].source == (
        "Stensrud et al. (2003) use a\ntest (Gujarati 2003). [Site](https://example.org)"
    )
