"""Join the pages of a built site into one HTML document, for printing."""

import html
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from mmre.book.site.site_pages import SitePage, iter_site_pages, resolve_relative_link
from mmre.paths import BOOK_DIRECTORY

# Scales down each table or formula that is wider than the printed page.
_SHRINK_TO_FIT_SCRIPT = """
for (const box of document.querySelectorAll(".result, .pst-scrollable-table-container, div.math")) {
  const scale = box.clientWidth / box.scrollWidth;
  if (scale < 1) box.firstElementChild.style.zoom = 0.98 * scale;
}
"""


def make_pdf_destination_id(relative_url: str, anchor: str = "") -> str:
    """Return an element id for a page, or an `anchor` in it, that is unique in the whole book.

    >>> make_pdf_destination_id("manual/data.html", "table-1")
    'manual.data--table-1'
    """
    page_id = relative_url.removesuffix(".html").replace("/", ".")
    return f"{page_id}--{anchor}" if anchor else page_id


def _remove_interactive_elements(article: Any) -> None:
    """Make `article` static, in place: expand its toggles, and disable its sliders.

    Solutions are printed. Other collapsed code only lays out a result, and is removed.
    """
    for details in article.select("details.above-input"):
        if not details.find_parent(class_="tag_solution"):
            details.decompose()
    for details in article.select("details"):
        details.name = "div"
        details["class"] = ["unfolded"]
        summary = details.summary
        summary.name = "p"
        summary.attrs = {"class": "admonition-title"}
        if details.find_parent(class_="tag_solution"):
            summary.string = "Solution"
        elif summary.select(".collapsed"):
            summary.decompose()
    for element in article.select("picture > source, .how-to"):
        element.extract()
    for slider in article.select("[data-slider]"):
        del slider["data-slider"]


def _convert_links_to_anchors(page: SitePage, page_urls: set[str]) -> None:
    """Rewrite the ids and relative URLs of `page`, in place, for the single document.

    A relative link to anything but one of `page_urls`, such as a download, becomes plain text.
    """
    for element in page.article.select("[id]"):
        element["id"] = make_pdf_destination_id(page.relative_url, element["id"])
    for image in page.article.select("img[src]"):
        if not urlsplit(image["src"]).scheme:
            image["src"] = resolve_relative_link(page.relative_url, image["src"])
    for link in page.article.select("a[href]"):
        target = urlsplit(link["href"])
        if target.scheme:
            continue
        target_url = page.relative_url
        if target.path:
            target_url = resolve_relative_link(page.relative_url, target.path)
        if target_url in page_urls:
            link["href"] = "#" + make_pdf_destination_id(target_url, unquote(target.fragment))
        else:
            link.unwrap()


class PrintableBook:
    """A built site as one static document: a title, a table of contents and every page."""

    def __init__(self, site_directory: Path) -> None:
        self._site_directory = site_directory
        self._pages: Sequence[SitePage] = list(iter_site_pages(site_directory))
        page_urls = {page.relative_url for page in self._pages}
        for page in self._pages:
            _remove_interactive_elements(page.article)
            _convert_links_to_anchors(page, page_urls)
            page.article["id"] = make_pdf_destination_id(page.relative_url)

    def _render_table_of_contents(self, page_numbers: Mapping[str, int]) -> str:
        """Return a link to each page, with its page number, under the caption of its part."""
        lines = []
        for part_caption, pages in groupby(self._pages, lambda page: page.part_caption):
            caption = html.escape(part_caption)
            lines.append(f'<p class="part">{caption}</p>')
            for page in pages:
                destination_id = make_pdf_destination_id(page.relative_url)
                title = html.escape(page.title)
                page_number = page_numbers.get(destination_id, "")
                lines.append(
                    f'<a class="level-{page.toc_level}" href="#{destination_id}">'
                    f"<span>{title}</span><span>{page_number}</span></a>"
                )
        return "\n".join(lines)

    def render_html(self, page_numbers: Mapping[str, int]) -> str:
        """Return the HTML document.

        `page_numbers` maps a destination id to the number to show in the table of contents.
        """
        static_directory = self._site_directory / "_static"
        stylesheet_paths = [
            static_directory / "pygments.css",
            static_directory / "results.css",
            BOOK_DIRECTORY / "pdf.css",
        ]
        style = "\n".join(path.read_text(encoding="utf-8") for path in stylesheet_paths)
        title = html.escape(self._pages[0].title)
        table_of_contents = self._render_table_of_contents(page_numbers)
        articles = "\n".join(str(page.article) for page in self._pages)
        return f"""<!DOCTYPE html>
<html lang="en" data-theme="light">
<head><meta charset="utf-8"><title>{title}</title><style>{style}</style></head>
<body>
<header>
<p class="book-title">{title}</p>
<p>This is the whole book, with the solutions to its exercises. A figure with a slider is shown at
one setting. The code that only lays out a table or figure is left out: the site and the notebooks
have it.</p>
</header>
<nav><h1>Contents</h1>{table_of_contents}</nav>
{articles}
<script>{_SHRINK_TO_FIT_SCRIPT}</script>
</body>
</html>
"""
