"""The report's sections in order. The HTML, terminal and CSV outputs all iterate over them."""

from collections.abc import Callable
from dataclasses import dataclass

from mmre.errors import InputError
from mmre.evaluation import methods
from mmre.evaluation.analysis import Analysis
from mmre.evaluation.questions import (
    breakdowns,
    comparison,
    estimators,
    measures,
    mmre_validity,
    multipliers,
    open_work,
    ranges,
    repeated_tasks,
    size_model,
    story_points,
    total_ratio,
    trend,
)
from mmre.evaluation.summary import build_brief_blocks, build_headline_blocks, list_headline_answers
from mmre.findings.provenance import describe_provenance
from mmre.rendering import (
    NO_LIMITS,
    TERMINAL_LIMITS,
    Blocks,
    Heading,
    Paragraph,
    TableLimits,
    build_source_blocks,
    render_csv_files,
    render_text,
)


@dataclass(frozen=True)
class Notebook:
    """A notebook in `notebooks/report`.

    `is_applicable` tests for the columns that it needs, and `requirement` names them in errors.
    """

    name: str
    requirement: str
    is_applicable: Callable[[Analysis], bool]


_ANSWERS_NOTEBOOK = Notebook("answers", "", lambda analysis: True)
_ESTIMATES_NOTEBOOK = Notebook(
    "estimates",
    "an estimate: name a column as `estimate`",
    lambda analysis: bool(analysis.estimates),
)
_COMPARISON_NOTEBOOK = Notebook(
    "comparison",
    "several estimates, or an estimate and a size",
    lambda analysis: analysis.has_comparison,
)
_MODEL_NOTEBOOK = Notebook(
    "model", "a size: name a column as `size`", lambda analysis: not analysis.projects.sizes.empty
)
_TASKS_NOTEBOOK = Notebook(
    "tasks", "tasks: name a column as `task`", lambda analysis: analysis.projects.tasks is not None
)


@dataclass(frozen=True)
class Section:
    """A report section, whose blocks `builder` yields and `notebook` displays.

    Only the terminal output uses `heading`, since the notebook has its own headings.
    """

    notebook: Notebook
    builder: Callable[[Analysis, TableLimits], Blocks]
    heading: str = ""

    def build_blocks(self, analysis: Analysis, limits: TableLimits) -> Blocks:
        """Return the section's blocks, or raise `InputError` if a required column is missing."""
        if not self.notebook.is_applicable(analysis):
            raise InputError(f"This needs {self.notebook.requirement}.")
        return self.builder(analysis, limits)


def _build_detail_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield the details of the headline answers, in report order."""
    question_modules = (
        estimators,
        story_points,
        total_ratio,
        open_work,
        multipliers,
        ranges,
        trend,
        breakdowns,
    )
    for module in question_modules:
        yield from module.build_blocks(analysis, limits)


# The keys are the methods of `mmre.presentation.report.Report`.
SECTIONS = {
    "details": Section(_ANSWERS_NOTEBOOK, _build_detail_blocks),
    "papers_questions": Section(_ESTIMATES_NOTEBOOK, mmre_validity.build_blocks, "About MMRE"),
    "measures": Section(_ESTIMATES_NOTEBOOK, measures.build_blocks, "The measures"),
    "standings": Section(_COMPARISON_NOTEBOOK, comparison.build_standings_blocks, "The comparison"),
    "differences": Section(_COMPARISON_NOTEBOOK, comparison.build_difference_blocks),
    "by_every_measure": Section(
        _COMPARISON_NOTEBOOK, comparison.build_measure_blocks, "By every measure"
    ),
    "murphy_diagrams": Section(_COMPARISON_NOTEBOOK, comparison.build_murphy_blocks),
    "size_model": Section(_MODEL_NOTEBOOK, size_model.build_blocks, "The size model"),
    "repeated_tasks": Section(
        _TASKS_NOTEBOOK, repeated_tasks.build_blocks, "Tasks done many times"
    ),
}


def list_report_notebooks(analysis: Analysis) -> list[str]:
    """Return the names of the notebooks that the table has the columns for, in order."""
    notebooks = dict.fromkeys(section.notebook for section in SECTIONS.values())
    return [notebook.name for notebook in notebooks if notebook.is_applicable(analysis)]


def _build_all_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield the heading and blocks of every applicable section."""
    for section in SECTIONS.values():
        if section.notebook.is_applicable(analysis):
            yield Heading(section.heading) if section.heading else None
            yield from section.build_blocks(analysis, limits)


def render_brief_text(analysis: Analysis, *, use_color: bool = False) -> str:
    """Return the output of `mmre score`."""
    analysis.precompute_results(is_brief=True)
    hint = "Give --all for the details, the breakdowns, every measure and the methods."
    blocks = [
        *build_source_blocks(analysis.projects),
        *build_brief_blocks(analysis),
        Paragraph(hint, "footer"),
    ]
    return render_text(blocks, use_color=use_color)


def render_full_text(
    analysis: Analysis, *, use_color: bool = False, width: int | None = None
) -> str:
    """Return the output of `mmre score --all`: the report without its figures."""
    analysis.precompute_results()
    blocks = [
        *build_source_blocks(analysis.projects),
        *build_headline_blocks(list_headline_answers(analysis)),
        *_build_all_blocks(analysis, TERMINAL_LIMITS),
        Heading("Methods"),
        Paragraph(methods.describe_other_methods(analysis)),
        Paragraph(describe_provenance(analysis.projects.checksums)),
    ]
    return render_text(blocks, use_color=use_color, width=width)


def render_table_files(analysis: Analysis) -> dict[str, bytes]:
    """Return each of the report's tables as CSV, untruncated and unrounded, by file name."""
    blocks = _build_all_blocks(analysis, NO_LIMITS)
    return render_csv_files(blocks, is_simulated=analysis.projects.simulated)
