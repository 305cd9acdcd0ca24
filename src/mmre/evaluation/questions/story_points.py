"""What effort does each value of a size take, where it has few values as story points do?"""

from mmre.evaluation.analysis import Analysis
from mmre.evaluation.answers import Answer, build_answer, format_span
from mmre.findings.wording import amount, get_column_caption, get_row_noun, joined, with_unit
from mmre.rendering import Blocks, Heading, Table, TableLimits, build_frame
from mmre.statistics import Interval

_MAX_LISTED_VALUES = 8


def answer_story_points(analysis: Analysis) -> Answer:
    """Answer with the mean effort of the most frequent values of the only size column."""
    ((size_column, table),) = analysis.effort_by_points.items()
    projects = analysis.projects
    mean_efforts = table.nlargest(_MAX_LISTED_VALUES, "rows").sort_index()["mean"]
    efforts = [
        f"{amount(mean, projects.unit)} for {amount(value)}" for value, mean in mean_efforts.items()
    ]
    return build_answer(
        f"What does each value of {get_column_caption(size_column, projects)} take?",
        f"On average, the work takes {joined(efforts)}. "
        f"Add these up to plan many {get_row_noun(projects)}s.",
    )


def _build_effort_table(analysis: Analysis, size_column: str) -> Table:
    """Return the median, mean and 80% range of effort for each value of `size_column`."""
    projects = analysis.projects
    rows = {
        amount(float(value)): {
            "Rows": int(row["rows"]),
            "Median": row["median"],
            "Mean": Interval(row["mean"], row["low"], row["high"]),
            "8 in 10 took": format_span(row["p10"], row["p90"]),
            "Mean per point": row["per_point"],
        }
        for value, row in analysis.effort_by_points[size_column].to_dict("index").items()
    }
    label = get_column_caption(size_column, projects)
    return Table(
        f"effort by {size_column}",
        f"{with_unit('Effort', projects)} for each value of {label}. Add up means, not medians.",
        build_frame(rows, label),
    )


def build_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield a table of effort by value for each such size."""
    for column in analysis.effort_by_points:
        yield Heading(
            f"What does each value of {get_column_caption(column, analysis.projects)} take?"
        )
        yield _build_effort_table(analysis, column)
