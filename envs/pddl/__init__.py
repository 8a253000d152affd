"""Any classical PDDL task, as an environment."""
