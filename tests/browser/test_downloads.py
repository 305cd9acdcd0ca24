import json

import pytest

from mmre.execution.pages import read_book_pages


@pytest.mark.parametrize("scheme", ["file", "http"])
def test_download_button_saves_page_notebook(tab, site_url, site, scheme):
    root_url = site_url if scheme == "http" else site.as_uri() + "/"
    tab.goto(root_url + "stensrud2003/model-kemerer.html")
    tab.get_by_role("button", name="Download this page").click()
    with tab.expect_download() as download:
        tab.locator("a.btn-download-source-button").click()
    content = download.value.path().read_bytes()
    assert download.value.suggested_filename == "model-kemerer.ipynb"
    assert content == (site / "_sources/stensrud2003/model-kemerer.ipynb").read_bytes()
    cells = json.loads(content)["cells"]
    assert any('source = "kemerer"' in "".join(cell["source"]) for cell in cells)


def test_download_exists_for_every_executed_page(site):
    for page in read_book_pages():
        assert json.loads((site / "_sources" / f"{page.name}.ipynb").read_text("utf-8"))["cells"]
