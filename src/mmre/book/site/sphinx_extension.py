"""A Sphinx extension for what the site cannot set in `_config.yml`.

Sphinx defines the signatures of the event handlers, so some parameters are unused.
"""

import html
import json
import os
import re
import shutil
import sys
from pathlib import Path
from typing import Any

from docutils.nodes import SkipNode

from mmre.book.site.mathml import convert_latex_to_mathml
from mmre.book.site.search_index import write_search_index


def _visit_math_node(translator: Any, node: Any) -> None:
    """Write an inline or block formula as MathML."""
    is_block = node.tagname == "math_block"
    translator.body.append(convert_latex_to_mathml(node.astext(), is_block=is_block))
    raise SkipNode


def _remove_thebe_scripts(
    app: Any, page_name: str, template_name: str, context: Any, doctree: Any
) -> None:
    """Remove Thebe's scripts, which Jupyter Book adds twice (an error) even if Thebe is off."""
    context["script_files"] = [
        script
        for script in context["script_files"]
        if "thebe" not in str(script.filename).lower()
        and "thebe" not in str(script.attributes.get("body")).lower()
    ]


def _rename_conflicting_section_ids(
    app: Any, page_name: str, template_name: str, context: Any, doctree: Any
) -> None:
    """Append "-section" to the id of a section if a table or figure has the same id."""
    body = context.get("body", "")
    for anchor in re.findall(r'<div class="(?:drawing|tabled)" id="([^"]+)"', body):
        section_pattern = rf'(<section [^>]*id="|<a class="headerlink" href="#){anchor}"'
        body, replacement_count = re.subn(section_pattern, rf'\1{anchor}-section"', body)
        if replacement_count:
            context["body"] = body
            context["toc"] = context["toc"].replace(f'"#{anchor}"', f'"#{anchor}-section"')


def _remove_toggle_aria_labels(
    app: Any, page_name: str, template_name: str, context: Any, doctree: Any
) -> None:
    """Remove MyST-NB's generic aria-label, so that a screen reader reads each toggle's text."""
    if "body" in context:
        context["body"] = context["body"].replace(' aria-label="Toggle hidden content"', "")


def _escape_page_title(
    app: Any, page_name: str, template_name: str, context: Any, doctree: Any
) -> None:
    """Escape `pagetitle`, which the theme writes unescaped into the heading for print media."""
    if "pagetitle" in context:
        context["pagetitle"] = html.escape(context["pagetitle"])


def _write_downloads(source_directory: Path, download_directory: Path) -> None:
    """Replace each notebook download with its standalone version, and write each download as JS.

    A page opened from file:// cannot save or read another file, but download.js can load a script.
    """
    for notebook_path in source_directory.rglob("*.download"):
        relative_path = notebook_path.relative_to(source_directory).with_suffix(".ipynb")
        shutil.copyfile(notebook_path, download_directory / relative_path)
    download_paths = [path for path in download_directory.rglob("*") if path.is_file()]
    for path in download_paths:
        name_literal = json.dumps(path.name)
        content_literal = json.dumps(path.read_text(encoding="utf-8"))
        script = f"saveDownload({name_literal}, {content_literal});\n"
        path.with_name(f"{path.name}.js").write_text(script, encoding="utf-8")


def _on_build_finished(app: Any, error: Exception | None) -> None:
    """Write the downloads and the search index, if the build succeeded."""
    if error is None:
        _write_downloads(Path(app.srcdir), Path(app.outdir) / "_sources")
        write_search_index(Path(app.outdir))


def _disable_sphinx_search_index(app: Any, environment: Any) -> None:
    """Exclude every page from Sphinx's search index, which `write_search_index` replaces."""
    for page_name in environment.found_docs:
        environment.metadata[page_name]["nosearch"] = ""


def _enable_parallel_writing(app: Any, environment: Any) -> None:
    """Write the pages on all CPUs.

    Jupyter Book has no option for this. It is set after the read phase, because one of Jupyter
    Book's extensions cannot read in parallel.
    """
    # Sphinx forks, which is safe only on Linux.
    if sys.platform == "linux":
        app.parallel = os.cpu_count()


def setup(app: Any) -> dict[str, bool]:
    """Register the event handlers and the math renderer. Sphinx calls this function by name."""
    app.connect("env-updated", _disable_sphinx_search_index)
    app.connect("env-updated", _enable_parallel_writing)
    app.add_html_math_renderer("mathml", (_visit_math_node, None), (_visit_math_node, None))
    app.connect("html-page-context", _remove_thebe_scripts, priority=900)
    app.connect("html-page-context", _rename_conflicting_section_ids)
    app.connect("html-page-context", _remove_toggle_aria_labels)
    app.connect("html-page-context", _escape_page_title, priority=900)
    app.connect("build-finished", _on_build_finished)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
