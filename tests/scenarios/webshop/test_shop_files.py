import json
import subprocess
import sys

import gymnasium as gym
import pytest
from shops import ATTRIBUTES, LISTINGS, WEBSHOP, recorded, small_shop, write_shop

import afield
from support import data, refused


def test_goals_prices_and_their_order_are_webshop_s():
    scenarios = afield.load_scenarios(data("webshop"))
    assert [
        (one.asin, one.instruction, list(one.attributes), dict(one.options), one.price_limit)
        for one in scenarios
    ] == [
        (
            goal["asin"],
            goal["instruction_text"],
            goal["attributes"],
            goal["goal_options"],
            goal["price_upper"],
        )
        for goal in recorded("goals")
    ]
    prices = json.loads((data("webshop") / "prices.json").read_text())
    assert (
        dict(zip(scenarios[0].shop.numbers, scenarios[0].shop.draw_prices(0).prices, strict=True)) == prices
    )
    assert len({scenario.catalogue for scenario in scenarios}) == 1


def test_goals_that_cannot_score_one_are_marked():
    marks = [scenario.tags["winnable"] for scenario in afield.load_scenarios(data("webshop"))]
    assert (marks.count("no"), marks[:500].count("no")) == (458, 20)


def test_a_goal_that_only_another_product_wins_is_not_marked(tmp_path):
    rival = LISTINGS[0] | {
        "asin": "B05",
        "customization_options": {"A": [{"value": "large"}], "B": [{"value": "color"}]},
    }
    scenarios = afield.load_scenarios(write_shop(tmp_path, [*LISTINGS, rival]))
    assert [one.options for one in scenarios if one.tags["winnable"] == "no"] == [
        (("color", "2005brown"), ("size", "small"))
    ]


def test_the_split_is_the_same_for_every_seed_and_the_limits_are_not():
    goals = recorded("goals")
    test, train = (
        afield.from_webshop(data("webshop"), split=split, price_seed=7) for split in ("test", "train")
    )
    assert [one.tags["split"] for one in test + train] == ["test"] * 500 + ["train"] * 6410
    assert [(one.asin, dict(one.options)) for one in test + train] == [
        (g["asin"], g["goal_options"]) for g in goals
    ]
    assert [one.price_limit for one in test] != [goal["price_upper"] for goal in goals[:500]]


def test_an_environment_trains_on_train_unless_told_otherwise(tmp_path):
    first = afield.from_webshop(data("webshop"))[500]
    env = gym.make(WEBSHOP, path=data("webshop"))
    env.reset()
    assert env.unwrapped.scenario == first
    envs = gym.make_vec(WEBSHOP, 2, path=data("webshop"))
    envs.reset(seed=6409)
    assert [one.tags["split"] for one in envs.scenarios] == ["train"] * 2 and envs.scenarios[1] == first
    with refused("no train goals"):
        gym.make(WEBSHOP, path=write_shop(tmp_path))


def test_settings_come_from_arguments_an_environment_or_a_file(tmp_path):
    nouns = {listing["asin"]: ["thing"] for listing in LISTINGS}
    folder = write_shop(tmp_path / "shop", spacy=nouns)
    settings = {"split": "test", "price_seed": 3, "mode": "text_rich", "nouns": folder / "spacy.json"}
    scenarios = afield.from_webshop(folder, **settings)
    assert {(one.mode, one.price_seed, one.tags["nouns"]) for one in scenarios} == {("text_rich", 3, "table")}
    env = gym.make(WEBSHOP, path=folder, **settings)
    env.reset(seed=2)
    assert env.unwrapped.scenario == scenarios[2]
    lines = 'path = "shop"', 'Split = "TEST"', "", "price_seed = 3", 'mode = "text_rich"'
    text = "\r\n".join([*lines, 'nouns = "shop/spacy.json"'])
    (tmp_path / "rich.webshop").write_bytes(text.encode("utf-8-sig"))
    assert afield.load_scenarios(tmp_path / "rich.webshop") == scenarios


def test_a_run_s_folder_holds_the_catalogue_once_and_replays_without_the_files(tmp_path):
    command = [sys.executable, "-m", "afield", "run", "--scenarios", write_shop(tmp_path / "shop"), "--json"]
    summary = json.loads(subprocess.check_output([*command, "--out", tmp_path / "run"]))
    assert (summary["episodes"], summary["success_rate"]) == (5, 3 / 5)
    (tmp_path / "shop" / "items_shuffle.json").unlink()
    assert len(list((tmp_path / "run" / "assets").iterdir())) == 1
    for trace in afield.load_run(tmp_path / "run").traces:
        assert trace.fork(len(trace.steps) - 1).step("click[buy now]")[0] == trace.steps[-1].observation


def test_products_that_webshop_skips_are_skipped_and_a_changed_file_is_read_again(tmp_path):
    assert len(afield.from_webshop(write_shop(tmp_path, LISTINGS[:2]))) == 4
    extras = [LISTINGS[0] | {"name": "Twin"}, {"asin": "nan"}, {"asin": "much too long"}]
    assert afield.from_webshop(write_shop(tmp_path, LISTINGS + extras)) == small_shop()
    assert len(afield.from_webshop(tmp_path, products=2)) == 4


def test_goals_that_people_wrote_compare_plain_values(tmp_path):
    written = {
        "instruction": "i need brown socks.",
        "instruction_attributes": ["wool"],
        "instruction_options": ["brown"],
    }
    write_shop(tmp_path, items_human_ins={"B01": [written, written | {"instruction_attributes": []}]})
    (scenario,) = afield.from_webshop(tmp_path, human_goals=True)
    assert scenario.instruction.startswith("i need brown socks, and price lower than ")
    assert scenario.score(0, ["2005brown"]) == 1


MANY = {name: [{"value": str(number)} for number in range(200)] for name in "abc"}


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        ({"listings": {}}, {}, r"items_shuffle\.json: Input should be a valid list"),
        ({"listings": [LISTINGS[0], {"asin": "B02"}]}, {}, "product 2: name: Field required"),
        ({"listings": [LISTINGS[0] | {"pricing": "9 euros"}]}, {}, "product 1: pricing: .*9 euros"),
        ({"listings": [LISTINGS[0] | {"customization_options": MANY}]}, {}, "limit of 2,000,000 goals"),
        ({"attributes": {"B04": ATTRIBUTES["B04"]}}, {}, "no instruction is for a product"),
        ({"title_nouns": {"B01": []}}, {}, r"title_nouns\.json: it has no nouns for product B02"),
        ({"items_shuffle_1000": []}, {}, "give the path of one"),
        ({}, {"attributes": "nowhere.json"}, r"nowhere\.json: No such file"),
        ({}, {"split": "train"}, "no train goals"),
        ({}, {"split": "environment"}, "split: Input should be 'test' or 'train'"),
        ({}, {"seed": 1}, "seed: there is no such field"),
    ],
)
def test_bad_files_and_settings_are_named(tmp_path, files, settings, message):
    with refused(message):
        afield.from_webshop(write_shop(tmp_path, **files), **settings)


def test_a_product_file_needs_its_attributes_which_have_a_limit(tmp_path):
    with (write_shop(tmp_path) / "items_ins_v2.json").open("wb") as file:
        file.truncate(5 << 30)
    with refused("larger than the limit of 512 MB"):
        afield.load_scenarios(tmp_path)
    (tmp_path / "items_ins_v2.json").unlink()
    with refused(r"no items_ins_v2\.json beside it"):
        afield.load_scenarios(tmp_path)
