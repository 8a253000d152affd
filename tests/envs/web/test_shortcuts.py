"""The quick ways of laying out and wording a page, against the ways that do all the work."""

from random import Random

import numpy as np
import pytest

import afield
from afield.envs.episode import Episode, PackedScenario
from afield.envs.scenario import as_scenario
from afield.envs.web.arrays import STATE, Register
from afield.envs.web.rules import Move, make_move
from afield.envs.web.tensor_kernels import DONE, FIRST_FILL, FIRST_SAY
from afield.envs.web.tensors import WebTensors
from afield.envs.web.tree import accessibility_tree
from afield.envs.world import copied

PAGES = [
    'page "Teas" = "home"',
    ' searchbox "Search" as query',
    " each tea if row has query",
    '  link "{row.name}" do open; go "tea"',
    '  combobox "Cups of {row.name}" as row.cups',
    '   option "One" = 1',
    '   option "Tw\'o" = 2',
    ' button "Nowhere" do page = query',
    'page "{tea.name}  at 100%" = "tea"',
    ' checkbox "Gift" as gift',
    ' button "Order" do tea.ordered += 1; total += 1; notice = "Done"',
    ' button "Ask" do asking = 1',
    ' dialog "Sure?" if asking == 1',
    '  button "No" do asking = 0',
]
HOME = 'link "Home" do go "home"'
FRAMES = {
    "a variable": ([HOME, 'text "{total} in all"'], ['status "{notice}" if notice != ""', 'text "End"']),
    "the open record": ([HOME, 'text "Last seen: {tea.name}"'], []),
    "a field that changes": ([HOME], ['text "{tea.ordered} ordered"']),
    "a field that a control holds": ([HOME, 'text "Two" if tea.cups == 2'], []),
    "two variables compared": ([HOME], ['text "Equal" if gift == total']),
    "the page": ([HOME, 'text "At home" if page == "home"'], []),
    "a list": ([HOME, "each tea if row.ordered > 0", ' text "{row.name}"'], []),
    "the size of a list": ([HOME], ['text "{found} found"']),
    "a dialog": (
        [HOME],
        ["when if gift == 1", ' dialog "Gift"', '  button "Undo" do gift = 0', 'text "End"'],
    ),
    "text boxes": (
        [HOME, 'textbox "Alone" as box0', 'textbox "Shown" as box1', 'textbox "Tested" as box2'],
        ['text "{box1}"', 'text "Typed" if box2 != ""', 'textbox "Once" as box3 if box3 == ""'],
    ),
    "text boxes and a list": (
        [HOME, 'textbox "Order" as box0'],
        ['each tea do reverse row.cups if box0 != ""', ' textbox "Note on {row.name}" as box1'],
    ),
    "too many cells": ([HOME, *(f'checkbox "Box" as box{number}' for number in range(13))], []),
}


def framed(name):
    top, bottom = FRAMES[name]
    variables = ["query", "total", "gift", "asking", *(f"box{number}" for number in range(13))]
    tea = {"name": ["Black tea", 'O\'Neill "green"', "Thé"], "ordered": [0, 0, 0], "cups": [0, 0, 0]}
    return as_scenario(
        {
            "world": "web",
            "instruction": 'order the "Black tea".',
            "site": [*top, *PAGES, *bottom],
            "variables": dict.fromkeys(variables, 0),
            "tables": {"tea": tea},
            "goal": [{"table": "tea", "field": "ordered", "value": 1}],
        }
    )


@pytest.fixture(params=[*FRAMES, "train", "domain"])
def scenarios(request):
    if request.param in FRAMES:
        return [framed(request.param)] * 4
    return afield.generate("web", request.param, 10, layouts=5, surprises=True)


def shown(arrays):
    return arrays.shown[0, : arrays.memory[0, Register.SHOWN_COUNT]].tolist()


def test_a_tensor_step_shows_what_laying_out_the_whole_page_would(scenarios):
    tensors, rng = WebTensors(), Random(0)
    for scenario in scenarios:
        episode = Episode(PackedScenario(scenario))
        for _ in range(80):
            _, (mask,) = tensors.observe(episode.arrays)
            mask[FIRST_SAY:FIRST_FILL] = mask[DONE] = 0
            tensors.step(episode.arrays, episode.status, np.array([rng.choice(np.flatnonzero(mask))]))
            whole = copied(episode.arrays, STATE)
            make_move(whole, episode.status.copy(), Move.LOOK.value, 0, 0)
            assert shown(episode.arrays) == shown(whole)
            assert np.array_equal(episode.arrays.memory, whole.memory)


def test_a_generated_site_can_keep_its_frame():
    for split in ("train", "domain"):
        for scenario in afield.generate("web", split, 20, layouts=5):
            assert PackedScenario(scenario).arrays.header["can_keep_frame"].item()


def test_the_text_and_commands_of_a_step_are_those_of_its_page(scenarios):
    rng = Random(0)
    for scenario in scenarios:
        episode = Episode(PackedScenario(scenario))
        arrays, view = episode.arrays, episode.packed.text
        script = list(scenario.witness[:-1])
        for _ in range(80):
            page, commands = view.reader.page(arrays), view.commands(arrays)
            assert view.reply(arrays, "") == accessibility_tree(page)
            clicks = {command: at for command, (move, at, _) in commands.items() if move == Move.CLICK}
            assert clicks.keys() == {element.command for element in page.elements} - {""}
            assert all(page.elements[at].command == command for command, at in clicks.items())

            choices = [command for command in commands if not command.startswith("send")]
            command = script.pop(0) if script else rng.choice(choices)
            if command.startswith("fill") and not script and rng.random() < 0.5:
                command = f"{command.partition(',')[0]}, {rng.choice(['', 'tea', '7', 'é'])!r})"
            view.step(arrays, episode.status, command, commands)
