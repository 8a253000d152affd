"""What each step of a trace did: to the distance from the goal, and to what the agent had been shown."""

import hashlib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from random import Random

from ...agents.agent import Advice
from ...core.registry import lookup
from ...envs.env import Env
from ...envs.episode import Episode, Snapshot, pack
from ...envs.scenario import MAX_STEPS, Scenario
from ...envs.views import make_view
from ...envs.world import Ending, world_named
from ..traces.trace import Grades, Trace

_END = b""
_FARTHEST_NEWS = 50


@dataclass(frozen=True)
class Effect:
    before: Advice
    after: Advice
    revealed: bool
    """Whether it was carried out, and showed something that the agent had not seen and could not foresee."""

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
        if self.before is self.after or "dead" in (self.before.quality, self.after.quality):
            return True
        # A plan's length is an upper bound, so only the side that is said to be farther must be exact.
        return self.nearer is not None and (self.before if self.nearer else self.after).quality == "exact"


class Review:
    """A trace, replayed once. The expert is asked only about the states wanted, and about each only once.

    A moment is the number of steps taken so far, so step 0 leads from moment 0 to moment 1.
    """

    def __init__(self, trace: Trace) -> None:
        self._trace, self._world = trace, world_named(trace.scenario.world)
        self._advice: dict[bytes, Advice] = {}
        self._keys: list[bytes] = []
        self._known: set[Hashable] = set()
        self._news: list[set[Hashable]] = []
        self._view = make_view(trace.env_arguments.view, self._world, [trace.scenario])
        self.snapshots: list[Snapshot] = []
        self.situations: list[bytes] = []
        """For each moment, a hash of `World.situation`."""
        self.revealed: list[bool] = []
        """`Effect.revealed` for each step. It needs no expert."""
        episode = Episode(pack(trace.scenario), trace.env_arguments.max_steps)
        self._keep(episode)
        replies = {""}
        for moment, turn in enumerate(trace.steps, 1):
            self._view.step(episode, turn.action)
            new = self._keep(episode)
            if self._known and self.situations[-1] == self.situations[-2] and not turn.refusal:
                # Nothing changed, yet the reply may tell something, as that an appliance is broken.
                new |= episode.reply not in replies and episode.reply not in (trace.observation or "")
            replies.add(episode.reply)
            self.revealed.append(new and not turn.refusal and not episode.status["ending"].item())
            if ending := episode.status["ending"].item():
                # An answer can end an episode and change nothing else, so the end needs a key of its own.
                self._keys[moment] = self.situations[moment] = _END
                self._advice[_END] = Advice("exact" if ending == Ending.WON else "dead")

    def advice(self, moment: int) -> Advice:
        """It takes no account of the step limit."""
        if (key := self._keys[moment]) not in self._advice:
            scenario, arrays = self._trace.scenario, Episode.restored(self.snapshots[moment]).arrays
            self._advice[key] = lookup(scenario.world).load("expert")(scenario, arrays)
        return self._advice[key]

    def effect(self, step: int) -> Effect:
        before, turn = self.advice(step), self._trace.steps[step]
        if before.commands[:1] == (turn.action,):
            # The rest of a plan is a plan, and the rest of a shortest one is shortest: no search is needed.
            self._advice.setdefault(self._keys[step + 1], Advice(before.quality, before.commands[1:]))
        return Effect(before, self.advice(step + 1), self.revealed[step])

    def leads_to_news(self, step: int) -> bool:
        """Whether a step was on the way to the next that revealed something, and could not be left out."""
        ahead = self.revealed[step + 1 : step + _FARTHEST_NEWS]
        if not any(ahead):
            return False
        episode, last = Episode.restored(self.snapshots[step]), step + 1 + ahead.index(True)
        for turn in self._trace.steps[step + 1 : last + 1]:
            self._view.step(episode, turn.action)
        if self.situations[last] == self.situations[last + 1]:  # The news was in the reply alone.
            return episode.reply != self.snapshots[last + 1].exchange[1]
        sights = self._world.sights(self._trace.scenario, episode.arrays, episode.reply)
        return not self._news[last + 1].issubset(sights)

    def _keep(self, episode: Episode) -> bool:
        """Keep the state, and say whether it shows anything new."""
        news = set(self._world.sights(self._trace.scenario, episode.arrays, episode.reply)) - self._known
        self._known |= news
        self._news.append(news)
        self._keys.append(episode.key())
        self.snapshots.append(episode.snapshot())
        self.situations.append(
            hashlib.blake2b(self._world.situation(episode.arrays), digest_size=16).digest()
        )
        return bool(news)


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
    env = Env(scenario.world, scenarios=[scenario], max_steps=MAX_STEPS)
    env.reset()
    return env.moves_made if any(env.step(command)[4]["success"] for command in commands) else None
