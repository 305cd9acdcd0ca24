"""How often did the actual fall within the estimated range?"""

from mmre.evaluation.analysis import Analysis
from mmre.evaluation.answers import Answer, build_answer, build_answer_blocks
from mmre.findings.wording import counted, interval, join_sentences, percent
from mmre.rendering import Blocks, TableLimits
from mmre.statistics import MIN_PROJECTS_FOR_VERDICT, RangeCoverage


def _describe_coverage(coverage: RangeCoverage | None) -> str:
    """Describe the shares of actuals within, above and below their ranges."""
    if coverage is None:
        return "No row has both ends of a range."
    share_within = interval(coverage.held, ".0%")
    caveat = ""
    if coverage.rows < MIN_PROJECTS_FOR_VERDICT:
        caveat = "Too few rows to tell whether that will last."
    return join_sentences(
        f"The actual fell within its range in {share_within} of {counted(coverage.rows, 'row')}.",
        f"It was above the range in {percent(coverage.above)}, "
        f"and below in {percent(coverage.below)}.",
        caveat,
    )


def answer_ranges(analysis: Analysis) -> Answer | None:
    """Answer with the coverage of the ranges, or return None if there is no `low` column."""
    if analysis.projects.low is None:
        return None
    return build_answer(
        "How often did the range hold?", _describe_coverage(analysis.range_coverage)
    )


def build_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield the coverage of the ranges, if the table has columns for their ends."""
    return build_answer_blocks(answer_ranges(analysis))
