"""The forecast as blocks, for `mmre forecast`, `mmre score` and the report."""

import math
from functools import partial

import numpy as np
import pandas as pd
lazy import matplotlib.pyplot as plt
lazy from matplotlib.axes import Axes

from mmre.findings.provenance import describe_provenance
from mmre.findings.wording import (
    amount,
    counted,
    get_column_caption,
    join_sentences,
    percent,
    with_unit,
)
from mmre.forecasting import backlog, text
from mmre.forecasting.backlog import COMMIT, BacklogForecast, Total
from mmre.forecasting.model.total import Forecast
from mmre.forecasting.text import FORECAST_METHOD
from mmre.rendering import (
    Blocks,
    Figure,
    Heading,
    Paragraph,
    Table,
    build_source_blocks,
    render_text,
)
lazy from mmre.rendering import BLUE, GREY, PAGE_WIDTH, RED, add_figure_legend

_PLOTTED_PROBABILITIES = np.linspace(0.01, 0.99, 99)
FORECAST_QUESTION = "What will the open work take?"


def _get_quantiles(total: Total, levels: tuple[float, ...]) -> dict[str, float]:
    found = total.whole
    return {percent(level): found.quantile(level) if found else math.nan for level in levels}


def _build_total_table(work: BacklogForecast) -> Table | None:
    found = work.total.whole
    if found is None:
        return None
    totals = pd.Series(_get_quantiles(work.total, (0.5, 0.8, 0.9))).rename_axis(
        "Chance of staying within"
    )
    frame = totals.to_frame(with_unit("Total", work.projects))
    if found.booked:
        frame[with_unit("Still to do", work.projects)] = totals - found.booked
    description = "The total of the open work, at three levels of safety."
    return Table("forecast", join_sentences(description, text.describe_exclusions(work)), frame)


def _build_team_row(total: Total) -> dict[str, object]:
    """The total to commit to comes first, so that a phone shows it."""
    return {
        **_get_quantiles(total, (backlog.COMMIT, 0.5, 0.9)),
        "Tasks": total.tasks + total.unestimated,
        "No estimate": total.unestimated,
        "Left out": total.excluded,
        "Estimated": total.estimated,
        "Booked": total.whole.booked if total.whole else total.booked,
        "Test": text.team_test(total),
    }


def _build_team_table(work: BacklogForecast, column: str) -> Table:
    rows = {team: _build_team_row(total) for team, total in work.teams[column].items()}
    frame = pd.DataFrame.from_dict(rows, orient="index").rename_axis(
        get_column_caption(column, work.projects)
    )
    unused = [name for name in ("No estimate", "Left out", "Booked") if not frame[name].any()]
    return Table(f"forecast by {column}", text.teams(work, column), frame.drop(columns=unused))


def plot_total_distribution(work: BacklogForecast, found: Forecast) -> Axes:
    """The chance of staying within each total, with the totals that a plan might name."""
    _, ax = plt.subplots(figsize=(PAGE_WIDTH, 3))
    marks = {"80% total": (found.quantile(COMMIT), BLUE, "-")}
    if work.has_a_sum:
        summed = counted(int(work.main.rows.sum()), "estimate")
        marks[f"Sum of {summed}"] = (work.total.estimated, GREY, ":")
    if work.projects.budget is not None and not work.total.excluded:
        marks["Budget"] = (work.projects.budget, RED, "--")
    ends = [*found.quantile([0.002, 0.99]), *(total for total, _, _ in marks.values())]
    totals = np.union1d(
        np.linspace(min(ends), max(ends), 50), found.quantile(_PLOTTED_PROBABILITIES)
    )
    ax.plot(totals, 100 * found.chance_within(totals), color="black")
    for name, (total, colour, dashes) in marks.items():
        ax.axvline(total, color=colour, linestyle=dashes, label=f"{name}: {amount(total)}")
    ax.set(xlabel=with_unit("Total", work.projects), ylabel="Chance (%)", ylim=(-2, 102))
    add_figure_legend(ax, 2)
    return ax


def summarize_forecast(work: BacklogForecast) -> str:
    """Return the total to commit to, with the caveats that must accompany it."""
    sentences = [text.describe_total(work), text.against_the_budget(work)]
    if work.total.whole and work.total.whole.backtest.status != "passed":
        sentences.append("Treat that with care: past work could not confirm it.")
    return join_sentences(*sentences, text.goes_by(work), text.by_whom(work))


def build_forecast_blocks(work: BacklogForecast) -> Blocks:
    """Yield the distribution of the total, the backtest, and the totals by team."""
    if work.total.whole is not None:
        yield Figure(
            "chance of each total",
            join_sentences(
                "Pick a total along the bottom, and the curve gives the chance of staying within "
                "it.",
                text.describe_exclusions(work),
            ),
            alt="A rising curve of the chance against the total, with the 80% total marked on it.",
            plot=partial(plot_total_distribution, work, work.total.whole),
        )
    yield _build_total_table(work)
    yield from map(Paragraph, text.list_detail_paragraphs(work))
    if work.total.whole is not None:
        for column in work.teams:
            yield _build_team_table(work, column)


def render_forecast_text(work: BacklogForecast, *, use_color: bool = False) -> str:
    """Return the output of `mmre forecast`."""
    method = f"The forecast is {FORECAST_METHOD}. {describe_provenance(work.projects.checksums)}"
    blocks = [
        *build_source_blocks(work.projects),
        Heading(FORECAST_QUESTION),
        Paragraph(summarize_forecast(work)),
        *build_forecast_blocks(work),
        Paragraph(method, "footer"),
    ]
    return render_text(blocks, use_color=use_color)
