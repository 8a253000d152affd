"""WebShop's agents: a hand-built script that reads the pages (`planner.py`), and the expert."""
