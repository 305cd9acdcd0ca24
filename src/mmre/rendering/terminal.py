"""The terminal renderer. No text is interpreted as markup."""

import io
import re
import shutil

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text

from mmre.data import Projects
from mmre.findings import provenance
from mmre.findings.wording import replace_control_characters
from mmre.rendering.blocks import Blocks, Heading, Paragraph, Table, iter_displayed_blocks
from mmre.rendering.cells import format_table_cells

_MAX_WIDTH = 110
_INDENT = 2


def build_source_blocks(projects: Projects) -> list[Paragraph]:
    """Return the lines that start every terminal result. A notice of simulated data is first."""
    notices = [provenance.format_simulation_notice([projects])] if projects.simulated else []
    return [
        *(Paragraph(notice, "notice") for notice in notices),
        Paragraph(" ".join(provenance.describe_loaded_data(projects)), "account"),
        *(
            Paragraph(f"Check: {warning}", "notice")
            for warning in provenance.get_load_warnings(projects)
        ),
    ]


def _build_rich_table(table: Table) -> RichTable:
    """Convert a table block to a rich table, with its index as the first columns."""
    cells = format_table_cells(table.frame, table.styles)
    if table.terminal_columns is not None:
        cells = cells[table.terminal_columns]
    rich_table = RichTable(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    cells = cells.rename(index=str).reset_index(allow_duplicates=True)
    for column_name in cells:
        rich_table.add_column(Text(replace_control_characters(column_name)), overflow="fold")
    for row in cells.itertuples(index=False):
        rich_table.add_row(*(Text(replace_control_characters(cell)) for cell in row))
    return rich_table


def render_text(blocks: Blocks, *, use_color: bool = False, width: int | None = None) -> str:
    """Render `blocks` as text that wraps at `width` columns. Figures are skipped.

    `width` defaults to that of the terminal. `use_color` adds ANSI styles.
    """
    buffer = io.StringIO()
    console = Console(
        file=buffer,
        width=width or min(shutil.get_terminal_size().columns, _MAX_WIDTH),
        force_terminal=use_color,
        force_jupyter=False,
    )
    for block in iter_displayed_blocks(blocks):
        match block:
            case Heading(text):
                console.print()
                console.print(Text(replace_control_characters(text), "bold"))
            case Paragraph(text, "finding"):
                console.print(Padding.indent(Text(replace_control_characters(text)), _INDENT))
            case Paragraph(text, "footer"):
                console.print()
                console.print(Text(replace_control_characters(text), "dim"))
            case Paragraph(text, style):
                console.print(
                    Text(replace_control_characters(text), "yellow" if style == "notice" else "")
                )
            case Table():
                console.print(Padding.indent(_build_rich_table(block), _INDENT))
                console.print(
                    Padding.indent(Text(replace_control_characters(block.caption), "dim"), _INDENT)
                )
    return re.sub(r"(?m) +$", "", buffer.getvalue()).rstrip()
