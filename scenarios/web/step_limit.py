"""Works out a scenario's step limit from the work that its task needs."""

from collections.abc import Collection, Iterable
from math import ceil

from .layouts import Layout
from .operations import Listing

_STEPS_PER_VISIT = 2
"""One step goes to a page, and one comes back."""


def step_limit(layout: Layout, witness_length: int, sections: Iterable[str], reading: int = 0) -> int:
    """Return enough steps to explore a site, and to do the task and any `reading` twice over.

    To explore is to try every link of the navigation, and to turn every page of the task's `sections`.
    """
    page_turns = sum(_page_count(layout, section) for section in set(sections))
    return _STEPS_PER_VISIT * len(layout.links) + page_turns + 2 * (reading + witness_length)


def reading_steps(layout: Layout, consulted: Collection[tuple[Listing, str]]) -> int:
    """Return enough steps to read these fields of every record, whether in a list or on its own page."""
    steps = 0
    for listing, field in consulted:
        steps += (
            _page_count(layout, listing.section) if field in listing.listed_fields else len(listing.records)
        )
    opened = {listing for listing, field in consulted if field not in listing.listed_fields}
    return steps + sum(_STEPS_PER_VISIT * len(listing.records) for listing in opened)


def _page_count(layout: Layout, section: str) -> int:
    kind = layout.writer.kind
    return ceil(kind.tables[kind.sections[section].table].filled_count / layout.writer.page_sizes[section])
