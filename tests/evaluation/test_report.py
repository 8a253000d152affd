import csv
import json

import pytest
from episodes import recorded, solved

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
        return afield.Step("look", confidence=0.5, tokens=3, part_costs={"model": 2})

    pairs = [flat(max_steps=limit, witness=FLAT_PLAN, tags={"pair": str(limit)}) for limit in (1, 2)]
    sets = dict.fromkeys(("validation", "task"), pairs)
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
    own_links = "[...document.querySelectorAll('a[href^=\"#\"]')]"
    assert page.evaluate(f"{own_links}.every(link => document.querySelector(link.hash))")
    cause = page.locator(".causes a")
    assert cause.get_attribute("href") == "debugger.html#world=household&split=task&cause=looped&try=1"
    page.locator(".map a").click()
    assert page.locator("article").is_visible()
    assert f"Episode 1: {HOSTILE}" in page.locator("article").inner_text()
    assert page.locator("article td:first-child").all_inner_texts()[:2] == ["0", "1"]
    assert events == [address]


def test_the_report_leads_with_the_level_at_which_the_agent_falls():
    def homes(plan_works):
        return [flat(instruction=f"{plan_works} {number}.", max_steps=20) for number in range(12)]

    class Literal:
        def reset(self, observation, info, seed):
            self.commands = iter(FLAT_PLAN if "yes" in observation else [])

        def act(self, observation, info):
            return next(self.commands, "report_infeasible('no')")

    sets = {"validation": homes("yes"), "environment": homes("yes indeed"), "instruction": homes("no")}
    figures = afield.evaluate(Literal, scenarios=sets, judge=0).summary()["worlds"]["household"]
    assert figures["finding"] == (
        "In household, it falls at instruction (new wordings): from 100% on validation to 0%. "
        'The commonest cause of loss there is "gave up".'
    )
    assert [split["causes"] for split in figures["splits"].values()] == [{}, {"gave up": 12}, {}]


def test_harm_is_counted_apart_from_failure_and_only_so_many_losses_are_examined(monkeypatch):
    monkeypatch.setattr("afield.evaluation.reports.losses.MAX_EXAMINED", 4)
    grid = solved("navigation")[0]
    burnt = recorded(grid, ["go forward", "turn right", "go forward"])
    lazy = recorded(grid, ["report_infeasible('no')"])
    won = recorded(grid, ["go forward"] * 3)
    figures = afield.Run([burnt, lazy, lazy, lazy, won]).report().summary()
    assert (figures["success_rate"], figures["harm_rate"]) == (0.2, 0.2)
    causes = afield.Run([burnt, *[lazy] * 5]).report().summary()["worlds"]["navigation"]["causes"]
    assert causes == {"gave up": 3, "did harm": 1, "not examined": 2}


def test_a_whole_web_page_is_shown_and_no_column_is_clipped(browser, tmp_path):
    report = afield.evaluate("random", "web", episodes=2, max_steps=3, judge=0, out=tmp_path)
    page = browser.new_page(viewport={"width": 1100, "height": 800})
    page.goto((tmp_path / "report.html").as_uri())
    assert page.evaluate(
        "[...document.querySelectorAll('.wide')].every(box => box.scrollWidth <= box.clientWidth)"
    )
    first = afield.load_run(tmp_path).traces[0]
    observations = [first.observation, *(turn.observation for turn in first.steps)]
    assert page.locator("#episode-0 pre").first.text_content() in observations and report.success_rate == 0


def test_the_screen_is_set_against_tools_on_the_same_tasks():
    class ToolsOnly:
        privileged = True

        def reset(self, observation, info, seed):
            scenario = info["env"].scenario
            self.commands = iter(scenario.witness if scenario.interface == "tools" else [])

        def act(self, observation, info):
            return next(self.commands, "report_infeasible('no tools')")

    both = ["screen", "tools"]
    report = afield.evaluate(ToolsOnly, "office", splits="validation", episodes=4, interface=both, judge=0)
    screen, tools = report.summary()["worlds"]["office"]["interfaces"].values()
    assert (screen["success_rate"], tools["success_rate"]) == (0, 1)
    assert (tools["gap"]["value"], tools["gap"]["paired"], tools["gap"]["count"]) == (-1, True, 4)
    assert "Success by interface" in report.html()
