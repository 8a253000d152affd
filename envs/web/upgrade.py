"""Upgrades the sites that version 1 of the generator wrote, by adding the checks in upgrade.toml."""

from collections.abc import Container
from functools import cache

from pydantic import BaseModel

from ...core.data import packaged


class _Commit(BaseModel, frozen=True, extra="forbid"):
    """Statements that commit an action, and the checks that must come before them."""

    effect: str
    checks: tuple[str, ...]


class _Upgrade(BaseModel, frozen=True, extra="forbid"):
    """The contents of upgrade.toml. A site that has all of `variables` is taken to be a generated site."""

    variables: tuple[str, ...]
    commits: tuple[_Commit, ...]


@cache
def _load_upgrade() -> _Upgrade:
    return packaged(__package__, "upgrade.toml", _Upgrade)


def upgraded(line: str, variables: Container[str]) -> str:
    """A site's line with the checks that upgrade.toml has for it. Users' own sites stay as they are."""
    if "notice = " not in line:  # Every line that commits an action sets the notice.
        return line
    upgrade = _load_upgrade()
    is_generated = all(name in variables for name in upgrade.variables)
    if not is_generated:
        return line
    for commit in upgrade.commits:
        if commit.effect in line:
            missing = [check for check in commit.checks if check not in line]
            return line.replace(commit.effect, "; ".join([*missing, commit.effect]))
    return line
