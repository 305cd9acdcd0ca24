"""Benchmark `scorer` against scikit-learn, and `rank` against SciPy. Fails if results disagree."""

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import get_scorer
from timing import call

import mmre

# The project counts of the ten public project data sets.
PROJECT_COUNTS = (24, 15, 38, 71, 63, 145, 499, 62, 93, 48)
MODEL_COUNT = 6
FIRST_MODELS, SECOND_MODELS = np.triu_indices(MODEL_COUNT, k=1)
# The Bonferroni level that gives a data set's pairwise intervals 95% simultaneous coverage.
PAIR_LEVEL = 1 - 0.05 / len(FIRST_MODELS)
SCORER_CALL_COUNT = 200


def simulate_predictions(project_counts=PROJECT_COUNTS, model_count=MODEL_COUNT, repeats=25):
    """Simulate a long-format table, in which the errors of a project's repeats are correlated."""
    rng = np.random.default_rng(sum(project_counts))
    frames = []
    for dataset, project_count in enumerate(project_counts):
        actual = rng.lognormal(7, 1, project_count)
        for model in range(model_count):
            project_errors = rng.normal(0, 0.4 + 0.05 * model, project_count)
            log_errors = project_errors + rng.normal(0, 0.1, (repeats, project_count))
            columns = {
                "dataset": f"set {dataset}",
                "project": np.tile(np.arange(project_count), repeats),
                "model": f"model {model}",
                "actual": np.tile(actual, repeats),
                "estimate": (actual * np.exp(log_errors)).ravel(),
            }
            frames.append(pd.DataFrame(columns))
    return pd.concat(frames, ignore_index=True)


def simulate_prediction_rows(row_count):
    """Simulate a table of predictions with `row_count` rows in total."""
    if row_count < 1000:
        return simulate_predictions([row_count // 2], model_count=2, repeats=1)
    return simulate_predictions([row_count // 250] * 10, model_count=5, repeats=5)


def simulate_test_fold(row_count):
    """Return a scorer's arguments: a fitted model, and the sizes and efforts of a test fold."""
    rng = np.random.default_rng(row_count)
    size = rng.lognormal(5, 1, (max(row_count, 20), 1))
    effort = 10 * size[:, 0] * rng.lognormal(0, 0.5, len(size))
    model = LinearRegression(fit_intercept=False).fit(size, effort)
    return model, size[:row_count], effort[:row_count]


def measure_scorer(row_count=20):
    """Measure MMRE on one fold, including prediction. Returns the label, ours and the peers."""
    arguments = simulate_test_fold(row_count)

    def measure_calls(scorer):
        return call(lambda: [scorer(*arguments) for _ in range(SCORER_CALL_COUNT)])

    ours = measure_calls(mmre.scorer("mmre"))
    peer = measure_calls(get_scorer("neg_mean_absolute_percentage_error"))
    assert_allclose(ours.result, peer.result)
    label = f"`mmre.scorer`, {SCORER_CALL_COUNT} folds of {row_count:,} rows"
    return label, ours, {"scikit-learn": peer}


def _run_scipy_bootstrap(statistic, project_count, level=0.95, **options):
    """Run SciPy's BCa bootstrap on `statistic`, a function of resampled project indices."""
    batch = max(1, 20_000 // project_count)
    data = (np.arange(project_count),)
    return stats.bootstrap(data, statistic, batch=batch, confidence_level=level, rng=1, **options)


def _compute_marl_and_sa(sample):
    """Compute each model's MARL and SA along the last axis.

    The first axis of `sample` holds the actuals, each model's absolute log errors, and then each
    model's absolute errors.
    """
    sorted_actual = np.sort(sample[0])
    count = sorted_actual.shape[-1]
    guessing_mae = sorted_actual @ np.arange(1.0 - count, count, 2) * 2 / (count * (count - 1))
    marl, mae = np.split(sample[1:].mean(axis=-1), 2)
    return marl, 1 - mae / guessing_mae


def _compute_limits_separately(actual, log_errors, absolute_errors):
    """Compute one data set's confidence limits, with one SciPy call per model and per pair."""

    def compute_model_limits(model):
        columns = np.vstack([actual, log_errors[model], absolute_errors[model]])

        def compute_statistics(indices, axis):
            return np.concatenate(_compute_marl_and_sa(columns.take(indices, axis=1)))

        result = _run_scipy_bootstrap(compute_statistics, len(actual))
        return np.transpose(result.confidence_interval)

    def compute_pair_limits(differences):
        result = _run_scipy_bootstrap(
            lambda indices, axis: differences[indices].mean(axis), len(differences), PAIR_LEVEL
        )
        return result.confidence_interval

    marl, sa = np.swapaxes([compute_model_limits(model) for model in range(MODEL_COUNT)], 0, 1)
    pair_differences = log_errors[FIRST_MODELS] - log_errors[SECOND_MODELS]
    return np.vstack([marl, sa, *map(compute_pair_limits, pair_differences)])


def _compute_limits_stacked(actual, log_errors, absolute_errors):
    """Compute the same limits from one set of resamples. A second call reuses it for the pairs."""
    columns = np.vstack([actual, log_errors, absolute_errors])

    def compute_statistics(indices, axis):
        marl, sa = _compute_marl_and_sa(columns.take(indices, axis=1))
        return np.concatenate([marl, sa, marl[FIRST_MODELS] - marl[SECOND_MODELS]])

    model_result = _run_scipy_bootstrap(compute_statistics, len(actual))
    pair_result = _run_scipy_bootstrap(
        compute_statistics, len(actual), PAIR_LEVEL, n_resamples=0, bootstrap_result=model_result
    )
    model_limits = np.transpose(model_result.confidence_interval)[: 2 * MODEL_COUNT]
    pair_limits = np.transpose(pair_result.confidence_interval)[2 * MODEL_COUNT :]
    return np.vstack([model_limits, pair_limits])


def _compute_scipy_limits(table, compute_limits):
    """Apply `compute_limits` to the per-project mean losses of each data set in `table`.

    Returns shape (n_datasets, n_statistics, 2). The statistics are MARLs, SAs and then pairs.
    """
    losses = table.assign(
        log=np.abs(np.log(table["actual"] / table["estimate"])),
        error=np.abs(table["actual"] - table["estimate"]),
    )
    means = losses.groupby(["dataset", "project", "model"])[["actual", "log", "error"]].mean()
    limits = []
    for _, dataset in means.unstack("model").groupby("dataset"):
        actual, log_errors, absolute_errors = (dataset[name].to_numpy().T for name in means)
        limits.append(compute_limits(actual[0], log_errors, absolute_errors))
    return np.array(limits)


def _assert_limits_agree(ranking, scipy_limits):
    """Assert that each limit is within a tolerance of SciPy's, as a share of SciPy's width."""
    scores = ranking.scores.sort_index()
    pairs = ranking.within[["low", "high"]]
    swapped = -pairs[["high", "low"]].set_axis(pairs.columns, axis=1).swaplevel("first", "second")
    pairs = pd.concat([pairs, swapped.rename_axis(pairs.index.names)]).sort_index()
    pairs = pairs.query("first < second")
    our_limits = [scores[["low", "high"]], scores[["sa_low", "sa_high"]], pairs]
    peer_limits = np.split(scipy_limits, [MODEL_COUNT, 2 * MODEL_COUNT], axis=1)
    # `rank` widens SA for unobserved large errors, and a pair to at least a normal interval.
    max_widenings = (0.25, np.inf, 0.5)
    for frame, expected, max_widening in zip(our_limits, peer_limits, max_widenings, strict=True):
        expected = expected.reshape(-1, 2)
        widening = (frame.to_numpy() - expected) * [-1, 1] / np.ptp(expected, axis=1, keepdims=True)
        assert widening.min() >= -0.25, widening.min()
        assert widening.max() <= max_widening, widening.max()


def measure_rank(stacked=False):
    """Measure 270 intervals: 60 MARLs, 60 SAs and 150 pairs. Returns the label, ours and the peers.

    SciPy's time excludes the rest of `rank`: validating the table, widening SA's intervals,
    simulating random guessing, and the tests across data sets.
    """
    table = simulate_predictions()
    compute_limits = _compute_limits_stacked if stacked else _compute_limits_separately
    ours = call(lambda: mmre.rank(table, measure="marl"), 5)
    peer = call(lambda: _compute_scipy_limits(table, compute_limits))
    _assert_limits_agree(ours.result, peer.result)
    peer_name = "SciPy, stacked by hand" if stacked else "SciPy, call by call"
    return "`mmre.rank`, 6 models, 10 data sets, 25 repeats", ours, {peer_name: peer}
