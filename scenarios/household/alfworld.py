"""Imports an ALFWorld game, or refuses it if its rules or wording are not the ones that we implement."""

import json
import re
from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...core.errors import InputError, input_errors, read_text
from ...core.json_files import parse_json
from ...envs.household.scenario import Condition, HouseholdScenario, Item, Receptacle
from ...envs.scenario import Scenario, digest
from ...planners.s_expressions import Form, parse
from ..splits import alfworld_split
from .catalogue import HOME
from .chores import combination, parts_of

MAX_BYTES = 4 << 20
ROOM = "room 1"
Facts = dict[str, dict[str, list[str]]]
"""By predicate and then first argument, the second arguments."""

# Hashes of a domain's tokens and of a grammar less its task sentence, and the wording that the pair speaks.
_WORDINGS = {
    ("d7b3ee0832c021bc", "2ee6c7f25c7472f4"): "alfworld",
    ("5b7a4bee54c3d798", "a546be9da25a71f6"): "alfworld-put",
}
_SENTENCE = re.compile(r'"Your task is to: ((?:[^"\\]|\\.)*)"')
_TRAITS = {
    "pickupable": "portable",
    "heatable": "heatable",
    "coolable": "coolable",
    "cleanable": "cleanable",
    "sliceable": "sliceable",
    "toggleable": "switchable",
    "isreceptacleobject": "hollow",
}
_STATES = {"ishot": "hot", "iscool": "cold", "isclean": "clean", "issliced": "sliced", "istoggled": "on"}
_FUNCTIONS = {"microwave": "heats", "fridge": "cools", "sink": "cleans", "sinkbasin": "cleans"}
_BLADES = ("knife", "butterknife")
_SIGNATURES = {
    **dict.fromkeys([*_TRAITS, *_STATES], ("object",)),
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

# The six goals. O and R stand for kinds, and variables are numbered as they appear.
_PLACED = "(inreceptacle ?1 ?0) (objecttype ?1 O) (receptacletype ?0 R)"
_TREATED = "({} ?1) (objecttype ?1 O) (receptacletype ?0 R) ({} ?1) (inreceptacle ?1 ?0)"
_ONE = "(and (exists (?0 - receptacle) (exists (?1 - object) (and {}))))"
_GOALS: dict[str, tuple[str, dict[str, Any]]] = {
    _ONE.format(_PLACED): ("pick_and_place_simple", {}),
    _ONE.format(_TREATED.format("cleanable", "isclean")): (
        "pick_clean_then_place_in_recep",
        {"states": ("clean",)},
    ),
    _ONE.format(_TREATED.format("heatable", "ishot")): (
        "pick_heat_then_place_in_recep",
        {"states": ("hot",)},
    ),
    _ONE.format(_TREATED.format("coolable", "iscool")): (
        "pick_cool_then_place_in_recep",
        {"states": ("cold",)},
    ),
    _ONE.format(
        "(objecttype ?1 O) (receptacletype ?0 R) (inreceptacle ?1 ?0) (exists (?2 - object) "
        "(and (not (= ?1 ?2)) (objecttype ?2 O) (receptacletype ?0 R) (inreceptacle ?2 ?0)))"
    ): ("pick_two_obj_and_place", {"count": 2}),
    "(and (exists (?0 - object ?1 - receptacle ?2 - agent ?3 - location) (and (objecttype ?0 O) "
    "(toggleable ?0) (istoggled ?0) (receptacleatlocation ?1 ?3) (atlocation ?2 ?3) (inreceptacle ?0 ?1))) "
    "(exists (?4 - object ?2 - agent) (and (objecttype ?4 R) (holds ?2 ?4))))": ("look_at_obj_in_light", {}),
}
_NEEDS = {"clean": "cleanable", "hot": "heatable", "cold": "coolable", "on": "switchable"}


def load_game(path: Path) -> list[Scenario]:
    """The game in a `game.tw-pddl`, or nothing if ALFWorld itself leaves it out as unsolvable."""
    game = parse_json(read_text(path, MAX_BYTES), path)
    with input_errors(path):
        for key in ("pddl_domain", "grammar", "pddl_problem"):
            if not isinstance(game, dict) or not isinstance(game.get(key), str):
                raise InputError(f"this is not an ALFWorld game: it has no '{key}'")
        if not game.get("solvable", True):
            return []
        sentence, wording = _sentence_and_wording(game["pddl_domain"], game["grammar"])
        sections = {
            part.head: part for part in parse(game["pddl_problem"], "pddl_problem").forms(1, "a section")
        }
        if missing := {":objects", ":init", ":goal"} - sections.keys():
            raise InputError(f"its problem has no {min(missing)}")
        task, goal = _goal(sections[":goal"])
        facts = _facts(sections[":objects"], sections[":init"])
        names = _names(facts)
        scenario = _home(facts, names, goal) | {"instruction": sentence, "wording": wording}
        scenario["tags"] = _tags(path, task, goal)
        if isinstance(walkthrough := game.get("walkthrough"), list):
            # Some have ids where the names should be.
            scenario["witness"] = [
                " ".join(names.get(word, word) for word in str(step).split()) for step in walkthrough
            ]
        return [HouseholdScenario.model_validate(scenario)]


def _tags(path: Path, task: str, goal: tuple[Condition, ...]) -> dict[str, str]:
    folders = path.resolve().parent.parts
    tags = {
        "domain": HOME,
        "task": task,
        "combination": combination(task, parts_of(goal)),
        "source": "alfworld",
        "game": "/".join(folders[-2:]),
    }
    split = alfworld_split(folders) or alfworld_split(path.absolute().parent.parts)
    return tags | {"split": split} if split else tags


def _sentence_and_wording(domain: str, grammar: str) -> tuple[str, str]:
    rules = _hash_of_rules(domain)
    if rules not in {known for known, _ in _WORDINGS}:
        raise InputError(
            "its rules (pddl_domain) differ from ALFWorld's, which are the ones that afield implements"
        )
    sentences = _SENTENCE.findall(grammar)
    rest = _SENTENCE.sub("", grammar).strip()
    wording = _WORDINGS.get((rules, digest("\n".join(rest.splitlines()))))
    if wording is None or len(sentences) != 1:
        raise InputError("its wording (grammar) differs from the two of ALFWorld's that afield implements")
    if re.search(r"[#{}\[\]]", sentences[0]):
        raise InputError("its task sentence has one of # { } [ ], which ALFWorld would read as grammar")
    return json.loads(f'"{sentences[0]}"'), wording


@lru_cache(maxsize=4)
def _hash_of_rules(domain: str) -> str:
    return digest(str(parse(domain, "pddl_domain")))


def _goal(section: Form) -> tuple[str, tuple[Condition, ...]]:
    variables: dict[str, str] = {}
    text = re.sub(
        r"\?[^\s()]+",
        lambda v: variables.setdefault(v[0], f"?{len(variables)}"),
        " ".join(map(str, section[1:])),
    )
    # Receptacles and objects have separate kinds, but a lamp and what it lights are both objects.
    items = list(dict.fromkeys(re.findall(r"\(objecttype \S+ (\w+)type\)", text)))
    kinds = [*items, *dict.fromkeys(re.findall(r"\(receptacletype \S+ (\w+)type\)", text))]
    if len(kinds) == 2:
        text = text.replace(f" {kinds[0]}type)", " O)").replace(f" {kinds[1]}type)", " R)")
    if text not in _GOALS:
        raise InputError("its goal is not of one of ALFWorld's six task types")
    task, more = _GOALS[text]
    if len(items) == 2:
        return task, (Condition(kinds[1], held=True), Condition(kinds[0], states=("on",), nearby=True))
    return task, (Condition(kinds[0], place=kinds[1], **more),)


def _facts(objects: Form, init: Form) -> Facts:
    sorts: dict[str, str] = {}
    waiting: list[str] = []
    words = iter(map(str, objects[1:]))
    for word in words:
        if word == "-":
            sorts.update(dict.fromkeys(waiting, next(words, "")))
            waiting = []
        else:
            waiting.append(word)

    facts: Facts = defaultdict(dict)
    for fact in init.forms(1, "a fact"):
        if fact.head != "=" and tuple(map(sorts.get, map(str, fact[1:]))) != _SIGNATURES.get(fact.head):
            raise fact.error(f"afield does not implement games that start with {fact!s:.200}")
        if fact.head != "=":
            seconds = facts[fact[0]].setdefault(fact[1], [])
            seconds += [second for second in fact[2:] if second not in seconds]
    return facts


def _names(facts: Facts) -> dict[str, str]:
    """ALFWorld sorts the ids and counts each word's numbers down."""
    ids = {id for table in facts.values() for first, seconds in table.items() for id in (first, *seconds)}
    words = {id: id.partition("_bar_")[0] + "basin" * ("basin" in id) for id in sorted(ids) if "_bar_" in id}
    left = Counter(words.values())
    names = {}
    for id, word in words.items():
        names[id] = f"{word} {left[word]}"
        left[word] -= 1
    return names


def _home(facts: Facts, names: dict[str, str], goal: tuple[Condition, ...]) -> dict[str, Any]:
    def name(id: str) -> str:
        if id not in names:
            raise InputError(f"'{id}' is not named as ALFWorld's things are, with '_bar_' after the kind")
        return names[id]

    def only(predicate: str, id: str) -> str:
        if len(found := facts[predicate].get(id, [])) != 1:
            raise InputError(
                f"'{id}' has {len(found)} facts of {predicate}, where afield implements exactly one"
            )
        return found[0]

    receptacles = []
    first_at: dict[str, str] = {}
    for id in sorted(facts["receptacletype"].keys() | facts["receptacleatlocation"].keys()):
        kind, spot = only("receptacletype", id).removesuffix("type"), only("receptacleatlocation", id)
        lid: Any = "none" if id not in facts["openable"] else "open" if id in facts["opened"] else "closed"
        function: Any = _FUNCTIONS.get(kind)
        receptacles.append(Receptacle(name(id), ROOM, lid, function, kind, name(spot)))
        first_at.setdefault(spot, name(id))

    items = []
    # What is in no receptacle and cannot be sliced never shows, and is left out.
    for id in sorted(facts["inreceptacle"].keys() | facts["sliceable"].keys()):
        kind = only("objecttype", id).removesuffix("type")
        traits: Any = [trait for predicate, trait in _TRAITS.items() if id in facts[predicate]]
        states: Any = [state for predicate, state in _STATES.items() if id in facts[predicate]]
        for state in (state for part in goal if part.kind == kind for state in part.states):
            if state in states and _NEEDS[state] not in traits:
                raise InputError(f"'{id}' starts {state} though it is not {_NEEDS[state]}")
        items.append(
            Item(
                name(id),
                tuple(map(name, sorted(facts["inreceptacle"].get(id, ())))),
                (*traits, "sharp") if kind in _BLADES else traits,
                states,
                kind,
                tuple(name(spot) for spot in facts["objectatlocation"].get(id, ()) if spot in first_at),
                tuple(
                    name(inner) for inner, outer in sorted(facts["inreceptacleobject"].items()) if id in outer
                ),
            )
        )

    if len(agents := facts["atlocation"]) != 1:
        raise InputError(f"it has {len(agents)} agents, where afield implements one")
    present = {item.kind for item in items}
    accepts = {
        kind: present.intersection(
            item.removesuffix("type") for item in facts["cancontain"].get(f"{kind}type", ())
        )
        for kind in {receptacle.kind for receptacle in receptacles}
    }
    return {
        "rooms": (ROOM,),
        "receptacles": receptacles,
        "items": items,
        "accepts": accepts,
        "goal": goal,
        "start": first_at.get(only("atlocation", next(iter(agents)))),
        "reach_through": True,
    }
