"""Carries the registered worlds to a worker process, also those that a script or notebook defines."""

import io
import pickle
from dataclasses import fields
from pkgutil import resolve_name
from typing import Any

import cloudpickle
from pydantic import BaseModel

from .errors import InputError
from .registry import WORLDS, Registration, register


class _WorldPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """A pickler that saves each scenario with its class.

    A scenario whose class is in a user's script usually pickles as its world's name and its fields, and the
    world rebuilds it. That fails for a scenario that the world's own code refers to, since the worker
    unpickles such a scenario before the world is registered.
    """

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, BaseModel):
            return object.__reduce_ex__(value, pickle.HIGHEST_PROTOCOL)
        return super().reducer_override(value)


def pickle_worlds() -> dict[str, bytes]:
    """Return each registered world's name with its pickled parts, for `register_pickled`.

    Raises `InputError` if a world holds something that cannot be pickled, such as an open file.
    """
    pickled = {}
    for name, registration in WORLDS.items():
        file = io.BytesIO()
        try:
            _WorldPickler(file).dump(_parts_for_worker(registration))
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"the {name} world cannot be pickled: {error}") from error
        pickled[name] = file.getvalue()
    return pickled


def register_pickled(worlds: dict[str, bytes]) -> None:
    """Register those of the pickled worlds that this process lacks."""
    for name, pickled in worlds.items():
        if name not in WORLDS:
            register(**pickle.loads(pickled))


def _parts_for_worker(registration: Registration) -> dict[str, Any]:
    """Return a world's arguments for `register`, with each "__main__:name" replaced by the object it names.

    A worker's `__main__` is not the user's script, so the worker could not look such a name up.
    """
    parts = {field.name: getattr(registration, field.name) for field in fields(registration)}
    for part, value in parts.items():
        if isinstance(value, str) and value.startswith("__main__:"):
            parts[part] = resolve_name(value)
    return parts
