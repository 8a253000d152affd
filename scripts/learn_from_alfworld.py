"""Rebuilds the `alfworld` preset's statistics and the household planner's priors.

    python scripts/learn_from_alfworld.py TRAINING_GAMES procthor_receptacles.json

Both come from ALFWorld's training games alone, with ProcTHOR's table smoothing the priors.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import afield
from afield.envs.household.scenario import HouseholdScenario, Receptacle, word_of

ROOT = Path(__file__).parent.parent
Games = Sequence[HouseholdScenario]
Weights = dict[str, dict[str, float]]
"""By kind of item and then kind of receptacle: how likely the item is to start in one."""
Procthor = Mapping[str, Mapping[str, Any]]
"""By receptacle and then item, an entry whose "p" is how often the one holds the other."""

ROOM_OF_HUNDRED = {0: "kitchen", 2: "livingroom", 3: "bedroom", 4: "bathroom"}
"""AI2-THOR numbers its scenes by the hundred."""
PROCTHOR_NAMES = {"sink": "sinkbasin", "shelvingunit": "shelf", "bottle": "glassbottle"}
SMOOTHING = 3.0
"""How many sightings the general expectation is worth, against an item's own."""
FITTING_ROUNDS = 40
KINDS_IN_A_ROOM = 30
"""About how many kinds of item share a room's receptacles."""


def scene_number(game: HouseholdScenario) -> int:
    """Return the number of a game's AI2-THOR scene, which ends the name of its task's folder."""
    task_folder, _, _ = game.tags["game"].partition("/")
    return int(task_folder.rpartition("-")[2])


def games_by_room(games: Games) -> dict[str, list[HouseholdScenario]]:
    """Return the games in each kind of room."""
    return {
        room: [game for game in games if scene_number(game) // 100 == hundred]
        for hundred, room in ROOM_OF_HUNDRED.items()
    }


def furniture_counts(game: HouseholdScenario) -> Counter[str]:
    """Return how many receptacles of each kind a game has."""
    return Counter(receptacle.kind for receptacle in game.receptacles)


def item_counts(game: HouseholdScenario) -> Counter[str]:
    """Return how many items of each kind a game has in receptacles."""
    return Counter(item.kind for item in game.items if item.places)


def receptacles_by_kind(games: Games) -> dict[str, list[Receptacle]]:
    """Return all the games' receptacles."""
    by_kind = defaultdict(list)
    for game in games:
        for receptacle in game.receptacles:
            by_kind[receptacle.kind].append(receptacle)
    return by_kind


def accepting_places(games: Games) -> dict[str, set[str]]:
    """Return, for each kind of item, the kinds of receptacle that accept it in any game."""
    places = defaultdict(set)
    for game in games:
        for place, kinds in game.accepts.items():
            for kind in kinds:
                places[kind].add(place)
    return places


def share(flags: Iterable[bool]) -> float:
    """Return the share that are true, or 0 of none."""
    values = list(flags)
    return round(mean(values), 3) if values else 0


def fit_weights(games: Games, expected: Weights, smoothing: float) -> Weights:
    """Return weights such that an item starts in a receptacle in proportion to the weight of its kind.

    They maximise the likelihood of the games (Luce's choice model), pulled towards the expected ones.
    """
    sightings: dict[str, Counter[str]] = defaultdict(Counter)
    rooms = defaultdict(list)
    for game in games:
        kind_of = {receptacle.name: receptacle.kind for receptacle in game.receptacles}
        for item in game.items:
            sightings[item.kind].update({kind_of[place]: 1 / len(item.places) for place in item.places})
        for kind, count in item_counts(game).items():
            rooms[kind].append((count, furniture_counts(game)))
    return {kind: fit_item(sightings[kind], rooms[kind], expected.get(kind, {}), smoothing) for kind in rooms}


def fit_item(
    sightings: Counter[str], rooms: list[tuple[int, Counter[str]]], prior: dict[str, float], smoothing: float
) -> dict[str, float]:
    """Return one kind of item's weights. `rooms` has how many each game had, with that game's furniture."""
    weights = dict.fromkeys(sorted(sightings.keys() | prior.keys()), 1.0)
    for _ in range(FITTING_ROUNDS):
        exposure: dict[str, float] = defaultdict(float)
        for item_count, furniture in rooms:
            total = sum(weights.get(place, 0) * place_count for place, place_count in furniture.items())
            for place, place_count in furniture.items():
                exposure[place] += item_count * place_count / total
        for place in weights:
            weights[place] = (sightings[place] + smoothing * prior.get(place, 0)) / (
                exposure[place] + smoothing
            )
    return {place: float(f"{weight:.3g}") for place, weight in weights.items()}


def preset(games: Games) -> dict[str, Any]:
    """Return the table of scenarios/household/alfworld.json."""
    return {
        "receptacles": preset_receptacles(games),
        "items": preset_items(games),
        "rooms": {room: preset_room(in_room) for room, in_room in games_by_room(games).items()},
        "tasks": Counter(game.tags["task"] for game in games),
    }


def preset_receptacles(games: Games) -> dict[str, Any]:
    """Return the fields of each `ReceptacleKind`."""
    shares_its_spot = defaultdict(list)
    for game in games:
        earlier_spots = set()
        for receptacle in game.receptacles:
            if receptacle.lid != "none":
                shares_its_spot[receptacle.kind].append(receptacle.spot in earlier_spots)
            earlier_spots.add(receptacle.spot)
    times_wanted = Counter(condition.place for game in games for condition in game.goal)
    times_present = Counter(kind for game in games for kind in furniture_counts(game))
    return {
        kind: {
            "lid": share(receptacle.lid != "none" for receptacle in receptacles),
            "crowded": share(shares_its_spot[kind]),
            "function": receptacles[0].function,
            "target": round((times_wanted[kind] + 0.5) / (times_present[kind] + 2), 3),  # Smoothed.
        }
        for kind, receptacles in receptacles_by_kind(games).items()
    }


def preset_items(games: Games) -> dict[str, Any]:
    """Return the fields of each `ItemKind`."""
    lamps = {condition.kind for game in games for condition in game.goal if condition.nearby}
    traits_of = {item.kind: item.traits for game in games for item in game.items if item.places}
    weights = fit_weights(games, {}, 0)
    fits = accepting_places(games)
    return {
        kind: {
            "places": dict.fromkeys(sorted(fits[kind]), 0.0) | weights[kind],
            "refused_by": sorted(weights[kind].keys() - fits[kind]),
            "traits": [trait for trait in traits if trait != "portable"],
            "fixed": "portable" not in traits,
            "lamp": kind in lamps,
        }
        for kind, traits in traits_of.items()
    }


def preset_room(games: Games) -> dict[str, Any]:
    """Return the fields of the `RoomKind` that these games are in."""
    furniture_by_scene = {scene_number(game): furniture_counts(game) for game in games}
    return {
        "weight": len(games),
        "furniture": counts_by_kind(list(furniture_by_scene.values())),
        "items": counts_by_kind([item_counts(game) for game in games]),
    }


def counts_by_kind(rooms: list[Counter[str]]) -> dict[str, list[int]]:
    """Return how many of each kind each of these rooms has, in rising order."""
    return {kind: sorted(room[kind] for room in rooms) for kind in sorted(set().union(*rooms))}


def priors(games: Games, procthor: Procthor, smoothing: float = SMOOTHING) -> dict[str, Any]:
    """Return the table of agents/household/priors.json."""
    receptacles = receptacles_by_kind(games)
    items_in = Counter(word_of(item.places[0]) for game in games for item in game.items if item.places)
    any_item = {
        place: round(items_in[place] / len(of_kind) / KINDS_IN_A_ROOM, 4)
        for place, of_kind in receptacles.items()
    }
    fits = accepting_places(games)
    expected = expected_weights(fits, any_item, procthor)
    return {
        "weights": expected | fit_weights(games, expected, smoothing),
        "any_item": any_item,
        "lids": {
            place: share(receptacle.lid != "none" for receptacle in of_kind)
            for place, of_kind in receptacles.items()
        },
        "fits": {kind: sorted(places) for kind, places in fits.items()},
        "rooms": {room: presence(in_room) for room, in_room in games_by_room(games).items()},
    }


def expected_weights(fits: dict[str, set[str]], any_item: dict[str, float], procthor: Procthor) -> Weights:
    """Return the weights before any sighting: a little wherever an item fits, plus ProcTHOR's."""
    expected = {kind: {place: any_item[place] / 2 for place in places} for kind, places in fits.items()}
    for their_place, entries in procthor.items():
        place = our_name(their_place)
        if place not in any_item:
            continue
        for their_item, entry in entries.items():
            weights = expected.setdefault(our_name(their_item), {})
            weights[place] = round(weights.get(place, 0) + entry["p"], 4)
    return expected


def our_name(procthor_name: str) -> str:
    """Return ALFWorld's name for one of ProcTHOR's kinds."""
    return PROCTHOR_NAMES.get(procthor_name.lower(), procthor_name.lower())


def presence(games: Games) -> dict[str, float]:
    """Return the share of these games that have each kind of item or receptacle."""
    games_with = Counter(kind for game in games for kind in item_counts(game) + furniture_counts(game))
    return {kind: round(count / len(games), 2) for kind, count in games_with.items()}


def as_json(table: Mapping[str, Any]) -> str:
    """Return a table as JSON, with each innermost list or table on one line."""
    text = json.dumps(table, indent=1, sort_keys=True)
    return re.sub(r"[\[{][^\[\]{}]*[\]}]", lambda inner: json.dumps(json.loads(inner[0])), text) + "\n"


def learn(training: Path, procthor: Path) -> dict[Path, str]:
    """Return the text of each file, from a folder of training games and ProcTHOR's table."""
    games = [game for game in afield.load_scenarios(training) if isinstance(game, HouseholdScenario)]
    return {
        ROOT / "scenarios/household/alfworld.json": as_json(preset(games)),
        ROOT / "agents/household/priors.json": as_json(priors(games, json.loads(procthor.read_text()))),
    }


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for path, text in learn(Path(sys.argv[1]), Path(sys.argv[2])).items():
        path.write_text(text)
        print("wrote", path.relative_to(ROOT))
