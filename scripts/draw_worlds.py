"""Draws the README's picture: the planning agent at work in each world. Run it from the repository's root."""

from typing import Any

import numpy as np
from PIL import Image

import afield
from afield.envs import canvas

WIDTH, HEIGHT, GAP = 1240, 640, 20


def scene(world: str, index: int, share: float, **parameters: Any) -> Image.Image:
    """Of a generated scenario, once this share of the episode has passed."""
    scenario = afield.generate(world, "validation", index + 1, **parameters)[index]
    (trace,) = afield.run("planner", [scenario]).traces
    env = trace.fork(int(share * len(trace.steps)), render_mode="rgb_array")
    frame = Image.fromarray(canvas.trimmed(np.asarray(env.render())))
    return frame.resize((frame.width * HEIGHT // frame.height, HEIGHT), Image.Resampling.LANCZOS)


def side_by_side(scenes: list[Image.Image]) -> Image.Image:
    """Return a row of scenes, scaled to the picture's width."""
    row = Image.new("RGB", (sum(one.width + GAP for one in scenes) - GAP, HEIGHT), canvas.WHITE)
    left = 0
    for one in scenes:
        row.paste(one, (left, 0))
        left += one.width + GAP
    return row.resize((WIDTH, HEIGHT * WIDTH // row.width), Image.Resampling.LANCZOS)


if __name__ == "__main__":
    home = scene("household", 0, 0.8, rooms=1)
    grid = scene("navigation", 0, 0.5, size=11, locks=1, domains="rooms")
    site = scene("web", 1, 0.7, domains="shopping")
    office = scene("office", 0, 0.6, difficulty=1)
    top, bottom = side_by_side([home, grid]), side_by_side([site, office])
    picture = Image.new("RGB", (WIDTH, top.height + GAP + bottom.height), canvas.WHITE)
    picture.paste(top, (0, 0))
    picture.paste(bottom, (0, top.height + GAP))
    small = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)
    small.save("docs/worlds.png", optimize=True)
