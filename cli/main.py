"""The list of commands. Each imports its work when it runs, so that `--help` is quick."""

import sys

import typer

from ..core.errors import InputError
from . import (
    audit,
    compare,
    curriculum,
    evaluate,
    export,
    generate,
    lifelong,
    mcp,
    plan,
    play,
    render,
    replay,
    run,
    serve,
)

app = typer.Typer(
    help="Does your agent still work somewhere it has never been?",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.command()(run.run)
app.command()(evaluate.evaluate)
app.command()(evaluate.report)
app.command()(compare.compare)
app.command()(generate.generate)
app.command()(audit.audit)
app.command()(audit.ontology)
app.command()(plan.plan)
app.command()(render.render)
app.command()(mcp.mcp)
app.command()(curriculum.curriculum)
app.command()(export.export)
app.command()(lifelong.lifelong)
app.command()(play.play)
app.command()(replay.replay)
app.command()(serve.serve)


def main() -> None:
    try:
        app(prog_name="afield")
    except InputError as error:
        print(f"afield: {error}", file=sys.stderr)
        sys.exit(2)
