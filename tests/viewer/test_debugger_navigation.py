"""Finding one's way: the address, filters, keys, comparisons and phones, in a file and from the server."""

from contextlib import ExitStack

import pytest
from debugger_pages import (
    DESKTOP,
    PHONE,
    listed,
    saved,
    shown,
    step_of,
    viewing,
    wait_for_place,
    watched_page,
)
from episodes import DONE, recorded, solved

import afield
from support import FLAT_PLAN, chromium, flat, refused

pytestmark = pytest.mark.slow
browser = pytest.fixture(scope="module")(chromium)
DANCE = ["dance"] * 4


def home(instruction, actions, split="validation", trial=1):
    scenario = flat(instruction=instruction, tags={"split": split})
    return recorded(scenario, actions, max_steps=len(actions)).model_copy(update={"trial": trial})


@pytest.fixture(scope="module")
def homes():
    return [
        home("put a hot apple on a desk.", FLAT_PLAN),
        home("heat an apple for the desk.", DANCE),
        home("the desk needs a HOT apple.", DANCE, "task"),
        home("warm some fruit.", FLAT_PLAN, "task"),
    ]


@pytest.fixture
def opened(browser, tmp_path):
    """Opens the page of one or two lists of traces."""
    with ExitStack() as stack:

        def open_page(*runs, place="", served=False, device=DESKTOP):
            folders = [saved(tmp_path / f"seed-{seed}" / "run", run) for seed, run in enumerate(runs)]
            if served:
                address = stack.enter_context(viewing(*folders))
            else:
                other = folders[1] if len(runs) > 1 else None
                afield.render(folders[0], tmp_path / "debugger.html", beside=other, detail=0)
                address = f"{tmp_path.as_uri()}/"
            return stack.enter_context(
                watched_page(browser, f"{address}debugger.html{place}", address, device)
            )

        yield open_page


@pytest.mark.parametrize("served", [False, True])
def test_back_forward_and_reload_find_the_same_place(opened, homes, served):
    page = opened(homes, served=served)
    shown(page, 1)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    page.select_option("[name=split]", "task")
    shown(page, 2)
    page.click("#list button:has-text('warm some fruit')")
    shown(page, 3)
    page.click("#forward", click_count=2)
    wait_for_place(page, "#split=task&episode=3&step=2")

    page.reload()
    shown(page, 3)
    assert page.inner_text(".step code") == FLAT_PLAN[2] and listed(page) == [2, 3]
    page.go_back()
    shown(page, 2)
    page.go_back()
    shown(page, 1)
    assert step_of(page) == 3
    assert page.input_value("[name=split]") == "" and listed(page) == [0, 1, 2, 3]
    page.go_forward()
    shown(page, 2)


@pytest.mark.parametrize("served", [False, True])
def test_a_link_to_a_split_and_a_cause_lists_just_those_and_leads_with_the_cause(opened, homes, served):
    retry = homes[2].model_copy(update={"trial": 2})
    page = opened([*homes, retry], place="#world=household&split=task&cause=looped&try=1", served=served)
    shown(page, 2)
    blame = afield.blame(homes[2])
    assert listed(page) == [2] and page.inner_text(".finding .tag") == "looped"
    assert page.locator(".finding dd").all_text_contents() == [blame.asked, blame.done]
    assert step_of(page) == blame.step
    page.click("#clear")
    assert listed(page) == [0, 1, 2, 3, 4]
    assert page.inner_text(".score") == "4 episodes, 2 won; 1 retry, 0 won"
    page.click("#causes [title=won]")
    assert listed(page) == [0, 3]


def test_the_address_catches_up_with_a_key_that_is_held_down(opened, homes):
    page = opened(homes, place="#episode=0")
    shown(page, 0)
    for key in ["ArrowRight", "ArrowLeft"] * 35 + ["End"]:
        page.keyboard.press(key)
    wait_for_place(page, "#episode=0&step=10")


def test_a_link_to_what_is_not_there_says_so(opened, homes):
    page = opened(homes, place="#episode=99")
    assert page.inner_text("#instruction") == "This page has no episode 99."
    address = page.url.partition("#")[0]
    page.goto(f"{address}#cause=%3Cimg%3E")
    page.wait_for_selector("#instruction:has-text('No episode passes these filters.')")
    assert page.input_value("[name=cause]") == "<img>" and page.locator("img, article").count() == 0
    page.goto(f"{address}#episode=0&step=99")
    shown(page, 0)
    assert page.inner_text("#position") == "The end"


def test_search_ignores_order_case_and_spare_spaces_and_is_one_step_back(opened, homes):
    page = opened(homes)
    shown(page, 1)
    page.keyboard.press("/")
    page.keyboard.type("  Apple   hot ")
    assert listed(page) == [0, 2]
    page.go_back()
    shown(page, 1)
    assert page.input_value("[name=search]") == ""


def test_keys_move_through_the_episodes_and_never_change_a_filter(opened, homes):
    page = opened(homes, place="#split=task")
    shown(page, 2)
    for key, episode in [("ArrowDown", 3), ("ArrowRight", 3), ("End", 3), ("ArrowUp", 2), ("Home", 2)]:
        page.focus("[name=split]")
        page.keyboard.press(key)
        shown(page, episode)
        assert page.input_value("[name=split]") == "task"


def test_n_and_p_stop_at_every_blamed_step(opened):
    actions = [FLAT_PLAN[0], "dance", "sing", "sing", FLAT_PLAN[1], "dance", *FLAT_PLAN[2:]]
    page = opened([home("heat an apple.", actions)])
    shown(page, 0)
    stops = []
    for key in "nnnnnppp":
        page.keyboard.press(key)
        stops.append(step_of(page))
    assert stops == [1, 2, 3, 5, 5, 3, 2, 1]


@pytest.mark.parametrize("served", [False, True])
def test_a_comparison_keeps_its_runs_apart_and_marks_what_only_one_has(opened, homes, served):
    won, lost, _, only_first = homes
    instructions = [trace.scenario.instruction for trace in homes]
    second = [
        home(instructions[1], FLAT_PLAN),
        home(instructions[0], DANCE),
        home(instructions[0], FLAT_PLAN, trial=2),
    ]
    page = opened([won, lost, only_first], second, served=served)
    page.wait_for_selector("#causes [title='B: looped'] b:text-is('1')")
    assert page.locator(".folder").all_inner_texts() == ["seed-0/run", "seed-1/run"]
    assert [row.split("\n")[1:] for row in page.locator("#list small").all_inner_texts()] == [
        ["A won", "B looped"],
        ["A looped", "B won"],
        ["A won", "not in B"],
        ["try 2", "not in A", "B won"],
    ]

    page.click("#list button:has-text('try 2')")
    shown(page, "2 of B")
    assert "This run has no try 2" in page.inner_text("article")
    page.reload()
    shown(page, "2 of B")

    page.select_option("[name=outcome]", "success")
    page.select_option("[name=other_cause]", "looped")
    assert listed(page) == [0]
    page.select_option("[name=other_cause]", "")
    page.check("[name=differ]")
    assert listed(page) == [0]


def test_two_runs_open_where_they_part(opened):
    scenario, plan = solved("web")
    page = opened([recorded(scenario, plan)], [recorded(scenario, [*plan[:2], DONE])])
    shown(page, 0)
    assert page.locator(".step > :first-child code").all_inner_texts() == [plan[2], DONE]
    assert page.inner_text("#comparison") == "They part at step 2"
    with refused("no scenario in common"):
        afield.render(recorded(scenario, plan), beside=recorded(flat(), FLAT_PLAN))


def test_runs_in_different_views_part_only_where_their_states_do(opened):
    grids = [afield.from_ascii(f"#######\n#>...G#\n#{row}#\n#######") for row in (".....", "~....", ".~...")]
    walk = "go to green goal square"
    in_words = [["go forward"] * 4, [walk], ["go forward", "turn left", "turn right", walk]]
    numbered = [[2] * 4, [2] * 4, [2, 0, 0]]
    page = opened(
        [recorded(*played) for played in zip(grids, in_words, strict=True)],
        [recorded(*played, view="tensor") for played in zip(grids, numbered, strict=True)],
        place="#episode=0",
    )
    for episode in (0, 1):
        shown(page, episode)
        assert page.inner_text("#comparison").startswith("They never part.")
        page.keyboard.press("ArrowDown")
    shown(page, 2)
    assert page.inner_text("#comparison button") == "They part at step 2 of A and step 2 of B"
    assert page.locator(".step > :first-child code").all_inner_texts() == ["turn right", "turn left"]


@pytest.mark.parametrize("runs", [1, 2])
def test_a_phone_shows_the_list_or_the_episode_and_needs_no_keys(opened, homes, runs):
    def fits():
        return page.eval_on_selector_all(
            "html, aside, main", "all => all.every(one => one.scrollWidth <= Math.min(one.clientWidth, 375))"
        )

    page = opened(*[homes] * runs, served=True, device=PHONE)
    shown(page, 1)
    assert (
        fits()
        and page.is_hidden("aside")
        and page.locator(".state canvas").first.bounding_box()["width"] > 300
    )
    page.tap("#open-list")
    assert fits() and page.is_hidden("main")
    page.tap("#list button:has-text('warm some fruit')")
    shown(page, 3)
    page.tap("#forward")
    assert page.inner_text(".step code") == FLAT_PLAN[1]
    page.tap("#previous")
    shown(page, 2)
