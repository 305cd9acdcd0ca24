"""The layout of report.html in a phone's viewport and in print."""

import base64
import io
import re
from html import unescape

import numpy as np
import pandas as pd
import pypdf
import pytest

# A4, less the page's margins of 15 mm, in CSS pixels.
PRINT_VIEWPORT = {"width": 680, "height": 1009}
LONG_ESTIMATOR_NAMES = [
    "Random forest regressor with 500 trees (tuned)",
    "ordinary_least_squares_on_every_cost_driver_in_the_data",
    "Support vector regression, radial kernel",
    "Median baseline of the training fold",
]


def build_report(run_command, source, options, output_directory):
    """Run `mmre report`, which must succeed, and return the URL of its report.html."""
    process = run_command("report", source, *options, "--out", output_directory)
    assert process.returncode == 0, process.stderr
    return (output_directory / "report.html").as_uri()


@pytest.fixture(scope="module")
def special_characters_report_url(run_command, exports_directory, tmp_path_factory):
    """A report in which every name and label has characters that are markup to some renderer."""
    directory = tmp_path_factory.mktemp("special_characters")
    lines = (exports_directory / "awkward-labels.csv").read_text(encoding="utf-8").splitlines()
    rows = [f"{line},{size}" for size, line in enumerate(lines[1:] * 2, start=1)]
    header = "Team,_$e_$ <b>guess</b>,[red]Actual,{size}"
    path = directory / "<i>{odd}.csv"
    path.write_text("\n".join([header, *rows]), encoding="utf-8")
    options = ["--estimate=_$e_$ <b>guess</b>", "--size={size}", "--group=Team", "--task=Team"]
    return build_report(run_command, path, options, directory / "{out}")


@pytest.fixture(scope="module")
def wide_report_url(run_command, tmp_path_factory):
    """A report on four estimators with long names, and efforts of seven digits."""
    directory = tmp_path_factory.mktemp("wide")
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"Actual": rng.lognormal(14, 1, 60)})
    for name in LONG_ESTIMATOR_NAMES:
        table[name] = table["Actual"] * rng.lognormal(0, 0.5, 60)
    table.round().to_csv(directory / "models.csv", index=False)
    options = [f"--estimate={name}" for name in LONG_ESTIMATOR_NAMES]
    return build_report(run_command, directory / "models.csv", options, directory / "out")


def test_report_first_screen_fits_phone_viewport(tab, run_command, tmp_path):
    tab.set_viewport_size({"width": 390, "height": 844})
    tab.goto(build_report(run_command, "example", ["--size=Points", "--date=Closed"], tmp_path))
    first_screen = tab.locator(".first-screen")
    box = first_screen.bounding_box()
    assert box["y"] + box["height"] <= 844
    assert first_screen.locator("img").count() == 1
    assert first_screen.locator("h3").count() == 5
    assert first_screen.inner_text().startswith("Simulated data")
    assert "MMRE" not in first_screen.inner_text()


def test_report_renders_special_characters_literally(phone_tab, special_characters_report_url):
    phone_tab.goto(special_characters_report_url)
    page_text = phone_tab.inner_text("body")
    assert phone_tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert phone_tab.evaluate(
        "[...document.images].every(image => image.naturalWidth && image.alt.includes(' '))"
    )
    encoded_svgs = phone_tab.evaluate("[...document.images].map(image => image.src.split(',')[1])")
    svg_markup = unescape("".join(base64.b64decode(svg).decode() for svg in encoded_svgs))
    # A long label is wrapped into several <text> elements.
    figure_text = " ".join(re.findall(r">([^\n]*)</text>", svg_markup))
    labels = ["$a_$ and $b$", "=SUM(A1:A9)", "{eval}`1` *x* | 日本語", "<script>alert(1)</script>"]
    for label in [*labels, "_$e_$ <b>guess</b>"]:
        assert label in page_text
        assert label in figure_text
    assert "<i>{odd}.csv" in phone_tab.title()


def test_report_prints_on_a4_without_clipping(tab, wide_report_url):
    tab.set_viewport_size(PRINT_VIEWPORT)
    tab.emulate_media(media="print")
    tab.goto(wide_report_url)
    right_edges = tab.evaluate(
        "[...document.querySelectorAll('table, img')]"
        ".map(element => element.getBoundingClientRect().right)"
    )
    assert max(right_edges) <= PRINT_VIEWPORT["width"] + 1
    pdf = pypdf.PdfReader(io.BytesIO(tab.pdf(prefer_css_page_size=True)))
    assert pdf.pages[0].mediabox.width == pytest.approx(595, abs=1)
    pdf_text = "".join(page.extract_text() for page in pdf.pages)
    rightmost_cells = tab.locator("#measures td:nth-last-child(-n + 2)").all_inner_texts()
    assert len(rightmost_cells) == 8
    assert all(cell in pdf_text for cell in rightmost_cells)
