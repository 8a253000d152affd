"""The list of commands. Each imports what it needs only when it runs, so that `--help` is quick."""

import sys
import warnings
from importlib.metadata import version
from typing import Annotated

import typer

from ..core.errors import InputError, printable
from . import (
    audit,
    compare,
    coordinate,
    curriculum,
    evaluate,
    export,
    generate,
    lifelong,
    mcp,
    ontology,
    optimise,
    plan,
    play,
    render,
    replay,
    report,
    run,
    serve,
    skills,
    train,
    view,
)
from .loading import with_load_option

app = typer.Typer(
    help="Does your agent still work somewhere it has never been?",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"afield {version('afield')}")
        raise typer.Exit


@app.callback()
def _global_options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass  # Typer reads the options that come before a command from this signature.


for command in (
    run.run,
    evaluate.evaluate,
    report.report,
    compare.compare,
    view.view,
    render.render,
    replay.replay,
    play.play,
    generate.generate,
    audit.audit,
    ontology.ontology,
    train.train,
    curriculum.curriculum,
    lifelong.lifelong,
    optimise.optimise,
    coordinate.coordinate,
    skills.skills,
    export.export,
    plan.plan,
    serve.serve,
    mcp.mcp,
):
    # Without `short_help`, the list of commands would cut each description short.
    app.command(short_help=command.__doc__)(with_load_option(command))


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(printable(f"warning: {message}"), file=sys.stderr)


def main() -> None:
    """Run the command line. Bad input prints one line, and exits with status 2."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            app(prog_name="afield")
    # An OSError can come from printing, if standard output goes to a full disk.
    except (InputError, OSError) as error:
        print(printable(f"afield: {error}"), file=sys.stderr)
        sys.exit(2)
