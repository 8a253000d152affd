"""Exports episodes as chats or preference pairs, in the JSON Lines that fine-tuning tools read."""

import json
from collections import Counter
from collections.abc import Collection, Iterable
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
from ..scenarios.suites.frozen import suite_of
from .conversations import ChatFormat, Row, chat_row, pair_row
from .distance_reward import DistanceReward, checked_weight
from .pruning import without_wasted_steps
from .teachers import in_fewer_commands


@dataclass(frozen=True)
class ExportOptions:
    """What an export writes. The constructor raises `InputError` for options that do not go together."""

    form: ChatFormat = field(default_factory=ChatFormat)
    pairs: bool = False
    """Whether to write a preference pair of each lost episode, in place of a chat of each won one."""
    prune: bool = False
    """Whether a chat leaves out its episode's wasted steps."""
    distance_reward: float = 0
    """The weight of the `DistanceReward` that is added to each step's reward."""
    metadata: bool = True
    """Whether each row also says which scenario it is of, and what the rewards were."""

    def __post_init__(self) -> None:
        checked_weight("--distance-reward", self.distance_reward)
        if self.pairs and (self.prune or self.distance_reward):
            raise InputError("--prune and --distance-reward are for chats, and do not go with --pairs")
        if self.distance_reward and not self.metadata:
            raise InputError("--no-metadata leaves the rewards out, so it does not go with --distance-reward")
        if self.pairs and self.form.tools == "openai":
            raise InputError("pairs are in TRL's format, so --pairs goes only with --tools trl")


@dataclass
class ExportSummary:
    """What an export did with the episodes that it read."""

    episodes: int = 0
    """How many were read."""
    splits: Counter[str] = field(default_factory=Counter)
    """How many were written, for each split."""
    left_out: Counter[str] = field(default_factory=Counter)
    """The episodes that would have been written, of each test split that was not asked for."""
    privileged: bool = False
    """Whether any chat that was written was played by a privileged agent."""
    pairs: bool = False
    """Whether the rows are preference pairs of lost episodes, and not chats of won ones."""

    @property
    def warnings(self) -> list[str]:
        """What the user should know before training on the file."""
        if self.privileged:
            return ["the agent is privileged: it acted on things that these conversations do not show"]
        if self.pairs:
            return [
                "each chosen action is the expert's, which may rest on things that the prompt does not show"
            ]
        return []

    @property
    def omissions(self) -> str:
        """A sentence about the test episodes that were left out, if there are any."""
        if not self.left_out:
            return ""
        counts = ", ".join(f"{count} of {split}" for split, count in sorted(self.left_out.items()))
        outcome = "lost" if self.pairs else "won"
        sentence = f"Left out {self.left_out.total()} {outcome} test episodes ({counts})"
        if UNKNOWN in self.left_out:
            sentence += f", where {UNKNOWN} means ALFWorld games that may be of valid_seen"
        return f"{sentence}; to train on a split all the same, name it: --include {min(self.left_out)}"


def export(
    traces: Iterable[Trace], out: PathLike, options: ExportOptions, include: Collection[str] = ()
) -> ExportSummary:
    """Write a row for each episode that gives one. A test split is left out unless `include` names it.

    The file appears only once it is whole. Raises `InputError` if there is nothing to write, if no episode is
    of an included split, or if `out` exists and is not an earlier export.
    """
    path = path_of(out)
    if path.suffix.lower() != ".jsonl" or path.name.lower() == EPISODES:
        raise InputError(f"{path}: the name must end in .jsonl, and not be {EPISODES}, which is a run's own")
    included = {split.lower() for split in include}
    summary = ExportSummary(pairs=options.pairs)
    splits_read: set[str] = set()
    written_hashes: set[str] = set()
    with written_whole(resolve_symlink(path)) as file:
        for trace in traces:
            split = source_split(trace.scenario)
            splits_read.add(split)
            summary.episodes += 1
            if suite_of(trace.scenario):
                raise InputError("this run is of a frozen suite, which nothing may be trained on")
            if not _is_of_use(trace, options):
                continue
            if is_test(trace.scenario) and split not in included:
                summary.left_out[split] += 1
                continue
            row = _pair(trace, options) if options.pairs else _chat(trace, options)
            if row is None:
                continue
            line = _line(row)
            with input_errors(path):
                print(line, file=file)
            written_hashes.add(digest(line))
            summary.splits[split] += 1
            summary.privileged |= trace.agent.privileged and not options.pairs
        _check_export(summary, included, splits_read)
        checked_output_path(path, "a file of chats", lambda old: _loses_nothing(old, written_hashes))
    return summary


def _is_of_use(trace: Trace, options: ExportOptions) -> bool:
    """Whether an episode is of the outcome and the view that the rows are made from."""
    view = trace.env_arguments.view
    if options.pairs:  # The expert's commands are those of the text view.
        return bool(trace.steps) and not trace.success and view == "text"
    return bool(trace.steps) and trace.success and view in ("text", "facts")


def _chat(trace: Trace, options: ExportOptions) -> Row:
    if options.prune:
        trace = without_wasted_steps(trace)
    trace = in_fewer_commands(trace)
    row = chat_row(trace, options.form)
    if not options.metadata:
        return row
    rewards = _rewards(trace, options.distance_reward)
    return row | _origin(trace) | {"reward": sum(rewards), "step_rewards": rewards}


def _pair(trace: Trace, options: ExportOptions) -> Row | None:
    pair = pair_row(trace, options.form)
    if pair is None:
        return None
    step, row = pair
    return row | _origin(trace) | {"step": step} if options.metadata else row


def _origin(trace: Trace) -> Row:
    scenario = trace.scenario
    return {"scenario_id": scenario.id, "world": scenario.world, "split": source_split(scenario)}


def _rewards(trace: Trace, distance_weight: float) -> list[float]:
    """Return each step's reward, with a `DistanceReward` of this weight added."""
    if not distance_weight:
        return [turn.reward for turn in trace.steps]
    env = Env(trace.scenario.world, scenarios=[trace.scenario], **trace.env_arguments.model_dump())
    shaped = DistanceReward(env, distance_weight)
    shaped.reset()
    rewards = []
    for turn in trace.steps:
        _observation, reward, *_ = shaped.step(turn.action)
        rewards.append(float(reward))
    return rewards


def _check_export(summary: ExportSummary, included: set[str], splits_read: set[str]) -> None:
    if not included <= splits_read:
        absent = min(included - splits_read)
        raise InputError(f"no episode is of the split {absent!r}{did_you_mean(absent, splits_read)}")
    if summary.left_out and not summary.splits:
        raise InputError(f"there is nothing to train on. {summary.omissions}")
    if summary.pairs and not summary.splits:
        raise InputError(
            f"none of the {summary.episodes} episodes was lost in the text view at a step that can be blamed"
        )
    if not summary.splits:
        raise InputError(f"none of the {summary.episodes} episodes was won in the text or facts view")


def _line(row: Row) -> str:
    """Return a row as a line of JSON.

    The spaces inside the braces mark the line as afield's. An extra key would be a plainer mark, but
    fine-tuning tools may refuse one.
    """
    return f"{{ {json.dumps(row)[1:-1]} }}"


def _loses_nothing(path: Path, written_hashes: Collection[str]) -> bool:
    """Whether each line of a file is either an earlier export's, or a row that was just written again."""
    for number, line in lines_of(path):
        row = parse_json(line, path, number)
        if not isinstance(row, dict) or not row.keys() & {"messages", "chosen"}:
            return False
        as_exported = _line(row)
        if line.rstrip() != as_exported and digest(as_exported) not in written_hashes:
            return False
    return True
