"""Finds the facts and actions that could ever be reached if nothing were deleted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count

from ..core.errors import InputError
from .joins import Database, Query, Row, getter, pattern_of
from .limits import Limits
from .task import Action, Axiom, Condition, Fact, Junction, Literal, Quantified, Task, Types, Variables

MAX_INSTANCES = 1_000_000
_MAX_ALTERNATIVES = 32


def relation_of(action: Action) -> str:
    """Where the database keeps an action's instances. No predicate's name has a space."""
    return f"action {action.name}"


def explore(
    task: Task, init: Iterable[Fact], actions: Iterable[Action], axioms: Iterable[Axiom], limits: Limits
) -> Database:
    """Run the task as a Datalog program, each round joining only what the last one found."""
    database = Database(task, limits)
    initial: dict[str, list[Row]] = defaultdict(list, {"=": [(name, name) for name in task.objects]})
    for fact in init:
        initial[fact[0]].append(fact[1:])
    for predicate, rows in initial.items():
        database.add(predicate, rows)

    rules = list(_rules(actions, axioms))
    uses: dict[str, list[tuple[_Rule, Literal]]] = defaultdict(list)
    for rule in rules:
        for atom in rule.body:
            uses[atom.predicate].append((rule, atom))

    fresh: dict[str, list[Row]] = defaultdict(list)
    found = {"actions": 0, "facts": 0}

    def conclude(rule: _Rule, answers: Iterator[list[Row]]) -> None:
        for rows in answers:
            rule.spent = not rule.wanted
            for predicate, arguments in rule.conclusions:
                if new := database.add(predicate, map(arguments, rows)):
                    fresh[predicate] += new
                    found[sort := "actions" if " " in predicate else "facts"] += len(new)
                    if found[sort] > MAX_INSTANCES:
                        raise InputError(
                            f"problem '{task.name}' has more ground {sort} than the limit of "
                            f"{MAX_INSTANCES:,}, passed at '{predicate.removeprefix('action ')}'"
                        )

    for rule in rules:
        if all(atom.predicate in initial for atom in rule.body):
            conclude(rule, Query(database, rule.body, rule.variables, (), rule.wanted).run([()]))
    while fresh:
        predicate = next(iter(fresh))
        rows = fresh.pop(predicate)
        limits.check()
        for rule, atom in uses[predicate]:
            if not rule.spent and all(database.rows[other.predicate] for other in rule.body):
                conclude(rule, rule.answers_from(atom, rows, database))
    return database


@dataclass
class _Rule:
    variables: Variables
    body: list[Literal]
    heads: list[Literal]
    spent: bool = False
    """A rule whose heads have no variables has nothing more to give once it has held."""
    _queries: dict[Literal, Query] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.wanted = [name for name in self.variables if any(name in head.terms for head in self.heads)]
        self.conclusions = [(head.predicate, getter(head.terms, self.wanted)) for head in self.heads]

    def answers_from(self, atom: Literal, rows: list[Row], database: Database) -> Iterator[list[Row]]:
        if not (matching := database.fill({}, pattern_of(atom, self.variables, ()), rows)):
            return iter(())
        if atom not in self._queries:
            given = [term for term in dict.fromkeys(atom.terms) if term in self.variables]
            others = [other for other in self.body if other != atom]
            self._queries[atom] = Query(database, others, self.variables, given, self.wanted)
        return self._queries[atom].run(matching[()])


def _rules(actions: Iterable[Action], axioms: Iterable[Axiom]) -> Iterator[_Rule]:
    def rules(
        variables: Variables, first: list[Literal], body: Condition, heads: list[Literal]
    ) -> Iterator[_Rule]:
        every = dict(variables)
        for atoms in _alternatives(body, {}, every, count()):
            yield _Rule(every, first + atoms, heads)

    for action in actions:
        taken = Literal(relation_of(action), tuple(action.parameters))
        yield from rules(action.parameters, [], action.precondition, [taken])
        for effect in action.effects:
            if added := [literal for literal in effect.literals if literal.positive]:
                yield from rules({**action.parameters, **effect.variables}, [taken], effect.condition, added)
    for axiom in axioms:
        yield from rules(
            axiom.parameters, [], axiom.body, [Literal(axiom.predicate, tuple(axiom.parameters))]
        )


def _alternatives(
    condition: Condition, renamed: dict[str, str], variables: dict[str, Types], serial: Iterator[int]
) -> list[list[Literal]]:
    """Sets of atoms of which one must hold if the condition does. Asking for too little is safe."""
    match condition:
        case Literal(predicate, terms, positive=True):
            return [[Literal(predicate, tuple(renamed.get(term, term) for term in terms))]]
        case Quantified(False, declared, body):
            names = {name: f"{name} {next(serial)}" for name in declared}
            variables.update({names[name]: types for name, types in declared.items()})
            return _alternatives(body, renamed | names, variables, serial)
        case Junction(False, parts):
            found = [atoms for part in parts for atoms in _alternatives(part, renamed, variables, serial)]
            return found if all(found) and len(found) <= _MAX_ALTERNATIVES else [[]]
        case Junction(True, parts):
            found = [[]]
            for part in parts:
                more = _alternatives(part, renamed, variables, serial)
                if len(found) * len(more) <= _MAX_ALTERNATIVES:
                    found = [atoms + others for atoms in found for others in more]
            return found
    return [[]]
