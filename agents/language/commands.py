"""Finds the one command in a model's answer, however the model laid it out.

A *mark* is anything by which a model points out its command, such as the label "Action:", an `<action>` tag
or a JSON field.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

MAX_COMMAND_LENGTH = 2000

_MAX_NESTED_WRAPPERS = 3
_FLAGS = re.IGNORECASE | re.MULTILINE
_BULLET = r"^[ \t>#*_`-]{0,12}(?:(?:step )?\d{1,3}[.):][ \t*_]{0,4})?"
_COLON = r"(?: ?#?\d{1,3})?[*_ ]{0,4}[:\uff1a](?:[*_]{1,3}(?=\s))?"

# The marks of a command, from the surest to the least sure.
_LABEL = re.compile(  # "Action:" at the start of a line, "## Action" or "[Action]"
    rf"{_BULLET}(?:final )?action{_COLON}|^[#* ]{{1,8}}action[* ]{{0,4}}$|^\[action\]:?", _FLAGS
)
_TAG = re.compile(  # The closing tag is optional, since a server's stop word may have removed it.
    r"<(action|command|answer)>((?:(?!<(?:action|command|answer)>).)*?)(?:</\1>|\Z)", _FLAGS | re.DOTALL
)
_JSON_FIELD = re.compile(r'"(?:action|command)"\s*:\s*("(?:[^"\\]|\\.)*")', re.IGNORECASE)
_MID_LINE_LABEL = re.compile(  # "Action:" after a sentence, or later on a "Thought:" line
    rf"(?<=[.!?;|]) ?[*_]{{0,3}}(?i:action){_COLON}|^Thought:.*? Action{_COLON}", re.MULTILINE
)
_BOX = re.compile(r"\\boxed\{(?:\\text\w*\{)?([^{}]*)\}")
_LOOSE_LABEL = re.compile(  # Such as "Next action:", "Command:" or "Answer:"
    rf"{_BULLET}(?:(?:my |the )?(?:next |chosen )?(?:action|command)(?: is)?|act|(?:final )?answer){_COLON}",
    _FLAGS,
)

# The other parts of an answer.
_INPUT = re.compile(r"action input:(.*)", re.IGNORECASE)
_OBSERVATION = re.compile(rf"{_BULLET}observation{_COLON}|<observation>", _FLAGS)
_THOUGHT_LABEL = re.compile(rf"{_BULLET}(?:thought|think|reasoning){_COLON}", _FLAGS)
_THOUGHT = re.compile(rf"{_THOUGHT_LABEL.pattern}.*", _FLAGS)
_MID_LINE_ACTION = re.compile(rf"[*_]{{0,3}}\bAction{_COLON}")
_RECAP = re.compile(r"\b(?:previous|earlier|past|last|so far|history|recap)\b", re.IGNORECASE)
_SPECIAL_TOKEN = re.compile(r"<\|\w{1,40}\|>|</s>|<end_of_turn>")  # A server may leave these in.
_FENCE = re.compile(r"^ *```(?:\w* *$)?|```$", re.MULTILINE)

# The inside of a line that may hold a command.
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_CALL = re.compile(rf"""\w+(?:\.\w+)?\((?:{_QUOTED}|[^'"()\n])*\)|\w+\[[^\[\]\n]*\]""")
_FREE_TEXT = re.compile(r"ask(?: .+|: .+|\(.*\))|report_infeasible\(.*\)", re.IGNORECASE)
"""A question or a report. No list can hold it, and nothing inside it is a remark or a second command."""
_WRAPPED = re.compile(
    r"""`+([^`]+)`+|\*+([^*]+)\*+|_+([^_]+)_+|"([^"]+)"|'([^']+)'|“([^”]+)”|<(.+)>|\[(.+)\]"""
)
_REMARK = re.compile(r"\s+(?:[(#]|//|[-\u2013\u2014] |because |so that )|\.\s+")
_CONNECTIVE = re.compile(r"(?:[,;|]|->|→|\b(?:and|then|or)\b)", re.IGNORECASE)
_SECOND_THOUGHT = re.compile(r"\b(?:actually|instead|wait,|no,)", re.IGNORECASE)
_PLACEHOLDERS = ("", "one command", "command", "..", "none", "n/a")


def command_in(answer: str, admissible: Iterable[str]) -> str:
    """Return the command that an answer gives, or "" if it gives none or may be read as giving two.

    A command that is clearly marked is returned even if it is not admissible, since that is the model's
    mistake. If a command differs from an admissible one only in letter case, the admissible one is returned.
    """
    known = _Admissible(admissible)
    answer = _SPECIAL_TOKEN.sub("", "\n".join(answer.splitlines()))
    if _recalls_earlier_steps(answer):
        return ""
    # Text after "Observation:" is usually the model imagining the rest of the episode. So the text after the
    # first such label is read only if no command is marked before the label.
    for part in _OBSERVATION.split(answer)[:2]:
        commands = _marked_commands(part, known)
        if commands:
            return commands.pop() if len(commands) == 1 else ""
    return _unmarked_command(answer, known)


def thought_in(answer: str) -> str:
    """Return what an answer says before it marks its command, without a label such as "Thought:"."""
    for mark in (_LABEL, _TAG, _MID_LINE_ACTION, _LOOSE_LABEL):
        found = mark.search(answer)
        if found:
            return _THOUGHT_LABEL.sub("", answer[: found.start()]).strip()
    labelled = _THOUGHT.search(answer)
    return _THOUGHT_LABEL.sub("", labelled[0]).strip() if labelled else ""


def _recalls_earlier_steps(answer: str) -> bool:
    """Whether an answer lists earlier actions with their observations, and then gives another action.

    Its first action is then not the one that is meant, though it would be if the rest were imagined.
    """
    before_observation, *rest = _OBSERVATION.split(answer)
    first_label = _LABEL.search(before_observation)
    if not (first_label and any(map(_LABEL.search, rest))):
        return False
    heading = _THOUGHT.sub("", before_observation[: first_label.start()])
    return bool(_RECAP.search(heading))


class _Admissible:
    """The admissible commands, and tests of whether some text is one of them."""

    def __init__(self, commands: Iterable[str]) -> None:
        self._exact = list(commands)
        self._by_folded = {command.casefold(): command for command in self._exact}

    def find(self, text: str) -> str:
        """Return the admissible command that the text spells, or "" if there is none.

        Any call, such as `click('7')` or `search[socks]`, is accepted even if it is not listed.
        """
        text = _without_markup(text)
        if text in self._exact:
            return text
        listed = self._by_folded.get(" ".join(text.casefold().split()))
        if listed:
            return listed
        return text if _CALL.fullmatch(text) else ""

    def shares_verb(self, text: str) -> bool:
        """Whether the text begins with the word that some admissible command begins with."""
        verb = text.casefold().split()[:1]
        return any(command.split()[:1] == verb for command in self._by_folded)

    def any_in(self, text: str) -> bool:
        """Whether some clause of the text is a command."""
        return any(self.find(clause.strip(" ().")) or self.find(clause) for clause in _CONNECTIVE.split(text))


def _marked_commands(text: str, known: _Admissible) -> set[str]:
    """Return the commands after the surest kind of mark that the text has. "" stands for an unclear one."""
    by_kind = [
        _after_labels(_LABEL, text) + [tag[2] for tag in _TAG.finditer(text)],
        list(_json_values(text)),
        _after_labels(_MID_LINE_LABEL, text),
        _BOX.findall(text),
        _after_labels(_LOOSE_LABEL, text),
    ]
    for values in by_kind:
        commands = {_read_marked_value(value, known) for value in values if not _is_placeholder(value)}
        if commands:
            return commands
    return set()


def _after_labels(label: re.Pattern[str], text: str) -> list[str]:
    """Return the text from each label to the next, with any tags such as `<action>` taken out."""
    return [re.sub(r"(?i)</?(action|command|answer)>", "\n", value) for value in label.split(text)[1:]]


def _json_values(text: str) -> Iterator[str]:
    for literal in _JSON_FIELD.findall(text):
        with suppress(ValueError):
            yield json.loads(literal, strict=False).encode(errors="replace").decode()


def _is_placeholder(value: str) -> bool:
    """Whether the text after a mark is not a command: it is empty, a thought, or an echo of the prompt."""
    lines = _lines(value)
    return (
        not lines or _without_markup(lines[0]).casefold() in _PLACEHOLDERS or bool(_THOUGHT.match(lines[0]))
    )


def _read_marked_value(value: str, known: _Admissible) -> str:
    """Return the command that starts the text after a mark, or "" if the text has a second command."""
    value = _FENCE.sub("", value.strip()).strip()
    if value.startswith("{"):
        commands = {_read_line(field, known) for field in _json_values(value)}
        return commands.pop() if len(commands) == 1 else ""
    repeated_label = _LABEL.match(value)
    if repeated_label:
        value = value[repeated_label.end() :].strip()
    call = _CALL.match(value)
    if call and "\n" in call[0]:  # A message to the user may run over several lines.
        first = call[0]
        later = _lines(value[call.end() :])
    else:
        first, *later = _lines(value) or [""]
    action_input = _INPUT.match(later[0]) if later else None
    if action_input and not _is_placeholder(action_input[1].strip(" {}")):
        return known.find(f"{first} {_without_markup(action_input[1])}")
    command = _read_line(first, known)
    if later and (known.find(later[0]) not in ("", command) or _SECOND_THOUGHT.match(later[0])):
        return ""
    return command


def _read_line(line: str, known: _Admissible) -> str:
    """Return a line's command without any remark after it, or "" if the line also offers another."""
    if len(line) > MAX_COMMAND_LENGTH:
        return ""
    for text in (line, _without_markup(line)):
        if _FREE_TEXT.fullmatch(text) and not _CALL.match(text):  # A well-formed call is read below.
            return text
    whole = known.find(line)
    if whole:
        return whole
    only_start_is_wrapped = _WRAPPED.match(line) and not _WRAPPED.fullmatch(line)  # As in "`look` first".
    text = line if only_start_is_wrapped else _without_markup(line)
    for end in _possible_ends(text):
        command = known.find(text[:end])
        if command:
            rest = text[end:]
            has_second_reading = known.any_in(rest) or _SECOND_THOUGHT.search(rest)
            return "" if has_second_reading or _CONNECTIVE.match(rest.strip()) else command
    return _without_markup(line)


def _possible_ends(text: str) -> list[int]:
    """Return where a command might end and a remark or another command begin, the latest place first."""
    enclosed = _CALL.match(text) or _WRAPPED.match(text)
    if enclosed:
        return [enclosed.end()]
    breaks = [*_REMARK.finditer(text), *_CONNECTIVE.finditer(text)]
    return sorted((match.start() for match in breaks), reverse=True)


def _unmarked_command(answer: str, known: _Admissible) -> str:
    """Return the command that stands alone on the last line, or "" if another line has a different one.

    An answer of one line also counts if it begins with the verb of an admissible command.
    """
    lines = _lines(_THOUGHT.sub("", answer))
    if not lines or len(lines[-1]) > MAX_COMMAND_LENGTH:
        return ""
    commands = {known.find(line) for line in lines} - {""}
    if len(commands) == 1:
        return known.find(lines[-1])
    if len(lines) == 1 and (known.shares_verb(_without_markup(lines[0])) or _FREE_TEXT.fullmatch(lines[0])):
        return _read_line(lines[0], known)
    return ""


def _lines(text: str) -> list[str]:
    """Return the text's lines that are not blank, stripped, and without Markdown's code fences."""
    stripped = (line.strip() for line in _FENCE.sub("\n", text).split("\n"))
    return [line for line in stripped if line]


def _without_markup(text: str) -> str:
    """Strip a bullet, closing punctuation, and any quotes or Markdown from around a text."""
    text = re.sub(r"\A(?:[-*>$]|\d{1,2}[.)]) +", "", text.strip())
    for _ in range(_MAX_NESTED_WRAPPERS):
        text = text.strip().removesuffix(".").removesuffix(";")
        wrapped = _WRAPPED.fullmatch(text)
        if not wrapped:
            break
        text = next(group for group in wrapped.groups() if group)
    return text.strip("`* ")
