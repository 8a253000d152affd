"""Won episodes as conversations, in the JSON Lines that fine-tuning tools read."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..core.errors import InputError, PathLike, path_of, reading
from ..core.writing import written_whole
from ..envs.env import Env
from ..scenarios.files import EPISODES
from ..scenarios.ontology import split_of
from .trace import Trace


@dataclass
class Exported:
    episodes: int = 0
    splits: Counter[str] = field(default_factory=Counter)
    """Of those that were written."""
    privileged: bool = False

    @property
    def warnings(self) -> list[str]:
        held = sorted(self.splits.keys() - {"train", "given"})
        tested = (
            f"these episodes include the splits {', '.join(held)}: they are no test of what learns from them"
        )
        return [tested] * bool(held) + [
            "the agent is privileged: it acted on things that these conversations do not show"
        ] * self.privileged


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
    traces: Iterable[Trace], out: PathLike, system: str | None = None, commands: bool = False
) -> Exported:
    """The file appears only once it is whole."""
    path, done = path_of(out), Exported()
    if path.suffix.lower() != ".jsonl" or path.name.lower() == EPISODES:
        raise InputError(f"{path}: the name must end in .jsonl, and not be {EPISODES}, which is a run's own")
    with written_whole(path) as file:
        for trace in traces:
            done.episodes += 1
            if trace.success and trace.steps and trace.observation is not None:
                line = json.dumps({"messages": conversation(trace, system, commands)})
                with reading(path):
                    print(line, file=file)
                done.splits[split_of(trace.scenario)] += 1
                done.privileged |= trace.agent.privileged
        if not done.splits:
            raise InputError(f"none of the {done.episodes} episodes was won in the text or facts view")
    return done
