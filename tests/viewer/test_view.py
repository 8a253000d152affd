"""`afield view`: its server, and what the page does with a run that changes."""

import json
import shutil
import socket
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pytest
from debugger_pages import HOSTILE, drawn_state, listed, saved, shown, step_of, viewing, watched_page
from episodes import recorded, solved

import afield
from servers import serving
from support import FLAT_PLAN, chromium, flat, refused, started

browser = pytest.fixture(scope="module")(chromium)


@pytest.fixture(scope="module")
def won():
    return recorded(*solved("navigation"))


@pytest.fixture(scope="module")
def lost():
    return recorded(solved("navigation")[0], ["dance"] * 4, max_steps=4)


def get(url, **headers):
    """The status and the text of a reply."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    try:
        reply = build_opener(ProxyHandler({})).open(Request(url, headers=headers))
    except HTTPError as error:
        reply = error
    with reply:
        return reply.status, reply.read().decode()


def entries(address):
    return json.loads(get(f"{address}entries?run=0&start=0")[1])["entries"]


def test_a_line_is_listed_once_it_is_whole(tmp_path, won, lost):
    file = saved(tmp_path, [won]) / "episodes.jsonl"
    line = lost.to_json()
    with viewing(tmp_path) as address, file.open("a") as writer:
        for text, outcomes in [(line[:50], 1), (line[50:], 2), (f"\n{line}\n", 3)]:
            print(text, end="", file=writer, flush=True)
            assert [one["outcome"] for one in entries(address)] == ["success", "truncated", "truncated"][
                :outcomes
            ]
        assert [one["cause"] for one in entries(address)] == ["won", None, None]
        assert json.loads(get(f"{address}causes?run=0&episodes=2")[1])[0]["cause"] == "looped"


def test_a_file_that_an_editor_saved_reads_the_same_and_a_bad_line_is_named(tmp_path, won):
    lines = ["\N{BYTE ORDER MARK}" + won.to_json(), "", "{oops", "[]", won.to_json()]
    (file := tmp_path / "mine.jsonl").write_bytes("\r\n".join(lines).encode())
    with viewing(file) as address:
        first, broken, foreign, last = entries(address)
    assert last == first | {"number": 3}
    assert "mine.jsonl:3:2: not JSON" in broken["problem"]
    assert "mine.jsonl:4: this is not the trace" in foreign["problem"]


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("debugger.html", {"Host": "localhost:1234"}, 200),  # As through a forwarded port.
        ("debugger.html", {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "document"}, 200),
        ("debugger.html", {"Host": "elsewhere.example"}, 403),
        ("debugger.html", {"Host": "127.0.0.1.example"}, 403),
        ("entries?run=0&start=0", {"Origin": "http://elsewhere.example"}, 403),
        ("report.html", {"Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "script"}, 403),
        ("episodes.jsonl", {}, 404),
        ("other-report.html", {}, 404),
        ("entries?run=1&start=0", {}, 400),
        ("entries?run=0&start=-1", {}, 400),
        ("steps?run=0&episode=1", {}, 400),
        ("steps?run=0", {}, 400),
        ("pictures?run=0&episode=0&moment=4", {}, 400),
    ],
)
def test_the_server_answers_only_its_own_page_and_only_about_its_run(tmp_path, won, path, headers, status):
    with viewing(saved(tmp_path, [won])) as address:
        assert get(address + path, **headers)[0] == status


def test_what_is_not_a_run_and_a_port_that_is_taken_are_refused(tmp_path, won, cli):
    (tmp_path / "flats.jsonl").write_text(json.dumps(flat().to_dict()))
    for path, cause in [("nowhere", "No such file"), ("flats.jsonl", "not the trace"), ("a.xz", "unpack it")]:
        with refused(cause), viewing(tmp_path / path):
            pass
    saved(tmp_path / "run", [won])
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, said = cli(f"view run --port {taken.getsockname()[1]}")
    assert status == 2 and "choose another with --port" in said


@pytest.mark.slow
def test_each_step_is_drawn_on_demand_as_the_world_draws_it(browser, tmp_path):
    saved(tmp_path, [recorded(flat(), FLAT_PLAN)])
    with viewing(tmp_path) as address, watched_page(browser, address, address) as page:
        shown(page, 0)
        assert "exactly 10 steps away" in page.inner_text(".step")
        page.click(".state canvas")
        for _ in range(7):
            page.keyboard.press("ArrowRight")
        page.wait_for_selector(".state[data-moment='7']")
        drawn = drawn_state(page)
    assert np.array_equal(
        drawn, started(flat(), *FLAT_PLAN[:7], render_mode="rgb_array").render()[: len(drawn)]
    )


@pytest.mark.slow
def test_the_command_serves_the_report_whose_links_lead_to_the_debugger_and_back(
    browser, tmp_path, won, lost
):
    saved(tmp_path, [won, lost])
    before = sorted(tmp_path.iterdir())
    with serving(tmp_path, command="view") as process, watched_page(browser, *[process.address] * 2) as page:
        page.click("a:text-is('Report')")
        page.locator("a[href*='cause=looped']").first.click()
        shown(page, 1)
        assert listed(page) == [1]
        page.go_back()
        page.wait_for_url("**/report.html")
    assert process.returncode == 0 and sorted(tmp_path.iterdir()) == before


@pytest.mark.slow
def test_the_page_follows_a_run_as_it_starts_grows_and_is_played_again(browser, tmp_path, won, lost):
    run = saved(tmp_path / "run", [])
    with viewing(run) as address, watched_page(browser, address, address) as page:
        page.wait_for_selector("#instruction:has-text('Waiting for')")
        saved(run, [won])
        shown(page, 0)
        page.keyboard.press("ArrowRight")
        saved(run, [lost])
        page.wait_for_selector("#list button:has-text('looped')")
        assert step_of(page) == 1 and page.is_visible(".state canvas")

        shutil.rmtree(run)
        saved(run, [recorded(flat(instruction=HOSTILE), [afield.Step("look", reply="\ud800")])])
        page.wait_for_selector("#about:has-text('household')")
        assert page.text_content("#instruction") == HOSTILE and listed(page) == [0]


@pytest.mark.slow
def test_a_link_leads_to_the_end_of_a_long_run_and_a_stopped_server_is_told_of(browser, tmp_path, won, lost):
    (tmp_path / "episodes.jsonl").write_text(f"{won.to_json()}\n" * 10_999 + f"{lost.to_json()}\n")
    page = browser.new_page()
    with viewing(tmp_path) as address:
        page.goto(f"{address}debugger.html#episode=10999")
        shown(page, 10999)
        page.wait_for_selector(".score:text-is('11,000 episodes, 10,999 won')")
    page.wait_for_selector("#status:has-text('The server does not answer')")
    page.close()
