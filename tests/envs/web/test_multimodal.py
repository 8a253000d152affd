"""The multimodal view: the text, and a screenshot that has the same ids and can be clicked."""

import re

import gymnasium as gym
import numpy as np
import pytest
from screenshots import by_coordinates, mark_in

import afield
from afield.evaluation.running.replay import first_difference
from support import SHOP, refused, site

CONTROL = re.compile(r"\[(\d+)\] (?:link|button|menuitem|tab|checkbox|radio|textbox|searchbox|combobox) ")


def started(scenario, view="multimodal"):
    env = gym.make("afield/Web-v0", view=view, scenarios=[scenario], max_steps=500).unwrapped
    return env, env.reset()[0]


def click_on(env, observation, element_id, action="mouse_click"):
    x, y = mark_in(observation["screenshot"], element_id)
    return env.step(f"{action}({x}, {y})")[0]


def long_list():
    tables = {"tea": {"name": [f"Tea {n}" for n in range(60)], "price": [*range(60)], "ordered": [0] * 60}}
    lines = [
        'page "Teas" = "home"',
        "  each tea",
        '    listitem ""',
        '      button "{row.name}" do row.ordered += 1',
    ]
    return site(
        site=lines, tables=tables, goal=[{"table": "tea", "record": 59, "field": "ordered", "value": 1}]
    )


def check_marks_and_clicks(scenario):
    env, observation = started(scenario)
    text_env, text = started(scenario, "text")
    for command in scenario.witness:
        assert observation["text"] == text
        saved = env.snapshot()
        for element_id in CONTROL.findall(text):
            in_view = mark_in(observation["screenshot"], element_id)
            assert in_view or mark_in(env.step(f"hover('{element_id}')")[0]["screenshot"], element_id)
        env.restore(saved)
        observation, text = env.step(command)[0], text_env.step(command)[0]

    env, observation = started(scenario)
    player = by_coordinates(scenario)
    next(player)
    terminated = False
    while not terminated:
        observation, reward, terminated, _, info = env.step(player.send(observation["screenshot"]))
        assert info["refusal"] == ""
    assert reward == 1


@pytest.mark.slow
def test_every_control_is_marked_with_its_id_and_the_mouse_and_keyboard_win():
    check_marks_and_clicks(afield.generate("web", tasks="checkout")[0])


@pytest.mark.slow
@pytest.mark.parametrize("split", ["train", "domain"])
def test_the_mouse_and_keyboard_win_on_many_sites(split):
    for scenario in afield.generate("web", split, 3, seed=1, surprises=True):
        check_marks_and_clicks(scenario)


def test_a_long_page_scrolls_and_a_point_means_what_is_drawn_there():
    env, observation = started(long_list())
    last = CONTROL.findall(observation["text"])[-1]
    assert mark_in(observation["screenshot"], last) is None
    scrolled = env.step("scroll(0, 1000000)")[0]
    assert scrolled["text"] in observation["text"]
    click_on(env, scrolled, last)
    assert np.array_equal(
        env.step("scroll_at(5, 5, 0, -1000000)")[0]["screenshot"], observation["screenshot"]
    )
    assert env.step("send_msg_to_user('done')")[1] == 1


def test_a_combobox_opens_at_a_click_and_closes_at_a_click_elsewhere():
    env, _ = started(site())
    closed = env.step("click('6')")[0]
    assert mark_in(closed["screenshot"], 12) is None
    opened = click_on(env, closed, 10)
    assert mark_in(opened["screenshot"], 12)
    closed = click_on(env, opened, 13)  # This is the button "Order", which must not be pressed.
    assert mark_in(closed["screenshot"], 12) is None and "Choose a size" not in closed["text"]
    assert "value='Large'" in click_on(env, click_on(env, closed, 10), 12)["text"]


def test_a_button_that_goes_down_and_up_on_one_control_clicks_it():
    env, start = started(site(**SHOP))
    click_on(env, start, 2, "mouse_down")
    assert "'Welcome'" in click_on(env, start, 4, "mouse_up")["text"]
    click_on(env, start, 4, "mouse_down")
    assert "'All teas'" in click_on(env, start, 4, "mouse_up")["text"]


def test_a_double_click_selects_a_boxs_text():
    env, _ = started(site(**SHOP))
    click_on(env, env.step("fill('7', 'black')")[0], 7, "mouse_dblclick")
    assert "value='mint'" in env.step("keyboard_type('mint')")[0]["text"]


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("mouse_click(500, 700.5)", "no control at (500, 700.5)"),
        ("mouse_click(x=20, y=10)", "no control at (20, 10)"),
        ("mouse_click(1024, 5)", "1024 by 768"),
        ("mouse_move(-1, 5)", "off the screen"),
        (f"mouse_click({'9' * 400}, 5)", "number of pixels"),
        ("mouse_drag_and_drop(1, 2, 3, 4)", "can be dragged"),
        ("mouse_upload_file(1, 2, 'a.pdf')", "takes a file"),
    ],
)
def test_a_point_with_nothing_to_act_on_is_refused(command, why):
    env, start = started(site())
    observation, *_, info = env.step(command)
    assert why in info["refusal"] and np.array_equal(observation["screenshot"], start["screenshot"])


def test_what_the_user_says_is_in_the_picture_and_nothing_hidden_is():
    env, start = started(site(clarification='The "Green tea".'))
    assert not np.array_equal(env.step("ask('Which?')")[0]["screenshot"], start["screenshot"])
    other_goal = site(goal=[{"table": "tea", "record": 0, "field": "ordered", "value": 1}])
    assert np.array_equal(started(other_goal)[1]["screenshot"], start["screenshot"])


def test_any_text_can_be_drawn_and_a_long_sentence_is_wrapped():
    odd = "Tea 😀 \u202e \0 " + "w" * 300
    scenario = site(f'text "{"A long sentence. " * 40}"', 'button "After"', instruction=odd)
    env, observation = started(scenario)
    assert env.step(f"fill('3', {odd[:100]!r})")[4]["refusal"] == ""
    _, wrapped_y = mark_in(observation["screenshot"], 9)
    _, short_y = mark_in(
        started(site('text "Short."', 'button "After"', instruction=odd))[1]["screenshot"], 9
    )
    assert wrapped_y - short_y > 4 * 20


class Clicker:
    view = "multimodal"

    def reset(self, observation, info, seed):
        self.start = observation

    def act(self, observation, info):
        for element_id in (20, 34, 4):
            if point := mark_in(observation["screenshot"], element_id):
                return f"mouse_click{point}"
        return "noop()"


def test_a_trace_keeps_the_text_and_replays_and_can_be_handed_over():
    (trace,) = afield.run(Clicker, [site(**SHOP)], max_steps=3).traces
    assert "RootWebArea 'Green tea'" in trace.steps[1].observation and trace.progress == 0.5
    assert first_difference(trace) is None
    assert [turn.action for turn in trace.hand_over(Clicker, 1).steps] == [
        turn.action for turn in trace.steps
    ]


def test_other_worlds_have_no_multimodal_view():
    with refused("no multimodal view"):
        gym.make("afield/Household-v0", view="multimodal")
