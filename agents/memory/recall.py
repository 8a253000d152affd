"""What a memory offers an agent at the start of an episode.

A place is a path in the ontology: "world", "world/domain" or "world/domain/task". An agent is never told its
scenario's domain or task type. So it guesses its place: the commonest place among the remembered episodes
that began most like the present episode.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..reasoner import Association
from .store import Entry, Kind, Memory

MAX_OPENING_LENGTH = 600
"""How many characters of an episode's first observation are used to find similar episodes."""
_MAX_SIMILAR_EPISODES = 5
_MAX_LESSONS = 5
_MAX_PLANS = 4
_FETCHED_PER_KEPT = 4
"""Several entries may have one subject, so more are fetched than will be kept."""


@dataclass(frozen=True)
class Recalled:
    """What was recalled for one episode."""

    place: str
    """Where in the ontology the episode seems to be."""
    priors: dict[Association, float]
    """How often each association, such as ("mug", "cabinet"), was met in the domain of `place`."""
    lines: list[str]
    """Lessons and plans, in words."""


def recall_for_episode(
    memory: Memory, world: str, instruction: str, opening: str, limit: int | None = None
) -> Recalled:
    """Return what the memory has for an episode with this instruction and first observation.

    `limit` is the most lessons, and the most plans, in place of the usual numbers.
    """
    max_lessons, max_plans = (_MAX_LESSONS, _MAX_PLANS) if limit is None else (limit, limit)
    place = _guess_place(memory, world, f"{instruction} {opening[:MAX_OPENING_LENGTH]}")
    domain = "/".join(place.split("/")[:2])
    nearest_first = list(dict.fromkeys([place, domain, world]))
    lessons = _nearest_entries(memory, "lesson", nearest_first, None, max_lessons)
    plans = _nearest_entries(memory, "plan", nearest_first, instruction, max_plans)
    lines = [f"Lesson: {entry.text}" for entry in lessons] + [f"Plan: {entry.text}" for entry in plans]
    return Recalled(place, _priors_in(memory, world, domain), lines)


def _guess_place(memory: Memory, world: str, beginning: str) -> str:
    """Return the commonest place of the remembered episodes most like `beginning`, or else the world."""
    similar = memory.recall("episode", place=world, like=beginning, limit=_MAX_SIMILAR_EPISODES)
    if not similar:
        return world
    [(commonest, _)] = Counter(episode.place for episode in similar).most_common(1)
    return commonest


def _nearest_entries(
    memory: Memory, kind: Kind, places: Sequence[str], like: str | None, limit: int
) -> list[Entry]:
    """Return up to `limit` entries, one for each subject, taking from the earlier places first."""
    if limit == 0:
        return []
    by_subject: dict[str, Entry] = {}
    for place in places:
        for entry in memory.recall(kind, place=place, like=like, limit=_FETCHED_PER_KEPT * limit):
            by_subject.setdefault(entry.about or entry.text, entry)
    return list(by_subject.values())[:limit]


def _priors_in(memory: Memory, world: str, domain: str) -> dict[Association, float]:
    """Add up the priors that were stored for the domain, and for the world as a whole."""
    priors: dict[Association, float] = {}
    for entry in memory.recall("prior", place=world):
        is_in_domain = f"{entry.place}/".startswith(f"{domain}/")
        if is_in_domain or entry.place == world:
            association = (entry.about, entry.text)
            priors[association] = priors.get(association, 0) + entry.count
    return priors
