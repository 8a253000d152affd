"""Puts the debugger's page together from its template, its style and its scripts."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from ...core.data import packaged_text
from ...evaluation.reports.templates import template

_SCRIPTS = (
    "elements",
    "source",
    "place",
    "rows",
    "filters",
    "list",
    "comparison",
    "timeline",
    "step",
    "state",
    "notes",
    "graph",
    "episode",
    "updates",
    "main",
)
"""The files in `scripts/`. They are joined into one script, which main.js starts."""


def page_html(
    run_names: Sequence[str],
    *,
    has_report: bool,
    entries: Sequence[Sequence[Mapping[str, Any]]] | None = None,
    records: Mapping[tuple[int, int], str] | None = None,
    notices: Sequence[str] = (),
) -> str:
    """Return the page.

    Args:
        run_names: A name for each of its one or two runs.
        has_report: Whether the first run's `report.html` is beside the page, to link to.
        entries: Each run's list of episodes. Without them, the page asks its server for everything.
        records: Episodes' packed records, each under its run's index and its own number.
        notices: Sentences to show below the list.
    """
    script = "\n".join(packaged_text(__package__, f"scripts/{name}.js") for name in _SCRIPTS)
    return template(__package__, "page.html").render(
        data={"runNames": run_names, "entries": entries},
        is_served=entries is None,
        has_report=has_report,
        records=records or {},
        notices=notices,
        style=Markup(packaged_text(__package__, "page.css")),
        script=Markup(script),
        # The page's content security policy lets only the script with this hash run.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
