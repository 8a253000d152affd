import runpy

import gymnasium as gym
import numpy as np
import pytest

import afield
from afield.envs.pddl.scenario import from_files
from servers import needs
from support import LAMPS, NAVIGATION, ROOT, lamps

CORRIDOR = "#####\n#>.G#\n#####\nmax_steps: 4"


@pytest.fixture(autouse=True)
def _extra():
    needs("sb3", "stable_baselines3")


def one_hot(observation):
    if not isinstance(observation, dict):
        return observation
    return observation | {"direction": np.eye(4)[observation["direction"]]}


@pytest.mark.parametrize("world", ["household", "navigation", "web", "pddl"])
@pytest.mark.slow
def test_ppo_trains_on_stacked_frames_of_every_world_with_tensors(world):
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

    from afield.integrations.sb3 import VecEnv

    given = {"scenarios": [from_files(LAMPS, lamps(3))]} if world == "pddl" else {}
    envs = VecNormalize(VecFrameStack(VecEnv(world, 2, max_steps=2, **given), 2))
    assert PPO("MultiInputPolicy", envs, n_steps=4, batch_size=8, n_epochs=1).learn(8).num_timesteps == 8


def test_by_default_each_episode_has_a_fresh_scenario():
    from afield.integrations.sb3 import VecEnv

    envs = VecEnv("navigation", 4, max_steps=1)
    envs.seed(0)
    envs.reset()
    assert len({info["scenario_id"] for _ in range(25) for info in envs.step(np.zeros(4, int))[3]}) == 100


def test_a_scenario_is_made_only_if_its_id_is_read(monkeypatch):
    from stable_baselines3.common.vec_env import VecMonitor

    from afield.integrations.sb3 import VecEnv

    (first,) = afield.generate("navigation", seed=1)
    envs = VecMonitor(VecEnv("navigation", 2, max_steps=1))
    envs.seed(0)
    with monkeypatch.context() as patch:
        patch.delattr(afield.Generator, "__call__")
        envs.reset()
        infos = envs.step(np.zeros(2, int))[3]
    assert infos[1]["episode"]["l"] == 1 and infos[1]["scenario_id"] == first.id


@pytest.mark.parametrize("view", ["tensor", "pixels"])
def test_it_gives_what_stable_baselines_own_vec_env_gives(view):
    from stable_baselines3.common.vec_env import DummyVecEnv

    from afield.integrations.sb3 import VecEnv

    given = {"scenarios": [afield.from_ascii(CORRIDOR)], "view": view}
    ours, theirs = VecEnv("navigation", 8, **given), DummyVecEnv([lambda: gym.make(NAVIGATION, **given)] * 8)
    np.testing.assert_equal(ours.reset(), one_hot(theirs.reset()))
    endings = set()
    for actions in np.random.default_rng(0).choice([0, 2, 2, 6], (20, 8)):
        (*got, infos), (*expected, their_infos) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(got, [one_hot(expected[0]), *expected[1:]])
        masks = ours.env_method("action_masks")
        for slot, (info, their) in enumerate(zip(infos, their_infos, strict=True)):
            if expected[2][slot]:
                endings.add((info["is_success"], info["TimeLimit.truncated"]))
                np.testing.assert_equal(info["terminal_observation"], one_hot(their["terminal_observation"]))
                assert (info["is_success"], info["TimeLimit.truncated"]) == (
                    their["success"],
                    their["TimeLimit.truncated"],
                )
                their = theirs.reset_infos[slot]
            np.testing.assert_equal(masks[slot], their["action_mask"])
    assert endings == {(True, False), (False, True)}


def test_seeds_and_options_last_for_one_reset():
    from afield.integrations.sb3 import VecEnv

    envs, corridor = VecEnv("navigation", 2), afield.from_ascii(CORRIDOR)
    envs.seed(5)
    envs.set_options([{"scenario": corridor}, {}])
    envs.reset()
    assert envs.batch.scenarios == [corridor, *afield.generate("navigation", seed=6)]
    envs.reset()
    assert corridor not in envs.batch.scenarios


def test_normalised_observations_reach_ppos_buffer_unrounded():
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecNormalize

    from afield.integrations.sb3 import VecEnv

    envs = VecNormalize(VecEnv("navigation", 4), norm_obs_keys=["image"])
    model = PPO("MultiInputPolicy", envs, n_steps=2, batch_size=8, n_epochs=1, seed=0).learn(8)
    assert (model.rollout_buffer.observations["image"] % 1).any()


@pytest.mark.slow
def test_the_examples_ppo_learns_to_reach_the_goal(capsys):
    runpy.run_path(str(ROOT / "examples/sb3_ppo.py"))
    before, after = (float(line.split()[1]) for line in capsys.readouterr().out.splitlines())
    assert before < 0.3 and after > 0.8
