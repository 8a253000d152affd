"""The web world's agents: a hand-built one that reads the page (`planner.py`), and the expert."""
