"""Loads the kinds of site: the built-in ones from `kinds/`, and a user's from their content files."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from pydantic import BaseModel

from ....core.data import packaged
from ...content import ContentError, ContentFile
from ..kind import ACCOUNT, BUILT_IN_KINDS, LOGIN, Action, Field, SiteKind, Table
from .actions import complete_actions
from .checks import check_not_reserved, label_from
from .fields import complete_fields
from .hold_outs import check_no_leaks, complete_hold_outs
from .tables import complete_tables
from .tasks import complete_tasks
from .trial import try_tasks

_DATA_PACKAGE = __package__.rpartition(".")[0]
_DEFAULT_FILLERS = ("Help", "News", "Common questions", "How it works", "Service status")


class _Common(BaseModel, extra="forbid"):
    """kinds/common.toml: the account and the way to sign in, which every kind has."""

    pools: dict[str, tuple[str, ...]]
    fields: dict[str, Field]
    tables: dict[str, Table]
    actions: dict[str, Action]


class HeldOut(BaseModel, frozen=True, extra="forbid"):
    """held_out.toml: what the test splits hold out of the built-in kinds, kept apart from the rest."""

    domains: tuple[str, ...]
    tasks: tuple[str, ...]
    combinations: tuple[str, ...]
    phrasings: dict[str, dict[str, str]]


@cache
def held_out() -> HeldOut:
    """Return what the built-in kinds hold out."""
    return packaged(_DATA_PACKAGE, "held_out.toml", HeldOut)


@cache
def built_in_kinds() -> Mapping[str, SiteKind]:
    """Return the kinds that come with the package, by name."""
    kinds = {}
    for name in BUILT_IN_KINDS:
        kind = packaged(_DATA_PACKAGE, f"kinds/{name}.toml", SiteKind)
        _mark_held_out(kind)
        _complete(kind)
        kinds[name] = kind
    return kinds


def kinds_with(files: Sequence[ContentFile]) -> dict[str, SiteKind]:
    """Return the built-in kinds and those of a user's files, by name.

    Raises:
        InputError: If a file has a mistake. The message names its line.
    """
    kinds = dict(built_in_kinds())
    for file in files:
        kind = _read_users_kind(file)
        with file.mistakes():
            if kind.name in kinds:
                raise ContentError(["name"], f"another content file has the kind {kind.name!r}")
            check_no_leaks(kind, kinds.values())
        kinds[kind.name] = kind
    return kinds


@lru_cache(maxsize=128)
def _read_users_kind(file: ContentFile) -> SiteKind:
    table: dict[str, Any] = file.table("web")
    with file.mistakes():
        kind = SiteKind.model_validate(table)
        if kind.is_built_in:
            raise ContentError(["name"], f"{kind.name!r} is a built-in kind; choose another name")
        _complete(kind)
        complete_hold_outs(kind)
        try_tasks(kind)
    return kind


def _mark_held_out(kind: SiteKind) -> None:
    """Copy what held_out.toml says of a built-in kind into the attributes that a user's file sets itself."""
    held = held_out()
    kind.held_out = kind.name in held.domains
    if kind.held_out:
        return
    for name, task in kind.tasks.items():
        task.held_out = name in held.tasks
        own_combinations = [tag for tag in held.combinations if tag.startswith(f"{name}/")]
        task.held_out_groups = tuple(tag.removeprefix(f"{name}/") for tag in own_combinations)
        task.held_out_phrasings = dict(held.phrasings.get(name, {}))


def _complete(kind: SiteKind) -> None:
    title = label_from(kind.name)
    kind.titles = kind.titles or (f"{title} Online", f"My {title}", f"{title} Direct")
    kind.fillers = kind.fillers or _DEFAULT_FILLERS
    _add_common_parts(kind)
    complete_fields(kind)
    complete_tables(kind)
    complete_actions(kind)
    complete_tasks(kind)


def _add_common_parts(kind: SiteKind) -> None:
    """Add common.toml. A kind may replace its pools and fields, except for those that signing in needs."""
    common = packaged(_DATA_PACKAGE, "kinds/common.toml", _Common)
    common_account = common.tables[ACCOUNT]
    for name in kind.fields:
        check_not_reserved(("fields", name), name, common_account.columns)
    for name in kind.actions:
        check_not_reserved(("actions", name), name, [LOGIN])
    kind.pools = common.pools | kind.pools
    kind.fields = common.fields | kind.fields
    kind.actions |= common.actions

    account = kind.tables.setdefault(ACCOUNT, Table())
    if account.model_fields_set - {"fields", "blank"}:
        raise ContentError(
            ("tables", ACCOUNT),
            "this built-in table is the user's own record, and takes only `fields` and `blank`; "
            "give a table of many records another name",
        )
    account.count = 1
    account.fields = common_account.fields + account.fields
    account.blank = common_account.blank + account.blank
    secrets = [name for name, field in kind.fields.items() if field.secret]
    edited = [name for action in kind.actions.values() if action.edits == ACCOUNT for name in action.fields]
    for name in secrets + edited:
        if name in account.columns or name not in kind.fields:
            continue
        if kind.fields[name].has_values:
            account.fields += (name,)
        else:
            account.blank += (name,)
