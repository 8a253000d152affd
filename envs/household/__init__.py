"""Homes with rooms, furniture and things to fetch, heat, cool, clean and slice."""
