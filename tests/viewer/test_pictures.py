import io
import itertools
from importlib.util import find_spec

import gymnasium as gym
import numpy as np
import pygame
import pytest
from episodes import WORLDS, recorded, solved
from PIL import Image

import afield
from afield.core.registry import lookup
from afield.envs.canvas import AGENT
from afield.envs.household.room_grid import arrange
from support import FLAT_PLAN, flat, missing, refused, started


def test_a_gif_has_a_frame_for_each_step_and_a_png_is_the_last(tmp_path):
    (trace,) = afield.run("oracle", [flat()]).traces
    afield.render(trace, tmp_path / "new" / "a.GIF")
    afield.render(trace, tmp_path / "a.png")
    with Image.open(tmp_path / "new" / "a.GIF") as gif, Image.open(tmp_path / "a.png") as png:
        assert gif.n_frames == len(trace.steps) + 1
        gif.seek(gif.n_frames - 1)
        assert np.abs(np.asarray(gif.convert("RGB"), int) - np.asarray(png, int)).mean() < 3
    with refused("must end in .html, .gif or .png"):
        afield.render(trace, tmp_path / "a.mp4")


def test_the_agent_is_drawn_in_the_room_that_it_is_in():
    def across(*commands):
        frame = started(flat(), *commands, render_mode="rgb_array").render()[:-110]
        return (frame == list(bytes.fromhex(AGENT[1:]))).all(axis=2).nonzero()[1].mean() / frame.shape[1]

    assert across() < 0.5 < across("go to door 1", "open door 1", "go to office 1")


def test_an_onlooker_sees_what_the_agent_has_not_and_can_tell_it_from_what_it_has():
    def frame(home, *commands):
        return started(home, *commands, "go to fridge 1", render_mode="rgb_array").render()

    without_mugs = flat(items=[item for item in flat().items if item.kind != "mug"])
    assert not np.array_equal(frame(flat()), frame(without_mugs))
    assert not np.array_equal(frame(flat()), frame(flat(), "go to countertop 1"))


def test_a_contact_sheet_holds_each_scenario_in_its_place(tmp_path):
    scenarios = [solved(world)[0] for world in WORLDS[:5]]
    afield.render(scenarios, tmp_path / "all.png")
    with Image.open(tmp_path / "all.png") as sheet:
        changed = np.asarray(sheet) != np.asarray(afield.render([*scenarios[:4], flat()]))
    rows, columns = changed.any(axis=2).nonzero()
    assert rows.min() > len(changed) / 2 and 1 / 3 < columns.min() / changed.shape[1] < 2 / 3
    with refused("up to 100 scenarios"):
        afield.render([flat()] * 101)
    for wrong in (3, [], [flat(), 3]):
        with refused("expected a run"):
            afield.render(wrong, tmp_path / "a.png")


def test_a_run_can_be_given_as_its_folder(tmp_path):
    run = afield.run("oracle", [flat()], out=tmp_path)
    from_folder = afield.render(tmp_path, beside=str(tmp_path), detail=0).html
    from_run = afield.render(run, beside=run, detail=0).html
    assert from_folder.count(f'"folder">{tmp_path.name}<') == 2 and str(tmp_path.parent) not in from_folder
    assert from_folder.replace(tmp_path.name, "").partition("<aside>")[2] == from_run.partition("<aside>")[2]


def test_a_notebook_shows_a_scenario_s_start_and_a_trace_s_end():
    trace = recorded(flat(), FLAT_PLAN)
    start, end = (np.asarray(Image.open(io.BytesIO(one._repr_png_()))) for one in (flat(), trace))
    assert np.array_equal(start, started(flat(), render_mode="rgb_array").render()[: len(start)])
    assert np.array_equal(end, started(flat(), *FLAT_PLAN, render_mode="rgb_array").render())


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.slow
def test_gymnasium_records_a_video(world, tmp_path):
    if not find_spec("moviepy"):
        missing("needs moviepy")
    from imageio_ffmpeg import count_frames_and_secs

    scenario, plan = solved(world)
    env = gym.make(lookup(world).env_id, scenarios=[scenario], render_mode="rgb_array")
    env = gym.wrappers.RecordVideo(env, str(tmp_path / "videos"))
    env.reset()
    for command in plan:
        env.step(command)
    env.close()
    assert count_frames_and_secs(next(tmp_path.glob("videos/*.mp4")))[0] == len(plan) + 1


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
