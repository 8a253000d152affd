"""The graph of parts and calls that an episode ran. It is worked out from the steps' notes, not stored."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ...agents.parts import SEPARATOR, caller_of, costs_in, parts_in

Link = tuple[str, str]
"""Where control came from, and the part that was then called. The agent itself is ""."""


@dataclass(frozen=True)
class Graph:
    """What ran in one episode. `Trace.graph` gives it. A part's name is a path, as in "reasoner/model"."""

    calls: dict[str, int]
    """How often each part was called, in the order in which the parts first ran. These are the nodes."""
    links: dict[Link, int]
    """How often each part was called straight after another. Each call is counted in one link.

    A link comes from the last part that the same caller called, or from the caller if this is its first call.
    """
    costs: dict[str, float]
    """What each part cost, for those that gave a price. That leaves out the cost of the parts it called."""

    @property
    def size(self) -> int:
        """The number of parts that ran."""
        return len(self.calls)

    @property
    def edges(self) -> list[Link]:
        """The links between two different parts."""
        return [(source, part) for source, part in self.links if source not in ("", part)]

    @property
    def depth(self) -> int:
        """The longest chain of calls within calls. It is 1 if no part called another."""
        return max((part.count(SEPARATOR) + 1 for part in self.calls), default=0)

    @property
    def cost(self) -> float | None:
        """The sum of the parts' costs, or None if none gave a price."""
        return sum(self.costs.values()) if self.costs else None

    def distance(self, other: "Graph") -> float:
        """Say how far this graph is from another.

        Args:
            other: Another episode's graph.

        Returns:
            The weighted Jaccard distance of their links: 0 if they made the same calls after the same parts,
            as often, and 1 if they have no link in common.
        """
        return jaccard_distance(self.links, other.links)


def jaccard_distance(first: Mapping[Any, int], second: Mapping[Any, int]) -> float:
    """Return one minus the size of two multisets' intersection over the size of their union."""
    shared = sum(min(count, second.get(key, 0)) for key, count in first.items())
    union = sum(first.values()) + sum(second.values()) - shared
    return 1 - shared / union if union else 0.0


def graph_of(notes_of_steps: Iterable[dict[str, Any]]) -> Graph:
    """Return the graph that an episode's notes describe. It is empty if they name no parts."""
    builder = _GraphBuilder()
    for notes in notes_of_steps:
        for part in parts_in(notes):
            builder.add_call(part)
        for part, cost in costs_in(notes).items():
            builder.add_cost(part, cost)
    return Graph(dict(builder.calls), dict(builder.links), builder.costs)


class _GraphBuilder:
    """Counts calls as they are read. A part that called or cost something ran, even if it is never listed."""

    def __init__(self) -> None:
        self.calls: Counter[str] = Counter()
        self.links: Counter[Link] = Counter()
        self.costs: dict[str, float] = {}
        self._last_called_by: dict[str, str] = {}

    def add_call(self, part: str) -> None:
        caller = caller_of(part)
        if caller and caller not in self.calls:
            self.add_call(caller)
        source = self._last_called_by.get(caller, caller)
        self.calls[part] += 1
        self.links[source, part] += 1
        self._last_called_by[caller] = part
        self._last_called_by.pop(part, None)  # This call of the part has called nothing yet.

    def add_cost(self, part: str, cost: float) -> None:
        if part not in self.calls:
            self.add_call(part)
        self.costs[part] = self.costs.get(part, 0) + cost
