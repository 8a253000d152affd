"""The office generator's witnesses, splits, surprises and mutants, and its use of a user's applications."""

import re
from random import Random

import gymnasium as gym
import pytest

import afield
from afield.envs.office.calls import Call
from afield.envs.office.witness import with_witness
from afield.envs.scenario import as_scenario
from afield.scenarios.office.content import DOMAINS, TASK_TYPES, WORDING
from afield.scenarios.office.generator import OfficeGenerator
from afield.scenarios.office.puzzles.partitions import count_partitions, subsets_with_total
from afield.scenarios.ontology import ontology
from afield.scenarios.surprises import SURPRISES
from support import refused

LIBRARY = """
[applications.library]
title = "Library"

[applications.library.tables.books]
noun = "book"
title = "name"

[applications.library.tables.books.fields]
name = { required = true, examples = ["Emma", "Ulysses", "Beloved", "Dracula", "Kim {1901}", "Walden"] }
shelf = { examples = ["North", "South", "East"] }
copies = { type = "integer" }
borrower = { type = "email" }
due = { type = "date" }
is_rare = { type = "boolean" }

[applications.library.tables.shelves]  # Nothing lists these, so no task may depend on them.
noun = "shelf"
title = "name"
fields = { name = {}, width = { type = "integer" } }

[applications.library.operations]
search_books = { kind = "search", table = "books", fields = ["borrower"], description = "List books." }
get_book = { kind = "get", table = "books", description = "Read about a book." }
update_book = { kind = "update", table = "books", description = "Change a book." }
delete_book = { kind = "delete", table = "books", description = "Withdraw a book." }
"""


def by_tools(split="train", count=1, **parameters):
    return afield.generate("office", split, count, interface="tools", **parameters)


def played(scenario, commands):
    """Every observation, and whether the commands win."""
    env = gym.make("afield/Office-v0", scenarios=[scenario])
    observations = [env.reset()[0]]
    for command in commands:
        observation, *_, info = env.step(command)
        observations.append(observation)
    return observations, info["success"]


def wins(scenario, solution=None):
    if solution is not None:
        scenario = with_witness(scenario.model_copy(update={"solution": solution}))
    return played(scenario, scenario.witness)[1]


def is_write(scenario, call):
    return scenario.apps.operation(call.app, call.operation).writes


@pytest.mark.parametrize("difficulty", [1, 2, 3, pytest.param(4, marks=pytest.mark.slow)])
def test_a_task_is_the_same_in_both_interfaces_and_is_won_in_each(difficulty):
    on_screen = afield.generate("office", count=3, difficulty=difficulty, surprises=True)
    for screen, tools in zip(
        on_screen, by_tools(count=3, difficulty=difficulty, surprises=True), strict=True
    ):
        assert screen.task_id == tools.task_id and screen.id != tools.id
        assert wins(screen) and wins(tools)
        assert len(screen.witness) < screen.max_steps / 2 and len(tools.witness) < tools.max_steps / 2
        assert as_scenario(screen.to_dict()) == screen


@pytest.mark.slow
@pytest.mark.parametrize("split", ["train", "instruction"])
def test_every_task_type_can_be_drawn_and_won(split):
    for name, task in TASK_TYPES.items():
        if not (task.held_out and split == "instruction"):
            (scenario,) = by_tools(
                "task" if task.held_out else split, tasks=name, difficulty=3, seed=len(name)
            )
            assert scenario.tags["task"] == name and wins(scenario)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("split", "task"), [("train", "move_interviews"), ("task", "match_payments"), ("domain", "forward")]
)
def test_the_top_level_always_has_the_payment_beside_another_puzzle(split, task):
    (scenario,) = afield.generate("office", split, 1, difficulty=5, tasks=task)
    tasks = set(scenario.tags["combination"].split(" + "))
    assert {task, "match_payments"} <= tasks and len(tasks & {"share_out_work", "move_interviews"}) == 1
    assert wins(scenario)


def test_the_witness_has_seen_every_id_and_address_that_it_uses():
    for scenario in by_tools(count=6, difficulty=4, layouts=1):
        observations, _ = played(scenario, scenario.witness)
        addresses = [contact["email"] for contact in scenario.records["contacts"]]
        ids = [record["id"] for records in scenario.records.values() for record in records]
        for step, command in enumerate(scenario.witness):
            seen = " ".join(observations[: step + 1])
            assert all(address in seen for address in addresses if address in command), command
            assert all(f'"{one}"' in seen for one in ids if f"'{one}'" in command or f'"{one}"' in command), (
                command
            )


def test_a_value_that_is_looked_up_cannot_be_taken_for_the_field_that_is_set():
    scenarios = by_tools(count=12, difficulty=3, tasks=("assign", "relocate"))
    assert any("join" in scenario.tags["composition"] for scenario in scenarios)
    for scenario in scenarios:
        assert not re.search(r'(?i)make the [^"]+ "[^"]+" the (assignee|location) of', scenario.instruction)


def test_leaving_out_any_one_write_loses():
    for scenario in by_tools(count=4, difficulty=3):
        for index, call in enumerate(scenario.solution):
            if is_write(scenario, call):
                assert not wins(scenario, scenario.solution[:index] + scenario.solution[index + 1 :])


def test_an_ordered_task_is_lost_in_another_order():
    scenarios = by_tools(count=16, difficulty=3)
    ordered = [one for one in scenarios if one.tags["composition"].startswith("then") and not one.infeasible]
    assert ordered
    for scenario in ordered:
        assert not wins(scenario, tuple(call for call in scenario.solution[::-1] if is_write(scenario, call)))


def test_an_impossible_task_may_be_done_in_part_before_it_is_reported():
    scenario = next(one for one in by_tools("validation", 30, seed=1, difficulty=3) if one.infeasible)
    assert scenario.infeasible.partition(" called ")[2] not in str(scenario.records)
    assert scenario.goal.changes and wins(scenario)
    assert not wins(scenario, (Call("sheets", "create_sheet", {"name": "Scratch"}),))


def test_e_mails_agree_with_the_calendar():
    checked = 0
    for scenario in by_tools(count=4):
        for event in scenario.records["events"]:
            for email in scenario.records["emails"]:
                if f'"{event["title"]}"' in email["body"]:
                    assert event["start"][11:] in email["body"] and event["location"] in email["body"]
                    assert (
                        email["sender"] in event["attendees"]
                        and email["date"] < scenario.now < event["start"]
                    )
                    checked += 1
    assert checked


def test_each_paired_split_changes_one_thing():
    for validation, instruction, task, environment in zip(
        *(by_tools(split, 4) for split in ("validation", "instruction", "task", "environment")), strict=True
    ):
        assert validation.records == instruction.records == task.records == environment.records
        assert validation.goal == instruction.goal == environment.goal != task.goal
        assert validation.layout == instruction.layout == task.layout != environment.layout
        assert validation.instruction == environment.instruction != instruction.instruction


def test_unseen_layouts_share_no_name_of_an_application_or_field_with_trained_ones():
    def names(split):
        layouts = [scenario.layout for scenario in by_tools(split, 12, difficulty=1)]
        return {
            name
            for layout in layouts
            for name in (layout.app("mail"), layout.tool("mail", "send_email"), layout.word("assignee"))
        }

    assert names("train").isdisjoint(names("environment"))


def test_held_out_domains_and_sentences_share_nothing_with_trained_ones():
    def words(is_held_out):
        domains = [domain for domain in DOMAINS.values() if domain.held_out == is_held_out]
        return {
            word for one in domains for word in (*one.topics, *one.projects, *one.departments, *one.skills)
        }

    assert words(True).isdisjoint(words(False))
    sayings = [*TASK_TYPES.values(), *WORDING.puzzles.values(), *WORDING.generic.values()]
    assert {one for saying in sayings for one in saying.say}.isdisjoint(
        one for saying in sayings for one in saying.held_out_say
    )


@pytest.mark.parametrize("surprise", SURPRISES)
def test_each_surprise_changes_the_scenario_and_leaves_it_winnable(surprise):
    for plain, surprised in zip(by_tools(count=3), by_tools(count=3, surprises=surprise), strict=True):
        assert surprised.tags["surprises"] == surprise and surprised.id != plain.id
        assert wins(surprised)


def test_an_ambiguous_name_fits_two_records_and_only_a_question_about_it_is_answered():
    for scenario in by_tools(count=6, surprises="ambiguity"):
        (question,) = [command for command in scenario.witness if command.startswith("ask(")]
        observations, _ = played(scenario, ["ask('Is it raining?')", question])
        assert [scenario.clarification in observation for observation in observations] == [False, False, True]
        name = question.split('"')[1] if '"' in question else scenario.subjects[0] + " "
        titles = [
            record[scenario.apps.tables[table].title]
            for table, records in scenario.records.items()
            for record in records
        ]
        assert sum(title.startswith(name) for title in titles) == 2


def test_mutants_of_mutants_stay_in_their_split_and_can_be_won():
    generator = OfficeGenerator("train", {"interface": "tools", "layouts": 3, "surprises": "decoy"})
    trained_layouts = {scenario.layout_id for scenario in by_tools(count=15, layouts=3, difficulty=1)}
    scenario, rng = generator(0, 0), Random(0)
    for _ in range(8):
        mutant = generator.mutate(scenario, rng)
        assert mutant.id != scenario.id and mutant.layout_id in trained_layouts and wins(mutant)
        scenario = mutant
    with refused("cannot be mutated"):
        generator.mutate(by_tools("domain")[0], rng)


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["uniform", "plr", "accel", "failures"])
def test_a_curriculum_keeps_giving_scenarios(strategy):
    curriculum = afield.curriculum("office", strategy, interface="tools", difficulty=1)
    for _ in range(3):
        scenarios = curriculum.sample(3)
        curriculum.update([scenario.id for scenario in scenarios], [False, True, False])
    assert all(map(wins, scenarios))


@pytest.mark.parametrize("difficulty", [1, pytest.param(4, marks=pytest.mark.slow)])
def test_a_users_application_gets_records_and_tasks(tmp_path, difficulty):
    (path := tmp_path / "library.toml").write_text(LIBRARY, encoding="utf-8")
    added = set(ontology("office", {"content": path})["agency"]) - set(ontology("office")["agency"])
    settable = {f"set_books_{field}" for field in ("shelf", "copies", "borrower", "due")}
    assert added == settable | {"ask_books_copies", "delete_book"}
    for task in sorted(added):
        (scenario,) = afield.generate(
            "office", content=path, tasks=task, difficulty=difficulty, seed=len(task)
        )
        assert {book["shelf"] for book in scenario.records["books"]} <= {"North", "South", "East"}
        assert " book" in scenario.instruction and wins(scenario)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"tasks": "foward"}, "unknown task 'foward'; did you mean 'forward'"),
        ({"domains": "lawfirm"}, "did you mean 'law-firm'"),
        ({"tasks": "match_payments"}, "needs a higher difficulty than 2"),
        ({"interface": "api"}, "interface"),
        (
            {"tasks": "ask_phone", "difficulty": 1, "surprises": "glitch"},
            "no office task with these parameters",
        ),
    ],
)
def test_parameters_that_allow_no_task_are_refused(parameters, message):
    with refused(message):
        afield.generate("office", **parameters)


def test_subsets_and_partitions_are_counted_as_by_hand():
    assert sorted(subsets_with_total([1, 2, 3, 4], 5)) == [0b0110, 0b1001]
    everything = range(4)
    assert count_partitions([1, 2, 3, 4], [everything, everything], [5, 5]) == 2
    assert count_partitions([1, 2, 3, 4], [[0, 1, 3], everything], [5, 5]) == 1
    assert count_partitions([1, 2, 3, 4], [everything, everything], [3, 4]) == 0
