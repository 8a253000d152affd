"""The names of the views. They stand apart from `views.py` so that using them does not load numba."""

VIEWS = ("text", "facts", "tensor", "pixels")
"""The views that a world has by default."""
ALL_VIEWS = (*VIEWS, "multimodal")
NUMBERED_VIEWS = ("tensor", "pixels")
"""The views whose actions are numbers."""
