"""An evaluation: one agent over every split, and its report."""

import warnings
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import Any

from ..agents.recipe import Description, Recipe
from ..core.errors import InputError, PathLike
from ..envs.setup import whole_number
from .episodes import MOST_TRIES, Player, jobs_of
from .pool import Pool
from .report import Report, report_of
from .resuming import play_into
from .runs import Watcher, names_in, unwatched
from .suite import Given, Suite, generated_suite, given_suite


def evaluate(
    agent: Description,
    worlds: str | Sequence[str] = (),
    *,
    episodes: int | None = None,
    splits: str | Sequence[str] = (),
    scenarios: Given | None = None,
    hold_out: PathLike | None = None,
    out: PathLike | None = None,
    seed: int = 0,
    max_steps: int | None = None,
    repeats: int = 1,
    trials: int = 1,
    trained_on: str | Sequence[str] = (),
    model: str | None = None,
    base_url: str | None = None,
    memory: PathLike | None = None,
    lifelong: bool = False,
    judge: int = 10,
    timeout: float | None = 600,
    workers: int = 1,
    threads: int = 1,
    ray: str | None = None,
    **parameters: Any,
) -> Report:
    """Play `episodes` scenarios (100) of each split of each world (all), or else the given ones."""
    recipe = Recipe(agent, names_in(trained_on), model, base_url, memory, lifelong)
    player = Player(recipe, max_steps, trials, timeout, judge)
    if scenarios is None:
        suite = generated_suite(names_in(worlds), names_in(splits), episodes, seed, hold_out, parameters)
    elif worlds or splits or hold_out or parameters:
        given = {"worlds": worlds, "splits": splits, "hold_out": hold_out} | dict.fromkeys(parameters, True)
        extra = ", ".join(name for name, value in given.items() if value)
        raise InputError(f"these arguments do not go with given scenarios: {extra}")
    else:
        suite = given_suite(scenarios, episodes)
    return conduct(player, Pool(workers, threads, ray), suite, seed, repeats, out)


def conduct(
    player: Player,
    pool: Pool,
    suite: Suite,
    seed: int,
    repeats: int,
    out: PathLike | None,
    watch: Watcher = unwatched,
) -> Report:
    jobs = jobs_of(suite.scenarios, seed, whole_number("repeats", repeats, 1, MOST_TRIES))
    configuration = {"command": "evaluate", **suite.configuration, "seed": seed, "repeats": repeats}
    configuration |= player.configuration(suite.samples)
    if out is None:
        traces = pool.play(player, jobs)
    else:
        stale = f"{out}: this evaluation was finished already, so nothing was played"
        traces = play_into(out, configuration, player, pool, jobs, partial(warnings.warn, stale))
    with closing(traces):
        report = report_of(watch(traces, suite.count * repeats))
    if out is not None:
        report.save(out)
    return report
