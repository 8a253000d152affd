"""The office's expert, and its `planner`."""
