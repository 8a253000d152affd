"""Household scenarios: generated homes, users' own content for them, and ALFWorld's games."""
