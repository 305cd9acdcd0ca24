"""The bibliography that the book and the methods paragraphs cite."""

import re
from functools import cache
from typing import Any

lazy from pybtex.database import parse_file

from mmre.paths import BOOK_DIRECTORY


@cache
def load_bibliography() -> Any:
    """Return the pybtex entries of book/references.bib by citation key. The result is cached."""
    return parse_file(BOOK_DIRECTORY / "references.bib", encoding="utf-8").entries


def get_author_surnames(key: str) -> list[str]:
    return [" ".join(person.last_names) for person in load_bibliography()[key].persons["author"]]


def extract_cited_bibtex(text: str) -> str:
    """Return the BibTeX source of each entry that `text` cites by author and year.

    >>> extract_cited_bibtex("As Stensrud et al. (2003) do.").splitlines()[0]
    '@article{stensrud2003,'
    """
    source = (BOOK_DIRECTORY / "references.bib").read_text(encoding="utf-8")
    cited_entries = []
    for match in re.finditer(r"(?ms)^@\w+\{([^,]+),.*?^\}\n", source):
        citation_key = match[1]
        year = load_bibliography()[citation_key].fields["year"]
        first_author, *coauthors = map(re.escape, get_author_surnames(citation_key))
        coauthors_pattern = "".join(rf"\W+(?:and )?{coauthor}" for coauthor in coauthors)
        if re.search(rf"\b{first_author}(?:'s| et al\.|{coauthors_pattern})\W+{year}", text):
            cited_entries.append(match[0])
    return "".join(cited_entries)


def build_methods_files(paragraph: str) -> dict[str, bytes]:
    """Return methods.txt with `paragraph` and methods.bib with its citations, by file name."""
    return {
        "methods.txt": f"{paragraph}\n".encode(),
        "methods.bib": extract_cited_bibtex(paragraph).encode(),
    }
