"""What a coordinator has learned, and its file: each option's chance of winning, given how a task begins."""

import json
from math import tanh
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field

from ..core.errors import MEGABYTE, InputError, check_version, input_errors, read_text
from ..core.json_files import parse_json
from ..core.models import FailsFast, Version1
from ..core.writing import checked_output_path, written_whole
from ..envs.views import text_of
from .wording import words

FORMAT_VERSION = 1
_MAX_BYTES = 16 * MEGABYTE
_KIND = "a coordinator's policy"

Weight = Annotated[float, Field(ge=-1000, le=1000)]


class Opening(NamedTuple):
    """All that a coordinator knows when it chooses: the words of a task's beginning, without numbers."""

    instruction: frozenset[str]
    observation: frozenset[str]
    """The first observation's other words. There are none in a view without text."""


def opening_of(instruction: str, observation: Any) -> Opening:
    """Return the words of an instruction and of the episode's first observation."""
    asked = _words_in(instruction)
    return Opening(asked, _words_in(text_of(observation) or "") - asked)


def _words_in(text: str) -> frozenset[str]:
    return frozenset(word for word in words(text) if word.isalpha())


class WinModel(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """A logistic regression of one option's wins. Each weight is added to the log-odds of a win."""

    success_rate: Annotated[float, Field(ge=0, le=1)]
    """How the option did alone in training. This and `mean_cost` are only for the reader."""
    mean_cost: Annotated[float, Field(ge=0)]
    bias: Weight
    unfamiliar: Weight
    """The weight of each word of the instruction that `instruction` lacks, as it was rare in training."""
    instruction: dict[str, Weight]
    observation: dict[str, Weight]

    def win_probability(self, opening: Opening) -> float:
        """Return the option's estimated chance of winning a task that begins so."""
        # The words are sorted so that the sum is rounded alike in every process.
        log_odds = self.bias
        log_odds += sum(self.instruction.get(word, self.unfamiliar) for word in sorted(opening.instruction))
        log_odds += sum(self.observation.get(word, 0) for word in sorted(opening.observation))
        return (1 + tanh(log_odds / 2)) / 2  # The logistic function, in a form that cannot overflow.


class Policy(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """A coordinator's policy file."""

    version: Version1
    learned_from: dict[str, int]
    """How many training scenarios of each world the options played."""
    options: dict[str, WinModel]


def load_policy(path: Path, options: list[str]) -> Policy:
    """Read a policy. Raises `InputError` if the file is missing or wrong, or is not for these options."""
    if not path.exists():
        raise InputError(f"{path}: the coordinator has no policy yet; learn it with `afield coordinate`")
    policy = _read(path)
    if policy.options.keys() != set(options):
        raise InputError(
            f"{path}: this policy is for the options {', '.join(policy.options)}, and not "
            f"{', '.join(options)}; learn it again with `afield coordinate`"
        )
    return policy


def checked_policy_path(path: Path) -> Path:
    """Return where a policy is to be written. Raises `InputError` if some other file is there."""
    return checked_output_path(path, _KIND, lambda existing: bool(_read(existing)))


def save_policy(policy: Policy, path: Path) -> None:
    """Write a policy, with one weight on each line."""
    with written_whole(checked_policy_path(path)) as file, input_errors(path):
        file.write(json.dumps(policy.model_dump(), indent=1, ensure_ascii=False) + "\n")


def _read(path: Path) -> Policy:
    fields = parse_json(read_text(path, _MAX_BYTES), path)
    with input_errors(path):
        if not (isinstance(fields, dict) and "version" in fields):
            raise InputError(f"this is not {_KIND}")
        check_version(fields["version"], FORMAT_VERSION)
        return Policy.model_validate(fields)
