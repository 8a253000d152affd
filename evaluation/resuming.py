"""Plays jobs into a run's folder, so that however it is stopped, the same call goes on from there."""

import json
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from ..core.errors import InputError, PathLike, check_version, read_text, reading
from ..core.writing import written_whole
from ..scenarios.files import MOST_BYTES, parse_json
from .episodes import Job, Player
from .folder import TraceWriter, read_traces, uninterrupted
from .learning import remembering
from .pool import Pool
from .trace import Trace

CONFIGURATION, FORMAT_VERSION = "configuration.json", 1


def play_into(
    out: PathLike,
    configuration: dict[str, Any],
    player: Player,
    pool: Pool,
    jobs: Iterator[Job],
    if_finished: Callable[[], object],
) -> Generator[Trace, None, None]:
    """The traces that are there, and then those of the other jobs. Close it, if it is left unfinished."""
    with TraceWriter(out, append=True) as writer:
        agree(writer.folder, configuration, is_new=not writer.count)
        passed: dict[tuple[str, int], Job] = {}
        if writer.count:
            yield from _stored(writer, player, jobs, passed)
        if (first := next(left := chain(passed.values(), jobs), None)) is None:
            if_finished()
        else:
            yield from play_and_write(writer, player, pool, chain([first], left))


def agree(folder: Path, configuration: dict[str, Any], *, is_new: bool) -> None:
    """Store the configuration, or refuse one that differs from what is stored."""
    path = folder / CONFIGURATION
    text = json.dumps({"version": FORMAT_VERSION} | configuration, indent=1, default=int)
    if is_new:
        with written_whole(path) as file:
            print(text, file=file)
        return
    stored = parse_json(read_text(path, MOST_BYTES), path) if path.exists() else None
    if isinstance(stored, dict):
        with reading(path):
            check_version(stored.get("version"), FORMAT_VERSION)
    if not isinstance(stored, dict) or stored.get("command") != configuration["command"]:
        raise InputError(
            f"{folder}: this folder already holds a run, which `{configuration['command']}` did not begin; "
            "choose another"
        )
    for name in (wanted := json.loads(text)) | stored:
        if (before := stored.get(name)) != (now := wanted.get(name)):
            change = f"{name} was {json.dumps(before):.200}, and is now {json.dumps(now):.200}"
            raise InputError(
                f"{folder}: this folder already holds a run, and the configuration has changed: "
                f"{'the code or arguments of the agent differ' if name == 'agent_code' else change}. "
                "Change it back to go on, or choose another folder"
            )


def _stored(
    writer: TraceWriter, player: Player, jobs: Iterator[Job], passed: dict[tuple[str, int], Job]
) -> Iterator[Trace]:
    """Traces are nearly in the jobs' order, so only the jobs that were passed over need be remembered."""

    def take(wanted: tuple[str, int]) -> bool:
        while wanted not in passed and (job := next(jobs, None)):
            passed[job.scenario.id, job.seed] = job
        return passed.pop(wanted, None) is not None

    tries, kept = list[Trace](), 0
    for trace in read_traces(writer.folder):
        tries.append(trace)
        is_last = player.is_last(trace)
        if trace.trial != len(tries) or (is_last and not take((trace.scenario.id, tries[0].seed))):
            raise InputError(
                f"{writer.folder}: this folder already holds a run, and its episode {kept} is not one "
                "that would be played now; choose another"
            )
        if is_last:
            yield from tries
            tries, kept = [], kept + len(tries)
    if tries:  # Their lessons were not kept, so the scenario begins again.
        writer.keep(kept)


def play_and_write(
    writer: TraceWriter, player: Player, pool: Pool, jobs: Iterator[Job]
) -> Generator[Trace, None, None]:
    """They are written in the jobs' order. Those that were waiting their turn are written at a stop."""
    waiting: dict[int, list[Trace]] = {}
    try:
        with closing(pool.tries(player, jobs, lambda tries: waiting.update({id(tries): tries}))) as played:
            for tries in played:
                with uninterrupted():
                    writer.write(*waiting.pop(id(tries)))
                yield from tries
    finally:
        with uninterrupted(), suppress(InputError):  # What stopped the run is the thing to report.
            early = {Job(tries[0].scenario, tries[0].seed): tries for tries in waiting.copy().values()}
            for tries in remembering(player.recipe, early, lambda some: (early[job] for job in some)):
                writer.write(*tries)
