"""Against what the real WebShop did."""

import gymnasium as gym
import pytest
from shops import WEBSHOP, recorded

import afield
from afield.envs.webshop.terms import terms
from support import data


@pytest.mark.parametrize("nouns", [True, False])
@pytest.mark.parametrize(("name", "mode"), [("transcripts", "text"), ("transcripts_rich", "text_rich")])
def test_every_transcript_replays(name, mode, nouns):
    goals = afield.from_webshop(data("webshop"), nouns=nouns)
    env = gym.make(WEBSHOP, scenarios=goals[:1])
    for episode in recorded(name):
        scenario = goals[episode["session"]].model_copy(update={"mode": mode})
        assert env.reset(options={"scenario": scenario})[0] == episode["observation"]
        for step in episode["steps"]:
            page, reward, terminated, truncated, info = env.step(step["action"])
            clicks = [f"click[{name}]" for name in step["clickables"]]
            assert info["admissible_commands"] == (
                ["search[<your query>]"] if step["has_search_bar"] else sorted(clicks)
            )
            assert (terminated, truncated, info["success"]) == (step["done"], False, step["reward"] == 1)
            assert nouns or terminated or page == step["observation"]
            assert not nouns or (page, reward) == (step["observation"], step["reward"])


def test_every_ranking_and_every_text_s_terms_are_lucene_s():
    shop = afield.load_scenarios(data("webshop"))[0].shop
    for case in recorded("lucene_doc_tokens"):
        assert terms(shop.products[shop.numbers[case["asin"]]].document) == case["tokens"]
    for case in recorded("search_top50"):
        assert terms(case["query"]) == case["tokens"]
        assert [shop.products[at].asin for at in shop.search(case["query"])] == [
            hit[0] for hit in case["hits"]
        ]


def test_every_reward_is_the_same_with_the_nouns_and_every_win_without():
    exact, plain = (afield.from_webshop(data("webshop"), nouns=nouns) for nouns in (True, False))
    assert (exact[0].tags["nouns"], plain[0].tags["nouns"]) == ("table", "words")
    for case in recorded("reward_cases"):
        purchase = exact[0].shop.numbers[case["asin"]], case["options"].values()
        assert exact[case["session"]].score(*purchase) == case["reward"]
        assert (plain[case["session"]].score(*purchase) == 1) == (case["reward"] == 1)
