import pytest
from bs4 import BeautifulSoup

from mmre.book.site.mathml import convert_latex_to_mathml


def parse_block_formula(latex):
    return BeautifulSoup(convert_latex_to_mathml(latex, is_block=True), "html.parser")


@pytest.mark.parametrize(
    ("latex", "expected_segments"),
    [
        (r"a = b + c \approx d", [["a", "=b", "+c", "≈d"]]),
        (r"P(x < 1) = \frac{a = b}{2}", [["P(x<1)", "=a=b2"]]),
        (r"a = -(b - c) - d", [["a", "=−(b−c)", "−d"]]),
        (r"a = 1, \qquad b = 2", [["a", "=1,"], ["b", "=2"]]),
    ],
)
def test_convert_latex_to_mathml_splits_only_outside_brackets(latex, expected_segments):
    statements = parse_block_formula(latex).select("div > span > span")
    segments = [[math.text for math in statement.select("math")] for statement in statements]
    assert segments == expected_segments


@pytest.mark.parametrize(
    "latex",
    [
        r"\begin{aligned} a &= b \\ &< c \end{aligned}",
        r"\begin{gathered} a = b \\ < c \end{gathered}",
    ],
    ids=["aligned", "gathered"],
)
def test_convert_latex_to_mathml_has_row_per_line(latex):
    assert [row.text for row in parse_block_formula(latex).select("mtr")] == ["a=b", "<c"]


@pytest.mark.parametrize(
    ("latex", "expected_space_count"),
    [(r"\ln\hat y", 1), (r"b \ln x", 2), (r"\ln (x)", 0), (r"\max_i", 0)],
)
def test_convert_latex_to_mathml_spaces_function_names(latex, expected_space_count):
    assert len(parse_block_formula(latex).select("mspace")) == expected_space_count
