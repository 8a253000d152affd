"""The household's planning agent and its expert."""
