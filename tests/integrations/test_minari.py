"""Tensor episodes as Minari datasets, read back by Minari itself."""

import json

import gymnasium as gym
import numpy as np
import pytest

import afield
from servers import needs
from support import FLAT_PLAN, HOUSEHOLD, NAVIGATION, examples_under, flat, refused

# Minari warns of each piece of metadata that a dataset lacks.
pytestmark = pytest.mark.filterwarnings("ignore:.* is (set to )?None:UserWarning")
NAME = "afield/test-v0"


@pytest.fixture
def create_dataset(tmp_path, monkeypatch):
    needs("minari", "minari", "h5py")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    from afield.integrations.minari import create_dataset

    return create_dataset


def play(env, out, lengths):
    """Play random legal actions for at most so many steps an episode, and return all that was seen."""
    rng = np.random.default_rng(0)
    episodes = []
    with afield.RecordTraces(env, out=out) as recorder:
        for seed, length in enumerate(lengths):
            observation, info = recorder.reset(seed=seed)
            seen = {"observations": [observation], "masks": [info["action_mask"]], "steps": []}
            for _ in range(length):
                action = rng.choice(np.flatnonzero(info["action_mask"]))
                observation, reward, terminated, truncated, info = recorder.step(action)
                seen["observations"].append(observation)
                seen["masks"].append(info["action_mask"])
                seen["steps"].append((action, reward, terminated))
                if terminated or truncated:
                    break
            episodes.append(seen | {"scenario_id": env.unwrapped.scenario.id})
    return episodes


@pytest.mark.slow
@pytest.mark.parametrize("env_id", [HOUSEHOLD, NAVIGATION, "afield/Web-v0"])
def test_minari_reads_back_what_the_agent_saw_and_did(create_dataset, tmp_path, env_id):
    import minari

    env = gym.make(env_id, view="tensor", max_steps=5)
    played = play(env, tmp_path / "run", [9, 2])
    create_dataset(tmp_path / "run", NAME, env=env)

    dataset = minari.load_dataset(NAME)
    assert dataset.recover_environment().observation_space == dataset.observation_space
    metadata = dataset.storage.get_episode_metadata(range(2))
    for episode, seen, about in zip(dataset, played, metadata, strict=True):
        assert list(zip(episode.actions, episode.rewards, episode.terminations, strict=True)) == seen["steps"]
        for key, values in episode.observations.items():
            assert np.array_equal(values, [observation[key] for observation in seen["observations"]])
        assert np.array_equal(episode.infos["action_mask"], seen["masks"])
        assert np.flatnonzero(episode.terminations ^ episode.truncations).tolist() == [len(episode) - 1]
        assert about["options"] == {"scenario_id": seen["scenario_id"]}


def test_a_win_ends_in_a_termination(create_dataset, tmp_path):
    env = gym.make(NAVIGATION, view="tensor", domains="rooms", size=(5, 7), rooms=1, clutter=0, tasks="reach")
    play(env, tmp_path / "run", [1000] * 6)
    wins = [trace.success for trace in afield.load_run(tmp_path / "run").traces]
    dataset = create_dataset(tmp_path / "run", NAME)
    assert any(wins) and [episode.infos["success"][-1] for episode in dataset] == wins
    assert [episode.terminations[-1] and episode.rewards[-1] > 0 for episode in dataset] == wins


def test_test_episodes_are_left_out_unless_their_split_is_named(create_dataset, tmp_path):
    scenarios = afield.generate("navigation", "train") + afield.generate("navigation", "environment")
    env = gym.make(NAVIGATION, view="tensor", scenarios=scenarios)
    play(env, tmp_path / "run", [1, 1])
    with pytest.warns(UserWarning, match=r"give include=\['environment'\]"):
        assert len(create_dataset(tmp_path / "run", NAME)) == 1
    assert len(create_dataset(tmp_path / "run", "afield/test-v1", include=["environment"])) == 2


def test_what_cannot_be_one_true_dataset_is_refused_and_leaves_none(create_dataset, tmp_path):
    import minari

    afield.run("oracle", [flat(witness=FLAT_PLAN)], out=tmp_path / "text")
    with refused("no step was taken in the tensor view"):
        create_dataset(tmp_path / "text", NAME)

    play(gym.make(HOUSEHOLD, view="tensor"), tmp_path / "run", [1])
    with refused("expected one such as 'afield/rooms-v0'"):
        create_dataset(tmp_path / "run", "no version")
    with refused("the spaces of `env` differ"):
        create_dataset(tmp_path / "run", NAME, env=gym.make(NAVIGATION, view="tensor"))

    play(gym.make(NAVIGATION, view="tensor"), tmp_path / "other", [1])
    household, navigation = ((tmp_path / run / "episodes.jsonl").read_text() for run in ("run", "other"))
    (tmp_path / "mixed.jsonl").write_text(household + navigation)
    with refused("a dataset has one pair of spaces"):
        create_dataset(tmp_path / "mixed.jsonl", NAME)
    (tmp_path / "changed.jsonl").write_text(json.dumps(json.loads(household) | {"progress": 0.123}))
    with refused("no longer replays"):
        create_dataset(tmp_path / "changed.jsonl", NAME)
    assert not minari.list_local_datasets()

    create_dataset(tmp_path / "run", NAME)
    with refused("there is already a dataset"):
        create_dataset(tmp_path / "run", NAME)


def test_the_docs_example_runs(create_dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = examples_under("integrations.md", "Minari")
    names = {}
    exec(example, names)
    assert names["dataset"].total_episodes == 10
