"""Runs every speed benchmark beside its peers, and writes their tables into docs/performance.md.

python benchmarks/all.py DATA --alfworld PYTHON --grids PYTHON --downward FAST-DOWNWARD.PY [--only NAME...]
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "performance.md"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with alfworld/, ipc/ and webshop/")
    parser.add_argument("--alfworld", help="a Python that has alfworld")
    parser.add_argument("--grids", help="a Python that has envpool and xminigrid")
    parser.add_argument("--downward", help="fast-downward.py, from up-fast-downward")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="of the benchmarks")
    given = parser.parse_args()
    benchmarks = {
        "household": [given.data / "alfworld/valid_train", "--peer", given.alfworld, "--grids", given.grids],
        "navigation": ["--peer", given.grids],
        "web": [],
        "webshop": [given.data / "webshop"],
        "planner": [given.data / "ipc", "--peer", given.downward],
        "alfworld_adapter": [given.data / "alfworld/valid_unseen", given.alfworld],
        "server": ["speed"],
    }
    for name in (chosen := given.only or benchmarks):
        if name not in benchmarks or None in benchmarks[name]:
            parser.error(f"{name}: give its peer, or choose with --only among {', '.join(benchmarks)}")
    for name in chosen:
        command = [sys.executable, HERE / f"{name}.py", *benchmarks[name]]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        print(output, flush=True)
        tables = "\n".join(re.findall(r"(?:^\|.*\n)+", output, re.MULTILINE))
        before, mark, rest = PAGE.read_text(encoding="utf-8").partition(f"<!-- {name} -->\n")
        PAGE.write_text(before + mark + tables + rest[rest.index("<!-- end -->") :], encoding="utf-8")


if __name__ == "__main__":
    main()
