"""An optimisation's folder: its files, and the check that a stopped search resumes unchanged."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...agents.fingerprint import Fingerprint
from ...agents.memory.store import contents_hash
from ...core.data import MAX_TOML_BYTES
from ...core.errors import InputError, input_errors, read_text
from ...envs.scenario import Scenario
from ...evaluation.reports.templates import save_text
from ...evaluation.running.resuming import Destination, check_same_agent
from ...evaluation.traces.configuration import agree, read_configuration, write_configuration
from ...scenarios.files import EPISODES
from .agent_file import as_toml
from .candidates import Candidate
from .rewriter import REWRITES
from .store import CANDIDATES

BEST = "best.toml"
PAGE = "optimisation.html"
FIGURES = "optimisation.json"
_LOCK = ".afield-optimising"


@contextmanager
def claimed(
    destination: Destination, configuration: dict[str, Any], agents: Mapping[str, Candidate], sample: Scenario
) -> Iterator[None]:
    """Hold the folder for a new search, or for the same search as the one that it has.

    Args:
        destination: The folder.
        configuration: Every setting that affects the search, but for the agents.
        agents: Candidates that between them use all the code and files of the space, by their descriptions.
        sample: A scenario for which they can be made.

    Raises:
        InputError: If the folder is in use, holds another run, or has files that would be replaced.
    """
    folder = destination.folder
    if read_configuration(folder) is None:
        for name in (BEST, PAGE, FIGURES, CANDIDATES, REWRITES, EPISODES):
            if (folder / name).exists():
                raise InputError(f"{folder / name}: `optimise` did not write this; choose another folder")
    fingerprint = _fingerprint_of(agents, sample, with_state=True)
    with _locked(folder):
        is_new = not any(run.stat().st_size for run in folder.glob(f"{CANDIDATES}/*/*/{EPISODES}"))
        stored = agree(folder, configuration | {"agent_parts": fingerprint.parts}, is_new=is_new)
        if destination.same_agent:
            stored["agent_parts"] = fingerprint.parts
        elif not is_new:
            check_same_agent(folder, stored, fingerprint)
        try:
            yield
        finally:
            # An agent that counts its calls or fills a cache is still the same when the search resumes.
            with suppress(InputError):
                parts = _fingerprint_of(agents, sample, with_state=False).parts
                changed = dict(parts.items() - stored["agent_parts"].items())
                write_configuration(folder, stored | {"checkpoint": {"agent_parts": changed}})


def save_best(best: Candidate, folder: Path) -> None:
    """Write best.toml. One that is there already is kept, since the user may have edited it."""
    path = folder / BEST
    text = as_toml(best.fields, folder)
    if not path.exists():
        save_text(text, path)
    elif read_text(path, MAX_TOML_BYTES) != text:
        warnings.warn(
            f"{path} differs from the best candidate, and was kept; to have it again, delete it", stacklevel=2
        )


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / _LOCK, timeout=0)
    with input_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise InputError("another run is writing to this folder") from None
    try:
        yield
    finally:
        lock.release()


def _fingerprint_of(agents: Mapping[str, Candidate], sample: Scenario, *, with_state: bool) -> Fingerprint:
    """Return one fingerprint of several agents and their memories."""
    joint = Fingerprint(set())
    for description, candidate in agents.items():
        own = candidate.factory.fingerprint([sample], with_state=with_state)
        if candidate.factory.memory_path:
            own.parts["its memory"] = contents_hash(candidate.factory.memory_path)
        joint.parts |= {f"{part}, {description}": value for part, value in own.parts.items()}
        joint.unreadable |= own.unreadable
    return joint
