"""Draws the README's picture: the planning agent at work in each world. Run it from the repository's root."""

from typing import Any

import numpy as np
from PIL import Image

import afield
from afield.envs import canvas

HEIGHT, GAP = 520, 20


def scene(world: str, index: int, share: float, **parameters: Any) -> Image.Image:
    """Of a generated scenario, once this share of the episode has passed."""
    scenario = afield.generate(world, "validation", index + 1, **parameters)[index]
    (trace,) = afield.run("planner", [scenario]).traces
    env = trace.fork(int(share * len(trace.steps)), render_mode="rgb_array")
    frame = Image.fromarray(canvas.trimmed(np.asarray(env.render())))
    return frame.resize((frame.width * HEIGHT // frame.height, HEIGHT), Image.Resampling.LANCZOS)


if __name__ == "__main__":
    scenes = [
        scene("household", 0, 0.8, rooms=1),
        scene("navigation", 0, 0.5, size=11, locks=1, domains="rooms"),
        scene("web", 1, 0.4, domains="shopping"),
    ]
    picture, left = Image.new("RGB", (sum(one.width + GAP for one in scenes) - GAP, HEIGHT), canvas.WHITE), 0
    for one in scenes:
        picture.paste(one, (left, 0))
        left += one.width + GAP
    small = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)
    small.save("docs/worlds.png", optimize=True)
