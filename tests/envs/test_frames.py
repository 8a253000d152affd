import gymnasium as gym
import numpy as np
import pytest

import afield
from afield.envs.episode import Episode, pack
from afield.envs.frames import fitted, pygame
from support import HOUSEHOLD, NAVIGATION, flat

VARIED = [(HOUSEHOLD, {"rooms": (1, 8)}), (NAVIGATION, {"size": (7, 30), "clutter": 0})]


@pytest.mark.parametrize(("name", "parameters"), VARIED)
def test_frames_have_one_size_in_every_episode_and_slot(name, parameters):
    env = gym.make(name, render_mode="rgb_array", **parameters)
    frames, pictures = [], []
    for seed in range(5):
        env.reset(seed=seed)
        frames.append(env.render())
        pictures.append(Episode(pack(env.unwrapped.scenario)).draw())
    for mode in ("vector_entry_point", "sync"):
        envs = gym.make_vec(name, 3, mode, view="tensor", render_mode="rgb_array", **parameters)
        envs.reset(seed=0)
        frames += envs.render()
    assert len({picture.shape for picture in pictures}) > 1
    assert len({frame.shape for frame in frames}) == 1


def test_a_few_given_scenarios_get_the_smallest_frame_that_holds_them_unshrunk():
    small, (large,) = flat(), afield.generate("household", rooms=6)
    env = gym.make(HOUSEHOLD, scenarios=[small, large], render_mode="rgb_array")
    env.reset()
    first = env.render()
    env.reset()
    assert first.shape == env.render().shape
    assert np.array_equal(env.render(), Episode(pack(large)).draw())


def test_a_picture_is_centred_and_is_shrunk_whole_only_if_it_must_be():
    black = np.zeros((20, 40, 3), np.uint8)
    for size, corners in {(30, 60): [[5, 10], [24, 49]], (30, 20): [[10, 0], [19, 19]]}.items():
        dark = np.argwhere(fitted(black, size).max(axis=2) == 0)
        assert [dark.min(axis=0).tolist(), dark.max(axis=0).tolist()] == corners


@pytest.mark.filterwarnings("ignore:.*HumanRendering wrapper")
@pytest.mark.parametrize("slots", [None, 3])
def test_the_human_mode_shows_one_episode_after_another(slots, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    env = (
        gym.make_vec(HOUSEHOLD, slots, render_mode="human")
        if slots
        else gym.make(HOUSEHOLD, render_mode="human")
    )
    env.metadata = env.metadata | {"render_fps": 1000}
    shown = set()
    for seed in range(3):
        env.reset(seed=seed)
        shown.add(pygame.image.tobytes(pygame.display.get_surface(), "RGB"))
    env.close()
    assert len(shown) == 3 and pygame.display.get_surface() is None
