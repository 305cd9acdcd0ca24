"""`mmre replicate`: build a study, a site that runs the papers' analyses on a user's data sets.

- `study` builds a study, and checks it against its baselines.
- `plan` selects the notebooks that each data set supports.
- `results` computes `results.json` and each data set's `predictions.csv`.
"""

lazy from mmre.replication.study import build_study, check_study

__all__ = ["build_study", "check_study"]
