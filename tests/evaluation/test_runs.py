import json
import shutil

import numpy as np
import pytest

import afield
from support import FLAT_PLAN, flat, refused, started


class Scripted:
    def reset(self, observation, info, seed):
        self.commands = iter(FLAT_PLAN)

    def act(self, observation, info):
        return afield.Step(
            next(self.commands),
            saw=sorted(info),
            odd={"array": np.arange(2), "text": "\ud800", "nan": np.nan},
        )


def test_a_saved_run_loads_whole_and_replays(tmp_path):
    run = afield.run(Scripted, [flat(), flat(max_steps=4)], out=tmp_path)
    assert [trace.outcome for trace in run.traces] == ["success", "truncated"]
    assert (run.success_rate, run.mean_steps) == (0.5, 7)
    assert afield.load_run(tmp_path) == run
    assert afield.load_scenarios(tmp_path) == [flat(), flat(max_steps=4)]
    fork = afield.load_run(tmp_path).traces[0].fork(step=7)
    assert fork.unwrapped.state_key() == started(flat(), *FLAT_PLAN[:7]).state_key()
    assert fork.step(FLAT_PLAN[7])[0] == run.traces[0].steps[7].observation


def test_an_agent_is_given_nothing_that_tells_of_hidden_state():
    class Blinkered(Scripted):
        sees_legal_actions = False

    def given(agent):
        return {tuple(turn.notes["saw"]) for turn in afield.run(agent, [flat()]).traces[0].steps}

    assert given(Scripted) == {("admissible_commands", "refusal", "success")}
    assert given(Blinkered) == {("refusal", "success")}


def test_results_say_what_the_agent_had():
    labels = [afield.run(agent, [flat()]).summary() for agent in ("planner", "random", "oracle")]
    assert [(one["privileged"], one["sees_legal_actions"]) for one in labels] == [(0, 0), (0, 1), (1, 1)]


def test_an_agent_may_choose_the_tensor_view(tmp_path):
    class Last:
        view = "tensor"

        def reset(self, observation, info, seed): ...

        def act(self, observation, info):
            return np.flatnonzero(info["action_mask"])[-1]

    run = afield.run(Last, [flat()], out=tmp_path, max_steps=5)
    assert afield.load_run(tmp_path) == run and run.traces[0].outcome == "truncated"
    assert run.traces[0].fork(5).unwrapped.state_key() != run.traces[0].fork(0).unwrapped.state_key()


def test_an_agents_exception_is_an_error_and_the_run_goes_on():
    run = afield.run(Scripted, [flat(goal=[{"kind": "mug", "held": True}]), flat()])
    assert [trace.outcome for trace in run.traces] == ["error", "success"]
    assert "StopIteration" in run.traces[0].error and len(run.traces[0].steps) == len(FLAT_PLAN)
    assert run.summary()["errors"] == 1


def test_the_seed_decides_a_chancy_agent():
    first, again, other = (afield.run("random", [flat(), flat()], seed=seed).traces for seed in (0, 0, 1))
    assert first == again and first[0].steps != other[0].steps and first[0].steps != first[1].steps
    assert afield.run("random", [flat(max_steps=3), flat()]).traces[1] == first[0]


def test_whatever_string_an_agent_sends_is_kept(tmp_path):
    class Garbled(Scripted):
        def act(self, observation, info):
            return "é\u2028\ud800\n"

    afield.run(Garbled, [flat()], out=tmp_path, max_steps=1)
    assert afield.load_run(tmp_path).traces[0].steps[0].action == "é\u2028\ud800\n"


def test_finished_episodes_survive_an_interrupt_a_torn_line_and_a_second_run(tmp_path):
    class Interrupted(Scripted):
        def reset(self, observation, info, seed):
            if "stop" in observation:
                raise KeyboardInterrupt
            super().reset(observation, info, seed)

    with pytest.raises(KeyboardInterrupt):
        afield.run(Interrupted, [flat(), flat(instruction="stop")], out=tmp_path)
    with refused("already holds a run"):
        afield.run(Scripted, [flat()], out=tmp_path)
    with (tmp_path / "episodes.jsonl").open("a") as file:
        file.write('{"version": 1, "env')
    with pytest.warns(UserWarning, match="cut off"):
        assert [trace.outcome for trace in afield.load_run(tmp_path).traces] == ["success"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n \n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.rstrip(),
        lambda text: text + text[:50],
        lambda text: text.partition("\n")[2],
    ],
)
def test_a_run_that_was_moved_and_edited_goes_on(tmp_path, saved):
    played = []

    def counted(observation):
        played.append(observation)
        return "look"

    scenarios, moved = [flat(instruction=word, max_steps=1) for word in "abc"], tmp_path / "mon été"
    first = afield.run(counted, scenarios[:2], out=tmp_path / "run")
    shutil.move(tmp_path / "run", moved)
    text = saved((file := moved / "episodes.jsonl").read_text())
    file.write_bytes(text.encode())
    run = afield.run(counted, scenarios, out=moved)
    assert afield.load_run(file) == run and all(trace.seconds for trace in afield.load_run(file).traces)
    assert sorted(trace.scenario.instruction for trace in run.traces) == ["a", "b", "c"]
    assert len(played) == 3 + (first.traces[0].to_json() not in text)


def test_a_folder_refuses_a_run_that_is_finished_or_another_or_of_a_later_version(tmp_path):
    scenarios = [flat(instruction=word, max_steps=1) for word in "abc"]
    afield.run("random", scenarios[:2], out=tmp_path)
    with refused("already holds a run; choose another"):
        afield.run("random", scenarios[:2], out=tmp_path)
    with refused("its episode 1 is not one that would be played"):
        afield.run("random", scenarios[::2], out=tmp_path)
    with refused('agent was "random", and is now "Scripted"'):
        afield.run(Scripted, scenarios, out=tmp_path)
    (tmp_path / "configuration.json").write_text('{"version": 2, "afield_version": "9.0"}')
    with refused("configuration.json: its format version is 2"):
        afield.run("random", scenarios, out=tmp_path)
    assert len(afield.load_run(tmp_path).traces) == 2


def test_times_that_cannot_be_read_are_warned_of_and_the_episodes_stand(tmp_path):
    run = afield.run("random", [flat(max_steps=1)], out=tmp_path)
    (tmp_path / "seconds.log").write_text('{"version": 2}\n')
    with pytest.warns(UserWarning, match="seconds.log:1: version: .* times are unknown"):
        assert (again := afield.load_run(tmp_path)) == run
    assert again.report().summary()["mean_seconds"] is None


def test_later_tries_without_their_first_are_not_silently_left_out():
    tries = afield.run("random", [flat(max_steps=1)], trials=2).traces
    with refused("try 2 .* does not follow a first try"):
        afield.Run(tries[1:]).summary()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version is 2"),
        ({"scenario": {}}, "scenario: expected a"),
        ({"env_id": "os:x"}, "env_id"),
        ({"outcome": "error"}, "has an `error` if"),
    ],
)
def test_a_trace_that_cannot_be_read_is_named(tmp_path, change, message):
    trace = json.loads(afield.run(Scripted, [flat()]).traces[0].to_json())
    (tmp_path / "episodes.jsonl").write_text(json.dumps(trace | change))
    with refused(f"episodes.jsonl:1: .*{message}"):
        afield.load_run(tmp_path)


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ("planer", "did you mean 'planner'"),
        ("no.such:Agent", "cannot load"),
        (Scripted(), "class"),
        (dict, "needs reset"),
    ],
)
def test_what_is_not_an_agent_is_named(agent, message):
    with refused(message):
        afield.run(agent, [flat()])
