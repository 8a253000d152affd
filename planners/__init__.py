"""PDDL: read it, ground it, search it and validate plans. Nothing here knows a world."""
