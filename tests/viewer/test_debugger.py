from contextlib import contextmanager
from itertools import cycle, islice

import numpy as np
import pytest
from debugger_pages import HOSTILE, drawn_state, shown, watched_page
from episodes import WORLDS, recorded, solved

import afield
from afield.viewer.debugger import offline
from support import FLAT_PLAN, chromium, flat, site, started

browser = pytest.fixture(scope="module")(chromium)


@pytest.fixture
def opened(browser, tmp_path):
    @contextmanager
    def open_page(subject, **options):
        afield.render(subject, file := tmp_path / "run.html", **options)
        with watched_page(browser, file.as_uri(), file.as_uri()) as page:
            page.wait_for_selector(".finding")
            yield page

    return open_page


@pytest.mark.slow
def test_keys_step_through_every_world_s_episode(opened):
    with opened([recorded(*solved(world)) for world in WORLDS]) as page:
        for episode, world in enumerate(WORLDS):
            shown(page, episode)
            for left, command in zip(range(len(plan := solved(world)[1]), 0, -1), plan, strict=True):
                assert page.inner_text(".step code") == command
                assert f" {left} step" in page.inner_text(".step")
                page.keyboard.press("ArrowRight")
            assert "success" in page.inner_text(".step")
            page.keyboard.press("ArrowDown")


def test_the_true_state_is_the_world_s_own_picture_forwards_and_backwards(opened):
    with opened(recorded(flat(), ["dance", *FLAT_PLAN])) as page:
        page.click(".state canvas")
        for keys, moment in [(["End"], 10), (["ArrowLeft"] * 3, 7), (["ArrowRight"], 8)]:
            for key in keys:
                page.keyboard.press(key)
            drawn = drawn_state(page)
            env = started(flat(), *FLAT_PLAN[:moment], render_mode="rgb_array")
            assert np.array_equal(drawn, env.render()[: len(drawn)])


@pytest.mark.parametrize(("world", "name"), [("web", "Order"), ("webshop", "red")])
def test_a_page_has_the_element_acted_on_marked(opened, world, name):
    with opened(recorded(*solved(world))) as page:
        page.click("#forward", click_count=2)
        assert page.locator("[data-marked]").all_text_contents() == [name]


def test_hostile_text_stays_text(opened):
    notes = {"prompt": [{"role": "user", "content": HOSTILE}], "plan": [HOSTILE], HOSTILE: "\ud800"}
    first = afield.Step(f"fill('3', {HOSTILE!r})", reply=HOSTILE, lesson=HOSTILE, **notes)
    scenario = site(instruction=HOSTILE, tags={"task": HOSTILE})
    with opened(recorded(scenario, [first, HOSTILE])) as page:
        page.keyboard.press("Home")
        assert page.text_content(".notes").count(HOSTILE) == 5
        assert page.text_content("#instruction") == HOSTILE
        page.keyboard.press("ArrowRight")
        assert page.input_value(".site input") == HOSTILE
        assert page.locator("img").count() == 0 and "owned" not in page.title()


@pytest.mark.slow
def test_a_thousand_episodes_are_filtered_and_what_is_left_out_is_said(opened):
    scenario, plan = solved("navigation")
    kinds = [plan, plan, ["go forward", "turn right", "go forward"], ["dance"]]
    traces = list(islice(cycle([recorded(scenario, actions) for actions in kinds]), 1000))
    with opened(traces, detail=6) as page:
        assert page.inner_text(".score") == "1,000 episodes, 500 won"
        assert "2 of 1,000 episodes" in page.inner_text("aside")
        assert "fatal" in page.inner_text(".step") and page.locator(".state canvas").count() == 1
        page.select_option("[name=cause]", "gave up")
        assert page.inner_text("#count") == "Showing 250 of 1,000"
        page.select_option("[name=cause]", "")
        page.select_option("[name=outcome]", "success")
        page.wait_for_selector(".state:has-text('afield view RUN')")


def test_a_file_that_would_grow_too_large_lists_the_rest_without_their_steps(opened, monkeypatch):
    monkeypatch.setattr(offline, "MAX_BYTES", 1)
    with opened([recorded(flat(), FLAT_PLAN)] * 3, detail=0) as page:
        assert "The steps of 2 episodes are left out" in page.inner_text("aside")
        page.keyboard.press("ArrowDown")
        page.wait_for_selector("article:has-text('steps are left out')")


@pytest.mark.parametrize(("view", "seen"), [("tensor", "pre:has-text('direction: 0')"), ("pixels", "canvas")])
def test_observations_that_are_not_text_are_shown_too(opened, view, seen):
    with opened(recorded(solved("navigation")[0], [2, 2], view=view)) as page:
        assert page.locator(f".saw {seen}").count() == 1
        assert page.inner_text(".step > :first-child").split("\n")[1::2] == ["go forward", "Action 2"]


def test_a_multimodal_observation_is_shown_as_its_screenshot_and_text(opened):
    with opened(recorded(site(), ["click('6')", "scroll(0, 10)"], view="multimodal")) as page:
        assert page.locator(".saw canvas").count() == 1 and "RootWebArea" in page.inner_text(".saw pre")


def test_a_notebook_shows_the_debugger_in_a_frame(browser):
    page = browser.new_page()
    page.set_content(afield.render(recorded(flat(), FLAT_PLAN))._repr_html_())
    frame = page.frame_locator("iframe")
    assert frame.locator(".step code").first.inner_text() == FLAT_PLAN[0]
    frame.locator("#forward").click()
    assert frame.locator(".step code").first.inner_text() == FLAT_PLAN[1]
    page.close()
