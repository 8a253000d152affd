import json
import subprocess
import sys

import numpy as np
import pytest
from models import design, fake

import afield
from afield import Step
from afield.agents.agent import Stop
from afield.agents.coordinator_policy import Opening
from afield.agents.factory import AgentFactory, acts_asynchronously
from afield.agents.learner.learner import Learner, Training
from afield.training.coordinator import fit_win_model
from support import FLAT_PLAN, flat, refused

TRAIN = {"split": "train"}
RESETS = []


class Strong:
    """Plays the rest of the plan, after whatever of it has been played."""

    sees_legal_actions = False

    def reset(self, observation, info, seed):
        RESETS.append((observation, info))
        done = [action for action, _ in info.get("past", ()) if action in FLAT_PLAN]
        self.commands = iter(FLAT_PLAN[len(done) :])

    def act(self, observation, info):
        assert "admissible_commands" not in info
        return Step(next(self.commands), tokens=100)


class Weak:
    """Wins if the instruction says "easy". Otherwise it goes wrong as told, after two good steps."""

    def reset(self, observation, info, seed):
        self.instruction = info["instruction"]
        self.steps = 0

    def act(self, observation, info):
        assert info["admissible_commands"]
        self.steps += 1
        if self.steps <= 2 or "easy" in self.instruction:
            return Step(FLAT_PLAN[self.steps - 1], confidence=0.9)
        if "quit" in self.instruction:
            raise Stop("it is tired", {})
        if "crash" in self.instruction:
            raise Stop("it broke", {}, is_error=True)
        if "doubt" in self.instruction:
            return Step("dance", confidence=np.float32(0.25))
        if "guess" in self.instruction:
            return Step("dance", confidence=0.9, certainty=0.1)
        if "say" in self.instruction:
            return Step("dance", stuck="no idea")
        return "look" if "repeat" in self.instruction else "dance"


class InPixels(Strong):
    view = "pixels"


class Reflecting(Weak):
    """Does nothing useful until it has a lesson."""

    lessons = ()

    async def act(self, observation, info):
        self.instruction = "easy" if self.lessons else "say"
        self.lessons = self.lessons or (["try harder"] if self.steps == 2 else ())
        return super().act(observation, info)


def coordinator(folder, lines="", cheap=f"{__name__}:Weak", dear=f"{__name__}:Strong"):
    (folder / "agent.toml").write_text(f"""
[coordinator]
{lines}
options.cheap = {{ reasoner = "{cheap}", price = 1 }}
options.dear = {{ reasoner = "{dear}", price = 10, token_price = 0.01 }}
""")
    return folder / "agent.toml"


def played(agent, instruction):
    return afield.run(agent, [flat(instruction=instruction)]).traces[0]


def test_the_dear_option_is_never_started_if_the_cheap_one_wins(tmp_path):
    RESETS.clear()
    trace = played(coordinator(tmp_path), "easy")
    assert trace.success and trace.graph.cost == len(FLAT_PLAN) and not RESETS
    assert trace.agent.template == ("coordinator", "cheap", "cheap/reasoner", "dear", "dear/reasoner")


@pytest.mark.parametrize(
    ("instruction", "lines", "wasted", "cheap_calls", "reason"),
    [
        ("blunder", "patience = 2", ["dance"] * 2, 4, "is stuck: nothing new in 2 steps"),
        ("repeat", "patience = 2", ["look"] * 3, 5, "is stuck: nothing new in 2 steps"),
        ("blunder", "max_steps = 3", ["dance"], 3, "is slow: not done in 3 steps"),
        ("doubt", "min_confidence = 0.5", [], 3, "is unsure: its confidence is 0.25"),
        ("guess", "min_confidence = 0.5", [], 3, "is unsure: its certainty is 0.10"),
        ("say", "", [], 3, "is stuck: no idea"),
        ("quit", "", [], 3, "gave up: it is tired"),
    ],
)
def test_it_escalates_and_pays_for_every_call_and_for_catching_up(
    tmp_path, instruction, lines, wasted, cheap_calls, reason
):
    trace = played(coordinator(tmp_path, lines), instruction)
    assert [step.action for step in trace.steps] == [*FLAT_PLAN[:2], *wasted, *FLAT_PLAN[2:]]
    earlier = 2 + len(wasted)
    notes = trace.steps[earlier].notes
    assert (notes["option"], notes["escalated"]) == ("dear", f"cheap {reason}")
    assert not {"confidence", "certainty", "stuck"} & notes.keys()
    dear_calls = len(FLAT_PLAN) - 2
    assert trace.graph.costs == {
        "cheap": cheap_calls,
        "dear/catching up": 10 * earlier,
        "dear": 11 * dear_calls,
    }

    observation, info = RESETS[-1]
    assert observation == trace.observation and "env" not in info
    assert info["past"] == [(step.action, step.observation) for step in trace.steps[:earlier]]


def test_the_last_option_plays_on_whatever_happens_and_an_error_stays_an_error(tmp_path):
    weak = coordinator(tmp_path, dear=f"{__name__}:Weak")
    assert played(weak, "say").outcome == "truncated"
    gave_up = played(weak, "quit")
    assert gave_up.notes["stopped"] == "it is tired" and gave_up.graph.costs["dear"] == 30
    assert played(coordinator(tmp_path), "crash").error == "it broke"


def test_a_suite_refuses_a_learner_that_was_taught_on_a_test_split_even_as_an_option(tmp_path):
    learner = Learner()
    learner.record([Training(world="web", split="task", teacher="witness", is_test=True, episodes=1)])
    learner.save(tmp_path / "leaky.npz")
    for agent in (learner, tmp_path / "leaky.npz", coordinator(tmp_path, cheap="leaky.npz")):
        assert AgentFactory(agent).label(None).learned_from == ("web/task",)
    with refused("has learned from web/task"):
        afield.evaluate(tmp_path / "agent.toml", suite="afield-1-mini")


def test_the_label_has_every_options_privileges_but_only_that_option_is_given_them(tmp_path):
    trace = played(coordinator(tmp_path, cheap=f"{__name__}:Strong", dear="oracle"), "any")
    assert trace.agent.privileged and trace.agent.sees_legal_actions
    assert not {"env", "admissible_commands"} & RESETS[-1][1].keys()


@pytest.mark.slow
@pytest.mark.parametrize("world", ["household", "navigation", "web"])
def test_each_worlds_planner_takes_over_from_what_the_agent_itself_saw(tmp_path, world):
    scenarios = afield.generate(world, "validation", 6)
    agent = coordinator(tmp_path, "max_steps = 3", cheap="planner", dear="planner")
    escalated = [trace for trace in afield.run(agent, scenarios).traces if "dear" in trace.graph.calls]
    alone = afield.run("planner", [trace.scenario for trace in escalated])
    assert (
        len(escalated) >= 3 and sum(trace.success for trace in escalated) >= alone.summary()["successes"] - 1
    )


def test_an_async_option_keeps_its_lessons_for_the_next_try_though_it_was_replaced(tmp_path):
    agent = coordinator(tmp_path, cheap=f"{__name__}:Reflecting", dear=f"{__name__}:Weak")
    assert acts_asynchronously(AgentFactory(agent).check(flat()))
    first, second = afield.run(agent, [flat(max_steps=12)], trials=2).traces
    assert not first.success and "dear" in first.graph.calls
    assert second.success and "dear" not in second.graph.calls


def test_a_coordinator_that_takes_over_passes_on_the_whole_past(tmp_path):
    [trace] = afield.run(lambda observation: "dance", [flat()], max_steps=30).traces
    assert trace.hand_over(coordinator(tmp_path, "max_steps = 1"), step=2).success
    observation, info = RESETS[-1]
    assert observation == trace.observation
    assert [action for action, _ in info["past"]] == ["dance", "dance", FLAT_PLAN[0]]


@pytest.mark.slow
def test_options_may_be_two_models_that_are_paid_by_the_token(tmp_path):
    options = [
        f'options.{name} = {{ reasoner = "react", model.name = "{name}", token_price = {price} }}'
        for name, price in (("small", 1), ("large", 5))
    ]
    agent = design(tmp_path, "[coordinator]", "patience = 1", *options)
    with fake("Action: dance", *(f"Action: {command}" for command in FLAT_PLAN)) as server:
        [trace] = afield.run(agent, [flat()], base_url=server.url).traces
        with refused("names its own model"):
            afield.run(agent, [flat()], base_url=server.url, model="one for all")
    assert [request["model"] for request in server.requests] == ["small"] + ["large"] * len(FLAT_PLAN)
    assert trace.success and trace.graph.costs == {"small": 110, "large": 5 * 110 * len(FLAT_PLAN)}
    assert trace.graph.calls["large/reasoner/model"] == len(FLAT_PLAN)


def training_set():
    return [flat(instruction=f"{word} task {n}", tags=TRAIN) for word in ("easy", "tricky") for n in range(8)]


def test_a_policy_sends_each_task_to_the_cheapest_option_that_wins_it(tmp_path):
    agent = coordinator(tmp_path, 'policy = "policy.json"')
    with refused("no policy yet"):
        played(agent, "easy")
    policy = afield.learn_coordinator(agent, training_set(), max_steps=len(FLAT_PLAN))
    assert policy == json.loads((tmp_path / "policy.json").read_text())
    cheap, dear = policy["options"].values()
    assert (cheap["success_rate"], dear["success_rate"], dear["mean_cost"]) == (0.5, 1, 11 * len(FLAT_PLAN))
    assert cheap["instruction"]["easy"] > 0 > cheap["instruction"]["tricky"]
    assert played(agent, "an easy one").graph.costs.keys() == {"cheap"}
    assert played(agent, "a tricky one").graph.costs.keys() == {"dear"}
    tolerant = coordinator(tmp_path, 'policy = "policy.json"\ntolerance = 1')
    assert played(tolerant, "a tricky one").steps[0].notes["option"] == "cheap"


def test_the_fitted_chances_are_the_frequencies_given_enough_episodes():
    red, blue = (Opening(frozenset([word]), frozenset()) for word in ("red", "blue"))
    wins = [n < 900 for n in range(1000)] + [n < 200 for n in range(1000)]
    model = fit_win_model([red] * 1000 + [blue] * 1000, wins, 0)
    assert [model.win_probability(one) for one in (red, blue)] == pytest.approx([0.9, 0.2], abs=0.005)


def test_options_share_a_memory_that_learning_only_reads_and_recall_as_much_as_they_say(tmp_path):
    memory = afield.Memory(tmp_path / "memory.db")
    for number in range(3):
        memory.insert("lesson", f"lesson {number}", place="household")
    before = (tmp_path / "memory.db").read_bytes()
    for recall in (0, 2):
        (agent := tmp_path / "agent.toml").write_text(f"""
memory = "memory.db"
[coordinator]
policy = "policy.json"
options.only = {{ reasoner = "{__name__}:Strong", recall = {recall} }}
""")
        afield.learn_coordinator(agent, training_set()[:1])
        assert len(played(agent, "any").steps[0].notes["recalled"]) == recall
    assert (tmp_path / "memory.db").read_bytes() == before


def test_it_learns_only_from_training_scenarios_and_never_writes_over_a_users_file(tmp_path):
    agent = coordinator(tmp_path, 'policy = "policy.json"')
    for tags in ({}, {"split": "validation"}):
        with refused("only from the train split"):
            afield.learn_coordinator(agent, [*training_set(), flat(tags=tags)])
    with refused("frozen suite"):
        afield.learn_coordinator(agent, [flat(tags=TRAIN | {"suite": "afield-1"})])
    with refused("every episode of the option 'cheap' ended in an error"):
        afield.learn_coordinator(agent, [flat(instruction="crash", tags=TRAIN)])
    (tmp_path / "policy.json").write_text('{"version": 1, "mine": true}')
    with refused("is not a coordinator's policy that afield wrote"):
        afield.learn_coordinator(agent, training_set())
    with refused("policy = "):
        afield.learn_coordinator("planner", training_set())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 2}', "format version is 2"),
        ("[]", "not a coordinator's policy"),
        ('{"version": 1, "learned_from": {}, "options": {}}', "learn it again"),
    ],
)
def test_a_wrong_policy_is_refused(tmp_path, text, message):
    (tmp_path / "policy.json").write_text(text)
    with refused(message):
        played(coordinator(tmp_path, 'policy = "policy.json"'), "any")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[coordinator]", "options"),
        ("coordinator.options = 3", "options"),
        ('reasoner = "mcts"\n[coordinator.options.a]', "reasoner belongs under"),
        ('[coordinator.options."a/b"]', "cannot name an option"),
        ('[coordinator.options.a]\nmemory = "m.db"', "share one memory"),
        ("[coordinator.options.a]\nrecall = 1", "recall needs a memory"),
        ("[coordinator.options.a]\nprice = -1", "price"),
        ("[coordinator.options.a.coordinator.options.b]", "coordinator of its own"),
        ('[coordinator.options.a]\n[coordinator.options.b]\nreasoner = "planer"', "no agent 'planer'"),
        (f'[coordinator.options.a]\n[coordinator.options.b]\nreasoner = "{__name__}:InPixels"', "one view"),
    ],
)
def test_a_wrong_file_is_refused_before_any_episode(tmp_path, text, message):
    (tmp_path / "agent.toml").write_text(text)
    with refused(message):
        played(tmp_path / "agent.toml", "any")


def test_a_changed_threshold_option_or_policy_makes_another_agent(tmp_path):
    def fingerprint(lines="", **reasoners):
        agent = coordinator(tmp_path, f'policy = "policy.json"\n{lines}', **{"dear": "oracle"} | reasoners)
        return AgentFactory(agent).fingerprint([flat()]).parts

    agent = coordinator(tmp_path, 'policy = "policy.json"')
    afield.learn_coordinator(agent, training_set()[:1])
    first = fingerprint()
    assert first == fingerprint() != fingerprint("patience = 9")
    assert first != fingerprint(dear="random")
    afield.learn_coordinator(coordinator(tmp_path, 'policy = "policy.json"'), training_set()[:3])
    assert first != fingerprint()


@pytest.mark.slow
def test_the_command_learns_a_policy_that_workers_can_play(tmp_path):
    agent = coordinator(tmp_path, 'policy = "policy.json"', cheap="random", dear="planner")
    command = [sys.executable, "-m", "afield", "coordinate", "web", "--agent", agent, "--episodes=4"]
    printed = subprocess.check_output([*command, "--max-steps=15"], text=True)
    assert [line.split()[0] for line in printed.splitlines()[-2:]] == ["cheap", "dear"]
    scenarios = afield.generate("web", "validation", 2)
    assert afield.run(agent, scenarios, workers=2).traces == afield.run(agent, scenarios).traces
