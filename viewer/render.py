"""`render`: episodes as the debugger's page, a GIF or a PNG, and scenarios as a contact sheet."""

import io
import os
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from ..core.checks import whole_number
from ..core.errors import InputError, PathLike, input_errors, path_of
from ..core.writing import replaceable, written_whole
from ..envs.scenario import MAX_STEPS, Scenario
from ..evaluation.reports.results import Run, load_run
from ..evaluation.reports.templates import save_text
from ..evaluation.traces.trace import Trace, moments
from .contact_sheet import contact_sheet
from .debugger import DETAIL, Page, debugger

MAX_FRAMES = 1000
_FRAME_MS, _LAST_FRAME_MS, _SAMPLES = 900, 3000, 6
_COMMENT = "Drawn by afield"
"""In each picture's file, so that it can be told from a user's own."""
_TITLE_END, _HEAD_CHARACTERS = " · afield debugger</title>", 1 << 16
Traces = PathLike | Run | Trace | Iterable[Trace]


def render(
    subject: Traces | Scenario | Iterable[Scenario],
    out: PathLike | None = None,
    *,
    beside: Traces | None = None,
    detail: int = DETAIL,
) -> Page | Image.Image | None:
    """Write a `.html`, `.gif` or `.png` file. With no file, return something that a notebook shows.

    Raises `InputError` rather than replace a file that was not rendered in this way.
    """
    things, path = _listed(subject), None if out is None else path_of(out)
    suffix = path.suffix.lower() if path else ""
    if isinstance(things[0], Scenario) and beside is None:
        if path and suffix != ".png":
            raise InputError(f"{path}: the name of a picture of scenarios must end in .png")
        if not path:
            return contact_sheet(things)
        _save(contact_sheet(things), path)
    elif not path or suffix == ".html":
        others = None if beside is None else _listed(beside)
        if isinstance(things[0], Scenario) or (others and isinstance(others[0], Scenario)):
            raise InputError("only runs and traces can be shown side by side, not scenarios")
        page = debugger(enumerate(things), others, whole_number("detail", detail, 0, MAX_STEPS))
        if not path:
            return page
        save_page(page, path)
    else:
        _draw_episode(things, path, beside)
    return None


def save_page(page: Page, path: Path) -> None:
    """Write the debugger's page, over no file but an earlier one."""
    save_text(page.html, replaceable(path_of(path), "a debugger's page", _is_debugger))


def _is_debugger(path: Path) -> bool:
    with path.open(encoding="utf-8") as file:
        return _TITLE_END in file.read(_HEAD_CHARACTERS)


def _draw_episode(things: Sequence[Trace], path: Path, beside: object) -> None:
    if (suffix := path.suffix.lower()) not in (".gif", ".png"):
        raise InputError(f"{path}: the name must end in .html, .gif or .png")
    if len(things) > 1 or beside is not None:
        raise InputError(f"{path}: a picture is of one episode, such as run.traces[0]; a .html holds many")
    last = _frame(things[0].fork(len(things[0].steps), render_mode="rgb_array"))
    if suffix == ".png":
        _save(last, path)
    else:
        _animate(things[0], last, path)


def _listed(subject: Any) -> Sequence[Any]:
    """Of traces, or of scenarios."""
    subject = load_run(subject) if isinstance(subject, str | os.PathLike) else subject
    things = subject.traces if isinstance(subject, Run) else subject
    things = (
        [things] if isinstance(things, Trace | Scenario) or not isinstance(things, Iterable) else list(things)
    )
    if not (things and any(all(isinstance(one, kind) for one in things) for kind in (Trace, Scenario))):
        raise InputError(f"expected a run, its folder, traces or scenarios, not {subject!r:.60}")
    return things


def _animate(trace: Trace, last: Image.Image, path: Path) -> None:
    if len(trace.steps) >= MAX_FRAMES:
        raise InputError(
            f"the episode has {len(trace.steps)} steps, and a GIF is limited to {MAX_FRAMES} frames"
        )
    # One palette for all keeps the file small and still. A few frames give it every colour that matters.
    samples = islice(moments(trace, "rgb_array"), 0, None, len(trace.steps) // _SAMPLES + 1)
    colours = Image.fromarray(np.concatenate([last, *map(_frame, samples)]))
    palette = colours.quantize(method=Image.Quantize.FASTOCTREE)
    frames = (
        _frame(env).quantize(palette=palette, dither=Image.Dither.NONE) for env in moments(trace, "rgb_array")
    )
    durations = [_FRAME_MS] * len(trace.steps) + [_LAST_FRAME_MS]
    _save(next(frames), path, save_all=True, append_images=frames, duration=durations, loop=0)


def _save(picture: Image.Image, path: Path, **options: Any) -> None:
    target = replaceable(path, "a picture", _is_drawn)
    encoded = io.BytesIO()
    if path.suffix.lower() == ".gif":
        picture.save(encoded, "gif", comment=_COMMENT, **options)
    else:
        info = PngInfo()
        info.add_text("comment", _COMMENT)
        picture.save(encoded, "png", pnginfo=info, **options)
    with written_whole(target) as file, input_errors(path):
        file.buffer.write(encoded.getvalue())


def _is_drawn(path: Path) -> bool:
    with Image.open(path) as picture:
        return picture.info.get("comment") in (_COMMENT, _COMMENT.encode())


def _frame(env: gymnasium.Env[Any, Any]) -> Image.Image:
    return Image.fromarray(np.asarray(env.render()))
