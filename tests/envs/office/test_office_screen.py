import re
from collections import OrderedDict
from random import Random

import gymnasium
import pytest
from office_calls import random_calls, styled_office
from offices import BUYER, ODD_LAYOUT, call, office_scenario, small_tasks, started, task, wins
from screenshots import mark_in

import afield
from afield.envs.episode import Episode
from afield.envs.office.calls import Refusal
from afield.envs.office.layout import Layout
from afield.envs.office.screen import display
from afield.envs.office.screen.style import STYLE_CHOICES, draw_style
from afield.envs.office.screen.witness import screen_commands
from afield.envs.office.world import OFFICE


class Desk:
    """An episode that is played by the names of its controls."""

    def __init__(self, *names, scenario=None, **fields):
        self.env, self.screen = started(scenario or office_scenario(interface="screen", **fields))
        self.click(*names)

    def id_of(self, name):
        found = re.findall(
            rf"\[(\d+)\] (?:link|button|tab|menuitem|checkbox|radio|\w+box) '{name}'", self.screen
        )
        assert found, f"{name} is not in {self.screen}"
        return found[-1]

    def do(self, command):
        self.screen, _, _, _, self.info = self.env.step(command)
        return self.info["refusal"]

    def click(self, *names):
        for name in names:
            assert self.do(f"click('{self.id_of(name)}')") == ""

    def fill(self, name, text):
        assert self.do(f"fill('{self.id_of(name)}', {text!r})") == ""

    @property
    def arrays(self):
        return Episode.restored(self.env.snapshot()).arrays

    @property
    def tables(self):
        return self.arrays.get().tables


@pytest.mark.parametrize("scenario", small_tasks("screen"))
def test_witnesses_win_and_doing_nothing_loses(scenario):
    assert wins(scenario, *scenario.witness)
    assert not wins(scenario, "send_msg_to_user('done')")


@pytest.mark.parametrize("seed", range(6))
def test_every_operation_has_the_same_effect_by_screen_as_by_call_in_any_style(seed):
    rng = Random(seed)
    scenario = styled_office(rng, max_steps=5000)
    calls, expected = random_calls(rng, scenario.first_office)
    assert len(calls) >= 48
    desk = Desk(scenario=scenario)
    for command in screen_commands(scenario, calls):
        assert desk.do(command) == "" and "] alert " not in desk.screen, command
        ids = re.findall(r"^\t*\[(\d+)\]", desk.screen, re.M)
        assert len(ids) == len(set(ids))
    assert desk.tables == expected.tables


@pytest.mark.parametrize("seed", range(12))
def test_after_any_wandering_planning_afresh_at_each_step_makes_the_call(seed):
    rng = Random(seed)
    scenario = styled_office(rng, max_steps=5000, instruction='Type "x" and "2031-01-01".')
    desk = Desk(scenario=scenario)
    desk.do("noop()")
    for _ in range(60):
        commands = [one for one in desk.info["admissible_commands"] if not one.startswith("send_msg")]
        assert desk.do(rng.choice(commands)) == ""
    wanted = call("calendar.create_event", title="Found", start="2031-05-05 10:00", duration=15)
    plan = screen_commands(scenario, [wanted], desk.arrays.get(), desk.arrays.get_desktop())
    while plan:
        assert plan == screen_commands(scenario, [wanted], desk.arrays.get(), desk.arrays.get_desktop())
        desk.do(plan.pop(0))
    *_, made = desk.tables["events"].values()
    assert (made["title"], made["start"], made["location"]) == ("Found", "2031-05-05 10:00", "")


@pytest.mark.parametrize("seed", range(2))
def test_a_screen_put_together_from_kept_sections_is_the_one_that_is_built_afresh(seed, monkeypatch):
    def screens(scenario, commands):
        desk = Desk(scenario=scenario)
        return [(desk.do(command), desk.screen, desk.info["admissible_commands"]) for command in commands]

    rng = Random(seed)
    first = styled_office(rng, max_steps=5000, instruction='Type "x".')
    other_records = first.records | {"folders": [{"id": "d1", "name": "Other"}], "parts": []}
    second = first.model_copy(
        update={"records": other_records, "instruction": 'Type "y".', "me": "a@b.example"}
    )
    plays = [(one, screen_commands(one, random_calls(rng, one.first_office)[0])) for one in (first, second)]
    kept = [screens(*play) for play in plays]
    monkeypatch.setattr(display, "_MAX_CACHED_SECTIONS", 0)
    monkeypatch.setattr(display, "_cache", OrderedDict())
    assert kept == [screens(*play) for play in plays]


@pytest.mark.slow
@pytest.mark.parametrize("difficulty", [1, 2, 3, 4, 5])
def test_generated_witnesses_win_on_unseen_screens_by_what_is_on_them(difficulty):
    for scenario in afield.generate("office", "environment", count=3, difficulty=difficulty):
        assert wins(scenario, *scenario.witness)
        assert not any(command.startswith("goto") for command in scenario.witness)


def test_a_value_is_copied_in_one_window_and_pasted_into_a_form_that_another_has_kept():
    desk = Desk("Mail", "Send email")
    desk.fill("Subject", "Hello")
    desk.click("Contacts", "Buyer")
    copy_email = re.search(rf"'{BUYER}'\n\t+\[(\d+)\] button 'Copy'", desk.screen)[1]
    desk.do(f"click('{copy_email}')")
    desk.click("Mail", "Paste into To")
    desk.do(f"press('{desk.id_of('Body')}', 'Control+v')")
    desk.do("keyboard_press('Enter')")
    desk.do("keyboard_type('Bye')")
    desk.click("OK")
    sent = desk.tables["emails"]["m3"]
    assert (sent["to"], sent["subject"], sent["body"]) == ((BUYER,), "Hello", f"{BUYER}\nBye")


def test_a_mail_links_to_its_attachment_which_no_list_of_files_has():
    desk = Desk("Mail", "Invoice", "Invoice")
    assert "StaticText 'Due: 400'" in desk.screen and "button 'Save attachment'" in desk.screen
    desk.click("Files")
    assert "link 'Agenda'" in desk.screen and "'Invoice'" not in desk.screen


def test_a_spreadsheet_is_a_grid_with_a_formula_bar():
    desk = Desk("Sheets", "Costs")
    desk.fill("Cell", "B4")
    desk.fill("Content", "=SUM(B2:B3)")
    desk.click("Set cell")
    assert re.search(r"cell 'B4'\n\t+\[\d+\] link '1215.5'", desk.screen)
    desk.click("1215.5")
    assert "textbox 'Content' value='=SUM(B2:B3)'" in desk.screen
    desk.click("Show formulas")
    assert "link '=SUM(B2:B3)'" in desk.screen
    desk.fill("Content", "=B4+1")
    desk.click("Set cell")
    assert re.search(r"alert .*B4", desk.screen) and desk.tables["sheets"]["s1"]["B4"] == "=SUM(B2:B3)"


def test_a_bad_value_gets_an_alert_under_the_layouts_name_and_the_form_stays_filled():
    desk = Desk("Agenda", "Lunch", "Amend", layout=ODD_LAYOUT)
    desk.fill("Begins", "2031-02-30 10:00")
    desk.click("OK")
    assert re.search(r"alert \"Begins: '2031-02-30 10:00' is not a real date", desk.screen)
    assert "value='2031-02-30 10:00'" in desk.screen and not desk.arrays.get().written


def test_a_list_says_which_filters_are_in_force_and_typing_alone_changes_no_result():
    desk = Desk("Contacts")
    desk.fill("Team", "Sales")
    assert "'2 found.'" in desk.screen
    desk.click("Search")
    assert "'1 found with Team “Sales”.'" in desk.screen and "link 'Clerk'" not in desk.screen
    desk.click("Clear the search")
    assert "link 'Clerk'" in desk.screen


def test_a_record_that_is_known_only_by_its_id_is_found_from_its_list():
    desk = Desk("Task board")
    desk.fill("Query", "t2")
    desk.click("Search", "With this id: Tidy")
    assert "heading 'Tidy'" in desk.screen


def test_a_record_is_seen_when_the_screen_has_it_and_not_when_its_title_is_typed():
    desk = Desk("Calendar", scenario=task(call("contacts.delete_contact", id="p2"), interface="screen"))
    desk.fill("Query", "Clerk")
    assert ("contacts", "p2") not in OFFICE.sights(desk.env.scenario, desk.arrays, desk.screen)
    desk.click("Contacts")
    assert ("contacts", "p2") in OFFICE.sights(desk.env.scenario, desk.arrays, desk.screen)


def test_a_glitch_is_an_alert_and_the_witness_tries_again():
    cancel = call("calendar.delete_event", id="e2")
    scenario = task(cancel, interface="screen", glitches=("calendar.delete_event", "calendar.get_event"))
    desk, alerts = Desk(scenario=scenario), 0
    for command in scenario.witness:
        desk.do(command)
        alerts += "did not respond" in desk.screen
    assert alerts == 2 and desk.info["success"]


def test_what_is_out_of_service_for_tools_is_so_on_the_screen():
    desk = Desk("Mail", "Invoice", outages=("mail.get_email", "contacts.search_contacts.query"))
    assert "café" not in desk.screen
    desk.click("Contacts")
    desk.fill("Query", "clerk")
    desk.click("Search")
    assert "out of service" in desk.screen


def test_a_call_that_the_rules_refuse_has_no_witness():
    with pytest.raises(Refusal, match="cannot be deleted"):
        screen_commands(office_scenario(), [call("files.delete_folder", id="d1")])


@pytest.mark.parametrize(
    ("command", "refusal"),
    [
        ("click('9999')", "There is no element '9999'"),
        ("mail.search_emails()", "That is not an action"),
        ("go_back()", "There is no page to go back to"),
        ("new_tab()", "no tabs"),
        ("goto('/mail.emails.record?_id=m9')", "Nothing is at"),
        ("goto('/mail.search_emails?_page=0')", "Nothing is at"),
        ("goto('/mail.search_emails?colour=red')", "Nothing is at"),
    ],
)
def test_a_refused_command_names_its_cause_and_changes_nothing(command, refusal):
    desk = Desk("Mail")
    before = desk.env.state_key()
    assert refusal in desk.do(command) and desk.env.state_key() == before


def test_held_out_styles_name_no_control_as_any_trained_style_does():
    trained = {name for option, names in STYLE_CHOICES.items() if option.endswith("_name") for name in names}
    for seed in range(50):
        assert not trained & set(draw_style(Random(seed), unseen=True).values())
    with pytest.raises(ValueError, match="'table' or 'cards'"):
        Layout(screen={"lists": "tiles"})


def test_a_witness_wins_by_looking_at_screenshots_and_clicking_at_points():
    scenario = small_tasks("screen")[0]
    env = gymnasium.make("afield/Office-v0", scenarios=[scenario], view="multimodal", max_steps=200)
    observation, _ = env.reset()
    for command in scenario.witness:
        clicked = re.fullmatch(r"click\('(\d+)'\)", command)
        if clicked:
            command = "mouse_click({}, {})".format(*mark_in(observation["screenshot"], clicked[1]))
        observation, _, _, _, info = env.step(command)
        assert info["refusal"] == ""
    assert info["success"]


def test_tools_have_no_screenshots():
    with pytest.raises(afield.InputError, match="no screen"):
        gymnasium.make("afield/Office-v0", scenarios=[office_scenario()], view="multimodal").reset()
