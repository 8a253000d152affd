"""Finds the file of a PDDL problem's domain, in the layouts that collections of problems have."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError, input_errors
from ..planners.inputs import text_and_name
from ..planners.s_expressions import Source, code_of
from .load_cache import once_per_load

_DOMAIN_TITLE = re.compile(r"\s*\(\s*define\s*\(\s*domain\s+([^\s()]+)", re.IGNORECASE)
_DOMAIN_SECTION = re.compile(r"\(\s*:domain\s+([^\s()]+)", re.IGNORECASE)


class _Header(NamedTuple):
    """What a PDDL file says of itself, found without parsing it."""

    is_domain: bool
    domain_name: str
    """In lower case, the domain that the file defines or, in a problem, asks for. Empty if it names none."""


def is_domain(file: Path) -> bool:
    """Return whether a PDDL file defines a domain. Raises `InputError` if it cannot be read."""
    return once_per_load(_read_header, file).is_domain


def find_domain(problem: Path) -> Path:
    """Return the domain's file, from the problem's own folder or else from those just above it.

    Raises `InputError` if there is none, or if several different ones fit equally well.
    """
    parent = _folder_above(problem.parent)
    for folder in (problem.parent, parent / "domains", parent):
        domain = _domain_in(folder, problem)
        if domain is not None:
            return domain
    # Two folders up, a file's name proves nothing, so the file must declare the domain that is asked for.
    domain = _domain_by_declared_name(_folder_above(parent), problem)
    if domain is not None:
        return domain
    raise InputError(
        f"{problem}: there is no domain.pddl or {problem.stem}-domain.pddl beside it, "
        "and no other file nearby defines its domain"
    )


def _domain_in(folder: Path, problem: Path) -> Path | None:
    """Return the file in this folder that is most likely to be the problem's domain, or None.

    In order of preference, that is a file named after the problem, such as `p01-domain.pddl`; a file with a
    conventional name that declares the right domain; any file that declares the right domain; and any file
    with a conventional name.
    """
    stem = problem.stem.lower()
    stems_after_problem = [f"{stem}-domain", f"{stem}_domain", f"domain-{stem}", f"domain_{stem}"]
    named_after_problem = _domains_with_stems(folder, stems_after_problem)
    if named_after_problem:
        return named_after_problem[0]

    wanted_name = _domain_name(problem)
    conventional = _domains_with_stems(folder, _conventional_stems(problem))
    for file in conventional:
        if not wanted_name or _domain_name(file) == wanted_name:
            return file

    by_declared_name = _domain_by_declared_name(folder, problem)
    if by_declared_name is not None:
        return by_declared_name
    # This file declares another domain than the problem asks for, and the parser will warn of that.
    if conventional:
        return conventional[0]
    return None


def _conventional_stems(problem: Path) -> list[str]:
    """What the well-known collections would call this problem's domain file, without its ending."""
    stem = problem.stem.lower()
    folder_name = Path(os.path.abspath(problem)).parent.name.lower()  # noqa: PTH100  # A link keeps its name.
    return [
        "domain",
        f"{stem.partition('-')[0]}-domain",  # Fast Downward's benchmarks: p01-airport1-p1.pddl.
        stem.replace("instance", "domain"),  # The competitions' archive: instances/instance-1.pddl.
        folder_name,  # PDDLGym: blocks/problem1.pddl and blocks_test/problem2.pddl.
        folder_name.removesuffix("_test"),
        "generated_domain",  # PlanBench.
    ]


def _domains_with_stems(folder: Path, stems: list[str]) -> list[Path]:
    """The folder's domain files that have these lower-case stems, in the stems' order."""
    files_by_stem = once_per_load(_pddl_files_by_stem, folder)
    files = [files_by_stem[stem] for stem in stems if stem in files_by_stem]
    return [file for file in files if is_domain(file)]


def _domain_by_declared_name(folder: Path, problem: Path) -> Path | None:
    """Return the folder's file that defines the domain that the problem names, or None.

    Raises `InputError` if two files with different text both define that domain.
    """
    wanted_name = _domain_name(problem)
    files = [file for file, name in once_per_load(_declared_names, folder).items() if name == wanted_name]
    if not files:
        return None
    files_by_text = {}
    for file in files:
        text, _ = text_and_name(file, "domain")
        files_by_text[text] = file
    if len(files_by_text) > 1:
        first, second, *_ = files_by_text.values()
        raise InputError(
            f"{problem}: its domain could be {first} or {second}; put the right one beside it, as domain.pddl"
        )
    return files[0]


def _declared_names(folder: Path) -> dict[Path, str]:
    """For each domain file in the folder, the name of the domain that it defines."""
    names = {}
    for file in once_per_load(_pddl_files_by_stem, folder).values():
        try:
            header = once_per_load(_read_header, file)
        except InputError:  # An unreadable file is reported only when that file itself is needed.
            continue
        if header.is_domain:
            names[file] = header.domain_name
    return names


def _pddl_files_by_stem(folder: Path) -> dict[str, Path]:
    """The folder's PDDL files, but for hidden ones, by the lower-case stems of their names."""
    with input_errors(folder):
        paths = sorted(folder.glob("[!.]*.[Pp][Dd][Dd][Ll]"))
    return {path.stem.lower(): path for path in paths if path.is_file()}


def _domain_name(file: Path) -> str:
    return once_per_load(_read_header, file).domain_name


def _read_header(file: Path) -> _Header:
    text, name = text_and_name(file, "problem")
    code = code_of(Source(name, text))
    title = _DOMAIN_TITLE.match(code)
    if title:
        return _Header(is_domain=True, domain_name=title[1].lower())
    section = _DOMAIN_SECTION.search(code)
    if section:
        return _Header(is_domain=False, domain_name=section[1].lower())
    return _Header(is_domain=False, domain_name="")


def _folder_above(folder: Path) -> Path:
    """Return the folder's parent. Unlike `folder.parent`, this gives ".." for "."."""
    return Path(os.path.normpath(folder / ".."))
