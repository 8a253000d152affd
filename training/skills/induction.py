"""Finds the stretches that recur in demonstrations, and makes a skill of each. It knows no world.

The moves with arguments are an episode's landmarks. A few landmarks in a row are a skill's steps, and the
moves between them show how to search for each, and what follows it. Where commands have no arguments, as in
a grid, a skill is a run of moves that recurs word for word.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, count

from ...agents.skills.library import MAX_EXAMPLES, MAX_PARAMETERS, MAX_SEARCH, Evidence, Skill, SkillStep
from ...agents.skills.patterns import ANY, Token, look_of, rewritten, tokens_of
from ...agents.wording import names_an_element
from .arguments import ELEMENT_NAME, ArgumentFinder, is_named_in
from .demonstration import Demonstration, Move, Use

_MAX_LANDMARKS = 3
_MAX_RUN = 4
_MAX_PATTERNS = 60
_MAX_COMMAND_LENGTH = 500
_MAX_NAME_LENGTH = 70
_MIN_FOLLOW_UP_RATE = 0.5
_MIN_SEARCH_RATE = 0.02
_MIN_TIMES_TAKEN = 2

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
            if all(map(is_storable, stretch.commands)) and all(
                map(is_storable, stretch.use.arguments.values())
            ):
                groups[_outline(stretch.commands, examples)].append(stretch)
    return groups


def outline_of(skill: Skill) -> Outline:
    """Return the outline of the stretches that a skill stands for."""
    return _outline([step.do[0] for step in skill.steps], skill.parameters)


def skill_from(stretches: Sequence[Stretch]) -> Skill:
    """Return the skill that stretches of one outline have in common."""
    first = stretches[0]
    gaps = [_summed([stretch.gaps[gap] for stretch in stretches]) for gap in range(len(first.gaps))]
    limit = min(MAX_SEARCH, max(stretch.longest_gap for stretch in stretches) * 2)
    steps = []
    for number in range(len(first.landmarks)):
        forms = Counter(stretch.commands[number] for stretch in stretches)
        moves = [stretch.use.demonstration.moves[stretch.landmarks[number]] for stretch in stretches]
        search = _preferred(gaps[number], _MIN_SEARCH_RATE)
        step = SkillStep(
            do=tuple(form for form, _count in forms.most_common(_MAX_PATTERNS)),
            typed=any(map(_is_typed, moves)),
            search=search,
            then=_preferred(gaps[number + 1], _MIN_FOLLOW_UP_RATE),
        )
        steps.append(step.model_copy(update={"limit": limit}) if search else step)
    parameters = {}
    for name in first.use.arguments:
        values = Counter(stretch.use.arguments[name] for stretch in stretches)
        parameters[name] = tuple(value for value, _count in values.most_common(MAX_EXAMPLES))
    saved = sum(stretch.use.last - stretch.use.start for stretch in stretches)
    saved += sum(gaps[-1].taken[pattern] for pattern in steps[-1].then)
    return Skill(
        name=_name_for(steps),
        world=first.use.demonstration.env.scenario.world,
        description=_description_of(steps),
        parameters=parameters,
        steps=tuple(steps),
        evidence=Evidence(uses=len(stretches), saved=saved),
    )


def _between_landmarks(demonstration: Demonstration, arguments: list[dict[int, Token]]) -> Iterator[Stretch]:
    """Yield each few landmarks in a row whose arguments were known beforehand. The last move is one too."""
    last_move = len(demonstration.moves) - 1
    landmarks = [position for position, found in enumerate(arguments) if found or position == last_move]
    for first in range(len(landmarks)):
        after_previous = landmarks[first - 1] + 1 if first else 0
        for last in range(first, min(first + _MAX_LANDMARKS, len(landmarks))):
            chosen = landmarks[first : last + 1]
            tokens = [token for landmark in chosen for token in arguments[landmark].values()]
            # A value that the episode found on the way is known only from where it was on show.
            starts = [
                start for start in (after_previous, chosen[0]) if _are_known(tokens, demonstration, start)
            ]
            end = landmarks[min(last + 1, len(landmarks) - 1)]
            stretch = starts and _stretch(demonstration, starts[0], chosen, end, arguments)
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
    values = {}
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
    """Return the commands with their arguments' looks, and without the names of boxes that are filled."""
    looks = {
        name: f"{number} {look_of(values[0]) if values else ''}"
        for number, (name, values) in enumerate(examples.items())
    }
    outline = []
    for command in commands:
        tokens = tokens_of(command)
        values = {
            position: looks[token.parameter]
            for position, token in enumerate(tokens)
            if token.parameter in looks
        }
        if values and names_an_element(command):
            values.setdefault(ELEMENT_NAME, "")
        outline.append(rewritten(command, values))
    return tuple(outline)


def _summed(many: Sequence[Choices]) -> Choices:
    total = Choices()
    for choices in many:
        total.taken.update(choices.taken)
    for choices in many:
        total.offered.update(
            {pattern: choices.offered[pattern] for pattern in choices.offered.keys() & total.taken.keys()}
        )
    return total


def _preferred(choices: Choices, min_rate: float) -> tuple[str, ...]:
    """Return the patterns that were often taken when they were offered, the likeliest first."""
    rates = {
        pattern: taken / (choices.offered[pattern] + 1)
        for pattern, taken in choices.taken.items()
        if taken >= _MIN_TIMES_TAKEN and is_storable(pattern)
    }
    likely = [pattern for pattern, rate in rates.items() if rate >= min_rate]
    return tuple(sorted(likely, key=lambda pattern: -rates[pattern])[:_MAX_PATTERNS])


def is_storable(text: str) -> bool:
    """Whether a pattern or a value is fit for a library: not empty, not long, and all printable."""
    return 0 < len(text) <= _MAX_COMMAND_LENGTH and text.isprintable()


def _is_typed(move: Move) -> bool:
    """Whether a command has free text. A page lists only some of the texts that a box would take."""
    has_text_for_an_element = (
        names_an_element(move.command) and len(tokens_of(move.command)) > ELEMENT_NAME + 1
    )
    return has_text_for_an_element or not move.was_admissible


def _name_for(steps: Sequence[SkillStep]) -> str:
    """Name a skill by its commands: "find_and_take_heat", "fill_username_fill_password"."""
    words = ["find", "and"] if steps[0].search else []
    for step in steps:
        tokens = tokens_of(step.do[0])
        if names_an_element(step.do[0]):
            tokens = (tokens[0], tokens[ELEMENT_NAME])
        elif any(token.parameter for token in tokens):
            tokens = tokens[:1]
        words += [token.kind for token in tokens if not token.parameter]
    if len(steps) == 1 and not steps[0].search:
        words += ["and", "go", "on"]
    name = "_".join(re.findall("[a-z0-9]+", " ".join(words)))[:_MAX_NAME_LENGTH].strip("_")
    return name if name[:1].isalpha() and "_" in name else f"skill_{name}"


def _description_of(steps: Sequence[SkillStep]) -> str:
    """Say in a line what a skill does, by the commonest form of each command."""
    sentences = []
    for step in steps:
        sentence = f"look for a way to {step.do[0]}, and do it" if step.search else step.do[0]
        sentences.append(f"{sentence}, then {step.then[0]} or the like" if step.then else sentence)
    return "; ".join(sentences)[:2000]


def unused_name(name: str, taken: Container[str]) -> str:
    """Return the name, or if it is taken, the name with the first number that makes it new."""
    numbered = (f"{name}_{number}" for number in count(2))
    return next(candidate for candidate in chain([name], numbered) if candidate not in taken)
