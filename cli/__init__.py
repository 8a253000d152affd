"""The `afield` command: arguments and printing, and nothing that a Python caller would miss."""
