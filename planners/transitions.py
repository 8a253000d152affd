"""A ground task as arrays, and the kernels that apply its actions and axioms to packed states."""

from typing import NamedTuple

from ..core.jit import Array, helper, inlined, kernel
from .ragged import Ragged, row
from .states import add_fact, all_hold, copy_state, deletes, fact_holds, make_true


class TaskArrays(NamedTuple):
    """A ground task as kernels read it. `encoding.py` builds it."""

    successor_tree: Array
    """int32 (nodes + 1, 3). See `successor_generator.py`."""
    preconditions: Ragged
    """For each action, its precondition's literals."""
    first_effect: Array
    """int32 (actions + 1,). The first effect of each action. An action's effects are consecutive."""
    effect_conditions: Ragged
    """For each effect, the literals that must hold for it to take place."""
    effect_literals: Ragged
    """For each effect, the literals that it brings about."""
    costs: Array
    """int64 (actions,). In multiples of `EncodedTask.cost_unit`."""
    first_axiom: Array
    """int32 (strata + 1,). The first axiom of each stratum. A stratum's axioms are consecutive."""
    axiom_heads: Array
    """int32 (axioms,). The fact that each axiom derives."""
    axiom_bodies: Ragged
    """For each axiom, the literals from which it derives that fact."""
    goal: Array
    """int32 (goal literals,)."""
    basic_words: int
    """How many of a state's words hold basic facts. The rest hold derived ones."""


@inlined
def is_applicable(task: TaskArrays, state: Array, action: int) -> bool:
    """Return whether an action's precondition holds in the state."""
    return all_hold(state, row(task.preconditions, action))


@inlined
def apply_effects(task: TaskArrays, state: Array, action: int, successor: Array) -> None:
    """Write into `successor` the basic facts after an action. Its derived facts are left for `apply_axioms`.

    The effects' conditions read the state before the action.
    """
    copy_state(state, successor)
    for deleting in (True, False):  # Deletes go first, so that a fact that is deleted and added holds.
        for effect in range(task.first_effect[action], task.first_effect[action + 1]):
            if all_hold(state, row(task.effect_conditions, effect)):
                for literal in row(task.effect_literals, effect):
                    if deletes(literal) == deleting:
                        make_true(successor, literal)


@inlined
def apply_axioms(task: TaskArrays, state: Array) -> None:
    """Work out a state's derived facts from its basic ones, in place."""
    if len(state) > task.basic_words:
        for word in range(task.basic_words, len(state)):
            state[word] = 0
        _derive_to_fixpoint(task.first_axiom, task.axiom_heads, task.axiom_bodies, state)


@helper
def _derive_to_fixpoint(first_axiom: Array, heads: Array, bodies: Ragged, state: Array) -> None:
    for stratum in range(len(first_axiom) - 1):
        changed = True
        while changed:
            changed = False
            for axiom in range(first_axiom[stratum], first_axiom[stratum + 1]):
                if not fact_holds(state, heads[axiom]) and all_hold(state, row(bodies, axiom)):
                    add_fact(state, heads[axiom])
                    changed = True


@helper
def apply_in_place(task: TaskArrays, state: Array, action: int, scratch: Array) -> None:
    """Turn a state into its successor by an action. `scratch` is a spare state, which is overwritten."""
    apply_effects(task, state, action, scratch)
    apply_axioms(task, scratch)
    copy_state(scratch, state)


@kernel
def add_derived_facts(task: TaskArrays, state: Array) -> None:
    """`apply_axioms`, for Python to call."""
    apply_axioms(task, state)
