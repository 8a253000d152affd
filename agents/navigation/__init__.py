"""The navigation world's planning agent and its expert."""
