import random
import re

import pytest

import afield
from support import LAMPS, lamps, refused


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(at ?b)))", "(att ?b)))", r"6:92: unknown predicate 'att'; did you mean 'at'\?"),
        ("(?a ?b - lamp)", "(?a ?b - lump)", r"5:38: unknown type 'lump'; did you mean 'lamp'\?"),
        (
            ":precondition (at ?l)",
            ":precondition (at ?ll)",
            r"7:59: undeclared variable '\?ll'; did you mean '\?l'\?",
        ),
        (":precondition (at ?l)", ":precondition (at l)", r"7:59: 'l' is neither a constant nor an object"),
        (":precondition (at ?l)", ":precondition (at ?l ?l)", r"7:55: 'at' takes 1 argument, not 2"),
        (
            ":precondition (at ?l)",
            ":preconditions (at ?l)",
            r"7:41: unknown part .* did you mean ':precondition'\?",
        ),
        (
            ":precondition (at ?l)",
            ":precondition at",
            r"7:55: expected the precondition in parentheses, found 'at'",
        ),
        ("(:predicates", "(:predicate", r"3:4: unknown section ':predicate'; did you mean ':predicates'\?"),
        ("(at ?b)))", "(at ?b))", r"5:3: this '\(' is never closed"),
        ("(at ?b)))", "(at ?b))))", r"7:3: '\(' stands after the end of the definition, .* at <domain>:6:"),
        (":effect (powered)", ":effect (bright)", "'bright' follows from other facts"),
        (":effect (powered)", ":effect (or (powered))", "not in an effect"),
        ("(and (powered) (forall", "(and (not (bright)) (forall", "cycle through 'not'"),
        ("(:action power", "(:action flip", "'flip' is defined twice"),
        ("(:action power", "(:durative-action power", "9:3: durative actions .* are not supported"),
        (":effect (powered)", ":effect (decrease (fuel) 1)", "numeric fluents are not supported"),
        (":effect (powered)", ":effect (increase (fuel) 1)", "numeric fluents are not supported"),
        ("(not (powered))", "(> (fuel) 0)", "numeric fluents are not supported"),
        ("(not (powered))", "(= (fuel) 0)", "numeric fluents are not supported"),
        (":effect (powered)", ":effect (oneof (powered))", "nondeterministic"),
    ],
)
def test_an_error_in_a_domain_says_where_and_how_to_mend_it(old, new, message):
    assert old in LAMPS
    with refused(f"^<domain>:.*{message}"):
        afield.plan(LAMPS.replace(old, new), lamps(2))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(at l0)", "; (a comment\n\t(at l00)", r"4:6: unknown object 'l00'; did you mean 'l0'\?"),
        ("(at l0)", "(at ?x)", "undeclared variable"),
        ("(at l0)", "(at l0) (not (at l0))", "both true and false"),
        ("(at l0)", "(at 10 (powered))", "timed initial literals"),
        ("(:goal (bright))", "", "a problem has one :goal"),
        ("(:goal (bright))", "(:goal (bright) (powered))", r"inside \(and"),
        ("(:goal (bright))", "(:goal (bright)) (:metric maximize (fun))", "the only metric"),
    ],
)
def test_an_error_in_a_problem_names_its_file(tmp_path, old, new, message):
    (tmp_path / "my task.pddl").write_text(lamps(2).replace(old, new))
    with refused(f"my task.pddl:.*{message}"):
        afield.plan(LAMPS, tmp_path / "my task.pddl")


def test_swapped_files_are_noticed():
    with refused("give the domain first"):
        afield.plan(lamps(2), LAMPS)


@pytest.mark.parametrize(
    "save",
    [
        str.upper,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " ; é (\r"),
        lambda text: "; A title\n\n" + text.replace(" ", "\t\u00a0").replace("\u00a0?", "?"),
        lambda text: f"```pddl\r\n{text}\r\n```\r\n",
        lambda text: '; 1998\n(IN-PACKAGE "PDDL")\n' + text,
        lambda text: text.replace("- lamp", "-lamp").replace(
            "(:types", "(:requirements :fluents :nonsense) (:types"
        ),
    ],
)
def test_files_as_people_save_them_give_the_same_plan(tmp_path, save):
    for name, text in (("d.pddl", LAMPS), ("p.pddl", lamps(3))):
        (tmp_path / name).write_bytes(save(text).encode())
    assert afield.plan(tmp_path / "d.pddl", str(tmp_path / "p.pddl")) == afield.plan(LAMPS, lamps(3))


def test_a_byte_that_is_not_utf_8_matters_only_outside_comments(tmp_path):
    (path := tmp_path / "d.pddl").write_bytes(("; Cerámica\n" + LAMPS).encode("latin-1"))
    assert afield.plan(path, lamps(2)).cost == 4
    path.write_bytes(LAMPS.replace("walk", "wálk").encode("latin-1"))
    with refused("d.pddl:5:13: this is not UTF-8"):
        afield.plan(path, lamps(2))
    path.write_bytes(LAMPS.encode("utf-16"))
    with refused("d.pddl:1:1: this is not UTF-8"):
        afield.plan(path, lamps(2))


@pytest.mark.parametrize("types", ["", "(:types rock)"])
def test_a_type_that_is_used_but_not_declared_is_read_with_a_warning(types):
    result = afield.plan(LAMPS.replace("(:types lamp)", types), lamps(2))
    assert result.cost == 4 and "type 'lamp' is not among the :types" in result.warnings[0]


def test_vars_are_further_parameters():
    domain = LAMPS.replace(":parameters (?a ?b - lamp)", ":parameters (?a - lamp) :vars (?b - lamp)")
    assert afield.plan(domain, lamps(3)) == afield.plan(LAMPS, lamps(3))
    with refused("give the values of the :vars of 'walk' too"):
        afield.validate(domain, lamps(2), ["(walk l0)"])


def test_a_predicate_may_be_called_in_package():
    assert (
        afield.plan(LAMPS.replace("(at ", "(in-package "), lamps(2).replace("(at ", "(in-package ")).cost == 4
    )


def test_a_type_may_have_several_parents():
    domain = """(define (domain d) (:types duck - flier duck - swimmer) (:predicates (flew ?x) (swam ?x))
      (:action fly :parameters (?x - flier) :effect (flew ?x))
      (:action swim :parameters (?x - swimmer) :effect (swam ?x)))"""
    problem = "(define (problem p) (:objects x - {}) (:goal (and (flew x) (swam x))))"
    assert [afield.plan(domain, problem.format(kind)).cost for kind in ("duck", "flier")] == [2, None]


def test_size_and_nesting_have_limits(tmp_path):
    def nested(depth):
        return lamps(2, "(and (powered) (or (lit l1) " * depth + "(lit l0)" + "))" * depth)

    assert afield.validate(LAMPS, nested(48), afield.plan(LAMPS, nested(48)).actions).valid
    with refused("nested deeper than the limit of 100"):
        afield.plan(LAMPS, nested(100_000))
    with (tmp_path / "huge.pddl").open("wb") as file:
        file.truncate(1 << 30)
    with refused("larger than the limit of 16 MB"):
        afield.plan(LAMPS, tmp_path / "huge.pddl")


COSTLY = LAMPS.replace(
    "(:types lamp)", "(:types lamp - (either a b)) (:constants k - lamp) (:functions (w ?l) - number)"
)
COSTLY = COSTLY.replace(
    "(at ?b))", "(at ?b) (increase (total-cost) (w ?b)) (forall (?c) (when (= ?c k) (lit ?c))))"
)
PRICED = lamps(3).replace("(at l0)", "(at l0) (not (lit k)) (= (w l1) 1.5) (= (w l2) 2)")
PRICED = PRICED.replace("(:goal", "(:metric minimize (total-cost)) (:goal")


@pytest.mark.parametrize("batch", range(4))
@pytest.mark.slow
def test_mutated_files_give_a_result_or_a_clear_error(batch):
    chance, outcomes = random.Random(batch), set()
    spare = [
        *re.findall(r"[^\s()]+", COSTLY + PRICED),
        *"()-?;=\0é",
        "()",
        "(())",
        "(and)",
        "(not)",
        "1e9",
        "-1",
        "9" * 30,
    ]
    for _ in range(1500):
        texts = [COSTLY, PRICED]
        tokens = re.findall(
            r"\([^()]*\)" * chance.randrange(2) + r"|[()]|[^\s()]+", texts[which := chance.randrange(2)]
        )
        tokens = [token for token in tokens if token]
        for _ in range(chance.randint(1, 2)):
            place = chance.randrange(len(tokens))
            tokens[place : place + chance.randrange(2)] = chance.choices(
                spare + tokens, k=chance.randrange(2)
            )
        texts[which] = "\n" + " ".join(tokens)
        try:
            result = afield.plan(*texts, optimal=bool(which))
            assert afield.validate(*texts, result.actions).cost == result.cost
            outcomes.add(result.status)
        except afield.InputError as error:
            assert re.match(r"<(domain|problem)>:\d+:\d+: |problem '", str(error)), texts[which]
            outcomes.add("refused")
    assert outcomes == {"solved", "unsolvable", "refused"}
