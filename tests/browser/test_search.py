import re
from urllib.parse import quote

import pytest

LIST_HITS_SCRIPT = """[...document.querySelectorAll("#search-hits li")].map(hit => ({
    url: hit.querySelector("a").getAttribute("href"),
    excerpt: hit.querySelector("p").innerText,
}))"""


@pytest.fixture
def search_site(tab, site):
    """A function that searches the site, opened from file://, and returns the hits."""
    tab.goto((site / "search.html").as_uri())

    def search_site(query):
        tab.locator(".bd-search-container input").fill(query)
        return tab.evaluate(LIST_HITS_SCRIPT)

    return search_site


def test_search_ranks_table_or_figure_first_for_its_label(search_site, html_by_path):
    urls_by_label = {}
    for path, html in html_by_path.items():
        for kind, number in re.findall(r' id="(table|figure)-(\d+)"', html):
            label = f"{kind} {number}".capitalize()
            urls_by_label.setdefault(label, set()).add(f"{path}#{kind}-{number}")
    assert len(urls_by_label["Table 1"]) >= 2
    assert {"Table 12", "Figure 3"} <= set(urls_by_label)
    for query, expected_urls in urls_by_label.items():
        first_hits = search_site(query)[: len(expected_urls)]
        assert {hit["url"] for hit in first_hits} == expected_urls, query


@pytest.mark.parametrize(
    ("query", "url_pattern"),
    [
        ("Jorgensen table 1", r"jorgensen2022/.*#table-1"),
        ("table 1 stensrud", r"stensrud2003/.*#table-1"),
        ("fig. 3", r".*#figure-3"),
        ("mmre.score", r"manual/python.html#mmre.score"),
    ],
)
def test_search_first_hit(search_site, query, url_pattern):
    assert re.fullmatch(url_pattern, search_site(query)[0]["url"])


def test_search_finds_park_test_on_method_page(search_site):
    assert any("stensrud2003/method" in hit["url"] for hit in search_site("Park test")[:5])


def test_search_ignores_diacritics(search_site):
    hits = search_site("Jorgensen")
    assert hits == search_site("Jørgensen")
    assert any("Jørgensen" in hit["excerpt"] for hit in hits)


def test_search_matches_code_but_omits_it_from_excerpts(search_site):
    hits = search_site("subplots")
    assert hits
    assert not any(re.search(r"ax = plt|Show the code", hit["excerpt"]) for hit in hits)


def test_search_treats_url_query_as_plain_text(tab, site):
    query = "<img src=x onerror=alert(1)> zzzz"
    tab.goto((site / "search.html").as_uri() + "?q=" + quote(query))
    assert tab.input_value(".bd-search-container input") == query
    assert tab.inner_text("#search-count").startswith("Nothing")
