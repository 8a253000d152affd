"""What must hold of every world in every view. Each of `CHECKS` takes a `Subject`, and fails by assertion."""

import copy
import json
import pickle
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from random import Random
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import iterate

from ..core.errors import InputError
from ..core.registry import lookup
from .scenario import Scenario, as_scenario, as_scenarios
from .world import world_named

Check = Callable[["Subject"], None]
CHECKS: list[Check] = []
_ODD_STRINGS = [
    "",
    " ",
    "\n",
    "\0",
    "(",
    "((a)",
    "{0} %s",
    "\ud800",
    "é 😀",
    "go to",
    "9" * 5000,
    "a b " * 50_000,
]


@dataclass(frozen=True)
class Subject:
    scenarios: Sequence[Scenario]
    """At least three of one world, best of different sizes, with witness plans."""
    view: str

    @property
    def env_id(self) -> str:
        return lookup(self.scenarios[0].world).env_id

    @property
    def in_words(self) -> bool:
        return self.view in ("text", "facts")

    def env(self, **more: Any) -> Any:
        return gymnasium.make(self.env_id, view=self.view, scenarios=self.scenarios, **more)

    def envs(self, count: int, **more: Any) -> Any:
        return gymnasium.make_vec(self.env_id, count, view=self.view, scenarios=self.scenarios, **more)

    def choose(self, info: dict[str, Any], random: Random) -> Any:
        """A legal action, mostly."""
        if self.in_words:
            return random.choice(info["admissible_commands"] * 8 + ["nonsense"])
        legal = np.flatnonzero(info["action_mask"]).tolist()
        return (
            random.choice(legal)
            if legal and random.random() < 0.9
            else random.randrange(len(info["action_mask"]))
        )

    def walk(self, env: Any, info: dict[str, Any], steps: int, seed: int = 0) -> list[tuple[Any, ...]]:
        random, results = Random(seed), []
        for _ in range(steps):
            results.append(env.step(self.choose(info, random)))
            info = results[-1][4]
        return results


def _check(function: Check) -> Check:
    CHECKS.append(function)
    return function


def _same(first: Any, second: Any) -> bool:
    return bool(data_equivalence(first, second, exact=True))


def _slot(infos: dict[str, Any], slot: int) -> dict[str, Any]:
    """One slot's info, as a single environment would give it."""
    values = {key: column[slot] for key, column in infos.items() if key in _INFO and infos[f"_{key}"][slot]}
    values["scenario_id"] = infos["scenario_id"][slot]
    return {key: value.item() if isinstance(value, np.generic) else value for key, value in values.items()}


_INFO = ("success", "progress", "refusal", "admissible_commands", "action_mask")


@_check
def gymnasium_accepts_it(subject: Subject) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(subject.env(render_mode="rgb_array").unwrapped)


@_check
def steps_keep_to_the_contract(subject: Subject) -> None:
    env = subject.env(max_steps=25)
    for seed in range(len(subject.scenarios)):
        _, first_info = env.reset(seed=seed)
        results = subject.walk(env, first_info, 25)
        for number, (observation, reward, terminated, truncated, info) in enumerate(results, 1):
            assert env.observation_space.contains(observation)
            assert (
                isinstance(reward, float)
                and isinstance(info["progress"], float)
                and 0 <= info["progress"] <= 1
            )
            assert (truncated is (number == 25) or (truncated and subject.in_words)) and (
                terminated or not info["success"]
            )
            assert info.keys() == first_info.keys()
            assert info["scenario_id"] == (subject.scenarios[seed].id if terminated or truncated else "")
            if terminated or truncated:  # A command may be several moves, and so several steps.
                break


@_check
def exactly_the_illegal_actions_are_refused_and_change_nothing(subject: Subject) -> None:
    env, random = subject.env().unwrapped, Random(0)
    _, info = env.reset(seed=0)
    for _ in range(6):
        saved, key = env.snapshot(), env.state_key()
        if subject.in_words:
            cases = [(action, True) for action in info["admissible_commands"]] + [
                (s, False) for s in _ODD_STRINGS
            ]
        else:
            cases = list(enumerate(info["action_mask"].tolist()))
            assert info["action_mask"][env.action_space.sample(info["action_mask"])]
        for action, legal in cases if subject.view != "pixels" else random.sample(cases, min(len(cases), 10)):
            refusal = env.step(action)[4]["refusal"]
            assert bool(refusal) != legal, f"{action!r:.60}: {refusal or 'accepted'}"
            assert legal or env.state_key() == key
            env.restore(saved)
        *_, terminated, _, info = env.step(subject.choose(info, random))
        if terminated:
            _, info = env.reset()


@_check
def an_episode_depends_only_on_its_scenario_and_actions(subject: Subject) -> None:
    used, fresh = subject.env(), subject.env()
    subject.walk(used, used.reset(seed=1)[1], 20)
    for scenario in subject.scenarios:
        stored = json.loads(json.dumps(scenario.to_dict()))
        assert as_scenario(stored) == scenario and as_scenario(stored).id == scenario.id
        start = used.reset(seed=7, options={"scenario": scenario})
        assert _same(start, fresh.reset(options={"scenario": stored}))
        assert _same(subject.walk(used, start[1], 15), subject.walk(fresh, start[1], 15))


@_check
def copies_and_snapshots_go_on_alike(subject: Subject) -> None:
    env, other = subject.env(max_steps=15), subject.env()
    info = subject.walk(env, env.reset(seed=0)[1], 8)[-1][4]
    twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), other, env]
    saved, key = pickle.loads(pickle.dumps(env.unwrapped.snapshot())), env.unwrapped.state_key()
    expected = subject.walk(env, info, 10)
    other.reset(seed=1)
    for twin in twins[2:]:
        twin.unwrapped.restore(saved)
    for twin in twins:
        assert twin.unwrapped.state_key() == key
        assert _same(subject.walk(twin, info, 10), expected)


@_check
def a_snapshot_goes_on_alike_from_its_json(subject: Subject) -> None:
    env, other = subject.env(max_steps=15).unwrapped, subject.env().unwrapped
    info = subject.walk(env, env.reset(seed=0)[1], 8)[-1][4]
    other.restore(env.snapshot().to_json())
    assert other.snapshot().state == env.snapshot().state
    assert _same(subject.walk(other, info, 10), subject.walk(env, info, 10))


@_check
def witness_plans_win_and_a_win_is_paid_once(subject: Subject) -> None:
    env, other = Subject(subject.scenarios, "text").env().unwrapped, subject.env().unwrapped
    for scenario in subject.scenarios:
        env.reset(options={"scenario": scenario})
        *_, (_, reward, terminated, _, info) = map(env.step, scenario.witness)
        assert reward > 0 and terminated and info["success"] and info["progress"] == 1
        other.restore(env.snapshot())
        _, reward, terminated, _, info = other.step(other.action_space.sample())
        assert reward == 0 and terminated and info["success"]


@_check
def a_batch_equals_its_single_environments(subject: Subject) -> None:
    """In each autoreset mode. After a restart, the single environment follows to the slot's new scenario."""
    count, random = 3, Random(0)
    for mode in AutoresetMode:
        envs = subject.envs(count, max_steps=7, autoreset_mode=mode)
        singles = [subject.env(max_steps=7).unwrapped for _ in range(count)]
        chosen = list(subject.scenarios[::-1][:count])
        observations, infos = envs.reset(seed=0, options={"scenarios": chosen})
        expected = [env.reset(options={"scenario": one}) for env, one in zip(singles, chosen, strict=True)]
        ended = np.zeros(count, np.bool_)
        for _ in range(24):
            assert envs.observation_space.contains(observations)
            for slot, observation in enumerate(iterate(envs.observation_space, observations)):
                assert _same((observation, _slot(infos, slot)), expected[slot])
            assert envs.state_keys() == [env.state_key() for env in singles]
            if mode is AutoresetMode.DISABLED and ended.any():
                observations, infos = envs.reset(options={"reset_mask": ended})
                for slot in np.flatnonzero(ended).tolist():
                    expected[slot] = singles[slot].reset(options={"scenario": envs.scenarios[slot]})
                ended = np.zeros(count, np.bool_)
                continue

            actions = [subject.choose(info, random) for _, info in expected]
            observations, rewards, terminated, truncated, infos = envs.step(actions)
            for slot, env in enumerate(singles):
                restarted = {"scenario": envs.scenarios[slot]}
                result = rewards[slot], terminated[slot], truncated[slot]
                if ended[slot]:
                    expected[slot] = env.reset(options=restarted)
                    assert result == (0, False, False)
                    continue
                observation, *single_result, info = env.step(actions[slot])
                assert result == tuple(single_result)
                expected[slot] = observation, info
                if mode is AutoresetMode.SAME_STEP and any(result[1:]):
                    assert _same((infos["final_obs"][slot], _slot(infos["final_info"], slot)), expected[slot])
                    expected[slot] = env.reset(options=restarted)
            ended = (terminated | truncated) & (mode is not AutoresetMode.SAME_STEP)


def _walk_batch(subject: Subject, envs: Any, infos: dict[str, Any], steps: int) -> list[Any]:
    random, results = Random(0), []
    for _ in range(steps):
        actions = [subject.choose(_slot(infos, slot), random) for slot in range(envs.num_envs)]
        *result, infos = envs.step(actions if subject.in_words else np.array(actions))
        results.append((*result, [_slot(infos, slot) for slot in range(envs.num_envs)]))
    return results


@_check
def copies_and_snapshots_of_a_batch_go_on_alike(subject: Subject) -> None:
    envs = subject.envs(3, max_steps=5)
    envs.reset(seed=0)
    envs.step(envs.action_space.sample())
    _, infos = envs.reset(options={"reset_mask": np.array([True, False, False])})
    twins, saved = [copy.deepcopy(envs), pickle.loads(pickle.dumps(envs)), envs, envs], envs.snapshot()
    expected = _walk_batch(subject, envs, infos, 14)
    for twin in twins:
        envs.restore(saved)
        assert _same(_walk_batch(subject, twin, infos, 14), expected)


@_check
def gymnasiums_own_batches_agree_with_the_native_one(subject: Subject) -> None:
    """Until the first restart: the native one's slots share one round of the list."""
    results = []
    for mode in ("vector_entry_point", "sync", "async"):
        with closing(subject.envs(2, vectorization_mode=mode)) as envs:
            observations, infos = envs.reset(seed=1)
            steps = _walk_batch(subject, envs, infos, 4)
            ends = [number for number, step in enumerate(steps, 1) if (step[2] | step[3]).any()]
            results.append((observations, steps[: min(ends, default=None)]))
    assert _same(results[0], results[1]) and _same(results[0], results[2])


def check_world(scenarios: Iterable[object]) -> None:
    """Run every check in each view of these scenarios' world. They must be three or more, with witnesses."""
    chosen = as_scenarios(scenarios)
    if len(chosen) < 3 or not all(scenario.witness for scenario in chosen):
        raise InputError("a world is checked on three or more scenarios, each with a witness")
    for view in world_named(chosen[0].world).views:
        for check in CHECKS:
            try:
                check(Subject(chosen, view))
            except AssertionError as error:
                raise AssertionError(f"{check.__name__} fails in the {view} view") from error
