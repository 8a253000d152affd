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
from afield.envs.household.scenario import HouseholdScenario, word_of

ROOT = Path(__file__).parent.parent
Games = Sequence[HouseholdScenario]
Weights = dict[str, dict[str, float]]

# AI2-THOR numbers its scenes by the hundred.
ROOMS = {0: "kitchen", 2: "livingroom", 3: "bedroom", 4: "bathroom"}
PROCTHOR_NAMES = {"sink": "sinkbasin", "shelvingunit": "shelf", "bottle": "glassbottle"}
SMOOTHING = 3.0
"""How many sightings the general expectation is worth, against an item's own."""


def scene(game: HouseholdScenario) -> int:
    return int(game.tags["game"].split("/")[0].rpartition("-")[2])


def by_room(games: Games) -> dict[str, list[HouseholdScenario]]:
    return {
        room: [game for game in games if scene(game) // 100 == hundred] for hundred, room in ROOMS.items()
    }


def furniture(game: HouseholdScenario) -> Counter[str]:
    return Counter(receptacle.kind for receptacle in game.receptacles)


def placed(game: HouseholdScenario) -> Counter[str]:
    return Counter(item.kind for item in game.items if item.places)


def accepted(games: Games) -> dict[str, set[str]]:
    fits = defaultdict(set)
    for game in games:
        for place, kinds in game.accepts.items():
            for kind in kinds:
                fits[kind].add(place)
    return fits


def share(flags: Iterable[bool]) -> float:
    values = list(flags)
    return round(mean(values), 3) if values else 0


def fit_weights(games: Games, expected: Weights, smoothing: float) -> Weights:
    """Weights such that an item starts in a receptacle in proportion to the weight of the receptacle's kind.

    They maximise the likelihood of the games (Luce's choice model), pulled towards the expected ones.
    """
    sightings: dict[str, Counter[str]] = defaultdict(Counter)
    rooms = defaultdict(list)
    for game in games:
        kinds = {receptacle.name: receptacle.kind for receptacle in game.receptacles}
        for item in game.items:
            sightings[item.kind].update({kinds[place]: 1 / len(item.places) for place in item.places})
        for kind, count in placed(game).items():
            rooms[kind].append((count, furniture(game)))
    fitted = {}
    for kind, seen in rooms.items():
        prior = expected.get(kind, {})
        weights = dict.fromkeys(sorted(sightings[kind].keys() | prior.keys()), 1.0)
        for _ in range(40):
            chances: dict[str, float] = defaultdict(float)
            for count, standing in seen:
                total = sum(weights.get(place, 0) * number for place, number in standing.items())
                for place, number in standing.items():
                    chances[place] += count * number / total
            weights = {
                place: (sightings[kind][place] + smoothing * prior.get(place, 0))
                / (chances[place] + smoothing)
                for place in weights
            }
        fitted[kind] = {place: float(f"{weight:.3g}") for place, weight in weights.items()}
    return fitted


def preset(games: Games) -> dict[str, Any]:
    receptacles = defaultdict(list)
    for game in games:
        for receptacle in game.receptacles:
            spots = [other.spot for other in game.receptacles[: game.receptacles.index(receptacle)]]
            receptacles[receptacle.kind].append((receptacle, receptacle.spot in spots))
    targets = Counter(part.place for game in games for part in game.goal)
    offered = Counter(kind for game in games for kind in furniture(game))
    lamps = {part.kind for game in games for part in game.goal if part.nearby}
    traits = {item.kind: item.traits for game in games for item in game.items if item.places}
    weights, fits = fit_weights(games, {}, 0), accepted(games)

    def counts(tallies: list[Counter[str]]) -> dict[str, list[int]]:
        return {kind: sorted(tally[kind] for tally in tallies) for kind in sorted(set().union(*tallies))}

    return {
        "receptacles": {
            kind: {
                "lid": share(one.lid != "none" for one, _ in seen),
                "crowded": share(crowded for one, crowded in seen if one.lid != "none"),
                "function": seen[0][0].function,
                "target": round((targets[kind] + 0.5) / (offered[kind] + 2), 3),
            }
            for kind, seen in receptacles.items()
        },
        "items": {
            kind: {
                "places": dict.fromkeys(sorted(fits[kind]), 0.0) | weights[kind],
                "refused_by": sorted(weights[kind].keys() - fits[kind]),
                "traits": [trait for trait in own if trait != "portable"],
                "fixed": "portable" not in own,
                "lamp": kind in lamps,
            }
            for kind, own in traits.items()
        },
        "rooms": {
            room: {
                "weight": len(some),
                "furniture": counts(list({scene(game): furniture(game) for game in some}.values())),
                "items": counts([placed(game) for game in some]),
            }
            for room, some in by_room(games).items()
        },
        "tasks": Counter(game.tags["task"] for game in games),
    }


def priors(
    games: Games, procthor: Mapping[str, Mapping[str, Any]], smoothing: float = SMOOTHING
) -> dict[str, Any]:
    def name(word: str) -> str:
        return PROCTHOR_NAMES.get(word.lower(), word.lower())

    standing = sum(map(furniture, games), Counter[str]())
    holding = Counter(word_of(item.places[0]) for game in games for item in game.items if item.places)
    anything = {place: round(holding[place] / standing[place] / 30, 4) for place in standing}
    fits = accepted(games)
    expected: Weights = {
        kind: {place: anything[place] / 2 for place in places} for kind, places in fits.items()
    }
    for place, found in procthor.items():
        for kind, entry in found.items():
            if name(place) in standing:
                own = expected.setdefault(name(kind), {})
                own[name(place)] = round(own.get(name(place), 0) + entry["p"], 4)
    return {
        "weights": {kind: own for kind, own in expected.items() if own}
        | fit_weights(games, expected, smoothing),
        "any_item": anything,
        "lids": {
            place: share(one.lid != "none" for game in games for one in game.receptacles if one.kind == place)
            for place in standing
        },
        "fits": {kind: sorted(places) for kind, places in fits.items()},
        "rooms": {
            room: {
                kind: round(count / len(some), 2)
                for kind, count in Counter(
                    kind for game in some for kind in placed(game) + furniture(game)
                ).items()
            }
            for room, some in by_room(games).items()
        },
    }


def as_json(table: Mapping[str, Any]) -> str:
    """With each innermost list or table on one line."""
    text = json.dumps(table, indent=1, sort_keys=True)
    return re.sub(r"[\[{][^\[\]{}]*[\]}]", lambda inner: json.dumps(json.loads(inner[0])), text) + "\n"


def learn(training: Path, procthor: Path) -> dict[Path, str]:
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
