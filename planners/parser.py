"""Reads a PDDL domain and problem into a lifted task."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from ..core.errors import InputError, PathLike, did_you_mean, path_of, printable, read_text
from .formulas import MAX_UNDECLARED, OBJECT, Vocabulary, number, typed_list
from .s_expressions import MAX_BYTES, Form, parse
from .task import TRUE, Action, Axiom, Domain, Fact, Task, Types, format_fact, literals

MAX_TYPES = 2000

_SECTIONS = {
    "domain": (":requirements", ":types", ":constants", ":predicates", ":functions", ":derived", ":action"),
    "problem": (":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length"),
}
_UNSUPPORTED = {
    ":durative-action": "durative actions",
    ":process": "processes",
    ":event": "events",
    ":constraints": "trajectory constraints",
    ":task": "hierarchical tasks",
    ":method": "hierarchical tasks",
    ":htn": "hierarchical tasks",
}


def read_task(domain: PathLike, problem: PathLike) -> Task:
    """Each argument is a path or PDDL text."""
    rules = read_domain(*text_and_name(domain, "domain"))
    return read_problem(*text_and_name(problem, "problem"), rules)


def text_and_name(given: PathLike, role: str) -> tuple[str, str]:
    """The text that is given or that a path leads to, and what to call it in messages."""
    if isinstance(given, str) and _is_text(given):
        return given.removeprefix("\ufeff"), f"<{role}>"
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"the {role} must be a path or PDDL text, not {given!r:.60}")
    # Old files have Latin-1 in their comments. The parser refuses such a byte anywhere else.
    return read_text(path_of(given), MAX_BYTES, errors="replace"), os.fspath(given)


def _is_text(given: str) -> bool:
    if "\n" in given or given.lstrip("\ufeff \t")[:1] in "(;":
        return True
    is_stamped_step = re.match(r"\s*[0-9.]+\s*:\s*\(", given)
    return bool(is_stamped_step)


def as_lines(given: Iterable[str], role: str) -> list[str]:
    lines = list(given) if isinstance(given, Iterable) else None
    if lines is None or not all(isinstance(line, str) for line in lines):
        raise InputError(f'the {role} must be strings such as "(on a b)", not {given!r:.60}')
    return lines


@lru_cache(maxsize=8)
def read_domain(text: str, file: str) -> Domain:
    whole = parse(text, file)
    name, sections = _sections(whole, "domain")
    borrowed: dict[str, Form] = {}
    predicates: dict[str, tuple[Types, ...]] = {}
    functions: dict[str, tuple[Types, ...]] = {"total-cost": ()}
    words = Vocabulary(_ancestors(sections[":types"]), {}, predicates, functions, borrowed=borrowed)
    for section in sections[":constants"]:
        words.declare_objects(section)
    for section in sections[":predicates"]:
        for form in section.forms(1, "a predicate"):
            signature = tuple(types for _, types in words.variables(form, 1))
            if len(predicates.setdefault(form.word(0, "a predicate's name"), signature)) != len(signature):
                raise form.error(f"predicate '{form[0]}' is declared twice, with different arguments")
    for section in sections[":functions"]:
        for index, form in enumerate(section[1:], 1):
            if isinstance(form, Form):
                functions[form.word(0, "a function's name")] = tuple(t for _, t in words.variables(form, 1))
            elif form not in ("-", "number", "-number"):
                raise section.error(f"object fluents are not supported: '{form}' is not 'number'", index)

    axioms = [(_axiom(section, words), section) for section in sections[":derived"]]
    words.derived = frozenset(axiom.predicate for axiom, _ in axioms)
    actions: dict[str, Action] = {}
    for section in sections[":action"]:
        action = _action(section, words)
        if actions.setdefault(action.name, action) is not action:
            raise section.error(f"action '{action.name}' is defined twice", 1)
    for word, form in borrowed.items():
        form.warn(f"'{word}' is not among the constants, so the problem must declare it", form.index(word))
    if len(borrowed) > MAX_UNDECLARED:
        raise next(iter(borrowed.values())).error(
            f"{len(borrowed)} names are undeclared; list them in :constants"
        )
    places = {word: form.place(form.index(word)) for word, form in borrowed.items()}
    return Domain(
        name,
        words.ancestors,
        words.objects,
        predicates,
        functions,
        actions,
        _strata(axioms),
        places,
        words.borrowed_types if sections[":types"] else {},  # With none declared, none is a misspelling.
        _warnings(whole),
    )


def read_problem(text: str, file: str, domain: Domain) -> Task:
    whole = parse(text, file)
    name, sections = _sections(whole, "problem")
    words = Vocabulary(
        domain.ancestors, dict(domain.constants), domain.predicates, domain.functions, domain.derived
    )
    for section in sections[":domain"]:
        if section.word(1, "the domain's name") != domain.name:
            section.warn(f"the problem is for domain '{section[1]}', but the domain is '{domain.name}'", 1)
    for section in sections[":objects"]:
        words.declare_objects(section)
    for word, place in domain.borrowed.items():
        if word not in words.objects:
            hint = did_you_mean(word, [*words.objects, f"?{word}"])
            raise InputError(f"{place}: '{word}' is neither a constant nor an object of {file}{hint}")
    for kind, error in domain.borrowed_types.items():
        if not any(kind in types for word, types in words.objects.items() if word not in domain.constants):
            raise InputError(error)

    init, values = _init(sections[":init"], words)
    if len(sections[":goal"]) != 1:
        raise whole.error(f"a problem has one :goal, and this has {len(sections[':goal'])}")
    goal = sections[":goal"][0]
    if len(goal) > 2:
        raise goal.error("a goal is one condition; put its parts inside (and ...)", 2)
    condition = words.condition(goal.form(1, "a condition"), {})
    has_metric = any([_counts_costs(section) for section in sections[":metric"]])  # noqa: C419 (check them all)
    warnings = domain.warnings + _warnings(whole)
    return Task(domain, name, words.objects, init, values, condition, has_metric, warnings)


def read_facts(facts: Iterable[str], task: Task) -> tuple[Fact, ...]:
    """A state, given as facts such as "(on a b)"."""
    domain = task.domain
    words = Vocabulary(domain.ancestors, dict(task.objects), domain.predicates, {}, domain.derived)
    text = facts if isinstance(facts, str) else "\n".join(as_lines(facts, "state"))
    section = parse(f"(:init {text}\n)", "<state>")
    return _init([section], words)[0]


def _sections(whole: Form, role: str) -> tuple[str, dict[str, list[Form]]]:
    if whole.head != "define":
        raise whole.error(f"expected '(define ({role} NAME) ...)'", 0)
    title = whole.form(1, f"'{role} NAME'")
    if title.head != role:
        swapped = "; give the domain first, then the problem" if title.head in _SECTIONS else ""
        raise title.error(f"expected a {role}, found '{title.head}'{swapped}")
    sections: dict[str, list[Form]] = defaultdict(list)
    for section in whole.forms(2, "a section"):
        if section.head in _UNSUPPORTED:
            raise section.error(f"{_UNSUPPORTED[section.head]} ({section.head}) are not supported")
        if section.head not in _SECTIONS[role]:
            raise section.error(
                f"unknown section '{section.head}'{did_you_mean(section.head, _SECTIONS[role])}", 0
            )
        sections[section.head].append(section)
    return title.word(1, f"the {role}'s name"), sections


def _warnings(whole: Form) -> tuple[str, ...]:
    return tuple(printable(f"{place}: {message}") for message, place in whole.source.warnings.items())


def _ancestors(sections: list[Form]) -> dict[str, Types]:
    parents: dict[str, set[str]] = defaultdict(set, object=set())
    for section in sections:
        for index, above in typed_list(section, 1):
            parents[section[index]] |= above
            for parent in sorted(above):
                parents.setdefault(parent, set())
        if len(parents) > MAX_TYPES:
            raise section.error(f"there are more types than the limit of {MAX_TYPES}")
    ancestors = {}
    for name in parents:
        found, fresh = set(OBJECT), {name}
        while fresh:
            found |= fresh
            fresh = set().union(*(parents[member] for member in fresh)) - found
        ancestors[name] = frozenset(found)
    return ancestors


def _action(section: Form, words: Vocabulary) -> Action:
    name = section.word(1, "the action's name")
    keys = (":parameters", ":vars", ":precondition", ":effect")
    parts: dict[str, Form] = {}
    for index in range(2, len(section), 2):
        key = section.word(index, "one of " + ", ".join(keys))
        if key not in keys:
            raise section.error(f"unknown part '{key}' of action '{name}'{did_you_mean(key, keys)}", index)
        if key in parts:
            raise section.error(f"action '{name}' has {key} twice", index)
        parts[key] = section.form(index + 1, f"the {key[1:]}")
        if key == ":precondition" and not parts[key]:
            parts[key].warn("the precondition '()' was read as '(and)'")
    parameters, scope = words.bind(parts.get(":parameters", Form()), {})
    local_variables, scope = words.bind(parts.get(":vars", Form()), scope)
    precondition = words.condition(parts[":precondition"], scope) if ":precondition" in parts else TRUE
    effects, costs = words.effects(parts.get(":effect", Form()), scope)
    return Action(name, {**parameters, **local_variables}, precondition, effects, costs, len(local_variables))


def _axiom(section: Form, words: Vocabulary) -> Axiom:
    section.takes(2)
    head = section.form(1, "the derived predicate")
    name = head.word(0, "a predicate")
    if name not in words.predicates:
        raise head.error(f"unknown predicate '{name}'{did_you_mean(name, words.predicates)}", 0)
    parameters, scope = words.bind(head, {}, start=1)
    if len(parameters) != len(words.predicates[name]):
        raise head.error(f"'{name}' takes {len(words.predicates[name])} arguments, not {len(parameters)}")
    return Axiom(name, parameters, words.condition(section.form(2, "a condition"), scope))


def _strata(axioms: list[tuple[Axiom, Form]]) -> tuple[tuple[Axiom, ...], ...]:
    level = {axiom.predicate: 0 for axiom, _ in axioms}
    settled = False
    while not settled:
        settled = True
        for axiom, section in axioms:
            needs = [
                level[a.predicate] + (not a.positive) for a in literals(axiom.body) if a.predicate in level
            ]
            if (least := max(needs, default=0)) > level[axiom.predicate]:
                if least > len(level):
                    raise section.error(
                        f"derived predicate '{axiom.predicate}' rests on a cycle through 'not'"
                    )
                level[axiom.predicate], settled = least, False
    return tuple(
        tuple(axiom for axiom, _ in axioms if level[axiom.predicate] == stratum)
        for stratum in sorted(set(level.values()))
    )


def _init(sections: list[Form], words: Vocabulary) -> tuple[tuple[Fact, ...], dict[Fact, Fraction]]:
    facts: dict[Fact, None] = {}
    denied: dict[Fact, Form] = {}
    values: dict[Fact, Fraction] = {}
    forms = [form for section in sections for form in section.forms(1, "a fact")]
    if len(forms) == 1 and forms[0].head == "and":
        forms = forms[0].forms(1, "a fact")
    for form in forms:
        if form.head == "=":
            form.takes(2)
            function = words.atom(form.form(1, "a function"), {}, sort="function")
            key, value = (function.predicate, *function.terms), number(form, 2)
            if values.setdefault(key, value) != value:
                raise form.error(f"{format_fact(key)} is given two values")
        elif form.head == "not":
            form.takes(1)
            words.basic_atom(form.form(1, "a fact"), {})
            denied[tuple(form[1])] = form
        elif form.head == "at" and isinstance(form[-1], Form):
            raise form.error("timed initial literals are not supported")
        else:
            words.basic_atom(form, {})
            facts[tuple(form)] = None
    for fact, form in denied.items():
        if fact in facts:
            raise form.error(f"{format_fact(fact)} is said to be both true and false")
    return tuple(facts), values


def _counts_costs(metric: Form) -> bool:
    if metric[1:] in (["minimize", ["total-time"]], ["minimize", "total-time"]):
        return False
    if metric[1:] not in (["minimize", ["total-cost"]], ["minimize", "total-cost"]):
        raise metric.error("numeric fluents are not supported: the only metric is 'minimize (total-cost)'")
    return True
