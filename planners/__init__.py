"""A classical planner for PDDL, and a plan validator. Nothing here depends on any of afield's worlds.

A task passes through four stages, which `planner.py` puts together:

1. Parsing: `s_expressions.py`, `formulas.py` and `parser.py` make the lifted task of `task.py`.
2. Grounding: `reachability.py`, `joins.py` and `grounding.py` make the task of `ground_task.py`.
3. Encoding: `relevance.py` prunes the ground task, and `encoding.py` lays it out as arrays for numba.
4. Search: `greedy_search.py` with the heuristic in `ff.py`, or `astar_search.py` with the one in `lm_cut.py`.

`validate.py` checks plans with `plan_parser.py` and `semantics.py`, and shares only the first stage.
"""
