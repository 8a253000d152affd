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
from afield.envs.household.treatments import treatment_table

ROOT = Path(__file__).parent.parent
Games = Sequence[HouseholdScenario]
Weights = dict[str, dict[str, float]]
"""By kind of item and then kind of receptacle: how likely the item is to start in one."""
Offers = Sequence[tuple[int, Mapping[str, float]]]
"""For each game: how many choices it made, and how much of each option it had to choose from."""
Procthor = Mapping[str, Mapping[str, Any]]
"""By receptacle and then item, an entry whose "p" is how often the one holds the other."""

ROOM_OF_HUNDRED = {0: "kitchen", 2: "livingroom", 3: "bedroom", 4: "bathroom"}
"""AI2-THOR numbers its scenes by the hundred."""
PROCTHOR_NAMES = {"sink": "sinkbasin", "shelvingunit": "shelf", "bottle": "glassbottle"}
SMOOTHING = 3.0
"""How many sightings the general expectation is worth, against an item's own."""
START_SMOOTHING = 10.0
TARGET_SMOOTHING = 0.3
"""The same for the preset's starting places and goals. The likelihood of held-out rooms chose both."""
ROOM_SMOOTHING = 1.0
"""How many games of each task type are imagined in each kind of room."""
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
    """Return weights such that an item starts in a receptacle in proportion to the weight of its kind."""
    sightings: dict[str, Counter[str]] = defaultdict(Counter)
    rooms = defaultdict(list)
    for game in games:
        kind_of = {receptacle.name: receptacle.kind for receptacle in game.receptacles}
        for item in game.items:
            sightings[item.kind].update({kind_of[place]: 1 / len(item.places) for place in item.places})
        for kind, count in item_counts(game).items():
            rooms[kind].append((count, furniture_counts(game)))
    return {
        kind: fit_choices(sightings[kind], rooms[kind], expected.get(kind, {}), smoothing) for kind in rooms
    }


def fit_choices(
    chosen: Counter[str], offers: Offers, prior: dict[str, float], smoothing: float
) -> dict[str, float]:
    """Return the weights that make some choices likeliest (Luce's choice model), pulled towards a prior."""
    weights = dict.fromkeys(sorted(chosen.keys() | prior.keys()), 1.0)
    for _ in range(FITTING_ROUNDS):
        exposure: dict[str, float] = defaultdict(float)
        for choice_count, offer in offers:
            total = sum(weights.get(option, 0) * amount for option, amount in offer.items())
            for option, amount in offer.items():
                exposure[option] += choice_count * amount / total
        for option in weights:
            times_chosen = chosen[option] + smoothing * prior.get(option, 0)
            weights[option] = times_chosen / (exposure[option] + smoothing)
    return {option: float(f"{weight:.3g}") for option, weight in weights.items()}


def preset(games: Games) -> dict[str, Any]:
    """Return the table of scenarios/household/alfworld.json."""
    return {
        "receptacles": preset_receptacles(games),
        "items": preset_items(games),
        "rooms": {room: preset_room(in_room) for room, in_room in games_by_room(games).items()},
        "tasks": preset_tasks(games),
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
    targets = target_weights(games)
    return {
        kind: {
            "lid": share(receptacle.lid != "none" for receptacle in receptacles),
            "crowded": share(shares_its_spot[kind]),
            "function": receptacles[0].function,
            "target": targets[kind],
        }
        for kind, receptacles in receptacles_by_kind(games).items()
    }


def target_weights(games: Games) -> dict[str, float]:
    """Return how often a goal names each kind of receptacle, when it could have named it."""
    placing_games = [game for game in games if game.goal[0].place]
    named = Counter(str(game.goal[0].place) for game in placing_games)
    offers = [(1, Counter(possible_targets(game))) for game in placing_games]
    return fit_choices(named, offers, dict.fromkeys(receptacles_by_kind(games), 1.0), TARGET_SMOOTHING)


def possible_targets(game: HouseholdScenario) -> list[str]:
    """Return the kinds of receptacle that a game's goal could have named for its item."""
    (goal,) = game.goal
    ruled_out = appliances_for(game) if goal.states else starting_places(game)
    return [
        kind for kind in furniture_counts(game) if goal.kind in game.accepts[kind] and kind not in ruled_out
    ]


def appliances_for(game: HouseholdScenario) -> set[str]:
    """Return the kinds of receptacle that do the treatment that a game asks for, if any."""
    functions = {treatment_table(()).by_state[state].function for state in game.goal[0].states}
    return {receptacle.kind for receptacle in game.receptacles if receptacle.function in functions}


def starting_places(game: HouseholdScenario) -> set[str]:
    """Return the kinds of receptacle in which the items that a game is about start."""
    places = {place for item in game.items if item.kind == game.goal[0].kind for place in item.places}
    return {receptacle.kind for receptacle in game.receptacles if receptacle.name in places}


def preset_tasks(games: Games) -> dict[str, Any]:
    """Return the fields of each task type's `TaskPreferences`."""
    treating_games = [game for game in games if game.goal[0].states]
    treating = {
        "occupied_target": occupied_target(treating_games, target_weights(games)),
        "avoids_appliance": not any(map(touches_its_appliance, treating_games)),
    }
    tasks = {}
    for task, count in Counter(game.tags["task"] for game in games).items():
        tasks[task] = {"weight": count, "rooms": room_shares(games, task)}
    for game in treating_games:
        tasks[game.tags["task"]].update(treating)
    return tasks


def room_shares(games: Games, task: str) -> dict[str, float]:
    """Return how often each kind of room has a task type, relative to the kind that has it most often."""
    rates = {
        room: (sum(game.tags["task"] == task for game in in_room) + ROOM_SMOOTHING) / len(in_room)
        for room, in_room in games_by_room(games).items()
    }
    return {room: round(rate / max(rates.values()), 3) for room, rate in rates.items()}


def touches_its_appliance(game: HouseholdScenario) -> bool:
    """Return whether a game's items start or end in the appliance that is to treat them."""
    return not appliances_for(game).isdisjoint({game.goal[0].place, *starting_places(game)})


def occupied_target(games: Games, targets: dict[str, float]) -> float:
    """Return how much likelier a goal is to name a kind of receptacle if one of its items starts there."""
    named = Counter("occupied" if game.goal[0].place in starting_places(game) else "other" for game in games)
    offers = []
    for game in games:
        offer = dict.fromkeys(named, 0.0)
        for kind in possible_targets(game):
            offer["occupied" if kind in starting_places(game) else "other"] += targets[kind]
        offers.append((1, offer))
    weights = fit_choices(named, offers, {}, 0)
    return round(weights["occupied"] / weights["other"], 2)


def preset_items(games: Games) -> dict[str, Any]:
    """Return the fields of each `ItemKind`."""
    lamps = {condition.kind for game in games for condition in game.goal if condition.nearby}
    traits_of = {item.kind: item.traits for game in games for item in game.items if item.places}
    fits = accepting_places(games)
    weights = fit_weights(games, expected_weights(fits, any_item_weights(games), {}), START_SMOOTHING)
    return {
        kind: {
            "places": weights[kind],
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
    any_item = any_item_weights(games)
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


def any_item_weights(games: Games) -> dict[str, float]:
    """Return how likely one receptacle of each kind is to hold a given kind of item."""
    items_in = Counter(word_of(item.places[0]) for game in games for item in game.items if item.places)
    return {
        place: round(items_in[place] / len(of_kind) / KINDS_IN_A_ROOM, 4)
        for place, of_kind in receptacles_by_kind(games).items()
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
