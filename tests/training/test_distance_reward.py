from itertools import cycle, product
from random import Random

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env

from afield.agents.agent import Advice
from afield.training import distance_reward
from afield.training.distance_reward import DistanceReward
from support import FLAT_PLAN, HOUSEHOLD, flat, refused, site


def added_rewards(scenario, actions, **options):
    env = DistanceReward(gym.make(f"afield/{scenario.world.title()}-v0", scenarios=[scenario]), **options)
    env.reset()
    steps = map(env.step, actions)
    return [reward - info["env_reward"] for _, reward, _, _, info in steps]


def test_each_step_of_a_shortest_plan_earns_by_the_formula():
    count = len(FLAT_PLAN)
    expected = [count / (count + left - 1) - count / (count + left) for left in range(count, 0, -1)]
    assert added_rewards(flat(), FLAT_PLAN) == pytest.approx(expected)
    assert sum(added_rewards(flat(), FLAT_PLAN, weight=4)) == pytest.approx(2)


LOOP = ["open fridge 1", "take apple 1 from fridge 1", "move apple 1 to fridge 1", "close fridge 1"]


def test_a_loop_earns_nothing_and_a_win_earns_the_same_by_any_way():
    rewards = added_rewards(flat(), [FLAT_PLAN[0], *LOOP * 3, *FLAT_PLAN[1:]])
    assert rewards[1] > 0 > rewards[4]
    assert sum(rewards[1:13]) == pytest.approx(0) and sum(rewards) == pytest.approx(0.5)


def test_with_a_discount_neither_a_loop_nor_waiting_pays():
    rewards = added_rewards(flat(), [FLAT_PLAN[0], *LOOP, "look"], gamma=0.9)
    assert sum(0.9**step * reward for step, reward in enumerate(rewards[1:5])) < 0 and rewards[5] < 0


def test_a_loop_earns_nothing_though_the_expert_is_erratic(monkeypatch):
    answers = cycle([Advice("bound", ["a"] * 9), Advice("unknown"), Advice("bound", ["a"])])
    monkeypatch.setattr(distance_reward, "expert_advice", lambda env: next(answers))
    rewards = added_rewards(flat(), [FLAT_PLAN[0], *LOOP * 4])
    assert any(rewards) and sum(rewards[5:]) == pytest.approx(0)


def test_ending_an_episode_as_lost_costs_all_the_potential_once():
    assert added_rewards(site(), ["send_msg_to_user('done')", "go_back()"]) == [-0.5, 0]


@pytest.mark.parametrize(
    ("world", "view"), [*product(["household", "navigation", "web"], ["text", "tensor"]), ("office", "text")]
)
def test_random_play_earns_less_than_a_win_adds_and_plays_as_without_the_wrapper(world, view):
    plain, shaped = (gym.make(f"afield/{world.title()}-v0", view=view, max_steps=8) for _ in range(2))
    shaped = DistanceReward(shaped)
    shaped.reset(seed=1)
    _, info = plain.reset(seed=1)
    rng, total, is_over = Random(0), 0, False
    while not is_over:
        action = rng.choice(info.get("admissible_commands") or info["action_mask"].nonzero()[0].tolist())
        _, reward, terminated, truncated, info = plain.step(action)
        total += shaped.step(action)[1] - reward
        is_over = terminated or truncated
    assert shaped.unwrapped.state_key() == plain.unwrapped.state_key()
    assert total == pytest.approx(0.5) if info["success"] else -0.5 - 1e-9 <= total < 0.5


@pytest.mark.filterwarnings("ignore:.*is different from the unwrapped version")
def test_it_passes_gymnasiums_check():
    check_env(DistanceReward(gym.make(HOUSEHOLD, scenarios=[flat()])), skip_render_check=True)


def test_wrong_arguments_are_refused():
    with refused("afield's single environments"):
        DistanceReward(gym.make("CartPole-v1"))
    for options in ({"weight": -1}, {"weight": float("nan")}, {"gamma": 1.5}, {"gamma": "1"}):
        with refused("must be a number"):
            DistanceReward(gym.make(HOUSEHOLD), **options)
