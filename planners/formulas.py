"""Parses the parts of PDDL that domains and problems share: typed lists, conditions and effects."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from ..core.errors import did_you_mean
from .s_expressions import Form
from .task import TRUE, Condition, Effect, Literal, Quantified, Types, Variables, junction_of

OBJECT = frozenset({"object"})
"""The type at the root of every hierarchy, which a name has if it is given none."""
MAX_VARIABLES = 64
MAX_UNDECLARED = 100

_NUMBER = re.compile(r"-?(\d{1,15}(\.\d{0,9})?|\.\d{1,9})", re.ASCII)
_COMPARISONS = {"<", ">", "<=", ">="}
_ASSIGNMENTS = {"increase", "decrease", "assign", "scale-up", "scale-down"}
_NONDETERMINISTIC = {"oneof", "probabilistic"}


class ScopedVariable(NamedTuple):
    """A variable that is in scope, being declared by an enclosing action, axiom or quantifier."""

    unique_name: str
    """The name as written, with a comma added for each outer variable of that name that it shadows."""
    types: Types


Scope = Mapping[str, ScopedVariable]
"""The variables that a formula may use, by their names as written."""
TypeCheck = Callable[[str, Form, int], None]
"""A function that checks a type's name. It also takes the form and the index at which the name stands."""


def typed_list(form: Form, start: int, check_type: TypeCheck | None = None) -> Iterator[tuple[int, Types]]:
    """Yield the index and types of each name in a list such as `a b - car c - (either van bus) d`.

    The list begins at index `start` of the form. `check_type` is called for each type.
    """
    awaiting_type: list[int] = []
    index = start
    while index < len(form):
        word = form.word(index, "a name")
        if word.startswith("-"):
            if word == "-":  # Otherwise the type is written against its dash, as in "-car".
                index += 1
            types = _types_at(form, index, check_type)
            for name_index in awaiting_type:
                yield name_index, types
            awaiting_type = []
        else:
            awaiting_type.append(index)
        index += 1
    for name_index in awaiting_type:
        yield name_index, OBJECT


def _types_at(form: Form, index: int, check_type: TypeCheck | None) -> Types:
    """The type that stands at this index or, if an `(either ...)` stands there, the types in it."""
    is_either = index < len(form) and isinstance(form[index], Form) and form[index].head == "either"
    if is_either:
        form = form[index]
        # Index 1 is always read, so that an empty `(either)` raises an error for its missing type.
        indices = [1, *range(2, len(form))]
    else:
        indices = [index]
    names = [form.word(type_index, "a type after '-'").removeprefix("-") for type_index in indices]
    if check_type is not None:
        for type_index, name in zip(indices, names, strict=True):
            check_type(name, form, type_index)
    return frozenset(names)


def parse_number(form: Form, index: int) -> Fraction:
    """Return the exact value of the decimal number at this index. Raises `InputError` for anything else."""
    word = form.word(index, "a number")
    if not _NUMBER.fullmatch(word):
        raise form.error(f"expected a number of up to 15 digits and 9 decimals, found '{word:.60}'", index)
    return Fraction(word)


@dataclass
class ParsedEffects:
    """What an action's `:effect` holds, with nested `forall`s and `when`s flattened."""

    effects: list[Effect] = field(default_factory=list)
    costs: list[Fraction | Literal] = field(default_factory=list)


@dataclass
class FormulaParser:
    """Parses formulas against the names declared so far. Its methods raise `InputError` at a mistake."""

    ancestors: Mapping[str, Types]
    objects: dict[str, Types]
    predicates: Mapping[str, tuple[Types, ...]]
    functions: Mapping[str, tuple[Types, ...]]
    derived: frozenset[str] = frozenset()
    allows_undeclared: bool = False
    """True while parsing a domain, since the problem may still declare objects and types that it lacks."""
    undeclared_objects: dict[str, Form] = field(default_factory=dict)
    """Each object that was used without being declared, with the first form that used it."""
    undeclared_types: dict[str, str] = field(default_factory=dict)
    """Each type that was used without being declared, with the error to give if no problem object has it."""

    def declare_objects(self, section: Form) -> None:
        """Add the objects of a `:constants` or `:objects` section. An object listed twice has both types."""
        for index, types in typed_list(section, 1, self._check_type):
            name = section[index]
            if name.startswith("?"):
                raise section.error(f"'{name}' is a variable; an object's name has no '?'", index)
            all_types = frozenset().union(*(self.ancestors[type_name] for type_name in types))
            if name in self.objects:
                all_types |= self.objects[name]
            self.objects[name] = all_types

    def signature(self, declaration: Form) -> tuple[Types, ...]:
        """Return the types of the arguments in a declaration such as `(on ?a ?b - block)`."""
        return tuple(types for _, types in self._typed_variables(declaration, 1))

    def declare_variables(self, form: Form, scope: Scope, start: int = 0) -> tuple[Variables, Scope]:
        """Return the variables that a form declares from index `start` on, and `scope` with them added."""
        inner_scope = dict(scope)
        variables: dict[str, Types] = {}
        written_names: set[str] = set()
        for name, types in self._typed_variables(form, start):
            if name in written_names:
                raise form.error(f"variable '{name}' is declared twice")
            written_names.add(name)
            unique_name = name
            if name in scope:
                # No PDDL word contains a comma, so the new name cannot clash with a written one.
                unique_name = scope[name].unique_name + ","
            variables[unique_name] = types
            inner_scope[name] = ScopedVariable(unique_name, types)
            if len(inner_scope) > MAX_VARIABLES:
                raise form.error(f"more variables are in scope than the limit of {MAX_VARIABLES}")
        return variables, inner_scope

    def atom(self, form: Form, scope: Scope, positive: bool = True, kind: str = "predicate") -> Literal:
        """Parse an atom such as `(on ?a b)` or, if `kind` is "function", a cost such as `(length ?a b)`."""
        name = form.word(0, f"a {kind}")
        signatures = self.predicates if kind == "predicate" else self.functions
        if name == "=":
            signature: tuple[Types, ...] = (OBJECT, OBJECT)
        elif name in signatures:
            signature = signatures[name]
        else:
            raise form.error(f"unknown {kind} '{name}'{did_you_mean(name, signatures)}", 0)
        form.check_arity(len(signature))
        terms = [self._term(form, index, wanted, scope) for index, wanted in enumerate(signature, 1)]
        return Literal(name, tuple(terms), positive)

    def basic_atom(self, form: Form, scope: Scope, positive: bool = True) -> Literal:
        """Parse an atom that an effect or `:init` sets. Equalities and derived predicates are refused."""
        if form.head == "=" or form.head in self.derived:
            raise form.error(f"'{form.head}' follows from other facts and cannot be set", 0)
        return self.atom(form, scope, positive)

    def condition(self, form: Form, scope: Scope, positive: bool = True) -> Condition:
        """Parse a condition or, if not `positive`, its negation, which is pushed down to the atoms."""
        head = form.head
        if not form or head in ("and", "or"):
            parts = [self.condition(part, scope, positive) for part in form.forms(1, "a condition")]
            is_and = head != "or"  # The empty form counts as `(and)`.
            return junction_of(parts, conjunctive=is_and if positive else not is_and)
        if head == "not":
            form.check_arity(1)
            return self.condition(form.form(1, "a condition"), scope, not positive)
        if head == "imply":  # `(imply a b)` is `(or (not a) b)`.
            form.check_arity(2)
            premise, conclusion = form.forms(1, "a condition")
            negated_premise = self.condition(premise, scope, not positive)
            parts = [negated_premise, self.condition(conclusion, scope, positive)]
            return junction_of(parts, conjunctive=not positive)
        if head in ("forall", "exists"):
            form.check_arity(2)
            variables, inner_scope = self.declare_variables(form.form(1, "variables"), scope)
            body = self.condition(form.form(2, "a condition"), inner_scope, positive)
            is_forall = head == "forall"
            return Quantified(is_forall if positive else not is_forall, variables, body)
        if head not in self.predicates:
            _refuse_unsupported_condition(form)
        return self.atom(form, scope, positive)

    def effects(self, form: Form, scope: Scope) -> ParsedEffects:
        """Parse an action's `:effect`."""
        parsed = ParsedEffects()
        self._collect_effects(form, scope, {}, TRUE, parsed)
        return parsed

    def _collect_effects(
        self, form: Form, scope: Scope, variables: Variables, condition: Condition, parsed: ParsedEffects
    ) -> None:
        """Add an effect to `parsed`. The `forall`s and `when`s around it give `variables` and `condition`."""
        literals: list[Literal] = []
        for part in _effect_conjuncts(form):
            head = part.head
            if head == "forall":
                part.check_arity(2)
                declared, inner_scope = self.declare_variables(part.form(1, "variables"), scope)
                body = part.form(2, "an effect")
                self._collect_effects(body, inner_scope, {**variables, **declared}, condition, parsed)
            elif head == "when":
                part.check_arity(2)
                guard = self.condition(part.form(1, "a condition"), scope)
                inner_condition = junction_of([condition, guard], conjunctive=True)
                self._collect_effects(part.form(2, "an effect"), scope, variables, inner_condition, parsed)
            elif head == "not":
                part.check_arity(1)
                literals.append(self.basic_atom(part.form(1, "a fact"), scope, positive=False))
            elif head in _ASSIGNMENTS and head not in self.predicates:
                parsed.costs.append(self._cost(part, scope))
                if variables or condition != TRUE:
                    raise part.error("costs inside 'when' or 'forall' are not supported")
            elif head in _NONDETERMINISTIC and head not in self.predicates:
                raise part.error(f"nondeterministic effects ('{head}') are not supported")
            elif head in ("or", "exists", "imply"):
                raise part.error(f"'{head}' can stand in a condition, but not in an effect")
            else:
                literals.append(self.basic_atom(part, scope))
        if literals:
            parsed.effects.append(Effect(variables, condition, tuple(literals)))

    def _cost(self, form: Form, scope: Scope) -> Fraction | Literal:
        """The amount in `(increase (total-cost) AMOUNT)`: a number, or a function."""
        form.check_arity(2)
        operation, target, amount = form
        if operation != "increase" or target not in (["total-cost"], "total-cost"):
            raise form.error(
                f"numeric fluents are not supported: only (total-cost) can increase, and this is "
                f"'{operation}' of {target!s:.60}"
            )
        if isinstance(amount, str):
            cost = parse_number(form, 2)
            if cost < 0:
                raise form.error("a cost cannot be negative", 2)
            return cost
        if amount.head in ("+", "-", "*", "/", "=", "total-cost"):
            raise form.error("numeric fluents are not supported: a cost is a number or one fixed function", 2)
        return self.atom(amount, scope, kind="function")

    def _term(self, form: Form, index: int, wanted: Types, scope: Scope) -> str:
        """The object or variable at this index of an atom. A wrong type earns only a warning."""
        word = form.word(index, "an object or a variable")
        term = word
        if word in self.objects:
            type_fits = not wanted.isdisjoint(self.objects[word])
        elif word in scope:
            term, types = scope[word]
            type_fits = self._are_related(types, wanted)
        elif word.startswith("?"):
            raise form.error(f"undeclared variable '{word}'{did_you_mean(word, scope)}", index)
        elif self.allows_undeclared:
            self.undeclared_objects.setdefault(word, form)
            type_fits = True
        else:
            raise form.error(f"unknown object '{word}'{did_you_mean(word, self.objects)}", index)
        if not type_fits:
            type_names = " or ".join(sorted(wanted))
            form.warn(f"argument {index} of '{form.head}' should be of type {type_names}", index)
        return term

    def _are_related(self, types: Types, other_types: Types) -> bool:
        """Whether some type in one set is the same as, or an ancestor of, some type in the other."""
        for first in types:
            for second in other_types:
                if first in self.ancestors[second] or second in self.ancestors[first]:
                    return True
        return False

    def _typed_variables(self, form: Form, start: int) -> Iterator[tuple[str, Types]]:
        for index, types in typed_list(form, start, self._check_type):
            name = form[index]
            if not name.startswith("?"):
                raise form.error(f"expected a variable such as '?{name}', found '{name}'", index)
            yield name, types

    def _check_type(self, name: str, form: Form, index: int) -> None:
        """Refuse an unknown type or, in a domain, add it with a warning."""
        if name in self.ancestors:
            return
        error = form.error(f"unknown type '{name}'{did_you_mean(name, self.ancestors)}", index)
        if not self.allows_undeclared or len(self.undeclared_types) == MAX_UNDECLARED:
            raise error
        form.warn(f"type '{name}' is not among the :types, so it was read as a kind of object", index)
        self.undeclared_types[name] = str(error)
        self.ancestors = {**self.ancestors, name: OBJECT | {name}}


def _refuse_unsupported_condition(form: Form) -> None:
    equates_functions = form.head == "=" and any(isinstance(member, Form) for member in form)
    if form.head in _COMPARISONS or equates_functions:
        raise form.error(f"numeric fluents are not supported: '{form.head}' compares numbers")
    if form.head == "preference":
        raise form.error("preferences are not supported")


def _effect_conjuncts(form: Form) -> Iterator[Form]:
    """The effects inside any nesting of `and`s. The empty form has none."""
    if form.head == "and":
        for part in form.forms(1, "an effect"):
            yield from _effect_conjuncts(part)
    elif form:
        yield form
