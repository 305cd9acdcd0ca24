"""Sentences on what the open work will take, and on how far that can be trusted."""

from typing import Any

import numpy as np

from mmre.data import Projects
from mmre.findings import describe_influential_row
from mmre.findings.wording import (
    amount,
    counted,
    format_row_label,
    get_column_caption,
    join_sentences,
    joined,
    number,
    percent,
)
from mmre.forecasting.backlog import COMMIT, OUTSIZED, BacklogForecast, Total
from mmre.forecasting.model.backtest import Backtest
from mmre.forecasting.model.history import FAR_BEYOND, FEWEST_TASKS
from mmre.forecasting.model.task_model import POOL
from mmre.forecasting.model.total import Forecast
from mmre.forecasting.segments import ForecastSegment, guides, team_labels

FORECAST_METHOD = (
    "a simulation of ours, which draws each task's ratio of actual to estimate from recent tasks "
    "of its size, and is tested by forecasting the history's own latest tasks"
)
_MOST_NAMED = 10
# A shift of level is told from this factor on, which steady histories seldom reach.
_NOTABLE_SHIFT = 1.05
# With fewer finished tasks, even a large drift is often lost in the scatter.
_FEWEST_TO_SEE_DRIFT = 100
_ORDERS = {
    "dates": "",
    "keys": "With no dates, the finished tasks were taken in the order of their keys.",
    "rows": "With no dates, the rows were taken to run from oldest to newest.",
    "unknown": (
        "The rows have no dates and are in no order of time, so they were shuffled, and a change "
        "over time cannot be seen."
    ),
}


def describe_missing_backlog(projects: Projects) -> str:
    """Why there is nothing to forecast."""
    if guides(projects).columns.empty:
        return f"{projects.name} has no estimates or sizes to forecast from."
    if projects.backlog is not None:
        return "The file given with --open has no open tasks."
    return (
        f"{projects.name} has no open tasks. Export the unfinished tasks too, or give a file of "
        f"them with --open FILE."
    )


def declined(work: BacklogForecast) -> str | None:
    """Why there is no total to commit to, or None where there is one."""
    if work.total.whole is not None:
        return None
    if work.main.has_history:
        return "No forecast: no open task is of a size that the history can speak for."
    chosen = " To choose among the open tasks alone, give --open-where in place of --where."
    return (
        f"No forecast: it takes at least {FEWEST_TASKS} finished tasks with an estimate to see how "
        f"far off estimates run, and this history has {work.total.history}."
        f"{chosen if work.projects.card.where else ''}"
    )


def _named(work: BacklogForecast, rows: Any) -> str:
    """Some open tasks by key or row, with titles only where `--label` asked for them."""
    places = np.flatnonzero(rows).tolist()
    names = [
        format_row_label(work.tasks.labels, place, work.projects) for place in places[:_MOST_NAMED]
    ]
    if work.tasks.titles is not None:
        titled = zip(names, work.tasks.titles.iloc[places].fillna(""), strict=False)
        names = [f"{name} “{title}”" if title else name for name, title in titled]
    if len(places) > _MOST_NAMED:
        names.append(f"{len(places) - _MOST_NAMED:,} more")
    return joined(names)


def _far_beyond(work: BacklogForecast, basis: ForecastSegment) -> str:
    if not basis.far.any():
        return ""
    estimate = basis.tasks.estimate[basis.far].max()
    largest = basis.history.estimate.max()
    gap = f"an estimate of {amount(estimate)}, where the largest finished is {amount(largest)}"
    if estimate <= FAR_BEYOND * largest:
        booked = work.effort(basis.tasks.booked[basis.far].max())
        gap = (
            f"{booked} booked, where the longest finished took {amount(basis.history.actual.max())}"
        )
    return (
        f"This leaves out {_named(work, basis.far)}, as far beyond all history, with {gap}. "
        "Check for a typo, or split the work."
    )


def _outlasting(work: BacklogForecast) -> str:
    """Nothing in a history can say how a task ends that has already outlasted it."""
    longest = max(basis.history.actual.max(initial=0) for basis in work.bases)
    rows = np.any([basis.rows for basis in work.bases], axis=0)
    count = int(np.sum(work.tasks.time_spent[rows] > longest))
    if not count:
        return ""
    return (
        f"With {counted(count, 'open task')} already longer than any finished one, "
        "it could be far too low."
    )


def _which_total(work: BacklogForecast) -> str:
    total = work.total
    if not total.unestimated:
        return ""
    if total.forecast is None:
        return "None has an estimate, so that goes by their number alone."
    opening = "That" if total.excluded else "Commit to that, as it"
    others = work.effort(total.forecast.quantile(COMMIT))
    return (
        f"{opening} includes {total.unestimated:,} with no estimate. "
        f"The other {total.tasks:,} alone need {others}."
    )


def describe_total(work: BacklogForecast) -> str:
    """The total to commit to, or the reason that there is none, and what must be said with it."""
    far = [_far_beyond(work, basis) for basis in work.bases]
    found = work.total.whole
    if found is None:
        return join_sentences(str(declined(work)), *far)
    included = ", booked time included" if found.booked else ""
    tasks = f"the {counted(found.tasks + work.total.excluded, 'open task')}"
    if work.total.excluded:
        tasks = f"{found.tasks:,} of {tasks}"
    allow = (
        f"Allow {work.effort(found.quantile(COMMIT))} for {tasks}"
        f"{included}: there is an 80% chance of staying within that."
    )
    one_row = (
        describe_influential_row(work.decisive[0], work.effort(work.decisive[1]))
        if work.decisive
        else ""
    )
    return join_sentences(allow, _outlasting(work), _which_total(work), *far, one_row)


def goes_by(work: BacklogForecast) -> str:
    """The columns that the forecast is made from, where there was a choice."""
    used = [basis for basis in work.bases[:-1] if basis.rows.any()]
    if not used or guides(work.tasks).shape[1] == 1:
        return ""
    names = [get_column_caption(basis.column, work.projects) for basis in used]
    if len(used) == 1:
        is_plain = not work.from_size and work.projects.estimates.shape[1] == 1
        return "" if is_plain else f"It goes by {names[0]}."
    counts = [counted(int(basis.rows.sum()), "task") for basis in used]
    return f"It goes by {joined(f'{n} for {c}' for n, c in zip(names, counts, strict=True))}."


def by_whom(work: BacklogForecast) -> str:
    """Whether the total allows for who will do the work."""
    if work.total.whole is None:
        return ""
    past = team_labels(work.projects.history)
    coming = team_labels(work.tasks)
    columns = [name for name, labels in past.items() if labels.nunique() > 1]
    known = [name for name in columns if name in coming and coming[name].notna().any()]
    unknown = [name for name in columns if name not in known]
    return join_sentences(
        f"Each task is judged by the record of its {joined(known)}." if known else "",
        f"No open task names its {joined(unknown, 'or')}, so the mix is taken to be as before."
        if unknown
        else "",
    )


def odds(work: BacklogForecast) -> str:
    """The totals at 50% and 90%."""
    if work.total.whole is None:
        return ""
    even, safe = map(work.effort, work.total.whole.quantile([0.5, 0.9]))
    return join_sentences(
        f"The chance is 50% for {even}, and 90% for {safe}.", describe_exclusions(work)
    )


def _with_chance(stated: str, limit: float, found: Forecast | None) -> str:
    """The draws do not reach the far tails, so only the booked time makes a chance zero."""
    if found is None:
        return f"{stated}."
    if limit <= found.booked:
        return f"{stated}, and the time booked has used that up."
    chance = percent(min(max(found.chance_within(limit), 0.001), 0.999))
    return f"{stated}, and the chance of staying within that is {chance}."


def against_the_sum(work: BacklogForecast) -> str:
    total = work.total
    count = int(work.main.rows.sum())
    if count == 0:
        return ""
    is_all = count == total.tasks + total.unestimated + total.excluded
    if work.from_size:
        which = "The tasks" if is_all else f"{count:,} of the tasks"
        return f"{which} add up to {amount(total.estimated)} in {work.main.column}."
    which = "The estimates" if is_all else f"For {count:,} of the tasks alone, the estimates"
    stated = f"{which} add up to {work.effort(total.estimated)}"
    return _with_chance(stated, total.estimated, total.of_main)


def against_the_budget(work: BacklogForecast) -> str:
    budget = work.projects.budget
    if budget is None:
        return ""
    statement = f"The budget is {work.effort(budget)}"
    if work.total.excluded:
        return (
            f"{statement}. The chance of staying within that is unknown, since there is no "
            f"forecast for {counted(work.total.excluded, 'open task')}."
        )
    return _with_chance(statement, budget, work.total.whole)


def describe_exclusions(work: BacklogForecast) -> str:
    """Return the sentence that marks a total as partial, or "" if it covers every open task."""
    if not work.total.excluded:
        return ""
    return f"This leaves out {counted(work.total.excluded, 'open task')}, too large to forecast."


def booked(work: BacklogForecast) -> str:
    found = work.total.whole
    if found is None or not found.booked:
        return ""
    remaining = work.effort(found.quantile(COMMIT) - found.booked)
    return (
        f"Booked so far: {work.effort(found.booked)}. "
        f"That leaves {remaining} of the 80% total still to do."
    )


def scope(work: BacklogForecast) -> str:
    """How tasks with no estimate were judged, and what no total allows for."""
    if work.total.whole is None:
        return ""
    bare = work.bases[-1]
    unestimated = ""
    if bare.rows.any():
        by_all = len(bare.places) == len(work.projects.history.actual)
        like = f"{len(bare.places):,} finished tasks"
        like = f"all {like}" if by_all else f"the {like} that had none"
        unestimated = f"No estimate: {_named(work, bare.rows)}. Each is judged by {like}."
    added_later = "The totals allow nothing for tasks that are added or dropped later."
    return join_sentences(unestimated, added_later)


def tested(backtest: Backtest) -> str:
    """How the same method did on the history's latest batches."""
    if backtest.status == "untested":
        return (
            "The history is too short to test this forecast on, so it is widened to allow for how "
            "little is known."
        )
    tasks = counted(backtest.tasks, "task")
    record = (
        f"Tried on the last {backtest.batches} batches of {tasks}, each from the tasks before it, "
        f"the 80% total held for {backtest.held_p80}, and {backtest.held_band} ended within the "
        f"range that was forecast as likely."
    )
    if backtest.status == "passed":
        if min(backtest.held_p80, backtest.held_band) < 0.7 * backtest.batches:
            return f"{record} That is under the 8 in 10 that should, but could be bad luck."
        return f"{record} About 8 in 10 should."
    return (
        f"{record} That is too few, so this forecast is widened {number(backtest.widening, '.2f')} "
        f"times. Treat it with care: the past has been a poor guide."
    )


def level(work: BacklogForecast) -> str:
    """What the forecast makes of recent work. Whether it is a change is told elsewhere."""
    found = work.total.forecast
    if found is None or work.main.order == "unknown":
        return ""
    if max(found.shift, 1 / found.shift) > _NOTABLE_SHIFT:
        side = "higher" if found.shift > 1 else "lower"
        return (
            f"The latest tasks count most, which puts the work ahead "
            f"{percent(abs(found.shift - 1))} {side}. The forecast does not wait until a change is "
            "certain, and if overruns keep growing, it may not be enough."
        )
    if found.history < _FEWEST_TO_SEE_DRIFT:
        return (
            f"{found.history} finished tasks are too few to rule out a drift: if overruns are "
            f"growing, the totals are too low."
        )
    return ""


def record(work: BacklogForecast) -> str:
    """The walk-forward test, and what it could not cover."""
    found = work.total.forecast or work.total.whole
    if found is None:
        return ""
    shorter = ""
    if found.backtest.status != "untested" and found.backtest.tasks < found.tasks:
        shorter = f"No batch as long as {found.tasks:,} was tried."
    started = "The test does not cover tasks with time booked." if found.booked else ""
    largest = work.main.history.since(-POOL).estimate.max(initial=0)
    outsized = ""
    if count := int(np.sum(work.main.tasks.estimate[work.main.rows] > OUTSIZED * largest)):
        tasks = counted(count, "task")
        outsized = f"The forecast is wider for {tasks} over twice the size of any recent one."
    order = _ORDERS[work.main.order]
    return join_sentences(tested(found.backtest), shorter, started, outsized, level(work), order)


def team_test(total: Total) -> str:
    """A word for how far a team's total can be trusted."""
    if total.whole is None:
        return ""
    return "borrowed" if total.borrowed else total.whole.backtest.status


def teams(work: BacklogForecast, column: str) -> str:
    """What a reader of the teams' totals must know."""
    tests = {team_test(total) for total in work.teams[column].values()}
    unit = f" in {work.projects.unit}" if work.projects.unit else ""
    apart = "They do not add up to the whole, since it is rare for all to overrun at once."
    borrowed = f"Borrowed: under {FEWEST_TASKS} finished tasks, so it leans on everyone's record."
    return join_sentences(
        f"The totals{unit} that each stays within with an 80, 50 or 90% chance.",
        f"Estimated is the sum of {work.main.column}." if goes_by(work) or work.from_size else "",
        describe_exclusions(work),
        apart if len(work.teams[column]) > 1 else "",
        borrowed if "borrowed" in tests else "",
    )


def list_detail_paragraphs(work: BacklogForecast) -> list[str]:
    """The paragraphs that follow the headline."""
    paragraphs = [
        join_sentences(odds(work), against_the_sum(work), booked(work)),
        scope(work),
        record(work),
    ]
    return [text for text in paragraphs if text]
