"""When can MMRE be trusted? The statistics behind the book, for use on any estimates.

The book reproduces two papers: Stensrud et al. (2003), and Jørgensen et al. (2022).

To trace a command, start at `cli`. Each package imports only those listed below it:

- `cli` defines the commands.
- `replication` builds a study, `reporting` writes a report, and `reproduction` is the interface of
  the book's chapters on the reproduction.
- `book` builds the site, and `execution` runs the notebooks.
- `presentation` displays results in notebooks.
- `evaluation` evaluates the estimators of one table.
- `ranking` ranks models across data sets, and `forecasting` forecasts open tasks.
- `rendering` produces the output formats.
- `findings` has the formatting and the conclusions that several features share.
- `io` reads a table into the `Projects` of `data`, whose rows are projects or tasks.
- `data` has the data model and the catalogue of data sets.
- `statistics` has the measures, confidence intervals and tests.
- `errors` and `paths` have the exception types and the project's directories.

Terms used throughout:

- An *estimator* is one column of estimates, from a person or a model.
- A *card* is the manual's name for the `ReadOptions` of a table, as saved in a TOML file.
- A *published value* is a number that one of the two papers reports.
- A *stand-in* is the manual's name for synthetic data that replace an unavailable data set.
- A *baseline* is the stored summary of a page's output, which `mmre check` compares against.
"""

# The imports are lazy so that `mmre --help` does not load pandas.
lazy from mmre.data import data_sets
lazy from mmre.forecasting import forecast, safe_multipliers
lazy from mmre.io import load
lazy from mmre.ranking import rank
lazy from mmre.statistics import (
    aims,
    best_multiplier,
    compare,
    fit_loglinear,
    mre,
    murphy_curve,
    score,
    scorer,
    size_dependence,
)

__all__ = [
    "aims",
    "best_multiplier",
    "compare",
    "data_sets",
    "fit_loglinear",
    "forecast",
    "load",
    "mre",
    "murphy_curve",
    "rank",
    "safe_multipliers",
    "score",
    "scorer",
    "size_dependence",
]
