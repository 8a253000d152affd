"""Reads the parts of PDDL that domains and problems share: typed lists, conditions and effects."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from ..core.errors import did_you_mean
from .s_expressions import Form
from .task import TRUE, Condition, Effect, Literal, Quantified, Types, Variables, join

OBJECT = frozenset({"object"})
MAX_VARIABLES = 64
MAX_UNDECLARED = 100
Scope = Mapping[str, tuple[str, Types]]
"""For each variable in reach, its types and a name that no variable around it has."""

_NUMBER = re.compile(r"-?(\d{1,15}(\.\d{0,9})?|\.\d{1,9})", re.ASCII)
_COMPARISONS = {"<", ">", "<=", ">="}
_ASSIGNMENTS = {"increase", "decrease", "assign", "scale-up", "scale-down"}
_NONDETERMINISTIC = {"oneof", "probabilistic"}


def typed_list(
    form: Form, start: int, check_type: Callable[[str, Form, int], None] | None = None
) -> Iterator[tuple[int, Types]]:
    """The index and types of each name in a list such as `a b - car c - (either van bus) d`.

    `check_type` is given each type, with the form and the index at which it stands.
    """
    waiting: list[int] = []
    index = start
    while index < len(form):
        word = form.word(index, "a name")
        if not word.startswith("-"):
            waiting.append(index)
            index += 1
            continue
        index += word == "-"
        holder, places = form, range(index, index + 1)
        if index < len(form) and isinstance(form[index], Form) and form[index].head == "either":
            holder, places = form[index], range(1, max(2, len(form[index])))
        names = [holder.word(place, "a type after '-'").removeprefix("-") for place in places]
        if check_type is not None:
            for place, name in zip(places, names, strict=True):
                check_type(name, holder, place)
        types = frozenset(names)
        yield from ((place, types) for place in waiting)
        waiting = []
        index += 1
    yield from ((place, OBJECT) for place in waiting)


def number(form: Form, index: int) -> Fraction:
    word = form.word(index, "a number")
    if not _NUMBER.fullmatch(word):
        raise form.error(f"expected a number of up to 15 digits and 9 decimals, found '{word:.60}'", index)
    return Fraction(word)


@dataclass
class Vocabulary:
    """The names declared so far, against which formulas are read."""

    ancestors: Mapping[str, Types]
    objects: dict[str, Types]
    predicates: Mapping[str, tuple[Types, ...]]
    functions: Mapping[str, tuple[Types, ...]]
    derived: frozenset[str] = frozenset()
    borrowed: dict[str, Form] | None = field(default=None)
    """While a domain is read, where it first uses each name that it does not declare."""
    borrowed_types: dict[str, str] = field(default_factory=dict)
    """Each type that the domain uses and does not declare, with the error that it may turn out to be."""

    def _check_type(self, name: str, form: Form, index: int) -> None:
        if name in self.ancestors:
            return
        error = form.error(f"unknown type '{name}'{did_you_mean(name, self.ancestors)}", index)
        if self.borrowed is None or len(self.borrowed_types) == MAX_UNDECLARED:
            raise error
        form.warn(f"type '{name}' is not among the :types, so it was read as a kind of object", index)
        self.borrowed_types[name] = str(error)
        self.ancestors = {**self.ancestors, name: OBJECT | {name}}

    def declare_objects(self, section: Form) -> None:
        for index, types in typed_list(section, 1, self._check_type):
            name = section[index]
            if name.startswith("?"):
                raise section.error(f"'{name}' is a variable; an object's name has no '?'", index)
            own = frozenset().union(*(self.ancestors[kind] for kind in types))
            self.objects[name] = own | self.objects.get(name, own)

    def variables(self, form: Form, start: int = 0) -> Iterator[tuple[str, Types]]:
        for index, types in typed_list(form, start, self._check_type):
            if not form[index].startswith("?"):
                raise form.error(
                    f"expected a variable such as '?{form[index]}', found '{form[index]}'", index
                )
            yield form[index], types

    def bind(self, form: Form, scope: Scope, start: int = 0) -> tuple[Variables, Scope]:
        """The variables that a form declares, and the scope inside it."""
        inner = dict(scope)
        declared: dict[str, Types] = {}
        seen: set[str] = set()
        for name, types in self.variables(form, start):
            if name in seen:
                raise form.error(f"variable '{name}' is declared twice")
            seen.add(name)
            # A comma is in no word, so the name of a variable that shadows another can clash with none.
            unique = scope[name][0] + "," if name in scope else name
            declared[unique] = types
            inner[name] = unique, types
            if len(inner) > MAX_VARIABLES:
                raise form.error(f"more variables are in scope than the limit of {MAX_VARIABLES}")
        return declared, inner

    def atom(self, form: Form, scope: Scope, positive: bool = True, sort: str = "predicate") -> Literal:
        name = form.word(0, f"a {sort}")
        signatures = self.predicates if sort == "predicate" else self.functions
        signature = (OBJECT, OBJECT) if name == "=" else signatures.get(name)
        if signature is None:
            raise form.error(f"unknown {sort} '{name}'{did_you_mean(name, signatures)}", 0)
        form.takes(len(signature))
        terms = tuple([self._term(form, index, wanted, scope) for index, wanted in enumerate(signature, 1)])
        return Literal(name, terms, positive)

    def basic_atom(self, form: Form, scope: Scope, positive: bool = True) -> Literal:
        """An atom that an effect or the initial state can set."""
        if form.head == "=" or form.head in self.derived:
            raise form.error(f"'{form.head}' follows from other facts and cannot be set", 0)
        return self.atom(form, scope, positive)

    def _term(self, form: Form, index: int, wanted: Types, scope: Scope) -> str:
        term = word = form.word(index, "an object or a variable")
        if word in self.objects:
            fits = not wanted.isdisjoint(self.objects[word])
        elif word in scope:
            term, types = scope[word]
            fits = any(a in self.ancestors[b] or b in self.ancestors[a] for a in types for b in wanted)
        elif word.startswith("?"):
            raise form.error(f"undeclared variable '{word}'{did_you_mean(word, scope)}", index)
        elif self.borrowed is not None:
            self.borrowed.setdefault(word, form)
            fits = True
        else:
            raise form.error(f"unknown object '{word}'{did_you_mean(word, self.objects)}", index)
        if not fits:
            form.warn(
                f"argument {index} of '{form[0]}' should be of type {' or '.join(sorted(wanted))}", index
            )
        return term

    def condition(self, form: Form, scope: Scope, positive: bool = True) -> Condition:
        """A condition or, if not `positive`, its negation."""
        head = form.head
        if not form or head in ("and", "or"):
            parts = [self.condition(part, scope, positive) for part in form.forms(1, "a condition")]
            return join((head != "or") == positive, parts)
        if head == "not":
            form.takes(1)
            return self.condition(form.form(1, "a condition"), scope, not positive)
        if head == "imply":
            form.takes(2)
            premise, conclusion = form.forms(1, "a condition")
            parts = [
                self.condition(premise, scope, not positive),
                self.condition(conclusion, scope, positive),
            ]
            return join(not positive, parts)
        if head in ("forall", "exists"):
            form.takes(2)
            variables, inner = self.bind(form.form(1, "variables"), scope)
            body = self.condition(form.form(2, "a condition"), inner, positive)
            return Quantified((head == "forall") == positive, variables, body)
        if head not in self.predicates:
            if head in _COMPARISONS or (head == "=" and any(isinstance(part, Form) for part in form)):
                raise form.error(f"numeric fluents are not supported: '{head}' compares numbers")
            if head == "preference":
                raise form.error("preferences are not supported")
        return self.atom(form, scope, positive)

    def effects(self, form: Form, scope: Scope) -> tuple[tuple[Effect, ...], tuple[Fraction | Literal, ...]]:
        """An action's effects, flattened, and its costs."""
        effects: list[Effect] = []
        costs: list[Fraction | Literal] = []

        def read(form: Form, scope: Scope, variables: Variables, condition: Condition) -> None:
            changes: list[Literal] = []
            for part in _conjuncts(form):
                if part.head == "forall":
                    part.takes(2)
                    more, inner = self.bind(part.form(1, "variables"), scope)
                    read(part.form(2, "an effect"), inner, {**variables, **more}, condition)
                elif part.head == "when":
                    part.takes(2)
                    guard = self.condition(part.form(1, "a condition"), scope)
                    read(part.form(2, "an effect"), scope, variables, join(True, [condition, guard]))
                elif part.head == "not":
                    part.takes(1)
                    changes.append(self.basic_atom(part.form(1, "a fact"), scope, positive=False))
                elif part.head in _ASSIGNMENTS and part.head not in self.predicates:
                    costs.append(self._cost(part, scope))
                    if variables or condition != TRUE:
                        raise part.error("costs inside 'when' or 'forall' are not supported")
                elif part.head in _NONDETERMINISTIC and part.head not in self.predicates:
                    raise part.error(f"nondeterministic effects ('{part.head}') are not supported")
                elif part.head in ("or", "exists", "imply"):
                    raise part.error(f"'{part.head}' can stand in a condition, but not in an effect")
                else:
                    changes.append(self.basic_atom(part, scope))
            if changes:
                effects.append(Effect(variables, condition, tuple(changes)))

        read(form, scope, {}, TRUE)
        return tuple(effects), tuple(costs)

    def _cost(self, form: Form, scope: Scope) -> Fraction | Literal:
        form.takes(2)
        if form.head != "increase" or form[1] not in (["total-cost"], "total-cost"):
            raise form.error(
                f"numeric fluents are not supported: only (total-cost) can increase, and this is "
                f"'{form.head}' of {form[1]!s:.60}"
            )
        if isinstance(form[2], str):
            if (cost := number(form, 2)) < 0:
                raise form.error("a cost cannot be negative", 2)
            return cost
        if form[2].head in ("+", "-", "*", "/", "=", "total-cost"):
            raise form.error("numeric fluents are not supported: a cost is a number or one fixed function", 2)
        return self.atom(form[2], scope, sort="function")


def _conjuncts(form: Form) -> Iterator[Form]:
    if form.head == "and":
        for part in form.forms(1, "an effect"):
            yield from _conjuncts(part)
    elif form:
        yield form
