"""Measure every function and command by input size. Pass case names to run only those."""

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow.csv
import ranking
import shapes
from timing import (
    MMRE_COMMAND,
    call,
    heading,
    measure_command,
    prepare_benchmarks,
    row,
    select_cases,
)

import mmre

ARRAY_ROW_COUNTS = (20, 1000, 100_000, 1_000_000)
FILE_ROW_COUNTS = (20, 10_000, 1_000_000)

FILE_CASES = {
    "Ties": lambda table, rng: (table, []),
    "5,000 groups, dates": shapes.add_groups_and_dates,
    "Open tasks": shapes.mark_open_tasks,
    "Jira export": shapes.convert_to_jira_export,
    "Ten estimators": shapes.add_estimators,
    "A size, 2,000 tasks": shapes.add_size_and_task,
    "Text durations": shapes.convert_to_text_durations,
    "300 columns": shapes.add_unused_columns,
    "Excel": lambda table, rng: (table, []),
}
# Each function is called with the keyword arguments `actual` and `estimate`.
FUNCTION_CASES = {
    "score": mmre.score,
    "size_dependence": mmre.size_dependence,
    "aims": mmre.aims,
    "best_multiplier": mmre.best_multiplier,
    "safe_multipliers": mmre.safe_multipliers,
    "compare": lambda actual, estimate: mmre.compare(
        actual=actual, estimates={"a": estimate, "b": estimate + 1}
    ),
    "murphy_curve": partial(mmre.murphy_curve, target="mre"),
    "fit_loglinear": lambda actual, estimate: mmre.fit_loglinear(
        actual=actual, size=estimate
    ).predict(leave_one_out=True),
    "forecast": lambda actual, estimate: mmre.forecast(
        actual=actual, estimate=estimate, upcoming=estimate[:5000]
    ).quantile(0.8),
    "load": lambda actual, estimate: mmre.load(
        pd.DataFrame({"Actual": actual, "Estimate": estimate})
    ),
}


def measure_functions():
    """Print a table with a row per Python function and a column per input size."""
    heading("Python", *(f"{count:,} rows" for count in ARRAY_ROW_COUNTS))
    inputs = []
    for row_count in ARRAY_ROW_COUNTS:
        table, _ = shapes.simulate_tasks(row_count)
        actual, estimate = table[["Actual", "Estimate"]].to_numpy().T.copy()
        inputs.append({"actual": actual, "estimate": estimate})
    for name in select_cases(FUNCTION_CASES):
        function = FUNCTION_CASES[name]
        row(f"`{name}`", *(call(partial(function, **arguments)) for arguments in inputs))
    if select_cases(["scorer"]):
        scorer = mmre.scorer("marl")
        folds = map(ranking.simulate_test_fold, ARRAY_ROW_COUNTS)
        row("`scorer`", *(call(partial(scorer, *fold)) for fold in folds))
    if select_cases(["rank"]):
        tables = map(ranking.simulate_prediction_rows, ARRAY_ROW_COUNTS)
        row("`rank`", *(call(partial(mmre.rank, table)) for table in tables))


def measure_task_file(case_name, directory):
    """Print a row per subcommand for one of `FILE_CASES`, with a column per file size."""
    subcommands = {"score": [], "report": ["--out", directory / "report"]}
    if case_name == "Open tasks":
        subcommands["forecast"] = []
    measurements = {subcommand: [] for subcommand in subcommands}
    for row_count in FILE_ROW_COUNTS:
        table, read_options = FILE_CASES[case_name](*shapes.simulate_tasks(row_count))
        if case_name == "Excel":
            path = directory / "tasks.xlsx"
            table.to_excel(path, index=False)
        else:
            path = directory / "tasks.csv"
            pyarrow.csv.write_csv(pyarrow.table(table), path)
        del table
        for subcommand, options in subcommands.items():
            arguments = [*MMRE_COMMAND, subcommand, path, *read_options, *options]
            measurements[subcommand].append(measure_command(arguments, directory))
    for subcommand, cells in measurements.items():
        row(case_name if subcommand == "score" else "", f"`{subcommand}`", *cells)


def measure_prediction_file(directory):
    """Print the row for `mmre rank`, with a column per file size."""
    measurements = []
    for row_count in FILE_ROW_COUNTS:
        path = directory / "predictions.csv"
        ranking.simulate_prediction_rows(row_count).round(4).to_csv(path, index=False)
        measurements.append(measure_command([*MMRE_COMMAND, "rank", path], directory))
    row("Predictions", "`rank`", *measurements)


if __name__ == "__main__":
    prepare_benchmarks()
    measure_functions()
    heading("File", "Command", *(f"{count:,} rows" for count in FILE_ROW_COUNTS))
    with tempfile.TemporaryDirectory() as temporary_directory:
        for case_name in select_cases(FILE_CASES):
            measure_task_file(case_name, Path(temporary_directory))
        if select_cases(["Predictions"]):
            measure_prediction_file(Path(temporary_directory))
