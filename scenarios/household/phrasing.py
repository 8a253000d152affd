"""Words a goal as an instruction."""

from collections.abc import Sequence

from ...core.rng import pick, seeded_rng
from .catalogue import catalogue, held_out, held_out_phrasings, task_types
from .chores import Part
from .draft import Draft

_VAGUE = {
    "kind": {
        "item": "item",
        "a": "a certain",
        "a_item": "a certain item",
        "items": "items of a certain kind",
    },
    "place": {"place": "certain place", "a_place": "a certain place", "at_place": "in a certain place"},
}


def trained_phrasings(preset: str | None) -> tuple[str, ...]:
    """Each names one pattern of every task type, in the order of their lists."""
    return ("alfworld-first", "alfworld-second") if preset else ("direct", "steps", "loose")


def instruction(draft: Draft, vague: bool = True) -> str:
    clauses = []
    for number, part in enumerate(draft.parts):
        pattern, fields = _pattern(draft, part)
        if vague and draft.unsaid and draft.unsaid[0] == number:
            fields |= _VAGUE[draft.unsaid[1]]
        clauses.append(pattern.format_map(fields))
    return "; ".join([*clauses[:-1], "and " * (len(clauses) > 1) + clauses[-1]]) + "."


def _pattern(draft: Draft, part: Part) -> tuple[str, dict[str, str]]:
    if draft.phrasing in (trained := trained_phrasings(draft.preset)):
        task = task_types()[part.task]
        return (task.alfworld if draft.preset else task.say)[trained.index(draft.phrasing)], _fields(
            part, draft
        )
    # Chance of its own, so that surprises are drawn as they are for the trained phrasing.
    random, aside = seeded_rng(draft.layout.id, *part), held_out_phrasings()
    fields = _fields(part, draft, aside.synonyms if draft.phrasing == "synonyms" else None)
    slips = _fields(part._replace(item=pick(random, _others(draft, part))), draft)
    fields |= {f"wrong_{name}": text for name, text in slips.items()}
    return pick(random, aside.patterns[draft.phrasing][part.task]), fields


def _others(draft: Draft, part: Part) -> Sequence[str]:
    """Kinds that the speaker might name by mistake, and that would not be held out if they were meant."""
    barred = {other.item for other in draft.parts} | held_out(draft.preset).pairs.get(part.task, frozenset())
    return [kind for kind in draft.items if kind not in barred and kind != part.place] or [part.item]


def _fields(part: Part, draft: Draft, synonyms: dict[str, str] | None = None) -> dict[str, str]:
    about, place = (
        catalogue(draft.preset).items[part.item],
        catalogue(draft.preset).receptacles.get(part.place),
    )
    item, where, room = ((synonyms or {}).get(kind, kind) for kind in part[1:])
    return {
        "item": item,
        "a": about.a or "a",
        "a_item": f"{about.a or _article(item)} {item}",
        "items": about.plural or f"{item}s",
        "place": where,
        "a_place": (a_place := f"{_article(where)} {where}"),
        "at_place": f"{'on' if place and place.on else 'in'} {a_place}",
        "room": room,
    }


def _article(noun: str) -> str:
    return "an" if noun.startswith(tuple("aeiou")) else "a"
