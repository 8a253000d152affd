"""The quick ways of laying out and wording a page, against the ways that do all the work."""

import itertools
import json
from random import Random

import numpy as np
import pytest

import afield
from afield.envs.episode import Episode, PackedScenario
from afield.envs.scenario import as_scenario
from afield.envs.web import text
from afield.envs.web.arrays import STATE, Register
from afield.envs.web.rules import Move, make_move
from afield.envs.web.tensor_kernels import DONE, FIRST_FILL, FIRST_SAY
from afield.envs.web.tensors import WebTensors
from afield.envs.web.tree import accessibility_tree, tree_of
from afield.envs.web.tree_writer import TreeWriter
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
PLAIN_TEAS = ("Black tea", "O'Neill", 'Thé "vert"')
"""Names that need no escapes, though Python quotes them in different ways."""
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


def framed(name, teas=("Black tea", 'O\'Neill "green"', "Thé"), extra=()):
    top, bottom = FRAMES[name]
    variables = ["query", "total", "gift", "asking", *(f"box{number}" for number in range(13))]
    tea = {"name": teas, "ordered": [0, 0, 0], "cups": [0, 0, 0]}
    return as_scenario(
        {
            "world": "web",
            "instruction": 'order the "Black tea".',
            "site": [*top, *PAGES, *bottom, *extra],
            "variables": dict.fromkeys(variables, 0),
            "tables": {"tea": tea},
            "goal": [{"table": "tea", "field": "ordered", "value": 1}],
        }
    )


@pytest.fixture(autouse=True)
def with_the_text_kernel(monkeypatch):
    monkeypatch.setattr(text, "PAGES_BEFORE_KERNEL", 0)


@pytest.fixture(params=[*FRAMES, "train", "domain"])
def scenarios(request):
    if request.param in FRAMES:
        return [framed(request.param), *[framed(request.param, PLAIN_TEAS)] * 3]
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


def test_an_observation_does_not_depend_on_what_its_arrays_held():
    tensors, arrays = WebTensors(), PackedScenario(framed("a variable")).arrays
    observations, masks = tensors.observe(arrays)
    for array in (*observations.values(), masks):
        array.fill(1)
    tensors.observe_into(arrays, observations, masks)
    count = len(shown(arrays))
    assert observations["page"][0].tolist() == [list(row[:3]) for row in shown(arrays)] + [[0, 0, 0]] * (
        160 - count
    )
    assert np.count_nonzero(observations["phrases"]) == 1
    assert not masks[0, count:FIRST_FILL].any()


def test_a_generated_site_can_keep_its_frame():
    for split in ("train", "domain"):
        for scenario in afield.generate("web", split, 20, layouts=5):
            assert PackedScenario(scenario).arrays.header["can_keep_frame"].item()


def test_the_text_and_commands_of_a_step_are_those_of_its_page(scenarios):
    rng = Random(0)
    for scenario in scenarios:
        episode = Episode(PackedScenario(scenario))
        arrays, view = episode.arrays, episode.packed.text
        writer = TreeWriter(scenario)
        script = list(scenario.witness[:-1])
        for _ in range(80):
            page, commands = view.reader.page(arrays), view.commands(arrays)
            assert view.reply(arrays, "") == accessibility_tree(page)
            clicks = {command: at for command, (move, at, _) in commands.items() if move == Move.CLICK}
            assert clicks.keys() == {element.command for element in page.elements} - {""}
            assert all(page.elements[at].command == command for command, at in clicks.items())
            assert writer.tree(arrays) in (tree_of(page), None)

            choices = [command for command in commands if not command.startswith("send")]
            command = script.pop(0) if script else rng.choice(choices)
            if command.startswith("fill") and not script and rng.random() < 0.5:
                command = f"{command.partition(',')[0]}, {rng.choice(['', 'tea', '7', 'é'])!r})"
            view.step(arrays, episode.status, command, commands)


@pytest.mark.parametrize("split", ["train", "domain"])
def test_the_kernel_leaves_no_page_of_a_generated_task_to_python(split):
    for scenario in afield.generate("web", split, 25, layouts=5):
        episode = Episode(PackedScenario(scenario))
        arrays, view, writer = episode.arrays, episode.packed.text, TreeWriter(scenario)
        for command in scenario.witness:
            assert writer.tree(arrays) == tree_of(view.reader.page(arrays))
            view.act(arrays, episode.status, command, {})


def test_a_short_run_does_not_need_the_kernel(monkeypatch):
    monkeypatch.setattr(text, "PAGES_BEFORE_KERNEL", 3)
    monkeypatch.setattr(text, "_pages_worded", itertools.count())
    scenario = framed("a variable", PLAIN_TEAS)
    used_kernel = []
    for _ in range(5):
        packed = PackedScenario(scenario)
        packed.text.opening(packed.arrays)
        used_kernel.append("_writer" in vars(packed.text))
    assert used_kernel == [False, False, False, True, True]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("O'Neill", 'link "O\'Neill"'),
        ('A "green" one', """link 'A "green" one'"""),
        ('It\'s "green"', r"""link 'It\'s "green"'"""),
        ("Back\\slash", r"link 'Back\\slash'"),
        (" Two\n lines  ", "link 'Two lines'"),
        ("Nul\0", r"link 'Nul\x00'"),
        ("緑茶 100%", "link '緑茶 100%'"),
        (999_999_999, "link '999999999'"),
    ],
)
def test_a_name_is_quoted_as_python_quotes_it_whether_a_record_or_the_site_has_it(name, line):
    in_a_record = framed("a variable", ("Black tea", name, "Mint"))
    in_the_site = framed("a variable", PLAIN_TEAS, [f"link {json.dumps(str(name))} do total = 1"])
    for scenario in (in_a_record, in_the_site):
        packed = PackedScenario(scenario)
        assert line in [each.partition("] ")[2] for each in packed.text.reply(packed.arrays, "").split("\n")]


def test_a_page_that_is_too_long_for_the_kernel_is_shown_whole():
    packed = PackedScenario(framed("a variable", PLAIN_TEAS, [f'text "{"x" * 1000}"'] * 40))
    assert TreeWriter(packed.scenario).tree(packed.arrays) is None
    assert packed.text.reply(packed.arrays, "").count("x" * 1000) == 40
