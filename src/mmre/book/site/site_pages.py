"""Parse the pages of a built site, in the order of its table of contents."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from bs4 import BeautifulSoup

_PYGMENTS_SPAN_PATTERN = re.compile(r'<span class="\w{1,3}">([^<]*)</span>')


@dataclass(frozen=True)
class SitePage:
    """One HTML page of a built site.

    Attributes
    ----------
    relative_url
        The page's path, relative to the site's root.
    title
        The text of its <h1>.
    part_caption
        The caption of its part in the table of contents, or "".
    toc_level
        1 for a chapter, and 2 for a page under a chapter.
    article
        Its <article> element, without permalinks, download links, toctrees and scripts.
    """

    relative_url: str
    title: str
    part_caption: str
    toc_level: int
    article: Any


def resolve_relative_link(page_url: str, link: str) -> str:
    """Return the target of a relative `link` on the page `page_url`, relative to the site's root.

    >>> resolve_relative_link("manual/data.html", "../index.html")
    'index.html'
    """
    return posixpath.normpath(posixpath.join(posixpath.dirname(page_url), unquote(link)))


def _parse_site_page(relative_url: str, document: Any) -> SitePage:
    """Extract a page's article, and read its part and level from the sidebar of `document`."""
    article = document.find("article", class_="bd-article")
    for element in article(class_=["headerlink", "files", "toctree-wrapper"]) + article("script"):
        element.decompose()
    current_link = document.find("nav", class_="bd-links").find("a", class_="current")
    parent_lists = current_link.find_parents("ul") if current_link else []
    caption = parent_lists[-1].find_previous_sibling("p") if parent_lists else None
    part_caption = caption.get_text() if caption else ""
    toc_level = len(parent_lists) or 1
    return SitePage(relative_url, article.h1.get_text(), part_caption, toc_level, article)


def iter_site_pages(
    site_directory: Path, *, with_syntax_highlighting: bool = True
) -> Iterator[SitePage]:
    """Yield the site's pages, following each <link rel="next"> from `index.html`.

    Parameters
    ----------
    site_directory
        The root of the site's HTML.
    with_syntax_highlighting
        Whether to keep the Pygments <span>s in code. Removing them halves the parse time.
    """
    relative_url = "index.html"
    while relative_url:
        markup = (site_directory / relative_url).read_text(encoding="utf-8")
        if not with_syntax_highlighting:
            markup = _PYGMENTS_SPAN_PATTERN.sub(r"\1", markup)
        document: Any = BeautifulSoup(markup, "html.parser")
        next_link = document.head.find("link", rel="next")
        yield _parse_site_page(relative_url, document)
        relative_url = resolve_relative_link(relative_url, next_link["href"]) if next_link else ""
