"""Finds the file of a PDDL problem's domain, in the layouts that collections of problems have."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError, input_errors
from ..planners.parser import text_and_name
from ..planners.s_expressions import Source, code_of
from .load_cache import once_per_load

_DOMAIN_TITLE = re.compile(r"\s*\(\s*define\s*\(\s*domain\s+([^\s()]+)", re.IGNORECASE)
_DOMAIN_SECTION = re.compile(r"\(\s*:domain\s+([^\s()]+)", re.IGNORECASE)


class Heading(NamedTuple):
    is_domain: bool
    domain_name: str
    """In lower case. Empty for a problem that names no domain."""


def heading_of(file: Path) -> Heading:
    """Whether a PDDL file is a domain, and the name of the domain that it is or is for."""
    text, name = text_and_name(file, "problem")
    code = code_of(Source(name, text))
    if title := _DOMAIN_TITLE.match(code):
        return Heading(True, title[1].lower())
    section = _DOMAIN_SECTION.search(code)
    return Heading(False, section[1].lower() if section else "")


def find_domain(problem: Path) -> Path:
    """Return the domain's file, from the problem's own folder or else from those just above it.

    Raises `InputError` if there is none, or if several different ones fit equally well.
    """
    own = problem.parent
    parent = _above(own)
    wanted = once_per_load(heading_of, problem).domain_name
    for folder in (own, parent / "domains", parent):
        if found := _domain_in(folder, problem, wanted):
            return found
    # So far off, only the domain's own name shows that it belongs.
    if found := _only_one(_domains_called(wanted, _above(parent)), problem):
        return found
    raise InputError(
        f"{problem}: there is no domain.pddl or {problem.stem}-domain.pddl beside it, "
        "and no other file nearby defines its domain"
    )


def _above(folder: Path) -> Path:
    return Path(os.path.normpath(folder / ".."))


def _domain_in(folder: Path, problem: Path, wanted: str) -> Path | None:
    files = once_per_load(_pddl_files, folder)

    def domains(*stems: str) -> list[Path]:
        named = [files[stem] for stem in stems if stem in files]
        return [file for file in named if once_per_load(heading_of, file).is_domain]

    stem = problem.stem.lower()
    own_name = Path(os.path.abspath(problem)).parent.name.lower()  # noqa: PTH100  # A link keeps its name.
    specific = domains(f"{stem}-domain", f"{stem}_domain", f"domain-{stem}", f"domain_{stem}")
    if specific:
        return specific[0]
    conventional = domains(
        "domain",
        f"{stem.partition('-')[0]}-domain",  # Fast Downward's benchmarks: p01-airport1-p1.pddl.
        stem.replace("instance", "domain"),  # The competitions' archive: instances/instance-1.pddl.
        own_name,  # PDDLGym: blocks/problem1.pddl and blocks_test/problem2.pddl.
        own_name.removesuffix("_test"),
        "generated_domain",  # PlanBench.
    )
    for file in conventional:
        if once_per_load(heading_of, file).domain_name == wanted:
            return file
    if conventional and not wanted:
        return conventional[0]
    return _only_one(_domains_called(wanted, folder), problem) or next(iter(conventional), None)


def _pddl_files(folder: Path) -> dict[str, Path]:
    """By the lower-case stems of their names."""
    with input_errors(folder):
        found = sorted(folder.glob("[!.]*.[Pp][Dd][Dd][Ll]"))
    return {file.stem.lower(): file for file in found if file.is_file()}


def _domain_names(folder: Path) -> dict[Path, str]:
    names = {}
    for file in once_per_load(_pddl_files, folder).values():
        try:
            heading = once_per_load(heading_of, file)
        except InputError:  # It is reported if it is ever asked for.
            continue
        if heading.is_domain:
            names[file] = heading.domain_name
    return names


def _domains_called(wanted: str, folder: Path) -> list[Path]:
    return [file for file, name in once_per_load(_domain_names, folder).items() if name == wanted]


def _only_one(domains: list[Path], problem: Path) -> Path | None:
    texts = {text_and_name(file, "domain")[0]: file for file in domains}
    if len(texts) > 1:
        first, second, *_ = texts.values()
        raise InputError(
            f"{problem}: its domain could be {first} or {second}; put the right one beside it, as domain.pddl"
        )
    return next(iter(domains), None)
