import csv
import json

import pytest

import afield
from support import FLAT_PLAN, chromium, flat

HOSTILE = '=1+1</td><script>document.title="run"</script><img src="x.png">'
browser = pytest.fixture(chromium)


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


def test_the_csv_has_the_same_columns_for_any_run_and_each_can_be_filled(folder, tmp_path):
    def sure(observation):
        return afield.Step("look", confidence=0.5, tokens=3)

    sets = {split: [flat(max_steps=1, witness=FLAT_PLAN)] for split in ("validation", "task")}
    afield.evaluate(sure, scenarios=sets).save(tmp_path)
    with (folder / "report.csv").open() as plain, (tmp_path / "report.csv").open() as full:
        rows = list(csv.DictReader(full))
        assert list(rows[0]) == csv.DictReader(plain).fieldnames
    assert [name for name in rows[0] if not any(row[name] for row in rows)] == [
        "shortest_is_exact",
        "learned_from",
        "difficulty",  # tests/test_difficulty.py fills these two.
        "success_when_impossible",
    ]


def test_in_a_browser_the_page_fetches_nothing_and_the_map_leads_to_a_failed_episode(folder, browser):
    address, events, page = (folder / "report.html").as_uri(), [], browser.new_page()
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.goto(address)
    assert page.locator("script, img").count() == 0 and not page.locator("article").is_visible()
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
    page.locator(".map a").click()
    assert page.locator("article").is_visible()
    assert f"Episode 1: {HOSTILE}" in page.locator("article").inner_text()
    assert page.locator("article td:first-child").all_inner_texts()[:3] == ["", "0", "1"]
    assert events == [address]
