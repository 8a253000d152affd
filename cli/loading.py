"""Gives every command the option `--load`, which imports a user's module so that its worlds are known."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from ..core.plugins import import_users_module

_Load = Annotated[
    list[str] | None,
    typer.Option("--load", metavar="FILE.py", help="A file or module that registers a world of your own."),
]


def with_load_option(command: Callable[..., None]) -> Callable[..., None]:
    """Return a command that takes `--load` as well as the given command's options."""

    @wraps(command)
    def load_and_run(*, load: list[str] | None = None, **options: Any) -> None:
        for name in load or ():
            import_users_module(name)
        command(**options)

    # Typer reads a command's options from its signature and annotations.
    signature = inspect.signature(command)
    option = inspect.Parameter("load", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_Load)
    parameters = [*signature.parameters.values(), option]
    load_and_run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    load_and_run.__annotations__ = {**command.__annotations__, "load": _Load}
    return load_and_run
