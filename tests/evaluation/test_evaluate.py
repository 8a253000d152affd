import asyncio
import json
import os
import subprocess
import sys
import threading
import time
from functools import partial
from importlib.util import find_spec

import psutil
import pytest

import afield
from afield.evaluation.traces.writer import TraceWriter
from afield.scenarios.ontology import generated_worlds
from afield.scenarios.splits import LEVELS
from support import FLAT_PLAN, flat, missing, refused

SMALL = {"worlds": "household", "episodes": 3, "max_steps": 8, "judge": 0, "trials": 2, "repeats": 2}


def episodes_in(folder):
    return (folder / "episodes.jsonl").read_bytes()


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    afield.evaluate("random", out=(folder := tmp_path_factory.mktemp("alone")), **SMALL)
    return episodes_in(folder)


def test_each_scenario_is_played_once_a_repeat(alone):
    firsts = [trace for trace in map(json.loads, alone.splitlines()) if "trial" not in trace]
    assert len(firsts) == 6 * 3 * 2
    expected = [one.to_dict() for one in afield.generate("household", "environment", 3) for _ in range(2)]
    assert [
        one["scenario"] for one in firsts if one["scenario"]["tags"]["split"] == "environment"
    ] == expected


@pytest.mark.parametrize("where", [{"workers": 2, "threads": 2}, {"threads": 5}])
def test_processes_and_threads_give_the_same_bytes(alone, tmp_path, where):
    afield.evaluate("random", out=tmp_path, **SMALL, **where)
    assert episodes_in(tmp_path) == alone


CLUSTER = """
import json, sys, afield, ray
from ray._private.node import Node
from ray.cluster_utils import Cluster

Node.start_api_server = lambda *_, **__: None
node = dict(num_cpus=1, num_gpus=0, node_ip_address="127.0.0.1", object_store_memory=80 << 20,
            include_dashboard=False, include_log_monitor=False, no_monitor=True)
cluster = Cluster(initialize_head=True, head_node_args=node)
cluster.add_node(**node)
afield.evaluate("random", ray=cluster.address, out="out", **json.loads(sys.argv[1]))

def where(observation):
    return afield.Step("look", node=ray.get_runtime_context().get_node_id())

afield.evaluate(where, "household", episodes=2, max_steps=1, judge=0, ray=cluster.address, out="where")
cluster.shutdown()
"""


@pytest.mark.slow
def test_a_ray_cluster_of_two_nodes_gives_the_same_bytes(alone, tmp_path):
    if not find_spec("ray"):
        missing("needs the ray extra")
    # Even with statistics off, Ray's API server asks the clouds' metadata addresses which cloud it is on,
    # unless this file says. So the file is there, and that server is not started either.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    on_loopback = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    env = os.environ | on_loopback | {"HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", CLUSTER, json.dumps(SMALL)], cwd=tmp_path, env=env, check=True)
    assert episodes_in(tmp_path / "out") == alone
    assert len({trace.steps[0].notes["node"] for trace in afield.load_run(tmp_path / "where").traces}) == 2


STALLS = """
import json, sys, time, afield
from afield.evaluation.traces.writer import TraceWriter

write = TraceWriter.write

def write_and_stall(self, *traces):
    write(self, *traces[: 21 - self.count])
    if self.count == 21:
        print(flush=True)
        time.sleep(600)

TraceWriter.write = write_and_stall
afield.evaluate("random", out="out", workers=2, **json.loads(sys.argv[1]))
"""


@pytest.mark.slow
def test_a_run_killed_between_two_tries_leaves_no_worker_and_resumes_to_the_same_bytes(alone, tmp_path):
    command, out = [sys.executable, "-c", STALLS, json.dumps(SMALL)], tmp_path / "out"
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            with refused("another run is writing"):
                afield.evaluate("random", out=out, **SMALL)
        finally:
            child.kill()
        child.communicate(timeout=30)  # The workers share its standard error, which closes when they end.
    assert episodes_in(out).count(b"\n") == 21
    with (out / "episodes.jsonl").open("a") as file:
        file.write('{"version": 1, "env')
    assert afield.evaluate("random", out=out, **SMALL).summary()["episodes"] == 36
    assert episodes_in(out) == alone
    assert all(len(trace.seconds) == len(trace.steps) for trace in afield.load_run(out).traces)


def say(word, observation, info):
    return word


def test_a_finished_evaluation_plays_nothing_again_and_a_changed_one_is_refused(tmp_path):
    calls = []

    def counted(observation):
        calls.append(observation)
        return "look"

    options = {"worlds": "household", "episodes": 1, "max_steps": 1, "judge": 0, "out": tmp_path / "a"}
    first = afield.evaluate(counted, **options)
    with pytest.warns(UserWarning, match="nothing was played"):
        assert afield.evaluate(counted, **options) == first and len(calls) == 6
    for change in ({"seed": 1}, {"episodes": 2}, {"max_steps": 2}, {"layouts": 7}, {"splits": "task"}):
        with refused("configuration has changed"):
            afield.evaluate(counted, **options | change)
    options["out"] = tmp_path / "b"
    afield.evaluate(partial(say, "look"), **options)
    with refused("code or arguments of the agent"):
        afield.evaluate(partial(say, "wait"), **options)
    afield.run(counted, [flat(max_steps=1)], out=tmp_path / "c")
    with refused("`evaluate` did not begin"):
        afield.evaluate(counted, **options | {"out": tmp_path / "c"})


def test_threads_play_many_episodes_at_once():
    together = threading.Barrier(8)

    def waits(observation):
        return str(together.wait(timeout=20))

    assert afield.run(waits, [flat()] * 8, max_steps=1, threads=8).summary()["errors"] == 0


def test_an_agent_that_hangs_exits_or_is_cancelled_is_an_error_that_keeps_its_steps():
    release = threading.Event()

    class Unreliable:
        def reset(self, observation, info, seed):
            self.task, self.commands = observation, list(FLAT_PLAN)

        def act(self, observation, info):
            if len(self.commands) == 8:
                if "hang" in self.task:
                    release.wait()
                if "exit" in self.task:
                    sys.exit()
                if "cancel" in self.task:
                    raise asyncio.CancelledError
            return self.commands.pop(0)

    run = afield.run(
        Unreliable, [flat(instruction=word) for word in ("hang", "cancel", "exit", "win")], timeout=0.5
    )
    release.set()
    assert [(trace.error.partition(":")[0], len(trace.steps)) for trace in run.traces] == [
        ("Timeout", 2),
        ("CancelledError", 2),
        ("SystemExit", 2),
        ("", 10),
    ]
    assert (run.summary()["success_rate"], run.summary()["success_without_errors"]) == (0.25, 1)


@pytest.mark.slow
def test_a_worker_whose_agent_spins_is_ended_and_the_run_goes_on_in_another(cli, tmp_path):
    (tmp_path / "spinner.py").write_text(
        "import os, afield\n"
        "def act(observation):\n"
        "    while 'spin' in observation: pass\n"
        "    return afield.Step('look', process=os.getpid())\n"
    )
    words = ("first", "spin", "last")
    afield.save_scenarios([flat(instruction=word, max_steps=1) for word in words], "three.jsonl")
    cli("run --scenarios three.jsonl --agent spinner:act --timeout 1 --out out")
    first, spun, last = afield.load_run("out").traces
    assert spun.error.startswith("Timeout") and not last.error
    assert not psutil.pid_exists(first.steps[0].notes["process"])


@pytest.mark.parametrize("threads", [1, 2])
def test_a_worker_that_dies_costs_one_episode(threads):
    def fragile(observation):
        return os._exit(3) if "crash" in observation else "look"

    scenarios = [flat(instruction=word) for word in ("first", "crash")]
    traces = afield.run(fragile, scenarios, max_steps=1, workers=2, threads=threads).traces
    assert [trace.error for trace in traces] == ["", "Crash: the agent's process ended"]


def test_a_later_try_has_the_last_ones_lessons_and_is_reported_apart(tmp_path):
    class Learner:
        lessons = ()

        def reset(self, observation, info, seed):
            self.commands = iter(FLAT_PLAN if len(self.lessons) == 2 else [])

        def act(self, observation, info):
            return next(self.commands, "look")

        def finish(self, observation, info):
            self.lessons = [*self.lessons, "not that way"]
            time.sleep(0.01)
            return {"tokens": 5}

    run = afield.run(Learner, [flat(max_steps=10)] * 2, out=tmp_path, trials=5)
    assert [(trace.trial, trace.success) for trace in run.traces] == [(1, False), (2, False), (3, True)] * 2
    summary = afield.load_run(tmp_path).summary()
    assert [summary[name] for name in ("episodes", "success_rate", "success_within_trials")] == [2, 0, 1]
    assert summary["mean_tokens"] == 15 and afield.load_run(tmp_path).traces[0].seconds[-1] >= 0.01


def test_a_writer_can_add_to_a_run(tmp_path):
    run = afield.run("random", [flat(max_steps=2)], out=tmp_path)
    with TraceWriter(tmp_path, append=True) as writer:
        writer.write(run.traces[0])
    assert afield.load_run(tmp_path).traces == run.traces * 2


class Narrow:
    """Knows the way to win, but only where one thing about the scenario was in its training."""

    privileged = True

    def __init__(self, feature, known):
        self.feature, self.known = feature, known

    def reset(self, observation, info, seed):
        scenario = info["env"].scenario
        self.commands = iter(scenario.witness if self.feature(scenario) in self.known else ())

    def act(self, observation, info):
        return next(self.commands, "")


FEATURES = {
    # The style alone: a new task type cannot but have a new sentence, and a tag may name both.
    "instruction": lambda scenario: scenario.tags["phrasing"].rpartition("/")[2],
    "task": lambda scenario: scenario.tags["task"],
    "environment": lambda scenario: scenario.layout_id,
    "domain": lambda scenario: scenario.tags["domain"],
}


@pytest.mark.parametrize("world", generated_worlds())
@pytest.mark.slow
def test_an_agent_that_depends_on_one_thing_drops_at_that_level_alone(world):
    trained = afield.generate(world, "train", 500, layouts=40)
    # Most of the `task` split is new combinations, so it takes more to meet enough new task types.
    counts = dict.fromkeys(LEVELS, 15) | {"validation": 60, "task": 60}
    scenarios = [
        one.model_copy(update={"max_steps": len(one.witness) + 1})
        for split, count in counts.items()
        for one in afield.generate(world, split, count, layouts=40)
    ]
    for level, feature in FEATURES.items():
        agent = partial(Narrow, feature, set(map(feature, trained)))
        splits = afield.run(agent, scenarios).report().summary()["worlds"][world]["splits"]
        dropped = {split for split in LEVELS if splits[split]["gap"]["interval"][0] > 0}
        # A new kind of place has new layouts, and may have tasks of its own.
        related = {"domain"} if level in ("task", "environment") else set()
        assert dropped - related == {level}, level
        assert splits["validation"]["success_rate"] == 1
        assert [split for split in LEVELS if not splits[split]["gap"]["paired"]] == ["domain"]


@pytest.mark.parametrize("world", generated_worlds())
def test_the_oracle_drops_at_no_level(world):
    found = afield.evaluate("oracle", world, episodes=3, judge=1000).summary()
    assert found["step_success_rate"] == 1
    assert (found["episodes"], found["success_rate"], found["privileged"]) == (18, 1, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"worlds": "houshold"}, "did you mean 'household'"),
        ({"splits": "test"}, "unknown split"),
        ({"episodes": 0}, "episodes must be"),
        ({"timeout": float("nan")}, "timeout must be"),
        ({"worker": 2}, "unknown parameter 'worker'"),
        ({"ray": "local"}, "running Ray cluster"),
        ({"scenarios": [flat()]}, "do not go with given"),
    ],
)
def test_a_wrong_argument_is_named(options, message):
    with refused(message):
        afield.evaluate("random", **{"worlds": "household"} | options)
