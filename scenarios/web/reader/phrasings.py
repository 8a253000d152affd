"""Checks the sentences that ask for a task type."""

import re

from ....envs.web.arrays import MAX_WORDS
from ...content import ContentError
from ..kind import FACT_SLOT, SLOT, Keys, SiteKind, Task
from .checks import check_known

# The tensor view must hold a whole instruction, with a slip of the tongue and the sentence about signing in.
_MAX_PHRASING_WORDS = MAX_WORDS - 20
_QUOTED_SLOT = re.compile(r"""["“'‘](\{~?\w+\})["”'’]""")  # noqa: RUF001
_FACT_FORMS = ("question", "comparison")
_VALUE_FORMS = ("bare", "lower", "spoken")


def slot_names(phrasing: str) -> set[str]:
    """Return the names of a phrasing's slots."""
    return {slot["name"] for slot in SLOT.finditer(phrasing)}


def tidy_phrasings(keys: Keys, task: Task) -> None:
    """Drop quotes round slots, since values are quoted anyway, and check that all phrasings share slots."""
    task.phrasings = tuple(_QUOTED_SLOT.sub(r"\1", phrasing) for phrasing in task.phrasings)
    for style, phrasing in task.held_out_phrasings.items():
        task.held_out_phrasings[style] = _QUOTED_SLOT.sub(r"\1", phrasing)

    first_slots = slot_names(task.phrasings[0])
    for phrasing_keys, phrasing in _all_phrasings(keys, task).items():
        if re.search(r'[{}"“”]', SLOT.sub("", phrasing)):
            raise ContentError(
                phrasing_keys, "braces go round a slot's name, and double quotes cannot be used"
            )
        differing = sorted(slot_names(phrasing) ^ first_slots)
        if differing:
            raise ContentError(phrasing_keys, f"{{{differing[0]}}} must be in all its phrasings, or in none")
        words = re.findall(r"\w+", SLOT.sub("slot", phrasing))
        if len(words) > _MAX_PHRASING_WORDS or phrasing.count("{~") > 1:
            raise ContentError(
                phrasing_keys, f"a phrasing can have at most {_MAX_PHRASING_WORDS} words and one {{~slip}}"
            )


def check_forms(kind: SiteKind, keys: Keys, task: Task) -> None:
    """Check that each slot's form, such as the `lower` of `{colour:lower}`, suits the slot."""
    for phrasing_keys, phrasing in _all_phrasings(keys, task).items():
        for slot in SLOT.finditer(phrasing):
            if slot["form"]:
                _check_form(kind, phrasing_keys, task, slot["name"], slot["form"])


def _check_form(kind: SiteKind, keys: Keys, task: Task, name: str, form: str) -> None:
    check_known(keys, form, _FACT_FORMS if name == FACT_SLOT else _VALUE_FORMS, f"form of {{{name}}} called")
    field = None if name in task.picks else kind.fields.get(name)
    if form == "spoken" and not (field and field.spoken):
        raise ContentError(keys, f"{{{name}:spoken}} needs a field with `options` and `spoken`")
    if form == "lower" and field and field.secret:
        raise ContentError(keys, f"letter case may count in a secret, so write {{{name}:bare}}")


def _all_phrasings(keys: Keys, task: Task) -> dict[Keys, str]:
    """The trained and held-out phrasings, by where each is in the file."""
    phrasings: dict[Keys, str] = {}
    for number, text in enumerate(task.phrasings):
        phrasings[*keys, "phrasings", number] = text
    for style, text in task.held_out_phrasings.items():
        phrasings[*keys, "held_out_phrasings", style] = text
    return phrasings
