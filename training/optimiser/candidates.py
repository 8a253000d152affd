"""Candidates: the starting agent, with some lines of its file changed."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...agents.config import LANGUAGE_REASONERS
from ...agents.factory import AgentFactory
from ...agents.language.chat_function import ChatFunction
from ...core.errors import InputError, input_errors
from ...core.rng import pick, seeded_rng
from ...envs.scenario import Scenario, digest
from ...evaluation.reports.templates import save_text
from .agent_file import Fields, as_toml, checked, value_at, with_lines
from .space import UNSET, Lines, Space

_DRAWS_FOR_A_CHOICE = 100


@dataclass(frozen=True, eq=False)
class Candidate:
    """One agent that the optimiser may play. There is only one object for each distinct agent."""

    name: str
    """A hash of `lines`, which names the candidate's folder."""
    lines: Lines
    """The lines that were set in the starting agent's file."""
    changes: Lines
    """Those of `lines` that make it differ from the starting agent."""
    fields: Fields
    """Its whole file."""
    settings: Fields
    """All its settings, with the defaults of those that its file leaves out."""
    factory: AgentFactory


class Candidates:
    """Makes the candidates of a space.

    Args:
        fields: The starting agent's file.
        space: What may change.
        chat: The chat function that stands for the agent's language model, if there is one.
        sample: A scenario, for which each candidate is made once as a check.
        scratch: A temporary folder for the candidates' files.

    Attributes:
        start: The starting agent.
        refused: For each combination of choices that gave no agent, in words, the reason.

    Raises:
        InputError: If the starting agent cannot be made, or lacks a text that is to be rewritten.
    """

    def __init__(
        self, fields: Fields, space: Space, chat: ChatFunction | None, sample: Scenario, scratch: Path
    ) -> None:
        self.space = space
        self.refused: dict[str, str] = {}
        self._fields = fields
        self._folder_of_space = space.path.absolute().parent  # An agent may change the working folder.
        self._chat = chat
        self._sample = sample
        self._scratch = scratch
        self._start_settings = checked(fields, scratch)[1]
        self._by_settings: dict[str, Candidate] = {}
        self.start = self.make({})
        for key in space.texts:
            if not isinstance(value_at(self._start_settings, key), str):
                raise InputError(f"{space.path}: {key}: the agent's file has no such text to rewrite")

    def make(self, lines: Lines, *, check: bool = True) -> Candidate:
        """Return the candidate with these lines. Raises `InputError` if they give no agent.

        Without `check`, no agent is made yet, so a fault in the user's own code shows only in episodes.
        """
        with input_errors(""):
            fields, settings = checked(with_lines(self._fields, lines), self._folder_of_space)
        identity = json.dumps(settings, default=str, sort_keys=True)
        if identity not in self._by_settings:
            name = digest(json.dumps(lines, sort_keys=True))[:10]
            file = self._scratch / f"{name}.toml"
            save_text(as_toml(fields), file)
            factory = factory_of(file, settings["reasoner"], self._chat)
            if check:
                factory.label(factory.check(self._sample))  # The label opens any memory.
            changes = {
                key: value
                for key, value in lines.items()
                if value_at(settings, key) != value_at(self._start_settings, key)
            }
            self._by_settings[identity] = Candidate(name, lines, changes, fields, settings, factory)
        return self._by_settings[identity]

    def make_if_possible(self, lines: Lines) -> Candidate | None:
        """Return the candidate with these lines or, if they do not go together, note why and return None."""
        if describe(lines) not in self.refused:
            try:
                return self.make(lines)
            except InputError as error:
                self.refused[describe(lines)] = str(error)
        return None

    def one_for_each_choice(self) -> dict[str, Candidate]:
        """Return a candidate that has each choice, by the choice in words.

        Raises:
            InputError: If some choice gives no agent, whatever it is combined with.
        """
        found = {}
        for key, values in self.space.choices.items():
            for value in values:
                line = {key: value}
                candidates = map(self.make_if_possible, self._combinations_with(line))
                candidate = next(filter(None, candidates), None)
                if candidate is None:
                    raise InputError(f"{self.space.path}: {describe(line)}: {self.refused[describe(line)]}")
                found[describe(line)] = candidate
        self.refused.clear()
        return found

    def _combinations_with(self, line: Lines) -> Iterator[Lines]:
        """Yield a line alone, then with one other choice, and then with random choices for every line."""
        yield line
        rng = seeded_rng(describe(line))
        choices = self.space.choices
        for key in choices:
            yield from ({key: value} | line for value in choices[key] if key not in line)
        for _ in range(_DRAWS_FOR_A_CHOICE):
            yield {key: pick(rng, values) for key, values in choices.items()} | line


def factory_of(file: Path, reasoner: str, chat: ChatFunction | None) -> AgentFactory:
    """Return the factory for a candidate's file. Only a reasoner that calls a model is given `chat`."""
    return AgentFactory(file, model=chat if reasoner in LANGUAGE_REASONERS else None)


def describe(lines: Lines) -> str:
    """Return lines as they would be typed, such as `reflection = true, priors = "uniform"`."""
    return ", ".join(f"{key} = {as_typed(value)}" for key, value in lines.items())


def as_typed(value: Any) -> str:
    """Return a line's value much as TOML has it."""
    if isinstance(value, Path):
        value = value.name
    return UNSET if value is None else json.dumps(value, ensure_ascii=False, default=str)
