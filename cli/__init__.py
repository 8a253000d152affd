"""The `afield` command: arguments and printing, and nothing that a Python caller would miss.

Each command imports its work inside its functions, so that `afield --help` does not wait for numba.
"""
