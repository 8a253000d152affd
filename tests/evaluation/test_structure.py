import csv
import json
from functools import partial

import pytest
from debugger_pages import DESKTOP, HOSTILE, PHONE, shown, step_of, watched_page
from episodes import recorded

import afield
from afield import Step
from support import FLAT_PLAN, chromium, flat

browser = pytest.fixture(scope="module")(chromium)

PROGRAM = [
    {"parts": ["model", "program", "program/step"], "part_costs": {"model": 3}},
    {"parts": ["program/fetch", "program/fetch/step"]},
    {"parts": ["program/fetch/step"]},
    {"parts": ["model", "program", "program/step"], "part_costs": {"model": 4.5}},
]


class Scripted:
    """Looks around once for each dict of notes, and then wins."""

    declared_parts = ("model", "program", "critic")

    def __init__(self, notes_for=lambda observation: PROGRAM):
        self.notes_for = notes_for

    def reset(self, observation, info, seed):
        self.steps = iter([*(Step("look", **notes) for notes in self.notes_for(observation)), *FLAT_PLAN])

    def act(self, observation, info):
        return next(self.steps)


def graph_from(*notes):
    return recorded(flat(), [Step("look", **one) for one in notes]).graph


def test_a_graph_has_the_parts_and_calls_that_the_steps_note():
    graph = graph_from(*PROGRAM)
    assert graph.calls == {
        "model": 2,
        "program": 2,
        "program/step": 2,
        "program/fetch": 1,
        "program/fetch/step": 2,
    }
    assert set(graph.edges) == {
        ("model", "program"),
        ("program", "model"),
        ("program", "program/step"),
        ("program/step", "program/fetch"),
        ("program/fetch", "program/fetch/step"),
    }
    assert (graph.size, graph.depth, graph.cost) == (5, 3, 7.5)


def test_the_distance_is_the_share_of_links_that_two_graphs_do_not_have_in_common():
    short, long, other = (graph_from({"parts": list(calls)}) for calls in ("ab", "abab", "ba"))
    assert (short.distance(short), short.distance(long), long.distance(short)) == (0, 0.5, 0.5)
    assert short.distance(graph_from({"parts": ["c"]})) == 1
    assert short.distance(other) == 1  # The same parts, in another order.


def test_a_part_ran_if_it_called_or_cost_something():
    graph = graph_from({"parts": ["a/b/c"], "part_costs": {"d": 2}})
    assert graph.calls == {"a": 1, "a/b": 1, "a/b/c": 1, "d": 1}


@pytest.mark.parametrize(
    "note", ["text", 3, None, {"a": "b"}, [1, ["a"], "", "/", "a//b", "a/" * 9000 + "a"]]
)
def test_notes_that_name_no_parts_give_an_empty_graph(note):
    graph = graph_from({"parts": note, "part_costs": note}, {"part_costs": {"a": -1, "b": float("nan")}})
    assert (graph.size, graph.depth, graph.cost) == (0, 0, None)


def test_a_reasoners_parts_are_inside_the_composed_agents(tmp_path):
    (file := tmp_path / "agent.toml").write_text(f'reasoner = "{__name__}:Scripted"\nperception = "similar"')
    [trace] = afield.run(file, [flat()]).traces
    inner = ("reasoner/model", "reasoner/program", "reasoner/critic")
    assert trace.agent.template == ("perception", "reasoner", *inner)
    assert trace.steps[2].notes["parts"] == ["perception", "reasoner", "reasoner/program/fetch/step"]
    assert trace.graph.costs == {"reasoner/model": 7.5} and trace.graph.calls["reasoner"] == len(trace.steps)


def test_a_trace_with_no_template_has_a_graph_all_the_same():
    trace = recorded(flat(), [Step("look", parts=["memory", "reasoner"]), Step("look", parts=["reasoner"])])
    assert "template" not in trace.to_json()
    assert trace.graph.calls == {"memory": 1, "reasoner": 2}


def test_a_report_says_how_graphs_differ_between_tasks_and_between_phrasings(tmp_path):
    def notes_for(observation):
        calls = observation.partition("Call ")[2].partition(".")[0]
        return [{"parts": list(calls), "part_costs": {"a": 2} if "b" in calls else {}}]

    def split(*calls):
        return [flat(instruction=f"Call {one}.", tags={"pair": str(pair)}) for pair, one in enumerate(calls)]

    sets = {"validation": split("a", "ab"), "instruction": split("aa", "ac")}
    report = afield.evaluate(partial(Scripted, notes_for), scenarios=sets, judge=0, out=tmp_path)
    splits = report.summary()["worlds"]["household"]["splits"]
    assert splits["validation"]["structure"] == {
        "episodes": 2,
        "mean_parts": 1.5,
        "mean_edges": 0.5,
        "mean_depth": 1,
        "mean_calls": 1.5,
        "mean_cost": 1,
        "between_tasks": {"pairs": 1, "distance": 0.5, "same_shape": 0},
    }
    change = {"pairs": 2, "distance": pytest.approx((1 / 2 + 2 / 3) / 2), "same_shape": 0.5}
    assert splits["instruction"]["structure_change"] == change
    assert "keeps its shape in 50% of 2 pairs" in report.html()
    assert json.loads((tmp_path / "report.json").read_text())["template"] == list(Scripted.declared_parts)
    with (tmp_path / "report.csv").open(newline="") as file:
        assert next(csv.DictReader(file))["structure_between_tasks_distance"] == "0.5"


def test_an_agent_that_notes_no_parts_has_no_structure():
    report = afield.run(partial(Scripted, lambda observation: []), [flat()]).report()
    assert report.summary()["structure"] is None and "What ran" not in report.html()


@pytest.mark.slow
@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_debugger_draws_the_template_the_graph_and_the_steps(browser, tmp_path, device):
    name = HOSTILE.replace("/", "")
    run = afield.run(partial(Scripted, lambda observation: [*PROGRAM, {"parts": [name]}]), [flat()])
    afield.render(run, file := tmp_path / "run.html")
    with watched_page(browser, f"{file.as_uri()}#episode=0&step=1", file.as_uri(), device) as page:
        shown(page, 0)
        assert page.inner_text(".graph .totals") == "6 parts · 6 edges · 10 calls · depth 3 · cost 7.5"
        assert page.locator(".part.now title").all_text_contents() == ["program/fetch", "program/fetch/step"]
        assert page.locator(".part.idle title").all_text_contents() == ["critic"]
        assert name in page.locator(".part title").all_text_contents()
        assert page.evaluate("document.querySelector('main').scrollWidth <= innerWidth")
        page.locator(".graph .track").first.click(position={"x": 2, "y": 4})
        assert step_of(page) == 0
