"""LaTeX rendering of text, tables and figures. User-supplied text is always escaped."""

import re
import unicodedata
from collections.abc import Sequence

import pandas as pd

from mmre.findings.wording import replace_control_characters

# A longer or wider table is split into several floats, so that each fits a page.
MAX_LATEX_TABLE_ROWS = 42
MAX_LATEX_TABLE_COLUMNS = 8

_LOWERCASE_GREEK_COMMANDS = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi mathnormal{o} pi "
    "rho varsigma sigma tau upsilon varphi chi psi omega"
)
_UPPERCASE_GREEK_COMMANDS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_MATH_COMMANDS = {
    **dict(zip("αβγδεζηθικλμνξοπρςστυφχψω", _LOWERCASE_GREEK_COMMANDS.split(), strict=True)),
    **dict(zip("ΓΔΘΛΞΠΣΥΦΨΩ", _UPPERCASE_GREEK_COMMANDS.split(), strict=True)),
    **{"≤": "leq", "≥": "geq", "≈": "approx", "≠": "neq", "∞": "infty", "ℓ": "ell"},
}
_ESCAPE_TABLE = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"$\\{command}$" for character, command in _MATH_COMMANDS.items()},
        # At the start of a row, these would be parsed as arguments of the preceding line break.
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "−": "$-$",
    }
)


def escape_latex(text: object) -> str:
    r"""Escape `text` so that LaTeX typesets it literally.

    >>> print(escape_latex("ε-SVR_2 & 5%"))
    $\varepsilon$-SVR\_2 \& 5\%
    """
    normalized = unicodedata.normalize("NFC", replace_control_characters(text))
    escaped = normalized.translate(_ESCAPE_TABLE)
    # When doubled, these characters would form a ligature: a dash or a quotation mark.
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)


def format_latex_paragraph(text: str) -> str:
    """Escape `text`, and allow line breaks inside its hexadecimal checksums."""
    return re.sub(r"[0-9a-f]{4}(?=[0-9a-f]{12})", r"\g<0>\\allowbreak{}", escape_latex(text))


def format_latex_bold(text: object) -> str:
    """Escape `text` and set it in bold."""
    return rf"\textbf{{{escape_latex(text)}}}"


def format_latex_scriptsize(text: object) -> str:
    """Escape `text` and set it in script size."""
    return rf"{{\scriptsize {escape_latex(text)}}}"


def _format_row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _render_tabular(cells: pd.DataFrame) -> list[str]:
    """Return the lines of a booktabs tabular. Labels are escaped here, and `cells` are not."""
    alignment = "l" * cells.index.nlevels + "r" * cells.shape[1]
    header = [escape_latex(name) for name in [*cells.index.names, *cells.columns]]
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", _format_row(header), r"\midrule"]
    previous_label = None
    for labels, row in zip(cells.index.to_frame().to_numpy(object), cells.to_numpy(), strict=True):
        # The outer label is printed only on the first row of its group.
        escaped_labels = [escape_latex(label) for label in labels]
        if labels[0] == previous_label:
            escaped_labels[0] = ""
        elif previous_label is not None and cells.index.get_level_values(0).has_duplicates:
            lines.append(r"\addlinespace")
        previous_label = labels[0]
        lines.append(_format_row([*escaped_labels, *row]))
    return [*lines, r"\bottomrule", r"\end{tabular}"]


def render_latex_table(cells: pd.DataFrame, name: str, caption: str) -> str:
    """Render `cells` as a table float, or as several if they exceed one page.

    Parameters
    ----------
    cells
        Cells that are already LaTeX. The index and column labels are plain text.
    name
        The table's LaTeX label is `tab:<name>`.
    caption
        Plain text.

    Returns
    -------
    str
        LaTeX source that requires the booktabs and graphicx packages.
    """
    lines = [r"% Needs \usepackage{booktabs,graphicx}."]
    heading = rf"\caption{{{escape_latex(caption)}}}\label{{tab:{name}}}"
    for column_start in range(0, cells.shape[1], MAX_LATEX_TABLE_COLUMNS):
        for row_start in range(0, len(cells), MAX_LATEX_TABLE_ROWS):
            chunk = cells.iloc[
                row_start : row_start + MAX_LATEX_TABLE_ROWS,
                column_start : column_start + MAX_LATEX_TABLE_COLUMNS,
            ]
            lines += [r"\begin{table*}", r"\centering\small", heading, r"\smallskip"]
            lines += [r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"]
            lines += [*_render_tabular(chunk), "}", r"\end{table*}"]
            # A caption would give the continuation a new table number.
            heading = rf"Table~\ref{{tab:{name}}}, continued.\par"
    return "\n".join(lines) + "\n"


def render_latex_figure(name: str, caption: str) -> str:
    """Render a figure float that includes `<name>.pdf`, with the plain-text `caption`."""
    size_options = r"width=\linewidth,height=0.85\textheight,keepaspectratio"
    lines = [
        r"\begin{figure*}",
        r"\centering",
        rf"\includegraphics[{size_options}]{{{name}.pdf}}",
        rf"\caption{{{escape_latex(caption)}}}\label{{fig:{name}}}",
        r"\end{figure*}",
    ]
    return "\n".join(lines)


def render_latex_document(fragments: Sequence[str]) -> str:
    """Render a complete article whose body is `fragments`, which are already LaTeX."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[margin=25mm]{geometry}",
        r"\usepackage{booktabs,graphicx}",
        # LaTeX queues at most 52 floats by default, and pairwise tables of many models exceed that.
        r"\extrafloats{500}",
        r"\begin{document}",
        r"\suppressfloats[t]",
        *fragments,
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"
