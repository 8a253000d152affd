"""What the page's list holds for each episode, and how the episodes of two runs are paired."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...evaluation.traces.trace import Trace
from ...scenarios.files import EPISODES
from ...scenarios.ontology import category_of, split_of

Entry = dict[str, Any]


def entry_of(number: int, trace: Trace, cause: str | None) -> Entry:
    """Return an episode's entry in the list. `cause` is None while it has not been worked out."""
    scenario = trace.scenario
    privilege = " (privileged)" if trace.agent.privileged else ""
    return {
        "number": number,
        "agent": trace.agent.name + privilege,
        "view": trace.env_arguments.view,
        "instruction": scenario.instruction,
        **category_of(scenario)._asdict(),
        "split": split_of(scenario),
        "difficulty": scenario.tags.get("difficulty", ""),
        "interface": scenario.tags.get("interface", ""),
        "try": trace.trial,
        "steps": len(trace.steps),
        "outcome": trace.outcome,
        "cause": cause,
    }


class PairKeys:
    """Gives each of a run's episodes, in order, the key that its partner in another run has too.

    Partners are the same try at the same scenario. If a run plays a scenario several times, its first
    episode goes with the other run's first, and so on.
    """

    def __init__(self) -> None:
        self._times_played: Counter[str] = Counter()

    def key_of(self, trace: Trace) -> str:
        """Return the key of the run's next episode."""
        attempt = f"{trace.scenario.id} {trace.trial}"
        self._times_played[attempt] += 1
        return f"{attempt} {self._times_played[attempt]}"


def run_names(paths: Sequence[Path | None]) -> list[str]:
    """Name each run by as little of its path as tells the runs apart, since a page may be shared.

    A run that has no path has the name "".
    """
    full_paths = [_folder_parts(path) if path else () for path in paths]
    length = 1
    while len({parts[-length:] for parts in full_paths}) < len(set(full_paths)):
        length += 1
    return ["/".join(parts[-length:]) for parts in full_paths]


def _folder_parts(path: Path) -> tuple[str, ...]:
    if path.name == EPISODES:
        path = path.parent
    return path.resolve().parts
