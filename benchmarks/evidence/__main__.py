"""Runs the studies, prints their tables, and draws their plots into docs/images.

python -m benchmarks.evidence [--data DIR] [--results DIR] [--only STUDY[:PART]...]

Each result is saved as it comes, so the same command goes on after a stop. To measure again from nothing,
give a new folder for the results.
"""

import argparse
import gc
from importlib import import_module
from pathlib import Path

from .study import ROOT, Study

STUDIES = [
    "gap",
    "baseline",
    "babyai",
    "alfworld",
    "coverage",
    "curricula",
]
"""Each is a module of this package that has a function `run(study)`."""


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, help="a folder with alfworld/")
    parser.add_argument(
        "--results", type=Path, default=ROOT / "build" / "evidence", help="where to save them"
    )
    parser.add_argument("--only", nargs="+", metavar="STUDY[:PART]", help=f"of {', '.join(STUDIES)}")
    given = parser.parse_args()

    # The studies hold many scenarios, which the collector would keep going through.
    gc.set_threshold(100_000)
    parts_of = {}
    for chosen in given.only or STUDIES:
        name, _, part = chosen.partition(":")
        if name not in STUDIES:
            parser.error(f"there is no study {name!r}; choose among {', '.join(STUDIES)}")
        parts_of.setdefault(name, [])
        if part:
            parts_of[name].append(part)

    modules = {name: import_module(f"{__package__}.{name}") for name in parts_of}
    for name, module in modules.items():
        if getattr(module, "NEEDS_DATA", False) and not given.data:
            parser.error(f"the study {name} needs --data")
    for name, module in modules.items():
        print(f"## {name}\n", flush=True)
        module.run(Study(given.results / f"{name}.jsonl", given.data, parts_of[name]))


if __name__ == "__main__":
    main()
