"""How often the forecast keeps its word, beside evidence-based scheduling (EBS).

Run as a script, it prints four tables, from which the manual quotes. The tests use parts of it.

A real history is walked forward: after its first tasks, each batch is forecast from all before it.
Long walks of short batches are thinned. The pinball loss is averaged over the nine deciles, and
each batch's is divided by its sum of estimates. With 500 runs, a share is good to about 4 points.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import mmre
from mmre.data.catalogue import fetch_dataset, load_catalogue

DECILES = np.arange(1, 10) / 10


def ebs(actual, estimate, upcoming, levels=DECILES, draws=4000, seed=0):
    """Each upcoming estimate times a ratio drawn from all past tasks."""
    ratios = actual / estimate
    rng = np.random.default_rng(seed)
    # Parts that fit the processor's cache are faster than one large array.
    sizes = np.diff([*range(0, draws, 1000), draws])
    totals = [ratios[rng.integers(len(ratios), size=(n, len(upcoming)))] @ upcoming for n in sizes]
    return np.quantile(np.concatenate(totals), levels)


@dataclass
class Record:
    """The shares of batches within the 80% total and the 10-90% band, and the mean pinball loss."""

    p80: float
    band: float
    loss: float

    def __str__(self):
        return f"{self.p80:.0%}, {self.band:.0%}"


def judged(deciles, totals, estimated):
    misses = totals[:, None] - deciles
    pinball = np.maximum(DECILES * misses, (DECILES - 1) * misses).mean(axis=1)
    in_band = (misses[:, 0] >= 0) & (misses[:, 8] <= 0)
    return Record(np.mean(misses[:, 7] <= 0), in_band.mean(), np.mean(pinball / estimated))


def records(cases):
    """Ours and EBS's. A case is the past actuals and estimates, then the upcoming ones."""
    ours = []
    theirs = []
    for actual, estimate, _, upcoming in cases:
        found = mmre.forecast(actual=actual, estimate=estimate, upcoming=upcoming)
        ours.append(found.quantile(DECILES))
        theirs.append(ebs(actual, estimate, upcoming))
    totals, estimated = np.array([[case[2].sum(), case[3].sum()] for case in cases]).T
    return judged(np.array(ours), totals, estimated), judged(np.array(theirs), totals, estimated)


def cut(actual, estimate, before, tasks):
    batch = slice(before, before + tasks)
    return actual[:before], estimate[:before], actual[batch], estimate[batch]


def walk(histories, tasks, first=200):
    """Each batch after the first tasks of each history, with all the tasks before it."""
    return [
        cut(actual, estimate, before, tasks)
        for actual, estimate in histories
        for before in range(first, len(actual) - tasks + 1, tasks)
    ]


def _pair(table, columns):
    usable = table[(table[columns] > 0).all(axis=1)]
    return tuple(usable[columns].to_numpy(float).T.copy())


def _read(key):
    return pd.read_csv(
        fetch_dataset(load_catalogue()[key]).path, encoding="latin-1", low_memory=False
    )


def _cesaw_in_order():
    table = _read("cesaw")
    table["finished"] = pd.to_datetime(table["task_actual_complete_date"], errors="coerce")
    return table.dropna(subset="finished").sort_values("finished", kind="stable")


def cesaw(by="project_key"):
    """A history for each project, in order of completion. Tasks with no date are left out."""
    parts = _cesaw_in_order().groupby(by)
    return [
        _pair(part, ["task_actual_time_minutes", "task_plan_time_minutes"]) for _, part in parts
    ]


def sip():
    """One history, in order of task number. CHRONICLE tasks are kept."""
    table = _read("sip").drop_duplicates("TaskNumber").sort_values("TaskNumber")
    never_done = table["StatusCode"].isin(["CANCELLED", "ESTIMATED", "AUTHORISE", "TEMPLATE"])
    return [_pair(table[~never_done], ["HoursActual", "HoursEstimate"])]


def psp():
    return [_pair(_read("psp").sort_values("PSPAssgtDataID"), ["ActMin", "EstMin"])]


def kitchenham():
    table = mmre.load("kitchenham").frame.sort_values("Actual.start.date", kind="stable")
    columns = ["Actual.effort", "First.estimate"]
    return [_pair(table[columns].astype(float), columns)]


def simulated(world, before, tasks, rng):
    """ln(estimate) and ln(actual / estimate) are normal, but for what the world's name says."""
    rows = before + tasks
    time = np.arange(rows) / before
    size = rng.normal(0, 0.9, rows)
    error = rng.normal(0.1, 0.7, rows)
    if "far larger" in world:
        size[before:] += 4
    if "size bias" in world:
        error -= 0.3 * size
    if world == "drift":
        error += 0.8 * time
    if world == "step":
        error += 0.7 * (time >= rng.uniform(0.5, 0.95))
    if world == "random walk":
        error += rng.normal(0, 0.03, rows).cumsum()
    if world == "shared error":
        error += lfilter([0.11], [1, -0.95], rng.normal(size=rows + 100))[100:]
    if world == "heavy tails":
        error = 0.45 * rng.standard_t(3, rows)
    estimate = 4 * np.exp(size)
    if world == "ties":
        estimate = np.ceil(estimate)
        error[rng.random(rows) < 0.5] = 0
    return cut(estimate * np.exp(error), estimate, before, tasks)


def trials(world, before, tasks, runs):
    rng = np.random.default_rng([before, tasks])
    return [simulated(world, before, tasks, rng) for _ in range(runs)]


def under_way(begun, fresh, runs, *, with_booked=True):
    """Our record where tasks began evenly over 90 hours and go on steadily, and `fresh` wait."""
    rng = np.random.default_rng([begun, fresh])
    totals = []
    deciles = []
    for _ in range(runs):
        estimate = rng.lognormal(np.log(8), 0.5, begun + fresh)
        actual = estimate * rng.lognormal(0, 0.8, begun + fresh)
        elapsed = np.append(rng.uniform(0, 90, begun), np.zeros(fresh))
        done = actual <= elapsed
        found = mmre.forecast(
            actual=actual[done],
            estimate=estimate[done],
            dates=(actual - elapsed)[done],
            upcoming=estimate[~done],
            booked=elapsed[~done] if with_booked else None,
        )
        totals.append(actual[~done].sum())
        deciles.append(found.quantile(DECILES))
    return judged(np.array(deciles), np.array(totals), 1)


def by_teams(ratios, mix, each, runs, tasks=40):
    """Our record with the teams and without. Each has a usual ratio, and `each` finished tasks."""
    rng = np.random.default_rng([each, tasks])
    cases = []
    for _ in range(runs):
        past = rng.permutation(np.repeat(np.arange(len(ratios)), each))
        teams = np.append(past, rng.choice(len(ratios), tasks, p=mix))
        estimate = rng.lognormal(np.log(4), 0.9, len(teams))
        actual = estimate * np.take(ratios, teams) * rng.lognormal(0, 0.5, len(teams))
        cases.append((*cut(actual, estimate, len(past), tasks), past, teams[len(past) :]))
    return with_and_without_teams(cases)


def with_and_without_teams(cases):
    """A case is as in `records`, followed by the past tasks' teams and the upcoming ones'."""
    told = []
    untold = []
    for actual, estimate, _, upcoming, past, coming in cases:
        given = {"actual": actual, "estimate": estimate, "upcoming": upcoming}
        told.append(mmre.forecast(**given, groups=past, upcoming_groups=coming).quantile(DECILES))
        untold.append(mmre.forecast(**given).quantile(DECILES))
    totals, estimated = np.array([[case[2].sum(), case[3].sum()] for case in cases]).T
    return judged(np.array(told), totals, estimated), judged(np.array(untold), totals, estimated)


def cesaw_people(tasks=20, every=200):
    """At points in each project, the next tasks of whoever finishes next, after everyone's."""
    columns = ["task_actual_time_minutes", "task_plan_time_minutes", "person_key"]
    cases = []
    for _, project in _cesaw_in_order().groupby("project_key"):
        actual, estimate, people = _pair(project, columns)
        for before in range(200, len(actual), every):
            own = before + np.flatnonzero(people[before:] == people[before])[:tasks]
            if len(own) == tasks:
                past = actual[:before], estimate[:before]
                cases.append((*past, actual[own], estimate[own], people[:before], people[own]))
    return cases


UNLIKE = [0.9, 1.0, 1.2, 1.4, 2.0]
TEAM_WORLDS = {
    "all by the slowest": (UNLIKE, [0, 0, 0, 0, 1], 60),
    "mostly by the slowest": (UNLIKE, [0.05, 0.05, 0.1, 0.1, 0.7], 60),
    "evenly": (UNLIKE, [0.2] * 5, 60),
    "all by the quickest": (UNLIKE, [1, 0, 0, 0, 0], 60),
    "mostly by the slowest, short records": (UNLIKE, [0.05, 0.05, 0.1, 0.1, 0.7], 12),
    "all by one of five that are alike": ([1.2] * 5, [0, 0, 0, 0, 1], 60),
}
WORLDS = [
    ("independent", 10, 1),
    ("independent", 10, 20),
    ("independent", 50, 500),
    ("independent", 200, 60),
    ("independent", 2000, 20),
    ("independent", 2000, 500),
    ("heavy tails", 200, 20),
    ("ties", 200, 1),
    ("ties", 200, 20),
    ("size bias", 200, 60),
    ("far larger", 200, 20),
    ("far larger, size bias", 200, 20),
    ("shared error", 1000, 60),
    ("random walk", 1000, 20),
    ("random walk", 1000, 200),
    ("drift", 30, 20),
    ("drift", 200, 1),
    ("drift", 200, 60),
    ("drift", 1000, 60),
    ("step", 200, 60),
    ("step", 1000, 60),
]


def _cells(cases):
    ours, theirs = records(cases)
    return ours, theirs, f"{theirs.loss / ours.loss:.2f}"


if __name__ == "__main__":
    from timing import heading, row

    heading("History", "Tasks", "Batches", "Ours", "EBS", "Loss ratio")
    for name, cases in [
        ("CESAW", walk(cesaw(), 20)[::3]),
        ("CESAW", walk(cesaw(), 60)),
        ("SiP", walk(sip(), 20)),
        ("SiP", walk(sip(), 60)),
        ("CESAW", walk(cesaw(), 200)),
        ("CESAW, by person", walk(cesaw("person_key"), 20, first=20)[::3]),
        ("CESAW", walk(cesaw(), 1)[::100]),
        ("SiP", walk(sip(), 1)[::20]),
        ("PSP", walk(psp(), 20)[::3]),
        ("PSP", walk(psp(), 60)),
        ("Kitchenham", walk(kitchenham(), 1, first=20)),
        ("Kitchenham", walk(kitchenham(), 5, first=20)),
    ]:
        row(name, len(cases[0][3]), len(cases), *_cells(cases))

    heading("Simulated world", "History", "Tasks", "Ours", "EBS", "Loss ratio")
    for world, before, tasks in WORLDS:
        row(world, f"{before:,}", tasks, *_cells(trials(world, before, tasks, runs=500)))

    heading("The work is done", "With teams", "Without", "Loss ratio")
    found = {name: by_teams(*world, runs=500) for name, world in TEAM_WORLDS.items()}
    found["by one person of CESAW"] = with_and_without_teams(cesaw_people())
    for name, (told, untold) in found.items():
        row(name, told, untold, f"{untold.loss / told.loss:.2f}")

    heading("Tasks begun", "Not begun", "Ours")
    for begun, fresh in [(200, 30), (2000, 0), (2000, 300)]:
        row(f"{begun:,}", fresh, under_way(begun, fresh, runs=500))
