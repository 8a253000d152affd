"""The `afield` command. It only parses arguments and prints: all the work can also be done from Python.

Each command imports what it needs inside its functions, so that `afield --help` does not wait for numba.
"""
