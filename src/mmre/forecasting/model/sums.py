"""Draws of a batch's total, with every task drawn apart from the others.

Probabilities that are evenly spread between 0 and 1 are put in one random order, on a circle. Each
task then reads that circle from a random place of its own. This is a Latin hypercube sample that
needs one random number for each task, not one for each task and draw.
"""

import numpy as np

from mmre.statistics import FloatArray, IntArray

# Totals this close are equal, since even a history of perfect estimates is given a trace of spread.
PRECISION = 1e-4


def circle_of_levels(draws: int, random: np.random.Generator) -> FloatArray:
    """The circle twice over, so that it can be read from any place as a slice."""
    levels = (random.permutation(draws) + 0.5) / draws
    return np.append(levels, levels)


def at_levels(values: FloatArray, levels: FloatArray) -> FloatArray:
    """The quantiles of equally likely values, which are in rising order."""
    return values[(levels * len(values)).astype(np.intp)]


def independent_sums(
    ratios: list[FloatArray],
    classes: IntArray,
    scale: FloatArray,
    draws: int,
    random: np.random.Generator,
) -> FloatArray:
    """Draws of the sum, over the tasks, of each one's scale times a ratio of its class."""
    levels = circle_of_levels(draws, random)
    circles = [at_levels(of_class, levels) for of_class in ratios]
    places = random.integers(draws, size=len(scale))
    sums = np.zeros(draws)
    for size_class, factor, place in zip(classes, scale, places, strict=True):
        sums += factor * circles[size_class][place : place + draws]
    return sums
