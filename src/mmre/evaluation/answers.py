"""The `Answer` and `Reply` types, and the text that several questions share."""

from collections.abc import Callable
from dataclasses import dataclass

from mmre.evaluation.analysis import Analysis
from mmre.evaluation.estimator import EstimatorEvaluation
from mmre.findings import describe_influential_row, is_influential
from mmre.findings.wording import amount, join_sentences, number
from mmre.rendering import Blocks, Heading, Paragraph
from mmre.statistics import MIN_PROJECTS_FOR_VERDICT


@dataclass(frozen=True)
class Reply:
    """The answer to a question for one estimator.

    `headline` must be true without `details`, which a report's first screen omits.
    """

    headline: str
    details: str = ""

    def __str__(self) -> str:
        return join_sentences(self.headline, self.details)

    def add_prefix(self, estimator_name: str) -> Reply:
        """Return a copy whose headline starts with `estimator_name`."""
        return Reply(f"{estimator_name}: {self.headline}", self.details)


@dataclass(frozen=True)
class Answer:
    """A question with its replies, usually one per featured estimator."""

    question: str
    replies: tuple[Reply, ...]

    @property
    def headline(self) -> str:
        """The headline of the first reply."""
        return self.replies[0].headline

    @property
    def lines(self) -> list[str]:
        """The full text of each reply."""
        return [str(reply) for reply in self.replies]


def answer_for_each_estimator(
    analysis: Analysis, question: str, build_reply: Callable[[EstimatorEvaluation], Reply]
) -> Answer:
    """Return an answer with the result of `build_reply` for each featured evaluation.

    With several estimate columns, each reply starts with its estimator's name.
    """
    if len(analysis.evaluations) < 2:
        return Answer(
            question, tuple(build_reply(evaluation) for evaluation in analysis.featured_evaluations)
        )
    return Answer(
        question,
        tuple(
            build_reply(evaluation).add_prefix(evaluation.name)
            for evaluation in analysis.featured_evaluations
        ),
    )


def build_answer(question: str, headline: str, details: str = "") -> Answer:
    """Return an answer to `question` with a single reply."""
    return Answer(question, (Reply(headline, details),))


def qualify_name(evaluation: EstimatorEvaluation, name: str) -> str:
    """Append the estimator's name to a table or figure `name`, if there are several estimates."""
    return f"{name}, {evaluation.name}" if evaluation.projects.estimates.shape[1] > 1 else name


def qualify_caption(evaluation: EstimatorEvaluation, *sentences: str) -> str:
    """Join `sentences`, after the estimator's name if there are several estimate columns."""
    prefix = f"{evaluation.name}." if evaluation.projects.estimates.shape[1] > 1 else ""
    return join_sentences(prefix, *sentences)


def format_span(smallest: float, largest: float) -> str:
    """Format a range as "1 to 5", or as one number if `smallest` equals `largest`."""
    return amount(smallest) if smallest == largest else f"{amount(smallest)} to {amount(largest)}"


def describe_row_influence(
    evaluation: EstimatorEvaluation,
    row_index: int,
    compute_statistic: Callable[[EstimatorEvaluation], float],
) -> str:
    """Return a caveat if dropping one row changes a statistic materially, and otherwise "".

    Parameters
    ----------
    evaluation
        The estimator's evaluation.
    row_index
        The index of the candidate row in `evaluation.positive_rows`.
    compute_statistic
        A function that computes the statistic from an evaluation.
    """
    if len(evaluation.positive_rows) < MIN_PROJECTS_FOR_VERDICT:
        return ""
    leave_one_out_value = compute_statistic(evaluation.drop_row(row_index))
    if not is_influential(compute_statistic(evaluation), leave_one_out_value):
        return ""
    return describe_influential_row(evaluation.get_row_name(row_index), number(leave_one_out_value))


def build_answer_blocks(answer: Answer | None, definitions: str = "") -> Blocks:
    """Yield the question as a heading, then any `definitions` of terms, then every reply."""
    if answer is not None:
        yield Heading(answer.question)
        yield from map(Paragraph, [definitions, *answer.lines])


def build_detail_blocks(answer: Answer, heading: str) -> Blocks:
    """Yield, under `heading`, the parts of `answer` that the first screen omits."""
    first_reply, *other_replies = answer.replies
    if first_reply.details or other_replies:
        yield Heading(heading)
        yield from map(Paragraph, answer.lines if other_replies else [first_reply.details])
