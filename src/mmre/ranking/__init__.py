"""Rank models across data sets from their predictions: `mmre.rank` and `mmre rank`.

- `predictions` validates the table of predictions and splits it by data set and model.
- `guessing` computes the random-guessing baseline of a data set.
- `pairwise` scores the models on one data set and compares each pair.
- `rank_tests` has the hypothesis tests across data sets.
- `ranks` combines these into a `Ranking`.
- `text`, `tables` and `plots` present a `Ranking`, and `export` writes it to a directory.
"""

lazy from mmre.ranking.export import write_ranking_files
lazy from mmre.ranking.plots import plot_mean_ranks
lazy from mmre.ranking.ranks import Ranking, rank
lazy from mmre.ranking.tables import format_ranking_for_terminal
lazy from mmre.ranking.text import describe_ranking_verdict, serialize_ranking

__all__ = [
    "Ranking",
    "describe_ranking_verdict",
    "format_ranking_for_terminal",
    "plot_mean_ranks",
    "rank",
    "serialize_ranking",
    "write_ranking_files",
]
