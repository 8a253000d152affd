"""Adds a user's content files to the catalogue. An error names the keys at which the mistake is."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import cycle, islice
from typing import Any, TypeVar

from pydantic import BaseModel

from ...core.errors import did_you_mean
from ...envs.household.treatments import ON, SLICED, Treatment, TreatmentError, treatment_table
from ..content import ContentError, ContentFile, Keys
from .catalogue import (
    HOME,
    WORKSHOP,
    Catalogue,
    ItemKind,
    ReceptacleKind,
    RoomKind,
    TaskType,
    built_in_catalogue,
)
from .chore_patterns import check_pattern, patterns_from, trained_templates
from .chores import domain_allows, subjects_in
from .content_format import ChoreEntry, Content, ItemEntry, ReceptacleEntry, RoomEntry, VerbEntry
from .kernels.records import MAX_PLACES_A_ROOM

_HOLD_OUT_ONE_KIND_IN = 4
Model = TypeVar("Model", bound=BaseModel)


@lru_cache(maxsize=32)
def load_catalogue(preset: str | None, files: tuple[ContentFile, ...]) -> Catalogue:
    """Return the built-in catalogue with what these files add. A file may use names from earlier files.

    Raises:
        InputError: For a mistake in a file, with its line.
    """
    catalogue = built_in_catalogue(preset)
    for file in files:
        table = file.table("household")
        with file.mistakes():
            content = Content.model_validate(table)
            catalogue = _KindAdder(catalogue, content).extended_catalogue()
            catalogue = _with_chores(catalogue, content)
    return catalogue


class _KindAdder:
    """Adds one file's verbs, receptacles, items and rooms to copies of a catalogue's tables."""

    def __init__(self, catalogue: Catalogue, content: Content) -> None:
        self._old = catalogue
        self._content = content
        self._table = catalogue.treatment_table
        self._receptacles = dict(catalogue.receptacles)
        self._items = dict(catalogue.items)
        self._rooms = dict(catalogue.rooms)

    def extended_catalogue(self) -> Catalogue:
        """Return the new catalogue. Raises `ContentError` for a mistake."""
        content = self._content
        self._check_new_kinds()
        # First define the entries, in an order in which each needs only earlier entries.
        for name, verb in content.verbs.items():
            self._add_verb(name, verb)
        for name, receptacle in content.receptacles.items():
            self._add_receptacle(name, receptacle)
        for name, item in content.items.items():
            self._add_item(name, item)
        for name, room in content.rooms.items():
            self._add_room(name, room)
        # Then link each entry to the entries that it names.
        for name, receptacle in content.receptacles.items():
            self._put_in_rooms_and_fill(name, receptacle)
        for name, item in content.items.items():
            self._put_item_in_rooms(name, item)
        for name, verb in content.verbs.items():
            self._assign_verb(name, verb)
        self._check_rooms()

        held_out = self._old.held_out
        held_out_rooms = held_out.rooms.union(name for name, room in content.rooms.items() if room.held_out)
        return replace(
            self._old,
            receptacles=self._receptacles,
            items=self._items,
            rooms=self._rooms,
            held_out=_changed(held_out, rooms=held_out_rooms),
            treatments=self._table.own,
            has_own_content=True,
        )

    def _check_new_kinds(self) -> None:
        """Check that each new name is free. Receptacles, items and rooms may not share a name."""
        taken = {"door": "the name of every door"}
        taken |= dict.fromkeys(self._rooms, "a kind of room already")
        taken |= dict.fromkeys(self._items, "a kind of item already; a verb can name it in its `items`")
        taken |= dict.fromkeys(
            self._receptacles, "a kind of receptacle already; a verb can name it in its `appliances`"
        )
        for section in "receptacles", "items", "rooms":
            for name in getattr(self._content, section):
                _check_is_word([section, name], name)
                if name in taken:
                    raise ContentError([section, name], f"'{name}' is {taken[name]}")
                taken[name] = f"one of this file's {section} already"

    def _add_verb(self, name: str, entry: VerbEntry) -> None:
        keys = ["verbs", name]
        _check_is_word(keys, name)
        treatment = Treatment(name, entry.state, entry.removes, entry.synonyms)
        try:
            table = treatment_table((*self._table.own, treatment))
        except TreatmentError as error:
            raise ContentError(keys if error.field == "verb" else [*keys, error.field], str(error)) from None
        possible = set(self._table.states)
        possible.update(verb.state for verb in self._content.verbs.values())
        possible.update(state for item in self._content.items.values() for state in item.states)
        for state in entry.removes:
            if state not in possible:
                cause = f"no verb gives the state '{state}', and no item has it in its starting `states`"
                raise ContentError([*keys, "removes"], cause + did_you_mean(state, possible))
        self._table = table

    def _add_receptacle(self, name: str, entry: ReceptacleEntry) -> None:
        function = None
        if entry.does:
            _check_known(["receptacles", name, "does"], "verb", [entry.does], self._table.by_verb)
            function = self._table.by_verb[entry.does].function
        self._receptacles[name] = ReceptacleKind(
            lid=entry.lid, function=function, takes_any=not entry.holds, on=entry.on
        )

    def _add_item(self, name: str, entry: ItemEntry) -> None:
        keys = ["items", name]
        trait_for_verb = {"slice": "sliceable", "use": "switchable"}
        trait_for_verb.update({verb: treatment.trait for verb, treatment in self._table.by_verb.items()})
        _check_known([*keys, "allows"], "verb", entry.allows, trait_for_verb)
        traits = [trait_for_verb[verb] for verb in entry.allows]
        if entry.lamp:
            traits.append("switchable")
        if entry.sharp:
            traits.append("sharp")
        fixed = entry.fixed or entry.lamp
        if fixed and entry.sharp:
            raise ContentError([*keys, "sharp"], "a blade is carried, so it cannot be fixed or be a lamp")

        starting_states = [state for state in self._table.states if state not in (SLICED, ON)]
        _check_known(
            [*keys, "states"], "state that a verb gives or removes, called", entry.states, starting_states
        )
        places = self._surfaces() if entry.places is None else entry.places
        _check_known([*keys, "places"], "receptacle", places, self._receptacles)
        self._items[name] = ItemKind(
            places=places,
            traits=tuple(traits),
            states=entry.states,
            fixed=fixed,
            lamp=entry.lamp,
            a=entry.article,
            plural=entry.plural or _plural(name),
        )

    def _surfaces(self) -> dict[str, float]:
        """An item's default `places`: each kind of furniture that takes anything and is not an appliance."""
        receptacles = self._receptacles.items()
        return {
            kind: 1 for kind, receptacle in receptacles if receptacle.takes_any and not receptacle.function
        }

    def _add_room(self, name: str, entry: RoomEntry) -> None:
        keys = ["rooms", name]
        _check_known([*keys, "furniture"], "receptacle", entry.furniture, self._receptacles)
        _check_known([*keys, "items"], "item", entry.items, self._items)
        _check_known([*keys, "opens_onto"], "room before this one, called", entry.opens_onto, self._rooms)
        if not any(min(counts) for counts in entry.furniture.values()):
            raise ContentError(
                [*keys, "furniture"], "a room needs a kind of furniture whose count is never 0"
            )
        self._rooms[name] = RoomKind(
            weight=entry.weight,
            max_count=entry.max_count,
            opens_onto=entry.opens_onto,
            furniture=entry.furniture,
            items=entry.items,
        )

    def _put_in_rooms_and_fill(self, name: str, entry: ReceptacleEntry) -> None:
        """Add a new kind of receptacle to its rooms, and to the `places` of each kind of item it `holds`."""
        keys = ["receptacles", name]
        listed_in = [kind for kind, room in self._rooms.items() if name in room.furniture]
        rooms = entry.rooms or listed_in or list(self._rooms)
        _check_known([*keys, "rooms"], "room", rooms, self._rooms)
        for kind in rooms:
            if kind not in listed_in:
                room = self._rooms[kind]
                self._rooms[kind] = _changed(room, furniture=room.furniture | {name: entry.count})
        _check_known([*keys, "holds"], "item", entry.holds, self._items)
        for kind in entry.holds:
            item = self._items[kind]
            if name not in item.places:
                as_its_likeliest_place = max(item.places.values(), default=0) or 1
                self._items[kind] = _changed(item, places=item.places | {name: as_its_likeliest_place})

    def _put_item_in_rooms(self, name: str, entry: ItemEntry) -> None:
        """Add a new kind of item to its rooms.

        These are the entry's `rooms`, or else the rooms that list the item, or else all that it can start in.
        """
        keys = ["items", name]
        listed_in = [kind for kind, room in self._rooms.items() if name in room.items]
        suitable = [kind for kind in self._rooms if self._can_start_in(name, kind)]
        if not suitable:
            raise ContentError([*keys, "places"], "give a place whose weight is above 0, for it to start in")
        rooms = entry.rooms or listed_in or suitable
        _check_known([*keys, "rooms"], "room", rooms, self._rooms)
        for kind in rooms:
            if kind in listed_in:
                continue
            if kind not in suitable:
                raise ContentError([*keys, "rooms"], f"the room '{kind}' has none of this item's `places`")
            room = self._rooms[kind]
            self._rooms[kind] = _changed(room, items=room.items | {name: entry.count})

    def _can_start_in(self, item: str, room: str) -> bool:
        weights = self._items[item].places
        return any(weights.get(kind) for kind in self._rooms[room].furniture)

    def _assign_verb(self, name: str, entry: VerbEntry) -> None:
        """Give a verb to the appliances and items that it names, and check that it has some of each."""
        keys = ["verbs", name]
        treatment = self._table.by_verb[name]
        _check_known([*keys, "appliances"], "receptacle", entry.appliances, self._receptacles)
        for kind in entry.appliances:
            receptacle = self._receptacles[kind]
            if receptacle.function not in (None, treatment.function):
                cause = f"'{kind}' {receptacle.function} already, and an appliance does only one thing"
                raise ContentError([*keys, "appliances"], cause)
            self._receptacles[kind] = _changed(receptacle, function=treatment.function)
        _check_known([*keys, "items"], "item", entry.items, self._items)
        for kind in entry.items:
            item = self._items[kind]
            self._items[kind] = _changed(item, traits=(*item.traits, treatment.trait))

        if all(receptacle.function != treatment.function for receptacle in self._receptacles.values()):
            cause = f'no appliance does it: list its `appliances`, or give a receptacle does = "{name}"'
            raise ContentError(keys, cause)
        if not any(treatment.trait in item.traits and not item.fixed for item in self._items.values()):
            cause = (
                f'no item that can be carried allows it: list its `items`, or give one allows = ["{name}"]'
            )
            raise ContentError(keys, cause)

    def _check_rooms(self) -> None:
        """Check that each new room has somewhere for its items, and that no room has too much furniture."""
        for name, entry in self._content.rooms.items():
            for kind in entry.items:
                if not self._can_start_in(kind, name):
                    places = ", ".join(place for place, weight in self._items[kind].places.items() if weight)
                    cause = f"this room has no furniture for '{kind}' to start in, such as: {places}"
                    raise ContentError(["rooms", name, "items", kind], cause)
        for name, room in self._rooms.items():
            usual_count = sum(sum(counts) / len(counts) for counts in room.furniture.values())
            if usual_count > MAX_PLACES_A_ROOM:
                keys = ["rooms", name, "furniture"] if name in self._content.rooms else ["receptacles"]
                raise ContentError(
                    keys, f"a '{name}' would have over {MAX_PLACES_A_ROOM} pieces of furniture"
                )


def _with_chores(catalogue: Catalogue, content: Content) -> Catalogue:
    """Add a file's chores, and a chore "VERB_and_place" for each new verb that none of them needs."""
    for name, entry in content.chores.items():
        catalogue = _with_chore(catalogue, ["chores", name], name, entry)
    asked_for = {state for entry in content.chores.values() for state in entry.states}
    for name, verb in content.verbs.items():
        if verb.state not in asked_for:
            entry = ChoreEntry(states=(verb.state,))
            catalogue = _with_chore(catalogue, ["verbs", name], f"{name}_and_place", entry)
    return catalogue


def _with_chore(catalogue: Catalogue, keys: Keys, name: str, entry: ChoreEntry) -> Catalogue:
    """Add one task type, with its phrasings and hold-outs. `keys` locates its entry, for errors."""
    task = _task_type(catalogue, keys, name, entry)
    table = catalogue.treatment_table
    phrasings = catalogue.held_out_phrasings
    patterns = {
        phrasing: phrasings.patterns[phrasing] | {name: patterns_from(templates, task, table)}
        for phrasing, templates in phrasings.templates.items()
    }
    catalogue = replace(
        catalogue,
        task_types=catalogue.task_types | {name: task},
        task_weights=catalogue.task_weights | {name: entry.weight},
        held_out_phrasings=_changed(phrasings, patterns=patterns),
    )
    if not catalogue.suited_kinds[name]:
        raise ContentError([*keys, "states"], "no item that can be carried allows all of these states")
    if not (domain_allows(catalogue, HOME, name) or domain_allows(catalogue, WORKSHOP, name)):
        raise ContentError(keys, "its items and its appliances are never in the same domain's rooms")
    if entry.held_out and not domain_allows(catalogue, HOME, name):
        raise ContentError([*keys, "held_out"], "only held-out rooms have what this chore needs")

    held_out = catalogue.held_out
    if entry.held_out:
        return replace(catalogue, held_out=_changed(held_out, tasks=held_out.tasks | {name}))
    kinds = _held_out_items(catalogue, keys, name, entry)
    return replace(catalogue, held_out=_changed(held_out, pairs=held_out.pairs | {name: kinds}))


def _task_type(catalogue: Catalogue, keys: Keys, name: str, entry: ChoreEntry) -> TaskType:
    """Check a chore's entry, and return its task type, with a pattern for each trained phrasing."""
    table = catalogue.treatment_table
    if not re.fullmatch("[a-z][a-z0-9_]{0,59}", name):
        raise ContentError(keys, "a chore's name has small letters, digits and _, such as 'dry_and_place'")
    if name in catalogue.task_types:
        raise ContentError(keys, f"there is a task type '{name}' already")
    if entry.ends == "held" and entry.count > 1:
        raise ContentError([*keys, "count"], "the agent holds one item at a time")
    _check_known([*keys, "states"], "state that a verb gives, called", entry.states, table.trait_for)
    try:
        table.in_working_order(entry.states)
    except ValueError as error:
        raise ContentError([*keys, "states"], str(error)) from None

    task = TaskType(shape=entry.ends, count=entry.count, states=tuple(sorted(set(entry.states))))
    for other_name, other in catalogue.task_types.items():
        # Two task types may not have the same goal. A goal would then not identify its type, and a goal held
        # out under one name could be trained on under the other.
        same_goal = (other.shape, other.count, set(other.states)) == (
            task.shape,
            task.count,
            set(task.states),
        )
        if same_goal and other.chores == 1:
            cause = f"its goal is that of '{other_name}'; give it other `states`, `count` or `ends`"
            raise ContentError(keys, cause)

    for position, pattern in enumerate(entry.say):
        try:
            check_pattern(pattern, task)
        except ValueError as error:
            raise ContentError([*keys, "say", position], str(error)) from None
    templates = trained_templates()
    patterns = [pattern.strip().removesuffix(".") for pattern in entry.say]
    patterns = patterns or list(patterns_from(templates, task, table))
    return _changed(task, say=tuple(islice(cycle(patterns), len(templates))))


def _held_out_items(catalogue: Catalogue, keys: Keys, name: str, entry: ChoreEntry) -> frozenset[str]:
    """The kinds of item that a chore is about only in the `task` split.

    By default these are the last of the kinds that suit the chore, and every fourth kind before it.
    """
    subjects = subjects_in(catalogue, HOME, name)
    if entry.held_out_items is None:
        return frozenset(subjects[::-_HOLD_OUT_ONE_KIND_IN] if len(subjects) > 1 else ())
    keys = [*keys, "held_out_items"]
    _check_known(keys, "item that this chore can be about, called", entry.held_out_items, subjects)
    if subjects and set(subjects) <= set(entry.held_out_items):
        raise ContentError(
            keys, "this leaves no item to train on; to hold out the chore, set held_out = true"
        )
    return frozenset(entry.held_out_items)


def _check_is_word(keys: Keys, name: str) -> None:
    if not re.fullmatch("[a-z]{1,30}", name):
        raise ContentError(keys, "a name is one word of up to 30 small letters a to z, such as 'dryingrack'")


def _check_known(keys: Keys, what: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ContentError(keys, f"there is no {what} '{name}'{did_you_mean(name, known)}")


def _changed(model: Model, **changes: Any) -> Model:
    """A copy with these fields changed. Unlike `model_copy`, it keeps none of the cached properties."""
    fields = {name: getattr(model, name) for name in type(model).model_fields}
    return type(model).model_construct(**fields | changes)


def _plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return noun.removesuffix("y") + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s")
