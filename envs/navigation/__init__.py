"""Grids with walls, doors, keys and missions, after MiniGrid and BabyAI."""
