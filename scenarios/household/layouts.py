"""A home's layout: its rooms, doors and furniture. `kernels/layouts.py` draws it."""

from typing import NamedTuple

from ...envs.household.scenario import Door, Receptacle


class Layout(NamedTuple):
    """A home without its items."""

    id: str
    rooms: tuple[str, ...]
    doors: tuple[Door, ...]
    """Each joins an earlier room to a later one, and each room but the first is the later one of one door."""
    receptacles: tuple[Receptacle, ...]
    """Room by room."""

    @property
    def functions(self) -> set[str | None]:
        """The functions of the home's appliances, such as "heats"."""
        return {receptacle.function for receptacle in self.receptacles}
