"""Renderers for HTML, LaTeX, CSV, JSON and the terminal. Each escapes user-supplied text.

`blocks` defines the content that the renderers take, and `cells` formats table cells. `markup`
renders HTML, `latex` LaTeX, `spreadsheet` CSV, `serialization` JSON and `terminal` plain text.
`figures` lays out and exports matplotlib figures. `anchors` makes HTML ids and file names.
`summaries` reduces tables and figures to the values that baselines store. `output_directory`
replaces the files of an output directory, and rolls back on failure.
"""

lazy from mmre.rendering.anchors import make_anchor_id, make_unique_slug
lazy from mmre.rendering.blocks import (
    NO_LIMITS,
    TERMINAL_LIMITS,
    Blocks,
    Figure,
    Heading,
    Paragraph,
    Table,
    TableLimits,
    iter_displayed_blocks,
)
lazy from mmre.rendering.cells import build_frame, format_table_cells
lazy from mmre.rendering.figures.canvas import (
    BLUE,
    CENTRAL_TENDENCY_STYLES,
    GREY,
    LINE_STYLES,
    MATPLOTLIB_STYLE,
    PAGE_WIDTH,
    PALE_BLUE,
    RED,
    SHORT_HEIGHT,
    add_figure_legend,
    draw_reference_lines,
    draw_scatter_or_density,
    format_plot_label,
)
lazy from mmre.rendering.figures.export import apply_figure_style, render_figure, serialize_figure
lazy from mmre.rendering.figures.figure_html import get_root_figure, render_figure_html
lazy from mmre.rendering.figures.layout import FigureLayout
lazy from mmre.rendering.latex import (
    escape_latex,
    format_latex_bold,
    format_latex_paragraph,
    format_latex_scriptsize,
    render_latex_document,
    render_latex_figure,
    render_latex_table,
)
lazy from mmre.rendering.markup import Link, escape_html, render_html_table, render_inline_html
lazy from mmre.rendering.output_directory import (
    OutputKind,
    is_file_unmodified,
    make_relative_source_path,
    publish_output,
    read_manifest,
    validate_output_directory,
)
lazy from mmre.rendering.serialization import to_json, to_records
lazy from mmre.rendering.spreadsheet import (
    ROWS_HEADER_PREFIX,
    encode_row_status_csv,
    encode_table_csv,
    render_csv_files,
)
lazy from mmre.rendering.summaries import serialize_table_cells, summarize_figure, summarize_table
lazy from mmre.rendering.terminal import build_source_blocks, render_text

__all__ = [
    "BLUE",
    "CENTRAL_TENDENCY_STYLES",
    "GREY",
    "LINE_STYLES",
    "MATPLOTLIB_STYLE",
    "NO_LIMITS",
    "PAGE_WIDTH",
    "PALE_BLUE",
    "RED",
    "ROWS_HEADER_PREFIX",
    "SHORT_HEIGHT",
    "TERMINAL_LIMITS",
    "Blocks",
    "Figure",
    "FigureLayout",
    "Heading",
    "Link",
    "OutputKind",
    "Paragraph",
    "Table",
    "TableLimits",
    "add_figure_legend",
    "apply_figure_style",
    "build_frame",
    "build_source_blocks",
    "draw_reference_lines",
    "draw_scatter_or_density",
    "encode_row_status_csv",
    "encode_table_csv",
    "escape_html",
    "escape_latex",
    "format_latex_bold",
    "format_latex_paragraph",
    "format_latex_scriptsize",
    "format_plot_label",
    "format_table_cells",
    "get_root_figure",
    "is_file_unmodified",
    "iter_displayed_blocks",
    "make_anchor_id",
    "make_relative_source_path",
    "make_unique_slug",
    "publish_output",
    "read_manifest",
    "render_csv_files",
    "render_figure",
    "render_figure_html",
    "render_html_table",
    "render_inline_html",
    "render_latex_document",
    "render_latex_figure",
    "render_latex_table",
    "render_text",
    "serialize_figure",
    "serialize_table_cells",
    "summarize_figure",
    "summarize_table",
    "to_json",
    "to_records",
    "validate_output_directory",
]
