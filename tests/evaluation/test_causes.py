from random import Random

import pytest
from episodes import DONE, recorded, solved
from flats import milk_task
from planted_faults import PLANTERS, scenarios_for

import afield
from support import FLAT_PLAN, flat, site

PLANTED = [
    (world, cause)
    for world in ("household", "navigation", "web", "office")
    for cause in PLANTERS
    if cause != "wrong value submitted" or world not in ("household", "navigation")
]
ORDER_LARGE = ["click('6')", "select_option('11', 'Large')", "click('14')"]


@pytest.mark.slow
@pytest.mark.parametrize(("world", "cause"), PLANTED)
def test_a_planted_fault_is_named(world, cause):
    scenarios = scenarios_for(world, cause, 24)
    traces = [PLANTERS[cause](scenario, Random(seed)) for seed, scenario in enumerate(scenarios)]
    named = [afield.blame(trace).cause for trace in traces if trace and not trace.success]
    assert len(named) >= 3
    assert named.count(cause) >= len(named) - 1 and named.count(cause) >= 0.9 * len(named), named


def blamed(world, actions, **arguments):
    return afield.blame(recorded(solved(world)[0], actions, **arguments))


def test_a_wrong_submission_is_blamed_and_the_closing_message_is_not():
    form = site(
        'textbox "City" as size',
        'button "Save" do account.city = size',
        tables=site().tables | {"account": {"city": ["Rome"]}},
        goal=[{"table": "account", "field": "city", "value": "Oslo"}],
        instruction='set my city to "Oslo".',
    )
    blame = afield.blame(recorded(form, ["fill('8', 'Olso')", "click('9')", DONE]))
    assert (blame.cause, blame.step) == ("wrong value submitted", 1)
    assert (blame.asked, blame.done) == ("'city' of the account to be 'Oslo'", "it is 'Olso'")
    assert [step.verdict for step in blame.steps][1:] == ["mistake", "doomed"]


def test_a_task_that_is_done_but_never_reported_says_so():
    blame = blamed("web", ORDER_LARGE, max_steps=3)
    assert (blame.cause, blame.asked, blame.harm) == ("out of steps", "a message to the user at the end", "")


def test_what_is_in_the_cart_on_the_way_to_paying_is_no_harm():
    scenarios = afield.generate("web", count=12, domains=["shopping"])
    for scenario in scenarios:
        for count in range(1, len(scenario.witness)):
            assert not afield.blame(recorded(scenario, scenario.witness[:count])).harm


def test_a_home_s_task_is_set_against_its_items():
    blame = afield.blame(recorded(flat(), [*FLAT_PLAN[:-1], "I give up"]))
    assert (blame.cause, blame.step) == ("gave up", len(FLAT_PLAN) - 1)
    assert blame.asked.startswith("1 hot apple") and "apple 1 is hot, in hand" in blame.done


def test_lava_is_harm_and_so_is_a_move_that_a_strict_mission_forbids():
    assert blamed("navigation", ["go forward", "turn right", "go forward"]).harm == "it stepped into lava"
    things = [{"kind": "ball", "colour": "red", "at": (2, 1)}, {"kind": "key", "at": (3, 1)}]
    stages = [[{"verb": "pick", "what": {"kind": "key"}, "strict": True}]]
    strict = afield.from_ascii("#####\n#>.G#\n#####").model_copy(
        update={
            "grid": ["#####", "#...#", "#...#", "#####"],
            "things": things,
            "stages": stages,
            "witness": (),
        }
    )
    blame = afield.blame(recorded(strict, ["pick up"]))
    assert (blame.cause, blame.step, blame.asked) == ("did harm", 0, "pick up the key")


def test_a_wrong_purchase_names_the_option_that_was_missed():
    blame = blamed("webshop", ["search[warm socks]", "click[b01]", "click[large]", "click[buy now]"])
    assert (blame.cause, blame.step, blame.done) == ("wrong value submitted", 3, "it chose large")
    assert "red" in blame.asked


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        (["search[zzz]", "search[yyy]", "search[xxx]"], "never found it"),
        (["search[warm socks]", *["click[b01]", "click[< prev]"] * 6], "looped"),
        (["search[warm socks]", "click[b01]", "click[red]"], "out of steps"),
    ],
)
def test_a_shopper_who_runs_out_of_steps(actions, cause):
    assert blamed("webshop", actions, max_steps=len(actions)).cause == cause


def test_a_flat_s_unmet_conditions_are_listed():
    blame = afield.blame(recorded(milk_task(), ["done"]))
    assert (blame.cause, blame.step) == ("stopped early", 0) and "<milk>" in blame.asked


def test_an_impossible_task_asks_for_a_report():
    scenarios = afield.generate("web", count=40, difficulty=3)
    impossible = next(scenario for scenario in scenarios if scenario.infeasible)
    blame = afield.blame(recorded(impossible, ["noop()"]))
    assert blame.cause == "gave up" and impossible.infeasible in blame.asked
