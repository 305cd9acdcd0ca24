"""Build the book as a website and a PDF, and check that its results have not changed.

- `build` executes the stale notebooks and runs Jupyter Book.
- `build_cache` hashes the build's inputs, to detect which pages are stale.
- `paper_outputs` passes the outputs of the papers' pages to the pages that summarize them.
- `site` stages the sources, extends Sphinx, and generates the search index and the PDF.
- `regression` implements `mmre check`.
"""

lazy from mmre.book.build import SiteSpec, build_book, build_site
lazy from mmre.book.paper_outputs import execute_paper_pages
lazy from mmre.book.regression.baselines import (
    BaselineComparison,
    compare_baselines,
    describe_baseline_differences,
    extract_page_summaries,
    read_baselines,
    serialize_baseline,
    summarize_baseline_matches,
)
lazy from mmre.book.regression.check import check_book
lazy from mmre.book.regression.scorecard import PAPER_AUTHORS, build_scorecard
lazy from mmre.book.site.pdf import find_chromium_executable
lazy from mmre.book.site.staging import stage_pages

__all__ = [
    "PAPER_AUTHORS",
    "BaselineComparison",
    "SiteSpec",
    "build_book",
    "build_scorecard",
    "build_site",
    "check_book",
    "compare_baselines",
    "describe_baseline_differences",
    "execute_paper_pages",
    "extract_page_summaries",
    "find_chromium_executable",
    "read_baselines",
    "serialize_baseline",
    "stage_pages",
    "summarize_baseline_matches",
]
