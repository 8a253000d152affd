"""An office's tools are real tools in each of the packages that call tools."""

import asyncio
import json
import os
import sys

import pytest
from models import design, fake, said
from offices import ODD_LAYOUT, RECORDS, call, small_tasks, task
from tiny_model import tiny_model

import afield
from afield.envs.office.call_syntax import parse_call
from afield.envs.office.software import built_in
from afield.integrations.tool_replies import own_tools
from servers import AFIELD, needs, run
from support import flat, refused

PLAIN, ODD = small_tasks()[:2]
ODD = ODD.model_copy(update={"instruction": "Move it."})


def native_calls(scenario):
    """The witness as the names and arguments that a model would give."""
    calls = map(parse_call, scenario.witness)
    return [(one.name.replace(".", "_"), one.keywords or {"text": one.positional[0]}) for one in calls]


def names_of(scenario):
    return [tool.native_name for tool in own_tools(scenario)]


def completion(name, arguments):
    function = {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
    return said("Next.", "tool_calls", tool_calls=[{"id": "c", "type": "function", "function": function}])


@pytest.mark.parametrize("scenario", [PLAIN, ODD])
def test_react_offers_the_schemas_and_plays_the_calls(scenario, tmp_path):
    first, *rest = native_calls(scenario)
    broken = completion(first[0], '{"id": ')
    with fake(broken, *[completion(*one) for one in [first, *rest]]) as server:
        agent = design(tmp_path, 'reasoner = "react"', "[model]", "tools = true")
        (trace,) = afield.run(agent, [scenario], model="m", base_url=server.url).traces
    assert trace.success and len(trace.steps) == len(scenario.witness)
    offered = [tool["function"] for tool in server.requests[-1]["tools"]]
    assert [tool["name"] for tool in offered] == names_of(scenario)
    assert [tool["parameters"] for tool in offered] == [tool.parameters for tool in own_tools(scenario)]
    assert "search_emails" not in json.dumps(server.requests[-1]["messages"])


def test_react_in_words_keeps_the_tools_and_the_date_in_its_system_message():
    systems = []

    def chat(messages):
        systems.append(messages[0]["content"])
        return f"Thought: Next.\nAction: {PLAIN.witness[len(systems) - 1]} # as asked"

    (trace,) = afield.run(chat, [PLAIN]).traces
    assert [step.action for step in trace.steps] == list(PLAIN.witness) and trace.success
    assert "mail.get_email(id: string" in systems[-1] and "Tuesday 2031-03-04" in systems[-1]
    assert not any(step.notes.get("clipped") for step in trace.steps)


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_mcp_lists_each_scenarios_tools(mode, tmp_path):
    needs("mcp", "mcp")
    from mcp import Client, StdioServerParameters

    afield.save_scenarios([PLAIN, ODD], tmp_path / "tasks.jsonl")
    arguments = [*AFIELD[1:], "mcp", f"--scenarios={tmp_path / 'tasks.jsonl'}", f"--out={tmp_path / 'run'}"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def main():
        async with Client(server, mode=mode) as client:

            async def ask(tool, arguments):
                return (await client.call_tool(tool, arguments)).content[0].text

            async def listed():
                return [tool.name for tool in (await client.list_tools()).tools]

            assert client.server_capabilities.tools.list_changed
            assert await listed() == ["start", "act", *names_of(PLAIN)]
            for scenario in (PLAIN, ODD):
                # Tools that the client has not listed yet are also written out, for use with `act`.
                assert ("Tools:" in await ask("start", {})) == (scenario is ODD)
                assert await listed() == ["start", "act", *names_of(scenario)]
                assert [await ask(*one) for one in native_calls(scenario)][-1].endswith("you won.")

    asyncio.run(main())
    assert [trace.success for trace in afield.load_run(tmp_path / "run").traces] == [True, True]


INSPECT = """
import json, sys, afield
from inspect_ai import eval
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from afield.integrations.inspect import make_task

scenarios, calls, offered = afield.load_scenarios("tasks.jsonl"), json.loads(sys.argv[1]), {}

def answer(messages, tools, *_):
    index = [one.instruction in messages[1].text for one in scenarios].index(True)
    offered[index] = [tool.name for tool in tools]
    output = ModelOutput.for_tool_call("mock", *calls[index][sum(one.role == "tool" for one in messages)])
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output

(log,) = eval(make_task(scenarios), get_model("mockllm/model", custom_outputs=answer), display="none")
assert log.status == "success", log.error
print(json.dumps([[sample.scores["success"].value for sample in log.samples], offered[0], offered[1]]))
"""


def run_script(code, scenarios, folder):
    afield.save_scenarios(scenarios, folder / "tasks.jsonl")
    calls = json.dumps(list(map(native_calls, scenarios)))
    homes = dict.fromkeys(("XDG_DATA_HOME", "XDG_CACHE_HOME", "HF_HOME"), folder)
    return json.loads(run(sys.executable, "-c", code, calls, folder=folder, **homes).splitlines()[-1])


@pytest.mark.slow
def test_inspect_gives_each_sample_its_own_tools(tmp_path):
    needs("inspect", "inspect_ai")
    assert run_script(INSPECT, [PLAIN, ODD], tmp_path) == [["C", "C"], names_of(PLAIN), names_of(ODD)]


# Only the tiny model's sampling is scripted: the first of a group wins.
GRPO = r"""
from trl import GRPOConfig
from afield.integrations.trl import with_own_tools

scenarios, calls, prompts = afield.load_scenarios("tasks.jsonl"), json.loads(sys.argv[1]), {}

def generate(self, input_ids, **_):
    texts = tokenizer.batch_decode(input_ids)
    index = [one.instruction in texts[0] for one in scenarios].index(True)
    prompts[index] = texts[0]
    ahead = calls[index][texts[0].count("<tool_response>") :]
    call = ahead and json.dumps({"name": ahead[0][0], "arguments": ahead[0][1]})
    replies = [f"<tool_call>\n{call}\n</tool_call>" if call else "Done."] + ["I won."] * (len(texts) - 1)
    ids = tokenizer([f"{reply}<|im_end|>" for reply in replies], padding=True, return_tensors="pt").input_ids
    return torch.cat([input_ids, ids], 1)

Qwen3ForCausalLM.generate = generate
sizes = dict(num_generations=2, per_device_train_batch_size=2, max_completion_length=4096)
config = GRPOConfig("out", max_steps=2, logging_steps=1, use_cpu=True, report_to="none", **sizes)
trainer = GRPOTrainer("tiny", args=config, **with_own_tools(scenarios))
trainer.train()
print(json.dumps([trainer.state.log_history[:2], prompts[0], prompts[1]]))
"""


@pytest.mark.slow
def test_grpo_shows_each_rollout_its_own_tools_and_rewards_the_one_that_wins(tmp_path):
    needs("trl", "trl")
    calendar = {"software": built_in().only(["calendar"]).asset, "records": {"events": RECORDS["events"]}}
    move = call("calendar.update_event", id="e1", duration=45)
    scenarios = [task(move, **calendar), task(move, **calendar, layout=ODD_LAYOUT, instruction="Move it.")]
    words = repr([json.dumps(own_tools(one)) for one in scenarios])  # With such tokens, a prompt is short.
    logs, plain, odd = run_script(tiny_model(words) + GRPO, scenarios, tmp_path)
    assert [(log["reward"], log["tools/failure_frequency"]) for log in logs] == [(0.5, 0)] * 2
    assert '"name": "calendar_update_event"' in plain and "agenda_amend" not in plain
    assert '"name": "agenda_amend"' in odd and "calendar_update_event" not in odd


@pytest.mark.slow
def test_transformers_reads_back_the_schema_of_each_tool():
    needs("trl", "trl")
    from transformers.utils import get_json_schema

    from afield.integrations.trl import with_own_tools

    scenario = PLAIN.model_copy(update={"layout": {"words": {"sender": "from"}}})
    (factory,) = with_own_tools([scenario])["environment_factory"].values()
    for tool in own_tools(scenario):
        schema = get_json_schema(getattr(factory(), tool.native_name))["function"]["parameters"]
        assert schema.get("required", []) == tool.parameters["required"]
        for name, wanted in tool.parameters["properties"].items():
            wanted.pop("default", None)
            assert schema["properties"][name] == {"description": name} | wanted
    with refused("lists no tools"):
        with_own_tools([flat()])
