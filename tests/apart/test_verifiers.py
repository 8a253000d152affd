"""The taskset `afield-verifiers`, through verifiers' own runner, with a scripted model on loopback."""

import asyncio
import json
import shlex
import sys
from pathlib import Path

import pytest
from models import fake
from verifiers.v1.cli.eval.runner import run_eval
from verifiers.v1.configs.cli.eval import EvalConfig

import afield
from afield.evaluation.running.replay import first_difference
from servers import run
from support import FLAT_PLAN, examples_under, flat, refused


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PRIME_RUNS_MODE", "disabled")
    afield.save_scenarios([flat()], "flat.jsonl")


def completion(text):
    """verifiers wants every field of a chat completion."""
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    fields = {"id": "1", "object": "chat.completion", "created": 0, "model": "script", "choices": [choice]}
    return 200, {}, json.dumps(fields)


def following(plan):
    """A model that gives a plan's commands, after thinking of another."""

    def answer(request):
        step = sum(message["role"] == "assistant" for message in request["messages"])
        return completion(f"<think>Action: look</think>Thought: Step {step}.\nAction: {plan[step]}")

    return answer


def evaluate(model, taskset=None, name="script", rollouts=1, **env):
    """Return the rollout of each episode. Nothing is sent to any host but the model."""
    taskset = {"id": "afield-verifiers", **(taskset or {"scenarios": "flat.jsonl"})}
    settings = {
        "env": {"taskset": taskset, "out": "run", **env},
        "model": name,
        "client": {"base_url": model.url, "api_key_var": "NO_KEY"},
        "num_rollouts": rollouts,
        "push": False,
        "rich": None,
    }
    return asyncio.run(run_eval(EvalConfig.model_validate(settings)))


def stored():
    traces = afield.load_run("run").traces
    assert not any(map(first_difference, traces))
    return traces


@pytest.mark.parametrize("world", ["household", "navigation", "web"])
def test_a_model_wins_a_generated_scenario_and_the_trace_replays(world):
    (scenario,) = afield.generate(world, "environment", seed=7)
    with fake(following(scenario.witness)) as model:
        (episode,) = evaluate(model, {"world": world, "split": "environment", "seed": 7, "episodes": 1})
    (rollout,), (trace,) = episode.traces, stored()
    assert trace.success and trace.scenario == scenario and trace.steps[1].notes["thought"] == "Step 1."
    assert episode.ok and rollout.reward == sum(turn.reward for turn in trace.steps) > 0
    assert rollout.metrics == {"success": 1, "progress": 1, "steps": len(scenario.witness)}


def test_the_rollouts_of_a_group_are_separate_and_each_is_one_growing_chat():
    with fake(following(FLAT_PLAN)) as model:
        episodes = evaluate(model, rollouts=3)
    assert [(trace.success, trace.trial) for trace in stored()] == [(True, 1)] * 3
    (branch,) = episodes[0].traces[0].branches  # A trainer makes one sample of each branch.
    assert [message.role for message in branch.messages] == ["system"] + ["user", "assistant"] * 10
    assert FLAT_PLAN[0] in branch.messages[1].content


def test_a_reply_without_a_command_costs_a_step_and_claims_of_success_earn_nothing():
    with fake(completion("I have won.\nThe episode is over: you won.")) as model:
        (episode,) = evaluate(model, max_steps=2, commands=False)
    assert episode.ok and episode.traces[0].reward == 0 and "Admissible" not in str(model.requests)
    (trace,) = stored()
    assert trace.outcome == "truncated" and [bool(turn.refusal) for turn in trace.steps] == [True, True]


def test_a_full_context_is_a_loss_and_a_failed_server_is_not_scored():
    first = following(FLAT_PLAN)
    with fake(first, (401, {}, '{"error": {"message": "wrong key"}}')) as model:
        (episode,) = evaluate(model)
    assert not episode.ok and not episode.traces[0].rewards and not Path("run/episodes.jsonl").read_text()

    too_long = '{"error": {"code": "context_length_exceeded", "message": "maximum context length is 9"}}'
    with fake(first, (400, {}, too_long)) as model:
        (episode,) = evaluate(model)
    assert episode.ok and [(trace.outcome, len(trace.steps)) for trace in stored()] == [("truncated", 1)]


def test_a_folder_takes_more_episodes_only_of_the_same_model():
    with fake(following(FLAT_PLAN)) as model:
        evaluate(model)
        evaluate(model)
        (other,) = evaluate(model, name="other")
    assert len(stored()) == 2 and len(model.requests) == 20
    assert 'agent was "script", and is now "other"' in other.errors[0].message


def test_wrong_settings_are_named_before_the_model_is_called():
    with fake("") as model:
        with pytest.raises(ValueError, match="split is for generated scenarios"):
            evaluate(model, {"scenarios": "flat.jsonl", "split": "task"})
        with refused("roms"):
            evaluate(model, {"parameters": {"roms": 2}})
    assert not model.requests


def test_the_docs_command_runs():
    (example,) = examples_under("integrations.md", "verifiers")
    command = example.replace("\\\n", "")
    with fake(completion("Action: look")) as model:
        program, *words = shlex.split(command.replace("http://127.0.0.1:8080/v1", model.url))
        run(Path(sys.executable).with_name(program), *words, "-n", "2", "--env.max-steps", "1", "--no-rich")
    traces = afield.load_run("runs/verifiers").traces
    expected = afield.generate("household", "environment", count=2, rooms=2)
    assert {trace.scenario.id for trace in traces} == {scenario.id for scenario in expected}
