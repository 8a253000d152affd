"""What composed tasks, mutations and surprises share to place things. Kernels place all the others."""

from functools import lru_cache

from ...envs.navigation.scenario import Thing

FAR_SHARE = 0.3
"""The share of the free cells that count as far from the start."""
FAR_SHARE_OUTDOORS = 0.1
"""The same where there are no doors to hide things behind."""

make_thing = lru_cache(maxsize=32_768)(Thing)
"""A cached `Thing` constructor, since validating a thing takes longer than placing it."""


class NoRoom(Exception):
    """The random draws so far leave no room for what must be placed. Draw again."""
