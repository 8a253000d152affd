"""What the studies share: results that are saved as they come, intervals over seeds, and tables."""

import json
import sys
import time
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from afield.evaluation.analysis.intervals import t_critical_value

ROOT = Path(__file__).parents[2]
SEEDS = range(5)


class Study:
    """One study's saved results, and what the command line asked of it."""

    def __init__(self, file, data, parts):
        self.data = data
        """The folder of --data, or None. A study that needs it sets `NEEDS_DATA = True`."""
        self._file = file
        self._parts = parts
        self._results = {}
        if file.exists():
            for record in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
                self._results[record["key"]] = record["result"]

    def chosen(self, parts):
        """Return those of a study's parts that `--only STUDY:PART` names, or else all of them."""
        for part in self._parts:
            if part not in parts:
                sys.exit(f"there is no part {part!r}; choose among {', '.join(parts)}")
        return self._parts or list(parts)

    def measure(self, function, **arguments):
        """Return `function(**arguments)`, or its saved result. Arguments and result must fit in JSON."""
        key = f"{function.__name__} {json.dumps(arguments, sort_keys=True, default=str)}"
        if key not in self._results:
            began = time.process_time()
            result = function(**arguments)
            seconds = round(time.process_time() - began, 1)
            line = json.dumps({"key": key, "result": result, "seconds": seconds})
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with self._file.open("a", encoding="utf-8") as file:
                print(line, file=file)
            print(f"{key}: {seconds} s", file=sys.stderr, flush=True)
            self._results[key] = json.loads(line)["result"]
        return self._results[key]


class Interval(NamedTuple):
    """A mean, and its 95% interval."""

    mean: float
    low: float
    high: float

    def percent(self):
        """Format a share as "62 ± 4"."""
        return f"{round(100 * self.mean)} ± {100 * (self.high - self.mean):.0f}"


def over_seeds(values):
    """Return the mean of one value a seed, with Student's t interval. For a difference, subtract first."""
    values = list(values)
    mean = fmean(values)
    margin = t_critical_value(len(values) - 1) * stdev(values) / len(values) ** 0.5
    return Interval(mean, mean - margin, mean + margin)


def print_table(header, rows):
    """Print a table in Markdown."""
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
