import json

import pytest
from models import called, design, fake, said

import afield
from support import FLAT_PLAN, flat, refused


def play(folder, server, *settings, reflection="false", **options):
    lines = 'reasoner = "react"', f"reflection = {reflection}", "[model]", "tools = true", *settings
    return afield.run(design(folder, *lines), [flat()], model="m", base_url=server.url, **options).traces[0]


def assert_each_call_is_answered(messages):
    """As OpenAI requires: a tool's message follows each call, and only a call."""
    for before, message in zip(messages, [*messages[1:], {"role": "end"}], strict=True):
        waiting = [call["id"] for call in before.get("tool_calls", [])]
        assert waiting == ([message["tool_call_id"]] if message["role"] == "tool" else [])


def test_a_model_wins_by_calling_the_tool(tmp_path):
    with fake(*(called(command, thought="Next.") for command in FLAT_PLAN)) as server:
        trace = play(tmp_path, server)
    assert trace.success and [step.notes["thought"] for step in trace.steps] == ["Next."] * len(FLAT_PLAN)
    last = server.requests[-1]
    assert [tool["function"]["name"] for tool in last["tools"]] == ["act"]
    roles = [message["role"] for message in last["messages"]]
    assert roles == ["system", "user", *["assistant", "tool"] * (len(FLAT_PLAN) - 1)]
    assert last["messages"][3]["content"] == trace.steps[0].observation
    assert "Action:" not in last["messages"][0]["content"]
    assert_each_call_is_answered(last["messages"])


def test_a_shortened_history_never_begins_with_a_tools_result(tmp_path):
    with fake(*map(called, FLAT_PLAN)) as server:
        trace = play(tmp_path, server, "context = 800")
    assert trace.success and trace.steps[-1].notes["left_out"]
    for request in server.requests:
        assert_each_call_is_answered(request["messages"])


def raw_call(arguments, **fields):
    return said(
        None, "tool_calls", tool_calls=[{"function": {"name": "act", "arguments": arguments}, **fields}]
    )


@pytest.mark.parametrize(
    "reply",
    [
        called("look", "inventory"),
        raw_call({"command": "look"}, id="1"),
        raw_call('{"command": " look "}'),
        "Action: look",
    ],
)
def test_one_command_is_taken_however_a_server_sends_it(tmp_path, reply):
    with fake(reply) as server:
        trace = play(tmp_path, server, max_steps=2)
    assert [step.action for step in trace.steps] == ["look", "look"] and len(server.requests) == 2
    assert_each_call_is_answered(server.requests[1]["messages"])


@pytest.mark.parametrize(
    "reply", [called("look", name="other"), called(3), raw_call('{"command": "lo'), raw_call("[]"), "Hm."]
)
def test_a_call_without_a_command_is_asked_for_again_in_valid_json(tmp_path, reply):
    with fake(reply, called("inventory")) as server:
        trace = play(tmp_path, server, max_steps=1)
    messages = server.requests[1]["messages"]
    assert trace.steps[0].action == "inventory"
    assert_each_call_is_answered(messages)
    assert all(
        type(json.loads(call["function"]["arguments"])) is dict for call in messages[2].get("tool_calls", [])
    )


def test_a_signature_of_the_models_thinking_is_sent_back(tmp_path):
    signature = {"google": {"thought_signature": "abc"}}
    with fake(called("look", extra_content=signature)) as server:
        play(tmp_path, server, max_steps=2)
    assert server.requests[1]["messages"][2]["tool_calls"][0]["extra_content"] == signature


def test_a_lesson_is_asked_for_without_tools(tmp_path):
    with fake(called("look"), "Open the fridge.") as server:
        trace = play(tmp_path, server, reflection="true", max_steps=1)
    last = server.requests[-1]
    assert trace.notes["lesson"] == "Open the fridge." and "tools" not in last
    assert last["messages"][2] == {"role": "assistant", "content": 'act({"command": "look"})'}


def test_calls_come_back_from_the_cache_and_never_hold_the_key(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret-key")
    with fake(called("ask sk-secret-key")) as server:
        first, second = (play(tmp_path, server, 'cache = "replies"', max_steps=2) for _ in range(2))
    assert first == second and len(server.requests) == 2 and first.steps[0].action == "ask [key]"
    assert not any("secret" in file.read_text() for file in (tmp_path / "replies").iterdir())


def test_the_users_system_prompt_opens_the_system_message_as_written(tmp_path):
    with fake(called("look")) as server:
        play(tmp_path, server, 'system = "You are {Ada}, a Robot."', max_steps=1)
    system = server.requests[0]["messages"][0]["content"]
    assert system.startswith("You are {Ada}, a Robot.\n\n") and "You carry out a task" not in system
    assert "`act`" in system and system.endswith(flat().instruction)


def test_llm_pddl_calls_no_tools(tmp_path):
    with fake("") as server, refused("settings of react"):
        agent = design(tmp_path, 'reasoner = "llm-pddl"', "model.tools = true")
        afield.run(agent, [flat()], model="m", base_url=server.url)
