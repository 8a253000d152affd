import asyncio
import sys
from types import SimpleNamespace

import pytest
from models import called, design, fake, said

import afield
from support import FLAT_PLAN, examples_under, flat, refused


def follows_the_plan(messages):
    step = sum(message["role"] == "assistant" for message in messages)
    return f"Thought: step {step}.\nAction: {FLAT_PLAN[step]}"


def test_a_chat_function_is_an_agent_in_python_and_by_name(cli, monkeypatch):
    (trace,) = afield.run(follows_the_plan, [flat()]).traces
    assert trace.success and trace.agent.name == "follows_the_plan"
    assert trace.steps[2].notes["thought"] == "step 2."

    monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(chat=follows_the_plan))
    afield.save_scenarios([flat()], "home.jsonl")
    assert cli("run --scenarios home.jsonl --agent mine:chat --out run")[0] == 0
    assert afield.load_run("run").traces[0].steps == trace.steps


def test_an_async_chat_function_plays_many_episodes_at_once():
    together = asyncio.Barrier(20)

    async def chat(messages):
        await asyncio.wait_for(together.wait(), timeout=60)
        return {"role": "assistant", "content": follows_the_plan(messages)}

    assert afield.run(chat, [flat()] * 20).success_rate == 1


def test_a_chat_function_can_be_the_model_of_any_language_agent():
    def chat(prompt):
        return "Look less." if "which assumption" in prompt[-1]["content"] else "Action: look"

    (trace,) = afield.run("reflexion", [flat()], model=chat, max_steps=1).traces
    assert trace.notes["lesson"] == "Look less."


def test_a_function_that_changes_its_messages_does_not_change_the_chat():
    def chat(messages):
        messages.pop(0)["content"] = ""
        return follows_the_plan(messages)

    (trace,) = afield.run(chat, [flat()]).traces
    assert trace.success and flat().instruction in trace.steps[0].notes["prompt"].split("\n\nYou are")[0]


def test_a_function_with_tools_wins_through_the_async_openai_client():
    with fake(*map(called, FLAT_PLAN)) as server:
        import openai

        async def chat(messages, tools):
            async with openai.AsyncOpenAI(base_url=server.url, api_key="none") as client:
                return await client.chat.completions.create(model="m", messages=messages, tools=tools)

        (trace,) = afield.run(chat, [flat()]).traces
    assert trace.success and trace.tokens == 110 * len(FLAT_PLAN)
    assert server.requests[1]["messages"][-1]["role"] == "tool"


def test_a_call_among_a_messages_content_is_played():
    """Anthropic's messages have this form."""

    def chat(messages, tools):
        step = sum(message["role"] == "assistant" for message in messages)
        call = {
            "type": "tool_use",
            "id": f"toolu_{step}",
            "name": "act",
            "input": {"command": FLAT_PLAN[step]},
        }
        return {"content": [{"type": "text", "text": "Next."}, call], "stop_reason": "tool_use"}

    (trace,) = afield.run(chat, [flat()]).traces
    assert trace.success and trace.steps[0].notes["thought"] == "Next."


def test_the_docs_example_runs(monkeypatch):
    (example,) = examples_under("language-models.md", "Any SDK, as a chat function")
    names = {}
    with fake("Action: look") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        exec(example.replace("max_steps=20", "max_steps=1"), names)
    assert [trace.steps[0].action for trace in names["run"].traces] == ["look"] * 3


def through_openai(server):
    import openai

    def chat(messages):
        with openai.OpenAI(base_url=server.url, api_key="none", max_retries=0) as client:
            return client.chat.completions.create(model="m", messages=messages)

    return chat


@pytest.mark.parametrize(
    "answer", [(429, {}, "slow down"), (400, {}, "no such parameter"), said("Action: lo", "length")]
)
def test_a_clients_failure_or_a_reply_that_is_cut_off_is_not_scored(answer):
    with fake(answer) as server, pytest.raises(afield.Outage):
        afield.run(through_openai(server), [flat()])


def test_a_prompt_that_the_client_finds_too_long_is_shortened():
    with fake((400, {}, "maximum context length exceeded"), "Action: look") as server:
        (trace,) = afield.run(through_openai(server), [flat()], max_steps=1).traces
    first, second = (len(str(request["messages"])) for request in server.requests)
    assert trace.steps[0].action == "look" and second < first


def test_any_error_of_the_function_stops_the_run_and_shows_no_key():
    with pytest.raises(afield.Outage, match="raised ZeroDivisionError"):
        afield.run(lambda messages: 1 / 0, [flat()])
    with fake((401, {}, '{"error": "bad key sk-123"}')) as server, pytest.raises(afield.Outage) as raised:
        afield.run(through_openai(server), [flat()])
    assert "401" in str(raised.value) and "sk-123" not in str(raised.value)


@pytest.mark.parametrize("returned", [3, ["look"], {"text": "look"}, {"choices": []}])
def test_what_is_no_reply_stops_the_run_and_is_named(returned):
    with pytest.raises(afield.Outage, match="a chat function returns text"):
        afield.run(lambda messages: returned, [flat()])


def test_settings_that_cannot_reach_a_chat_function_are_refused(tmp_path):
    with refused("takes no other"):
        afield.run(follows_the_plan, [flat()], model="m")
    with refused("takes no language model"):
        afield.run("planner", [flat()], model=follows_the_plan)
    with refused(r"takes \(messages\)"):
        afield.run(lambda messages, temperature: "", [flat()])
    for setting, message in [("tools = true", "named `tools`"), ('cache = "c"', "makes its own requests")]:
        with refused(message):
            afield.run(
                design(tmp_path, 'reasoner = "react"', f"model.{setting}"), [flat()], model=follows_the_plan
            )


@pytest.mark.parametrize("as_model", [False, True])
def test_a_run_resumes_only_with_the_same_chat_function(tmp_path, as_model):
    def play(command, count):
        def chat(messages):
            return f"Action: {command}"

        agent, model = ("react", chat) if as_model else (chat, None)
        return afield.run(agent, [flat(max_steps=1)] * count, model=model, out=tmp_path)

    play("look", 1)
    with refused("its chat function"):
        play("inventory", 2)
    assert len(play("look", 2).traces) == 2
