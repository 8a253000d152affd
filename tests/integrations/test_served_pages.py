"""What a person meets in a browser, on a site and on the office's desktop. The tests share a server."""

import sys

import pytest
from offices import RECORDS, office_scenario

import afield
from afield.envs.office.layout import Layout
from servers import needs, run
from support import chromium, site

pytestmark = pytest.mark.slow
browser = pytest.fixture(scope="module")(chromium)
DESKTOP, PHONE = {"width": 1100, "height": 500}, {"width": 360, "height": 640}
LONG_WORD = "antidisestablishmentarianism" * 3
NOTE_FORM = [
    'form "Note"',
    '  textbox "Title" as note',
    '  combobox "Status" as stage',
    *(f'    option "{stage}"' for stage in ("Backlog", "In progress", "In review", "Done")),
    '  button "OK" do notice = "Done: updated."',
    'group "Kind"',
    '  link "Any" do kind = ""',
    '  link "Green" do kind = "Green"',
    'button "Filters" as panel = "open"',
    'form "Filter" if panel == "open"',
    '  text "No more."',
    "each tea if row.name ~ kind",
    f'  text "{LONG_WORD}"',
    *['text "More to read."'] * 30,
]


def note_site(**changes):
    lines = ['status "{notice}" if notice != ""', *site().site]
    page = lines.index('page "{tea.name}" = "tea"')
    lines[page:page] = [f"  {line}" for line in NOTE_FORM]
    variables = dict.fromkeys(["query", "size", "note", "stage", "kind", "panel"], "")
    return site(site=lines, variables=variables, max_steps=40, tags={"domain": "tea shop"}, **changes)


def desktop(**changes):
    tasks = [{"id": f"t{number}", "title": f"Chore {number}", "project": LONG_WORD} for number in range(30)]
    layout = Layout(page_size=30, screen={"filters": "folded"})
    return office_scenario(interface="screen", records=RECORDS | {"tasks": tasks}, layout=layout, **changes)


SCENARIOS = {
    "web": note_site(),
    "office": desktop(notes="Meetings end by six."),
    "short web": note_site().model_copy(update={"max_steps": 12}),
    "short office": desktop(max_steps=14),
}
both_worlds = pytest.mark.parametrize("world", ["web", "office"])


class Server:
    def __init__(self, scenarios):
        needs("test", "fastapi")
        from afield.integrations.browser import Visits, router
        from afield.integrations.server import served_in_background

        self.visits = Visits(list(scenarios), None)
        self.running = served_in_background(router(self.visits))

    def __enter__(self):
        self.address = self.running.__enter__()
        return self

    def __exit__(self, *_):
        self.running.__exit__(None, None, None)


@pytest.fixture(scope="module")
def server():
    with Server(SCENARIOS.values()) as started:
        yield started


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_page()
    yield page
    page.close()


@pytest.fixture
def page(tab):
    errors = []

    def note(error):
        errors.append(str(error))

    tab.set_viewport_size(DESKTOP)
    tab.on("pageerror", note)
    yield tab
    tab.remove_listener("pageerror", note)
    assert not errors


def open_form(page, server, name):
    """Start a visit on a form with a box "Title", a drop-down "Status" and a button "OK"."""
    token, session = server.visits.begin(list(SCENARIOS).index(name))
    page.goto(f"{server.address}visit/{token}/")
    if "office" in name:
        press(page, "Task board")
        press(page, "Create task")
    return session


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def verbs(session, last):
    return [turn.action.partition("(")[0] for turn in session.turns[-last:]]


def is_in_view(page, selector):
    """Whether an element is what a click at its middle would hit."""
    script = """(element) => {
        const box = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
    }"""
    return page.locator(selector).evaluate(script)


@both_worlds
def test_enter_beside_ask_the_user_asks_and_never_ends_the_episode(page, server, world):
    session = open_form(page, server, world)
    page.fill("#answer", "Which one do you mean?")
    page.keyboard.press("Enter")
    assert verbs(session, 1) == ["ask"] and "nothing to add" in page.inner_text("#task")
    assert page.evaluate("document.activeElement.id") == "answer"
    steps = len(session.turns)
    page.keyboard.type("which one")
    page.keyboard.press("Enter")
    assert len(session.turns) == steps and "Press “Ask the user”" in page.inner_text("#notice")


@pytest.mark.parametrize(("world", "length"), [("web", 201), ("web", 10_001), ("office", 10_001)])
def test_text_over_the_limit_stays_in_its_box_and_the_form_is_not_sent(page, server, world, length):
    session = open_form(page, server, world)
    steps = len(session.turns)
    page.get_by_label("Title").fill("x" * length)
    for _ in range(2):
        press(page, "OK")
        assert page.inner_text("#notice") and not page.locator(".site [role=status]").count()
        assert page.get_by_label("Title").input_value() == "x" * length
    assert len(session.turns) <= steps + 1
    page.get_by_label("Title").fill("Short")
    press(page, "OK")
    assert "Done" in page.inner_text(".site [role=status]") and not page.text_content("#notice")


@both_worlds
def test_the_step_limit_is_announced_and_named_when_it_ends_the_episode(page, server, world):
    open_form(page, server, f"short {world}")
    warnings = []
    while page.title() != "The episode is over":
        warnings += [text.partition(".")[0] for text in page.locator("#steps-left").all_inner_texts()]
        page.locator("#ask").dispatch_event("click")
    assert warnings == [f"Steps left: {left}" for left in range(10, 0, -1)]
    assert "limit of steps" in page.inner_text("main")


@both_worlds
def test_with_the_server_gone_finish_says_so_and_keeps_the_answer(page, world):
    with Server(SCENARIOS.values()) as own:
        open_form(page, own, world)
    page.fill("#answer", "42")
    page.click("#finish")
    assert "server does not answer" in page.inner_text("#notice") and page.input_value("#answer") == "42"


@both_worlds
@pytest.mark.parametrize("key", ["Enter", "Tab"])
def test_typing_in_a_drop_down_picks_the_option_that_was_spelled_in_one_step(page, server, world, key):
    session = open_form(page, server, world)
    steps = len(session.turns)
    page.get_by_label("Status").focus()
    page.keyboard.type("In r")
    page.keyboard.press(key)
    (turn,) = session.turns[steps:]
    assert turn.action.endswith('"In review")') and page.get_by_label("Status").input_value() == "In review"


@both_worlds
def test_the_task_bar_and_a_confirmation_stay_in_sight_at_the_foot_of_a_page(page, server, world):
    open_form(page, server, world)
    page.get_by_label("Title").fill("Sweep")
    press(page, "OK")
    assert page.evaluate("scrollTo(0, 10000), scrollY") > 150
    assert is_in_view(page, "#finish") and is_in_view(page, ".site [role=status]")


@both_worlds
def test_a_reload_keeps_what_was_typed_and_takes_no_step(page, server, world):
    session = open_form(page, server, world)
    steps = len(session.turns)
    page.get_by_label("Title").fill("Half a thou")
    page.fill("#answer", "4")
    page.reload()
    assert (page.get_by_label("Title").input_value(), page.input_value("#answer")) == ("Half a thou", "4")
    assert len(session.turns) == steps


@pytest.mark.parametrize(("world", "focused"), [("web", "INPUT"), ("office", "MAIN")])
def test_after_enter_the_focus_is_in_the_same_box_or_at_the_new_pages_content(page, server, world, focused):
    session = open_form(page, server, world)
    page.get_by_label("Title").fill("Sweep")
    page.keyboard.press("Enter")
    assert verbs(session, 2) == ["fill", "click"]
    assert page.evaluate("document.activeElement.tagName") == focused


def test_a_sites_active_filter_is_marked(page, server):
    open_form(page, server, "web")
    assert page.locator("[aria-current]").all_inner_texts() == ["Any"]
    page.get_by_role("link", name="Green", exact=True).click()
    assert page.locator("[aria-current]").all_inner_texts() == ["Green", "Filters"]


def test_the_desktops_active_filter_is_marked_and_back_returns_to_the_whole_list(page, server):
    open_form(page, server, "office")
    assert "Meetings end by six." in page.inner_text("#instruction")
    press(page, "Cancel")
    press(page, "Filters")
    page.get_by_label("Status").select_option("Done")
    press(page, "Search")
    assert page.locator("[aria-current]").all_inner_texts() == ["Filters"]
    assert "0 found with Status “Done”" in page.inner_text("main")
    page.go_back()
    page.get_by_text("30 found.").wait_for()


@both_worlds
def test_nothing_overflows_a_phone(page, server, world):
    page.set_viewport_size(PHONE)
    open_form(page, server, world)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    if world == "office":
        press(page, "Cancel")
        page.get_by_role("link", name="Chore 3", exact=True).click()
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_the_list_of_tasks_shows_each_kind_of_site_and_what_is_done(page):
    with Server(SCENARIOS.values()) as own:
        open_form(page, own, "office")
        open_form(page, own, "web")
        page.click("#finish")
        page.goto(own.address)
        labels = [item.locator(".label").all_inner_texts() for item in page.locator("li").all()]
    assert labels == [["tea shop", "finished"], ["office", "under way"], ["tea shop"], ["office"]]


FIRST_PAGE = """
import gc, sys, uvicorn
from fastapi.testclient import TestClient
from numba.core.dispatcher import Dispatcher
import afield
from afield.integrations import server

def kernels():
    return sum(len(one.overloads) for one in gc.get_objects() if type(one) in Dispatcher.__subclasses__())

def visit_instead_of_running(self, sockets):
    before = kernels()
    client = TestClient(self.config.app, base_url="http://127.0.0.1")
    client.post(client.get("/start/0").url, json=["click('6')"]).raise_for_status()
    print(before > 0, kernels() - before)

uvicorn.Server.run = visit_instead_of_running
server.serve(afield.load_scenarios(sys.argv[1]), host=None, port=0, pages=True, expire=60, out=None)
"""


def test_kernels_are_ready_before_the_server_takes_its_first_visitor(tmp_path):
    needs("test", "fastapi", "httpx")
    afield.save_scenarios([site()], file := tmp_path / "site.jsonl")
    assert run(sys.executable, "-c", FIRST_PAGE, file).split() == ["True", "0"]
