"""The web world's agents: one that sees only the page, and the expert."""
