"""What a memory offers at the start of an episode.

An agent is never told its scenario's domain or task type. It takes its place in the ontology to be that of
the remembered episodes that began most like this one.
"""

from collections import Counter
from dataclasses import dataclass

from ..reasoner import Association
from .store import Entry, Kind, Memory

MAX_OPENING_LENGTH = 600
"""How many characters of its first observation an episode is known by."""
_NEIGHBOURS, _LESSONS, _PLANS = 5, 5, 4


@dataclass(frozen=True)
class Recollection:
    place: str
    priors: dict[Association, float]
    lines: list[str]
    """Lessons and plans, in words."""


def recall_for_episode(memory: Memory, world: str, instruction: str, opening: str) -> Recollection:
    alike = memory.recall(
        "episode", place=world, like=f"{instruction} {opening[:MAX_OPENING_LENGTH]}", limit=_NEIGHBOURS
    )
    place = Counter(episode.place for episode in alike).most_common(1)[0][0] if alike else world
    domain = "/".join(place.split("/")[:2])

    def nearest(kind: Kind, like: str | None, most: int) -> list[Entry]:
        """From its own place, and then from wider ones. One entry for each subject is enough."""
        found: dict[str, Entry] = {}
        for within in dict.fromkeys([place, domain, world]):
            for entry in memory.recall(kind, place=within, like=like, limit=4 * most):
                found.setdefault(entry.about or entry.text, entry)
        return list(found.values())[:most]

    priors: dict[Association, float] = {}
    for entry in memory.recall("prior", place=world):
        if entry.place == world or f"{entry.place}/".startswith(f"{domain}/"):
            priors[entry.about, entry.text] = priors.get((entry.about, entry.text), 0) + entry.count
    lessons = [f"Lesson: {entry.text}" for entry in nearest("lesson", None, _LESSONS)]
    plans = [f"Plan: {entry.text}" for entry in nearest("plan", instruction, _PLANS)]
    return Recollection(place, priors, lessons + plans)
