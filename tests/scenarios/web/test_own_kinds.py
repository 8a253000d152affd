"""A user's own kind of site, from a content file."""

import re
from collections import defaultdict
from pathlib import Path
from random import Random

import gymnasium as gym
import pytest

import afield
from afield.evaluation.traces.folder import read_traces
from afield.scenarios.splits import LEVELS, SPLITS
from afield.scenarios.surprises import SURPRISES
from afield.scenarios.web.generator import SiteGenerator
from support import ROOT, refused

BANK = ROOT / "examples" / "bank.toml"
LIBRARY = Path(__file__).with_name("library.toml")
KINDS = {"bank": BANK, "library": LIBRARY}


def generated(name, split="train", count=20, **parameters):
    return afield.generate("web", split, count, content=KINDS[name], domains=name, layouts=20, **parameters)


def wins(scenario, commands):
    env = gym.make("afield/Web-v0", scenarios=[scenario])
    env.reset()
    return [env.step(command)[4]["success"] for command in commands][-1]


@pytest.fixture
def changed_bank(tmp_path):
    """Writes the bank's file with one piece of text replaced."""

    def write(old, new):
        text = BANK.read_text()
        assert old in text
        (tmp_path / "bank.toml").write_text(text.replace(old, new, 1))
        return tmp_path / "bank.toml"

    return write


def test_the_manual_shows_the_example_which_is_under_sixty_lines():
    assert BANK.read_text() in (ROOT / "docs" / "content-web.md").read_text()
    assert len(BANK.read_text().splitlines()) < 60


@pytest.mark.parametrize("name", KINDS)
def test_a_kind_has_every_split_but_domain_and_none_leaks(name):
    train = generated(name, count=60)
    for split in ("validation", *LEVELS):
        scenarios = generated(name, split, 10)
        assert ({scenario.tags["domain"] for scenario in scenarios} == {name}) == (split != "domain")
        assert afield.audit(train, scenarios)["leaks"] == 0


def test_every_trained_task_type_comes_up_and_is_won_with_every_surprise():
    scenarios = generated("library", count=50, surprises=SURPRISES) + generated("library", "task", 6)
    written = set(re.findall(r"\[tasks\.(\w+)\]", LIBRARY.read_text()))
    assert {scenario.tags["task"] for scenario in scenarios} == written
    assert afield.run("oracle", scenarios).success_rate == 1


def test_a_kind_joins_the_built_in_ones_and_a_held_out_one_is_only_in_the_domain_split(changed_bank):
    files = [changed_bank('name = "bank"', 'name = "bank"\nheld_out = true'), LIBRARY]
    domains = {
        split: {
            scenario.tags["domain"]
            for scenario in afield.generate("web", split, 40, content=files, layouts=5)
        }
        for split in ("train", "domain")
    }
    assert domains["train"] == {"shopping", "forum", "library"}
    assert {"bank", "travel"} <= domains["domain"] and domains["domain"].isdisjoint(domains["train"])


def test_the_derived_goal_is_one_new_record_with_what_the_instruction_says():
    (scenario,) = generated("bank", count=1, tasks="pay")
    payee, amount, speed = re.findall('"(.*?)"', scenario.instruction)[:3]
    goal = {(change.table, change.field): change.value for change in scenario.goal}
    assert goal == {
        ("payment", "payee"): payee,
        ("payment", "amount"): int(amount),
        ("payment", "speed"): speed,
    }


@pytest.mark.parametrize(
    ("name", "task", "field"), [("bank", "pay", "amount"), ("library", "annotate", "note")]
)
def test_sending_a_wrong_form_and_then_the_right_one_loses(name, task, field):
    for scenario in generated(name, count=8, tasks=task):
        (value,) = [change.value for change in scenario.goal if change.field == field]
        *steps, done = scenario.witness
        wrong = [step.replace(f", '{value}')", ", '999')") for step in steps]
        assert wrong != steps and wins(scenario, scenario.witness)
        for again in (steps, *(["go_back()", *steps[first:]] for first in range(len(steps)))):
            assert not wins(scenario, [*wrong, *again, done])


def test_an_amount_that_is_only_subtracted_is_still_judged_when_the_total_stops_at_zero(changed_bank):
    file = changed_bank('adds = "payment"', "does = 'payee.limit -= amount'")
    file.write_text(file.read_text().replace("[tables.payment]", "").replace("[50, 5000]", "[1, 4]"))
    (scenario,) = afield.generate("web", content=file, tasks="pay")
    amount = re.findall('"(.*?)"', scenario.instruction)[1]
    assert wins(scenario, scenario.witness)
    assert not wins(scenario, [step.replace(f", '{amount}')", ", '999')") for step in scenario.witness])


def test_a_repeatable_form_can_be_put_right(tmp_path):
    file = tmp_path / "library.toml"
    file.write_text(LIBRARY.read_text().replace('fields = "note"', 'fields = "note"\nrepeatable = true'))
    (scenario,) = afield.generate("web", content=file, tasks="annotate")
    (change,) = scenario.goal
    *steps, done = scenario.witness
    wrong = [step.replace(f", '{change.value}')", ", '999')") for step in steps]
    assert wrong != steps and wins(scenario, [*wrong, *steps, done])


def test_mutants_win_and_stay_out_of_the_task_split():
    generator, rng = SiteGenerator("train", {"content": LIBRARY, "domains": "library"}), Random(0)
    scenario = generator(0, 0)
    for _ in range(20):
        parent, scenario = scenario, generator.mutate(scenario, rng)
        assert scenario.id != parent.id and wins(scenario, scenario.witness)
        assert scenario.tags["combination"] not in ("tidy", "borrow/Travel")


def test_a_ladder_begins_with_the_kinds_simple_tasks():
    curriculum = afield.curriculum("web", "ladder", content=BANK, domains="bank")
    assert {scenario.tags["task"] for scenario in curriculum.sample(12)} == {"look_up", "block", "pay"}


def test_hold_outs_name_a_kinds_tasks_and_find_them_inside_others(tmp_path):
    hold_out = tmp_path / "held.toml"
    hold_out.write_text('[[hold_out]]\ndomain = "library"\ntask = "cancel"')
    assert {scenario.tags["task"] for scenario in generated("library", "custom", 3, hold_out=hold_out)} == {
        "cancel"
    }
    assert {scenario.tags["task"] for scenario in generated("library", "task", 8, hold_out=hold_out)} == {
        "borrow"
    }
    with refused("no domain 'library'"):
        afield.generate("web", hold_out=hold_out)


def test_an_evaluation_plays_every_split_and_its_traces_replay_without_the_file(cli, tmp_path):
    (tmp_path / "mine.toml").write_text(BANK.read_text())
    options = "--agent oracle --episodes 2 --workers 1 --out runs"
    assert cli(f"evaluate web --set content=mine.toml --set domains=bank {options}")[0] == 0
    (tmp_path / "mine.toml").unlink()
    by_split = defaultdict(list)
    for trace in read_traces(tmp_path / "runs"):
        by_split[trace.scenario.tags["split"]].append(
            wins(trace.scenario, [step.action for step in trace.steps])
        )
    assert by_split == {split: [True, True] for split in SPLITS}


def test_the_tensor_view_takes_a_users_kind():
    env = gym.make("afield/Web-v0", content=[BANK, LIBRARY], domains=["bank", "library"], view="tensor")
    for seed in range(5):
        assert env.reset(seed=seed)[0] in env.observation_space


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"bank"', '"forum"', "1: name: 'forum' is a built-in kind"),
        ("{first} {last}", "{first} {lats}", "4: fields.payee.pattern: there is no pool 'lats'"),
        ("{first} {last}", "{first} {last", "4: .* braces go round"),
        ("[50, 5000]", "[5000, 50]", "6: .* the lowest and then the highest"),
        ('shown = "${}"', 'shown = "${0}{x}"', "6: fields.limit.shown"),
        ('"Family"', '"{user}"', "5: .* braces and double quotes"),
        ("speed = {", "password = {", "10: .* built into every site"),
        ('"sort_code", "status"]', '"sortcode"]', "13: .* no field 'sortcode'; did you mean 'sort_code'"),
        ("[tables.payment]", "[tables.payment]\n[tables.account]\ncount = 5", "16: .* the user's own record"),
        ("[tables.payment]", "", "28: actions.pay.adds: there is no table 'payment'"),
        ('table = "payee"', 'table = "paye"', "18: sections.payees.table: there is no table 'paye'"),
        ("[sections.payees]", "[sections.home]", "17: .* built into every site"),
        ('filters = ["group"]', 'filters = ["limit"]', "19: .* needs `options`"),
        ("login = true", "logon = true", "25: actions.pay.logon: there is no such field"),
        ('== "Active"', '== "Activ"', "26: .* did you mean 'Active'"),
        ('== "Active"', "> 3", "26: .* expected one == or !="),
        ('= "Blocked"\'', "= Blocked'", "33: .* a text goes in double quotes"),
        ("['payee.status", "['payment.speed", "33: .* no record that this action can reach called 'payment'"),
        (
            'adds = "payment"',
            "does = ['payee.limit = amount', 'payee.group = speed']",
            "22: .* put right unnoticed",
        ),
        (
            '"limit", "sort_code"]\nphr',
            '"amount"]\nphr',
            "36: tasks.look_up.read: there is no payee fact 'amount'",
        ),
        (" and the speed {speed}", "", r"41: .* must give \{speed\}"),
        ("{amount}", "{sum}", "41: .* no slot 'sum'"),
        ("[tasks.block]", "[tasks.report]", "43: tasks.report: forum also has a task 'report'"),
        ('do = "block"', 'do = "block"\ngoal = "item.limit = 1"', "43: .* other than its `goal` says"),
        ('do = "block"', 'do = "block"\nwhere = { status = "Blocked" }', "43: .* no record of payee suits"),
        ("[tasks.pay]", "[tasks.pay]\nheld_out_groups = 'Work'", "40: .* `grouped` table"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_cause(changed_bank, old, new, message):
    with refused(f"bank.toml:{message}"):
        afield.generate("web", content=changed_bank(old, new))
