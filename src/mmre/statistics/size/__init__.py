"""Effort as a function of size, and tests of whether relative error depends on size.

- `loglinear`: the log-linear effort model of Stensrud et al. (2003).
- `design`: that model's design matrix.
- `holdout`: its out-of-sample predictions.
- `paper_tests`: the paper's two tests of MRE against size.
- `regression`: least-squares tables, residuals and t statistics.
- `size_trend`: `size_dependence`, this package's test of MRE against size.
- `size_verdicts`: that test's decision rules, vectorized over samples.
- `error_slope`: the gamma quasi-likelihood fit that the test uses.
"""
