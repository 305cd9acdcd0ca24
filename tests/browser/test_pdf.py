import re
import shutil

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from mmre.book.site.pdf import PDF_FILENAME, add_pdf_to_site, get_sandbox_flags
from mmre.book.site.print_page import PrintableBook, make_pdf_destination_id
from mmre.book.site.site_pages import iter_site_pages


@pytest.fixture(scope="module")
def site_with_pdf(site, browser, tmp_path_factory):
    """A copy of the built book, with its PDF."""
    site_copy = shutil.copytree(site, tmp_path_factory.mktemp("site_with_pdf") / "html")
    add_pdf_to_site(site_copy)
    return site_copy


@pytest.fixture(scope="module")
def pdf(site_with_pdf):
    return PdfReader(site_with_pdf / PDF_FILENAME)


def normalize_text(text):
    """Keep only what text extraction preserves: alphanumerics, except the ligatures' f, i and l."""
    return re.sub(r"[^a-eg-hj-km-zA-Z0-9]", "", text)


@pytest.fixture(scope="module")
def pdf_page_texts(pdf):
    return [normalize_text(pdf_page.extract_text()) for pdf_page in pdf.pages]


def test_pdf_table_of_contents_has_correct_page_numbers(site, html_by_path, pdf, pdf_page_texts):
    site_pages = list(iter_site_pages(site))
    assert {page.relative_url for page in site_pages} == set(html_by_path) - {"search.html"}
    contents_text = pdf_page_texts[0] + pdf_page_texts[1]
    for page in site_pages:
        destination = pdf.named_destinations["/" + make_pdf_destination_id(page.relative_url)]
        page_index = pdf.get_destination_page_number(destination)
        page_number = str(page_index + 1)
        title = normalize_text(page.title)
        assert pdf_page_texts[page_index].removeprefix(page_number).startswith(title)
        assert title + page_number in contents_text


def test_pdf_links_are_internal_or_http(site, pdf):
    document = BeautifulSoup(PrintableBook(site).render_html({}), "html.parser")
    link_targets = {link["href"][1:] for link in document.select("a[href^='#']")}
    assert link_targets <= {element["id"] for element in document.select("[id]")}
    links = [
        annotation.get_object()
        for pdf_page in pdf.pages
        for annotation in pdf_page.get("/Annots", ())
    ]
    assert all(link["/A"]["/URI"].startswith("http") for link in links if "/A" in link)
    destinations = {link["/Dest"] for link in links if "/Dest" in link}
    assert len(destinations) > 50
    assert destinations <= set(pdf.named_destinations)


def test_pdf_has_solutions_but_no_toggles(html_by_path, pdf_page_texts):
    text = "".join(pdf_page_texts)
    for prompt in ("Show the code", "Hide the code", "Hide the solution", "Scroll sideways"):
        assert normalize_text(prompt) not in text
    solution_count = sum(html.count("tag_solution") for html in html_by_path.values())
    assert text.count(normalize_text("Solution")) >= solution_count > 0


def test_printable_book_has_no_element_wider_than_page(site, tab):
    cells = "<td>1,000</td>" * 30
    wide_table = f'<div class="result"><table><tr>{cells}</tr></table></div>'
    tab.emulate_media(media="print")
    tab.set_content(PrintableBook(site).render_html({}).replace("</nav>", f"</nav>{wide_table}", 1))
    list_overflows_script = """[...document.querySelectorAll("table, img, pre, math, p, li, dt")]
        .filter(element => element.getBoundingClientRect().right > document.body.clientWidth + 1
            || (element.tagName !== "TABLE" && element.scrollWidth > element.clientWidth + 9))
        .map(element => element.textContent.slice(0, 80))"""
    assert tab.evaluate(list_overflows_script) == []


def test_add_pdf_to_site_adds_link_to_every_page(site_with_pdf, html_by_path):
    for relative_path, html_without_pdf in html_by_path.items():
        assert not re.search(r'href="[./]*mmre\.pdf"', html_without_pdf)
        path = site_with_pdf / relative_path
        match = re.search(r'href="([./]*mmre\.pdf)"', path.read_text("utf-8"))
        assert (path.parent / match[1]).is_file()


@pytest.mark.parametrize(("user_id", "expected"), [(0, ["--no-sandbox"]), (1000, [])])
def test_get_sandbox_flags_only_for_root(user_id, expected, monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: user_id, raising=False)
    assert get_sandbox_flags() == expected
