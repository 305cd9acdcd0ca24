"""Guesses at how far the level of ln(actual / estimate) now stands from its mean over the pool."""

from dataclasses import dataclass

import numpy as np

from mmre.statistics import ROUNDING_TOLERANCE, FloatArray

# The latest tasks' means follow a level that wanders. Without them, a random walk loses 23% more.
MEMORIES = np.array([8, 32, 128])
# A residual counts for at most this many standard deviations, or a recent wild row reads as a step.
_CAP = 3
# Before the data are seen: the chance of a step, that of a drift, and the usual size of either.
# Neither stands in for the other: the 80% total then holds 12 or 28 points less.
_CHANCE = 0.15
_SIZE = 0.7
# The number of places at which a step is looked for.
_STEPS = 24
_FEWEST_BESIDE_A_STEP = 4
# The noise is judged from this many blocks. Taken as one residual's variance, it lets errors that
# linger pass for a change, and CESAW loses 2% more.
_BLOCKS = 10
# The correlation between neighbours is judged from runs of this many tasks. With a fixed one, the
# band is 4 points too narrow where errors linger, and 4 more too wide where they do not.
_RUN = 8
# It shrinks towards a usual one, which counts for some tasks.
_USUAL_CORRELATION = 0.05
_TRUSTED = 30


@dataclass(frozen=True)
class Change:
    """Guesses at the shift in level, with their variances in `doubts`.

    The guesses are a lasting change, and the mean residual of the latest tasks for each of the
    MEMORIES. The arrays hold no shift, then half of each guess, then the whole of each. `chances`
    says how likely each finds it that there is a shift at all. `correlation` is that between the
    residuals of neighbours in time.
    """

    shifts: FloatArray
    doubts: FloatArray
    chances: FloatArray
    correlation: float


def _noise(sums: FloatArray, spread: float) -> float:
    """One residual's variance, raised where neighbours in time err together.

    It is judged by the mean jump from one block of tasks to the next, which a step hardly moves.
    """
    rows = len(sums) - 1
    cuts = rows * np.arange(_BLOCKS + 1) // _BLOCKS
    lengths = np.diff(cuts)
    means = np.diff(sums[cuts]) / lengths
    jumps = np.diff(means) / np.sqrt(1 / lengths[1:] + 1 / lengths[:-1])
    return max(float(np.pi / 2 * np.abs(jumps).mean() ** 2), spread**2)


def _lasting(sums: FloatArray, noise: float, ahead: int) -> tuple[float, float, float]:
    """Bayes' rule over no change, a step and a drift: the shift's mean, variance and chance."""
    rows = len(sums) - 1
    growth = ((rows - _FEWEST_BESIDE_A_STEP) / _FEWEST_BESIDE_A_STEP) ** (1 / _STEPS)
    ages = np.rint(_FEWEST_BESIDE_A_STEP * growth ** (np.arange(_STEPS) + 0.5)).astype(np.intp)
    # There is an entry for a step at each age, and a last one for the drift. Each has a size by
    # least squares, whose variance is the noise over its information.
    information = np.append(ages * (rows - ages) / rows, rows / 12)
    sizes = np.append(sums[ages], sums.sum() / rows) / information
    variances = noise / information
    chances = _CHANCE * np.append(np.full(_STEPS, 1 / _STEPS), 1)
    # The share of each change that lies between the pool's mean level and the upcoming tasks'. If
    # a drift is not carried on through those, the 80% total holds 13 points less under one.
    reach = np.append(1 - ages / rows, (1 + min(ahead / rows, 1)) / 2)

    # The prior shrinks each size by `trust`. `evidence` is ln(Bayes factor) against no change.
    trust = _SIZE**2 / (_SIZE**2 + variances)
    evidence = (np.log(variances / (_SIZE**2 + variances)) + trust * sizes**2 / variances) / 2
    log_odds = np.log(chances / (1 - 2 * _CHANCE)) + evidence
    weights = np.exp(log_odds - np.logaddexp.reduce(log_odds, initial=0))
    shifts = reach * trust * sizes
    doubts = reach**2 * trust * variances
    mean = weights @ shifts
    mean_square = weights @ (shifts**2 + doubts)
    return mean, max(mean_square - mean**2, 0), weights.sum()


def _correlation(sums: FloatArray) -> float:
    """The correlation between neighbours in time, from the variance of the sums of short runs."""
    rows = len(sums) - 1
    singles = np.diff(sums)
    runs = sums[_RUN:] - sums[:-_RUN]
    variance = singles @ singles / (rows - 1) + ROUNDING_TOLERANCE
    if_unrelated = variance * _RUN * (1 - _RUN / rows)
    run_variance = runs @ runs / len(runs)
    found = (run_variance / if_unrelated - 1) / (_RUN - 1)
    shrunk = (rows * found + _TRUSTED * _USUAL_CORRELATION) / (rows + _TRUSTED)
    return max(float(shrunk), 0)


def level_change(residuals: FloatArray, spread: float, ahead: int) -> Change:
    """What the pool's residuals, oldest first, say of the `ahead` tasks after them."""
    capped = residuals.clip(-_CAP * spread, _CAP * spread)
    # Entry h sums the last h residuals, about the mean of all.
    sums = np.append(0, np.cumsum(capped[::-1] - capped.mean()))
    lasting, lasting_doubt, chance = _lasting(sums, _noise(sums, spread), ahead)
    recent = sums.take(MEMORIES, mode="clip") / MEMORIES
    recent_doubt = spread**2 * np.maximum(1 / MEMORIES - 1 / len(residuals), 0)
    shifts = np.append(lasting, recent)
    doubts = np.append(lasting_doubt, recent_doubt)
    chances = np.append(chance, np.ones(len(MEMORIES)))
    # Without the halves, the PSP history loses 5% more.
    return Change(
        shifts=np.concatenate([[0], shifts / 2, shifts]),
        doubts=np.concatenate([[0], doubts / 4, doubts]),
        chances=np.concatenate([[0], chances, chances]),
        correlation=_correlation(sums),
    )
