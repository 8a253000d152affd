"""Curricula choose the next training scenarios from earlier outcomes. They play no episodes themselves."""
