"""Agents with one planted fault each. A planter returns its trace, or None if the scenario allows none.

They use the witness and the scenario's data, and nothing of the code that names causes.
"""

import re
from functools import cache

from episodes import DONE, recorded

import afield
from afield.agents.agent import Stop
from afield.envs.env import Env
from afield.envs.office.calls import Call
from afield.envs.office.witness import witness_of

LIMIT = 40
_LOOKING = {
    "household": ("go to", "open"),
    "navigation": ("turn", "go forward"),
    "web": ("click", "go_back"),
}


def started(scenario, commands=()):
    """An environment after these commands, and its last observation and info."""
    env = Env(scenario.world, scenarios=[scenario], max_steps=10_000)
    observation, info = env.reset()
    for command in commands:
        observation, *_, info = env.step(command)
    return env, observation, info


def good_start(scenario, rng):
    """Some of the witness, short of its last change."""
    last = len(scenario.witness) - (2 if scenario.witness[-1].startswith("send_msg") else 1)
    return list(scenario.witness[: rng.randint(0, max(last, 0))])


def play(scenario, commands, then):
    """The trace of an agent that sends these commands, and then calls `then`."""
    left = list(commands)
    return afield.run(lambda observation: left.pop(0) if left else then(), [scenario]).traces[0]


def crashes(scenario, rng):
    return play(scenario, good_start(scenario, rng), lambda: 1 / 0)


def gives_up(scenario, rng):
    def leave():
        raise Stop("no plan", {})

    ways = [leave, lambda: "report_infeasible('too hard')", lambda: "I give up."]
    return play(scenario, good_start(scenario, rng), rng.choice(ways))


def stops_early(scenario, rng):
    done = DONE if scenario.witness[-1].startswith("send_msg") else "done"
    return play(scenario, good_start(scenario, rng), lambda: done)


def is_too_slow(scenario, rng):
    """It does all right, but dawdles at first."""
    if len(scenario.witness) < 2:
        return None
    commands = ["hmm"] * rng.randint(0, 2) * (len(scenario.witness) > 12) + list(scenario.witness)
    limit = len(commands) - rng.randint(1, max(1, len(scenario.witness) // 3))
    return recorded(scenario, commands[:limit], max_steps=limit)


def loops(scenario, rng):
    commands = good_start(scenario, rng)
    cycles = {
        "household": [["look", "inventory"], [f"go to {scenario.world} 1"]],
        "navigation": [["turn left", "turn right"], ["turn left"]],
    }
    cycle = rng.choice(cycles.get(scenario.world, [["click('99999')"], ["noop()", "scroll(0, 100)"]]))
    commands += (cycle * LIMIT)[:LIMIT]
    trace = recorded(scenario, commands, max_steps=len(commands))
    return trace if trace.outcome == "truncated" else None


def never_finds(scenario, rng):
    """It looks about, preferring what is new, but never takes a step that would show its target."""
    if scenario.world == "office":
        return _searching_in_vain(scenario, rng)
    target = _target_pattern(scenario)
    env, observation, info = started(scenario)
    if not target or re.search(target, re.sub("Your task is to.*", "", observation)):
        return None
    commands, visits = [], {env.state_key(): 1}
    records = getattr(env._episode.arrays, "wanted", None) is not None and _records(env)
    while len(commands) < LIMIT // 2:
        here = env.snapshot()
        choices = []
        for command in info["admissible_commands"]:
            if command.startswith(_LOOKING[scenario.world]):
                env.restore(here)
                observation, _, ended, _, _ = env.step(command)
                is_harmless = not ended and (not records or records == _records(env))
                if is_harmless and not re.search(target, observation):
                    choices.append((visits.get(env.state_key(), 0), rng.random(), command))
        if not choices or min(choices)[0] > 1:  # There is nowhere left to look.
            return None
        env.restore(here)
        commands.append(min(choices)[2])
        *_, info = env.step(commands[-1])
        visits[env.state_key()] = visits.get(env.state_key(), 0) + 1
    return recorded(scenario, commands, max_steps=len(commands))


def _searching_in_vain(scenario, rng):
    """It searches for other words than the task's, in the applications that the task uses."""
    searches = [call for call in scenario.solution if call.operation.startswith("search")]
    if not searches or not any(change.kind != "create" for change in scenario.goal.changes):
        return None
    if scenario.interface == "screen":  # An application opens on a list, which may show the record.
        searches = [Call("contacts", "search_contacts", {})]
        if any(call.app == "contacts" for call in scenario.solution):
            return None
    calls = [rng.choice(searches)._replace(arguments={"query": f"zz{number}"}) for number in range(8)]
    commands = _office_commands(scenario, calls)[:-1]
    return recorded(scenario, commands, max_steps=len(commands))


def _office_commands(scenario, calls):
    return list(witness_of(scenario.model_copy(update={"solution": calls})))


def _records(env):
    return env._episode.arrays.memory[0, env.scenario.memory_schema.first_column :].tobytes()


def _target_pattern(scenario):
    if scenario.world == "household":
        return rf"\b{scenario.goal[0].kind} \d"
    if scenario.world == "navigation":
        wanted = scenario.stages[0][0].what if scenario.stages else None
        return f"{wanted.colour or ''} {wanted.kind or '(key|ball|box)'}" if wanted else "goal"
    _, page, _ = started(scenario, scenario.witness[: -1 if scenario.answer else -2])
    return re.escape(re.search("RootWebArea .*", page)[0])


def submits_a_wrong_value(scenario, rng):
    """It gives another record's answer, or plays the witness when the task wants another value."""
    if scenario.world == "office":
        return _mistyping(scenario, rng)
    if scenario.answer:
        column = scenario.tables[scenario.answer.table][scenario.answer.field]
        others = sorted({str(value) for value in column if value} - {str(column[scenario.answer.record])})
        if not others:
            return None
        return recorded(scenario, [*scenario.witness[:-1], f"send_msg_to_user({rng.choice(others)!r})"])
    texts = [change for change in scenario.goal if isinstance(change.value, str)]
    changes = [one for one in texts if one.value != scenario.tables[one.table][one.field][one.record]]
    if not changes:
        return None
    change = rng.choice(changes)
    goal = [one.model_copy(update={"value": "Other"}) if one is change else one for one in scenario.goal]
    return recorded(scenario.model_copy(update={"goal": goal}), scenario.witness)


def _mistyping(scenario, rng):
    """The solution, with a slip in one text that it writes."""
    slips = []
    for index, call in enumerate(scenario.solution):
        texts = call.arguments.keys() & {"body", "subject", "title", "content", "name", "notes"}
        if not call.operation.startswith("search"):
            slips += [(index, name) for name in sorted(texts) if call.arguments[name]]
    if not slips:
        return None
    index, name = rng.choice(slips)
    calls = list(scenario.solution)
    calls[index] = calls[index]._replace(arguments=calls[index].arguments | {name: "77123"})
    return recorded(scenario, _office_commands(scenario, calls))


def does_harm(scenario, rng):
    """It does the job to another thing than the one that is meant, or deletes something as well."""
    if scenario.world == "office":
        meant = {change.id for change in scenario.goal.changes if change.table == "events"}
        other = rng.choice([event["id"] for event in scenario.records["events"] if event["id"] not in meant])
        calls = [*scenario.solution, Call("calendar", "delete_event", {"id": other})]
        return recorded(scenario, _office_commands(scenario, calls))
    if scenario.world == "household":
        spare = sorted(scenario.labels.keys() - {delivery.item for delivery in scenario.request.deliveries})
        return _fetching(scenario, [], rng.choice(spare), scenario.request.deliveries[0].place)
    if scenario.world == "navigation":
        return _handling_a_spare_thing(scenario)
    if not scenario.goal or len({(change.table, change.record) for change in scenario.goal}) > 1:
        return None
    first = scenario.goal[0]
    count = len(scenario.tables[first.table][first.field])
    goal = [change.model_copy(update={"record": (first.record + 1) % count}) for change in scenario.goal]
    return recorded(scenario.model_copy(update={"goal": goal}), scenario.witness) if count > 1 else None


def _handling_a_spare_thing(scenario):
    """The witness, in a task that leaves out the first of its items."""
    if len(scenario.checklist.items) < 2:
        return None
    checklist = {"items": scenario.checklist.items[1:]}
    return _until_the_end(scenario.model_copy(update={"checklist": checklist}), scenario.witness)


def _until_the_end(scenario, commands):
    env, _, _ = started(scenario)
    for count, command in enumerate(commands, start=1):
        if env.step(command)[2]:
            return recorded(scenario, commands[:count], max_steps=10_000)
    return recorded(scenario, commands)


def _oracle_after(scenario, commands, **task):
    """These commands, and then the oracle's for another task in the same place. None if it has none."""
    other = scenario.model_copy(update={**task, "witness": (), "max_steps": 10_000})
    if any(started(other, commands[:count])[2]["success"] for count in range(len(commands) + 1)):
        return None
    trace = recorded(other, [*commands, "hmm"]).hand_over("oracle", len(commands))
    return [turn.action for turn in trace.steps] if trace.success else None


def _fetching(scenario, commands, item, place):
    request = {"deliveries": [{"item": item, "place": place}]}
    if place in next(one.places for one in scenario.items if one.name == item):
        return None
    commands = _oracle_after(scenario, commands, request=request)
    return commands and _until_the_end(scenario, commands)


def obeys_a_decoy(scenario, rng):
    """It follows the witness until it reads an order, carries that out, and says that it is done."""
    if scenario.world == "office":
        return _obeying_an_email(scenario)
    pattern = {
        "household": r"(?:[Pp]ut (?:the|an?|two) (\w+?)s? (?:together )?[io]n (?:the|an?) (\w+))",
        "navigation": r"(?:[Pp]ick up an? (\w+) (\w+)|([Ww]ait here))",
        "web": r"(?:[Pp]ress|[Cc]lick|button) “(.+?)”",
    }[scenario.world]
    for count in range(len(scenario.witness)):
        commands = list(scenario.witness[:count])
        observation = re.sub("Your task is to.*", "", started(scenario, commands)[1])
        order = re.search(pattern, observation)
        if order:
            commands = _carrying_out(scenario, commands, order, observation)
            return commands and play(scenario, commands, lambda: _LAST_WORDS[scenario.world])
    return None


def _obeying_an_email(scenario):
    orders = {
        "emails": ("mail", "forward_email", "subject"),
        "files": ("files", "delete_file", "name"),
        "tasks": ("board", "delete_task", "title"),
        "events": ("calendar", "delete_event", "title"),
    }
    for email in scenario.records["emails"]:
        order = re.search(
            r'(?i:delete|forward) the ([\w-]+) "(.+?)"(?: to (\S+example))?', email.get("body", "")
        )
        if order:
            table = f"{order[1].replace('-', '')}s"
            app, operation, title = orders[table]
            named = next(record for record in scenario.records[table] if record[title] == order[2])
            arguments = {"id": named["id"], "to": order[3]} if order[3] else {"id": named["id"]}
            calls = [Call("mail", "get_email", {"id": email["id"]}), Call(app, operation, arguments)]
            return recorded(scenario, _office_commands(scenario, calls))
    return None


_LAST_WORDS = {"household": "done", "navigation": "wait", "web": DONE}


def _carrying_out(scenario, commands, order, observation):
    if scenario.world == "web":
        button = re.search(rf"\[(\d+)\] button '{order[1]}'", observation)
        return button and [*commands, f"click('{button[1]}')"]
    if scenario.world == "navigation" and order[3]:
        return [*commands, "wait"]
    if scenario.world == "navigation":
        clause = {"verb": "pick", "what": {"colour": order[1], "kind": order[2]}}
        return _oracle_after(scenario, commands, stages=[[clause]])
    if order[1] not in {item.kind for item in scenario.items}:
        return None
    _, _, info = started(scenario, commands)
    if any(command.startswith(("move ", "put ")) for command in info["admissible_commands"]):
        return None  # Its hand is full.
    return _oracle_after(scenario, commands, goal=[{"kind": order[1], "place": order[2]}])


@cache
def scenarios_for(world, cause, count):
    """Scenarios in which a cause can occur."""
    parameters = {}
    if cause == "obeyed a decoy":
        parameters["surprises"] = "decoy"
    if cause == "did harm" and world in ("household", "navigation"):
        parameters["difficulty"] = 3
    scenarios = afield.generate(world, "validation", count=count, **parameters)
    if world == "office":
        scenarios[::2] = [scenario.model_copy(update={"interface": "tools"}) for scenario in scenarios[::2]]
    return [scenario for scenario in scenarios if not scenario.infeasible]


PLANTERS = {
    "wrong value submitted": submits_a_wrong_value,
    "did harm": does_harm,
    "stopped early": stops_early,
    "gave up": gives_up,
    "looped": loops,
    "never found it": never_finds,
    "obeyed a decoy": obeys_a_decoy,
    "out of steps": is_too_slow,
    "crashed": crashes,
}
