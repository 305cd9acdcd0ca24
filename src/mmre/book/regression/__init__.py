"""`mmre check`: compare the results with the published values, the baselines and the README.

- `check` executes the notebooks and collects the problems.
- `scorecard` compares the computed values with those that the papers publish.
- `baselines` compares each table, figure and sentence with its committed summary.
- `readme_claims` verifies the numbers under "Results" in the README.
"""
