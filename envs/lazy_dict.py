"""A dict whose costly values are worked out only if they are read."""

from collections.abc import Callable, Iterator
from typing import Any


class Later:
    """Stands in a `LazyDict` for what `function(*arguments)` returns. The arguments must never change."""

    __slots__ = ("_arguments", "_function", "_value")

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._function = function
        self._arguments = arguments

    @property
    def value(self) -> Any:
        """The function's result, which is worked out only once."""
        if not hasattr(self, "_value"):
            self._value = self._function(*self._arguments)
        return self._value


def worked_out(value: Any) -> Any:
    """Return what a `Later` stands for. Any other value is returned as it is."""
    return value.value if isinstance(value, Later) else value


class LazyDict(dict[str, Any]):
    """A dict in which every way of reading a `Later` gives its value instead.

    It is a real `dict`, since Gymnasium's wrappers accept no other mapping as an info.
    """

    def __getitem__(self, key: str) -> Any:
        return worked_out(super().__getitem__(key))

    def __iter__(self) -> Iterator[str]:
        # With an `__iter__` of its own, `dict(...)`, `update` and `**` read it through `__getitem__`.
        return super().__iter__()

    def get(self, key: str, default: Any = None, /) -> Any:
        return worked_out(super().get(key, default))

    def setdefault(self, key: str, default: Any = None, /) -> Any:
        return worked_out(super().setdefault(key, default))

    def pop(self, key: str, /, *default: Any) -> Any:
        return worked_out(super().pop(key, *default))

    def popitem(self) -> tuple[str, Any]:
        key, value = super().popitem()
        return key, worked_out(value)

    def items(self) -> Any:
        self._work_out_all()
        return super().items()

    def values(self) -> Any:
        self._work_out_all()
        return super().values()

    def copy(self) -> "LazyDict":
        return LazyDict(super().items())

    __copy__ = copy

    def __or__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        joined = self.copy()
        joined.update(other)
        return joined

    def __eq__(self, other: object) -> bool:
        return dict(self) == other

    def __ne__(self, other: object) -> bool:
        return dict(self) != other

    def __repr__(self) -> str:
        return repr(dict(self))

    def _work_out_all(self) -> None:
        for key in self:
            self[key] = self[key]
