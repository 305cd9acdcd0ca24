"""The 95% confidence intervals. `mmre.statistics.scoring` chooses a method for each measure.

- `sampling_design`: which rows are independent, given groups or repeats.
- `resampled_units`: the units that the bootstrap draws.
- `bootstrap`: one set of resamples for all statistics.
- `medians`: weighted medians of the data and of each resample.
- `draws`: the expanded BCa interval of a statistic's resampled values.
- `tails`: widening of that interval for heavy tails, and detection of unreliable intervals.
- `lognormal_pivot`: the lognormal model that `tails` uses.
- `shares`: closed-form intervals for proportions and medians.
- `ratios`: a closed-form interval for total actual divided by total estimate.
- `scipy_bca`: SciPy's unmodified BCa interval, for `method="bca"`.
- `method_names`: the description and citation of each method, as results show them.
"""
