"""The kernels that turn a seed and an index into a navigation scenario. `attempts.py` runs the others."""
