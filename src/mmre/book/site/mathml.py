"""Convert LaTeX to MathML, which a browser renders without JavaScript or network access."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

_FUNCTION_PATTERN = r"\\(?:ln|log|exp|max|min)(?![A-Za-z])"
_LATEX_SUBSTITUTIONS = (
    # TeX puts a thin space around a function name, and latex2mathml does not.
    (rf"(?<=[A-Za-z0-9)}}]) ?(?={_FUNCTION_PATTERN})", r"\\, "),
    (rf"({_FUNCTION_PATTERN}) ?(?=[A-Za-z0-9]|\\(?!left|[bB]ig|limits)[A-Za-z])", r"\1\\, "),
    # latex2mathml supports these two environments under other names.
    (r"\{aligned\}", "{align*}"),
    (r"\{gathered\}", "{matrix}"),
)
_RELATION_SYMBOLS = set("=≈≤≥<>∝∼")
_BRACKET_DEPTH_CHANGES = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)

# Given two adjacent elements, returns whether a line may break between them.
type _BreakPredicate = Callable[[Element, Element], bool]


def _convert_to_math_element(latex: str, display: str) -> Element:
    """Return `latex` as a <math> element. `display` is "inline" or "block"."""
    for pattern, replacement in _LATEX_SUBSTITUTIONS:
        latex = re.sub(pattern, replacement, latex)
    math_element = convert_to_element(latex, display=display)
    for element in math_element.iter():
        # latex2mathml leaves character references undecoded in the text.
        element.text = re.sub(
            r"&#x(\w+);", lambda match: chr(int(match[1], 16)), element.text or ""
        )
        if element.tag == "mtable" and "{matrix}" in latex:
            element.set("displaystyle", "true")
    return math_element


def _is_wide_space(_previous: Element, element: Element) -> bool:
    return element.tag == "mspace" and element.get("width") in ("1em", "2em")


def _is_relation(_previous: Element, element: Element) -> bool:
    return element.text in _RELATION_SYMBOLS


def _is_binary_plus_or_minus(previous: Element, element: Element) -> bool:
    """Return whether `element` is a binary + or −. After another operator, a sign is unary."""
    return element.text in ("+", "−") and (previous.tag != "mo" or previous.text in (")", "]"))


def _render_wrappable_segments(
    elements: list[Element], break_predicates: Sequence[_BreakPredicate]
) -> str:
    """Return `elements` as nested <span>s of <math> segments, between which a line can wrap.

    The formula is split outside brackets by the first of `break_predicates`, and each segment is
    split recursively by the others.
    """
    if not break_predicates:
        markup = "".join(tostring(element, encoding="unicode") for element in elements)
        # The empty <mi> is a left operand, without which a leading operator loses its spacing.
        return f'<math displaystyle="true"><mrow><mi></mi>{markup}</mrow></math>'
    is_break, *remaining_predicates = break_predicates
    segments = [elements[:1]]
    bracket_depth = 0
    for previous, element in pairwise(elements):
        bracket_depth += _BRACKET_DEPTH_CHANGES.get(previous.text or "", 0)
        if bracket_depth == 0 and is_break(previous, element):
            segments.append([])
        if bracket_depth != 0 or not _is_wide_space(previous, element):
            segments[-1].append(element)
    markup = "".join(
        _render_wrappable_segments(segment, remaining_predicates) for segment in segments
    )
    return f"<span>{markup}</span>"


def convert_latex_to_mathml(latex: str, *, is_block: bool) -> str:
    """Convert a LaTeX formula to HTML that contains MathML.

    Parameters
    ----------
    latex
        The formula, without delimiters.
    is_block
        Whether the formula is a display block, and not inline. No browser wraps MathML, so a
        block is split into several <math> elements.

    Returns
    -------
    str
        A <math> element, or for a block a <div class="math">.
    """
    if not is_block:
        return tostring(_convert_to_math_element(latex, "inline"), encoding="unicode")
    elements = list(_convert_to_math_element(latex, "block")[0])
    markup = _render_wrappable_segments(
        elements, [_is_wide_space, _is_relation, _is_binary_plus_or_minus]
    )
    return f'<div class="math" tabindex="0">{markup}</div>'
