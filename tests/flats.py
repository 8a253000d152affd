"""A small VirtualHome flat in its own file format, tasks in it, and the real data."""

import gzip
import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import gymnasium as gym

import afield
from support import data

VIRTUALHOME = "afield/VirtualHome-v0"
KITCHEN, BEDROOM, ME = 1, 2, 3
# Each thing's id, class, room, properties and states, and what it is on or inside.
THINGS = [
    (10, "floor", KITCHEN, "SURFACES", "", None),
    (11, "table", KITCHEN, "SURFACES MOVABLE", "", ("ON", 10)),
    (12, "freezer", KITCHEN, "CAN_OPEN CONTAINERS HAS_SWITCH HAS_PLUG", "CLOSED PLUGGED_IN", None),
    (13, "microwave", KITCHEN, "CAN_OPEN CONTAINERS HAS_SWITCH HAS_PLUG", "CLOSED ON PLUGGED_IN", None),
    (20, "bed", BEDROOM, "SITTABLE LIEABLE", "", None),
    (21, "chair", BEDROOM, "SITTABLE GRABBABLE MOVABLE", "", None),
    (22, "television", BEDROOM, "HAS_SWITCH HAS_PLUG LOOKABLE", "OFF PLUGGED_OUT", None),
    (23, "woman", BEDROOM, "PERSON", "", None),
    (1000, "milk", KITCHEN, "GRABBABLE DRINKABLE POURABLE", "", ("INSIDE", 12)),
    (1001, "cup", KITCHEN, "GRABBABLE RECIPIENT", "DIRTY", ("ON", 11)),
    (1002, "water", KITCHEN, "DRINKABLE POURABLE", "", ("ON", 11)),
    (1003, "knife", KITCHEN, "GRABBABLE", "", ("ON", 11)),
    (1004, "food_bread", KITCHEN, "GRABBABLE EATABLE CUTTABLE", "", ("INSIDE", 13)),
    (1005, "clothes_hat", BEDROOM, "GRABBABLE CLOTHES", "", ("ON", 21)),
    (1006, "novel", BEDROOM, "GRABBABLE READABLE", "", ("ON", 20)),
]
FETCH_MILK = [
    "[WALK] <freezer> (12)",
    "[OPEN] <freezer> (12)",
    "[GRAB] <milk> (1000)",
    "[WALK] <table> (11)",
    "[PUTBACK] <milk> (1000) <table> (11)",
]


def graph():
    """The agent is in the bedroom."""
    nodes = [
        {"id": KITCHEN, "class_name": "kitchen", "category": "Rooms", "properties": [], "states": []},
        {"id": BEDROOM, "class_name": "bedroom", "category": "Rooms", "properties": [], "states": []},
        {"id": ME, "class_name": "character", "category": "Characters", "properties": [], "states": []},
    ]
    edges = [(ME, "INSIDE", BEDROOM), (20, "FACING", 22)]
    for node, name, room, properties, states, place in THINGS:
        nodes.append(
            {"id": node, "class_name": name, "properties": properties.split(), "states": states.split()}
        )
        edges.append((node, "INSIDE", room))
        if place:
            edges += [(node, *place), (node, "CLOSE", place[1]), (place[1], "CLOSE", node)]
    return {"nodes": nodes, "edges": [condition(*edge) for edge in edges]}


def condition(*parts):
    """A node's state or an edge, as EAI writes it."""
    keys = ("id", "state") if len(parts) == 2 else ("from_id", "relation_type", "to_id")
    return dict(zip(keys, parts, strict=True))


def record(*conditions, actions=(), program=(), **changes):
    goals = {"goal": [condition(*parts) for parts in conditions], "actions": list(actions)}
    fields = {"id": "1_1", "name": "Tidy up", "description": "Do as I say.", "program": list(program)}
    return fields | {"init_graph": graph(), "goals": goals} | changes


def loaded(*records):
    with TemporaryDirectory() as folder:
        path = Path(folder) / "tasks.jsonl"
        path.write_text("".join(json.dumps(one) + "\n" for one in records))
        return afield.load_scenarios(path)


def task(*conditions, **fields):
    return loaded(record(*conditions, **fields))[0]


def milk_task():
    return task((1000, "ON", 11), program=FETCH_MILK)


def small_tasks():
    """Three tasks, each with a witness."""
    watch = ["[WALK] <television> (22)", "[PLUGIN] <television> (22)", "[SWITCHON] <television> (22)"]
    watch += ["[TURNTO] <television> (22)", "[WATCH] <television> (22)"]
    read = ["[WALK] <novel> (1006)", "[GRAB] <novel> (1006)", "[LIE] <bed> (20)", "[READ] <novel> (1006)"]
    return loaded(
        record((1000, "ON", 11), (12, "OPEN"), program=FETCH_MILK, name="Fetch milk"),
        record(
            (22, "ON"), (ME, "FACING", 22), actions=["LOOKAT|WATCH"], program=watch, id="2_1", name="Watch TV"
        ),
        record(
            (ME, "LYING"), (ME, "HOLDS_RH", 1006), actions=["READ"], program=read, id="3_1", name="Read book"
        ),
    )


def playing(scenario, *commands, **arguments):
    """An environment after these commands, none of which may be refused; its observation; and its info."""
    env = gym.make(VIRTUALHOME, scenarios=[scenario], **arguments).unwrapped
    observation, info = env.reset()
    for command in commands:
        observation, *_, info = env.step(command)
        assert info["refusal"] == "", command
    return env, observation, info


@cache
def real_tasks(prefix=""):
    """EAI's tasks by their ids or, with the prefix "extra-", the other graphs."""
    scenarios = afield.load_scenarios(data(f"virtualhome/{prefix}tasks.jsonl.xz"))
    return {scenario.tags["id"]: scenario for scenario in scenarios}


def recordings(prefix=""):
    with gzip.open(data(f"virtualhome/{prefix}transcripts.jsonl.gz")) as file:
        yield from map(json.loads, file)
