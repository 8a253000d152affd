"""What each step of a trace did: to the distance from the goal, and to what the agent had been shown."""

import hashlib
import pickle
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random
from typing import Any

from ..agents.agent import Advice
from ..core.registry import lookup
from ..envs.env import Env
from ..envs.episode import Episode, Snapshot
from ..envs.scenario import MOST_STEPS, Scenario
from .recorder import moves_made
from .trace import Grades, Trace

_END = b""


@dataclass(frozen=True)
class Effect:
    before: Advice
    after: Advice
    revealed: bool
    """Whether it was carried out, and gave an observation that the agent had not yet had."""

    @property
    def nearer(self) -> bool | None:
        """None where the expert cannot tell."""
        if "dead" in (self.before.quality, self.after.quality):
            return False
        if self.before.distance is None or self.after.distance is None:
            return None
        return self.after.distance < self.before.distance

    @property
    def exact(self) -> bool:
        """Whether `nearer` is proved, rather than read from the lengths of two plans."""
        qualities = {self.before.quality, self.after.quality}
        return self.before is self.after or "dead" in qualities or qualities == {"exact"}


class Review:
    """A trace, replayed once. The expert is asked only about the states wanted, and about each only once."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._advice: dict[bytes, Advice] = {}
        self._states: list[tuple[bytes, Snapshot]] = []
        self.revealed: list[bool] = []
        """`Effect.revealed` for each step. It needs no expert."""
        env = Env(trace.scenario.world, scenarios=[trace.scenario], **trace.env_arguments.model_dump())
        shown = {self._keep(env, env.reset()[0])}
        for turn in trace.steps:
            observation, _, terminated, _, info = env.step(turn.action)
            sight = self._keep(env, observation)
            self.revealed.append(sight not in shown and not turn.refusal)
            shown.add(sight)
            if terminated:
                # An answer can end an episode and change nothing else, so the end needs a key of its own.
                self._states[-1] = _END, self._states[-1][1]
                self._advice[_END] = Advice("exact" if info["success"] else "dead")

    def advice(self, moment: int) -> Advice:
        """For the state after this many steps. It takes no account of the step limit."""
        key, snapshot = self._states[moment]
        if key not in self._advice:
            scenario = self._trace.scenario
            arrays = Episode.restored(snapshot).arrays
            self._advice[key] = lookup(scenario.world).load("expert")(scenario, arrays)
        return self._advice[key]

    def effect(self, step: int) -> Effect:
        """Of a step, counted from 0."""
        before, turn = self.advice(step), self._trace.steps[step]
        if before.commands[:1] == (turn.action,):
            # The rest of a plan is a plan, and the rest of a shortest one is shortest: no search is needed.
            self._advice.setdefault(self._states[step + 1][0], Advice(before.quality, before.commands[1:]))
        return Effect(before, self.advice(step + 1), self.revealed[step])

    def _keep(self, env: Env, observation: Any) -> bytes:
        """Keep the state, and return a hash of what the agent was shown."""
        self._states.append((env.state_key(), env.snapshot()))
        return hashlib.blake2b(pickle.dumps(observation), digest_size=16).digest()


def grade(trace: Trace, most_steps: int) -> Grades:
    """Judge all the steps or, of a longer episode, a fair sample. With 0, the expert is never asked."""
    effects, plans, exact = list[Effect](), [trace.scenario.witness], False
    if most_steps:
        review, count = Review(trace), len(trace.steps)
        # Steps in a row share their states, which halves the searches. Wrapping round keeps the odds even.
        first = int(Random(trace.seed).random() * count)
        chosen = sorted((first + step) % count for step in range(min(count, most_steps)))
        effects = [effect for step in chosen if (effect := review.effect(step)).nearer is not None]
        if trace.success:
            plans.append(review.advice(0).commands)
            exact = review.advice(0).quality == "exact"
    lengths = [_path_length(trace.scenario, plan) for plan in set(plans)] if trace.success else []
    known = [length for length in lengths if length is not None]
    return Grades(
        shortest=min(*known, trace.path_length) if known else None,
        shortest_is_exact=exact,
        judged=len(effects),
        nearer=sum(bool(effect.nearer) for effect in effects),
        exploring=sum(effect.revealed and not effect.nearer for effect in effects),
        exact=sum(effect.exact for effect in effects),
    )


def _path_length(scenario: Scenario, commands: Iterable[str]) -> int | None:
    """What a plan uses of the step limit, if it wins."""
    env = Env(scenario.world, scenarios=[scenario], max_steps=MOST_STEPS)
    env.reset()
    return moves_made(env) if any(env.step(command)[4]["success"] for command in commands) else None
