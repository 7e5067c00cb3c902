"""Timing new processes, as an installed station starts them."""

import compileall
import resource
import subprocess
import sys
import time

import numpy as np

from resources import FOLDER

_MOMENT = "import time\ndef moment(): print(time.time(), time.process_time(), flush=True)\n"


def moments(program, *arguments):
    """The clock's and the processor's seconds, from the process's start to each call of `moment()`."""
    start = time.time()
    command = [sys.executable, "-c", _MOMENT + program, *map(str, arguments)]
    run = subprocess.run(command, text=True, capture_output=True)
    assert run.returncode == 0, run.stderr
    return [np.array(line.split(), float) - (start, 0) for line in run.stdout.splitlines()]


def whole(*arguments, typed=""):
    """The clock's and the processor's seconds of a Python process, from its start to its exit."""

    def now():
        return np.array([time.time(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])])

    start = now()
    run = subprocess.run([sys.executable, *map(str, arguments)], input=typed, text=True, capture_output=True)
    assert run.returncode == 0, run.stderr
    return now() - start


def compile_sources():
    """As every installation has them."""
    for package in ("app", "devices", "models", "resources"):
        compileall.compile_dir(FOLDER.parent / package, quiet=1)


def compare_starts(one_round, rounds):
    """A round gives both times of each job by its title, and the first is the baseline."""
    compile_sources()
    results = [one_round() for _ in range(rounds + 1)][1:]
    medians = {title: np.median([each[title] for each in results], axis=0) for title in results[0]}
    baseline = next(iter(medians.values()))
    for title, seconds in medians.items():
        (clock, processor), ratios = seconds * 1e3, seconds / baseline
        print(f"{title}: {clock:.0f} ms, {ratios[0]:.2f}x (processor: {processor:.0f} ms, {ratios[1]:.2f}x)")
