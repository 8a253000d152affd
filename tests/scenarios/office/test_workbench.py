import gzip
import json
import shutil
from collections import Counter

import gymnasium
import pytest
from offices import started, wins

import afield
from afield.envs.conformance import check_world
from afield.envs.tool_listing import spell_call, split_listing
from afield.scenarios.ontology import is_test
from support import data, refused

DONE = "send_msg_to_user('done')"
TASKS = "data/processed/queries_and_answers"


@pytest.fixture(scope="module")
def by_id():
    return {scenario.tags["id"]: scenario for scenario in afield.load_scenarios(data("workbench"))}


@pytest.fixture(scope="module")
def recorded(by_id):
    """Each recorded episode, with our replies and our verdict."""
    env = gymnasium.make("afield/Office-v0", scenarios=list(by_id.values()))
    with gzip.open(data("workbench/transcripts.jsonl.gz")) as file:
        episodes = [json.loads(line) for line in file]
    for episode in episodes:
        env.reset(options={"scenario": by_id[f"{episode['domain']}/{episode['index']}"]})
        for step in episode["steps"]:
            observation, _, _, _, info = env.step(spell_call(step["tool"], step["arguments"]))
            step |= {"ours": json.loads(observation), "refusal": info["refusal"]}
        episode["won"] = env.step(DONE)[4]["success"]
    return episodes


@pytest.fixture
def folder(tmp_path):
    """A copy that has only the e-mail tasks."""
    ignored = shutil.ignore_patterns("*.gz", "[!e]*_queries_and_answers.csv")
    return shutil.copytree(
        data("workbench"), tmp_path / "copy", ignore=ignored, copy_function=shutil.copyfile
    )


def edit(path, change):
    path.write_text(change(path.read_text(encoding="utf-8")), encoding="utf-8", newline="")


def test_every_task_is_a_test_and_witnesses_win(by_id):
    counts = Counter(scenario.tags["task"] for scenario in by_id.values())
    assert sorted(counts.values()) == [80, 80, 90, 110, 120, 210]
    assert all(map(is_test, by_id.values()))
    assert all(wins(scenario, *scenario.witness) for scenario in list(by_id.values())[::5])


@pytest.mark.slow
def test_gold_calls_win_and_models_get_workbenchs_verdict(recorded):
    differing = [one for one in recorded if one["source"] != "probe" and one["won"] != one["correct"]]
    assert sum(one["won"] for one in recorded if one["source"] == "gold") == 690
    # This one's subject ends in a "!" that the task does not have.
    assert [(one["domain"], one["index"]) for one in differing] == [("multi_domain", 74)]


@pytest.mark.slow
def test_what_the_models_read_is_what_workbench_replied(recorded):
    def plain(value):
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(plain, value))
        if isinstance(value, str):
            return value.strip()
        return round(value, 6) if isinstance(value, float) else value

    compared = 0
    for episode in recorded:
        for step in episode["steps"] if episode["source"].startswith("model") else ():
            if not any(verb in step["tool"] for verb in ("search", "get_", "count", "find")):
                break  # Replies may differ after a write, as in the id of a sent e-mail.
            if not step["refusal"]:
                assert plain(step["ours"]) == plain(step["result"]), step
                compared += 1
    assert compared > 1000


def test_the_tools_have_workbenchs_names_and_parameters(by_id):
    theirs = json.loads(data("workbench/tools.json").read_text())
    ours = split_listing(started(by_id["email/0"])[1])[1]
    assert [(tool.name, list(tool.parameters["properties"])) for tool in ours] == [
        *[(tool["name"], [one["name"] for one in tool["parameters"]]) for tool in theirs],
        ("send_msg_to_user", ["text"]),
    ]


def test_a_sent_mail_overwrites_nothing_and_can_be_found(by_id):
    env, _ = started(by_id["email/0"])
    env.step('email.delete_email(email_id="00000479")')
    for _ in range(2):
        env.step('email.send_email(recipient="a@b.example", subject="Update", body="Hello")')
    found = json.loads(env.step('email.search_emails(query="hello update")')[0])
    assert [email["email_id"] for email in found] == ["00000500", "00000501"]
    assert len(env.snapshot().objects[0].tables["emails"]) == 501


def test_the_tables_are_saved_once(by_id, tmp_path):
    scenarios = list(by_id.values())[::20]
    afield.save_scenarios(scenarios, tmp_path / "tasks.jsonl")
    assert afield.load_scenarios(tmp_path / "tasks.jsonl") == scenarios
    assert (tmp_path / "tasks.jsonl").stat().st_size < 100_000


def test_the_newer_layout_is_read_and_is_preferred(by_id, folder):
    newer = folder / "data/processed/tasks_and_outcomes/email_tasks_and_outcomes.csv"
    newer.parent.parent.chmod(0o755)  # The original may be read-only.
    newer.parent.mkdir()
    newer.write_text(
        'task,outcome\nDelete my last email from nadia,"[\'email.delete_email.func(""00000479"")\']"'
    )
    assert afield.load_scenarios(folder) == [by_id["email/0"]]


def test_ids_that_a_spreadsheet_has_shortened_are_read(by_id, folder):
    edit(folder / "data/processed/emails.csv", lambda text: "\ufeff" + text.replace("\n00000", "\r\n"))
    assert afield.load_scenarios(folder)[0] == by_id["email/0"]


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("data/processed/calendar_events.csv", "2023-08-01 09:00:00", "1/8/23", r"events.csv:2: event_start"),
        ("data/processed/project_tasks.csv", "due_date", "due", "must name the column 'due_date'"),
        (f"{TASKS}/email_queries_and_answers.csv", "00000479", "9", r"csv:2: a gold call fails: Email not"),
        (f"{TASKS}/email_queries_and_answers.csv", "\"['email.d", "\"[exec('email.d", "csv:2: a gold call"),
    ],
)
def test_a_wrong_file_is_named_with_its_cause(folder, file, old, new, cause):
    edit(folder / file, lambda text: text.replace(old, new, 1))
    with refused(cause):
        afield.load_scenarios(folder)


@pytest.mark.slow
def test_tasks_are_won_by_screen(by_id):
    scenarios = list(by_id.values())[::7]
    env = gymnasium.make("afield/Office-v0", scenarios=scenarios, interface="screen").unwrapped
    for index in range(len(scenarios)):
        observation, _ = env.reset(seed=index)
        assert "RootWebArea" in observation
        assert [env.step(command)[2:4] for command in env.scenario.witness][-1] == (True, False)
        assert env.step(DONE)[4]["success"], env.scenario.tags


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_it_conforms(by_id):
    check_world([by_id[name] for name in ("email/20", "analytics/0", "multi_domain/0")])
