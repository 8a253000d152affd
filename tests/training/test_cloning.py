"""The built-in learner: what it learns, what it refuses, its file, and its training in a curriculum."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import afield
from afield.agents.learner.commands import filled, parts_of
from afield.agents.learner.network import Network
from afield.envs.env import Env
from afield.training.teachers import Teacher
from support import data

COLOURS = ("red", "green", "blue", "grey", "pink", "teal", "plum", "rust")
NEW_COLOURS = ("amber", "coral", "ivory", "mauve")


class Safe(afield.Scenario):
    world: str = "safes"
    colours: tuple[str, ...]
    wanted: str
    code: str


class Safes(afield.TextWorld):
    """Only the right safe's note has the code, which no admissible command holds."""

    scenario_type = Safe

    def start(self, scenario):
        return ""

    def describe(self, scenario, at):
        if at == scenario.wanted:
            return f'A note says: shelf "B{scenario.code[::-1]}", code "{scenario.code}".'
        return "There are some safes."

    def commands(self, scenario, at):
        return [f"visit {colour}" for colour in scenario.colours]

    def step(self, scenario, at, command):
        if command.startswith("visit "):
            return afield.Outcome(command.removeprefix("visit "))
        return afield.Outcome(at, won=command == f'type "{scenario.code}"')

    def parse(self, scenario, at, text):
        return text


def safes(count, colours=COLOURS, split="train"):
    rng = np.random.default_rng(len(colours))
    scenarios = []
    for _ in range(count):
        shown = tuple(rng.choice(colours, 4, replace=False).tolist())
        wanted, code = shown[rng.integers(4)], str(rng.integers(10_000, 100_000))
        scenarios.append(
            Safe(
                instruction=f"open the {wanted} safe.",
                max_steps=6,
                tags={"split": split},
                witness=(f"visit {wanted}", f'type "{code}"'),
                colours=shown,
                wanted=wanted,
                code=code,
            )
        )
    return scenarios


@pytest.fixture
def learner(own_registry):
    afield.register("safes", world=Safes)
    return afield.train(safes(40))


def commands_of(run):
    return [[turn.action for turn in trace.steps] for trace in run.traces]


def test_in_a_users_world_it_learns_to_follow_new_words_and_to_type_what_it_reads(learner):
    unseen = safes(10, NEW_COLOURS, "environment")
    assert commands_of(afield.run(learner, unseen)) == [list(safe.witness) for safe in unseen]
    assert afield.run("learner", unseen).success_rate == 0


def test_it_is_surer_after_training(learner):
    def certainty(agent):
        return afield.run(agent, safes(1, NEW_COLOURS)).traces[0].steps[0].notes["certainty"]

    assert certainty("learner") == 1 / 4
    assert certainty(learner) > 0.8


def test_the_seed_decides_the_weights(learner):
    assert afield.train(safes(40)).digest == learner.digest != afield.train(safes(40), seed=1).digest


def test_training_goes_on_from_a_file_and_leaves_its_start_alone(learner, tmp_path):
    learner.save(tmp_path / "safes.npz")
    start = afield.load_learner(tmp_path / "safes.npz")
    further = afield.train(safes(5, NEW_COLOURS), start=start)
    assert start.digest == learner.digest
    assert further.digest == afield.train(safes(5, NEW_COLOURS), start=learner).digest
    [training] = further.training
    assert (training.world, training.split, training.teacher, training.episodes) == (
        "safes",
        "train",
        "witness",
        45,
    )


def test_a_test_split_is_refused_unless_named_and_then_marks_the_results(learner, tmp_path):
    tests = safes(3, split="environment")
    with pytest.raises(afield.InputError, match="--include environment"):
        afield.train(tests)
    afield.train(tests, start=learner, include=["Environment"]).save(tmp_path / "leaky.npz")
    label = afield.run(tmp_path / "leaky.npz", tests).traces[0].agent
    assert (label.name, label.trained_on) == ("leaky.npz (taught on test scenarios)", ("safes",))


def test_a_teacher_that_never_wins_teaches_nothing(learner):
    with pytest.raises(afield.InputError, match="the teacher random won no episode"):
        afield.train(safes(3), teacher="random")
    with pytest.raises(afield.InputError, match="ZeroDivisionError"):
        afield.train(safes(3), teacher=lambda observation: 1 / 0)


def test_an_agents_toml_file_names_a_learner_beside_it(learner, tmp_path):
    learner.save(tmp_path / "Safes.npz")
    (tmp_path / "agent.toml").write_text('reasoner = "Safes.npz"')
    assert afield.run(tmp_path / "agent.toml", safes(3, NEW_COLOURS)).success_rate == 1


@pytest.mark.parametrize("from_file", [True, False])
def test_a_run_does_not_resume_with_other_weights(learner, tmp_path, from_file):
    def play(agent, count):
        agent.save(tmp_path / "safes.npz")
        return afield.run(tmp_path / "safes.npz" if from_file else agent, safes(count), out=tmp_path / "run")

    play(learner, 1)
    assert len(play(learner, 2).traces) == 2
    with pytest.raises(afield.InputError, match="its trained weights"):
        play(afield.train(safes(40), seed=1), 3)


def with_header(arrays, **changes):
    header = json.loads(arrays["header"].tobytes()) | changes
    return arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda arrays: with_header(arrays, version=2), "version"),
        (lambda arrays: with_header(arrays, version=2) | {"biases": np.zeros(1)}, "version is 2"),
        (lambda arrays: with_header(arrays, templates=[{"text": "go", "values": [{}]}]), "blanks"),
        (lambda arrays: arrays | {"weights": arrays["weights"][:-1]}, "do not fit its features"),
        (lambda arrays: arrays | {"weights": arrays["weights"] * np.nan}, "not valid numbers"),
        (lambda arrays: arrays | {"weights": np.array([print])}, "allow_pickle"),
        (lambda arrays: {"mine": arrays["weights"]}, "not a learner"),
    ],
)
def test_a_damaged_or_later_file_is_refused_and_not_overwritten(learner, tmp_path, damage, message):
    learner.save(path := tmp_path / "safes.npz")
    with np.load(path) as stored:
        arrays = damage(dict(stored))
    np.savez(path, **arrays)
    with pytest.raises(afield.InputError, match=message):
        afield.load_learner(path)
    with pytest.raises(afield.InputError, match="is not a learner that afield wrote"):
        learner.save(path)


@pytest.mark.parametrize(("written", "damaged"), [(b"'<f4'", b"'<f2'"), (b"64), }", b"64),  ")])
def test_one_wrong_byte_in_an_arrays_description_is_noticed(learner, tmp_path, written, damaged):
    learner.save(path := tmp_path / "safes.npz")
    path.write_bytes(path.read_bytes().replace(written, damaged, 1))
    with pytest.raises(afield.InputError, match="it is damaged"):
        afield.load_learner(path)


@pytest.mark.parametrize("value", ["O'Neill", 'say "hi"', "back\\slash", "'); click('1"])
@pytest.mark.parametrize("quote", "'\"")
def test_a_typed_value_stays_one_argument(value, quote):
    assert parts_of(filled(f"fill('7', {quote}\N{OPEN BOX}{quote})", value)).arguments == ("7", value)


def test_the_network_learns_a_rule_that_no_linear_model_can():
    states = [["a", "c"], ["a", "d"], ["b", "c"], ["b", "d"]]
    options, answers = [["same"], ["different"]], [0, 1, 1, 0]
    network = Network.untrained()
    choices = [network.example(state, options, answer) for state, answer in zip(states, answers, strict=True)]
    network.fit(choices * 1000, np.random.default_rng(0))
    assert [network.probabilities(state, options).argmax() for state in states] == answers


def test_detours_are_added_to_a_witness_and_the_episode_still_wins():
    teacher = Teacher("witness", seed=0)
    detours = []
    homes = afield.generate("household", count=60, difficulty=1)
    for scenario in [home for home in homes if home.witness[1].startswith("open")]:
        steps = teacher.demonstrate(scenario)
        assert tuple(step.command for step in steps if not step.is_detour) == scenario.witness
        detours += [step.command for step in steps if step.is_detour]
        env = Env("household", view="text", scenarios=[scenario])
        env.reset()
        assert [env.step(step.command)[-1] for step in steps][-1]["success"]
    assert {"go", "open"} <= {command.split()[0] for command in detours}


@pytest.mark.parametrize("world", ["household", "navigation", "web", "office"])
@pytest.mark.slow
def test_the_first_layout_chooses_other_layouts(world):
    def layouts(first):
        scenarios = afield.generate(world, count=12, layouts=2, first_layout=first)
        return {scenario.layout_id for scenario in scenarios}

    assert layouts(0).isdisjoint(layouts(1000))


@pytest.mark.slow
def test_the_command_trains_a_file_that_wins_homes_and_plays_in_workers(cli):
    assert cli("train household --episodes 200 --set difficulty=1 --out home.npz")[0] == 0
    play = "run household --agent home.npz --split validation --set difficulty=1 --workers 2 --json"
    assert json.loads(cli(play)[1])["success_rate"] >= 0.6  # `random` wins next to none.


@pytest.mark.slow
def test_the_command_learns_from_alfworlds_training_games_only(cli):
    for split in ("valid_train", "valid_unseen"):
        for task in sorted(data(f"alfworld/{split}").iterdir())[:2]:
            shutil.copytree(task, Path(split, task.name))
    assert cli("train --scenarios valid_train --out games.npz")[0] == 0
    assert {one.split for one in afield.load_learner("games.npz").training} == {"valid_train"}
    status, _, messages = cli("train --scenarios valid_unseen --out tests.npz")
    assert status == 2 and "--include valid_unseen" in messages and not Path("tests.npz").exists()


@pytest.mark.slow
def test_a_curriculum_trains_the_learner_and_an_extended_run_ends_as_one_left_alone(cli):
    loop = "curriculum household --agent learner --episodes 30 --max-steps 20 --set difficulty=1 --json"
    loop += " --strategy uniform"
    rounds = json.loads(cli(f"{loop} --rounds 4 --out alone")[1])["rounds"]
    assert rounds[0]["success_rate"] < 0.1 and rounds[-1]["success_rate"] > 0.3
    assert afield.load_learner("alone/learner.npz").episodes == 120

    cli(f"{loop} --rounds 2 --out extended")
    assert json.loads(cli(f"{loop} --rounds 4 --out extended")[1])["rounds"] == rounds
    assert (
        afield.load_learner("extended/learner.npz").digest == afield.load_learner("alone/learner.npz").digest
    )
    assert "teacher was" in cli(f"{loop} --rounds 5 --teacher planner --out extended")[2]
    assert "only the built-in learner has a teacher" in cli("curriculum household --teacher oracle")[2]
