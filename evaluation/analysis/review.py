"""Replays a trace to find what each step did: to the distance from the goal, and to what had been seen."""

import hashlib
from bisect import bisect_left
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from ...agents.advising import expert_advice
from ...agents.agent import Advice
from ...envs.episode import Episode, Snapshot, pack
from ...envs.views import make_view
from ...envs.world import Ending, world_named
from ..traces.trace import Trace

_ENDED = b""
"""Stands for the state after an episode's end.

The end needs a state of its own, since an answer can end an episode and change nothing else.
"""
_MAX_STEPS_TO_DISCOVERY = 50
"""How far ahead `Review.leads_to_discovery` looks."""


@dataclass(frozen=True)
class StepEffect:
    """What one step did.

    Attributes:
        before: The expert's advice in the state before it.
        after: The expert's advice in the state after it.
        revealed: Whether it was carried out, and showed something that the agent had not seen and could not
            foresee.
    """

    before: Advice
    after: Advice
    revealed: bool

    @property
    def nearer(self) -> bool | None:
        """Whether the step brought the goal nearer. None where the expert cannot tell."""
        if self._is_dead_end:
            return False
        if self.before.distance is None or self.after.distance is None:
            return None
        return self.after.distance < self.before.distance

    @property
    def exact(self) -> bool:
        """Whether `nearer` is proved, rather than read from the lengths of two plans."""
        is_same_state = self.before is self.after
        if is_same_state or self._is_dead_end:
            return True
        if self.nearer is None:
            return False
        # A plan's length is an upper bound, so only the side that is said to be farther must be exact.
        farther = self.before if self.nearer else self.after
        return farther.quality == "exact"

    @property
    def _is_dead_end(self) -> bool:
        return "dead" in (self.before.quality, self.after.quality)


class Review:
    """A trace, replayed once. The expert is asked only about the states wanted, and about each only once.

    A moment is the number of steps taken so far, so step 0 leads from moment 0 to moment 1.

    Attributes:
        snapshots: The episode at each moment.
        situations: A hash of `World.situation` at each moment. Equal hashes mean the same situation.
        revealed: `StepEffect.revealed` for each step. It needs no expert.
        seen: Each of the `World.sights` that the agent was shown.
    """

    def __init__(self, trace: Trace) -> None:
        self.snapshots: list[Snapshot] = []
        self.situations: list[bytes] = []
        self.revealed: list[bool] = []
        self._trace = trace
        self._world = world_named(trace.scenario.world)
        self._view = make_view(trace.env_arguments.view, self._world, [trace.scenario])
        self._state_keys: list[bytes] = []
        self._advice_by_state: dict[bytes, Advice] = {}
        self.seen: set[Hashable] = set()
        self._first_seen_at: list[set[Hashable]] = []
        """For each moment, what the agent saw then for the first time."""
        self._replay()

    def advice(self, moment: int) -> Advice:
        """Return the expert's advice at a moment. It takes no account of the step limit."""
        key = self._state_keys[moment]
        if key not in self._advice_by_state:
            self._advice_by_state[key] = expert_advice(Episode.restored(self.snapshots[moment]))
        return self._advice_by_state[key]

    def effect(self, step: int) -> StepEffect:
        """Return what a step did, asking the expert about the states before and after it."""
        before = self.advice(step)
        if before.commands and before.commands[0] == self._trace.steps[step].action:
            # The rest of a plan is a plan, and the rest of a shortest one is shortest: no search is needed.
            rest_of_plan = Advice(before.quality, before.commands[1:])
            self._advice_by_state.setdefault(self._state_keys[step + 1], rest_of_plan)
        return StepEffect(before, self.advice(step + 1), self.revealed[step])

    def changed_nothing(self, step: int) -> bool:
        """Return whether the situation after a step is the same as before it."""
        return self.situations[step] == self.situations[step + 1]

    def leads_to_discovery(self, step: int) -> bool:
        """Return whether a step was needed for the next discovery, which is a step that revealed something.

        The steps up to the discovery are played again without this step, to see whether they reveal the same.
        """
        ahead = self.revealed[step + 1 : step + _MAX_STEPS_TO_DISCOVERY]
        if not any(ahead):
            return False
        discovery = step + 1 + ahead.index(True)
        episode = Episode.restored(self.snapshots[step])
        for turn in self._trace.steps[step + 1 : discovery + 1]:
            self._view.step(episode, turn.action)
        if self.changed_nothing(discovery):  # The discovery was in the reply alone.
            _command, original_reply, _refusal = self.snapshots[discovery + 1].exchange
            return episode.reply != original_reply
        return not self._first_seen_at[discovery + 1].issubset(self._in_sight(episode))

    @cached_property
    def loops(self) -> list[range]:
        """Stretches of steps that end where they began, with nothing learned on the way."""
        loops: list[range] = []
        situations = self.situations
        # `path` holds the situations that the agent has passed through since it last learned something, in
        # order and with loops cut out. Each maps to the number of steps taken when it was last visited.
        path = {situations[0]: 0}
        for step, (before, after) in enumerate(pairwise(situations)):
            if self.exploration_reasons[step]:
                path = {}
            elif after in path and after != before:
                start = path[after]
                while next(reversed(path)) != after:
                    path.popitem()
                while loops and loops[-1].start >= start:  # This loop takes in the smaller ones inside it.
                    loops.pop()
                loops.append(range(start, step + 1))
            path[after] = step + 1
        return loops

    @cached_property
    def first_dead_moment(self) -> int | None:
        """The number of steps after which the goal is first out of reach, or None if it never is.

        A goal that is out of reach stays out of reach, so a binary search finds the moment.
        """

        def is_dead(moment: int) -> bool:
            return self.advice(moment).quality == "dead"

        last = len(self._trace.steps)
        if self._trace.success or not is_dead(last):
            return None
        if last == 0 or not is_dead(last - 1):  # The usual case, which needs no search.
            return last
        return bisect_left(range(last), True, key=is_dead)

    @cached_property
    def exploration_reasons(self) -> list[str]:
        """For each step, why it counts as exploration, or "" if it does not."""
        reasons = []
        questions_asked = set()
        worth_a_retry = set()  # An action that showed something new may fairly be repeated once.
        for step, turn in enumerate(self._trace.steps):
            attempt = (self.situations[step + 1], turn.action)
            if turn.is_question and not turn.refusal and turn.action not in questions_asked:
                questions_asked.add(turn.action)
                reasons.append("It asked the user.")
            elif self.revealed[step]:
                worth_a_retry.add(attempt)
                reasons.append("It showed something new.")
            elif self.changed_nothing(step) and attempt in worth_a_retry and not turn.refusal:
                worth_a_retry.remove(attempt)
                reasons.append("It tried again, for the first time.")
            else:
                reasons.append("")
        return reasons

    def _replay(self) -> None:
        """Play the trace's actions again, recording each moment and whether each step revealed something."""
        trace = self._trace
        episode = Episode(pack(trace.scenario), trace.env_arguments.max_steps)
        self._record_moment(episode)
        first_observation = trace.observation or ""
        earlier_replies = {""}
        for step, turn in enumerate(trace.steps):
            self._view.step(episode, turn.action)
            self._record_moment(episode)
            is_new = bool(self._first_seen_at[-1])
            # A reply can be news though nothing changed, as when it says that an appliance is broken. In a
            # world that hides nothing, `seen` is empty and no reply is news.
            if not is_new and self.seen and self.changed_nothing(step):
                is_new = episode.reply not in earlier_replies and episode.reply not in first_observation
            earlier_replies.add(episode.reply)
            ending = episode.status["ending"].item()
            self.revealed.append(is_new and not turn.refusal and not ending)
            if ending:
                self._state_keys[-1] = _ENDED
                self.situations[-1] = _ENDED
                self._advice_by_state[_ENDED] = Advice("exact" if ending == Ending.WON else "dead")

    def _record_moment(self, episode: Episode) -> None:
        first_seen = self._in_sight(episode) - self.seen
        self.seen |= first_seen
        self._first_seen_at.append(first_seen)
        self._state_keys.append(episode.key())
        self.snapshots.append(episode.snapshot())
        situation = self._world.situation(episode.arrays)
        self.situations.append(hashlib.blake2b(situation, digest_size=16).digest())

    def _in_sight(self, episode: Episode) -> set[Hashable]:
        return set(self._world.sights(self._trace.scenario, episode.arrays, episode.reply))
