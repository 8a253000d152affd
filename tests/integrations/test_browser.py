import ast
import re
import signal
from contextlib import contextmanager

import gymnasium as gym
import pytest

import afield
from afield.evaluation.running.replay import first_difference
from servers import limit_files, needs, server, serving
from support import SHOP, chromium, site

CONTROLS = (
    "link",
    "button",
    "menuitem",
    "tab",
    "checkbox",
    "radio",
    "option",
    "textbox",
    "searchbox",
    "combobox",
)
HOSTILE = """<img src=x onerror="document.title='owned'"> </script> &amp; 'é' {tea.name}"""
ORDER = ["click('6')", "select_option('10', 'Large')", "click('13')", "send_msg_to_user('done')"]
browser = pytest.fixture(scope="module")(chromium)


def served(scenarios, folder):
    afield.save_scenarios(scenarios, file := folder / "sites.jsonl")
    return server("--scenarios", file, "--out", folder / "run")


@contextmanager
def tab(browser, address):
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: complaints.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: request.url.startswith(address) or complaints.append(request.url))
    yield page
    page.close()
    assert not complaints


def in_browser(session):
    """The controls in Chromium's own accessibility tree, apart from the bar that holds the task."""
    nodes = {node["nodeId"]: node for node in session.send("Accessibility.getFullAXTree")["nodes"]}

    def walk(node):
        role, name = (node.get(key, {}).get("value", "") for key in ("role", "name"))
        states = {one["name"]: one["value"].get("value") for one in node.get("properties", [])}
        if role in CONTROLS and not node["ignored"]:
            is_on = any(states.get(key) in (True, "true") for key in ("checked", "selected", "expanded"))
            yield role, name, str(node.get("value", {}).get("value", "")), is_on
        for child in node.get("childIds", []) if (role, name) != ("region", "Your task") else ():
            yield from walk(nodes[child]) if child in nodes else ()

    return list(walk(next(iter(nodes.values()))))


def in_text(observation):
    string = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
    lines = re.findall(rf"\[\d+\] (\w+) ({string})(?: value=({string}))?(.*)", observation)
    return [
        (role, ast.literal_eval(name), ast.literal_eval(value or "''"), "true" in rest.lower())
        for role, name, value, rest in lines
        if role in CONTROLS
    ]


def carry_out(page, command):
    verb, arguments = command.partition("(")[0], ast.literal_eval(f"[{command.partition('(')[2][:-1]}]")
    if verb == "send_msg_to_user":
        page.get_by_label("Your answer").fill(arguments[0])
        page.click("#finish")
    elif verb == "report_infeasible":
        page.click("#infeasible")
    elif verb == "ask":
        page.get_by_label("Your answer").fill(arguments[0])
        page.click("#ask")
    elif verb == "fill":
        page.locator(f"[data-id='{arguments[0]}']").fill("")
        page.keyboard.type(arguments[1])
    elif verb == "select_option":
        page.locator(f"[data-id='{arguments[0]}']").select_option(label=arguments[1])
    else:
        page.locator(f"[data-id='{arguments[0]}']").click()


@pytest.mark.slow
def test_witnesses_win_by_real_clicks_and_the_browser_sees_the_text_views_controls(browser, tmp_path):
    chosen = [
        ("environment", "shopping", "checkout"), ("environment", "shopping", "compare"),
        ("environment", "forum", "top"), ("environment", "forum", "post"),
        ("domain", "travel", "flight"), ("domain", "travel", "refund"),
        ("domain", "content", "edit"), ("domain", "content", "moderate"),
    ]  # fmt: skip
    scenarios = [
        afield.generate("web", split, seed=seed, domains=kind, tasks=task, surprises=bool(seed % 2))[0]
        for seed, (split, kind, task) in enumerate(chosen)
    ]
    win_in_browser(browser, gym.make("afield/Web-v0"), scenarios, tmp_path)


@pytest.mark.slow
def test_the_offices_witnesses_win_by_real_clicks_too(browser, tmp_path):
    chosen = [("train", 1), ("environment", 1)] * 3 + [("train", 2), ("environment", 2)]
    scenarios = [
        afield.generate("office", split, seed=seed, difficulty=difficulty)[0]
        for seed, (split, difficulty) in enumerate(chosen)
    ]
    win_in_browser(browser, gym.make("afield/Office-v0"), scenarios, tmp_path)


def win_in_browser(browser, env, scenarios, tmp_path):
    """Play each witness in Chromium, which must have the text view's controls at every step."""
    with served(scenarios, tmp_path) as address, tab(browser, address) as page:
        session = page.context.new_cdp_session(page)
        for number, scenario in enumerate(scenarios):
            page.goto(address)
            page.get_by_role("link").nth(number).click()
            page.locator("#site").wait_for()
            page.wait_for_load_state()
            observation, _ = env.reset(options={"scenario": scenario})
            for command in scenario.witness:
                assert in_browser(session) == in_text(observation.partition("RootWebArea")[2])
                carry_out(page, command)
                observation = env.step(command)[0]
    traces = afield.load_run(tmp_path / "run").traces
    assert [(trace.scenario, trace.success) for trace in traces] == [(one, True) for one in scenarios]


@pytest.mark.slow
def test_text_stays_text_and_back_and_enter_work(browser, tmp_path):
    tables = {"tea": {"name": [HOSTILE, "Green tea", "Mint"], "price": [1, 2, 3], "ordered": [0] * 3}}
    form = ['form "Note"', '  textbox "Note" as size', '  button "Keep" do query = ""', 'text "Kept: {size}"']
    with (
        served([site(*form, tables=tables, instruction=HOSTILE)], tmp_path) as address,
        tab(browser, address) as page,
    ):
        page.goto(f"{address}start/0")
        page.get_by_label("Note", exact=True).last.fill(HOSTILE)
        page.keyboard.press("Enter")
        assert page.locator(".site p").inner_text() == f"Kept: {HOSTILE}"
        page.get_by_role("link", name=HOSTILE).click()
        assert (
            page.title() == HOSTILE
            and HOSTILE in page.inner_text("#task")
            and not page.locator("img").count()
        )
        page.go_back()
        page.get_by_role("searchbox").wait_for()
    (trace,) = afield.load_run(tmp_path / "run").traces
    assert trace.outcome == "truncated"
    assert [turn.action.partition("(")[0] for turn in trace.steps] == ["fill", "click", "click", "goto"]


@contextmanager
def shop(browser, folder, **changes):
    """A tab on the first page of `SHOP`. Afterwards, the trace must replay."""
    needs("test", "fastapi")
    from afield.integrations.browser import VISITOR, Visits, router
    from afield.integrations.served_run import ServedRun
    from afield.integrations.server import served_in_background

    with (
        ServedRun(folder / "run", "serve", VISITOR) as run,
        served_in_background(router(Visits([site(**SHOP | changes)], run))) as address,
        browser.new_context() as context,
    ):
        page = context.new_page()
        page.goto(f"{address}start/0")
        yield page
    assert first_difference(afield.load_run(folder / "run").traces[0]) is None


def actions_in(folder):
    (trace,) = afield.load_run(folder / "run").traces
    return [turn.action.replace('"', "'") for turn in trace.steps]


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def press_mouse_button(page, button):
    """A mouse's Back or Forward button, which Chromium handles as it does those of its toolbar."""
    session = page.context.new_cdp_session(page)
    for kind in ("mousePressed", "mouseReleased"):
        event = {"type": kind, "x": 5, "y": 300, "button": button, "clickCount": 1}
        session.send("Input.dispatchMouseEvent", event)


@pytest.mark.slow
def test_the_browsers_own_back_and_forward_go_through_a_lists_pages(browser, tmp_path):
    with shop(browser, tmp_path) as page:
        home = page.url
        for name in ("Teas", "Next", "Next", "Rooibos"):
            link(page, name).click()
        assert page.url == f"{home}tea?tea=4"
        for button, address, name in [
            ("back", "all-teas?page=3", "White tea"),
            ("back", "all-teas?page=2", "Mint"),
            ("back", "all-teas", "Black tea"),
            ("forward", "all-teas?page=2", "Mint"),
        ]:
            press_mouse_button(page, button)
            link(page, name).wait_for()
            assert page.url == home + address
        page.reload()
        link(page, "Mint").wait_for()
        page.evaluate("setTimeout(() => history.go(-2))")  # Answered before the page is left.
        page.wait_for_function("() => document.title === 'Welcome'")
        page.go_forward()
        link(page, "Green tea").click()
        page.get_by_role("button", name="Order").click()
        page.click("#finish")
    assert afield.load_run(tmp_path / "run").traces[0].success
    assert actions_in(tmp_path)[4:6] == ["goto('/all-teas?page=3')", "goto('/all-teas?page=2')"]


@pytest.mark.slow
def test_links_open_in_tabs_and_each_tab_acts_on_the_page_that_it_shows(browser, tmp_path):
    with shop(browser, tmp_path) as page:
        link(page, "Teas").click()
        tabs = {}
        for name, how in [("Green tea", {"button": "middle"}), ("Black tea", {"modifiers": ["Control"]})]:
            with page.context.expect_page() as opened:
                link(page, name).click(**how)
            tabs[name] = opened.value
            tabs[name].get_by_role("heading", name=name).wait_for()
        tabs["Green tea"].get_by_role("button", name="Order").click()  # The visit was last at the black tea.
        page.click("#finish")
    assert afield.load_run(tmp_path / "run").traces[0].success


@pytest.mark.slow
def test_an_action_on_a_page_that_has_changed_is_refused_and_costs_no_step(browser, tmp_path):
    lines = [line.replace('heading "{tea.name}"', 'heading "{tea.ordered} ordered"') for line in SHOP["site"]]
    with shop(browser, tmp_path, site=lines) as page:
        link(page, "Teas").click()
        link(page, "Green tea").click()
        other = page.context.new_page()
        other.goto(page.url)
        other.get_by_role("button", name="Order").click()
        page.get_by_role("button", name="Order").click()
        assert "nothing was done" in page.inner_text("#task") and page.inner_text("h2") == "1 ordered"
    assert actions_in(tmp_path) == ["click('4')", "click('20')", "click('34')"]


@pytest.mark.slow
def test_the_second_click_of_a_double_click_does_not_reach_the_next_page(browser, tmp_path):
    lines = ['page "One" = "one"', '  button "Go on" do go "two"']
    lines += ['page "Two" = "two"', '  button "Order" do tea.ordered += 1']
    with shop(browser, tmp_path, site=lines) as page:
        page.get_by_role("button", name="Go on").dblclick()
        assert page.title() == "Two"
    assert actions_in(tmp_path) == ["click('2')"]


@pytest.mark.slow
def test_a_guessed_address_is_refused_and_the_task_bar_asks_and_gives_up(browser, tmp_path):
    with shop(browser, tmp_path, clarification="The green one.", subjects=["tea"]) as page:
        home = page.url
        page.goto(f"{home}members")
        assert (page.url, page.title()) == (home, "Welcome") and "No page" in page.inner_text("#task")
        carry_out(page, "ask('Which tea?')")
        assert "The green one." in page.inner_text("#task") and page.input_value("#answer") == ""
        page.click("#infeasible")
        assert page.title() == "The episode is over"
    assert actions_in(tmp_path) == ["goto('/members')", "ask('Which tea?')", "report_infeasible('')"]


def test_visits_are_separate_and_nothing_served_tells_a_win_from_a_loss(tmp_path):
    needs("test", "httpx")
    import httpx

    other = site(goal=[{"table": "tea", "record": 0, "field": "ordered", "value": 1}])
    with (
        served([site(), other], tmp_path) as address,
        httpx.Client(base_url=address, trust_env=False) as client,
    ):
        winner, loser, idle = (client.get(f"start/{number}").headers["location"] for number in (0, 1, 0))
        start = client.get(idle).text
        for command in ORDER:
            assert client.post(winner, json=[command]).text == client.post(loser, json=[command]).text
        assert client.get(idle).text == start and client.get(winner).text == client.get(loser).text != start
        assert client.get("start/2").status_code == 404
        assert client.get("", headers={"host": "example.com"}).json()["status"] == 403
    assert [trace.outcome for trace in afield.load_run(tmp_path / "run").traces] == ["success", "failure"]


@pytest.mark.slow
def test_each_task_that_was_opened_counts_once_however_the_server_stops(tmp_path):
    needs("test", "httpx")
    import httpx

    def visit(number, commands):
        with httpx.Client(base_url=process.address, trust_env=False) as client:
            client.post(client.get(f"start/{number}").headers["location"], json=commands).raise_for_status()

    afield.save_scenarios(
        [site(max_steps=steps) for steps in (10, 11, 12, 13)], file := tmp_path / "sites.jsonl"
    )
    arguments = "--scenarios", file, "--out", tmp_path / "run"
    with serving(*arguments) as process:
        visit(0, ORDER)
        visit(1, ORDER[:1])
        process.kill()
    with serving(*arguments) as process:
        visit(0, ORDER)
        visit(1, ORDER)
        visit(2, ORDER[:1])
        visit(2, ORDER)
        visit(3, [])
    run = afield.load_run(tmp_path / "run")
    assert run.success_rate == 1 / 4 and sum(trace.trial == 1 for trace in run.traces) == 4


@pytest.mark.slow
def test_a_full_disk_is_said_once_and_a_later_server_adds_to_the_run(tmp_path):
    needs("test", "httpx")
    import httpx

    def visit(commands):
        with httpx.Client(base_url=process.address, trust_env=False) as client:
            assert client.post(client.get("start/0").headers["location"], json=commands).status_code == 200

    def outcomes():
        return [trace.outcome for trace in afield.load_run(out).traces]

    afield.save_scenarios([site()], file := tmp_path / "sites.jsonl")
    arguments = "--scenarios", file, "--out", (out := tmp_path / "run")
    with serving(*arguments) as process:
        visit(ORDER)
        limit_files(process, (out / "episodes.jsonl").stat().st_size + 100)
        visit(ORDER[-1:])
        visit(ORDER)
        assert outcomes() == ["success"]
        limit_files(process, None)
        visit(ORDER[:1])
        process.send_signal(signal.SIGTERM)
        process.wait(30)
    assert outcomes() == ["success", "failure", "success", "truncated"]
    assert process.log.count("File too large") == 1

    with serving(*arguments) as process:
        visit(ORDER)
        limit_files(process, 1)
        visit(ORDER[:1])
    assert process.returncode == 2 and process.log.endswith("Traces written: 5; lost: 1\n")
    assert outcomes()[3:] == ["truncated", "success"]


def test_a_page_cannot_call_the_json_api(browser, tmp_path):
    script = """async () => (await fetch("/v1/create", {
        method: "POST", headers: {"Content-Type": "application/json"}, body: '{"world": "web"}'})).status"""
    with served([site()], tmp_path) as address:
        page = browser.new_page()
        assert page.goto(f"{address}v1/status").status == 403
        assert page.evaluate(script) == 403
        page.close()
