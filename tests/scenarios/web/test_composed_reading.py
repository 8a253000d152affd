"""A second, slow reading of composed tasks: from their English and the site's records alone."""

import operator
import re
from itertools import combinations

import pytest

import afield
from afield.envs.web.language import parse
from afield.scenarios.web.composed.exact_totals import count_choices
from afield.scenarios.web.operations import listings_of, operations_of
from afield.scenarios.web.reader.kinds import built_in_kinds

COMPARISONS = {
    "more than": operator.gt,
    "less than": operator.lt,
    "at least": operator.ge,
    "at most": operator.le,
    "the same as": operator.eq,
    "not": operator.ne,
    "": operator.eq,
}
COUNTS = {"three": 3, "four": 4, "five": 5, "six": 6}


def number_in(text):
    return int(re.search(r"\d+", text)[0])


def choices_by_totals(records, fields):
    choices = {}
    for size in range(len(records) + 1):
        for choice in combinations(records, size):
            totals = tuple(sum(record[field] for record in choice) for field in fields)
            choices.setdefault(totals, []).append(choice)
    return choices


def choices_with_totals(records, totals):
    """Join each choice of the even records to the choices of the odd ones that make up the rest."""
    fields = [field for field, _ in totals]
    odd_choices = choices_by_totals(records[1::2], fields)
    found = []
    for sums, even_choices in choices_by_totals(records[::2], fields).items():
        rest = tuple(int(total) - part for (_, total), part in zip(totals, sums, strict=True))
        found += [even + odd for even in even_choices for odd in odd_choices.get(rest, ())]
    return found


def records_in_use(scenario, listing):
    return [number for number, name in enumerate(scenario.tables[listing.table][listing.name_field]) if name]


class Reader:
    """Reads the phrasing "plain". A record is a dict of its fields by their nouns, with its "place"."""

    def __init__(self, scenario):
        kind = built_in_kinds()[scenario.tags["domain"]]
        self.records = {}
        for listing in listings_of(kind):
            columns = scenario.tables[listing.table]
            self.records[listing.noun] = self.records[listing.plural] = [
                {kind.fields[field].noun: columns[field][number] for field in listing.fields}
                | {"place": (listing.table, number), "called": columns[listing.name_field][number]}
                for number in records_in_use(scenario, listing)
            ]
        self.noun = "|".join(sorted(self.records, key=len, reverse=True))
        labels = [parse(line).label for line in scenario.site]
        self.pages = {labels[at - 1]: text for at, text in enumerate(labels) if "Rule " in text}

    def record(self, words):
        named = re.fullmatch(rf'the ({self.noun}) "([^"]+)"', words)
        if named:
            (record,) = [record for record in self.records[named[1]] if record["called"] == named[2]]
            return record
        pattern = rf"the ({self.noun}) with the (second |third |)(highest|lowest) (.+?)(?: among those (.+))?"
        noun, rank, direction, field, tests = re.fullmatch(pattern, words).groups()
        rivals = self.passing(self.records[noun], tests)
        amounts = sorted((record[field] for record in rivals), reverse=direction == "highest")
        amount = amounts[["", "second ", "third "].index(rank)]
        (record,) = [record for record in rivals if record[field] == amount]
        return record

    def passing(self, records, tests):
        for test in re.split(r" and (?=whose |that the page )", tests) if tests else ():
            records = self.passing_one(records, test)
        return records

    def passing_one(self, records, test):
        rule = re.fullmatch(r'that the page "(.+)" makes eligible', test)
        if rule:
            return self.eligible(records, rule[1])
        field, comparison, other = re.fullmatch(
            rf"whose (.+?) is ({'|'.join(COMPARISONS)}) ?(.+)", test
        ).groups()
        join = re.fullmatch(rf'the (.+?) of (the (?:{self.noun}) (?:"|with ).+)', other)
        if join:
            value = self.record(join[2])[join[1]]
        elif other.startswith('"'):
            return [one for one in records if COMPARISONS[comparison](str(one[field]), other.strip('"'))]
        else:
            value = number_in(other)
        return [record for record in records if COMPARISONS[comparison](record[field], value)]

    def eligible(self, records, title):
        rule = rf"Rule (\d): any (?:{self.noun}) (whose .+?) is (not )?eligible\."
        rules = {number: rest for number, *rest in re.findall(rule, self.pages[title])}
        amended = re.search(r'amended on the page "(.+)"', self.pages[title])
        if amended:
            number, *rest = re.search(rf"now reads as follows\. \[{rule}", self.pages[amended[1]]).groups()
            rules[number] = rest
        verdicts = {}
        for test, is_barred in rules.values():
            verdicts |= {record["place"]: not is_barred for record in self.passing(records, test)}
        return [record for record in records if verdicts.get(record["place"])]

    def is_true(self, condition):
        count = re.fullmatch(rf"there are at least (\d+) ({self.noun}) (whose .+)", condition)
        if count:
            return len(self.passing(self.records[count[2]], count[3])) >= int(count[1])
        pattern = rf"you get more than (.+?) by adding up the (.+?) of each ({self.noun}) (whose .+)"
        bound, field, noun, tests = re.fullmatch(pattern, condition).groups()
        return sum(record[field] for record in self.passing(self.records[noun], tests)) > number_in(bound)

    def without_exceptions(self, records, clause):
        for test in re.findall(
            rf"(?:leave out|do not choose) any (?:{self.noun}) (whose .+?)\.(?: |$)", clause
        ):
            records = [record for record in records if record not in self.passing(records, test)]
        return records

    def chosen(self, clause):
        pattern = rf"choose (?:exactly (\w+)|any number) of the ({self.noun}) (.+?)\. They must"
        count, noun, tests = re.match(pattern, clause).groups()
        candidates = self.without_exceptions(self.passing(self.records[noun], tests), clause)
        totals = re.findall(r"a combined (.+?) of exactly \D?(\d+)", clause)
        if totals:
            (choice,) = choices_with_totals(candidates, totals)
            return choice
        limits = re.findall(r"(?:have|and) a combined (.+?) of at most \D?(\d+)", clause)
        gain = re.search(r"as high a combined (.+?) as that", clause)[1]
        by_gain = {}
        for choice in combinations(candidates, COUNTS[count]):
            if all(sum(record[cost] for record in choice) <= int(limit) for cost, limit in limits):
                by_gain.setdefault(sum(record[gain] for record in choice), []).append(choice)
        (best,) = by_gain[max(by_gain)]
        return best

    def meant_by(self, clause):
        clause = clause[0].lower() + clause[1:].strip()
        condition = re.fullmatch(r"check whether (.+?)\. If so, (.+) If not, (.+)", clause)
        every = re.match(rf"find all the ({self.noun}) (.+?), and ", clause)
        described = re.match(r"find (.+?), and ", clause)
        if condition:
            return self.meant_by(condition[2] if self.is_true(condition[1]) else condition[3])
        if clause.startswith("choose "):
            return self.chosen(clause)
        if every:
            return self.without_exceptions(self.passing(self.records[every[1]], every[2]), clause)
        if described:
            return [self.record(described[1])]
        name = re.search(r'"(.+?)"', clause)[1]
        return [next(one for records in self.records.values() for one in records if one["called"] == name)]


def places_meant(scenario):
    request = re.split(r" (?:Every description is|If something that I ask)", scenario.instruction)[0]
    request = re.sub(r" [^.]*password[^.]*\.$", "", request)
    clauses = re.split(r" \(\d\) ", request)
    clauses = clauses[1:] or clauses
    if scenario.revision.startswith("Change of plan"):
        clauses.pop()
    if scenario.revision:
        clauses.append(re.split(r"asked for: |in its place: ", scenario.revision)[1])
    reader = Reader(scenario)
    return {record["place"] for clause in clauses for record in reader.meant_by(clause)}


def places_opened(scenario):
    """The records that the goal changes, or that are named in the records that it adds."""
    kind = built_in_kinds()[scenario.tags["domain"]]
    places = set()
    for listing in {operation.listing for operation in operations_of(kind, kind.tasks)}:
        names = scenario.tables[listing.table][listing.name_field]
        records = records_in_use(scenario, listing)
        for change in scenario.goal:
            if change.table == listing.table and change.record in records:
                places.add((change.table, change.record))
            elif change.value in names and names.index(change.value) in records:
                places.add((listing.table, names.index(change.value)))
    return places


def check_readings(split, difficulty, count):
    scenarios = afield.generate("web", split, count, difficulty=difficulty)
    plain = [one for one in scenarios if one.tags["phrasing"].endswith("/plain") and not one.infeasible]
    assert plain
    for scenario in plain:
        assert places_meant(scenario) == places_opened(scenario), scenario.instruction


@pytest.mark.parametrize(("totals", "expected"), [((5, 2), 3), ((6, 3), 2), ((15, 6), 1), ((6, 4), 0)])
def test_choices_of_every_size_with_all_the_totals_are_counted(totals, expected):
    assert count_choices([[1, 2, 3, 4, 5], [1, 1, 1, 1, 2]], totals) == expected


@pytest.mark.parametrize(("difficulty", "count"), [(3, 15), (4, 6)])
def test_the_goal_changes_just_the_records_that_the_words_mean(difficulty, count):
    check_readings("train", difficulty, count)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("split", "difficulty", "count"), [("train", 5, 3), ("domain", 3, 30), ("domain", 5, 9)]
)
def test_it_does_so_at_level_5_and_on_every_kind_of_site(split, difficulty, count):
    check_readings(split, difficulty, count)
