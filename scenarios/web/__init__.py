"""Generates web scenarios: sites built from the data files of their kinds, with a task on each."""
