"""The conformance suite: what must hold of every world in every view.

Each function in `CHECKS` takes a `Subject`, and fails by assertion. Its name states what it checks.
"""

import copy
import json
import pickle
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import iterate

from ..core.errors import InputError
from ..core.registry import lookup
from .filler_check import check_row_filler
from .scenario import Scenario, as_scenario, as_scenarios
from .text_world import TextWorld
from .view_names import NUMBERED_VIEWS
from .world import world_named

Info = dict[str, Any]
Check = Callable[["Subject"], None]
CHECKS: list[Check] = []

_MIN_SCENARIOS = 3
_MAX_ACTIONS_DRAWN = 10
"""How many of a state's actions are tried in the pixel view, where each one costs a picture."""
_INFO_KEYS = ("success", "progress", "refusal", "admissible_commands", "action_mask")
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


class StepResult(NamedTuple):
    """What `step` returns, with names."""

    observation: Any
    reward: Any
    terminated: Any
    truncated: Any
    info: Any


@dataclass(frozen=True)
class Subject:
    """What a check is run on: one view of some scenarios of one world."""

    scenarios: Sequence[Scenario]
    """At least three scenarios, each with a witness. They should differ in size."""
    view: str

    @property
    def env_id(self) -> str:
        """The world's Gymnasium id."""
        return lookup(self.scenarios[0].world).env_id

    @property
    def in_words(self) -> bool:
        """Whether the view's actions are strings."""
        return self.view not in NUMBERED_VIEWS

    def env(self, **arguments: Any) -> Any:
        """Make an environment of these scenarios."""
        return gymnasium.make(self.env_id, view=self.view, scenarios=self.scenarios, **arguments)

    def envs(self, count: int, **arguments: Any) -> Any:
        """Make a vector environment of these scenarios, with `count` slots."""
        return gymnasium.make_vec(self.env_id, count, view=self.view, scenarios=self.scenarios, **arguments)

    def choose(self, info: Info, rng: Random) -> Any:
        """Return a random action, which is usually a legal one."""
        if self.in_words:
            return rng.choice(info["admissible_commands"] * 8 + ["nonsense"])
        legal = np.flatnonzero(info["action_mask"]).tolist()
        if legal and rng.random() < 0.9:
            return rng.choice(legal)
        return rng.randrange(len(info["action_mask"]))

    def walk(self, env: Any, info: Info, steps: int, seed: int = 0) -> list[StepResult]:
        """Take `steps` random steps from the state whose info is given, and return their results."""
        rng = Random(seed)
        results = []
        for _ in range(steps):
            result = StepResult(*env.step(self.choose(info, rng)))
            results.append(result)
            info = result.info
        return results

    def reset_and_walk(self, env: Any, seed: int, steps: int) -> Info:
        """Reset with a seed, take `steps` random steps, and return the last info."""
        _, info = env.reset(seed=seed)
        last_info: Info = self.walk(env, info, steps)[-1].info
        return last_info

    def walk_batch(self, envs: Any, infos: Info, steps: int) -> list[StepResult]:
        """`walk` for a vector environment. Each result's info is a list, with a dict for each slot."""
        rng = Random(0)
        slot_infos = _infos_by_slot(infos)
        results = []
        for _ in range(steps):
            actions = [self.choose(info, rng) for info in slot_infos]
            result = StepResult(*envs.step(actions if self.in_words else np.array(actions)))
            slot_infos = _infos_by_slot(result.info)
            results.append(result._replace(info=slot_infos))
        return results


def check_world(scenarios: Iterable[object]) -> None:
    """Run the conformance suite that the built-in worlds pass, in each view of these scenarios' world.

    Args:
        scenarios: Three or more of one world, each with a witness. A `TextWorld`'s scenarios need no
            witness if its `search` can win them.

    Raises:
        AssertionError: At the first check that fails. The message names the check and the view.
        InputError: If there are too few scenarios, or one has no witness.
    """
    chosen = [_with_witness(scenario) for scenario in as_scenarios(scenarios)]
    if len(chosen) < _MIN_SCENARIOS or not all(scenario.witness for scenario in chosen):
        raise InputError("a world is checked on three or more scenarios, each with a witness")
    world = world_named(chosen[0].world)
    for view in world.views:
        if view == "multimodal" and not all(map(world.browser, chosen)):
            continue  # Such scenarios have no screen.
        for check in CHECKS:
            try:
                check(Subject(chosen, view))
            except AssertionError as error:
                raise AssertionError(f"{check.__name__} fails in the {view} view") from error


def _with_witness(scenario: Scenario) -> Scenario:
    """The scenario, with a witness found by search if it is of a text world and has none."""
    world = world_named(scenario.world)
    if scenario.witness or not isinstance(world, TextWorld):
        return scenario
    plan = world.search(scenario, world.start(scenario)).plan
    if plan is None:
        raise InputError(f"scenario {scenario.id} has no witness, and a search found no way to win it")
    return scenario.model_copy(update={"witness": plan})


def _check(function: Check) -> Check:
    CHECKS.append(function)
    return function


def _same(first: Any, second: Any) -> bool:
    return bool(data_equivalence(first, second, exact=True))


def _through_pickle(value: Any) -> Any:
    return pickle.loads(pickle.dumps(value))


def _slot_info(infos: Info, slot: int) -> Info:
    """One slot's info, as a single environment would give it."""
    info = {"scenario_id": infos["scenario_id"][slot]}
    for key in _INFO_KEYS:
        if key in infos and infos[f"_{key}"][slot]:
            value = infos[key][slot]
            info[key] = value.item() if isinstance(value, np.generic) else value
    return info


def _infos_by_slot(infos: Info) -> list[Info]:
    return [_slot_info(infos, slot) for slot in range(len(infos["scenario_id"]))]


@_check
def gymnasium_accepts_it(subject: Subject) -> None:
    """Gymnasium's own checker passes, without a warning."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(subject.env(render_mode="rgb_array").unwrapped)


@_check
def steps_keep_to_the_contract(subject: Subject) -> None:
    """Observations, rewards, flags and infos have the types and values that the docs promise."""
    limit = 25
    env = subject.env(max_steps=limit)
    for seed, scenario in enumerate(subject.scenarios):
        _, first_info = env.reset(seed=seed)
        for number, result in enumerate(subject.walk(env, first_info, limit), 1):
            observation, reward, terminated, truncated, info = result
            assert env.observation_space.contains(observation)
            assert isinstance(reward, float)
            assert isinstance(info["progress"], float)
            assert 0 <= info["progress"] <= 1
            assert info.keys() == first_info.keys()
            assert terminated or not info["success"]
            if number == limit:
                assert truncated is True
            elif not subject.in_words:  # A command may be several moves, and so reach the limit sooner.
                assert truncated is False
            if terminated or truncated:
                assert info["scenario_id"] == scenario.id
                break
            assert info["scenario_id"] == ""


@_check
def exactly_the_illegal_actions_are_refused_and_change_nothing(subject: Subject) -> None:
    """In each of a few states, every legal action is carried out, and illegal ones leave the state alone."""
    env = subject.env().unwrapped
    rng = Random(0)
    _, info = env.reset(seed=0)
    for _ in range(6):
        saved = env.snapshot()
        key = env.state_key()
        if not subject.in_words:
            assert info["action_mask"][env.action_space.sample(info["action_mask"])]
        for action, is_legal in _actions_to_try(subject, info, rng):
            refusal = StepResult(*env.step(action)).info["refusal"]
            assert bool(refusal) != is_legal, f"{action!r:.60}: {refusal or 'accepted'}"
            assert is_legal or env.state_key() == key
            env.restore(saved)

        _, _, terminated, _, info = env.step(subject.choose(info, rng))
        if terminated:
            _, info = env.reset()


def _actions_to_try(subject: Subject, info: Info, rng: Random) -> list[tuple[Any, bool]]:
    """Actions, each with whether the info says that it is legal."""
    if subject.in_words:
        legal = [(command, True) for command in info["admissible_commands"]]
        illegal = [(text, False) for text in _ODD_STRINGS]
        return legal + illegal
    actions = list(enumerate(info["action_mask"].tolist()))
    if subject.view == "pixels":
        return rng.sample(actions, min(len(actions), _MAX_ACTIONS_DRAWN))
    return actions


@_check
def an_episode_depends_only_on_its_scenario_and_actions(subject: Subject) -> None:
    """Earlier episodes, the seed and a trip through JSON make no difference."""
    used = subject.env()
    fresh = subject.env()
    subject.reset_and_walk(used, seed=1, steps=20)
    for scenario in subject.scenarios:
        stored = json.loads(json.dumps(scenario.to_dict()))
        assert as_scenario(stored) == scenario
        assert as_scenario(stored).id == scenario.id
        observation, info = used.reset(seed=7, options={"scenario": scenario})
        assert _same((observation, info), fresh.reset(options={"scenario": stored}))
        assert _same(subject.walk(used, info, 15), subject.walk(fresh, info, 15))


@_check
def copies_and_snapshots_go_on_alike(subject: Subject) -> None:
    """A deep copy, a pickle and a restored snapshot all continue as the original did."""
    env = subject.env(max_steps=15)
    info = subject.reset_and_walk(env, seed=0, steps=8)
    copies = [copy.deepcopy(env), _through_pickle(env)]
    saved = _through_pickle(env.unwrapped.snapshot())
    key = env.unwrapped.state_key()
    expected = subject.walk(env, info, 10)

    other = subject.env()
    other.reset(seed=1)
    other.unwrapped.restore(saved)
    env.unwrapped.restore(saved)
    for twin in (*copies, other, env):
        assert twin.unwrapped.state_key() == key
        assert _same(subject.walk(twin, info, 10), expected)


@_check
def a_snapshot_goes_on_alike_from_its_json(subject: Subject) -> None:
    """Playing a stored snapshot's actions again leads to the same state."""
    env = subject.env(max_steps=15).unwrapped
    other = subject.env().unwrapped
    info = subject.reset_and_walk(env, seed=0, steps=8)
    other.restore(env.snapshot().to_json())
    assert other.snapshot().state == env.snapshot().state
    assert _same(subject.walk(other, info, 10), subject.walk(env, info, 10))


@_check
def witness_plans_win_and_a_win_is_paid_once(subject: Subject) -> None:
    """Each witness wins in the text view, and a step after the win pays nothing in this view."""
    text_env = Subject(subject.scenarios, "text").env().unwrapped
    env = subject.env().unwrapped
    for scenario in subject.scenarios:
        text_env.reset(options={"scenario": scenario})
        results = [StepResult(*text_env.step(command)) for command in scenario.witness]
        win = results[-1]
        assert win.reward > 0
        assert win.terminated
        assert win.info["success"]
        assert win.info["progress"] == 1

        env.restore(text_env.snapshot())
        afterwards = StepResult(*env.step(env.action_space.sample()))
        assert afterwards.reward == 0
        assert afterwards.terminated
        assert afterwards.info["success"]


@_check
def a_batch_equals_its_single_environments(subject: Subject) -> None:
    """In each autoreset mode, every slot gives what a single environment gives for the same actions."""
    rng = Random(0)
    for mode in AutoresetMode:
        batch = _ShadowedBatch(subject, mode)
        for _ in range(24):
            batch.assert_alike()
            if mode is AutoresetMode.DISABLED and batch.ended.any():
                batch.reset_ended()
            else:
                batch.step([subject.choose(info, rng) for _, info in batch.expected])


class _ShadowedBatch:
    """A vector environment, and for each slot a single environment that plays the same episodes."""

    def __init__(self, subject: Subject, mode: AutoresetMode) -> None:
        slots = _MIN_SCENARIOS
        self._mode = mode
        self._envs = subject.envs(slots, max_steps=7, autoreset_mode=mode)
        self._singles = [subject.env(max_steps=7).unwrapped for _ in range(slots)]
        scenarios = list(reversed(subject.scenarios))[:slots]
        self._observations, self._infos = self._envs.reset(seed=0, options={"scenarios": scenarios})
        assert self._envs.scenarios == scenarios
        self.expected = [self._restart_single(slot) for slot in range(slots)]
        """The observation and info of each single environment."""
        self.ended = np.zeros(slots, np.bool_)

    def assert_alike(self) -> None:
        """Compare each slot's observation, info and state with its single environment's."""
        space = self._envs.observation_space
        assert space.contains(self._observations)
        for slot, observation in enumerate(iterate(space, self._observations)):
            assert _same((observation, _slot_info(self._infos, slot)), self.expected[slot])
        assert self._envs.state_keys() == [env.state_key() for env in self._singles]

    def reset_ended(self) -> None:
        """Restart the slots that have ended, as the user must when autoreset is disabled."""
        self._observations, self._infos = self._envs.reset(options={"reset_mask": self.ended})
        for slot in np.flatnonzero(self.ended).tolist():
            self.expected[slot] = self._restart_single(slot)
        self.ended = np.zeros_like(self.ended)

    def step(self, actions: list[Any]) -> None:
        """Step the batch and each single environment, and compare their rewards and flags."""
        self._observations, rewards, terminated, truncated, self._infos = self._envs.step(actions)
        for slot, action in enumerate(actions):
            outcome = (rewards[slot], terminated[slot], truncated[slot])
            if self.ended[slot]:  # This step only restarted it.
                assert outcome == (0, False, False)
                self.expected[slot] = self._restart_single(slot)
            else:
                self._step_single(slot, action, outcome)
        if self._mode is not AutoresetMode.SAME_STEP:
            self.ended = terminated | truncated

    def _step_single(self, slot: int, action: Any, slot_outcome: tuple[Any, Any, Any]) -> None:
        observation, reward, terminated, truncated, info = self._singles[slot].step(action)
        assert slot_outcome == (reward, terminated, truncated)
        self.expected[slot] = (observation, info)
        if self._mode is AutoresetMode.SAME_STEP and (terminated or truncated):
            final = (self._infos["final_obs"][slot], _slot_info(self._infos["final_info"], slot))
            assert _same(final, (observation, info))
            self.expected[slot] = self._restart_single(slot)

    def _restart_single(self, slot: int) -> Any:
        return self._singles[slot].reset(options={"scenario": self._envs.scenarios[slot]})


@_check
def copies_and_snapshots_of_a_batch_go_on_alike(subject: Subject) -> None:
    """A vector environment's copy, pickle and snapshot all continue as it did, through restarts too."""
    envs = subject.envs(3, max_steps=5)
    envs.reset(seed=0)
    envs.step(envs.action_space.sample())
    _, infos = envs.reset(options={"reset_mask": np.array([True, False, False])})
    copies = [copy.deepcopy(envs), _through_pickle(envs)]
    saved = envs.snapshot()
    expected = subject.walk_batch(envs, infos, 14)

    for twin in copies:
        assert _same(subject.walk_batch(twin, infos, 14), expected)
    for _ in range(2):  # Playing on from a snapshot must not use it up.
        envs.restore(saved)
        assert _same(subject.walk_batch(envs, infos, 14), expected)


@_check
def a_row_filler_writes_the_generators_own_scenarios(subject: Subject) -> None:
    """Where the world generates in kernels, a batch gets what a single environment does, in every split."""
    subject.env()  # Like every check, this refuses a view that the world does not have.
    registration = lookup(subject.scenarios[0].world)
    if subject.view != "tensor" or not registration.generator:
        return
    generator_type = registration.load("generator")
    for split in generator_type.splits:
        try:
            generator = generator_type(split, {}).for_view("tensor")
        except InputError:  # It has no default parameters.
            continue
        if generator.row_filler():
            check_row_filler(generator, count=4)


@_check
def gymnasiums_own_batches_agree_with_the_native_one(subject: Subject) -> None:
    """Gymnasium's sync and async vector environments give what afield's does, until an episode ends.

    After that they differ, since afield's slots share one position in the list of scenarios.
    """
    native = _first_steps(subject, "vector_entry_point")
    assert _same(native, _first_steps(subject, "sync"))
    assert _same(native, _first_steps(subject, "async"))


def _first_steps(subject: Subject, vectorization_mode: str) -> list[Any]:
    """A batch's first observations and a few steps, up to the one on which an episode ends."""
    with closing(subject.envs(2, vectorization_mode=vectorization_mode)) as envs:
        observations, infos = envs.reset(seed=1)
        results = [observations]
        for result in subject.walk_batch(envs, infos, 4):
            results.append(result)
            if (result.terminated | result.truncated).any():
                break
    return results
