import re
from random import Random

import gymnasium as gym
import pytest
from shops import WEBSHOP, shopping, small_shop, socks

import afield
from afield.envs.webshop.rules import read_command
from support import refused

OPEN = "search[wool socks]", "click[B01]"


def test_commands_are_split_as_webshop_s_pattern_splits_them():
    random = Random(0)
    for _ in range(5000):
        command = "".join(random.choices("[[]]aB \n", k=random.randrange(9)))
        found = re.match(r"(.+)\[(.+)\]", command)
        assert read_command(command) == ((found[1], found[2].lower()) if found else ("", ""))


@pytest.mark.parametrize(
    "command",
    [
        "search[<a> wool]",
        "search[<c>]",
        f"search[{'é' * 3000}]",
        f"search[{''.join(map(chr, range(0x4E00, 0x4E00 + 1025)))}]",
        "click[search]",
        "click[b02]",
        "[" * 1_000_000,
    ],
    ids=["attribute", "no category", "too long", "too many words", "button", "elsewhere", "brackets"],
)
def test_what_webshop_ignores_or_crashes_on_is_refused_and_shows_the_same_page(command):
    env, page = shopping(socks(), *OPEN)
    after, reward, terminated, _, info = env.step(command)
    assert (after, reward, terminated) == (page, 0, False) and info["refusal"]


@pytest.mark.parametrize(
    ("query", "found"),
    [("<c> garden", ["B03", "B04"]), ("<q> socks", ["B01", "B02"]), ("<q> hats", []), ("the \ud800", [])],
)
def test_special_searches_list_a_category_or_a_query(query, found):
    page = shopping(socks(), f"search[{query}]")[1]
    assert re.findall(r"B0\d", page) == found and f"Total results: {len(found)}" in page


def test_a_random_search_gives_the_same_page_each_time():
    pages = [shopping(socks(), "search[<r>]")[1] for _ in range(2)]
    assert pages[0] == pages[1] and "Total results: 4" in pages[0]


@pytest.mark.parametrize(
    ("commands", "score"),
    [
        ([*OPEN, "click[red]", "click[large]"], 1),
        ([*OPEN, "click[red]", "click[large]", "click[small]"], 3 / 4),
        ([*OPEN, "click[red]", "click[large]", "click[features]", "click[< prev]"], 1),
        ([*OPEN, "click[red]", "click[large]", "click[< prev]", "click[b01]"], 2 / 4),
        (["search[thin]", "click[b02]"], 1 / 4),
        (["search[oak]", "click[b03]"], 0),
    ],
)
def test_the_score_is_the_share_of_wishes_met_by_a_product_of_the_right_kind(commands, score):
    _, reward, terminated, _, info = shopping(socks(), *commands)[0].step("click[Buy Now]")
    assert (reward, terminated, info["success"], info["progress"]) == (score, True, score == 1, score)


def test_rich_pages_mark_what_was_opened_until_the_search_page():
    scenario = socks(mode="text_rich")
    assert "[clicked button] B01" in shopping(scenario, *OPEN, "search[socks]")[1]
    assert "clicked" not in shopping(scenario, *OPEN, "click[back to search]", "search[socks]")[1]


def test_rich_pages_mark_a_value_that_is_quoted_in_the_address():
    scenario = socks(mode="text_rich")
    assert shopping(scenario, 'search["red" socks]', "click[b01]")[1].startswith("You have clicked red.\n")
    assert "clicked" not in shopping(scenario, "search[lamp]", "click[b04]", 'click[12" x 4"]')[1]


def test_a_value_that_no_command_can_name_is_shown_but_not_admissible():
    env, _ = shopping(socks(), "search[lamp]")
    page, *_, info = env.step("click[b04]")
    assert "s | m [new] 2 [SEP] Table Lamp [SEP] Price: $100.0" in page
    assert not any("new" in command for command in info["admissible_commands"])


@pytest.mark.parametrize("view", ["facts", "tensor", "pixels"])
def test_other_views_are_refused(view):
    with refused(f"no {view} view; it has only: text"):
        gym.make(WEBSHOP, scenarios=small_shop(), view=view)


def test_a_goal_s_problem_has_a_plan_exactly_if_it_can_be_won():
    for scenario in small_shop():
        status = afield.plan(afield.domain("webshop"), scenario.to_pddl()).status
        assert status == ("unsolvable" if ("color", "2005brown") in scenario.options else "solved")


def test_a_scenario_must_name_a_product_of_a_readable_catalogue():
    with refused("the catalogue has no product 'B99'"):
        socks().model_copy(update={"asin": "B99"})
    with refused("catalogue: version"):
        socks().model_copy(update={"catalogue": '{"version": 2, "products": []}'})


def test_each_kind_of_page_is_drawn_differently_at_one_size():
    env = gym.make(WEBSHOP, scenarios=[socks()], render_mode="rgb_array")
    env.reset()
    frames = [env.render()]
    for command in [*OPEN, "click[red]", "click[features]", "click[< prev]", "click[buy now]"]:
        env.step(command)
        frames.append(env.render())
    assert len({frame.shape for frame in frames}) == 1
    assert len({frame[:490].tobytes() for frame in frames}) == 6  # Above the caption, one page comes twice.
