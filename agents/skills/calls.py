"""Reads a call of a skill, and lists the calls that are worth offering as further commands."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from ..macro_agent import Percept
from ..python_text import parse_expression
from ..wording import words
from .library import Skill
from .patterns import Arguments, look_of, pattern_list
from .performing import can_begin, named_commands

_MAX_CALLS_OF_A_SKILL = 8
_MAX_COMBINATIONS = 200
_MAX_CALL_LENGTH = 20_000
_NAME = re.compile(r"\s*(\w+)\s*(\(|$)")
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”')
_PROPER_NAME = re.compile(r"\b[A-Z0-9]\w*(?: [A-Z]\w*)+")
_FIRST_WORD_OF_A_SENTENCE = re.compile(r"(?:^|[.!?)] )([A-Z][a-z]*)\b")
_WORD = re.compile(r"\w(?:[\w@.-]*\w)?")


class SkillCall(NamedTuple):
    """A skill, with a value for each of its parameters."""

    skill: Skill
    arguments: Arguments

    def __str__(self) -> str:
        return self.skill.call(*self.arguments.values())


def skill_named_in(command: object, skills: Sequence[Skill]) -> Skill | None:
    """Return the skill that a command calls, or None if it is of another kind."""
    start = _NAME.match(command) if isinstance(command, str) else None
    if not start:
        return None
    return next((skill for skill in skills if skill.name == start[1].lower()), None)


def arguments_in(command: str, skill: Skill) -> Arguments | None:
    """Return the arguments in a call of a skill, or None if they do not fit its parameters.

    The call is parsed, and never evaluated. Its arguments are texts or numbers, by position or by name.
    """
    call = parse_expression(command.strip()[:_MAX_CALL_LENGTH])
    if isinstance(call, ast.Name) and not skill.parameters:
        return {}
    if not isinstance(call, ast.Call) or len(call.args) + len(call.keywords) != len(skill.parameters):
        return None
    given: dict[str | None, ast.expr] = dict(zip(skill.parameters, call.args, strict=False))
    given |= {keyword.arg: keyword.value for keyword in call.keywords}
    arguments = {}
    for name in skill.parameters:
        node = given.get(name)
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str | int | float)):
            return None
        arguments[name] = str(node.value)
    return arguments


def offered_calls(skills: Sequence[Skill], instruction: str, percept: Percept) -> dict[str, SkillCall]:
    """Return the calls that can begin now and have likely arguments, by their commands."""
    offered: dict[str, SkillCall] = {}
    for skill in skills:
        if skill.cues and words(instruction).isdisjoint(words(" ".join(skill.cues))):
            continue
        possible = (
            SkillCall(skill, arguments)
            for arguments in islice(_likely_arguments(skill, instruction, percept), _MAX_COMBINATIONS)
            if can_begin(skill, arguments, percept)
        )
        offered |= {str(call): call for call in islice(possible, _MAX_CALLS_OF_A_SKILL)}
    return offered


def _likely_arguments(skill: Skill, instruction: str, percept: Percept) -> Iterator[Arguments]:
    """Yield combinations of distinct values for a skill's parameters.

    A parameter takes the instruction's phrases that are like its examples. Failing those, it takes the values
    with which the skill's first command is admissible now.
    """
    choices = []
    for name, examples in skill.parameters.items():
        values = _phrases_like(examples, instruction) or _admissible_values(skill, name, instruction, percept)
        choices.append(values)
    for values in islice(product(*choices), _MAX_COMBINATIONS):
        if len(set(values)) == len(values):
            yield dict(zip(skill.parameters, values, strict=True))


@lru_cache(maxsize=4096)
def _phrases_like(examples: tuple[str, ...], instruction: str) -> tuple[str, ...]:
    """Return the instruction's phrases that are among the examples, and then those that look like one.

    Any word in lower case looks like any other, so such a word must be among the examples.
    """
    quoted = [straight or curly for straight, curly in _QUOTED.findall(instruction)]
    unquoted = _QUOTED.sub(",", instruction)
    phrases = [*quoted, *_PROPER_NAME.findall(unquoted), *_WORD.findall(_PROPER_NAME.sub(",", unquoted))]
    examples_by_kind = {
        example.lower() + ending: example for ending in ("es", "s", "") for example in examples
    }
    looks = set(map(look_of, examples)) - {"a"}
    known = [examples_by_kind[phrase.lower()] for phrase in phrases if phrase.lower() in examples_by_kind]
    openers = _FIRST_WORD_OF_A_SENTENCE.findall(instruction)  # Their capitals do not make them names.
    alike = [phrase for phrase in phrases if look_of(phrase) in looks and phrase not in openers]
    return tuple(dict.fromkeys([*known, *alike]))


def _admissible_values(skill: Skill, parameter: str, instruction: str, percept: Percept) -> tuple[str, ...]:
    """Return the values with which the skill's first command is admissible, if named or like the examples."""
    looks = set(map(look_of, skill.parameters[parameter])) - {"a"}
    first_commands = pattern_list(skill.steps[0].do)
    values = []
    for _command, named in named_commands(percept):
        for match in first_commands.matches(named):
            values += [token.value for name, token in match.bound if name == parameter]
    return tuple(
        value
        for value in dict.fromkeys(values)
        if look_of(value) in looks or words(value) <= words(instruction)
    )
