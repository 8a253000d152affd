"""Parses a PDDL domain and problem into a lifted task.

Every function here raises `InputError`, with the file, line and column, at a mistake in the PDDL.
"""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from ..core.errors import InputError, PathLike, did_you_mean, printable
from .formulas import MAX_UNDECLARED, OBJECT, FormulaParser, parse_number, typed_list
from .inputs import join_lines, text_and_name
from .limits import watched
from .s_expressions import Form, parse
from .task import TRUE, Action, Axiom, Condition, Domain, Fact, Task, Types, format_fact, literals_in

MAX_TYPES = 2000

_SECTIONS = {
    "domain": (":requirements", ":types", ":constants", ":predicates", ":functions", ":derived", ":action"),
    "problem": (":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length"),
}
_UNSUPPORTED_SECTIONS = {
    ":durative-action": "durative actions",
    ":process": "processes",
    ":event": "events",
    ":constraints": "trajectory constraints",
    ":task": "hierarchical tasks",
    ":method": "hierarchical tasks",
    ":htn": "hierarchical tasks",
}
_ACTION_PARTS = (":parameters", ":vars", ":precondition", ":effect")


def read_task(domain: PathLike, problem: PathLike) -> Task:
    """Parse a domain and a problem, each a path or PDDL text."""
    domain_text, domain_file = text_and_name(domain, "domain")
    parsed_domain = read_domain(domain_text, domain_file)
    problem_text, problem_file = text_and_name(problem, "problem")
    return read_problem(problem_text, problem_file, parsed_domain)


@lru_cache(maxsize=8)
def read_domain(text: str, file: str) -> Domain:
    """Parse a domain's text. `file` is what messages call it."""
    definition = parse(text, file)
    name, sections = _name_and_sections(definition, "domain")

    ancestors = _type_ancestors(sections[":types"])
    formulas = FormulaParser(ancestors, objects={}, predicates={}, functions={}, allows_undeclared=True)
    for section in sections[":constants"]:
        formulas.declare_objects(section)
    formulas.predicates = _predicates(sections[":predicates"], formulas)
    formulas.functions = _functions(sections[":functions"], formulas)

    axioms = [_axiom(section, formulas) for section in sections[":derived"]]
    formulas.derived = frozenset(axiom.predicate for axiom in axioms)
    actions = _actions(sections[":action"], formulas)
    undeclared_objects = _report_undeclared_objects(formulas.undeclared_objects)

    return Domain(
        name=name,
        ancestors=formulas.ancestors,
        constants=formulas.objects,
        predicates=formulas.predicates,
        functions=formulas.functions,
        actions=actions,
        strata=_stratify(axioms, sections[":derived"]),
        undeclared_objects=undeclared_objects,
        # If the domain has no `:types`, an undeclared type cannot be a misspelling, so it is never an error.
        undeclared_types=formulas.undeclared_types if sections[":types"] else {},
        warnings=_warnings(definition),
    )


def read_problem(text: str, file: str, domain: Domain) -> Task:
    """Parse the text of a problem for this domain. `file` is what messages call it."""
    definition = parse(text, file)
    name, sections = _name_and_sections(definition, "problem")
    for section in sections[":domain"]:
        domain_name = section.word(1, "the domain's name")
        if domain_name != domain.name:
            section.warn(f"the problem is for domain '{domain_name}', but the domain is '{domain.name}'", 1)

    formulas = FormulaParser(
        domain.ancestors, dict(domain.constants), domain.predicates, domain.functions, domain.derived
    )
    for section in sections[":objects"]:
        formulas.declare_objects(section)
    _check_declares_what_domain_lacks(formulas.objects, domain, file)

    init, function_values = _initial_state(sections[":init"], formulas)
    goal = _goal(definition, sections[":goal"], formulas)
    metrics_count_costs = [_counts_costs(section) for section in sections[":metric"]]
    return Task(
        domain=domain,
        name=name,
        objects=formulas.objects,
        init=init,
        function_values=function_values,
        goal=goal,
        has_metric=any(metrics_count_costs),
        warnings=domain.warnings + _warnings(definition),
    )


def read_facts(facts: Iterable[str], task: Task) -> tuple[Fact, ...]:
    """Parse a state of the task, given as facts such as "(on a b)": a list of them, or one string."""
    domain = task.domain
    formulas = FormulaParser(
        domain.ancestors, dict(task.objects), domain.predicates, functions={}, derived=domain.derived
    )
    text = facts if isinstance(facts, str) else join_lines(facts, "state")
    section = parse(f"(:init {text}\n)", "<state>")
    state, _ = _initial_state([section], formulas)
    return state


def _name_and_sections(definition: Form, role: str) -> tuple[str, dict[str, list[Form]]]:
    """Split `(define (ROLE NAME) ...)` into its name and its sections, which are listed by keyword."""
    if definition.head != "define":
        raise definition.error(f"expected '(define ({role} NAME) ...)'", 0)
    title = definition.form(1, f"'{role} NAME'")
    if title.head != role:
        message = f"expected a {role}, found '{title.head}'"
        if title.head in _SECTIONS:
            message += "; give the domain first, then the problem"
        raise title.error(message)

    sections: dict[str, list[Form]] = defaultdict(list)
    for section in definition.forms(2, "a section"):
        keyword = section.head
        if keyword in _UNSUPPORTED_SECTIONS:
            raise section.error(f"{_UNSUPPORTED_SECTIONS[keyword]} ({keyword}) are not supported")
        if keyword not in _SECTIONS[role]:
            raise section.error(f"unknown section '{keyword}'{did_you_mean(keyword, _SECTIONS[role])}", 0)
        sections[keyword].append(section)
    return title.word(1, f"the {role}'s name"), sections


def _warnings(definition: Form) -> tuple[str, ...]:
    warnings = definition.source.warnings
    return tuple(printable(f"{place}: {message}") for message, place in warnings.items())


# A domain's sections


def _type_ancestors(sections: list[Form]) -> dict[str, Types]:
    """For each type of the `:types` sections, a set of that type and all its ancestors."""
    parents: dict[str, set[str]] = {"object": set()}
    for section in sections:
        for index, its_parents in typed_list(section, 1):
            parents.setdefault(section[index], set()).update(its_parents)
            for parent in sorted(its_parents):
                parents.setdefault(parent, set())
        if len(parents) > MAX_TYPES:
            raise section.error(f"there are more types than the limit of {MAX_TYPES}")

    ancestors = {}
    for name in parents:
        reached = set(OBJECT)
        frontier = {name}
        while frontier:
            reached |= frontier
            frontier = set().union(*(parents[member] for member in frontier)) - reached
        ancestors[name] = frozenset(reached)
    return ancestors


def _predicates(sections: list[Form], formulas: FormulaParser) -> dict[str, tuple[Types, ...]]:
    predicates: dict[str, tuple[Types, ...]] = {}
    for section in sections:
        for declaration in section.forms(1, "a predicate"):
            signature = formulas.signature(declaration)
            name = declaration.word(0, "a predicate's name")
            if name not in predicates:
                predicates[name] = signature
            elif len(predicates[name]) != len(signature):
                raise declaration.error(f"predicate '{name}' is declared twice, with different arguments")
    return predicates


def _functions(sections: list[Form], formulas: FormulaParser) -> dict[str, tuple[Types, ...]]:
    functions: dict[str, tuple[Types, ...]] = {"total-cost": ()}
    for section in sections:
        for index, member in enumerate(section[1:], 1):
            if isinstance(member, Form):
                signature = formulas.signature(member)
                functions[member.word(0, "a function's name")] = signature
            elif member not in ("-", "number", "-number"):
                raise section.error(f"object fluents are not supported: '{member}' is not 'number'", index)
    return functions


def _actions(sections: list[Form], formulas: FormulaParser) -> dict[str, Action]:
    actions: dict[str, Action] = {}
    for section in watched(sections):
        action = _action(section, formulas)
        if action.name in actions:
            raise section.error(f"action '{action.name}' is defined twice", 1)
        actions[action.name] = action
    return actions


def _action(section: Form, formulas: FormulaParser) -> Action:
    name = section.word(1, "the action's name")
    parts = _action_parts(section, name)
    parameters, scope = formulas.declare_variables(parts.get(":parameters", Form()), {})
    local_variables, scope = formulas.declare_variables(parts.get(":vars", Form()), scope)
    precondition: Condition = TRUE
    if ":precondition" in parts:
        precondition = formulas.condition(parts[":precondition"], scope)
    parsed = formulas.effects(parts.get(":effect", Form()), scope)
    return Action(
        name=name,
        parameters={**parameters, **local_variables},
        precondition=precondition,
        effects=tuple(parsed.effects),
        costs=tuple(parsed.costs),
        local_variables=len(local_variables),
    )


def _action_parts(section: Form, name: str) -> dict[str, Form]:
    """The form that follows each keyword in `(:action NAME :KEYWORD (...) :KEYWORD (...) ...)`."""
    parts: dict[str, Form] = {}
    for index in range(2, len(section), 2):
        keyword = section.word(index, "one of " + ", ".join(_ACTION_PARTS))
        if keyword not in _ACTION_PARTS:
            hint = did_you_mean(keyword, _ACTION_PARTS)
            raise section.error(f"unknown part '{keyword}' of action '{name}'{hint}", index)
        if keyword in parts:
            raise section.error(f"action '{name}' has {keyword} twice", index)
        part = section.form(index + 1, f"the {keyword.removeprefix(':')}")
        if keyword == ":precondition" and not part:
            part.warn("the precondition '()' was read as '(and)'")
        parts[keyword] = part
    return parts


def _axiom(section: Form, formulas: FormulaParser) -> Axiom:
    section.check_arity(2)
    head = section.form(1, "the derived predicate")
    name = head.word(0, "a predicate")
    if name not in formulas.predicates:
        raise head.error(f"unknown predicate '{name}'{did_you_mean(name, formulas.predicates)}", 0)
    parameters, scope = formulas.declare_variables(head, {}, start=1)
    arity = len(formulas.predicates[name])
    if len(parameters) != arity:
        raise head.error(f"'{name}' takes {arity} arguments, not {len(parameters)}")
    body = formulas.condition(section.form(2, "a condition"), scope)
    return Axiom(name, parameters, body)


def _stratify(axioms: list[Axiom], sections: list[Form]) -> tuple[tuple[Axiom, ...], ...]:
    """Group the axioms into strata, so that an axiom negates only what earlier strata derive.

    `sections` has each axiom's form, for the error that a cycle through `not` raises.
    """
    stratum_of = {axiom.predicate: 0 for axiom in axioms}
    changed = True
    while changed:
        changed = False
        for axiom, section in zip(axioms, sections, strict=True):
            lowest = _lowest_stratum(axiom, stratum_of)
            if lowest <= stratum_of[axiom.predicate]:
                continue
            if lowest > len(stratum_of):
                raise section.error(f"derived predicate '{axiom.predicate}' rests on a cycle through 'not'")
            stratum_of[axiom.predicate] = lowest
            changed = True

    strata: dict[int, list[Axiom]] = defaultdict(list)
    for axiom in axioms:
        strata[stratum_of[axiom.predicate]].append(axiom)
    return tuple(tuple(strata[stratum]) for stratum in sorted(strata))


def _lowest_stratum(axiom: Axiom, stratum_of: dict[str, int]) -> int:
    """The earliest stratum for an axiom: not before a predicate that it reads, and after any it negates."""
    lowest = 0
    for literal in literals_in(axiom.body):
        if literal.predicate in stratum_of:
            stratum = stratum_of[literal.predicate]
            lowest = max(lowest, stratum if literal.positive else stratum + 1)
    return lowest


def _report_undeclared_objects(first_uses: dict[str, Form]) -> dict[str, str]:
    """Warn of each object that the domain uses without declaring it, and return the place of each."""
    for name, form in first_uses.items():
        form.warn(f"'{name}' is not among the constants, so the problem must declare it", form.index(name))
    if len(first_uses) > MAX_UNDECLARED:
        first_form = next(iter(first_uses.values()))
        raise first_form.error(f"{len(first_uses)} names are undeclared; list them in :constants")
    return {name: form.place(form.index(name)) for name, form in first_uses.items()}


# A problem's sections


def _check_declares_what_domain_lacks(objects: dict[str, Types], domain: Domain, file: str) -> None:
    """Raise `InputError` unless the problem supplies what the domain used without declaring.

    The problem must declare each undeclared object, and have an object of each undeclared type.
    """
    for name, place in domain.undeclared_objects.items():
        if name not in objects:
            hint = did_you_mean(name, [*objects, f"?{name}"])
            raise InputError(f"{place}: '{name}' is neither a constant nor an object of {file}{hint}")
    for type_name, error in domain.undeclared_types.items():
        problem_types = (types for name, types in objects.items() if name not in domain.constants)
        if not any(type_name in types for types in problem_types):
            raise InputError(error)


def _initial_state(
    sections: list[Form], formulas: FormulaParser
) -> tuple[tuple[Fact, ...], dict[Fact, Fraction]]:
    """The facts that the `:init` sections make true, and the values that they give to functions."""
    forms = [form for section in sections for form in section.forms(1, "a fact")]
    if len(forms) == 1 and forms[0].head == "and":
        forms = forms[0].forms(1, "a fact")

    true_facts: dict[Fact, None] = {}  # An ordered set.
    false_facts: dict[Fact, Form] = {}
    function_values: dict[Fact, Fraction] = {}
    for form in watched(forms):
        head = form.head
        if head == "=":
            form.check_arity(2)
            atom = formulas.atom(form.form(1, "a function"), {}, kind="function")
            function = (atom.predicate, *atom.terms)
            value = parse_number(form, 2)
            if function in function_values and function_values[function] != value:
                raise form.error(f"{format_fact(function)} is given two values")
            function_values[function] = value
        elif head == "not":
            form.check_arity(1)
            negated = form.form(1, "a fact")
            formulas.basic_atom(negated, {})
            false_facts[tuple(negated)] = form
        elif head == "at" and isinstance(form[-1], Form):
            raise form.error("timed initial literals are not supported")
        else:
            formulas.basic_atom(form, {})
            true_facts[tuple(form)] = None

    for fact, form in false_facts.items():
        if fact in true_facts:
            raise form.error(f"{format_fact(fact)} is said to be both true and false")
    return tuple(true_facts), function_values


def _goal(definition: Form, sections: list[Form], formulas: FormulaParser) -> Condition:
    if len(sections) != 1:
        raise definition.error(f"a problem has one :goal, and this has {len(sections)}")
    section = sections[0]
    if len(section) > 2:
        raise section.error("a goal is one condition; put its parts inside (and ...)", 2)
    return formulas.condition(section.form(1, "a condition"), {})


def _counts_costs(metric: Form) -> bool:
    """Whether a `:metric` section minimises the total cost, rather than the number of steps."""
    objective = metric[1:]
    if objective in (["minimize", ["total-time"]], ["minimize", "total-time"]):
        return False
    if objective in (["minimize", ["total-cost"]], ["minimize", "total-cost"]):
        return True
    raise metric.error("numeric fluents are not supported: the only metric is 'minimize (total-cost)'")
