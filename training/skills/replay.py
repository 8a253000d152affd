"""Tries a skill where a demonstration did the same thing."""

from collections.abc import Sequence

from ...agents.macro_agent import Percept
from ...agents.skills.library import MAX_EXAMPLES, Evidence, Skill
from ...agents.skills.patterns import pattern_list
from ...agents.skills.performing import perform
from .arguments import ArgumentFinder
from .demonstration import Demonstration, Use
from .stretches import is_storable

MAX_REPLAYS = 10
"""Of one skill, for each batch of demonstrations."""


def works(skill: Skill, use: Use) -> bool:
    """Call the skill where the stretch began, and return whether it did as well as the episode did.

    It must win, or else run to its end without ending the episode, and meet as much of the goal.
    """
    moves = use.demonstration.moves
    env = use.demonstration.env
    env.restore(moves[use.start].snapshot)
    commands = perform(skill, use.arguments, moves[use.start].before)
    progress = None
    try:
        command = next(commands)
        while True:
            observation, _reward, terminated, truncated, info = env.step(command)
            if terminated or truncated:
                return bool(info["success"])
            progress = info["progress"]
            command = commands.send(Percept.of(observation, info))
    except StopIteration as end:
        failure = end.value
    return not failure and progress is not None and progress >= moves[use.last].progress


def tried(skill: Skill, demonstrations: Sequence[Demonstration]) -> Skill:
    """Replay a skill in demonstrations that it was not made from, and add to its evidence and examples."""
    finder = ArgumentFinder(demonstrations)
    uses = list(filter(None, (_first_use(skill, demonstration, finder) for demonstration in demonstrations)))
    outcomes = [works(skill, use) for use in uses[:MAX_REPLAYS]]
    saved = sum(use.last - use.start for use in uses)
    evidence = Evidence(uses=len(uses), saved=saved, replays=len(outcomes), worked=sum(outcomes))
    parameters = {}
    for name, examples in skill.parameters.items():
        values = filter(is_storable, (use.arguments[name] for use in uses))
        parameters[name] = tuple(dict.fromkeys([*examples, *values]))[:MAX_EXAMPLES]
    return skill.model_copy(update={"parameters": parameters, "evidence": skill.evidence + evidence})


def _first_use(skill: Skill, demonstration: Demonstration, finder: ArgumentFinder) -> Use | None:
    """Return the first stretch in which a demonstration gave the skill's commands in order, if there is one.

    If the skill begins with a search, the stretch begins after the landmark before its first command.
    """
    commands = [move.command for move in demonstration.moves]
    after_landmark = 0
    for first, command in enumerate(commands):
        arguments: dict[str, str] = {}
        last = _end_of_use(skill, commands, first, arguments)
        if last is not None and arguments.keys() == skill.parameters.keys():
            return Use(demonstration, after_landmark if skill.steps[0].search else first, last, arguments)
        if finder.arguments_in(command, demonstration.instruction):
            after_landmark = first + 1
    return None


def _end_of_use(skill: Skill, commands: list[str], first: int, arguments: dict[str, str]) -> int | None:
    """Return where the skill's commands end, if they begin at `first`, and put their values in `arguments`.

    Other commands may lie between two of them only where the skill has a search or follow-ups.
    """
    last = first - 1
    for number, step in enumerate(skill.steps):
        places = range(last + 1, len(commands))
        if number == 0 or not (step.search or skill.steps[number - 1].then):
            places = places[:1]
        found = next((place for place in places if _binds(step.do, commands[place], arguments)), None)
        if found is None:
            return None
        last = found
    return last


def _binds(patterns: tuple[str, ...], command: str, arguments: dict[str, str]) -> bool:
    """Whether a command fits a pattern with these arguments. If so, add its further arguments to them."""
    for match in pattern_list(patterns).matches(command):
        extended = {name: token.value for name, token in match.bound} | arguments
        if match.agrees_with(extended):
            arguments.update(extended)
            return True
    return False
