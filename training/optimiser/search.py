"""The stages of an optimisation, in order: the search, the choice, and the final measurement."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...agents.config import ModelSettings
from ...agents.factory import AgentFactory
from ...agents.language.chat_function import ChatFunction
from ...core.checks import whole_number
from ...core.errors import InputError
from ...core.version import __version__
from ...evaluation.reports.templates import save_text
from ...evaluation.running.pool import Pool
from ...evaluation.running.resuming import Destination
from ...evaluation.traces.configuration import generator_versions
from ...scenarios.ontology import split_of
from .agent_file import Fields, read_fields, value_at, with_lines
from .candidates import Candidate, Candidates
from .choices import search_choices
from .figures import Choice, figures_of
from .folder import FIGURES, PAGE, claimed, save_best
from .page import page_of
from .rewriter import Rewriter
from .scenarios import Scenarios
from .selection import choose, pick_finalists
from .space import Space
from .store import CandidateRunner, EpisodeStore
from .texts import search_texts
from .wording import finding

FORMAT_VERSION = 1
MIN_BUDGET = 20
"""For choices, and as much again for texts."""
MAX_BUDGET = 1_000_000
_VALIDATION_SHARE = 1 / 3
_ENDPOINT = {"name", "base_url", "key_variable", "context", "timeout", "retries"}
"""The settings of the agent's model that the rewriter borrows. The others suit short answers."""


@dataclass(frozen=True)
class Search:
    """Everything that an optimisation is given. `afield.optimise` describes the fields."""

    start: AgentFactory
    space: Space
    scenarios: Scenarios
    budget: int
    seed: int
    max_steps: int | None = None
    timeout: float | None = None
    rewriter: ChatFunction | None = None
    announce: Callable[[str], None] = lambda message: None
    """Is told in a sentence when a stage begins."""

    def conduct(self, destination: Destination, pool: Pool) -> dict[str, Any]:
        """Search, choose and measure. Save the best candidate, the figures and the page; return the figures.

        If the pool is `isolated`, that holds only where some candidate is the user's own.
        """
        kinds_of_search = bool(self.space.choices) + bool(self.space.texts)
        whole_number("budget", self.budget, MIN_BUDGET * kinds_of_search, MAX_BUDGET)
        folder = destination.folder
        sample = self.scenarios.sample
        runner = CandidateRunner(self.start, self.max_steps, timeout=self.timeout, chat=self.start.chat)
        with TemporaryDirectory() as scratch:
            candidates = Candidates(
                self._starting_fields(), self.space, self.start.chat, sample, Path(scratch)
            )
            agents = {"at the start": candidates.start}
            agents |= {f"with {line}": one for line, one in candidates.one_for_each_choice().items()}
            rewriter = self._rewriter(candidates.start, folder)
            has_own_code = any(one.factory.is_users_own for one in agents.values())
            pool = replace(pool, isolated=pool.isolated and has_own_code)
            with (
                claimed(destination, self._configuration(), agents, sample),
                pool.suited_to(self.start, sample).open(runner) as play_jobs,
            ):
                store = EpisodeStore(folder, play_jobs, self.seed)
                best = self.find_best(candidates, store, rewriter)
                save_best(best, folder)
                refused = dict(candidates.refused)
                choice = self._measure(candidates, best, store)
                figures = self._figures(choice, figures_of(choice, store, refused), rewriter)
                save_text(json.dumps(figures, indent=1), folder / FIGURES)
                save_text(page_of(figures), folder / PAGE)
        return figures

    def find_best(self, candidates: Candidates, store: EpisodeStore, rewriter: Rewriter | None) -> Candidate:
        """Spend the budget: on choices, then on the leader's texts, and the rest on `validation`."""
        train = self.scenarios.train
        for_training = self.budget - round(self.budget * _VALIDATION_SHARE)
        by_choices = [candidates.start]
        by_texts = []
        if self.space.choices:
            self.announce(f"Searching {self.space.size:,} combinations of choices on train.")
            share = for_training // 2 if rewriter else for_training
            by_choices = search_choices(candidates, store, train, share, self.seed)
        if rewriter:
            self.announce(f"Rewriting {', '.join(self.space.texts)} on train.")
            share = for_training - store.count("train")
            by_texts = search_texts(candidates, by_choices[0], store, rewriter, train, share, self.seed)
        left = self.budget - store.count("train")
        finalists = pick_finalists(candidates.start, by_choices, by_texts, left)
        if len(finalists) > 1:
            self.announce(f"Choosing among {len(finalists)} finalists on validation.")
        return choose(finalists, store, self.scenarios.validation, left)

    def _measure(self, candidates: Candidates, best: Candidate, store: EpisodeStore) -> Choice:
        """Play the final scenarios with both agents, and those of `validation` with each change undone."""
        undone = {
            key: candidates.make_if_possible({line: best.lines[line] for line in best.lines if line != key})
            for key in best.changes
        }
        final = list(self.scenarios.final.scenarios)
        validation = [scenario for scenario in final if split_of(scenario) == "validation"]
        compared = list(dict.fromkeys([candidates.start, best]))
        ablated = [one for one in dict.fromkeys(undone.values()) if one and one not in compared]
        count = len(compared) * len(final) + len(ablated) * len(validation)
        self.announce(f"Measuring the result in {count:,} episodes, which the budget does not count.")
        store.play("final", compared, final)
        store.play("final", ablated, validation)
        return Choice(candidates.start, best, undone)

    def _starting_fields(self) -> Fields:
        """Return the starting agent's file, with any model that was named beside it."""
        is_a_chat_function = self.start.chat is not None and self.start.model is None
        fields = read_fields("react" if is_a_chat_function else str(self.start.description))
        if isinstance(self.start.model, str):
            fields = with_lines(fields, {"model.name": self.start.model})
        if not self.start.base_url:
            return fields
        address = {"model.base_url": self.start.base_url}
        if not self.start.coordinator:
            return with_lines(fields, address)
        options = fields["coordinator"]["options"]
        for name, option in self.start.coordinator.options.items():
            if option.calls_a_model:
                options[name] = with_lines(options[name], address)
        return fields

    def _rewriter(self, start: Candidate, folder: Path) -> Rewriter | None:
        """Return the model that rewrites texts: the one that was given, or else the agent's own."""
        if not self.space.texts:
            return None
        function = self.rewriter
        model = self.space.rewriter
        if model is None:
            assert start.factory.config is not None
            model = ModelSettings(**start.factory.config.model.model_dump(include=_ENDPOINT))
            function = function or self.start.chat
        if not (function or (model.name and model.base_url)):
            raise InputError(
                f"{self.space.path}: rewriting a text needs a language model; "
                "give its name and base_url under [rewriter]"
            )
        return Rewriter(model, function, folder, self.seed)

    def _configuration(self) -> dict[str, Any]:
        """Return what must be the same for the search to resume. Another library may propose otherwise."""
        return {
            "command": "optimise",
            **self.scenarios.final.configuration,
            "generators": generator_versions([self.scenarios.sample]),
            "choices": self.space.choices,
            "texts": self.space.texts,
            "budget": self.budget,
            "seed": self.seed,
            "max_steps": self.max_steps,
            "optuna": version("optuna"),
            "gepa": version("gepa"),
        }

    def _figures(self, choice: Choice, measured: dict[str, Any], rewriter: Rewriter | None) -> dict[str, Any]:
        """Return the measured figures, with what was asked for and the texts that changed."""
        texts = {
            key: {"before": value_at(choice.start.settings, key), "after": text}
            for key, text in choice.best.changes.items()
            if key in self.space.texts
        }
        return {
            "version": FORMAT_VERSION,
            "afield_version": __version__,
            "agent": self.start.name,
            "world": self.scenarios.world,
            "finding": finding(measured),
            "budget": self.budget,
            "rewrites": rewriter.calls if rewriter else 0,
            "rewrite_tokens": rewriter.tokens if rewriter else 0,
            "texts": texts,
            **measured,
        }
