"""Reads a snapshot that was stored as JSON.

The JSON holds a scenario and the actions taken, and they are played again. So no stored number reaches a
kernel as state, whoever wrote or edited it, and it outlives a change in how a world lays out its arrays.
"""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, StrictInt, StrictStr

from ..core.errors import InputError, check_version, input_errors
from .config import EnvConfig
from .episode import SNAPSHOT_VERSION, Episode, PackedScenario
from .scenario import StepLimit
from .views import View, make_view


class _Moves(BaseModel, frozen=True, extra="forbid"):
    view: str
    """A view's `signature`."""
    actions: list[StrictInt | StrictStr]


class _Stored(BaseModel, frozen=True, extra="forbid"):
    version: Any
    scenario: dict[str, Any]
    max_steps: StepLimit
    moves: list[_Moves]
    steps: int
    progress: float


def replayed(snapshot: Mapping[str, Any] | str | bytes, setup: EnvConfig) -> Episode:
    """The episode that `Snapshot.to_dict` or `to_json` stored. Raises `InputError` if it cannot be had."""
    with input_errors("snapshot"):
        stored = _parsed(snapshot)
        episode = Episode(setup.admit(stored.scenario), stored.max_steps)
        views = {name: _view(name, setup, episode.packed) for name in {one.view for one in stored.moves}}
        for moves in stored.moves:
            for action in moves.actions:
                views[moves.view].step(episode, action)
        _, progress, steps, *_ = episode.status.item()
        if steps != stored.steps or not abs(progress - stored.progress) < 1e-6:
            raise InputError(
                "its actions do not lead to its steps and progress: it or the rules were changed"
            )
    return episode


def _parsed(snapshot: Mapping[str, Any] | str | bytes) -> _Stored:
    try:
        fields = snapshot if isinstance(snapshot, Mapping) else json.loads(snapshot)
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    if not isinstance(fields, Mapping) or "moves" not in fields:
        raise InputError("expected what a snapshot's to_dict() or to_json() returned")
    check_version(fields.get("version"), SNAPSHOT_VERSION)
    return _Stored.model_validate(fields)


def _view(signature: str, setup: EnvConfig, packed: PackedScenario) -> View:
    """The view in which the actions mean what they did. Numbered ones depend on the size of the spaces."""
    if signature == setup.view.signature:
        return setup.view
    name = signature.partition(" ")[0]
    for scenarios in ([packed.scenario], [*setup.pool, packed.scenario]):
        view = make_view(name, packed.world, scenarios)
        if view.signature == signature:
            return view
    raise InputError(
        "its actions are numbered for spaces of another size; "
        "restore it in an environment that is given the scenarios of the one that saved it"
    )
