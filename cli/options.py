"""The arguments and options that several commands share. from_options.py acts on their values."""

from pathlib import Path
from typing import Annotated

import typer

WorldArguments = Annotated[
    list[str] | None, typer.Argument(metavar="WORLD", help="The world to generate scenarios of.")
]
ScenarioPaths = Annotated[
    list[Path] | None,
    typer.Option(
        "--scenarios", metavar="PATH...", help="Files or folders to play instead of generated ones."
    ),
]
Split = Annotated[
    str | None,
    typer.Option(help="train, validation, instruction, task, environment (the default) or domain."),
]
Episodes = Annotated[int | None, typer.Option(min=1, help="By default 20, or all the given scenarios.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="A generator's parameter, such as rooms=3 or surprises=true."
    ),
]
AgentName = Annotated[
    str,
    typer.Option(
        "--agent",
        help="planner, oracle, random, learner, mcts, react, reflexion, llm-pddl, code, "
        "a TOML file, a learner's file, or module:name.",
    ),
]
Teacher = Annotated[
    str, typer.Option(help="Whom the learner imitates: witness (each stored solution), or any agent.")
]
ModelName = Annotated[str | None, typer.Option(metavar="NAME", help="For an agent with a language model.")]
BaseUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="Its OpenAI-compatible server; by default OPENAI_BASE_URL.")
]
MemoryFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A memory, which learns on train and is frozen elsewhere.")
]
Lifelong = Annotated[bool, typer.Option("--lifelong", help="Let the memory learn on every split.")]
MaxSteps = Annotated[int | None, typer.Option(min=1, help="Instead of each scenario's own limit.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="A folder for episodes.jsonl.")]
ResumedOut = Annotated[
    Path | None, typer.Option(metavar="DIR", help="For traces and results. The same command resumes.")
]
HoldOut = Annotated[
    Path | None, typer.Option(metavar="FILE.toml", help="What to keep out of every split but `custom`.")
]
Trials = Annotated[
    int, typer.Option(min=1, help="The most tries at a scenario, each with the last's lessons.")
]
TrainedOn = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="A world, domain or task type; or all.")
]
Timeout = Annotated[
    float, typer.Option(min=0, metavar="SECONDS", help="For each call of the agent; 0 for none.")
]
Workers = Annotated[int, typer.Option(min=1, help="Processes.")]
Threads = Annotated[
    int | None,
    typer.Option(
        min=1, help="Episodes at once in each process; by default 256 for an async agent, or else 1."
    ),
]
SameAgent = Annotated[
    bool,
    typer.Option("--same-agent", help="Resume a stopped run, though the agent may seem to have changed."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the results as one JSON object.")]
