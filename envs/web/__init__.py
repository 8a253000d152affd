"""The web world: sites as data, run by one kernel."""
