"""A PDDL problem with its domain, as a scenario."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from ...core.errors import PathLike
from ...planners.parser import read_domain, read_problem, text_and_name
from ...planners.task import Task, format_condition, format_fact
from ..asset import Asset, as_saved_anywhere
from ..scenario import Scenario, StepLimit, digest


class PddlScenario(Scenario, frozen=True):
    world: Literal["pddl"] = "pddl"
    max_steps: StepLimit = 1000
    domain: Asset
    problem: Annotated[str, AfterValidator(as_saved_anywhere)]

    @model_validator(mode="after")
    def _can_be_read(self) -> Self:
        _ = self.task
        return self

    @cached_property
    def task(self) -> Task:
        return read_problem(self.problem, "<problem>", read_domain(self.domain.text, "<domain>"))

    @cached_property
    def layout_id(self) -> str:
        """The domain, and how many objects there are of each type."""
        return digest(self.domain.hash + str(sorted(map(sorted, self.task.objects.values()))))

    def to_pddl(self) -> str:
        return self.problem + "\n"

    @property
    def ground_actions(self) -> list[str]:
        """What each action of the tensor view stands for."""
        from ..episode import pack

        return [format_fact(action) for action in pack(self).arrays.machine.actions]

    @property
    def ground_facts(self) -> list[str]:
        """What each entry of the tensor view's observation stands for."""
        from ..episode import pack

        return [format_fact(fact) for fact in pack(self).arrays.machine.facts]


def from_files(domain: PathLike, problem: PathLike) -> PddlScenario:
    """Each argument is a path or PDDL text."""
    (domain_text, domain_name), (text, name) = (
        text_and_name(domain, "domain"),
        text_and_name(problem, "problem"),
    )
    task = read_problem(text, name, read_domain(domain_text, domain_name))  # So that errors name the files.
    goal = format_condition(task.goal, {})
    return PddlScenario(
        instruction=f"make {goal} true." if len(goal) < 1900 else "reach the problem's goal.",
        tags={"task": task.domain.name, "problem": task.name},
        domain=Asset(domain_text),
        problem=text,
    )
