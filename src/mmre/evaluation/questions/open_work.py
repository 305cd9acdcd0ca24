"""What will the open work take? The forecast and its text are in `mmre.forecasting`."""

from mmre.evaluation.analysis import Analysis
from mmre.evaluation.answers import Answer, build_answer
from mmre.forecasting import (
    FORECAST_QUESTION,
    build_forecast_blocks,
    describe_missing_backlog,
    summarize_forecast,
)
from mmre.rendering import Blocks, Heading, TableLimits


def answer_open_work(analysis: Analysis) -> Answer | None:
    """Answer with the forecast, or with the reason for none if an option asked for one."""
    projects = analysis.projects
    if analysis.backlog_forecast is not None:
        return build_answer(FORECAST_QUESTION, summarize_forecast(analysis.backlog_forecast))
    if projects.budget or projects.backlog:
        return build_answer(FORECAST_QUESTION, describe_missing_backlog(projects))
    return None


def build_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield the details of the forecast, if there are open tasks."""
    if analysis.backlog_forecast is not None:
        yield Heading("The open work")
        yield from build_forecast_blocks(analysis.backlog_forecast)
