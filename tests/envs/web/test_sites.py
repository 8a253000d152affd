import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import afield
from support import refused, site

WEB, DONE = "afield/Web-v0", "send_msg_to_user('done')"
ORDER = ["click('6')", "select_option('10', 'Large')", "click('13')"]


def after(scenario, *commands, **arguments):
    env = gym.make(WEB, scenarios=[scenario], **arguments)
    observation, info = env.reset()
    for command in commands:
        observation, _, _, _, info = env.step(command)
    return observation, info


def test_a_page_is_an_accessibility_tree_in_browsergyms_format():
    assert after(site(), "fill('3', 'GREEN')")[0].split("\n") == [
        "RootWebArea 'Teas'",
        "\t[2] main ''",
        "\t\t[3] searchbox 'Search' value='GREEN'",
        "\t\t[6] link 'Green tea'",
        "\t\t[7] link 'Green tea, iced'",
    ]
    assert after(site(), "click('6')", "click('13')")[0].split("\n") == [
        "RootWebArea 'Green tea'",
        "\t[1] alert 'Choose a size.'",
        "\t[8] main ''",
        "\t\tStaticText 'Price: $3'",
        "\t\t[10] combobox 'Size' value='Choose'",
        "\t\t\t[11] option 'Choose', selected=True",
        "\t\t\t[12] option 'Large', selected=False",
        "\t\t[13] button 'Order'",
    ]


@pytest.mark.parametrize(
    ("commands", "won"),
    [
        (ORDER, True),
        ([], False),
        ([*ORDER, "click('13')"], False),
        ([*ORDER, "go_back()", "click('5')", "click('13')"], False),
        (["click('5')", "go_back()", "fill('3', 'green')", *ORDER, "go_back()"], True),
    ],
    ids=["as asked", "nothing", "twice", "and another", "by a detour"],
)
def test_only_what_was_committed_counts_and_only_at_the_end(commands, won):
    assert not after(site(), *commands)[1]["success"]
    assert after(site(), *commands, DONE)[1]["success"] == won


@pytest.mark.parametrize(
    "command",
    [
        'click("6")',
        "click(6)",
        " CLICK( bid = '6' ) ",
        "```python\nclick('6')\n```",
        "click('[6]');",
        "Action: click('6')",
        "click('6')  # It's the first step (of 3)",
        "```python\n# ask nothing, just open it\nclick('6') # tea\n```",
    ],
)
def test_an_action_may_be_written_as_models_write_it(command):
    assert after(site(), command) == after(site(), "click('6')")


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("click(str(6))", "not an action"),
        ("click('6'); click('13')", "not an action"),
        ("fill('3', 'a' * 9)", "not an action"),
        ("click('13')", "no element '13'"),
        ("click('2')", "not a control"),
        ("click('3')", "use fill"),
        ("fill('6', 'x')", "use click"),
        (f"fill('3', '{'é' * 101}')", "at most 200 bytes"),
        ("go_back()", "no page to go back to"),
    ],
)
def test_a_refusal_names_its_cause(command, why):
    assert why in after(site(), command)[1]["refusal"]


def test_typed_text_is_kept_as_typed_and_takes_no_room_once_it_is_replaced():
    env = gym.make(WEB, scenarios=[site()], max_steps=200).unwrapped
    env.reset()
    start = env.state_key()
    for number in range(40):
        text = f"""{number} it's "é" \\ {{query}} <b> # 1"""
        assert f"value={text!r}" in env.step(f"fill('3', {text!r})")[0]
    env.step("fill('3', '')")
    assert env.state_key() == start


def test_a_command_with_a_long_run_of_blanks_is_refused():
    assert "not an action" in after(site(), "Thought" + "\n" * 5000 + "hm")[1]["refusal"]


def test_accents_are_no_part_of_a_search_or_of_a_name_in_pddl():
    shop = site(tables={"tea": {"name": ["Black tea", "Thé vert"], "price": [4, 3], "ordered": [0, 0]}})
    assert "Thé vert" in after(shop, "fill('3', 'the vert')")[0]
    assert "link t-the-vert)" in after(shop, "(ask)", view="facts")[0]


def test_a_search_looks_in_the_first_field_that_is_listed():
    columns = site().tables["tea"] | {"blend": ["Green", "Black", "Black"]}
    page = after(site(tables={"tea": columns}), "fill('3', 'black')")[0]
    assert "Black tea" in page and "Green tea" not in page


def test_a_value_may_be_written_as_a_spreadsheet_or_another_keyboard_writes_it():
    tea = {"name": ["Black tea"], "price": [4.0], "ordered": [False], "note": [""]}
    goal = [{"table": "tea", "field": "note", "value": "The\u0301\xa0 vert"}]
    shop = site('button "Keep" do tea.note = query', tables={"tea": tea}, goal=goal)
    assert after(shop, "fill('3', 'Thé vert')", "click('6')", "send_msg_to_user('done')")[1]["success"]
    with refused(r"tables.tea.price.0: .*fractional"):
        site(tables={"tea": tea | {"price": [3.5]}})


def test_a_question_is_answered_in_tensors_by_pointing_at_the_value():
    question = site(goal=[], answer={"table": "tea", "record": 1, "field": "price"})
    results = []
    for link in (2, 3):  # The cheapest comes first, after `main` and the search box.
        _, info = after(question, link, view="tensor")
        (say,) = np.flatnonzero(info["action_mask"][160:320])
        results.append(after(question, link, 160 + say, view="tensor")[1]["success"])
    assert results == [True, False]


@pytest.mark.parametrize("view", ["text", "facts", "tensor", "pixels"])
def test_no_view_shows_the_goal_or_what_the_user_would_say(view):
    goal = [{"table": "tea", "record": 0, "field": "ordered", "value": 2}]
    first, other = (
        after(site(), view=view),
        after(site(goal=goal, clarification='I mean "Black tea".'), view=view),
    )
    for _, info in (first, other):
        info.pop("scenario_id", None)
    assert data_equivalence(first, other, exact=True)


def test_a_layout_is_its_structure_whatever_its_words():
    assert site('link "Help" do go "tea"').layout_id == site('link "FAQ" do go "tea"').layout_id
    assert site('link "Help" do go "tea"').layout_id != site('button "Help" do go "tea"').layout_id


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ('buton "A"', "line 6 .*did you mean 'button'"),
        ('text "{tea.cost}"', "tea has no field 'cost'"),
        ('text "{row.name}"', "only under an 'each'"),
        ('link "A" do go "cart"', "the page 'cart', which it does not have"),
        ('textbox "A"', "needs 'as VARIABLE'"),
        ('option "A"', "go in a combobox"),
        ('button "A" do siz = 1', "did you mean 'size'"),
        ('button "A" do size =', "ends too soon"),
        ('button "A', "double quotes"),
        ("each tea per 2", "per NUMBER as VARIABLE"),
        ('page "A" = "a"', "cannot be inside"),
    ],
)
def test_a_wrong_line_is_refused_with_its_cause(line, why):
    with refused(why):
        site(line)


def test_a_goal_must_be_about_a_record_that_exists():
    with refused("no record 3"):
        site(goal=[{"table": "tea", "record": 3, "field": "ordered", "value": 1}])


def test_a_plan_for_the_exported_problem_wins_in_the_facts_view():
    for scenario in afield.generate("web", "validation", 12, surprises=True):
        result = afield.plan(afield.domain("web"), scenario.to_pddl())
        # The facts view calls every screen "here".
        actions = [
            action.rpartition(" ")[0] + " here)" if " " in action else action for action in result.actions
        ]
        assert after(scenario, *sorted(actions, key=lambda one: one != "(ask)"), view="facts")[1]["success"]
