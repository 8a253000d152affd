"""`afield curriculum`: runs rounds of scenarios that follow an agent's failures."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import from_options, options

if TYPE_CHECKING:
    from ..scenarios.curricula.curriculum import Curriculum
    from ..training.curriculum_round import Round


def curriculum(
    world: Annotated[str, typer.Argument(metavar="WORLD", help="The world to generate scenarios of.")],
    agent: options.AgentName = "planner",
    strategy: Annotated[
        str, typer.Option(help="failures, uniform, ladder, plr, accel or learnability.")
    ] = "failures",
    rounds: Annotated[int, typer.Option(min=1, help="Ask for more to extend a finished run.")] = 5,
    episodes: Annotated[int, typer.Option(min=1, help="Scenarios in each round.")] = 50,
    repeats: Annotated[int, typer.Option(min=1, help="Episodes of each scenario, with other seeds.")] = 1,
    teacher: options.Teacher = "witness",
    seed: options.Seed = 0,
    max_steps: options.MaxSteps = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A strategy's setting or a generator's parameter."),
    ] = None,
    hold_out: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="What to keep out, beside the test splits.")
    ] = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = 600,
    workers: options.Workers = 1,
    threads: options.Threads = None,
    out: options.ResumedOut = None,
    same_agent: options.SameAgent = False,
    as_json: options.AsJson = False,
) -> None:
    """Give an agent rounds of scenarios that follow its failures. Train it, if it is the learner."""
    from ..evaluation.running.resuming import destination_of
    from ..evaluation.running.runner import EpisodeRunner
    from ..scenarios.curricula.curriculum import Curriculum
    from ..training.curriculum_loop import LEARNER, PAGE, run_curriculum
    from ..viewer.curriculum_page import write_page
    from . import output

    destination = destination_of(out, same_agent)
    chosen = Curriculum(world, strategy, seed, hold_out, from_options.parse_settings(settings))
    factory = from_options.agent_factory(agent, None, model=model, base_url=base_url)
    from_options.allow_modules_here(teacher)
    runner = EpisodeRunner(factory, max_steps, timeout=timeout)
    pool = from_options.worker_pool(runner, workers, threads)
    loop = run_curriculum(
        chosen,
        runner,
        pool,
        rounds=rounds,
        episodes=episodes,
        repeats=repeats,
        destination=destination,
        teacher=teacher,
    )
    with output.while_playing(out), closing(loop):
        played = list(output.progress(loop, rounds, "rounds"))
        if destination:
            write_page(chosen, agent, played, destination.folder)

    errors = [error for round_ in played for error in round_.errors]
    if errors:
        output.warn([f"{len(errors)} episodes ended in an error, and count as lost. The first: {errors[0]}"])
    _print_rounds(chosen, agent, played, as_json)
    if out:
        output.note(f"The page is {out / PAGE}")
    if factory.learner_source:
        output.note(f"The trained learner is {out / LEARNER}" if out else "To keep the learner, give --out")
    output.exit_if_all_errors({"errors": len(errors), "episodes": sum(round_.episodes for round_ in played)})


def _print_rounds(chosen: "Curriculum", agent: str, rounds: list["Round"], as_json: bool) -> None:
    from ..viewer.curriculum_page import round_table
    from . import output

    if as_json:
        summaries = [round_.summary() for round_ in rounds]
        output.print_json(
            {
                "world": chosen.world,
                "strategy": chosen.strategy,
                "agent": agent,
                "rounds": summaries,
                "weaknesses": summaries[-1]["weaknesses"],
            }
        )
        return
    output.print_table(round_table(rounds)._replace(title=f"{agent} in {chosen.world}: {chosen.strategy}"))
    print()
    for sentence in rounds[-1].findings():
        output.say(sentence)
