"""Select the book's notebooks that a study runs on each data set, and say why others cannot run."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from mmre.data import Projects
from mmre.execution import NotebookPage
from mmre.findings import get_unmet_model_requirement, get_unmet_size_requirement
from mmre.findings.wording import replace_control_characters, title
from mmre.io import StudyDataset
from mmre.rendering import make_unique_slug
from mmre.statistics import MIN_TASK_ATTEMPTS

CARDS_FILENAME = "cards.toml"
# The notebooks are executed and saved in a subdirectory of the directory that has the cards.
_LOAD_OPTIONS = {"catalogue": f"../{CARDS_FILENAME}"}
_MAX_DIRECTORY_NAME_LENGTH = 40


def escape_markdown(text: Any) -> str:
    r"""Escape all ASCII punctuation in `text`, so that Markdown renders it literally.

    >>> print(escape_markdown("a_b <i>"))
    a\_b \<i\>
    """
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", replace_control_characters(text))


def _get_cell_tags(cell: Any) -> list[str]:
    return cell.metadata.get("tags", [])


@dataclass(frozen=True)
class StudyPage(NotebookPage):
    """A page of a study: a notebook of the book, without the cells about the book's data."""

    should_keep_warnings: bool = False

    def read_notebook(self) -> Any:
        """Read the notebook up to the tag "rest-book-only", omitting cells tagged "book-only"."""
        notebook = super().read_notebook()
        cells = takewhile(lambda cell: "rest-book-only" not in _get_cell_tags(cell), notebook.cells)
        notebook.cells = [cell for cell in cells if "book-only" not in _get_cell_tags(cell)]
        return notebook


def _get_unmet_estimate_requirement(projects: Projects) -> str:
    """Return why `projects` has no estimates to evaluate, or "" if it has some."""
    return "it has no column of estimates" if projects.estimates.empty else ""


def _get_unmet_comparison_requirement(projects: Projects) -> str:
    """Return why `projects` has no two estimators to compare, or "". A size model counts as one."""
    has_sizes = not projects.sizes.empty
    estimator_count = projects.estimates.shape[1] + int(has_sizes)
    if estimator_count < 2:
        return "it has neither several estimates, nor an estimate and a size"
    return get_unmet_model_requirement(projects) if has_sizes else ""


def _get_unmet_task_requirement(projects: Projects) -> str:
    """Return why `projects` has no task with at least `MIN_TASK_ATTEMPTS` attempts, or ""."""
    if projects.tasks is None:
        return "it has no column that names a task which many people did"
    if projects.tasks.value_counts().max() < MIN_TASK_ATTEMPTS:
        return f"no task was done {MIN_TASK_ATTEMPTS} times or more"
    return ""


@dataclass(frozen=True)
class StudySection:
    """A notebook that a study runs on each data set that meets its requirement.

    Attributes
    ----------
    name
        The page's file name, without a suffix.
    title
        The page's title, to which the data set's title is appended.
    notebook
        The notebook's path relative to `notebooks/`, without a suffix.
    get_unmet_requirement
        Returns why the notebook cannot run on a data set, or "" if it can.
    """

    name: str
    title: str
    notebook: str
    get_unmet_requirement: Callable[[Projects], str]


STUDY_SECTIONS = (
    StudySection("data", "Sizes and efforts", "stensrud2003/3_data", get_unmet_size_requirement),
    StudySection(
        "method", "OLS, LAD and the tests", "stensrud2003/4_method", get_unmet_model_requirement
    ),
    StudySection("model", "The model", "stensrud2003/5_model", get_unmet_model_requirement),
    StudySection(
        "size", "MRE against size", "stensrud2003/6_mre_and_size", get_unmet_model_requirement
    ),
    StudySection(
        "actual-or-predicted",
        "Actual or predicted effort",
        "stensrud2003/7_actual_or_predicted",
        get_unmet_model_requirement,
    ),
    StudySection("estimates", "The estimates", "report/estimates", _get_unmet_estimate_requirement),
    StudySection(
        "comparison", "The comparison", "report/comparison", _get_unmet_comparison_requirement
    ),
    StudySection(
        "tasks", "Many people, one task", "jorgensen2022/3_tasks", _get_unmet_task_requirement
    ),
)


@dataclass(frozen=True)
class StudyChapter:
    """One data set's part of a study.

    Attributes
    ----------
    directory_name
        The chapter's directory in the site.
    dataset
        The data set, loaded.
    unmet_requirements
        Maps every section to the reason why it cannot run, or to "" if it can.
    """

    directory_name: str
    dataset: StudyDataset
    unmet_requirements: dict[StudySection, str]

    @property
    def supported_sections(self) -> list[StudySection]:
        """The sections that can run on the data set."""
        return [section for section, reason in self.unmet_requirements.items() if not reason]

    @property
    def pages(self) -> list[NotebookPage]:
        """A page for each supported section."""
        dataset_title = escape_markdown(title(self.dataset.projects))
        parameters = {"source": self.dataset.entry.key, "options": _LOAD_OPTIONS}
        return [
            StudyPage(
                f"{self.directory_name}/{section.name}",
                section.notebook,
                parameters,
                f"{section.title}: {dataset_title}",
            )
            for section in self.supported_sections
        ]


def build_study_chapters(datasets: Sequence[StudyDataset]) -> list[StudyChapter]:
    """Return a chapter for each of `datasets`, each with a unique directory name."""
    # Several sections share a requirement, which is evaluated once per data set.
    requirement_checks = {section.get_unmet_requirement for section in STUDY_SECTIONS}
    chapters: dict[str, StudyChapter] = {}
    for dataset in datasets:
        directory_name = make_unique_slug(dataset.entry.key, chapters, _MAX_DIRECTORY_NAME_LENGTH)
        reason_by_check = {check: check(dataset.projects) for check in requirement_checks}
        unmet_requirements = {
            section: reason_by_check[section.get_unmet_requirement] for section in STUDY_SECTIONS
        }
        chapters[directory_name] = StudyChapter(directory_name, dataset, unmet_requirements)
    return list(chapters.values())


def list_study_pages(chapters: Sequence[StudyChapter]) -> list[NotebookPage]:
    """Return the index page, the verdicts page, and then the pages of each of `chapters`.

    The verdicts page is omitted if no data set supports a size model.
    """
    datasets = [chapter.dataset for chapter in chapters]
    parameters = {"source": [dataset.entry.key for dataset in datasets], "options": _LOAD_OPTIONS}
    pages: list[NotebookPage] = [
        StudyPage("index", "beyond/pooled", parameters, "Does relative error depend on size?")
    ]
    keys_with_size_model = [
        dataset.entry.key
        for dataset in datasets
        if not get_unmet_model_requirement(dataset.projects)
    ]
    if keys_with_size_model:
        verdict_parameters = parameters | {"source": keys_with_size_model}
        pages.append(
            StudyPage("verdicts", "stensrud2003/9_verdicts", verdict_parameters, "The verdicts")
        )
    return pages + [page for chapter in chapters for page in chapter.pages]
