"""A scenario in a known layout is made without checks, from parts that are kept. These are its checks."""

import json
import pickle
from collections import Counter
from pathlib import Path

import gymnasium as gym
import pytest

import afield
from afield.envs.episode import PackedScenario
from afield.envs.scenario import as_scenario
from afield.envs.web import compiler
from afield.envs.web.values import value_of
from afield.scenarios.splits import SPLITS
from afield.scenarios.web import assembly, layouts, table_drawer, task_templates, tasks
from afield.scenarios.web.generator import SiteGenerator
from afield.scenarios.web.reader.kinds import built_in_kinds
from afield.scenarios.web.table_drawer import draw_records, schema_of_kind
from support import ROOT, refused

BANK = ROOT / "examples" / "bank.toml"
LIBRARY = Path(__file__).with_name("library.toml")
OWN = {"content": [BANK, LIBRARY], "domains": ["bank", "library"]}


def first_state(scenario):
    packed = PackedScenario(scenario)
    return [(array.shape, array.tobytes()) for array in packed.arrays], packed.status.item()


@pytest.mark.parametrize(
    ("split", "parameters"),
    [*((split, {}) for split in SPLITS), ("train", {"surprises": "ambiguity"}), ("train", OWN)],
)
def test_a_scenario_is_the_same_as_one_that_is_read_from_its_json(split, parameters):
    for made in afield.generate("web", split, 80 if split == "domain" else 25, layouts=5, **parameters):
        read = as_scenario(json.loads(json.dumps(made.to_dict())))
        assert read == made == pickle.loads(pickle.dumps(made))
        assert (read.id, read.model_dump_json()) == (made.id, made.model_dump_json())
        assert first_state(read) == first_state(made)


@pytest.mark.parametrize("first", [0, 10**9])
def test_a_known_layout_is_not_compiled_again(monkeypatch, first):
    parameters = {"layouts": 3, "first_layout": first, **OWN}
    assert len({scenario.layout_id for scenario in afield.generate("web", count=60, **parameters)}) == 6
    compiler.compile_site.cache_clear()
    monkeypatch.delattr(compiler, "CompiledSite")
    env = gym.make("afield/Web-v0", **parameters)
    assert len({env.reset(seed=seed)[0] for seed in range(20)}) > 15


def test_the_first_layout_chooses_which_layouts_there_are():
    def layouts_from(first):
        scenarios = afield.generate("web", count=20, domains="forum", layouts=2, first_layout=first)
        return {scenario.layout_id for scenario in scenarios}

    assert [len(layouts_from(0) & layouts_from(first)) for first in (0, 1, 2)] == [2, 1, 0]


def test_a_seed_gives_the_same_scenarios_whatever_is_cached():
    expected = afield.generate("web", count=6, seed=3, layouts=5)
    for module in (assembly, layouts, table_drawer, task_templates, tasks, compiler):
        for value in vars(module).values():
            getattr(value, "cache_clear", int)()
    generator = SiteGenerator("train", {"layouts": 5})
    assert [generator(3, index) for index in reversed(range(6))] == expected[::-1]
    env = gym.make("afield/Web-v0", layouts=5)
    env.reset(seed=3)
    envs = gym.make_vec("afield/Web-v0", 2, view="tensor", layouts=5)
    envs.reset(seed=3)
    assert env.unwrapped.scenario == envs.scenarios[0] == expected[0]


def test_every_scenario_has_records_of_its_own():
    scenarios = afield.generate("web", count=200, layouts=1, domains="shopping")
    for field in ("product", "price", "sku"):
        assert len({scenario.tables["product"][field] for scenario in scenarios}) == 200


@pytest.mark.parametrize("name", built_in_kinds())
def test_records_are_as_their_fields_say(name):
    kind = built_in_kinds()[name]
    for seed in range(3):
        tables, memory = draw_records(kind, seed)
        for (table_name, field_name), first in schema_of_kind(kind).columns.items():
            table, column = kind.tables[table_name], tables[table_name][field_name]
            assert memory[first : first + table.count].tolist() == list(map(value_of, column))
            count = table.filled_count if field_name in table.fields else 0
            drawn, blanks = column[:count], column[count:]
            assert all(drawn) and not any(blanks)
            if drawn:
                check_column(kind, table, field_name, drawn, tables, tables[table_name])


def check_column(kind, table, name, drawn, tables, columns):
    field, is_name = kind.fields[name], name == table.name_field
    if field.range:
        lowest, highest = field.range
        assert lowest <= min(drawn) and max(drawn) <= highest
    if (is_name and table.facts) or (field.range and not is_name and highest - lowest >= len(drawn)):
        assert len(set(drawn)) == len(drawn)
    if field.options and not is_name:
        counts = [Counter(drawn)[option] for option in field.options]
        assert sum(counts) == len(drawn) and max(counts) - min(counts) <= 1
    if field.among:
        assert set(drawn) <= set(tables[field.among][kind.tables[field.among].name_field])
    if is_name and table.grouped and "{member}" in field.pattern:
        for text, group in zip(drawn, columns[table.grouped], strict=False):
            assert any(member in text for member in kind.members[group])


@pytest.mark.parametrize(
    "names", ['pattern = "{first} {digits} {letters}"', "range = [1, 999999999]", "range = [1, 30]"]
)
def test_names_differ_however_many_a_field_allows(tmp_path, names):
    file = tmp_path / "bank.toml"
    file.write_text(BANK.read_text().replace('pattern = "{first} {last}"', names))
    for scenario in afield.generate("web", count=60, content=file, domains="bank", layouts=2):
        column = scenario.tables["payee"]["payee"]
        assert len(set(column)) == len(column) and all(column)


def test_an_instruction_that_would_be_too_long_is_refused(tmp_path):
    file = tmp_path / "bank.toml"
    text = BANK.read_text().replace("{first} {last}", "{first} {last} " + "x" * 80)
    file.write_text(text.replace(" and the speed {speed}", " and the speed {speed}" + " {item}" * 30, 1))
    with refused("2000 characters"):
        afield.generate("web", content=file)
