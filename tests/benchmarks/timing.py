"""Measure the time and peak memory of a function or a command, and print Markdown tables."""

import compileall
import platform
import subprocess
import sys
import time
import tracemalloc
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

import mmre

MMRE_COMMAND = [sys.executable, "-m", "mmre"]


@dataclass
class Measurement:
    """The wall time, the peak memory, and the function's return value or the command's output."""

    seconds: float
    megabytes: float
    result: Any = None

    def __str__(self):
        milliseconds = self.seconds * 1e3
        duration = f"{self.seconds:.2f} s" if self.seconds >= 0.1 else f"{milliseconds:.1f} ms"
        return f"{duration}, {self.megabytes:,.0f} MB"


def call(function, repeats=3):
    """Measure the fastest of `repeats` calls, after a warm-up call that traces peak allocation."""
    tracemalloc.start()
    result = function()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    durations = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start)
    return Measurement(min(durations), peak_bytes / 1e6, result)


def _measure_process(arguments, output_path):
    """Run a command once, and poll the memory of its process tree. Exit if the command fails."""
    start = time.perf_counter()
    peak_bytes = 0
    with output_path.open("wb") as file:
        process = psutil.Popen(arguments, stdout=file, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):
                process_tree = [process, *process.children(recursive=True)]
                resident_bytes = sum(member.memory_info().rss for member in process_tree)
                peak_bytes = max(peak_bytes, resident_bytes)
            time.sleep(0.005 + (time.perf_counter() - start) / 200)
    seconds = time.perf_counter() - start
    output_text = output_path.read_text(encoding="utf-8")
    if process.returncode:
        raise SystemExit(f"{arguments} exited with status {process.returncode}:\n{output_text}")
    return Measurement(seconds, peak_bytes / 1e6, output_text)


def measure_command(arguments, directory, repeats=1):
    """Measure the fastest of `repeats` runs. Memory is summed over the process and its children."""
    arguments = [str(argument) for argument in arguments]
    runs = [_measure_process(arguments, directory / "output.txt") for _ in range(repeats)]
    return min(runs, key=lambda run: run.seconds)


def ratio(numerator, denominator):
    """Format the ratio of two measurements' times to two significant figures."""
    exact_ratio = numerator.seconds / denominator.seconds
    rounded_ratio = float(f"{exact_ratio:.2g}")
    return f"{rounded_ratio:,.0f}" if rounded_ratio >= 10 else f"{rounded_ratio:#.2g}"


def prepare_benchmarks():
    """Byte-compile the package, as an installer does, and print a description of the machine."""
    compileall.compile_dir(Path(mmre.__file__).parent, quiet=1)
    cores = psutil.cpu_count()
    load = psutil.getloadavg()[0]
    print(f"Python {platform.python_version()}, {platform.machine()}, {cores} cores, {load=:.1f}")


def select_cases(names):
    """Return the `names` that are command-line arguments, or all if there are no arguments."""
    return [name for name in names if len(sys.argv) == 1 or name in sys.argv]


def row(*cells):
    """Print one row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells):
    """Print the header of a Markdown table."""
    print()
    row(*cells)
    row(*["---"] * len(cells))
