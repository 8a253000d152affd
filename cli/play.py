"""`afield play`: lets a person play, in a window or in the terminal."""

from collections.abc import Iterable
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import InputError
from . import from_options, options

if TYPE_CHECKING:
    from ..viewer.interactive_episode import InteractiveEpisode

_MAX_GENERATED = 1000
"""How many generated scenarios a person can go through with `next`."""
_HELP = "Type a command, or: commands, hint, undo, next, quit."


def play(
    world: options.WorldArguments = None,
    scenarios: options.ScenarioPaths = None,
    split: options.Split = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    max_steps: options.MaxSteps = None,
    run: Annotated[
        Path | None, typer.Option("--from", metavar="RUN", help="Take over an episode of this run.")
    ] = None,
    episode: Annotated[int, typer.Option(min=0, help="Of the run or the scenarios, counted from 0.")] = 0,
    step: Annotated[int, typer.Option(min=0, help="How many of that episode's steps to keep.")] = 0,
    out: options.Out = None,
    terminal: Annotated[bool, typer.Option("--terminal", help="Even where there is a display.")] = False,
) -> None:
    """Play by keyboard, mouse or typed commands, with undo and hints."""
    from ..integrations.served_run import ServedRun
    from ..viewer.interactive_episode import PERSON, InteractiveEpisode
    from ..viewer.window import has_display

    episodes: Iterable[InteractiveEpisode]
    if run:
        if world or scenarios or split or settings or max_steps:
            raise InputError("--from takes the scenario and its step limit from the run; leave out the rest")
        trace = from_options.trace_at(run, episode)
        resumed = InteractiveEpisode.resumed(trace, step)
        episodes = [resumed]
        max_steps = trace.env_arguments.max_steps
        if out:
            # This raises if the episode cannot be recorded, before the person spends time on it.
            resumed.session.trace()
    else:
        if step:
            raise InputError("--step goes with --from RUN")
        wanted = None if scenarios else episode + _MAX_GENERATED
        chosen, count = from_options.choose_scenarios(
            world, scenarios, split, wanted, seed, settings, "household"
        )
        if episode >= count:
            raise InputError(f"there is no scenario {episode}; the last is {count - 1}")
        episodes = (InteractiveEpisode(scenario, max_steps) for scenario in islice(chosen, episode, None))

    in_window = not terminal and has_display()
    with ExitStack() as stack:
        recorded_run = None
        if out:
            recorded_run = stack.enter_context(ServedRun(out, "play", PERSON, max_steps=max_steps))
        for current in episodes:
            if recorded_run:
                recorded_run.begin(current.session)
            wants_next = _play_one(current, in_window)
            if recorded_run:
                recorded_run.end(current.session)
            if not wants_next:
                break


def _play_one(episode: "InteractiveEpisode", in_window: bool) -> bool:
    """Let the person play until they leave. Return whether they want the next scenario."""
    from ..viewer.window import Window

    try:
        if in_window:
            return Window(episode).run()
        return _play_in_terminal(episode)
    except (KeyboardInterrupt, EOFError):
        return False


def _play_in_terminal(episode: "InteractiveEpisode") -> bool:
    session = episode.session
    _print_lines(_HELP)
    if episode.scenario.instruction not in session.observation:
        _print_lines(f"Task: {episode.scenario.instruction}")
    _print_lines(session.observation, episode.status)
    while True:
        line = input("> ")
        word = line.strip().lower()
        if word in ("next", "quit"):
            return word == "next"
        if word == "commands":
            _print_lines(*episode.commands())
        elif word:
            episode.enter(line)
            if episode.remark:
                _print_lines(episode.remark)
            else:
                _print_lines(session.observation, episode.status)


def _print_lines(*texts: str) -> None:
    from . import output

    for text in texts:
        for line in text.expandtabs(2).splitlines():
            output.say(line)
