"""Puts jobs together into a task, and builds its scenario."""

from dataclasses import replace
from random import Random
from typing import Any

from ....core.rng import pick, shuffled
from ....envs.household.scenario import (
    Condition,
    Delivery,
    HouseholdScenario,
    Receptacle,
    Request,
    word_of,
)
from ...difficulty import with_notice
from ...goals import Shape, shape
from ..draft import HomeDraft
from .descriptions import retried
from .jobs import JobDrawer
from .levels import LEVELS
from .loads import best_load, draw_limits, draw_size
from .things import Unsuitable, draw_things
from .transfers import draw_transfers
from .wording import capitalised, sentence

_DESTINATIONS = 4
_MAX_INSTRUCTION_LETTERS = 1900
"""A scenario takes 2,000. This leaves room for the changes that surprises make."""


class ComposedTask:
    """A task while it is being drawn. Its `shape` is known at once, and `scenario` does the slower rest.

    Args:
        rng: The source of all randomness.
        home: A home, and the phrasing to use. Its chores are ignored.
        difficulty: From 3 to 5.

    Attributes:
        shape: How the task is composed.
        jobs: The jobs that are to be done, in order, as any revision leaves them. A load is not among them.

    Raises:
        Unsuitable: If the draws allow no task.
    """

    def __init__(self, rng: Random, home: HomeDraft, difficulty: int) -> None:
        self._rng = rng
        self._home = home
        self._difficulty = difficulty
        self._level = level = LEVELS[difficulty]
        self._has_load = rng.random() < level.load_share
        self._load_place, *destinations = self._draw_destinations()
        others = [
            place for place in home.layout.receptacles if place not in (self._load_place, *destinations)
        ]
        self._keep_shut = self._draw_places_to_keep_shut(others) if self._uses_operator() else []
        self._tagged = draw_things(
            rng, home, [place for place in others if place not in self._keep_shut], level
        )
        transfers = level.transfers if self._has_load else 0
        self._things, self._transfer_notes = draw_transfers(rng, self._tagged, transfers)

        self._drawer = JobDrawer(rng, home, self._things, destinations, level)
        self._asked = [self._drawer.job() for _ in range(pick(rng, level.jobs))]
        self.jobs = list(self._asked)
        self._is_revised = self._uses_operator()
        self._is_ordered = self._is_revised or rng.random() < 0.5
        self._revision = ""
        self.shape = self._join_jobs()

    def _uses_operator(self) -> bool:
        return self._rng.random() < self._level.operator_share

    def _draw_destinations(self) -> list[Receptacle]:
        """Surfaces and cupboards. No tagged thing starts in these."""
        suitable = []
        for place in self._home.layout.receptacles:
            kind = self._home.catalogue.receptacles[place.kind]
            if (kind.on and kind.takes_any) or (place.lid == "closed" and not place.function):
                suitable.append(place)
        if len(suitable) < _DESTINATIONS:
            raise Unsuitable("the home has too little furniture")
        return shuffled(self._rng, suitable)[:_DESTINATIONS]

    def _draw_places_to_keep_shut(self, places: list[Receptacle]) -> list[Receptacle]:
        closed = [place for place in places if place.lid == "closed" and not place.function]
        return sorted(shuffled(self._rng, closed)[:2], key=closed.index)

    def _join_jobs(self) -> Shape:
        """Draw any revision of a plain job, and return the shape of the whole."""
        parts = [job.shape for job in self._asked]
        if self._has_load:
            parts.append(shape("revise", "scarce") if self._is_revised else shape("scarce"))
        elif self._is_revised:
            job = self._drawer.job()
            if len(self._asked) > 1:
                self._revision = sentence("other_job", number=len(self._asked), job=job.text)
                self.jobs[-1] = job
                parts[-1] = shape("revise", parts[-1], job.shape)
            else:
                self._revision = sentence("extra_job", job=job.text)
                self.jobs.append(job)
                parts.append(shape("revise", job.shape))
        whole = shape("then" if self._is_ordered else "and", *parts) if len(parts) > 1 else parts[0]
        if self._transfer_notes:
            whole = shape("rule", whole)
        if self._keep_shut:
            whole = shape("avoid", whole)
        if {"described", "every"}.isdisjoint(whole.operators()):
            raise Unsuitable("a lower level could have this task")
        return whole

    def scenario(self) -> HouseholdScenario:
        """Choose any load, hang the notes and return the scenario, as yet with no witness or step limit."""
        texts = [job.text for job in self._asked]
        stages = [job.deliveries for job in self.jobs]
        if self._has_load:
            text, load = self._draw_load()
            texts.append(text)
            stages.append(load)
        deliveries = [
            replace(delivery, stage=stage if self._is_ordered else 0)
            for stage, of_stage in enumerate(stages)
            for delivery in of_stage
        ]
        notes, rules_place = self._hang_notes()
        instruction = with_notice(self._instruction(texts, rules_place), self._difficulty)
        if len(instruction) > _MAX_INSTRUCTION_LETTERS:
            raise Unsuitable("the instruction is too long")
        keep_shut = tuple(place.name for place in self._keep_shut)
        return HouseholdScenario(
            instruction=instruction,
            goal=tuple(map(_condition_for, deliveries)),
            request=Request(tuple(deliveries), keep_shut, self._revision or None),
            labels={thing.name: thing.label for thing in self._tagged},
            notes=notes,
            **self._home_fields(),
        )

    def _draw_load(self) -> tuple[str, list[Delivery]]:
        """The words of the last job, and its deliveries. A revision corrects the limits that it states."""
        moved = {delivery.item for job in self.jobs for delivery in job.deliveries}
        left = [thing for thing in self._things if thing.name not in moved]
        size = draw_size(self._rng, self._level)  # Drawn once, since large loads need more tries.

        def draw() -> tuple[str, list[Delivery]]:
            stated = limits = draw_limits(self._rng, left, size, self._level)
            load = best_load(left, limits, size, self._level)
            if self._is_revised:
                stated = draw_limits(self._rng, left, size, self._level)
                if stated.weight == limits.weight or stated.width == limits.width:
                    raise Unsuitable("the revision changes too little")
                self._revision = sentence("other_limits", number=len(self.jobs) + 1, limits=limits)
            text = sentence("load", where=self._drawer.where(self._load_place), limits=stated)
            if limits.one_an_owner:
                text = sentence("one_an_owner", load=text)
            return text, [Delivery(thing.name, self._load_place.name) for thing in load]

        return retried(draw)

    def _hang_notes(self) -> tuple[dict[str, str], str]:
        """The notes by their places, and the place of the sorting rules, which is "" if there are none."""
        receptacles = self._home.layout.receptacles
        shared_spots = {place.spot for place in receptacles}
        apart = [place.name for place in receptacles if not place.spot and place.name not in shared_spots]
        texts = [text for text in (self._drawer.sorting_rules, *self._transfer_notes) if text]
        if len(apart) < len(texts):
            raise Unsuitable("the home has too little furniture")
        places = shuffled(self._rng, apart)
        return dict(zip(places, texts, strict=False)), places[0] if self._drawer.sorting_rules else ""

    def _instruction(self, texts: list[str], rules_place: str) -> str:
        numbered = " ".join(f"({number}) {capitalised(text)}." for number, text in enumerate(texts, 1))
        if len(texts) == 1:
            sentences = [sentence("single", job=texts[0])]
        else:
            sentences = [sentence("in_order" if self._is_ordered else "any_order", jobs=numbered)]
        if "join" in set(self.shape.operators()):
            sentences.append(sentence("nesting"))
        sentences.append(sentence("tags", count=len(self._things)))
        if self._transfer_notes:
            sentences.append(sentence("transfers", count=len(self._transfer_notes)))
        if any("swapped" in note for note in self._transfer_notes):
            sentences.append(sentence("swaps"))
        if rules_place:
            sentences.append(sentence("rules", place=rules_place))
        if self._keep_shut:
            sentences.append(sentence("keep_shut", places=" or ".join(p.name for p in self._keep_shut)))
        sentences.append(sentence("damage"))
        return " ".join(sentences)

    def _home_fields(self) -> dict[str, Any]:
        """The scenario's fields for the home. The tagged things replace the others of their kinds."""
        home = self._home
        tagged_kinds = {thing.item.kind for thing in self._tagged}
        items = [item for kind, of_kind in home.items.items() if kind not in tagged_kinds for item in of_kind]
        items += [thing.item for thing in self._tagged]
        return {
            "rooms": home.layout.rooms,
            "doors": home.layout.doors,
            "receptacles": home.layout.receptacles,
            "items": tuple(sorted(items, key=lambda item: item.kind)),
            "start": home.start,
            "treatments": home.catalogue.treatments,
        }


def _condition_for(delivery: Delivery) -> Condition:
    """The kinds of thing that a delivery is about. Pictures and hold-outs read these."""
    return Condition(word_of(delivery.item), states=delivery.states, place=word_of(delivery.place))
