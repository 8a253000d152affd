"""Carries out a skill, one command at a time. It goes by the text and the admissible commands alone."""

from collections import deque
from collections.abc import Generator, Sequence
from functools import lru_cache

from ..macro_agent import Percept
from ..wording import element_id_in, with_element_id, with_element_name
from .library import Skill, SkillStep
from .patterns import ANY, Arguments, filled_in, pattern_list, tokens_of

_MAX_FOLLOW_UPS = 8


class _Failure(Exception):
    """A skill cannot go on. The message says why."""


def perform(skill: Skill, arguments: Arguments, percept: Percept) -> Generator[str, Percept, str]:
    """Yield each of a skill's commands, and be sent what came of it. Return why it failed, or ""."""
    for number, step in enumerate(skill.steps, 1):
        try:
            percept = yield from _reach_and_do(step, arguments, percept)
            percept = yield from _follow_up(step, arguments, percept)
        except _Failure as failure:
            return f"{skill.name} stopped at its step {number} of {len(skill.steps)}: {failure}"
    return ""


def can_begin(skill: Skill, arguments: Arguments, percept: Percept) -> bool:
    """Whether the skill has a first command to give."""
    first = skill.steps[0]
    return bool(_main_command(first, arguments, percept) or _fitting(first.search, arguments, percept))


def named_commands(percept: Percept) -> tuple[tuple[str, str], ...]:
    """Return each admissible command, with its form in which a page's element has its role and name."""
    return _named_commands(percept.text, tuple(percept.commands))


@lru_cache(maxsize=256)
def _named_commands(page: str, commands: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    return tuple((command, with_element_name(command, page)) for command in commands)


def _reach_and_do(
    step: SkillStep, arguments: Arguments, percept: Percept
) -> Generator[str, Percept, Percept]:
    """Search until the step's own command can be given, and give it."""
    options_after: dict[str, list[str]] = {}
    for steps_searched in range(step.limit + 1):
        command = _main_command(step, arguments, percept)
        if command:
            percept = yield command
            if percept.refusal:
                raise _Failure(f"{command} was refused. {percept.refusal}")
            return percept
        command = _next_to_try(_fitting(step.search, arguments, percept), options_after)
        if not command or steps_searched == step.limit:
            break
        percept = yield command
        options_after[command] = [] if percept.refusal else _fitting(step.search, arguments, percept)
    raise _Failure(f"it found no way to {filled_in(step.do[0], arguments)}")


def _follow_up(step: SkillStep, arguments: Arguments, percept: Percept) -> Generator[str, Percept, Percept]:
    """Give each of the step's follow-ups that is admissible."""
    given: list[str] = []
    while len(given) < _MAX_FOLLOW_UPS:
        options = [command for command in _fitting(step.then, arguments, percept) if command not in given]
        if not options:
            break
        given.append(options[0])
        percept = yield options[0]
        if percept.refusal:
            raise _Failure(f"{options[0]} was refused. {percept.refusal}")
    return percept


def _next_to_try(options: list[str], options_after: dict[str, list[str]]) -> str | None:
    """Return the first option that is untried, or else the one that leads soonest to an untried command.

    This is a breadth-first search over what the commands that were tried made admissible.
    """
    queue = deque((option, option) for option in options)
    queued = set(options)
    while queue:
        first, command = queue.popleft()
        if command not in options_after:
            return first
        queue.extend((first, later) for later in options_after[command] if later not in queued)
        queued.update(options_after[command])
    return None


def _main_command(step: SkillStep, arguments: Arguments, percept: Percept) -> str | None:
    """Return the step's own command, if it can be given now."""
    admissible = _fitting(step.do, arguments, percept)
    if admissible:
        return admissible[0]
    if step.typed:
        for pattern in step.do:
            if not any(token.value == ANY for token in tokens_of(pattern)):
                command = with_element_id(filled_in(pattern, arguments), percept.text)
                if command:
                    return command
    return None


def _fitting(patterns: Sequence[str], arguments: Arguments, percept: Percept) -> list[str]:
    """Return the admissible commands that fit any of the patterns, the most preferred first."""
    if not patterns:
        return []
    matches_of = pattern_list(tuple(patterns)).matches
    ranked = []
    for command, named in named_commands(percept):
        for match in matches_of(named):
            if match.agrees_with(arguments):
                ranked.append(
                    (match.rank, _distance_from_argument(command, arguments, percept.text), command)
                )
                break
    return [command for _rank, _distance, command in sorted(ranked)]


def _distance_from_argument(command: str, arguments: Arguments, page: str) -> int:
    """How far down a page a command's element is from an argument's last mention, or else from the top.

    So of many links called "Details", the one in the argument's row comes first.
    """
    element = element_id_in(command)
    if element is None:
        return 0
    position = page.find(f"[{element}]")
    mentions = [page.rfind(repr(argument), 0, position) for argument in arguments.values()]
    return position - max(mentions, default=0)
