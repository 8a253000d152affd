"""`afield.render`: chooses between the debugger's page, a GIF, a PNG and a contact sheet."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from ..core.checks import whole_number
from ..core.errors import InputError, PathLike, path_of
from ..envs.scenario import MAX_STEPS, Scenario
from ..evaluation.reports.results import Run, load_run
from ..evaluation.traces.trace import Trace
from .contact_sheet import contact_sheet
from .debugger.offline import DEFAULT_DETAIL, DebuggerPage, ShownRun, debugger_page, save_page
from .image_files import final_frame, save_gif, save_png

Traces = PathLike | Run | Trace | Iterable[Trace]


def render(
    subject: Traces | Scenario | Iterable[Scenario],
    out: PathLike | None = None,
    *,
    beside: Traces | None = None,
    detail: int = DEFAULT_DETAIL,
) -> DebuggerPage | Image.Image | None:
    """Draw a run, an episode or some scenarios.

    Args:
        subject: A run, its folder, one or more traces, or one or more scenarios.
        out: The file to write. Episodes go in a `.html`, the debugger's page. A single one can also be a
            `.gif`, or a `.png` of its end. Scenarios go in a `.png`, a contact sheet.
        beside: A second run, which the debugger shows beside the first.
        detail: How many steps, over all episodes, get pictures and distances in the debugger.

    Returns:
        Without `out`, the page or the picture, which a notebook shows. Otherwise None.

    Raises:
        InputError: If the subject cannot be drawn in that kind of file, or if the file is there already and
            was not rendered by afield.
    """
    items = _traces_or_scenarios(subject)
    path = None if out is None else path_of(out)
    if isinstance(items[0], Scenario) and beside is None:
        return _render_scenarios(items, path)
    if path is None or path.suffix.lower() == ".html":
        return _render_debugger(_shown_run(subject, items), path, beside, detail)
    _render_episode(items, path, beside)
    return None


def _render_scenarios(scenarios: Sequence[Scenario], path: Path | None) -> Image.Image | None:
    if path is None:
        return contact_sheet(scenarios)
    if path.suffix.lower() != ".png":
        raise InputError(f"{path}: the name of a picture of scenarios must end in .png")
    save_png(contact_sheet(scenarios), path)
    return None


def _render_debugger(
    run: ShownRun, path: Path | None, beside: Traces | None, detail: int
) -> DebuggerPage | None:
    runs = [run]
    if beside is not None:
        runs.append(_shown_run(beside, _traces_or_scenarios(beside)))
    page = debugger_page(runs, whole_number("detail", detail, 0, MAX_STEPS), path)
    if path is None:
        return page
    save_page(page, path)
    return None


def _shown_run(subject: Any, items: Sequence[Any]) -> ShownRun:
    """Return a subject of `render`, whose traces are `items`, as the debugger takes it."""
    if isinstance(items[0], Scenario):
        raise InputError("only runs and traces can be shown side by side, not scenarios")
    folder = path_of(subject) if isinstance(subject, str | os.PathLike) else None
    return ShownRun(enumerate(items), folder)


def _render_episode(traces: Sequence[Trace], path: Path, beside: Traces | None) -> None:
    suffix = path.suffix.lower()
    if suffix not in (".gif", ".png"):
        raise InputError(f"{path}: the name must end in .html, .gif or .png")
    if len(traces) > 1 or beside is not None:
        raise InputError(f"{path}: a picture is of one episode, such as run.traces[0]; a .html holds many")
    if suffix == ".png":
        save_png(final_frame(traces[0]), path)
    else:
        save_gif(traces[0], path)


def _traces_or_scenarios(subject: Any) -> Sequence[Any]:
    """Return any subject of `render` as a list that is not empty, and has only traces or only scenarios."""
    if isinstance(subject, str | os.PathLike):
        subject = load_run(subject)
    items: list[Any]
    if isinstance(subject, Run):
        items = list(subject.traces)
    elif isinstance(subject, Iterable) and not isinstance(subject, Trace | Scenario):
        items = list(subject)
    else:
        items = [subject]
    for kind in (Trace, Scenario):
        if items and all(isinstance(item, kind) for item in items):
            return items
    raise InputError(f"expected a run, its folder, traces or scenarios, not {subject!r:.60}")
