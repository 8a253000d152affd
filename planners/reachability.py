"""Relaxed reachability: finds the facts and actions that could ever be reached if nothing were deleted.

The task is run as a Datalog program. One rule says that an action is reachable if its precondition is, and
another that a fact is reachable if an action that adds it is.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from ..core.errors import InputError
from .joins import Database, Query, Row, pattern_of, projection
from .limits import Limits
from .task import Action, Axiom, Condition, Fact, Junction, Literal, Quantified, Task, Types, Variables

MAX_INSTANCES = 1_000_000
"""The limit on ground actions, and also on facts."""
_MAX_ALTERNATIVES = 32
_ACTION_PREFIX = "action "
"""Starts the name of an action's relation. No predicate's name has a space, so the two cannot clash."""


def relation_of(action: Action) -> str:
    """Return the name under which the database keeps an action's reachable instances."""
    return _ACTION_PREFIX + action.name


def explore(
    task: Task, init: Iterable[Fact], actions: Iterable[Action], axioms: Iterable[Axiom], limits: Limits
) -> Database:
    """Return a database of the facts, and the instances of these actions, that are reachable from `init`.

    Raises `InputError` at more than `MAX_INSTANCES` of either, and `LimitReached` if time or memory runs out.
    """
    database = Database(task, limits)
    initial_rows: dict[str, list[Row]] = defaultdict(list)
    initial_rows["="] = [(name, name) for name in task.objects]
    for fact in init:
        initial_rows[fact[0]].append(fact[1:])
    for predicate, rows in initial_rows.items():
        database.add(predicate, rows)

    rules = list(_datalog_rules(actions, axioms))
    exploration = _Exploration(database, rules)
    for rule in rules:
        if all(atom.predicate in initial_rows for atom in rule.body):
            exploration.add_heads(rule, rule.all_answers(database))
    exploration.run_to_fixpoint()
    return database


class _Rule:
    """A Datalog rule: for all values of the variables that make the body's atoms true, the heads are true.

    An answer is a row of values for `head_variables`.
    """

    def __init__(self, variables: Variables, body: list[Literal], heads: list[Literal]) -> None:
        self.variables = variables
        self.body = body
        head_terms = {term for head in heads for term in head.terms}
        self.head_variables = [variable for variable in variables if variable in head_terms]
        self.heads = [(head.predicate, projection(head.terms, self.head_variables)) for head in heads]
        """Each head's predicate, and a function from an answer to the head's arguments."""
        self.finished = False
        """Whether the rule can be skipped from now on: its heads have no variables, and are already true."""
        self._queries: dict[Literal, Query] = {}

    def all_answers(self, database: Database) -> Iterator[list[Row]]:
        """Return every answer, in chunks."""
        query = Query(database, self.body, self.variables, given=(), wanted=self.head_variables)
        return query.run([()])

    def answers_using(self, atom: Literal, rows: list[Row], database: Database) -> Iterable[list[Row]]:
        """Return, in chunks, the answers in which this atom of the body is one of these rows."""
        bindings = database.select(pattern_of(atom, self.variables, known=()), rows)
        if not bindings:
            return ()
        if atom not in self._queries:
            given = [term for term in dict.fromkeys(atom.terms) if term in self.variables]
            others = [other for other in self.body if other != atom]
            self._queries[atom] = Query(database, others, self.variables, given, self.head_variables)
        return self._queries[atom].run(bindings)


class _Exploration:
    """Semi-naive evaluation: a rule is run again only on the rows that are new since it last ran."""

    def __init__(self, database: Database, rules: list[_Rule]) -> None:
        self._database = database
        self._uses: dict[str, list[tuple[_Rule, Literal]]] = defaultdict(list)
        """For each predicate, its atoms in the rules' bodies."""
        for rule in rules:
            for atom in rule.body:
                self._uses[atom.predicate].append((rule, atom))
        self._new_rows: dict[str, list[Row]] = defaultdict(list)
        """For each predicate, the rows that the rules which use it have not seen yet."""
        self._counts = {"actions": 0, "facts": 0}

    def run_to_fixpoint(self) -> None:
        """Run the rules on the new rows, the longest-waiting predicate first, until they give no more."""
        database = self._database
        while self._new_rows:
            predicate = next(iter(self._new_rows))
            rows = self._new_rows.pop(predicate)
            database.limits.check()
            for rule, atom in self._uses[predicate]:
                if not rule.finished and all(database.rows[other.predicate] for other in rule.body):
                    self.add_heads(rule, rule.answers_using(atom, rows, database))

    def add_heads(self, rule: _Rule, answers: Iterable[list[Row]]) -> None:
        """Add to the database what a rule concludes from these chunks of answers."""
        for chunk in answers:
            if not rule.head_variables:
                rule.finished = True
            for predicate, arguments_of in rule.heads:
                new_rows = self._database.add(predicate, map(arguments_of, chunk))
                if new_rows:
                    self._new_rows[predicate] += new_rows
                    self._count(predicate, len(new_rows))

    def _count(self, predicate: str, rows: int) -> None:
        kind = "actions" if predicate.startswith(_ACTION_PREFIX) else "facts"
        self._counts[kind] += rows
        if self._counts[kind] > MAX_INSTANCES:
            raise InputError(
                f"problem '{self._database.task.name}' has more ground {kind} than the limit of "
                f"{MAX_INSTANCES:,}, passed at '{predicate.removeprefix(_ACTION_PREFIX)}'"
            )


def _datalog_rules(actions: Iterable[Action], axioms: Iterable[Axiom]) -> Iterator[_Rule]:
    """The rules that make actions reachable, and the facts that the actions add or the axioms derive."""
    for action in actions:
        is_reachable = Literal(relation_of(action), tuple(action.parameters))
        yield from _rules_for(action.parameters, [], action.precondition, heads=[is_reachable])
        for effect in action.effects:
            added = [literal for literal in effect.literals if literal.positive]
            if added:
                variables = {**action.parameters, **effect.variables}
                yield from _rules_for(variables, [is_reachable], effect.condition, heads=added)
    for axiom in axioms:
        head = Literal(axiom.predicate, tuple(axiom.parameters))
        yield from _rules_for(axiom.parameters, [], axiom.body, heads=[head])


def _rules_for(
    variables: Variables, atoms: list[Literal], condition: Condition, heads: list[Literal]
) -> Iterator[_Rule]:
    """Rules that give the heads where the atoms and the condition hold, one for each of `_alternatives`."""
    all_variables = dict(variables)
    for alternative in _alternatives(condition, {}, all_variables, count()):
        yield _Rule(all_variables, atoms + alternative, heads)


def _alternatives(
    condition: Condition, renamed: dict[str, str], variables: dict[str, Types], serial_numbers: Iterator[int]
) -> list[list[Literal]]:
    """Lists of atoms, of which at least one holds in full wherever the condition does.

    This is a disjunctive normal form that may be weaker than the condition. That is safe, since it only makes
    more seem reachable. Negations, `forall`s and parts that would give too many alternatives count as true.
    The variables of each `exists` get new names, which `renamed` tracks, and are added to `variables`.
    """
    no_requirement: list[list[Literal]] = [[]]
    match condition:
        case Literal(predicate, terms, positive=True):
            atom = Literal(predicate, tuple(renamed.get(term, term) for term in terms))
            return [[atom]]
        case Quantified(conjunctive=False, variables=declared, body=body):
            renamed = dict(renamed)
            for name, types in declared.items():
                renamed[name] = f"{name} {next(serial_numbers)}"
                variables[renamed[name]] = types
            return _alternatives(body, renamed, variables, serial_numbers)
        case Junction(conjunctive=False, parts=parts):
            alternatives = []
            for part in parts:
                alternatives += _alternatives(part, renamed, variables, serial_numbers)
            if [] in alternatives or len(alternatives) > _MAX_ALTERNATIVES:
                return no_requirement
            return alternatives
        case Junction(conjunctive=True, parts=parts):
            alternatives = no_requirement
            for part in parts:
                of_part = _alternatives(part, renamed, variables, serial_numbers)
                if len(alternatives) * len(of_part) <= _MAX_ALTERNATIVES:
                    alternatives = [atoms + more for atoms in alternatives for more in of_part]
            return alternatives
    return no_requirement
