"""Print a built site to one PDF with headless Chromium, without network access."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from pypdf import PdfReader

from mmre.book.site.print_page import PrintableBook
from mmre.errors import InputError, RunError

PDF_FILENAME = "mmre.pdf"
_CHROMIUM_EXECUTABLES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "C:/Program Files/Google/Chrome/Application/chrome.exe",
)
CHROMIUM_OFFLINE_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
)
_CHROMIUM_PRINT_FLAGS = (
    "--headless",
    "--no-first-run",
    "--no-pdf-header-footer",
    "--generate-pdf-document-outline",
)
_PRINT_TIMEOUT_SECONDS = 600
# book/_templates/pdf-link.html puts this comment in every page's sidebar.
_PDF_LINK_PLACEHOLDER = "<!-- mmre pdf puts its link here -->"


def find_chromium_executable() -> str:
    """Return the path of Chromium or Google Chrome, or raise an `InputError` if there is none."""
    for executable in _CHROMIUM_EXECUTABLES:
        if path := shutil.which(executable):
            return path
    raise InputError("The PDF requires Chromium or Google Chrome, and neither is on the PATH.")


def get_sandbox_flags() -> list[str]:
    """Return the flag that disables Chromium's sandbox, only for root, which cannot use it."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return ["--no-sandbox"] if is_root else []


def _print_html_to_pdf(markup: str, pdf_path: Path) -> None:
    """Print `markup` to `pdf_path`. Its relative URLs resolve from the directory of `pdf_path`."""
    html_path = pdf_path.with_suffix(".html")
    html_path.write_text(markup, encoding="utf-8")
    pdf_path.unlink(missing_ok=True)
    try:
        with tempfile.TemporaryDirectory(
            prefix="mmre-", ignore_cleanup_errors=True
        ) as profile_directory:
            command = [
                find_chromium_executable(),
                *_CHROMIUM_PRINT_FLAGS,
                *get_sandbox_flags(),
                *CHROMIUM_OFFLINE_FLAGS,
                f"--user-data-dir={profile_directory}",
                f"--print-to-pdf={pdf_path}",
                html_path.as_uri(),
            ]
            process = subprocess.run(
                command,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_PRINT_TIMEOUT_SECONDS,
            )
    except subprocess.TimeoutExpired as error:
        raise RunError(
            f"The browser timed out after {_PRINT_TIMEOUT_SECONDS} s while printing the PDF."
        ) from error
    finally:
        html_path.unlink()
    if process.returncode or not pdf_path.is_file():
        stderr_tail = process.stderr[-2000:]
        raise RunError(
            f"The browser failed to print the PDF (exit code {process.returncode}):\n{stderr_tail}"
        )


def _read_destination_page_numbers(pdf_path: Path) -> dict[str, int]:
    """Return the one-based page number of each named destination in the PDF."""
    reader = PdfReader(pdf_path)
    return {
        name.removeprefix("/"): (reader.get_destination_page_number(destination) or 0) + 1
        for name, destination in reader.named_destinations.items()
    }


def _insert_pdf_links(site_directory: Path) -> None:
    """Replace the placeholder in every HTML page with a relative link to the PDF."""
    for path in site_directory.rglob("*.html"):
        depth = len(path.relative_to(site_directory).parts) - 1
        pdf_url = "../" * depth + PDF_FILENAME
        link = f'<a class="whole-pdf" href="{pdf_url}">The whole book as a PDF</a>'
        markup = path.read_text(encoding="utf-8")
        path.write_text(markup.replace(_PDF_LINK_PLACEHOLDER, link), encoding="utf-8")


def add_pdf_to_site(site_directory: Path) -> None:
    """Print a built site to `PDF_FILENAME`, and link to that file from every page.

    Parameters
    ----------
    site_directory
        The root of the site's HTML. The PDF is written there.

    Raises
    ------
    InputError
        If neither Chromium nor Google Chrome is installed.
    RunError
        If the browser fails or times out.
    """
    book = PrintableBook(site_directory)
    pdf_path = site_directory.resolve() / PDF_FILENAME
    # CSS cannot query the page number of a link's target, so a first pass determines the page
    # numbers for the table of contents.
    _print_html_to_pdf(book.render_html({}), pdf_path)
    page_numbers = _read_destination_page_numbers(pdf_path)
    _print_html_to_pdf(book.render_html(page_numbers), pdf_path)
    _insert_pdf_links(site_directory)
