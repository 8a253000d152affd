"""The tasks of difficulty 3 to 5, which are composed from the goal language for any kind of site.

grammar.py draws the shape of a goal. clauses.py and descriptions.py fill that shape in with a site's records,
and word it. assembly.py makes the scenario.
"""
