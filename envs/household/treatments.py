"""Treatments, which are the verbs that appliances do to items, and the table of those that a home has."""

from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field
from pydantic.dataclasses import dataclass

from ...core.data import packaged
from ...core.errors import did_you_mean
from ..scenario import spelled

MAX_OWN_STATES = 5
"""How many states a home may add. With the five built-in states, they fill a tensor cell's ten bits."""
SLICED, ON = "sliced", "on"
"""The states that `slice` and `use` give. They need no appliance, so they are not treatments."""
BASIC_TRAITS = ("portable", "sliceable", "switchable", "sharp", "hollow")
"""The traits that no treatment names, in the order of `arrays.TraitBit`."""
_COMMAND_WORDS = """
    a action an and ask check close cut drop enter examine from get go goto grab help i in inspect inv
    inventory l look move on open pick pickup place put return shut slice some switch take the then to turn
    under use using walk with"""
_RESERVED_WORDS = frozenset(_COMMAND_WORDS.split())
_RESERVED_PREDICATES = ("fits", *BASIC_TRAITS)

Word = Annotated[str, spelled("[A-Za-z]{1,34}", "one word of the letters a to z")]
VerbWord = Annotated[str, spelled("[A-Za-z]{1,30}", "one word of the letters a to z, such as 'dry'")]
Phrase = Annotated[str, spelled("[A-Za-z]{1,30}( [A-Za-z]{1,30})?", "one or two words, such as 'dry off'")]
AS_SET = AfterValidator(lambda names: tuple(sorted(set(names))))
"""Marks a tuple whose order must not change a scenario's id."""


@dataclass(frozen=True, slots=True, config=ConfigDict(extra="forbid"))
class Treatment:
    """A verb that an appliance does to the held item, as in "dry towel 1 with dryer 1"."""

    verb: VerbWord
    state: Word
    """The state that the item gains."""
    removes: Annotated[tuple[Word, ...], Field(max_length=10), AS_SET] = ()
    """The states that the item loses."""
    synonyms: Annotated[tuple[Phrase, ...], Field(max_length=10), AS_SET] = ()
    """Other ways to say the verb in a command."""
    adjectives: Annotated[tuple[Word, ...], Field(max_length=10), AS_SET] = ()
    """Other ways to say the state in a command."""

    @property
    def function(self) -> str:
        """The `function` of an appliance that does this treatment: "dries" for the verb "dry"."""
        if self.verb.endswith("y") and not self.verb.endswith(("ay", "ey", "oy", "uy")):
            return self.verb.removesuffix("y") + "ies"
        if self.verb.endswith(("s", "x", "z", "ch", "sh", "o")):
            return self.verb + "es"
        return self.verb + "s"

    @property
    def trait(self) -> str:
        """The trait that an item needs for this treatment, such as "dryable"."""
        return self.verb + "able"


class TreatmentError(ValueError):
    """A treatment clashes with another, or with a reserved word. `field` names its field that is wrong."""

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(cause)
        self.field = field


class TreatmentTable:
    """The built-in treatments and those that a home adds (`own`), with the states and traits of items.

    Use `treatment_table`, which caches tables. A state's bit in the arrays is its position in `states`, and a
    trait's bit is its position in `traits`.
    """

    def __init__(self, own: tuple[Treatment, ...]) -> None:
        self.own = own
        self.treatments = built_in_treatments()
        self.states = (*(treatment.state for treatment in self.treatments), SLICED, ON)
        max_states = len(self.states) + MAX_OWN_STATES
        for treatment in own:
            self._check_new(treatment)
            self.treatments += (treatment,)
            self.states = tuple(dict.fromkeys([*self.states, treatment.state, *treatment.removes]))
            if len(self.states) > max_states:
                cause = f"there can be at most {MAX_OWN_STATES} states beside the built-in ones"
                raise TreatmentError("state", cause)
        self.traits = (*BASIC_TRAITS, *(treatment.trait for treatment in self.treatments))
        self.by_verb = {treatment.verb: treatment for treatment in self.treatments}
        self.by_state = {treatment.state: treatment for treatment in self.treatments}
        self.by_function = {treatment.function: treatment for treatment in self.treatments}
        self.trait_for = {SLICED: "sliceable", ON: "switchable"}
        """For each state that an item can be given, the trait that it needs."""
        self.trait_for.update({treatment.state: treatment.trait for treatment in self.treatments})
        self.state_bits = cache(self._state_bits)
        self.trait_bits = cache(self._trait_bits)
        self.state_names = cache(self._state_names)

    def __reduce__(self) -> tuple[object, ...]:
        return treatment_table, (self.own,)

    def _check_new(self, new: Treatment) -> None:
        """Raise `TreatmentError` if a command, a state or a PDDL predicate would come to mean two things."""
        for field, phrases in ("verb", [new.verb]), ("synonyms", new.synonyms):
            for phrase in phrases:
                if phrase.split()[0] in _RESERVED_WORDS:
                    raise TreatmentError(field, f"'{phrase}' has a meaning in commands already")
                for old in self.treatments:
                    if phrase in (old.verb, *old.synonyms):
                        raise TreatmentError(field, f"'{phrase}' is taken by the verb '{old.verb}'")
        predicates = [*_RESERVED_PREDICATES, *(old.function for old in self.treatments)]
        for predicate in new.function, new.trait:
            if predicate in predicates:
                raise TreatmentError("verb", f"'{predicate}' has a meaning in the PDDL domain already")
        for old in self.treatments:
            if new.state in (old.state, *old.adjectives):
                raise TreatmentError("state", f"the verb '{old.verb}' gives the state '{new.state}' already")
        for field, states in ("state", [new.state]), ("removes", new.removes):
            for state in states:
                if state in (SLICED, "closed") or state in _RESERVED_WORDS:
                    raise TreatmentError(field, f"'{state}' is not a state that an appliance can change")
        if new.state in new.removes:
            raise TreatmentError("removes", f"'{new.verb}' cannot both give and remove '{new.state}'")

    def _state_bits(self, states: tuple[str, ...]) -> int:
        return _as_bits("state", states, self.states)

    def _trait_bits(self, traits: tuple[str, ...]) -> int:
        return _as_bits("trait", traits, self.traits)

    def _state_names(self, bits: int) -> tuple[str, ...]:
        return tuple(state for position, state in enumerate(self.states) if bits & (1 << position))

    def in_working_order(self, states: Iterable[str]) -> list[Treatment]:
        """Return the treatments that give these states, in an order in which none undoes an earlier one.

        Raises:
            ValueError: If there is no such order.
        """
        waiting = [self.by_state[state] for state in states if state in self.by_state]
        ordered = []
        while waiting:
            removed_later = {state for treatment in waiting for state in treatment.removes}
            lasting = [treatment for treatment in waiting if treatment.state not in removed_later]
            if not lasting:
                verbs = " and ".join(f"'{treatment.verb}'" for treatment in waiting)
                raise ValueError(f"{verbs} undo each other, so no item can have all of these states")
            ordered.append(lasting[0])
            waiting.remove(lasting[0])
        return ordered

    def verbs_in_words(self) -> str:
        """Return the verbs as a phrase, such as "heat, clean or dry"."""
        *others, last = self.by_verb
        return f"{', '.join(others)} or {last}"


def _as_bits(what: str, names: Collection[str], known: tuple[str, ...]) -> int:
    bits = 0
    for name in names:
        if name not in known:
            raise ValueError(f"there is no {what} '{name}'{did_you_mean(name, known)}")
        bits |= 1 << known.index(name)
    return bits


@cache
def built_in_treatments() -> tuple[Treatment, ...]:
    """Return the treatments that every home has, from treatments.toml."""
    return packaged(__package__, "treatments.toml", dict[str, tuple[Treatment, ...]])["treatments"]


@lru_cache(maxsize=256)
def treatment_table(own: tuple[Treatment, ...]) -> TreatmentTable:
    """Return the table of the built-in treatments and these. Raises `TreatmentError` if two clash."""
    return TreatmentTable(own)
