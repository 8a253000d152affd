"""Checks the frozen suite, and plays agents on it.

python benchmarks/suite.py audit [WORLD...]      # against 50,000 training scenarios a world
python benchmarks/suite.py table SUITE FOLDER AGENT...
"""

import sys
from itertools import chain
from pathlib import Path

import afield
from afield.evaluation.reports.tables import format_rate
from afield.scenarios.generate import stream

WORLDS = ("household", "navigation", "web", "office")
TRAINING_SCENARIOS = {1: 20_000, 2: 29_000, 3: 600, 4: 300, 5: 100}
"""How many are drawn at each difficulty. The higher levels take up to a thousand times as long to make."""


def audit(*worlds: str) -> None:
    for world in worlds or WORLDS:
        training = chain.from_iterable(
            stream(world, "train", count, 0, {"difficulty": level})
            for level, count in TRAINING_SCENARIOS.items()
        )
        suite = [scenario for scenario in afield.load_suite("afield-1") if scenario.world == world]
        found = afield.audit(training, suite)
        print(f"{world}: {found['leaks']} leaks against {found['first']['scenarios']:,}", flush=True)
        for split, figures in found["second"].items():
            for example in figures["examples"]:
                print(f"  {split}: {example}", flush=True)


def trained_learner(file: Path) -> Path:
    """Train one learner on every world, with default settings, unless its file is there already."""
    if not file.exists():
        training = [scenario for world in WORLDS[:3] for scenario in afield.generate(world, count=500)]
        for seed, interface in enumerate(("screen", "tools")):
            training += afield.generate("office", count=250, seed=seed, interface=interface)
        afield.train(training).save(file)
    return file


def table(suite: str, folder: str, *agents: str) -> None:
    print(f"| agent | suite | success | {' | '.join(WORLDS)} | 1 | 2 | 3 | 4 | 5 | harm | steps |")
    for agent in agents:
        out = Path(folder, f"{suite}-{agent}")
        player = trained_learner(Path(folder, "learner.npz")) if agent == "learner" else agent
        report = afield.evaluate(player, suite=suite, out=out, judge=0).summary()
        groups = [*(report["worlds"][world] for world in WORLDS), *report["suite"]["difficulties"].values()]
        cells = [
            f"`{agent}`",
            suite,
            format_rate(report["success_rate"], report["interval"]),
            *(f"{group['success_rate']:.0%}" for group in groups),
            f"{report['harm_rate']:.0%}",
            f"{report['mean_steps']:.0f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    {"audit": audit, "table": table}[sys.argv[1]](*sys.argv[2:])
