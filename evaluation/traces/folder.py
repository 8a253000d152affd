"""Reads the traces in a run's folder, one at a time.

The agent's time for each step is kept apart, in `seconds.log`. So two runs that play the same episodes write
identical `episodes.jsonl` files.
"""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from pydantic import BaseModel, FiniteFloat

from ...core.errors import InputError, PathLike, check_version, input_errors, path_of, printable
from ...core.json_files import lines_of, parse_json
from ...core.models import FailsFast, Version1
from ...scenarios.files import EPISODES
from .trace import FORMAT_VERSION, Trace

SECONDS = "seconds.log"


class StepTimes(FailsFast, BaseModel):
    """A line of `seconds.log`: how long the agent took over each step of one episode."""

    version: Version1
    scenario: str
    seed: int
    seconds: tuple[FiniteFloat, ...]

    @classmethod
    def of(cls, trace: Trace) -> Self:
        """Return a trace's times."""
        return cls(version=1, scenario=trace.scenario.id, seed=trace.seed, seconds=trace.seconds)


def read_traces(path: PathLike) -> Iterator[Trace]:
    """Yield each trace of a run's folder, or of a file of traces.

    Raises:
        InputError: If there is no trace, or a line is not a trace. A last line that was cut off only warns.
    """
    file = episodes_file(path_of(path))
    times = _times_beside(file)
    count = 0
    # An agent's notes may hold pictures, so a trace has no limit of length.
    for number, line in lines_of(file, max_length=None):
        place = f"{file}:{number}"
        try:
            value = parse_json(line.rstrip(), file, number)
        except InputError:
            if line.endswith("\n") or not count:
                raise
            warnings.warn(f"{printable(place)}: the last episode was cut off, and is left out", stacklevel=2)
            break
        count += 1
        yield _with_times(trace_from(value, place, file.parent), times)
    if not count:
        raise InputError(f"{file}: it holds no episodes")


def trace_from(value: object, place: str, folder: Path) -> Trace:
    """Return the trace in a parsed line, whose assets are in `folder`. Any error names `place`."""
    with input_errors(place):
        if not isinstance(value, dict) or not value.keys() & {"outcome", "env_id"}:
            raise InputError("this is not the trace of an episode")
        check_version(value.get("version"), FORMAT_VERSION)
        return Trace.model_validate(value, context=folder)


def episodes_file(path: Path) -> Path:
    """Return the file of traces that a user's path means: the path itself, or a folder's episodes file."""
    with input_errors(path):
        if not path.is_dir():
            if path.suffix.lower() in (".csv", ".html", ".json", ".log"):
                raise InputError(f"expected a run's folder, or its {EPISODES}")
            return path
        if not (path / EPISODES).exists():
            inner_runs = sorted(file.parent for file in path.glob(f"*/{EPISODES}"))
            if inner_runs:
                raise InputError(f"this is not a run, but it holds runs, such as {inner_runs[0]}")
    return path / EPISODES


def _times_beside(traces_file: Path) -> Iterator[StepTimes]:
    """Yield the lines of the `seconds.log` that is beside an `episodes.jsonl`, if there is one.

    A line that cannot be read ends the times with a warning, since the episodes are usable without them.
    """
    file = traces_file.with_name(SECONDS)
    if traces_file.name != EPISODES or not file.is_file():
        return
    for number, line in lines_of(file, max_length=None):
        try:
            with input_errors(f"{file}:{number}"):
                times = StepTimes.model_validate_json(line)
        except InputError as error:
            if line.endswith("\n"):  # Otherwise it was cut off before its episode was written.
                warnings.warn(f"{error}; times are unknown from there on", stacklevel=2)
            return
        yield times


def _with_times(trace: Trace, later_times: Iterator[StepTimes]) -> Trace:
    """Return the trace with its `seconds` set, skipping the times of any episodes that were deleted."""
    for times in later_times:
        if times.seed == trace.seed and times.scenario == trace.scenario.id:
            return trace.model_copy(update={"seconds": times.seconds})
    return trace
