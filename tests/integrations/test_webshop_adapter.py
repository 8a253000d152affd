import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from shops import recorded, write_shop

from afield.integrations.webshop import WebAgentTextEnv
from support import data, refused


def worker(mode="text", **more):
    """With the arguments that verl-agent gives."""
    files = {"file_path": "items_shuffle_1000.json", "attr_path": "items_ins_v2_1000.json"}
    paths = {name: str(data("webshop") / file) for name, file in files.items()}
    return WebAgentTextEnv(observation_mode=mode, num_products=None, human_goals=False, **paths, **more)


def replay(episode, mode):
    env = worker(mode)
    assert env.reset(session=episode["session"]) == (episode["observation"], None)
    assert env.instruction_text == env.get_instruction_text() == episode["instruction_text"]
    for step in [episode, *episode["steps"]]:
        if step is not episode:
            assert env.step(step["action"]) == (step["observation"], step["reward"], step["done"], None)
        assert env.get_available_actions() == {key: step[key] for key in ("has_search_bar", "clickables")}
    assert env.render(mode="text") is env.close() is None


@pytest.mark.parametrize(("name", "mode"), [("transcripts", "text"), ("transcripts_rich", "text_rich")])
def test_the_recorded_transcripts_replay_in_64_threads(name, mode):
    with ThreadPoolExecutor(64) as pool:
        assert len(list(pool.map(replay, recorded(name), [mode] * 220))) in (220, 20)


def test_the_server_s_goals_are_webshop_s():
    goals = pickle.loads(pickle.dumps(worker().server.goals))
    for number, (ours, theirs) in enumerate(zip(goals, recorded("goals"), strict=True)):
        assert ours | {"session": number} == theirs | {"weight": pytest.approx(theirs["weight"])}


def test_workers_share_a_catalogue_and_a_split_whatever_their_seeds():
    first, second = worker(seed=1), worker(seed=1000)
    assert first.server._source is second.server._source
    pages = [[env.reset(session=np.int64(number))[0] for number in range(20)] for env in (first, second)]
    assert pages[0] != pages[1]
    assert [page.partition(", and price")[0] for page in pages[0]] == [
        page.partition(", and price")[0] for page in pages[1]
    ]


def test_goals_can_be_given_filtered_and_limited(tmp_path):
    first = WebAgentTextEnv("text", write_shop(tmp_path), filter_goals=lambda _, goal: goal["asin"] == "B03")
    second = WebAgentTextEnv("text", tmp_path)
    second.initialize(first.server.goals)
    for env in (first, second, WebAgentTextEnv("text", tmp_path, server=first.server)):
        assert "Find me tables" in env.reset(session=0)[0] == env.reset()[0]
        with refused("session must be a whole number from -1 to 0"):
            env.reset(session=1)
    limited = WebAgentTextEnv("text", tmp_path, limit_goals=3).server.goals
    assert len({goal["instruction_text"] for goal in limited}) == len(limited) == 3


def test_unnumbered_sessions_follow_the_seed_and_a_name_keeps_its_goal():
    envs = worker(seed=3), worker(seed=3)
    first, second = ([env.reset()[0] for _ in range(5)] for env in envs)
    assert first == second and len(set(first)) > 1
    assert envs[0].reset(session="abc") == envs[0].reset(session="abc")


def test_steps_go_on_without_a_limit_and_after_a_purchase(tmp_path):
    env = WebAgentTextEnv("text", write_shop(tmp_path), filter_goals=lambda _, goal: goal["asin"] == "B03")
    for _ in range(40):
        turns = [
            env.step(command) for command in ("search[oak]", "click[b03]", "click[buy now]", "click[b03]")
        ]
        assert [turn[1:3] for turn in turns] == [(0, False), (0, False), (1, True), (0, False)]
        assert turns[2][0] == turns[3][0]
    assert not any(env.step("search[oak]")[2] for _ in range(150))


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does_and_shares_its_catalogue(tmp_path, copied):
    env = WebAgentTextEnv("text", write_shop(tmp_path))
    env.step("search[oak]")
    twin = copied(env)
    ahead = [twin.step("click[b03]"), twin.step("click[buy now]"), twin.reset()]
    assert [env.step("click[b03]"), env.step("click[buy now]"), env.reset()] == ahead
    assert twin.server._source is env.server._source


def test_earlier_pages_and_actions_come_before_the_page(tmp_path):
    plain = WebAgentTextEnv("text", write_shop(tmp_path))
    env = WebAgentTextEnv("text", tmp_path, num_prev_obs=1, num_prev_actions=2)
    start, results, item = plain.observation, plain.step("search[oak]")[0], plain.step("click[b03]")[0]
    assert env.step("search[oak]")[0] == " [SEP] ".join([start, "search[oak]", results])
    assert env.step("click[b03]")[0] == " [SEP] ".join(["search[oak]", results, "click[b03]", item])


def test_what_is_not_offered_is_refused(tmp_path):
    with refused("mode: Input should be 'text' or 'text_rich'"):
        WebAgentTextEnv("pixels", write_shop(tmp_path))
    with refused("neither get_image"):
        WebAgentTextEnv("text", tmp_path, get_image=1)
