"""Finds WebShop's files, and gives the goals that a user's settings choose."""

from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Annotated, Any, Literal

from pydantic import BaseModel, PositiveInt

from ...core.data import read_toml
from ...core.errors import InputError, PathLike, input_errors, path_of
from ...envs.scenario import ANY_CASE, Scenario
from ...envs.webshop.scenario import Mode, PriceSeed
from .goals import TEST_GOALS, Goals
from .products import Files

FORMAT_VERSION = 1
_PRODUCTS, _ATTRIBUTES = "items_shuffle", "items_ins_v2"
_NOUNS, _HUMAN_GOALS = "title_nouns.json", "items_human_ins.json"
_READING = Lock()


class Settings(BaseModel, frozen=True, extra="forbid"):
    """Paths are relative to the working directory or, in a `.webshop` file, to its folder."""

    path: Path = Path()
    """The product file, or the folder that holds it."""
    split: Annotated[Literal["test", "train"] | None, ANY_CASE] = None
    price_seed: PriceSeed = 0
    mode: Mode = "text"
    attributes: Path | None = None
    nouns: bool | Path = True
    """True stands for the table beside the products, if there is one."""
    products: PositiveInt | None = None
    human_goals: bool = False

    def goals(self, base: Path = Path()) -> Goals:
        """Those of files that have not changed are shared by all who ask."""
        products = _product_file(base / path_of(self.path))
        if self.attributes:
            attributes = base / path_of(self.attributes)
        elif not (
            attributes := _beside(products, products.name.lower().replace(_PRODUCTS, _ATTRIBUTES))
        ).exists():
            raise InputError(f"{products}: there is no {attributes.name} beside it, with the attributes")
        elif attributes == products:
            raise InputError(f"{products}: give its attribute file too, or name it {_PRODUCTS}.json")
        if isinstance(self.nouns, Path):
            nouns: Path | None = base / path_of(self.nouns)
        else:
            nouns = table if (table := _beside(products, _NOUNS)).exists() and self.nouns else None
        files = Files(
            products, attributes, nouns, _beside(products, _HUMAN_GOALS) if self.human_goals else None
        )
        with _READING:
            return _goals(files, self.products, tuple(_stamp(file) for file in files if file))

    def scenarios(self, base: Path = Path()) -> list[Scenario]:
        goals = self.goals(base)
        if self.split == "train" and len(goals) <= TEST_GOALS:
            raise InputError(
                f"{base / self.path}: it has no train goals: the first {TEST_GOALS} are for test; "
                "to play those, ask for the split 'test'"
            )
        with input_errors(base / self.path):
            return list(_scenarios(goals, self.split, self.price_seed, self.mode))


def from_webshop(path: PathLike, **settings: Any) -> list[Scenario]:
    """WebShop's goals in its order, from its product file or the folder that holds it."""
    return validate_settings({**settings, "path": path}, "WebShop's settings").scenarios()


def for_environment(path: PathLike, **settings: Any) -> list[Scenario]:
    """The goals that `gymnasium.make` plays. As in the other worlds, the split is `train` by default."""
    return from_webshop(path, **{"split": "train", **settings})


def load_settings(path: Path) -> list[Scenario]:
    """The goals that a `.webshop` file chooses. It is TOML, with the arguments of `from_webshop`."""
    return validate_settings(read_toml(path, FORMAT_VERSION), path).scenarios(path.parent)


def validate_settings(settings: dict[str, Any], place: object) -> Settings:
    with input_errors(place):
        return Settings.model_validate(settings)


def _product_file(path: Path) -> Path:
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder")
    if not path.is_dir():
        return path
    found = sorted(file for file in path.rglob("*") if file.name.lower().startswith(_PRODUCTS))
    if len(found := [file for file in found if file.suffix.lower() == ".json"]) != 1:
        names = " and ".join(file.name for file in found)
        raise InputError(
            f"{path}: it holds {names}; give the path of one"
            if found
            else f"{path}: it has no {_PRODUCTS}*.json"
        )
    return found[0]


def _beside(file: Path, name: str) -> Path:
    return next(
        (other for other in file.parent.iterdir() if other.name.lower() == name), file.with_name(name)
    )


def _stamp(file: Path) -> tuple[object, ...]:
    with input_errors(file):
        return file.resolve(), file.stat().st_mtime_ns, file.stat().st_size


@lru_cache(maxsize=2)
def _goals(files: Files, count: int | None, stamps: object) -> Goals:
    return Goals(files, count)


@lru_cache(maxsize=4)
def _scenarios(goals: Goals, split: str | None, seed: int, mode: Mode) -> tuple[Scenario, ...]:
    numbers = range(len(goals))[
        TEST_GOALS if split == "train" else 0 : TEST_GOALS if split == "test" else None
    ]
    return tuple(goals.scenario(number, seed, mode) for number in numbers)
