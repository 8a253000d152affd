"""WebShop's own site, as ReAct, Reflexion and ExpeL scrape it and as a person sees it."""

import re
from contextlib import contextmanager
from functools import partial
from random import Random

import pytest
from shops import LISTINGS, page_text, recorded, small_shop, text_nodes, write_shop

import afield
from servers import needs, server
from support import chromium, data, flat, refused

browser = pytest.fixture(scope="module")(chromium)
SCORE = "Your score (min 0.0, max 1.0)"
TABS = ("Description", "Features", "Reviews")


@contextmanager
def site(scenarios, folder):
    """A client of the site's routes, without a socket. The run is in `folder` when the block ends."""
    needs("test", "fastapi", "httpx")
    from fastapi import FastAPI
    from fastapi.testclient import TestClient

    from afield.integrations.served_run import ServedRun
    from afield.integrations.webshop_site import routes, visits

    with ServedRun(folder, "serve", visits.SHOPPER) as run:
        app = FastAPI(openapi_url=None)
        app.include_router(routes.router(visits.Visits(visits.goals_by_number(scenarios), run)))
        with TestClient(app) as client:
            yield client


def played(folder):
    """Each trace's trial, commands and outcome. No command may have been refused."""
    traces = afield.load_run(folder).traces
    assert not any(step.refusal for trace in traces for step in trace.steps)
    return [(trace.trial, [step.action for step in trace.steps], trace.outcome) for trace in traces]


def socks_goal():
    """The small shop's goal of large red socks, and its session's name."""
    wishes = (("color", "red"), ("size", "large"))
    goal = next(scenario for scenario in small_shop() if scenario.options == wishes)
    return goal, f"fixed_{goal.tags['goal']}"


class Scraper:
    """A client of the kind that all three have. It keeps its own state, and builds each address from that.

    It tells what a text is by its parent tag, and takes the plain text before a value as its option's name.
    """

    def __init__(self, get, session):
        self.get, self.session = get, session
        self.act("reset")

    def act(self, action):
        verb, _, argument = action.removesuffix("]").partition("[")
        if verb == "reset" or argument == "Back to Search":
            self.page, self.options = "start", {}
        elif verb == "search":
            self.page, self.query, self.number = "results", argument, 1
        elif verb == "think":  # The page is fetched again all the same.
            pass
        elif self.page == "results" and argument in self.asins:
            self.page, self.asin = "item", argument
        elif self.page == "results":
            self.number += {"Next >": 1, "< Prev": -1}[argument]
        elif argument == "< Prev" and self.page == "item":
            self.page, self.options = "results", {}
        elif argument in ("< Prev", "Buy Now", *TABS):
            self.page = "item" if argument == "< Prev" else argument
        else:
            self.options[self.option_names[argument]] = argument
        return self.read(self.get(self.address()).text)

    def address(self):
        options = str(self.options).replace("#", "%23")
        if self.page == "start":
            return f"/{self.session}"
        if self.page == "results":
            return f"/search_results/{self.session}/{self.query}/{self.number}"
        if self.page == "Buy Now":
            return f"/done/{self.session}/{self.asin}/{options}"
        product = f"{self.session}/{self.asin}/{self.query}/{self.number}"
        if self.page == "item":
            return f"/item_page/{product}/{options}"
        return f"/item_sub_page/{product}/{self.page}/{options}"

    def read(self, html):
        self.html, self.asins, self.buttons, self.option_names = html, [], [], {}
        nodes = text_nodes(html)
        heading = ""
        for node in nodes:
            if node.parent.name == "button":
                self.buttons.append(str(node))
            elif node.parent.name == "label":
                self.option_names[str(node)] = heading
            elif node.parent.get("class") == ["product-link"]:
                self.asins.append(str(node))
            else:
                heading = str(node)
        self.score = float(nodes[nodes.index(SCORE) + 1]) if SCORE in nodes else None
        return [str(node) for node in nodes]


@pytest.mark.slow
def test_react_s_client_reads_the_pages_that_its_prompt_shows_and_wins_through_the_real_server(tmp_path):
    needs("test", "requests")
    import requests

    goal, session = socks_goal()
    arguments = ("--webshop", "--scenarios", write_shop(tmp_path / "shop"), "--out", tmp_path / "run")
    with server(*arguments) as address:
        client = Scraper(lambda path: requests.get(address.rstrip("/") + path), session)
        assert client.act("think[go]") == ["WebShop", "Instruction: ", goal.instruction, "Search"]
        header = ["Instruction:", goal.instruction, "Back to Search"]
        results = ["Page 1 (Total results: 1)", "Next >", "B01", "Warm Wool Hiking Socks", "$8.0 to $12.0"]
        assert client.act("search[Warm]") == header + results
        client.act("click[B01]")
        assert client.option_names == {"small": "size", "large": "size", "red": "color", "2005brown": "color"}
        assert client.buttons == ["Back to Search", "< Prev", *TABS, "Buy Now"]
        for action in ("click[large]", "think[now the colour]", "click[red]", "click[Buy Now]"):
            client.act(action)
        assert client.score == 1
        assert requests.get(address + session, headers={"Host": "shop.example"}).status_code == 403
        assert requests.get(address + "v1/sessions").status_code == 404
    commands = ["search[warm]", "click[b01]", "click[large]", "click[red]", "click[buy now]"]
    assert played(tmp_path / "run") == [(1, commands, "success")]


def test_reflexion_s_tries_after_a_purchase_are_later_trials(tmp_path):
    _, session = socks_goal()
    with site(small_shop(), tmp_path) as http:
        scores = []
        for choices in ([], ["click[large]", "click[red]"]):
            client = Scraper(http.get, session)
            for action in ("reset", "search[warm]", "click[B01]", *choices, "click[Buy Now]", "think[done]"):
                client.act(action)
            scores.append(client.score)
    assert scores == [2 / 4, 1]
    assert [(trial, outcome) for trial, _, outcome in played(tmp_path)] == [(1, "failure"), (2, "success")]


def test_expel_counts_the_results_turns_pages_and_escapes_a_hash(tmp_path):
    lamps = [LISTINGS[3] | {"asin": f"L{number:02}"} for number in range(12)]
    style = {"Style": [{"value": "#2 o'clock"}]}
    lamps[11] |= {"customization_options": style, "full_description": "The longest text ranks last. " * 9}
    with site(afield.from_webshop(write_shop(tmp_path, LISTINGS[:3] + lamps)), tmp_path / "run") as http:
        client = Scraper(http.get, "fixed_0")
        assert re.findall(r"\(Total results: (\d+)\)", " ".join(client.act("search[lamp]"))) == ["12"]
        for action in (
            "click[Next >]",
            "click[L11]",
            "click[#2 o'clock]",
            "click[Features]",
            "click[< Prev]",
        ):
            client.act(action)
        assert '{"style": "#2 o\\u0027clock"}' in client.act("click[Buy Now]")
    assert len(played(tmp_path / "run")[0][1]) == 7


@pytest.mark.parametrize("count", [5, pytest.param(40, marks=pytest.mark.slow)])
def test_a_scraper_sees_the_recorded_pages_and_scores(tmp_path, count):
    episodes, purchases = recorded("transcripts")[:count], 0
    with site(afield.load_scenarios(data("webshop")), tmp_path) as http:
        for number, episode in enumerate(episodes):
            client = Scraper(http.get, f"try{number}_fixed_{episode['session']}")
            for step in episode["steps"]:
                verb, argument = re.match(r"(?:(.+)\[(.+)\])?", step["action"]).groups("")
                names = {
                    name.lower(): name for name in (*client.option_names, *client.buttons, *client.asins)
                }
                if verb == "search":
                    client.options = {}
                    client.act(f"search[{argument.replace('#', '%23').replace('?', '%3F')}]")
                elif verb == "click" and argument.lower() in names.keys() - {"search"}:
                    client.act(f"click[{names[argument.lower()]}]")
                assert page_text(client.html) == step["observation"], step["action"]
                purchases += step["done"]
                assert client.score == (step["reward"] if step["done"] else None)
    assert sum(outcome != "truncated" for *_, outcome in played(tmp_path)) == purchases > 0


def test_any_page_can_follow_any_other_even_past_the_step_limit(tmp_path):
    goal, session = socks_goal()
    paths = [
        f"/{session}",
        *(f"/search_results/{session}/{query}" for query in ("wool/1", "wool/3", "oak/1")),
    ]
    paths.append(f"/item_page/{session}/B03/oak/1/{{}}")
    for options in ({}, {"size": "large"}, {"size": "small", "color": "red"}):
        paths += [f"/item_page/{session}/B01/{query}/1/{options}" for query in ("wool", "warm")]
        paths.append(f"/item_sub_page/{session}/B01/wool/1/Features/{options}")
    with site([goal], tmp_path / "fresh") as http:
        expected = {}
        for path in paths:
            http.get(f"/{session}")
            expected[path] = http.get(path).text
    assert len(set(expected.values())) == len(paths)
    with site([goal], tmp_path / "run") as http:
        for path in Random(0).choices(paths, k=120):
            assert http.get(path).text == expected[path]
    tries = played(tmp_path / "run")
    assert len(tries) > 1 and all(len(commands) == 100 for _, commands, _ in tries[:-1])


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/fixed_5", "They run from fixed_0 to fixed_4"),
        ("/fixed", "no such goal"),
        ("/robots.txt", "no such page"),
        ("/done/fixed_0/B01/{}", "Open a product's page before you buy it"),
        ("/item_page/fixed_0/B03/wool/1/{}", "not on that page of results"),
        ("/item_page/fixed_0/B01/wool/1/{'size': 'huge'}", "no option with the value 'huge'"),
        ("/item_page/fixed_0/B01/wool/1/{'size': 1}", "options: size: Input should be a valid string"),
        ("/item_page/fixed_0/B01/wool/1/{print(1)}", "expected a dict"),
        ("/item_page/fixed_0/B01/wool/1/" + "{" * 5000, "expected a dict"),
        ("/item_sub_page/fixed_0/B01/wool/1/Attributes/{}", "only the pages Description"),
        ("/search_results/fixed_0/wool/0", "pages run from 1 to 100"),
        ("/search_results/fixed_0/wool/99999999999999", "pages run from 1 to 100"),
        ("/search_results/fixed_0/<a> wool/1", "cannot search for that"),
        ("/search_results/fixed_0/" + "a" * 5000 + "/1", "limited to 4,096 bytes"),
    ],
    ids=lambda text: text[:50],
)
def test_a_wrong_address_is_explained_and_opens_no_goal(tmp_path, path, message):
    with site(small_shop(), tmp_path) as http:
        reply = http.get(path)
    assert reply.status_code == 404 and message in page_text(reply.text)
    assert not (tmp_path / "episodes.jsonl").read_text()


@pytest.mark.parametrize("header", [{"Sec-Fetch-Site": "cross-site"}, {"Sec-Purpose": "prefetch"}])
def test_a_request_that_the_visitor_did_not_make_takes_no_step(tmp_path, header):
    with site(small_shop(), tmp_path) as http:
        assert http.get("/search_results/fixed_0/wool/1", headers=header).status_code == 403
    assert not (tmp_path / "episodes.jsonl").read_text()


def test_the_root_leads_to_each_goal_in_turn_and_a_name_keeps_its_goal(tmp_path):
    with site(small_shop()[2:], tmp_path) as http:
        assert [http.get("/").url.path for _ in range(4)] == ["/fixed_2", "/fixed_3", "/fixed_4", "/fixed_2"]
        assert http.get("/abc").text == http.get("/abc").text != http.get("/fixed_9").text
    with refused("cannot serve the world 'household'"), site([flat()], tmp_path / "home"):
        pass


@pytest.mark.slow
def test_a_person_plays_in_chromium_with_back_and_forward(tmp_path, browser):
    goal, _ = socks_goal()
    title = "Warm Wool Socks <img src=x onerror=\"document.title='owned'\">"
    write_shop(tmp_path / "shop", [LISTINGS[0] | {"name": title}, *LISTINGS[1:]])
    with server("--webshop", "--scenarios", tmp_path / "shop", "--out", tmp_path / "run") as address:
        page, complaints = browser.new_page(), []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or complaints.append(request.url))
        page.goto(f"{address}fixed_{goal.tags['goal']}")

        def follow(action):
            with page.expect_navigation():
                action()

        page.get_by_role("textbox").fill("Warm 1/2 #5?")
        follow(partial(page.keyboard.press, "Enter"))
        follow(page.get_by_role("link", name="B01").click)
        assert page.get_by_role("heading", level=2).inner_text() == title and page.title() == "WebShop"
        follow(page.locator("label", has_text="large").click)
        follow(page.get_by_role("button", name="Features").click)
        page.go_back()
        page.go_forward()
        page.go_back()
        assert page.get_by_role("radio", name="large").is_checked()
        follow(page.locator("label", has_text="red").click)
        follow(page.get_by_role("button", name="Buy Now").click)
        assert page.locator("#reward pre").inner_text() == "1.0" and not complaints
        page.close()
    there_and_back = ["click[features]", "click[< prev]"] * 2
    commands = ["search[warm 1/2 #5?]", "click[b01]", "click[large]", *there_and_back, "click[red]"]
    assert played(tmp_path / "run") == [(1, [*commands, "click[buy now]"], "success")]
