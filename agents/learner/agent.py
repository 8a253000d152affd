"""Plays an episode with a trained network, and turns a teacher's episode into choices to train it on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from ..agent import Step
from .commands import Template, Templates, as_typed, filled, takes_a_number, unfilled_commands
from .features import describe_commands, describe_values
from .history import History
from .network import Choice, Network
from .options import Features
from .text import Page

_REPEAT_DISCOUNT = 0.1
"""What a command's probability is multiplied by, for each time that it was given at the same observation."""


class Demonstrated(NamedTuple):
    """One step of a teacher's episode."""

    observation: str
    admissible: Sequence[str]
    command: str
    is_detour: bool = False
    """Whether the command is a wrong one, given only to show what to do afterwards."""


class LearnerAgent:
    """Gives the command that its teacher would most likely give, but avoids going round in circles.

    Each step has the note `certainty`: how likely the network finds it that the teacher would do the same.
    """

    def __init__(self, network: Network, templates: Templates) -> None:
        self._network = network
        self._all_templates = templates

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        """Read the task from the first observation."""
        self._history = History(observation)
        self._templates = self._all_templates.for_episode(observation)
        self._repeats: dict[str, Counter[str]] = {}
        self._rng = Random(seed)

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        """Choose among the admissible commands and the templates, and then fill any blanks."""
        page = Page(observation)
        self._history.see(page)
        repeats = self._repeats.setdefault(observation, Counter())
        typed = unfilled_commands(self._templates, page)
        commands = list(dict.fromkeys([*info["admissible_commands"], *typed])) or [""]
        state, options = describe_commands(self._history, commands)
        command, certainty = self._choose(state, dict(zip(commands, options, strict=True)), repeats)

        if command in typed:
            template = typed[command]
            for blank in range(len(template.values)):
                state, completions = _completions(self._history, command, template, blank)
                command, probability = self._choose(state, completions, repeats)
                certainty *= probability
        self._history.did(command)
        return Step(command, certainty=round(certainty, 3))

    def _choose(
        self, state: Features, options: dict[str, Features], repeats: Counter[str]
    ) -> tuple[str, float]:
        """Return the best option and its probability, and count it in `repeats`. Ties are broken by lot."""
        probabilities = self._network.probabilities(state, list(options.values())).tolist()
        probability_of = dict(zip(options, probabilities, strict=True))
        merits = dict(probability_of)
        for command in repeats.keys() & options.keys():
            merits[command] *= _REPEAT_DISCOUNT ** repeats[command]
        best = max(merits.values())
        chosen = self._rng.choice([command for command, merit in merits.items() if merit == best])
        repeats[chosen] += 1
        return chosen, probability_of[chosen]


def learn_templates(episode: Sequence[Demonstrated], templates: Templates) -> None:
    """Add to `templates` each command of an episode that was not among the admissible ones."""
    for step in episode:
        if step.command not in step.admissible:
            templates.add(as_typed(step.command, Page(step.observation)))


def choices_in(episode: Sequence[Demonstrated], network: Network, templates: Templates) -> Iterator[Choice]:
    """Yield each choice that a `LearnerAgent` would face in a teacher's episode, with the teacher's answer.

    A choice is left out if the teacher's answer is not among its options.
    """
    history = History(episode[0].observation)
    usable_templates = templates.for_episode(episode[0].observation)
    for step in episode:
        page = Page(step.observation)
        history.see(page)
        typed = unfilled_commands(usable_templates, page)
        commands = list(dict.fromkeys([*step.admissible, *typed]))
        state, options = describe_commands(history, commands)
        command, values = step.command, []
        if command not in step.admissible:
            parts = as_typed(command, page)
            command, values = parts.unfilled, parts.values
        if command in commands and not step.is_detour:
            yield network.example(state, options, commands.index(command))
            if values:
                yield from _choices_of_values(history, command, typed[command], values, network)
        history.did(step.command)


def _choices_of_values(
    history: History, command: str, template: Template, values: list[str], network: Network
) -> Iterator[Choice]:
    for blank, value in enumerate(values):
        state, completions = _completions(history, command, template, blank)
        command = filled(command, value)
        if command in completions:
            yield network.example(state, list(completions.values()), list(completions).index(command))


def _completions(
    history: History, command: str, template: Template, blank: int
) -> tuple[Features, dict[str, Features]]:
    """Return the features of a command's first blank, and of the command with each value put there."""
    state, values = describe_values(history, command, template.constants(blank), takes_a_number(command))
    completions = {filled(command, value): features for value, features in values.items()}
    return state, completions or {filled(command, ""): []}
