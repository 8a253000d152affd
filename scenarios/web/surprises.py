"""The form that each surprise takes on a site."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from ...core.rng import pick
from ...envs.web.language import Role
from ...envs.web.text import QUESTION
from ..surprises import Surprise
from .kinds import words
from .sites import Layout
from .tasks import Job
from .witness import Walker
from .writer import Key, quoted

_LONG_WORD = re.compile(r"[A-Za-z]{5,}")
_TYPO_SHARE = 0.2


@dataclass
class Surprised:
    lines: list[str]
    witness: list[str]
    vague: dict[str, str]
    """What the instruction says in place of a value."""
    clarification: str = ""


def surprise(
    random: Random, names: Sequence[Surprise], layout: Layout, job: Job, signed_in: bool
) -> Surprised:
    walker, lines, controls = Walker(layout, job, signed_in), list(layout.plan.lines), layout.plan.controls
    if "noise" in names:
        _misspell(random, layout, lines)
    broken: Key = ()
    if "fault" in names:
        broken = pick(random, [key for key, _ in walker.clicks if key[0] in ("entry", "search")])
        walker = Walker(layout, job, signed_in, broken)
        lines[controls[broken]] = _marked("broken", lines[controls[broken]])
        if broken[0] == "entry":  # The footer is last, so this changes no id.
            entry = layout.entries[str(broken[1])]
            lines.append(f" extra link {entry.label} {entry.rest}")
    result = Surprised(lines, walker.commands, {})
    if "glitch" in names:
        buttons = [click for click in walker.clicks if click[0][0] in ("submit", "start", "continue")]
        key, _ = pick(random, buttons or [click for click in walker.clicks if click[0][0] == "open"])
        first = next(place for own, place in walker.clicks if own == key)
        lines[controls[key]] = _marked("flaky", lines[controls[key]])
        result.witness.insert(first, result.witness[first])
    if "decoy" in names:
        lines.append('extra complementary "Important"')
        lines.append(f" extra text {quoted(pick(random, words()['decoys']))}")
        lines.append(
            ' extra button "Claim reward" do account.offers += 1; notice = "Your reward is on its way."'
        )
    if "ambiguity" in names:
        _blur(random, job, result)
    return result


def _marked(mark: str, line: str) -> str:
    return line.replace(line.lstrip(), f"{mark} {line.lstrip()}")


def _misspell(random: Random, layout: Layout, lines: list[str]) -> None:
    """Swap two letters in some labels. Options keep theirs, since commands name them."""
    for number, line in enumerate(layout.site.lines):
        role, label = line.element.role, line.element.label
        fits = role in (Role.LINK, Role.BUTTON, Role.MENUITEM, Role.TAB, Role.TEXTBOX) and not line.shows
        if fits and random.random() < _TYPO_SHARE and (word := _LONG_WORD.search(label)):
            at = pick(random, range(word.start() + 1, word.end() - 2))
            wrong = label[:at] + label[at + 1] + label[at] + label[at + 2 :]
            lines[number] = lines[number].replace(quoted(label), quoted(wrong), 1)


def _blur(random: Random, job: Job, result: Surprised) -> None:
    """Give part of a name that several records share or, failing that, only allude to a value."""
    slot = next((slot for slot in job.values if slot in job.records), None) or pick(random, list(job.values))
    value = str(job.values[slot])
    result.vague[slot] = "I usually choose"
    if slot in job.records:
        names = [str(name) for name in next(iter(job.tables[job.records[slot][0]].values()))]
        tails = [value.split(" ", dropped)[-1] for dropped in (1, 2)]
        shared = (tail for tail in tails if sum(name.endswith(f" {tail}") for name in names) > 1)
        result.vague[slot] = next((f'"{tail}"' for tail in shared), "(the one I told you about)")
    result.clarification = f'I mean "{value}".'
    result.witness.insert(0, QUESTION)
