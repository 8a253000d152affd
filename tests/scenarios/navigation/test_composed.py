"""Difficulty 3 to 5. AFIELD_COMPOSED_COUNT=1000 widens the samples."""

import os
import re
from collections import Counter
from functools import cache
from itertools import accumulate, pairwise
from random import Random
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest

import afield
from afield.agents.baselines import expert_advice
from afield.envs.navigation.cells import EMPTY
from afield.envs.navigation.masks import room_labels
from afield.envs.navigation.scenario import Thing
from afield.scenarios.navigation.composed.locks import Doorway, LockPuzzle, greedy_success
from afield.scenarios.navigation.composed.route_heuristics import (
    Costs,
    beam_search,
    greedy_route,
    local_search,
)
from afield.scenarios.navigation.composed.scene import Piece, Scene
from afield.scenarios.navigation.composed.wording import patterns_of, trained_phrasings
from afield.scenarios.navigation.generator import GridGenerator
from afield.scenarios.navigation.held_out import held_out
from afield.scenarios.navigation.layouts import Layout
from support import NAVIGATION, refused

COUNT = int(os.environ.get("AFIELD_COMPOSED_COUNT", "12"))
MAX_CHECKED_BOXES = int(os.environ.get("AFIELD_COMPOSED_BOXES", "13"))
"""The reader takes a second over this many boxes, and over twice as long for each further one."""
COMPASS = {"east": (1, 0), "west": (-1, 0), "south": (0, 1), "north": (0, -1)}
RANKS = {None: 0, "second ": 1, "third ": 2}
KIND, RANK = "(ball|box|piece of furniture)", "(second |third )?"


@cache
def sample(level, split, count=COUNT, **parameters):
    return afield.generate("navigation", split, count, difficulty=level, layouts=50, **parameters)


def won(scenario, commands):
    env = gym.make(NAVIGATION, scenarios=[scenario])
    env.reset()
    return [env.step(command) for command in commands][-1][4]["success"]


class Reader:
    """Works out what the plain phrasing asks for, from its words and the grid alone."""

    def __init__(self, scenario):
        self.scenario, self.things = scenario, scenario.things
        self.rooms = room_labels(scenario.cells())

    def all_of(self, kind):
        if kind == "piece of furniture":
            return [thing for thing in self.things if thing.kind not in ("ball", "box", "key", "door")]
        return [thing for thing in self.things if kind in (thing.kind, f"{thing.kind}s", f"{thing.kind}es")]

    def room(self, thing):
        return self.rooms[thing.origin[::-1]]

    def around(self, centre, kind, radius):
        return [thing for thing in self.all_of(kind) if distance(thing, centre) <= int(radius)]

    def in_fullest_room(self, kind, counted):
        counts = Counter(map(self.room, self.all_of(counted)))
        fullest = best(list(counts), counts.get)
        return [thing for thing in self.all_of(kind) if self.room(thing) == fullest]

    def thing(self, words):
        if found := re.fullmatch(rf"the {KIND} that is {RANK}furthest (east|west|north|south)", words):
            return best(self.all_of(found[1]), lambda thing: along(thing, found[3]), found[2])
        if found := re.fullmatch(rf"the {KIND} that is {RANK}(nearest to|furthest from) (.*)", words):
            anchor, sign = self.thing(found[4]), -1 if found[3] == "nearest to" else 1
            return best(self.all_of(found[1]), lambda thing: sign * distance(thing, anchor), found[2])
        if found := re.fullmatch(rf"the {KIND} that has the most (\w+) within (\d+) cells", words):
            return best(self.all_of(found[1]), lambda thing: len(self.around(thing, found[2], found[3])))
        if found := re.fullmatch(
            rf"the {RANK}most (\w+)erly {KIND} in whichever room has the most (\w+)", words
        ):
            things = self.in_fullest_room(found[3], found[4])
            return best(things, lambda thing: along(thing, found[2]), found[1])
        if found := re.fullmatch(rf"the only {KIND} in whichever room has the most (\w+)", words):
            fitting = self.in_fullest_room(found[1], found[2])
        elif found := re.fullmatch(rf"the only {KIND} that has the same colour as (.*)", words):
            fitting = [
                thing for thing in self.all_of(found[1]) if thing.colour == self.thing(found[2]).colour
            ]
        elif found := re.fullmatch(rf"the only {KIND} that shares a room with (.*)", words):
            room = self.room(self.thing(found[2]))
            fitting = [thing for thing in self.all_of(found[1]) if self.room(thing) == room]
        else:
            fitting = [
                one for one in self.things if words in (f"the {one.kind}", f"the {one.colour} {one.kind}")
            ]
            if not fitting:
                return None
        (only,) = fitting
        return only

    def fits(self, thing, words):
        if found := re.fullmatch(r"lying further (\w+) than (.*)", words):
            return along(thing, found[1]) > along(self.thing(found[2]), found[1])
        if found := re.fullmatch(r"lying at most (\d+) cells from (.*)", words):
            return distance(thing, self.thing(found[2])) <= int(found[1])
        if found := re.fullmatch(r"lying within (\d+) cells of two or more (\w+)", words):
            return len(self.around(thing, found[2], found[1])) >= 2
        found = re.fullmatch(r"lying within (\d+) cells of a (\w+) of the same colour", words)
        return thing.colour in [other.colour for other in self.around(thing, found[2], found[1])]

    def holds(self, words):
        quantity, claim = re.fullmatch(r"(.*) is (odd|even|greater than \d+)", words).groups()
        if found := re.fullmatch(r"the number of (\w+) (.*)", quantity):
            amount = sum(self.fits(thing, found[2]) for thing in self.all_of(found[1]))
        else:
            found = re.fullmatch(
                r"the sum of the distances of all (\w+) balls and \1 boxes from (.*)", quantity
            )
            things = [thing for thing in self.all_of("ball") + self.all_of("box") if thing.colour == found[1]]
            amount = sum(distance(thing, self.thing(found[2])) for thing in things)
        if claim in ("odd", "even"):
            return amount % 2 == (claim == "odd")
        return amount > int(claim.split()[-1])

    def several(self, words):
        found = re.fullmatch(r"every (\w+) (.*?)(?: \(except (.*)\))?", words)
        if not found:
            return [self.thing(words)]
        spared = found[3] and self.thing(found[3])
        return [thing for thing in self.all_of(found[1]) if self.fits(thing, found[2]) and thing != spared]

    def place(self, words, thing):
        if "rules say" not in words:
            return self.thing(words)
        for text in sorted((sign.text for sign in self.scenario.signs), reverse=True):
            found = re.fullmatch(rf"Rule \d: any {thing.kind} (?:(.*) )?belongs next to (.*)\.", text)
            if found and (not found[1] or self.fits(thing, found[1])):
                return self.thing(found[2])
        raise AssertionError("no rule fits")

    def deeds(self, words):
        if found := re.fullmatch(r"if (.*), then (.*); otherwise, (.*)", words):
            return self.deeds(found[2] if self.holds(found[1]) else found[3])
        if words.startswith("open all the boxes"):
            due = sorted(self.scenario.checklist.items, key=lambda item: item.turn)
            route = [self.things[item.thing] for item in due if item.verb == "open"]
            assert set(route) == set(self.all_of("box"))
            assert len(route) > MAX_CHECKED_BOXES or route == self.best_route("least total wait" in words)
            return [(box, None) for box in route]
        if words.startswith("open "):
            return [(thing, None) for thing in self.several(words.removeprefix("open "))]
        found = re.fullmatch(r"pick up (.*?),(?: one at a time,)? and put (?:it|each) next to (.*)", words)
        return [(thing, thing and self.place(found[2], thing)) for thing in self.several(found[1])]

    def best_route(self, counts_waits):
        """Grow every route a box at a time, keeping the cheapest to each box by way of each set of boxes."""
        words = self.scenario.instruction
        origin = self.thing(re.search("(?:distance|route runs) from ([^.]*?) to the first box", words)[1])
        min_leg, boxes = int(re.search(r"be at least (\d+) cells", words)[1]), self.all_of("box")
        legs = [
            {
                j: distance(a, b)
                for j, b in enumerate(boxes)
                if a.colour != b.colour and distance(a, b) >= min_leg
            }
            for a in boxes
        ]
        first_weight, *weights = range(len(boxes), 0, -1) if counts_waits else [1] * len(boxes)
        routes = {(1 << i, i): (first_weight * distance(origin, box), [(i,)]) for i, box in enumerate(boxes)}
        for weight in weights:
            longer = {}
            for (opened, last), (length, orders) in routes.items():
                for i, leg in legs[last].items():
                    known, ties = longer.get((opened | 1 << i, i), (10**6, []))
                    cost = length + weight * leg
                    if not opened >> i & 1 and cost <= known:
                        ties = ties if cost == known else []
                        longer[opened | 1 << i, i] = cost, [*ties, *((*one, i) for one in orders)][:2]
            routes = longer
        least = min(length for length, _ in routes.values())
        (only,) = [order for length, orders in routes.values() if length == least for order in orders]
        route = [boxes[i] for i in only]
        waits = list(accumulate(distance(a, b) for a, b in pairwise([origin, *route])))
        assert least == (sum(waits) if counts_waits else waits[-1])
        return route

    def asked_for(self):
        steps = dict(re.findall(r"Step (\d): (.*?)\.", self.scenario.instruction))
        steps.update(
            re.findall(
                r"step (\d)(?:\. Instead of what I said there)?, (.*)\.", self.scenario.checklist.revision
            )
        )
        return {(int(number), *deed) for number, words in steps.items() for deed in self.deeds(words)}


def distance(first, second):
    return int(np.abs(np.subtract(first.at, second.at)).sum())


def along(thing, direction):
    return int(np.dot(thing.at, COMPASS[direction]))


def best(things, score, rank=None):
    scores = sorted(map(score, things), reverse=True)
    assert all(scores.count(value) == 1 for value in scores[: RANKS[rank] + 1]), "a tie decides it"
    return max(things, key=lambda thing: score(thing) == scores[RANKS[rank]])


@pytest.mark.parametrize(
    ("level", "split"),
    [
        (3, "validation"),
        *(pytest.param(*case, marks=pytest.mark.slow) for case in [(4, "domain"), (5, "validation")]),
    ],
)
def test_the_checklist_is_what_the_words_ask_for_and_the_witness_and_the_oracle_win(level, split):
    scenarios = sample(level, split)
    plain = [scenario for scenario in scenarios if scenario.tags["phrasing"] == "steps"]
    assert plain
    for scenario in plain:
        things = dict(enumerate(scenario.things))
        listed = {
            (item.step, things.get(item.thing), things.get(item.thing) and things.get(item.beside))
            for item in scenario.checklist.items
        }
        assert Reader(scenario).asked_for() == listed
        assert bool(scenario.infeasible) == any(thing is None for _, thing, _ in listed)
    assert all(won(scenario, scenario.witness) for scenario in scenarios)
    assert afield.run("oracle", scenarios[: COUNT // level]).success_rate == 1


@pytest.mark.slow
def test_witnesses_win_among_surprises_and_only_a_question_about_the_thing_is_answered():
    for scenario in sample(4, "train", count=8, surprises=("fault", "glitch", "noise", "decoy", "ambiguity")):
        assert won(scenario, scenario.witness)
        _, _, kind = scenario.clarification.split()
        assert sum(thing.kind == kind for thing in scenario.things) > 1
        env = gym.make(NAVIGATION, scenarios=[scenario])
        env.reset()
        assert "I mean" not in env.step("ask what next?")[0]
        assert scenario.clarification in env.step(f"ask which {kind}?")[0]


@pytest.mark.slow
def test_the_signs_tell_the_true_locks_and_keys_and_the_wrong_door_is_proved_fatal():
    verdicts = []
    for scenario in sample(5, "validation")[:5]:
        signs, reader = " ".join(sign.text for sign in scenario.signs), Reader(scenario)
        room_of = {thing.kind: reader.room(thing) for thing in reader.all_of("piece of furniture")}
        told = Counter()
        for kind, count, colour in re.findall(r"The room with the (\w+) has (\w+) (\w+) key", signs):
            told[room_of[kind], colour] = 1 if count == "one" else int(count)
        assert told == Counter((reader.room(key), key.colour) for key in reader.all_of("key"))
        locks = [door for door in reader.all_of("door") if door.state == "locked"]
        lines = re.findall(
            r"A locked (\w+) door in the (\w+) wall of .*? the (\w+) leads to .*? with the (\w+)", signs
        )
        assert len(lines) == len(locks) == 5
        for colour, wall, near, far in lines:
            step = np.array(COMPASS[wall])
            sides = [
                [reader.rooms[tuple(door.origin + way)[::-1]] for way in (-step, step)]
                for door in locks
                if door.colour == colour
            ]
            assert [room_of[near], room_of[far]] in sides
        if not scenario.infeasible:
            verdicts.append(verdict_after_wasting_keys(scenario))
    assert "dead" in verdicts and "unknown" not in verdicts


def verdict_after_wasting_keys(scenario):
    """Turn every key into a ball, as if all had gone into the wrong doors."""
    things = [{**vars_of(thing), "kind": thing.kind.replace("key", "ball")} for thing in scenario.things]
    env = gym.make(NAVIGATION, scenarios=[scenario.model_copy(update={"things": things})]).unwrapped
    env.reset()
    return expert_advice(env).quality


def vars_of(thing):
    return {"colour": thing.colour, "at": thing.at, "state": thing.state}


@pytest.mark.slow
def test_the_route_of_least_wait_is_the_one_that_the_reader_finds():
    scenarios = sample(5, "train", count=4, clutter=21)
    for scenario in scenarios:
        due = sorted(scenario.checklist.items, key=lambda item: item.turn)
        route = [scenario.things[item.thing] for item in due if item.verb == "open"]
        assert route == Reader(scenario).best_route(counts_waits=True)


def test_local_search_and_a_full_beam_reach_the_least_wait_along_a_line():
    places = np.array([-2, 3, 4, 5])  # The shortest route goes west first, but then three boxes wait.
    costs = Costs(abs(places), abs(places[:, np.newaxis] - places), weights=np.array([4, 3, 2, 1]))
    west_first = greedy_route(costs, first=0)
    routes = np.array([west_first, local_search(costs, west_first)])
    assert costs.of(routes).tolist() == [2 + 7 + 8 + 9, 3 + 4 + 5 + 12]
    assert beam_search(costs, shortest_in=np.ones(4, int), width=24).tolist() == [1, 2, 3, 0]


def test_greed_fails_where_the_door_with_more_keys_behind_it_is_a_dead_end():
    doors = [
        Doorway(0, 1, 2, "east"),
        Doorway(1, 1, 3, "west"),
        Doorway(2, 3, 4, "west"),
        Doorway(3, 4, 5, "west"),
    ]
    locks = dict(zip(doors, ["red", "red", "blue", "blue"], strict=True))
    honest = LockPuzzle(locks, [("red", 1), ("blue", 3), ("blue", 3), ("red", 5)])
    tempting = LockPuzzle(locks, [("red", 1), ("blue", 2), ("blue", 2), ("red", 3)])
    assert (greedy_success(honest, doors, 1), greedy_success(tempting, doors, 1)) == (1, 0)


def test_furniture_has_no_room_for_a_thing_that_would_block_the_way():
    grid = np.zeros((9, 9), np.uint8)
    grid[1:3, 1:8] = EMPTY  # A street two cells wide.
    layout = Layout("0", "streets", grid)
    bench = Piece(0, "bench", "", (4, 1), 1)
    draft = SimpleNamespace(things=[Thing("bench", at=bench.at), Thing("ball", at=(2, 2))])
    scene = Scene(layout, draft, [bench], False, 1, [], None, None, "red")
    assert scene.capacities == {bench: 1}  # Only to its east: to its west or south, a thing shuts the street.


def test_paired_splits_change_one_thing():
    splits = ["validation", "instruction", "task", "environment"]
    for usual, reworded, retasked, moved in zip(*(sample(3, split, 5) for split in splits), strict=True):
        assert reworded.tags["phrasing"] in held_out().composed_phrasings
        assert (reworded.things, reworded.checklist.items) == (usual.things, usual.checklist.items)
        assert retasked.layout_id == usual.layout_id != moved.layout_id
        assert retasked.tags["composition"] != usual.tags["composition"] == moved.tags["composition"]


def test_every_phrasing_fills_the_same_gaps():
    plain = patterns_of("steps")
    for phrasing in [*trained_phrasings(), *held_out().composed_phrasings]:
        for name, pattern in patterns_of(phrasing).items():
            assert set(re.findall("{.*?}", pattern)) == set(re.findall("{.*?}", plain[name]))


def test_other_views_get_long_missions_and_refuse_a_checklist():
    for view in ("tensor", "facts"):
        for scenario in sample(4, "train", count=3, view=view):
            assert sum(map(len, scenario.stages)) > 2 and won(scenario, scenario.witness)
    with refused("play it in the text view"):
        gym.make(NAVIGATION, view="facts", scenarios=sample(3, "validation")[:1]).reset()


def test_a_hold_out_keeps_a_step_out_of_training(tmp_path):
    (tmp_path / "held.toml").write_text('version = 1\n[[hold_out]]\ncombination = "put_next/put * ball"')
    for scenario in sample(3, "train", 6, hold_out=tmp_path / "held.toml"):
        moved = [
            item.thing for item in scenario.checklist.items if item.verb == "put" and item.thing is not None
        ]
        assert all(scenario.things[index].kind == "box" for index in moved)


def test_a_mutant_of_a_composed_task_is_new_and_winnable():
    parent = sample(3, "validation")[0]
    mutant = GridGenerator("validation", {"difficulty": 3, "layouts": 50}).mutate(parent, Random(0))
    assert mutant.id != parent.id and won(mutant, mutant.witness)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"tasks": "open"}, "for difficulty 1 and 2"),
        ({"domains": "maze"}, "a maze has no room"),
        ({"size": 6, "layouts": None}, "room"),
    ],
)
def test_parameters_that_leave_no_composed_task_are_refused(parameters, message):
    with refused(message):
        afield.generate("navigation", difficulty=5, **parameters)
