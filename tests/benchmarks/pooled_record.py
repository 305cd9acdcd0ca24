"""How often the pooled interval holds the true ratio, on simulated studies."""

import numpy as np
from scipy.stats import norm

import mmre
from mmre.statistics.meta_analysis import pool_ratios

STUDIES = {
    "2 sets, of 30 and 60 projects": [30, 60],
    "3 sets of 40": [40] * 3,
    "10 sets, as large as the public ones": [24, 15, 38, 71, 63, 145, 499, 62, 93, 48],
    "30 sets of 40": [40] * 30,
}
# How fast the spread of the log errors grows with ln(size): on average, and its spread over sets.
WORLDS = {"No trend": (0, 0), "Trends that cancel": (0, 0.15), "A true ratio of 1.7": (0.15, 0)}
SPREAD = 0.6


def true_ratio(growth):
    """The expected MRE of a median prediction is exp(σ²/2)(2Φ(σ) − 1)."""
    sigma = SPREAD * np.exp(growth * norm.ppf([0.1, 0.9]))
    small, large = np.exp(sigma**2 / 2) * (2 * norm.cdf(sigma) - 1)
    return large / small


def one_ratio(rng, rows, growth):
    size = rng.normal(size=rows)
    effort = size + SPREAD * np.exp(growth * size) * rng.normal(size=rows)
    predicted = np.polyval(np.polyfit(size, effort, 1), size)
    ratio = mmre.size_dependence(actual=np.exp(effort), estimate=np.exp(predicted)).ratio
    return ratio.value, ratio.low, ratio.high


def pooled_studies(sizes, growth, scatter, studies, seed=0):
    rng = np.random.default_rng(seed)
    for _ in range(studies):
        ratios = [one_ratio(rng, rows, rng.normal(growth, scatter)) for rows in sizes]
        yield pool_ratios(*np.transpose(ratios))


if __name__ == "__main__":
    print("| Study |", " | ".join(WORLDS), "|\n| --- | --- | --- | --- |")
    for name, sizes in STUDIES.items():
        cells = []
        for growth, scatter in WORLDS.values():
            found = pooled_studies(sizes, growth, scatter, 1000)
            cells.append(f"{np.mean([true_ratio(growth) in ratio for ratio in found]):.0%}")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
