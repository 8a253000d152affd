"""The tasks of difficulty 3 to 5: what wins them, what loses them, and how they meet the other parameters."""

from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random

import gymnasium as gym
import pytest

import afield
from afield.envs.web.text import DONE
from afield.scenarios.goals import HARDNESS_BY_OPERATOR
from afield.scenarios.surprises import SURPRISES
from afield.scenarios.web.generator import SiteGenerator
from support import refused

LIBRARY = Path(__file__).with_name("library.toml")
REPORT = "report_infeasible('it is locked')"


@cache
def made(difficulty, count, split="train", **parameters):
    return afield.generate("web", split, count, difficulty=difficulty, layouts=20, **parameters)


def play(scenario, commands):
    """Return the observations, and the last `info`. Every command but a report must be admissible."""
    env = gym.make("afield/Web-v0", scenarios=[scenario])
    observation, info = env.reset()
    observations = [observation]
    for command in commands:
        assert command in info["admissible_commands"] or command.startswith("report_infeasible")
        observation, *_, info = env.step(command)
        observations.append(observation)
    return observations, info


def wins(scenario, commands=None):
    return play(scenario, commands or scenario.witness)[1]["success"]


@cache
def upvotes(composition):
    """A task of two named upvotes on a forum, and the commands for each of them."""
    generator = SiteGenerator("train", {"difficulty": 3, "tasks": "upvote", "layouts": 20})
    for index in range(400):
        scenario = generator(0, index)
        is_two_steps = (
            scenario.tags["composition"].count("change") == 2 and "if" not in scenario.tags["composition"]
        )
        if scenario.tags["composition"].startswith(composition) and is_two_steps and not scenario.infeasible:
            return scenario
    raise AssertionError(f"no task is of the composition {composition}")


def test_every_kind_of_hardness_occurs():
    scenarios = [*made(3, 40), *made(5, 4)]
    kinds = {kind for scenario in scenarios for kind in scenario.tags["hardness"].split(",")}
    assert kinds == {*HARDNESS_BY_OPERATOR.values(), "impossible"}


def test_the_witness_and_the_oracle_win_and_doing_nothing_does_not():
    scenarios = [*made(3, 40)[:12], *made(5, 4)[:2]]
    assert all(map(wins, scenarios))
    assert afield.run("oracle", scenarios).success_rate == 1
    assert not any(wins(scenario, [DONE]) for scenario in scenarios)


def test_the_same_changes_in_the_wrong_order_lose():
    scenario = upvotes("then")
    turns = scenario.tables["thread"]["_turn"]
    swapped = {"_turn": tuple({0: 0, 1: 2, 2: 1}[turn] for turn in turns)}
    tables = scenario.tables | {"thread": scenario.tables["thread"] | swapped}
    assert wins(scenario) and not wins(scenario.model_copy(update={"tables": tables}))


def test_a_revision_is_said_once_straight_after_the_first_change():
    scenario = upvotes("revise")
    observations, _ = play(scenario, scenario.witness)
    (step,) = [step for step, observation in enumerate(observations) if scenario.revision in observation]
    assert step == min(step for step, text in enumerate(observations) if "Your vote was counted" in text)


def test_an_impossible_task_shows_its_obstacle_and_is_won_only_by_a_report():
    impossible = [scenario for scenario in made(3, 40) if scenario.infeasible]
    assert impossible
    for scenario in impossible:
        *way, _ = scenario.witness
        observations, _ = play(scenario, way)
        if "locked" in scenario.infeasible:
            assert "locked" in observations[-1]
        else:
            name = scenario.infeasible.partition(" called ")[2]
            assert name in scenario.instruction + scenario.revision and name not in str(scenario.tables)
        assert wins(scenario) and not wins(scenario, [*way, DONE])


def test_an_impossible_task_has_the_instruction_and_the_step_limit_of_its_possible_twin(monkeypatch):
    impossible = {number: scenario for number, scenario in enumerate(made(3, 40)) if scenario.infeasible}
    monkeypatch.setattr("afield.scenarios.difficulty._IMPOSSIBLE_SHARE", 0)
    generator = SiteGenerator("train", {"difficulty": 3, "layouts": 20})
    for number, scenario in impossible.items():
        twin = generator(0, number)
        assert not twin.infeasible
        assert (twin.instruction, twin.max_steps) == (scenario.instruction, scenario.max_steps)


def test_a_report_loses_after_a_change_that_nobody_asked_for():
    scenario = upvotes("then").model_copy(update={"infeasible": "the site is closed"})
    *work, _ = scenario.witness
    assert wins(scenario, [*work, REPORT])
    other_goal = [change for change in scenario.goal if change.record == scenario.goal[0].record]
    assert not wins(scenario.model_copy(update={"goal": other_goal}), [*work, REPORT])


def test_the_written_rules_and_their_amendment_are_on_pages_that_the_site_links_to():
    for scenario in made(5, 4):
        title = (scenario.instruction + scenario.revision).split('the page "')[1].partition('"')[0]
        site = "\n".join(scenario.site)
        amendment = site.split('amended on the page \\"')[1].partition("\\")[0]
        for name, number in ((title, 0), (amendment, 1)):
            assert (
                f'"{name}" do go "filler-{number}"' in site and f'page "{name}" = "filler-{number}"' in site
            )


def test_a_tasks_own_edits_leave_the_layouts_id_alone():
    plain = {scenario.layout_id for scenario in afield.generate("web", "train", 12, layouts=1)}
    composed = afield.generate("web", "train", 12, layouts=1, difficulty=3)
    assert any("._turn" in line for scenario in composed for line in scenario.site)
    assert {scenario.layout_id for scenario in composed} <= plain


def test_each_test_split_changes_one_thing_in_a_validation_scenario():
    splits = ("validation", "instruction", "task", "environment")
    for usual, worded, tasked, moved in zip(*(made(3, 4, split) for split in splits), strict=True):
        assert (worded.site, worded.goal) == (usual.site, usual.goal)
        assert worded.tags["phrasing"] != usual.tags["phrasing"]
        assert tasked.layout_id == usual.layout_id and tasked.tags["composition"] != usual.tags["composition"]
        assert (moved.instruction, moved.goal) == (usual.instruction, usual.goal)
        assert moved.layout_id != usual.layout_id


def test_a_users_hold_out_is_in_no_part_of_a_training_task(tmp_path):
    hold_out = tmp_path / "held.toml"
    hold_out.write_text('[[hold_out]]\nworld = "web"\ntask = "upvote"')
    parameters = {"difficulty": 3, "domains": "forum", "hold_out": hold_out}
    for scenario in afield.generate("web", "train", 12, **parameters):
        assert "upvote" not in (scenario.instruction + scenario.revision).lower()
    assert {one.tags["task"] for one in afield.generate("web", "custom", 2, **parameters)} == {"upvote"}


def test_a_task_type_that_cannot_be_composed_is_refused_and_its_ladder_stops_at_two():
    with refused("difficulty 3 needs a task type that does one action"):
        afield.generate("web", difficulty=3, tasks="checkout")
    assert SiteGenerator("train", {"tasks": "checkout"}).ladder == [{"difficulty": 1}, {}]


def test_a_mutant_is_winnable_and_of_the_same_difficulty():
    generator = SiteGenerator("train", {"difficulty": 3, "layouts": 20})
    for number, parent in enumerate(made(3, 40)[:4]):
        mutant = generator.mutate(parent, Random(number))
        assert mutant != parent and mutant.tags["difficulty"] == "3" and wins(mutant)


def test_progress_never_falls_along_a_witness_and_rises_on_most_steps():
    rises = steps = 0
    for scenario in [*made(2, 30), *made(3, 40)[:10]]:
        env = gym.make("afield/Web-v0", scenarios=[scenario])
        progress = [
            env.reset()[1]["progress"],
            *(env.step(command)[4]["progress"] for command in scenario.witness),
        ]
        assert progress == sorted(progress) and (progress[0], progress[-1]) == (0, 1)
        rises += sum(before < after for before, after in pairwise(progress))
        steps += len(scenario.witness)
    assert rises > steps / 2


@pytest.mark.slow
@pytest.mark.parametrize("difficulty", [3, 5])
def test_witnesses_win_with_every_surprise_on_held_out_kinds_and_on_a_users_kind(difficulty):
    scenarios = [
        *made(difficulty, 6, "domain", surprises=SURPRISES),
        *made(difficulty, 2, content=LIBRARY, domains="library"),
    ]
    assert all(map(wins, scenarios))
    assert len(afield.run("planner", scenarios[:2]).traces) == 2


@pytest.mark.slow
@pytest.mark.parametrize("difficulty", [4, 5])
def test_the_tensor_view_gets_tasks_whose_request_it_shows_whole(difficulty):
    for scenario in made(difficulty, 4, view="tensor"):
        assert not scenario.needs_words and "Rule 1" not in str(scenario.site)
