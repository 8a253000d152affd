"""The keywords that `afield.generate` takes for each built-in world, typed for editors and type checkers.

At run time each generator checks its parameters with a pydantic model. The types are repeated here for two
reasons. Importing a model would load its whole world, and a caller may give looser types than a model
holds, such as one number for a range.
"""

from collections.abc import Sequence
from typing import Literal, TypedDict

from ..core.errors import PathLike
from .surprises import Surprise

Range = int | tuple[int, int]
"""A minimum and a maximum, both included, or one number for both."""
Names = str | Sequence[str]
Content = PathLike | Sequence[PathLike] | None


class CommonKeywords(TypedDict, total=False):
    """The parameters that every built-in generator has."""

    difficulty: int
    """From 1 to 5."""
    view: str
    """With "tensor" or "pixels", only tasks that numbered actions can express."""
    layouts: int | None
    """How many layouts `train` and `validation` draw on, or None for no limit."""
    first_layout: int
    """The number of the first training layout. Another number gives other layouts."""
    surprises: bool | Surprise | Sequence[Surprise] | None
    """The surprises that every scenario is to have, or True for a random mix."""


class HouseholdKeywords(CommonKeywords, total=False):
    """The parameters of the household's generator."""

    preset: Literal["alfworld"] | None
    """With "alfworld", one-room games like ALFWorld's."""
    rooms: Range | None
    """How many rooms a home has."""
    tasks: Names | None
    """The task types to draw from."""
    content: Content
    """TOML files with your own kinds of object, room, chore and treatment."""


class NavigationKeywords(CommonKeywords, total=False):
    """The parameters of navigation's generator."""

    domains: Names
    """The kinds of place to draw from."""
    size: Range
    """Cells a side, walls included."""
    rooms: Range | None
    """How many rooms there are, in the domains "rooms" and "flat"."""
    locks: Range
    """How many doors are locked, in the domain "rooms"."""
    clutter: Range
    """How many keys, balls and boxes lie about."""
    tasks: Names
    """The task types to draw from."""


class WebKeywords(CommonKeywords, total=False):
    """The parameters of the web's generator."""

    domains: Names
    """The kinds of site to draw from."""
    tasks: Names
    """The task types to draw from."""
    length: Range | None
    """How many steps the witness has, before any surprises."""
    content: Content
    """TOML files, each with a kind of site of your own."""


class OfficeKeywords(CommonKeywords, total=False):
    """The parameters of the office's generator."""

    interface: Literal["screen", "tools"]
    """How the agent works. The tasks are the same."""
    domains: Names
    """The kinds of organisation to draw from."""
    tasks: Names
    """The task types, of which every task is to have one."""
    content: Content
    """TOML files with applications of your own."""
