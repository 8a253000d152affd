"""Generates web scenarios: a site of some kind, records for it, and a task on them.

`kind.py` is the format of a kind's TOML file, and `reader/` reads one. `layouts.py`, `listings.py` and
`forms.py` write a site of that kind, `records.py` and `tasks.py` draw its records and its task, and
`generator.py` puts them together.
"""
