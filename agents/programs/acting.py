"""Lets an agent act by programs. Each command that a program gives is an ordinary step."""

from contextlib import closing
from typing import Any

from ...core.errors import InputError
from ..agent import Step, merge_notes
from ..macro_agent import Macro, MacroAgent, Percept, Report
from ..parts import template_of
from .functions import WorldFunctions
from .sandbox import Call, Sandbox, check_installed


class WithPrograms(MacroAgent):
    """Wraps an agent whose actions are programs. `info["output"]` is what its last program printed."""

    kind = "program"

    def __init__(self, inner: Any) -> None:
        check_installed()
        super().__init__(inner)
        self.declared_parts = [*template_of(inner), "program"]

    def reset(self, observation: Any, info: dict[str, Any], seed: int) -> None:
        """Start with no variables."""
        self._sandbox = Sandbox(seed)
        skill_names = [skill.name for skill in info.get("skills", ())]
        first = Percept.of(info.get("first_observation", observation), info)  # They differ after a hand-over.
        self._functions = WorldFunctions(first, skill_names)
        super().reset(observation, info, seed)

    def _info_for_inner(self, observation: Any, info: dict[str, Any]) -> dict[str, Any]:
        return info | {"output": ""}

    def _macro_for(self, decision: Step, percept: Percept) -> Macro:
        if not isinstance(decision.action, str):
            raise InputError(f"a program is a string, not {decision.action!r:.60}")
        decision.notes = merge_notes(decision.notes, {"program": decision.action, "parts": ["program"]})
        return self._run(decision.action, percept)

    def _run(self, program: str, percept: Percept) -> Macro:
        """Yield a step for each command that the program gives, and answer its other calls."""
        result: Any = None
        with closing(self._sandbox.run(program)) as running:
            while True:
                try:
                    call = running.send(result)
                except StopIteration as end:
                    return Report(
                        info={"output": end.value}, notes={"output": end.value} if end.value else {}
                    )
                result = _looked_up(call, percept)
                if result is not None:
                    continue
                try:
                    command = self._functions.command_for(call, percept)
                except (NameError, PermissionError, TypeError, ValueError) as error:
                    result = error
                    continue
                percept = yield Step(command, parts=["program/step"])
                result = _encodable(percept.text)


def _looked_up(call: Call, percept: Percept) -> str | list[str] | None:
    """Return the result of a call that costs no step, or None if the call is of another kind."""
    if call.name == "observation":
        return _encodable(percept.text)
    if call.name == "refusal":
        return _encodable(percept.refusal)
    if call.name == "commands":
        return list(map(_encodable, percept.commands))
    return None


def _encodable(text: str) -> str:
    """Replace any half of a surrogate pair, since the sandbox takes only what UTF-8 can hold."""
    return text.encode(errors="replace").decode()
