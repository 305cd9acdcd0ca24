"""Export of a ranking: the tables, figures and methods paragraph of a paper's results section."""

from pathlib import Path

from mmre.data import build_methods_files
from mmre.ranking.plots import format_ranking_figure_caption, render_ranking_figures
from mmre.ranking.ranks import Ranking
from mmre.ranking.tables import render_ranking_latex_tables
from mmre.ranking.text import (
    InputChecksums,
    describe_ranking_limitations,
    describe_ranking_methods,
    describe_ranking_verdict,
    list_ranking_cautions,
    serialize_ranking,
)
from mmre.rendering import (
    encode_table_csv,
    escape_latex,
    format_latex_paragraph,
    publish_output,
    render_latex_document,
    render_latex_figure,
    to_json,
)


def _build_ranking_files(ranking: Ranking, checksums: InputChecksums) -> dict[str, bytes]:
    """Return the content of every exported file, by file name."""
    latex_tables = render_ranking_latex_tables(ranking)
    figures = render_ranking_figures(ranking)
    methods_paragraph = describe_ranking_methods(ranking, checksums)
    result_sentences = [
        *describe_ranking_verdict(ranking),
        *describe_ranking_limitations(ranking),
        *list_ranking_cautions(ranking),
    ]
    latex_blocks = [r"\section*{Methods}", r"\input{methods}", r"\section*{Results}"]
    latex_blocks.append(escape_latex(" ".join(result_sentences)))
    latex_blocks += [
        render_latex_figure(name, format_ranking_figure_caption(ranking, name)) for name in figures
    ]
    latex_blocks += [rf"\input{{{name}}}" for name in latex_tables]

    text_files = {f"{name}.tex": table for name, table in latex_tables.items()} | {
        "methods.tex": format_latex_paragraph(methods_paragraph) + "\n",
        "results.tex": render_latex_document(latex_blocks),
        "results.json": to_json(serialize_ranking(ranking, checksums)),
    }
    files = {name: text.encode() for name, text in text_files.items()} | {
        "ranks.csv": encode_table_csv(ranking.to_frame()),
        "scores.csv": encode_table_csv(ranking.scores),
        "pairs.csv": encode_table_csv(ranking.pairs),
        "within.csv": encode_table_csv(ranking.within),
    }
    for name, content_by_format in figures.items():
        for file_format, content in content_by_format.items():
            files[f"{name}.{file_format}"] = content
    return files | build_methods_files(methods_paragraph)


def write_ranking_files(
    ranking: Ranking, checksums: InputChecksums, output_directory: Path
) -> list[str]:
    """Write the LaTeX, CSV, JSON and figure files of `ranking` to `output_directory`.

    Parameters
    ----------
    ranking
        The result of `rank`.
    checksums
        The SHA-256 of each input file, for the provenance statement.
    output_directory
        The destination directory.

    Returns
    -------
    list of str
        A notice for each user-edited file that was renamed to avoid overwriting it.
    """
    with publish_output(output_directory, "ranking") as output:
        output.write_files(_build_ranking_files(ranking, checksums))
    return output.notices
