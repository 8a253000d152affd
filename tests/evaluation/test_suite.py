import hashlib
import json
import lzma
from collections import Counter

import pytest

import afield
from afield.agents.config import ModelSettings
from afield.agents.factory import AgentFactory, AgentLabel
from afield.agents.language.protocol import CHARACTERS_PER_TOKEN, length_of
from afield.evaluation.running.frozen_suite import frozen_suite
from afield.evaluation.running.runner import EpisodeRunner
from afield.evaluation.running.session import Session
from afield.evaluation.running.token_estimate import estimate_tokens
from afield.scenarios.suites import frozen
from support import refused

MINI = "afield-1-mini"
HASHES = {
    "afield-1": "3e07c7a07c259cb28f24027dd70c054fd05c7e446a009e4d75c50cb34b6112e7",
    MINI: "162e2077ac006afcadbebd8f320b818657e36183c815a6d36c64730f0ad64601",
}
WITNESS = AgentLabel(name="witness", privileged=True, sees_legal_actions=True)


class GivesUp:
    def reset(self, observation, info, seed): ...

    def act(self, observation, info):
        return afield.Step("report_infeasible('no')", tokens=7, model="tiny-1")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    afield.evaluate(GivesUp, suite=MINI, out=folder, judge=0)
    return folder


def counted(scenarios, *tags):
    return Counter((one.world, *(one.tags[tag] for tag in tags)) for one in scenarios)


def test_the_file_is_small_and_has_the_published_hashes():
    file = frozen.FOLDER / "afield-1.jsonl.xz"
    lines = lzma.decompress(file.read_bytes()).splitlines(keepends=True)
    assert file.stat().st_size < 3_000_000
    assert hashlib.sha256(b"".join(lines)).hexdigest() == HASHES["afield-1"]
    assert hashlib.sha256(b"".join(lines[:100])).hexdigest() == HASHES[MINI]


def test_the_mini_suite_is_balanced():
    mini = afield.load_suite(" Afield-1-MINI")
    assert len({one.id for one in mini}) == 100
    assert list(counted(mini, "difficulty").values()) == [5] * 20
    assert len(counted(mini, "difficulty", "split")) == 80
    assert list(Counter(one.tags["split"] for one in mini).values()) == [25] * 4


@pytest.mark.slow
def test_the_suite_is_balanced_and_every_witness_wins():
    suite = afield.load_suite("afield-1")
    assert list(counted(suite, "difficulty", "split").values()) == [10] * 80
    assert [one.id for one in suite[:100]] == [one.id for one in afield.load_suite(MINI)]
    assert len({one.id for one in suite}) == 800
    shown = hashlib.sha256()
    for scenario in suite:
        session = Session(scenario, WITNESS)
        shown.update(f"{scenario.id}{session.observation}".encode())
        for command in scenario.witness:
            shown.update(session.step(command).observation.encode())
        assert session.info["success"], scenario.id
    # A release that words or rules these episodes differently gives figures that no longer compare.
    assert shown.hexdigest()[:16] == "fa161f955b2b7310"


@pytest.mark.slow
@pytest.mark.parametrize("world", ["household", "navigation", "web", "office"])
def test_todays_training_scenarios_share_nothing_that_the_suite_holds_out(world):
    training = [one for level in (1, 2, 3) for one in afield.generate(world, count=40, difficulty=level)]
    suite = [one for one in afield.load_suite("afield-1") if one.world == world]
    assert afield.audit(training, suite)["leaks"] == 0


def test_an_unknown_or_damaged_suite_is_refused(monkeypatch, tmp_path):
    with refused("did you mean 'afield-1'"):
        afield.load_suite("afield1")
    monkeypatch.setattr(frozen, "FOLDER", tmp_path)
    monkeypatch.setitem(frozen.SUITES, "other", frozen.FrozenSuite("other", "other.xz", 1, "0" * 64))
    for content in (lzma.compress(b"{}\n"), b"not packed"):
        (tmp_path / "other.xz").write_bytes(content)
        with refused("is not the suite other"):
            afield.load_suite("other")


@pytest.mark.parametrize(
    "option",
    [
        "web",
        "--episodes 3",
        "--split task",
        "--scenarios x.jsonl",
        "--seed 1",
        "--max-steps 9",
        "--set difficulty=1",
        "--hold-out x.toml",
        "--repeats 2",
        "--lifelong --memory m.db",
    ],
)
def test_options_that_change_the_figures_meaning_are_refused(cli, option):
    code, _, message = cli(f"evaluate --suite afield-1 {option}")
    assert code == 2
    assert f"Leave out: {option.split()[0].replace('web', 'WORLD')}" in message


def test_python_refuses_them_too():
    with refused("Leave out: seed, max_steps, surprises"):
        afield.evaluate("planner", suite=MINI, seed=3, max_steps=5, surprises=True)


def test_an_agent_with_numbered_actions_is_refused_before_it_plays():
    class Numbered(GivesUp):
        view = "tensor"

    with refused("need words"):
        afield.evaluate(Numbered, suite=MINI)


def test_an_agent_that_learned_from_a_test_split_is_refused(tmp_path):
    memory = tmp_path / "memory.db"
    afield.run("planner", afield.generate("household", "environment"), memory=memory, lifelong=True)
    with refused("has learned from household/environment"):
        afield.evaluate("planner", suite=MINI, memory=memory)


@pytest.mark.slow
def test_the_report_has_one_figure_and_what_repeats_it(cli, run):
    impossible = sum(bool(one.infeasible) for one in afield.load_suite(MINI))
    code, printed, _ = cli(f"report {run} --out again")
    assert code == 0
    assert printed.startswith(f"{MINI}: {impossible}.0% (95% interval ")
    for part in ("By world", "By held-out level", "By difficulty", "harm", "steps", "tokens"):
        assert part in printed
    for text in (printed, (run / "report.html").read_text()):
        for part in (HASHES[MINI], afield.__version__, "tiny-1", "the text view", "one at each scenario"):
            assert part in text
    assert cli(f"export {run} --out rows.jsonl --include task")[2].count("frozen suite") == 1


def changed(line, **fields):
    return json.dumps(json.loads(line) | fields)


def with_a_loss_won(lines):
    number = next(number for number, line in enumerate(lines) if json.loads(line)["outcome"] == "failure")
    return [*lines[:number], changed(lines[number], outcome="success"), *lines[number + 1 :]]


def with_scenario(lines, **fields):
    return [changed(lines[0], scenario=json.loads(lines[0])["scenario"] | fields), *lines[1:]]


TAMPERINGS = {
    "Missing: 1 of 100": lambda lines: lines[:-1],
    "Repeated": lambda lines: [*lines, lines[3]],
    "Missing: an earlier try": lambda lines: [changed(lines[0], trial=2), *lines[1:]],
    "do not replay as recorded": with_a_loss_won,
    "not one of the suite's (episode 0)": lambda lines: with_scenario(lines, max_steps=9999),
    "not one of the suite's (episode 0).": lambda lines: with_scenario(lines, tags={}),
    "seed is not the suite's": lambda lines: [changed(lines[0], seed=5), *lines[1:]],
    "seed is not the suite's (episode 99)": lambda lines: [*lines[:-1], changed(lines[-1], seed=0)],
    "numbered actions": lambda lines: [
        changed(lines[0], env_arguments={"view": "tensor", "max_steps": None})
    ],
    "step limit": lambda lines: [
        changed(lines[0], env_arguments={"view": "text", "max_steps": 9}),
        *lines[1:],
    ],
    "another agent": lambda lines: [*lines[:-1], changed(lines[-1], agent=WITNESS.model_dump())],
}


@pytest.mark.slow
def test_replay_confirms_a_figure_from_the_traces_alone(cli, run, tmp_path):
    lines = (run / "episodes.jsonl").read_text().splitlines()
    (tmp_path / "theirs.jsonl").write_text("\n".join(reversed(lines)))
    claimed = json.loads((run / "report.json").read_text())
    code, printed, _ = cli("replay theirs.jsonl --json")
    assert code == 0
    assert json.loads(printed)["suite"] == {
        "name": MINI,
        "sha256": HASHES[MINI],
        "problems": [],
        "success_rate": claimed["success_rate"],
        "interval": claimed["interval"],
    }

    (tmp_path / "report.json").write_text(json.dumps(claimed | {"success_rate": 0.9}))
    code, printed, _ = cli("replay theirs.jsonl")
    assert code == 1 and "report.json has success_rate 0.9" in printed


@pytest.mark.slow
@pytest.mark.parametrize("problem", TAMPERINGS)
def test_replay_notices_tampering(cli, run, tmp_path, problem):
    lines = (run / "episodes.jsonl").read_text().splitlines()
    (tmp_path / "theirs.jsonl").write_text("\n".join(TAMPERINGS[problem](lines)))
    code, printed, _ = cli("replay theirs.jsonl")
    assert code == 1
    assert f"not a result on {MINI}" in printed and problem in printed


@pytest.mark.slow
def test_traces_without_their_tags_do_not_confirm_a_suites_report(cli, run, tmp_path):
    first = (run / "episodes.jsonl").read_text().splitlines()[0]
    (tmp_path / "theirs.jsonl").write_text(with_scenario([first], tags={})[0])
    assert cli("replay theirs.jsonl")[0] == 0
    (tmp_path / "report.json").write_text((run / "report.json").read_text())
    code, printed, _ = cli("replay theirs.jsonl")
    assert code == 1 and "not one of the suite's" in printed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"trial": 2}, 2, "no first try"),
        ({"extra_moves": 2**70}, 2, "extra_moves"),
        ({"grades": {"shortest": 10**400}}, 2, "grades.shortest"),
        ({"grades": {"error": "\ud800"}}, 1, "Missing"),
    ],
)
def test_replay_names_what_is_wrong_with_an_unusable_trace(cli, run, tmp_path, fields, status, cause):
    first = (run / "episodes.jsonl").read_text().splitlines()[0]
    (tmp_path / "theirs.jsonl").write_text(changed(first, **fields))
    code, printed, message = cli("replay theirs.jsonl")
    assert code == status and cause in printed + message


@pytest.mark.slow
def test_the_estimate_comes_before_the_first_call_of_a_model(capsys):
    said_before = []

    def chat(messages):
        said_before.append(capsys.readouterr().err)
        raise afield.Outage("no credit")

    with pytest.raises(afield.Outage):
        afield.evaluate(chat, suite=MINI)
    assert "prompt tokens" in said_before[0]


@pytest.mark.slow
def test_a_model_among_a_coordinators_options_gets_an_estimate(tmp_path, capsys):
    file = tmp_path / "agent.toml"
    file.write_text("""
        coordinator.options.cheap.reasoner = "random"
        coordinator.options.dear.reasoner = "react"
        coordinator.options.dear.model = { name = "paid", base_url = "http://127.0.0.1:9", context = 4321 }
    """)
    frozen_suite(MINI, EpisodeRunner(AgentFactory(file)), {})  # It plays nothing, so no request is sent.
    assert "a context of 4,321 tokens" in capsys.readouterr().err


@pytest.mark.slow
def test_the_estimate_is_near_what_react_sends():
    scenarios = afield.load_suite(MINI)[:20]
    sent = []
    for scenario in scenarios:
        commands = iter(scenario.witness)

        def chat(messages, commands=commands):
            sent.append(sum(map(length_of, messages)) / CHARACTERS_PER_TOKEN)
            return f"Action: {next(commands)}"

        assert afield.run(chat, [scenario]).success_rate == 1
    assert estimate_tokens(scenarios, ModelSettings(), 1).by_witness == pytest.approx(sum(sent), rel=0.2)
