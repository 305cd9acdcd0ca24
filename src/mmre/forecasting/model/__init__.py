"""The total that upcoming tasks will take. `total` puts these steps together.

1. `lines` and `teams` fit ln(actual / estimate) by size and by team, over the latest tasks.
2. `task_model` gives each upcoming task a scale, and the past ratios of tasks of its size.
3. `sums` draws their total, or `started` does, where open tasks have time booked.
4. `change` makes several guesses at how far the level has moved.
5. `backtest` forecasts the history's own latest batches. From their errors, `shocks` weighs those
   guesses, and learns the error that all the tasks of a batch share.
6. If too many batches missed, the total's spread is widened.

A comment on a constant says what is lost without it, in `tests/benchmarks/forecast_record.py`.
"""
