"""The sections of a report, for its notebooks. These names are stable across releases."""

from mmre.data import Projects
from mmre.evaluation import SECTIONS, build_first_screen_blocks, build_input_blocks, create_analysis
from mmre.presentation import show
from mmre.rendering import (
    Blocks,
    Figure,
    Heading,
    Paragraph,
    Table,
    TableLimits,
    iter_displayed_blocks,
)


class Report:
    """Each method displays one section, and computes only what that section needs.

    Parameters
    ----------
    projects
        The result of `mmre.load`.
    measure
        The measure that decides a comparison. The default is MARL.
    method
        The method of the confidence intervals, as in `mmre.score`.
    """

    def __init__(
        self, projects: Projects, *, measure: str | None = None, method: str | None = None
    ) -> None:
        self._analysis = create_analysis(projects, measure=measure, method=method)

    def _display_blocks(self, blocks: Blocks) -> None:
        """Render `blocks` as the notebook's HTML outputs."""
        data = self._analysis.projects
        for block in iter_displayed_blocks(blocks):
            match block:
                case Heading(text):
                    show.heading(text)
                case Paragraph(text, style):
                    show.say(text, style=style)
                case Table(name, caption, frame, styles, bold):
                    show.table(frame, name, caption, data=data, styles=styles, bold=bold)
                case Figure(name, caption, alt, plot):
                    show.figure(plot(), name, caption, alt=alt, data=data)

    def _display_section(self, name: str, **limits: int) -> None:
        """Display the section `name`. `limits` overrides the fields of `TableLimits`."""
        self._display_blocks(SECTIONS[name].build_blocks(self._analysis, TableLimits(**limits)))

    def first_screen(self) -> None:
        """Display one figure and the headline answers."""
        self._display_blocks(build_first_screen_blocks(self._analysis))

    def what_was_read(self) -> None:
        """Display the columns and rows that were used, and any warnings."""
        self._display_blocks(build_input_blocks(self._analysis))

    def details(self, *, most_rows: int = 30) -> None:
        """Display the evidence for the first screen, with up to `most_rows` groups per table."""
        self._display_section("details", max_groups=most_rows)

    def papers_questions(self) -> None:
        """Display whether MRE depends on size, and which estimates MMRE would reward."""
        self._display_section("papers_questions")

    def measures(self) -> None:
        """Display one estimator's scores, or the measures' definitions if there are several."""
        self._display_section("measures")

    def standings(self) -> None:
        """Display the estimators in order of the primary measure."""
        self._display_section("standings")

    def differences(self) -> None:
        """Display the paired differences between the estimators."""
        self._display_section("differences")

    def by_every_measure(self) -> None:
        """Display each estimator's scores, and the leader by each measure."""
        self._display_section("by_every_measure")

    def murphy_diagrams(self) -> None:
        """Display each estimator's mean score at every threshold of effort."""
        self._display_section("murphy_diagrams")

    def size_model(self) -> None:
        """Display the log-linear model of effort, and the tests of its errors."""
        self._display_section("size_model")

    def repeated_tasks(self, *, most_tasks: int = 12) -> None:
        """Display the scores of the mode, median and mean on up to `most_tasks` tasks."""
        self._display_section("repeated_tasks", max_tasks=most_tasks)
