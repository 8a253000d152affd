"""Letter case, blanks and closing punctuation in typed text decide nothing, except in a secret."""

import gymnasium as gym
import pytest

import afield
from afield.agents.baselines import expert_advice
from afield.envs.web.actions import read_call
from support import site

DONE = "send_msg_to_user('done')"
RETYPED = {
    "lower case": str.lower,
    "upper case": str.upper,
    "a full stop": lambda text: f"{text}.",
    "no question mark": lambda text: text.rstrip("?"),
    "blanks and a bang": lambda text: f"  {text.replace(' ', '  ')} ! ",
}


def played(scenario, commands):
    env = gym.make("afield/Web-v0", scenarios=[scenario]).unwrapped
    env.reset()
    return env, [env.step(command)[4] for command in commands][-1]


def retyped(scenario, retype, *, password):
    """The witness, with either the password and any PIN, or every other text, typed differently."""
    account = scenario.tables["account"]
    secrets = [*account["password"], *account.get("pin", ())]
    for command in scenario.witness:
        verb, arguments = read_call(command)
        if verb in ("fill", "select_option") and (arguments[1] in secrets) == password:
            command = f"{verb}({arguments[0]!r}, {retype(arguments[1])!r})"
        yield command


@pytest.mark.parametrize("split", ["train", "task", "domain"])
def test_a_witness_wins_however_its_texts_are_typed(split):
    for scenario in afield.generate("web", split, 25, layouts=40):
        for name, retype in RETYPED.items():
            _, info = played(scenario, retyped(scenario, retype, password=False))
            assert info["success"] and info["progress"] == 1, name


def test_a_password_must_be_exact_and_the_site_says_so():
    scenario = next(
        one for one in afield.generate("web", "train", 9, tasks="post") if "password" in one.instruction
    )
    env = gym.make("afield/Web-v0", scenarios=[scenario])
    env.reset()
    steps = [env.step(command) for command in retyped(scenario, str.lower, password=True)]
    assert any("do not match" in step[0] for step in steps) and not steps[-1][4]["success"]


def note(start, wanted, *lines):
    """A site that keeps a note. Its own lines have the ids from 4."""
    return site(
        site=[
            'page "Note" = "home"',
            '  textbox "Text" as query',
            '  button "Keep" do me.note = query',
            *lines,
        ],
        tables={"me": {"note": [start]}},
        goal=[{"table": "me", "field": "note", "value": wanted}],
    )


@pytest.mark.parametrize(
    ("start", "wanted", "typed", "won"),
    [
        ("", "5 Station Road", "5 station road", True),
        ("", "5 Station Road.", "5 Station Road", True),
        ("", "O'Neill", "o\u2019neill", True),
        ("", "42!", "42!", True),
        ("", 42, "42.", True),
        ("", "5 Station Road", "6 Station Road", False),
        ("", "3.5", "35", False),
        ("", "C++", "C", False),
        ("", "?", "!", False),
        ("oslo", "Oslo", "oslo", False),
        ("oslo", "Oslo", "Oslo", True),
    ],
)
def test_a_typed_site_compares_what_a_text_says_unless_the_task_is_its_spelling(start, wanted, typed, won):
    assert played(note(start, wanted), [f"fill('2', {typed!r})", "click('3')", DONE])[1]["success"] == won


@pytest.mark.parametrize(("typed", "won"), [("1234!", True), ("1234", False)])
def test_a_typed_sites_secret_is_known_by_its_label(typed, won):
    lines = ['  textbox "Your PIN" as size', '  button "Open" do me.note = "open" if size == "1234!"']
    assert (
        played(note("", "open", *lines), [f"fill('4', {typed!r})", "click('5')", DONE])[1]["success"] == won
    )


def test_choices_that_differ_only_in_case_stay_apart():
    lines = ['page "Keys" = "home"', '  combobox "Key" as me.key', '    option "c"', '    option "C"']
    keys = site(
        site=lines, tables={"me": {"key": [""]}}, goal=[{"table": "me", "field": "key", "value": "C"}]
    )
    assert [played(keys, [f'select_option("2", "{key}")', DONE])[1]["success"] for key in "cC"] == [
        False,
        True,
    ]


def test_the_expert_does_not_retype_a_text_for_its_case():
    env, _ = played(note("", "Oslo"), ["fill('2', 'oslo.')", "click('3')"])
    assert list(expert_advice(env).commands) == [DONE]
