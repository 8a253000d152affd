"""Reads a WorkBench folder as office scenarios."""
