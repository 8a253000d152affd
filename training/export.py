"""Won episodes as conversations, in the JSON Lines that fine-tuning tools read."""

import json
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import InputError, PathLike, did_you_mean, input_errors, path_of
from ..core.json_files import lines_of, parse_json
from ..core.writing import followed, replaceable, written_whole
from ..envs.env import Env
from ..envs.scenario import digest
from ..evaluation.traces.trace import Trace
from ..scenarios.files import EPISODES
from ..scenarios.ontology import UNKNOWN, is_test, source_split


@dataclass
class Exported:
    """What an export did with the episodes that it read."""

    episodes: int = 0
    splits: Counter[str] = field(default_factory=Counter)
    """Of those that were written."""
    left_out: Counter[str] = field(default_factory=Counter)
    """The won episodes of each test split that was not asked for."""
    privileged: bool = False

    @property
    def warnings(self) -> list[str]:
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
    """Each observation is the user's turn, and the action that followed it is the assistant's."""
    seen = [trace.observation or "", *(turn.observation or "" for turn in trace.steps[:-1])]
    if commands:
        env = Env(trace.scenario.world, scenarios=[trace.scenario], **trace.env_arguments.model_dump())
        infos = [env.reset()[1], *(env.step(turn.action)[4] for turn in trace.steps[:-1])]
        seen = [
            "\n".join([text, "", "Admissible commands:", *info["admissible_commands"]])
            for text, info in zip(seen, infos, strict=True)
        ]
    messages = [{"role": "system", "content": system}] if system else []
    for text, turn in zip(seen, trace.steps, strict=True):
        messages += [{"role": "user", "content": text}, {"role": "assistant", "content": str(turn.action)}]
    return messages


def export_chats(
    traces: Iterable[Trace],
    out: PathLike,
    system: str | None = None,
    commands: bool = False,
    include: Collection[str] = (),
) -> Exported:
    """Write each won episode as a chat, but for those of test splits that `include` does not name.

    The file appears only once it is whole. Raises `InputError` if there is nothing to write, if no episode is
    of an included split, or if `out` is some other file than an earlier export.
    """
    path, done = path_of(out), Exported()
    if path.suffix.lower() != ".jsonl" or path.name.lower() == EPISODES:
        raise InputError(f"{path}: the name must end in .jsonl, and not be {EPISODES}, which is a run's own")
    included = {split.lower() for split in include}
    splits_read, written = set[str](), set[str]()
    with written_whole(followed(path)) as file:
        for trace in traces:
            split = source_split(trace.scenario)
            splits_read.add(split)
            done.episodes += 1
            if not (trace.success and trace.steps and trace.observation is not None):
                continue
            if is_test(trace.scenario) and split not in included:
                done.left_out[split] += 1
                continue
            line = _line(conversation(trace, system, commands))
            with input_errors(path):
                print(line, file=file)
            written.add(digest(line))
            done.splits[split] += 1
            done.privileged |= trace.agent.privileged
        _check_export(done, included, splits_read)
        replaceable(path, "a file of chats", lambda old: _loses_nothing(old, written))
    return done


def _check_export(done: Exported, included: set[str], splits_read: set[str]) -> None:
    if not included <= splits_read:
        absent = min(included - splits_read)
        raise InputError(f"no episode is of the split {absent!r}{did_you_mean(absent, splits_read)}")
    if done.left_out and not done.splits:
        raise InputError(f"there is nothing to train on. {done.omissions}")
    if not done.splits:
        raise InputError(f"none of the {done.episodes} episodes was won in the text or facts view")


def _line(messages: object) -> str:
    """Tools may refuse a further key, so spaces inside the braces mark a line as afield's."""
    return f'{{ "messages": {json.dumps(messages)} }}'


def _loses_nothing(path: Path, written: Collection[str]) -> bool:
    """Whether each line of a file is either an earlier export's, or a chat that was just written again."""
    for number, line in lines_of(path):
        chat = parse_json(line, path, number)
        if not isinstance(chat, dict) or chat.keys() != {"messages"}:
            return False
        as_exported = _line(chat["messages"])
        if line.rstrip() != as_exported and digest(as_exported) not in written:
            return False
    return True
