"""Reads a kind of site from its TOML file: checks how its parts refer to each other, and fills in defaults.

`kinds.py` is the entry point, and runs the other modules in order. Each raises `ContentError` with the *keys*
that lead to a mistake, such as `("tasks", "cart", "goal")`, from which the file's line is found.
"""
