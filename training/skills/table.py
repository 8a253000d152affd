"""Lays out a library of skills for printing."""

from ...agents.skills.library import Library
from ...evaluation.reports.tables import ResultTable


def skills_table(library: Library) -> ResultTable:
    """Return a row for each skill, with the evidence for it."""
    rows = []
    for skill in library.skills:
        evidence = skill.evidence
        worked = f"{evidence.worked} of {evidence.replays}"
        rows.append([skill.signature, skill.world, str(evidence.uses), str(evidence.saved), worked])
    title = f"Skills: {len(library.skills)} kept, {len(library.retired)} retired"
    return ResultTable(title, ["skill", "world", "uses", "decisions saved", "replays that worked"], rows)
