"""What the language-model reasoners share: their prompts, their examples, and reflection in words."""

import re
from functools import cache
from typing import Any

from pydantic import BaseModel

from ...core.data import packaged
from ...core.registry import lookup
from ...envs.scenario import Scenario
from ...scenarios.generate import generate
from ..agent import Stop
from ..design import Model
from .chat import Chat
from .endpoint import Endpoint

_EXAMPLE_SEED, _CANDIDATES, _FEWEST_STEPS = 987_654_321, 16, 4
_PATIENCE, _MOST_LESSONS, _LONGEST_LESSON = 3, 5, 400
_THINKING = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)


class Prompts(BaseModel, frozen=True, extra="forbid"):
    react: str
    react_again: str
    pddl: str
    pddl_again: str
    reflect: str
    stuck: str
    failed: str


PROMPTS = packaged(__package__, "prompts.toml", Prompts)


@cache
def training_scenarios(world: str, count: int) -> list[Scenario]:
    """Short ones, to make examples of. A world that has no generator has none."""
    if not (count and lookup(world).generator):
        return []
    scenarios = generate(world, split="train", count=_CANDIDATES, seed=_EXAMPLE_SEED)
    return sorted(scenarios, key=lambda one: (len(one.witness) < _FEWEST_STEPS, len(one.witness)))[:count]


def answer_in(reply: str) -> str:
    """Without what a reasoning model thought first."""
    return _THINKING.sub("", reply).strip()


class Speaker:
    reflection = False

    def __init__(self, model: Model, world: str) -> None:
        self._model, self._world, self._endpoint = model, world, Endpoint(model)
        self.lessons: list[str] = []
        self._refusals = 0

    def _begin(self, rules: str, examples: list[str], info: dict[str, Any], seed: int) -> None:
        """The task and the lessons stand in the first message, which is the last to be shortened."""
        known = [*info["recalled"], *(f"From an earlier try: {one}" for one in self.lessons[-_MOST_LESSONS:])]
        rules = "\n\n".join([rules, *known, f"The task: {info['instruction']}"])
        shown = "\n\n".join(f"An example from another place:\n{example}" for example in examples)
        self._chat = Chat(self._endpoint, self._model, seed, rules, shown)

    def _mind(self, refusal: str) -> None:
        """Reflect when several commands in a row did nothing."""
        self._refusals = self._refusals + 1 if refusal else 0
        if self.reflection and self._refusals == _PATIENCE:
            self._draw_lesson(f"{refusal}\n{PROMPTS.stuck}")

    def _draw_lesson(self, trouble: str) -> None:
        reply = self._chat.ask(PROMPTS.reflect.format(trouble=trouble))
        if lesson := " ".join(answer_in(reply.text).split())[:_LONGEST_LESSON]:
            self.lessons = [*self.lessons, lesson]
            self._chat.notes["lesson"] = lesson

    def finish(self, observation: str, info: dict[str, Any]) -> dict[str, Any]:
        try:
            if self.reflection and not info["success"]:
                self._draw_lesson(f"{observation[:_LONGEST_LESSON]}\n{PROMPTS.failed}")
        except Stop as stop:  # The episode was played to its end, so its outcome stands.
            return stop.notes | {"no_lesson": str(stop)}
        return self._chat.take_notes()
