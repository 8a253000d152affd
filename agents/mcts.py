"""Monte Carlo tree search over snapshots. It is privileged, and bounded by counted work."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from math import inf, isfinite, sqrt
from pkgutil import resolve_name
from random import Random
from typing import Any

from ..core.errors import InputError, did_you_mean
from ..envs.env import Env
from ..envs.episode import Episode, Snapshot
from ..envs.views import WordView
from ..envs.world import Ending
from .agent import Step, Stop
from .baselines import expert_advice
from .config import SearchSettings
from .wording import with_element_name, without_numbers, words

Info = dict[str, Any]
_DISCOUNT, _ROLLOUT = 0.99, 10
_TEXT = WordView("text")


def by_words(observation: str, info: Info) -> list[float]:
    """A command is likelier for sharing words with the instruction, and for being in a recalled plan."""
    goal, recalled = words(info["instruction"]), " ".join(info["recalled"])
    spelled = (without_numbers(with_element_name(command, observation)) for command in info["admissible_commands"])
    return [4.0 ** (min(2, len(goal & words(command))) + (command in recalled)) for command in spelled]


def by_rollout(observation: str, info: Info) -> float:
    """The most progress on a short random walk."""
    env, random, best = info["env"], info["random"], float(info["progress"])
    for _ in range(_ROLLOUT):
        _, _, terminated, truncated, info = env.step(random.choice(info["admissible_commands"] or [""]))
        if terminated or truncated:
            return max(best, info["success"])
        best = max(best, info["progress"])
    return best


def by_expert(observation: str, info: Info) -> float:
    distance = expert_advice(info["env"]).distance
    return 0 if distance is None else float((_DISCOUNT**2) ** distance)


PRIORS: dict[str, Callable[[str, Info], Sequence[float]]] = {
    "words": by_words,
    "uniform": lambda observation, info: [1] * len(info["admissible_commands"]),
}
VALUES: dict[str, Callable[[str, Info], float]] = {
    "progress": lambda observation, info: info["progress"],
    "rollout": by_rollout,
    "expert": by_expert,
}
_NEEDING_NO_ENV = *PRIORS.values(), VALUES["progress"]


@dataclass(eq=False, slots=True)
class _Node:
    snapshot: Snapshot
    admissible: dict[str, Any] | None
    """What its commands mean. Working that out again would take longer than a step."""
    line: tuple[str, ...]
    """The commands that lead here from the root."""
    chance: float
    value: float
    untried: list[tuple[float, str]]
    """Each command with its prior, the likeliest last."""
    children: list["_Node"] = field(default_factory=list)
    """Those below which something is left to try."""
    visits: int = 0
    total: float = 0


class TreeSearch:
    privileged = True

    def __init__(self, search: SearchSettings) -> None:
        self._search = search
        self._prior, self._value = _plug("prior", search.prior, PRIORS), _plug("value", search.value, VALUES)

    def reset(self, observation: str, info: Info, seed: int) -> None:
        scenario, self._random = info["env"].scenario, Random(seed)
        self._env = Env(scenario.world, scenarios=[scenario])
        self._given = {key: info[key] for key in ("instruction", "recalled")}
        self._line: list[str] = []
        self._visited: set[bytes] = set()
        self._searches = 0

    def act(self, observation: str, info: Info) -> Step:
        notes: Info = {}
        self._visited.add(info["env"].state_key())
        if not self._line:
            if self._searches == self._search.searches:
                raise Stop(f"it has made its {self._searches} searches", {})
            self._searches += 1
            line, simulations = self._grow(Episode.restored(info["env"].snapshot()))
            self._line, notes = list(line or [""]), {"plan": line, "simulations": simulations}
        return Step(self._line.pop(0), **notes)

    def _grow(self, episode: Episode) -> tuple[tuple[str, ...], int]:
        """A line to a win, or else to the best state found; and the simulations that it took."""
        root = self._node(episode, (), 1)
        met, best, best_rank, made = {episode.key()}, root, (-inf, False, 0), 0
        while made < self._search.simulations and (root.untried or root.children):
            made += 1
            path = [root]
            while child := self._choose(path[-1]):
                path.append(child)
            chance, command = (leaf := path[-1]).untried.pop()
            episode = Episode.restored(leaf.snapshot)
            episode.admissible = leaf.admissible
            _TEXT.step(episode, command)
            status = episode.status[0]
            if status["ending"] == Ending.WON:
                return (*leaf.line, command), made
            value = leaf.value
            if not (status["ending"] or status["steps"] >= status["limit"] or (key := episode.key()) in met):
                met.add(key)
                leaf.children.append(node := self._node(episode, (*leaf.line, command), chance))
                path.append(node)
                # Of equally good states, the new and the far one is best: the next search starts there.
                gain = (node.value - root.value) * _DISCOUNT ** len(node.line)
                if (rank := (gain, key not in self._visited, len(node.line))) > best_rank:
                    best, best_rank = node, rank
                value = node.value
            _back_up(path, value)
        return best.line, made

    def _choose(self, node: _Node) -> _Node | None:
        """The child with the best PUCT score, or None if an untried command's is better."""
        reach = self._search.exploration * sqrt(node.visits + 1)
        best, most = None, node.value + reach * node.untried[-1][0] if node.untried else -inf
        for child in node.children:
            if (score := child.total / child.visits + reach * child.chance / (1 + child.visits)) > most:
                best, most = child, score
        return best

    def _node(self, episode: Episode, line: tuple[str, ...], chance: float) -> _Node:
        observation, info = _TEXT.observe(episode)
        snapshot, commands = episode.snapshot(), info["admissible_commands"]
        info |= self._given | {"env": self._env, "random": self._random}

        def ask(function: Callable[[str, Info], Any]) -> Any:
            if function not in _NEEDING_NO_ENV:  # Each may step it as it likes.
                self._env.restore(snapshot)
            return function(observation, info)

        given = ask(self._prior)
        weights = list(map(float, given)) if isinstance(given, Iterable) else None
        if weights is None or len(weights) != len(commands) or not all(0 <= one < inf for one in weights):
            raise InputError("a prior must give a weight of at least 0 for each admissible command")
        if not (hasattr(value := ask(self._value), "__float__") and isfinite(value)):
            raise InputError(f"a value must be a finite number, not {value!r:.60}")
        total = sum(weights) or 1
        untried = [(weight / total, command) for weight, command in zip(weights, commands, strict=True)]
        self._random.shuffle(untried)
        return _Node(
            snapshot,
            episode.admissible,
            line,
            chance,
            float(value),
            sorted(untried, key=lambda pair: pair[0]),
        )


def _back_up(path: list[_Node], value: float) -> None:
    for depth in reversed(range(len(path))):
        node = path[depth]
        node.visits, node.total = node.visits + 1, node.total + value
        if depth and not (node.untried or node.children):
            path[depth - 1].children.remove(node)


def _plug(role: str, name: str, built_in: dict[str, Any]) -> Any:
    if ":" not in name and name not in built_in:
        raise InputError(f"search.{role}: there is none called {name!r}{did_you_mean(name, built_in)}")
    return built_in.get(name) or resolve_name(name)
