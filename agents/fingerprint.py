"""Hashes all that an agent is made of, so that a run can tell whether it goes on with the same agent.

It follows the user's own code to the functions, classes and constants that it uses, and any object to
the state that pickle would save. A library's functions and classes are known by their names.
"""

import copyreg
import dis
import hashlib
import itertools
import os
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from importlib.util import find_spec
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from ..core.bytecode import code_blocks, contents_of

_AFIELD = __name__.partition(".")[0]
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_INSTALLED = {"site-packages", "dist-packages"}
_PLUMBING = {
    *("_thread", "threading", "queue", "_queue", "asyncio", "_asyncio", "concurrent", "multiprocessing"),
    *("_io", "socket", "ssl", "httpcore", "httpcore2", "urllib3"),
    *("logging", "os", "weakref", "_weakrefset", "_contextvars", "random"),
}
"""Modules whose objects, such as locks, connections and streams of random numbers, do not define an agent."""
_LONGEST_PATH = 1000


class Fingerprint:
    """A hash for each named part of an agent.

    Args:
        own_packages: Those that count as the user's own even if they are installed like a library.
    """

    def __init__(self, own_packages: set[str]) -> None:
        self.parts: dict[str, str] = {}
        self.unreadable: set[str] = set()
        """The types of the objects that could not be looked into."""
        self._own_packages = own_packages - {_AFIELD, *sys.stdlib_module_names}
        self._hashes: dict[int, tuple[Any, str]] = {}
        """By `id`. Holding each object keeps its `id` from being used again."""

    def add(self, name: str, value: Any) -> None:
        """Hash a value as a part, and each global variable and file that it leads to as further parts."""
        if name not in self.parts:
            self.parts[name] = ""  # So that a function which calls itself is visited once.
            self.parts[name] = self.hash(value)

    def hash(self, value: Any) -> str:
        """The same for equal values, in any process."""
        if type(value) in (type(None), bool, float, complex):
            return repr(value)
        if id(value) not in self._hashes:
            self._hashes[id(value)] = value, "itself"  # In case it holds itself.
            try:
                found = _digest(*self._describe(value))
            except Exception:  # Whatever pickle's protocol raises, or nesting past Python's limit.
                found = _name_of(type(value))
                self.unreadable.add(found)
            self._hashes[id(value)] = value, found
        return self._hashes[id(value)][1]

    def _describe(self, value: Any) -> Iterator[str | bytes]:
        kind = type(value)
        yield _name_of(kind)
        if kind is str or isinstance(value, PurePath):
            self._add_file(str(value))
            yield str(value)
        elif kind is int:
            yield hex(value)
        elif kind in (bytes, bytearray):
            yield bytes(value)
        elif kind in (list, tuple):
            yield from map(self.hash, value)
        elif kind in (dict, MappingProxyType):
            yield from map(self.hash, value.items())
        elif isinstance(value, set | frozenset):
            yield from sorted(map(self.hash, value))
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            yield from (str(value.dtype), str(value.shape), value.tobytes())
        elif "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
            yield from _describe_tensor(value)
        elif isinstance(value, ModuleType):
            yield from self._describe_module(value)
        elif isinstance(value, type):
            yield from self._describe_class(value)
        elif kind is FunctionType:
            yield from self._describe_function(value)
        elif not _is_plumbing(kind):
            yield self.hash(_state_of(value))

    def _describe_module(self, module: ModuleType) -> Iterator[str]:
        yield module.__name__
        if self._is_own(module.__name__, getattr(module, "__file__", None)):
            for name, value in list(vars(module).items()):
                if not _is_special(name):
                    self.add(f"{module.__name__}.{name}", value)

    def _describe_class(self, kind: type) -> Iterator[str]:
        yield _name_of(kind)
        if kind.__module__.startswith(f"{__package__}.") and hasattr(kind, "act"):
            yield _built_in_agents()
        elif self._is_own(kind.__module__, getattr(sys.modules.get(kind.__module__), "__file__", None)):
            yield from map(self.hash, kind.__bases__)
            for name, value in list(vars(kind).items()):
                is_bookkeeping = name == "_abc_impl" or (
                    _is_special(name) and type(value) is not FunctionType
                )
                if not is_bookkeeping:
                    yield self.hash((name, value))

    def _describe_function(self, function: FunctionType) -> Iterator[str]:
        yield function.__qualname__
        # A library's decorator holds the user's function in its closure.
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The variable has no value yet.
                yield self.hash(cell.cell_contents)
        module_name = function.__globals__.get("__name__", "")
        if not self._is_own(module_name, function.__code__.co_filename):
            return
        yield self.hash((function.__defaults__, function.__kwdefaults__, vars(function)))
        for block in code_blocks(function.__code__):
            yield self.hash(contents_of(block))
            for name in _globals_in(block):
                if name in function.__globals__:
                    self.add(f"{module_name}.{name}", function.__globals__[name])
            for module in self._imported_by(block, function.__globals__):
                yield self.hash(module)

    def _imported_by(self, block: CodeType, namespace: dict[str, Any]) -> Iterator[ModuleType]:
        """The user's own modules that the code imports as it runs."""
        steps = [step for step in dis.get_instructions(block) if step.opname != "EXTENDED_ARG"]
        for position, step in enumerate(steps):
            if step.opname != "IMPORT_NAME":
                continue
            level, wanted = steps[position - 2].argval, steps[position - 1].argval
            spec = None if level else find_spec(step.argval.partition(".")[0])
            if level or (spec and self._is_own(spec.name, spec.origin)):
                yield __import__(step.argval, namespace, None, wanted, level)

    def _add_file(self, text: str) -> None:
        """A prompt or a checkpoint may be named now and read later. A log is written, not read."""
        looks_like_one = len(text) < _LONGEST_PATH and "." in text and not text.endswith(".log")
        if looks_like_one and os.path.isfile(text) and Path(text).stat().st_size:  # noqa: PTH113  # Never raises.
            with Path(text).open("rb") as file:
                self.parts[f"the file {text}"] = hashlib.file_digest(file, "sha256").hexdigest()[:16]

    def _is_own(self, module_name: str, file: str | None) -> bool:
        package = module_name.partition(".")[0]
        if package in self._own_packages or package == "__main__":
            return True
        if package == _AFIELD or (package in sys.stdlib_module_names and not _is_absolute(file)):
            return False
        path = Path(file or "")
        return not (_INSTALLED & set(path.parts) or path.is_relative_to(_STANDARD_LIBRARY))


def _state_of(value: Any) -> Any:
    """Plain values that stand for an object."""
    if isinstance(value, partial):
        return value.func, value.args, sorted(value.keywords.items()), vars(value)
    if isinstance(value, property):
        return value.fget
    if isinstance(value, cached_property):
        return value.func
    if isinstance(value, staticmethod | classmethod):
        return value.__func__
    attributes = getattr(value, "__dict__", {})
    if "__wrapped__" in attributes:  # As `functools.cache` and `numba.njit` make.
        return attributes["__wrapped__"]
    reducer = copyreg.dispatch_table.get(type(value))
    reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(reduced, str):
        return reduced
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _describe_tensor(tensor: Any) -> Iterator[str | bytes]:
    """Its pickle would hold its address in memory."""
    yield from (str(tensor.dtype), str(tensor.shape))
    flat = tensor.detach().cpu().contiguous().reshape(-1)
    yield flat.view(sys.modules["torch"].uint8).numpy().tobytes()


def _globals_in(block: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(block):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and not _is_special(step.argval):
            yield step.argval


@cache
def _built_in_agents() -> str:
    """One hash of all their code and data."""
    files = sorted(Path(__file__).parent.rglob("*"))
    return _digest(*(file.read_bytes() for file in files if file.suffix in (".py", ".toml", ".json")))


def _is_plumbing(kind: type) -> bool:
    if kind is itertools.count:
        return True
    return kind.__module__.partition(".")[0] in _PLUMBING or kind.__module__.startswith("numpy.random")


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _is_absolute(file: str | None) -> bool:
    return Path(file or "").is_absolute()


def _name_of(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def _digest(*pieces: str | bytes) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        encoded = piece.encode(errors="surrogatepass") if isinstance(piece, str) else piece
        digest.update(len(encoded).to_bytes(8))
        digest.update(encoded)
    return digest.hexdigest()[:16]


def first_change(stored: Mapping[str, str], at_stop: Mapping[str, str], now: Mapping[str, str]) -> str | None:
    """Name a part that is neither as it was when a run began nor as it was when the run stopped.

    An agent may change its own variables as it plays. A part that only one side has is no change: the
    code that leads to it is a part too, and a file that has appeared is the agent's own output.
    """
    changed = [name for name in stored if name in now and now[name] not in (stored[name], at_stop.get(name))]
    return changed[-1] if changed else None
