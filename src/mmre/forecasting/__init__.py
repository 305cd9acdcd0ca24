lazy from mmre.forecasting.backlog import BacklogForecast, forecast_backlog
lazy from mmre.forecasting.censored_ratio import OpenRatio, ratio_with_open
lazy from mmre.forecasting.chronology import order_by_time
lazy from mmre.forecasting.model.history import History, Unfinished, sort_oldest_first
lazy from mmre.forecasting.model.total import forecast
lazy from mmre.forecasting.multipliers import (
    LEVELS,
    SafeMultipliers,
    each_project,
    multipliers_of,
    safe_multipliers,
)
lazy from mmre.forecasting.sections import (
    FORECAST_QUESTION,
    build_forecast_blocks,
    render_forecast_text,
    summarize_forecast,
)
lazy from mmre.forecasting.segments import is_in_training_range
lazy from mmre.forecasting.serialization import build_forecast_document
lazy from mmre.forecasting.text import (
    FORECAST_METHOD,
    describe_missing_backlog,
    describe_total,
    list_detail_paragraphs,
)

__all__ = [
    "FORECAST_METHOD",
    "FORECAST_QUESTION",
    "LEVELS",
    "BacklogForecast",
    "History",
    "OpenRatio",
    "SafeMultipliers",
    "Unfinished",
    "build_forecast_blocks",
    "build_forecast_document",
    "describe_missing_backlog",
    "describe_total",
    "each_project",
    "forecast",
    "forecast_backlog",
    "is_in_training_range",
    "list_detail_paragraphs",
    "multipliers_of",
    "order_by_time",
    "ratio_with_open",
    "render_forecast_text",
    "safe_multipliers",
    "sort_oldest_first",
    "summarize_forecast",
]
