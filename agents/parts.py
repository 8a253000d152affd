"""The notes in which an agent says which of its parts ran on a step, and what they cost.

The note `parts` lists the calls that began on the step, in order. A part's name is a path, in which "/" says
who called whom: "reasoner/model" is a call that the reasoner made. The note `part_costs` gives their prices.
"""

from typing import Any, TypeGuard

SEPARATOR = "/"
_MAX_NAME_LENGTH = 200
_MAX_COST = 1e15


def parts_in(notes: dict[str, Any]) -> list[str]:
    """Return the calls that the note `parts` lists. Notes are free-form, so anything else is passed over."""
    return _names_in(notes.get("parts"))


def costs_in(notes: dict[str, Any]) -> dict[str, float]:
    """Return the prices in the note `part_costs`, by part. Whatever is not a price is passed over."""
    costs = notes.get("part_costs")
    if not isinstance(costs, dict):
        return {}
    return {part: float(cost) for part, cost in costs.items() if _is_name(part) and _is_price(cost)}


def template_of(agent: object) -> list[str]:
    """Return the parts that an agent says it has, whether or not they run: its attribute `declared_parts`."""
    return _names_in(getattr(agent, "declared_parts", None))


def caller_of(part: str) -> str:
    """Return the part that calls this one, or "" if the agent itself does."""
    return part.rpartition(SEPARATOR)[0]


def nested(caller: str, parts: list[str]) -> list[str]:
    """Return `caller`, followed by these parts as parts of it."""
    return [caller, *(caller + SEPARATOR + part for part in parts)]


def nested_notes(caller: str, notes: dict[str, Any]) -> dict[str, Any]:
    """Return the notes of an inner agent as its wrapper gives them: as one call of the part `caller`."""
    outer = notes | {"parts": nested(caller, parts_in(notes))}
    costs = costs_in(notes)
    if costs:
        outer["part_costs"] = {caller + SEPARATOR + part: cost for part, cost in costs.items()}
    return outer


def joined_parts(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """Return the notes `parts` and `part_costs` of two calls that make one step, where either has them."""
    parts = parts_in(first) + parts_in(second)
    costs = costs_in(first)
    for part, cost in costs_in(second).items():
        costs[part] = costs.get(part, 0) + cost
    return {name: note for name, note in (("parts", parts), ("part_costs", costs)) if note}


def is_number(note: object) -> TypeGuard[float]:
    """Whether a note is a number. Until a trace has stored it, that may be a scalar of numpy's or torch's."""
    return isinstance(note, int | float) or (
        getattr(note, "shape", None) == () and hasattr(note, "__float__")
    )


def _names_in(listed: object) -> list[str]:
    if not isinstance(listed, list | tuple):
        return []
    return [name for name in listed if _is_name(name)]


def _is_name(name: object) -> bool:
    return isinstance(name, str) and len(name) <= _MAX_NAME_LENGTH and all(name.split(SEPARATOR))


def _is_price(cost: object) -> bool:
    return is_number(cost) and 0 <= cost < _MAX_COST
