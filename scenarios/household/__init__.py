"""Generated homes, and ALFWorld's games."""
