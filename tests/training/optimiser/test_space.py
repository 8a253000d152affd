import pytest

import afield
from afield.training.optimiser.carry_over import share_held, verdict_on
from afield.training.optimiser.space import read_space
from support import flat, refused


def written(folder, text, name="space.toml"):
    (folder / name).write_bytes(text.encode())
    return folder / name


def test_a_space_is_read_however_its_keys_are_typed(tmp_path):
    text = """\ufeffVersion = 1\r
    Reflection = [false, true]
    "search.simulations" = [20, 10, 30]
    memory = ["Unset", "homes.db"]
    model = {system = "REWRITE", request = [{Top_K = 1}, {}]}
    [settings]
    maxTries = [[1], [1, 2]]
    """
    space = read_space(written(tmp_path, text))
    assert space.choices == {
        "memory": [None, "homes.db"],
        "model.request": [{"Top_K": 1}, {}],
        "reflection": [False, True],
        "search.simulations": [10, 20, 30],
        "settings.maxTries": [[1], [1, 2]],
    }
    assert (space.texts, space.size) == (["model.system"], 48)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "nothing to search"),
        ("reflection = true", "reflection: expected a list of choices"),
        ("reflection = []", "expected a list"),
        ("reflection = [true, true]", "list each choice once"),
        ('model.system = ["rewrite"]', "not in a list"),
        ('reasoner = "rewrite"', "only model.system and"),
        ('model.base_url = "rewrite"', "only model.system and"),
        ('"a.b" = [1]\na.b = [2]', "given twice"),
        ("settings.day = [2020-01-01]", "settings.day"),
        (f"settings.n = {list(range(501))}", "at most 500"),
        ("version = 2", "format version is 2"),
        ('priors = ["uniform"]\n[rewriter]\nname = "m"', "no effect"),
        ('model.system = "rewrite"\n[rewriter]\nnmae = "m"', r"\[rewriter\]: nmae: there is no such field"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_space_is_refused_with_its_cause(tmp_path, text, message):
    with refused(message):
        read_space(written(tmp_path, text))


def gain(value, half_width):
    return {"value": value, "interval": (value - half_width, value + half_width), "count": 100}


def test_the_share_held_has_fiellers_interval():
    # If either gain is exact, the ends are those of the other's interval, put into the ratio.
    assert share_held(gain(0.2, 0.1), gain(0.4, 0))["interval"] == pytest.approx((0.25, 0.75))
    assert share_held(gain(0.2, 0), gain(0.4, 0.1))["interval"] == pytest.approx((0.2 / 0.5, 0.2 / 0.3))
    assert share_held(gain(0.2, 0.1), gain(0.1, 0.1)) is None
    assert share_held(gain(-0.2, 0.1), gain(-0.4, 0.1)) is None


@pytest.mark.parametrize(
    ("interval", "verdict"),
    [
        ((0.8, 1.2), "held"),
        ((0.6, 0.9), "partly held"),
        ((-0.1, 0.2), "did not carry over"),
        ((-0.9, -0.4), "did not carry over"),
        ((0.1, 1.1), "unclear"),
        ((-0.1, 0.8), "unclear"),
    ],
)
def test_a_verdict_claims_no_more_than_its_interval(interval, verdict):
    assert verdict_on({"interval": interval}) == verdict


class Echo:
    def __init__(self, Words):
        self.words = Words

    def reset(self, observation, info, seed): ...

    def act(self, observation, info):
        return self.words.pop()


def make_echo(Words):
    return Echo(Words)


def echo(observation, info, Words):
    return Words.pop()


echo.sees_legal_actions = False


@pytest.mark.parametrize("name", ["Echo", "make_echo", "echo"])
def test_a_reasoner_gets_its_own_copy_of_its_settings(tmp_path, name):
    agent = written(tmp_path, f'reasoner = "{__name__}:{name}"\nsettings.Words = ["look"]', "agent.toml")
    traces = afield.run(agent, [flat(), flat()], max_steps=1).traces
    assert [trace.steps[0].action for trace in traces] == ["look", "look"]
    assert traces[0].agent.sees_legal_actions == (name != "echo")


def test_a_setting_that_the_reasoner_does_not_take_is_refused(tmp_path):
    agent = written(tmp_path, f'reasoner = "{__name__}:Echo"\nsettings.words = []', "agent.toml")
    with refused("does not fit Echo: it got an unexpected keyword argument 'words'"):
        afield.run(agent, [flat()])
