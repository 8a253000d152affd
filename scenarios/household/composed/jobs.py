"""Draws the jobs of a composed task: what is to be put where, in words and as deliveries."""

from random import Random
from typing import NamedTuple

from ....core.rng import pick
from ....envs.household.scenario import Delivery, Receptacle
from ....envs.household.treatments import SLICED
from ...goals import Shape, shape
from ..draft import HomeDraft
from .descriptions import Describer, Subject, retried
from .levels import Level
from .things import Thing, Unsuitable
from .wording import capitalised, job_sentence, sentence

_SHARE_TREATED = 0.4
_SHARE_OF_RULES_ABOUT_THE_SUBJECT = 0.7
_SHARE_OF_RULES_WITH_EXCEPTIONS = 0.7


class Job(NamedTuple):
    """One clause of an instruction."""

    text: str
    shape: Shape
    deliveries: list[Delivery]
    subject: Subject | None = None
    """What the deliveries' items are called. A load has no subject."""


class JobDrawer:
    """Draws the jobs of one task.

    Args:
        rng: The source of all randomness.
        home: The home, and the phrasing to use.
        things: The tagged things, with their present owners.
        destinations: The receptacles that things may be asked into.
        level: The task's level.
    """

    def __init__(
        self, rng: Random, home: HomeDraft, things: list[Thing], destinations: list[Receptacle], level: Level
    ) -> None:
        self._rng = rng
        self._home = home
        self._things = things
        self._destinations = destinations
        self._level = level
        self._describer = Describer(rng, things)
        self._taken: set[str] = set()
        self.sorting_rules = ""
        """The text of the note that one of the jobs points to, or "" if none does."""

    def job(self) -> Job:
        """Return a job about things that no earlier job is about."""
        job = self._conditional() if self._uses_operator() else self._plain(self._depth())
        self._taken.update(delivery.item for delivery in job.deliveries)
        return job

    def where(self, place: Receptacle) -> str:
        """Return a phrase such as "on desk 1"."""
        preposition = "on" if self._home.catalogue.receptacles[place.kind].on else "in"
        return f"{preposition} {place.name}"

    def _uses_operator(self) -> bool:
        return self._rng.random() < self._level.operator_share

    def _depth(self) -> int:
        return pick(self._rng, self._level.depths)

    def _conditional(self) -> Job:
        """A test and two jobs. Each part is less deep than a whole job, to keep the sentence readable."""
        test = self._describer.test(self._depth() // 2)
        first, second = self._plain(self._depth() // 2), self._plain(self._depth() // 2)
        if first.deliveries == second.deliveries:
            raise Unsuitable("the test makes no difference")
        text = sentence("either", test=test.text, first=first.text, second=second.text)
        chosen = first if test.holds else second
        return chosen._replace(text=text, shape=shape("if", test.shape, first.shape, second.shape))

    def _plain(self, depth: int) -> Job:
        is_plural = self._uses_operator()
        subject = retried(lambda: self._free_subject(depth, is_plural))
        verb, states = self._treatment(subject.things)
        job_shape = shape("place", shape(verb, subject.shape) if verb else subject.shape)
        if not self.sorting_rules and self._uses_operator():
            places = self._draw_sorting_rules(subject.things)
            where = sentence("by_the_rules")
            job_shape = shape("rule", job_shape)
        else:
            place = pick(self._rng, self._destinations)
            places = {thing.name: place for thing in subject.things}
            where = self.where(place)
        deliveries = [Delivery(thing.name, places[thing.name].name, states) for thing in subject.things]
        text = job_sentence(self._home.phrasing, subject.text, is_plural, verb, where)
        return Job(text, job_shape, deliveries, subject)

    def _free_subject(self, depth: int, is_plural: bool) -> Subject:
        subject = self._describer.every(depth) if is_plural else self._describer.one(depth)
        if any(thing.name in self._taken for thing in subject.things):
            raise Unsuitable("two jobs are about one thing")
        return subject

    def _treatment(self, things: list[Thing]) -> tuple[str, tuple[str, ...]]:
        """A verb that this home can do to all these things, and the states that it gives. Often, none."""
        table = self._home.catalogue.treatment_table
        functions = self._home.layout.functions
        verbs = {t.state: t.verb for t in table.treatments if t.function in functions}
        if any("sharp" in of_kind[0].traits for of_kind in self._home.items.values()):
            verbs[SLICED] = "slice"
        suited = [
            state
            for state in verbs
            if all(table.trait_for[state] in t.item.traits and state not in t.item.states for t in things)
        ]
        if not suited or self._rng.random() > _SHARE_TREATED:
            return "", ()
        state = pick(self._rng, suited)
        return verbs[state], (state,)

    def _draw_sorting_rules(self, subjects: list[Thing]) -> dict[str, Receptacle]:
        """Write the sorting rules, most of which bear on these things. Return where each thing goes."""
        rng = self._rng
        place = pick(rng, self._destinations)
        places = {thing.name: place for thing in self._things}
        sentences = [sentence("rules_heading"), sentence("first_rule", where=self.where(place))]
        for number in range(2, self._level.sorting_rules + 2):
            example = pick(
                rng, subjects if rng.random() < _SHARE_OF_RULES_ABOUT_THE_SUBJECT else self._things
            )
            place = pick(rng, [other for other in self._destinations if other != place])
            noun = self._describer.noun(example)
            things, plural = noun.things, noun.plural
            if rng.random() < 0.5:
                predicate = self._describer.plain_predicate(example)
                things, plural = predicate.things, f"tagged things that {predicate.plural}"
            sentences.append(
                sentence("rule", number=number, things=capitalised(plural), where=self.where(place))
            )
            exception = self._describer.plain_predicate(pick(rng, things))
            unexcepted = [thing for thing in things if thing not in exception.things]
            if unexcepted and rng.random() < _SHARE_OF_RULES_WITH_EXCEPTIONS:
                sentences.append(sentence("exception", exception=exception.plural))
                things = unexcepted
            places.update({thing.name: place for thing in things})
        self.sorting_rules = " ".join(sentences)
        return places
