import json
from random import Random

import jsonschema
import pytest
from offices import BUYER, CLERK, ODD_LAYOUT, office_scenario, small_tasks, started, wins

import afield
from afield.envs.office.call_syntax import parse_call
from afield.envs.office.layout import Layout
from afield.envs.tool_listing import spell_call, split_listing


def reply(command, **fields):
    env, _ = started(office_scenario(**fields))
    return json.loads(env.step(command)[0])


def test_a_layout_gives_the_tools_their_names_and_shapes():
    event = {"title": "Budget review", "duration": 30}
    plain = event | {"id": "e1", "start": "2031-03-05 14:00", "attendees": [BUYER, CLERK]}
    odd = event | {"ref": "e1", "begins": "2031-03-05T14:00:00", "guests": f"{BUYER}, {CLERK}"}
    assert reply('calendar.search_events(query="budget")') == {
        "results": [plain],
        "total": 1,
        "page": 1,
        "pages": 1,
    }
    assert reply('agenda.search_events(begins_min="2031-03-01", page=2)', layout=ODD_LAYOUT) == {
        "ok": True,
        "data": [odd],
        "meta": {"total": 2, "page": 2, "pages": 2},
    }
    refusal = reply('agenda.amend(ref="e1", field="begins", new_value="soon")', layout=ODD_LAYOUT)
    assert refusal["error"].startswith("begins: 'soon' is not a date")
    assert "no tool" in reply('calendar.update_event(id="e1", duration=5)', layout=ODD_LAYOUT)["error"]


def test_a_sheet_is_shown_with_its_values_and_formulas():
    assert reply('sheets.append_row("s1", ["All, so far", "=B2+B3"])') == {
        "id": "s1",
        "name": "Costs",
        "rows": [{"row": 4, "A": "All, so far", "B": 1215.5}],
        "formulas": {"B4": "=B2+B3"},
    }


@pytest.mark.parametrize("scenario", small_tasks())
def test_a_witness_wins_and_keeps_to_the_listed_schemas(scenario):
    assert wins(scenario, *scenario.witness)
    tools = {tool.name: tool for tool in split_listing(started(scenario)[1])[1]}
    for spelled in map(parse_call, scenario.witness):
        if not spelled.positional:
            jsonschema.validate(spelled.keywords, tools[spelled.name].parameters)


@pytest.mark.parametrize("text", ["", "a\\n\\", 'it\'s "so"\n\t\x00', "é 😀", "), x=(1", "#1", '"""'])
def test_any_text_comes_through_a_call_in_pythons_and_jsons_spelling(text):
    for command in (spell_call("a.b", {"x": text}), f"a.b(x={text!r})", f"a.b(x={json.dumps(text)},)"):
        assert parse_call(f"Action: ```python\n{command}\n```") == ("a.b", (), {"x": text})


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("open the mail", "not a call"),
        ('mail.get_emial(id="m1")', "did you mean 'mail.get_email'"),
        ("mail.get_email(id=m1)", "expected a quoted text"),
        ('mail.get_email(id=__import__("os").getcwd())', "at character 19"),
        ('mail.get_email(id="m" + "1")', "expected a comma"),
        ('mail.get_email(id="m1"', "found the end"),
        ('mail.get_email("m1", id="m2")', "given twice"),
        ('mail.get_email("m1", "m2")', "at most 1 arguments"),
        ('mail.get_email(id="m1"); mail.delete_email(id="m1")', "one call at a time"),
        ("mail.get_email(id=[[1]])", "expected a quoted text"),
        ("mail.get_email(id=None)", "id: a value is required"),
        ('mail.search_emails(query="\ud800")', "no character"),
    ],
)
def test_a_malformed_call_is_refused_with_its_cause(command, cause):
    assert cause in reply(command)["error"]


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_the_tools_pass_the_conformance_suite():
    afield.check_world(small_tasks())


@pytest.mark.parametrize("layout", [Layout(), ODD_LAYOUT])
def test_any_arguments_get_json_and_a_refusal_changes_nothing(layout):
    rng = Random(0)
    texts = ["m1", "e1", "f1", "f2", "d1", "d2", "s1", "t1", "Plans", BUYER, "2031-03-04", "2031-03-04 09:00"]
    values = [
        *texts,
        "B2",
        "=B2",
        "=SUM(",
        "title",
        "name",
        "",
        " ",
        "{x}",
        0,
        -1,
        2.5,
        1e99,
        True,
        None,
        [],
        texts,
    ]
    env, opening = started(office_scenario(layout=layout, max_steps=5000))
    tools = [tool for tool in split_listing(opening)[1] if "." in tool.name]
    for _ in range(1500):
        tool, key = rng.choice(tools), env.state_key()
        names = [
            name
            for name in tool.parameters["properties"]
            if name in tool.parameters["required"] or rng.random() < 0.2
        ]
        observation, *_, info = env.step(tool.command({name: rng.choice(values) for name in names}))
        assert ("error" in json.loads(observation)) == bool(info["refusal"])
        assert not info["refusal"] or env.state_key() == key
    assert len(env.snapshot().objects[0].written) > 15
