"""How results.css handles overflowing content without JavaScript, as in a report."""

import io

import numpy as np
import pytest
from PIL import Image

from mmre.book.site.mathml import convert_latex_to_mathml
from mmre.paths import BOOK_DIRECTORY

SUM_LATEX = "a + b + c + d + e + f"


@pytest.fixture
def render_markup(phone_tab):
    """A function that renders HTML with results.css, and returns its root element's locator."""

    def render_markup(markup):
        style = (BOOK_DIRECTORY / "_static" / "results.css").read_text("utf-8")
        phone_tab.set_content(f"<!DOCTYPE html><style>{style}</style>{markup}")
        return phone_tab.locator("body > *")

    return render_markup


def list_shaded_edges(element):
    """Return which of the edges "left" and "right" are shaded over more than half their height."""
    brightness = np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("L"))
    pixel_columns = {"left": brightness[:, 1], "right": brightness[:, -2]}
    return [edge for edge, pixels in pixel_columns.items() if np.median(pixels) < 220]


def make_table_html(column_count):
    cells = "<td>1,000</td>" * column_count
    return f'<div class="result"><table><tr>{cells}</tr></table></div>'


@pytest.mark.parametrize(
    "markup",
    [
        make_table_html(column_count=30),
        "<pre>" + "x " * 200 + "</pre>",
        convert_latex_to_mathml("(" + SUM_LATEX * 3 + ")", is_block=True),
    ],
    ids=["table", "code", "formula"],
)
def test_scroll_shadow_marks_edge_with_hidden_content(render_markup, markup):
    element = render_markup(markup)
    assert list_shaded_edges(element) == ["right"]
    element.evaluate("element => element.scrollLeft = element.scrollWidth")
    assert list_shaded_edges(element) == ["left"]


def test_scroll_shadow_is_absent_if_table_fits(render_markup):
    element = render_markup(make_table_html(column_count=2))
    assert list_shaded_edges(element) == []
    assert element.evaluate("element => getComputedStyle(element, '::before').height") == "0px"


def test_formula_wraps_before_relation(render_markup):
    element = render_markup(convert_latex_to_mathml(" = ".join([SUM_LATEX] * 3), is_block=True))
    assert element.evaluate("element => element.scrollWidth <= element.clientWidth")
    first, *_, last = (segment.bounding_box() for segment in element.locator("math").all())
    assert last["y"] >= first["y"] + first["height"]


def test_formula_aligned_environment_aligns_equals_signs(render_markup):
    latex = rf"\begin{{aligned}} y &= {SUM_LATEX} \\ &= \frac12 \end{{aligned}}"
    element = render_markup(convert_latex_to_mathml(latex, is_block=True))
    upper, lower = (sign.bounding_box() for sign in element.locator("mo", has_text="=").all())
    assert upper["x"] == pytest.approx(lower["x"], abs=1)
    assert upper["y"] < lower["y"]
    numerator, denominator = (part.bounding_box() for part in element.locator("mfrac > *").all())
    assert numerator["y"] + numerator["height"] <= denominator["y"]
