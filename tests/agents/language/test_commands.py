"""A model-written corpus of the ways in which models lay out a reply."""

import pytest

from afield.agents.language.commands import command_in, thought_in

ADMISSIBLE = ["look", "inventory", "go to desk 1", "go to desk 12", "click('17')", "click[Buy Now]", "ask"]


@pytest.mark.parametrize(
    "answer",
    [
        "go to desk 1",
        "Go to desk 1.",
        "> go to desk 1",
        "`go to desk 1`",
        "```\ngo to desk 1\n```",
        "```go to desk 1```",
        "Action:go to desk 1",
        "ACTION : GO TO DESK 1",
        "Action\uff1a go to desk 1",
        "Action: go to  desk\xa01",
        "**Action:** `Go to desk 1`.",
        "**Action**: **go to desk 1**",
        "**Action: go to desk 1**",
        "`Action: go to desk 1`",
        "*Action:* _go to desk 1_",
        "- Thought: hm\n- Action: go to desk 1",
        "1. Thought: hm\n2. Action: go to desk 1",
        "### Thought\nHm.\n### Action\ngo to desk 1",
        "**Thought**\nHm.\n\n**Action**\ngo to desk 1",
        "[Thought] Hm.\n[Action] go to desk 1",
        "Action:\n\n- go to desk 1",
        "Action:\n```text\ngo to desk 1\n```\nThat brings me closer.",
        "```\nThought: hm\nAction: go to desk 1\n```",
        "Action: <go to desk 1>",
        "Action: [go to desk 1]",
        "Action: “go to desk 1”",
        "Action: 'go to desk 1'.",
        "Action: Action: go to desk 1",
        "Action: go to desk 1 (it may be there)",
        "Action: go to desk 1 - the apple may be there",
        "Action: go to desk 1  # nearest",
        "Action: go to desk 1. It may be there.",
        "Action: `go to desk 1` to find the apple",
        "Action: go to desk 1\n\nThis action: brings me closer.",
        "Action: go to desk 1\nAction: go to desk 1",
        "Action: go to desk 1\nThought: my next action: look",
        "Action: go to\nAction Input: desk 1",
        "Action: go to desk 1\nAction Input: None",
        "Thought: my next action: find the apple\nAction: go to desk 1",
        "Thought: my next action: ...\nAction: go to desk 1",
        "Thought: I could say Action: look, but no.\nAction: go to desk 1",
        "Thought: the transaction: done\nAction: go to desk 1",
        "Previous action: look\nAction: go to desk 1",
        "Previous Action: look\nNext Action: go to desk 1",
        "Next action: find the apple\nAction: go to desk 1",
        "Action plan: look around\nAction: go to desk 1",
        "Thought: It may be there. Action: go to desk 1",
        "Thought: it may be there Action: go to desk 1",
        "Thought: It may be there.\ngo to desk 1",
        "I will try the desk.\n\ngo to desk 1",
        "Next action: go to desk 1",
        "Command: go to desk 1",
        "Act 4: go to desk 1",
        "Final Answer: go to desk 1",
        "The format is\nAction: <one command>\nso:\nAction: go to desk 1",
        "Observation: You see desk 1.\nThought: hm\nAction: go to desk 1",
        'Thought: hm.\r\naction 3: "go to desk 1"\r\nObservation: ...\nAction: look',
        "<action>go to desk 1</action>",
        "<ACTION>\ngo to desk 1\n</ACTION>",
        "I will go. <action> go to desk 1 </action> Done.",
        "<action>go to desk 1",
        "Action: go to desk 1<|im_end|>",
        "Action: <|begin_of_box|>go to desk 1<|end_of_box|>",
        "Thought: my last try failed.\nAction: go to desk 1\nObservation: a mug\nAction: look",
        "<answer>go to desk 1</answer>",
        "<answer>\nThought: hm\nAction: go to desk 1\n</answer>",
        "Action: <action>go to desk 1</action>",
        "<action>Action: go to desk 1</action>",
        '{"thought": "My action: look", "action": "go to desk 1"}',
        '```json\n{\n  "Action": "go to desk 1"\n}\n```',
        'Action: {"action": "go to desk 1"}',
        "\\boxed{go to desk 1}",
        "So: $\\boxed{\\text{go to desk 1}}$",
    ],
)
def test_a_command_is_found_however_it_is_laid_out(answer):
    assert command_in(answer, ADMISSIBLE) == "go to desk 1"


@pytest.mark.parametrize(
    "command",
    [
        "go to desk 12",
        "go to desk 13",
        "fly",
        "ask which one, the red or the green?",
        "click[Buy Now]",
        "search[red shoes, size 9 or 10]",
        "go_back()",
        "fill('7', 'Lima (Peru).')",
        "fill('7', \"it's *here*\")",
        "fill('7', 'a <b> c')",
        "fill('7', '```x```')",
        "send_msg_to_user('Done. Action: none; look, then ask')",
        "send_msg_to_user('Two lines:\nlook')",
        "send_msg_to_user('it's 27')",
    ],
)
@pytest.mark.parametrize(
    "layout", ["Thought: hm\nAction: {}", "<action>{}</action>", "Action:\n```\n{}\n```"]
)
def test_a_marked_command_is_passed_on_as_written(layout, command):
    assert command_in(layout.format(command), ADMISSIBLE) == command


@pytest.mark.parametrize(
    "answer",
    ["click('17')", "Action: click('17');", "Action: click('17')  # accept", "```python\nclick('17')\n```"],
)
def test_a_call_is_found_in_code(answer):
    assert command_in(answer, ADMISSIBLE) == "click('17')"


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "I am not sure what to do.",
        "Thought: look",
        "Thought: my last action: look",
        "Thought: hm\nAction:",
        "Action:\nThought: hm",
        "Action: <one command>",
        "Do not do this:\nlook\nIt is useless.",
        "look\ninventory",
        "Action: look\ninventory",
        "Action: look\nWait, no.\nAction: inventory",
        "Action: look\nActually, the desk is better.",
        "Action: look\nFinal action: inventory",
        "Action 1: look\nAction 2: inventory",
        "Action: look\n<action>inventory</action>",
        "<action>look</action><action>inventory</action>",
        '[{"action": "look"}, {"action": "inventory"}]',
        "Action: look or inventory",
        "Action: look | inventory",
        "Action: look, then take the apple",
        "Action: look (or inventory)",
        "Action: look. Actually, the desk is better.",
        "Action: `look` or `inventory`",
        "Action: fill('7', 'a'); click('17')",
        "Action: fill('7', 'a') click('17')",
        "Action:\n```\nfill('7', 'a')\nclick('17')\n```",
        "Action:\n1. look\n2. inventory",
    ],
)
def test_an_answer_with_no_reading_or_two_gives_no_command(answer):
    assert command_in(answer, ADMISSIBLE) == ""


def test_an_earlier_action_that_an_answer_recalls_is_not_played_again():
    answer = (
        "Previous steps:\n- Action: inventory\n- Observation: nothing\n\nThought: now look.\nAction: look"
    )
    assert command_in(answer, ADMISSIBLE) == ""


@pytest.mark.parametrize("admissible", [ADMISSIBLE, ["ask", "look"], ["ask('...')", "go_back()"], []])
@pytest.mark.parametrize("layout", ["Action: {}", "Thought: hm.\nAction: `{}`", "<action>{}</action>", "{}"])
@pytest.mark.parametrize(
    "command",
    [
        "report_infeasible('There is no mug, and no cup (or glass).')",
        "report_infeasible('there isn't a mug, or a cup')",
        'report_infeasible("I looked; actually, it is sold out")',
        "ask which mug, the red or the blue?",
        "ask - should I look, or wait instead?",
        "ask('Which order: the first or the last?')",
        "ask('What's the name, then?')",
    ],
)
def test_a_question_or_a_report_passes_unchanged(command, layout, admissible):
    assert command_in(layout.format(command), admissible) == command


def test_a_report_beside_another_command_is_two_commands():
    assert command_in("Action: report_infeasible('no') or click('17')", ADMISSIBLE) == ""


@pytest.mark.parametrize(
    ("answer", "thought"),
    [
        ("Thought: It may be here.\nAction: look", "It may be here."),
        ("**Thought:** One.\nTwo.\n**Action:** look", "One.\nTwo."),
        ("Thought: It may be here. Action: look", "It may be here."),
        ("It may be here.\n<action>look</action>", "It may be here."),
        ("Thought: It may be here.\nlook", "It may be here."),
        ("Action: look\nObservation: A desk.\nThought: Imagined.", ""),
        ("look", ""),
    ],
)
def test_the_thought_is_what_comes_before_the_command(answer, thought):
    assert thought_in(answer) == thought
