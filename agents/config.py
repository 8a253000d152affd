"""An agent's parts, as a TOML file chooses them."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    JsonValue,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ..core.data import read_toml
from ..core.errors import InputError, PathLike, input_errors, path_of
from ..envs.scenario import ANY_CASE

FORMAT_VERSION = 1
BUILT_IN: dict[str, dict[str, Any]] = {
    "planner": {"reasoner": "planner"},
    "mcts": {"reasoner": "mcts"},
    "react": {"reasoner": "react"},
    "reflexion": {"reasoner": "react", "reflection": True},
    "llm-pddl": {"reasoner": "llm-pddl"},
}
LANGUAGE_REASONERS = ("react", "llm-pddl")
"""The reasoners that need a language model."""
KEY_VARIABLE = "OPENAI_API_KEY"


def _beside_the_file(path: object, info: ValidationInfo) -> Path:
    if not (isinstance(path, str | os.PathLike) and os.fspath(path).strip()):
        raise ValueError("expected a path")
    return Path(info.context or "", path_of(path)).absolute()


Stripped = Annotated[str, AfterValidator(str.strip)]
Location = Annotated[Path, BeforeValidator(_beside_the_file)]
Name = Annotated[str, AfterValidator(lambda name: name.strip() if ":" in name else name.strip().lower())]
"""A built-in one in any letter case, or "module:name"."""


class ModelSettings(BaseModel, frozen=True, extra="forbid"):
    """A language model and how to call it. It holds no key, only the name of the variable that does."""

    name: Stripped = ""
    base_url: Stripped = ""
    key_variable: Stripped = KEY_VARIABLE
    request: dict[str, JsonValue] = {}
    """Sent with each call as it stands. Reasoning models refuse `max_tokens` and `temperature`."""
    context: Annotated[int, Field(ge=256)] = 8192
    tokens_per_episode: Annotated[int, Field(ge=1)] | None = None
    """A budget for a whole run would make results depend on the order of its episodes."""
    timeout: Annotated[float, Field(gt=0, le=1e6)] = 600
    """Seconds for each request. A thinking model takes minutes."""
    retries: Annotated[int, Field(ge=0, le=100)] = 4
    examples: Annotated[int, Field(ge=0, le=10)] = 1
    cache: Location | None = None
    unanswered: Annotated[Literal["stop", "lose"], ANY_CASE] = "stop"
    """Whether replies that stay cut off, empty or filtered stop the run, or lose their episode."""

    @property
    def reply_limit(self) -> int | None:
        """The most tokens that `request` allows a reply, if it sets a limit."""
        limit = self.request.get("max_tokens", self.request.get("max_completion_tokens"))
        return limit if isinstance(limit, int) and limit > 0 else None

    @field_validator("request")
    @classmethod
    def _leaves_the_protocol_alone(cls, request: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for key in ("model", "messages", "stream"):
            if request.get(key, False) is not False:
                raise ValueError(f"'{key}' is set by afield")
        return request


class SearchSettings(BaseModel, frozen=True, extra="forbid"):
    prior: Name = "words"
    value: Name = "progress"
    simulations: Annotated[int, Field(ge=1, le=1_000_000)] = 1000
    searches: Annotated[int, Field(ge=1)] = 20
    exploration: Annotated[float, Field(ge=0, le=1000)] = 1


class AgentConfig(BaseModel, frozen=True, extra="forbid"):
    perception: Annotated[Literal["whole", "relevant", "similar"], ANY_CASE] = "whole"
    memory: Location | None = None
    reasoner: Name = "planner"
    reflection: bool | None = None
    priors: Annotated[Literal["built-in", "uniform", "learned"] | None, ANY_CASE] = None
    """By default learned where there is a memory, and built in where there is none."""
    model: ModelSettings = ModelSettings()
    search: SearchSettings = SearchSettings()

    @property
    def reflects(self) -> bool:
        """By default, a file that names only a reasoner is the built-in agent of that name."""
        return self.reasoner not in LANGUAGE_REASONERS if self.reflection is None else self.reflection

    @field_validator("model", mode="before")
    @classmethod
    def _is_laid_out_rightly(cls, model: object) -> object:
        if isinstance(model, str):
            raise ValueError('this is a table: write name = "..." under [model]')
        if isinstance(model, dict) and (astray := model.keys() & {"temperature", "max_tokens", "top_p"}):
            raise ValueError(f"{min(astray)} belongs in request = {{ ... }}")
        return model

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if self.priors == "learned" and self.memory is None:
            raise ValueError("learned priors need a memory")
        given = self.model_fields_set
        if "reasoner" not in given and (tables := given & {"model", "search"}):
            raise ValueError(f"[{min(tables)}] has no effect on 'planner'; name a reasoner above it")
        if self.reasoner == "reflexion":
            raise ValueError('reflexion is reasoner = "react" with reflection = true')
        return self


def find_config(
    name: str, model: str | None, base_url: str | None, memory: PathLike | None
) -> AgentConfig | None:
    """That of a built-in agent or a TOML file. The arguments, where given, stand in for its own lines."""
    if (fields := BUILT_IN.get(name.lower())) is None:
        if not name.lower().endswith(".toml"):
            return None
        fields = read_toml(name := str(path_of(name)), FORMAT_VERSION, verbatim=["request"])
    with input_errors(name):
        given = {"memory": path_of(memory).absolute()} if memory else {}
        config = AgentConfig.model_validate(fields | given, context=Path(name).parent)
    if config.reasoner not in LANGUAGE_REASONERS:
        if model or base_url:
            raise InputError(f"the reasoner '{config.reasoner}' takes no language model")
        return config
    endpoint = {
        "name": model or config.model.name,
        "base_url": base_url or config.model.base_url or os.environ.get("OPENAI_BASE_URL", ""),
    }
    with input_errors("model"):
        return config.model_copy(
            update={"model": ModelSettings.model_validate(dict(config.model) | endpoint)}
        )
