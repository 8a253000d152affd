import pytest

import afield
from afield.agents.factory import AgentLabel
from afield.evaluation.running.session import Session
from afield.evaluation.traces.writer import TraceWriter
from afield.integrations.served_run import ServedRun
from support import FLAT_PLAN, flat, refused

AGENT = AgentLabel(name="mcp", privileged=False, sees_legal_actions=True)
SCENARIOS = [flat(max_steps=steps) for steps in (20, 21, 22)]


def served(folder, scenarios=SCENARIOS, agent=AGENT, max_steps=None):
    return ServedRun(folder, "mcp", agent, scenarios=scenarios, planned=len(scenarios), max_steps=max_steps)


def begun(run, number, commands=()):
    session = Session(SCENARIOS[number], AGENT)
    run.begin(session)
    for command in commands:
        run.step(session, command)
    return session


def tries(folder):
    traces = afield.load_run(folder).traces
    return [(SCENARIOS.index(trace.scenario), trace.trial, trace.success) for trace in traces]


def test_opening_a_task_again_before_any_step_is_not_another_try(tmp_path):
    with served(tmp_path) as run:
        begun(run, 0)
        begun(run, 0, FLAT_PLAN)
        begun(run, 0)
        begun(run, 1)
        begun(run, 1)
    assert tries(tmp_path) == [(0, 1, True), (1, 1, False)]


@pytest.mark.parametrize("head_start", [0, 1])
def test_exploring_in_a_second_session_cannot_win_the_first_try(tmp_path, head_start):
    with served(tmp_path) as run:
        careful = begun(run, 0, FLAT_PLAN[:head_start])
        begun(run, 0, FLAT_PLAN[:3])
        for command in FLAT_PLAN[head_start:]:
            run.step(careful, command)
    assert tries(tmp_path) == [(0, 1, False), (0, 2, True), (0, 3, False)]


def test_a_report_counts_later_tries_apart_and_says_that_tasks_are_left(tmp_path, cli):
    with served(tmp_path / "run") as run:
        begun(run, 0, ["look"])
        begun(run, 1, FLAT_PLAN)
        begun(run, 0, FLAT_PLAN)
        begun(run, 1, ["look"])
    code, printed, _ = cli(f"report {tmp_path / 'run'}")
    assert code == 0 and "50.0%" in printed and "100.0%" in printed and "2 of this run's 3" in printed


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"scenarios": SCENARIOS[1:]}, "first_scenario was"),
        ({"scenarios": SCENARIOS[:1]}, "other scenarios"),
        ({"max_steps": 99}, "max_steps was null"),
        ({"agent": AGENT.model_copy(update={"sees_legal_actions": False})}, "sees_legal_actions was true"),
    ],
)
def test_other_scenarios_or_options_are_not_mixed_in(tmp_path, changes, cause):
    with served(tmp_path) as run:
        begun(run, 1)
    with refused(cause):
        served(tmp_path, **changes)
    served(tmp_path, [*SCENARIOS, flat()]).close()


def test_another_agents_run_is_not_added_to(tmp_path):
    afield.run("oracle", [flat()], out=tmp_path)
    with refused("already holds a run"):
        served(tmp_path)


def test_a_folder_with_no_configuration_goes_on_only_if_its_traces_fit(tmp_path):
    with TraceWriter(tmp_path) as writer:
        writer.write(Session(SCENARIOS[0], AGENT).trace())
    with refused("other scenarios"):
        served(tmp_path, SCENARIOS[1:])
    with refused("other options"):
        served(tmp_path, max_steps=99)
    with served(tmp_path) as run:
        begun(run, 0, FLAT_PLAN)
    assert tries(tmp_path) == [(0, 1, False), (0, 2, True)]
