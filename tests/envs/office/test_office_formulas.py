from contextlib import suppress
from random import Random

import pytest

from afield.envs.office.calls import Refusal
from afield.envs.office.formulas import cell_values, rows_of

SHEET = {"A1": "Tea", "B1": "10", "A2": "Rent", "B2": "$1,200", "A3": "tea", "B3": "2.5", "C1": "=B1*2"}


def value_of(formula):
    return cell_values(SHEET | {"E9": formula})["E9"]


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("=1+2*3-4/8", 6.5),
        ("=-2^2", 4),  # In spreadsheets a sign binds more than a power.
        ("=2^3^2", 64),
        ("=0.1+0.2", 0.3),
        ("=50%*c1", 10),
        ("=sum(A1:B3, 1)", 1213.5),
        ("=SUM(B:B)", 1212.5),
        ("=AVERAGE($B$1:B2)", 605),
        ("=MAX(B1:B3)-MIN(B1:B3)", 1197.5),
        ("=COUNT(A1:B9)&COUNTA(A1:B9)", "36"),
        ("=ROUND(B3)+ROUND(-0.125,2)", 2.87),
        ('=SUMIF(A1:A3,"TEA",B1:B3)', 12.5),
        ('=COUNTIF(B1:B9,">=10")', 2),
        ('=SUMIFS(B1:B3,A1:A3,"<>Rent",B1:B3,">"&5)', 10),
        ("=SUMPRODUCT(B1:B2,B2:B3)", 15000),
        ('=VLOOKUP("rent",A1:B3,2,FALSE)', 1200),
        ('=IF(AND(B1>5,A1=A3),"a ""b""",1/0)', 'a "b"'),
        ("=D5+1", 1),
        ("=1/D5", "#DIV/0!"),
        ("=A1+1", "#VALUE!"),
        ("=B1:B3", "#VALUE!"),
        ("=9^9^9^9^9", "#NUM!"),
        ('=VLOOKUP("x",A1:B3,2,FALSE)', "#N/A"),
    ],
)
def test_a_formula_gives_what_a_spreadsheet_does(formula, value):
    assert value_of(formula) == value


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("=SUM(B1", "ends where '\\)' should be"),
        ("=1 2", "'2' where an operator should be"),
        ("=SUMM(B1)", "did you mean 'SUM'"),
        ("=ABS()", "takes from 1 to 1 arguments"),
        ('=__import__("os")', "no function __IMPORT__"),
        ("=total", "not a cell"),
        ("=SUM(E:E)", "would depend on itself"),
        ("=" + "(" * 30 + "1" + ")" * 30, "nested at most"),
        ("=" + "1+" * 300 + "1", "at most 400 characters"),
        ("=" + "SUM(F1:Z200)+" * 20 + "1", "at most 50,000 cells"),
    ],
)
def test_a_bad_formula_is_refused_with_its_cause(formula, cause):
    with pytest.raises(Refusal, match=cause):
        value_of(formula)


def test_long_chains_and_doubling_texts_are_bounded():
    cells = [f"{column}{row}" for column in "ABCDEFGHIJ" for row in range(1, 201)]
    links = list(zip(cells[1:], cells, strict=False))
    assert cell_values({cell: f"={last}+1" for cell, last in links})["J200"] == 1999
    assert cell_values({"A1": "ab"} | {cell: f"={last}&{last}" for cell, last in links})["J200"] == "#VALUE!"


def test_any_text_is_computed_or_refused():
    rng = Random(0)
    functions = ["SUM", "IF", "ROUND", "VLOOKUP", "SUMIFS", "COUNTIFS", "MEDIAN", "AVERAGEIF", "OR"]

    def formula(depth):
        if not depth:
            return rng.choice(["B1", "A1:B3", "D1", '"x"', "0", "-1.5", "9" * 70, "TRUE", "é", "(", ""])
        parts = [formula(rng.randrange(depth)) for _ in range(rng.randint(1, 4))]
        return rng.choice([f"{rng.choice(functions)}({','.join(parts)})", rng.choice("+/^&<").join(parts)])

    computed = 0
    for _ in range(1500):
        with suppress(Refusal):
            computed += bool(rows_of(SHEET | {"E1": f"={formula(2)}"}))
    assert computed > 200
