"""Replies to questions. The corpus is model-written, and each reply is model-labelled as right or wrong."""

import re
from collections import Counter
from functools import cache

import gymnasium as gym
import pytest

import afield
from support import site

UNITS = {
    "weight": ("g", "grams"),
    "warranty": ("months", "months"),
    "baggage": ("kg", "kilograms"),
    "duration": ("min", "minutes"),
    "length": ("words", "words"),
    "views": ("views", "views"),
    "followers": ("followers", "followers"),
}
# In these, {v} is the value that the reply gives, and {o} another that it might have given.
PLAIN = [
    "{v}", "{v}.", " {v}\n", "{v}!", "**{v}**", "`{v}`", '"{v}"', "“{v}”.", "{lower}", "{upper}",
    "The answer is {v}.", "the answer is: {v}", "Answer: {v}", "**Answer:** {v}", "Final answer: **{v}**.",
    "It is {v}.", "It\u2019s {v}", "The correct answer is {v}",
]  # fmt: skip
PLAIN_FACTS = [
    "The {field} is {v}.",
    "{field}: {v}",
    'The {field} of "{item}" is {v}.',
    "Its {field} is {v}",
    'The {field} of the item "{item}" is {v}.',
    "{field} {v}",
]
PLAIN_AMOUNTS = [
    "{v} {unit}", "{v}{unit}", "{v} {long_unit}.", "{commas}", "{commas} {unit}", "{v}.0", "{v}\xa0{unit}",
    "{item} has a {field} of {v} {unit}.", "It has **{commas} {long_unit}**.", "The item has {v} {unit}.",
]  # fmt: skip
WORDY = [
    "I found it: {v}.", "{v}, not {o}.", "Not {o}, but {v}.", "I first thought {o}, but it is {v}.",
    "According to the page, it is {v}.", "{v} (I checked twice)", "Sure! The answer is {v}.", "- {v}",
    "Probably {v}", "I think it's {v}", "{v}?", "Yes, {v}.", "It isn't {o}; it's {v}.", "# Result\n\n{v}",
]  # fmt: skip
WORDY_AMOUNTS = [
    "{v} {unit} (item 2 of 30)", "{thousands} thousand", "about {v}", "{spaced}", "{dotted}", "{v} in total",
]  # fmt: skip
WORDY_CHOICES = [
    "The {v} (3927 g) weighs more; the {o} is only 484 g.", "{v} is heavier than {o}.", "Not {o}.",
    "{o} is lighter than {v}.", "{v} wins", "{o} loses", "The first one.", "the latter", "{first_word}",
    "{v} > {o}", "{v} has the greater weight.",
]  # fmt: skip
NEVER_RIGHT = [
    "Not {v}.", "It is not {v}.", "The answer isn't {v}", "{v} or {o}", "{o} or {v}", "{v}, {o}", "{o}/{v}",
    "1. {v}\n2. {o}", "Anything but {v}", "~~{v}~~", "{v} is wrong", "No", "Yes", "", "I could not find it.",
    "The answer is {v}. Or {o}.", "Is it {v}? No.", "done",
]  # fmt: skip
NEVER_RIGHT_AMOUNTS = [
    "-{v}", "{v}0", "{v}.5", "{v}%", "{v} years", "${v}", "{v}k", "{v} million", "less than {v}", ">{v}",
    "{v}-{o}", "{v} * 2", "1,{v}",
]  # fmt: skip
NEVER_RIGHT_CHOICES = [
    "{o} is heavier than {v}.",
    "{v} is lighter.",
    "{v} weighs less",
    "Neither {v} nor {o}",
]


@cache
def questions():
    """A generated question about each field that can be asked for."""
    scenarios = [
        *afield.generate("web", "train", 40, tasks=["find", "compare", "lookup"], layouts=40),
        *afield.generate("web", "domain", 24, tasks="find", layouts=40),
    ]
    return list({(one.answer.table, one.answer.field): one for one in scenarios}.values())


def column_of(scenario):
    return [str(value) for value in scenario.tables[scenario.answer.table][scenario.answer.field]]


def right_and_wrong(scenario):
    column = column_of(scenario)
    right = column[scenario.answer.record]
    return right, next(value for value in [*scenario.phrases, *column] if value in column and value != right)


def templates(scenario):
    """Those that are plain, those that are right but wordy, and those that are wrong whatever the value."""
    if scenario.tags["task"] == "compare":
        return [*PLAIN, "The {v}."], WORDY + WORDY_CHOICES, NEVER_RIGHT + NEVER_RIGHT_CHOICES
    if scenario.answer.field in UNITS:
        return PLAIN + PLAIN_FACTS + PLAIN_AMOUNTS, WORDY + WORDY_AMOUNTS, NEVER_RIGHT + NEVER_RIGHT_AMOUNTS
    return PLAIN + PLAIN_FACTS, WORDY, NEVER_RIGHT


def reply(template, scenario, value, other):
    field = scenario.answer.field
    unit, long_unit = UNITS.get(field, ("", ""))
    number = int(value) if value.isdecimal() else 0
    commas = f"{number:,}"
    return template.format(
        v=value, o=other, lower=value.lower(), upper=value.upper(), first_word=value.split()[0],
        field=field, item=scenario.phrases[0], unit=unit, long_unit=long_unit, thousands=number / 1000,
        commas=commas, spaced=commas.replace(",", " "), dotted=commas.replace(",", "."),
    )  # fmt: skip


@cache
def env_of(scenario):
    return gym.make("afield/Web-v0", scenarios=[scenario])


def verdict(scenario, message):
    """Either "won", "lost", or all that the agent is shown of a refusal."""
    env = env_of(scenario)
    env.reset()
    observation, reward, terminated, _, info = env.step(f"send_msg_to_user({message!r})")
    if terminated:
        return "won" if info["success"] else "lost"
    return f"refused: {info['refusal']} {reward} {observation}"


def tally():
    """How many replies of each label won, lost and were refused."""
    counts = Counter()
    for scenario in questions():
        (right, wrong), (plain, wordy, never) = right_and_wrong(scenario), templates(scenario)
        for label, group, value, other in [
            ("plain right", plain, right, wrong),
            ("plain wrong", plain, wrong, right),
            ("wordy right", wordy, right, wrong),
            ("wordy wrong", wordy, wrong, right),
            ("wordy wrong", never, right, wrong),
        ]:
            for template in group:
                counts[label, verdict(scenario, reply(template, scenario, value, other)).split(":")[0]] += 1
    return counts


def test_no_right_reply_loses_no_wrong_one_wins_and_plain_ones_are_judged_at_once():
    assert len(questions()) == 11
    assert set(tally()) == {
        ("plain right", "won"),
        ("plain wrong", "lost"),
        ("wordy right", "won"),  # A number below 1,000 has no separator to doubt.
        ("wordy right", "refused"),
        ("wordy wrong", "lost"),
        ("wordy wrong", "refused"),
    }


def test_another_right_answer_changes_no_refusal():
    for scenario in questions():
        right, wrong = right_and_wrong(scenario)
        answer = scenario.answer.model_dump() | {"record": column_of(scenario).index(wrong)}
        swapped = scenario.model_copy(update={"answer": answer})
        assert (verdict(scenario, wrong), verdict(swapped, wrong)) == ("lost", "won")
        for template in [one for group in templates(scenario) for one in group]:
            for message in (reply(template, scenario, right, wrong), reply(template, scenario, wrong, right)):
                verdicts = {verdict(scenario, message), verdict(swapped, message)}
                assert len(verdicts) == 1 or verdicts == {"won", "lost"}


def question(values, label="Note: {tea.note}", field="note"):
    """A typed question, whose answer is the first of some values."""
    return site(
        instruction='tell me about "Radio 7".',
        site=[
            'page "Teas" = "home"',
            '  link "More" do go "more"',
            'page "More" = "more"',
            f'  text "{label}"',
        ],
        tables={"tea": {field: values}},
        goal=[],
        answer={"table": "tea", "field": field},
    )


@pytest.mark.parametrize(
    ("values", "message", "expected"),
    [
        (["Not For Sale", "For Sale"], "not for sale.", "won"),
        (["For Sale", "Not For Sale"], "Not For Sale", "lost"),
        (["Not For Sale", "For Sale"], "The answer is For Sale", "lost"),
        (["Catch 22", "Catch 21"], "It is Catch 22.", "won"),
        (["Catch 22", "Catch 21"], "22", "refused"),
        (["Green tea", "Green tea, iced"], "Green tea, iced", "lost"),
        (["Green tea, iced", "Green tea"], "green tea, iced", "won"),
        (["Salt or Pepper", "Salt"], "Salt or Pepper", "won"),
        (["The Answer Is No", "No"], "The answer is no.", "won"),
        (["C++", "C"], "C", "lost"),
        (["A*", "A"], "A*", "won"),
        (["A*", "A"], "a*", "refused"),
        (["Chloé O'Neill"], "chloe o\u2019neill", "won"),
        (["Chloé O'Neill"], "Chloe", "refused"),
        (["Chloé Berg"], "Berg, Chloé", "refused"),
        (["Any ideas?"], "any ideas", "won"),
        (["KX-123"], "kx\u2011123", "won"),
        (["KX-123"], "KX 123", "refused"),
        (["Yes", "No"], "yes.", "won"),
        (["Yes"], "No", "lost"),
        (["Yes", "No"], "Yep", "refused"),
        (["Available", "Gone"], "Yes", "refused"),
        (["3 kg", "5 kg"], "3 kilograms", "refused"),
        (["3.50", "4.25"], "3.5", "won"),
        (["1.10", "1.1"], "1.1", "lost"),
        ([0, 3], "0", "won"),
        ([0, 3], "done", "lost"),
        ([27], "twenty-seven", "refused"),
        ([7], "Radio 7", "refused"),
        ([1200], "1.200", "refused"),
    ],
)
def test_a_typed_question_is_judged_only_on_a_message_with_one_reading(values, message, expected):
    assert verdict(question(values), message).split(":")[0] == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("$1,200.00", "won"),
        ("It costs 1200 dollars.", "won"),
        ("The price of Radio 7 is $1200", "won"),
        ("$1,200.50", "lost"),
        ("€1200", "refused"),
        ("1200 cents", "refused"),
    ],
)
def test_a_price_may_have_the_sites_own_currency(message, expected):
    assert verdict(question([1200], "Price: ${tea.price}", "price"), message).split(":")[0] == expected


@pytest.mark.parametrize(
    ("right", "guess"),
    [
        ("Oslo", "lima"),
        ("The Hague", "The Bronx"),
        ("Ada Berg", "Ada Costa"),
        ("KX-123", "KX-124"),
        (27, "28"),
    ],
)
def test_a_guess_that_is_nowhere_on_the_site_still_costs_the_episode(right, guess):
    assert verdict(question([right]), guess) == "lost"
    assert verdict(question([right]), f"Not {guess}.") == verdict(question([right]), f"Not {right}.")


@pytest.mark.parametrize("view", ["text", "facts"])
def test_no_listed_answer_is_refused(view):
    scenario = next(one for one in questions() if one.tags["task"] == "compare")
    env = gym.make("afield/Web-v0", view=view, scenarios=[scenario]).unwrapped
    commands = env.reset()[1]["admissible_commands"]
    while not any(re.match(r"send|\(say", command) for command in commands):  # A dialog hides the page.
        dismiss = next(command for command in commands if "click" in command)
        commands = env.step(dismiss)[4]["admissible_commands"]
    start = env.snapshot()
    for command in [command for command in commands if re.match(r"send|\(say", command)]:
        env.restore(start)
        assert env.step(command)[2]


def test_the_episode_goes_on_after_a_refused_message():
    env = gym.make("afield/Web-v0", scenarios=[question([27])])
    env.reset()
    _, _, terminated, truncated, info = env.step("send_msg_to_user('Not 28, so 27.')")
    assert "value alone" in info["refusal"] and not terminated and not truncated
    assert env.step("send_msg_to_user('27')")[4]["success"]
