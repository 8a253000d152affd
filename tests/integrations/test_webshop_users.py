"""The calls that AgentGym and WebShop's own baselines make of its text environment."""

import json
import sys

import pytest
from shops import LISTINGS, page_text, recorded, write_shop

from afield.integrations.webshop import WebAgentTextEnv, get_reward
from servers import needs, run
from support import data, refused

AGENTGYM = """
import json
{imports}
env = gym.make("WebAgentTextEnv-v0", observation_mode="text", num_products=1000)
env.reset()
pages = [env.reset(session={session})[0]] + [env.step(action)[0] for action in {actions}]
assert env.observation == pages[-1] and env.get_instruction_text().startswith("Instruction:")
print(json.dumps([gym.__version__, pages, env.get_available_actions(), env.state]))
env.close()
"""
IMPORTS = ["import gym", "from afield.integrations.webshop import WebAgentTextEnv"]


@pytest.mark.parametrize("imports", [IMPORTS, pytest.param(IMPORTS[::-1], marks=pytest.mark.slow)])
def test_agentgym_makes_it_through_the_real_gym_and_gives_no_path(imports):
    needs("test", "gym")
    episode = recorded("transcripts")[0]
    steps = episode["steps"][:-1]
    actions = [step["action"] for step in steps]
    script = AGENTGYM.format(imports="\n".join(imports), session=episode["session"], actions=actions)
    version, pages, available, state = json.loads(
        run(sys.executable, "-c", script, WEBSHOP_DATA=data("webshop"))
    )
    assert version == "0.26.2" and pages == [turn["observation"] for turn in (episode, *steps)]
    assert available["clickables"] == steps[-1]["clickables"]
    assert state["instruction_text"] == episode["instruction_text"]
    assert page_text(state["html"]) == pages[-1]


def test_without_a_path_the_data_is_found_where_webshop_keeps_it(tmp_path, monkeypatch):
    checkout, elsewhere = tmp_path / "webshop", tmp_path / "other" / "place"
    for folder in (checkout / "web_agent_site", checkout / "baseline_models", elsewhere):
        folder.mkdir(parents=True)
    write_shop(checkout / "data")
    monkeypatch.delenv("WEBSHOP_DATA", raising=False)
    for folder in (checkout, checkout / "baseline_models"):
        monkeypatch.chdir(folder)
        assert len(WebAgentTextEnv().server.goals) == 5
    monkeypatch.chdir(elsewhere)
    with refused("found no WebShop data; give file_path, or set WEBSHOP_DATA"):
        WebAgentTextEnv()
    monkeypatch.syspath_prepend(checkout)
    assert len(WebAgentTextEnv().server.goals) == 5

    (checkout / "data/items_shuffle_1000.json").write_text(json.dumps(LISTINGS[:1]))
    (checkout / "data/items_ins_v2_1000.json").symlink_to("items_ins_v2.json")
    assert len(WebAgentTextEnv(num_products=1000).server.goals) == 4
    with refused("give the path of one"):  # Only the user knows which catalogue is meant.
        WebAgentTextEnv()


def test_the_baselines_follow_an_episode_through_the_server_s_records(tmp_path):
    written = {"instruction": "red socks", "instruction_attributes": ["wool", "silk"]}
    write_shop(tmp_path, items_human_ins={"B01": [written | {"instruction_options": ["red", "large"]}]})
    settings = {
        "filter_goals": None,
        "limit_goals": -1,
        "num_products": None,
        "human_goals": 1,
        "get_image": 0,
    }
    first = WebAgentTextEnv("text_rich", tmp_path, session_prefix="train0_", **settings)
    env = WebAgentTextEnv(observation_mode="text_rich", server=first.server, session_prefix="e_", **settings)
    titles = {asin.lower(): product["Title"] for asin, product in env.server.product_item_dict.items()}
    assert titles == {listing["asin"].lower(): listing["name"] for listing in LISTINGS}

    first.reset(0)
    env.reset(0)
    assert env.server.user_sessions.keys() == {"train0_0", "e_0"}
    session = env.server.user_sessions[env.session]
    goal = session["goal"]
    for action in (
        f"search[{goal['query']}]",
        "click[b01]",
        "click[features]",
        "click[< prev]",
        "click[red]",
    ):
        env.step(action)
    env.step("click[nothing]")
    product = env.server.product_item_dict[session["asin"]]
    price = env.server.product_prices.get(session["asin"])
    assert (session["options"], len(product["customization_options"])) == ({"color": "red"}, 2)
    assert 8 < price < 12 and get_reward(product, goal, price, session["options"]) == 3 / 5

    assert env.step("click[buy now]")[1:3] == (3 / 5, True)
    assert session["actions"] == {"search": 1, "asin": 1, "Features": 1, "options": 1, "purchase": 1}
    shares = {"r_type": 1, "r_att": 1 / 2, "r_option": 1 / 2, "r_price": 1}
    assert session["verbose_info"] == shares | {"w_att": 2 / 5, "w_option": 2 / 5, "w_price": 1 / 5}
    assert env.server.user_sessions["train0_0"]["asin"] is None


def test_get_reward_gives_every_recorded_reward():
    server = WebAgentTextEnv("text", data("webshop")).server
    products, prices = server.product_item_dict, server.product_prices
    assert prices == json.loads(data("webshop/prices.json").read_text())
    for case in recorded("reward_cases"):
        asin, goal = case["asin"], server.goals[case["session"]]
        assert get_reward(products[asin], goal, prices[asin], case["options"]) == case["reward"]


def test_the_url_mode_gives_webshop_s_addresses(tmp_path):
    env = WebAgentTextEnv("url", write_shop(tmp_path))
    actions = ["search[Wool socks]", "click[b01]", "click[red]", "click[reviews]", "click[< prev]"]
    urls = [env.reset(0)[0]] + [env.step(action)[0] for action in [*actions, "click[buy now]"]]
    assert [url.removeprefix("http://127.0.0.1:3000/") for url in urls] == [
        "0",
        "search_results/0/wool+socks/1",
        "item_page/0/B01/wool+socks/1/{}",
        'item_page/0/B01/wool+socks/1/{"color": "red"}',
        "item_sub_page/0/B01/wool+socks/1/Reviews/{'color': 'red'}",
        'item_page/0/B01/wool+socks/1/{"color": "red"}',
        "done/0/B01/{'color': 'red'}",
    ]


@pytest.mark.parametrize("count", [8, pytest.param(40, marks=pytest.mark.slow)])
def test_the_html_has_the_recorded_texts_and_clickables(count):
    needs("test", "bs4")
    from bs4 import BeautifulSoup

    env = WebAgentTextEnv("html", data("webshop"))
    for episode in recorded("transcripts")[:count]:
        pages = [env.reset(episode["session"])[0]]
        pages += [env.step(step["action"])[0] for step in episode["steps"]]
        for html, turn in zip(pages, [episode, *episode["steps"]], strict=True):
            assert page_text(html) == turn["observation"]
            soup = BeautifulSoup(html, "html.parser")
            names = [tag.text.lower() for tag in soup.select(".btn") + soup.select(".product-link")]
            names += [radio["value"] for radio in soup.select("input[type=radio]")]
            assert list(dict.fromkeys(names)) == turn["clickables"]
            assert bool(soup.find(id="search_input")) == turn["has_search_bar"]
