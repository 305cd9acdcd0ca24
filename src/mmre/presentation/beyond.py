"""The interface of the chapters beyond the papers. These names are stable across releases."""

import pandas as pd
from matplotlib.axes import Axes

from mmre.data import Projects
from mmre.errors import InputError
from mmre.evaluation import build_comparison_reply
from mmre.forecasting import describe_total, forecast_backlog, list_detail_paragraphs, order_by_time
from mmre.ranking import Ranking, describe_ranking_verdict, plot_mean_ranks
from mmre.statistics import Comparison


def verdict(found: Comparison | Ranking) -> str:
    """Describe the best estimator or model in `found`, and whether its lead is significant."""
    if isinstance(found, Comparison):
        return str(build_comparison_reply(found))
    return " ".join(describe_ranking_verdict(found))


def mean_ranks(ranking: Ranking, ax: Axes) -> Axes:
    """Plot each model's mean rank on `ax`, joining those that are not significantly different."""
    return plot_mean_ranks(ranking, ax)


def history(data: Projects) -> pd.DataFrame:
    """Return the columns `actual` and `estimate` of the finished tasks, oldest first.

    The estimate is the first estimate column of `data`, or else its first size column.

    Raises
    ------
    InputError
        If `data` has neither an estimate nor a size.
    """
    predictors = data.sizes if data.estimates.empty else data.estimates
    if predictors.empty:
        raise InputError(f"This needs an estimate: set `estimate` to a column of {data.name}.")
    tasks = pd.DataFrame({"actual": data.actual, "estimate": predictors.iloc[:, 0]})
    chronological_order, _ = order_by_time(data, tasks["estimate"].to_numpy())
    return tasks.iloc[chronological_order].reset_index(drop=True)


def commitment(data: Projects) -> list[str]:
    """Return paragraphs that forecast the open tasks of `data`. The first states the total."""
    backlog_forecast = forecast_backlog(data)
    if backlog_forecast is None:
        return ["This table has no open tasks."]
    return [describe_total(backlog_forecast), *list_detail_paragraphs(backlog_forecast)]
