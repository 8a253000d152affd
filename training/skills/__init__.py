"""Learns skills from won episodes: induces them, tries them by replay, and keeps a library up to date."""
