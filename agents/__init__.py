"""Deciding what to do, and each world's privileged expert."""
