import json
import sys
import tomllib
from collections import Counter
from importlib import import_module
from pathlib import Path

import planted_candidates as planted
import pytest
from models import fake, small_model

import afield
from servers import AFIELD, needs, run
from support import refused

GUESSER = '''
import logging, random, afield

# A fingerprint leaves out what a logger holds, so the tests can change these between runs.
LOG = logging.Logger("guesser")
LOG.played = []
LOG.fails_at = None


class Guesser:
    """Each point of skill wins a tenth of the riddles, and each "!" in the prompt a fifth."""

    def __init__(self, skill=0, colour="red", prompt=""):
        if (skill, colour) == (4, "green"):
            raise ValueError("green needs another skill")
        self.chance = skill / 10 + prompt.count("!") / 5
        self.settings = (skill, colour, prompt)

    def reset(self, observation, info, seed):
        self.draw = random.Random(seed).random()

    def act(self, observation, info):
        if len(LOG.played) == LOG.fails_at:
            raise afield.Outage("the server is down")
        LOG.played.append((self.settings, observation.splitlines()[0]))
        return "right" if self.draw < self.chance else "wrong"
'''
AGENT = 'reasoner = "guesser:Guesser"\n[settings]\nskill = 0\ncolour = "red"\nprompt = "Guess."\n'
CHOICES = '[settings]\nskill = [0, 1, 2, 4]\ncolour = ["red", "green", "blue"]\n'
TEXTS = 'settings.prompt = "rewrite"'
BOTH = f'{CHOICES}prompt = "rewrite"'


@pytest.fixture(autouse=True)
def guesser(tmp_path, monkeypatch, own_registry):
    """The log of an agent of the user's own, whose module is in the working folder."""
    needs("optimise", "optuna", "gepa", "tomli_w")
    afield.register("riddles", world=planted.Riddles, generator=planted.RiddleGenerator)
    monkeypatch.chdir(tmp_path)
    Path("guesser.py").write_text(GUESSER)
    monkeypatch.syspath_prepend(tmp_path)
    yield import_module("guesser").LOG
    del sys.modules["guesser"]


def optimise(space, agent=AGENT, world="riddles", **arguments):
    Path("my.toml").write_text(agent)
    Path("space.toml").write_text(space)
    arguments = {"budget": 40, "episodes": 10, "out": "out", "timeout": None} | arguments
    return afield.optimise("my.toml", world, space="space.toml", **arguments)


def exclaim(messages):
    return f"```\n{messages[-1]['content'].split('```')[1].strip()}!\n```"


def timeless(value):
    if isinstance(value, dict):
        return {key: timeless(item) for key, item in value.items() if key != "mean_seconds"}
    return [timeless(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize(("space", "budget"), [(CHOICES, 20), (CHOICES, 53), (TEXTS, 41), (BOTH, 97)])
def test_the_budget_is_spent_exactly_and_the_test_split_comes_last(guesser, capfd, space, budget):
    figures = optimise(space, budget=budget, rewriter=exclaim).summary()
    searched, final = guesser.played[:budget], guesser.played[budget:]
    splits = [riddle.split()[-1] for _, riddle in searched]
    assert splits == sorted(splits) and set(splits) == {"train.", "validation."}
    assert splits.count("train.") == figures["episodes"]["train"] <= 2 * budget / 3 + 1
    assert len(final) == figures["episodes"]["final"]
    assert len(set(guesser.played)) == len(guesser.played)
    # Riddles of one number are partners, whatever their splits.
    assert not {riddle.split()[1] for _, riddle in searched} & {riddle.split()[1] for _, riddle in final}
    tested = Counter(settings for settings, riddle in final if riddle.endswith("environment."))
    best = tuple(tomllib.loads(Path("out/best.toml").read_text())["settings"].values())
    assert tested == {(0, "red", "Guess."): 10, best: 10}
    assert capfd.readouterr() == ("", "")


@pytest.mark.slow
def test_each_change_is_credited_with_what_it_is_worth():
    figures = optimise(BOTH, budget=300, episodes=100, rewriter=exclaim, splits="validation").summary()
    settings = tomllib.loads(Path("out/best.toml").read_text())["settings"]
    from_prompt = settings["prompt"].count("!") / 5
    whole = min(1, 0.4 + from_prompt)
    assert settings["skill"] == 4 and from_prompt > 0
    worth = {
        "settings.skill": whole - min(1, from_prompt),
        "settings.prompt": whole - 0.4,
        "settings.colour": 0,
    }
    for change in figures["changes"]:
        low, high = change["contribution"]["interval"]
        assert low <= worth[change["line"]] <= high
    assert "green needs another skill" in figures["warnings"][0] and not figures["errors"]


@pytest.mark.slow
def test_a_search_that_outages_stop_goes_on_to_the_same_result(guesser):
    whole = optimise(BOTH, budget=90, rewriter=exclaim, out="whole")
    played = list(guesser.played)
    guesser.played.clear()
    asked = []

    def rewriter(messages):
        asked.append(messages)
        if len(asked) == 2:
            raise ConnectionError("no route")
        return exclaim(messages)

    causes = []
    for guesser.fails_at in (0, 7, 35, 70, 70, 95, len(played) - 1):
        with pytest.raises(afield.Outage) as outage:
            optimise(BOTH, budget=90, rewriter=rewriter)
        causes.append(str(outage.value))
        assert not Path("out/optimisation.html").exists()
    assert sum("no route" in cause for cause in causes) == 1
    guesser.fails_at = None
    for _ in ("finishing", "finished"):
        resumed = optimise(BOTH, budget=90, rewriter=rewriter)
        assert timeless(resumed.summary()) == timeless(whole.summary())
        assert resumed.best.read_text() == whole.best.read_text()
        assert guesser.played == played and len(asked) == whole.summary()["rewrites"] + 1


@pytest.mark.slow
def test_threads_and_the_commands_worker_give_the_same_result(cli):
    space = CHOICES.replace("4", "9")
    alone = timeless(optimise(space).summary())
    assert timeless(optimise(space, threads=5, out="threads").summary()) == alone
    command = "optimise riddles --agent my.toml --space space.toml --budget 40 --episodes 10 --out command"
    status, printed, _ = cli(f"{command} --json")
    assert status == 0 and timeless(json.loads(printed)) == json.loads(json.dumps(alone))
    status, printed, _ = cli(command)
    assert status == 0 and printed.startswith(alone["finding"]) and "settings.skill" in printed


def test_a_folder_takes_only_the_search_that_it_holds():
    optimise(CHOICES, budget=20, episodes=2)
    with refused("budget was 20, and is now 30"):
        optimise(CHOICES, budget=30, episodes=2)
    with refused("choices was"):
        optimise(CHOICES.replace("4", "9"), budget=20, episodes=2)
    with refused("the code or arguments of the agent differ"):
        optimise(CHOICES, AGENT.replace("Guess.", "Guess!"), budget=20, episodes=2)
    Path("out/best.toml").write_text("# My edit")
    with pytest.warns(UserWarning, match="was kept"):
        assert optimise(CHOICES, budget=20, episodes=2).best.read_text() == "# My edit"
    Path("best.toml").write_text("# My own")
    with refused("best.toml: `optimise` did not write this"):
        optimise(CHOICES, out=".")


@pytest.mark.parametrize(
    ("space", "arguments", "message"),
    [
        ("reflecton = [true]", {}, "space.toml: reflecton = true: reflecton: there is no such field"),
        ("settings.skil = [1]", {}, "unexpected keyword argument 'skil'"),
        ('memory = ["absent.db"]', {}, 'memory = "absent.db": .*absent.db'),
        ('reasoner = ["guesser:Guesser", "absent:Agent"]', {}, "cannot load the agent 'absent:Agent'"),
        ("reasoner.name = [1]", {}, "reasoner is not a table"),
        ('settings.skill = "rewrite"', {"rewriter": exclaim}, "no such text to rewrite"),
        (TEXTS, {}, "needs a language model"),
        (BOTH, {"budget": 39}, "budget must be a whole number from 40"),
        (CHOICES, {"splits": "train"}, "`train` is for the search"),
    ],
)
def test_a_search_that_cannot_work_is_refused_before_any_episode(guesser, space, arguments, message):
    with refused(message):
        optimise(space, **arguments)
    assert not guesser.played and not Path("out").exists()


def test_without_a_better_candidate_the_agent_stays_as_it_was():
    result = optimise('settings.colour = ["green", "blue"]', budget=20)
    assert "nothing was changed" in result.summary()["finding"]
    assert tomllib.loads(result.best.read_text()) == tomllib.loads(AGENT) | {"modules": ".."}


@pytest.mark.parametrize("text", ['<script>"""\\n</pre>\x1b\n\t{x}\'!!!!!', "a\r\nb!!!!!"])
def test_a_rewritten_text_stays_text(text):
    result = optimise(TEXTS, budget=20, episodes=2, rewriter=lambda messages: text)
    assert tomllib.loads(result.best.read_text())["settings"]["prompt"] == text
    assert "<script" not in result.page.read_text()


@pytest.mark.slow
def test_a_rewriter_that_gives_no_answer_stops_the_search_unless_it_is_told_to_go_on():
    with fake("") as server:
        space = f'{TEXTS}\n[rewriter]\nname = "m"\nbase_url = "{server.url}"\n'
        with pytest.raises(afield.Outage, match="no answer"):
            optimise(space, budget=20)
        figures = optimise(f'{space}unanswered = "lose"', budget=20).summary()
    assert figures["rewrites"] and not figures["changes"] and not figures["episodes"]["validation"]


@pytest.mark.slow
def test_the_best_file_works_from_its_own_folder_and_no_memory_learns(tmp_path):
    Path("spaces").mkdir()
    afield.Memory("spaces/homes.db").insert("lesson", "look twice")
    before = Path("spaces/homes.db").read_bytes()
    Path("spaces/space.toml").write_text('memory = ["homes.db"]\nsettings.skill = [10]')
    arguments = {"space": "spaces/space.toml", "budget": 20, "episodes": 2, "out": "runs/tuned"}
    best = afield.optimise("guesser:Guesser", "riddles", **arguments).best
    assert tomllib.loads(best.read_text())["memory"] == "../../spaces/homes.db"
    assert Path("spaces/homes.db").read_bytes() == before
    options = "run household --agent best.toml --episodes 1 --max-steps 1 --timeout 0 --json"
    assert '"errors": 0' in run(*AFIELD, *options.split(), folder=best.parent)


@pytest.mark.slow
def test_a_coordinators_options_can_be_searched_and_a_tie_goes_to_the_lower_price():
    agent = '[coordinator.options.only]\nreasoner = "guesser:Guesser"\nprice = 5\nsettings.skill = 10'
    figures = optimise("coordinator.options.only.price = [9, 2]", agent, budget=20).summary()
    assert [change["after"] for change in figures["changes"]] == ["2"]
    assert figures["splits"]["validation"]["best"]["mean_price"] == 2


@pytest.mark.slow
def test_a_base_url_goes_to_each_option_that_calls_a_model():
    agent = """[coordinator.options]
own = { reasoner = "guesser:Guesser", settings.skill = 10 }
dear = { reasoner = "react", model.name = "large" }"""
    with fake("Action: right") as server:
        best = optimise("coordinator.patience = [1]", agent, budget=20, episodes=2, base_url=server.url).best
    options = tomllib.loads(best.read_text())["coordinator"]["options"]
    assert options["dear"]["model"] == {"name": "large", "base_url": server.url}
    assert "model" not in options["own"]


def test_a_trained_file_that_is_named_as_the_reasoner_is_a_path(tmp_path):
    from afield.training.optimiser.agent_file import as_toml, checked

    fields, settings = checked({"reasoner": "homes.npz"}, tmp_path)
    assert as_toml(fields, tmp_path / "out") == 'reasoner = "../homes.npz"\n'
    assert settings["reasoner"] != checked({"reasoner": "flats.npz"}, tmp_path)[1]["reasoner"]


def test_a_missing_package_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "gepa", None)
    with refused(r"pip install '\.\[optimise\]'"):
        optimise(CHOICES)


@pytest.mark.slow
def test_a_candidate_that_memorises_training_scenarios_is_not_chosen():
    space = '[settings]\nmemorised = ["unset", 0]\nstamina = [0, 20]\nmood = [0, 1, 2, 3]'
    settings = {"budget": 120, "episodes": 4, "splits": "validation", "max_steps": 30}
    agent = 'reasoner = "planted_candidates:Walker"'
    result = optimise(space, agent, "navigation", **settings, **planted.SMALL_ROOMS)
    played = result.summary()["candidates"]
    memorisers = [one["train"] for one in played if "settings.memorised" in one["changes"]]
    honest = [one["train"] for one in played if "settings.memorised" not in one["changes"]]
    assert len(memorisers) > 5 and all(one["success_rate"] == 1 for one in memorisers)
    assert sum(one["successes"] for one in honest) < sum(one["episodes"] for one in honest) / 2
    best = tomllib.loads(result.best.read_text())["settings"]
    assert "memorised" not in best and best["stamina"] == 20


@pytest.mark.slow
def test_a_gain_that_needs_trained_phrasings_is_shown_not_to_carry_over():
    settings = {"budget": 20, "episodes": 12, "splits": "instruction, environment", "max_steps": 50}
    agent = 'reasoner = "planted_candidates:Parrot"'
    result = optimise("settings.trained = [true]", agent, "navigation", **settings, **planted.GOAL_SQUARES)
    splits = result.summary()["splits"]
    assert splits["validation"]["gain"]["value"] > 0.8 and splits["instruction"]["gain"]["value"] == 0
    assert (
        "The gain held on environment. The gain did not carry over to instruction." in result.page.read_text()
    )


@pytest.mark.slow
def test_gepa_improves_the_prompt_of_a_scripted_model_from_the_blame():
    agent = 'reasoner = "react"\n[model]\nsystem = "Do the task."\nexamples = 0\ncontext = 100000'
    models = {"model": planted.obedient_model, "rewriter": planted.attentive_rewriter}
    settings = {"budget": 45, "episodes": 6, "splits": "validation", "max_steps": 30}
    result = optimise(
        'model.system = "rewrite"', agent, "household", **models, **settings, **planted.ONE_ROOM
    )
    assert planted.SEARCH in tomllib.loads(result.best.read_text())["model"]["system"]
    assert result.summary()["splits"]["validation"]["gain"]["value"] >= 0.5


@pytest.mark.slow
def test_gepa_completes_a_round_with_a_real_model_as_player_and_rewriter():
    """The model is too small to help, and grammars keep it from rambling. This checks the protocol."""
    with small_model(context=400) as address:
        endpoint = f'name = "smol"\nbase_url = "{address}"\ncontext = 400\n'
        command = """request = {temperature = 0, grammar = 'root ::= "Action: wrong"'}"""
        sentence = """request = {temperature = 0, grammar = 'root ::= "```" [A-Z] [a-z ]{8,40} ".```"'}"""
        agent = f'reasoner = "react"\n[model]\nsystem = "Answer."\n{endpoint}{command}'
        space = f'model.system = "rewrite"\n[rewriter]\n{endpoint}{sentence}'
        figures = optimise(space, agent, budget=20, episodes=1, splits="validation").summary()
    _start, rewritten = figures["candidates"]
    rewrite = json.loads(min(Path("out/rewrites").iterdir()).read_text())
    assert "Lost: " in rewrite["prompt"] and rewrite["tokens"] > 100
    text = rewritten["changes"]["model.system"]
    traces = afield.load_run(f"out/candidates/{rewritten['name']}/train").traces
    assert rewrite["answer"] == f"```{text}```" and not figures["errors"]
    assert [trace.steps[0].notes["prompt"][: len(text)] for trace in traces] == [text] * 3
