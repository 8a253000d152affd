"""Scripted agents and models whose worth is known, for the optimiser's tests and benchmark."""

import re
from functools import cache

import gymnasium

import afield
from afield.agents.navigation.planner import NavigationPlanner

SMALL_ROOMS = {"difficulty": 1, "tasks": "go_to"}
GOAL_SQUARES = {"difficulty": 1, "tasks": "reach"}
ONE_ROOM = {"rooms": 1, "tasks": "pick_and_place_simple"}
SEARCH = "Visit each place in turn."
OPEN = "Open whatever is closed."


@cache
def _answers(seed):
    """The winning commands of the first training scenarios, by their first observations."""
    answers = {}
    for scenario in afield.generate("navigation", "train", 50, seed, **SMALL_ROOMS):
        observation, _ = gymnasium.make("afield/Navigation-v0", scenarios=[scenario]).reset()
        answers[observation] = scenario.witness
    return answers


class Walker:
    """Plays as `planner` does for `stamina` steps, and then waits.

    With `memorised`, it wins the training scenarios of that seed from memory, and only waits in any other.
    `mood` does nothing, so that the memoriser has many variants.
    """

    def __init__(self, stamina=0, memorised=None, mood=0):
        self.stamina = stamina
        self.memorised = memorised

    def reset(self, observation, info, seed):
        self.steps = 0
        self.answer = []
        if self.memorised is not None:
            self.answer = list(_answers(self.memorised).get(observation, ()))
            self.stamina = 0
        if self.stamina:
            self.planner = NavigationPlanner()
            self.planner.reset(observation, info, seed)

    def act(self, observation, info):
        self.steps += 1
        if self.answer:
            return self.answer.pop(0)
        return self.planner.act(observation, info) if self.steps <= self.stamina else "wait"


@cache
def _trained_sentences():
    return {scenario.instruction for scenario in afield.generate("navigation", "train", 200, **GOAL_SQUARES)}


class Parrot(Walker):
    """If it is `trained`, it walks to the goal square, but only when asked in a sentence from training."""

    def __init__(self, trained=False):
        super().__init__()
        self.trained = trained

    def reset(self, observation, info, seed):
        self.stamina = 1000 if self.trained and info["instruction"] in _trained_sentences() else 0
        super().reset(observation, info, seed)


def obedient_model(messages):
    """Delivers a thing that is in sight. It searches, and opens lids, only if its prompt says to."""
    system = messages[0]["content"]
    task = set(re.findall(r"\w+", system.rpartition("The task: ")[2].lower()))
    commands = messages[-1]["content"].rpartition("Commands: ")[2].split(" | ")
    given = [message["content"].removeprefix("Action: ") for message in messages[2::2]]

    def with_verb(verb):
        return [command for command in commands if command.startswith(verb)]

    wanted = [command for command in with_verb("move") if command.split()[-2] in task]
    wanted += [command for command in with_verb("take") if command.split()[1] in task]
    if OPEN in system:
        wanted += with_verb("open")
    if any(command.startswith("take") for command in given):
        wanted += [command for command in with_verb("go to") if command.split()[-2] in task]
    elif SEARCH in system:
        wanted += [command for command in with_verb("go to") if command not in given]
    return f"Action: {wanted[0] if wanted else 'look'}"


def attentive_rewriter(messages):
    """Adds one sentence to a prompt, and only if the feedback on a lost episode calls for it."""
    prompt, feedback = re.findall(r"```\n(.*?)\n```", messages[-1]["content"], re.S)
    losses = [example for example in feedback.split("# Example") if "Lost: " in example]
    if SEARCH not in prompt and any("Lost: looped" in loss for loss in losses):
        prompt += f" {SEARCH}"
    elif OPEN not in prompt and any("is closed" in loss for loss in losses):
        prompt += f" {OPEN}"
    return f"```\n{prompt}\n```"


class Riddle(afield.Scenario):
    world: str = "riddles"
    number: int


class Riddles(afield.TextWorld):
    """A world of one step, for tests that need many episodes. The right answer always wins."""

    scenario_type = Riddle

    def start(self, scenario):
        return {}

    def describe(self, scenario, state):
        return f"Riddle {scenario.number} of {scenario.tags['split']}."

    def commands(self, scenario, state):
        return ["right", "wrong"]

    def step(self, scenario, state, command):
        return afield.Outcome(state, won=command == "right")


class RiddleGenerator(afield.Generator):
    splits = ("train", "validation", "environment")

    def make(self, rng, tags):
        return Riddle(instruction="answer.", max_steps=1, tags=tags, number=rng.randrange(10**9))
