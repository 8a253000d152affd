"""Words a goal as an instruction."""

from collections.abc import Mapping, Sequence

from ...core.rng import pick, seeded_rng
from .catalogue import Catalogue
from .chores import Chore
from .draft import HomeDraft

_VAGUE_FIELDS = {
    "kind": {
        "item": "item",
        "a": "a certain",
        "an": "a certain",
        "a_item": "a certain item",
        "items": "items of a certain kind",
    },
    "place": {"place": "certain place", "a_place": "a certain place", "at_place": "in a certain place"},
}
"""What stands in a pattern's fields when the instruction leaves out the item's kind, or the place."""


def trained_phrasings(catalogue: Catalogue) -> tuple[str, ...]:
    """Return the names of the phrasings that `train` has, in the order of each task type's patterns."""
    if catalogue.preset:
        return "alfworld-first", "alfworld-second"
    return "direct", "steps", "loose"


def instruction(draft: HomeDraft, in_full: bool = False) -> str:
    """Return a draft's instruction. `in_full` also says what an ambiguity leaves out."""
    clauses = []
    for number, chore in enumerate(draft.chores):
        pattern, fields = _pattern_and_fields(draft, chore)
        if draft.omission and draft.omission.chore == number and not in_full:
            fields |= _VAGUE_FIELDS[draft.omission.about]
        clauses.append(pattern.format_map(fields))
    if len(clauses) > 1:
        clauses[-1] = "and " + clauses[-1]
    return "; ".join(clauses) + "."


def _pattern_and_fields(draft: HomeDraft, chore: Chore) -> tuple[str, dict[str, str]]:
    catalogue = draft.catalogue
    trained = trained_phrasings(catalogue)
    if draft.phrasing in trained:
        task = catalogue.task_types[chore.task]
        patterns = task.alfworld if catalogue.preset else task.say
        return patterns[trained.index(draft.phrasing)], _fields(catalogue, chore, {})

    # With an rng of its own, surprises are drawn as they are for the trained phrasing.
    rng = seeded_rng(draft.layout.id, *chore)
    held_out = catalogue.held_out_phrasings
    fields = _fields(catalogue, chore, held_out.synonyms if draft.phrasing == "synonyms" else {})
    wrong_chore = chore._replace(item=pick(rng, _kinds_said_by_mistake(draft, chore)))
    for name, text in _fields(catalogue, wrong_chore, {}).items():
        fields[f"wrong_{name}"] = text
    return pick(rng, held_out.patterns[draft.phrasing][chore.task]), fields


def _kinds_said_by_mistake(draft: HomeDraft, chore: Chore) -> Sequence[str]:
    """Kinds that the user might name and then correct, and that would not be held out if they were meant."""
    barred = {other.item for other in draft.chores}
    barred.add(chore.place)
    barred.update(draft.catalogue.held_out.pairs.get(chore.task, ()))
    return [kind for kind in draft.items if kind not in barred] or [chore.item]


def _fields(catalogue: Catalogue, chore: Chore, synonyms: Mapping[str, str]) -> dict[str, str]:
    """What fills the braces of a pattern."""
    about = catalogue.items[chore.item]
    receptacle = catalogue.receptacles.get(chore.place)
    preposition = "on" if receptacle and receptacle.on else "in"
    item = synonyms.get(chore.item, chore.item)
    place = synonyms.get(chore.place, chore.place)
    a_place = f"{article(place)} {place}"
    return {
        "item": item,
        "a": about.a or "a",
        "an": about.a or "an",
        "a_item": f"{about.a or article(item)} {item}",
        "items": about.plural or f"{item}s",
        "place": place,
        "a_place": a_place,
        "at_place": f"{preposition} {a_place}",
        "room": synonyms.get(chore.room, chore.room),
    }


def article(word: str) -> str:
    """Return "a" or "an", whichever goes before a word."""
    return "an" if word.startswith(("a", "e", "i", "o", "u")) else "a"
