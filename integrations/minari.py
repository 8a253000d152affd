"""Writes a run's episodes of the tensor view as a Minari dataset, for offline reinforcement learning."""

import warnings
from collections.abc import Collection, Sequence
from typing import Any

import gymnasium
import numpy as np

from ..core.errors import InputError, PathLike, input_errors
from ..envs.env import Env
from ..evaluation.running.replay import first_difference
from ..evaluation.traces.folder import read_traces
from ..evaluation.traces.trace import Trace
from ..scenarios.ontology import is_test, source_split
from .extras import needing

with needing("minari"):
    import minari
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_dataset import parse_dataset_id

__all__ = ["create_dataset"]


def create_dataset(
    run: PathLike,
    dataset_id: str,
    *,
    env: gymnasium.Env[Any, Any] | None = None,
    include: Collection[str] = (),
    **arguments: Any,
) -> minari.MinariDataset:
    """Make a local Minari dataset of a run's episodes in the tensor view, whether won or lost.

    Args:
        run: The run's folder.
        dataset_id: The name that `minari.load_dataset` will take, such as "afield/rooms-v0".
        env: The environment that `recover_environment` is to make again, without its wrappers.
        include: Test splits to write all the same. Episodes of the others are left out, with a warning.
        **arguments: Any of `minari.create_dataset_from_buffers`'s, such as `author` or `description`.

    Returns:
        The dataset. Each episode's `infos` has `action_mask` and `success`, and its `options` has
        `scenario_id`.

    Raises:
        InputError: If there is nothing to write, the episodes differ in their spaces, one no longer replays,
            or the id is malformed or taken. Nothing is written.
    """
    _check_id(dataset_id)
    included = [include] if isinstance(include, str) else include
    traces = _training_episodes(run, {split.lower() for split in included})
    first_env = _env_of(traces[0])
    if env is not None:
        env = env.unwrapped  # A trace holds what passed between the world and the innermost wrapper.
        if _spaces(env) != _spaces(first_env):
            raise InputError("the spaces of `env` differ from those in which the episodes were played")
    for trace in traces:
        _check_episode(trace, first_env)
    return minari.create_dataset_from_buffers(
        dataset_id,
        map(_episode_buffer, traces),  # Minari takes them one at a time.
        env=env,
        observation_space=first_env.observation_space,
        action_space=first_env.action_space,
        jpeg_encoding=False,  # Minari would take a grid of bytes for a picture, and blur it.
        **{"algorithm_name": traces[0].agent.name} | arguments,
    )


def _check_id(dataset_id: str) -> None:
    with input_errors("dataset_id"):
        try:
            parse_dataset_id(dataset_id)
        except (TypeError, ValueError):
            raise InputError(f"expected one such as 'afield/rooms-v0', not {dataset_id!r:.60}") from None
        if minari.storage.get_dataset_path(dataset_id).exists():
            raise InputError(f"there is already a dataset {dataset_id}; choose another name or version")


def _training_episodes(run: PathLike, included: Collection[str]) -> list[Trace]:
    """Return the run's tensor episodes that have a step, less those of test splits that are not included."""
    traces = []
    left_out = set()
    for trace in read_traces(run):
        if trace.env_arguments.view != "tensor" or not trace.steps:
            continue
        split = source_split(trace.scenario)
        if is_test(trace.scenario) and split not in included:
            left_out.add(split)
        else:
            traces.append(trace)
    omissions = f"test episodes are left out; to train on them all the same, give include={sorted(left_out)}"
    if not traces:
        raise InputError(f"{run}: {omissions if left_out else 'no step was taken in the tensor view'}")
    if left_out:
        warnings.warn(omissions, stacklevel=3)
    return traces


def _check_episode(trace: Trace, first_env: Env) -> None:
    """A trace stores no tensors, so raise `InputError` unless replaying it gives those of the dataset."""
    if _spaces(_env_of(trace)) != _spaces(first_env):
        raise InputError(
            f"a dataset has one pair of spaces, and scenario {trace.scenario.id} needs others than the first"
        )
    difference = first_difference(trace)
    if difference:
        raise InputError(f"the episode of scenario {trace.scenario.id} no longer replays: {difference}")


def _episode_buffer(trace: Trace) -> EpisodeBuffer:
    """Replay an episode. There is one more observation and info than there are actions."""
    env = _env_of(trace)
    observation, info = env.reset()
    observations, infos = [observation], [info]
    terminations = []
    for turn in trace.steps:
        observation, _, terminated, _, info = env.step(turn.action)
        observations.append(observation)
        infos.append(info)
        terminations.append(terminated)
    # An episode that was left unfinished counts as truncated, as one that ran out of steps does.
    truncations = [False] * (len(trace.steps) - 1) + [not terminations[-1]]
    return EpisodeBuffer(
        options={"scenario_id": trace.scenario.id},
        observations=_stacked(observations, observations[0]),
        actions=[turn.action for turn in trace.steps],
        rewards=[turn.reward for turn in trace.steps],
        terminations=terminations,
        truncations=truncations,
        infos=_stacked(infos, ("action_mask", "success")),
    )


def _stacked(dicts: Sequence[dict[str, Any]], keys: Collection[str]) -> dict[str, Any]:
    return {key: np.stack([one[key] for one in dicts]) for key in keys}


def _env_of(trace: Trace) -> Env:
    return Env(trace.scenario.world, scenarios=[trace.scenario], **trace.env_arguments.model_dump())


def _spaces(env: gymnasium.Env[Any, Any]) -> tuple[Any, Any]:
    return env.observation_space, env.action_space
