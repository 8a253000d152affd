"""The settings of an agent that is made from parts, and how they are read from its TOML file."""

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
"""The built-in agents that are made from parts, each with the settings that its TOML file would have."""
LANGUAGE_REASONERS = ("react", "llm-pddl")
"""The reasoners that need a language model."""
KEY_VARIABLE = "OPENAI_API_KEY"
VERBATIM_TABLES = ("request", "settings")
"""The tables whose keys are the user's own, and keep their letter case."""


def _beside_the_file(path: object, info: ValidationInfo) -> Path:
    """Resolve a relative path against the TOML file's folder, which pydantic passes as `info.context`."""
    if not (isinstance(path, str | os.PathLike) and os.fspath(path).strip()):
        raise ValueError("expected a path")
    return Path(info.context or "", path_of(path)).absolute()


def _tidy_name(name: str) -> str:
    """Strip a name, and put a built-in name in lower case. A "module:name" keeps its letter case."""
    name = name.strip()
    return name if ":" in name else name.lower()


Stripped = Annotated[str, AfterValidator(str.strip)]
Location = Annotated[Path, BeforeValidator(_beside_the_file)]
Name = Annotated[str, AfterValidator(_tidy_name)]


class ModelSettings(BaseModel, frozen=True, extra="forbid"):
    """A language model and how to call it. The API key is not here, only its environment variable's name."""

    name: Stripped = ""
    base_url: Stripped = ""
    key_variable: Stripped = KEY_VARIABLE
    request: dict[str, JsonValue] = {}
    """Extra fields, sent unchanged with each call. Reasoning models refuse `max_tokens` and `temperature`."""
    system: Stripped = ""
    """The user's own opening for the system message. How to answer, and the task, still follow it."""
    tools: bool = False
    """Whether the model gives its commands by calling a tool, and not in words."""
    sees: Annotated[Literal["text", "screenshot", "both"], ANY_CASE] = "text"
    """What the model is shown of each observation."""
    context: Annotated[int, Field(ge=256)] = 8192
    """The most tokens in a prompt and its reply together."""
    tokens_per_episode: Annotated[int, Field(ge=1)] | None = None
    """Each episode's budget. A budget for a whole run would make results depend on the episodes' order."""
    timeout: Annotated[float, Field(gt=0, le=1e6)] = 600
    """Seconds for each request. A thinking model takes minutes."""
    retries: Annotated[int, Field(ge=0, le=100)] = 4
    """How many more times a request is sent after a fault that may pass."""
    examples: Annotated[int, Field(ge=0, le=10)] = 1
    """The most examples in a prompt."""
    cache: Location | None = None
    """A folder in which replies are saved and found again."""
    unanswered: Annotated[Literal["stop", "lose"], ANY_CASE] = "stop"
    """Whether replies that stay cut off, empty or filtered stop the run, or lose their episode."""

    @property
    def reply_limit(self) -> int | None:
        """The most tokens that `request` allows a reply, if it sets a limit."""
        limit = self.request.get("max_tokens", self.request.get("max_completion_tokens"))
        return limit if isinstance(limit, int) and limit > 0 else None

    @property
    def reply_room(self) -> int:
        """The tokens of the context that are kept for a reply: a quarter, or `reply_limit` up to a half."""
        return min(self.reply_limit or self.context // 4, self.context // 2)

    @field_validator("request")
    @classmethod
    def _leaves_the_protocol_alone(cls, request: dict[str, JsonValue]) -> dict[str, JsonValue]:
        """Refuse the fields of a request that afield must set itself."""
        for key in ("model", "messages", "stream"):
            if request.get(key, False) is not False:
                raise ValueError(f"'{key}' is set by afield")
        return request


class SearchSettings(BaseModel, frozen=True, extra="forbid"):
    """The settings of the reasoner `mcts`, which are the table `[search]`."""

    prior: Name = "words"
    """The function that weighs a state's commands: a name in `mcts_heuristics.PRIORS`, or "module:name"."""
    value: Name = "progress"
    """The function that scores a state: a name in `mcts_heuristics.VALUES`, or "module:name"."""
    simulations: Annotated[int, Field(ge=1, le=1_000_000)] = 1000
    """The most steps that one search tries."""
    searches: Annotated[int, Field(ge=1)] = 20
    """The most searches in an episode."""
    exploration: Annotated[float, Field(ge=0, le=1000)] = 1
    """The weight of the prior against the value."""


class AgentConfig(BaseModel, frozen=True, extra="forbid"):
    """An agent's TOML file."""

    perception: Annotated[Literal["whole", "relevant", "similar"], ANY_CASE] = "whole"
    """The filter that pages go through."""
    memory: Location | None = None
    """The file of the agent's memory."""
    reasoner: Name = "planner"
    """The agent that decides: a built-in one's name, or "module:name"."""
    reflection: bool | None = None
    """Whether the agent draws lessons. See `reflects` for the default."""
    priors: Annotated[Literal["built-in", "uniform", "learned"] | None, ANY_CASE] = None
    """The agent's guesses at where things are. The default is "learned" with a memory, else "built-in"."""
    model: ModelSettings = ModelSettings()
    search: SearchSettings = SearchSettings()
    settings: dict[str, JsonValue] = {}
    """Keyword arguments for a reasoner of the user's own, such as its prompts."""
    modules: Location | None = None
    """A further folder from which a "module:name" may be imported."""

    @property
    def reflects(self) -> bool:
        """Whether the agent draws lessons. By default it does, unless a lesson costs a call to a model."""
        if self.reflection is None:
            return self.reasoner not in LANGUAGE_REASONERS
        return self.reflection

    @field_validator("model", mode="before")
    @classmethod
    def _is_laid_out_rightly(cls, model: object) -> object:
        """Explain two common mistakes in writing the table `[model]`."""
        if isinstance(model, str):
            raise ValueError('this is a table: write name = "..." under [model]')
        if isinstance(model, dict):
            for key in ("max_tokens", "temperature", "top_p"):
                if key in model:
                    raise ValueError(f"{key} belongs in request = {{ ... }}")
        return model

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        """Refuse settings that cannot work, or that would have no effect, without some other setting."""
        if self.priors == "learned" and self.memory is None:
            raise ValueError("learned priors need a memory")
        given = self.model_fields_set
        for table in ("settings", "model", "search"):
            if table in given and "reasoner" not in given:
                raise ValueError(f"[{table}] has no effect on 'planner'; name a reasoner above it")
        if self.model.sees != "text" and self.perception != "whole":
            raise ValueError("a filter works on text alone, so it does not go with model.sees")
        if self.reasoner == "reflexion":
            raise ValueError('reflexion is reasoner = "react" with reflection = true')
        return self


def find_config(
    name: str, model: str | None, base_url: str | None, memory: PathLike | None
) -> AgentConfig | None:
    """Return the settings of a built-in agent or a TOML file, or None if `name` is neither.

    The other arguments, where given, override those settings. Raises `InputError` for wrong settings.
    """
    if name.lower() in BUILT_IN:
        fields = BUILT_IN[name.lower()]
    elif name.lower().endswith(".toml"):
        name = str(path_of(name))
        fields = read_toml(name, FORMAT_VERSION, verbatim=VERBATIM_TABLES)
    else:
        return None
    with input_errors(name):
        if memory:
            fields = fields | {"memory": path_of(memory).absolute()}
        config = AgentConfig.model_validate(fields, context=Path(name).parent)
    if config.reasoner in LANGUAGE_REASONERS:
        return _with_endpoint(config, model, base_url)
    if model or base_url:
        raise InputError(f"the reasoner '{config.reasoner}' takes no language model")
    return config


def _with_endpoint(config: AgentConfig, model: str | None, base_url: str | None) -> AgentConfig:
    """Return the settings with the model's name and address filled in.

    An argument overrides the TOML file, and the file overrides the variable OPENAI_BASE_URL.
    """
    endpoint = {
        "name": model or config.model.name,
        "base_url": base_url or config.model.base_url or os.environ.get("OPENAI_BASE_URL", ""),
    }
    with input_errors("model"):
        settings = ModelSettings.model_validate(dict(config.model) | endpoint)
    return config.model_copy(update={"model": settings})
