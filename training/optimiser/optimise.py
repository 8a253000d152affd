"""`afield.optimise`: searches an agent's settings and prompts, and tests whether the gain carries over."""

import os
from collections.abc import Sequence
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...agents.factory import AgentFactory
from ...agents.language.chat_function import ChatFunction, is_chat_function
from ...core.errors import InputError, PathLike, path_of
from ...evaluation.running.pool import Pool
from ...evaluation.running.resuming import Destination
from ...evaluation.running.runs import names_in
from .scenarios import Scenarios
from .space import read_space


class Optimisation:
    """The result of `afield.optimise`.

    Attributes:
        best: The best candidate's TOML file, which `afield.run` and `--agent` take.
        page: The HTML page.
    """

    def __init__(self, best: Path, page: Path, figures: dict[str, Any]) -> None:
        self.best = best
        self.page = page
        self._figures = figures

    def summary(self) -> dict[str, Any]:
        """Return the figures, as `optimisation.json` has them."""
        return deepcopy(self._figures)

    def __repr__(self) -> str:
        return f"<Optimisation: {self._figures['finding']}>"


def optimise(
    agent: PathLike,
    world: str,
    *,
    space: PathLike,
    budget: int,
    out: PathLike,
    episodes: int = 100,
    splits: str | Sequence[str] = (),
    hold_out: PathLike | None = None,
    seed: int = 0,
    max_steps: int | None = None,
    model: str | ChatFunction | None = None,
    base_url: str | None = None,
    rewriter: ChatFunction | None = None,
    timeout: float | None = 600,
    workers: int = 1,
    threads: int | None = None,
    same_agent: bool = False,
    **parameters: Any,
) -> Optimisation:
    """Search for a better agent on `train`, choose on `validation`, and play the test splits once.

    It needs the `optimise` extra.

    Args:
        agent: The agent to start from: a TOML file, a built-in name, or "module:name".
        world: The world to generate scenarios of.
        space: A TOML file that lists choices for lines of the agent's file, and marks texts to rewrite.
        budget: The episodes of the search and the choice together. It does not count the final measurement,
            or the calls of the model that rewrites texts.
        out: A folder for the episodes and results. After a stop, the same call resumes it.
        episodes: How many scenarios of each split the final measurement has.
        splits: The test splits of the final measurement; by default all.
        hold_out: A TOML file of the user's own hold-outs.
        seed: Decides the scenarios, the search, and each episode's seed for the agent.
        max_steps: A step limit in place of each scenario's own.
        model: The language model's name, or a chat function, for an agent that calls one.
        base_url: The address of that model's OpenAI-compatible server.
        rewriter: A chat function that rewrites the texts, in place of a model's server.
        timeout: The seconds that one call of the agent may take.
        workers: How many processes play.
        threads: How many episodes each process plays at once; by default 256 for an async agent, or else 1.
        same_agent: Resume a stopped search, though afield cannot tell that the agent is the same.
        parameters: The generator's parameters, such as `surprises=True`.

    Returns:
        The best candidate's file, the page and the figures.

    Raises:
        InputError: If an argument or a file is wrong, or `out` holds another run.
        Outage: If a service that the agent or the rewriter needs has failed. Nothing of that is scored.
    """
    check_extra()
    from .folder import BEST, PAGE
    from .search import Search

    if not isinstance(agent, str | os.PathLike):
        raise InputError("the result is a TOML file, so give the agent as one, or by name as 'module:name'")
    if rewriter is not None and not is_chat_function(rewriter):
        raise InputError("rewriter must be a chat function, whose first parameter is named `messages`")
    destination = Destination(path_of(out).absolute(), same_agent)
    search = Search(
        start=AgentFactory(agent, model=model, base_url=base_url),
        space=read_space(space),
        scenarios=Scenarios(world, names_in(splits), episodes, seed, hold_out, parameters),
        budget=budget,
        seed=seed,
        max_steps=max_steps,
        timeout=timeout,
        rewriter=rewriter,
    )
    figures = search.conduct(destination, Pool(workers, threads))
    return Optimisation(destination.folder / BEST, destination.folder / PAGE, figures)


def check_extra() -> None:
    """Raise `InputError` unless the packages that the search imports are installed."""
    if not all(map(find_spec, ("optuna", "gepa", "tomli_w"))):
        raise InputError("this needs the optimise extra: pip install '.[optimise]' in afield's folder")
