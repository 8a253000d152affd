"""VirtualHome's expert, and its `planner`."""
