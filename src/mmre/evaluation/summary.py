"""The headline answers: a report's first screen, and the output of `mmre score`."""

from collections.abc import Iterable

from mmre.evaluation.analysis import Analysis
from mmre.evaluation.answers import Answer, build_answer
from mmre.evaluation.questions.breakdowns import build_breakdown_summary
from mmre.evaluation.questions.comparison import answer_comparison
from mmre.evaluation.questions.mmre_validity import answer_mmre
from mmre.evaluation.questions.multipliers import answer_multiplier
from mmre.evaluation.questions.open_work import answer_open_work
from mmre.evaluation.questions.ranges import answer_ranges
from mmre.evaluation.questions.repeated_tasks import answer_repeated_tasks
from mmre.evaluation.questions.size_model import answer_size_model, build_model_figure
from mmre.evaluation.questions.story_points import answer_story_points
from mmre.evaluation.questions.total_ratio import answer_total_ratio, build_ratio_histogram
from mmre.evaluation.questions.trend import answer_trend
from mmre.findings import provenance
from mmre.findings.wording import counted, join_sentences
from mmre.rendering import Blocks, Heading, Paragraph


def list_headline_answers(analysis: Analysis) -> list[Answer]:
    """Return the answers to the planning questions, in the order of a report's first screen."""
    if not analysis.featured_evaluations:
        headline = (
            "Cannot tell without a column of estimates or sizes. Nor can groups, dates or "
            "breakdowns be used."
        )
        return [build_answer("How far off were the estimates?", headline)]
    if analysis.has_only_points:
        answers = [answer_story_points(analysis), answer_open_work(analysis)]
    else:
        answers = [
            None if analysis.evaluations else answer_size_model(analysis),
            answer_total_ratio(analysis),
            answer_open_work(analysis),
            answer_multiplier(analysis),
        ]
    answers.append(answer_trend(analysis))
    # The comparison comes first if there are several estimate columns, and otherwise last.
    comparison_index = 0 if len(analysis.evaluations) > 1 else len(answers)
    answers.insert(comparison_index, answer_comparison(analysis))
    return [answer for answer in answers if answer]


def build_headline_blocks(
    answers: Iterable[Answer | None], max_replies: int | None = None
) -> Blocks:
    """Yield each question, with the headlines of up to `max_replies` of its replies."""
    for answer in filter(None, answers):
        yield Heading(answer.question)
        for reply in answer.replies[:max_replies]:
            yield Paragraph(reply.headline)


def build_first_screen_blocks(analysis: Analysis) -> Blocks:
    """Yield any notices, one figure, and the first estimator's headline answers."""
    projects = analysis.projects
    if projects.simulated:
        yield Paragraph(provenance.format_simulation_notice([projects]), "notice")
    if warnings := provenance.get_load_warnings(projects):
        yield Paragraph(f"First see the {counted(len(warnings), 'warning')} below.", "notice")
    if analysis.evaluations:
        yield build_ratio_histogram(analysis.featured_evaluations[0])
    else:
        yield build_model_figure(analysis)
    yield from build_headline_blocks(list_headline_answers(analysis), max_replies=1)


def build_input_blocks(analysis: Analysis) -> Blocks:
    """Yield the load warnings, and the columns and rows that were used."""
    for warning in provenance.get_load_warnings(analysis.projects):
        yield Paragraph(warning, "notice")
    yield Paragraph(join_sentences(*provenance.describe_loaded_data(analysis.projects)), "account")


def build_brief_blocks(analysis: Analysis) -> Blocks:
    """Yield every answer's headline and no table, to fit one terminal screen."""
    yield from build_headline_blocks(list_headline_answers(analysis))
    yield from build_headline_blocks(
        [answer_ranges(analysis), answer_mmre(analysis), answer_repeated_tasks(analysis)]
    )
    if analysis.evaluations:
        for column in analysis.featured_evaluations[0].by_column:
            yield from build_breakdown_summary(analysis.featured_evaluations[0], column)
