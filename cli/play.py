"""`afield play`."""

from collections.abc import Iterable
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import InputError
from . import options
from .render import trace_at

if TYPE_CHECKING:
    from ..viewer.interactive_episode import InteractiveEpisode

_GENERATED = 1000
_HELP = "Type a command, or: commands, hint, undo, next, quit."


def play(
    world: options.Words = None,
    scenarios: options.Paths = None,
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
    from ..viewer.window import Window, has_display
    from . import output

    output.announce_compiling()
    games: Iterable[InteractiveEpisode]
    if run and (world or scenarios or split or settings or max_steps):
        raise InputError("--from takes the scenario and its step limit from the run; leave out the rest")
    if run:
        trace = trace_at(run, episode)
        resumed = InteractiveEpisode.resumed(trace, step)
        games, max_steps = [resumed], trace.env_arguments.max_steps
        if out:
            resumed.session.trace()  # If it cannot be recorded, say so before it is played.
    elif step:
        raise InputError("--step goes with --from RUN")
    else:
        most = None if scenarios else episode + _GENERATED
        chosen, count = options.choose(world, scenarios, split, most, seed, settings, "household")
        if episode >= count:
            raise InputError(f"there is no scenario {episode}; the last is {count - 1}")
        games = (InteractiveEpisode(scenario, max_steps) for scenario in islice(chosen, episode, None))

    in_window = not terminal and has_display()
    with ExitStack() as stack:
        kept = stack.enter_context(ServedRun(out, "play", PERSON, max_steps=max_steps)) if out else None
        for game in games:
            if kept:
                kept.begin(game.session)
            goes_on = False
            with suppress(KeyboardInterrupt, EOFError):
                goes_on = Window(game).run() if in_window else _converse(game)
            if kept:
                kept.end(game.session)
            if not goes_on:
                break


def _converse(game: "InteractiveEpisode") -> bool:
    """Return whether the person wants the next scenario."""
    session, instruction = game.session, game.scenario.instruction
    task = "" if instruction in session.observation else f"Task: {instruction}"
    _show(_HELP, task, session.observation, game.status)
    while True:
        line = input("> ")
        word = line.strip().lower()
        if word in ("next", "quit"):
            return word == "next"
        if word == "commands":
            _show(*game.commands())
        elif word:
            game.say(line)
            _show(*([game.remark] if game.remark else [session.observation, game.status]))


def _show(*texts: str) -> None:
    from . import output

    for text in texts:
        for line in text.expandtabs(2).splitlines():
            output.say(line)
