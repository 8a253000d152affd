"""Exports won episodes as conversations, in the JSON Lines that fine-tuning tools read."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import InputError, PathLike, did_you_mean, input_errors, path_of
from ..core.json_files import lines_of, parse_json
from ..core.writing import checked_output_path, resolve_symlink, written_whole
from ..envs.env import Env
from ..envs.scenario import digest
from ..evaluation.traces.trace import Trace
from ..scenarios.files import EPISODES
from ..scenarios.ontology import UNKNOWN, is_test, source_split


@dataclass
class ExportSummary:
    """What an export did with the episodes that it read."""

    episodes: int = 0
    """How many were read."""
    splits: Counter[str] = field(default_factory=Counter)
    """How many were written, for each split."""
    left_out: Counter[str] = field(default_factory=Counter)
    """The won episodes of each test split that was not asked for."""
    privileged: bool = False
    """Whether any that was written was played by a privileged agent."""

    @property
    def warnings(self) -> list[str]:
        """What the user should know before training on the file."""
        if self.privileged:
            return ["the agent is privileged: it acted on things that these conversations do not show"]
        return []

    @property
    def omissions(self) -> str:
        """A sentence about the test episodes that were left out, if there are any."""
        if not self.left_out:
            return ""
        counts = ", ".join(f"{count} of {split}" for split, count in sorted(self.left_out.items()))
        sentence = f"Left out {self.left_out.total()} won test episodes ({counts})"
        if UNKNOWN in self.left_out:
            sentence += f", where {UNKNOWN} means ALFWorld games that may be of valid_seen"
        return f"{sentence}; to train on a split all the same, name it: --include {min(self.left_out)}"


def conversation(trace: Trace, system: str | None = None, commands: bool = False) -> list[dict[str, str]]:
    """Return an episode as chat messages: each observation is the user's, and each action the assistant's.

    `system` is the text of a system message. With `commands`, each observation lists the admissible commands.
    """
    observations = [trace.observation or "", *(step.observation or "" for step in trace.steps[:-1])]
    if commands:
        observations = [
            "\n".join([observation, "", "Admissible commands:", *admissible])
            for observation, admissible in zip(observations, _admissible_before_each_step(trace), strict=True)
        ]
    messages = []
    if system:
        messages.append({"role": "system", "content": system})
    for observation, step in zip(observations, trace.steps, strict=True):
        messages.append({"role": "user", "content": observation})
        messages.append({"role": "assistant", "content": str(step.action)})
    return messages


def _admissible_before_each_step(trace: Trace) -> Iterator[list[str]]:
    """Yield the admissible commands before each step. A trace does not store them, so it is replayed."""
    env = Env(trace.scenario.world, scenarios=[trace.scenario], **trace.env_arguments.model_dump())
    _, info = env.reset()
    yield info["admissible_commands"]
    for step in trace.steps[:-1]:
        *_, info = env.step(step.action)
        yield info["admissible_commands"]


def export_chats(
    traces: Iterable[Trace],
    out: PathLike,
    system: str | None = None,
    commands: bool = False,
    include: Collection[str] = (),
) -> ExportSummary:
    """Write each won episode as a chat. A test split's episodes are left out unless `include` names it.

    The file appears only once it is whole. Raises `InputError` if there is nothing to write, if no episode is
    of an included split, or if `out` exists and is not an earlier export.
    """
    path = path_of(out)
    if path.suffix.lower() != ".jsonl" or path.name.lower() == EPISODES:
        raise InputError(f"{path}: the name must end in .jsonl, and not be {EPISODES}, which is a run's own")
    included = {split.lower() for split in include}
    summary = ExportSummary()
    splits_read: set[str] = set()
    written_hashes: set[str] = set()
    with written_whole(resolve_symlink(path)) as file:
        for trace in traces:
            split = source_split(trace.scenario)
            splits_read.add(split)
            summary.episodes += 1
            if not (trace.success and trace.steps and trace.observation is not None):
                continue
            if is_test(trace.scenario) and split not in included:
                summary.left_out[split] += 1
                continue
            line = _line(conversation(trace, system, commands))
            with input_errors(path):
                print(line, file=file)
            written_hashes.add(digest(line))
            summary.splits[split] += 1
            summary.privileged |= trace.agent.privileged
        _check_export(summary, included, splits_read)
        checked_output_path(path, "a file of chats", lambda old: _loses_nothing(old, written_hashes))
    return summary


def _check_export(summary: ExportSummary, included: set[str], splits_read: set[str]) -> None:
    if not included <= splits_read:
        absent = min(included - splits_read)
        raise InputError(f"no episode is of the split {absent!r}{did_you_mean(absent, splits_read)}")
    if summary.left_out and not summary.splits:
        raise InputError(f"there is nothing to train on. {summary.omissions}")
    if not summary.splits:
        raise InputError(f"none of the {summary.episodes} episodes was won in the text or facts view")


def _line(messages: object) -> str:
    """Return a chat as a line of JSON.

    The spaces inside the braces mark the line as afield's. An extra key would be a plainer mark, but
    fine-tuning tools may refuse one.
    """
    return f'{{ "messages": {json.dumps(messages)} }}'


def _loses_nothing(path: Path, written_hashes: Collection[str]) -> bool:
    """Whether each line of a file is either an earlier export's, or a chat that was just written again."""
    for number, line in lines_of(path):
        chat = parse_json(line, path, number)
        if not isinstance(chat, dict) or chat.keys() != {"messages"}:
            return False
        as_exported = _line(chat["messages"])
        if line.rstrip() != as_exported and digest(as_exported) not in written_hashes:
            return False
    return True
