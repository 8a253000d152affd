"""Curricula: they take outcomes, choose the next scenarios, and run nothing."""
