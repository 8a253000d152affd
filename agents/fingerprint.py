"""Hashes all that an agent is made of, so that a run can tell whether it resumes with the same agent.

The user's own code is hashed together with the functions, classes and constants that it uses. An object is
hashed by the state that pickle would save. A library's functions and classes are hashed by name only.
"""

import copyreg
import dis
import hashlib
import itertools
import sys
import sysconfig
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import cache, cached_property, partial
from importlib.util import find_spec
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np
import psutil

from ..core.bytecode import code_blocks, contents_of
from .named_files import hashes_of_files

_AFIELD = __name__.partition(".")[0]
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_INSTALLED = {"site-packages", "dist-packages"}
_PLUMBING = {
    *("_thread", "threading", "queue", "_queue", "asyncio", "_asyncio", "concurrent", "multiprocessing"),
    *("_io", "socket", "ssl", "httpcore", "httpcore2", "urllib3"),
    *("logging", "os", "weakref", "_weakrefset", "_contextvars", "random", "rich", "tqdm"),
}
"""Modules whose objects, such as locks, connections and streams of random numbers, do not define an agent."""
_HASH_LENGTH = 16
_PROCESS_BEGAN = psutil.Process().create_time() - 1  # The system gives it only to the second.
_PICKLE_PROTOCOL = 4


class Fingerprint:
    """A hash for each named part of an agent.

    Args:
        own_packages: The packages that count as the user's own even if they are installed like a library.
    """

    def __init__(self, own_packages: set[str]) -> None:
        self.parts: dict[str, str] = {}
        """Each part's hash, by a name that a message can show."""
        self.unreadable: set[str] = set()
        """The types of the objects that could not be looked into."""
        self._own_packages = own_packages - {_AFIELD, *sys.stdlib_module_names}
        self._bases = [Path.cwd()]
        """The folders that a relative path may start from: the working one, and those of the user's code."""
        self._hashes: dict[int, tuple[Any, str]] = {}
        """Each object and its hash, by its `id`. Holding the object keeps its `id` from being used again."""

    def add(self, name: str, value: Any) -> None:
        """Hash a value as a part, and each global variable and file that it leads to as further parts."""
        if name not in self.parts:
            self.parts[name] = ""  # So that a function which calls itself is visited once.
            self.parts[name] = self.hash(value)

    def hash(self, value: Any) -> str:
        """Return a hash that is the same for equal values, in any process."""
        if _is_a_reading_of_the_clock(value):
            return "now"
        if type(value) in (type(None), bool, float, complex):
            return repr(value)
        if id(value) not in self._hashes:
            self._hashes[id(value)] = value, "itself"  # A placeholder, in case the value contains itself.
            try:
                digest = _digest(*self._describe(value))
            except Exception:  # Whatever pickle's protocol raises, or nesting past Python's limit.
                digest = _name_of(type(value))
                self.unreadable.add(digest)
            self._hashes[id(value)] = value, digest
        _, digest = self._hashes[id(value)]
        return digest

    def _describe(self, value: Any) -> Iterator[str | bytes]:
        """Yield the pieces that a value's hash is made of."""
        kind = type(value)
        yield _name_of(kind)
        if kind is str or isinstance(value, PurePath):
            self._add_files(str(value))
            yield str(value)
        elif kind is int:
            yield hex(value)
        elif kind in (bytes, bytearray):
            yield bytes(value)
        elif kind in (list, tuple):
            yield from map(self.hash, value)
        elif kind in (dict, MappingProxyType):
            yield from sorted(map(self.hash, value.items()))  # One that was made from a set has any order.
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
        """Yield a module's name. If the module is the user's own, add each of its variables as a part."""
        yield module.__name__
        if self._is_own(module.__name__, getattr(module, "__file__", None)):
            for name, value in list(vars(module).items()):
                if not _is_special(name):
                    self.add(f"{module.__name__}.{name}", value)

    def _describe_class(self, kind: type) -> Iterator[str]:
        """Yield a class's name and, for a built-in agent or a class of the user's, hashes of its code."""
        yield _name_of(kind)
        if kind.__module__.startswith(f"{__package__}.") and hasattr(kind, "act"):
            yield _built_in_agents()
        elif self._is_own(kind.__module__, getattr(sys.modules.get(kind.__module__), "__file__", None)):
            yield from map(self.hash, kind.__bases__)
            for name, value in list(vars(kind).items()):
                if not _is_bookkeeping(name, value):
                    yield self.hash((name, value))

    def _describe_function(self, function: FunctionType) -> Iterator[str]:
        """Yield a function's name and closure and, if the function is the user's own, hashes of its code.

        Each global variable that a user's function reads is added as a part.
        """
        yield function.__qualname__
        # A library's decorator holds the user's function in its closure.
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The variable has no value yet.
                yield self.hash(cell.cell_contents)
        module_name = function.__globals__.get("__name__", "")
        if not self._is_own(module_name, function.__code__.co_filename):
            return
        folder = Path(function.__code__.co_filename).absolute().parent
        if folder not in self._bases:
            self._bases.append(folder)
        yield self.hash((function.__defaults__, function.__kwdefaults__, vars(function)))
        for block in code_blocks(function.__code__):
            yield self.hash(contents_of(block))
            for name in _globals_in(block):
                if name in function.__globals__:
                    self.add(f"{module_name}.{name}", function.__globals__[name])
            for module in self._imported_by(block, function.__globals__):
                yield self.hash(module)

    def _imported_by(self, block: CodeType, namespace: dict[str, Any]) -> Iterator[ModuleType]:
        """Yield the user's own modules that the code imports as it runs."""
        instructions = [each for each in dis.get_instructions(block) if each.opname != "EXTENDED_ARG"]
        for position, instruction in enumerate(instructions):
            if instruction.opname != "IMPORT_NAME":
                continue
            # The two instructions before an import load its number of leading dots, and the names it takes.
            dots = instructions[position - 2].argval
            names = instructions[position - 1].argval
            module_name = instruction.argval
            if dots > 0 or self._is_own_package(module_name.partition(".")[0]):
                yield __import__(module_name, namespace, None, names, dots)

    def _add_files(self, text: str) -> None:
        """If a string names a file or a folder, add each file as a part, since it may be read later."""
        for base in self._bases:
            for name, digest in hashes_of_files(text, base):
                self.parts.setdefault(f"the file {name}", digest)

    def _is_own_package(self, package: str) -> bool:
        spec = find_spec(package)
        return spec is not None and self._is_own(spec.name, spec.origin)

    def _is_own(self, module_name: str, file: str | None) -> bool:
        """Whether a module is the user's own, and not afield's, Python's or an installed library's."""
        package = module_name.partition(".")[0]
        if package in self._own_packages or package == "__main__":
            return True
        if package == _AFIELD or (package in sys.stdlib_module_names and not _is_absolute(file)):
            return False
        path = Path(file or "")
        return not (_INSTALLED & set(path.parts) or path.is_relative_to(_STANDARD_LIBRARY))


def _is_a_reading_of_the_clock(value: Any) -> bool:
    """Whether a value is a time since this process began, as in `STARTED = time.time()`."""
    if type(value) is datetime:
        value = value.timestamp()
    return type(value) is float and _PROCESS_BEGAN <= value <= time.time()


def _state_of(value: Any) -> Any:
    """Return plain values that stand for an object. For most, those are what pickle would save."""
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
    reduced = reducer(value) if reducer else value.__reduce_ex__(_PICKLE_PROTOCOL)
    if isinstance(reduced, str):
        return reduced
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _describe_tensor(tensor: Any) -> Iterator[str | bytes]:
    """Yield a tensor's type, shape and bytes. A tensor's pickle holds a memory address, so it would vary."""
    yield from (str(tensor.dtype), str(tensor.shape))
    flat = tensor.detach().cpu().contiguous().reshape(-1)
    yield flat.view(sys.modules["torch"].uint8).numpy().tobytes()


def _globals_in(block: CodeType) -> Iterator[str]:
    """Yield the names of the global variables that a block of code reads."""
    for instruction in dis.get_instructions(block):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME") and not _is_special(instruction.argval):
            yield instruction.argval


@cache
def _built_in_agents() -> str:
    """Return one hash of the code and data of all of afield's own agents."""
    files = sorted(Path(__file__).parent.rglob("*"))
    return _digest(*(file.read_bytes() for file in files if file.suffix in (".py", ".toml", ".json")))


def _is_plumbing(kind: type) -> bool:
    """Whether objects of this type, such as locks and counters, say nothing about how an agent plays."""
    if kind is itertools.count:
        return True
    return kind.__module__.partition(".")[0] in _PLUMBING or kind.__module__.startswith("numpy.random")


def _is_bookkeeping(name: str, value: Any) -> bool:
    """Whether Python itself put this attribute on a class, as it does `__module__`."""
    if name == "__doc__":  # Some frameworks use it as the prompt.
        return False
    return name == "_abc_impl" or (_is_special(name) and type(value) is not FunctionType)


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
    return digest.hexdigest()[:_HASH_LENGTH]


def first_change(stored: Mapping[str, str], at_stop: Mapping[str, str], now: Mapping[str, str]) -> str | None:
    """Name a part that is neither as it was when a run began nor as it was when the run stopped.

    The arguments are `Fingerprint.parts` from the run's start, from its stop, and from now. Either earlier
    hash is accepted, because an agent may change its own variables as it plays.

    A part that is in only one of `stored` and `now` is not a change. The code that leads to such a part is
    itself a part, and a file that has appeared since the start is the agent's own output.
    """
    # A part is listed before the parts that it uses, so the last changed part is nearest the cause.
    for name in reversed(list(stored)):
        if name in now and now[name] not in (stored[name], at_stop.get(name)):
            return name
    return None
