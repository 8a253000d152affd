"""A lifelong run: one memory learns a sequence of domains, and every domain is tested after each."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from ..agents.memory.store import Memory
from ..core.errors import InputError, nearest
from ..core.registry import lookup
from ..envs.scenario import Scenario, digest
from ..scenarios.files import EPISODES
from ..scenarios.generate import MOST_SCENARIOS, stream
from ..scenarios.ontology import ontology, place_of
from .episodes import Player
from .pool import Pool
from .report import FORMAT_VERSION
from .resuming import agree
from .runs import Watcher, episodes, summary_of, unwatched
from .tables import Table

_SAMPLE = 50
"""How many training scenarios show which domains are trained on. A generator has only a few."""


class Stage(NamedTuple):
    name: str
    lessons: list[Scenario]
    tests: list[Scenario]


def stages_of(names: Sequence[str], count: int, seed: int, parameters: Mapping[str, Any]) -> list[Stage]:
    """Each name is "world/domain", or a world, which stands for all its domains."""
    chosen: dict[tuple[str, str], None] = {}
    for name in names:
        world, _, domain = name.lower().partition("/")
        if domain and domain not in ontology(world):
            raise InputError(f"the {world} world has no domain {domain!r}{nearest(domain, ontology(world))}")
        chosen |= dict.fromkeys(
            (lookup(world).name, one) for one in ([domain] if domain else ontology(world))
        )
    if len(chosen) < 2:
        raise InputError("a lifelong run needs at least two domains")
    return [_stage(world, domain, count, seed, parameters) for world, domain in chosen]


def _stage(world: str, domain: str, count: int, seed: int, parameters: Mapping[str, Any]) -> Stage:
    """A trained domain is learned on `train` and tested on `environment`. A held-out one is cut in two."""

    def some(split: str, wanted: int) -> list[Scenario]:
        scenarios = islice(stream(world, split, MOST_SCENARIOS, seed, parameters), _SAMPLE * wanted)
        return list(islice((one for one in scenarios if place_of(one).domain == domain), wanted))

    if some("train", 1):
        lessons, tests = some("train", count), some("environment", count)
    else:
        both = some("domain", 2 * count)
        lessons, tests = both[:count], both[count:]
    if len(lessons) + len(tests) < 2 * count:
        raise InputError(f"these parameters give too few scenarios of {world}/{domain}")
    return Stage(f"{world}/{domain}", lessons, tests)


def live(
    player: Player,
    pool: Pool,
    stages: Sequence[Stage],
    seed: int,
    out: Path | None,
    watch: Watcher = unwatched,
) -> dict[str, Any]:
    """Row 0 of each table is before any learning, and row N after the Nth domain. Tests teach nothing."""
    assert player.recipe.design and player.recipe.design.memory
    ids = " ".join(scenario.id for stage in stages for scenario in [*stage.lessons, *stage.tests])
    configuration = {"command": "lifelong", "domains": [stage.name for stage in stages], "seed": seed}
    configuration |= player.configuration(stage.tests[0] for stage in stages) | {"scenarios": digest(ids)}
    if out:
        files = [*out.glob(EPISODES), *out.glob(f"*/{EPISODES}")]
        agree(out, configuration, is_new=not any(file.stat().st_size for file in files))
    Memory(player.recipe.design.memory)
    learner, frozen = (replace(player, recipe=replace(player.recipe, lifelong=on)) for on in (True, False))

    def played(who: Player, scenarios: list[Scenario], folder: str) -> dict[str, Any]:
        place = out and out / folder.replace("/", "-")
        with closing(episodes(who, pool, scenarios, seed, place, may_be_finished=True)) as traces:
            return summary_of(watch(traces, len(scenarios)))

    rows, lessons = [], []
    for done in range(len(stages) + 1):
        if done:
            lessons.append(played(learner, stages[done - 1].lessons, f"{done}-learn-{stages[done - 1].name}"))
        rows.append([played(frozen, stage.tests, f"{done}-test-{stage.name}") for stage in stages])
    runs = [*lessons, *(run for row in rows for run in row)]
    return {
        "version": FORMAT_VERSION,
        "agent": learner.recipe.name,
        "domains": [stage.name for stage in stages],
        "episodes": sum(run["episodes"] for run in runs),
        "errors": sum(run["errors"] for run in runs),
        "first_error": next(filter(None, (run["first_error"] for run in runs)), None),
        "success_rate": transfer([[run["success_rate"] for run in row] for row in rows], better=1),
        "mean_steps": transfer([[run["mean_steps"] for run in row] for row in rows], better=-1),
    }


def transfer(table: list[list[float]], better: int) -> dict[str, Any]:
    """Forward transfer is good above 0, and forgetting bad, whichever way the measure itself runs."""
    domains = len(table[0])
    forward = (better * (table[domain][domain] - table[0][domain]) for domain in range(1, domains))
    forgotten = (
        max(better * (row[domain] - table[-1][domain]) for row in table[domain + 1 : -1])
        for domain in range(domains - 1)
    )
    return {"table": table, "forward_transfer": fmean(forward), "forgetting": fmean(forgotten)}


def lifelong_table(title: str, domains: list[str], figures: Mapping[str, Any], form: str) -> Table:
    changes = (
        f"{name.replace('_', ' ')} {figures[name]:+z{form}}" for name in ("forward_transfer", "forgetting")
    )
    rows = [
        [name, *(format(value, form) for value in row)]
        for name, row in zip(["nothing", *domains], figures["table"], strict=True)
    ]
    return Table(f"{title}: {', '.join(changes)}", ["after learning", *domains], rows)
