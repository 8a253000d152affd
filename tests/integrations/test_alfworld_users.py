"""The calls that ReAct, Reflexion, ExpeL and AgentGym make of ALFWorld, with a script for a model."""

import importlib
import re

import pytest

from afield.integrations import alfworld
from servers import needs
from support import data

PROMPT_KEYS = (
    "pick_and_place",
    "look_at_obj",
    "pick_clean_then_place",
    "pick_heat_then_place",
    "pick_cool_then_place",
    "pick_two_obj",
)
"""The starts of a game's folder by which these agents choose their examples."""


def configuration(task_types=(1, 2, 3, 4, 5, 6), wording="alfworld-put", **dataset):
    return {
        "dataset": {"num_train_games": -1, "num_eval_games": -1, **dataset},
        "env": {
            "type": "AlfredTWEnv",
            "task_types": list(task_types),
            "expert_type": "planner",
            "domain_randomization": False,
            "goal_desc_human_anns_prob": 0.0,
            "wording": wording,
        },
        "general": {"training_method": "dagger"},
        "dagger": {"training": {"max_nb_steps_per_episode": 50}},
    }


def script_for(game_file):
    """Winning commands as the agents' examples spell them. They come from a game in the newer wording."""
    base = alfworld.AlfredTWEnv(configuration(generated=True, wording="alfworld"), "train")
    base.game_files = [game_file]
    (plan,) = base.init_env(1).reset()[1]["extra.expert_plan"]
    return [re.sub(r"move (.+) to (.+)", r"put \1 in/on \2", command) for command in plan]


def think_and_act(env, game_file):
    """Their shared loop. A thought is sent as a command too."""
    for command in ["think: I should look around.", *script_for(game_file)]:
        observations, _, dones, infos = env.step([command])
        if command.startswith("go to"):
            assert re.match(r"You arrive at loc \d+\. \w", observations[0])  # They cut this away.
        if command.startswith("put"):
            assert observations[0].startswith("You put the ")
    return infos["won"][0], dones[0]


@pytest.mark.parametrize("task_type", range(1, 7))
def test_react_finds_its_prompt_for_a_generated_game_and_wins_in_its_own_wording(task_type):
    config = configuration([task_type], generated=True, num_eval_games=2)
    env = getattr(alfworld.agents.environment, config["env"]["type"])(
        config, train_eval="eval_out_of_distribution"
    )
    env = env.init_env(batch_size=1)
    for _ in range(2):
        observations, infos = env.reset()
        _welcome, room, task = observations[0].split("\n\n")
        (game_file,) = infos["extra.gamefile"]
        assert room.startswith("You are ") and task.startswith("Your task is to: ")
        assert game_file.split("/")[-3].startswith(PROMPT_KEYS[task_type - 1])
        assert think_and_act(env, game_file) == (True, True)


def test_reflexion_meets_the_same_games_in_each_trial():
    config = configuration(generated=True)
    trials = []
    for _ in range(2):
        importlib.reload(alfworld)
        importlib.reload(alfworld.agents.environment)
        env = getattr(alfworld.agents.environment, config["env"]["type"])(
            config, train_eval="eval_out_of_distribution"
        ).init_env(batch_size=1)
        trials.append([env.reset()[1]["extra.gamefile"][0] for _ in range(4)])
        assert think_and_act(env, trials[-1][-1]) == (True, True)
        env.close()
    assert trials[0] == trials[1] and len(set(trials[0])) == 4
    assert all(name.split("/")[-3].startswith(PROMPT_KEYS) for name in trials[0])


@pytest.mark.parametrize("source", ["generated", "valid_seen", "valid_unseen"])
def test_expel_plays_one_named_game_from_a_hydra_configuration(source):
    needs("test", "omegaconf")
    from omegaconf import OmegaConf

    dataset = {"generated": True}
    if source != "generated":  # The first of these has the older wording, and the second the newer.
        dataset = {"eval_ood_data_path": str(data(f"alfworld/{source}"))}
    config = OmegaConf.create(configuration([1], **dataset) | {"split": "eval_out_of_distribution"})
    base = getattr(alfworld.agents.environment, config.env.type)(config, train_eval=config.split)
    game_file = min(base.game_files)
    assert [key for key in PROMPT_KEYS if key in game_file] == ["pick_and_place"]
    base.game_files = [game_file]
    env = base.init_env(batch_size=1)
    env.reset()
    assert think_and_act(env, game_file) == (True, True)


def test_agentgym_s_subclass_is_given_one_game_at_a_time():
    class Single(alfworld.AlfredTWEnv):
        def __init__(self, config):
            self.config, self.train_eval = config, "eval_out_of_distribution"
            self.get_game_logic()
            self.game_files, self.num_games = [], 0

    base = Single(configuration())
    for game in sorted(data("alfworld/valid_train").rglob("game.tw-pddl"))[::100]:
        base.game_files, base.num_games = [str(game)], 1
        env = base.init_env(batch_size=1)
        _, infos = env.reset()
        assert infos["extra.gamefile"][0].split("/")[-3:-1] == list(game.parts[-3:-1])
        assert "look" in infos.get("admissible_commands", [[]])[0]
        assert think_and_act(env, str(game)) == (True, True)
