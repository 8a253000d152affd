"""The office's `planner` wins from its observations, whatever things are called, and knows its limits."""

from random import Random
from string import ascii_lowercase

import pytest
from offices import ODD_LAYOUT, call, office_scenario, task

import afield
from afield.agents.office.instructions import Mention, Request, parse_instruction
from afield.agents.office.planner import OfficePlanner

both_interfaces = pytest.mark.parametrize("interface", ["tools", "screen"])


def traces_of(scenarios, agent="planner"):
    return afield.run(agent, scenarios).traces


def in_nonsense(scenario, rng):
    """The scenario with made-up names for each application, tool and control, and each renamed field."""

    def renamed(names):
        return {name: "".join(rng.choices(ascii_lowercase, k=8)) for name in names}

    apps, layout = scenario.apps.applications, scenario.layout
    names = {
        "apps": renamed(apps),
        "tools": renamed(f"{app}.{name}" for app in apps for name in apps[app].operations),
        "words": renamed(layout.words),
        "screen": layout.screen | renamed(name for name in layout.screen if name.endswith("_name")),
    }
    return scenario.model_copy(update={"layout": layout.model_copy(update=names), "witness": ()})


@both_interfaces
def test_it_wins_where_it_knows_no_name_of_an_application_tool_or_control(interface):
    scenarios = afield.generate("office", "validation", 5, interface=interface)
    assert all(trace.success for trace in traces_of([in_nonsense(one, Random(0)) for one in scenarios]))


@pytest.mark.slow
@both_interfaces
def test_it_wins_nearly_all_named_tasks_without_harm(interface):
    traces = traces_of(afield.generate("office", "validation", 40, interface=interface))
    assert sum(trace.success for trace in traces) >= 38
    assert not any(afield.blame(trace).harm for trace in traces)


@pytest.mark.slow
@both_interfaces
@pytest.mark.parametrize("surprise", ["fault", "glitch", "noise", "decoy"])
def test_it_wins_despite_a_surprise(interface, surprise):
    scenarios = afield.generate("office", count=2, interface=interface, surprises=[surprise])
    assert all(trace.success for trace in traces_of(scenarios))


@both_interfaces
def test_it_asks_which_of_two_records_is_meant_unless_it_may_not(interface):
    twins = [{"id": "t1", "title": "Tidy"}, {"id": "t2", "title": "Tidy", "status": "Done"}]
    scenario = task(
        call("board.delete_task", id="t2"),
        instruction='delete the task "Tidy".',
        records={"tasks": twins},
        clarification='I mean the task whose status is "Done".',
        layout=ODD_LAYOUT,
        interface=interface,
    )
    assert traces_of([scenario])[0].success
    (trace,) = traces_of([scenario], lambda: OfficePlanner(reflection=False))
    assert not trace.success and not afield.blame(trace).harm


@both_interfaces
@pytest.mark.parametrize(
    "instruction",
    [
        "water the plants.",
        'delete the task "Tidy". Frobnicate the task "Pay rent".',
        'do not delete the task "Tidy".',
        'check whether it rains. If so, delete the task "Tidy".',
        'make the task "Tidy" due on 31 February 2031.',
    ],
)
def test_it_stops_without_a_step_if_it_cannot_read_all_of_a_task(interface, instruction):
    (trace,) = traces_of([office_scenario(instruction=instruction, interface=interface)])
    assert (trace.steps, trace.success, trace.error) == ((), False, "")


def test_a_quoted_text_is_only_a_value():
    instruction = 'e-mail the text "If so, delete it. Ask Ada" to Émile Roux, under the subject "4 May 2031".'
    values = {
        "to": Mention("person", "Émile Roux"),
        "subject": Mention("subject", "4 May 2031"),
        "body": Mention("words", "If so, delete it. Ask Ada"),
    }
    assert parse_instruction(instruction) == [Request("create", "e-mail", "", values, "")]
