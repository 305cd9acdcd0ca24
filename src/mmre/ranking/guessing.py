"""Random guessing, the baseline of Shepperd and MacDonell (2012).

A *guess* predicts a project's effort as the actual effort of another project, chosen uniformly at
random. A *run* makes one guess for every project, and has an MAE. The mean MAE over all runs is
computed exactly. Langdon et al. (2016) include a project's own effort in its guesses and this
module does not, so their mean is (n - 1) / n times this one.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from mmre.statistics import ROUNDING_TOLERANCE, FloatArray, compute_mean_absolute_differences

# With this many runs, the simulated 5% quantile lies between the true 4% and 6% quantiles.
# With 200, it lies between 2% and 8%.
GUESSING_RUN_COUNT = 2000
# Above this project count, the MAE of a run is approximated as normal, because simulation takes
# over a second per 100,000 projects. With few projects the distribution is too skewed for that:
# with 40, it can happen that no run is below the normal quantile.
MAX_PROJECTS_FOR_GUESSING_SIMULATION = 5000
_GUESSES_PER_BATCH = 100_000


@dataclass(frozen=True)
class GuessingBaseline:
    """The distribution of the error of random guessing on one set of projects.

    Attributes
    ----------
    mae
        The mean MAE over all runs.
    mae_5
        The 5% quantile of the MAE of a run.
    sd
        The standard deviation of the absolute error of one guess.
    sd_runs
        The standard deviation of the MAE of a run.
    """

    mae: float
    mae_5: float
    sd: float
    sd_runs: float

    def compute_effect_sizes(self, mae: float) -> tuple[float, float]:
        """Return Glass's Δ for a model's `mae`, in units of `sd` and in units of `sd_runs`.

        Δ is positive if the model is better than guessing, and NaN if the divisor is zero.
        """
        mae_reduction = self.mae - mae
        delta = mae_reduction / self.sd if self.sd > 0 else np.nan
        delta_runs = mae_reduction / self.sd_runs if self.sd_runs > 0 else np.nan
        return delta, delta_runs


def _simulate_run_maes(actual: FloatArray, seed: int) -> FloatArray:
    """Return the MAE of each simulated run, with shape (GUESSING_RUN_COUNT,)."""
    rng = np.random.default_rng(seed)
    project_count = len(actual)
    # A cyclic offset of 1 to project_count - 1 selects every other project with equal probability.
    tiled_actual = np.tile(actual, 2)
    runs_per_batch = _GUESSES_PER_BATCH // project_count
    batch_maes = []
    for start in range(0, GUESSING_RUN_COUNT, runs_per_batch):
        run_count = min(runs_per_batch, GUESSING_RUN_COUNT - start)
        offsets = rng.integers(1, project_count, size=(run_count, project_count))
        guesses = tiled_actual[offsets + np.arange(project_count)]
        batch_maes.append(np.abs(guesses - actual).mean(axis=1))
    return np.concatenate(batch_maes)


def _compute_standard_deviation(variance: float, scale: float) -> float:
    """Return sqrt(`variance`), or 0 if `variance` is only rounding error relative to `scale`."""
    return float(np.sqrt(variance)) if variance > ROUNDING_TOLERANCE * scale else 0.0


def compute_guessing_baseline(actual: FloatArray, seed: int = 0) -> GuessingBaseline:
    """Compute the error distribution of random guessing.

    Parameters
    ----------
    actual : shape (n_projects,)
        The actual effort of each project, with n_projects >= 2.
    seed
        The seed of the simulated runs.

    Returns
    -------
    GuessingBaseline
        The mean and the standard deviations are exact. Only the quantile `mae_5` is simulated.

    Examples
    --------
    >>> compute_guessing_baseline(np.array([1.0, 2.0, 4.0])).mae
    2.0
    """
    # Subtracting the minimum makes constant efforts exactly zero, so they cause no rounding error.
    actual = np.sort(actual) - actual.min()
    count = len(actual)
    # For each project, the mean absolute error and the mean squared error of its guesses.
    mean_errors = compute_mean_absolute_differences(actual) * count / (count - 1)
    squared_errors = (np.square(actual - actual.mean()) + actual.var()) * count / (count - 1)

    mae = float(mean_errors.mean())
    mse = squared_errors.mean()
    sd = _compute_standard_deviation(mse - mae**2, mse)
    mean_project_variance = np.mean(squared_errors - mean_errors**2)
    sd_runs = _compute_standard_deviation(mean_project_variance, mse) / count**0.5
    if count > MAX_PROJECTS_FOR_GUESSING_SIMULATION:
        return GuessingBaseline(mae, float(mae + ndtri(0.05) * sd_runs), sd, sd_runs)
    mae_5 = np.quantile(_simulate_run_maes(actual, seed), 0.05, method="lower")
    return GuessingBaseline(mae, float(mae_5), sd, sd_runs)
