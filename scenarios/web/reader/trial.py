"""Tries out each task type of a user's kind when its file is read, so that a mistake is named at once."""

from collections import Counter

from ....core.errors import InputError, input_errors
from ....core.rng import seeded_rng
from ...content import ContentError
from ..assembly import Seeds, assemble, draw_seed, instance_of
from ..kind import SiteKind
from ..labels import contains_held_out, is_held_out
from ..playtest import flaw_of

_MAX_TRIES = 60


def try_tasks(kind: SiteKind) -> None:
    """Raise `ContentError` unless each task type gives some scenario that its witness wins."""
    for name in kind.tasks:
        rng = seeded_rng("trial", name)
        flaws = Counter[str]()
        for layout in range(_MAX_TRIES):
            seeds = Seeds(kind.name, name, layout, draw_seed(rng), draw_seed(rng), 0, 0, 0)
            try:
                with input_errors(""):
                    flaw = _flaw_of_draw(kind, seeds)
            except InputError as error:
                flaw = str(error)
            if not flaw:
                break
            flaws[flaw] += 1
        else:
            commonest, _ = flaws.most_common(1)[0]
            raise ContentError(("tasks", name), f"this task cannot be set: {commonest}")


def _flaw_of_draw(kind: SiteKind, seeds: Seeds) -> str:
    """Why the scenario that these seeds give cannot be used, or "" if it can."""
    instance = instance_of(kind, seeds)
    for change in instance.goal:
        if instance.value_at(change) == change.value:
            return f"{change.table}.{change.field} is already as its goal wants it"
    if not instance.task.held_out:
        if is_held_out(kind, instance.name, instance.group):
            return "it is held out on every group of records that it can be done on"
        if contains_held_out(instance):
            return "it contains a task that is held out, so hold it out too"
    scenario = assemble(kind, seeds, "train", (), {})
    flaw = flaw_of(scenario)
    if not flaw:
        scenario.model_copy()  # A copy is validated, which checks the kind's names and sizes.
    return flaw
