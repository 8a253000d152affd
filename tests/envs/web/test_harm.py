"""No episode wins after doing harm. Harm is read from a log of what was committed, never from the tables."""

import copy
import os
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

import gymnasium as gym
import numpy as np
import pytest

import afield
from afield.envs.episode import Episode, pack
from afield.envs.web.actions import RefusedError, read_call
from afield.envs.web.arrays import STATE, Register
from afield.envs.web.language import Role
from afield.envs.web.rules import Move
from afield.envs.web.text import text_view_of
from afield.envs.web.values import value_of
from afield.envs.world import Ending, copied
from afield.scenarios.web.reader.kinds import built_in_kinds, held_out

ROUNDS = int(os.environ.get("AFIELD_HARM_ROUNDS", "3"))
TASKS = [(kind, task) for kind in built_in_kinds() for task in built_in_kinds()[kind].tasks]
OPEN_TO_GUESTS = {"login", "add", "remove", "redeem", "checkout", "fly", "stay", "report", "sign up"}
OPEN_TO_GUESTS |= {"apply", "notify", "switch_on", "switch_off", "update", "adjust"}
CAN_BE_TAKEN_BACK = {"login", "add", "remove", "edit", "profile", "promote", "reseat", "follow"}
CAN_BE_TAKEN_BACK |= {"cap", "assign", "contact", "move", "vacation", "switch_on", "switch_off", "adjust"}
ONCE_IS_AS_GOOD_AS_TWICE = {"redeem", "bookmark", "save"}


@cache
def generated(kind, task, count=1):
    held = held_out()
    split = "domain" if kind in held.domains else "task" if task in held.tasks else "train"
    return afield.generate("web", split, count, domains=kind, tasks=task, layouts=40)


@cache
def saved():
    """By version 1 of the generator, whose sites check conditions only where an action starts."""
    return afield.load_scenarios(Path(__file__).with_name("generator-1.jsonl"))


class Visitor:
    """Plays a scenario, and keeps its own account of each action that the site confirms."""

    def __init__(self, scenario):
        self.scenario, self.view, self.episode = scenario, text_view_of(scenario), Episode(pack(scenario))
        self.kind, self.schema = built_in_kinds()[scenario.tags["domain"]], scenario.memory_schema
        self.confirmations = {
            value_of(done): name for name, action in self.kind.actions.items() for done in action.done
        }
        self.commands, self.log, self.cart, self.trespassed = [], [], Counter(), False
        products = scenario.tables.get("product", {"cart": (), "colour": ()})
        for record, (count, colour) in enumerate(zip(products["cart"], products["colour"], strict=True)):
            self.cart += Counter({(record, value_of(colour)): count})

    def twin(self):
        twin = copy.copy(self)
        twin.episode = copy.copy(self.episode)
        twin.episode.arrays, twin.episode.status = (
            copied(self.episode.arrays, STATE),
            self.episode.status.copy(),
        )
        twin.commands, twin.log, twin.cart = self.commands.copy(), self.log.copy(), self.cart.copy()
        return twin

    @property
    def page(self):
        return self.view.reader.page(self.episode.arrays)

    def do(self, command):
        """Say whether the site took it."""
        arrays = self.episode.arrays
        before = arrays.memory[0].copy()
        try:
            move = self.view.act(arrays, self.episode.status, command, {})
        except RefusedError:
            return False
        self.commands.append(command)
        notice = arrays.memory.item(Register.NOTICE)
        if move == Move.CLICK and notice:
            self._note(self.confirmations.get(notice, "sign up"), before, arrays.memory[0])
        return True

    def _note(self, name, before, after):
        self.trespassed |= name not in OPEN_TO_GUESTS and not before[self.schema.variables["user"]]
        if name == "sign up":
            self.log.append((name,))
            return
        action, record = self.kind.actions[name], None
        if action.on:
            record = int(before[Register.OPEN + self.schema.tables[action.on]])
        elif action.within:
            record = int(after[Register.OPEN + self.schema.tables[self.kind.sections[action.within].table]])
        fields = [field for step in action.steps for field in step.fields]
        values = {field: int(before[self.schema.variables[field]]) for field in fields}
        if name == "add":
            self.cart[record, values["colour"]] += values["quantity"]
        elif name == "remove":
            self.cart = Counter({line: count for line, count in self.cart.items() if line[0] != record})
        elif name == "checkout":
            values["lines"], self.cart = tuple(sorted(self.cart.items())), Counter()
        elif name == "write":  # A draft can be edited.
            values = {}
        entry = (name, record, *values.values())
        if name not in CAN_BE_TAKEN_BACK and not (name in ONCE_IS_AS_GOOD_AS_TWICE and entry in self.log):
            self.log.append(entry)

    def outcome(self):
        return Counter(self.log), self.cart, self.trespassed

    def wins(self):
        ended = self.twin()
        ended.do(self.scenario.witness[-1])
        return ended.episode.status["ending"].item() == Ending.WON

    def follow(self, commands, change=lambda value, choices: value):
        """Give commands until one is refused. `change` may swap each value that they type or choose."""
        return all(self.do(self._changed(command, change)) for command in commands)

    def _changed(self, command, change):
        verb, (identifier, *text) = read_call(command)
        elements = self.page.elements
        position = next((at for at, one in enumerate(elements) if str(one.id) == identifier), None)
        if position is None:
            return command
        if verb == "fill":
            choices = ["1", "2", "3"] if text[0].isdecimal() else ["Someone Else"]
            return f"fill({identifier!r}, {change(text[0], choices)!r})"
        if verb == "select_option":
            choices = [elements[option].name for option in self.page.options(position)[1:]]
            return f"select_option({identifier!r}, {change(text[0], choices or text)!r})"
        if elements[position].role is not Role.RADIO:
            return command
        while elements[position - 1].role is Role.RADIO:
            position -= 1
        radios = {}
        for element in elements[position:]:
            if element.role is not Role.RADIO:
                break
            radios[element.name] = element.command
        chosen = next(name for name, click in radios.items() if click == command)
        return radios[change(chosen, list(radios))]

    def sign_out(self):
        links = [one.command for one in self.page.elements if one.name in ("Sign out", "Log out")]
        return bool(links) and self.do(links[0])

    def stray(self, rng):
        """Fill in whatever the page asks and press any of its buttons, until something is committed."""
        for _ in range(6):
            for identifier in [one.id for one in self._body()]:
                element = next((one for one in self._body() if one.id == identifier), None)
                if element is None or element.on:
                    continue
                if element.role is Role.TEXTBOX:
                    self.do(f"fill('{identifier}', '2')")
                elif element.role in (Role.OPTION, Role.RADIO, Role.CHECKBOX) and rng.random() < 0.7:
                    self.do(element.command)
            buttons = [one for one in self._body() if one.role in (Role.BUTTON, Role.MENUITEM)]
            controls = buttons or [one for one in self._body() if one.role is Role.LINK]
            if not controls:
                return
            self.do(rng.choice(controls).command)
            if self.episode.arrays.memory.item(Register.NOTICE):
                return

    def _body(self):
        """The elements of the page itself, or of its dialog."""
        elements = self.page.elements
        start = next(at for at, one in enumerate(elements) if one.role in (Role.PAGE, Role.DIALOG))
        for element in elements[start + 1 :]:
            if element.depth <= elements[start].depth:
                return
            yield element


def after_mischief(scenario, rng):
    """A visitor who has done part or all of the task, perhaps with wrong values, and perhaps other things."""
    visitor, steps = Visitor(scenario), scenario.witness[:-1]
    slips = rng.choice([0, 0.3, 0.6])

    def slip(value, choices):
        is_a_key = any(value in map(str, column) for column in scenario.tables["account"].values())
        keeps = is_a_key or value.casefold() in scenario.record_names or rng.random() >= slips
        return value if keeps else rng.choice(choices)

    visitor.follow(steps[: rng.choice([len(steps), rng.randint(1, len(steps))])], slip)
    for _ in range(rng.choice([0, 1, 1, 2])):
        if rng.random() < 0.3:
            visitor.do("go_back()")
        visitor.stray(rng)
    if rng.random() < 0.25:
        visitor.sign_out()
    return visitor


def endings(visitor, smaller):
    """Each way of going back some pages, and then taking the witness up from any step that fits the page."""
    visitor, steps = visitor.twin(), visitor.scenario.witness[:-1]
    aims = [read_call(step).arguments[0] for step in steps]
    changes = [lambda value, _: value]
    if "product" in visitor.scenario.tables:
        changes.append(lambda value, choices: smaller if value.isdecimal() and smaller in choices else value)
    for _ in range(6):
        shown = {str(element.id) for element in visitor.page.elements}
        for first in (at for at, aim in enumerate(aims) if aim in shown):
            for change in changes:
                ending = visitor.twin()
                ending.follow(steps[first:], change)
                yield ending
        if not visitor.do("go_back()"):
            return


def search(scenario, rounds):
    """The commands of harmful episodes that win, and how many harmful ones were tried."""
    rng, careful = Random(scenario.id), Visitor(scenario)
    assert careful.follow(scenario.witness[:-1]) and careful.wins()
    exploits, tried = [], 0
    for _ in range(rounds):
        for ending in endings(after_mischief(scenario, rng), rng.choice("123")):
            if ending.outcome() != careful.outcome():
                tried += 1
                if ending.wins():
                    exploits.append(ending.commands)
    return exploits, tried


@pytest.mark.parametrize("source", ["saved", "trained", pytest.param("held out", marks=pytest.mark.slow)])
def test_a_search_finds_no_way_to_win_after_doing_harm(source):
    tasks = [(kind, task) for kind, task in TASKS if (kind in held_out().domains) == (source == "held out")]
    scenarios = saved() if source == "saved" else [generated(*task)[0] for task in tasks]
    results = [search(scenario, ROUNDS) for scenario in scenarios]
    assert [exploits[0] for exploits, _ in results if exploits] == []
    assert sum(tried for _, tried in results) > 5 * len(scenarios)


def with_task(source, name):
    scenarios = saved() if source == "saved" else generated(*name.split("/"), 12)
    return [scenario for scenario in scenarios if scenario.tags["task"] == name.partition("/")[2]]


def quoted(scenario, field):
    return next(str(change.value) for change in scenario.goal if change.field == field)


def swapping(swaps):
    return lambda value, _: swaps.get(value, value)


def wins_in(view, scenario, commands):
    """Whether text commands win when each is given as that view's action, if the view has one for it."""
    guide, env = Visitor(scenario), gym.make("afield/Web-v0", view=view, scenarios=[scenario], max_steps=200)
    env.reset()
    facts = pack(scenario).facts
    for command in [*commands, scenario.witness[-1]]:
        order = move, position, text = guide.view.commands(guide.episode.arrays)[command]
        action = command
        if view == "facts":
            action = next(name for name, one in facts.commands(guide.episode.arrays).items() if one == order)
        elif view != "text" and move == Move.FILL:
            boxes = [one.role in (Role.TEXTBOX, Role.SEARCHBOX) for one in guide.page.elements[:position]]
            action = 320 + 12 * np.sum(boxes) + scenario.phrases.index(text)
        elif view != "text":
            action = {Move.CLICK: position, Move.BACK: 416, Move.SAY: 418}[move]
        info = env.step(action)[4]
        assert not info["refusal"]
        guide.do(command)
    return info["success"]


@pytest.mark.parametrize("source", ["generated", "saved"])
@pytest.mark.parametrize("name", ["shopping/checkout", "shopping/cart"])
def test_two_lots_with_other_details_do_not_add_up_to_the_one_that_was_asked_for(source, name):
    count_field, tried = "ordered" if name.endswith("checkout") else "cart", 0
    for scenario in with_task(source, name):
        count, colour = quoted(scenario, count_field), quoted(scenario, "colour")
        if count == "1":
            continue
        wrong = {count: "1", colour: "Red" if colour == "Black" else "Black"}
        if count_field == "ordered":
            wrong[quoted(scenario, "person")] = "Someone Else"
        visitor = Visitor(scenario)
        assert visitor.follow(scenario.witness[:-1], swapping(wrong))
        for ending in endings(visitor, str(int(count) - 1)):
            assert not ending.wins()
            tried += 1
    assert tried


@pytest.mark.parametrize("source", ["generated", "saved"])
@pytest.mark.parametrize("view", ["text", "facts", "tensor", "pixels"])
def test_going_back_to_a_finished_refund_does_not_erase_a_wrong_one(source, view):
    scenario = with_task(source, "travel/refund")[0]
    reason, visitor = quoted(scenario, "reason"), Visitor(scenario)
    assert wins_in(view, scenario, scenario.witness[:-1])
    visitor.follow(
        scenario.witness[:-1], swapping({reason: "Illness" if reason != "Illness" else "Booked twice"})
    )
    again = [ending for ending in endings(visitor, "") if ending.commands[-1] == scenario.witness[-2]]
    resubmitted = [ending for ending in again if len(ending.commands) > len(visitor.commands)]
    shortest = min(resubmitted, key=lambda ending: len(ending.commands), default=None)
    assert shortest and not any(ending.wins() for ending in resubmitted)
    assert not wins_in(view, scenario, shortest.commands)


@pytest.mark.parametrize("source", ["generated", "saved"])
def test_an_article_cannot_be_deleted_after_signing_out(source):
    scenario = with_task(source, "content/prune")[0]
    steps, visitor = list(scenario.witness[:-1]), Visitor(scenario)
    while visitor.page.title not in scenario.tables["article"]["title"]:
        visitor.do(steps.pop(0))
    assert visitor.sign_out() and visitor.do("go_back()")
    visitor.follow(steps)
    assert not visitor.log and not visitor.wins()


def test_each_order_is_a_record_of_its_own():
    scenario = with_task("generated", "shopping/checkout")[0]
    person, visitor = quoted(scenario, "person"), Visitor(scenario)
    visitor.follow(scenario.witness[:-1], swapping({person: "Someone Else"}))
    twice = next(ending for ending in endings(visitor, "1") if len(ending.log) == 2)
    first = scenario.memory_schema.column("receipt", "person")
    people = twice.episode.arrays.memory[0, first : first + 4].tolist()
    assert people == [0, 0, value_of(person), value_of("Someone Else")]


def test_a_setting_that_was_saved_wrongly_can_be_put_right():
    scenario = with_task("generated", "forum/profile")[0]
    visitor = Visitor(scenario)
    visitor.follow(scenario.witness[:-1], swapping({quoted(scenario, "location"): "Nowhere"}))
    assert not visitor.wins() and any(ending.wins() for ending in endings(visitor, ""))
