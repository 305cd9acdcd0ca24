"""Where many people did the same task, which estimate of it does MMRE reward?"""

from mmre.evaluation.analysis import Analysis
from mmre.evaluation.answers import Answer, build_answer, build_answer_blocks
from mmre.evaluation.questions.measures import MEASURE_LABELS
from mmre.evaluation.questions.mmre_validity import MMRE_DEFINITION, POINT_DEFINITIONS
from mmre.findings.wording import counted, join_sentences
from mmre.rendering import Blocks, Paragraph, Table, TableLimits
from mmre.statistics import MIN_TASK_ATTEMPTS
from mmre.statistics.tasks import TaskScores


def _describe_wins(task_scores: TaskScores | None) -> str:
    """Count the tasks on which the fitted mode, median and mean each have the best MMRE."""
    if task_scores is None:
        return f"Too few rows to tell: no task was done {MIN_TASK_ATTEMPTS} times or more."
    win_counts = task_scores.best_score_mask.groupby(level="point").sum()["mmre"]
    tasks = counted(len(task_scores.fits), "task")
    return (
        f"The fitted mode has the best MMRE on {win_counts['mode']:,} of {tasks}, "
        f"the median on {win_counts['median']:,} and the mean on {win_counts['mean']:,}."
    )


def answer_repeated_tasks(analysis: Analysis) -> Answer | None:
    """Answer which point estimate MMRE rewards, or return None if there is no `task` column."""
    if analysis.projects.tasks is None:
        return None
    question = "Which estimate of a repeated task does MMRE reward?"
    return build_answer(question, _describe_wins(analysis.task_scores))


def _build_win_rate_table(task_scores: TaskScores) -> Table:
    """Return the share of tasks on which each point estimate scores best, by measure."""
    frame = task_scores.win_rates.rename(columns=MEASURE_LABELS).rename_axis("Estimate")
    caption = "The share of tasks on which each kind of estimate scores best, by four measures."
    return Table("tasks won", caption, frame, dict.fromkeys(frame, ".0%"))


def _build_task_table(task_scores: TaskScores, max_tasks: int) -> Table:
    """Return the point estimates and scores of the `max_tasks` tasks with the most rows."""
    displayed_tasks = task_scores.fits["rows"].nlargest(max_tasks).index
    row_mask = task_scores.table.index.get_level_values("task").isin(displayed_tasks)
    headings = MEASURE_LABELS | {"estimate": "Value"}
    truncation_note = (
        f"These are the commonest {len(displayed_tasks)} of {len(task_scores.fits):,}."
    )
    return Table(
        "each task",
        join_sentences(
            "Each task's three estimates and their scores, with the best in bold.",
            truncation_note if len(displayed_tasks) < len(task_scores.fits) else "",
        ),
        task_scores.table[row_mask].rename(columns=headings).rename_axis(["Task", "Estimate"]),
        bold=task_scores.best_score_mask[row_mask].rename(columns=headings),
    )


def build_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield the terms that no earlier section defined, the answer, and the scores by task."""
    if not analysis.featured_evaluations:
        yield Paragraph(MMRE_DEFINITION)
    if not analysis.evaluations:
        yield Paragraph(POINT_DEFINITIONS)
    yield from build_answer_blocks(answer_repeated_tasks(analysis))
    if scores := analysis.task_scores:
        yield _build_win_rate_table(scores)
        yield _build_task_table(scores, limits.max_tasks)
