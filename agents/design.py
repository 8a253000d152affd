"""An agent's parts, as a TOML file chooses them."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, JsonValue, ValidationInfo, model_validator

from ..core.errors import InputError, PathLike, read_text, reading
from ..envs.scenario import ANY_CASE

BUILT_IN = {path.stem: path for path in Path(__file__).with_name("designs").glob("*.toml")}
SPEAKERS = ("react", "llm-pddl")
"""The reasoners that need a language model."""
MOST_BYTES = 1 << 20


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or "", path.expanduser()).absolute()


Location = Annotated[Path, AfterValidator(_beside_the_file)]
Name = Annotated[str, AfterValidator(lambda name: name.strip() if ":" in name else name.strip().lower())]
"""A built-in one in any letter case, or "module:name"."""


class Model(BaseModel, frozen=True, extra="forbid"):
    """A language model and how to call it. It holds no key, only the name of the variable that does."""

    name: str = ""
    base_url: str = ""
    key_variable: str = "OPENAI_API_KEY"
    request: dict[str, JsonValue] = {"temperature": 0, "max_tokens": 512}
    """Sent with each call as it stands."""
    context: Annotated[int, Field(ge=256)] = 8192
    budget: Annotated[int, Field(ge=1)] = 500_000
    """Tokens for one try at a scenario. One for a whole run would depend on the order of its episodes."""
    timeout: Annotated[float, Field(gt=0, le=1e6)] = 90
    retries: Annotated[int, Field(ge=0, le=100)] = 4
    examples: Annotated[int, Field(ge=0, le=10)] = 1
    cache: Location | None = None


class Search(BaseModel, frozen=True, extra="forbid"):
    prior: Name = "words"
    value: Name = "progress"
    simulations: Annotated[int, Field(ge=1, le=1_000_000)] = 1000
    searches: Annotated[int, Field(ge=1)] = 20
    exploration: Annotated[float, Field(ge=0, le=1000)] = 1


class Design(BaseModel, frozen=True, extra="forbid"):
    version: Literal[1] = 1
    perception: Annotated[Literal["whole", "relevant", "similar"], ANY_CASE] = "whole"
    memory: Location | None = None
    reasoner: Name = "planner"
    reflection: bool = True
    priors: Annotated[Literal["built-in", "uniform", "learned"] | None, ANY_CASE] = None
    """By default learned where there is a memory, and built in where there is none."""
    model: Model = Model()
    search: Search = Search()

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if self.priors == "learned" and self.memory is None:
            raise ValueError("learned priors need a memory")
        if self.reasoner == "reflexion":
            raise ValueError('reflexion is reasoner = "react" with reflection = true')
        return self


def load_design(path: PathLike, model: str | None, base_url: str | None, memory: PathLike | None) -> Design:
    """The arguments, where given, stand in for the file's own lines."""
    text = read_text(path := Path(path).expanduser(), MOST_BYTES)
    with reading(path):
        try:
            fields = tomllib.loads(text) | (
                {"memory": Path(memory).expanduser().absolute()} if memory else {}
            )
        except RecursionError:
            raise InputError("the TOML is nested too deeply") from None
        design = Design.model_validate(fields, context=path.parent)
    if design.reasoner not in SPEAKERS:
        if model or base_url:
            raise InputError(f"the reasoner '{design.reasoner}' takes no language model")
        return design
    endpoint = {
        "name": model or design.model.name,
        "base_url": (base_url or design.model.base_url or os.environ.get("OPENAI_BASE_URL", "")).strip(),
    }
    return design.model_copy(update={"model": design.model.model_copy(update=endpoint)})
