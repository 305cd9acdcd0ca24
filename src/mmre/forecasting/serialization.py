"""The forecast of the open work, as the JSON has it."""

from dataclasses import asdict
from typing import Any

import numpy as np

from mmre.data import OpenTasks
from mmre.findings import provenance
from mmre.forecasting.backlog import BacklogForecast, Total
from mmre.forecasting.model.backtest import Backtest
from mmre.forecasting.model.total import Forecast
from mmre.forecasting.text import FORECAST_METHOD, declined

_LEVELS = {"p10": 0.1, "p50": 0.5, "p80": 0.8, "p90": 0.9}


def _backtest_json(test: Backtest, work: BacklogForecast) -> dict[str, Any]:
    def share(held: int) -> float | None:
        return held / test.batches if test.batches else None

    return {
        "status": test.status,
        "batches": test.batches,
        "tasks": test.tasks,
        "held_p80": share(test.held_p80),
        "held_band": share(test.held_band),
        "held_sum": None if work.from_size else share(test.held_sum),
        "widening": test.widening,
    }


def _levels_json(found: Forecast) -> dict[str, Any]:
    totals = {key: found.quantile(level) for key, level in _LEVELS.items()}
    return {**totals, "remaining": {key: value - found.booked for key, value in totals.items()}}


def _total_json(total: Total, work: BacklogForecast) -> dict[str, Any]:
    document: dict[str, Any] = {
        "tasks": total.tasks,
        "estimated": total.estimated,
        "booked": total.booked,
        "without_estimate": total.unestimated,
        "excluded": total.excluded,
        "history": total.history,
        "with_unestimated": _levels_json(total.whole) if total.whole else None,
    }
    found = total.forecast
    if found is None:
        unknown = [*_LEVELS, "remaining", "within_estimated", "shift", "backtest"]
        return document | dict.fromkeys(unknown)
    summed = None if work.from_size else total.of_main
    return {
        **document,
        **_levels_json(found),
        "within_estimated": summed.chance_within(total.estimated) if summed else None,
        "shift": found.shift,
        "backtest": _backtest_json(found.backtest, work),
    }


def _tasks_json(tasks: OpenTasks, rows: Any) -> dict[str, Any]:
    return {
        "labels": tasks.labels[rows].tolist(),
        "titles": None if tasks.titles is None else tasks.titles[rows].tolist(),
        "booked": float(tasks.time_spent[rows].sum()),
    }


def serialize_forecast(work: BacklogForecast) -> dict[str, Any]:
    return {
        "column": work.main.column,
        "from_size": work.from_size,
        "columns": {b.column: int(b.rows.sum()) for b in work.bases[:-1] if b.rows.any()},
        **_total_json(work.total, work),
        "declined": declined(work),
        "budget": work.projects.budget,
        "within_budget": work.budget_probability,
        "order": work.main.order,
        "left_out": _tasks_json(work.tasks, work.bases[-1].rows),
        "far_beyond": _tasks_json(work.tasks, np.any([b.far for b in work.bases], axis=0)),
        "rests_on": work.decisive and {"row": work.decisive[0], "p80_without": work.decisive[1]},
        "by": {
            column: {
                team: _total_json(total, work) | {"borrowed": total.borrowed}
                for team, total in totals.items()
            }
            for column, totals in work.teams.items()
        },
    }


def build_forecast_document(work: BacklogForecast) -> dict[str, Any]:
    """Return the document that `mmre forecast --json` prints."""
    projects = work.projects
    return {
        "provenance": provenance.build_provenance_record(projects.checksums),
        "methods": {"forecast": FORECAST_METHOD},
        "source": projects.name,
        "simulated": projects.simulated,
        "unit": projects.unit,
        "rows": asdict(projects.account),
        "open_rows": asdict(projects.backlog.account) if projects.backlog else None,
        "forecast": work.to_dict(),
    }
