"""Composes the household's tasks of difficulty 3 to 5 from the goal language."""
