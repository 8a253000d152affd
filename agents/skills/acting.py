"""Gives an agent skills as further commands. Each command that a skill gives is an ordinary step."""

from collections.abc import Sequence
from typing import Any

from ..agent import Step, merge_notes
from ..macro_agent import Macro, MacroAgent, Percept, Report
from ..parts import SEPARATOR, parts_in, template_of
from .calls import arguments_in, offered_calls, skill_named_in
from .library import Skill
from .performing import perform

_PROGRAMS_STEP = "program/step"


class WithSkills(MacroAgent):
    """Wraps an agent, and carries out its calls of skills.

    The agent's `info` gains `skills`, and its admissible commands gain likely calls. After a skill,
    `info["skill_steps"]` has each command with its reply, and `info["skill_failure"]` says why it failed, if
    it did. So does `info["refusal"]`.
    """

    kind = "skill"
    sees_legal_actions = True
    """Skills go by the admissible commands. An agent that declines those is still not shown them."""

    def __init__(self, inner: Any, skills: Sequence[Skill], instruction: str) -> None:
        super().__init__(inner)
        self._skills = tuple(skills)
        self._instruction = instruction
        self.declared_parts = [*template_of(inner), "skills"]

    def _info_for_inner(self, observation: Any, info: dict[str, Any]) -> dict[str, Any]:
        percept = Percept.of(observation, info)
        info = info | {"skills": self._skills, "skill_steps": [], "skill_failure": ""}
        if getattr(self.inner, "sees_legal_actions", True):
            calls = offered_calls(self._skills, self._instruction, percept)
            info["admissible_commands"] = [*calls, *percept.commands]
        else:
            info.pop("admissible_commands", None)
        return info

    def _macro_for(self, decision: Step, percept: Percept) -> Macro | None:
        skill = skill_named_in(decision.action, self._skills)
        if skill is None or decision.action in percept.commands:
            return None
        part = skill.name
        parts = parts_in(decision.notes)
        if parts[-1:] == [_PROGRAMS_STEP]:
            decision.notes["parts"] = parts[:-1]
            part = f"program{SEPARATOR}{skill.name}"
        decision.notes = merge_notes(decision.notes, {"skill": decision.action, "parts": [part]})
        return _carry_out(skill, decision.action, percept, f"{part}{SEPARATOR}step")


def _carry_out(skill: Skill, call: str, percept: Percept, step_part: str) -> Macro:
    """Yield a step for each of the skill's commands, and report what was done."""
    done: list[tuple[str, str]] = []
    arguments = arguments_in(call, skill)
    if arguments is None:
        return _report(done, f"Call this skill as {skill.signature}, with each value in quotes.")
    commands = perform(skill, arguments, percept)
    try:
        command = next(commands)
        while True:
            percept = yield Step(command, skill=call, parts=[step_part])
            done.append((command, percept.text))
            command = commands.send(percept)
    except StopIteration as end:
        return _report(done, end.value)


def _report(done: list[tuple[str, str]], failure: str) -> Report:
    notes = {"skill_failure": failure} if failure else {}
    return Report(info={"skill_steps": done, "skill_failure": failure, "refusal": failure}, notes=notes)
