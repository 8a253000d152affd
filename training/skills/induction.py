"""Makes a skill of stretches that have one outline.

Their landmarks are its steps. The moves between those show how to search for each, and what follows it.
"""

import re
from collections import Counter
from collections.abc import Sequence

from ...agents.skills.library import MAX_EXAMPLES, MAX_SEARCH, Evidence, Skill, SkillStep
from ...agents.skills.patterns import tokens_of
from ...agents.wording import names_an_element
from .arguments import ELEMENT_NAME
from .demonstration import Move
from .stretches import Choices, Stretch, is_storable

_MAX_PATTERNS = 60
_MAX_NAME_LENGTH = 70
_MIN_FOLLOW_UP_RATE = 0.5
_MIN_SEARCH_RATE = 0.02
_MIN_TIMES_TAKEN = 2
_SPARE_STEPS = 2
"""How much longer a search may be than the longest that was seen."""


def skill_from(stretches: Sequence[Stretch]) -> Skill:
    """Return the skill that stretches of one outline have in common."""
    first = stretches[0]
    gaps = [_summed([stretch.gaps[gap] for stretch in stretches]) for gap in range(len(first.gaps))]
    limit = min(MAX_SEARCH, max(stretch.longest_gap for stretch in stretches) + _SPARE_STEPS)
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
