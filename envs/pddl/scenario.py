"""A PDDL problem with its domain, as a scenario."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from ...core.errors import PathLike
from ...planners.inputs import text_and_name
from ...planners.parser import read_domain, read_problem
from ...planners.task import Task, format_condition, format_fact
from ..asset import Asset, as_saved_anywhere
from ..episode import pack
from ..scenario import Scenario, StepLimit, digest

_MAX_GOAL_IN_INSTRUCTION = 1899
"""The longest goal, in characters, that fits in an instruction. A longer goal is only referred to."""


class PddlScenario(Scenario, frozen=True):
    """A classical PDDL task.

    Attributes:
        domain: The domain's text, held once for all the scenarios that share it.
        problem: The problem's text.
    """

    world: Literal["pddl"] = "pddl"
    max_steps: StepLimit = 1000
    domain: Asset
    problem: Annotated[str, AfterValidator(as_saved_anywhere)]

    @model_validator(mode="after")
    def _can_be_parsed(self) -> Self:
        _ = self.task  # Parsing raises if the PDDL has a mistake.
        return self

    @cached_property
    def task(self) -> Task:
        """The parsed domain and problem."""
        domain = read_domain(self.domain.text, "<domain>")
        return read_problem(self.problem, "<problem>", domain)

    @cached_property
    def layout_id(self) -> str:
        """A digest of the domain, and of how many objects there are of each type."""
        types_of_objects = sorted(sorted(types) for types in self.task.objects.values())
        return digest(self.domain.hash + str(types_of_objects))

    def to_pddl(self) -> str:
        """Return the problem's text."""
        return self.problem + "\n"

    @property
    def ground_actions(self) -> list[str]:
        """What each action of the tensor view stands for, such as "(pick a)"."""
        return [format_fact(action) for action in pack(self).arrays.simulator.actions]

    @property
    def ground_facts(self) -> list[str]:
        """What each entry of the tensor view's observation stands for, such as "(on a b)"."""
        return [format_fact(fact) for fact in pack(self).arrays.simulator.facts]


def from_files(domain: PathLike, problem: PathLike) -> PddlScenario:
    """Make a scenario of a PDDL task.

    Args:
        domain: A path or PDDL text.
        problem: A path or PDDL text.

    Returns:
        The scenario, whose instruction states the goal and whose tags name the domain and the problem.

    Raises:
        InputError: If either cannot be read. The message gives the file, line and column.
    """
    domain_text, domain_file = text_and_name(domain, "domain")
    problem_text, problem_file = text_and_name(problem, "problem")
    # The scenario parses them too, but only here can an error name its file.
    task = read_problem(problem_text, problem_file, read_domain(domain_text, domain_file))

    goal = format_condition(task.goal, {})
    instruction = f"make {goal} true."
    if len(goal) > _MAX_GOAL_IN_INSTRUCTION:
        instruction = "reach the problem's goal."
    return PddlScenario(
        instruction=instruction,
        tags={"task": task.domain.name, "problem": task.name},
        domain=Asset(domain_text),
        problem=problem_text,
    )
