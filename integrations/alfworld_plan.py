"""The expert's plan for `extra.expert_plan`. A search is slow, so it waits until the plan is read."""

from collections import UserList
from functools import cached_property
from typing import Any

from ..agents.advising import best_advice
from ..envs.episode import Episode, Snapshot


class ExpertSearch:
    """The expert's commands from one moment of a game. Give `commands` if they are known already."""

    def __init__(self, moment: Snapshot, commands: tuple[str, ...] | None = None) -> None:
        self._moment = moment
        self._commands = commands

    def commands(self) -> tuple[str, ...]:
        """Return the commands. Only the first call searches."""
        if self._commands is None:
            self._commands = tuple(best_advice(Episode.restored(self._moment)).commands)
        return self._commands

    def after(self, command: str, moment: Snapshot) -> "ExpertSearch":
        """Return the search from the moment after a command. If the plan was followed, its rest holds."""
        if self._commands and self._commands[0] == command.strip():
            return ExpertSearch(moment, self._commands[1:])
        if moment.state == self._moment.state:
            return self
        return ExpertSearch(moment)


class ExpertPlan(UserList[str], list[str]):  # type: ignore[misc]
    """A list of the expert's commands, which is filled when it is first used. Pickling does not fill it.

    `UserList` sends every method through `data`. `list` is there for `isinstance` and `json`.
    """

    _search: ExpertSearch
    _is_next_only: bool

    @classmethod
    def of(cls, search: ExpertSearch, is_next_only: bool) -> "ExpertPlan":
        """Return the whole plan that a search finds or, as ALFWorld's handcoded expert does, one command."""
        plan = cls.__new__(cls)
        plan._search = search
        plan._is_next_only = is_next_only
        return plan

    @cached_property
    def data(self) -> list[str]:  # type: ignore[override]
        commands = list(self._search.commands())
        if self._is_next_only:
            return commands[:1] or ["look"]
        return commands

    def __copy__(self) -> list[str]:  # type: ignore[override]
        return self.copy()

    def copy(self) -> list[str]:  # type: ignore[override]
        """Return the commands as a plain list."""
        return list(self.data)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        if "data" in vars(self):
            return list, (self.data,)
        return ExpertPlan.of, (self._search, self._is_next_only)
