"""BrowserGym's actions beyond click, fill and go_back: keys, addresses and tabs, in the text view."""

import pickle
from random import Random

import gymnasium as gym
import pytest

import afield
from afield.envs.episode import Episode
from afield.envs.web.browser.browser import browser_of
from support import SHOP, site

TEAS = "click('4')"
NEXT = "click('31')"
BROWSERGYMS_EXAMPLES = [
    "noop()", "noop(500)", "scroll(0, 200)", "scroll(-50.2, -100.5)", "hover('4')", "focus('7')",
    "clear('7')", "fill('7', 'Mint', True)", "fill(bid='7', value='Mint', enable_autocomplete_menu=False)",
    "dblclick('4')", "click('4', button='left', modifiers=['Shift'])", "click('4', 'middle', modifiers=[])",
    "press('7', 'Backspace')", "press('7', 'ControlOrMeta+a')", "keyboard_press('Tab')",
    "keyboard_up('Shift')", "keyboard_down('Shift')", "goto('/')", "new_tab()", "tab_close()", "tab_focus(0)",
]  # fmt: skip


def play(*commands, scenario=None):
    """The environment and its last observation. No command may be refused."""
    env = gym.make("afield/Web-v0", scenarios=[scenario or site(**SHOP)], max_steps=500).unwrapped
    observation, _ = env.reset()
    for command in commands:
        observation, *_, info = env.step(command)
        assert info["refusal"] == "", command
    return env, observation


def page_after(*commands, **arguments):
    return "RootWebArea" + play(*commands, **arguments)[1].partition("RootWebArea")[2]


def refusal_of(*commands, **arguments):
    """Why the last command is refused. It must change nothing."""
    env, _ = play(*commands[:-1], **arguments)
    before = env.state_key()
    refusal = env.step(commands[-1])[4]["refusal"]
    assert env.state_key() == before
    return refusal


def address_of(env):
    return browser_of(env.scenario).addresses.location(Episode.restored(env.snapshot()).arrays).address


@pytest.mark.parametrize("command", BROWSERGYMS_EXAMPLES)
def test_each_form_of_browsergyms_calls_is_carried_out_and_costs_a_step(command):
    assert play(command)[0].moves_made == 1


@pytest.mark.parametrize(
    ("commands", "why"),
    [
        (["drag_and_drop('4', '7')"], "can be dragged"),
        (["upload_file('8', ['a.pdf', 'b.pdf'])"], "takes a file"),
        (["click('4', button='right')"], "left and middle"),
        (["click('8', button='middle')"], "Only a link"),
        (["mouse_click(10, 10)"], "no screen"),
        (["scroll('down', 'a lot')"], "number of pixels"),
        (["scroll(0, 'nan')"], "number of pixels"),
        (["scroll(200)"], "not an action"),
        (["hover('999')"], "no element '999'"),
        (["focus('1')"], "not a control"),
        (["clear('8')"], "Only a text box"),
        (["press('7', 'F5')"], "'F5' does nothing"),
        (["press('7', '')"], "does nothing"),
        (["press('4', 'Meta+Shift+t')"], "does nothing"),
        (["keyboard_type('tea')"], "No text box has the focus"),
        (["focus('7')", f"keyboard_type('{'a' * 201}\\n')"], "at most 200 bytes"),
        (["go_forward()"], "no page to go forward to"),
        (["goto('https://example.com/')"], "No page that you have seen"),
        (["tab_focus(1)"], "no tab '1'"),
        (["tab_focus(-1)"], "no tab '-1'"),
        (["new_tab()", TEAS], "no element '4'"),
        (["new_tab()", "go_back()"], "no page to go back to"),
        (["new_tab()"] * 10, "At most 10 tabs"),
    ],
)
def test_an_action_that_cannot_apply_is_refused_with_a_reason(commands, why):
    assert why in refusal_of(*commands)


@pytest.mark.parametrize(
    "commands",
    [
        ["fill('7', 'green tea')", "press('7', 'Enter')"],
        ["fill('7', 'green tea')", "noop()", "keyboard_press('Enter')"],
        ["focus('7')", "keyboard_type('green ')", "keyboard_insert_text('te')", "keyboard_type('a\\n')"],
        ["fill('7', 'green teas')", "press('7', 'Backspace')", "keyboard_press('Tab')",
         "keyboard_press('Space')"],
        ["fill('7', 'x')", "press('7', 'Control+a')", "keyboard_type('green tea')", "press('8', 'Enter')"],
        ["fill('7', 'green')", "press('7', 'Space')", "press('7', 't')", "press('7', 'KeyE')",
         "keyboard_type('a\\n')"],
        ["fill('7', 'x')", "keyboard_down('Control')", "keyboard_down('a')", "keyboard_up('Control')",
         "keyboard_press('Delete')", "keyboard_type('green tea\\n')"],
        ["focus('8')", "keyboard_press('Shift+Tab')", "keyboard_type('green tea\\n')"],
    ],
)  # fmt: skip
def test_keys_do_what_filling_and_clicking_do(commands):
    assert page_after(*commands) == page_after("fill('7', 'green tea')", "click('8')") != page_after(TEAS)


def test_arrows_choose_options_and_enter_presses_a_dialogs_first_button():
    choose = ["click('6')", "press('10', 'ArrowDown')"]
    assert "combobox 'Size' value='Large'" in page_after(*choose, scenario=site())
    dialog = ['dialog "Name" if size == ""', '  textbox "Name" as query']
    dialog += ['  button "Save" do size = "saved"', '  button "Cancel" do size = "cancelled"']
    scenario = site(site=['page "Teas" = "home"', '  text "It was {size}"', *dialog])
    assert "It was saved" in page_after("press('4', 'Enter')", scenario=scenario)


def test_a_double_click_orders_once():
    order = [TEAS, "click('20')", "dblclick('34')"]
    assert play(*order)[0].step("send_msg_to_user('done')")[1] == 1


def test_going_forward_undoes_going_back_until_another_page_is_opened():
    there = [TEAS, NEXT, "click('21')"]
    assert page_after(*there, "go_back()", "go_back()", "go_forward()", "go_forward()") == page_after(*there)
    assert page_after(*there, "go_back()", "go_forward()", "go_back()") == page_after(TEAS, NEXT)
    assert "no page to go forward to" in refusal_of(*there, "go_back()", "click('2')", "go_forward()")


@pytest.mark.parametrize(
    ("commands", "address"),
    [
        ([], "/"),
        ([TEAS], "/all-teas"),
        ([TEAS, NEXT, NEXT], "/all-teas?page=3"),
        (["fill('7', 'tea & é')", "click('8')"], "/all-teas?q=tea+%26+%C3%A9"),
        ([TEAS, "click('20')"], "/tea?tea=1"),
        ([TEAS, "click('20')", "click('2')"], "/"),
        (["click('3')"], "/sign-in"),
    ],
)
def test_a_page_has_an_address_that_leads_back_to_it(commands, address):
    assert address_of(play(*commands)[0]) == address
    elsewhere = ["fill('7', 'mint')", "click('8')", "clear('7')"]
    returned = page_after(*commands, *elsewhere, f"goto({address!r})")
    assert returned == page_after(*commands, "clear('7')")


def test_goto_follows_a_link_of_any_page_that_was_seen_and_can_be_gone_back_from():
    assert page_after("goto('/all-teas')") == page_after(TEAS)
    from_home = [TEAS, "click('2')", "goto('tea?tea=1#top')"]
    assert page_after(*from_home) == page_after(TEAS, "click('20')")
    assert page_after(*from_home, "go_back()") == page_after()


@pytest.mark.parametrize("address", ["/tea?tea=5", "/all-teas?page=3", "/members", "/secret"])
def test_goto_opens_no_page_that_clicking_has_not_come_within_a_link_of(address):
    assert "No page that you have seen" in refusal_of(TEAS, f"goto({address!r})")


def test_goto_does_not_get_round_a_broken_link():
    page = page_after("goto('/help')")
    assert "RootWebArea 'Welcome'" in page and "Something went wrong" in page


def test_each_tab_keeps_its_own_page_and_history_and_all_share_the_records():
    two_tabs = [TEAS, NEXT, "new_tab()", "goto('/')", TEAS, "click('20')", "click('34')"]
    assert page_after(*two_tabs, "tab_focus(0)") == page_after(TEAS, NEXT)
    assert page_after(*two_tabs, "tab_focus(0)", "go_back()") == page_after()
    assert page_after(*two_tabs, "tab_close()") == page_after(TEAS, NEXT)
    env, observation = play(*two_tabs, "tab_focus(0)", "tab_focus(1)")
    assert observation.startswith("Tabs: 0 '/all-teas?page=2', 1 '/tea?tea=1'. Tab 1 is active.\n\n")
    assert env.step("send_msg_to_user('done')")[1] == 1


@pytest.mark.parametrize("how", ["button='middle'", "modifiers=['ControlOrMeta']"])
def test_a_link_opens_in_a_new_tab(how):
    opened = [TEAS, f"click('20', {how})"]
    assert page_after(*opened) == page_after(TEAS, "click('20')")
    assert "no page to go back to" in refusal_of(*opened, "go_back()")
    assert page_after(*opened, "tab_close()") == page_after(TEAS)


def test_a_blank_tab_shows_nothing_and_lists_the_ways_out():
    env, _ = play()
    observation, *_, info = env.step("tab_close()")
    assert observation == "Tabs: 0 'about:blank'. Tab 0 is active.\n\nRootWebArea ''"
    assert "goto('/')" in info["admissible_commands"] and TEAS not in info["admissible_commands"]


def test_a_snapshot_keeps_tabs_and_focus_and_later_steps_leave_it_alone():
    env, _ = play(TEAS, "new_tab()", "goto('/')", "fill('7', 'mint')")
    saved = env.snapshot()
    later = ["keyboard_press('Enter')", "tab_close()", "go_back()", "go_forward()"]
    expected = [env.step(command) for command in later]
    for snapshot in (saved, pickle.loads(pickle.dumps(saved)), saved.to_json()):
        env.restore(snapshot)
        assert [env.step(command) for command in later] == expected


def test_a_window_changes_nothing_about_the_plain_actions():
    rng = Random(0)
    for scenario in afield.generate("web", count=6, surprises=True):
        plain, windowed = play(scenario=scenario)[0], play("noop()", scenario=scenario)[0]
        commands = ["go_back()"]
        for _ in range(30):
            command = rng.choice([*commands, "click('1')", "fill('2', 'x')", "select_option('4', 'x')", "?"])
            *results, info = plain.step(command)
            assert windowed.step(command) == (*results, info)
            commands = [one for one in info["admissible_commands"] if not one.startswith("send")]


def test_on_generated_sites_a_link_leads_to_its_target_and_no_address_names_a_decoy():
    links_followed = 0
    for scenario in afield.generate("web", "domain", 3) + afield.generate("web", count=3):
        env, _ = play(scenario=scenario)
        for command in scenario.witness:
            saved = env.snapshot()
            episode = Episode.restored(saved)
            page = episode.packed.text.reader.page(episode.arrays)
            for position, target in browser_of(scenario).addresses.link_targets(episode.arrays).items():
                env.step(page.elements[position].command)
                assert address_of(env) == target and "filler" not in target
                env.restore(saved)
                links_followed += 1
            env.step(command)
    assert links_followed > 200
