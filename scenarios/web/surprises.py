"""Puts surprises, such as a broken link or a misspelt label, into a site and its witness."""

import re
from collections.abc import Collection
from functools import cached_property
from random import Random

from ...core.rng import pick
from ...envs.web.language import Role
from ...envs.web.scenario import Leg
from ..surprises import Surprise
from .decoys import decoy_lines
from .site_writer import ControlKey, quoted
from .witness import Click, Witness

_LONG_WORD = re.compile(r"[A-Za-z]{5,}")
_TYPO_PROBABILITY = 0.2
_ROLES_WITH_TYPOS = (Role.LINK, Role.BUTTON, Role.MENUITEM, Role.TAB, Role.TEXTBOX)
"""Options keep their labels, since commands name them."""


class SurprisedSite:
    """A `witness` and the `lines` of its layout, with the named surprises in them.

    The surprise `ambiguity` is in the instruction and not in the site, so ambiguity.py has it.
    """

    def __init__(self, rng: Random, names: Collection[Surprise], witness: Witness, split: str) -> None:
        layout, instances = witness.layout, witness.instances
        self._rng = rng
        self._layout = layout
        self.witness = witness
        self.has_own_lines = any(name != "ambiguity" for name in names)
        """Whether the lines may differ from the layout's."""
        self._retried_step: int | None = None

        if "noise" in names:
            self._misspell_labels()
        if "fault" in names:
            self.witness = Witness(layout, instances, witness.signed_in, self._break_a_control())
        if "glitch" in names:
            self._make_a_button_fail_once()
        if "decoy" in names:
            self.lines += decoy_lines(rng, instances, split)

    @cached_property
    def lines(self) -> list[str]:
        """The site's lines."""
        return list(self._layout.compiled.source)

    @property
    def waypoints(self) -> tuple[Leg, ...]:
        """The witness's legs, as a scenario keeps them."""
        return tuple([tuple(leg) for leg in self.witness.legs if leg])

    def commands(self, count: int | None = None) -> list[str]:
        """Return the witness's commands, or its first `count`, and a second try of any that fails once."""
        commands = self.witness.commands[:count]
        if self._retried_step is not None and self._retried_step < len(commands):
            commands.insert(self._retried_step, commands[self._retried_step])
        return commands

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
            clicks = self.witness.clicks[-1:]
        control = pick(self._rng, clicks).control
        self._mark(control, "flaky")
        self._retried_step = min(click.step for click in clicks if click.control == control)

    def _clicks_on(self, *purposes: str) -> list[Click]:
        return [click for click in self.witness.clicks if click.purpose in purposes]

    def _mark(self, control: ControlKey, mark: str) -> None:
        """Put "broken" or "flaky" at the start of a control's line, after its indent."""
        number = self._layout.writer.controls[control]
        line = self.lines[number]
        element = line.lstrip()
        self.lines[number] = line.removesuffix(element) + f"{mark} {element}"
