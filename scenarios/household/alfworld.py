"""Imports an ALFWorld game, or refuses it if its rules or wording are not the ones that we implement."""

import json
import re
from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from ...core.data import packaged
from ...core.errors import InputError, input_errors, read_text
from ...core.json_files import parse_json
from ...envs.household.scenario import Condition, HouseholdScenario, Item, Receptacle
from ...envs.household.treatments import treatment_table
from ...envs.scenario import Scenario, digest
from ...planners.s_expressions import Form, parse
from ..splits import alfworld_split
from .catalogue import HOME, built_in_catalogue
from .chores import Chore, combination, conditions_of

MAX_BYTES = 4 << 20
ROOM = "room 1"
Facts = dict[str, dict[str, list[str]]]
"""A game's facts, in ALFWorld's ids. `facts[predicate][first argument]` lists the second arguments."""


class _Names(BaseModel, frozen=True, extra="forbid"):
    """The contents of alfworld_names.toml, which maps ALFWorld's names to afield's."""

    blades: frozenset[str]
    traits: dict[str, str]
    states: dict[str, str]
    functions: dict[str, str]
    treating_tasks: dict[str, tuple[str, str]]


_NAMES = packaged(__package__, "alfworld_names.toml", _Names)
_DOWNLOADED_RULES = "d7b3ee0832c021bc"
_OLDER_RULES = "5b7a4bee54c3d798"
_PACKAGED_RULES = "7b296149876551aa"
"""The domain that `alfworld-generate` uses. Unlike the downloaded one, it lets only a sink's basin clean."""
_DOWNLOADED_GRAMMAR = "2ee6c7f25c7472f4"
_OLDER_GRAMMAR = "a546be9da25a71f6"
_PACKAGED_GRAMMAR = "32bd52ff2c3de0e8"
"""The grammar that `alfworld-generate` uses. It gives the same replies as the downloaded one."""
# The wording for each known version of ALFWorld. A key is the hash of the PDDL domain's tokens, and the hash
# of the grammar without its task sentence.
_WORDINGS = {
    (_DOWNLOADED_RULES, _DOWNLOADED_GRAMMAR): "alfworld",
    (_DOWNLOADED_RULES, _PACKAGED_GRAMMAR): "alfworld",
    (_PACKAGED_RULES, _PACKAGED_GRAMMAR): "alfworld",
    (_OLDER_RULES, _OLDER_GRAMMAR): "alfworld-put",
}
_TASK_SENTENCE = re.compile(r'"Your task is to: ((?:[^"\\]|\\.)*)"')
# The predicates that a game may start with, and the types of their arguments.
_SIGNATURES = {
    **dict.fromkeys([*_NAMES.traits, *_NAMES.states], ("object",)),
    "openable": ("receptacle",),
    "opened": ("receptacle",),
    "atlocation": ("agent", "location"),
    "receptacleatlocation": ("receptacle", "location"),
    "objectatlocation": ("object", "location"),
    "inreceptacle": ("object", "receptacle"),
    "inreceptacleobject": ("object", "object"),
    "receptacletype": ("receptacle", "rtype"),
    "objecttype": ("object", "otype"),
    "cancontain": ("rtype", "otype"),
    # No reply or goal depends on these.
    **dict.fromkeys(["ison", "moveable", "isreceptacleobjectfull"], ("object",)),
    **dict.fromkeys(["full", "checked"], ("receptacle",)),
    "wasinreceptacle": ("object", "receptacle"),
}

# The task type of each of the six goals. O and R stand for kinds, and variables are numbered as they appear.
_PLACING = "(and (exists (?0 - receptacle) (exists (?1 - object) (and {}))))"
_PLACED = "(inreceptacle ?1 ?0) (objecttype ?1 O) (receptacletype ?0 R)"
_TREATED = "({trait} ?1) (objecttype ?1 O) (receptacletype ?0 R) ({state} ?1) (inreceptacle ?1 ?0)"
_TWO_PLACED = (
    "(objecttype ?1 O) (receptacletype ?0 R) (inreceptacle ?1 ?0) (exists (?2 - object) "
    "(and (not (= ?1 ?2)) (objecttype ?2 O) (receptacletype ?0 R) (inreceptacle ?2 ?0)))"
)
_UNDER_LAMP = (
    "(and (exists (?0 - object ?1 - receptacle ?2 - agent ?3 - location) (and (objecttype ?0 O) "
    "(toggleable ?0) (istoggled ?0) (receptacleatlocation ?1 ?3) (atlocation ?2 ?3) (inreceptacle ?0 ?1))) "
    "(exists (?4 - object ?2 - agent) (and (objecttype ?4 R) (holds ?2 ?4))))"
)
_TASK_OF_GOAL = {
    _PLACING.format(_PLACED): "pick_and_place_simple",
    _PLACING.format(_TWO_PLACED): "pick_two_obj_and_place",
    _UNDER_LAMP: "look_at_obj_in_light",
    **{
        _PLACING.format(_TREATED.format(trait=trait, state=state)): task
        for task, (trait, state) in _NAMES.treating_tasks.items()
    },
}


def load_game(path: Path) -> list[Scenario]:
    """Return the game in a `game.tw-pddl`, or nothing if ALFWorld itself leaves it out as unsolvable.

    Raises:
        InputError: If it is no ALFWorld game, or one that afield would not play exactly as ALFWorld does.
    """
    game = parse_json(read_text(path, MAX_BYTES), path)
    with input_errors(path):
        for key in ("pddl_domain", "grammar", "pddl_problem"):
            if not isinstance(game, dict) or not isinstance(game.get(key), str):
                raise InputError(f"this is not an ALFWorld game: it has no '{key}'")
        if not game.get("solvable", True):
            return []
        sentence, wording = _sentence_and_wording(game["pddl_domain"], game["grammar"])
        sections = _sections(game["pddl_problem"])
        chore = _read_goal(sections[":goal"])
        goal = conditions_of(built_in_catalogue(None), chore)
        facts = _read_facts(sections[":objects"], sections[":init"])
        start = _InitialState(facts, _functions_under(game["pddl_domain"]))
        fields = start.scenario_fields(goal)
        fields.update(instruction=sentence, wording=wording, tags=_tags(path, chore))
        walkthrough = game.get("walkthrough")
        if isinstance(walkthrough, list):
            fields["witness"] = [start.with_names(str(command)) for command in walkthrough]
        return [HouseholdScenario.model_validate(fields)]


def _tags(path: Path, chore: Chore) -> dict[str, str]:
    folders = path.resolve().parent.parts
    tags = {
        "domain": HOME,
        "task": chore.task,
        "combination": combination(chore.task, [chore]),
        "source": "alfworld",
        "game": "/".join(folders[-2:]),
    }
    split = alfworld_split(folders) or alfworld_split(path.absolute().parent.parts)
    if split:
        tags["split"] = split
    return tags


def _sentence_and_wording(domain: str, grammar: str) -> tuple[str, str]:
    """Return the game's task sentence, and the name of the wording that matches the rest of its grammar."""
    rules_hash = _hash_of_rules(domain)
    if rules_hash not in {known for known, _ in _WORDINGS}:
        raise InputError(
            "its rules (pddl_domain) differ from ALFWorld's, which are the ones that afield implements"
        )
    sentences = _TASK_SENTENCE.findall(grammar)
    rest = _TASK_SENTENCE.sub("", grammar).strip()
    wording = _WORDINGS.get((rules_hash, digest("\n".join(rest.splitlines()))))
    if wording is None or len(sentences) != 1:
        raise InputError("its wording (grammar) differs from those of ALFWorld's that afield implements")
    (sentence,) = sentences
    if re.search(r"[#{}\[\]]", sentence):
        raise InputError("its task sentence has one of # { } [ ], which ALFWorld would read as grammar")
    return json.loads(f'"{sentence}"'), wording


def _functions_under(domain: str) -> dict[str, str]:
    """What each kind of receptacle does to items under a game's rules."""
    functions = dict(_NAMES.functions)
    if _hash_of_rules(domain) == _PACKAGED_RULES:
        del functions["sink"]
    return functions


@lru_cache(maxsize=4)
def _hash_of_rules(domain: str) -> str:
    return digest(str(parse(domain, "pddl_domain")))


def _sections(problem: str) -> dict[str, Form]:
    sections = {section.head: section for section in parse(problem, "pddl_problem").forms(1, "a section")}
    for needed in ":goal", ":init", ":objects":
        if needed not in sections:
            raise InputError(f"its problem has no {needed}")
    return sections


def _read_goal(section: Form) -> Chore:
    """Match a goal against ALFWorld's six, whatever its variables and kinds are called."""
    variables: dict[str, str] = {}

    def numbered(variable: re.Match[str]) -> str:
        return variables.setdefault(variable[0], f"?{len(variables)}")

    text = re.sub(r"\?[^\s()]+", numbered, " ".join(map(str, section[1:])))
    # Receptacles and objects have separate kinds, but a lamp and what it lights are both objects.
    item_kinds = dict.fromkeys(re.findall(r"\(objecttype \S+ (\w+)type\)", text))
    place_kinds = dict.fromkeys(re.findall(r"\(receptacletype \S+ (\w+)type\)", text))
    kinds = [*item_kinds, *place_kinds]
    if len(kinds) == 2:
        first, second = kinds
        text = text.replace(f" {first}type)", " O)").replace(f" {second}type)", " R)")
        if text == _UNDER_LAMP:
            return Chore(_TASK_OF_GOAL[text], item=second, place=first)
        if text in _TASK_OF_GOAL:
            return Chore(_TASK_OF_GOAL[text], item=first, place=second)
    raise InputError("its goal is not of one of ALFWorld's six task types")


def _read_types(objects: Form) -> dict[str, str]:
    """The type of each id, from a list such as `a b - object c - agent`."""
    types: dict[str, str] = {}
    untyped: list[str] = []
    words = iter(map(str, objects[1:]))
    for word in words:
        if word == "-":
            types.update(dict.fromkeys(untyped, next(words, "")))
            untyped = []
        else:
            untyped.append(word)
    return types


def _read_facts(objects: Form, init: Form) -> Facts:
    types = _read_types(objects)
    facts: Facts = defaultdict(dict)
    for fact in init.forms(1, "a fact"):
        if fact.head == "=":  # The cost of the plan so far.
            continue
        arguments = list(map(str, fact[1:]))
        if tuple(map(types.get, arguments)) != _SIGNATURES.get(fact.head):
            raise fact.error(f"afield does not implement games that start with {fact!s:.200}")
        first, *rest = arguments
        seconds = facts[fact.head].setdefault(first, [])
        seconds += [second for second in rest if second not in seconds]
    return facts


def _names_of_ids(facts: Facts) -> dict[str, str]:
    """The name by which ALFWorld calls each id, such as "mug 2".

    ALFWorld sorts the ids, and numbers those with the same word downwards, so the last mug is "mug 1".
    """
    ids: set[str] = set()
    for by_first in facts.values():
        ids.update(by_first, *by_first.values())
    words = {}
    for id in sorted(ids):
        if "_bar_" in id:
            word = id.partition("_bar_")[0]
            words[id] = word + "basin" if "basin" in id else word
    numbers_left = Counter(words.values())
    names = {}
    for id, word in words.items():
        names[id] = f"{word} {numbers_left[word]}"
        numbers_left[word] -= 1
    return names


class _InitialState:
    """Turns the facts that a game starts with into the fields of a scenario."""

    def __init__(self, facts: Facts, functions: dict[str, str]) -> None:
        self._facts = facts
        self._functions = functions
        self._names = _names_of_ids(facts)
        self._first_receptacle_at: dict[str, str] = {}
        """The name of the first receptacle at each location, by the location's id."""

    def with_names(self, command: str) -> str:
        """Return a walkthrough's command with each id replaced by its name. Some walkthroughs contain ids."""
        return " ".join(self._names.get(word, word) for word in command.split())

    def scenario_fields(self, goal: tuple[Condition, ...]) -> dict[str, Any]:
        """Return the fields that describe the home."""
        facts = self._facts
        receptacle_ids = sorted(facts["receptacletype"].keys() | facts["receptacleatlocation"].keys())
        receptacles = [self._receptacle(id) for id in receptacle_ids]
        # What is in no receptacle and cannot be sliced never shows, and is left out.
        item_ids = sorted(facts["inreceptacle"].keys() | facts["sliceable"].keys())
        items = [self._item(id, goal) for id in item_ids]

        agents = facts["atlocation"]
        if len(agents) != 1:
            raise InputError(f"it has {len(agents)} agents, where afield implements one")
        (agent,) = agents
        item_kinds = {item.kind for item in items}
        accepts = {}
        for kind in {receptacle.kind for receptacle in receptacles}:
            contained_types = facts["cancontain"].get(f"{kind}type", ())
            accepts[kind] = item_kinds.intersection(name.removesuffix("type") for name in contained_types)
        return {
            "rooms": (ROOM,),
            "receptacles": receptacles,
            "items": items,
            "accepts": accepts,
            "goal": goal,
            "start": self._first_receptacle_at.get(self._only_value("atlocation", agent)),
            "reach_through": True,
        }

    def _receptacle(self, id: str) -> Receptacle:
        kind = self._only_value("receptacletype", id).removesuffix("type")
        location = self._only_value("receptacleatlocation", id)
        lid: Literal["none", "open", "closed"] = "none"
        if id in self._facts["openable"]:
            lid = "open" if id in self._facts["opened"] else "closed"
        name = self._name(id)
        self._first_receptacle_at.setdefault(location, name)
        return Receptacle(name, ROOM, lid, self._functions.get(kind), kind, spot=self._name(location))

    def _item(self, id: str, goal: tuple[Condition, ...]) -> Item:
        facts = self._facts
        kind = self._only_value("objecttype", id).removesuffix("type")
        traits = [trait for predicate, trait in _NAMES.traits.items() if id in facts[predicate]]
        if kind in _NAMES.blades:
            traits.append("sharp")
        states = [state for predicate, state in _NAMES.states.items() if id in facts[predicate]]
        for condition in goal:
            if condition.kind == kind:
                _check_start_cannot_mislead(id, set(states).intersection(condition.states), traits)
        locations = facts["objectatlocation"].get(id, ())
        contents = [inner for inner, outers in sorted(facts["inreceptacleobject"].items()) if id in outers]
        return Item(
            name=self._name(id),
            places=tuple(map(self._name, sorted(facts["inreceptacle"].get(id, ())))),
            traits=tuple(traits),
            states=tuple(states),
            kind=kind,
            lies_at=tuple(self._name(spot) for spot in locations if spot in self._first_receptacle_at),
            holds=tuple(map(self._name, contents)),
        )

    def _name(self, id: str) -> str:
        if id not in self._names:
            raise InputError(f"'{id}' is not named as ALFWorld's things are, with '_bar_' after the kind")
        return self._names[id]

    def _only_value(self, predicate: str, id: str) -> str:
        values = self._facts[predicate].get(id, [])
        if len(values) != 1:
            raise InputError(
                f"'{id}' has {len(values)} facts of {predicate}, where afield implements exactly one"
            )
        return values[0]


def _check_start_cannot_mislead(id: str, goal_states_held: set[str], traits: list[str]) -> None:
    """Raise `InputError` if an item starts with one of the goal's states but lacks the matching trait.

    ALFWorld's goals ask for both, such as hot and heatable. afield's goals ask only for the state, so such an
    item would meet the goal here and not in ALFWorld.
    """
    for state in sorted(goal_states_held):
        trait = treatment_table(()).trait_for[state]
        if trait not in traits:
            raise InputError(f"'{id}' starts {state} though it is not {trait}")
