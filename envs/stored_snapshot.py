"""Reads a snapshot that was stored as JSON.

The JSON holds a scenario and the actions taken, and the state is rebuilt by playing those actions again. So
an edited file cannot give a kernel a bad state, and a snapshot still works after a world's arrays change.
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

_PROGRESS_TOLERANCE = 1e-6


class _MovesInView(BaseModel, frozen=True, extra="forbid"):
    """Actions that were taken one after another in one view."""

    view: str
    """The view's `signature`."""
    actions: list[StrictInt | StrictStr]


class _StoredSnapshot(BaseModel, frozen=True, extra="forbid"):
    """What `Snapshot.to_dict` writes."""

    version: Any
    scenario: dict[str, Any]
    max_steps: StepLimit
    moves: list[_MovesInView]
    steps: int
    progress: float


def replay_snapshot(snapshot: Mapping[str, Any] | str | bytes, config: EnvConfig) -> Episode:
    """Return the episode that `Snapshot.to_dict` or `to_json` stored. Raises `InputError` if it is wrong."""
    with input_errors("snapshot"):
        stored = _parse(snapshot)
        episode = Episode(config.pack_chosen(stored.scenario), stored.max_steps)
        signatures = {moves.view for moves in stored.moves}
        views = {signature: _view_with(signature, config, episode.packed) for signature in signatures}
        for moves in stored.moves:
            for action in moves.actions:
                views[moves.view].step(episode, action)

        status = episode.status[0]
        same_progress = abs(status["progress"].item() - stored.progress) < _PROGRESS_TOLERANCE
        if status["steps"].item() != stored.steps or not same_progress:
            raise InputError(
                "its actions do not lead to its steps and progress: it or the rules were changed"
            )
    return episode


def _parse(snapshot: Mapping[str, Any] | str | bytes) -> _StoredSnapshot:
    try:
        fields = snapshot if isinstance(snapshot, Mapping) else json.loads(snapshot)
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    if not isinstance(fields, Mapping) or "moves" not in fields:
        raise InputError("expected what a snapshot's to_dict() or to_json() returned")
    check_version(fields.get("version"), SNAPSHOT_VERSION)
    return _StoredSnapshot.model_validate(fields)


def _view_with(signature: str, config: EnvConfig, packed: PackedScenario) -> View:
    """Return a view with this signature, in which the stored actions mean what they meant when taken.

    The meaning of a numbered action depends on the sizes of the spaces. Raises `InputError` if no view fits.
    """
    if signature == config.view.signature:
        return config.view
    name, _, _sizes = signature.partition(" ")
    for scenarios in ([packed.scenario], [*config.given, packed.scenario]):
        view = make_view(name, packed.world, scenarios)
        if view.signature == signature:
            return view
    raise InputError(
        "its actions are numbered for spaces of another size; "
        "restore it in an environment that is given the scenarios of the one that saved it"
    )
