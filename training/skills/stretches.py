"""Finds the stretches that recur in demonstrations. It knows no world.

The moves with arguments are an episode's landmarks, and a stretch is a few landmarks in a row with the moves
between them. Where commands have no arguments, as in a grid, it is a run of moves that recurs word for word.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, count

from ...agents.skills.library import MAX_PARAMETERS, Skill
from ...agents.skills.patterns import ANY, Token, look_of, rewritten, tokens_of
from ...agents.wording import names_an_element
from .arguments import ELEMENT_NAME, ArgumentFinder, is_named_in
from .demonstration import Demonstration, Use

_MAX_LANDMARKS = 3
_MAX_RUN = 4
_MAX_COMMAND_LENGTH = 500

Outline = tuple[str, ...]
"""What two skills, or stretches, have in common if they are the same but for a page's wording."""


@dataclass
class Choices:
    """How often each pattern was taken between two landmarks, and how often it could have been."""

    taken: Counter[str] = field(default_factory=Counter)
    offered: Counter[str] = field(default_factory=Counter)


@dataclass(eq=False)
class Stretch:
    """Some landmarks in a row of one demonstration, with the moves before and after each."""

    use: Use
    landmarks: list[int]
    end: int
    """The position of the next landmark, or of the last move."""
    commands: list[str]
    """Each landmark as a pattern."""

    @cached_property
    def gaps(self) -> list[Choices]:
        """The choices before each landmark, and after the last."""
        starts = [self.use.start, *(landmark + 1 for landmark in self.landmarks)]
        return [
            self._choices(start, end) for start, end in zip(starts, [*self.landmarks, self.end], strict=True)
        ]

    @property
    def longest_gap(self) -> int:
        """The most moves that came before one of the landmarks."""
        starts = [self.use.start, *(landmark + 1 for landmark in self.landmarks[:-1])]
        return max(landmark - start for start, landmark in zip(starts, self.landmarks, strict=True))

    def _choices(self, start: int, end: int) -> Choices:
        """Count what was taken from `start` up to `end`, and what was passed over, at `end` too."""
        choices = Choices()
        if start >= end and start > self.use.last:
            return choices  # That nothing followed says only that the skill was not wanted here.
        moves = self.use.demonstration.moves
        parameters = {value.lower(): name for name, value in self.use.arguments.items()}
        tried: set[str] = set()
        for position in range(start, end + 1):
            move = moves[position]
            previous = _things_in(moves[position - 1].command) if position else frozenset()
            choices.offered.update(
                _pattern_of(other, parameters, previous) for other in move.others if other not in tried
            )
            if position < end and move.was_admissible and move.command not in tried:
                pattern = _pattern_of(move.command, parameters, previous)
                choices.taken[pattern] += 1
                choices.offered[pattern] += 1
                tried.add(move.command)
        return choices


def stretches_by_outline(demonstrations: Sequence[Demonstration]) -> dict[Outline, list[Stretch]]:
    """Return every stretch that could become a skill, grouped by outline."""
    finder = ArgumentFinder(demonstrations)
    groups: defaultdict[Outline, list[Stretch]] = defaultdict(list)
    for demonstration in demonstrations:
        arguments = [
            finder.arguments_in(move.command, demonstration.instruction) for move in demonstration.moves
        ]
        for stretch in (*_between_landmarks(demonstration, arguments), *_runs(demonstration, arguments)):
            examples = {name: [value] for name, value in stretch.use.arguments.items()}
            if all(map(is_storable, [*stretch.commands, *stretch.use.arguments.values()])):
                groups[_outline(stretch.commands, examples)].append(stretch)
    return groups


def outline_of(skill: Skill) -> Outline:
    """Return the outline of the stretches that a skill stands for."""
    return _outline([step.do[0] for step in skill.steps], skill.parameters)


def is_storable(text: str) -> bool:
    """Whether a pattern or a value is fit for a library: not empty, not long, and all printable."""
    return 0 < len(text) <= _MAX_COMMAND_LENGTH and text.isprintable()


def unused_name(name: str, taken: Container[str]) -> str:
    """Return the name, or if it is taken, the name with the first number that makes it new."""
    numbered = (f"{name}_{number}" for number in count(2))
    return next(candidate for candidate in chain([name], numbered) if candidate not in taken)


def _between_landmarks(demonstration: Demonstration, arguments: list[dict[int, Token]]) -> Iterator[Stretch]:
    """Yield each few landmarks in a row whose arguments were known beforehand. The ending is one too."""
    last_move = len(demonstration.moves) - 1
    # A last move without arguments, such as saying "done", means little without the move before it.
    ending = last_move if any(arguments[-1:]) else last_move - 1
    landmarks = [position for position, found in enumerate(arguments) if found or position >= ending]
    for first in range(len(landmarks)):
        after_previous = landmarks[first - 1] + 1 if first else 0
        for last in range(first, min(first + _MAX_LANDMARKS, len(landmarks))):
            chosen = landmarks[first : last + 1]
            if ending < last_move and (ending in chosen) != (last_move in chosen):
                continue
            tokens = [token for landmark in chosen for token in arguments[landmark].values()]
            # A value that the episode found on the way is known only from where it was on show.
            starts = [
                start for start in (after_previous, chosen[0]) if _are_known(tokens, demonstration, start)
            ]
            if not starts:
                continue
            end = landmarks[min(last + 1, len(landmarks) - 1)]
            stretch = _stretch(demonstration, starts[0], chosen, end, arguments)
            if stretch:
                yield stretch


def _runs(demonstration: Demonstration, arguments: list[dict[int, Token]]) -> Iterator[Stretch]:
    """Yield each few moves in a row that have no arguments."""
    for start in range(len(arguments)):
        for last in range(start + 1, min(start + _MAX_RUN, len(arguments))):
            if not any(arguments[start : last + 1]):
                stretch = _stretch(demonstration, start, list(range(start, last + 1)), last, arguments)
                if stretch:
                    yield stretch


def _are_known(tokens: list[Token], demonstration: Demonstration, position: int) -> bool:
    """Whether the instruction or the observation before a move names each of these values."""
    shown = demonstration.moves[position].before.text
    return all(
        is_named_in(demonstration.instruction, token.value) or is_named_in(shown, token.value)
        for token in tokens
    )


def _stretch(
    demonstration: Demonstration,
    start: int,
    landmarks: list[int],
    end: int,
    arguments: list[dict[int, Token]],
) -> Stretch | None:
    """Give each distinct argument a parameter. Return None if there would be too many."""
    parameters: dict[str, str] = {}
    values: dict[str, str] = {}
    commands = []
    for landmark in landmarks:
        for token in arguments[landmark].values():
            if token.kind not in parameters:
                name = unused_name("text" if token.is_text else "thing", values)
                parameters[token.kind] = name
                values[name] = token.value
        own = {token.kind: parameters[token.kind] for token in arguments[landmark].values()}
        previous = _things_in(demonstration.moves[landmark - 1].command) if landmark else frozenset()
        commands.append(
            _pattern_of(demonstration.moves[landmark].command, own, previous, arguments[landmark])
        )
    if len(values) > MAX_PARAMETERS:
        return None
    return Stretch(Use(demonstration, start, landmarks[-1], values), landmarks, end, commands)


def _pattern_of(
    command: str,
    parameters: Mapping[str, str],
    previous: frozenset[str],
    positions: Mapping[int, Token] | None = None,
) -> str:
    """Return a command as a pattern, with a placeholder for each value in `parameters`, or at `positions`.

    A last thing that the previous command named too is simply the one at hand, so it becomes "any".
    """
    tokens = tokens_of(command)
    # A label such as '{name}' must not be taken for a placeholder.
    values = {position: ANY for position, token in enumerate(tokens) if token.parameter}
    if tokens and tokens[-1].whole in previous:
        values[len(tokens) - 1] = ANY
    for position, token in enumerate(tokens):
        if position and token.kind in parameters and (positions is None or position in positions):
            values[position] = f"{{{parameters[token.kind]}}}"
    return _rewritten(command, tuple(values.items()))


@lru_cache(maxsize=2**15)
def _rewritten(command: str, values: tuple[tuple[int, str], ...]) -> str:
    return rewritten(command, dict(values))


def _things_in(command: str) -> frozenset[str]:
    """Return the numbered things that a command names."""
    return frozenset(token.whole for token in tokens_of(command) if token.whole != token.kind)


def _outline(commands: Sequence[str], examples: Mapping[str, Sequence[str]]) -> Outline:
    """Return the commands with their arguments' looks, and without the labels that sites word differently.

    Those are the labels of boxes that are filled, and of what is pressed last before the final message.
    """
    looks = {
        name: f"{number} {look_of(values[0]) if values else ''}"
        for number, (name, values) in enumerate(examples.items())
    }
    outline = [f"{len(examples)} parameters"]
    for number, command in enumerate(commands, 1):
        tokens = tokens_of(command)
        is_last_press = number == len(commands) - 1 and not names_an_element(commands[-1])
        values = {
            position: looks[token.parameter]
            for position, token in enumerate(tokens)
            if token.parameter in looks
        }
        if (values or is_last_press) and names_an_element(command):
            values.setdefault(ELEMENT_NAME, "")
        outline.append(rewritten(command, values))
    return tuple(outline)
