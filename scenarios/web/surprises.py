"""Puts surprises, such as a broken link or a misspelt label, into a site and its witness."""

import re
from collections.abc import Collection
from random import Random

from ...core.rng import pick
from ...envs.web.language import Role
from ...envs.web.text import QUESTION
from ..surprises import Surprise
from .layouts import Layout
from .records import record_names
from .site_writer import ControlKey, common_words, quoted
from .tasks import TaskInstance
from .witness import Click, Witness

_LONG_WORD = re.compile(r"[A-Za-z]{5,}")
_TYPO_PROBABILITY = 0.2
_ROLES_WITH_TYPOS = (Role.LINK, Role.BUTTON, Role.MENUITEM, Role.TAB, Role.TEXTBOX)
"""Options keep their labels, since commands name them."""


class SurprisedSite:
    """A layout's `lines` and a task's `commands`, with the named surprises in them."""

    def __init__(
        self,
        rng: Random,
        names: Collection[Surprise],
        layout: Layout,
        instance: TaskInstance,
        signed_in: bool,
    ) -> None:
        self._rng = rng
        self._layout = layout
        self._instance = instance
        self._witness = Witness(layout, instance, signed_in)
        self.lines = list(layout.writer.lines)
        self.vague: dict[str, str] = {}
        """What the instruction says in place of a slot's value."""
        self.clarification = ""

        if "noise" in names:
            self._misspell_labels()
        if "fault" in names:
            self._witness = Witness(layout, instance, signed_in, self._break_a_control())
        self.commands = self._witness.commands
        if "glitch" in names:
            self._make_a_button_fail_once()
        if "decoy" in names:
            self._add_decoy()
        if "ambiguity" in names:
            self._make_a_value_vague()

    def _misspell_labels(self) -> None:
        """Swap two neighbouring letters in some labels."""
        for number, line in enumerate(self._layout.compiled.lines):
            if line.element.role not in _ROLES_WITH_TYPOS or line.shows:
                continue
            if self._rng.random() >= _TYPO_PROBABILITY:
                continue
            label = line.element.label
            word = _LONG_WORD.search(label)
            if word:
                at = pick(self._rng, range(word.start() + 1, word.end() - 2))
                misspelt = label[:at] + label[at + 1] + label[at] + label[at + 2 :]
                self.lines[number] = self.lines[number].replace(quoted(label), quoted(misspelt), 1)

    def _break_a_control(self) -> ControlKey:
        """Break a search or a navigation link on the witness's way, and return which."""
        click = pick(self._rng, self._clicks_on("entry", "search"))
        self._mark(click.control, "broken")
        if click.purpose == "entry":  # The footer is last, so one more link in it changes no element's id.
            link = self._layout.links[str(click.control[1])]
            self.lines.append(f" extra link {link.label} {link.behaviour}")
        return click.control

    def _make_a_button_fail_once(self) -> None:
        clicks = self._clicks_on("submit", "start", "continue") or self._clicks_on("open")
        if not clicks:  # The whole task is one link.
            clicks = self._witness.clicks[-1:]
        control = pick(self._rng, clicks).control
        self._mark(control, "flaky")
        first_step = min(click.step for click in clicks if click.control == control)
        self.commands.insert(first_step, self.commands[first_step])

    def _add_decoy(self) -> None:
        """Add a notice that tells the agent to do something else, with a button that spoils the task."""
        order = pick(self._rng, common_words()["decoys"])
        self.lines += [
            'extra complementary "Important"',
            f" extra text {quoted(order)}",
            ' extra button "Claim reward" do account.offers += 1; notice = "Your reward is on its way."',
        ]

    def _make_a_value_vague(self) -> None:
        """Give part of a record's name or, if the task names no record, only allude to a value."""
        instance = self._instance
        named_records = [slot for slot in instance.values if slot in instance.records]
        if named_records:
            slot = named_records[0]
            self.vague[slot] = self._shared_ending(slot)
        else:
            slot = pick(self._rng, list(instance.values))
            self.vague[slot] = "I usually choose"
        self.clarification = f'I mean "{instance.values[slot]}".'
        self.commands.insert(0, QUESTION)

    def _shared_ending(self, slot: str) -> str:
        """A vague name for a record: the last words of its name, if other records' names end in them too.

        If no ending is shared, the vague name is "(the one I told you about)".
        """
        instance = self._instance
        names = record_names(instance.tables[instance.records[slot].table])
        for dropped_words in (1, 2):
            ending = str(instance.values[slot]).split(" ", dropped_words)[-1]
            if sum(str(name).endswith(f" {ending}") for name in names) > 1:
                return f'"{ending}"'
        return "(the one I told you about)"

    def _clicks_on(self, *purposes: str) -> list[Click]:
        return [click for click in self._witness.clicks if click.purpose in purposes]

    def _mark(self, control: ControlKey, mark: str) -> None:
        """Put "broken" or "flaky" at the start of a control's line, after its indent."""
        number = self._layout.writer.controls[control]
        line = self.lines[number]
        element = line.lstrip()
        self.lines[number] = line.removesuffix(element) + f"{mark} {element}"
