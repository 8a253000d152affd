"""Picks finalists from the search, and chooses among them on validation scenarios."""

from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from math import ceil, log2

from ...envs.scenario import Scenario
from .agent_file import value_at
from .candidates import Candidate
from .store import EpisodeStore, Outcome

_MAX_FINALISTS = 6
_MIN_EPISODES_A_ROUND = 3


def pick_finalists(
    start: Candidate, by_choices: Sequence[Candidate], by_texts: Sequence[Candidate], budget: int
) -> list[Candidate]:
    """Return the starting agent and as many of the best candidates as `budget` can compare.

    Both rankings have the most promising first.
    """
    leader, *runners_up = by_choices
    by_choices = [leader, *_without_the_main_choice(by_choices), *runners_up]
    in_turn = [one for pair in zip_longest(by_texts, by_choices) for one in pair if one]
    rivals = [candidate for candidate in dict.fromkeys(in_turn) if candidate is not start]

    count = _MAX_FINALISTS
    while count > 2 and count * ceil(log2(count)) * _MIN_EPISODES_A_ROUND > budget:
        count -= 1
    return [*rivals[: count - 1], start]


def choose(
    finalists: Sequence[Candidate], store: EpisodeStore, scenarios: Iterator[Scenario], budget: int
) -> Candidate:
    """Return the best finalist, by successive halving. It takes `budget` episodes, or none for one finalist.

    In each round those that are left play the same new scenarios, and the worse half drop out.
    """
    if len(finalists) == 1:
        return finalists[0]
    outcomes: dict[Candidate, list[Outcome]] = {candidate: [] for candidate in finalists}
    players = list(finalists)
    while len(players) > 1:
        rounds_left = ceil(log2(len(players)))
        batch = list(islice(scenarios, budget // (rounds_left * len(players))))
        for player, played in store.play("validation", players, batch).items():
            outcomes[player] += played
        budget -= len(players) * len(batch)
        players.sort(key=lambda player: _rank(player, outcomes[player]))
        players = players[: ceil(len(players) / 2)]
    store.play("validation", players, list(islice(scenarios, budget)))  # An odd episode may be left.
    return players[0]


def _without_the_main_choice(ranking: Sequence[Candidate]) -> list[Candidate]:
    """Return the best candidate that lacks the choice to which the leader owes most, if there is one.

    That choice may help only in training, as memorising does, and the runners-up tend to share it.
    """
    leader = ranking[0]
    best_without: list[Candidate] = []
    for key in leader.changes:
        value = value_at(leader.settings, key)
        best_without += islice((other for other in ranking if value_at(other.settings, key) != value), 1)
    return sorted(best_without, key=ranking.index)[-1:]


def _rank(candidate: Candidate, outcomes: list[Outcome]) -> tuple[float, ...]:
    """A key that sorts the best first: by wins, then progress, then the cost of the wins, then simplicity.

    The cost of a loss is left out, or giving up at once would look good.
    """
    wins = [outcome for outcome in outcomes if outcome.won]
    return (
        -len(wins),
        -round(sum(outcome.score for outcome in outcomes), 9),
        round(sum(win.price for win in wins), 9),
        sum(win.tokens for win in wins),
        sum(win.steps for win in wins),
        len(candidate.changes),
    )
