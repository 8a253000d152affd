"""Showing episodes to people."""
