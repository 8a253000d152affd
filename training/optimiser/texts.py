"""Rewrites an agent's prompts with GEPA, on training scenarios.

GEPA is given no folder, since it would save pickles there, and no model's name, since it would then make
requests of its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch
from gepa.core.result import GEPAResult

from ...envs.scenario import Scenario
from .agent_file import value_at
from .candidates import Candidate, Candidates
from .feedback import feedback_on
from .rewriter import Rewriter
from .store import EpisodeStore

MINIBATCH = 3
"""The scenarios on which GEPA reflects in one round, and on which a new text must beat its parent."""
_MAX_RANKING_SCENARIOS = 50
_RANKINGS_IN_A_BUDGET = 8
Texts = dict[str, str]


class _NoAnswer(Exception):
    """The rewriter gave no answer, so GEPA goes on to its next round."""


def search_texts(
    candidates: Candidates,
    parent: Candidate,
    store: EpisodeStore,
    rewriter: Rewriter,
    scenarios: Iterator[Scenario],
    budget: int,
    seed: int,
) -> list[Candidate]:
    """Rewrite the texts of `parent` in at most `budget` episodes.

    Returns:
        The candidates that GEPA kept, `parent` among them, with the best first.

    Raises:
        Outage: If the agent's model or the rewriter has failed.
    """
    # GEPA ranks its candidates on what it calls a validation set. Here those too are training scenarios.
    ranking_size = min(_MAX_RANKING_SCENARIOS, max(MINIBATCH, budget // _RANKINGS_IN_A_BUDGET))
    ranking = list(islice(scenarios, ranking_size))
    reflecting = list(islice(scenarios, max(MINIBATCH, budget // 2)))
    adapter = _Adapter(candidates, parent, store, rewriter)
    limit = store.count("train") + budget

    def should_stop(gepa_state: Any) -> bool:
        """Begin a round only if all of it fits. Rounds are limited too, as a repeated one plays nothing."""
        dearest_round = 2 * MINIBATCH + len(ranking)
        is_spent = store.count("train") + dearest_round > limit or gepa_state.i + 1 >= budget // MINIBATCH
        return is_spent or adapter.failure is not None

    result: GEPAResult[Any, Any] = optimize(
        seed_candidate={key: value_at(parent.settings, key) or "" for key in candidates.space.texts},
        trainset=reflecting,
        valset=ranking,
        adapter=adapter,
        reflection_lm=adapter.reflect,
        reflection_minibatch_size=MINIBATCH,
        stop_callbacks=should_stop,
        logger=_Unlogged(),
        seed=seed,
    )
    if adapter.failure:
        raise adapter.failure
    scores = result.val_aggregate_scores
    best_first = sorted(range(len(scores)), key=lambda number: -scores[number])
    return list(dict.fromkeys(adapter.candidate_with(result.candidates[number]) for number in best_first))


class _Adapter:
    """GEPA's way to play episodes, read their blame and ask the rewriter.

    Attributes:
        failure: The first error in reflecting. GEPA would only log it and go on, even after an outage.
    """

    propose_new_texts: Any = None  # GEPA's own prompt for rewriting is used.

    def __init__(
        self, candidates: Candidates, parent: Candidate, store: EpisodeStore, rewriter: Rewriter
    ) -> None:
        self._candidates = candidates
        self._parent = parent
        self._store = store
        self._rewriter = rewriter
        self.failure: Exception | None = None

    def candidate_with(self, texts: Texts) -> Candidate:
        """Return the parent with these texts."""
        return self._candidates.make(self._parent.lines | texts, check=False)

    def evaluate(
        self, batch: list[Scenario], candidate: Texts, capture_traces: bool = False
    ) -> EvaluationBatch[Scenario, bool]:
        """Play the scenarios. Each stands for its own trace, which stays on disk until it is needed."""
        player = self.candidate_with(candidate)
        outcomes = self._store.play("train", [player], batch)[player]
        wins = [outcome.won for outcome in outcomes]
        return EvaluationBatch(wins, [outcome.score for outcome in outcomes], trajectories=batch)

    def make_reflective_dataset(
        self,
        candidate: Texts,
        eval_batch: EvaluationBatch[Scenario, bool],
        components_to_update: list[str],
    ) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        """Return the feedback on a batch, which is the same for each text."""
        with self._noting_failure():
            ids = [scenario.id for scenario in eval_batch.trajectories or ()]
            traces = self._store.traces(self.candidate_with(candidate), "train")
            by_id = {trace.scenario.id: trace for trace in traces if trace.scenario.id in ids}
            records = [feedback_on(by_id[scenario_id]) for scenario_id in ids]
        return dict.fromkeys(components_to_update, records)

    def reflect(self, prompt: str | list[dict[str, Any]]) -> str:
        """Return the rewriter's answer to GEPA's prompt."""
        if self.failure:  # GEPA asks again after an error, but the rewriter has had its retries.
            raise self.failure
        with self._noting_failure():
            answer = self._rewriter.answer(str(prompt))
        if answer is None:
            raise _NoAnswer
        return answer

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.failure = error
            raise


class _Unlogged:
    """A logger for GEPA, which would otherwise print every text to standard output."""

    def log(self, message: str) -> None: ...
