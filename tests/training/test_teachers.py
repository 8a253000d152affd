import afield
from afield.evaluation.running.replay import first_difference
from afield.training.teachers import in_fewer_commands


def test_the_navigation_planner_teaches_the_same_moves_in_far_fewer_commands():
    scenarios = afield.generate("navigation", count=3, domains="rooms", size=13, layouts=None)
    traces = afield.run("planner", scenarios).traces
    lessons = list(map(in_fewer_commands, traces))
    for trace, lesson in zip(traces, lessons, strict=True):
        assert lesson.success and first_difference(lesson) is None
        assert lesson.path_length == trace.path_length
    assert any(turn.action.startswith("go to the") for lesson in lessons for turn in lesson.steps)
    assert sum(len(lesson.steps) for lesson in lessons) < 0.6 * sum(len(trace.steps) for trace in traces)


def test_a_users_agent_keeps_its_own_actions():
    (trace,) = afield.run(lambda observation, info: "go forward", [afield.from_ascii(">..G")]).traces
    assert trace.success and in_fewer_commands(trace) == trace
