"""The surprise `ambiguity`: the user calls a record by a part of its name that another record has too."""

from collections.abc import Iterator
from typing import NamedTuple

from ...envs.web.user import question_about
from .tasks import TaskInstance, rivals_of

_SMALL_WORDS = {"a", "about", "and", "at", "by", "for", "from", "in", "of", "off", "on", "the", "to", "with"}


class Doubt(NamedTuple):
    """What the user says in place of a record's name, and how an agent finds out the name."""

    slot: str
    name: str
    said: str
    subjects: tuple[str, ...]
    """The words that show a question to be about this record."""

    @property
    def question(self) -> str:
        """A command that gets the answer."""
        return question_about(self.said)

    @property
    def clarification(self) -> str:
        """The answer."""
        return f'I mean "{self.name}".'


def doubt_about(instance: TaskInstance) -> Doubt | None:
    """Make a doubt about a record that a task names, or return None if no such record has a namesake.

    The namesake suits the task as well as the record does, so nothing on the site tells which is meant.
    """
    for pick in instance.template.picks.values():
        if pick.name not in instance.values:
            continue
        names = [str(name) for name in instance.tables[pick.table][pick.name_field]]
        name = str(instance.values[pick.name])
        rivals = [f" {names[number]} " for number in rivals_of(instance, pick)]
        for said in _parts_of(name):
            if said not in names and any(f" {said} " in rival for rival in rivals):
                labels = instance.kind.fields[pick.name_field].labels
                words = [word for word in said.split() if word.lower() not in _SMALL_WORDS]
                subjects = dict.fromkeys([*words, pick.table, *map(str.lower, labels)])
                return Doubt(pick.name, name, said, tuple(subjects))
    return None


def _parts_of(name: str) -> Iterator[str]:
    """A name's ends and then its starts, longest first, if they could be names themselves."""
    words = name.split()
    ends = [words[cut:] for cut in range(1, len(words))]
    starts = [words[:cut] for cut in reversed(range(1, len(words)))]
    for part in [*ends, *starts]:
        if _SMALL_WORDS.isdisjoint([part[0].lower(), part[-1].lower()]):
            yield " ".join(part)
