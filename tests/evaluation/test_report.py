import csv
import json
import shutil
from importlib.util import find_spec

import pytest

import afield
from support import FLAT_PLAN, flat, missing

HOSTILE = '=1+1</td><script>document.title="run"</script><img src="x.png">'
QUIET = (
    "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    class Literal:
        hand_built = True

        def reset(self, observation, info, seed):
            self.commands = iter([] if "script" in observation else FLAT_PLAN)

        def act(self, observation, info):
            return next(self.commands, HOSTILE)

    sets = {
        "validation": [flat(tags={"task": "plain"})],
        "task": [flat(instruction=HOSTILE, tags={"task": HOSTILE})],
    }
    afield.evaluate(Literal, scenarios=sets, judge=0, out=(out := tmp_path_factory.mktemp("report")))
    return out


def test_the_report_can_be_worked_out_again_from_the_folder(folder):
    again = afield.load_run(folder).report().summary()
    assert json.loads((folder / "report.json").read_text()) == again
    assert again["hand_built"] and again["mean_seconds"] > 0


def test_a_cell_of_the_csv_stays_text(folder):
    with (folder / "report.csv").open(newline="") as file:
        rows = [
            (row["split"], row["task"], row["success_rate"], row["gap_value"]) for row in csv.DictReader(file)
        ]
    assert rows == [
        ("validation", "all", "1.0", ""),
        ("validation", "plain", "1.0", ""),
        ("task", "all", "0.0", "1.0"),
        ("task", f"'{HOSTILE}", "0.0", ""),
    ]


def test_in_a_browser_the_page_fetches_nothing_and_the_map_leads_to_a_failed_episode(folder):
    if not (find_spec("playwright") and shutil.which("chromium")):
        missing("needs Playwright and Chromium")
    from playwright.sync_api import sync_playwright

    address, events = (folder / "report.html").as_uri(), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET.split()
        ).new_page()
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto(address)
        assert page.locator("script, img").count() == 0 and not page.locator("article").is_visible()
        assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
        page.locator(".map a").click()
        assert page.locator("article").is_visible()
        assert f"Episode 1: {HOSTILE}" in page.locator("article").inner_text()
    assert events == [address]
