import itertools

import numpy as np
import pygame
import pytest
from PIL import Image

import afield
from afield.envs.canvas import AGENT
from afield.envs.household.floorplan import arrange
from support import flat, refused, started


def test_a_gif_has_a_frame_for_each_step_and_a_png_is_the_last(tmp_path):
    (trace,) = afield.run("oracle", [flat()]).traces
    afield.render(trace, tmp_path / "new" / "a.GIF")
    afield.render(trace, tmp_path / "a.png")
    with Image.open(tmp_path / "new" / "a.GIF") as gif, Image.open(tmp_path / "a.png") as png:
        assert gif.n_frames == len(trace.steps) + 1
        gif.seek(gif.n_frames - 1)
        assert np.abs(np.asarray(gif.convert("RGB"), int) - np.asarray(png, int)).mean() < 3
    with refused("must end in .gif or .png"):
        afield.render(trace, tmp_path / "a.mp4")


def test_the_agent_is_drawn_in_the_room_that_it_is_in():
    def across(*commands):
        frame = started(flat(), *commands, render_mode="rgb_array").render()[:-110]
        return (frame == list(bytes.fromhex(AGENT[1:]))).all(axis=2).nonzero()[1].mean() / frame.shape[1]

    assert across() < 0.5 < across("go to door 1", "open door 1", "go to office 1")


def test_what_has_not_been_seen_is_not_drawn():
    def frames(*commands):
        homes = flat(), flat(items=[item for item in flat().items if item.kind != "mug"])
        return [started(home, *commands, render_mode="rgb_array").render() for home in homes]

    assert np.array_equal(*frames("go to fridge 1"))
    assert not np.array_equal(*frames("go to countertop 1", "go to fridge 1"))


@pytest.mark.parametrize("text", ["", "\0 \n 😀", "x" * 2000, "word " * 400])
def test_any_text_can_be_drawn(text):
    env = started(flat(instruction=text), render_mode="rgb_array")
    shape = env.render().shape
    env.step(text + "\ud800")
    assert env.render().shape == shape


def test_rooms_never_overlap_and_adjoin_where_doors_join_them():
    for home in afield.generate("household", count=40, rooms=(2, 8)):
        cells = arrange(home.rooms, home.doors)
        assert len(set(cells.values())) == len(home.rooms)
        assert all(np.abs(np.subtract(*map(cells.get, door.rooms))).sum() == 1 for door in home.doors)


def test_a_home_that_no_grid_can_hold_is_still_drawn():
    rooms = [*flat().rooms, *(f"den {number}" for number in range(4))]
    doors = [{"name": f"door {n}", "rooms": pair} for n, pair in enumerate(itertools.combinations(rooms, 2))]
    assert started(flat(rooms=rooms, doors=doors), "go to door 4", render_mode="rgb_array").render().std() > 0


def test_drawing_goes_on_after_a_pygame_window_was_closed():
    for command in ("go to sinkbasin 1", "go to microwave 1", "go to cabinet 2"):
        assert started(flat(), command, render_mode="rgb_array").render().std() > 0
        pygame.quit()
