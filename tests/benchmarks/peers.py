"""Benchmark mmre against peer libraries. Fails if results disagree. Pass names to run only some."""

import json
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

import forecasts
import numpy as np
import pandas as pd
import ranking
import shapes
import statsmodels.api as sm
import xarray as xr
from arch.bootstrap import IIDBootstrap
from model_diagnostics.scoring import ElementaryScore
from numpy.testing import assert_allclose
from scipy import stats
from scores.continuous import murphy_score
from studies import measure_studies
from timing import (
    MMRE_COMMAND,
    call,
    heading,
    measure_command,
    prepare_benchmarks,
    ratio,
    row,
    select_cases,
)

import mmre
from mmre.statistics.measures import MEASURES
from mmre.statistics.power import paper_alarms, simulate
from mmre.statistics.tasks import repeated_tasks


def simulate_efforts(row_count):
    """Return lognormal actuals and estimates."""
    rng = np.random.default_rng(row_count)
    estimate = rng.lognormal(3, 1, row_count)
    return estimate * rng.lognormal(0.1, 0.6, row_count), estimate


def print_speedup(label, ours, peers):
    """Print a table row that compares the measurement `ours` with the fastest of `peers`."""
    peer_name, fastest = min(peers.items(), key=lambda item: item[1].seconds)
    row(label, ours, f"{peer_name}: {fastest}", f"{ratio(fastest, ours)}× as fast")


def measure_intervals(row_count):
    """Compare `mmre.score` with the BCa bootstraps of SciPy and arch."""
    actual, estimate = simulate_efforts(row_count)
    mean_names = [name for name in MEASURES if MEASURES[name].aggregation in ("mean", "root")]
    median_names = [name for name in MEASURES if MEASURES[name].aggregation == "median"]
    names = mean_names + median_names
    losses = np.array([MEASURES[name].loss(actual, estimate) for name in names])

    def aggregate_losses(sample, axis=-1):
        means = sample[: len(mean_names)].mean(axis)
        medians = np.median(sample[len(mean_names) :], axis)
        return np.concatenate([means, medians])

    def run_scipy():
        batch = max(1, 200_000 // row_count)
        result = stats.bootstrap((losses,), aggregate_losses, axis=-1, batch=batch, rng=1)
        return result.confidence_interval

    def run_arch():
        resampler = IIDBootstrap(np.ascontiguousarray(losses.T), seed=1)
        return resampler.conf_int(lambda sample: aggregate_losses(sample.T), 9999, method="bca")

    ours = call(lambda: mmre.score(actual=actual, estimate=estimate))
    peers = {"SciPy": call(run_scipy, 1), "arch": call(run_arch, 1)}
    for peer in peers.values():
        for name, loss_limits in zip(names, np.transpose(peer.result), strict=True):
            interval = ours.result[name]
            expected = MEASURES[name].transform_mean_loss(loss_limits)
            # On a small sample, `TailModel` may raise the upper limit of these measures.
            is_widened = row_count <= 1000 and name in ("mmre", "mmer", "mbre", "mae", "rmse")
            high = min(interval.high, expected[1]) if is_widened else interval.high
            tolerance = 0.2 * np.ptp(expected)
            assert_allclose([interval.low, high], expected, atol=tolerance, err_msg=name)
    print_speedup(f"`mmre.score`, {row_count:,} rows", ours, peers)


def measure_murphy_curve():
    """Compare `mmre.murphy_curve` with model-diagnostics and scores, at every breakpoint."""
    actual, estimate = simulate_efforts(10_000)
    thresholds = np.unique([actual, estimate])

    def run_model_diagnostics():
        return np.array([ElementaryScore(threshold)(actual, estimate) for threshold in thresholds])

    def run_scores():
        arrays = xr.DataArray(estimate), xr.DataArray(actual)
        chunk_scores = [
            murphy_score(*arrays, list(chunk), functional="expectile", alpha=0.5)["total"]
            for chunk in np.array_split(thresholds, 400)
        ]
        return 2 * np.concatenate(chunk_scores)

    def run_mmre():
        return mmre.murphy_curve(actual=actual, estimate=estimate, target="mean")(thresholds)

    ours = call(run_mmre, 20)
    peers = {"model-diagnostics": call(run_model_diagnostics, 1), "scores": call(run_scores, 1)}
    assert_allclose(ours.result / 2, peers["scores"].result, atol=1e-9)
    # At a discontinuity, model-diagnostics takes the other one-sided limit. The difference is at
    # most one project's contribution.
    tolerance = np.abs(actual - estimate).max() / len(actual) + 1e-9
    assert_allclose(ours.result / 2, peers["model-diagnostics"].result, atol=tolerance)
    print_speedup("Exact Murphy curve, 10,000 rows", ours, peers)


def measure_power_simulation():
    """Compare the vectorized power simulation with a loop of statsmodels fits."""

    def run_statsmodels():
        samples = simulate(100, spread_ratio=2, fitted=False)
        rejections = []
        for size, actual in zip(samples.size, samples.actual, strict=True):
            design_matrix = sm.add_constant(np.log(size))
            fit = sm.OLS(np.log(actual), design_matrix).fit()
            predicted = np.exp(fit.fittedvalues)
            mre_fit = sm.OLS(np.abs(1 - predicted / actual), sm.add_constant(predicted)).fit()
            park_fit = sm.OLS(np.log(fit.resid**2), design_matrix).fit()
            rejections.append([abs(mre_fit.tvalues[1]) > 2, abs(park_fit.tvalues[1]) > 2])
        return np.mean(rejections, axis=0)

    ours = call(lambda: paper_alarms(simulate(100, spread_ratio=2)))
    peer = call(run_statsmodels, 1)
    assert_allclose(list(ours.result.values()), peer.result)
    print_speedup("Power simulation, 2,000 samples of 100", ours, {"statsmodels": peer})


def measure_task_simulation():
    """Compare the vectorized task simulation with a loop of SciPy lognormal fits."""

    def run_scipy():
        winners = []
        for team in np.random.default_rng(0).lognormal(5, 0.5, (4000, 20)):
            sigma, _, scale = stats.lognorm.fit(team, floc=0)
            estimates = np.array([[scale * np.exp(-(sigma**2))], [np.median(team)], [team.mean()]])
            # Compute all four measures, as `repeated_tasks` does. Only MMRE is checked.
            scores = {
                name: MEASURES[name](team, estimates) for name in ("mmre", "mae", "marl", "rmse")
            }
            winners.append(scores["mmre"].argmin())
        return np.bincount(winners) / len(winners)

    ours = call(lambda: repeated_tasks(5, 0.5, people=20, samples=4000, seed=0).win_rates)
    peer = call(run_scipy, 1)
    assert_allclose(ours.result["mmre"], peer.result)
    print_speedup("Task simulation, 4,000 teams of 20", ours, {"SciPy": peer})


def measure_intervals_by_size():
    measure_intervals(10_000)
    measure_intervals(100)


def measure_model_evaluation():
    print_speedup(*ranking.measure_scorer(20))
    print_speedup(*ranking.measure_scorer(100_000))
    print_speedup(*ranking.measure_rank())
    print_speedup(*ranking.measure_rank(stacked=True))


def measure_forecast():
    print_speedup(*forecasts.forecast())


def measure_book(directory):
    """Compare notebook execution with papermill, and a cached build with a clean build."""
    script = [sys.executable, Path(__file__).with_name("execute.py")]
    ours = measure_command([*script, "ours"], directory)
    peer = measure_command([*script, "papermill"], directory)
    digest_pattern = r"\S+ [0-9a-f]{64}"
    our_digests = set(re.findall(digest_pattern, ours.result))
    peer_digests = set(re.findall(digest_pattern, peer.result))
    assert our_digests, "execute.py printed no digests"
    assert our_digests == peer_digests, our_digests ^ peer_digests
    print_speedup("Executing the book's notebooks", ours, {"papermill": peer})

    build_command = [*MMRE_COMMAND, "build", "--out", directory / "site"]
    clean_build = measure_command(build_command, directory)
    cached_build = measure_command(build_command, directory)
    print_speedup("`mmre build`, nothing changed", cached_build, {"from nothing": clean_build})


def measure_score_command(description, table, estimate_column, actual, directory):
    """Compare `mmre score` on `table` with the time that pandas takes only to read it.

    `actual` must be missing in the rows that the command should exclude.
    """
    path = directory / "million.csv"
    table.to_csv(path, index=False)
    ours = measure_command([*MMRE_COMMAND, "score", path, "--json"], directory, 3)
    read_command = [sys.executable, "-c", f"import pandas; pandas.read_csv({str(path)!r})"]
    peer = measure_command(read_command, directory, 3)
    measures = json.loads(ours.result)["estimates"][estimate_column]["measures"]
    assert_allclose(measures["mmre"]["value"], (table[estimate_column] / actual - 1).abs().mean())
    label = f"`mmre score`, {len(table):,} rows, {description}"
    row(label, ours, f"`read_csv` alone: {peer}", f"{ratio(ours, peer)}× its time")


def measure_commands(directory):
    """Measure `mmre score` on a million rows, `mmre report` on public data, and `mmre --help`."""
    actual, estimate = simulate_efforts(1_000_000)
    table = pd.DataFrame({"Task": range(len(actual)), "Estimate": estimate, "Actual": actual})
    table = table.round(4)
    measure_score_command("three columns", table, "Estimate", table["Actual"], directory)
    export, _ = shapes.convert_to_jira_export(*shapes.simulate_tasks(1_000_000))
    finished_actual = export["Time Spent"].where(export["Status"] == "Done")
    measure_score_command("Jira export", export, "Original Estimate", finished_actual, directory)

    large, small = (
        measure_command([*MMRE_COMMAND, "report", name, "--out", directory / name], directory, 2)
        for name in ("cesaw", "kitchenham")
    )
    assert "Simulated" not in large.result + small.result, "the public data sets are required"
    page_megabytes = (directory / "cesaw" / "report.html").stat().st_size / 1e6
    result = f"{ratio(large, small)}× its time; a page of {page_megabytes:.2f} MB"
    row("`mmre report cesaw`", large, f"Kitchenham: {small}", result)

    pandas_import = measure_command([sys.executable, "-c", "import pandas"], directory, 5)
    help_command = measure_command([*MMRE_COMMAND, "--help"], directory, 5)
    print_speedup("`mmre --help`", help_command, {"import pandas": pandas_import})


if __name__ == "__main__":
    prepare_benchmarks()
    heading("Work", "Ours", "Beside", "Result")
    with tempfile.TemporaryDirectory() as temporary_directory:
        benchmarks = {
            "intervals": measure_intervals_by_size,
            "murphy": measure_murphy_curve,
            "power": measure_power_simulation,
            "tasks": measure_task_simulation,
            "models": measure_model_evaluation,
            "forecast": measure_forecast,
            "book": partial(measure_book, Path(temporary_directory)),
            "studies": partial(measure_studies, Path(temporary_directory)),
            "commands": partial(measure_commands, Path(temporary_directory)),
        }
        for name in select_cases(benchmarks):
            benchmarks[name]()
