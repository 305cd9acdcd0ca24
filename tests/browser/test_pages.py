from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from mmre.execution.pages import read_book_pages

# minFontSize is the smallest rendered text in the page's figures, or 99 if there is no figure.
INSPECT_PAGE_SCRIPT = """() => ({
    links: [...document.querySelectorAll("a[href]")].map(link => link.href),
    ids: [...document.querySelectorAll("[id]")].map(element => element.id),
    overflowWidth: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    images: [...document.images].map(image => ({ width: image.naturalWidth, alt: image.alt })),
    formulas: [...document.querySelectorAll("math")].map(formula => formula.textContent),
    minFontSize: Math.min(99, ...[...document.querySelectorAll(".drawing img")].flatMap(img => {
        const svg = atob(img.currentSrc.split(",")[1]);
        const scale = img.clientWidth / svg.match(/viewBox="0 0 ([\\d.]+)/)[1];
        return [...svg.matchAll(/font(?:-size)?:[^;"]*?([\\d.]+)px/g)].map(size => size[1] * scale);
    })),
    clippedWithoutHint: [...document.querySelectorAll("article *, body:not(:has(article)) *")]
        .filter(box => box.checkVisibility() && getComputedStyle(box).overflowX !== "visible")
        .filter(box => box.scrollWidth > box.clientWidth + 1)
        .filter(box => getComputedStyle(box, "::before").visibility !== "visible")
        .map(box => box.textContent),
    prose: [...document.querySelectorAll("article p, body > p")].map(p => p.innerText).join(" "),
})"""

INSPECT_FOCUS_SCRIPT = """() => {
    const control = document.activeElement;
    const style = getComputedStyle(control);
    const outlineWidth = style.outlineStyle === "none" ? 0 : parseFloat(style.outlineWidth);
    return [control.tagName, outlineWidth, control.outerHTML.slice(0, 200)];
}"""


def load_and_inspect_page(tab, url):
    """Open `url`, wait two animation frames for the layout, and run `INSPECT_PAGE_SCRIPT`."""
    tab.goto(url)
    tab.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return tab.evaluate(INSPECT_PAGE_SCRIPT)


def test_every_page_renders_on_phone_with_valid_links(phone_tab, site, html_by_path, site_url):
    inspections = {path: load_and_inspect_page(phone_tab, site_url + path) for path in html_by_path}
    assert len(inspections) > len(read_book_pages())
    assert 10 <= min(inspection["minFontSize"] for inspection in inspections.values()) < 99
    for path, inspection in inspections.items():
        assert inspection["overflowWidth"] <= 0, path
        assert inspection["clippedWithoutHint"] == [], path
        assert len(set(inspection["ids"])) == len(inspection["ids"]), path
        for image in inspection["images"]:
            assert image["width"] > 0, path
            assert " " in image["alt"], path
        assert "\\" not in "".join(inspection["formulas"]), path
        assert "$" not in inspection["prose"], path
        assert "{cite" not in inspection["prose"], path
        for link in (urlsplit(url) for url in inspection["links"] if url.startswith(site_url)):
            target_path = unquote(link.path[1:])
            assert (site / target_path).is_file(), (path, link)
            if link.fragment:
                assert unquote(link.fragment) in inspections[target_path]["ids"], (path, link)


@pytest.mark.parametrize("width", [661, 960, 1200])
def test_index_figure_font_size_is_legible(tab, site_url, width):
    tab.set_viewport_size({"width": width, "height": 800})
    assert 10 <= load_and_inspect_page(tab, site_url + "index.html")["minFontSize"] < 99


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize("anchor", ["table-5", "table-12", "figure-3"])
def test_anchor_scrolls_target_to_just_below_header(tab, site, html_by_path, anchor, width):
    tab.set_viewport_size({"width": width, "height": 500})
    path = next(path for path, html in html_by_path.items() if f'id="{anchor}"' in html)
    page_url = (site / path).as_uri()
    load_and_inspect_page(tab, f"{page_url}#{anchor}")
    header_box = tab.locator(".bd-header-article").bounding_box()
    gap = tab.locator(f"#{anchor}").bounding_box()["y"] - header_box["y"] - header_box["height"]
    assert 0 <= gap <= 60


@pytest.mark.parametrize("width", [390, 1280])
def test_focused_control_has_visible_outline(tab, site_url, html_by_path, width):
    tab.set_viewport_size({"width": width, "height": 800})
    path = next(path for path, html in html_by_path.items() if "data-slider" in html)
    tab.goto(site_url + path)
    focused_tag_names = set()
    for _ in range(500):
        tab.keyboard.press("Tab")
        tag_name, outline_width, markup = tab.evaluate(INSPECT_FOCUS_SCRIPT)
        if tag_name == "BODY":
            break
        assert outline_width >= 2, markup
        focused_tag_names.add(tag_name)
    assert focused_tag_names >= {"A", "BUTTON", "INPUT", "SUMMARY"}


def test_primary_sidebar_opens_on_phone(phone_tab, site_url):
    phone_tab.goto(site_url + "index.html")
    phone_tab.locator(".bd-header-article .primary-toggle").click()
    phone_tab.locator("nav.bd-links a[href='references.html']").click(timeout=5000)
    phone_tab.wait_for_url("**/references.html")


def test_secondary_sidebar_closes_after_link_click_on_phone(phone_tab, site_url):
    phone_tab.goto(site_url + "beyond/totals.html")
    phone_tab.locator(".bd-header-article .secondary-toggle").click()
    sidebar = phone_tab.locator("#pst-secondary-sidebar-modal")
    sidebar.get_by_role("link", name="A fair test").click(timeout=5000)
    expect(sidebar).to_be_hidden()


def test_toggle_accessible_name_is_its_text(tab, site_url):
    tab.goto(site_url + "beyond/totals.html")
    expect(tab.locator("details.hide > summary").first).to_have_accessible_name("Show the code")


@pytest.mark.parametrize("page_name", ["size-kemerer", "size-erp", "model-dmr"])
def test_t_column_is_visible_on_phone_without_scrolling(phone_tab, site_url, page_name):
    phone_tab.goto(f"{site_url}stensrud2003/{page_name}.html")
    container = phone_tab.locator(".result").first
    column_box = container.get_by_text("T", exact=True).bounding_box()
    container_box = container.bounding_box()
    assert column_box["x"] + column_box["width"] <= container_box["x"] + container_box["width"]


@pytest.mark.parametrize("path", ["jorgensen2022/tasks.html", "stensrud2003/verdicts.html"])
def test_row_headers_stay_fixed_when_table_scrolls(phone_tab, site_url, path):
    phone_tab.goto(site_url + path)
    container = phone_tab.locator(".result").first
    headers = container.locator("tbody tr").first.locator("th").all()
    x_before = [header.bounding_box()["x"] for header in headers]
    assert container.evaluate("box => { box.scrollLeft = 1000; return box.scrollLeft }") > 0
    assert [header.bounding_box()["x"] for header in headers] == pytest.approx(x_before, abs=1)
