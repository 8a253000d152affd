"""How instructions are worded, and that every view and the planner can still use them."""

import re
from random import Random

import gymnasium as gym
import pytest

import afield
from afield.agents.web.rephrase import in_plain_words
from afield.envs.web.phrases import phrases_in
from afield.envs.web.values import code_of
from afield.scenarios.web.reader.kinds import built_in_kinds
from afield.scenarios.web.sentences import fill, sign_in_request
from afield.scenarios.web.table_drawer import draw_records
from afield.scenarios.web.tasks import draw_task
from support import ROOT, refused, site

BANK = ROOT / "examples" / "bank.toml"
TASKS = [(kind, name) for kind in built_in_kinds().values() for name in kind.tasks]
TRAINED = [(kind, name) for kind, name in TASKS if not (kind.held_out or kind.tasks[name].held_out)]


def instances(tasks, count):
    for kind, name in tasks:
        for seed in range(count):
            yield draw_task(Random(seed), kind, name, draw_records(kind, seed).tables)


def said(instance, phrasing, **vague):
    return fill(Random(0), instance, phrasing, vague)


def shop_task(name, fact="", **values):
    (instance,) = instances([(built_in_kinds()["shopping"], name)], 1)
    instance.fact = fact
    instance.values |= values
    return instance


def test_each_form_of_a_slot_words_its_value_and_notes_the_sites_text():
    instance = shop_task("cart", item="Isley Tent", colour="Teal", quantity=2)
    assert said(instance, "{item}, {colour}, {quantity}") == ('"Isley Tent", "Teal", "2"', {})
    assert said(instance, "{quantity:spoken} of the {colour:lower} {item:bare}") == (
        "two units of the teal Isley Tent",
        {"two units": "2", "teal": "Teal", "Isley Tent": "Isley Tent"},
    )


def test_a_question_uses_the_fields_own_words():
    phrasing = "{fact}; {fact:question}; {fact:comparison}"
    assert said(shop_task("find", "warranty"), phrasing).text == (
        "warranty period; how long its warranty lasts; has the longer warranty"
    )
    assert said(shop_task("find", "sku"), phrasing).text == "SKU; what its SKU is; has the higher SKU"


def test_part_of_a_name_is_worded_like_a_whole_name():
    instance = shop_task("find", "weight", item="Isley Tent")
    assert said(instance, "the {item:bare}", item='"Tent"') == ("the Tent", {"Tent": "Tent"})


def test_phrases_are_found_in_order_and_only_as_whole_words():
    unquoted = {"2": "2", "red": "Red", "2 Mill Lane": "2 Mill Lane"}
    instruction = 'send the coloured "red 2" to 2 Mill Lane: 2, in red, for $12.'
    assert phrases_in(instruction, unquoted) == ["red 2", "2 Mill Lane", "2", "Red"]


def test_every_phrasing_gives_each_value_as_a_phrase_and_a_slip_gives_just_one_more():
    for instance in instances(TASKS, 2):
        values = set(map(str, instance.values.values()))
        for phrasing in [*instance.task.phrasings, *instance.task.held_out_phrasings.values()]:
            phrases = set(phrases_in(*said(instance, phrasing)))
            assert values <= phrases and len(phrases - values) == phrasing.count("{~"), phrasing


def test_trained_task_types_have_eight_trained_phrasings_and_eight_others():
    for kind, name in TRAINED:
        task = kind.tasks[name]
        assert len(set(task.phrasings)) == 8
        assert len({*task.phrasings, *task.held_out_phrasings.values()}) == 16


def test_the_planner_knows_every_trained_phrasing_and_no_held_out_one():
    for instance in instances(TRAINED, 3):
        first, *others = [said(instance, phrasing).text for phrasing in instance.task.phrasings]
        assert {in_plain_words(text) for text in others} == {in_plain_words(first)}
        assert all(f'"{value}"' in in_plain_words(first) for value in instance.values.values())
        for phrasing in instance.task.held_out_phrasings.values():
            text = said(instance, phrasing).text
            assert in_plain_words(text) == text


def test_the_planner_knows_every_way_of_giving_the_password():
    account = {"username": ["otter123"], "password": ["lynx-KX456"]}
    requests = {sign_in_request(account, Random(seed).getrandbits(48)).text for seed in range(40)}
    assert len(requests) == 5
    assert {in_plain_words(f"wait. {request}") for request in requests} == {
        'wait. Sign in with the username "otter123" and the password "lynx-KX456".'
    }


def test_a_value_without_quotes_can_be_typed_in_the_text_and_tensor_views():
    scenario = site(
        instruction="move me to oslo.",
        unquoted={"oslo": "Oslo", "Lima": "Lima"},
        site=['page "Me" = "home"', '  textbox "Town" as query', '  button "Keep" do me.town = query'],
        tables={"me": {"town": ["Lima"]}},
        goal=[{"table": "me", "field": "town", "value": "Oslo"}],
    )
    commands = gym.make("afield/Web-v0", scenarios=[scenario]).reset()[1]["admissible_commands"]
    assert re.findall(r"fill\('\d+', '(.*?)'\)", " ".join(commands)) == ["Oslo"]

    env = gym.make("afield/Web-v0", scenarios=[scenario], view="tensor")
    observation, info = env.reset()
    assert observation["instruction"][3] == observation["phrases"][0] == code_of("Oslo")
    keep = info["action_mask"][:160].nonzero()[0][-1]
    assert [env.step(action)[1] for action in (320, keep, 418)] == [0, 0, 1]


def bank_with(tmp_path, old, new):
    assert old in BANK.read_text()
    (tmp_path / "bank.toml").write_text(BANK.read_text().replace(old, new))
    return tmp_path / "bank.toml"


def test_a_users_phrasing_keeps_its_forms_in_the_default_hold_outs(tmp_path):
    file = bank_with(tmp_path, "and the speed {speed}", "and the {speed:lower} speed")
    scenarios = afield.generate("web", "instruction", 12, content=file, tasks="pay", layouts=5)
    corrections = [one.instruction for one in scenarios if one.tags["phrasing"] == "pay/correction"]
    assert corrections
    assert all(
        re.search("standard, no, sorry, same day|same day, no, sorry, standard", text) for text in corrections
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{speed}", "{speed:lowr}", "41: .* did you mean 'lower'"),
        ("{speed}", "{speed:spoken}", "41: .* needs a field with `options` and `spoken`"),
        ("{fact}", "{fact:bare}", "37: .* no form of {fact} called 'bare'"),
        ('"Same day"]', '"Same day"], spoken = ["slowly"]', "10: .* one text for each of its `options`"),
    ],
)
def test_a_wrong_form_is_named_with_its_line(tmp_path, old, new, message):
    with refused(f"bank.toml:{message}"):
        afield.generate("web", content=bank_with(tmp_path, old, new))
