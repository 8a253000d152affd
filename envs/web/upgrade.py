"""Gives sites that version 1 of the generator wrote the checks that their commits lack."""

from collections.abc import Container
from functools import cache

from pydantic import BaseModel

from ...core.data import packaged


class _Commit(BaseModel, frozen=True, extra="forbid"):
    effect: str
    checks: tuple[str, ...]


class _Upgrade(BaseModel, frozen=True, extra="forbid"):
    variables: tuple[str, ...]
    commits: tuple[_Commit, ...]


@cache
def _upgrade() -> _Upgrade:
    return packaged(__package__, "upgrade.toml", _Upgrade)


def upgraded(line: str, variables: Container[str]) -> str:
    """A site's line with the checks that upgrade.toml has for it. Lines of typed sites stay as they are."""
    if "notice = " not in line or not all(name in variables for name in _upgrade().variables):
        return line
    for commit in _upgrade().commits:
        if commit.effect in line:
            missing = [check for check in commit.checks if check not in line]
            return line.replace(commit.effect, "; ".join([*missing, commit.effect]))
    return line
