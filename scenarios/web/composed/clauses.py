"""Fills in the shape of a goal: draws its clauses, words them, and lists the changes that they ask for."""

from collections.abc import Collection, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from ....core.rng import pick, shuffled
from ...goals import Shape
from ..kind import Value
from ..labels import contains_held_out, is_held_out
from ..operations import Listing, Operation
from ..records import Tables
from .budget import draw_budgets, draw_gains
from .descriptions import Describer, NoFitError, Test, all_of, in_words, require
from .exact_totals import draw_exact_choice
from .request import Request, Step
from .rulebook import Page, draw_rulebook
from .wording import WORDING, Phrasing

_TRIES = {"change": 40, "every": 8, "scarce": 4}
"""How often a clause is drawn before its shape is given up. The slower it is to draw, the fewer times."""
_EVERY_SIZES = range(2, 5)
_NUMBER_WORDS = {3: "three", 4: "four", 5: "five", 6: "six"}
_MAX_SHORT_FORM = 2
"""A `scarce` clause whose form has more fields than this chooses fewer records, to keep the witness short."""
_MAX_MEDIUM_FORM = 4
_MAX_CHOSEN_WITH_LONG_FORM = 6


class _PuzzleSize(NamedTuple):
    """How many records a `scarce` clause chooses, and among how many."""

    chosen: range
    candidates: range


_BUDGET_SIZE = _PuzzleSize(range(6, 7), range(20, 24))
_SMALL_EXACT_SIZE = _PuzzleSize(range(7, 10), range(19, 22))
_LARGE_EXACT_SIZE = _PuzzleSize(range(10, 14), range(28, 31))
_EXACT_SIZES = (_SMALL_EXACT_SIZE, *[_LARGE_EXACT_SIZE] * 4)
"""Level 5 draws one of these. Two more candidates double the work of meeting in the middle."""
_MAX_BUDGET_FIELDS = 3
_NOISE_WITH_TWO_LIMITS = 0.03
"""The share of a gain that does not follow from the costs."""
_NOISE_WITH_ONE_LIMIT = 0.01
"""Many choices meet a single limit exactly, and without noise they would tie."""


class Clause(NamedTuple):
    """One or more sentences, and the steps that carry them out."""

    words: str
    steps: list[Step]


class Composer:
    """Makes a `Request` from a goal's shape. Its methods raise `NoFitError` if the draws do not suit that.

    Args:
        rng: The source of all its randomness.
        operations: What the clauses may do. A `scarce` clause, or else the first clause, does the first.
        tables: The site's records.
        phrasing: How to word the operators. It has no effect on the draws.
        difficulty: From 3 to 5.
        may_use_held_out: Whether a step may be one that only the `task` split may have.
        size_seed: Decides the size of a puzzle of exact totals. It must stay the same when a task that does
            not fit is redrawn, or small puzzles, which fit more often, would be the most common.
    """

    def __init__(
        self,
        rng: Random,
        operations: Sequence[Operation],
        tables: Tables,
        phrasing: Phrasing,
        difficulty: int,
        may_use_held_out: bool,
        size_seed: int,
    ) -> None:
        self._rng = rng
        self._main = operations[0]
        self._kind = self._main.kind
        self._tables = {name: dict(columns) for name, columns in tables.items()}
        self._phrasing = phrasing
        self._difficulty = difficulty
        self._may_use_held_out = may_use_held_out
        self._size_seed = size_seed
        self._operations = [self._main, pick(rng, operations)]
        unsteady = set[tuple[str, str]]().union(*(operation.written_fields for operation in self._operations))
        for operation in self._operations:
            if operation.adds_to_a_log:
                log = self._tables[operation.action.adds]
                log.update({field: [0] * operation.room for field in log})
        self._describer = Describer(rng, self._kind, self._tables, unsteady)
        self._mentioned: list[Step] = []
        self._pages: list[Page] = []
        self._puzzle_size = _BUDGET_SIZE
        self._exact_fields: list[str] = []
        self._costs: list[str] = []
        self._gain = ""

    def compose(self, goal: Shape) -> Request:
        """Return the request that a whole goal makes."""
        if "scarce" in goal.operators():
            self._prepare_budget()
        first, change = (goal.parts[0], goal.parts[1]) if goal.operator == "revise" else (goal, None)
        parts = list(first.parts) if first.operator in ("and", "then") else [first]
        clauses = self._draw_clauses([*parts, *(change.parts if change else ())])
        words = self._joined(first.operator, clauses[: len(parts)])

        revision = ""
        if change:  # A revision comes without warning, so all that it describes must still be readable.
            require(not any(clause.steps[0].operation.hides_its_record for clause in clauses[:-1]))
        if change and change.operator == "also":
            revision = self._phrasing.also.format(clause=clauses[-1].words)
        elif change:
            revision = self._phrasing.instead.format(number=len(parts), clause=clauses[-1].words)
            del clauses[len(parts) - 1]
        stages = [clause.steps for clause in clauses]
        is_ordered = first.operator == "then"
        if not is_ordered:  # Records are added in the order of doing, so that order would be judged.
            added = [steps[0].operation.action.adds for steps in stages if steps[0].operation.action.adds]
            require(len(added) == len(set(added)))
        consulted = self._describer.consulted
        return Request(
            words, revision, stages, self._mentioned, is_ordered, self._tables, self._pages, consulted
        )

    def _prepare_budget(self) -> None:
        """Choose the `scarce` clause's fields, and make its puzzle hard, before anything is described."""
        listing = self._main.listing
        steady = self._describer.steady(listing, listing.amounts)
        require(len(steady) >= min(_MAX_BUDGET_FIELDS, len(self._main.steady_amounts)))
        # Wide ranges give the most different totals, and the fewest ties. A budget's gain is the widest.
        ranges = {field: self._kind.fields[field].range or (0, 0) for field in steady}
        widest_first = sorted(steady, key=lambda field: ranges[field][0] - ranges[field][1])
        if self._difficulty == 5 and len(steady) >= _MAX_BUDGET_FIELDS:  # Fewer totals fit many choices.
            self._exact_fields = widest_first[:_MAX_BUDGET_FIELDS]
            self._puzzle_size = _EXACT_SIZES[self._size_seed % len(_EXACT_SIZES)]
            return
        self._gain, *self._costs = widest_first[:_MAX_BUDGET_FIELDS]
        if not self._costs:
            self._costs = [self._gain]
            return
        costs = [self._describer.amounts(listing, field) for field in self._costs]
        noise = _NOISE_WITH_TWO_LIMITS if len(costs) > 1 else _NOISE_WITH_ONE_LIMIT
        gains = draw_gains(self._rng, costs, *ranges[self._gain], noise)
        columns = self._tables[listing.table]
        columns[self._gain] = [*gains, *columns[self._gain][len(gains) :]]

    def _draw_clauses(self, goals: Sequence[Shape]) -> list[Clause]:
        """Draw a clause for each shape. The main clause is drawn first, as it is the hardest to fit."""
        over_many = [
            number for number, goal in enumerate(goals) if {"rule", "scarce"} & set(goal.operators())
        ]
        main_number = over_many[0] if over_many else 0
        clauses = {main_number: self._draw_clause(goals[main_number], self._main)}
        for number, goal in enumerate(goals):
            if number != main_number:
                clauses[number] = self._draw_clause(goal, self._operations[-1])
        return [clauses[number] for number in range(len(goals))]

    def _joined(self, operator: str, clauses: Sequence[Clause]) -> str:
        if len(clauses) == 1:
            return clauses[0].words
        numbered = [f"({number}) {_capitalised(clause.words)}" for number, clause in enumerate(clauses, 1)]
        wording = self._phrasing.then if operator == "then" else self._phrasing.any_order
        return wording.format(clauses=" ".join(numbered))

    def _draw_clause(self, goal: Shape, operation: Operation) -> Clause:
        if goal.operator == "if":
            return self._draw_if(goal, operation)
        draw = {"change": self._draw_change, "every": self._draw_every, "scarce": self._draw_scarce}
        clause = self._describer.retry(partial(draw[goal.operator], goal, operation), _TRIES[goal.operator])
        self._mentioned += clause.steps
        return clause

    def _draw_if(self, goal: Shape, operation: Operation) -> Clause:
        is_true = self._rng.random() < 0.5
        condition_goal, *branch_goals = goal.parts
        condition = self._describer.retry(lambda: self._describer.draw_condition(condition_goal, is_true))
        if_so, if_not = (self._draw_clause(branch, operation) for branch in branch_goals)
        words = self._phrasing.condition.format(condition=condition, if_so=if_so.words, if_not=if_not.words)
        return Clause(words, if_so.steps if is_true else if_not.steps)

    def _draw_change(self, goal: Shape, operation: Operation) -> Clause:
        listing = operation.listing
        required = self._describer.required(listing, operation.requirements)
        description = self._describer.draw_record(goal.parts[0], listing, required)
        values = operation.draw_values(self._rng, self._tables)
        if goal.parts[0].operator == "named":
            values[operation.subtask.pick] = self._tables[listing.table][listing.name_field][
                description.record
            ]
            words = f"{operation.command(values)}."
        else:
            words = self._phrasing.change.format(
                record=description.words, command=operation.command(values, "it")
            )
        return Clause(words, self._steps(operation, [description.record], values))

    def _draw_every(self, goal: Shape, operation: Operation) -> Clause:
        sizes = range(_EVERY_SIZES.start, min(_EVERY_SIZES.stop, operation.room + 1))
        tests, exceptions, records = self._draw_selection(goal, operation, sizes)
        wording = self._phrasing.every + "{exceptions}"
        avoided = _sentences(self._phrasing.avoid, operation.listing, exceptions)
        return self._clause_over(operation, records, wording, tests=in_words(tests), exceptions=avoided)

    def _draw_scarce(self, goal: Shape, operation: Operation) -> Clause:
        listing, phrasing = operation.listing, self._phrasing
        counts, sizes = self._puzzle_size
        count = pick(self._rng, counts)
        if len(operation.action.fields) > _MAX_SHORT_FORM:
            count -= 2
        if len(operation.action.fields) > _MAX_MEDIUM_FORM:
            count = min(count, _MAX_CHOSEN_WITH_LONG_FORM)
        available = len(all_of(listing, self._describer.required(listing, operation.requirements)))
        count = min(count, operation.room, available // (2 if self._exact_fields else 3))
        require(count >= min(_NUMBER_WORDS))
        sizes = range(min(sizes.start, available * 4 // 5), sizes.stop)
        tests, exceptions, records = self._draw_selection(goal, operation, sizes)

        usable = {record for record in records if self._may_use(operation, record)}
        require(len(usable) >= count)
        if self._exact_fields:
            wording = phrasing.exact
            chosen, slots = self._draw_exact_totals(listing, records, usable, count)
        else:
            wording = phrasing.scarce
            chosen, slots = self._draw_budget(listing, records, usable, count)
        provisos = _sentences(phrasing.not_a_candidate, listing, exceptions)
        provisos += " " + WORDING.parts_may_overlap.format(noun=listing.noun)
        if operation.asks_for_a_number:  # A reader might multiply the costs by a quantity.
            provisos += " " + WORDING.counted_once.format(noun=listing.noun)
        slots |= {"tests": in_words(tests), "exceptions": provisos}
        return self._clause_over(operation, chosen, wording, **slots)

    def _draw_budget(
        self, listing: Listing, records: Collection[int], usable: Collection[int], count: int
    ) -> tuple[list[int], dict[str, str]]:
        """Draw limits, and return the best choice within them, and the words for `Phrasing.scarce`."""
        describer = self._describer
        costs = [describer.amounts(listing, field) for field in self._costs]
        gains = describer.amounts(listing, self._gain)
        budget = next(draw_budgets(self._rng, records, usable, count, costs, gains), None)
        if budget is None:
            raise NoFitError
        limits = [
            self._phrasing.limit.format(cost=describer.noun(field), amount=describer.shown(field, limit))
            for field, limit in zip(self._costs, budget.limits, strict=True)
        ]
        gain = describer.noun(self._gain)
        return budget.best, {"count": _NUMBER_WORDS[count], "gain": gain, "limits": " and ".join(limits)}

    def _draw_exact_totals(
        self, listing: Listing, records: Collection[int], usable: Collection[int], count: int
    ) -> tuple[list[int], dict[str, str]]:
        """Draw a choice that its totals identify, and return it, and the words for `Phrasing.exact`."""
        describer = self._describer
        columns = [describer.amounts(listing, field) for field in self._exact_fields]
        chosen = draw_exact_choice(self._rng, records, usable, count, columns)
        totals = []
        for field, column in zip(self._exact_fields, columns, strict=True):
            amount = describer.shown(field, sum(column[record] for record in chosen))
            totals.append(WORDING.exact_total.format(field=describer.noun(field), amount=amount))
        return chosen, {"totals": f"{', '.join(totals[:-1])} and {totals[-1]}"}

    def _draw_selection(
        self, goal: Shape, operation: Operation, sizes: range
    ) -> tuple[list[Test], list[Test], frozenset[int]]:
        """Draw a clause's tests and exceptions, and return them with the records that they leave.

        Each has a near miss: a record that it alone keeps out.
        """
        listing, describer = operation.listing, self._describer
        required = describer.required(listing, operation.requirements)
        tests: list[Test] = []
        exceptions: list[Test] = []
        records = all_of(listing, required)
        for number, part in enumerate(goal.parts, 1):
            later_parts = len(goal.parts) - number  # Each must have something left to keep out.
            wanted = range(sizes.start + later_parts, len(records) if later_parts else sizes.stop)
            if part.operator == "rule":
                test, self._pages = draw_rulebook(self._rng, describer, part, listing, records, wanted)
            else:
                test = describer.retry(partial(self._draw_narrowing, part, listing, records, wanted))
            if part.operator == "avoid":
                exceptions.append(test)
                records -= test.records
            else:
                tests.append(test)
                records &= test.records
        excepted = frozenset[int]().union(*(exception.records for exception in exceptions))
        for test in tests:
            others = [other for other in tests if other is not test]
            require(all_of(listing, [*required, *others]) - excepted != records)
        return [*required, *tests], exceptions, records

    def _draw_narrowing(self, goal: Shape, listing: Listing, records: frozenset[int], sizes: range) -> Test:
        """Draw a test, or for `avoid` an exception, that leaves as many of the records as `sizes` allows."""
        is_exception = goal.operator == "avoid"
        test = self._describer.draw_test(goal.parts[0] if is_exception else goal, listing, records)
        require(len(records - test.records if is_exception else records & test.records) in sizes)
        return test

    def _clause_over(
        self, operation: Operation, records: Collection[int], wording: str, **slots: str
    ) -> Clause:
        """Word a clause that does an operation to several records."""
        listing, phrasing = operation.listing, self._phrasing
        values = operation.draw_values(self._rng, self._tables)
        command = operation.command(values, "each of them")
        sentences = [wording.format(plural=listing.plural, command=command, **slots)]
        in_order = shuffled(self._rng, sorted(records))
        if operation.action.adds:  # The site keeps what is added in order, so the user must give an order.
            field = self._describer.draw_amount_field(listing)
            amounts = self._describer.amounts(listing, field)
            require(len({amounts[record] for record in records}) == len(records))
            in_order.sort(key=amounts.__getitem__)
            sentences.append(phrasing.in_order.format(field=self._describer.noun(field)))
            if self._difficulty >= 4:
                sentences.append(WORDING.scope_of_order.format(plural=listing.plural))
        return Clause(" ".join(sentences), self._steps(operation, in_order, values))

    def _steps(self, operation: Operation, records: Sequence[int], values: dict[str, Value]) -> list[Step]:
        """A step for each record. Each must change something."""
        require(all(self._may_use(operation, record) for record in records))
        steps = [Step(operation, record, values) for record in records]
        require(all(step.on(self._tables).changes for step in steps))
        return steps

    def _may_use(self, operation: Operation, record: int) -> bool:
        """Whether no other clause is about a record, and the split allows the operation on it."""
        step = Step(operation, record, {})
        if any(step.place == other.place for other in self._mentioned):
            return False
        instance = step.on(self._tables)
        is_reserved = is_held_out(self._kind, instance.name, instance.group) or contains_held_out(instance)
        return self._may_use_held_out or not is_reserved


def _sentences(wording: str, listing: Listing, exceptions: Sequence[Test]) -> str:
    """A sentence for each exception, with a blank before it."""
    return "".join(" " + wording.format(noun=listing.noun, test=test.words) for test in exceptions)


def _capitalised(words: str) -> str:
    return words[0].upper() + words[1:]
