"""Finds WebShop's files, and gives the goals that a user's settings choose."""

from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Annotated, Any, Literal

from pydantic import BaseModel, PositiveInt

from ...core.data import read_toml
from ...core.errors import InputError, PathLike, input_errors, path_of
from ...envs.scenario import ANY_CASE, Scenario
from ...envs.webshop.disk_catalogue import cache_folder
from ...envs.webshop.scenario import Mode, PriceSeed
from .data_files import DataFiles, is_large
from .goals import TEST_GOALS, Goals
from .shop_reading import MAX_GOALS_IN_MEMORY, shop_in_memory, shop_on_disk

FORMAT_VERSION = 1
"""The version of the `.webshop` file."""
_PRODUCTS_PREFIX = "items_shuffle"
_ATTRIBUTES_PREFIX = "items_ins_v2"
_NOUNS_FILE = "title_nouns.json"
_HUMAN_GOALS_FILE = "items_human_ins.json"
_MAX_PRODUCTS_IN_MEMORY = 100_000
"""So many products, from the start of a large file, are not indexed on disk unless that is asked for."""
_READING_LOCK = Lock()
"""Keeps threads that ask for the same files from each reading them."""


def from_webshop(path: PathLike, **settings: Any) -> list[Scenario]:
    """Load WebShop's goals as scenarios, in WebShop's order.

    Args:
        path: The product file, or a folder with one `items_shuffle*.json` under it.
        **settings: Any of the keywords below.

    Keyword Args:
        split (str | None): "test" for the first 500 goals, or "train" for the rest. By default, all.
        price_seed (int): The seed that draws the prices that are ranges, and the goals' price limits.
            The default is 0.
        mode (str): WebShop's observation mode: "text" (the default) or "text_rich".
        attributes (str | Path): The attribute file. By default, `items_ins_v2*.json` beside the products.
        nouns (bool | str | Path): A JSON file from each asin to the nouns in its title. True (the default)
            takes `title_nouns.json` if it is beside the products, and False takes none.
        products (int): Keep only the first so many products. By default, all.
        human_goals (bool): Take the goals from `items_human_ins.json` beside the products.
        max_goals (int): Keep only the first so many goals of the split. By default, all.
        on_disk (bool): Whether to index the products on disk, where processes share them. By default, only
            a product file of more than 512 MB is.

    Returns:
        A scenario for each goal. They share one catalogue.

    Raises:
        InputError: If a setting is unknown or wrong, or a file is missing or is not as WebShop's are.
    """
    return validate_settings({**settings, "path": path}, "WebShop's settings").scenarios()


def for_environment(path: PathLike, **settings: Any) -> list[Scenario]:
    """The goals that `gymnasium.make` plays. As in the other worlds, the split is `train` by default."""
    settings.setdefault("split", "train")
    return from_webshop(path, **settings)


def load_settings(path: Path) -> list[Scenario]:
    """The goals that a `.webshop` file chooses. It is TOML, with the arguments of `from_webshop`."""
    return validate_settings(read_toml(path, FORMAT_VERSION), path).scenarios(path.parent)


class Settings(BaseModel, frozen=True, extra="forbid"):
    """The arguments of `from_webshop`, which describes them.

    Paths are relative to the `base` folder that a method is given: the working directory or, for a
    `.webshop` file, its folder.
    """

    path: Path = Path()
    split: Annotated[Literal["test", "train"] | None, ANY_CASE] = None
    price_seed: PriceSeed = 0
    mode: Mode = "text"
    attributes: Path | None = None
    nouns: bool | Path = True
    products: PositiveInt | None = None
    human_goals: bool = False
    max_goals: PositiveInt | None = None
    on_disk: bool | None = None

    def goals(self, base: Path = Path()) -> Goals:
        """All the goals in the files, whatever the split. They are read again only if a file has changed."""
        products = _find_product_file(base / path_of(self.path))
        files = DataFiles(
            products=products,
            attributes=self._attribute_file(base, products),
            nouns=self._noun_file(base, products),
            human_goals=_file_beside(products, _HUMAN_GOALS_FILE) if self.human_goals else None,
        )
        with _READING_LOCK:
            versions = tuple(_file_version(file) for file in files if file)
            return _read_goals(files, self.products, versions, self._cache_for(products))

    def scenarios(self, base: Path = Path()) -> list[Scenario]:
        """The goals of the split, as scenarios."""
        goals = self.goals(base)
        if self.split == "train" and len(goals) <= TEST_GOALS:
            raise InputError(
                f"{base / self.path}: it has no train goals: the first {TEST_GOALS} are for test; "
                "to play those, ask for the split 'test'"
            )
        numbers = range(len(goals))
        if self.split == "test":
            numbers = numbers[:TEST_GOALS]
        elif self.split == "train":
            numbers = numbers[TEST_GOALS:]
        numbers = numbers[: self.max_goals]
        with input_errors(base / self.path):
            if len(numbers) > MAX_GOALS_IN_MEMORY:
                raise InputError(
                    f"its {len(numbers):,} goals are more than the limit of {MAX_GOALS_IN_MEMORY:,} "
                    "in one list; set human_goals, max_goals or the split 'test'"
                )
            return list(_scenarios(goals, numbers, self.price_seed, self.mode))

    def _cache_for(self, products: Path) -> Path | None:
        """The folder in which to index a product file, or None to keep its products in memory."""
        on_disk = self.on_disk
        if on_disk is None:
            wants_few = self.products is not None and self.products <= _MAX_PRODUCTS_IN_MEMORY
            on_disk = is_large(products) and not wants_few
        return cache_folder() if on_disk else None

    def _attribute_file(self, base: Path, products: Path) -> Path:
        if self.attributes:
            return base / path_of(self.attributes)
        name = products.name.lower().replace(_PRODUCTS_PREFIX, _ATTRIBUTES_PREFIX)
        attributes = _file_beside(products, name)
        if not attributes.exists():
            raise InputError(f"{products}: there is no {attributes.name} beside it, with the attributes")
        if attributes == products:
            raise InputError(f"{products}: give its attribute file too, or name it {_PRODUCTS_PREFIX}.json")
        return attributes

    def _noun_file(self, base: Path, products: Path) -> Path | None:
        if isinstance(self.nouns, Path):
            return base / path_of(self.nouns)
        if not self.nouns:
            return None
        nouns = _file_beside(products, _NOUNS_FILE)
        return nouns if nouns.exists() else None


def validate_settings(settings: dict[str, Any], source: object) -> Settings:
    """Check a user's settings. A mistake raises an `InputError` that names `source`."""
    with input_errors(source):
        return Settings.model_validate(settings)


def _find_product_file(path: Path) -> Path:
    """The path itself if it is a file, or else the one product file under it."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder")
    if not path.is_dir():
        return path
    files = sorted(filter(_is_named_as_products, path.rglob("*")))
    if not files:
        raise InputError(f"{path}: it has no {_PRODUCTS_PREFIX}*.json")
    if len(files) > 1:
        names = " and ".join(file.name for file in files)
        raise InputError(f"{path}: it holds {names}; give the path of one")
    return files[0]


def _is_named_as_products(file: Path) -> bool:
    return file.name.lower().startswith(_PRODUCTS_PREFIX) and file.suffix.lower() == ".json"


def _file_beside(file: Path, name: str) -> Path:
    """The file in the same folder that has this name in any letter case. It may not exist."""
    for neighbour in file.parent.iterdir():
        if neighbour.name.lower() == name:
            return neighbour
    return file.with_name(name)


def _file_version(file: Path) -> tuple[Path, int, int]:
    """A file's full path, time of last change and size, by which a changed file misses the cache."""
    with input_errors(file):
        status = file.stat()
        return file.resolve(), status.st_mtime_ns, status.st_size


@lru_cache(maxsize=2)
def _read_goals(files: DataFiles, product_count: int | None, versions: object, cache: Path | None) -> Goals:
    """Read these `versions` of the files: into memory or, if there is a `cache`, by way of an index there."""
    if cache is None:
        return Goals(shop_in_memory(files, product_count))
    return Goals(shop_on_disk(files, product_count, versions))


_scenarios = lru_cache(maxsize=4)(Goals.scenarios)
