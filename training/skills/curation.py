"""Brings one world's skills up to date with new demonstrations: adds, merges and retires them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from ...agents.skills.library import MAX_EXAMPLES, MAX_NAME_LENGTH, MAX_PATTERNS, Evidence, Retired, Skill
from ...agents.skills.patterns import filled_in
from .cues import cues_for
from .demonstration import Demonstration
from .induction import skill_from
from .replay import MAX_REPLAYS, tried, works
from .stretches import Stretch, outline_of, stretches_by_outline, unused_name

MAX_SKILLS = 30
"""Of one world. Every further skill makes an agent's choice wider, and a model's prompt longer."""
_MAX_PLAIN_RUNS = 6
"""Of the new skills that only repeat a run of moves. There are very many such runs, and they overlap."""
_MIN_SCENARIOS = 3
_MIN_WORKED = 2
_MIN_SHARE_WORKED = 0.6
_MAX_CANDIDATES = 120


def curated(
    old: Sequence[Skill], demonstrations: Sequence[Demonstration], proposed: Sequence[Skill], world: str
) -> tuple[list[Skill], list[Retired]]:
    """Return the skills to keep, the most useful first, and those of `old` that are retired.

    `proposed` holds further candidates, which have been tried by replay already.
    """
    groups = stretches_by_outline(demonstrations)
    kept: list[Skill] = []
    retired = []
    for skill in old:
        stretches = groups.pop(outline_of(skill), [])
        updated = _tried_with(stretches, demonstrations, skill) if stretches else None
        updated = updated or tried(skill, demonstrations)
        if _has_failed(updated):
            evidence = updated.evidence
            reason = f"it worked in only {evidence.worked} of {evidence.replays} replays"
            retired.append(Retired(name=skill.name, world=world, reason=reason))
        else:
            kept.append(updated)

    outlines = set(map(outline_of, kept))
    for skill in filter(is_proven, proposed):
        if outline_of(skill) not in outlines:
            outlines.add(outline_of(skill))
            groups.pop(outline_of(skill), None)
            kept.append(_with_unused_name(skill, [*old, *kept]))
    for skill in islice(_proven_among(list(groups.values()), demonstrations), MAX_SKILLS):
        kept.append(_with_unused_name(skill, [*old, *kept]))

    kept.sort(key=lambda skill: -_worth(skill))
    old_names = {skill.name for skill in old}
    for skill in kept[MAX_SKILLS:]:
        if skill.name in old_names:
            retired.append(Retired(name=skill.name, world=world, reason="others save more decisions"))
    return kept[:MAX_SKILLS], retired


def is_proven(skill: Skill) -> bool:
    """Whether a skill has worked often enough to be added, and saves decisions."""
    return skill.evidence.worked >= _MIN_WORKED and skill.evidence.saved > 0 and not _has_failed(skill)


def _has_failed(skill: Skill) -> bool:
    evidence = skill.evidence
    return evidence.replays >= _MIN_WORKED and evidence.worked < _MIN_SHARE_WORKED * evidence.replays


def _worth(skill: Skill) -> float:
    """The decisions that a skill can be expected to save. One that was never replayed is a person's own."""
    evidence = skill.evidence
    return evidence.saved * evidence.worked / evidence.replays if evidence.replays else float("inf")


def _proven_among(groups: list[list[Stretch]], demonstrations: Sequence[Demonstration]) -> Iterator[Skill]:
    """Yield a skill for each group of stretches that passes its replays, the most promising first."""
    recurring = [group for group in groups if len(_by_demonstration(group)) >= _MIN_SCENARIOS]
    recurring.sort(key=lambda group: -sum(stretch.end - stretch.use.start for stretch in group))
    plain_runs = 0
    candidates = 0
    for group in recurring:
        is_plain_run = not any(stretch.use.arguments or stretch.longest_gap for stretch in group)
        if is_plain_run and plain_runs == _MAX_PLAIN_RUNS:
            continue
        skill = _tried_with(group, demonstrations)
        if skill:
            plain_runs += is_plain_run
            yield skill
        candidates += 1
        if candidates == _MAX_CANDIDATES:
            return


def _tried_with(
    stretches: list[Stretch], demonstrations: Sequence[Demonstration], old: Skill | None = None
) -> Skill | None:
    """Return the skill that the stretches make, merged with any old one, or None if it fails its replays.

    Each replay is of the skill as it would be without the scenario that it is tried in.
    """
    outcomes = []
    for demonstration, own in islice(_by_demonstration(stretches).items(), MAX_REPLAYS):
        others = [stretch for stretch in stretches if stretch.use.demonstration is not demonstration]
        trial = _merged(old, skill_from(others)) if others else old
        assert trial
        arguments = dict(zip(trial.parameters, own[0].use.arguments.values(), strict=True))
        outcomes.append(works(trial, own[0].use._replace(arguments=arguments)))
    cues = cues_for([stretch.use for stretch in stretches], demonstrations)
    skill = _merged(old, skill_from(stretches).model_copy(update={"cues": cues}))
    evidence = skill.evidence + Evidence(replays=len(outcomes), worked=sum(outcomes))
    skill = skill.model_copy(update={"evidence": evidence})
    has_commands_to_save = len(skill.steps) > 1 or skill.steps[0].search or skill.steps[0].then
    return skill if is_proven(skill) and has_commands_to_save else None


def _by_demonstration(stretches: Sequence[Stretch]) -> dict[Demonstration, list[Stretch]]:
    grouped: defaultdict[Demonstration, list[Stretch]] = defaultdict(list)
    for stretch in stretches:
        grouped[stretch.use.demonstration].append(stretch)
    return grouped


def _merged(old: Skill | None, new: Skill) -> Skill:
    """Return one skill with the patterns and examples of two that have one outline, and the old names."""
    if old is None:
        return new
    renamed = {name: f"{{{old_name}}}" for name, old_name in zip(new.parameters, old.parameters, strict=True)}
    old_share = old.evidence.uses / (old.evidence.uses + new.evidence.uses)
    steps = []
    for old_step, new_step in zip(old.steps, new.steps, strict=True):
        changes: dict[str, object] = {"typed": old_step.typed or new_step.typed}
        for key in ("do", "search", "then"):
            patterns = [filled_in(pattern, renamed) for pattern in getattr(new_step, key)]
            changes[key] = _blended(getattr(old_step, key), patterns, old_share)[:MAX_PATTERNS]
        steps.append(old_step.model_copy(update=changes | {"limit": max(old_step.limit, new_step.limit)}))
    parameters = {
        name: tuple(dict.fromkeys(chain(examples, more)))[:MAX_EXAMPLES]
        for (name, examples), more in zip(old.parameters.items(), new.parameters.values(), strict=True)
    }
    cues = tuple(dict.fromkeys(old.cues + new.cues))[:MAX_EXAMPLES] if old.cues and new.cues else ()
    evidence = old.evidence + new.evidence
    return old.model_copy(
        update={"steps": tuple(steps), "parameters": parameters, "cues": cues, "evidence": evidence}
    )


def _blended(first: Sequence[str], second: Sequence[str], first_share: float) -> tuple[str, ...]:
    """Return the patterns of two lists, in the order of their weighted mean places, each from 0 to 1."""
    in_first = {pattern: place / len(first) for place, pattern in enumerate(first)}
    in_second = {pattern: place / len(second) for place, pattern in enumerate(second)}
    places = in_first | in_second
    for pattern in in_first.keys() & in_second.keys():
        places[pattern] = first_share * in_first[pattern] + (1 - first_share) * in_second[pattern]
    return tuple(sorted(places, key=places.__getitem__))


def _with_unused_name(skill: Skill, others: Sequence[Skill]) -> Skill:
    stem = skill.name[: MAX_NAME_LENGTH - len("_999")]  # With its number, it must still fit in the file.
    return skill.model_copy(update={"name": unused_name(stem, {other.name for other in others})})
