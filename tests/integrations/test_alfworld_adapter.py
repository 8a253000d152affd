import copy
import gzip
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pytest

from afield.agents.advising import best_advice
from afield.integrations import alfworld_plan
from afield.integrations.alfworld import AlfredTWEnv, get_environment
from support import data, refused


def configured(train_eval="eval_out_of_distribution", limit=50, method="dagger", env=(), **dataset):
    config = {
        "dataset": {"num_train_games": -1, "num_eval_games": -1, **dataset},
        "env": {"task_types": [1, 2, 3, 4, 5, 6], "expert_type": "handcoded", **dict(env)},
        "general": {"training_method": method},
        "dagger": {"training": {"max_nb_steps_per_episode": limit}},
        "rl": {"training": {"max_nb_steps_per_episode": 3}},
    }
    return get_environment("AlfredTWEnv")(config, train_eval=train_eval)


def wander(base, seed, steps=20):
    env, random = base.init_env(batch_size=1), Random(seed)
    env.seed(seed)
    turns = [env.reset()]
    for _ in range(steps):
        turns.append(env.step([random.choice(turns[-1][-1]["admissible_commands"][0])]))
    return turns


def test_the_recorded_transcripts_replay_as_one_batch():
    with gzip.open(data("alfworld/transcripts.jsonl.gz")) as file:
        recorded = {str(data("alfworld") / one["game"]): one for one in map(json.loads, file)}
    base = configured(limit=1000, generated=True)
    base.game_files = list(recorded)
    env = base.init_env(batch_size=len(recorded))
    observations, infos = env.reset()
    games = [recorded[name] for name in infos["extra.gamefile"]]
    assert observations == tuple(game["intro"] for game in games)
    assert infos["admissible_commands"] == [game["admissible_commands"] for game in games]
    for turn in range(max(len(game["steps"]) for game in games)):
        steps = [game["steps"][min(turn, len(game["steps"]) - 1)] for game in games]
        observations, scores, dones, infos = env.step([step["command"] for step in steps])
        assert infos["extra.gamefile"] == [None] * len(games)
        for slot, step in enumerate(steps):
            if turn < len(games[slot]["steps"]) or step["won"]:
                assert observations[slot] == step["observation"]
                assert infos["admissible_commands"][slot] == step["admissible_commands"]
                assert scores[slot] == dones[slot] == infos["won"][slot] == step["won"]


def test_games_are_chosen_by_the_configuration_and_dealt_as_textworld_deals_them(monkeypatch):
    monkeypatch.setenv("ALFWORLD_DATA", str(data("alfworld")))
    folder = "$ALFWORLD_DATA/valid_unseen"
    assert configured(eval_ood_data_path=folder, env={"task_types": [2]}).num_games == 18
    base = pickle.loads(pickle.dumps(configured(eval_ood_data_path=folder, num_eval_games=3)))
    random, deck, expected = np.random.RandomState(5), list(base.game_files), []
    for _ in range(3):
        random.shuffle(deck)
        expected += deck
    env = base.init_env(batch_size=2)
    assert env.seed(5) == [5]
    env.skip(1)
    assert [name for _ in range(4) for name in env.reset()[1]["extra.gamefile"]] == expected[1:]


def test_games_that_alfworld_leaves_out_are_left_out(tmp_path):
    game = next(data("alfworld/valid_unseen").rglob("game.tw-pddl"))
    for name in ("kept", "movable", "Sliced", "unsolvable", "other task"):
        (folder := tmp_path / name).mkdir()
        shutil.copyfile(game, folder / game.name)
        task = "pick_and_place_with_movable_recep" if name == "other task" else "pick_and_place_simple"
        (folder / "traj_data.json").write_text(json.dumps({"task_type": task}))
    (tmp_path / "unsolvable" / game.name).write_text('{"solvable": false}')
    assert configured(eval_ood_data_path=tmp_path).game_files == [str(tmp_path / "kept" / game.name)]


def test_a_game_is_done_at_its_limit_and_then_repeats_its_last_step():
    turns = wander(configured(method="dqn", generated=True), 0, steps=5)
    assert [turn[2] for turn in turns[1:]] == [(False,), (False,), (True,), (True,), (True,)]
    assert turns[3] == turns[4] == turns[5]


@pytest.mark.parametrize("expert", ["handcoded", "planner", "downward"])
def test_following_the_expert_wins_even_after_a_detour(expert):
    env = configured("train", generated=True, env={"expert_type": expert}).init_env(batch_size=6)
    _, infos = env.reset()
    assert all((len(plan) == 1) == (expert == "handcoded") for plan in infos["extra.expert_plan"])
    for turn in range(30):
        choices = infos["admissible_commands" if turn == 1 else "extra.expert_plan"]
        _, scores, dones, infos = env.step([(commands or ["look"])[0] for commands in choices])
    assert (scores, dones) == ((1,) * 6, (True,) * 6)


@pytest.mark.parametrize(
    "arguments",
    [{}, {"train_eval": "train", "method": "dqn"}, {"train_eval": "train", "env": {"expert_type": None}}],
)
def test_there_is_no_expert_plan_unless_dagger_trains_with_one(arguments):
    assert wander(configured(generated=True, **arguments), 0, 0)[0][1].keys() == {
        "won",
        "admissible_commands",
        "extra.gamefile",
    }


def test_a_generated_game_s_name_tells_its_task_and_loads_it_again():
    base = configured(generated=True, env={"task_types": [4]})
    ((observations, infos),) = wander(base, 0, 0)
    (name,) = infos["extra.gamefile"]
    assert base.num_games == 134 and name in base.game_files
    assert re.fullmatch(r"generated/valid_unseen/pick_heat_then_place_in_recep-\d+/trial/game\.tw-pddl", name)
    assert re.search("Your task is to: (heat|put a hot)", observations[0])
    other = configured(generated=True)
    other.game_files = [name]
    assert wander(other, 1, 0)[0][0] == observations


def test_generated_games_have_the_mix_of_tasks_that_alfworld_s_have():
    def mix(names):
        return Counter(name.split("/")[-3].partition("-")[0] for name in names)

    real = configured(eval_ood_data_path=data("alfworld/valid_unseen"))
    assert mix(configured(generated=True).game_files) == mix(real.game_files)


def test_the_expert_searches_only_when_its_plan_is_read_and_has_been_left(monkeypatch):
    searches = []
    monkeypatch.setattr(alfworld_plan, "best_advice", lambda game: searches.append(1) or best_advice(game))
    base = configured("train", generated=True, env={"expert_type": "planner"})
    turns = pickle.loads(pickle.dumps(wander(base, 0, steps=5)))
    assert not searches

    (first_plan,) = turns[0][-1]["extra.expert_plan"]  # Read late, it is still the plan of its own turn.
    env = base.init_env(1)
    env.seed(0)
    (plan,) = env.reset()[-1]["extra.expert_plan"]
    assert isinstance(plan, list) and json.loads(json.dumps(plan)) == plan == first_plan == copy.copy(plan)
    for done, command in enumerate(first_plan):
        assert env.step(["think: a refused command"])[-1]["extra.expert_plan"] == [first_plan[done:]]
        infos = env.step([command])[-1]
    assert infos["won"] == [True] and len(searches) == 2


def test_people_s_sentences_replace_the_given_share_of_task_sentences(tmp_path):
    game = min(data("alfworld/valid_train").rglob("game.tw-pddl"))
    trajectory = {"task_type": "look_at_obj_in_light", "turk_annotations": {"anns": [{"task_desc": "Read"}]}}
    for number in range(20):
        (folder := tmp_path / f"trial_{number}").mkdir()
        (folder / game.name).symlink_to(game)
        (folder / "traj_data.json").write_text(json.dumps(trajectory))

    def human_count(share, folder=tmp_path):
        base = configured(eval_ood_data_path=folder, env={"goal_desc_human_anns_prob": share})
        return sum(text.endswith("Your task is to: Read.") for text in base.init_env(20).reset()[0])

    assert 0 == human_count(0) < human_count(0.5) < human_count(1) == 20
    with refused(r"goal_desc_human_anns_prob needs people's sentences: .*traj_data\.json: No such file"):
        human_count(0.5, game.parent)


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does_and_apart_from_it(copied):
    env = configured("train", generated=True, num_train_games=3).init_env(batch_size=2)
    plans = env.reset()[1]["extra.expert_plan"]
    twin = copied(env)
    ahead = [twin.step([plan[0] for plan in plans]), twin.reset(), twin.reset()]
    assert [env.step([plan[0] for plan in plans]), env.reset(), env.reset()] == ahead


def test_a_subclass_need_only_set_what_alfworld_s_init_env_reads():
    class OneGame(AlfredTWEnv):
        def __init__(self, path):
            self.config = {
                "general": {"training_method": "dqn"},
                "rl": configured(generated=True).config["rl"],
            }
            self.train_eval, self.game_files = "eval_out_of_distribution", [path]
            self.get_game_logic()

    path = str(next(data("alfworld/valid_train").rglob("game.tw-pddl")))
    assert OneGame(path).init_env(1).reset()[1]["extra.gamefile"] == [path]


def test_the_import_sets_alfworld_data_as_alfworld_s_does(tmp_path):
    script = "import os, afield.integrations.alfworld; print(os.environ['ALFWORLD_DATA'])"
    env = {name: value for name, value in os.environ.items() if name != "ALFWORLD_DATA"}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], env=env | {"HOME": str(tmp_path)}, text=True
    )
    assert printed.strip() == str(tmp_path / ".cache/alfworld")


def test_64_threads_give_the_serial_transcripts():
    base = configured("train", data_path=data("alfworld/valid_train"))
    with ThreadPoolExecutor(64) as pool:
        threaded = list(pool.map(lambda seed: wander(base, seed, 2), range(64)))
    assert threaded == [wander(base, seed, 2) for seed in range(64)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"env": {"task_types": 3}}, "env.task_types: Input should be a valid list"),
        ({"env": {"task_types": [1, 7]}}, "env.task_types: .* less than or equal to 6"),
        ({"env": {"expert_type": "planer"}}, "env.expert_type: Input should be 'handcoded', 'planner'"),
        ({"env": {"wording": "put"}}, "env.wording: Input should be 'alfworld' or 'alfworld-put'"),
        ({"env": {"goal_desc_human_anns_prob": 50}}, "env.goal_desc_human_anns_prob: .* equal to 1"),
        ({"method": ["dqn"]}, "general.training_method: Input should be 'dagger' or 'dqn'"),
        ({"limit": None}, "dagger.training.max_nb_steps_per_episode: Input should be a valid integer"),
        ({"generated": "false", "data_path": None}, "dataset.data_path"),
    ],
)
def test_a_wrong_setting_is_named(changes, message):
    with refused(message):
        configured("train", **{"generated": True} | changes).init_env(1)


def test_misuse_is_named(tmp_path):
    with refused("only ALFWorld's text games"):
        get_environment("AlfredThorEnv")
    with refused("as a dict"):
        get_environment("AlfredTWEnv")("base_config.yaml")
    with refused("did you mean 'train'"):
        configured("training")
    with refused(r"has no dataset\.eval_ood_data_path"):
        configured()
    with refused("found no games"):
        configured(eval_ood_data_path=tmp_path)
    with refused("domain_randomization must be false"):
        configured("train", generated=True, env={"domain_randomization": True}).init_env(1)
    env = configured(generated=True).init_env(2)
    env.reset()
    with refused("a list of 2 commands"):
        env.step(["look"])
    env.close()
    with refused("reset"):
        env.step(["look", "look"])
