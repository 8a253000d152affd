"""The settings of an agent that is made from parts, and how they are read from its TOML file."""

import os
import re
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
    "learner": {"reasoner": "learner"},
    "mcts": {"reasoner": "mcts"},
    "react": {"reasoner": "react"},
    "reflexion": {"reasoner": "react", "reflection": True},
    "llm-pddl": {"reasoner": "llm-pddl"},
    "code": {"reasoner": "code"},
}
"""The built-in agents that are made from parts, each with the settings that its TOML file would have."""
LANGUAGE_REASONERS = ("react", "llm-pddl", "code")
"""The reasoners that need a language model."""
KEY_VARIABLE = "OPENAI_API_KEY"
LEARNER_SUFFIX = ".npz"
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
    recall: Annotated[int, Field(ge=0, le=100)] | None = None
    """The most lessons, and the most plans, that the memory offers in an episode."""
    skills: Location | None = None
    """The file of the skills that the reasoner gets as further commands."""
    reasoner: Name = "planner"
    """The agent that decides: a built-in one's name, or "module:name"."""
    weights: Location | None = None
    """The trained file of the reasoner "learner". `reasoner = "FILE.npz"` is short for both settings."""
    reflection: bool | None = None
    """Whether the agent draws lessons. See `reflects` for the default."""
    priors: Annotated[Literal["built-in", "uniform", "learned"] | None, ANY_CASE] = None
    """The agent's guesses at where things are. The default is "learned" with a memory, else "built-in"."""
    model: ModelSettings = ModelSettings()
    search: SearchSettings = SearchSettings()
    coordinator: "CoordinatorSettings | None" = None
    settings: dict[str, JsonValue] = {}
    """Keyword arguments for a reasoner of the user's own, such as its prompts."""
    modules: Location | None = None
    """A further folder from which a "module:name" may be imported."""

    @property
    def calls_a_model(self) -> bool:
        """Whether the reasoner, or that of one of the coordinator's options, needs a language model."""
        if self.coordinator:
            return any(option.calls_a_model for option in self.coordinator.options.values())
        return self.reasoner in LANGUAGE_REASONERS

    @property
    def reflects(self) -> bool:
        """Whether the agent draws lessons. By default it does, unless a lesson costs a call to a model."""
        if self.reflection is None:
            return self.reasoner not in LANGUAGE_REASONERS
        return self.reflection

    @field_validator("coordinator", mode="before")
    @classmethod
    def _shares_the_memory(cls, coordinator: Any, info: ValidationInfo) -> Any:
        """Give each option the agent's one memory, which is the one that a run teaches."""
        options = coordinator.get("options") if isinstance(coordinator, dict) else None
        if not (isinstance(options, dict) and all(isinstance(one, dict) for one in options.values())):
            return coordinator  # Its own validation says what is wrong with it.
        memory = info.data.get("memory")
        if any(option.get("memory", memory) != memory for option in options.values()):
            raise ValueError("the options share one memory, so its line goes at the top of the file")
        return coordinator | {"options": {name: one | {"memory": memory} for name, one in options.items()}}

    @model_validator(mode="before")
    @classmethod
    def _with_weights_apart(cls, fields: Any) -> Any:
        """Turn `reasoner = "FILE.npz"` into the reasoner "learner" and its `weights`."""
        reasoner = fields.get("reasoner") if isinstance(fields, dict) else None
        if isinstance(reasoner, str) and reasoner.strip().lower().endswith(LEARNER_SUFFIX):
            return fields | {"reasoner": "learner", "weights": reasoner.strip()}
        return fields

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
        if self.recall is not None and self.memory is None:
            raise ValueError("recall needs a memory")
        if self.weights and self.reasoner != "learner":
            raise ValueError('weights are for reasoner = "learner"')
        given = self.model_fields_set
        for table in ("settings", "model", "search"):
            if table in given and "reasoner" not in given:
                raise ValueError(f"[{table}] has no effect on 'planner'; name a reasoner above it")
        if self.model.sees != "text" and self.perception != "whole":
            raise ValueError("a filter works on text alone, so it does not go with model.sees")
        misplaced = sorted(given - {"coordinator", "memory", "modules"})
        if self.coordinator and misplaced and type(self) is AgentConfig:
            raise ValueError(f"with a coordinator, {misplaced[0]} belongs under [coordinator.options.NAME]")
        if self.reasoner == "reflexion":
            raise ValueError('reflexion is reasoner = "react" with reflection = true')
        return self


class Option(AgentConfig, frozen=True):
    """One configuration that a coordinator may play with: the lines of an agent's file, and its prices."""

    price: Annotated[float, Field(ge=0, le=1e9)] = 0
    """For each call of its reasoner, and for each earlier step that it is given when it takes over."""
    token_price: Annotated[float, Field(ge=0, le=1e3)] = 0
    """For each token that it reports."""

    @model_validator(mode="after")
    def _is_not_a_coordinator(self) -> Self:
        if self.coordinator:
            raise ValueError("an option cannot have a coordinator of its own")
        return self


class CoordinatorSettings(BaseModel, frozen=True, extra="forbid"):
    """The table `[coordinator]`: the options, and when each of them plays."""

    options: Annotated[dict[str, Option], Field(min_length=1, max_length=20)]
    """By name, cheapest first."""
    policy: Location | None = None
    """The file that `afield coordinate` learns. Without one, the first option starts every task."""
    tolerance: Annotated[float, Field(ge=0, le=1)] = 0.3
    """The cheapest option starts whose chance of winning is no more than this below the best option's."""
    patience: Annotated[int, Field(ge=1)] = 5
    """The next option takes over after this many steps in a row that were refused or showed nothing new."""
    min_confidence: Annotated[float, Field(ge=0, le=1)] = 0
    """The next option takes over in place of an action whose `confidence` or `certainty` is below this."""
    max_steps: Annotated[int, Field(ge=1)] | None = None
    """The next option takes over after this many steps."""

    @field_validator("options")
    @classmethod
    def _have_plain_names(cls, options: dict[str, Option]) -> dict[str, Option]:
        """Refuse a name that could not stand for the option in a trace's graph."""
        for name in options:
            if name == "coordinator" or not re.fullmatch(r"[\w .-]{1,40}", name):
                raise ValueError(f"{name!r:.60} cannot name an option; use up to 40 letters and digits")
        return options


AgentConfig.model_rebuild()
Option.model_rebuild()


def find_config(
    name: str, model: str | None, base_url: str | None, memory: PathLike | None
) -> AgentConfig | None:
    """Return the settings of a built-in agent or a TOML file, or None if `name` is neither.

    The other arguments, where given, override those settings. Raises `InputError` for wrong settings.
    """
    if name.lower() in BUILT_IN:
        fields = BUILT_IN[name.lower()]
    elif name.lower().endswith(LEARNER_SUFFIX):
        fields = {"reasoner": "learner", "weights": path_of(name).absolute()}
    elif name.lower().endswith(".toml"):
        name = str(path_of(name))
        fields = read_toml(name, FORMAT_VERSION, verbatim=VERBATIM_TABLES)
    else:
        return None
    with input_errors(name):
        if memory:
            fields = fields | {"memory": path_of(memory).absolute()}
        config = AgentConfig.model_validate(fields, context=Path(name).parent)
    if config.coordinator and model:
        raise InputError("each of a coordinator's options names its own model, in its file")
    if config.calls_a_model:
        return _with_endpoint(config, model, base_url)
    if model or base_url:
        raise InputError(f"the reasoner '{config.reasoner}' takes no language model")
    return config


def _with_endpoint(config: AgentConfig, model: str | None, base_url: str | None) -> AgentConfig:
    """Return the settings with the model's name and address filled in.

    An argument overrides the TOML file, and the file overrides the variable OPENAI_BASE_URL.
    """
    if config.coordinator:
        options = {
            name: _with_endpoint(option, model, base_url) if option.calls_a_model else option
            for name, option in config.coordinator.options.items()
        }
        coordinator = config.coordinator.model_copy(update={"options": options})
        return config.model_copy(update={"coordinator": coordinator})
    endpoint = {
        "name": model or config.model.name,
        "base_url": base_url or config.model.base_url or os.environ.get("OPENAI_BASE_URL", ""),
    }
    with input_errors("model"):
        settings = ModelSettings.model_validate(dict(config.model) | endpoint)
    return config.model_copy(update={"model": settings})
