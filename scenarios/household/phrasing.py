"""Words a goal as an instruction, by filling in a pattern such as "put {a_item} {at_place}"."""

from collections.abc import Mapping, Sequence

from ...core.rng import pick, seeded_rng
from .catalogue import Catalogue
from .chores import Chore
from .draft import Branch, HomeDraft, Omission

_TRAINED_PHRASINGS = "direct", "steps", "loose", "polite", "errand", "search", "favour", "outcome", "reminder"


def trained_phrasings(catalogue: Catalogue) -> tuple[str, ...]:
    """Return the names of the phrasings that `train` has, in the order of each task type's patterns."""
    if catalogue.preset:
        return "alfworld-first", "alfworld-second"
    return _TRAINED_PHRASINGS


def instruction(draft: HomeDraft, in_full: bool = False) -> str:
    """Return a draft's instruction. `in_full` also says what an ambiguity leaves out."""
    clauses = []
    for number, chore in enumerate(draft.chores):
        pattern, fields = _pattern(draft, chore)
        if draft.omission and draft.omission.chore == number:
            fields |= _fields_for_the_one_meant(fields, draft.omission, in_full)
        clauses.append(pattern.format_map(fields))
    for number, branch in enumerate(draft.branches):
        clauses[number] = _conditional(draft, branch, clauses[number])
    if len(clauses) > 1:
        clauses[-1] = "and " + clauses[-1]
    opening = "do as follows: " if draft.branches else ""
    return opening + "; ".join(clauses) + "."


def _conditional(draft: HomeDraft, branch: Branch, clause: str) -> str:
    pattern, fields = _pattern(draft, branch.other)
    other_clause = pattern.format_map(fields)
    first, second = (clause, other_clause) if branch.holds else (other_clause, clause)
    items = draft.catalogue.items[branch.kind].plural or f"{branch.kind}s"
    return f"if this home has at least {branch.at_least} {items}, {first}, but otherwise {second}"


def _fields_for_the_one_meant(fields: dict[str, str], omission: Omission, in_full: bool) -> dict[str, str]:
    """The fields that say "the mug" although there are several or, in full, "mug 2"."""
    if omission.about == "kind":
        return {"a_item": omission.meant if in_full else f"the {fields['item']}"}
    the_place = omission.meant if in_full else f"the {fields['place']}"
    preposition, _, _ = fields["at_place"].partition(" ")
    return {"a_place": the_place, "at_place": f"{preposition} {the_place}"}


def _pattern(draft: HomeDraft, chore: Chore) -> tuple[str, dict[str, str]]:
    if draft.phrasing in trained_phrasings(draft.catalogue):
        return _trained_pattern(draft, chore)
    return _held_out_pattern(draft, chore)


def _trained_pattern(draft: HomeDraft, chore: Chore) -> tuple[str, dict[str, str]]:
    """Return the chore's pattern in a phrasing of `train`, and the words that fill its braces."""
    catalogue = draft.catalogue
    task = catalogue.task_types[chore.task]
    patterns = task.alfworld if catalogue.preset else task.say
    position = trained_phrasings(catalogue).index(draft.phrasing)
    return patterns[position], _fields(draft, chore, {})


def _held_out_pattern(draft: HomeDraft, chore: Chore) -> tuple[str, dict[str, str]]:
    """Return a pattern in a phrasing of the `instruction` split, and the words that fill its braces."""
    catalogue = draft.catalogue
    # Drawing from the scenario's own rng would shift its later draws. Its surprises would then differ from
    # those of its partner in `validation`, from which only the sentence may differ.
    rng = seeded_rng(draft.layout.id, *chore)
    held_out = catalogue.held_out_phrasings
    fields = _fields(draft, chore, held_out.synonyms if draft.phrasing == "synonyms" else {})
    wrong_chore = chore._replace(item=pick(rng, _kinds_said_by_mistake(draft, chore)))
    for name, text in _fields(draft, wrong_chore, {}).items():
        fields[f"wrong_{name}"] = text
    return pick(rng, held_out.patterns[draft.phrasing][chore.task]), fields


def _kinds_said_by_mistake(draft: HomeDraft, chore: Chore) -> Sequence[str]:
    """Return the kinds that can be the slip in a sentence such as "put a pan, no, a spoon on a table".

    The slip must not be part of the goal. Nor may it form, with the task type, a combination that the
    `task` split holds out.
    """
    barred = {other.item for other in draft.chores}
    barred.update((chore.item, chore.place))
    barred.update(draft.catalogue.held_out.pairs.get(chore.task, ()))
    return [kind for kind in draft.items if kind not in barred] or [chore.item]


def _fields(draft: HomeDraft, chore: Chore, synonyms: Mapping[str, str]) -> dict[str, str]:
    """Return the words that fill the braces of a pattern. A kind may name its own article, as `a`.

    What the home has only one of is "the mug", and anything else is "a mug".
    """
    catalogue = draft.catalogue
    kind = catalogue.items[chore.item]
    receptacle = catalogue.receptacles.get(chore.place)
    preposition = "on" if receptacle and receptacle.on else "in"
    item = synonyms.get(chore.item, chore.item)
    place = synonyms.get(chore.place, chore.place)
    places = [place for place in draft.layout.receptacles if place.kind == chore.place]
    is_only_place = len(places or draft.items.get(chore.place, ())) == 1  # The place may be a lamp.
    a_place = f"the {place}" if is_only_place else f"{article(place)} {place}"
    a_item = f"the {item}" if len(draft.items[chore.item]) == 1 else f"{kind.a or article(item)} {item}"
    return {
        "item": item,
        "a": kind.a or "a",
        "an": kind.a or "an",
        "a_item": a_item,
        "items": kind.plural or f"{item}s",
        "place": place,
        "a_place": a_place,
        "at_place": f"{preposition} {a_place}",
        "room": synonyms.get(chore.room, chore.room),
    }


def article(word: str) -> str:
    """Return "a" or "an", whichever goes before a word."""
    return "an" if word.startswith(("a", "e", "i", "o", "u")) else "a"
