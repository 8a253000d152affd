"""The other names that people call kinds of thing by, such as "sink" for a sinkbasin."""

from functools import cache

from ...core.data import packaged


def synonyms_of(kind: str) -> tuple[str, ...]:
    """Return a kind's other names, without their blanks."""
    return _synonyms().get(kind, ())


@cache
def _synonyms() -> dict[str, tuple[str, ...]]:
    listed = packaged(__package__, "synonyms.toml", dict[str, list[str]])
    return {kind: tuple(name.replace(" ", "") for name in names) for kind, names in listed.items()}
