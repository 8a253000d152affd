"""Turns an episode into what trainers read: a chat, or a pair of a better and a worse reply."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..agents.language import act_tool
from ..agents.language.protocol import Message
from ..core.errors import InputError
from ..envs.env import Env
from ..evaluation.analysis.blame import Blame
from ..evaluation.traces.trace import Trace, Turn

Row = dict[str, Any]
_TOOL_FORMATS = ("trl", "openai")
_BLAMED_VERDICTS = ("wasted", "loop", "refused")


@dataclass(frozen=True)
class ChatFormat:
    """How an episode is written as messages."""

    system: str | None = None
    """The text of a system message."""
    commands: bool = False
    """Whether each observation lists the admissible commands."""
    thoughts: bool = True
    """Whether each action comes with the step's note `thought`, or else `reasoning`."""
    tools: str | None = None
    """Whose format of tool calls the actions are in: "trl" or "openai". With None they are text."""

    def __post_init__(self) -> None:
        if self.tools is not None and self.tools not in _TOOL_FORMATS:
            raise InputError(f"--tools takes {' or '.join(_TOOL_FORMATS)}, not {self.tools!r:.60}")


def chat_row(trace: Trace, form: ChatFormat) -> Row:
    """Return an episode as a row with `messages`, which end with the last action, and any `tools`."""
    return {"messages": _messages(trace, form), **_tools_column(form)}


def pair_row(trace: Trace, form: ChatFormat) -> tuple[int, Row] | None:
    """Return a lost episode's blamed step and a row that parts there, or None if it has no such step.

    `prompt` is the episode up to the step, `rejected` is the agent's action, and `chosen` is the expert's.
    The expert has no thoughts, so the row has none: a model would learn that thinking is what is rejected.
    """
    form = replace(form, thoughts=False)
    blamed = _blamed_step(trace)
    if blamed is None:
        return None
    step, expert_move = blamed
    up_to_step = trace.model_copy(update={"steps": trace.steps[: step + 1]})
    *prompt, rejected = _messages(up_to_step, form)
    chosen = _action_message(expert_move, None, step, form)
    return step, {"prompt": prompt, "chosen": [chosen], "rejected": [rejected], **_tools_column(form)}


def _blamed_step(trace: Trace) -> tuple[int, str] | None:
    """Return the fatal step or else the first that served nothing, with what the expert would have done."""
    blame = Blame(trace)
    if blame.fatal is not None:
        suspects = [blame.fatal]
    else:
        suspects = [step for step, judged in enumerate(blame.steps) if judged.verdict in _BLAMED_VERDICTS]
    for step in suspects:
        plan = blame.review.advice(step).commands
        if plan and not _does_the_same(trace, step, plan[0]):
            return step, plan[0]
    return None


def _does_the_same(trace: Trace, step: int, command: str) -> bool:
    """Whether a command gets the reply that the agent's own action did, as another wording of it would."""
    observation, *_ = trace.fork(step).step(command)
    return bool(observation == trace.steps[step].observation)


def _messages(trace: Trace, form: ChatFormat) -> list[Message]:
    """Return each observation as the user's message or a tool's, and each action as the assistant's."""
    observations = [trace.observation or "", *(turn.observation or "" for turn in trace.steps[:-1])]
    if form.commands:
        observations = [
            "\n".join([observation, "", "Admissible commands:", *admissible])
            for observation, admissible in zip(observations, _admissible_before_each_step(trace), strict=True)
        ]
    thoughts = [_thought_of(turn) for turn in trace.steps]
    has_thoughts = form.thoughts and any(thoughts)

    messages: list[Message] = []
    if form.system:
        messages.append({"role": "system", "content": form.system})
    for step, turn in enumerate(trace.steps):
        thought = thoughts[step] if has_thoughts else None
        messages.append(_observation_message(observations[step], step, form))
        messages.append(_action_message(str(turn.action), thought, step, form))
    return messages


def _observation_message(observation: str, step: int, form: ChatFormat) -> Message:
    """Return the message with what was seen before a step."""
    if step == 0 or form.tools is None:
        return {"role": "user", "content": observation}
    if form.tools == "trl":
        return {"role": "tool", "name": act_tool.NAME, "content": observation}
    return {"role": "tool", "tool_call_id": _call_id(step - 1), "content": observation}


def _action_message(command: str, thought: str | None, step: int, form: ChatFormat) -> Message:
    """Return the message with a step's action. `thought` is None if the whole chat has no thoughts."""
    if form.tools:
        return {"role": "assistant", "content": thought or "", "tool_calls": [_call(command, step, form)]}
    if thought is None:
        return {"role": "assistant", "content": command}
    if not thought:
        return {"role": "assistant", "content": f"Action: {command}"}
    return {"role": "assistant", "content": f"Thought: {thought}\nAction: {command}"}


def _call(command: str, step: int, form: ChatFormat) -> dict[str, Any]:
    """Return a call of `act`. Chat templates take the arguments as an object, and OpenAI as JSON text."""
    arguments = {"command": command}
    if form.tools == "trl":
        return {"type": "function", "function": {"name": act_tool.NAME, "arguments": arguments}}
    function = {"name": act_tool.NAME, "arguments": json.dumps(arguments, ensure_ascii=False)}
    return {"id": _call_id(step), "type": "function", "function": function}


def _call_id(step: int) -> str:
    return f"call_{step}"


def _tools_column(form: ChatFormat) -> Row:
    return {"tools": [act_tool.ACT_TOOL]} if form.tools else {}


def _thought_of(turn: Turn) -> str:
    return str(turn.notes.get("thought") or turn.notes.get("reasoning") or "").strip()


def _admissible_before_each_step(trace: Trace) -> Iterator[list[str]]:
    """Yield the admissible commands before each step. A trace does not store them, so it is replayed."""
    env = Env(trace.scenario.world, scenarios=[trace.scenario], **trace.env_arguments.model_dump())
    _, info = env.reset()
    yield info["admissible_commands"]
    for turn in trace.steps[:-1]:
        *_, info = env.step(turn.action)
        yield info["admissible_commands"]
