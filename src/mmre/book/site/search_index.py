"""Write the index for search.js: an entry per section, table, figure and documented name.

Sphinx's index stores word stems, so it cannot distinguish "Table 12" from "table" and "12". Its
search also fetches each page for an excerpt, which browsers block for a site opened from file://.
"""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mmre.book.site.site_pages import SitePage, iter_site_pages


def _extract_text(elements: list[Any], separator: str = "") -> str:
    """Remove `elements` from the page and return their text, so that no other entry indexes it."""
    text = " ".join(element.extract().get_text(separator) for element in elements)
    return " ".join(text.split())


def _extract_index_entry(page: SitePage, element: Any, anchor: str, title: str) -> dict[str, str]:
    """Remove `element` from the page and return its index entry.

    The entry's "prose" is searched and used for excerpts. Its "rest" has the distinct words of
    code, tables, formulas and alt text, and is only searched.
    """
    code_text = _extract_text(element.select("pre, dt.sig"))
    table_text = _extract_text(element.select("table, .math"), " ")
    alt_text = " ".join(image.get("alt", "") for image in element("img"))
    other_words = f"{code_text} {table_text} {alt_text}".split()
    for block in element(["p", "li", "dt", "dd"]):
        block.append(" ")
    return {
        "address": f"{page.relative_url}#{anchor}" if anchor else page.relative_url,
        "title": title,
        "page": page.title,
        "part": page.part_caption,
        "prose": _extract_text([element]),
        "rest": " ".join(dict.fromkeys(other_words)),
    }


def _iter_index_entries(page: SitePage) -> Iterator[dict[str, str]]:
    """Yield the index entries of `page` in reverse document order, emptying its article."""
    article = page.article
    for element in article.select("summary, .setting"):
        element.decompose()
    # Reverse order extracts each nested element before its parent.
    for element in reversed(article.select("section, .drawing, .tabled, dl.py")):
        if element.name == "section":
            heading = element.select_one("h1, h2, h3, h4, h5, h6")
            anchor = "" if heading.name == "h1" else element["id"]
            yield _extract_index_entry(page, element, anchor, _extract_text([heading]))
        elif element.name == "dl":
            if qualified_name := element.dt.get("id"):
                yield _extract_index_entry(page, element, qualified_name, qualified_name)
        elif caption := element.select_one("p.legend"):
            # The title is a label such as "Table 12", or else the caption's first sentence.
            label = caption.select_one("strong:first-child:not(.simulated)")
            if label:
                title = _extract_text([label])
            else:
                title = textwrap.shorten(caption.get_text().split(". ")[0], 70, placeholder=" …")
            yield _extract_index_entry(page, element, element["id"], title.rstrip("."))


def write_search_index(site_directory: Path) -> None:
    """Write `searchindex.js` in `site_directory`.

    The index is a script, not JSON, because a page opened from file:// can load only scripts.
    """
    pages = iter_site_pages(site_directory, with_syntax_highlighting=False)
    entries = [entry for page in pages for entry in reversed(list(_iter_index_entries(page)))]
    entries_json = json.dumps(entries, ensure_ascii=False)
    script = f"const SEARCH_INDEX = {entries_json};\n"
    (site_directory / "searchindex.js").write_text(script, encoding="utf-8")
