"""Monte Carlo tree search over snapshots of the environment, which makes the agent privileged.

A search is limited by a count of simulations and not by time, so it gives the same plan on any machine.
A simulation is one step, and a skill takes as many of them as it has steps.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf, isfinite, sqrt
from operator import itemgetter
from pkgutil import resolve_name
from random import Random
from typing import Any

from ..core.errors import InputError, did_you_mean
from ..envs.env import Env
from ..envs.episode import Episode, Snapshot
from ..envs.views import WordView
from ..envs.world import Ending
from .agent import Step, Stop
from .config import SearchSettings
from .macro_agent import Percept
from .mcts_heuristics import DISCOUNT, NEEDING_NO_ENV, PRIORS, VALUES, Info
from .skills.calls import SkillCall, offered_calls
from .skills.library import Skill
from .skills.performing import perform

Plan = tuple[str, ...]
_TEXT = WordView("text")


@dataclass(eq=False, slots=True)
class _Node:
    """A state in the search tree."""

    snapshot: Snapshot
    admissible: dict[str, Any] | None
    """The state's `Episode.admissible`, kept because working it out again takes longer than a step."""
    calls: dict[str, SkillCall]
    """The calls of skills that are offered here, by their commands."""
    plan: Plan
    """The commands that lead here from the root."""
    steps: int
    """How many steps those commands take."""
    prior: float
    """The prior probability of the last command of `plan`."""
    value: float
    untried: list[tuple[float, str]]
    """A (prior, command) pair for each command that is yet to be tried. The likeliest is last."""
    children: list["_Node"] = field(default_factory=list)
    """The child nodes below which something is left to try. `_back_up` removes the others."""
    visits: int = 0
    total_value: float = 0


class TreeSearch:
    """The agent `mcts`. It searches, follows the best plan that it found, and searches again from there."""

    privileged = True
    declared_parts = ("planning",)

    def __init__(self, settings: SearchSettings) -> None:
        self._settings = settings
        self._prior = _load_heuristic("prior", settings.prior, PRIORS)
        self._value = _load_heuristic("value", settings.value, VALUES)

    def reset(self, observation: str, info: Info, seed: int) -> None:
        """Make a scratch environment for the heuristics to step, and forget the last episode."""
        scenario = info["env"].scenario
        self._rng = Random(seed)
        self._scratch_env = Env(scenario.world, scenarios=[scenario])
        self._extra_info = {
            "instruction": info["instruction"],
            "recalled": info["recalled"],
            "env": self._scratch_env,
            "random": self._rng,
        }
        self._instruction: str = info["instruction"]
        self._skills: Sequence[Skill] = info.get("skills", ())
        self._plan: list[str] = []
        self._visited: set[bytes] = set()
        """The states that the agent has really been in."""
        self._searches = 0

    def act(self, observation: str, info: Info) -> Step:
        """Take the plan's next command, or search for a plan. Raises `Stop` if no searches are left."""
        self._visited.add(info["env"].state_key())
        if self._plan:
            return Step(self._plan.pop(0))
        if self._searches == self._settings.searches:
            raise Stop(f"it has made its {self._searches} searches", {})
        self._searches += 1
        plan, simulations = self._search(Episode.restored(info["env"].snapshot()))
        self._plan = list(plan or [""])
        return Step(self._plan.pop(0), plan=plan, simulations=simulations)

    def _search(self, start: Episode) -> tuple[Plan, int]:
        """Return a plan that wins, or else leads to the best state found, and the count of simulations."""
        root = self._make_node(start, plan=(), steps=0, prior=1, value_before=-inf)
        in_tree = {start.key()}
        best = root
        best_rank = (-inf, False, 0)
        simulations = 0
        while simulations < self._settings.simulations and (root.untried or root.children):
            path = self._select(root)
            leaf = path[-1]
            prior, command = leaf.untried.pop()
            plan = (*leaf.plan, command)
            episode = Episode.restored(leaf.snapshot)
            episode.admissible = leaf.admissible
            if command in leaf.calls:
                steps = _simulate_skill(
                    episode, leaf.calls[command], self._settings.simulations - simulations
                )
                if steps is None:
                    return best.plan, self._settings.simulations
            else:
                _TEXT.step(episode, command)
                steps = 1
            simulations += steps

            if episode.status[0]["ending"] == Ending.WON:
                return plan, simulations
            key = None if _is_over(episode) else episode.key()
            if key is not None and key not in in_tree:
                in_tree.add(key)
                node = self._make_node(episode, plan, leaf.steps + steps, prior, leaf.value)
                if command in leaf.calls and node.value <= leaf.value:
                    in_tree.remove(key)
                    _back_up(path)
                    continue
                leaf.children.append(node)
                path.append(node)
                # The next search starts from `best`, so ties go to an unvisited state, then to a far one.
                gain = (node.value - root.value) * DISCOUNT**node.steps
                rank = (gain, key not in self._visited, node.steps)
                if rank > best_rank:
                    best = node
                    best_rank = rank
            _back_up(path)
        return best.plan, simulations

    def _select(self, root: _Node) -> list[_Node]:
        """Follow the best PUCT scores down to a node whose best choice is an untried command.

        A command's PUCT score, as in AlphaZero, is its mean value plus a bonus that grows with its prior and
        shrinks with its visits. Return the nodes on the way, from the root.
        """
        path = [root]
        while True:
            node = path[-1]
            exploration = self._settings.exploration * sqrt(node.visits + 1)
            best_child = None
            best_score = -inf
            if node.untried:
                prior, _ = node.untried[-1]
                best_score = node.value + exploration * prior
            for child in node.children:
                score = child.total_value / child.visits + exploration * child.prior / (1 + child.visits)
                if score > best_score:
                    best_child = child
                    best_score = score
            if best_child is None:
                return path
            path.append(best_child)

    def _make_node(
        self, episode: Episode, plan: Plan, steps: int, prior: float, value_before: float
    ) -> _Node:
        """Return a node for the episode's state, with the state's value and its commands ranked by prior."""
        observation, info = _TEXT.observe(episode)
        info |= self._extra_info
        snapshot = episode.snapshot()

        def evaluate(heuristic: Callable[[str, Info], Any]) -> Any:
            if heuristic not in NEEDING_NO_ENV:  # An earlier heuristic may have stepped the environment.
                self._scratch_env.restore(snapshot)
            return heuristic(observation, info)

        value = evaluate(self._value)
        if not (hasattr(value, "__float__") and isfinite(value)):
            raise InputError(f"a value must be a finite number, not {value!r:.60}")
        calls = {}
        if value > value_before:
            calls = offered_calls(self._skills, self._instruction, Percept.of(observation, info))
        commands = [*calls, *info["admissible_commands"]]
        info["admissible_commands"] = commands
        weights = _checked_weights(evaluate(self._prior), len(commands))
        total = sum(weights) or 1
        untried = [(weight / total, command) for weight, command in zip(weights, commands, strict=True)]
        self._rng.shuffle(untried)  # The sort is stable, so this breaks its ties.
        untried.sort(key=itemgetter(0))
        return _Node(snapshot, episode.admissible, calls, plan, steps, prior, float(value), untried)


def _simulate_skill(episode: Episode, call: SkillCall, max_steps: int) -> int | None:
    """Carry out a skill as the agent would. Return its steps, or None if it needs more than `max_steps`."""
    commands = perform(call.skill, call.arguments, Percept.of(*_TEXT.observe(episode)))
    steps = 0
    with suppress(StopIteration):
        command = next(commands)
        while not _is_over(episode):
            if steps == max_steps:
                return None
            _TEXT.step(episode, command)
            steps += 1
            command = commands.send(Percept.of(*_TEXT.observe(episode)))
    return steps


def _is_over(episode: Episode) -> bool:
    status = episode.status[0]
    return bool(status["ending"] or status["steps"] >= status["limit"])


def _back_up(path: list[_Node]) -> None:
    """Credit each node of a path with the last node's value, and prune nodes with nothing left to try."""
    value = path[-1].value
    for depth in reversed(range(len(path))):
        node = path[depth]
        node.visits += 1
        node.total_value += value
        if depth > 0 and not (node.untried or node.children):
            path[depth - 1].children.remove(node)


def _checked_weights(returned: Any, command_count: int) -> list[float]:
    """Return what a prior returned as floats, or raise `InputError`."""
    if isinstance(returned, Iterable):
        weights = list(map(float, returned))
        if len(weights) == command_count and all(0 <= weight < inf for weight in weights):
            return weights
    raise InputError("a prior must give a weight of at least 0 for each admissible command")


def _load_heuristic(setting: str, name: str, built_in: dict[str, Any]) -> Any:
    """Return the built-in function of this name, or the user's own for "module:name"."""
    if name in built_in:
        return built_in[name]
    if ":" not in name:
        raise InputError(f"search.{setting}: there is none called {name!r}{did_you_mean(name, built_in)}")
    return resolve_name(name)
