"""Reads wording.toml, which has the sentences of composed tasks."""

from pydantic import BaseModel

from ....core.data import packaged


class Phrasing(BaseModel, frozen=True, extra="forbid"):
    """One way to word each operator. wording.toml says what fills the braces."""

    change: str
    every: str
    scarce: str
    limit: str
    exact: str
    not_a_candidate: str
    avoid: str
    in_order: str
    condition: str
    any_order: str
    then: str
    also: str
    instead: str


class RuleWording(BaseModel, frozen=True, extra="forbid"):
    """The words of a site's written rules."""

    titles: tuple[str, ...]
    amendment_titles: tuple[str, ...]
    test: str
    preamble: str
    admits: str
    bars: str
    see_also: str
    amendment: str
    proposal: str


class _Wording(BaseModel, frozen=True, extra="forbid"):
    as_at_the_start: str
    counted_once: str
    parts_may_overlap: str
    scope_of_order: str
    exact_total: str
    when_impossible: str
    locked: tuple[str, ...]
    rules: RuleWording
    seen: dict[str, Phrasing]
    held_out: dict[str, Phrasing]


WORDING = packaged(__package__, "wording.toml", _Wording)
RULES = WORDING.rules
