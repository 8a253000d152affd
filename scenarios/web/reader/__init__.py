"""Reads a kind of site from its TOML file: checks how its parts refer to each other, and fills in defaults.

`kinds.py` is the way in. It runs the other modules in order, and each raises `ContentError` with the keys of
a mistake, from which the line is found.
"""
