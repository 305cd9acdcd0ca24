"""How each team's tasks run beside everyone's. Any other labels, such as kinds of task, do too."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mmre.statistics import ROUNDING_TOLERANCE, FloatArray, IntArray

# The code of a task that has no team. It is taken to go to any of them.
NO_TEAM = -1


def team_codes(*columns: ArrayLike) -> list[IntArray]:
    """Each column's labels as numbers that all the columns share. A missing label is `NO_TEAM`.

    >>> [codes.tolist() for codes in team_codes(["b", "a"], ["c", None, "a"])]
    [[1, 0], [2, -1, 0]]
    """
    own = [pd.factorize(pd.Series(column)) for column in columns]
    names = pd.Index(sorted({name for _, labels in own for name in labels}, key=str))
    return [np.append(names.get_indexer(labels), NO_TEAM)[codes] for codes, labels in own]


@dataclass(frozen=True)
class TeamEffects:
    """What each team adds to ln(actual / estimate), with the variance left in `doubts`.

    `shares` are the teams' parts of the finished tasks. The last entry of each is for `NO_TEAM`.
    """

    effects: FloatArray
    doubts: FloatArray
    shares: FloatArray

    def ahead(self, teams: IntArray) -> FloatArray:
        """The effect for each upcoming task."""
        of_any = np.log(self.shares @ np.exp(self.effects))
        return np.where(teams == NO_TEAM, of_any, self.effects[teams])

    def are_new(self, teams: IntArray) -> FloatArray:
        """1 for each upcoming task whose team is unknown or has finished nothing, and else 0."""
        return 1.0 * ((teams == NO_TEAM) | (self.shares[teams] == 0))

    def doubt(self, teams: IntArray, weights: FloatArray) -> float:
        """The variance that ln(total) gains where the mix of teams is not that of the history."""
        coming = np.bincount(teams % len(self.shares), weights, len(self.shares))
        coming += coming[NO_TEAM] * self.shares
        return float((coming - self.shares) ** 2 @ self.doubts)


def team_effects(residuals: FloatArray, teams: IntArray, upcoming: IntArray) -> TeamEffects:
    """Each team's mean residual, drawn towards everyone's by as much as chance could explain.

    This is the one-way model of random effects, fitted by the analysis of variance. Teams that
    differ by no more than chance get no effects.
    """
    width = max(teams.max(), upcoming.max()) + 2
    known = teams != NO_TEAM
    shares = np.bincount(teams % width, minlength=width) / len(teams)
    residuals = residuals[known]
    teams = teams[known]
    rows = np.bincount(teams, minlength=width)
    count = int(np.count_nonzero(rows))
    if not 1 < count < len(teams):
        return TeamEffects(np.zeros(width), np.zeros(width), shares)

    means = np.bincount(teams, residuals, width) / np.maximum(rows, 1)
    within = np.sum((residuals - means[teams]) ** 2) / (len(teams) - count) + ROUNDING_TOLERANCE
    between = rows @ (means - residuals.mean()) ** 2 / (count - 1)
    # Morris's (1983) correction, since a few teams can look more alike than they are.
    between *= (count - 1) / max(count - 3, 1)
    usual_rows = (len(teams) - rows @ rows / len(teams)) / (count - 1)
    variance = max((between - within) / usual_rows, 0)

    trust = rows * variance / (rows * variance + within)
    centre = np.average(means, weights=rows / (rows * variance + within))
    effects = centre + trust * (means - centre) - residuals.mean()
    doubts = (1 - trust) * variance
    effects[NO_TEAM] = doubts[NO_TEAM] = 0
    return TeamEffects(effects, doubts, shares)
