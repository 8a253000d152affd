"""Freezes a new suite and its mini suite: `python scripts/make_suite.py afield-2`.

A suite that has been released is never made again, since the generators move on.
"""

import json
import lzma
import sys
from itertools import product

import afield
from afield.core.rng import stable_hash
from afield.scenarios.splits import LEVELS
from afield.scenarios.suites.frozen import FOLDER, SUITES, hash_of

WORLDS = ("household", "navigation", "web", "office")
DIFFICULTIES = (1, 2, 3, 4, 5)
INTERFACES = ("tools", "screen")
SCENARIOS_A_CELL = 10
CELLS = list(product(LEVELS, DIFFICULTIES, WORLDS))


def is_doubled_in_mini(split: str, difficulty: int, world: str) -> bool:
    """Whether the mini suite has two scenarios of a cell: true of one split of each world and difficulty."""
    return LEVELS.index(split) == (WORLDS.index(world) + difficulty) % len(LEVELS)


def draw(name: str, split: str, difficulty: int, world: str, number: int) -> afield.Scenario:
    """Make one scenario of a cell. Each has a seed of its own, so no two are a pair."""
    parameters = {"difficulty": difficulty}
    if world == "office":
        parameters["interface"] = INTERFACES[(LEVELS.index(split) + difficulty + number) % len(INTERFACES)]
    seed = stable_hash(name, split, difficulty, world, number)
    (scenario,) = afield.generate(world, split, seed=seed, **parameters)
    return scenario


def line_of(scenario: afield.Scenario) -> bytes:
    fields = scenario.to_dict()
    fields["tags"].pop("pair", None)
    return json.dumps(fields, separators=(",", ":")).encode() + b"\n"


def main(name: str) -> None:
    if name in SUITES:
        sys.exit(f"{name} is frozen already")
    mini, rest = [], []
    for number, cell in product(range(SCENARIOS_A_CELL), CELLS):
        line = line_of(draw(name, *cell, number))
        if number == 0 or (number == 1 and is_doubled_in_mini(*cell)):
            mini.append(line)
        else:
            rest.append(line)

    file = f"{name}.jsonl.xz"
    (FOLDER / file).write_bytes(lzma.compress(b"".join(mini + rest), preset=7 | lzma.PRESET_EXTREME))
    with (FOLDER / "suites.toml").open("a", encoding="utf-8") as index:
        for suite, lines in ((name, mini + rest), (f"{name}-mini", mini)):
            print(
                f'\n[{suite}]\nfile = "{file}"\nsize = {len(lines)}\nsha256 = "{hash_of(lines)}"', file=index
            )


if __name__ == "__main__":
    main(sys.argv[1])
