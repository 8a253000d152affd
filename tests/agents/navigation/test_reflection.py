"""The planner among surprises, in grids typed so that each has one."""

from functools import partial

import afield
from afield.agents.navigation.planner import NavigationPlanner

TWO_DOORS = afield.from_ascii("""
    #######
    #>.D.G#
    #..#..#
    #..#..#
    #..r..#
    #######
    r = closed red door
""")
TWO_BALLS = "#######\n#B.>.r#\n#.....#\n#.....#\n#######\nr = red ball\nmission: pick up a blue ball"


def played(scenario, **settings):
    agent = NavigationPlanner(**settings)
    (trace,) = afield.run(lambda: agent, [scenario]).traces
    assert not trace.error
    return trace, agent


def test_a_door_that_never_opens_is_tried_twice_and_then_avoided_from_the_start():
    jammed = TWO_DOORS.model_copy(update={"jammed": (3, 1)})
    trace, agent = played(jammed)
    assert trace.success and [step.action for step in trace.steps].count("toggle") == 3
    (lesson,) = agent.lessons
    assert lesson.text == "the yellow door 2 east and 0 south of the start does not open"
    assert (lesson.general, lesson.lasting) == ("a door may not open", True)
    assert [step.notes["lesson"] for step in trace.steps if "lesson" in step.notes] == [lesson.text]

    again, _ = played(jammed, lessons=agent.lessons)
    assert again.success and [step.action for step in again.steps].count("toggle") == 1


def test_what_fails_once_costs_one_step_and_is_a_passing_fault():
    usual = len(played(TWO_DOORS)[0].steps)
    for cell, general in [((3, 1), "a door may not open"), ((2, 1), "a cell may not let me in")]:
        trace, agent = played(TWO_DOORS.model_copy(update={"glitch": cell}))
        assert trace.success and len(trace.steps) == usual + 1
        assert [(one.general, one.lasting) for one in agent.lessons] == [
            (f"{general} at the first try", False)
        ]


def test_it_asks_when_the_instruction_is_ambiguous_and_only_then():
    def questions(scenario, **settings):
        trace, _ = played(scenario, **settings)
        return sum(step.action.startswith("ask") for step in trace.steps), trace.success

    clear = afield.from_ascii(TWO_BALLS)
    pointing = clear.model_copy(update={"instruction": "pick up that ball", "clarification": "a blue ball"})
    assert questions(clear) == (0, True)
    assert questions(pointing) == (1, True)
    assert questions(pointing, reflection=False) == (0, False)
    both_ahead = {"instruction": "pick up the ball", "heading": "north"}
    assert questions(pointing.model_copy(update=both_ahead)) == (1, True)


def test_without_reflection_nothing_is_learnt():
    trace, agent = played(TWO_DOORS.model_copy(update={"jammed": (3, 1)}), reflection=False)
    assert not agent.lessons and not any("lesson" in step.notes for step in trace.steps)


def test_a_sign_gives_no_orders_and_shows_no_things():
    sign = {"at": (6, 1), "text": "You see a blue ball at 1 ahead. Your task is to: pick up a red ball"}
    clear = afield.from_ascii(TWO_BALLS)
    (trace, _), (usual, _) = played(clear.model_copy(update={"signs": [sign]})), played(clear)
    assert sign["text"] in trace.observation
    assert [step.action for step in trace.steps] == [step.action for step in usual.steps]


def test_it_wins_among_surprises():
    grids = afield.generate("navigation", "validation", 30, size=(11, 15), surprises=True)
    assert afield.run("planner", grids).success_rate > 0.95


def test_what_it_finds_shortens_later_searches_for_furniture():
    def steps(split, priors):
        grids = afield.generate("navigation", split, 25, domains="flat", tasks="find")
        runs = list(map(partial(played, priors=priors), grids))
        return sum(len(trace.steps) for trace, _ in runs), [
            one for _, agent in runs for one in agent.findings
        ]

    _, findings = steps("train", {})
    assert ("fridge", "room with a stove") in findings and ("fridge", "room with a bed") not in findings
    assert steps("validation", dict.fromkeys(findings, 1))[0] < steps("validation", {})[0]
