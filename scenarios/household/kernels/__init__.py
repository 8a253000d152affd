"""The kernels that draw homes, chores and witnesses. `generate.py` puts them together."""
