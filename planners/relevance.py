"""Relevance analysis: works back from the goal to find what can bear on it, before and after grounding."""

from collections import defaultdict
from itertools import chain

from .ground_task import TRUE_LITERAL, Conjunction, GroundAction, GroundTask, fact_number, negation
from .limits import Limits
from .task import Action, Axiom, Condition, Task, literals_in


def predicates_set_by(action: Action) -> set[str]:
    """Return the predicates that an action's effects add or delete."""
    return {literal.predicate for effect in action.effects for literal in effect.literals}


def relevant_schemas(task: Task) -> tuple[list[Action], list[list[Axiom]]]:
    """Return the action schemas, and the axioms by stratum, that set a relevant predicate.

    A predicate is relevant if it is in the goal, or in a condition of an action or axiom that sets a relevant
    predicate.
    """
    actions = task.domain.actions.values()
    strata = task.domain.strata
    # For each predicate, the conditions of each action or axiom that sets it.
    conditions_of_setters: dict[str, list[list[Condition]]] = defaultdict(list)
    for action in actions:
        conditions = [action.precondition, *(effect.condition for effect in action.effects)]
        for predicate in predicates_set_by(action):
            conditions_of_setters[predicate].append(conditions)
    for axiom in chain(*strata):
        conditions_of_setters[axiom.predicate].append([axiom.body])

    relevant: set[str] = set()
    pending = [task.goal]
    while pending:
        for literal in literals_in(pending.pop()):
            relevant.add(literal.predicate)
            for conditions in conditions_of_setters.pop(literal.predicate, ()):
                pending += conditions
                conditions.clear()  # The action's other predicates share this list, so it is queued once.

    relevant_actions = [action for action in actions if predicates_set_by(action) & relevant]
    relevant_strata = [[axiom for axiom in stratum if axiom.predicate in relevant] for stratum in strata]
    return relevant_actions, relevant_strata


def relevant_facts_and_actions(
    task: GroundTask, goal: list[int], limits: Limits
) -> tuple[set[int], list[GroundAction]]:
    """Return the numbers of the facts that the goal's literals need, and the actions that achieve them.

    A literal is needed if it is in the goal, or in the precondition of an action that achieves a needed one.
    """
    achievers: dict[int, list[int]] = defaultdict(list)  # From a literal to actions' numbers.
    # For each fact, the conditions of the effects and the bodies of the axioms that decide its value.
    deciding_conditions: dict[int, list[Conjunction]] = defaultdict(list)
    for action_number, action in enumerate(limits.watch(task.actions)):
        for condition, literals in action.effects:
            for literal in literals:
                achievers[literal].append(action_number)
                if condition:
                    deciding_conditions[fact_number(literal)].append(condition)
    for axiom in task.axioms:
        deciding_conditions[axiom.head].append(axiom.body)

    needed: set[int] = set()
    useful_actions: set[int] = set()
    frontier = {TRUE_LITERAL, *goal}
    while frontier:
        limits.check()
        needed |= frontier
        new_actions: set[int] = set()
        in_conditions: set[int] = set()
        for literal in frontier:
            new_actions.update(achievers.get(literal, ()))
            in_conditions.update(*deciding_conditions.pop(fact_number(literal), ()))
        new_actions -= useful_actions
        useful_actions |= new_actions

        # A plan may have to make an effect's condition or an axiom's body true, or to make it false.
        frontier = in_conditions | set(map(negation, in_conditions))
        for action_number in new_actions:
            frontier.update(task.actions[action_number].precondition)
        frontier -= needed

    return set(map(fact_number, needed)), [task.actions[number] for number in sorted(useful_actions)]
